//! The exact figures of some rows.

use super::blocks;
use super::measure::{LEFT_OUT, Measure};
use crate::parallel;
use crate::stats::moments::Moments;
use crate::stats::order::quantiles;
use crate::table::Chunked;
use serde::Serialize;

/// In a summary every figure is weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Figures {
    pub rows: f64,
    pub mean: f64,
    pub deviation: f64,
    pub min: f64,
    pub median: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
    pub total: f64,
}

impl Figures {
    /// `weights` is empty, or holds one for each value.
    fn new(values: &mut [f64], weights: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::default() };
        // Taken about the first value, so that a large offset does not swallow the variance.
        let (mut moments, mut min, mut max) = (Moments::default(), first, first);
        for (at, &value) in values.iter().enumerate() {
            moments.add(value - first, weights.get(at).copied().unwrap_or(1.0));
            min = if value < min { value } else { min };
            max = if value > max { value } else { max };
        }
        let [median, p95, p99] =
            quantiles(values, weights, [0.5, 0.95, 0.99]).map(|quantile| quantile.unwrap_or(first));
        let (rows, mean) = (moments.count, first + moments.mean().unwrap_or(0.0));
        let deviation = moments.variance().unwrap_or(0.0).sqrt();
        Self { rows, mean, deviation, min, median, p95, p99, max, total: mean * rows }
    }

    pub(in crate::analysis) fn of(measure: &Measure, rows: &[u32]) -> Self {
        let rows = rows.iter().map(|&row| row as usize).filter(|&row| measure.takes_part(row));
        let mut values: Vec<f64> = rows.clone().map(|row| measure.values.get(row)).collect();
        let weights = measure
            .table
            .weights
            .iter()
            .flat_map(|weights| rows.clone().map(|row| weights.get(row)));
        Self::new(&mut values, &weights.collect::<Vec<_>>())
    }

    /// The figures of each of `count` groups, given the group of every row.
    pub(in crate::analysis) fn by_group<G: Copy + Into<usize>>(
        measure: &Measure,
        groups: &[G],
        count: usize,
    ) -> Vec<Self> {
        let mut sizes = vec![0; count];
        blocks(groups.len()).for_each(|block| count_groups(&groups[block], &mut sizes));
        let deal_out = |column: &Chunked<f64>| {
            let mut parts: Vec<Vec<f64>> =
                sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
            for block in blocks(groups.len()) {
                deal(
                    column.block(&block),
                    &groups[block.clone()],
                    &measure.levels[block],
                    &mut parts,
                );
            }
            parts
        };
        let weights =
            measure.table.weights.as_ref().map_or_else(|| vec![Vec::new(); count], deal_out);
        parallel::map(
            deal_out(&measure.values).into_iter().zip(weights),
            |(mut values, weights)| Self::new(&mut values, &weights),
        )
    }
}

#[inline(never)]
fn count_groups<G: Copy + Into<usize>>(groups: &[G], sizes: &mut [usize]) {
    groups.iter().for_each(|&group| sizes[group.into()] += 1);
}

#[inline(never)]
fn deal<G: Copy + Into<usize>>(
    values: &[f64],
    groups: &[G],
    levels: &[u16],
    parts: &mut [Vec<f64>],
) {
    for ((&value, &group), &level) in values.iter().zip(groups).zip(levels) {
        if level != LEFT_OUT {
            parts[group.into()].push(value);
        }
    }
}
