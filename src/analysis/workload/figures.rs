//! The exact figures of some rows.

use super::measure::Measure;
use super::{BLOCK, blocks, eight};
use crate::parallel;
use crate::stats::moments::Moments;
use crate::stats::order::{position, quantiles, ranked_at};
use crate::table::Chunked;
use serde::Serialize;
use wide::{bytemuck::cast, f64x2, i32x8};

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

/// The minimum and the maximum are quantiles too.
const SHARES: [f64; 5] = [0.0, 0.5, 0.95, 0.99, 1.0];
/// The top bits of a number tell its size to one part in 64, and this many such bins are told apart.
const DROPPED_BITS: u32 = 46;
const BINS: usize = 1024;

impl Figures {
    pub(in crate::analysis) fn of(measure: &Measure, rows: &[u32]) -> Self {
        let mut rows = rows.to_vec();
        rows.retain(|&row| measure.takes_part(row as usize));
        let gathered = |column: &Chunked<f64>| -> Vec<f64> {
            rows.iter().map(|&row| column.get(row as usize)).collect()
        };
        let mut values = gathered(&measure.values);
        let weights = measure.table.weights.as_ref().map_or(Vec::new(), gathered);
        let (origin, mut moments) = (values.first().copied().unwrap_or(0.0), Moments::default());
        for (at, &value) in values.iter().enumerate() {
            moments.add(value - origin, weights.get(at).copied().unwrap_or(1.0));
        }
        Self::new(origin, moments, quantiles(&mut values, &weights, SHARES))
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
        let mut parts = Parts::about(measure.scale.written(measure.histogram.quantile(0.5)), count);
        let mut places = vec![0; BLOCK];
        for block in blocks(groups.len()) {
            let (values, groups) = (measure.values.block(&block), &groups[block]);
            parts.place(values, groups, &mut places);
            parts.tally(values, &places);
        }
        let found: Vec<_> = (0..count)
            .map(|group| (parts.moments(group), parts.keep_telling_bins(group)))
            .collect();
        let mut values = vec![Vec::new(); count];
        for block in blocks(groups.len()) {
            let (own, groups) = (measure.values.block(&block), &groups[block]);
            parts.place(own, groups, &mut places);
            parts.gather(own, &places, &mut values);
        }
        let figures = values.iter_mut().zip(found).map(|(values, (moments, positions))| {
            let mut settled = 0;
            let quantiles = positions.map(|at| Some(ranked_at(values, at?, &mut settled)));
            Self::new(parts.origin, moments, quantiles)
        });
        figures.collect()
    }

    /// The moments are taken about `origin`, so that a large offset does not swallow the variance.
    fn new(origin: f64, moments: Moments, quantiles: [Option<f64>; 5]) -> Self {
        let [Some(min), Some(median), Some(p95), Some(p99), Some(max)] = quantiles else {
            return Self::default();
        };
        // Rounding must not give equal values another mean, or a spread.
        let (rows, mean) =
            (moments.count, (origin + moments.mean().unwrap_or(0.0)).max(min).min(max));
        let deviation = moments.variance().unwrap_or(0.0).sqrt().min(max - min);
        Self { rows, mean, deviation, min, median, p95, p99, max, total: mean * rows }
    }
}

/// The values of some groups. They are counted in bins first, so that only those near a quantile are copied.
struct Parts {
    origin: f64,
    /// The top bits of the first bin's values.
    lowest: i32,
    /// Of the values and of their squares. Neighbours use different ones, as they often have the same
    /// group and would wait for each other.
    sums: Vec<[f64x2; 4]>,
    /// [`BINS`] for each group.
    sizes: Vec<u32>,
}

impl Parts {
    fn about(origin: f64, groups: usize) -> Self {
        let lowest = (top_bits(origin) - BINS as i32 / 2).max(0);
        Self { origin, lowest, sums: vec![[f64x2::ZERO; 4]; groups], sizes: vec![0; groups * BINS] }
    }

    /// Each row's place among all groups' bins, or one beyond them if it has no value.
    #[inline(never)]
    fn place<G: Copy + Into<usize>>(&self, values: &[f64], groups: &[G], places: &mut [u32]) {
        let ((eights, rest), (targets, last_targets)) =
            (values.as_chunks::<8>(), places[..values.len()].as_chunks_mut::<8>());
        let (groups, last_groups) = groups.as_chunks::<8>();
        for ((places, values), groups) in targets.iter_mut().zip(eights).zip(groups) {
            *places = self.eight_places(values, eight(|lane| groups[lane].into() as i32));
        }
        for ((place, &value), &group) in last_targets.iter_mut().zip(rest).zip(last_groups) {
            *place = self.eight_places(&[value; 8], [group.into() as i32; 8])[0];
        }
    }

    #[inline(always)]
    fn eight_places(&self, values: &[f64; 8], groups: [i32; 8]) -> [u32; 8] {
        let bits = i32x8::from(eight(|lane| (values[lane].to_bits() >> 32) as i32));
        let (bits, endless) = (bits >> (DROPPED_BITS - 32), i32x8::splat(top_bits(f64::INFINITY)));
        let bins = (bits - self.lowest).max(i32x8::ZERO).min(i32x8::splat(BINS as i32 - 1));
        cast((i32x8::from(groups) * BINS as i32 + bins) | (bits & endless).simd_eq(endless))
    }

    #[inline(never)]
    fn tally(&mut self, values: &[f64], places: &[u32]) {
        let (origin, sums, sizes) = (self.origin, &mut self.sums[..], &mut self.sizes[..]);
        in_fours(
            values,
            places,
            #[inline(always)]
            |lane, value, place| {
                if let Some(size) = sizes.get_mut(place) {
                    *size += 1;
                    let shifted = value - origin;
                    sums[place / BINS][lane] += f64x2::from([shifted, shifted * shifted]);
                }
            },
        );
    }

    fn moments(&self, group: usize) -> Moments {
        let [sum, squares] = self.sums[group].iter().sum::<f64x2>().to_array();
        Moments {
            count: self.sizes[group * BINS..][..BINS].iter().sum::<u32>().into(),
            sum,
            squares,
        }
    }

    /// Empties the bins that no quantile touches, and gives the quantiles' positions in the others.
    fn keep_telling_bins(&mut self, group: usize) -> [Option<f64>; 5] {
        let sizes = &mut self.sizes[group * BINS..][..BINS];
        let count = sizes.iter().sum::<u32>() as usize;
        let all = SHARES.map(|share| position(share, count));
        let (mut kept, mut below) = (all, 0.0);
        for size in sizes.iter_mut().filter(|size| **size > 0) {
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

    #[inline(never)]
    fn gather(&self, values: &[f64], places: &[u32], kept: &mut [Vec<f64>]) {
        let sizes = &self.sizes[..];
        in_fours(
            values,
            places,
            #[inline(always)]
            |_, value, place| {
                if sizes.get(place).is_some_and(|&size| size > 0) {
                    kept[place / BINS].push(value);
                }
            },
        );
    }
}

/// Visits four rows a turn, since the page's build does not unroll loops of unknown length.
#[inline(always)]
fn in_fours(values: &[f64], places: &[u32], mut visit: impl FnMut(usize, f64, usize)) {
    let ((fours, rest), (of_fours, of_rest)) =
        (values.as_chunks::<4>(), places[..values.len()].as_chunks::<4>());
    for (values, places) in fours.iter().zip(of_fours) {
        for lane in 0..4 {
            visit(lane, values[lane], places[lane] as usize);
        }
    }
    rest.iter().zip(of_rest).for_each(|(&value, &place)| visit(0, value, place as usize));
}

#[inline(always)]
fn top_bits(value: f64) -> i32 {
    (value.to_bits() as i64 >> DROPPED_BITS) as i32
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
                let values = measure.values.iter().zip(&groups).filter(|row| *row.1 == group);
                let values = crate::stats::order::present(values.map(|row| row.0));
                let ends = [f64::min, f64::max].map(|end| values.iter().copied().reduce(end));
                assert_eq!([own.min, own.max], ends.map(Option::unwrap_or_default));
                assert!((found.mean - own.mean).abs() <= 1e-9 * own.max.abs().max(1.0));
                assert!((found.deviation - own.deviation).abs() <= 1e-6 * own.deviation.max(1.0));
            }
        }
    }
}
