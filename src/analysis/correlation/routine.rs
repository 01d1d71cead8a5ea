//! The daily cycle and steady growth, which unrelated series share as readily as related ones.

use super::Verdict;
use crate::stats::vector;

/// A daily cycle counts from this share of a trend's variance, beyond what chance explains.
const DAILY_SHARE: f64 = 0.2;
/// Growth counts from this share of what the cycle leaves. A single step reaches 0.75.
const GROWTH_SHARE: f64 = 0.8;

/// The shares of a trend's variance that each explains; zero where it does not count.
#[derive(Clone, Copy, Default)]
pub struct Routine {
    daily: f64,
    growth: f64,
}

impl Routine {
    pub fn of(mut trend: Vec<f32>, day: Option<usize>) -> Self {
        let spread = |values: &[f32]| vector::pair_sums(values, values).spreads().0;
        let total = spread(&trend).max(f64::MIN_POSITIVE);
        remove_line(&mut trend, None);
        let without_line = spread(&trend);
        let left = day.map_or(without_line, |day| {
            let days = trend.iter().filter(|value| !value.is_nan()).count() as f64 / day as f64;
            remove_profile(&mut trend, day);
            // The mean of a few days fits one part in `days` of anything.
            if days < 2.0 { without_line } else { spread(&trend) * days / (days - 1.0) }
        });
        let (growth, daily) = (1.0 - without_line / total, (without_line - left).max(0.0) / total);
        let growing = growth > GROWTH_SHARE * (1.0 - daily) && growth > DAILY_SHARE;
        let cyclic = daily > DAILY_SHARE * if growing { 1.0 - growth } else { 1.0 };
        Self { daily: if cyclic { daily } else { 0.0 }, growth: if growing { growth } else { 0.0 } }
    }

    pub fn any(self) -> bool {
        self.daily + self.growth > 0.0
    }

    pub fn removed(self, mut values: Vec<f32>, day: Option<usize>) -> Vec<f32> {
        let day = day.filter(|_| self.daily > 0.0);
        day.inspect(|&day| remove_profile(&mut values, day));
        if self.growth > 0.0 {
            remove_line(&mut values, day);
        }
        // What is left of an exact line or cycle is rounding, the same in any two of them.
        if values.iter().all(|value| value.is_nan() || value.abs() < 3e-5) {
            values.fill(0.0);
        }
        values
    }

    /// What two series have in common by routine alone.
    pub fn shared_with(self, other: Self) -> Option<Verdict> {
        let (daily, growth) = (self.daily * other.daily, self.growth * other.growth);
        let larger = if daily > growth { Verdict::DailyCycle } else { Verdict::Growth };
        (daily + growth > 0.0).then_some(larger)
    }
}

/// With `day`, the values have lost their daily profile, so time must lose its own to match them.
fn remove_line(values: &mut [f32], day: Option<usize>) {
    let step = 2.0 / values.len() as f32;
    let time = |(value, t): (&f32, i32)| t as f32 * step - 1.0 + 0.0 * value;
    let mut times: Vec<f32> = values.iter().zip(0..values.len() as i32).map(time).collect();
    day.inspect(|&day| remove_profile(&mut times, day));
    let sums = vector::pair_sums(&times, values);
    let (level, slope) = (sums.line()(0.0) as f32, sums.slope() as f32);
    values.iter_mut().zip(times).for_each(|(value, time)| *value -= level + slope * time);
}

fn remove_profile(values: &mut [f32], day: usize) {
    let (mut means, mut counts) = (vec![0.0; day], vec![0.0; day]);
    for one_day in values.chunks(day) {
        for ((sum, count), &value) in means.iter_mut().zip(&mut counts).zip(one_day) {
            *sum += if value.is_nan() { 0.0 } else { value };
            *count += if value.is_nan() { 0.0 } else { 1.0 };
        }
    }
    means.iter_mut().zip(counts).for_each(|(sum, count): (&mut f32, f32)| *sum /= count);
    for one_day in values.chunks_mut(day) {
        one_day.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
    }
}
