//! The strongest pairs of a grid, with all that was found about it.

use super::{Group, Index, LeftOut, Overview, Pair, PairOptions, Twin};
use crate::analysis::breaks::Departure;
use crate::finding::words;
use crate::parallel;
use crate::stats::ranking::descending;
use crate::stats::{spikes::Packed, vector};
use crate::table::{Clock, Grid};
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, collections::BinaryHeap};

/// A file of up to 45 series has all its pairs listed.
const ALL_LISTED: usize = 1000;
const LISTED_OF_MANY: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct CorrelateOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    #[serde(flatten)]
    pub pair: PairOptions,
    /// List the N strongest pairs [default: all up to 1,000, else 50]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    /// List only the pairs of this series
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub series: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correlations {
    pub index: Index,
    /// How many pairs there are, listed or not.
    pub pair_count: usize,
    /// Strongest first.
    pub pairs: Vec<Pair>,
    pub groups: Vec<Group>,
    pub twins: Vec<Twin>,
    pub breaks: Vec<Departure>,
    pub left_out: Vec<LeftOut>,
    /// What a reader should know about how the pairs were chosen or measured.
    pub notes: Vec<String>,
}

impl Overview {
    /// The strongest pairs; with `only`, the position of `options.series`, those of that series.
    pub fn correlations(
        &self,
        grid: &Grid,
        only: Option<usize>,
        options: &CorrelateOptions,
        clock: &Clock,
    ) -> Correlations {
        let (index, usable) = (options.pair.index, self.positions.len());
        let others = usable.saturating_sub(1);
        let pair_count = if only.is_some() { others } else { usable * others / 2 };
        let by_subspace = matches!(index, Index::Cohiva | Index::Loco);
        let all_listed = if by_subspace { LISTED_OF_MANY } else { ALL_LISTED };
        let count = options.top.unwrap_or(if pair_count <= all_listed {
            all_listed
        } else {
            LISTED_OF_MANY
        });
        let chosen = if grid.series.len() == 2 {
            vec![(0, 1)]
        } else if index == Index::Trend || by_subspace {
            self.strongest(count, only, |a, b| self.matrix.get(a, b).0)
        } else {
            let prepared =
                parallel::map(&self.positions, |&at| prepared(index, &grid.series[at].values));
            let correlation =
                |a: usize, b: usize| vector::pair_sums(&prepared[a], &prepared[b]).correlation();
            self.strongest(count, only, |a, b| correlation(a, b).unwrap_or(0.0))
        };
        let mut pairs = parallel::map(chosen, |(a, b)| self.pair(grid, a, b, &options.pair, clock));
        descending(&mut pairs, |one| one.relation.strength());
        Correlations {
            index,
            pair_count,
            notes: self.notes(index, pairs.len(), pair_count),
            pairs,
            groups: self.groups.clone(),
            twins: self.twins.clone(),
            breaks: self.breaks.clone(),
            left_out: self.left_out.clone(),
        }
    }

    fn notes(&self, index: Index, listed: usize, pair_count: usize) -> Vec<String> {
        let chosen_by = match index {
            Index::Cohiva | Index::Loco => ", chosen by the trend index",
            Index::Kendall => ", chosen by Spearman's index",
            _ => "",
        };
        let partial = format!(
            "These are the {} strongest of {} pairs{chosen_by}; --top lists more.",
            words::count(listed as f64),
            words::count(pair_count as f64),
        );
        let screened =
            "With this many series, curves and lags are looked for only in the listed pairs.";
        let loco = "LoCo compares spectra, so any two smooth series score near 1, related or not.";
        [
            (listed < pair_count, partial.as_str()),
            (self.is_screened() && index == Index::Trend, screened),
            (index == Index::Loco, loco),
        ]
        .into_iter()
        .filter(|note| note.0)
        .map(|note| note.1.into())
        .collect()
    }

    /// The positions of the pairs with the strongest trend index.
    pub(super) fn strongest_pairs(&self, count: usize) -> Vec<(usize, usize)> {
        self.strongest(count, None, |a, b| self.matrix.get(a, b).0)
    }

    fn strongest(
        &self,
        count: usize,
        only: Option<usize>,
        index_of_rows: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Vec<(usize, usize)> {
        /// Rows are shared out in this many turns, so that long and short ones mix.
        const TURNS: usize = 8;
        let turns = parallel::map(0..TURNS, |turn| {
            let mut best = BinaryHeap::new();
            for (row, &b) in self.positions.iter().enumerate().skip(turn).step_by(TURNS) {
                let earlier = self.positions[..row].iter().enumerate();
                for (column, &a) in
                    earlier.filter(|&(_, &a)| only.is_none_or(|one| one == a || one == b))
                {
                    // The bits of a positive float sort as the float does.
                    let entry = (Reverse(index_of_rows(row, column).abs().to_bits()), a, b);
                    if best.len() < count {
                        best.push(entry);
                    } else if let Some(mut weakest) =
                        best.peek_mut().filter(|weakest| entry < **weakest)
                    {
                        *weakest = entry;
                    }
                }
            }
            best.into_vec()
        });
        let mut best = turns.concat();
        best.sort_unstable();
        let chosen_first = |(_, a, b)| if only == Some(b) { (b, a) } else { (a, b) };
        best.into_iter().take(count).map(chosen_first).collect()
    }
}

fn prepared(index: Index, values: &[f64]) -> Vec<f32> {
    let present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    Packed::new(values).spread(Packed::new(&index.prepared(&present)).values)
}
