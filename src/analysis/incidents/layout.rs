//! The blocks and stretches that all the series of a grid are cut into.

use crate::analysis::weekend::Calendar;
use crate::stats::{distributions::normal_quantile, order, vector};
use crate::table::Grid;
use std::ops::Range;

/// A daily profile has a level for each half hour.
const LEVELS_A_DAY: usize = 48;
/// Without days, the grid is cut into this many blocks.
const BLOCKS: usize = 100;
/// A series' usual worst is the median of its worst in each of up to this many stretches.
const STRETCHES: usize = 12;
/// In a grid of one series, a lone spike is an incident from this many times the usual worst.
const GIANT: f32 = 30.0;

/// How a grid is cut into blocks, the same for all its series.
#[derive(Clone, Copy)]
pub struct Layout {
    samples: usize,
    width: f64,
    pub blocks_a_day: Option<usize>,
    /// In blocks.
    pub calendar: Option<Calendar>,
    shortest_stretch: usize,
    /// The distance, in standard deviations, that normal noise reaches nowhere in the grid.
    pub rare: f32,
    /// The multiple of its usual worst that even heavy-tailed noise seldom reaches in any series.
    pub giant: f32,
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
            calendar: Calendar::of(grid).zip(blocks_a_day).map(|(one, day)| one.counted_in(day)),
            shortest_stretch,
            rare,
            giant: GIANT * series.sqrt() as f32,
        }
    }

    /// Stretches that hold equal numbers of the `count` values, so that a gap is not taken for calm.
    pub fn stretches(&self, values: &[f64], count: usize) -> Vec<Range<usize>> {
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

    pub fn blocks(&self) -> usize {
        (self.samples as f64 / self.width) as usize
    }

    pub fn block_at(&self, sample: usize) -> usize {
        ((sample as f64 / self.width) as usize).min(self.blocks())
    }

    /// The sample at a place counted in blocks.
    pub fn sample_at(&self, blocks: f64) -> usize {
        ((blocks * self.width) as usize).min(self.samples)
    }
}

/// The median of a measure over the stretches that are not gap.
pub fn typical(values: &[f32], stretches: &[Range<usize>], measure: fn(&[f32]) -> f32) -> f32 {
    let measures = stretches.iter().map(|one| f64::from(measure(&values[one.clone()])));
    order::median(&mut measures.collect::<Vec<_>>()).unwrap_or(0.0) as f32
}

pub fn root_mean_square(values: &[f32]) -> f32 {
    (vector::energy(values) / values.len().max(1) as f64).sqrt() as f32
}
