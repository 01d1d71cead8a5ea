//! The indexes that compare subspaces: CoHiVa (Tosi, Casolari and Colajanni) and LoCo
//! (Papadimitriou, Sun and Yu 2006). `docs/series.md` says how each step of the paper is read.

use crate::stats::ranking::descending;
use nalgebra::{DMatrix, DVector};

/// The principal vectors are those that make up this share of the energy (section 3.2).
const ENERGY_KEPT: f64 = 0.9;
/// LoCo's authors keep four vectors.
const LOCO_VECTORS: usize = 4;
/// The shortest window that leaves enough rows for a rescaled range.
pub const SHORTEST_WINDOW: usize = 12;

/// A window of a series as its trajectory matrix: row `t` holds the samples from `t` on.
/// Only the products of its columns are kept, and they follow the window in O(columns²) a sample.
pub struct Trajectory<'a> {
    series: &'a [f64],
    start: usize,
    rows: usize,
    products: DMatrix<f64>,
    sums: DVector<f64>,
}

impl<'a> Trajectory<'a> {
    /// The first `window` samples, at least [`SHORTEST_WINDOW`], of a centred series without gaps.
    pub fn new(series: &'a [f64], window: usize) -> Self {
        let columns = (window / 5).clamp(4, 48);
        let (products, sums) = (DMatrix::zeros(columns, columns), DVector::zeros(columns));
        let mut trajectory = Self { series, start: 0, rows: window - columns + 1, products, sums };
        (0..trajectory.rows).for_each(|row| trajectory.count_row(row, 1.0));
        trajectory
    }

    pub fn slide_to(&mut self, start: usize) {
        for leaving in self.start..start {
            self.count_row(leaving, -1.0);
            self.count_row(leaving + self.rows, 1.0);
        }
        self.start = start;
    }

    fn count_row(&mut self, row: usize, weight: f64) {
        let row = DVector::from_column_slice(&self.series[row..row + self.sums.len()]);
        self.products.ger(weight, &row, &row, 1.0);
        self.sums.axpy(weight, &row, 1.0);
    }

    fn window(&self) -> &[f64] {
        &self.series[self.start..self.start + self.rows + self.sums.len() - 1]
    }

    fn mean(&self) -> f64 {
        self.window().iter().sum::<f64>() / self.window().len() as f64
    }

    /// The energies and lag-side vectors of the centred window, strongest first; none if it is flat.
    fn patterns(&self) -> Vec<(f64, DVector<f64>)> {
        if self.window().iter().all(|&value| value == self.window()[0]) {
            return Vec::new();
        }
        let (mean, columns) = (self.mean(), self.sums.len());
        let centred = DMatrix::from_fn(columns, columns, |i, j| {
            self.products[(i, j)] - mean * (self.sums[i] + self.sums[j] - mean * self.rows as f64)
        });
        let Some(eigen) = centred.try_symmetric_eigen(1e-14, 10_000) else { return Vec::new() };
        let vectors = eigen.eigenvectors.column_iter().map(|vector| vector.into_owned());
        let mut patterns: Vec<_> = eigen.eigenvalues.iter().copied().zip(vectors).collect();
        descending(&mut patterns, |one| one.0);
        patterns
    }

    /// The time-side principal vectors that are persistent (sections 3.1 to 3.3).
    fn trend_vectors(&self) -> Vec<DVector<f64>> {
        let patterns = self.patterns();
        let mut wanted = ENERGY_KEPT * patterns.iter().map(|pattern| pattern.0).sum::<f64>();
        let principal = patterns.iter().take_while(|(energy, _)| {
            wanted -= energy;
            wanted + energy > 0.0
        });
        let window = DVector::from_column_slice(self.window()).add_scalar(-self.mean());
        let time_side = |(_, lag_side): &(f64, DVector<f64>)| {
            let mut vector = DVector::zeros(self.rows);
            for (column, &weight) in lag_side.iter().enumerate() {
                vector.axpy(weight, &window.rows(column, self.rows), 1.0);
            }
            vector.normalize()
        };
        let limit = white_noise_range(self.rows);
        principal
            .map(time_side)
            .filter(|vector| rescaled_range(vector.as_slice()) > limit)
            .collect()
    }

    /// Equation 10: the mean length of each trend vector's projection on the other's subspace.
    pub fn cohiva(&self, other: &Self) -> f64 {
        let (ours, theirs) = (self.trend_vectors(), other.trend_vectors());
        let lengths = |vectors: &[DVector<f64>], onto: &[DVector<f64>]| -> f64 {
            vectors.iter().map(|vector| projected_length(vector, onto)).sum()
        };
        (lengths(&ours, &theirs) + lengths(&theirs, &ours))
            / (ours.len() + theirs.len()).max(1) as f64
    }

    /// The mean length of each first lag-side vector's projection on the other's first four.
    pub fn loco(&self, other: &Self) -> f64 {
        let [ours, theirs] = [self, other].map(|side| -> Vec<_> {
            side.patterns().into_iter().take(LOCO_VECTORS).map(|pattern| pattern.1).collect()
        });
        ours.first().zip(theirs.first()).map_or(0.0, |(our_first, their_first)| {
            (projected_length(our_first, &theirs) + projected_length(their_first, &ours)) / 2.0
        })
    }
}

fn projected_length(vector: &DVector<f64>, onto: &[DVector<f64>]) -> f64 {
    onto.iter().fold(0.0, |sum, axis| sum + axis.dot(vector).powi(2)).sqrt().min(1.0)
}

/// Hurst's R/S (equations 4 to 6). At one length, it orders vectors as their exponent does.
fn rescaled_range(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let (mut walk, mut low, mut high, mut squares) = (0.0, 0.0, 0.0, 0.0);
    for value in values {
        walk += value - mean;
        squares += (value - mean).powi(2);
        (low, high) = (f64::min(low, walk), f64::max(high, walk));
    }
    (high - low) / (squares / values.len() as f64).sqrt()
}

/// The 97.5% point of white noise's R/S: that of a Brownian bridge's range, less a fitted
/// allowance for discrete steps.
fn white_noise_range(length: usize) -> f64 {
    let root = (length as f64).sqrt();
    1.862 * root - 1.2 - 1.7 / root
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::made::Maker;

    #[test]
    fn the_white_noise_band_holds_at_every_length() {
        let mut maker = Maker::new(1);
        for length in [16, 64, 400] {
            let limit = white_noise_range(length);
            let above = (0..4000).filter(|_| rescaled_range(&maker.white(length)) > limit).count();
            assert!((65..140).contains(&above), "{above} of 4,000 at length {length}");
        }
    }

    #[test]
    fn sliding_gives_what_a_full_recomputation_gives() {
        let mut maker = Maker::new(2);
        let trend = maker.waves(500);
        let [a, b] = [0.2, 0.3].map(|noise| maker.noisy(&trend, noise));
        let [mut sliding_a, mut sliding_b] = [&a, &b].map(|series| Trajectory::new(series, 150));
        for start in [1, 2, 40, 350] {
            sliding_a.slide_to(start);
            sliding_b.slide_to(start);
            let [fresh_a, fresh_b] = [&a, &b].map(|series| Trajectory::new(&series[start..], 150));
            assert!((sliding_a.cohiva(&sliding_b) - fresh_a.cohiva(&fresh_b)).abs() < 1e-8);
            assert!((sliding_a.loco(&sliding_b) - fresh_a.loco(&fresh_b)).abs() < 1e-8);
            assert!(fresh_a.cohiva(&fresh_b) > 0.1);
        }
    }
}
