//! All that is worked out once for a series, so that a pair costs only a few inner products.

use super::routine::Routine;
use crate::analysis::breaks::Blocks;
use crate::analysis::weekend::Calendar;
use crate::finding::words;
use crate::stats::spikes::{self, Packed};
use crate::stats::trend::{Spectrum, Trend};
use crate::stats::{fourier::Transform, vector};
use crate::table::Series;
use std::sync::OnceLock;

/// Fewer samples than this say nothing about a relation.
pub const FEWEST_SAMPLES: usize = 12;
/// A series must leave its usual value at least this often.
const FEWEST_CHANGES: usize = 3;
/// The correction for left-over noise stops here: below it the estimate is itself mostly noise.
const LEAST_RELIABILITY: f32 = 0.6;
/// A series with fewer samples shows its noise too poorly to be corrected in full.
const FULLY_KNOWN: f64 = 200.0;

/// The ways in which a series is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    /// The values as they are.
    Samples,
    Trend,
    /// The trend of what is left without the daily cycle and steady growth.
    Rest,
    /// The steps from one sample to the next, without spikes, cycle or growth.
    Changes,
}

/// What the tests need to know about a series.
#[derive(Clone)]
pub struct Traits {
    pub count: usize,
    pub deviation: f64,
    /// The share of the variance that rounding to the series' smallest step would add.
    pub rounding: f64,
    pub has_trend: bool,
    /// See [`Trend::evidence`].
    pub evidence: f64,
    /// The share of its trend that is not left-over noise.
    pub reliability: f64,
    /// The factor that corrects a correlation for that noise.
    pub lift: f64,
    pub routine: Routine,
    /// Of the samples, the trend and the rest.
    spectra: [Spectrum; 3],
    /// For each layer, its kurtosis over a normal distribution's, and at least 1.
    burstiness: [f64; 4],
}

impl Traits {
    /// Where a layer is kept. A series with no routine has its trend for a rest.
    pub fn place_of(&self, layer: Layer) -> usize {
        (if layer == Layer::Rest && !self.routine.any() { Layer::Trend } else { layer }) as usize
    }

    /// How many independent samples the correlation of two layers over `common` samples is worth.
    pub fn independent_samples(&self, other: &Self, layer: Layer, common: usize) -> f64 {
        /// Steps of white noise are correlated at -0.5, which leaves two thirds of them.
        const INDEPENDENT_STEPS: f64 = 2.0 / 3.0;
        /// A few shared bursts still count for this much.
        const LEFT_TO_BURSTS: f64 = 6.0;
        let (ours, theirs) = (self.place_of(layer), other.place_of(layer));
        let share = |one: &Self| common as f64 / one.count as f64;
        let alone = |one: &Self, at: usize| {
            one.spectra[at].independent_samples(&one.spectra[at]) * share(one)
        };
        let bartlett = match layer {
            Layer::Changes => INDEPENDENT_STEPS * common as f64,
            // Spectra of different stretches of time do not line up.
            _ if share(self).min(share(other)) < 0.8 => alone(self, ours).min(alone(other, theirs)),
            _ => self.spectra[ours].independent_samples(&other.spectra[theirs]),
        }
        .min(common as f64);
        let (of_smooth, of_all) = match layer {
            Layer::Rest => self.routine.left_free(other.routine),
            _ => (1.0, 1.0),
        };
        let bartlett = of_smooth * bartlett;
        let burstiness = (self.burstiness[ours] * other.burstiness[theirs]).sqrt();
        of_all * (bartlett / burstiness).max(bartlett.min(LEFT_TO_BURSTS))
    }
}

pub struct Portrait {
    pub traits: Traits,
    pub blocks: Blocks,
    /// Centred, with a sum of squares of 1, and NaN in the gaps.
    layers: [Vec<f32>; 4],
    transforms: [OnceLock<Transform>; 4],
}

impl Portrait {
    /// `None` where there is a [`reason_to_leave_out`] the series.
    pub fn new(values: &[f64], calendar: Option<Calendar>) -> Option<Self> {
        let packed = Some(Packed::new(values)).filter(is_usable)?;
        let clipped = spikes::clipped(&packed.values);
        let trend = Trend::of(&clipped);
        let routine = if trend.found {
            Routine::of(packed.spread(trend.values.clone()), calendar)
        } else {
            Routine::default()
        };
        let spread = packed.spread(clipped.clone());
        let blocks = Blocks::new(&spread, packed.centre, packed.scale);
        let unusual =
            if routine.any() { packed.gather(routine.removed(spread, calendar)) } else { clipped };
        let (rest, rest_spectrum) = match routine.any().then(|| Trend::of(&unusual)) {
            Some(rest) => (rest.values, rest.spectrum),
            None => (Vec::new(), trend.spectrum.clone()),
        };
        let mut changes = Vec::with_capacity(unusual.len());
        changes.push(0.0);
        changes.extend(unusual.windows(2).map(|two| two[1] - two[0]));

        let mut layers = [packed.values.clone(), trend.values, rest, changes];
        layers.iter_mut().for_each(|layer| vector::centre(layer));
        let count = packed.values.len();
        let variance = vector::energy(&layers[0]) / count as f64;
        layers.iter_mut().for_each(|layer| vector::normalise(layer));
        let fourth_powers = |layer: &Vec<f32>| vector::sum_of(layer, |x| (x * x) * (x * x));
        let reliability = f64::from(trend.reliability.max(LEAST_RELIABILITY));
        let traits = Traits {
            count,
            deviation: packed.scale * variance.sqrt(),
            rounding: f64::from(quantum(&packed.values)).powi(2) / 12.0 / variance,
            has_trend: trend.found,
            evidence: trend.evidence.into(),
            reliability,
            lift: 1.0 + (reliability.sqrt().recip() - 1.0) * (count as f64 / FULLY_KNOWN).min(1.0),
            routine,
            spectra: [trend.spectrum_with_noise, trend.spectrum, rest_spectrum],
            burstiness: layers.each_ref().map(|x| (fourth_powers(x) * count as f64 / 3.0).max(1.0)),
        };
        let layers =
            layers.map(|layer| if layer.is_empty() { layer } else { packed.spread(layer) });
        Some(Self { traits, blocks, layers, transforms: Default::default() })
    }

    pub fn layer(&self, layer: Layer) -> &[f32] {
        &self.layers[self.traits.place_of(layer)]
    }

    pub fn into_parts(self) -> (Traits, Blocks, [Vec<f32>; 4]) {
        (self.traits, self.blocks, self.layers)
    }

    /// The furthest lead or lag that is looked for.
    pub fn reach(&self) -> usize {
        (self.layer(Layer::Samples).len() / 8).min(120)
    }

    pub fn transform(&self, layer: Layer) -> &Transform {
        self.transforms[self.traits.place_of(layer)]
            .get_or_init(|| Transform::new(self.layer(layer), self.reach()))
    }
}

/// The step that a series is rounded to, or zero. One that is rounded soon repeats a value.
fn quantum(values: &[f32]) -> f32 {
    let repeats = values.windows(2).take(1000).any(|two| two[0] == two[1]);
    if repeats { vector::smallest_step(values) } else { 0.0 }
}

fn changes(packed: &Packed) -> usize {
    packed.values.iter().filter(|&&value| value != 0.0).take(FEWEST_CHANGES).count()
}

fn is_usable(packed: &Packed) -> bool {
    packed.values.len() >= FEWEST_SAMPLES && changes(packed) >= FEWEST_CHANGES
}

/// Why a series cannot be analysed, to follow its name: it is too short, constant, or nearly so.
pub fn reason_to_leave_out(series: &Series) -> Option<String> {
    let packed = Some(Packed::new(&series.values)).filter(|packed| !is_usable(packed))?;
    let usual = words::amount(packed.centre, &series.unit);
    let samples = |count: usize| words::counted(count as f64, "sample");
    Some(match (packed.values.len(), changes(&packed)) {
        (0, _) => "has no values".into(),
        (count @ ..FEWEST_SAMPLES, _) => {
            format!("has only {}, and {FEWEST_SAMPLES} are needed", samples(count))
        }
        (_, 0) => format!("is always {usual}"),
        (_, changes) => format!("is {usual} in all but {}", samples(changes)),
    })
}

/// The trend to draw over a series, in its units and within its range; level if it has none.
pub fn trend_in_units(values: &[f64]) -> Vec<f64> {
    let packed = Packed::new(values);
    if !is_usable(&packed) {
        return values.to_vec();
    }
    let clipped = spikes::clipped(&packed.values);
    let Trend { values: mut trend, found, .. } = Trend::of(&clipped);
    if !found {
        trend.fill(vector::mean(&clipped));
    }
    let (low, high) =
        clipped.iter().fold((f32::MAX, f32::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    trend.iter_mut().for_each(|value| *value = value.max(low).min(high));
    packed.restore(trend)
}
