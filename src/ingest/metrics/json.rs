//! The JSON that monitoring systems answer queries with: Prometheus, VictoriaMetrics, CloudWatch,
//! Datadog, Graphite, InfluxDB and Netdata. Series are found wherever a wrapper has put them.

use super::json_series::{Found, series_in};
use super::sysstat_json;
use crate::ingest::format::{Block, Head, Parser, Recognized};
use crate::ingest::sink::{Hint, Sink};
use crate::ingest::{ReadError, TableKind, cells::Moment};
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use serde_json::{Value, value::RawValue};
use std::collections::BTreeMap;

const LARGEST_DOCUMENT: usize = 512 << 20;
/// Larger parts are split before they are parsed, as a tree of values takes many times their size.
const LARGEST_TREE: usize = 1 << 20;
const DEEPEST: usize = 16;

/// Each format, and what its documents hold once blanks are taken out.
const SIGNS: [(&str, [&str; 2]); 12] = [
    (sysstat_json::FORMAT, ["\"sysstat\":{", "\"statistics\":["]),
    ("VictoriaMetrics JSON", ["\"metric\":{", "\"timestamps\":["]),
    ("Prometheus JSON", ["\"metric\":{", "\"values\":["]),
    ("Prometheus JSON", ["\"resultType\":", "\"result\":["]),
    ("CloudWatch JSON", ["\"Datapoints\":[", ""]),
    ("CloudWatch JSON", ["\"MetricDataResults\":[", ""]),
    ("CloudWatch JSON", ["\"Timestamps\":[", "\"Label\":"]),
    ("Datadog JSON", ["\"pointlist\":[", ""]),
    ("Datadog JSON", ["\"query_index\":", "\"times\":["]),
    ("Graphite JSON", ["\"datapoints\":[[", ""]),
    ("InfluxDB JSON", ["\"columns\":[\"time\"", "\"values\":[["]),
    ("Netdata JSON", ["\"labels\":[\"time\"", "\"data\":[["]),
];
const POINT_KEYS: [&str; 6] =
    ["values", "Values", "Datapoints", "datapoints", "pointlist", "labels"];
/// Where InfluxDB, Datadog and CloudWatch say which query a series answers.
const QUERY_KEYS: [&str; 3] = ["statement_id", "query_index", "Id"];

pub fn recognize(head: &Head) -> Recognized {
    head.text.trim_ascii_start().first().filter(|first| matches!(first, b'{' | b'['))?;
    let text: Vec<u8> =
        head.text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let (format, _) =
        SIGNS.iter().find(|(_, signs)| signs.iter().all(|sign| text.contains_str(sign)))?;
    Some(Box::new(Document { format, text: Vec::new() }))
}

struct Document {
    format: &'static str,
    text: Vec<u8>,
}

impl Parser for Document {
    fn needs_whole_lines(&self) -> bool {
        false
    }

    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        self.text.extend_from_slice(block.text);
        if self.text.len() > LARGEST_DOCUMENT {
            return Err(ReadError::in_file(
                sink.file(),
                "the JSON is larger than 512 MB; query fewer series or a longer step",
            ));
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        let text = std::mem::take(&mut self.text);
        let damaged = |error, sink: &Sink| {
            ReadError::in_file(sink.file(), format!("the JSON is damaged or cut off ({error})"))
        };
        if self.format == sysstat_json::FORMAT {
            return sysstat_json::read(&text, sink).map_err(|error| damaged(error, sink));
        }
        let mut found = Vec::new();
        for part in serde_json::Deserializer::from_slice(&text).into_iter() {
            match part.and_then(|part| split(part, 0, &mut found)) {
                Err(error) if found.is_empty() => return Err(damaged(error, sink)),
                Err(error) => {
                    sink.pass_over(error.line() as u64, "damaged JSON, from here to the end", b"")
                }
                Ok(()) => {}
            }
        }
        if !found.is_empty()
            && found.iter().all(|series| series.points.len() == 1)
            && found.iter().all(|series| series.points[0].0 == found[0].points[0].0)
        {
            return Err(ReadError::in_file(
                sink.file(),
                "it holds one instant, not series; export a range query",
            ));
        }
        drop(text);
        hand_over(&found, self.format, sink);
        Ok(())
    }
}

fn split(part: &RawValue, depth: usize, found: &mut Vec<Found>) -> serde_json::Result<()> {
    let (text, first, mut query) = (part.get(), found.len(), None);
    let children: Vec<&RawValue> = match text.as_bytes()[0] {
        _ if text.len() < LARGEST_TREE || depth > DEEPEST => Vec::new(),
        b'[' => serde_json::from_str(text)?,
        b'{' => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            query = QUERY_KEYS.iter().find_map(|key| members.get(*key).copied());
            let holds_points = POINT_KEYS
                .iter()
                .any(|key| members.get(*key).is_some_and(|points| points.get().len() > 2));
            members.into_values().filter(|_| !holds_points).collect()
        }
        _ => return Ok(()),
    };
    if children.is_empty() {
        search(&serde_json::from_str(text)?, found);
    }
    children.into_iter().try_for_each(|child| split(child, depth + 1, found))?;
    attribute(&mut found[first..], query);
    Ok(())
}

fn search(value: &Value, found: &mut Vec<Found>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| search(item, found)),
        Value::Object(object) => {
            let first = found.len();
            match series_in(value) {
                Some(series) if !series.is_empty() => {
                    found.extend(series.into_iter().filter(|series| !series.points.is_empty()))
                }
                _ => object.values().for_each(|member| search(member, found)),
            }
            attribute(&mut found[first..], QUERY_KEYS.iter().find_map(|key| object.get(*key)));
        }
        _ => {}
    }
}

fn attribute(found: &mut [Found], query: Option<impl ToString>) {
    let Some(query) = query.map(|query| query.to_string().replace('"', "")) else { return };
    found.iter_mut().for_each(|series| series.query.clone_from(&query));
}

/// Parts of one series share a name, and so may the answers to two queries, which must not mix.
fn names(all: &[Found]) -> Vec<String> {
    // Labels that every series has tell none apart.
    let is_shared =
        |label: &&(String, String)| all.iter().all(|series| series.labels.contains(label));
    let shared: Vec<_> =
        all.iter().take(1).flat_map(|series| &series.labels).filter(is_shared).collect();
    let name = |series: &Found| {
        let needs_all = series.name.is_empty() && series.labels.len() == shared.len();
        let labels = series.labels.iter().filter(|label| needs_all || !shared.contains(label));
        labels.fold(series.name.clone(), |name, (key, value)| match key.as_str() {
            "scope" => format!("{name} {value}"),
            _ => format!("{name} {key}={value}"),
        })
    };
    let names: Vec<String> = all.iter().map(name).collect();
    let mut queries: HashMap<&str, HashSet<&str>> = HashMap::default();
    for (name, series) in names.iter().zip(all) {
        queries.entry(name).or_default().insert(&series.query);
    }
    let distinct = |(name, series): (&String, &Found)| match queries[name.as_str()].len() {
        1 => name.clone(),
        _ => format!("{name} query={}", series.query),
    };
    names.iter().zip(all).map(distinct).collect()
}

fn hand_over(all: &[Found], format: &str, sink: &mut Sink) {
    let mut sheets = BTreeMap::new();
    for (series, full_name) in all.iter().zip(names(all)) {
        let id = *sheets
            .entry(&series.unit)
            .or_insert_with(|| sink.open(format, Some(TableKind::Metrics)));
        let sheet = sink.sheet(id);
        sheet.unit.clone_from(&series.unit);
        let [time, name, value] =
            [("time", Hint::Time), ("series", Hint::Key), ("value", Hint::Number)]
                .map(|(name, hint)| sheet.field(name, hint));
        let stored = sheet.store(full_name.as_bytes());
        for &(at, number) in &series.points {
            sheet.set_time(time, Moment::Utc(at.0));
            sheet.set_stored(name, stored);
            if !number.is_nan() {
                sheet.set_number(value, number);
            }
            sheet.commit(1);
        }
    }
    if all.is_empty() {
        sink.open(format, None);
    }
}
