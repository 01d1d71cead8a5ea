//! Which requests fail more than their like, and since when.

use super::{FailingSubset, SAME_FIGURE, Selection, SubsetClass, causes};
use crate::analysis::workload::dimensions::{Dimension, OTHER};
use crate::analysis::workload::kinds::{FEWEST_ROWS, Kinds};
use crate::analysis::workload::search::rates::{Count, Lift, Rates};
use crate::analysis::workload::search::{Comparison, Effort, Space, Timing, search};
use crate::analysis::workload::tally::{Effect, Tally};
use crate::analysis::workload::voice::{Voice, verb};
use crate::finding::words;
use crate::stats::ranking::descending;
use crate::table::{Column, Meaning, RowSet, Table, Where};

const MOST_CAUSES: usize = 8;
const MOST_KINDS: usize = 3;
/// A subset is reported at this many times its like's rate, and a kind at this many times the others'.
const LEAST_LIFT: f64 = 2.0;
const KIND_LIFT: f64 = 4.0;
/// The share of all failures that a subset must account for; a blip or a kind, the larger one.
const LEAST_COST: f64 = 0.002;
const LEAST_LARGE_COST: f64 = 0.05;
/// A failure rate that is worth a sentence although nothing explains it, and the fewest failures for that.
const HIGH_RATE: f64 = 0.05;
const FEWEST_FAILURES: f64 = 10.0;

/// `None` where no row failed, or all did: there is nothing to search then.
pub fn failed_rows(table: &Table) -> Option<RowSet> {
    let failed = table.failed()?;
    (1..table.rows).contains(&failed.count()).then_some(failed)
}

/// Causes by the failures that they account for, then kinds that always fail more than the others.
pub fn find(
    failed: &RowSet,
    kinds: &Kinds,
    dimensions: &[Dimension],
    timing: Timing,
    voice: &Voice,
) -> (Vec<FailingSubset>, Effort) {
    let table = voice.table;
    let failures = failed.list();
    let counted = failures
        .iter()
        .filter(|&&row| timing.rows_of(None, None, table.rows).contains(&(row as usize)));
    let all: f64 = counted.map(|&row| table.weight(row as usize)).sum();
    let causal = dimensions.iter().filter(|dimension| !restates(dimension, &failures, table));
    let space = Space::new(table, causal, voice.kinds, timing);
    let (mut found, mut explained) = (Vec::new(), RowSet(vec![false; table.rows]));
    let effort = search(&space, &mut Rates::new(table, failed, kinds), |cause, effort| {
        let class =
            if cause.clauses.is_empty() { SubsetClass::Everything } else { SubsetClass::Cause };
        let selection = causes::selection(&space, &cause);
        // Rows with no like take no part in the test, but are counted.
        let mut own = Count::default();
        cause
            .rows
            .iter()
            .for_each(|&row| own.add(failed.0[row as usize], table.weight(row as usize)));
        let lift =
            Lift { own, expected: own.rows * cause.comparison.like_rate(), ..cause.comparison };
        let mixes_kinds = !voice.kinds.is_empty()
            && !selection.conditions.0.iter().any(|condition| voice.is_kind(condition));
        let aside =
            if mixes_kinds && cause.own_past { " for the same kinds of request" } else { "" };
        let subset = describe((selection, class), (lift, aside), all, (cause.z, effort), voice);
        let least = if space.is_blip(&cause.rows) { LEAST_LARGE_COST } else { LEAST_COST };
        if cause.comparison.factor(Effect::Rate) >= LEAST_LIFT && subset.cost_share >= least {
            cause.rows.iter().for_each(|&row| explained.0[row as usize] = true);
            found.push(subset);
        }
    });
    let by_cost = |subsets: &mut Vec<FailingSubset>, most: usize| {
        descending(subsets, |subset| subset.cost_share);
        subsets.truncate(most);
    };
    by_cost(&mut found, MOST_CAUSES);
    // A few rows are enough to show a kind that always fails.
    let is_main_kind = |column: &Column| {
        !matches!(timing, Timing::Window(_))
            && voice.kinds.first().is_some_and(|kind| kind.name == column.name)
    };
    for kind in Dimension::all(table, FEWEST_ROWS as usize, is_main_kind) {
        let mut inherent = failing_kinds(&kind, &failures, &explained, all, voice);
        by_cost(&mut inherent, MOST_KINDS);
        found.append(&mut inherent);
    }
    (found, effort)
}

/// A high rate of failures in all rows, for when no subset stands out.
pub fn throughout(voice: &Voice) -> Option<FailingSubset> {
    let (table, failures) = (voice.table, voice.table.failed()?.list());
    let all = Count {
        rows: table.total_weight(),
        events: failures.iter().map(|&row| table.weight(row as usize)).sum(),
    };
    let failure = voice.condition(voice.table.failure.as_ref()?);
    (all.rate() >= HIGH_RATE && all.events >= FEWEST_FAILURES).then(|| FailingSubset {
        selection: Selection::default(),
        class: SubsetClass::Everything,
        inherent: false,
        rows: all.rows,
        failures: all.events,
        rate: all.rate(),
        like_rate: all.rate(),
        cost_share: 1.0,
        p_value: 1.0,
        text: format!(
            "{} of all {}s fail ({} of {}){}.",
            words::percent(all.rate()),
            voice.noun(),
            words::count(all.events),
            words::count(all.rows),
            if all.events < all.rows { ", and no subset or time stands out" } else { "" }
        ),
        why: format!("A failure is a row with {failure}. This is a count, not a comparison."),
    })
}

/// Whether the column is only another way to say that a request failed: an outcome, a size, or a
/// message whose values are found on failed rows alone and on nearly all of those.
fn restates(dimension: &Dimension, failures: &[u32], table: &Table) -> bool {
    let marks_failure =
        table.failure.as_ref().is_some_and(|failure| failure.column == dimension.name());
    if marks_failure || dimension.is_ranges() || dimension.meaning() == Meaning::Outcome {
        return true;
    }
    if dimension.column.is_none() || dimension.meaning() != Meaning::Other {
        return false;
    }
    let mut failed = vec![0; dimension.indices()];
    failures.iter().for_each(|&row| failed[dimension.index(row as usize)] += 1);
    let only_failed = failed.iter().zip(&dimension.sizes).filter(|(failed, rows)| failed == rows);
    only_failed.map(|(failed, _)| f64::from(*failed)).sum::<f64>() > 0.95 * failures.len() as f64
}

fn failing_kinds(
    kind: &Dimension,
    failures: &[u32],
    explained: &RowSet,
    all: f64,
    voice: &Voice,
) -> Vec<FailingSubset> {
    let weight = |row: u32| voice.table.weight(row as usize);
    let quiet = |weight: f64| Tally::of_event(false, 1.0).weighted(weight);
    let mut tallies: Vec<Tally> = kind.weights(voice.table).into_iter().map(quiet).collect();
    for row in explained.list() {
        tallies[kind.index(row as usize)] += quiet(-weight(row));
    }
    for &row in failures.iter().filter(|&&row| !explained.0[row as usize]) {
        tallies[kind.index(row as usize)] +=
            Tally::of_event(true, 1.0).weighted(weight(row)) - quiet(weight(row));
    }
    let (total, effort) = (
        tallies.iter().fold(Tally::default(), |sum, &tally| sum + tally),
        Effort { subsets: tallies.len() },
    );
    let everything = Count { rows: voice.table.total_weight(), events: all };
    let count = |tally: Tally| Count { rows: tally.weight, events: tally.sum };
    let subsets = tallies.iter().enumerate().skip(OTHER + 1).filter_map(|(index, &tally)| {
        let z = tally.beyond(total - tally, Effect::Rate);
        let lift = Lift {
            own: count(tally),
            expected: tally.weight * count(total - tally).rate(),
            missed: 0.0,
        };
        (z >= effort.limit() && lift.factor(Effect::Rate) >= KIND_LIFT).then(|| {
            let selection = Selection {
                conditions: Where(vec![kind.condition(&[index])]),
                ..Selection::default()
            };
            let of_all_others = everything.without(lift.own).rate();
            let aside = if of_all_others > SAME_FIGURE * lift.like_rate() {
                ", other findings aside"
            } else {
                ""
            };
            describe((selection, SubsetClass::Inherent), (lift, aside), all, (z, effort), voice)
        })
    });
    subsets.filter(|subset| subset.cost_share >= LEAST_LARGE_COST).collect()
}

/// `aside` qualifies the rate that it is set against.
fn describe(
    (selection, class): (Selection, SubsetClass),
    (lift, aside): (Lift, &str),
    all: f64,
    (z, effort): (f64, Effort),
    voice: &Voice,
) -> FailingSubset {
    let (rate, like_rate, p_value) = (lift.own.rate(), lift.like_rate(), effort.p_value(z));
    let cost_share = ((lift.own.events - lift.expected) / all).clamp(0.0, 1.0);
    let (subject, plural) = voice.subject(&selection.conditions.0);
    let like = super::sentences::like_of_quantity(&selection, voice);
    let sentence = format!(
        "{subject} {} {} of the time, against {} {like}{aside} ({} of {}, {} of all failures).",
        verb(["fails", "fail", "failed"], plural, selection.end.is_some()),
        words::percent(rate),
        words::percent(like_rate),
        words::count(lift.own.events),
        voice.rows(lift.own.rows),
        words::percent((lift.own.events / all).min(1.0)),
    );
    let failure =
        voice.table.failure.as_ref().map_or(String::new(), |failure| voice.condition(failure));
    let why = format!(
        "A failure is a row with {failure}. At the rate that they are set against, they would have had {} (z = {}, {} after allowing for {} tried).",
        words::count(lift.expected),
        words::number(z),
        words::p_value(p_value),
        words::counted(effort.subsets as f64, "subset"),
    );
    let text = voice.dated(selection.onset, selection.end, &sentence);
    let (inherent, Count { rows, events: failures }) = (class == SubsetClass::Inherent, lift.own);
    FailingSubset {
        selection,
        class,
        inherent,
        rows,
        failures,
        rate,
        like_rate,
        cost_share,
        p_value,
        text,
        why,
    }
}
