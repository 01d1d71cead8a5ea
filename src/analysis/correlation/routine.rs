//! The daily cycle, the working week and steady growth, which unrelated series share as readily as related ones.

use super::Verdict;
use crate::analysis::weekend::{Calendar, WEEK, Weekend};
use crate::stats::vector;
use std::f32::consts::{PI, TAU};

/// A daily cycle counts from this share of a trend's variance, beyond what chance explains.
const DAILY_SHARE: f64 = 0.2;
/// Growth counts from this share of what the cycle leaves. A single step reaches 0.75.
const GROWTH_SHARE: f64 = 0.8;

/// A profile needs most hours of the day to be seen twice.
const FEWEST_DAYS: f64 = 1.75;
/// With too few days for a profile, a wave a day long counts from this share...
const SWELL_SHARE: f64 = 0.4;
/// ...and this many harmonics stand in for the profile.
const HARMONICS: f32 = 10.0;

/// In under a twelfth of a day, the daily cycle is no more than a steady growth.
const SHORTEST_SWELL: usize = 12;

/// A weekend is looked for among the means of half hours.
const BLOCKS_A_DAY: usize = 48;

/// What a profile is taken over.
#[derive(Clone, Copy)]
struct Cycle {
    /// The samples in a day, or in a week.
    length: usize,
    /// Days with a profile of their own, where there are too few weeks for a weekly one.
    weekend: Option<Weekend>,
}

impl Cycle {
    fn of(trend: &[f32], calendar: Calendar) -> Self {
        let (day, blocks) = (calendar.day, calendar.day.min(BLOCKS_A_DAY));
        let edge = |block: usize| block / blocks * day + block % blocks * day / blocks;
        let mean = |block: usize| {
            let block = trend.get(edge(block)..edge(block + 1))?;
            let sums = vector::pair_sums(block, block);
            Some((sums.x / sums.count) as f32)
        };
        let search =
            || calendar.counted_in(blocks).weekend(&(0..).map_while(mean).collect::<Vec<_>>());
        match calendar.can_show_a_weekend(trend.len()).then(search).flatten() {
            Some(_) if trend.len() >= 2 * WEEK * day => Self { length: WEEK * day, weekend: None },
            weekend => Self { length: day, weekend: weekend.map(|one| one.counted_in(day)) },
        }
    }

    /// The samples in all its profiles.
    fn size(self) -> usize {
        self.length * if self.weekend.is_some() { 2 } else { 1 }
    }

    fn remove(self, values: &mut [f32]) {
        let Some(weekend) = self.weekend else { return remove_profile(values, self.length) };
        // A weekend is placed only to within a block, so the samples at its edges count for nothing.
        let block = self.length.div_ceil(BLOCKS_A_DAY);
        let is_edge = |t: usize| weekend.holds(t.saturating_sub(block)) != weekend.holds(t + block);
        let mut kinds = weekend.split(values);
        for kind in &mut kinds {
            (0..kind.len()).filter(|&t| is_edge(t)).for_each(|t| kind[t] = f32::NAN);
            remove_profile(kind, self.length);
        }
        for (t, value) in values.iter_mut().enumerate() {
            *value =
                if is_edge(t) { 0.0 * *value } else { kinds[usize::from(weekend.holds(t))][t] };
        }
    }
}

/// The shares of a trend's variance that each explains; zero where it does not count.
#[derive(Clone, Copy, Default)]
pub struct Routine {
    daily: f64,
    cycle: Option<Cycle>,
    growth: f64,
    /// Whether the trend is mostly one wave a day long, in a grid too short to show it repeat.
    swell: bool,
    /// The share of anything that the daily profile fits by chance: one part in the number of days.
    fitted: f64,
}

impl Routine {
    pub fn of(mut trend: Vec<f32>, calendar: Option<Calendar>) -> Self {
        let spread = |values: &[f32]| vector::pair_sums(values, values).spreads().0;
        let total = spread(&trend).max(f64::MIN_POSITIVE);
        let (day, short_day) = by_coverage(calendar, trend.len());
        let cycle = day.and(calendar).map(|calendar| Cycle::of(&trend, calendar));
        let swell = short_day.is_some_and(|day| {
            let mut rest = trend.clone();
            remove_daily_wave(&mut rest, day);
            spread(&rest) < (1.0 - SWELL_SHARE) * total
        });
        let days = |day| trend.iter().filter(|value| !value.is_nan()).count() as f64 / day as f64;
        let days = cycle.map(Cycle::size).map_or(0.0, days);
        remove_line(&mut trend, None);
        let without_line = spread(&trend);
        let left = cycle.map_or(without_line, |cycle| {
            cycle.remove(&mut trend);
            // The mean of a few days fits one part in `days` of anything.
            if days < FEWEST_DAYS { without_line } else { spread(&trend) * days / (days - 1.0) }
        });
        let (growth, daily) = (1.0 - without_line / total, (without_line - left).max(0.0) / total);
        let growing = growth > GROWTH_SHARE * (1.0 - daily) && growth > DAILY_SHARE;
        let cyclic = daily > DAILY_SHARE * if growing { 1.0 - growth } else { 1.0 };
        let (daily, growth) =
            (if cyclic { daily } else { 0.0 }, if growing { growth } else { 0.0 });
        Self { daily, cycle, growth, swell, fitted: if cyclic { days.recip() } else { 0.0 } }
    }

    pub fn any(self) -> bool {
        self.swell || self.daily + self.growth > 0.0
    }

    pub fn removed(self, mut values: Vec<f32>, calendar: Option<Calendar>) -> Vec<f32> {
        let (_, short_day) = by_coverage(calendar, values.len());
        let cycle = self.cycle.filter(|_| self.daily > 0.0);
        cycle.inspect(|cycle| cycle.remove(&mut values));
        if let Some(day) = short_day.filter(|_| self.swell) {
            // A polynomial needs π terms for each cycle that it follows.
            let cycles = HARMONICS * values.len() as f32 / day as f32;
            let degree = ((PI * cycles) as usize + 1).min(values.len() / 4);
            remove_polynomial(&mut values, degree);
        } else if self.growth > 0.0 {
            remove_line(&mut values, cycle);
        }
        // What is left of an exact line or cycle is rounding, the same in any two of them.
        if values.iter().all(|value| value.is_nan() || value.abs() < 3e-5) {
            values.fill(0.0);
        }
        values
    }

    /// What two rests are worth, as shares: of their smooth part, which holds the errors of a
    /// polynomial, and of all, since a profile copies each burst into the other days.
    pub fn left_free(self, other: Self) -> (f64, f64) {
        (if self.swell || other.swell { 0.5 } else { 1.0 }, 1.0 - self.fitted.min(other.fitted))
    }

    /// What two series may have in common by routine alone. A routine in one is enough for doubt,
    /// since the other may have the same under a burst or an outage.
    pub fn shared_with(self, other: Self) -> Option<Verdict> {
        let (daily, growth) = (self.daily * other.daily, self.growth * other.growth);
        let larger = if daily > growth { Verdict::DailyCycle } else { Verdict::Growth };
        (daily + growth > 0.0)
            .then_some(larger)
            .or((self.any() || other.any()).then_some(Verdict::Unproven))
    }
}

/// With `cycle`, the values have lost their profile, so time must lose its own to match them.
fn remove_line(values: &mut [f32], cycle: Option<Cycle>) {
    let mut times = times(values);
    cycle.inspect(|cycle| cycle.remove(&mut times));
    remove_fit(values, &times);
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

/// The length of a day, first if there are enough days for a profile and second if not.
fn by_coverage(calendar: Option<Calendar>, samples: usize) -> (Option<usize>, Option<usize>) {
    let day = calendar.map(|calendar| calendar.day);
    let enough = |day: &usize| samples as f64 >= FEWEST_DAYS * *day as f64;
    (day.filter(enough), day.filter(|day| !enough(day) && samples >= day / SHORTEST_SWELL))
}

/// Takes off the least-squares fit of a wave a day long.
fn remove_daily_wave(values: &mut [f32], day: usize) {
    let speed = TAU / day as f32;
    let height = |(value, t): (&f32, i32)| {
        let (sine, cosine) = (speed * t as f32).sin_cos();
        (sine + 0.0 * value, cosine + 0.0 * value)
    };
    let (sines, mut cosines): (Vec<f32>, Vec<f32>) = values.iter().zip(0..).map(height).unzip();
    remove_fit(&mut cosines, &sines);
    remove_fit(values, &sines);
    remove_fit(values, &cosines);
}

/// Takes off the least-squares polynomial, through terms that are orthogonal over the samples that
/// are there (Forsythe 1957).
fn remove_polynomial(values: &mut [f32], degree: usize) {
    let times = times(values);
    let (mut earlier, mut term) = (vec![0.0; times.len()], times.clone());
    remove_fit(&mut term, &earlier);
    for _ in 0..degree {
        remove_fit(values, &term);
        let mut next: Vec<f32> = term.iter().zip(&times).map(|(x, t)| 2.0 * x * t).collect();
        remove_fit(&mut next, &earlier);
        remove_fit(&mut next, &term);
        earlier = std::mem::replace(&mut term, next);
    }
}

/// From -1 to 1, with the values' gaps.
fn times(values: &[f32]) -> Vec<f32> {
    let step = 2.0 / values.len() as f32;
    let time = |(value, t): (&f32, i32)| t as f32 * step - 1.0 + 0.0 * value;
    values.iter().zip(0..values.len() as i32).map(time).collect()
}

fn remove_fit(values: &mut [f32], shape: &[f32]) {
    let sums = vector::pair_sums(shape, values);
    let (level, slope) = (sums.line()(0.0) as f32, sums.slope() as f32);
    values.iter_mut().zip(shape).for_each(|(value, shape)| *value -= level + slope * shape);
}
