//! What comes next in a series, with a band that holds. `docs/series.md` gives the method.

mod backtest;
mod growth;
mod limits;
mod models;

pub use limits::{Arrival, findings};
pub use models::ForecastModel;

use super::acf::{self, Cycle};
use crate::stats::ranking::ascending;
use crate::stats::{order, spikes};
use crate::table::{Grid, Series, Timestamp};
use backtest::Trials;
use growth::Growth;
use serde::{Deserialize, Serialize};

pub const MOST_STEPS: usize = 100_000;
/// A backtest needs a past and a future.
const FEWEST_SAMPLES: usize = 20;
/// For a threshold that was asked about, growth is followed this many times as long as it was seen.
const FURTHEST_ASKED: f64 = 100.0;
/// A band that covers this share of all that a series has done is no forecast.
const SAYS_NOTHING: f64 = 0.9;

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
    let end = series.values.iter().rposition(|value| value.is_finite())? + 1;
    let (values, silent) = (&series.values[first..end], series.values.len() - end);
    if values.iter().filter(|value| value.is_finite()).nth(FEWEST_SAMPLES - 1).is_none()
        || silent > values.len()
    {
        return None;
    }
    let period = cycle(grid, values);
    let growth = Growth::of(values, period)
        .filter(|one| silent <= one.samples / 10 && one.samples >= FEWEST_SAMPLES);
    // What came before a steady growth began says nothing about where it leads.
    let values = &values[values.len() - growth.as_ref().map_or(values.len(), |one| one.samples)..];
    let trials = Trials::new(values, period, silent + steps);
    let model = options.model.unwrap_or_else(|| trials.best(growth.is_some()));
    let error = trials.mean_error(model)?;
    let seen = spikes::extent(&series.values);
    let (mut band, allowed) = (trials.band(model, silent + steps), allowed(series, seen));
    if let Some(growth) = growth.as_ref().filter(|_| model == ForecastModel::Growth) {
        for (step, (low, high)) in band.iter_mut().enumerate() {
            let doubt = (growth.slopes.1 - growth.slope).abs() * (step + 1) as f64;
            (*low, *high) = (low.min(-doubt), high.max(doubt));
        }
    }
    let ahead =
        &models::forecasts(values, period, growth.as_ref().map(|one| one.slope), silent + steps)?
            [model as usize];
    let path = ForecastPath::new(grid, grid.samples(), &ahead[silent..], &band[silent..], allowed);
    let (origin, tried) = trials.latest(model)?;
    let natural = || limits::natural_limit(series, growth.as_ref()?);
    let threshold = options.threshold.filter(|value| value.is_finite()).or_else(natural);
    let now = order::median(&mut order::present(values.iter().rev().take(5).copied()))?;
    let arrival = threshold.and_then(|threshold| {
        let by_growth = growth
            .as_ref()
            .and_then(|one| Arrival::by_growth(grid, one, threshold, FURTHEST_ASKED));
        Arrival::reconciled(path.arrival(grid, threshold, threshold > now), by_growth)
    });
    let outlook = match (&arrival, options.threshold) {
        (Some(arrival), _) => format!(" It {}.", arrival.phrase(grid, position)),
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
        backtest: ForecastPath::new(grid, end - values.len() + origin, tried, &band, allowed),
        error: Some(error),
        naive_error: trials.mean_error(ForecastModel::LastCycle),
        arrival,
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
        let [value, low, high] =
            [&self.value, &self.low, &self.high].map(|one| grid.say_value(position, one[last]));
        let (ahead, series) = (grid.say_length(self.value.len() as f64), &grid.series[position]);
        let width = self.high[last] - self.low[last];
        if growth.is_none() && width > (SAYS_NOTHING * (most - least)).max(self.value[last].abs()) {
            return format!(
                "In {ahead}, {} could be anywhere from {low} to {high}: its past does not narrow that down.",
                series.name
            );
        }
        let falls = growth.map_or(self.value[last] - self.value[0], |one| one.slope) < 0.0;
        let declines = falls && model == ForecastModel::Growth;
        let range = if low == high { String::new() } else { format!(" ({low} to {high})") };
        format!(
            "In {ahead}, {} should be near {value}{range}, going by {}.",
            series.name,
            if declines { "its steady decline" } else { model.describe() },
        )
    }
}
