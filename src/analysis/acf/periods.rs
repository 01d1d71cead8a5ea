//! The cycles of a series: peaks of its periodogram that its autocorrelation confirms.

use crate::analysis::timeline::FEWEST_CYCLES;
use crate::stats::ranking::descending;
use crate::stats::{fourier::Transform, line::PairSums, order, serial::Autocorrelation};
use crate::stats::{moments::Moments, spikes::Packed};
use crate::table::{Grid, Timestamp};
use serde::Serialize;

/// Longer series are searched twice: their end as it is, and the whole averaged down to this.
const LONGEST_SEARCHED: usize = 1 << 16;
const PEAKS_TRIED: usize = 24;
/// The autocorrelation at a period must be this far above that at half of it.
const PROMINENT: f64 = 0.1;
const MOST_PERIODS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Cycle {
    pub samples: usize,
    /// Null where the grid has no times.
    pub millis: Option<f64>,
    /// The autocorrelation at that lag.
    pub strength: f64,
}

/// The periods of `values`, a series of the grid without its spikes, strongest first.
pub fn periods(grid: &Grid, values: &[f64]) -> Vec<Cycle> {
    let mut found = search(&values[values.len().saturating_sub(LONGEST_SEARCHED)..]);
    let merged = values.len().div_ceil(LONGEST_SEARCHED);
    if merged > 1 {
        let coarse: Vec<f64> = values.chunks(merged).map(mean).collect();
        let long = search(&coarse).into_iter().map(|(lag, strength)| (lag * merged, strength));
        found.extend(long.filter(|period| period.0 > LONGEST_SEARCHED / 8));
    }
    descending(&mut found, |one| one.1);
    let mut periods: Vec<Cycle> = Vec::new();
    for (lag, strength) in found {
        let samples = on_the_calendar(grid, lag, values.len());
        if periods.iter().all(|known| known.samples.abs_diff(samples) * 10 > samples) {
            let millis = grid.start.map(|_| samples as f64 * grid.step as f64);
            periods.push(Cycle { samples, millis, strength });
        }
    }
    periods.truncate(MOST_PERIODS);
    periods
}

#[inline(never)]
fn mean(run: &[f64]) -> f64 {
    Moments::of(run.iter().copied()).mean().unwrap_or(f64::NAN)
}

/// An hour, a day or a week, if the period is as near to one as a series of this length can tell.
fn on_the_calendar(grid: &Grid, lag: usize, length: usize) -> usize {
    let tolerance = (0.4 * lag as f64 / length as f64).max(0.005) * lag as f64;
    [Timestamp::HOUR, Timestamp::DAY, 7 * Timestamp::DAY]
        .map(|millis| (millis as f64 / grid.step as f64).round())
        .into_iter()
        .find(|samples| grid.start.is_some() && (samples - lag as f64).abs() <= tolerance)
        .map_or(lag, |samples| samples as usize)
}

fn search(values: &[f64]) -> Vec<(usize, f64)> {
    let packed = Packed::new(values);
    let points = packed.spread(packed.values.clone()).into_iter().map(f64::from).enumerate();
    let line = PairSums::of(points.clone().map(|(t, value)| (t as f64, value))).line();
    let level: Vec<f64> = points.map(|(t, value)| value - line(t as f64)).collect();
    let (powers, length) =
        Transform::new(&level.iter().map(|&x| x as f32).collect::<Vec<_>>(), 0).powers();
    let at_lag = Autocorrelation::of(&level, values.len() / 2).at_lag;

    let is_peak = |&k: &usize| {
        powers[k] > powers[k - 1] && powers.get(k + 1).is_none_or(|&next| powers[k] >= next)
    };
    let mut peaks: Vec<usize> = (FEWEST_CYCLES..powers.len()).filter(is_peak).collect();
    descending(&mut peaks, |&one| powers[one]);
    peaks.truncate(PEAKS_TRIED);
    // A train of spikes has harmonics as strong as its fundamental, which may not be among them.
    let lowest = peaks.iter().copied().filter(|&k| stands_out(&powers, k)).min();
    let below =
        lowest.into_iter().flat_map(|k| (2..=8).map(move |harmonic| (k + harmonic / 2) / harmonic));
    peaks.extend(below.filter(|&k| k >= FEWEST_CYCLES).collect::<Vec<_>>());
    let confirmed = |k: usize| {
        let nearest = (length as f64 / (k as f64 + 0.6)).round() as usize;
        let furthest = ((length as f64 / (k as f64 - 0.6)).round() as usize).min(at_lag.len() - 1);
        let lag = crest(&at_lag, nearest.max(2), furthest)?;
        (at_lag[lag] > PROMINENT / 2.0 && at_lag[lag] - at_lag[lag / 2] > PROMINENT)
            .then(|| (lag, (at_lag[lag] / (1.0 - lag as f64 / values.len() as f64)).min(1.0)))
    };
    peaks.into_iter().filter(|&k| stands_out(&powers, k)).filter_map(confirmed).collect()
}

/// The lag from `nearest` to `furthest` at which the autocorrelation, and its echoes, are highest.
fn crest(at_lag: &[f64], nearest: usize, furthest: usize) -> Option<usize> {
    let echoes = ((at_lag.len() - 1) / furthest.max(1)).min(8);
    let height = |lag: usize| (1..=echoes).map(|echo| at_lag[lag * echo]).sum::<f64>();
    (nearest..=furthest).max_by(|&a, &b| height(a).total_cmp(&height(b)))
}

/// Whether a bin is far above the louder of its two sides: drifting series are loud at the low end.
fn stands_out(powers: &[f64], k: usize) -> bool {
    let width = (k / 2).clamp(8, 64);
    let side = |from: usize, to: usize| {
        order::median(&mut powers[from.min(powers.len())..to.min(powers.len())].to_vec())
            .unwrap_or(0.0)
    };
    let background = side(k.saturating_sub(width).max(1), k - 1).max(side(k + 2, k + 2 + width));
    powers[k] > 2.0 * ((powers.len() as f64).ln() + 4.0) * background
}
