//! What the search for subsets gives.

use crate::analysis::workload::{Figures, Measured, WorkloadMethod};
use crate::finding::{Finding, Kind, Subject};
use crate::table::{RowSet, Table, Timestamp, Where};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Subsets {
    /// `None` for a log with no duration.
    pub measure: Option<Measured>,
    pub method: WorkloadMethod,
    /// The columns that say what kind of request a row is.
    pub kind_columns: Vec<String>,
    /// Like-for-like causes by their cost, then inherent kinds, then low subsets. With the paper's
    /// method, by t from the highest to the lowest.
    pub subsets: Vec<Subset>,
    pub failures: Vec<FailingSubset>,
    /// Every value of the first kind column, by total. With no measure, only `rows` and `share` are set.
    pub kinds: Vec<KindFigures>,
    /// What was searched and, if nothing was found, why not.
    pub searched: String,
    /// Each row's kind, kept for the charts. Empty with the paper's method.
    #[serde(skip)]
    pub(super) kind_of_row: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    High,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum SubsetClass {
    /// Worse than its like, or than it was.
    Cause,
    /// The same in its slowest rows only.
    Tail,
    /// All rows, at some time.
    Everything,
    /// A kind of request that is always worse than other kinds.
    Inherent,
    /// Lower than its like, or than other kinds.
    Fast,
    /// The paper's method: its mean differs from that of all other rows.
    Paper,
}

/// Which rows a finding is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Selection {
    #[serde(rename = "where")]
    pub conditions: Where,
    /// The time of its first row, unless it was so from the start.
    pub onset: Option<Timestamp>,
    /// The time of its last row, unless it is so to the end.
    pub end: Option<Timestamp>,
    /// Whether its like is itself at other times.
    pub own_past: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Subset {
    #[serde(flatten)]
    pub selection: Selection,
    pub class: SubsetClass,
    pub direction: Direction,
    /// Whether it only names a kind of request.
    pub inherent: bool,
    #[serde(flatten)]
    pub figures: Figures,
    /// Of all rows.
    pub share: f64,
    /// The mean of all other rows.
    pub rest_mean: f64,
    /// For inherent kinds and with the paper's method, the like is all other rows.
    pub like: LikeFigures,
    /// Its median over its like's; its tail's, for a tail; its mean's, with the paper's method.
    /// `None` where the like's is not above zero.
    pub factor: Option<f64>,
    /// The sum that it has above or below its like: for durations, the time lost or saved.
    pub cost: f64,
    /// The size of that, over the sum of all values.
    pub cost_share: f64,
    pub if_fixed: Option<IfFixed>,
    /// A z, or Welch's t with the paper's method.
    pub statistic: f64,
    /// By default, corrected for the number of subsets that were tried.
    pub p_value: f64,
    pub text: String,
    pub why: String,
}

/// In the subset's own mix of kinds. Read from a histogram, so within about 2%.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LikeFigures {
    pub rows: f64,
    pub median: f64,
    pub p95: f64,
    pub p99: f64,
}

/// The figures of all rows, as they are and as they would be if the subset were like its like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct IfFixed {
    pub mean_now: f64,
    pub mean: f64,
    pub p95_now: f64,
    pub p95: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FailingSubset {
    #[serde(flatten)]
    pub selection: Selection,
    /// A cause, everything or inherent.
    pub class: SubsetClass,
    pub inherent: bool,
    pub rows: f64,
    pub failures: f64,
    pub rate: f64,
    pub like_rate: f64,
    /// The share of all failures that it has above its like.
    pub cost_share: f64,
    pub p_value: f64,
    pub text: String,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct KindFigures {
    /// `None` for the kinds that are too rare to list, taken together.
    #[serde(rename = "where")]
    pub conditions: Option<Where>,
    #[serde(flatten)]
    pub figures: Figures,
    pub share: f64,
    /// Of the sum of all values.
    pub impact: f64,
}

impl Selection {
    pub(in crate::analysis) fn finding(
        &self,
        kind: Kind,
        text: &str,
        why: &str,
        importance: f64,
    ) -> Finding {
        let subject = Subject::Rows { conditions: self.conditions.0.clone() };
        Finding {
            kind,
            text: text.into(),
            why: why.into(),
            importance,
            start: self.onset,
            end: self.end,
            subject,
        }
    }
}

impl FailingSubset {
    pub(in crate::analysis) fn finding(&self) -> Finding {
        self.selection.finding(Kind::Failures, &self.text, &self.why, self.cost_share)
    }
}

impl Subsets {
    /// What is worse than it should be, in the order of the lists.
    pub fn findings(&self) -> Vec<Finding> {
        let high = self.subsets.iter().filter(|subset| subset.direction == Direction::High).map(
            |subset| {
                let kind = if subset.inherent { Kind::Inherent } else { Kind::Slowdown };
                subset.selection.finding(kind, &subset.text, &subset.why, subset.cost_share)
            },
        );
        high.chain(self.failures.iter().map(FailingSubset::finding)).collect()
    }

    /// A finding's rows, and those of its like. `table` is the one that `measured_table` gives.
    pub fn rows_and_like(&self, table: &Table, selection: &Selection) -> (RowSet, RowSet) {
        let matching = table.matching(&selection.conditions.0);
        let during =
            table.rows_between(selection.onset, selection.end.map(|last| Timestamp(last.0 + 1)));
        let mut rows = matching.clone();
        rows.keep_only(during.clone());
        if selection.own_past {
            let mut like = matching;
            like.0[during].fill(false);
            return (rows, like);
        }
        let mut like = RowSet(matching.0.iter().map(|inside| !inside).collect());
        let names_a_kind = selection
            .conditions
            .0
            .iter()
            .all(|condition| self.kind_columns.contains(&condition.column));
        if !names_a_kind {
            let mut present = vec![false; 1 << u16::BITS];
            rows.list()
                .iter()
                .filter_map(|&row| self.kind_of_row.get(row as usize))
                .for_each(|&kind| present[kind as usize] = true);
            like.0
                .iter_mut()
                .zip(&self.kind_of_row)
                .for_each(|(alike, &kind)| *alike &= present[kind as usize]);
        }
        (rows, like)
    }
}
