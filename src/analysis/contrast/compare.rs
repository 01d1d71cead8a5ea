//! After against before: what got slower, faster, new or gone, and whether that is a regression.

use super::changes;
use super::sentences::summary;
use super::sides::{Joined, Side};
use crate::analysis::subsets::{Direction, FailingSubset, Subset};
use crate::analysis::workload::kinds::{Kinds, RARE};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::analysis::workload::search::{Effort, Space, Timing};
use crate::analysis::workload::voice::Voice;
use crate::analysis::workload::{Figures, Measured, WorkloadError, WorkloadOptions};
use crate::finding::{Finding, Kind};
use crate::stats::ranking::{ascending, descending};
use crate::table::{Clock, Where};
use serde::{Deserialize, Serialize};

/// Beyond this many rows a side's common kinds are thinned.
const MOST_PER_SIDE: usize = 1_000_000;
const THRESHOLD: f64 = 1.25;
/// A kind is new, or gone, only if the other side should have had this many of its rows.
const FEWEST_EXPECTED: f64 = 5.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct CompareOptions {
    /// The numeric column to compare [default: the duration]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub measure: Option<String>,
    /// The columns that say what kind of request a row is, or "none" [default: worked out from the data]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMNS", value_delimiter = ','))]
    pub kind_columns: Vec<String>,
    /// How many times as long requests must take to count as slower
    #[cfg_attr(feature = "cli", arg(long, value_name = "FACTOR", default_value_t = THRESHOLD))]
    pub threshold: f64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { measure: None, kind_columns: Vec::new(), threshold: THRESHOLD }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BeforeAfter {
    pub measure: Option<Measured>,
    pub kind_columns: Vec<String>,
    /// Whether a kind or a subset got slower by the threshold, or fails more.
    pub regression: bool,
    pub summary: String,
    pub before: Figures,
    pub after: Figures,
    pub mean_change: MeanChange,
    /// Those that changed come first, each by the time at stake.
    pub kinds: Vec<KindChange>,
    /// The subsets that got slower, then those that got faster.
    pub subsets: Vec<Subset>,
    pub failures: Vec<FailingSubset>,
}

/// The change of the mean, in two parts that add up to it (Kitagawa's decomposition).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MeanChange {
    /// From the kinds having other shares.
    pub from_mix: f64,
    /// From the kinds themselves changing.
    pub within_kinds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum KindVerdict {
    Slower,
    Faster,
    New,
    Gone,
    /// It looks different, but has too few rows to tell.
    Unclear,
    Same,
}

impl KindVerdict {
    pub fn word(self) -> &'static str {
        ["slower", "faster", "new", "gone", "unclear", "same"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct KindChange {
    /// `None` for the kinds that are too rare to compare, taken together.
    #[serde(rename = "where")]
    pub conditions: Option<Where>,
    pub verdict: KindVerdict,
    pub before: Option<Figures>,
    pub after: Option<Figures>,
    /// The median after, over the median before. `None` where that would belie the verdict, which rests
    /// on the middle 80% of the rows.
    pub factor: Option<f64>,
}

/// The sides may be parts of one table, or of two with different dictionaries.
pub fn compare(
    before: &Side,
    after: &Side,
    options: &CompareOptions,
    clock: &Clock,
) -> Result<BeforeAfter, WorkloadError> {
    if !(1.0..=1000.0).contains(&options.threshold) {
        return Err(WorkloadError::OutOfRange { name: "threshold", least: 1, most: 1000 });
    }
    if let Some((_, name)) = [(before, "before"), (after, "after")]
        .into_iter()
        .find(|(side, _)| !side.rows.0.contains(&true))
    {
        return Err(WorkloadError::EmptySide(name));
    }
    let chosen = WorkloadOptions {
        measure: options.measure.clone(),
        kind_columns: options.kind_columns.clone(),
        ..WorkloadOptions::default()
    };
    let joined = Joined::new(before, after, &chosen, MOST_PER_SIDE)?;
    let (measure, columns, table) =
        (joined.measure(&chosen)?, joined.kind_columns(), &joined.table);
    let is_measured = |rows: std::ops::Range<usize>| {
        measure.as_ref().is_some_and(|measure| rows.into_iter().any(|row| measure.takes_part(row)))
    };
    let has_measure = is_measured(0..joined.start) && is_measured(joined.start..table.rows);
    let has_status =
        table.failure.as_ref().is_some_and(|failure| table.column(&failure.column).is_some());
    if !has_measure
        && (before.table.duration.is_some() || after.table.duration.is_some() || !has_status)
    {
        return Err(WorkloadError::NothingShared);
    }
    let measure = measure.filter(|_| has_measure);
    let voice = Voice {
        table,
        measure: measure.as_ref().map(|measure| measure.column),
        kinds: &columns,
        clock,
        other_side: Some("before"),
    };
    let (kinds, dimensions) = (
        Kinds::of(table, &columns),
        Space::dimensions(table, voice.measure, Timing::Window(joined.start)),
    );

    let mut result = BeforeAfter {
        kind_columns: columns.iter().map(|column| column.name.clone()).collect(),
        ..BeforeAfter::default()
    };
    (result.subsets, result.failures) =
        changes(measure.as_ref(), &kinds, &dimensions, joined.start, &voice);
    result.subsets.retain(|subset| {
        subset.factor.is_none_or(|factor| factor.max(1.0 / factor) >= options.threshold)
    });
    if let Some(measure) = &measure {
        result.measure = Some(measure.describe());
        let sides: Vec<u8> = (0..table.rows).map(|row| u8::from(row >= joined.start)).collect();
        let whole = Figures::by_group(measure, &sides, 2);
        (result.before, result.after) = (whole[0], whole[1]);
        result.kinds = kind_changes(
            measure,
            &kinds,
            joined.start,
            [(whole[0].rows, before.length()), (whole[1].rows, after.length())],
            options.threshold,
        );
        result.mean_change = mean_change(&result);
    }
    result.regression = !result.failures.is_empty()
        || result.slower_subsets().next().is_some()
        || result.count(KindVerdict::Slower) > 0;
    result.summary = summary(&result, options.threshold, &voice);
    Ok(result)
}

impl BeforeAfter {
    pub(super) fn slower_subsets(&self) -> impl Iterator<Item = &Subset> {
        self.subsets.iter().filter(|subset| subset.direction == Direction::High)
    }

    pub(super) fn count(&self, verdict: KindVerdict) -> usize {
        self.kinds.iter().filter(|kind| kind.verdict == verdict).count()
    }

    /// What got slower, and what fails more.
    pub fn findings(&self) -> Vec<Finding> {
        let slower = self.slower_subsets().map(|subset| {
            subset.selection.finding(Kind::Slowdown, &subset.text, &subset.why, subset.cost_share)
        });
        slower.chain(self.failures.iter().map(FailingSubset::finding)).collect()
    }
}

/// `sizes` are each side's rows and milliseconds.
fn kind_changes(
    measure: &Measure,
    kinds: &Kinds,
    start: usize,
    sizes: [(f64, Option<f64>); 2],
    threshold: f64,
) -> Vec<KindChange> {
    let mut rows = vec![[Vec::new(), Vec::new()]; kinds.count()];
    for row in (0..measure.table.rows).filter(|&row| measure.takes_part(row)) {
        rows[kinds.of_row[row] as usize][usize::from(row >= start)].push(row as u32);
    }
    // The rows that the other side should have had for each of a side's, by their numbers or by their time.
    let expected = [0, 1].map(|side| {
        let (own, other) = (sizes[side], sizes[1 - side]);
        let by_time =
            own.1.zip(other.1).filter(|(own, _)| *own > 0.0).map(|(own, other)| other / own);
        by_time.unwrap_or(0.0).min(1.0).max(other.0 / own.0)
    });
    let limit = Effort { subsets: kinds.count() }.limit();
    let present =
        rows.into_iter().enumerate().filter(|(_, sides)| sides.iter().any(|rows| !rows.is_empty()));
    let mut changes = crate::parallel::map(present, |(kind, sides)| {
        let [before, after] =
            sides.each_ref().map(|rows| (!rows.is_empty()).then(|| Figures::of(measure, rows)));
        let [was, is] = sides.each_ref().map(|rows| measure.histogram_of(rows));
        let factor =
            before.and(after).map(|_| ((is.centre() - was.centre()) / LEVELS_PER_UNIT).exp());
        let z = || is.rank_z(&was, sides[1].len() as f64, sides[0].len() as f64);
        let of_medians = before
            .zip(after)
            .filter(|(before, after)| {
                measure.scale.is_logarithmic() && before.median.min(after.median) > 0.0
            })
            .map(|(before, after)| after.median / before.median);
        let is_same = |factor: f64| factor.max(1.0 / factor) < threshold;
        // The rare kinds of one side need not be those of the other.
        let is_like = kind != RARE as usize;
        let verdict = match (before, after, factor) {
            (None, Some(after), _) if after.rows * expected[1] >= FEWEST_EXPECTED => {
                KindVerdict::New
            }
            (Some(before), None, _) if before.rows * expected[0] >= FEWEST_EXPECTED => {
                KindVerdict::Gone
            }
            (.., Some(factor)) if is_like && factor >= threshold && z() >= limit => {
                KindVerdict::Slower
            }
            (.., Some(factor)) if is_like && factor <= 1.0 / threshold && z() <= -limit => {
                KindVerdict::Faster
            }
            (.., Some(factor)) if is_same(factor) && of_medians.is_none_or(is_same) => {
                KindVerdict::Same
            }
            _ => KindVerdict::Unclear,
        };
        let conditions = is_like.then(|| Where(kinds.conditions(kind)));
        KindChange {
            conditions,
            verdict,
            before,
            after,
            factor: of_medians.filter(|&factor| match verdict {
                KindVerdict::Slower => factor > 1.0,
                KindVerdict::Faster => factor < 1.0,
                _ => true,
            }),
        }
    });
    let at_stake = |kind: &KindChange| match (kind.before, kind.after) {
        (Some(before), Some(after)) if kind.verdict != KindVerdict::Same => {
            (after.mean - before.mean).abs() * after.rows
        }
        (before, after) => after.or(before).map_or(0.0, |figures| figures.total.abs()),
    };
    descending(&mut changes, at_stake);
    ascending(&mut changes, |kind| (kind.verdict as u8).into());
    changes
}

fn mean_change(result: &BeforeAfter) -> MeanChange {
    let shared = result.kinds.iter().filter_map(|kind| kind.before.zip(kind.after));
    let within = shared.map(|(before, after)| {
        (before.rows / result.before.rows).midpoint(after.rows / result.after.rows)
            * (after.mean - before.mean)
    });
    let within_kinds: f64 = within.sum();
    MeanChange { from_mix: result.after.mean - result.before.mean - within_kinds, within_kinds }
}
