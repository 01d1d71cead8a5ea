//! Changes of level that lasted.

use super::layout::{Layout, root_mean_square, typical};
use super::levels::{Levels, SLOW_BLOCKS, median_of_five};
use crate::stats::{moments::Moments, spikes::rough_median, vector};
use std::ops::Range;

/// A jump is measured between the medians of this many blocks on each side, so spikes do not count.
const SIDE: usize = 5;
/// It must be this many times the series' usual largest jump, and its usual one.
const OVER_LARGEST: f32 = 4.0;
const OVER_USUAL: f32 = 7.0;
/// It must also be this many times the usual jump on each of its own sides.
const SETTLED: f64 = 5.0;
/// A lasting step counts from this share of the higher level.
const LARGE_STEP: f64 = 0.3;
/// It counts from this share if it is `CLEAR` standard deviations of the samples beside it.
const CLEAR_STEP: f64 = 0.15;
const CLEAR: f64 = 3.0;
const FEWEST_BESIDE: usize = 12;
/// A change is gradual if no one jump makes this share of it.
const AT_ONCE: f64 = 0.6;
/// A series that steps more often than this does so by nature.
const MOST_STEPS: usize = 3;

/// A change of level that lasted.
#[derive(Clone, Copy)]
pub struct Step {
    pub sample: usize,
    /// About where the next step is, or the end of the series.
    pub until: usize,
    /// Where a gradual change began and ended.
    pub gradual: Option<(usize, usize)>,
    /// The means since the last step and until the next or, on a side that drifts, beside the step.
    pub before: f64,
    pub after: f64,
}

/// The steps of more than `noticeable`, but for a return to the level before. `levels` are in units
/// of `scale`, and `stretches` in samples.
pub fn steps(
    values: &[f64],
    (levels, scale): (&Levels, f64),
    layout: &Layout,
    stretches: &[Range<usize>],
    noticeable: f64,
) -> Vec<Step> {
    let jumps = jumps(&levels.rest);
    let in_blocks = |one: &Range<usize>| layout.block_at(one.start)..layout.block_at(one.end);
    let stretches: Vec<_> = stretches.iter().map(in_blocks).collect();
    let least = (OVER_LARGEST * typical(&jumps, &stretches, vector::largest))
        .max(OVER_USUAL * typical(&jumps, &stretches, root_mean_square));
    let runs = lasting_runs(&jumps, &levels.slow, least);
    if runs.len() > MOST_STEPS {
        return Vec::new();
    }
    let least = noticeable.max(f64::from(least) * scale);
    let edge = |block: usize| layout.sample_at(block as f64);
    let level = |samples: Range<usize>| rough_median(values.get(samples)?, 99);
    let place = |run: &Range<usize>| {
        let near = edge(run.start - 1)..edge(run.end);
        let before = level(edge(run.start.saturating_sub(SIDE))..near.start)?;
        let after = level(near.end..edge(run.end + SIDE - 1))?;
        let sample = near.start + last_nearer(&values[near], before, after);
        let largest = scale * f64::from(vector::largest(&jumps[run.clone()]));
        let end = if run.end + SIDE > jumps.len() { values.len() } else { edge(run.end - 2) };
        let gradual = (run.len() > SIDE && largest < AT_ONCE * (after - before).abs())
            .then(|| (edge(run.start + 2), end));
        // A series that begins on a ramp has no level to have left.
        (gradual.is_none() || run.start > SIDE).then_some(Step {
            sample,
            until: values.len(),
            gradual,
            before,
            after,
        })
    };
    let places: Vec<Step> = runs.iter().filter_map(place).collect();
    let lasting = |(at, jump): (usize, &Step)| {
        let since = places[..at].last().map_or(0, |last| last.sample);
        let until = places.get(at + 1).map_or(values.len(), |next| next.sample);
        let height = jump.after - jump.before;
        let stays = (level(jump.sample..until)? - jump.after).abs() < LARGE_STEP * height.abs();
        // A cycle's peak or an excursion just before makes a step that the whole sides lack.
        let mean = |side| Moments::of(values.get::<Range<usize>>(side)?.iter().copied()).mean();
        let (before, after) = (mean(since..jump.sample)?, mean(jump.sample..until)?);
        let kept = height.abs().min(height.signum() * (after - before));
        let [(before, noise_before), (after, noise_after)] =
            beside(values, jump, edge(SIDE - 1).max(FEWEST_BESIDE), [before, after]);
        let is_clear = kept > CLEAR * noise_before.max(noise_after);
        let share = if is_clear { CLEAR_STEP } else { LARGE_STEP };
        let large = kept > least.max(share * before.abs().max(after.abs()));
        // A series that wanders further the higher it is must have settled on both sides.
        let is_settled = |side: &Range<usize>| {
            let blocks = in_blocks(side);
            let inner = jumps.get(blocks.start + SIDE..blocks.end.saturating_sub(SIDE));
            inner
                .filter(|inner| inner.len() >= SIDE)
                .is_some_and(|inner| kept > SETTLED * scale * f64::from(root_mean_square(inner)))
        };
        let goes_on = jump.gradual.is_some_and(|(_, end)| end == values.len());
        let holds = goes_on || stays && is_settled(&(jump.sample..until));
        (large && holds && is_settled(&(since..jump.sample))).then_some(Step {
            until,
            before,
            after,
            ..*jump
        })
    };
    let mut steps: Vec<Step> = places.iter().enumerate().filter_map(lasting).collect();
    steps.dedup_by(|later, earlier| {
        let height = (earlier.after - earlier.before).abs();
        later.sample == earlier.until && (later.after - earlier.before).abs() < LARGE_STEP * height
    });
    steps
}

/// For each side, the level to tell and the standard deviation of the `width` samples by the step.
/// The level is the whole side's mean, unless the series was clearly elsewhere by then.
fn beside(values: &[f64], step: &Step, width: usize, means: [f64; 2]) -> [(f64, f64); 2] {
    let (start, end) = step.gradual.unwrap_or((step.sample, step.sample));
    let sides = [
        (start.saturating_sub(width)..start, means[0]),
        (end.min(values.len() - 1)..values.len().min(end + width), means[1]),
    ];
    sides.map(|(side, mean)| {
        let near = Moments::of(values[side.clone()].iter().copied());
        let noise = near.variance().unwrap_or(0.0).sqrt();
        let drifted = step.gradual.is_some()
            || near.mean().is_some_and(|level| (level - mean).abs() > 2.0 * noise);
        (rough_median(&values[side], 99).filter(|_| drifted).unwrap_or(mean), noise)
    })
}

/// At the start of each block, the median of the next few less that of the last few.
fn jumps(rest: &[f32]) -> Vec<f32> {
    let medians: Vec<f32> = rest.array_windows().map(|&five| median_of_five(five)).collect();
    let mut jumps = vec![0.0; rest.len()];
    for (jump, sides) in jumps.iter_mut().skip(SIDE).zip(medians.windows(SIDE + 1)) {
        *jump = sides[SIDE] - sides[0];
    }
    vector::zero_gaps(&mut jumps);
    jumps
}

/// The runs of blocks at which the series jumps by more than `least`, and its slow level follows.
fn lasting_runs(jumps: &[f32], slow: &[f32], least: f32) -> Vec<Range<usize>> {
    let lasts = |&at: &usize| {
        let reach = SLOW_BLOCKS / 2;
        let followed = || slow[(at + reach).min(slow.len() - 1)] - slow[at.saturating_sub(reach)];
        jumps[at].abs() > least && followed() / jumps[at] > 0.5
    };
    let blocks: Vec<usize> = (0..jumps.len()).filter(lasts).collect();
    let runs = blocks.chunk_by(|a, b| b - a <= 2 && jumps[*a] * jumps[*b] > 0.0);
    runs.map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

/// The cut that best parts the values nearer to `before` from those nearer to `after`.
fn last_nearer(values: &[f64], before: f64, after: f64) -> usize {
    let (mut lead, mut best) = (0, (0, 0));
    for (at, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        lead += if (value - before).abs() < (value - after).abs() { 1 } else { -1 };
        best = best.max((lead, at + 1));
    }
    best.1
}
