//! Bins for showing a column's distribution.

use super::{Chunked, RowSet, Table};
use std::ops::Range;

/// Values that span less than this ratio are easier to read on a linear scale.
const LEAST_LOG_RATIO: f64 = 12.0;
/// The top bits of an `f32` are its logarithm to within 1%, so they index a table of bins.
const DROPPED_BITS: u32 = 17;

pub struct Bins {
    pub edges: Vec<f64>,
    /// On a log scale, the bin for each of those bit patterns.
    by_bits: Option<Vec<u8>>,
}

impl Bins {
    /// Up to `count` bins, 256 at most, over all the values. Zeros fall into the first bin of a log scale.
    pub fn covering(columns: &[&Chunked<f64>], count: usize) -> Option<Self> {
        let [low, least_positive, high] = columns
            .iter()
            .flat_map(|values| values.chunks())
            .map(extremes)
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2])])?;
        let share = |edge: usize| edge as f64 / count as f64;
        if low < 0.0 || high < LEAST_LOG_RATIO * least_positive {
            let width = if high > low { high - low } else { low.abs().max(1.0) };
            let edges = (0..=count).map(|edge| low + share(edge) * width).collect();
            return (low <= high).then_some(Self { edges, by_bits: None });
        }
        let low = least_positive.max(high * 1e-9) * if low == 0.0 { 0.4 } else { 1.0 };
        let mut edges: Vec<f64> =
            (0..=count).map(|edge| low * (high / low).powf(share(edge))).collect();
        // Bins narrower than the clock's step would be empty in turn, and look like modes.
        if columns
            .iter()
            .flat_map(|values| values.iter().take(1000))
            .all(|value| value.is_nan() || value.fract() == 0.0)
        {
            edges.iter_mut().for_each(|edge| *edge = (edge.round() - 0.5).max(0.25));
            edges[count] = high + 0.5;
            edges.dedup();
        }
        let count = edges.len() - 1;
        let middle =
            |bits: u32| f64::from(f32::from_bits(bits << DROPPED_BITS | 1 << (DROPPED_BITS - 1)));
        let bin = |bits| edges[1..count].partition_point(|&edge| edge <= middle(bits)) as u8;
        Some(Self { by_bits: Some((0..1 << (31 - DROPPED_BITS)).map(bin).collect()), edges })
    }

    pub fn is_log(&self) -> bool {
        self.by_bits.is_some()
    }

    /// The weight in each bin of these rows, or of those among them that are in `only`.
    pub fn totals(
        &self,
        table: &Table,
        values: &Chunked<f64>,
        rows: Range<usize>,
        only: Option<&RowSet>,
    ) -> Vec<f64> {
        let mut totals = vec![0.0; self.edges.len() - 1];
        for (first, values) in values.runs(rows) {
            self.add(
                &mut totals,
                values,
                only.map(|only| &only.0[first..]),
                table.weights.as_ref().map(|weights| (weights, first)),
            );
        }
        totals
    }

    #[inline(never)]
    fn add(
        &self,
        totals: &mut [f64],
        values: &[f64],
        kept: Option<&[bool]>,
        weights: Option<(&Chunked<f64>, usize)>,
    ) {
        let (last, low) = (totals.len() - 1, self.edges[0]);
        let per_unit = totals.len() as f64 / (self.edges[last + 1] - low);
        if let (Some(by_bits), None, None) = (&self.by_bits, kept, weights) {
            let mut counts = [0u32; 256];
            let present = values.iter().filter(|value| !value.is_nan());
            present.for_each(|&value| counts[log_bin(by_bits, value)] += 1);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += f64::from(count));
            return;
        }
        for (at, &value) in values.iter().enumerate() {
            if value.is_nan() || kept.is_some_and(|kept| !kept[at]) {
                continue;
            }
            let bin = match &self.by_bits {
                Some(by_bits) => log_bin(by_bits, value),
                None => (((value - low) * per_unit) as usize).min(last),
            };
            totals[bin] += weights.map_or(1.0, |(weights, first)| weights.get(first + at));
        }
    }
}

#[inline(always)]
fn log_bin(by_bits: &[u8], value: f64) -> usize {
    by_bits[((value as f32).abs().to_bits() >> DROPPED_BITS) as usize].into()
}

/// The lowest value, the lowest above zero and the highest.
#[inline(never)]
fn extremes(values: &[f64]) -> [f64; 3] {
    let mut found = [f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY];
    for &value in values {
        if value < found[1] || value > found[2] {
            found = [
                found[0].min(value),
                if value > 0.0 { found[1].min(value) } else { found[1] },
                found[2].max(value),
            ];
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(values: &[f64], count: usize) -> (bool, Vec<f64>) {
        let values: Chunked<f64> = values.iter().copied().collect();
        let bins = Bins::covering(&[&values], count).unwrap();
        (bins.is_log(), bins.totals(&Table::default(), &values, 0..values.len(), None))
    }

    #[test]
    fn every_value_is_in_one_bin() {
        assert_eq!(
            totals(&[1.0, 5.0, 50.0, f64::NAN, 500.0, 1000.0], 3),
            (true, vec![2.0, 1.0, 2.0])
        );
        assert_eq!(totals(&[0.0, 2.0, 100.0], 2), (true, vec![2.0, 1.0]));
        assert_eq!(totals(&[-1.0, 0.5, 3.0], 2), (false, vec![2.0, 1.0]));
        assert_eq!(totals(&[7.0, 7.0], 2), (false, vec![2.0, 0.0]));
        let whole: Vec<f64> = (1..=20).map(f64::from).collect();
        assert!(totals(&whole, 40).1.iter().all(|&total| total > 0.0));
        assert!(Bins::covering(&[&[f64::NAN].into_iter().collect()], 2).is_none());
    }
}
