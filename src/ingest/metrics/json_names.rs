//! Names for the series of a JSON document, by what tells them apart.

use super::json_series::Found;
use foldhash::HashMap;

/// Parts of one series share a name, and so may the answers to two queries, which must not mix.
pub fn names(all: &[Found]) -> Vec<String> {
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
    let mut names: Vec<String> = all.iter().map(name).collect();
    let mut namesakes: HashMap<String, Vec<usize>> = HashMap::default();
    names
        .iter()
        .zip(0..)
        .for_each(|(name, at)| namesakes.entry(name.clone()).or_default().push(at));
    for places in namesakes.into_values() {
        let any = |differ: fn(&Found, &Found) -> bool| {
            places.windows(2).any(|pair| differ(&all[pair[0]], &all[pair[1]]))
        };
        let query: fn(&Found, usize) -> String = if any(|one, other| one.query != other.query) {
            |series, _| series.query.clone()
        } else if !any(contradict) {
            continue;
        } else if any(|one, other| one.filed_under != other.filed_under) {
            |series, _| series.filed_under.clone()
        } else {
            |_, number| number.to_string()
        };
        for (&at, number) in places.iter().zip(1..) {
            names[at] += &format!(" query={}", query(&all[at], number));
        }
    }
    names
}

/// Whether two series differ at most of the times that they share. Parts of one may overlap, and
/// differ in a last point that was still being filled.
fn contradict(one: &Found, other: &Found) -> bool {
    let values: HashMap<i64, f64> =
        one.points.iter().map(|(time, value)| (time.0, *value)).collect();
    let gaps = other.points.iter().filter_map(|(time, value)| Some(values.get(&time.0)? - value));
    let (shared, different) = gaps
        .filter(|gap| !gap.is_nan())
        .fold((0, 0), |(all, different), gap| (all + 1, different + usize::from(gap != 0.0)));
    different > 1 && 2 * different > shared
}
