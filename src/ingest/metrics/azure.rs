//! Azure Monitor's metrics, from its API or from `az monitor metrics list`.

use super::json_series::Found;
use crate::ingest::cells::TimeReader;
use crate::ingest::cells::unit_symbol;
use crate::ingest::json_tree::Json;

const AGGREGATIONS: [&str; 5] = ["average", "minimum", "maximum", "total", "count"];

/// A series for each aggregation that has values, and for each value of the metric's dimensions.
pub fn series_in(metric: Json) -> Option<Vec<Found>> {
    let all = Some(metric.get("timeseries")).filter(|all| all.is_list())?;
    let text = |value: Json| value.text().unwrap_or_default().to_string();
    let name = |object: Json| text(object.get("name").get("value"));
    let id = text(metric.get("id"));
    let resource = id.rsplit_once("/providers/").and_then(|(owner, _)| owner.rsplit('/').next());
    let mut found = Vec::new();
    for series in all.items() {
        let mut labels = Vec::new();
        labels.extend(resource.map(|resource| ("resource".into(), resource.into())));
        for dimension in series.get("metadatavalues").items() {
            labels.push((name(dimension), text(dimension.get("value"))));
        }
        for aggregation in AGGREGATIONS {
            let (mut points, mut reader) = (Vec::new(), TimeReader::default());
            for point in series.get("data").items() {
                let time = point.get("timeStamp").bytes().and_then(|time| reader.read(time));
                let value = point.get(aggregation).number().unwrap_or(f64::NAN);
                points.extend(time.map(|time| (time, value)));
            }
            if points.iter().any(|(_, value)| !value.is_nan()) {
                found.push(Found {
                    name: format!("{} {aggregation}", name(metric)),
                    labels: labels.clone(),
                    unit: unit_symbol(&text(metric.get("unit"))).filter(|_| aggregation != "count"),
                    points,
                    ..Found::default()
                });
            }
        }
    }
    Some(found)
}
