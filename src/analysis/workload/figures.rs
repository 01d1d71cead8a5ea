//! The exact figures of some rows.

use super::blocks;
use super::measure::{LEFT_OUT, Measure};
use crate::parallel;
use crate::stats::moments::Moments;
use crate::stats::order::{position, quantiles, ranked_at};
use serde::Serialize;
use std::ops::Range;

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

const SHARES: [f64; 3] = [0.5, 0.95, 0.99];
/// The top bits of a number tell its size to a sixteenth, and this many such bins are told apart.
const DROPPED_BITS: u32 = 48;
const BINS: usize = 512;

impl Figures {
    pub(in crate::analysis) fn of(measure: &Measure, rows: &[u32]) -> Self {
        let rows = rows.iter().map(|&row| row as usize).filter(|&row| measure.takes_part(row));
        let mut values: Vec<f64> = rows.clone().map(|row| measure.values.get(row)).collect();
        let weights = measure.table.weights.iter();
        let weights: Vec<f64> =
            weights.flat_map(|weights| rows.clone().map(|row| weights.get(row))).collect();
        let mut sums = Sums::about(values.first().copied().unwrap_or(0.0));
        for (at, &value) in values.iter().enumerate() {
            sums.add(value, weights.get(at).copied().unwrap_or(1.0));
        }
        sums.with(quantiles(&mut values, &weights, SHARES))
    }

    /// The figures of each of `count` groups, given the group of every row.
    pub(in crate::analysis) fn by_group<G: Copy + Into<usize>>(
        measure: &Measure,
        groups: &[G],
        count: usize,
    ) -> Vec<Self> {
        if measure.table.weights.is_some() {
            let mut rows = vec![Vec::new(); count];
            (0..).zip(groups).for_each(|(row, &group)| rows[group.into()].push(row));
            return parallel::map(&rows, |rows| Self::of(measure, rows));
        }
        let median = measure.scale.written(measure.histogram.quantile(0.5));
        let lowest = ((median.to_bits() as i64 >> DROPPED_BITS) - BINS as i64 / 2).max(0);
        let mut parts = vec![Part::about(median); count];
        let rows = |block: Range<usize>| {
            let rows = measure.values.block(&block).iter().zip(&groups[block.clone()]);
            let rows = rows.zip(&measure.levels[block]).filter(|(_, level)| **level != LEFT_OUT);
            rows.map(move |((&value, &group), _)| {
                let bin = (value.to_bits() as i64 >> DROPPED_BITS) - lowest;
                (group.into(), value, bin.clamp(0, BINS as i64 - 1) as usize)
            })
        };
        blocks(groups.len()).for_each(|block| tally(rows(block), &mut parts));
        let positions: Vec<_> = parts.iter_mut().map(Part::keep_telling_bins).collect();
        blocks(groups.len()).for_each(|block| gather(rows(block), &mut parts));
        let figures = parts.into_iter().zip(positions).map(|(mut part, positions)| {
            let mut settled = 0;
            part.sums.with(positions.map(|at| Some(ranked_at(&mut part.values, at?, &mut settled))))
        });
        figures.collect()
    }
}

#[derive(Clone, Copy)]
struct Sums {
    /// Moments are taken about this, so that a large offset does not swallow the variance.
    origin: f64,
    moments: Moments,
    min: f64,
    max: f64,
}

impl Sums {
    fn about(origin: f64) -> Self {
        Self { origin, moments: Moments::default(), min: f64::INFINITY, max: f64::NEG_INFINITY }
    }

    #[inline(always)]
    fn add(&mut self, value: f64, weight: f64) {
        self.moments.add(value - self.origin, weight);
        if value < self.min {
            self.min = value;
        }
        if value > self.max {
            self.max = value;
        }
    }

    fn with(self, quantiles: [Option<f64>; 3]) -> Figures {
        let (Self { origin, moments, min, max }, [Some(median), Some(p95), Some(p99)]) =
            (self, quantiles)
        else {
            return Figures::default();
        };
        // Rounding must not give equal values another mean, or a spread.
        let (rows, mean) =
            (moments.count, (origin + moments.mean().unwrap_or(0.0)).max(min).min(max));
        let deviation = moments.variance().unwrap_or(0.0).sqrt().min(max - min);
        Figures { rows, mean, deviation, min, median, p95, p99, max, total: mean * rows }
    }
}

/// One group's values. They are counted in bins first, so that only those near a quantile are copied.
#[derive(Clone)]
struct Part {
    sums: Sums,
    sizes: [u32; BINS],
    values: Vec<f64>,
}

impl Part {
    fn about(origin: f64) -> Self {
        Self { sums: Sums::about(origin), sizes: [0; BINS], values: Vec::new() }
    }

    /// Empties the bins that no quantile touches, and gives the quantiles' positions in the others.
    fn keep_telling_bins(&mut self) -> [Option<f64>; 3] {
        let all = SHARES.map(|share| position(share, self.sums.moments.count as usize));
        let (mut kept, mut below) = (all, 0.0);
        for size in &mut self.sizes {
            let ranks = below..below + f64::from(*size);
            below = ranks.end;
            let touches = |at: &f64| ranks.contains(&at.floor()) || ranks.contains(&at.ceil());
            if !all.iter().flatten().any(touches) {
                let pairs = kept.iter_mut().flatten().zip(all.iter().flatten());
                pairs.filter(|(_, at)| **at >= below).for_each(|(at, _)| *at -= f64::from(*size));
                *size = 0;
            }
        }
        kept
    }
}

/// A row's group, value and bin.
type Binned = (usize, f64, usize);

#[inline(never)]
fn tally(rows: impl Iterator<Item = Binned>, parts: &mut [Part]) {
    for (group, value, bin) in rows {
        parts[group].sums.add(value, 1.0);
        parts[group].sizes[bin] += 1;
    }
}

#[inline(never)]
fn gather(rows: impl Iterator<Item = Binned>, parts: &mut [Part]) {
    for (group, value, bin) in rows {
        if parts[group].sizes[bin] > 0 {
            parts[group].values.push(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::workload::scatter;
    use crate::table::{Column, Table, Unit};

    #[test]
    fn groups_have_the_figures_of_their_rows() {
        let shapes: [fn(f64) -> f64; 4] = [
            |u| (80.0 * u - 40.0).exp(),
            |u| (9.0 * u).floor() - 4.0,
            |u| 1e9 + u,
            |u| (u - 0.2).sqrt(),
        ];
        let groups: Vec<u8> = (1..5000u32).map(|row| row.ilog(3) as u8).collect();
        for shape in shapes {
            let values = (0..groups.len()).map(|row| shape(scatter(row).into())).collect();
            let columns = vec![Column::measure("x", Unit::Plain, values)];
            let table = Table { rows: groups.len(), columns, ..Table::default() };
            let measure = Measure::choose(&table, Some("x")).unwrap().unwrap();
            for (group, found) in (0..).zip(Figures::by_group(&measure, &groups, 9)) {
                let own = Figures::of(&measure, &crate::table::rows_where(&[(&groups, group)]));
                let order = |of: Figures| [of.rows, of.min, of.median, of.p95, of.p99, of.max];
                assert_eq!(order(found), order(own));
                assert!((found.mean - own.mean).abs() <= 1e-9 * own.max.abs().max(1.0));
                assert!((found.deviation - own.deviation).abs() <= 1e-6 * own.deviation.max(1.0));
            }
        }
    }
}
