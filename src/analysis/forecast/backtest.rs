//! Forecasts made from earlier samples and set against what followed: the model, and its band.

use super::models::{self, ForecastModel};
use crate::parallel;
use crate::stats::{moments::Moments, order};

const ORIGINS: usize = 24;
/// One model replaces the blend only if its error is under this share of the blend's.
const CLEARLY_BETTER: f64 = 0.85;
/// The band leaves out this share of the backtest's errors on each side. It is less than 2.5%
/// since the errors of one trial are alike, and the model was chosen for having small ones.
const TAIL: f64 = 0.015;

struct Trial {
    origin: usize,
    forecasts: [Vec<f64>; 6],
}

pub struct Trials<'a> {
    values: &'a [f64],
    /// Latest first.
    trials: Vec<Trial>,
    /// The steps that each trial runs for.
    horizon: usize,
}

impl<'a> Trials<'a> {
    /// Trials start in the later part of the series, so that each has enough past.
    pub fn new(values: &'a [f64], cycle: Option<usize>, steps: usize) -> Self {
        let room =
            values.len() - (values.len() / 3).max(2 * cycle.unwrap_or(0)).min(values.len() * 2 / 3);
        let horizon = steps.min(room / 2).max(1);
        let stride = horizon.max(cycle.unwrap_or(0) / 4).min((room - horizon) / ORIGINS).max(1);
        let origins =
            (values.len() - room..=values.len() - horizon).rev().step_by(stride).take(ORIGINS);
        let trials = parallel::map(origins, |origin| {
            Some(Trial {
                origin,
                forecasts: models::forecasts(&values[..origin], cycle, None, horizon)?,
            })
        });
        Self { values, trials: trials.into_iter().flatten().collect(), horizon }
    }

    /// Actual less forecast at the given steps of every trial, for the actual values before `end`.
    fn errors(&self, model: ForecastModel, steps: std::ops::Range<usize>, end: usize) -> Vec<f64> {
        order::present(self.trials.iter().flat_map(|trial| {
            (steps.start..steps.end.min(end.saturating_sub(trial.origin))).map(move |step| {
                self.values[trial.origin + step] - trial.forecasts[model as usize][step]
            })
        }))
    }

    pub fn mean_error(&self, model: ForecastModel) -> Option<f64> {
        mean_size(&self.errors(model, 0..self.horizon, self.values.len()))
    }

    /// The blend, unless one model is clearly better. A series that is `growing` keeps its growth,
    /// which tells only over longer than most trials run, unless that is clearly worse.
    pub fn best(&self, growing: bool) -> ForecastModel {
        let error = |model: ForecastModel| {
            let handicap = match model {
                ForecastModel::Growth if growing => CLEARLY_BETTER.powi(3),
                ForecastModel::Growth => return f64::INFINITY,
                ForecastModel::Combined => CLEARLY_BETTER,
                _ => 1.0,
            };
            handicap * self.mean_error(model).unwrap_or(0.0)
        };
        let ranked = ForecastModel::ALL.map(|model| (error(model), model));
        ranked
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(ForecastModel::Level, |best| best.1)
    }

    /// The start and the forecast of the latest trial.
    pub fn latest(&self, model: ForecastModel) -> Option<(usize, &[f64])> {
        self.trials.first().map(|trial| (trial.origin, &trial.forecasts[model as usize][..]))
    }

    /// What to add to a forecast at each step for the ends of its 95% band. The errors' size is
    /// measured in doubling spans of steps, and their shape from all steps together.
    /// It knows only the samples before `origin`, where the forecast starts.
    pub fn band(&self, model: ForecastModel, origin: usize, steps: usize) -> Vec<(f64, f64)> {
        let (mut sizes, mut shapes) = (Vec::new(), Vec::new());
        while sizes.len() < self.horizon {
            let span = sizes.len()..self.horizon.min((2 * sizes.len()).max(4));
            let errors = self.errors(model, span.clone(), origin);
            let size = mean_size(&errors).unwrap_or(0.0).max(sizes.last().copied().unwrap_or(0.0));
            shapes.extend(errors.iter().map(|error| if size > 0.0 { error / size } else { 0.0 }));
            sizes.resize(span.end, size);
        }
        let covered = self
            .trials
            .first()
            .zip(self.trials.last())
            .map_or(0, |(last, first)| last.origin - first.origin);
        // Trials that overlap have seen fewer of the ways in which a forecast goes wrong.
        let caution = 1.0 + 1.0 / (1.0 + covered as f64 / self.horizon as f64);
        let [low, high] =
            [TAIL, 1.0 - TAIL].map(|share| order::quantile(&mut shapes, share).unwrap_or(0.0));
        let (low, high) = (caution * low.min(-1.0), caution * high.max(1.0));
        let (half, last) = (sizes[self.horizon / 4], sizes[self.horizon - 1]);
        // Past the trials, errors go on growing as they did over their last two doublings.
        let power = if half > 0.0 { ((last / half).log2() / 2.0).clamp(0.1, 1.0) } else { 0.5 };
        let size = |step: usize| {
            let within =
                &sizes[(step * 2 / 3).min(self.horizon - 1)..self.horizon.min(step * 3 / 2 + 1)];
            let beyond = ((step + 1) as f64 / self.horizon as f64).max(1.0).powf(power);
            beyond * (within[0] + within[within.len() / 2] + within[within.len() - 1]) / 3.0
        };
        (0..steps).map(size).map(|size| (low * size, high * size)).collect()
    }
}

fn mean_size(errors: &[f64]) -> Option<f64> {
    Moments::of(errors.iter().map(|error| error.abs())).mean()
}
