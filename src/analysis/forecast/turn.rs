//! A jump or a change of pace near the end of a series, too young for long blocks to show.

use super::models::{level_of, tail};
use crate::stats::{line::PairSums, order, spikes};

/// The finest blocks, whose medians pass over a single spike.
const FINEST: usize = 3;
/// With fewer blocks, too few steps show what is usual.
const FEWEST_BLOCKS: usize = 12;
/// The last steps may all belong to the turn, so they do not count as usual.
const IN_DOUBT: usize = 3;
/// A step that the series has made more often than this is one of its habits.
const RARE: usize = 2;
/// However even a series has been, a pace within this share of the usual one is the same.
const SAME_PACE: f64 = 0.25;

pub struct Turn {
    /// How many samples have followed it.
    pub samples: usize,
    /// Their change in a sample.
    pub slope: f64,
    /// How far the series moved at it.
    gap: f64,
    /// The series moved at once, and then went on as before.
    pub is_jump: bool,
}

impl Turn {
    /// Sets the last steps between blocks against the earlier ones, for blocks of doubling width.
    pub fn latest(values: &[f64]) -> Option<Self> {
        let (mut levels, mut width, mut widest) = (levels_back(values, FINEST), FINEST, None);
        let usual_gap = usual_steps(&levels);
        while levels.len() >= FEWEST_BLOCKS {
            let usual = usual_steps(&levels[IN_DOUBT..]);
            if levels.windows(2).take(IN_DOUBT).any(|two| is_outside(two[0] - two[1], usual)) {
                widest = Some(width);
            }
            levels = levels.chunks_exact(2).map(|two| (two[0] + two[1]) / 2.0).collect();
            width *= 2;
        }
        let turn = Self::within(values, widest? * FEWEST_BLOCKS / 2)?;
        // Of two jumps in a row, as when a file is written and then removed, the lines may find the first.
        let later = Self::within(values, turn.samples).filter(|later| later.samples >= FINEST);
        later.filter(|later| later.is_jump && is_outside(later.gap, usual_gap)).or(Some(turn))
    }

    /// Where two lines fit the last `reach` samples best.
    fn within(values: &[f64], reach: usize) -> Option<Self> {
        let calm = spikes::without_spikes(tail(values, reach));
        let centre = spikes::rough_median(&calm, FINEST)?;
        let points = calm.iter().rev().enumerate().map(|(back, y)| (-(back as f64), y - centre));
        let all = PairSums::of(points.clone());
        let tails = points.scan(PairSums::default(), |tail, point| {
            *tail = tail.with(PairSums::of([point]));
            Some(*tail)
        });
        let misfit = |part: PairSums| part.count * part.scatter();
        let (_, samples, after) = (1..reach.saturating_sub(FINEST))
            .zip(tails)
            .map(|(samples, tail)| (misfit(tail) + misfit(all.without(tail)), samples, tail))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (before, at) = (all.without(after), -(samples as f64));
        let gap = after.line()(at) - before.line()(at);
        let keeps_pace = || {
            let third = samples / 3;
            let (earlier, later) = values.split_at(values.len() - samples);
            let later = levels_back(later, third);
            !is_outside(later[0] - later[1], usual_steps(&levels_back(earlier, third)))
        };
        let is_jump = samples < 3 * FINEST
            || gap.abs() > ((after.slope() - before.slope()) * at).abs() && keeps_pace();
        Some(Self { samples, slope: after.slope(), gap, is_jump })
    }
}

/// The medians of whole blocks, the latest first.
fn levels_back(values: &[f64], width: usize) -> Vec<f64> {
    values.rchunks_exact(width).map(level_of).collect()
}

/// The range of the steps between `levels`, widened by as much again on each side.
fn usual_steps(levels: &[f64]) -> Option<(f64, f64)> {
    let mut steps = order::present(levels.windows(2).map(|two| two[0] - two[1]));
    let rare = RARE.min(steps.len() / 10) as f64 / steps.len().max(1) as f64;
    let (low, high) =
        (order::quantile(&mut steps, rare)?, order::quantile(&mut steps, 1.0 - rare)?);
    let margin = (high - low).max(SAME_PACE * high.abs());
    Some((low - margin, high + margin))
}

fn is_outside(step: f64, usual: Option<(f64, f64)>) -> bool {
    usual.is_some_and(|(low, high)| step < low || step > high)
}
