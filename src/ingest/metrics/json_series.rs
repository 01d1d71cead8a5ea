//! The series in one JSON object, in each monitoring system's layout.

use crate::ingest::cells::{TimeReader, number, pack_number};
use crate::table::Timestamp;
use serde_json::Value;
use std::collections::BTreeMap;

type Labels = Vec<(String, String)>;
type Points = Vec<(Timestamp, f64)>;

#[derive(Default)]
pub struct Found {
    pub name: String,
    pub labels: Labels,
    /// The query that it answers, where the document has several.
    pub query: String,
    pub unit: Option<String>,
    pub points: Points,
}

impl Found {
    /// The name and the labels that an object gives all its series.
    fn common(object: &Value) -> Self {
        let text = |key: &&str| object[*key].as_str().filter(|text| !text.is_empty());
        let tags = ["metric", "tags"].iter().find_map(|key| object[*key].as_object());
        let pairs = tags.into_iter().flatten();
        let mut labels: Labels =
            pairs.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect();
        let name = match labels.iter().position(|(key, _)| key == "__name__") {
            Some(at) => labels.remove(at).1,
            None => {
                let keys = ["metric", "Label", "target", "name", "Id", "expression"];
                keys.iter().find_map(text).unwrap_or_default().into()
            }
        };
        // Graphite's tags mostly repeat its target.
        labels.retain(|(_, value)| text(&"target").is_none_or(|target| !target.contains(value)));
        let scope = text(&"scope").filter(|&scope| scope != "*");
        labels.extend(scope.map(|scope| ("scope".into(), scope.into())));
        Self { name, labels, ..Self::default() }
    }

    fn part(&self, name: &str, unit: Option<String>, points: Points) -> Self {
        let name = format!("{} {name}", self.name).trim().into();
        Self { name, labels: self.labels.clone(), unit, points, ..Self::default() }
    }
}

pub fn series_in(object: &Value) -> Option<Vec<Found>> {
    let list = |keys: &[&str]| keys.iter().find_map(|key| object[*key].as_array());
    let common = Found::common(object);
    let only = |points| vec![common.part("", datadog_unit(object), points)];
    Some(if let Some(rows) = list(&["Datapoints"]) {
        statistics(&common, rows)?
    } else if let Some(times) = list(&["Timestamps", "timestamps"]) {
        only(points(times.iter().zip(list(&["Values", "values"])?)))
    } else if let Some(times) = list(&["times"]) {
        let all = list(&["series"])?.iter().zip(list(&["values"])?);
        all.map(|(about, values)| datadog_series(about, times, values)).collect()
    } else if let Some(names) = list(&["columns", "labels"]) {
        table(&common, names, list(&["values", "data"])?)
    } else if let Some(rows) = list(&["datapoints"]) {
        only(columns(rows, 1, 0))
    } else if let Some(rows) = list(&["pointlist", "values"]) {
        only(columns(rows, 0, 1))
    } else {
        only(columns([object.get("value").filter(|_| object["metric"].is_object())?], 0, 1))
    })
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn amount(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => number(text.as_bytes()),
        Value::Bool(flag) => Some(f64::from(*flag)),
        // Netdata follows a value with its anomaly rate and its annotations.
        Value::Array(point) => point.first()?.as_f64(),
        _ => value.as_f64(),
    }
}

fn points<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Points {
    let mut reader = TimeReader::default();
    let point = |(time, value): (&Value, &Value)| {
        let time = match time {
            Value::String(text) => reader.read(text.as_bytes()),
            count => reader.read(&pack_number(count.as_f64()?)),
        };
        Some((time?, amount(value).unwrap_or(f64::NAN)))
    };
    pairs.filter_map(point).collect()
}

fn columns<'a>(rows: impl IntoIterator<Item = &'a Value>, time: usize, value: usize) -> Points {
    points(rows.into_iter().map(|row| (&row[time], &row[value])))
}

/// Rows that start with their time, from InfluxDB or Netdata. Columns of text are tags.
fn table(common: &Found, names: &[Value], rows: &[Value]) -> Vec<Found> {
    let name = |at: usize| names[at].as_str().unwrap_or_default();
    let (tags, fields): (Vec<usize>, Vec<usize>) =
        (1..names.len()).partition(|&at| rows.iter().any(|row| row[at].is_string()));
    let mut groups: BTreeMap<Labels, Vec<&Value>> = BTreeMap::new();
    for row in rows {
        let labels =
            tags.iter().filter_map(|&at| Some((name(at).into(), row[at].as_str()?.into())));
        groups.entry(labels.collect()).or_default().push(row);
    }
    let mut found = Vec::new();
    for (labels, rows) in &groups {
        for &at in &fields {
            let mut series = common.part(name(at), None, columns(rows.iter().copied(), 0, at));
            series.labels.extend_from_slice(labels);
            found.push(series);
        }
    }
    found
}

/// CloudWatch's GetMetricStatistics: a series for each statistic.
fn statistics(common: &Found, rows: &[Value]) -> Option<Vec<Found>> {
    const EXTENDED: &str = "ExtendedStatistics";
    let first = rows.first()?;
    let members = [first, &first[EXTENDED]].into_iter().filter_map(Value::as_object).flatten();
    let series = |(key, _): (&String, _)| {
        let unit = first["Unit"].as_str().filter(|_| key != "SampleCount");
        let pairs =
            rows.iter().map(|row| (&row["Timestamp"], row.get(key).unwrap_or(&row[EXTENDED][key])));
        common.part(key, unit.and_then(cloudwatch_unit), points(pairs))
    };
    Some(
        members
            .filter(|(key, value)| value.is_number() && *key != "Timestamp")
            .map(series)
            .collect(),
    )
}

fn cloudwatch_unit(unit: &str) -> Option<String> {
    let symbol = match unit {
        "" | "None" | "Count" => return None,
        "Percent" => "%",
        "Bytes" => "B",
        "Bytes/Second" => "B/s",
        "Count/Second" => "/s",
        "Milliseconds" => "ms",
        "Seconds" => "s",
        other => other,
    };
    Some(symbol.into())
}

/// The second version of Datadog's API names a series only by its query's number and its tags.
fn datadog_series(about: &Value, times: &[Value], values: &Value) -> Found {
    let query = format!("query {}", about["query_index"]);
    let tags = items(&about["group_tags"]).filter_map(Value::as_str);
    Found {
        name: tags.fold(query, |name, tag| name + " " + tag),
        unit: datadog_unit(about),
        points: points(times.iter().zip(items(values))),
        ..Found::default()
    }
}

/// A unit, and perhaps the one that it is divided by.
fn datadog_unit(about: &Value) -> Option<String> {
    let parts: Vec<&str> =
        items(&about["unit"]).map_while(|unit| unit["short_name"].as_str()).collect();
    Some(parts.join("/")).filter(|unit| !unit.is_empty())
}
