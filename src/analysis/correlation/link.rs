//! The trend index of two series, and whether chance could have given it.

use super::portrait::{FEWEST_SAMPLES, Layer, Portrait, Traits};
use super::shifted::Shifted;
use super::{Shape, Verdict, arithmetic};
use crate::stats::association::correlation_p_value;
use crate::stats::line::multiple_correlation;
use crate::stats::{trend::TREND_EVIDENCE, vector};

/// The paper's threshold of a strong correlation.
pub const STRONG: f64 = 0.5;
pub const SIGNIFICANT: f64 = 0.05;
/// A curve or a lag is a second guess, and must pass this stricter level.
const SIGNIFICANT_ALTERNATIVE: f64 = 0.01;
/// Under this, a correlation of changes is too slight to vouch for a relation.
pub const SUPPORTING: f64 = 0.3;
/// The part of the chance of a false call that is spent on the test of the changes.
const SPENT_ON_CHANGES: f64 = 0.1;
/// Correcting for noise never claims more than this.
const HIGHEST_CORRECTED: f64 = 0.99;
/// The correction applies in full from this correlation: three times what left-over noise gives.
const FULLY_CORRECTED: f64 = 0.4;
/// White noise often gains this much log-likelihood from a trend.
const NOISE_EVIDENCE: f64 = 2.5;
/// The reliabilities of a trend whose samples would show any agreement, and of one whose may not.
const CLEAN_TO_NOISY: [f64; 2] = [0.95, 0.88];
/// Copies agree this well in their samples and in their changes.
const COPY: f64 = 0.99;
/// Parts of one whole, such as used and free, mirror each other this well at about one scale.
const COMPLEMENT: f64 = -0.9;

/// How well two series' layers agree, and over how many samples.
pub trait Agreement {
    fn correlation(&self, layer: Layer) -> f64;
    fn common(&self) -> usize;
    /// The most independent samples that the correlations can be worth.
    fn resolution(&self) -> f64 {
        f64::INFINITY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub index: f64,
    /// For this pair alone.
    pub p_value: f64,
    pub shape: Shape,
    /// Samples by which the first series leads the second.
    pub lag: isize,
    /// The verdict on a strong index that is not significant, or `Twins` whatever it is.
    pub otherwise: Verdict,
    pub independent_samples: f64,
    /// The correlation that was tested.
    fit: f64,
}

impl Link {
    /// The straight relation, at the lag that `agreement` was taken at.
    pub fn straight(a: &Traits, b: &Traits, agreement: &impl Agreement) -> Self {
        let worth =
            |layer| a.independent_samples(b, layer, agreement.common()).min(agreement.resolution());
        let [of_samples, of_trends, of_changes] =
            [Layer::Samples, Layer::Trend, Layer::Changes].map(|one| agreement.correlation(one));
        let (index, shape) = index_of(a, b, of_samples, of_trends);
        let routine = a.routine.shared_with(b.routine);
        let (layer, fit) = match (shape, routine) {
            (_, Some(_)) => (Layer::Rest, agreement.correlation(Layer::Rest)),
            (Shape::Samples, _) => (Layer::Samples, of_samples),
            _ => (Layer::Trend, of_trends),
        };
        let independent_samples = worth(layer);
        let mut p_value = 1.0;
        // No two days are alike, so some of a routine always stays in the rests.
        if routine.is_none() || fit * index.signum() > STRONG {
            let tested = if layer == Layer::Trend { credible(fit, a, b) } else { fit };
            p_value = correlation_p_value(tested, independent_samples) / (1.0 - SPENT_ON_CHANGES);
        }
        if of_changes * index.signum() > SUPPORTING {
            let by_changes = correlation_p_value(of_changes, worth(Layer::Changes));
            p_value = p_value.min(by_changes / SPENT_ON_CHANGES);
        }
        let twins = are_twins(a, b, of_samples, of_changes);
        // Rests that agree, if not surely, forbid saying that only the daily cycle is shared.
        let is_all =
            |&routine: &Verdict| routine == Verdict::Growth || fit * index.signum() <= SUPPORTING;
        let otherwise = if twins {
            Verdict::Twins
        } else {
            routine.filter(is_all).unwrap_or(Verdict::Unproven)
        };
        Self {
            index,
            p_value: p_value.min(1.0),
            shape,
            lag: 0,
            otherwise,
            independent_samples,
            fit,
        }
    }

    /// The best of the straight, curved and lagged relations; `None` if too few samples overlap.
    pub fn between(a: &Portrait, b: &Portrait) -> Option<Self> {
        let aligned = Shifted::new(a, b, 0);
        if aligned.common() < FEWEST_SAMPLES {
            return None;
        }
        let straight = Self::straight(&a.traits, &b.traits, &aligned);
        if straight.otherwise == Verdict::Twins {
            return Some(straight);
        }
        if straight.index.abs() > STRONG
            && arithmetic::is_scaled_copy(a.layer(Layer::Samples), b.layer(Layer::Samples))
        {
            return Some(Self { otherwise: Verdict::Twins, ..straight });
        }
        let alternatives =
            [straight.lagged(&aligned), straight.curved(a, b), straight.curved(b, a)];
        let strongest = |x: &Self, y: &Self| x.index.abs().total_cmp(&y.index.abs());
        Some(alternatives.into_iter().flatten().max_by(strongest).unwrap_or(straight))
    }

    /// The same pair as another index sees it.
    pub fn on_another_index(self, index: f64, p_value: f64) -> Self {
        Self { index, p_value, shape: Shape::Straight, lag: 0, ..self }
    }

    pub fn verdict(&self, tests: f64) -> Verdict {
        Verdict::of(self.index, self.p_value * tests < SIGNIFICANT, self.otherwise)
    }

    /// Whether `fit` explains so much more than this link that one more parameter cannot be why.
    fn is_beaten_by(&self, fit: f64, f_ratio: f64) -> bool {
        let gain = (fit * fit - self.fit * self.fit) / (1.0 - fit * fit).max(1e-6);
        gain > 0.5 && gain * (self.independent_samples - 3.0) > f_ratio
    }

    /// `response`'s trend as a parabola in `driver`'s.
    fn curved(&self, driver: &Portrait, response: &Portrait) -> Option<Self> {
        /// Two directions, each a search among shapes.
        const SHAPES_TRIED: f64 = 6.0;
        if !driver.traits.has_trend || !response.traits.has_trend {
            return None;
        }
        let (x, y) = (driver.layer(Layer::Trend), response.layer(Layer::Trend));
        let squares: Vec<f32> = x.iter().map(|value| value * value).collect();
        let sums = [(x, y), (&squares, y), (&squares, x)].map(|(a, b)| vector::pair_sums(a, b));
        let [straight, bent, between] = sums.map(|sums| sums.correlation().unwrap_or(0.0));
        let fit = multiple_correlation(straight, bent, between);
        let alone =
            |one: &Traits| one.independent_samples(one, Layer::Trend, sums[0].count as usize);
        let worth = alone(&response.traits).min(2.0 * alone(&driver.traits));
        let own_p_value = SHAPES_TRIED
            * correlation_p_value(credible(fit, &driver.traits, &response.traits), worth - 1.0);
        let by_routine = driver.traits.routine.any() && response.traits.routine.any();
        let stands_alone =
            !by_routine && fit > straight.abs() + 0.25 && own_p_value < SIGNIFICANT_ALTERNATIVE;
        let improves = self.verdict(1.0) == Verdict::Related
            && fit > straight.abs() + 0.05
            && Self { fit: straight, ..*self }.is_beaten_by(fit, 8.0);
        let sign = if straight < -SUPPORTING { -1.0 } else { 1.0 };
        let index = sign * corrected(fit, &driver.traits, &response.traits);
        let p_value = if stands_alone { own_p_value.min(self.p_value) } else { self.p_value };
        ((stands_alone || improves) && index.abs() > self.index.abs()).then_some(Self {
            index,
            p_value,
            shape: Shape::Curved,
            ..*self
        })
    }

    /// The relation at another lag, where that is clearly better. Lag 0 keeps its own test.
    fn lagged(&self, aligned: &Shifted) -> Option<Self> {
        let Shifted { a, b, .. } = *aligned;
        let lags_tried = 2.0 * a.reach() as f64;
        let by_routine = a.traits.routine.shared_with(b.traits.routine).is_some();
        let at_best_lag = |layer| {
            let shifted = aligned.best_shift(layer)?;
            let link = Self::straight(&a.traits, &b.traits, &shifted);
            let p_value = link.p_value * lags_tried;
            let better = match layer {
                Layer::Changes => {
                    let (there, here) = (shifted.correlation(layer), aligned.correlation(layer));
                    let worth = a.traits.independent_samples(&b.traits, layer, shifted.common());
                    there * link.index > 0.0
                        && there.abs() > 1.5 * here.abs()
                        && correlation_p_value(there, worth) * lags_tried < 1e-4
                }
                _ => self.is_beaten_by(link.fit, 15.0),
            };
            let holds = link.index.abs() > STRONG && p_value < SIGNIFICANT_ALTERNATIVE;
            // A delayed copy is news, so it is not folded away.
            let (lag, otherwise) = (shifted.lag, self.otherwise);
            (better && holds).then_some(Self { p_value, lag, otherwise, ..link })
        };
        at_best_lag(Layer::Changes)
            .or_else(|| at_best_lag(if by_routine { Layer::Rest } else { Layer::Trend }))
    }
}

/// The size of two trends' correlation, as far as it is evidence. Trends that agree far better than
/// their left-over noise allows do so by luck, as two lone cycles of one length can.
fn credible(correlation: f64, a: &Traits, b: &Traits) -> f64 {
    correlation.abs().min(0.5 + 0.5 * (a.reliability * b.reliability).sqrt())
}

fn are_twins(a: &Traits, b: &Traits, of_samples: f64, of_changes: f64) -> bool {
    let same_scale = (0.75..1.33).contains(&(a.deviation / b.deviation));
    // A rounded copy, such as a percentage of a byte count, differs in its changes but by no more.
    let rounding = a.rounding + b.rounding;
    let rounded = rounding < 1.0 - COPY && 1.0 - of_samples * of_samples < 2.0 * rounding;
    rounded
        || of_samples.abs().min(of_changes.abs()) > COPY
        || (of_samples.max(of_changes) < COMPLEMENT && same_scale)
}

/// The index of the trends, unless it is the samples themselves that agree.
#[inline(always)]
pub fn index_of(a: &Traits, b: &Traits, of_samples: f64, of_trends: f64) -> (f64, Shape) {
    let index = corrected(of_trends, a, b);
    let trust = match (a.has_trend, b.has_trend) {
        (true, true) => 1.0,
        (false, false) => 0.0,
        _ => trust_in_a_faint_trend(a, b, of_samples * index.signum()),
    };
    let index = trust * index + (1.0 - trust) * of_samples;
    let by_samples = of_samples.abs() > STRONG && of_samples.abs() > index.abs() + 0.1;
    if by_samples || trust == 0.0 { (of_samples, Shape::Samples) } else { (index, Shape::Straight) }
}

/// What the filter leaves of white noise is a slow wave or two, which line up with anything slow. So
/// a trend that was not found counts, from 0 to 1, as far as the samples' `agreement` makes up for it,
/// or as far as the other series is too noisy for that to show.
fn trust_in_a_faint_trend(a: &Traits, b: &Traits, agreement: f64) -> f64 {
    let share = |value: f64, [none, all]: [f64; 2]| ((value - none) / (all - none)).clamp(0.0, 1.0);
    let by_agreement = agreement.max(0.0).powi(2) * a.count.min(b.count) as f64 / 2.0;
    let evidence = a.evidence.min(b.evidence) + by_agreement;
    let other = if a.has_trend { a } else { b };
    share(evidence, [NOISE_EVIDENCE, TREND_EVIDENCE.into()])
        .max(share(other.reliability, CLEAN_TO_NOISY))
}

/// Spearman's (1904) correction for attenuation by the noise that is left in the trends. It
/// fades out for a slight correlation, which is mostly that noise's own doing.
#[inline(always)]
pub fn corrected(correlation: f64, a: &Traits, b: &Traits) -> f64 {
    // `f64::min` minds NaN, which makes it a call in wasm.
    let least = |x: f64, y: f64| if x < y { x } else { y };
    let size = correlation.abs();
    let share = least(size * FULLY_CORRECTED.recip(), 1.0);
    let room = HIGHEST_CORRECTED - least(size, HIGHEST_CORRECTED);
    (size + least(size * share * (a.lift * b.lift - 1.0), room)).copysign(correlation)
}
