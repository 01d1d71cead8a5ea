//! What comes next in a series, with a band that holds. `docs/series.md` gives the method.

mod backtest;
mod growth;
mod limits;
mod models;
mod pace;
mod turn;

pub use limits::{Arrival, findings};
pub use models::ForecastModel;

use super::acf::{self, Cycle};
use crate::stats::ranking::ascending;
use crate::stats::spikes;
use crate::table::{Grid, Series, Timestamp};
use backtest::Trials;
use growth::Growth;
use serde::{Deserialize, Serialize};

pub const MOST_STEPS: usize = 100_000;
/// A backtest needs a past and a future.
const FEWEST_SAMPLES: usize = 20;
/// For a threshold that was asked about, growth is followed this many times as far as it has come.
const FURTHEST_ASKED: f64 = 100.0;
/// A band that covers this share of all that a series has done is no forecast.
const SAYS_NOTHING: f64 = 0.9;
/// A value under this share of its band's width is told as zero.
const NEGLIGIBLE: f64 = 1e-6;
/// A move of this many times the usual error of holding the level is beyond any cycle of the series.
const NEW_LEVEL: f64 = 4.0;
/// Values that differ by under this share of a series' range are the same.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct ForecastOptions {
    /// Samples to forecast, up to 100,000
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().steps))]
    pub steps: usize,
    /// Say when the series reaches this value [default: a natural limit that it is heading for]
    #[cfg_attr(feature = "cli", arg(long, value_name = "VALUE", allow_negative_numbers = true))]
    pub threshold: Option<f64>,
    /// The model to use [default: the one that backtests best]
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub model: Option<ForecastModel>,
}

impl Default for ForecastOptions {
    fn default() -> Self {
        Self { steps: 72, threshold: None, model: None }
    }
}

/// Forecast values with their 95% band.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ForecastPath {
    /// The sample of the first value.
    pub first_sample: usize,
    pub first_time: Option<Timestamp>,
    pub value: Vec<f64>,
    pub low: Vec<f64>,
    pub high: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Forecast {
    pub series: String,
    /// Empty where the series is too short, which `text` then says.
    #[serde(flatten)]
    pub path: ForecastPath,
    pub model: Option<ForecastModel>,
    /// The cycle that the models use, in samples.
    pub period: Option<usize>,
    /// The same model's forecast of the last samples, made without seeing them.
    pub backtest: ForecastPath,
    /// The mean absolute error over all backtests.
    pub error: Option<f64>,
    /// The same for repeating the last cycle or, with no cycle, the latest level.
    pub naive_error: Option<f64>,
    pub arrival: Option<Arrival>,
    pub text: String,
}

/// The forecast of the series at `position`, for the samples after the grid's last.
pub fn forecast(grid: &Grid, position: usize, options: &ForecastOptions) -> Forecast {
    let series = &grid.series[position];
    attempt(grid, position, options).unwrap_or_else(|| Forecast {
        series: series.name.clone(),
        text: format!(
            "{} has too few recent samples for a forecast: {FEWEST_SAMPLES} are needed.",
            series.name
        ),
        ..Forecast::default()
    })
}

fn attempt(grid: &Grid, position: usize, options: &ForecastOptions) -> Option<Forecast> {
    let (series, steps) = (&grid.series[position], options.steps.clamp(1, MOST_STEPS));
    // A series may begin late or end early. Its forecast runs on through the gap at its end.
    let first = series.values.iter().position(|value| value.is_finite())?;
    let end = models::end_of_data(&series.values)?;
    let (values, silent) = (&series.values[first..end], series.values.len() - end);
    if values.iter().filter(|value| value.is_finite()).nth(FEWEST_SAMPLES - 1).is_none()
        || silent > values.len()
    {
        return None;
    }
    let period = cycle(grid, values);
    let growth = Growth::of(grid, values, period).filter(|one| silent <= one.samples / 10);
    // What came before a steady growth began, or last jumped, says nothing about where it leads.
    let telling =
        |one: Growth| if one.unbroken < FEWEST_SAMPLES { one.samples } else { one.unbroken };
    let values = models::tail(values, growth.map_or(values.len(), telling).max(FEWEST_SAMPLES));
    let trials = Trials::new(values, period, silent + steps);
    let now = growth::current(values)?;
    let moved =
        options.model.is_none() && growth.is_none() && has_just_moved(values, now, steps, &trials);
    let chosen = || if moved { ForecastModel::Level } else { trials.best(growth.is_some()) };
    let model = options.model.unwrap_or_else(chosen);
    let error = trials.mean_error(model)?;
    let seen = spikes::extent(&series.values);
    let (mut band, allowed) =
        (trials.band(model, values.len(), silent + steps), allowed(series, seen));
    let mut all = models::forecasts(values, period, growth.map(|one| one.slope), silent + steps)?;
    let ahead = &mut all[model as usize];
    match growth {
        Some(growth) if model == ForecastModel::Growth => growth.shape(ahead, &mut band),
        _ if moved => ahead.fill(now),
        _ => {}
    }
    let path = ForecastPath::new(grid, grid.samples(), &ahead[silent..], &band[silent..], allowed);
    let (origin, tried) = trials.latest(model)?;
    let tried_band = trials.band(model, origin, tried.len());
    let natural = || limits::natural_limit(series, growth.as_ref()?, now);
    let threshold = options.threshold.filter(|value| value.is_finite()).or_else(natural);
    let is_at = |value: f64| (value - now).abs() <= ROUNDING * (seen.1 - seen.0);
    let arrival = threshold.filter(|&threshold| !is_at(threshold)).and_then(|threshold| {
        let by_growth = growth
            .as_ref()
            .and_then(|one| Arrival::by_growth(grid, one, threshold, FURTHEST_ASKED));
        Arrival::reconciled(path.arrival(grid, threshold, threshold > now), by_growth)
    });
    let outlook = match (&arrival, options.threshold) {
        (Some(arrival), _) => format!(" It {}.", arrival.phrase(grid, position)),
        (None, Some(asked)) if is_at(asked) => {
            format!(" It is at {} now.", grid.say_value(position, asked))
        }
        (None, Some(asked)) if asked < now => {
            format!(
                " It is above {} now, and stays so in that time.",
                grid.say_value(position, asked)
            )
        }
        (None, Some(asked)) => {
            format!(" It does not reach {} in that time.", grid.say_value(position, asked))
        }
        (None, None) => String::new(),
    };
    Some(Forecast {
        series: series.name.clone(),
        text: path.sentence(grid, position, model, growth.as_ref(), seen) + &outlook,
        path,
        model: Some(model),
        period,
        backtest: ForecastPath::new(grid, end - values.len() + origin, tried, &tried_band, allowed),
        error: Some(error),
        naive_error: trials.mean_error(ForecastModel::LastCycle),
        arrival,
    })
}

/// Whether the series has gone to a new level within the last `steps`, too lately for a backtest
/// to show that the other models would draw it back.
fn has_just_moved(values: &[f64], now: f64, steps: usize, trials: &Trials) -> bool {
    let turn = turn::Turn::latest(values).filter(|turn| turn.samples < steps);
    turn.zip(trials.mean_error(ForecastModel::Level)).is_some_and(|(turn, error)| {
        let before = models::tail(&values[..values.len() - turn.samples], models::LATEST);
        (now - models::level_of(before)).abs() > NEW_LEVEL * error
    })
}

/// The cycle to model: a day where it holds every shorter period, else the strongest period.
/// A day is tried even where none was found, since the backtest will tell whether it helps.
fn cycle(grid: &Grid, values: &[f64]) -> Option<usize> {
    /// A longer period has been seen less often, so it must be stronger by this much.
    const CLEARLY_STRONGER: f64 = 0.05;
    let mut periods = acf::periods(grid, &spikes::without_spikes(values));
    ascending(&mut periods, |period| period.samples as f64);
    let better = |short: Cycle, long: Cycle| {
        if long.strength > short.strength + CLEARLY_STRONGER { long } else { short }
    };
    let strongest = periods.into_iter().reduce(better).map(|period| period.samples);
    let day = grid.samples_a_day().filter(|day| values.len() >= 2 * day);
    match (strongest, day) {
        (Some(period), Some(day)) if !day.is_multiple_of(period) => Some(period),
        _ => day.or(strongest),
    }
}

/// What the series allows: no negative value if it never had one, and no percentage over 100.
fn allowed(series: &Series, (least, most): (f64, f64)) -> (f64, f64) {
    let capped = limits::is_percentage(series) && most <= 100.0;
    (if least >= 0.0 { 0.0 } else { f64::MIN }, if capped { 100.0 } else { f64::MAX })
}

impl ForecastPath {
    fn new(
        grid: &Grid,
        first_sample: usize,
        values: &[f64],
        band: &[(f64, f64)],
        allowed: (f64, f64),
    ) -> Self {
        let moved = |by: fn(&(f64, f64)) -> f64| {
            values
                .iter()
                .zip(band)
                .map(|(value, band)| (value + by(band)).max(allowed.0).min(allowed.1))
                .collect()
        };
        Self {
            first_sample,
            first_time: grid.time_at(first_sample),
            value: moved(|_| 0.0),
            low: moved(|band| band.0),
            high: moved(|band| band.1),
        }
    }

    fn arrival(&self, grid: &Grid, threshold: f64, rising: bool) -> Option<Arrival> {
        let reached = |&value: &f64| if rising { value >= threshold } else { value <= threshold };
        let first = |values: &[f64]| values.iter().position(reached).map(|step| (step + 1) as f64);
        let (near, far) = if rising { (&self.high, &self.low) } else { (&self.low, &self.high) };
        Some(Arrival::new(grid, threshold, first(near)?, [first(&self.value), first(far)]))
    }

    fn sentence(
        &self,
        grid: &Grid,
        position: usize,
        model: ForecastModel,
        growth: Option<&Growth>,
        (least, most): (f64, f64),
    ) -> String {
        let last = self.value.len() - 1;
        let width = self.high[last] - self.low[last];
        // A level that has decayed to 3e-27 is zero.
        let plain = |value: f64| if value.abs() < NEGLIGIBLE * width { 0.0 } else { value };
        let [value, low, high] = [&self.value, &self.low, &self.high]
            .map(|one| grid.say_value(position, plain(one[last])));
        let (ahead, series) = (grid.say_length(self.value.len() as f64), &grid.series[position]);
        if growth.is_none() && width > (SAYS_NOTHING * (most - least)).max(self.value[last].abs()) {
            return format!(
                "In {ahead}, {} could be anywhere from {low} to {high}: its past does not narrow that down.",
                series.name
            );
        }
        let falls = growth.map_or(self.value[last] - self.value[0], |one| one.slope) < 0.0;
        let basis = match (model, falls, growth.is_some_and(|one| one.fading > 0.0)) {
            (ForecastModel::Growth, true, true) => "its slowing decline",
            (ForecastModel::Growth, false, true) => "its slowing growth",
            (ForecastModel::Growth, true, false) => "its steady decline",
            _ => model.describe(),
        };
        let range = if low == high { String::new() } else { format!(" ({low} to {high})") };
        format!("In {ahead}, {} should be near {value}{range}, going by {basis}.", series.name)
    }
}
