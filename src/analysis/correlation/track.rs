//! An index followed through time.

use super::link::{self, Link};
use super::portrait::{FEWEST_SAMPLES, Layer, Portrait};
use super::shifted::at_lag;
use super::{Index, Shape};
use crate::stats::{association::in_common, line::PairSums};
use crate::table::{Grid, Timestamp};
use serde::Serialize;

/// More points than this do not show on a chart.
const MOST_POINTS: usize = 300;
/// A window should hold about this many independent samples, or its index is mostly chance.
const INDEPENDENT_IN_WINDOW: f64 = 12.0;

/// The index in a sliding window, placed at the window's middle.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Track {
    pub sample: Vec<usize>,
    /// Nulls where the grid has no times.
    pub time: Vec<Option<Timestamp>>,
    /// Null where a series is flat throughout the window.
    pub index: Vec<Option<f64>>,
}

/// The window that suits a pair: whole days where there is a daily cycle, at most a third of all.
pub fn window_for(a: &Portrait, b: &Portrait, day: Option<usize>) -> usize {
    let count = a.traits.count.min(b.traits.count);
    let worth = a.traits.independent_samples(&b.traits, Layer::Trend, count);
    let wanted = ((INDEPENDENT_IN_WINDOW * count as f64 / worth) as usize).max(count / 20);
    let window = wanted.max(2 * FEWEST_SAMPLES).min(count / 3).max(FEWEST_SAMPLES);
    day.filter(|&day| 2 * window > day).map_or(window, |day| (window / day).max(1) * day)
}

impl Track {
    /// A window holds `window` samples that both series have.
    pub(super) fn new(grid: &Grid, index: Index, a: &[f64], b: &[f64], window: usize) -> Self {
        let present: Vec<usize> = (0..a.len()).filter(|&t| (a[t] + b[t]).is_finite()).collect();
        let Some(room) = present.len().checked_sub(window) else { return Self::default() };
        let stride =
            room.div_ceil(MOST_POINTS).max(if index.is_costly() { window / 16 } else { 1 });
        let starts: Vec<usize> = (0..=room).step_by(stride.max(1)).collect();
        let sample: Vec<usize> = starts.iter().map(|start| present[start + window / 2]).collect();
        let (a, b) = in_common(a, b);
        Self {
            time: sample.iter().map(|&sample| grid.time_at(sample)).collect(),
            index: index.over_windows(&a, &b, window, &starts),
            sample,
        }
    }

    /// The trend index, at the lag and along the curve that the whole pair has.
    pub(super) fn of_link(grid: &Grid, link: &Link, pair: [&Portrait; 2], window: usize) -> Self {
        let layer = if link.shape == Shape::Samples { Layer::Samples } else { Layer::Trend };
        let (a, b) = at_lag(pair[0].layer(layer), pair[1].layer(layer), link.lag);
        let [mut a, mut b] = [a, b].map(|one| one.iter().map(|&x| x.into()).collect::<Vec<f64>>());
        if link.shape == Shape::Curved {
            let (forward, backward) = (parabola(&a, &b), parabola(&b, &a));
            let (fitted, response) =
                if forward.1 > backward.1 { (forward, b) } else { (backward, a) };
            (a, b) = (fitted.0.iter().map(|x| x * link.index.signum()).collect(), response);
        }
        let mut track = Self::new(grid, Index::Trend, &a, &b, window);
        for index in track.index.iter_mut().flatten().filter(|_| layer == Layer::Trend) {
            *index = link::corrected(*index, &pair[0].traits, &pair[1].traits);
        }
        track
    }
}

/// The least-squares parabola in `x` for `y`, and its correlation with `y`.
fn parabola(x: &[f64], y: &[f64]) -> (Vec<f64>, f64) {
    let sums = |a: &[f64], b: &[f64]| PairSums::of(a.iter().copied().zip(b.iter().copied()));
    let squares: Vec<f64> = x.iter().zip(y).map(|(x, y)| x * x + 0.0 * y).collect();
    let straight_part = sums(x, &squares).line();
    let bend: Vec<f64> =
        x.iter().zip(&squares).map(|(&x, square)| square - straight_part(x)).collect();
    let (slope, curvature) = (sums(x, y).slope(), sums(&bend, y).slope());
    let fitted: Vec<f64> =
        x.iter().zip(&bend).map(|(x, bend)| slope * x + curvature * bend).collect();
    let fit = sums(&fitted, y).correlation().unwrap_or(0.0);
    (fitted, fit)
}
