//! The indexes on offer, and each one over a whole pair or a sliding window.

use super::link::{self, Link};
use super::portrait::{Layer, Portrait, trend_in_units};
use crate::stats::association::{self, centred, in_common};
use crate::stats::subspace::{SHORTEST_WINDOW, Trajectory};
use crate::stats::{line::PairSums, moments::Moments};
use serde::{Deserialize, Serialize};

const STRONG_FILTER: f64 = 0.08;
const WEAK_FILTER: f64 = 0.25;
/// The subspace indexes average longer series down to this, as they cost 2,000 operations a sample.
const LONGEST_DECOMPOSED: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Index {
    /// The correlation of the trends under the noise
    #[default]
    Trend,
    /// The CoHiVa paper's index, from 0 to 1
    Cohiva,
    /// Local correlation, from 0 to 1; it compares spectra, so any two smooth series score high
    Loco,
    /// Pearson's correlation of the samples
    Pearson,
    /// Spearman's rank correlation
    Spearman,
    /// Kendall's tau-b
    Kendall,
    /// Pearson's correlation after a strong moving average
    Ewma,
    /// Pearson's correlation after a weak moving average
    EwmaWeak,
}

impl Index {
    /// The index of two whole series, over the samples that both have.
    pub fn between(self, a: &[f64], b: &[f64]) -> Option<f64> {
        if self == Self::Trend {
            let (a, b) = (Portrait::new(a, None)?, Portrait::new(b, None)?);
            return Link::between(&a, &b).map(|link| link.index);
        }
        let (a, b) = in_common(a, b);
        self.over_windows(&a, &b, a.len(), &[0])[0]
    }

    /// As [`Self::between`], but the trend index looks for no lag or curve.
    pub fn at_lag_zero(self, a: &[f64], b: &[f64]) -> Option<f64> {
        if self != Self::Trend {
            return self.between(a, b);
        }
        Self::Pearson.between(&trend_in_units(a), &trend_in_units(b))
    }

    /// Whether each window costs a sort or a decomposition.
    pub(super) fn is_costly(self) -> bool {
        matches!(self, Self::Cohiva | Self::Loco | Self::Spearman | Self::Kendall)
    }

    /// Values whose Pearson correlation is this index, or for Kendall's is close to it.
    pub(super) fn prepared(self, values: &[f64]) -> Vec<f64> {
        match self {
            Self::Ewma => association::ewma(values, STRONG_FILTER),
            Self::EwmaWeak => association::ewma(values, WEAK_FILTER),
            Self::Spearman | Self::Kendall => association::ranks(values),
            _ => values.to_vec(),
        }
    }

    /// The index in the windows that begin at `starts`, in order, of two series without gaps.
    /// For [`Index::Trend`] the series are trends already.
    pub(super) fn over_windows(
        self,
        a: &[f64],
        b: &[f64],
        window: usize,
        starts: &[usize],
    ) -> Vec<Option<f64>> {
        let each = |index: fn(&[f64], &[f64]) -> Option<f64>| {
            starts.iter().map(|&at| index(&a[at..at + window], &b[at..at + window])).collect()
        };
        match self {
            Self::Spearman => each(association::spearman),
            Self::Kendall => each(association::kendall),
            Self::Cohiva | Self::Loco => self.sliding_subspaces(a, b, window, starts),
            _ => sliding_pearson(&self.prepared(a), &self.prepared(b), window, starts),
        }
    }

    fn sliding_subspaces(
        self,
        a: &[f64],
        b: &[f64],
        window: usize,
        starts: &[usize],
    ) -> Vec<Option<f64>> {
        let merged = a.len().div_ceil(LONGEST_DECOMPOSED).min(window / 240).max(1);
        if window < SHORTEST_WINDOW {
            return vec![None; starts.len()];
        }
        let [a, b] = [a, b].map(|values| {
            let means = values.chunks(merged).filter_map(|run| Moments::of(run.to_vec()).mean());
            centred(&means.collect::<Vec<_>>())
        });
        let [mut a, mut b] = [&a, &b].map(|values| Trajectory::new(values, window / merged));
        let index_at = |start: &usize| {
            a.slide_to(start / merged);
            b.slide_to(start / merged);
            Some(if self == Self::Loco { a.loco(&b) } else { a.cohiva(&b) })
                .filter(|index| index.is_finite())
        };
        starts.iter().map(index_at).collect()
    }

    /// The p-value, for this pair alone, of `value` on this index.
    pub(super) fn p_value(self, value: f64, link: &Link, a: &Portrait, b: &Portrait) -> f64 {
        let (layer, correlation) = match self {
            // A subspace index has no known distribution, so the trends' test stands in.
            Self::Trend | Self::Cohiva | Self::Loco => return link.p_value,
            Self::Pearson | Self::Spearman => (Layer::Samples, value),
            Self::Kendall => (Layer::Samples, (value * std::f64::consts::FRAC_PI_2).sin()),
            Self::Ewma | Self::EwmaWeak => (Layer::Trend, value),
        };
        let common = a.traits.count.min(b.traits.count);
        let mut worth = a.traits.independent_samples(&b.traits, layer, common);
        if layer == Layer::Trend {
            // The filter makes even white noise smooth.
            let weight = if self == Self::Ewma { STRONG_FILTER } else { WEAK_FILTER };
            worth = worth.min(common as f64 * weight);
        }
        let own = association::correlation_p_value(correlation, worth);
        let by_routine = a.traits.routine.shared_with(b.traits.routine).is_some();
        if by_routine && value.abs() > link::STRONG { own.max(link.p_value) } else { own }
    }
}

fn sliding_pearson(a: &[f64], b: &[f64], window: usize, starts: &[usize]) -> Vec<Option<f64>> {
    let (a, b) = (centred(a), centred(b));
    let sums_up_to = |offset: usize| -> Vec<PairSums> {
        let (mut sums, mut reached) = (PairSums::default(), 0);
        let advance = |start: &usize| {
            sums = sums.with(PairSums::of((reached..start + offset).map(|t| (a[t], b[t]))));
            reached = start + offset;
            sums
        };
        starts.iter().map(advance).collect()
    };
    let within = |(through, before): (PairSums, PairSums)| {
        let sums = through.without(before);
        // In a flat window, the difference of two running sums leaves only their rounding.
        let (spread_a, spread_b) = sums.spreads();
        sums.correlation()
            .filter(|_| spread_a > 1e-12 * through.xx && spread_b > 1e-12 * through.yy)
    };
    sums_up_to(window).into_iter().zip(sums_up_to(0)).map(within).collect()
}
