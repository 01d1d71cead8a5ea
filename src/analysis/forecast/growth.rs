//! Steady growth or decline at the end of a series, and when it would reach a threshold.

use super::models::{LATEST, SAMPLED, end_of_data, latest, level_of, tail};
use super::pace::{FEWEST_BLOCKS, Pace, STOPPED};
use super::turn::Turn;
use crate::stats::{order, spikes};
use crate::table::{Grid, Timestamp};

/// A stretch is judged by the steps between this many block medians.
const BLOCKS: usize = 12;
/// A series that has come back this often is expected to again.
const ROUTINE: usize = 2;
/// Over a shorter time, caches fill and jobs start without it meaning anything.
pub const SHORTEST_SEEN: i64 = Timestamp::HOUR;
/// A lull of under one part in this many of the growth before it is only a pause.
const PAUSE: usize = 50;
/// A growth vouches for what follows a turn if it lasted this many times as long.
const VOUCHES: usize = 4;
/// A growth is traced back through at most this many jumps and changes of pace.
const MOST_TURNS: usize = 3;

#[derive(Clone, Copy)]
pub struct Growth {
    /// The level at the last sample; with a cycle, that of its peaks (for a decline, its troughs).
    pub level: f64,
    /// The samples that may pass between that level's crossing and the next peak.
    wait: f64,
    /// The change in a sample, at the last one.
    pub slope: f64,
    /// The share by which the slope could well be off.
    pub doubt: f64,
    /// The rate at which the slope shrinks in a sample; zero unless the series is levelling off.
    pub fading: f64,
    /// How many of the last samples it was seen in.
    pub samples: usize,
    /// How many of those have followed the last jump.
    pub unbroken: usize,
    /// How far it has come, at this pace and at the one before.
    pub covered: f64,
    pub p_value: f64,
}

/// The last value, unless that is a spike.
pub fn current(values: &[f64]) -> Option<f64> {
    let end = end_of_data(values)?;
    spikes::without_spikes(tail(&values[..end], SAMPLED)).pop()
}

impl Growth {
    /// The growth that the series is in now, from where it stands now.
    pub fn of(grid: &Grid, values: &[f64], cycle: Option<usize>) -> Option<Self> {
        let hour = grid.start.map_or(0, |_| SHORTEST_SEEN / grid.step.max(1)) as usize;
        let shortest = hour.min(values.len() / BLOCKS).max(BLOCKS);
        Self::since(values, 0, cycle, shortest, MOST_TURNS)?.placed(values, cycle)
    }

    /// A growth outlives a jump or a pause, but gives way to a new pace of `shortest` samples.
    fn since(
        values: &[f64],
        from: usize,
        cycle: Option<usize>,
        shortest: usize,
        turns: usize,
    ) -> Option<Self> {
        let Some(turn) = (turns > 0).then(|| Turn::latest(&values[from..])).flatten() else {
            return Self::steady(values, from, cycle);
        };
        let (at, unbroken) = (values.len() - turn.samples, turn.samples);
        let after = || {
            let cycle = cycle.filter(|cycle| 2 * cycle <= unbroken);
            Self::since(values, at, cycle, shortest, turns - 1)
                .filter(|after| after.samples >= shortest)
        };
        let Some(before) = Self::since(&values[..at], from, cycle, shortest, turns - 1) else {
            return after();
        };
        let carried = (before.samples >= VOUCHES * unbroken).then_some(Self {
            samples: before.samples + unbroken,
            unbroken,
            ..before
        });
        let pace = turn.slope / before.slope;
        let is_a_pause = pace < 1.0 && unbroken < before.samples / PAUSE;
        if carried.is_some() && (turn.is_jump || is_a_pause) {
            return carried;
        }
        let continued = |after: Self| {
            let earlier = if after.slope * before.slope > 0.0 { before.covered } else { 0.0 };
            Self { covered: after.covered + earlier, ..after }
        };
        after().map(continued).or(carried.filter(|_| pace >= STOPPED))
    }

    /// The longest of the samples after `from`, their last half, quarter and eighth that is steady.
    /// Blocks are whole cycles where there are enough, so that a cycle is not taken for growth.
    fn steady(values: &[f64], from: usize, cycle: Option<usize>) -> Option<Self> {
        [1, 2, 4, 8].into_iter().find_map(|part| {
            let length = (values.len() - from) / part;
            let width = match cycle {
                Some(cycle) if length / FEWEST_BLOCKS >= cycle => {
                    (length / cycle).div_ceil(2 * BLOCKS) * cycle
                }
                Some(cycle) if length < cycle => return None,
                _ => (length / BLOCKS).max(1),
            };
            let growth = Self::in_blocks(tail(values, length / width * width), width)?;
            (!growth.repeats_the_past(values)).then_some(growth)
        })
    }

    /// Whether the series has gone this far and come back before, as a disk does that is emptied every night.
    fn repeats_the_past(&self, values: &[f64]) -> bool {
        let rise = self.covered.copysign(self.slope);
        let blocks = values[..values.len() - self.samples].chunks(self.samples.div_ceil(BLOCKS));
        // 0 where the growth began, and 1 where it is now.
        let progress = blocks.map(|block| 1.0 + (level_of(block) - self.level) / rise);
        let (mut is_far, mut returns) = (false, 0);
        for share in progress.filter(|share| !share.is_nan()).chain([0.0]) {
            returns += usize::from(is_far && share < 0.3);
            is_far = share > 0.8 || (is_far && share >= 0.3);
        }
        returns >= ROUTINE
    }

    fn in_blocks(values: &[f64], width: usize) -> Option<Self> {
        let levels: Vec<f64> = values.chunks(width).map(level_of).collect();
        let Pace { step, doubt, fading, blocks, p_value } = Pace::of(&levels)?;
        let (least, most) = spikes::extent(tail(&levels, blocks));
        Some(Self {
            level: levels.last()? + step / 2.0,
            wait: 0.0,
            slope: step / width as f64,
            doubt,
            fading: fading / width as f64,
            samples: blocks * width,
            unbroken: blocks * width,
            covered: most - least + step.abs(),
            p_value,
        })
    }

    /// Takes the level from the latest samples, and adds how far the peaks of a cycle usually stand
    /// above this point of it.
    fn placed(self, values: &[f64], cycle: Option<usize>) -> Option<Self> {
        let end = end_of_data(values)?;
        let cycle = cycle.filter(|cycle| 2 * cycle <= self.samples);
        let length = cycle.map_or(LATEST, |cycle| (FEWEST_BLOCKS * cycle).min(self.samples));
        // Without the growth, and with a decline turned over.
        let sign = self.slope.signum();
        let level = |t: usize| sign * (values[t] + self.slope * (values.len() - 1 - t) as f64);
        let flat: Vec<f64> = (end.saturating_sub(length)..end).map(level).collect();
        let (mut rises, mut swings) = (Vec::new(), Vec::new());
        for turn in cycle.into_iter().flat_map(|cycle| flat.rchunks_exact(cycle)) {
            let blocks = turn.chunks(turn.len().div_ceil(2 * BLOCKS));
            let (trough, peak) = spikes::extent(&blocks.map(level_of).collect::<Vec<_>>());
            if let Some(last) = latest(turn) {
                rises.push(peak - last);
                swings.push(peak - trough);
            }
        }
        let [rise, swing] = [rises, swings].map(|mut all| order::median(&mut all).unwrap_or(0.0));
        let wait = (swing / self.slope.abs()).min(cycle.unwrap_or(0) as f64);
        Some(Self { level: sign * (latest(&flat)? + rise), wait, ..self })
    }

    /// Bends a straight forecast where the growth levels off, and widens its band to the slope's doubt.
    pub fn shape(&self, ahead: &mut [f64], band: &mut [(f64, f64)]) {
        for (step, (value, (low, high))) in (1..).map(f64::from).zip(ahead.iter_mut().zip(band)) {
            let faded = -(-self.fading * step).exp_m1() / self.fading;
            let rise = self.slope * if self.fading > 0.0 { faded } else { step };
            *value += rise - self.slope * step;
            let doubt = self.doubt * rise.abs();
            (*low, *high) = (low.min(-doubt), high.max(doubt));
        }
    }

    /// The samples until `threshold` at the earliest, most likely and latest, if it lies ahead and
    /// before the growth levels off. The latest is missing where it may level off first.
    pub fn samples_until(&self, threshold: f64) -> Option<(f64, [Option<f64>; 2])> {
        let until = |share: f64| {
            let straight = (threshold - self.level) / (self.slope * share);
            let faded = -(-self.fading * straight).ln_1p() / self.fading;
            Some(if self.fading > 0.0 { faded } else { straight })
                .filter(|samples| samples.is_finite() && *samples > 0.0)
        };
        let latest = until(1.0 - self.doubt).map(|latest| latest + self.wait);
        Some((until(1.0 + self.doubt)?, [Some(until(1.0)?), latest]))
    }
}
