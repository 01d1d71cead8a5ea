//! What all rows of a stretch of time share. Without taking it out, whatever is commoner in a slow
//! hour would be blamed for that hour.

use super::groups::{Groups, IDLE};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::analysis::workload::spread_rows;
use crate::stats::order::median;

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
    slot: usize,
    group: usize,
    weight: f32,
    residual: f32,
}

impl Drift {
    pub fn none(rows: usize) -> Self {
        let rows_per_slot = rows.div_ceil(MOST_SLOTS).max(FEWEST_ROWS_PER_SLOT).next_power_of_two();
        Self { rows_per_slot, of_slot: vec![0; rows.div_ceil(rows_per_slot)] }
    }

    #[inline]
    pub fn at(&self, row: usize) -> i32 {
        self.of_slot[row >> self.rows_per_slot.trailing_zeros()]
    }

    /// Fits a level for each slot and for each group in turns.
    pub fn fit(measure: &Measure, groups: &Groups) -> Self {
        let (rows, mut drift) = (measure.table.rows, Self::none(measure.table.rows));
        // A last slot with few rows would follow their noise, so it goes with the one before.
        let slots = ((rows + drift.rows_per_slot / 2) / drift.rows_per_slot).max(1);
        let sample =
            spread_rows(rows, SAMPLE_PER_SLOT * slots).filter(|&row| groups.of_row[row] != IDLE);
        let mut points: Vec<Point> = sample
            .map(|row| Point {
                slot: (row / drift.rows_per_slot).min(slots - 1),
                group: groups.of_row[row] as usize,
                weight: measure.table.weight(row) as f32,
                residual: measure.levels[row].into(),
            })
            .collect();
        points.chunk_by_mut(|a, b| a.slot == b.slot).for_each(|slot| balance(slot, groups.count()));

        take_out(&mut points, groups.count(), f32::INFINITY, |point| point.group);
        let mut levels = vec![0.0; slots];
        for _ in 0..STEPS {
            let shifts = take_out(&mut points, slots, CLIP, |point| point.slot);
            levels.iter_mut().zip(shifts).for_each(|(level, shift)| *level += f64::from(shift));
            take_out(&mut points, groups.count(), CLIP, |point| point.group);
        }
        let usual = median(&mut levels.clone()).unwrap_or(0.0);
        drift.of_slot.iter_mut().enumerate().for_each(|(slot, level)| {
            *level = (levels[slot.min(slots - 1)] - usual).round() as i32
        });
        drift
    }
}

/// Makes a slot's large groups count for less than their rows, so that neither one busy route nor one
/// client's burst passes for everything.
fn balance(slot: &mut [Point], groups: usize) {
    let mut sizes = vec![0.0; groups];
    slot.iter().for_each(|point| sizes[point.group] += point.weight);
    let small = slot.iter().map(|point| point.weight).sum::<f32>() / 30.0;
    slot.iter_mut().for_each(|point| point.weight /= sizes[point.group].max(small).sqrt());
}

/// Subtracts each part's mean clipped residual from its points, and returns those means.
#[inline(never)]
fn take_out(
    points: &mut [Point],
    parts: usize,
    clip: f32,
    part: impl Fn(&Point) -> usize,
) -> Vec<f32> {
    let mut sums = vec![(0.0, f32::MIN_POSITIVE); parts];
    for point in points.iter() {
        let (sum, weight) = &mut sums[part(point)];
        (*sum, *weight) =
            (*sum + point.weight * point.residual.clamp(-clip, clip), *weight + point.weight);
    }
    let means: Vec<f32> = sums.into_iter().map(|(sum, weight)| sum / weight).collect();
    points.iter_mut().for_each(|point| point.residual -= means[part(point)]);
    means
}
