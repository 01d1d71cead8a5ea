//! What a series usually does at each time, and where it is far from that.

use crate::stats::spikes::{self, Packed};
use crate::stats::{distributions::normal_quantile, moments::Moments, order, vector};
use crate::table::Grid;
use std::ops::Range;

/// A daily profile has a level for each half hour.
const LEVELS_A_DAY: usize = 48;
/// Without days, the grid is cut into this many blocks.
const BLOCKS: usize = 100;
/// The slow level is the median of this many blocks: half a day, or a quarter of the grid.
const SLOW_BLOCKS: usize = 25;
/// From this many days on it is the median of two days, so that it does not follow a long outage.
const MANY_DAYS: usize = 7;
/// A series' usual worst is the median of its worst in each of up to this many stretches.
const STRETCHES: usize = 12;
/// An excursion is this many times the usual worst.
const UNUSUAL: f32 = 2.5;
/// A change under this share of the level does not matter, however steady the series.
const NOTICEABLE: f64 = 0.1;

/// In a grid of one series, a lone spike is an incident from this many times the usual worst.
const GIANT: f32 = 30.0;
/// Noise seldom spikes twice running, so a spike beside another needs only this share of that.
const WITH_A_NEIGHBOUR: f32 = 0.2;
/// A lasting step counts from this share of the higher level.
const LARGE_STEP: f64 = 0.3;
/// A series that steps more often than this does so by nature.
const MOST_STEPS: usize = 2;

/// How a grid is cut into blocks, the same for all its series.
#[derive(Clone, Copy)]
pub struct Layout {
    samples: usize,
    width: f64,
    blocks_a_day: Option<usize>,
    shortest_stretch: usize,
    /// The distance, in standard deviations, that normal noise reaches nowhere in the grid.
    rare: f32,
    /// The multiple of its usual worst that even heavy-tailed noise seldom reaches in any series.
    giant: f32,
}

impl Layout {
    pub fn new(grid: &Grid) -> Self {
        let (samples, day, series) =
            (grid.samples(), grid.samples_a_day(), grid.series.len() as f64);
        let blocks_a_day = day.map(|day| day.min(LEVELS_A_DAY));
        let width = match day.zip(blocks_a_day) {
            Some((day, blocks)) => day as f64 / blocks as f64,
            None => (samples as f64 / BLOCKS as f64).max(1.0),
        };
        // A stretch of a day or more holds each nightly job, which is then part of the usual worst.
        let shortest_stretch = day.unwrap_or(0).max(16);
        let normal = -normal_quantile(0.001 / (samples as f64 * series));
        // A short series' own deviation is uncertain: Student's t, with one sample in eight counted.
        let rare = (normal * (1.0 + 2.0 * normal * normal / samples as f64)) as f32;
        Self {
            samples,
            width,
            blocks_a_day,
            shortest_stretch,
            rare,
            giant: GIANT * series.sqrt() as f32,
        }
    }

    /// Stretches that hold equal numbers of the `count` values, so that a gap is not taken for calm.
    fn stretches(&self, values: &[f64], count: usize) -> Vec<Range<usize>> {
        let length = (count / STRETCHES).max(self.shortest_stretch.min(count / 3));
        let mut starts: Vec<usize> = if count == values.len() {
            (0..count).step_by(length).collect()
        } else {
            (0..values.len()).filter(|&t| values[t].is_finite()).step_by(length).collect()
        };
        starts.truncate(count / length);
        starts.push(values.len());
        starts.windows(2).map(|two| two[0]..two[1]).collect()
    }

    fn blocks(&self) -> usize {
        (self.samples as f64 / self.width) as usize
    }

    /// The sample at a place counted in blocks.
    fn sample_at(&self, blocks: f64) -> usize {
        ((blocks * self.width) as usize).min(self.samples)
    }
}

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

/// A change of level that lasted.
#[derive(Clone, Copy)]
pub struct Step {
    pub sample: usize,
    /// About where the next step is, or the end of the series.
    pub until: usize,
    /// The means since the last step, and until the next.
    pub before: f64,
    pub after: f64,
}

impl Usual {
    /// The usual pattern, and each sample's distance from it in standard deviations (0 in a gap).
    pub fn of(values: &[f64], layout: &Layout) -> Option<(Self, Vec<f32>)> {
        let mut packed = Packed::new(values);
        let present = std::mem::take(&mut packed.values);
        let (count, mut distances) = (present.len(), packed.spread(present));
        if count < super::FEWEST_SAMPLES {
            return None;
        }
        let stretches = layout.stretches(values, count);
        let (levels, slow) = levels(&distances, layout);
        subtract(&mut distances, &levels, layout);
        let deviation = (vector::energy(&distances) / count as f64).sqrt();
        if deviation < 1e-5 {
            return None;
        }
        distances.iter_mut().for_each(|distance| *distance *= deviation.recip() as f32);
        let (centre, scale) = (packed.centre, packed.scale);
        let (excursions, spikes, giants, steps) = Default::default();
        let deviation = deviation * scale;
        let mut usual =
            Self { levels, centre, scale, deviation, excursions, spikes, giants, steps };
        let worst = typical(&distances, &stretches, vector::largest);
        usual.mark_steps(values, &slow, layout, worst);
        if vector::largest(&distances) > 1.5 * worst {
            usual.mark_far_samples(&distances, &stretches, layout, worst);
        }
        Some((usual, distances))
    }

    pub fn at(&self, sample: usize, layout: &Layout) -> f64 {
        let block = ((sample as f64 / layout.width) as usize).min(self.levels.len() - 1);
        let level = self.centre + self.scale * f64::from(self.levels[block]);
        if level.abs() < 1e-6 * self.scale { 0.0 } else { level }
    }

    /// Where the slow level jumps within a few blocks by more than the series' usual worst.
    fn mark_steps(&mut self, values: &[f64], slow: &[f32], layout: &Layout, worst: f32) {
        let least = (UNUSUAL * worst) as f64 * self.deviation;
        let jumps = |&block: &usize| {
            f64::from((slow[block + 1] - slow[block - 1]).abs()) * self.scale > least
        };
        let blocks: Vec<usize> = (3..slow.len().saturating_sub(3)).filter(jumps).collect();
        let runs: Vec<&[usize]> = blocks.chunk_by(|a, b| a + 1 == *b).collect();
        let edge = |block: usize| layout.sample_at(block as f64);
        let level = |samples: Range<usize>| spikes::rough_median(&values[samples], 99);
        let step = |(at, run): (usize, &&[usize])| {
            let (from, to) = (run[0], run[run.len() - 1] + 1);
            let (before, after) =
                (level(edge(from - 3)..edge(from))?, level(edge(to)..edge(to + 3))?);
            let near = edge(from - 1)..edge(to + 1);
            let is_early = |value: &&f64| (*value - before).abs() < (*value - after).abs();
            let sample = near.start + values[near].iter().filter(is_early).count();
            let until = runs.get(at + 1).map_or(values.len(), |next| edge(next[0] + 1));
            let height = (after - before).abs();
            let stays = (level(sample.min(until)..until)? - after).abs() < LARGE_STEP * height;
            // A cycle's peak or an excursion just before makes a step that the whole sides lack.
            let since = runs[..at].last().map_or(0, |last| edge(last[last.len() - 1] + 1));
            let mean = |side| Moments::of(values.get::<Range<usize>>(side)?.iter().copied()).mean();
            let direction = (after - before).signum();
            let (before, after) = (mean(since..sample)?, mean(sample..until)?);
            let lasting = height.min(direction * (after - before));
            let large = lasting > least.max(LARGE_STEP * before.abs().max(after.abs()));
            (large && stays && run.len() <= 3).then_some(Step { sample, until, before, after })
        };
        if runs.len() <= MOST_STEPS {
            self.steps = runs.iter().enumerate().filter_map(step).collect();
        }
    }

    fn mark_far_samples(
        &mut self,
        distances: &[f32],
        stretches: &[Range<usize>],
        layout: &Layout,
        worst: f32,
    ) {
        let rare = layout.rare;
        let typical = |values: &[f32], measure| typical(values, stretches, measure);
        let noise: fn(&[f32]) -> f32 =
            |one: &[f32]| (vector::energy(one) / one.len() as f64).sqrt() as f32;
        let lasting = spikes::medians_of_seven(distances);
        let spike = (UNUSUAL * worst).max(rare * typical(distances, noise)).max(3.0);
        let excursion = (UNUSUAL * typical(&lasting, vector::largest))
            .max(rare * typical(&lasting, noise))
            .max(worst.max(2.5));
        let far = |values: &[f32], limit: f32| -> Vec<usize> {
            if vector::largest(values) <= limit {
                return Vec::new();
            }
            let matters = |t: usize| {
                f64::from(values[t].abs()) * self.deviation > NOTICEABLE * self.at(t, layout).abs()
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

/// The median of a measure over the stretches that are not gap.
fn typical(values: &[f32], stretches: &[Range<usize>], measure: fn(&[f32]) -> f32) -> f32 {
    let measures = stretches.iter().map(|one| f64::from(measure(&values[one.clone()])));
    order::median(&mut measures.collect::<Vec<_>>()).unwrap_or(0.0) as f32
}

/// The median of the values that are there; NaN if there are none.
fn middle(values: impl Iterator<Item = f32>, spare: &mut Vec<f64>) -> f32 {
    spare.clear();
    spare.extend(values.filter(|value| !value.is_nan()).map(f64::from));
    order::median(spare).unwrap_or(f64::NAN) as f32
}

/// For each block, the usual level and its slow part.
fn levels(values: &[f32], layout: &Layout) -> (Vec<f32>, Vec<f32>) {
    let mut spare = Vec::new();
    let block_level = |block: usize| {
        let block = &values[layout.sample_at(block as f64)..layout.sample_at(block as f64 + 1.0)];
        let five = [1, 3, 5, 7, 9].map(|tenth| block[block.len() * tenth / 10]);
        if five.iter().any(|value| value.is_nan()) {
            middle(block.iter().copied(), &mut spare)
        } else {
            median_of_five(five)
        }
    };
    let blocks: Vec<f32> = (0..layout.blocks()).map(block_level).collect();
    let profile: Vec<f32> = layout.blocks_a_day.map_or(vec![0.0], |day| {
        let at_phase = |phase| middle(blocks.iter().copied().skip(phase).step_by(day), &mut spare);
        (0..day).map(at_phase).collect()
    });
    let rest: Vec<f32> =
        blocks.iter().zip(profile.iter().cycle()).map(|(x, usual)| x - usual).collect();
    let mut slow = running_median(&rest, SLOW_BLOCKS / 2);
    if let Some(day) = layout.blocks_a_day.filter(|day| blocks.len() >= MANY_DAYS * day) {
        // A window that the file's end cuts short lags behind growth, so the long one fades in.
        for (at, (slow, long)) in slow.iter_mut().zip(running_median(&rest, day)).enumerate() {
            let inward = at.min(rest.len() - 1 - at).saturating_sub(day);
            if !slow.is_nan() {
                *slow += (long - *slow) * (2.0 * inward as f32 / day as f32).min(1.0);
            }
        }
    }
    (slow.iter().zip(profile.iter().cycle()).map(|(slow, usual)| slow + usual).collect(), slow)
}

fn median_of_five([a, b, c, d, e]: [f32; 5]) -> f32 {
    let low = |x: f32, y: f32| if x < y { x } else { y };
    let high = |x: f32, y: f32| if x < y { y } else { x };
    let (f, g) = (high(low(a, b), low(c, d)), low(high(a, b), high(c, d)));
    high(low(f, g), low(high(f, g), e))
}

/// The median of the values within `reach` of each; NaN where there are none.
fn running_median(values: &[f32], reach: usize) -> Vec<f32> {
    let mut window: Vec<f32> = Vec::with_capacity(2 * reach + 2);
    let present = |at: Option<usize>| values.get(at?).copied().filter(|value| !value.is_nan());
    let place = |window: &[f32], value: f32| window.iter().filter(|&&other| other < value).count();
    let mut medians = Vec::with_capacity(values.len());
    for newest in 0..values.len() + reach {
        if let Some(entering) = present(Some(newest)) {
            window.insert(place(&window, entering), entering);
        }
        if let Some(leaving) = present(newest.checked_sub(2 * reach + 1)) {
            window.remove(place(&window, leaving));
        }
        if newest >= reach {
            medians.push(window.get(window.len() / 2).copied().unwrap_or(f32::NAN));
        }
    }
    medians
}

/// Takes off the line through the levels, and turns gaps into zeros.
fn subtract(values: &mut [f32], levels: &[f32], layout: &Layout) {
    let mut from = 0;
    for block in 0..=levels.len() {
        let to =
            if block < levels.len() { layout.sample_at(block as f64 + 0.5) } else { values.len() };
        let (start, end) = (levels[block.saturating_sub(1)], levels[block.min(levels.len() - 1)]);
        let slope = (end - start) / (to - from) as f32;
        for (value, step) in values[from..to].iter_mut().zip(0_i32..) {
            let distance = *value - start - slope * step as f32;
            *value = if distance.is_nan() { 0.0 } else { distance };
        }
        from = to;
    }
}
