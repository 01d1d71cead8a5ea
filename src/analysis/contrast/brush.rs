//! What is different about the rows that the operator picked.

use super::changes;
use super::missing::{missing, rate_change};
use super::sides::{Joined, Side};
use crate::analysis::subsets::{FailingSubset, Subset};
use crate::analysis::workload::dimensions::{Dimension, conditions_of};
use crate::analysis::workload::kinds::Kinds;
use crate::analysis::workload::search::rates::Rates;
use crate::analysis::workload::search::{Space, Timing, search};
use crate::analysis::workload::voice::Voice;
use crate::analysis::workload::{WorkloadError, WorkloadOptions};
use crate::finding::words;
use crate::stats::ranking::descending;
use crate::table::{Clock, RowSet, Table, Where};
use serde::Serialize;

/// Rows taken from inside the selection, and from outside. It keeps the answer quick at any size.
const MOST_PER_SIDE: usize = 80_000;
const FEWEST_ROWS: usize = 10;
/// A subset is over-represented at this many times its usual share, and this much more of the selection.
const LEAST_RATIO: f64 = 1.5;
const LEAST_GAP: f64 = 0.03;
const MOST_LISTED: usize = 6;
/// The other rows are weighted to this many times the selection, so that being selected is a rare
/// event, whose rates compare as the shares do.
const OUTSIDE_WEIGHT: f64 = 20.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Brushed {
    pub rows: f64,
    /// Of all rows.
    pub share: f64,
    pub over_represented: Vec<OverRepresented>,
    /// Kinds and servers that all but vanished. Only for a range of time.
    pub missing: Vec<OverRepresented>,
    /// Higher in the selection than outside it, then lower. Only for a range of time: rows that were
    /// picked by their values differ in them by definition.
    pub subsets: Vec<Subset>,
    pub failures: Vec<FailingSubset>,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct OverRepresented {
    #[serde(rename = "where")]
    pub conditions: Where,
    /// Its share of the selection, and of the other rows.
    pub inside: f64,
    pub outside: f64,
    pub text: String,
}

impl OverRepresented {
    pub(super) fn new(conditions: Where, inside: f64, outside: f64, voice: &Voice) -> Self {
        let (subject, plural) = voice.subject(&conditions.0);
        let sentence = format!(
            "{subject} {} up {} of the selection, against {} of the rest.",
            if plural { "make" } else { "makes" },
            words::percent(inside),
            words::percent(outside)
        );
        Self { conditions, inside, outside, text: voice.dated(None, None, &sentence) }
    }
}

/// Sets the selected rows against all others. Of the options, the measure and the kind columns apply.
pub fn brush(
    table: &Table,
    selected: &RowSet,
    options: &WorkloadOptions,
    clock: &Clock,
) -> Result<Brushed, WorkloadError> {
    let inside = Side { table, rows: selected.clone() };
    let outside = Side { table, rows: RowSet(selected.0.iter().map(|inside| !inside).collect()) };
    let joined = Joined::new(&outside, &inside, options, MOST_PER_SIDE)?;
    let (measure, columns, [others, rows]) =
        (joined.measure(options)?, joined.kind_columns(), joined.weights());
    let measured = measure.as_ref().map(|measure| measure.column);
    let voice = Voice {
        table: &joined.table,
        measure: measured,
        kinds: &columns,
        clock,
        other_side: Some("outside the selection"),
    };
    let mut result = Brushed {
        rows,
        share: if rows > 0.0 { rows / (rows + others) } else { 0.0 },
        ..Brushed::default()
    };
    let size =
        format!("The selection holds {} ({})", voice.rows(rows), words::percent(result.share));
    if joined.start.min(joined.table.rows - joined.start) < FEWEST_ROWS {
        result.summary = format!(
            "{size}: too few rows {} it to compare.",
            if rows < others { "inside" } else { "outside" }
        );
        return Ok(result);
    }

    let dimensions = Space::dimensions(&joined.table, measured, Timing::Window(joined.start));
    result.over_represented = over_represented(&joined, &dimensions, &voice);
    let first = selected.0.iter().position(|&inside| inside).unwrap_or(0);
    let is_range = !selected.0[first + selected.count()..].contains(&true);
    if is_range {
        (result.subsets, result.failures) = changes(
            measure.as_ref(),
            &Kinds::of(&joined.table, &columns),
            &dimensions,
            joined.start,
            &voice,
        );
    }
    let lengths = inside.length().zip(table.span()).filter(|_| is_range);
    let lengths =
        lengths.map(|(length, (first, last))| [(last.0 - first.0) as f64 - length, length]);
    result.missing =
        lengths.map_or(Vec::new(), |lengths| missing(&joined, &dimensions, lengths, &voice));
    let names: Vec<&str> = dimensions
        .iter()
        .filter(|dimension| dimension.column.is_some())
        .map(Dimension::name)
        .collect();
    let by =
        if names.is_empty() { String::new() } else { format!(" by {}", words::list(&names, 8)) };
    let also = if is_range && measure.is_some() {
        format!(", or differs in {}", voice.name())
    } else {
        String::new()
    };
    let found = result.over_represented.len()
        + result.missing.len()
        + result.subsets.len()
        + result.failures.len();
    result.summary = match (found, lengths.and_then(|lengths| rate_change([others, rows], lengths)))
    {
        (0, None) => format!(
            "{size}. Nothing stands out: no subset{by} is commoner there than elsewhere{also}."
        ),
        (0, Some(rate)) => {
            format!("{size}. {rate} No subset{by} is commoner there than elsewhere{also}.")
        }
        (_, None) => format!("{size}."),
        (_, Some(rate)) => format!("{size}. {rate}"),
    };
    Ok(result)
}

fn over_represented(
    joined: &Joined,
    dimensions: &[Dimension],
    voice: &Voice,
) -> Vec<OverRepresented> {
    let (table, start, totals) = (&joined.table, joined.start, joined.weights());
    // The rows that each side is worth, and that a comparison of the two is.
    let worth = [(0..start, totals[0]), (start..table.rows, totals[1])].map(|(rows, total)| {
        total * total / rows.map(|row| table.weight(row).powi(2)).sum::<f64>()
    });
    let evidence = 1.0 / (1.0 / worth[0] + 1.0 / worth[1]);
    let scales = [OUTSIDE_WEIGHT * evidence / totals[0], evidence / totals[1]];
    let weights = (0..table.rows).map(|row| table.weight(row) * scales[usize::from(row >= start)]);
    let balanced = Table { rows: table.rows, weights: Some(weights.collect()), ..Table::default() };
    let selected = RowSet((0..table.rows).map(|row| row >= start).collect());

    let space = Space::new(
        &balanced,
        dimensions.iter().filter(|dimension| dimension.column.is_some()),
        &[],
        Timing::Unordered,
    );
    let mut found = Vec::new();
    search(
        &space,
        &mut Rates::new(&balanced, &selected, &Kinds::of(&balanced, &[])),
        |cause, _| {
            let mut weights = [0.0; 2];
            cause.rows.iter().for_each(|&row| {
                weights[usize::from(row as usize >= start)] += table.weight(row as usize)
            });
            let [outside, inside] = [0, 1].map(|side| (weights[side] / totals[side]).min(1.0));
            if inside >= LEAST_RATIO * outside && inside - outside >= LEAST_GAP {
                let conditions = Where(conditions_of(&space.dimensions, &cause.clauses));
                found.push(OverRepresented::new(conditions, inside, outside, voice));
            }
        },
    );
    descending(&mut found, |subset| subset.inside - subset.outside);
    found.truncate(MOST_LISTED);
    found
}
