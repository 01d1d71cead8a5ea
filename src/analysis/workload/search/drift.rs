//! What all rows of a stretch of time share. Without taking it out, whatever is commoner in a slow
//! hour would be blamed for that hour.

use super::groups::{Groups, IDLE};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::analysis::workload::spread_rows;
use crate::stats::order::median;
use wide::f32x4;

const FEWEST_ROWS_PER_SLOT: usize = 512;
const MOST_SLOTS: usize = 512;
const SAMPLE_PER_SLOT: usize = 200;
const STEPS: usize = 6;
/// No row moves a level by more than this in one step (Huber's estimate).
const CLIP: f32 = LEVELS_PER_UNIT as f32;

pub struct Drift {
    /// A power of two, so that a row's slot is a shift away.
    pub rows_per_slot: usize,
    /// In levels, about zero.
    pub of_slot: Vec<i32>,
}

struct Point {
    group: usize,
    weight: f32,
    residual: f32,
}

impl Point {
    /// In a browser, only vectors are clipped without a branch.
    #[inline(always)]
    fn pull(&self) -> f32 {
        let clipped = f32x4::splat(self.residual).fast_min(CLIP.into()).fast_max((-CLIP).into());
        self.weight * clipped.to_array()[0]
    }
}

impl Drift {
    pub fn none(rows: usize) -> Self {
        let rows_per_slot = rows.div_ceil(MOST_SLOTS).max(FEWEST_ROWS_PER_SLOT).next_power_of_two();
        Self { rows_per_slot, of_slot: vec![0; rows.div_ceil(rows_per_slot)] }
    }

    #[inline]
    pub fn at(&self, row: usize) -> i32 {
        self.of_slot[self.slot(row)]
    }

    #[inline]
    fn slot(&self, row: usize) -> usize {
        row >> self.rows_per_slot.trailing_zeros()
    }

    pub fn fit(measure: &Measure, groups: &Groups) -> Self {
        let (rows, mut drift) = (measure.table.rows, Self::none(measure.table.rows));
        // A last slot with few rows would follow their noise, so it goes with the one before.
        let slots = ((rows + drift.rows_per_slot / 2) / drift.rows_per_slot).max(1);
        let mut sample: Vec<_> = (0..slots).map(|_| Vec::with_capacity(SAMPLE_PER_SLOT)).collect();
        for row in spread_rows(rows, SAMPLE_PER_SLOT * slots) {
            let (group, weight) = (groups.of_row[row], measure.table.weight(row) as f32);
            if group != IDLE {
                let point =
                    Point { group: group.into(), weight, residual: measure.levels[row].into() };
                sample[drift.slot(row).min(slots - 1)].push(point);
            }
        }
        let levels = levels(&mut sample, groups.count());
        let usual = median(&mut levels.clone()).unwrap_or(0.0);
        drift.of_slot.iter_mut().enumerate().for_each(|(slot, level)| {
            *level = (levels[slot.min(slots - 1)] - usual).round() as i32
        });
        drift
    }
}

/// Fits a level for each slot and for each group in turns, and returns those of the slots.
fn levels(slots: &mut [Vec<Point>], groups: usize) -> Vec<f64> {
    let (mut weights, mut sums) = (vec![f32::MIN_POSITIVE; groups], vec![0.0; groups]);
    for slot in slots.iter_mut() {
        balance(slot, groups);
        for point in slot {
            weights[point.group] += point.weight;
            sums[point.group] += point.weight * point.residual;
        }
    }
    let mut levels = vec![0.0; slots.len()];
    for _ in 0..STEPS {
        let means: Vec<f32> = sums.iter().zip(&weights).map(|(sum, weight)| sum / weight).collect();
        sums.fill(0.0);
        for (slot, level) in slots.iter_mut().zip(&mut levels) {
            *level += f64::from(step(slot, &means, &mut sums));
        }
    }
    levels
}

/// Makes a slot's large groups count for less than their rows, so that neither one busy route nor one
/// client's burst passes for everything.
#[inline(never)]
fn balance(slot: &mut [Point], groups: usize) {
    let mut sizes = vec![0.0; groups];
    slot.iter().for_each(|point| sizes[point.group] += point.weight);
    let small = slot.iter().map(|point| point.weight).sum::<f32>() / 30.0;
    for point in slot {
        let size = sizes[point.group];
        point.weight /= if size > small { size } else { small }.sqrt();
    }
}

/// Takes the groups' `means` out of a slot's points, and then the slot's own, which it returns. What is
/// left is added to the groups' `sums`.
#[inline(never)]
fn step(slot: &mut [Point], means: &[f32], sums: &mut [f32]) -> f32 {
    let (mut sum, mut weight) = (0.0, f32::MIN_POSITIVE);
    for point in slot.iter_mut() {
        point.residual -= means[point.group];
        (sum, weight) = (sum + point.pull(), weight + point.weight);
    }
    let mean = sum / weight;
    for point in slot {
        point.residual -= mean;
        sums[point.group] += point.pull();
    }
    mean
}
