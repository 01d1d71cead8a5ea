//! Joins the tables of one report into one dataset.

use super::groups::Group;
use crate::ingest::{Dataset, TableKind};
use crate::table::Samples;
use foldhash::HashMap;

/// Whether two datasets are tables of one report, as sar's CPU and memory are.
pub fn belong_together(one: &Dataset, other: &Dataset) -> bool {
    let is_section =
        |dataset: &Dataset| dataset.receipt.kind == TableKind::Metrics && dataset.rows.is_none();
    is_section(one)
        && is_section(other)
        && one.receipt.format == other.receipt.format
        && one.receipt.files == other.receipt.files
}

/// A header changes when a processor or a column comes or goes. If `names_are_whole`, a series that
/// goes on under the new header stays one.
pub fn add(
    whole: &mut Dataset,
    Dataset { receipt, mut series, .. }: Dataset,
    names_are_whole: bool,
) {
    fn add_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
        let known = list.len();
        for item in more {
            if !list[..known].contains(&item) {
                list.push(item);
            }
        }
    }
    if names_are_whole {
        let places: HashMap<String, usize> =
            series.iter().map(|samples| samples.name.clone()).zip(0..).collect();
        for known in &mut whole.series {
            let Some(more) = places.get(&known.name).map(|&at| &mut series[at]) else { continue };
            if let Some(both) = continued(known, more) {
                (*known, *more) = (both, Samples::default());
            }
        }
    }
    whole.series.extend(series.into_iter().filter(|samples| !samples.values.is_empty()));
    add_new(&mut whole.receipt.columns, receipt.columns);
    add_new(&mut whole.receipt.notes, receipt.notes);
    add_new(&mut whole.receipt.questions, receipt.questions);
}

/// Both as one series, unless they have a time in common and so measure different things.
fn continued(one: &Samples, other: &Samples) -> Option<Samples> {
    let (times, more) = one.times.as_deref().zip(other.times.as_deref())?;
    let is_apart = more.iter().all(|time| times.binary_search(time).is_err());
    (is_apart && one.unit == other.unit && !other.starts_since_boot).then(|| {
        let values = vec![[&one.values[..], &other.values].concat()];
        let mut both = Group { times: [times, more].concat().into(), values, ..Group::default() };
        both.tidy();
        let (name, unit, times) = (one.name.clone(), one.unit.clone(), Some(both.times[..].into()));
        Samples { name, unit, times, values: both.values.concat(), ..*one }
    })
}
