//! Steady growth or decline at the end of a series, and when it would reach a threshold.

use crate::stats::{distributions::student_p_value, line::PairSums, moments::Moments, spikes};

/// A stretch is judged by the steps between this many block medians.
const BLOCKS: usize = 12;
const FEWEST_BLOCKS: usize = 5;
/// A random walk passes for steady growth this rarely, in each stretch tried.
const BY_CHANCE: f64 = 0.001;
/// Samples that a block's median is taken from.
const SAMPLED: usize = 97;

/// A step this many times the usual one, the other way, starts the growth afresh.
const RESET: f64 = 2.0;

/// A series that has come back this often is expected to again.
const ROUTINE: usize = 2;

pub struct Growth {
    /// The level at the last sample.
    pub level: f64,
    /// The change in a sample.
    pub slope: f64,
    /// The least and the most that the slope could well be, by size.
    pub slopes: (f64, f64),
    /// How many of the last samples it was seen in.
    pub samples: usize,
    pub p_value: f64,
}

impl Growth {
    /// The longest of the whole, the last half, quarter and eighth that grows or falls steadily.
    /// Blocks are whole cycles where there are enough, so that a cycle is not taken for growth.
    pub fn of(values: &[f64], cycle: Option<usize>) -> Option<Self> {
        [1, 2, 4, 8].into_iter().find_map(|part| {
            let length = values.len() / part;
            let width = match cycle {
                Some(cycle) if length / FEWEST_BLOCKS >= cycle => {
                    (length / cycle).div_ceil(2 * BLOCKS) * cycle
                }
                Some(cycle) if length < cycle => return None,
                _ => (length / BLOCKS).max(1),
            };
            let growth = Self::in_blocks(&values[values.len() - length / width * width..], width)?;
            (!growth.repeats_the_past(values)).then_some(growth)
        })
    }

    /// Whether the series has gone this far and come back before, as a disk does that is emptied every night.
    fn repeats_the_past(&self, values: &[f64]) -> bool {
        let rise = self.slope * self.samples as f64;
        let blocks = values[..values.len() - self.samples].chunks(self.samples.div_ceil(BLOCKS));
        // 0 where the growth began, and 1 where it is now.
        let progress = blocks.filter_map(|block| {
            Some(1.0 + (spikes::rough_median(block, SAMPLED)? - self.level) / rise)
        });
        let (mut is_far, mut returns) = (false, 0);
        for share in progress.chain([0.0]) {
            returns += usize::from(is_far && share < 0.3);
            is_far = share > 0.8 || (is_far && share >= 0.3);
        }
        returns >= ROUTINE
    }

    fn in_blocks(values: &[f64], width: usize) -> Option<Self> {
        let median = |block| spikes::rough_median(block, SAMPLED).unwrap_or(f64::NAN);
        let levels: Vec<f64> = values.chunks(width).map(median).collect();
        let levels = since_last_reset(&levels);
        let steps = Moments::of(levels.windows(2).map(|two| two[1] - two[0]));
        let (step, error) = (steps.mean()?, (steps.variance()? / steps.count).sqrt());
        let p_value = student_p_value(step / error.max(1e-9 * step.abs()), steps.count - 1.0);
        let last = *levels.last().filter(|last| last.is_finite())?;
        if steps.count + 1.0 < FEWEST_BLOCKS as f64 || p_value > BY_CHANCE {
            return None;
        }
        let slope_of_last = |blocks: usize| {
            let from_last = levels.iter().rev().take(blocks).enumerate();
            PairSums::of(from_last.map(|(back, level)| (-(back as f64), level - last))).slope()
        };
        let (recent, latest) = (slope_of_last(levels.len().div_ceil(2)), slope_of_last(3));
        // Growth that has already stopped leads nowhere.
        if recent / step < 0.4 || latest / step < 0.2 {
            return None;
        }
        let slope = (step + recent) / 2.0;
        let doubt =
            (2.0 * error / slope.abs()).max(((recent - step) / slope).abs()).clamp(0.05, 0.75);
        let slope = slope / width as f64;
        Some(Self {
            level: last + slope * (width - 1) as f64 / 2.0,
            slope,
            slopes: (slope * (1.0 - doubt), slope * (1.0 + doubt)),
            samples: levels.len() * width,
            p_value,
        })
    }

    /// The samples until `threshold` at the earliest, most likely and latest, if it lies ahead.
    pub fn samples_until(&self, threshold: f64) -> Option<[f64; 3]> {
        let until = [self.slopes.1, self.slope, self.slopes.0]
            .map(|slope| (threshold - self.level) / slope);
        (until[1] > 0.0).then_some(until)
    }
}

/// The levels after the last clean-up or restart: a step against the usual one, and far larger.
fn since_last_reset(levels: &[f64]) -> &[f64] {
    let steps: Vec<f64> = levels.windows(2).map(|two| two[1] - two[0]).collect();
    let usual = spikes::rough_median(&steps, SAMPLED).unwrap_or(0.0);
    &levels[steps.iter().rposition(|step| step / usual < -RESET).map_or(0, |at| at + 1)..]
}
