//! One set of rows against another: a brushed selection against the rest, or after against before.

mod brush;
mod compare;
mod missing;
mod sentences;
mod sides;

pub use brush::{Brushed, OverRepresented, brush};
pub use compare::{BeforeAfter, CompareOptions, KindChange, KindVerdict, MeanChange, compare};
pub use sides::Side;

use super::subsets::{Direction, FailingSubset, Subset, causes, failures};
use super::workload::dimensions::Dimension;
use super::workload::kinds::Kinds;
use super::workload::measure::Measure;
use super::workload::search::levels::Levels;
use super::workload::search::{Space, Timing, search};
use super::workload::voice::Voice;
use crate::stats::ranking::descending;

const MOST_EACH_WAY: usize = 8;

/// The subsets whose measure is higher, then lower, from row `start` on, and those that fail more.
fn changes(
    measure: Option<&Measure>,
    kinds: &Kinds,
    dimensions: &[Dimension],
    start: usize,
    voice: &Voice,
) -> (Vec<Subset>, Vec<FailingSubset>) {
    let (timing, mut found) = (Timing::Window(start), Vec::new());
    if let Some(measure) = measure.filter(|measure| measure.seen > 0) {
        let space = Space::new(voice.table, dimensions, voice.kinds, timing);
        search(&space, &mut Levels::new(measure, kinds, false), |cause, effort| {
            found.extend(causes::describe(measure, &space, &cause, effort, voice));
        });
    }
    descending(&mut found, |subset| subset.cost_share);
    let (mut high, low): (Vec<Subset>, Vec<Subset>) =
        found.into_iter().partition(|subset| subset.direction == Direction::High);
    high.truncate(MOST_EACH_WAY);
    high.extend(low.into_iter().take(MOST_EACH_WAY));
    let failing = failures::failed_rows(voice.table)
        .map(|failed| failures::find(&failed, kinds, dimensions, timing, voice).0);
    (high, failing.unwrap_or_default())
}
