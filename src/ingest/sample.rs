//! A weighted sample of requests that keeps what an investigation needs.

use crate::table::{Chunked, Codes};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Values of a column with more than this many are not kinds of request.
pub const MOST_KINDS: usize = 2000;

/// What a sample is drawn from.
pub struct Population<'a> {
    pub rows: usize,
    /// Dimensions, each with its number of codes.
    pub kinds: Vec<(&'a Codes, usize)>,
    pub durations: Option<&'a Chunked<f64>>,
    pub weights: Option<&'a Chunked<f64>>,
}

impl Population<'_> {
    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights.get(row))
    }

    /// How much each row is wanted. A third of the whole goes to all rows alike, a third to
    /// duration, and a third equally to each value of each dimension, which favours rare kinds
    /// and failures.
    fn importance(&self) -> Vec<f32> {
        let total: f64 = (0..self.rows).map(|row| self.weight(row)).sum();
        let mut importance = vec![1.0; self.rows];
        for &(codes, size) in &self.kinds {
            let mut counts = vec![0.0; size];
            codes.for_each_block(|first, codes| {
                (first..)
                    .zip(codes)
                    .for_each(|(row, &code)| counts[code as usize] += self.weight(row))
            });
            let shares =
                (counts.iter().filter(|&&count| count > 0.0).count() * self.kinds.len()) as f64;
            let rarity: Vec<f32> =
                counts.iter().map(|count| (total / shares / count) as f32).collect();
            codes.for_each_block(|first, codes| {
                importance[first..]
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(wanted, &code)| *wanted += rarity[code as usize])
            });
        }
        if let Some(durations) = self.durations {
            let time: f64 = durations
                .iter()
                .enumerate()
                .map(|(row, duration)| duration.max(0.0) * self.weight(row))
                .sum();
            importance.iter_mut().zip(durations.iter()).for_each(|(wanted, duration)| {
                *wanted += (duration / time * total).max(0.0) as f32
            });
        }
        importance
            .iter_mut()
            .enumerate()
            .for_each(|(row, wanted)| *wanted = (*wanted * self.weight(row) as f32).min(1e30));
        importance
    }

    /// About `size` rows, in order, and their weights.
    ///
    /// Each row is drawn by itself with a chance in proportion to its importance, and weighs the
    /// inverse of that chance, so that weighted counts and sums are unbiased (Horvitz and
    /// Thompson 1952).
    pub fn sample(&self, size: usize, seed: u64) -> (Vec<u32>, Chunked<f64>) {
        let importance = self.importance();
        let expected = |scale: f64| {
            importance.iter().map(|&wanted| (f64::from(wanted) * scale).min(1.0)).sum::<f64>()
        };
        let mut scale =
            size as f64 / importance.iter().map(|&wanted| f64::from(wanted)).sum::<f64>();
        // Rows that are certain to be drawn leave some of their share to the others.
        for _ in 0..4 {
            scale *= size as f64 / expected(scale);
        }
        let (mut random, mut rows, mut weights) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new(), Chunked::default());
        for (row, &wanted) in importance.iter().enumerate() {
            let chance = if size >= self.rows { 1.0 } else { (f64::from(wanted) * scale).min(1.0) };
            if random.random::<f64>() < chance {
                rows.push(row as u32);
                weights.push(self.weight(row) / chance);
            }
        }
        (rows, weights)
    }
}
