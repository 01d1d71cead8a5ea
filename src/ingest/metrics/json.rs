//! The JSON that monitoring systems answer queries with: Prometheus, VictoriaMetrics, CloudWatch,
//! Datadog, Graphite, InfluxDB, Netdata and Grafana. Series are found inside any wrapper.

use super::json_names::names;
use super::json_series::{Found, series_in};
use super::sysstat_json::{self, Report};
use crate::ingest::cells::{Moment, pack_number};
use crate::ingest::format::{Block, Head, Parser, Recognized};
use crate::ingest::json_documents::{Documents, Signs};
use crate::ingest::json_tree::{Json, Place, Visitor};
use crate::ingest::sink::{CellList, SheetId, Sink};
use crate::ingest::{ReadError, TableKind};
use bstr::ByteSlice;
use foldhash::HashMap;

/// Points that are handed over at a time: about as many cells as a block of lines has.
const PART: usize = 16_000;

const SIGNS: [Signs; 14] = [
    (sysstat_json::FORMAT, ["\"sysstat\":{", "\"statistics\":["]),
    ("VictoriaMetrics JSON", ["\"metric\":{", "\"timestamps\":["]),
    ("Prometheus JSON", ["\"metric\":{", "\"values\":["]),
    ("Prometheus JSON", ["\"resultType\":", "\"result\":["]),
    ("CloudWatch JSON", ["\"Datapoints\":[", ""]),
    ("CloudWatch JSON", ["\"MetricDataResults\":[", ""]),
    ("CloudWatch JSON", ["\"Timestamps\":[", "\"Label\":"]),
    ("Azure Monitor JSON", ["\"timeseries\":[", "\"timeStamp\":"]),
    ("Datadog JSON", ["\"pointlist\":[", ""]),
    ("Datadog JSON", ["\"query_index\":", "\"times\":["]),
    ("Graphite JSON", ["\"datapoints\":[[", ""]),
    ("InfluxDB JSON", ["\"columns\":[\"time\"", "\"values\":[["]),
    ("Grafana JSON", ["\"schema\":{", "\"type\":\"time\""]),
    ("Netdata JSON", ["\"labels\":[\"time\"", "\"data\":[["]),
];
/// Where InfluxDB, Datadog and CloudWatch say which query a series answers.
const QUERY_KEYS: [&str; 3] = ["statement_id", "query_index", "Id"];

/// The keys of the systems' own wrappers, which say nothing about a series.
const USUAL_KEYS: [&str; 4] = ["data", "result", "results", "series"];

pub fn recognize(head: &Head) -> Recognized {
    let (format, text) = Documents::recognize(head, &SIGNS)?;
    Some(Box::new(Document { format, text, ..Document::default() }))
}

#[derive(Default)]
struct Document {
    format: &'static str,
    text: Documents,
    search: Search,
    /// The series that are still to be handed over, the last first, and the points done of the next.
    waiting: Vec<Found>,
    done: usize,
    /// One for each unit.
    sheets: HashMap<Option<String>, SheetId>,
}

impl Parser for Document {
    fn needs_whole_lines(&self) -> bool {
        false
    }

    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        self.text.add(block, sink)?;
        if self.format != sysstat_json::FORMAT {
            self.text.visit_ended_lines(&mut self.search, sink);
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        let (text, mut search) = (std::mem::take(&mut self.text), std::mem::take(&mut self.search));
        if self.format == sysstat_json::FORMAT {
            return text.visit(&mut Report::new(sink), sink);
        }
        text.visit(&mut search, sink)?;
        let is_at = |series: &Found, time| matches!(series.points[..], [(only, _)] if only == time);
        match search.0.first() {
            Some(first) if search.0.iter().all(|series| is_at(series, first.points[0].0)) => {
                let cause = "it holds one instant, not series; export a range query";
                return Err(ReadError::in_file(sink.file(), cause));
            }
            Some(_) => {}
            None => _ = sink.open(self.format, None),
        }
        let named = names(&search.0).into_iter().zip(search.0);
        self.waiting = named.map(|(name, series)| Found { name, ..series }).rev().collect();
        Ok(())
    }

    fn hand_over_part(&mut self, sink: &mut Sink) -> bool {
        let mut room = PART;
        while let Some(Found { name, unit, points, .. }) = self.waiting.last().filter(|_| room > 0)
        {
            let open = || sink.open(self.format, Some(TableKind::Metrics));
            let id = *self.sheets.entry(unit.clone()).or_insert_with(open);
            let sheet = sink.sheet(id);
            sheet.unit.clone_from(unit);
            let end = points.len().min(self.done + room);
            let part = &points[self.done..end];
            let times =
                CellList::packed(part.iter().map(|(at, _)| Moment::Utc(at.0).pack()).collect());
            let mut values =
                CellList::packed(part.iter().map(|&(_, number)| pack_number(number)).collect());
            let cells = values.spans.to_mut().iter_mut().zip(part);
            cells.filter(|(_, point)| !point.1.is_finite()).for_each(|(span, _)| *span = [0, 0]);
            sheet.add_series(1, name, &times, &values);
            room -= end - self.done;
            self.done = end % points.len();
            self.waiting.pop_if(|series| end == series.points.len());
        }
        !self.waiting.is_empty()
    }
}

/// The series of a document.
#[derive(Default)]
struct Search(Vec<Found>);

impl Visitor for Search {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn object(&mut self, object: Json, Place { first, keys, .. }: Place, _: &mut Sink) -> bool {
        let own =
            series_in(object).or_else(|| super::azure::series_in(object)).into_iter().flatten();
        let filed = |series| {
            let own_keys = keys
                .iter()
                .map(|key| key.to_str_lossy())
                .filter(|key| !USUAL_KEYS.contains(&&**key));
            Found { filed_under: own_keys.collect::<Vec<_>>().join("."), ..series }
        };
        self.0.extend(own.filter(|series| !series.points.is_empty()).map(filed));
        if self.0.len() == first {
            return false;
        }
        if let Some(query) = QUERY_KEYS.iter().find_map(|key| object.get(key).written()) {
            self.0[first..].iter_mut().for_each(|series| series.query = query.to_string());
        }
        true
    }
}
