//! The models that compete for a forecast. Each sees only the past that it is given.

use crate::stats::{moments::Moments, order, serial::Autoregression, spikes};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The usual cycle is the median of this many: a week, for a daily one.
const CYCLES: usize = 7;
/// The latest level is the median of this many samples.
pub const LATEST: usize = 12;
/// A move of this many usual steps makes the earlier of those samples out of date.
const JUMP: f64 = 10.0;
/// Samples that a block's median is taken from.
pub const SAMPLED: usize = 97;
/// An AR model is fitted to this many of the latest samples.
const FITTED: usize = 2016;
/// The usual cycle is averaged with at most this many phases on each side.
const WIDEST_SMOOTHING: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ForecastModel {
    /// The latest level, held
    Level,
    /// AR(p) with its order from the partial autocorrelation, as in the CoHiVa paper
    Ar,
    /// The last cycle, repeated
    LastCycle,
    /// The usual cycle, with an AR model of the rest
    Seasonal,
    /// A steady growth or decline under the seasonal model
    Growth,
    /// The median of the level, the last cycle and the seasonal models
    Combined,
}

impl ForecastModel {
    pub(super) const ALL: [Self; 6] =
        [Self::Level, Self::Ar, Self::LastCycle, Self::Seasonal, Self::Growth, Self::Combined];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Level => "its latest level",
            Self::Ar => "an autoregressive model",
            Self::LastCycle => "its last cycle",
            Self::Seasonal => "its usual cycle",
            Self::Growth => "its steady growth",
            Self::Combined => "a blend of models",
        }
    }
}

/// Each model's forecast, in the order of [`ForecastModel::ALL`]; `None` if the past is all gap.
/// A model that does not apply falls back on the one that it extends.
/// Growth takes its `slope` from the past unless it is given.
pub fn forecasts(
    past: &[f64],
    cycle: Option<usize>,
    slope: Option<f64>,
    steps: usize,
) -> Option<[Vec<f64>; 6]> {
    let cycle = cycle.filter(|&cycle| past.len() >= cycle);
    let level = vec![latest(past)?; steps];
    let ar = autoregressive(past, steps);
    let (seasonal, lifted) = match cycle {
        Some(cycle) => seasonal(past, cycle, 0.0, steps),
        None => (ar.clone(), ar.clone()),
    };
    let last_cycle: Vec<f64> = cycle.map_or(level.clone(), |cycle| {
        let repeated = tail(past, cycle).iter().cycle().zip(&seasonal);
        repeated.map(|(&value, &usual)| if value.is_nan() { usual } else { value }).collect()
    });
    let growth = slope
        .or_else(|| overall_slope(past, cycle))
        .map_or(seasonal.clone(), |slope| growing(past, slope, cycle, steps));
    let combined = (0..steps).filter_map(|t| {
        order::median(&mut [level[t], last_cycle[t], seasonal[t], seasonal[t], lifted[t]])
    });
    let combined = combined.collect();
    Some([level, ar, last_cycle, seasonal, growth, combined])
}

/// The place after the last sample that has a value.
pub fn end_of_data(values: &[f64]) -> Option<usize> {
    values.iter().rposition(|value| value.is_finite()).map(|last| last + 1)
}

/// The median of a block of samples; NaN if it is all gap.
pub fn level_of(block: &[f64]) -> f64 {
    spikes::rough_median(block, SAMPLED).unwrap_or(f64::NAN)
}

pub fn tail(values: &[f64], length: usize) -> &[f64] {
    &values[values.len().saturating_sub(length)..]
}

/// The median of the latest samples or, where the last three have left the others far behind, of those.
pub fn latest(past: &[f64]) -> Option<f64> {
    let present = past.iter().rev().copied().filter(|value| !value.is_nan());
    let mut last: Vec<f64> = present.take(LATEST).collect();
    let mut steps: Vec<f64> = last.windows(2).map(|two| (two[0] - two[1]).abs()).collect();
    let (step, three) = (order::median(&mut steps).unwrap_or(0.0), last.len().min(3));
    let (newest, level) = (order::median(&mut last[..three])?, order::median(&mut last)?);
    Some(if (newest - level).abs() > JUMP * step { newest } else { level })
}

fn autoregressive(past: &[f64], steps: usize) -> Vec<f64> {
    let mut calm = spikes::without_spikes(tail(past, FITTED));
    let level = spikes::rough_median(&calm, FITTED).or_else(|| latest(past)).unwrap_or(0.0);
    calm.iter_mut().for_each(|value| *value -= level);
    Autoregression::fit(&calm)
        .continued(&calm, steps)
        .into_iter()
        .map(|value| value + level)
        .collect()
}

/// The usual cycle with an AR model of the rest, and the same lifted by the latest rest.
/// Both are of the past without a growth of `slope` a sample.
fn seasonal(past: &[f64], cycle: usize, slope: f64, steps: usize) -> (Vec<f64>, Vec<f64>) {
    let past = tail(past, (past.len() / cycle).min(CYCLES.max(FITTED / 4 / cycle)) * cycle);
    let first = past.len().saturating_sub(FITTED);
    let level = |t: usize| past[t] + slope * (past.len() - t) as f64;
    // Of a long cycle, only the phases of the latest samples and of the forecast are needed.
    let phases = first..first + cycle.min(past.len() - first + steps);
    let profile = profile(&level, past.len(), cycle, phases);
    let mut usual = profile.iter().cycle();
    let rest: Vec<f64> =
        (first..past.len()).zip(&mut usual).map(|(t, usual)| level(t) - usual).collect();
    let lift = latest(&rest).unwrap_or(0.0);
    usual
        .zip(autoregressive(&rest, steps))
        .map(|(usual, rest)| (usual + rest, usual + lift))
        .unzip()
}

/// The median of the whole cycles in `length` samples, at each of `phases`, smoothed unless it has
/// features of its own.
fn profile(
    past: &dyn Fn(usize) -> f64,
    length: usize,
    cycle: usize,
    phases: Range<usize>,
) -> Vec<f64> {
    let reach = (cycle / 96).min(WIDEST_SMOOTHING);
    let (mut spare, mut scatter) = (Vec::new(), Moments::default());
    let at_phase = |phase: usize| {
        spare.clear();
        let turns = ((phase + cycle - reach) % cycle..length).step_by(cycle);
        spare.extend(turns.map(past).filter(|value| !value.is_nan()));
        let median = order::median(&mut spare).unwrap_or(f64::NAN);
        spare.iter().for_each(|value| scatter.add((value - median).abs(), 1.0));
        median
    };
    let around: Vec<f64> = (phases.start..phases.end + 2 * reach).map(at_phase).collect();
    let medians = &around[reach..around.len() - reach];
    let overall = spikes::rough_median(&around, FITTED)
        .or_else(|| (0..length).rev().map(past).find(|value| !value.is_nan()))
        .unwrap_or(0.0);
    let mut window = Moments::of(around[..2 * reach].iter().copied());
    let smoothed = around.windows(2 * reach + 1).map(|near| {
        window = window.with(Moments::of([near[2 * reach]]));
        let mean = window.mean().unwrap_or(overall);
        window = window.without(Moments::of([near[0]]));
        mean
    });
    let smooth: Vec<f64> = smoothed.collect();
    // What a median differs from its neighbours by is kept as far as it exceeds the median's own noise.
    let features = Moments::of(medians.iter().zip(&smooth).map(|(x, y)| (x - y).abs()));
    let [scatter, features] = [scatter, features].map(|off| off.mean().unwrap_or(0.0).powi(2));
    let noise = 2.0 * scatter / ((length / cycle) as f64 - 1.5).max(0.01);
    let kept = (1.0 - noise / features).max(0.0);
    let blend = |(median, smooth): (&f64, f64)| {
        if median.is_nan() { smooth } else { smooth + kept * (median - smooth) }
    };
    medians.iter().zip(smooth).map(blend).collect()
}

/// From the first cycle, or quarter, to the last of the part that the models are fitted to.
fn overall_slope(past: &[f64], cycle: Option<usize>) -> Option<f64> {
    let past = fitted_part(past, cycle);
    let width = cycle.filter(|cycle| 2 * cycle <= past.len()).unwrap_or(past.len() / 4).max(1);
    let [first, last] =
        [past.get(..width)?, tail(past, width)].map(|part| spikes::rough_median(part, FITTED));
    (past.len() >= 2 * width).then_some((last? - first?) / (past.len() - width) as f64)
}

fn fitted_part(past: &[f64], cycle: Option<usize>) -> &[f64] {
    tail(past, FITTED.max(CYCLES * cycle.unwrap_or(0)))
}

/// The growth goes on from the latest level, and is not drawn back to the line of its past.
fn growing(past: &[f64], slope: f64, cycle: Option<usize>, steps: usize) -> Vec<f64> {
    let past = fitted_part(past, cycle);
    let ahead = match cycle.filter(|&cycle| past.len() >= 2 * cycle) {
        Some(cycle) => {
            // The cycle's shape is that under the pace of its own time, which may not be today's.
            let levels: Vec<f64> = past.rchunks_exact(cycle).take(CYCLES).map(level_of).collect();
            let paces = levels.windows(2).map(|two| (two[0] - two[1]) / cycle as f64);
            seasonal(past, cycle, order::median(&mut order::present(paces)).unwrap_or(slope), steps)
                .1
        }
        None => {
            let back = tail(past, FITTED).iter().zip((1..=past.len().min(FITTED)).rev());
            let level: Vec<f64> = back.map(|(value, back)| value + slope * back as f64).collect();
            vec![latest(&level).or_else(|| latest(past)).unwrap_or(0.0); steps]
        }
    };
    ahead.into_iter().enumerate().map(|(step, value)| value + slope * step as f64).collect()
}
