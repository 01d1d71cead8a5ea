//! What a series usually does at each time, and where it is far from that.

use super::layout::{Layout, root_mean_square, typical};
use super::levels::{levels, subtract};
use super::plateaus::{Plateau, plateaus};
use super::steps::{Step, steps};
use crate::analysis::weekend::Weekend;
use crate::stats::spikes::{self, Packed};
use crate::stats::vector;
use std::ops::Range;

/// An excursion is this many times the usual worst.
const UNUSUAL: f32 = 2.5;
/// A change under this share of the level does not matter, however steady the series.
const NOTICEABLE: f64 = 0.1;

/// Noise seldom spikes twice running, so a spike beside another needs only this share of that.
const WITH_A_NEIGHBOUR: f32 = 0.2;

/// A series' daily profile plus its slow level.
pub struct Usual {
    /// At the middle of each block, as `(value - centre) / scale`.
    levels: Vec<f32>,
    centre: f64,
    scale: f64,
    /// The standard deviation of the series around it, in the series' units.
    pub deviation: f64,
    /// Runs of four or more samples that are far off.
    pub excursions: Vec<Range<usize>>,
    /// Single samples that are far off.
    pub spikes: Vec<usize>,
    /// Spikes so far off that one alone is an incident.
    pub giants: Vec<usize>,
    pub steps: Vec<Step>,
    /// The excursions that have sheer edges.
    pub plateaus: Vec<Plateau>,
    pub has_weekend: bool,
}

impl Usual {
    /// The usual pattern, and each sample's distance from it in standard deviations (0 in a gap).
    /// No change of `noticeable` or less is marked.
    pub fn of(values: &[f64], noticeable: f64, layout: &Layout) -> Option<(Self, Vec<f32>)> {
        let mut packed = Packed::new(values);
        let present = std::mem::take(&mut packed.values);
        let (count, mut distances) = (present.len(), packed.spread(present));
        if count < super::FEWEST_SAMPLES {
            return None;
        }
        let stretches = layout.stretches(values, count);
        let levels = levels(&distances, layout);
        let mut plateaus =
            plateaus(values, (&distances, packed.scale), layout, &stretches, noticeable);
        subtract(&mut distances, &levels.usual, layout);
        let deviation = (vector::energy(&distances) / count as f64).sqrt();
        if deviation < 1e-5 {
            return None;
        }
        distances.iter_mut().for_each(|distance| *distance *= deviation.recip() as f32);
        let (centre, scale) = (packed.centre, packed.scale);
        let steps = steps(values, (&levels, scale), layout, &stretches, noticeable);
        let mut usual = Self {
            levels: levels.usual,
            centre,
            scale,
            deviation: deviation * scale,
            excursions: Vec::new(),
            spikes: Vec::new(),
            giants: Vec::new(),
            steps,
            plateaus: Vec::new(),
            has_weekend: levels.weekend.is_some(),
        };
        if let Some(weekend) = levels.weekend {
            usual.allow_for_edges(weekend, values, &mut distances, layout);
        }
        let worst = typical(&distances, &stretches, vector::largest);
        if vector::largest(&distances) > 1.5 * worst {
            usual.mark_far_samples((values, &distances), &stretches, layout, (worst, noticeable));
        }
        // A last edge may be the end of an outage, which leads back to the usual.
        plateaus.retain(|Plateau { samples, before }| {
            // The slow level may have followed a stay at the end.
            let level = |t: usize| if usual.has_weekend { usual.at(t, layout) } else { centre };
            let is_off = |&t: &usize| (values[t] - level(t)) / (values[t] - before) > 0.4;
            samples.end < values.len() || 2 * samples.clone().filter(is_off).count() > samples.len()
        });
        usual.excursions.extend(plateaus.iter().map(|plateau| plateau.samples.clone()));
        usual.plateaus = plateaus;
        Some((usual, distances))
    }

    pub fn at(&self, sample: usize, layout: &Layout) -> f64 {
        let block = layout.block_at(sample).min(self.levels.len() - 1);
        let level = self.centre + self.scale * f64::from(self.levels[block]);
        if level.abs() < 1e-6 * self.scale { 0.0 } else { level }
    }

    /// How far a value is outside the usual levels of its block and the two beside it. At a step
    /// or on a ramp, the line through the levels misses values that lie between them.
    fn outside(&self, sample: usize, value: f64, layout: &Layout) -> f64 {
        let block = layout.block_at(sample).min(self.levels.len() - 1);
        let own = self.levels[block];
        let [before, after] = [block.wrapping_sub(1), block + 1]
            .map(|at| self.levels.get(at).copied().filter(|level| !level.is_nan()));
        let onward = |other: Option<f32>| other.map_or(own, |other| own + 2.0 * (own - other));
        let (before, after) = (before.unwrap_or(onward(after)), after.unwrap_or(onward(before)));
        let value = ((value - self.centre) / self.scale) as f32;
        let nearest = value.max(own.min(before).min(after)).min(own.max(before).max(after));
        self.scale * f64::from((value - nearest).abs())
    }

    /// A weekend is placed only to within a block, so at its edges either level is usual.
    fn allow_for_edges(
        &self,
        weekend: Weekend,
        values: &[f64],
        distances: &mut [f32],
        layout: &Layout,
    ) {
        let is_edge =
            |&block: &usize| weekend.holds(block.saturating_sub(1)) != weekend.holds(block + 1);
        for block in (0..=layout.blocks()).filter(is_edge) {
            for t in layout.sample_at(block as f64)..layout.sample_at(block as f64 + 1.0) {
                let most = (self.outside(t, values[t], layout) / self.deviation) as f32;
                distances[t] = distances[t].max(-most).min(most);
            }
        }
    }

    fn mark_far_samples(
        &mut self,
        (values, distances): (&[f64], &[f32]),
        stretches: &[Range<usize>],
        layout: &Layout,
        (worst, noticeable): (f32, f64),
    ) {
        let rare = layout.rare;
        let typical = |values: &[f32], measure| typical(values, stretches, measure);
        let lasting = spikes::medians_of_seven(distances);
        let spike = (UNUSUAL * worst).max(rare * typical(distances, root_mean_square)).max(3.0);
        let excursion = (UNUSUAL * typical(&lasting, vector::largest))
            .max(rare * typical(&lasting, root_mean_square))
            .max(worst.max(2.5));
        let far = |values: &[f32], limit: f32| -> Vec<usize> {
            if vector::largest(values) <= limit {
                return Vec::new();
            }
            let matters = |t: usize| {
                f64::from(values[t].abs()) * self.deviation
                    > noticeable.max(NOTICEABLE * self.at(t, layout).abs())
            };
            (0..values.len()).filter(|&t| values[t].abs() > limit && matters(t)).collect()
        };
        let (mut spikes, mut far_for_long) = (far(distances, spike), far(&lasting, excursion));
        let settled = warm_up(values, distances, spike.min(excursion));
        let is_outside = |&t: &usize| {
            self.outside(t, values[t], layout)
                > 0.4 * self.deviation * f64::from(distances[t].abs())
        };
        spikes.retain(|t| *t >= settled && is_outside(t));
        far_for_long.retain(|&t| t >= settled);
        let runs = far_for_long.chunk_by(|a, b| a + 1 == *b).filter(|run| {
            run.len() >= 3 && 2 * run.iter().filter(|t| is_outside(t)).count() > run.len()
        });
        // A drifting series wanders this far now and then, but neither at once nor twice as far.
        let is_no_drift = |run: &Range<usize>| {
            let near = &lasting[run.start.saturating_sub(4)..lasting.len().min(run.end + 4)];
            let height = vector::largest(near);
            height > 2.0 * excursion || near.windows(3).any(|x| (x[2] - x[0]).abs() > 0.6 * height)
        };
        let excursions =
            runs.map(|run| run[0]..run[run.len() - 1] + 1).filter(is_no_drift).collect();
        let is_giant = |&t: &usize| {
            let alone = [t.wrapping_sub(1), t + 1].iter().all(|t| spikes.binary_search(t).is_err());
            let share = if alone { 1.0 } else { WITH_A_NEIGHBOUR };
            worst > 0.0 && distances[t].abs() > share * layout.giant * worst
        };
        self.giants = spikes.iter().copied().filter(is_giant).collect();
        (self.spikes, self.excursions) = (spikes, excursions);
    }
}

/// The end of a gradual approach with which a series begins further off than `far`, or else 0.
fn warm_up(values: &[f64], distances: &[f32], far: f32) -> usize {
    let first = values.iter().position(|value| !value.is_nan()).unwrap_or(0);
    let height = distances[first];
    let length = distances[first..].iter().take_while(|&&off| off * height.signum() > far / 2.0);
    let end = first + length.count();
    let approach = &distances[first..distances.len().min(end + 1)];
    let is_gradual = approach.windows(2).all(|two| (two[1] - two[0]).abs() < 0.5 * height.abs());
    if is_gradual && vector::largest(approach) < 1.5 * height.abs() { end } else { 0 }
}
