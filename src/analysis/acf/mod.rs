//! How a series depends on its own past: autocorrelation, periods, and whether it is predictable.

mod periods;

pub use periods::{Cycle, periods};

use super::correlation::{Index, reason_to_leave_out};
use crate::finding::words;
use crate::parallel;
use crate::stats::serial::{Autocorrelation, Autoregression, yule_walker};
use crate::stats::{association, line::PairSums, moments::Moments, order, spikes};
use crate::table::Grid;
use serde::{Deserialize, Serialize};

/// The partial autocorrelation costs the square of this.
pub const MOST_LAGS: usize = 10_000;
/// The jump at lag 0 is measured against a decay fitted to this many lags.
const LAGS_FITTED: usize = 6;
/// The backtest and the lag-by-lag index look at this many of the latest samples.
const BACKTESTED: usize = 20_000;
const INDEXED: usize = 2_000;
/// A model must take away this share of the squared error, and by this many standard errors.
const USEFUL_SKILL: f64 = 0.02;
const CLEAR_SKILL: f64 = 2.5;
/// A cycle with less autocorrelation than this hardly shows in a chart.
const FAINT: f64 = 0.3;
/// A series that correlates this well with time is above all a straight line.
const STRAIGHT: f64 = 0.97;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct AcfOptions {
    /// The last lag, in samples, up to 10,000
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().lags))]
    pub lags: usize,
    /// Add the paper's curve: this index between the series and itself at each lag
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub index: Option<Index>,
}

impl Default for AcfOptions {
    fn default() -> Self {
        Self { lags: 72, index: None }
    }
}

/// Each list runs from lag 1. A value is null where fewer than two pairs are that far apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Acf {
    pub series: String,
    /// The autocorrelation of what lies under the noise.
    pub trend: Vec<Option<f64>>,
    /// The classic autocorrelation.
    pub pearson: Vec<Option<f64>>,
    /// The chosen index at each lag; empty unless one was asked for.
    pub paper: Vec<Option<f64>>,
    pub partial: Vec<Option<f64>>,
    /// White noise keeps `pearson` and `partial` within this of zero, 19 times in 20.
    pub band: Vec<Option<f64>>,
    /// The same for `trend`.
    pub trend_band: Vec<Option<f64>>,
    /// Strongest first.
    pub periods: Vec<Cycle>,
    pub predictable: bool,
    /// The share of the mean's squared error, on ranks, that a model saves on unseen samples.
    pub skill: f64,
    pub text: String,
}

/// The autocorrelation of the series at `position`.
pub fn acf(grid: &Grid, position: usize, options: &AcfOptions) -> Acf {
    let (name, values) = (&grid.series[position].name, &grid.series[position].values);
    let lags = options.lags.min(MOST_LAGS);
    let reason = reason_to_leave_out(&grid.series[position]);
    let calm = spikes::without_spikes(values);
    let classic = Autocorrelation::of(values, lags);
    let under = Autocorrelation::of(&calm, lags.max(LAGS_FITTED));
    let signal = signal_share(&under);
    let list = |value: &dyn Fn(usize) -> f64| -> Vec<Option<f64>> {
        let known = |lag: usize| reason.is_none() && classic.pairs[lag] >= 2.0;
        (1..=lags).map(|lag| known(lag).then(|| value(lag).clamp(-1.0, 1.0))).collect()
    };
    let (_, partial) = yule_walker(&classic.at_lag);
    let band = |lag: usize| {
        let shrunk = 1.0 - lag as f64 / values.len() as f64;
        1.96 * shrunk / classic.pairs[lag].sqrt()
    };
    let periods = if reason.is_none() { periods(grid, &calm) } else { Vec::new() };
    let skill =
        reason.is_none().then(|| skill(values, periods.first().map(|one| one.samples))).flatten();
    let trend = list(&|lag| under.at_lag[lag] / signal);
    let text = match &reason {
        Some(reason) => format!("{name} {reason}, so it has no autocorrelation to show."),
        None => sentence(grid, name, &calm, &trend, &periods, skill.is_some()),
    };
    Acf {
        series: name.clone(),
        trend,
        pearson: list(&|lag| classic.at_lag[lag]),
        paper: options.index.map_or_else(Vec::new, |index| lag_by_lag(index, values, lags)),
        partial: list(&|lag| partial[lag - 1]),
        band: list(&band),
        trend_band: list(&|lag| band(lag) / signal),
        periods,
        predictable: skill.is_some(),
        skill: skill.unwrap_or(0.0),
        text,
    }
}

/// The share of the variance that is not white noise: the first lags' decay, followed back to lag 0.
/// It is 1 where they show no decay, so that noise is never blown up into a curve.
fn signal_share(Autocorrelation { at_lag, pairs }: &Autocorrelation) -> f64 {
    let lags = || (1..=LAGS_FITTED).filter(|&lag| pairs[lag] > 0.0);
    let fit = |hundredths: i32| {
        let decay = |lag: usize| (f64::from(hundredths) / 100.0).powi(lag as i32);
        let along: f64 = lags().map(|lag| decay(lag) * at_lag[lag]).sum();
        let size: f64 = lags().map(|lag| decay(lag).powi(2)).sum();
        (along / size.sqrt(), along / size)
    };
    let (evidence, share) =
        (10..=100).map(fit).fold((0.0, 1.0), |a, b| if b.0 > a.0 { b } else { a });
    let highest = lags().map(|lag| at_lag[lag].abs()).fold(share, f64::max);
    if evidence * pairs[1].sqrt() > 4.0 && at_lag[1] > 0.0 { highest.min(1.0) } else { 1.0 }
}

/// The paper's curve (section 6.3).
fn lag_by_lag(index: Index, values: &[f64], lags: usize) -> Vec<Option<f64>> {
    let recent = &values[values.len().saturating_sub(INDEXED + lags)..];
    parallel::map(1..=lags, |lag| {
        let (earlier, later) = (&recent[..recent.len().checked_sub(lag)?], &recent[lag..]);
        index.at_lag_zero(earlier, later)
    })
}

/// The skill of the better of an AR model and the usual cycle, if it is clearly above none.
/// Both are fitted to the first half and judged one step ahead on the second (Diebold and Mariano
/// 1995). Ranks stand in for values, so that a few spikes decide nothing.
fn skill(values: &[f64], cycle: Option<usize>) -> Option<f64> {
    let recent = &values[values.len().saturating_sub(BACKTESTED.max(4 * cycle.unwrap_or(0)))..];
    if let Some(cycle) = cycle.filter(|&cycle| cycle > BACKTESTED) {
        let stride = 4 * cycle / BACKTESTED;
        let thinned: Vec<f64> = recent.iter().copied().step_by(stride).collect();
        let skills = [skill(values, None), skill(&thinned, Some(cycle / stride))];
        return skills.into_iter().flatten().reduce(f64::max);
    }
    let ranks = association::ranks(&order::present(recent.iter().copied()));
    let half = ranks.len() / 2;
    let mean = Moments::of(ranks[..half].iter().copied()).mean()?;
    let known: Vec<f64> = ranks.iter().map(|rank| rank - mean).collect();
    let judged = |series: &[f64], from: usize, predict: &dyn Fn(usize) -> f64| {
        let errors =
            (from..series.len()).map(|t| (series[t].powi(2), (series[t] - predict(t)).powi(2)));
        let saved = Moments::of(errors.clone().map(|(mean, model)| mean - model));
        let skill = saved.mean()? / Moments::of(errors.map(|error| error.0)).mean()?;
        let clear = saved.mean()? > CLEAR_SKILL * (saved.variance()? / saved.count).sqrt();
        (clear && skill > USEFUL_SKILL).then_some(skill)
    };
    let model = Autoregression::fit(&known[..half]);
    let by_memory = judged(&known, half, &|t| model.next(&known[..t]));
    let by_cycle = cycle.and_then(|cycle| {
        let mut next = known.iter().copied();
        let place = |value: &f64| if value.is_nan() { None } else { next.next() };
        let placed: Vec<f64> =
            recent.iter().map(place).map(|rank| rank.unwrap_or(f64::NAN)).collect();
        let usual = |t: usize| {
            let earlier = (1..=(t / cycle).min(7)).map(|turns| placed[t - turns * cycle]);
            Moments::of(earlier).mean().unwrap_or(0.0)
        };
        let half = placed.len() / 2;
        let weight = PairSums::of((cycle..half).map(|t| (usual(t), placed[t]))).slope();
        judged(&placed, half, &|t| weight * usual(t))
    });
    by_memory.into_iter().chain(by_cycle).reduce(f64::max)
}

fn sentence(
    grid: &Grid,
    name: &str,
    values: &[f64],
    trend: &[Option<f64>],
    periods: &[Cycle],
    predictable: bool,
) -> String {
    let length = |cycle: &Cycle| grid.say_length(cycle.samples as f64);
    let clear: Vec<String> =
        periods.iter().filter(|one| one.strength >= FAINT).map(length).collect();
    let repeats = format!("it repeats every {}", words::list(&clear, clear.len()));
    let fades = trend.iter().position(|value| value.is_some_and(|value| value < 0.5));
    let with_time = PairSums::of(
        (0..values.len()).step_by((values.len() / BACKTESTED) | 1).map(|t| (t as f64, values[t])),
    );
    let straight = with_time.correlation().filter(|r| r.abs() > STRAIGHT && predictable);
    if let Some(direction) = straight {
        let way = if direction > 0.0 { "growth" } else { "decline" };
        let cycle = periods.first().map(|one| format!(", with a cycle of {} on top", length(one)));
        return format!(
            "{name} is predictable: it follows a steady {way}{}.",
            cycle.unwrap_or_default()
        );
    }
    let verdict = match (predictable, clear.is_empty(), fades) {
        (false, true, _) => "is not predictable: no model beat its mean on unseen samples".into(),
        (false, false, _) => format!("is not predictable, though {repeats}"),
        (true, false, _) => format!("is predictable: {repeats}"),
        (true, true, Some(0)) => {
            "is mostly noise: its past says only a little about its next sample".into()
        }
        (true, true, Some(lag)) => format!(
            "can be foreseen only about {} ahead: samples further apart are less than half alike",
            grid.say_length((lag + 1) as f64)
        ),
        (true, true, None) => "is predictable: it changes slowly".into(),
    };
    let faint = periods.first().filter(|_| clear.is_empty());
    let faint = faint.map(|one| format!(" It has a faint cycle of {}.", length(one)));
    format!("{name} {verdict}.{}", faint.unwrap_or_default())
}
