//! The series in one JSON object, in each monitoring system's layout.

use crate::ingest::cells::{TimeReader, number, unit_symbol};
use crate::ingest::json_tree::Json;
use crate::table::Timestamp;
use std::collections::BTreeMap;

type Labels = Vec<(String, String)>;
type Points = Vec<(Timestamp, f64)>;

#[derive(Default)]
pub struct Found {
    pub name: String,
    pub labels: Labels,
    /// The query that it answers, where the document has several.
    pub query: String,
    /// The keys under which a script has put that answer.
    pub filed_under: String,
    pub unit: Option<String>,
    pub points: Points,
}

impl Found {
    /// The name and the labels that an object gives all its series.
    fn common(object: Json) -> Self {
        let text = |key: &&str| object.get(key).text().filter(|text| !text.is_empty());
        let tags = ["metric", "tags", "labels"]
            .iter()
            .map(|key| object.get(key))
            .find(|it| it.is_object());
        let pairs = tags.into_iter().flat_map(Json::members);
        let mut labels: Labels = pairs
            .filter_map(|(key, value)| Some((key.text()?.into(), value.text()?.into())))
            .collect();
        let name = match labels.iter().position(|(key, _)| key == "__name__") {
            Some(at) => labels.remove(at).1,
            None => {
                let keys = ["metric", "Label", "target", "name", "Id", "expression"];
                keys.iter().find_map(text).unwrap_or_default().into()
            }
        };
        // Graphite's tags mostly repeat its target.
        labels.retain(|(_, value)| {
            text(&"target").is_none_or(|target| !target.contains(value.as_str()))
        });
        let scope = text(&"scope").filter(|scope| scope != "*");
        labels.extend(scope.map(|scope| ("scope".into(), scope.into())));
        Self { name, labels, ..Self::default() }
    }

    fn part(&self, name: &str, unit: Option<String>, points: Points) -> Self {
        let name = format!("{} {name}", self.name).trim().into();
        Self { name, labels: self.labels.clone(), unit, points, ..Self::default() }
    }
}

pub fn series_in(object: Json) -> Option<Vec<Found>> {
    let list = |keys: &[&str]| keys.iter().map(|key| object.get(key)).find(|it| it.is_list());
    if object.get("schema").is_object() {
        return grafana_frame(object.get("schema"), object.get("data").get("values"));
    }
    object.members().find(|(_, value)| value.is_list())?;
    let common = Found::common(object);
    let only = |points| vec![common.part("", datadog_unit(object), points)];
    Some(if let Some(rows) = list(&["Datapoints"]) {
        statistics(&common, rows)
    } else if let Some(times) = list(&["Timestamps", "timestamps"]) {
        only(side_by_side(times, list(&["Values", "values"])?))
    } else if let Some(times) = list(&["times"]) {
        let all = list(&["series"])?.items().zip(list(&["values"])?.items());
        all.map(|(about, values)| datadog_series(about, times, values)).collect()
    } else if let Some(names) = list(&["columns", "labels"]) {
        table(&common, names, list(&["values", "data"])?)
    } else if let Some(rows) = list(&["datapoints"]) {
        only(columns(rows, 1, 0))
    } else if let Some(rows) = list(&["pointlist"]) {
        only(columns(rows, 0, 1))
    } else if let Some(rows) = list(&["values"]) {
        // Grafana has columns under this key, and no texts.
        let is_prometheus =
            object.get("metric").is_object() || rows.item(0).item(1).bytes().is_some();
        only(is_prometheus.then(|| columns(rows, 0, 1))?)
    } else {
        let instant = list(&["value"]).filter(|_| object.get("metric").is_object())?;
        only(points([(instant.item(0), instant.item(1))].into_iter()))
    })
}

/// NaN where there is none.
fn amount(value: Json) -> f64 {
    // Netdata follows a value with its anomaly rate and its annotations.
    let other = || value.flag().map(f64::from).or(value.item(0).number());
    value.number().or_else(|| number(value.bytes()?)).or_else(other).unwrap_or(f64::NAN)
}

fn time(value: Json, reader: &mut TimeReader) -> Option<Timestamp> {
    match value.bytes() {
        Some(text) => reader.read(text),
        None => reader.read_count(value.number()?),
    }
}

fn points<'a>(pairs: impl Iterator<Item = (Json<'a>, Json<'a>)>) -> Points {
    let mut reader = TimeReader::default();
    pairs.filter_map(|(when, value)| Some((time(when, &mut reader)?, amount(value)))).collect()
}

fn side_by_side(times: Json, values: Json) -> Points {
    points(times.items().zip(values.items()))
}

fn columns(rows: Json, time: usize, value: usize) -> Points {
    points(rows.items().map(|row| (row.item(time), row.item(value))))
}

/// Rows that start with their time, from InfluxDB or Netdata. Columns of text are tags.
fn table(common: &Found, names: Json, rows: Json) -> Vec<Found> {
    let names: Vec<_> = names.items().skip(1).map(|name| name.text().unwrap_or_default()).collect();
    let mut are_tags = vec![false; names.len()];
    for row in rows.items() {
        are_tags
            .iter_mut()
            .zip(row.items().skip(1))
            .for_each(|(is_tag, cell)| *is_tag |= cell.bytes().is_some());
    }
    let (mut groups, mut reader) = (BTreeMap::<Labels, Vec<Points>>::new(), TimeReader::default());
    for row in rows.items() {
        let Some(time) = time(row.item(0), &mut reader) else { continue };
        let cells = row.items().skip(1);
        let tags = names.iter().zip(cells.clone());
        let labels =
            tags.filter_map(|(name, cell)| cell.text().map(|tag| (name.to_string(), tag.into())));
        let columns = groups.entry(labels.collect()).or_default();
        columns.resize(columns.len().max(cells.clone().count()), Points::new());
        columns.iter_mut().zip(cells).for_each(|(points, cell)| points.push((time, amount(cell))));
    }
    let mut found = Vec::new();
    for (labels, columns) in groups {
        let columns = names.iter().zip(columns).zip(&are_tags);
        for ((name, points), _) in columns.filter(|(_, is_tag)| !**is_tag) {
            let mut series = common.part(name, None, points);
            series.labels.extend_from_slice(&labels);
            found.push(series);
        }
    }
    found
}

/// Grafana's data frame: a list of values for each field, one of which is the time.
fn grafana_frame(schema: Json, values: Json) -> Option<Vec<Found>> {
    let of_type = |wanted: &'static str| {
        let fields = schema.get("fields").items().zip(values.items());
        fields.filter(move |(field, _)| field.get("type").bytes() == Some(wanted.as_bytes()))
    };
    let (_, times) = of_type("time").next()?;
    let series = |(field, values)| {
        let mut series = Found { points: side_by_side(times, values), ..Found::common(field) };
        if series.name == "Value" {
            series.name = schema.get("name").text().unwrap_or_default().into();
        }
        series.query = schema.get("refId").text().unwrap_or_default().into();
        series
    };
    Some(of_type("number").map(series).collect())
}

/// CloudWatch's GetMetricStatistics: a series for each statistic.
fn statistics(common: &Found, rows: Json) -> Vec<Found> {
    const EXTENDED: &str = "ExtendedStatistics";
    let first = rows.item(0);
    let series = |(key, value): (Json, Json)| {
        let key = key.text().filter(|key| value.number().is_some() && key != "Timestamp")?;
        let unit = first.get("Unit").text().filter(|_| key != "SampleCount");
        let pairs = rows.items().map(|row| {
            let holder = if row.get(&key).is_null() { row.get(EXTENDED) } else { row };
            (row.get("Timestamp"), holder.get(&key))
        });
        Some(common.part(&key, unit.as_deref().and_then(unit_symbol), points(pairs)))
    };
    first.members().chain(first.get(EXTENDED).members()).filter_map(series).collect()
}

/// The second version of Datadog's API names a series only by its query's number and its tags.
fn datadog_series(about: Json, times: Json, values: Json) -> Found {
    let query = format!("query {}", about.get("query_index").number().unwrap_or(0.0));
    let tags = about.get("group_tags").items().filter_map(Json::text);
    Found {
        name: tags.fold(query, |name, tag| name + " " + &tag),
        unit: datadog_unit(about),
        points: side_by_side(times, values),
        ..Found::default()
    }
}

/// A unit, and perhaps the one that it is divided by.
fn datadog_unit(about: Json) -> Option<String> {
    let units = about.get("unit").items();
    let parts: Vec<_> = units.map_while(|unit| unit.get("short_name").text()).collect();
    Some(parts.join("/")).filter(|unit| !unit.is_empty())
}
