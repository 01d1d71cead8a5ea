//! The JSON that monitoring systems answer queries with: Prometheus, VictoriaMetrics, CloudWatch,
//! Datadog, Graphite, InfluxDB and Netdata. Series are found wherever a wrapper has put them.

use crate::ingest::cells::{TimeReader, number};
use crate::ingest::format::{Block, Head, Parser, Recognized};
use crate::ingest::sink::{Hint, Sink};
use crate::ingest::{ReadError, TableKind, cells::Moment};
use crate::table::Timestamp;
use bstr::ByteSlice;
use serde_json::{Map, Value, value::RawValue};
use std::collections::BTreeMap;

const LARGEST_DOCUMENT: usize = 512 << 20;
/// Larger parts are split before they are parsed, as a tree of values takes many times their size.
const LARGEST_TREE: usize = 1 << 20;
const DEEPEST: usize = 16;

/// Each format, and what its documents hold once blanks are taken out.
const SIGNS: [(&str, [&str; 2]); 10] = [
    ("Prometheus JSON", ["\"metric\":{", "\"values\":["]),
    ("Prometheus JSON", ["\"resultType\":", "\"result\":["]),
    ("CloudWatch JSON", ["\"Datapoints\":[", ""]),
    ("CloudWatch JSON", ["\"MetricDataResults\":[", ""]),
    ("CloudWatch JSON", ["\"Timestamps\":[", "\"Label\":"]),
    ("Datadog JSON", ["\"pointlist\":[", ""]),
    ("Datadog JSON", ["\"group_tags\":[", "\"times\":["]),
    ("Graphite JSON", ["\"datapoints\":[[", ""]),
    ("InfluxDB JSON", ["\"columns\":[\"time\"", "\"values\":[["]),
    ("Netdata JSON", ["\"labels\":[\"time\"", "\"data\":[["]),
];
const POINT_KEYS: [&str; 6] =
    ["values", "Values", "Datapoints", "datapoints", "pointlist", "labels"];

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

#[derive(Default)]
struct Found {
    name: String,
    labels: Vec<(String, String)>,
    unit: Option<String>,
    points: Vec<(Timestamp, f64)>,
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
        let mut found = Vec::new();
        for part in
            serde_json::Deserializer::from_slice(&std::mem::take(&mut self.text)).into_iter()
        {
            match part.and_then(|part| split(part, 0, &mut found)) {
                Err(error) if found.is_empty() => {
                    return Err(ReadError::in_file(
                        sink.file(),
                        format!("the JSON is damaged or cut off ({error})"),
                    ));
                }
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
        hand_over(&found, self.format, sink);
        Ok(())
    }
}

fn split(part: &RawValue, depth: usize, found: &mut Vec<Found>) -> serde_json::Result<()> {
    let text = part.get();
    let children: Vec<&RawValue> = match text.as_bytes()[0] {
        _ if text.len() < LARGEST_TREE || depth > DEEPEST => Vec::new(),
        b'[' => serde_json::from_str(text)?,
        b'{' => {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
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
    children.into_iter().try_for_each(|child| split(child, depth + 1, found))
}

fn search(value: &Value, found: &mut Vec<Found>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| search(item, found)),
        Value::Object(object) => match series_in(object) {
            Some(series) if !series.is_empty() => {
                found.extend(series.into_iter().filter(|series| !series.points.is_empty()))
            }
            _ => object.values().for_each(|member| search(member, found)),
        },
        _ => {}
    }
}

fn points<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Vec<(Timestamp, f64)> {
    let mut reader = TimeReader::default();
    let point = |(time, value): (&Value, &Value)| {
        let time = match time {
            Value::String(text) => reader.read(text.as_bytes()),
            count => reader.read(&crate::ingest::cells::pack_number(count.as_f64()?)),
        };
        Some((
            time?,
            value.as_f64().or_else(|| number(value.as_str()?.as_bytes())).unwrap_or(f64::NAN),
        ))
    };
    pairs.filter_map(point).collect()
}

fn series_in(object: &Map<String, Value>) -> Option<Vec<Found>> {
    let list = |keys: &[&str]| keys.iter().find_map(|key| object.get(*key)?.as_array());
    let text = |keys: &[&str]| {
        keys.iter().find_map(|key| object.get(*key)?.as_str()).unwrap_or_default().to_string()
    };
    let tags = ["metric", "tags"].iter().find_map(|key| object.get(*key)?.as_object());
    let mut labels: Vec<(String, String)> = tags
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into())))
        .collect();
    let own_name =
        labels.iter().position(|(key, _)| key == "__name__").map(|at| labels.remove(at).1);
    let name = own_name
        .unwrap_or_else(|| text(&["metric", "Label", "target", "name", "Id", "expression"]));
    labels.extend(
        Some(text(&["scope"])).filter(|scope| scope.len() > 1).map(|scope| ("scope".into(), scope)),
    );
    let series = |part: &str, unit: Option<&Value>, points| Found {
        name: format!("{name} {part}").trim().into(),
        labels: labels.clone(),
        unit: unit.and_then(Value::as_str).and_then(symbol),
        points,
    };
    let columns = |rows: &[Value], time: usize, value: usize| {
        points(rows.iter().map(|row| (&row[time], &row[value])))
    };
    Some(if let Some(rows) = list(&["Datapoints"]) {
        let statistics = |row: &Value| -> Vec<(String, Value)> {
            let members = [row, &row["ExtendedStatistics"]]
                .into_iter()
                .filter_map(Value::as_object)
                .flatten();
            members
                .filter(|(key, value)| value.is_number() && *key != "Timestamp")
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        };
        let of = |key: &str| {
            points(rows.iter().map(|row| {
                (&row["Timestamp"], row.get(key).unwrap_or(&row["ExtendedStatistics"][key]))
            }))
        };
        let first = rows.first()?;
        statistics(first)
            .iter()
            .map(|(key, _)| {
                series(key, first.get("Unit").filter(|_| key != "SampleCount"), of(key))
            })
            .collect()
    } else if let Some(times) = list(&["Timestamps", "timestamps"]) {
        vec![series("", None, points(times.iter().zip(list(&["Values", "values"])?)))]
    } else if let Some(times) = list(&["times"]).filter(|times| !times.is_empty()) {
        let tags = |series: &Value| {
            series["group_tags"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let named = list(&["series"])?
            .iter()
            .map(|series| format!("query {} {}", series["query_index"], tags(series)));
        named
            .zip(list(&["values"])?)
            .map(|(part, values)| {
                series(
                    &part,
                    None,
                    points(times.iter().zip(values.as_array().into_iter().flatten())),
                )
            })
            .collect()
    } else if let Some(names) = list(&["columns", "labels"]) {
        let rows = list(&["values", "data"])?;
        names
            .iter()
            .enumerate()
            .skip(1)
            .map(|(at, part)| series(part.as_str().unwrap_or_default(), None, columns(rows, 0, at)))
            .collect()
    } else if let Some(rows) = list(&["datapoints"]) {
        vec![series("", None, columns(rows, 1, 0))]
    } else if let Some(rows) =
        list(&["pointlist", "values"]).filter(|rows| rows.first().is_some_and(Value::is_array))
    {
        vec![series("", object.get("unit").map(|unit| &unit[0]["short_name"]), columns(rows, 0, 1))]
    } else {
        vec![series(
            "",
            None,
            columns(std::slice::from_ref(object.get("value").filter(|_| tags.is_some())?), 0, 1),
        )]
    })
}

fn symbol(unit: &str) -> Option<String> {
    let known = [
        ("Percent", "%"),
        ("Bytes", "B"),
        ("Bytes/Second", "B/s"),
        ("Count/Second", "/s"),
        ("Milliseconds", "ms"),
        ("Seconds", "s"),
    ];
    let symbol = known.iter().find(|(name, _)| *name == unit).map_or(unit, |(_, symbol)| symbol);
    (!matches!(symbol, "" | "None" | "Count")).then(|| symbol.into())
}

fn hand_over(all: &[Found], format: &str, sink: &mut Sink) {
    // Labels that every series has tell none apart.
    let is_shared =
        |label: &&(String, String)| all.iter().all(|series| series.labels.contains(label));
    let shared: Vec<_> =
        all.iter().take(1).flat_map(|series| &series.labels).filter(is_shared).collect();
    let mut sheets = BTreeMap::new();
    for series in all {
        let id = *sheets
            .entry(&series.unit)
            .or_insert_with(|| sink.open(format, Some(TableKind::Metrics)));
        let sheet = sink.sheet(id);
        sheet.unit.clone_from(&series.unit);
        let [time, name, value] =
            [("time", Hint::Time), ("series", Hint::Key), ("value", Hint::Number)]
                .map(|(name, hint)| sheet.field(name, hint));
        let needs_all = series.name.is_empty() && series.labels.len() == shared.len();
        let labels = series.labels.iter().filter(|label| needs_all || !shared.contains(label));
        let words: Vec<String> = labels
            .map(
                |(key, value)| {
                    if key == "scope" { value.clone() } else { format!("{key}={value}") }
                },
            )
            .collect();
        let stored = sheet.store(format!("{} {}", series.name, words.join(" ")).as_bytes());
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
