//! The two days of each week on which a series follows another daily profile.

use crate::stats::{line::PairSums, moments::Moments, spikes::extent};
use crate::table::{Grid, Timestamp};

pub const WEEK: usize = 7;
/// A weekend shows only beside a few working days.
const FEWEST_DAYS: usize = 5;
/// It must explain this share of what one daily profile leaves. An outage on one of two gives 0.42.
const WEEKEND_SHARE: f64 = 0.5;
/// Over fewer days, a fitted growth would take up much of the weekend.
const DAYS_TO_TELL_GROWTH: usize = 12;
/// A weekend that is seen only once must swing less than this share of a working day's swing.
const CALMER: f64 = 0.8;

/// How a row of samples or blocks lies in the week.
#[derive(Clone, Copy)]
pub struct Calendar {
    /// The places in a day.
    pub day: usize,
    /// The days from the start of a Thursday to the first place.
    since_thursday: f64,
}

#[derive(Clone, Copy)]
pub struct Weekend {
    day: usize,
    /// The first place, within a week of the start, at which one begins.
    first: usize,
}

impl Weekend {
    pub fn holds(self, place: usize) -> bool {
        (place + WEEK * self.day - self.first) % (WEEK * self.day) < 2 * self.day
    }

    /// The same weekend, with `day` places in a day.
    pub fn counted_in(self, day: usize) -> Self {
        Self { day, first: self.first * day / self.day }
    }

    /// The values of the working days and those of the weekends, each with gaps for the others.
    pub fn split(self, values: &[f32]) -> [Vec<f32>; 2] {
        [false, true].map(|wanted| {
            let keep = |(at, &value)| if self.holds(at) == wanted { value } else { f32::NAN };
            values.iter().enumerate().map(keep).collect()
        })
    }
}

impl Calendar {
    pub fn of(grid: &Grid) -> Option<Self> {
        // Time counts from a Thursday.
        let since_thursday = (grid.start?.0 as f64 / Timestamp::DAY as f64).rem_euclid(WEEK as f64);
        Some(Self { day: grid.day_length()?, since_thursday })
    }

    /// The same calendar, with `day` places in a day.
    pub fn counted_in(self, day: usize) -> Self {
        Self { day, ..self }
    }

    pub fn can_show_a_weekend(self, places: usize) -> bool {
        places / FEWEST_DAYS >= self.day
    }

    /// The 48 hours that differ most from the rest of the week, if they differ enough. They start
    /// between noon on Thursday and on Saturday, which allows for time zones and for free Fridays.
    pub fn weekend(self, levels: &[f32]) -> Option<Weekend> {
        let (day, week) = (self.day, WEEK * self.day);
        if !self.can_show_a_weekend(levels.len()) {
            return None;
        }
        let mut levels: Vec<f64> = levels.iter().map(|&level| level.into()).collect();
        let daily = folded(&levels, day);
        let rest = |at: usize| levels[at] - daily[at % day].mean().unwrap_or(0.0);
        let growth = PairSums::of((0..levels.len()).map(|at| (at as f64, rest(at))));
        let mut by_growth = growth.slope().powi(2) * growth.spreads().0;
        if levels.len() >= DAYS_TO_TELL_GROWTH * day {
            levels.iter_mut().zip(0..).for_each(|(x, at)| *x -= growth.slope() * f64::from(at));
            by_growth = 0.0;
        }
        let (daily, weekly) = (folded(&levels, day), folded(&levels, week));
        let parts = |place: usize| {
            let free = weekly[place % week].with(weekly[(place + day) % week]);
            [daily[place % day].without(free), free]
        };
        let gain = |place: usize| {
            let [working, free] = parts(place);
            fitted(working) + fitted(free) - fitted(daily[place % day])
        };
        let earliest = ((WEEK as f64 + 0.5 - self.since_thursday) * day as f64) as usize;
        let gains: Vec<f64> = (earliest..earliest + 3 * day).map(gain).collect();
        let sums = gains.windows(day).map(|one| one.iter().sum::<f64>()).zip(earliest..);
        let (gain, first) = sums.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let left: f64 = daily.iter().map(|&one| one.squares - fitted(one)).sum();
        let profiles: Vec<[Moments; 2]> = (first..first + day).map(parts).collect();
        let repeats = profiles.iter().map(|[_, free]| free.count).sum::<f64>() > 3.5 * day as f64;
        let counts = gain > by_growth.max(WEEKEND_SHARE * left);
        (counts && (repeats || is_calmer(&profiles, left - gain)))
            .then_some(Weekend { day, first: first % week })
    }
}

fn folded(levels: &[f64], period: usize) -> Vec<Moments> {
    (0..period).map(|at| Moments::of(levels.iter().copied().skip(at).step_by(period))).collect()
}

/// The part of the sum of squares that the mean accounts for.
fn fitted(moments: Moments) -> f64 {
    moments.sum.powi(2) / moments.count.max(1.0)
}

/// Whether the weekend is a working day in small, or level within its range, as an outage is not.
/// The working day's swing must stand out of the `unexplained` sum of squares.
fn is_calmer(profiles: &[[Moments; 2]], unexplained: f64) -> bool {
    let means = |two: &[Moments; 2]| two[0].mean().zip(two[1].mean());
    let (working, free): (Vec<f64>, Vec<f64>) = profiles.iter().filter_map(means).unzip();
    let sums = PairSums::of(working.iter().copied().zip(free));
    let ((low, high), (of_working, of_free)) = (extent(&working), sums.spreads());
    let within = (sums.means().1 - (low + high) / 2.0).abs() < 0.55 * (high - low);
    of_working * FEWEST_DAYS as f64 > unexplained
        && of_free < CALMER * CALMER * of_working
        && (within || sums.correlation().is_some_and(|alike| alike > 0.5))
}
