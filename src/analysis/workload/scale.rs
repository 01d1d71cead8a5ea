//! The scale on which values are compared: logarithmic for durations and other skewed amounts.

use super::{eight, scatter};
use crate::stats::{moments::Moments, order::quantile};
use crate::table::Unit;
use std::collections::BTreeMap;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::f64::consts::TAU;
use wide::{bytemuck::cast, f32x8, i16x8, i32x8};

/// Levels in one natural-log unit, so that neighbours are 0.4% apart.
pub const LEVELS_PER_UNIT: f64 = 256.0;
/// The level of zero, or on a linear scale of the median. Level 0 is kept for rows that are left out.
const LOG_ORIGIN: f64 = 180.0;
const LINEAR_ORIGIN: f64 = 12.0 * LEVELS_PER_UNIT;
/// Standard deviations in a linear unit: half of one then counts as much as a factor of 1.25.
const DEVIATIONS_PER_UNIT: f64 = 2.2;

/// Turns values into small whole levels and back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The step of the clock that wrote the values.
    pub step: f64,
    /// The median and the size of a unit, where the scale is linear.
    linear: Option<(f64, f64)>,
}

impl Scale {
    /// `sample` holds finite values; `signed` says that the column has negative ones.
    pub fn fitting(sample: &mut [f64], unit: &Unit, signed: bool) -> Self {
        let mut step = decimal_step(sample);
        if unit.is_duration() && !signed {
            step = if step <= 1.0 { clock_tick(sample).unwrap_or(step) } else { step };
            return Self { step, linear: None };
        }
        let [low, median, high] =
            [0.01, 0.5, 0.99].map(|share| quantile(sample, share).unwrap_or(0.0));
        if !signed && *unit != Unit::Percent && high > 10.0 * (low + step) && high > 3.0 * median {
            return Self { step, linear: None };
        }
        let spread = Moments::of(sample.iter().map(|value| value.clamp(low, high) - median));
        let deviation = spread.variance().unwrap_or(0.0).sqrt().max(step);
        Self { step, linear: Some((median, DEVIATIONS_PER_UNIT * deviation)) }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.linear.is_none()
    }

    /// Each value is spread evenly over its clock step, which allows zeros and breaks ties.
    /// Spreading it before the logarithm would make a saw-tooth of false modes.
    #[inline(never)]
    pub fn levels(&self, first_row: usize, values: &[f64], levels: &mut [u16]) {
        let (eights, rest) = values.as_chunks::<8>();
        let (targets, last_targets) = levels.as_chunks_mut::<8>();
        for (index, (values, levels)) in eights.iter().zip(targets).enumerate() {
            *levels = self.eight_levels(first_row + 8 * index, values);
        }
        let mut padded = [0.0; 8];
        padded[..rest.len()].copy_from_slice(rest);
        last_targets.copy_from_slice(
            &self.eight_levels(first_row + 8 * eights.len(), &padded)[..rest.len()],
        );
    }

    #[inline(always)]
    fn eight_levels(&self, first_row: usize, values: &[f64; 8]) -> [u16; 8] {
        let spread = f32x8::from(eight(|lane| scatter(first_row + lane)));
        let (origin, per_unit) =
            self.linear.map_or((0.0, 1.0 / self.step), |(median, unit)| (median, 1.0 / unit));
        // Adding zero times the value makes an infinite one NaN too.
        let units = f32x8::from(eight(|lane| {
            ((values[lane] - origin) * per_unit + values[lane] * 0.0) as f32
        }));
        let exact = match self.linear {
            None => {
                let steps = units.round_ties_even().fast_min(f32x8::splat(1e30));
                let width = log_of_ratio(0.5 / (steps + 1.0));
                (logarithm(steps + 0.5) + spread * width) * LEVELS_PER_UNIT as f32
                    + LOG_ORIGIN as f32
            }
            Some(_) => {
                let units = units + (spread - 0.5) * (self.step * per_unit) as f32;
                let exact = units * LEVELS_PER_UNIT as f32 + LINEAR_ORIGIN as f32;
                exact.fast_max(f32x8::ONE).fast_min(f32x8::splat(2.0 * LINEAR_ORIGIN as f32))
            }
        };
        cast(i16x8::from_i32x8_saturate((exact & units.simd_eq(units)).fast_trunc_int()))
    }

    /// The value in the middle of those that a level stands for. Just below zero for the lowest levels.
    pub fn value(&self, level: f64) -> f64 {
        match self.linear {
            None => (((level - LOG_ORIGIN) / LEVELS_PER_UNIT).exp() - 1.0) * self.step,
            Some((median, unit)) => median + (level - LINEAR_ORIGIN) / LEVELS_PER_UNIT * unit,
        }
    }

    /// The nearest value that the clock could have written.
    pub fn written(&self, level: f64) -> f64 {
        let steps = (self.value(level) / self.step).round();
        (if self.is_logarithmic() { steps.max(0.0) } else { steps }) * self.step + 0.0
    }
}

/// ln((1 + x) / (1 - x)), from its series, for an `x` of at most a half.
#[inline(always)]
fn log_of_ratio(x: f32x8) -> f32x8 {
    let square = x * x;
    x * (square * (square * (square * (2.0 / 7.0) + 0.4) + 2.0 / 3.0) + 2.0)
}

/// Of positive numbers. `f32x8::ln` handles all others too, and takes longer than the rest of a level.
#[inline(always)]
fn logarithm(x: f32x8) -> f32x8 {
    const MANTISSA: u32 = f32::MANTISSA_DIGITS - 1;
    let bits: i32x8 = cast(x);
    let doublings = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA;
    let near_one: f32x8 = cast(bits - (doublings << MANTISSA));
    doublings.round_float() * LN_2 + log_of_ratio((near_one - 1.0) / (near_one + 1.0))
}

/// The largest power of ten that divides nearly all values.
fn decimal_step(sample: &[f64]) -> f64 {
    let divides = |step: &f64| {
        let misfit = |value: &&f64| {
            let steps = **value / step;
            (steps - steps.round()).abs() > 1e-4 || (steps.abs() < 0.5 && steps != 0.0)
        };
        sample.iter().filter(misfit).nth(sample.len() / 1000).is_none()
    };
    let smallest =
        sample.iter().map(|value| value.abs()).filter(|&size| size > 1e-300).fold(1.0, f64::min);
    let round = sample.iter().any(|&value| value != sample[0]);
    let largest = if round { 3 } else { 0 };
    (-4..=largest).rev().map(|power| 10f64.powi(power)).find(divides).unwrap_or(smallest / 1000.0)
}

/// The tick of a coarse clock, such as the 15.625 ms of Windows: nearly all durations lie close to
/// its multiples, and at least three multiples in a row are common.
fn clock_tick(sample: &[f64]) -> Option<f64> {
    let mut counts = BTreeMap::<u32, f64>::new();
    for value in sample.iter().filter(|value| **value < 500.0) {
        *counts.entry(value.round() as u32).or_default() += 1.0;
    }
    let agreement = |tick: f64| {
        let beyond_zero = counts.range(2..);
        let aligned: f64 = beyond_zero
            .clone()
            .map(|(&ms, count)| count * (TAU * f64::from(ms) / tick).cos())
            .sum();
        aligned / beyond_zero.map(|(_, count)| count).sum::<f64>().max(30.0)
    };
    let common = |ms: f64| {
        let near = counts.range((ms - 1.0).round() as u32..=(ms + 1.0).round() as u32);
        near.map(|(_, count)| count).sum::<f64>() >= 0.005 * sample.len() as f64
    };
    // Timer interrupts of 250, 100, 64, 60, 50 and 18.2 Hz; Windows also rounds 64 Hz to 15.6 ms.
    let ticks = [4.0, 10.0, 15.6, 15.625, 50.0 / 3.0, 20.0, 54.925];
    let in_a_row =
        |tick: f64| (0..30).any(|first| (first..first + 3).all(|n| common(f64::from(n) * tick)));
    let fitting = ticks
        .into_iter()
        .map(|tick| (agreement(tick), tick))
        .filter(|&(agreement, tick)| agreement > 0.85 && in_a_row(tick));
    fitting.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tick)| tick)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scale_of(mut values: Vec<f64>) -> Scale {
        Scale::fitting(&mut values, &Unit::Millis, false)
    }

    #[test]
    fn the_step_of_the_clock_is_found() {
        let numbers = || (0..400).map(|i| f64::from(i % 20));
        assert_eq!(scale_of(numbers().collect()).step, 1.0);
        assert_eq!(scale_of(numbers().map(|n| n * 1000.0).collect()).step, 1000.0);
        assert_eq!(scale_of(numbers().map(|n| n * 0.013).collect()).step, 0.001);
        assert_eq!(scale_of(numbers().map(|n| (n * 15.625).round()).collect()).step, 15.625);
    }

    #[test]
    fn the_logarithm_is_close_at_every_size() {
        for x in std::iter::successors(Some(0.5f32), |x| Some(x * 1.07)).take(1000) {
            assert!((logarithm(f32x8::splat(x)).to_array()[0] - x.ln()).abs() < 2e-5, "{x}");
        }
    }

    #[test]
    fn levels_lead_back_to_their_values() {
        let values = [0.0, 1.0, 17.0, 30_000.0, f64::NAN];
        let (scale, mut levels) = (Scale { step: 1.0, linear: None }, [0; 5]);
        scale.levels(0, &values, &mut levels);
        let back = levels.map(|level| scale.written(f64::from(level) + 0.5));
        assert_eq!((&back[..3], levels[4]), (&values[..3], 0));
        assert!((back[3] / 30_000.0 - 1.0).abs() < 0.004);
    }
}
