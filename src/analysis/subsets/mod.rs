//! Which rows are slow, or fail, and since when: interesting subset discovery (Sadaphal and Natu,
//! section III), by default like for like.

pub(super) mod causes;
pub(super) mod failures;
mod inherent;
mod overall;
mod paper;
mod result;
mod sentences;

pub use result::{
    Direction, FailingSubset, IfFixed, KindFigures, LikeFigures, Selection, Subset, SubsetClass,
    Subsets,
};

use super::workload::dimensions::Dimension;
use super::workload::kinds::Kinds;
use super::workload::measure::Measure;
use super::workload::search::levels::Levels;
use super::workload::search::{Effort, FEWEST_ROWS, Space, Timing, search};
use super::workload::voice::Voice;
use super::workload::{Study, WorkloadError, WorkloadMethod, WorkloadOptions, measured_table};
use crate::stats::ranking::descending;
use crate::table::{Clock, Meaning, RowSet, Table};

/// The longest lists that an operator will read.
const MOST_CAUSES: usize = 5;
const MOST_FAST: usize = 3;
/// A sentence says that other findings' rows were left out where that changes a figure by this factor.
const SAME_FIGURE: f64 = 1.1;

/// Finds the subsets whose measure is high or low, and those that fail.
pub fn subsets(
    table: &Table,
    options: &WorkloadOptions,
    clock: &Clock,
) -> Result<Subsets, WorkloadError> {
    Ok(subsets_in(&Study::new(&*measured_table(table, options, clock)?, options, clock)?))
}

pub(crate) fn subsets_in(study: &Study) -> Subsets {
    let (table, columns, voice) = (study.table, &study.kinds, study.voice());
    let mut result = Subsets {
        measure: study.measure.as_ref().map(Measure::describe),
        method: study.method,
        kind_columns: columns.iter().map(|column| column.name.clone()).collect(),
        ..Subsets::default()
    };
    let measure = study.measure.as_ref().filter(|measure| measure.seen > 0);
    let mut kinds = Kinds::of(table, &columns[..columns.len().min(1)]);
    if measure.is_some() || result.measure.is_none() {
        result.kinds = inherent::kind_table(table, measure, &kinds);
    }
    if study.method == WorkloadMethod::Paper {
        (result.subsets, result.searched) = paper::subsets(measure, study.paper, &voice);
        return result;
    }

    kinds.divide_by(columns.get(1..).unwrap_or_default());
    let timing = Timing::of(table);
    let dimensions = Space::dimensions(table, voice.measure, timing);
    let space = Space::new(table, &dimensions, columns, timing);
    let mut effort = Effort::default();
    let seen = measure.map(|measure| measure.seen);
    if let Some(measure) = measure.filter(|measure| measure.seen >= 2 * FEWEST_ROWS) {
        (result.subsets, effort) = of_measure(measure, &kinds, &result.kinds, &space, &voice);
    }
    if let Some(failed) = failures::failed_rows(table) {
        // That failures come back quickly is no good news.
        result.subsets.retain(|subset| {
            let rows = || table.matching(&subset.selection.conditions.0).list();
            let names_outcome = subset.selection.conditions.0.iter().any(|condition| {
                table.column(&condition.column).is_some_and(|own| own.meaning == Meaning::Outcome)
            });
            let is_quick_failure = subset.direction == Direction::Low
                && names_outcome
                && rows().iter().all(|&row| failed.0[row as usize]);
            !is_quick_failure
        });
        let tried;
        (result.failures, tried) = failures::find(&failed, &kinds, &dimensions, timing, &voice);
        effort.subsets = effort.subsets.max(tried.subsets);
    }
    if result.failures.is_empty() {
        result.failures.extend(failures::throughout(&voice));
    }
    result.searched = sentences::searched(&result, seen, &space.columns(), effort, &voice);
    result.kind_of_row = kinds.of_row;
    result
}

/// Causes by the time that they cost, then kinds that are always slow, then what is fast.
fn of_measure(
    measure: &Measure,
    kinds: &Kinds,
    table: &[KindFigures],
    space: &Space,
    voice: &Voice,
) -> (Vec<Subset>, Effort) {
    let mut levels = Levels::new(measure, kinds, space.dimensions.iter().any(is_plain));
    let (mut found, mut slowed) = (Vec::new(), RowSet(vec![false; measure.table.rows]));
    // Rows that another finding holds need a clear and plain reason to be named again.
    let mut list = |subset: Subset, rows: &[u32], may_repeat: bool| {
        // What counts is the time in those rows: a few very slow ones can make up most of a cost.
        let size = |row: &u32| {
            measure.table.weight(*row as usize) * measure.values.get(*row as usize).abs()
        };
        let repeated: f64 = rows.iter().filter(|&&row| slowed.0[row as usize]).map(size).sum();
        if may_repeat || repeated <= rows.iter().map(size).sum::<f64>() / 2.0 {
            rows.iter()
                .for_each(|&row| slowed.0[row as usize] |= subset.direction == Direction::High);
            found.push(subset);
        }
    };
    let (mut with_ranges, mut worst_episode) = (Vec::new(), 0.0);
    let effort = search(space, &mut levels, |cause, effort| {
        let Some(subset) = causes::describe(measure, space, &cause, effort, voice) else { return };
        if cause.clauses.iter().any(|clause| space.dimensions[clause.dimension].is_ranges()) {
            with_ranges.push((subset, cause.rows));
        } else {
            // Ups and downs within a far slower time are part of that time.
            let factor = subset.factor.unwrap_or(f64::MAX);
            let is_overshadowed = cause.own_past && factor < worst_episode;
            if cause.own_past {
                worst_episode = factor.max(worst_episode);
            }
            list(subset, &cause.rows, factor >= causes::CLEAR_FACTOR && !is_overshadowed);
        }
    });
    with_ranges.into_iter().for_each(|(subset, rows)| list(subset, &rows, false));
    found.extend(overall::find(measure, &levels, space, &slowed, effort, voice));
    drop(levels);
    descending(&mut found, |subset| subset.cost_share);
    let (high, low): (Vec<Subset>, Vec<Subset>) =
        found.into_iter().partition(|subset| subset.direction == Direction::High);
    let [slow_kinds, fast_kinds] = inherent::find(measure, table, &slowed, voice);
    let fast = low.into_iter().take(MOST_FAST).chain(fast_kinds);
    (high.into_iter().take(MOST_CAUSES).chain(slow_kinds).chain(fast).collect(), effort)
}

/// Whether the dimension says something about a row other than its time.
fn is_plain(dimension: &&Dimension) -> bool {
    dimension.column.is_some_and(|column| column.meaning != Meaning::Calendar)
}
