//! What a series usually does at each time, and where it is far from that.

use super::layout::{Layout, root_mean_square, typical};
use super::levels::{levels, subtract};
use super::steps::{Step, steps};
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
        subtract(&mut distances, &levels.usual, layout);
        let deviation = (vector::energy(&distances) / count as f64).sqrt();
        if deviation < 1e-5 {
            return None;
        }
        distances.iter_mut().for_each(|distance| *distance *= deviation.recip() as f32);
        let (centre, scale) = (packed.centre, packed.scale);
        let steps = steps(values, (&levels, scale), layout, &stretches, noticeable);
        let (levels, (excursions, spikes, giants)) = (levels.usual, Default::default());
        let deviation = deviation * scale;
        let mut usual =
            Self { levels, centre, scale, deviation, excursions, spikes, giants, steps };
        let worst = typical(&distances, &stretches, vector::largest);
        if vector::largest(&distances) > 1.5 * worst {
            usual.mark_far_samples(&distances, &stretches, layout, (worst, noticeable));
        }
        Some((usual, distances))
    }

    pub fn at(&self, sample: usize, layout: &Layout) -> f64 {
        let block = layout.block_at(sample).min(self.levels.len() - 1);
        let level = self.centre + self.scale * f64::from(self.levels[block]);
        if level.abs() < 1e-6 * self.scale { 0.0 } else { level }
    }

    fn mark_far_samples(
        &mut self,
        distances: &[f32],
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
        let (spikes, far_for_long) = (far(distances, spike), far(&lasting, excursion));
        let runs = far_for_long.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() >= 3);
        // A drifting series wanders this far now and then, but neither at once nor twice as far.
        let is_no_drift = |run: &Range<usize>| {
            let near = &lasting[run.start.saturating_sub(4)..lasting.len().min(run.end + 4)];
            let height = vector::largest(near);
            height > 2.0 * excursion || near.windows(3).any(|x| (x[2] - x[0]).abs() > 0.6 * height)
        };
        self.excursions =
            runs.map(|run| run[0]..run[run.len() - 1] + 1).filter(is_no_drift).collect();
        let is_giant = |&t: &usize| {
            let alone = [t.wrapping_sub(1), t + 1].iter().all(|t| spikes.binary_search(t).is_err());
            let share = if alone { 1.0 } else { WITH_A_NEIGHBOUR };
            worst > 0.0 && distances[t].abs() > share * layout.giant * worst
        };
        self.giants = spikes.iter().copied().filter(is_giant).collect();
        self.spikes = spikes;
    }
}
