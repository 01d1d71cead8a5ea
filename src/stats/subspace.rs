//! The indexes that compare subspaces: CoHiVa (Tosi, Casolari and Colajanni) and LoCo
//! (Papadimitriou, Sun and Yu 2006). `docs/series.md` says how each step of the paper is read.

use super::ranking::descending;
use nalgebra::{DMatrix, DVector, DVectorView};

/// The principal vectors are those that make up this share of the energy (section 3.2).
const ENERGY_KEPT: f64 = 0.9;
/// A vector is built only if its rough R/S is this share of the limit. Most are fast, and far below.
const WORTH_BUILDING: f64 = 0.5;
/// LoCo's authors keep four vectors.
const LOCO_VECTORS: usize = 4;
/// The shortest window that leaves enough rows for a rescaled range.
pub const SHORTEST_WINDOW: usize = 12;

/// A window of a series as its trajectory matrix: row `t` holds the samples from `t` on.
/// Only the products of its first column with each column are kept. They follow the window in
/// O(columns) a sample, and the other products follow from them, as each column is the last shifted.
pub struct Trajectory<'a> {
    series: &'a [f64],
    start: usize,
    rows: usize,
    with_first: Vec<f64>,
}

impl<'a> Trajectory<'a> {
    /// The first `window` samples, at least [`SHORTEST_WINDOW`], of a centred series without gaps.
    pub fn new(series: &'a [f64], window: usize) -> Self {
        let columns = (window / 5).clamp(4, 48);
        let rows = window - columns + 1;
        let mut trajectory = Self { series, start: 0, rows, with_first: vec![0.0; columns] };
        (0..rows).for_each(|row| trajectory.count_row(row, 1.0));
        trajectory
    }

    pub fn slide_to(&mut self, start: usize) {
        for leaving in self.start..start {
            self.count_row(leaving, -1.0);
            self.count_row(leaving + self.rows, 1.0);
        }
        self.start = start;
    }

    #[inline(never)]
    fn count_row(&mut self, row: usize, weight: f64) {
        let first = weight * self.series[row];
        self.with_first.iter_mut().zip(&self.series[row..]).for_each(|(sum, x)| *sum += first * x);
    }

    /// The products of the columns of the window less its mean, in the lower triangle.
    fn products(&self, mean: f64) -> DMatrix<f64> {
        let (columns, window) = (self.with_first.len(), self.window());
        let (head, tail) = (&window[..columns - 1], &window[self.rows..]);
        let mut sums = vec![window[..self.rows].iter().sum::<f64>()];
        (0..columns - 1).for_each(|at| sums.push(sums[at] + tail[at] - head[at]));
        let mut products = DMatrix::zeros(columns, columns);
        for (lag, mut product) in self.with_first.iter().copied().enumerate() {
            for (j, i) in (lag..columns).enumerate() {
                products[(i, j)] = product - mean * (sums[i] + sums[j] - mean * self.rows as f64);
                if i < head.len() {
                    product += tail[i] * tail[j] - head[i] * head[j];
                }
            }
        }
        products
    }

    fn window(&self) -> &[f64] {
        &self.series[self.start..self.start + self.rows + self.with_first.len() - 1]
    }

    fn mean(&self) -> f64 {
        self.window().iter().sum::<f64>() / self.window().len() as f64
    }

    /// The energies and lag-side vectors of the centred window, strongest first; none if it is flat.
    fn patterns(&self) -> Vec<(f64, DVector<f64>)> {
        if self.window().iter().all(|&value| value == self.window()[0]) {
            return Vec::new();
        }
        let Some(eigen) = self.products(self.mean()).try_symmetric_eigen(1e-12, 10_000) else {
            return Vec::new();
        };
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
        let (mean, limit) = (self.mean(), white_noise_range(self.rows));
        let window: Vec<f64> = self.window().iter().map(|value| value - mean).collect();
        let mut walk = vec![0.0];
        window.iter().for_each(|value| walk.push(walk[walk.len() - 1] + value));
        principal
            .filter(|pattern| rough_rescaled_range(&walk, pattern) > WORTH_BUILDING * limit)
            .map(|pattern| time_side(&window, &pattern.1))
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

/// The trajectory matrix of `window` times a lag-side vector, at length 1.
#[inline(never)]
fn time_side(window: &[f64], lag_side: &DVector<f64>) -> DVector<f64> {
    let mut vector = vec![0.0; window.len() + 1 - lag_side.len()];
    for (column, weight) in lag_side.iter().enumerate() {
        vector.iter_mut().zip(&window[column..]).for_each(|(sum, value)| *sum += weight * value);
    }
    DVector::from_vec(vector).normalize()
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

/// A pattern's R/S without its time-side vector, from about 2√rows points of that vector's running
/// sum. These follow from `walk`, the window's own.
#[inline(never)]
fn rough_rescaled_range(walk: &[f64], (energy, lag_side): &(f64, DVector<f64>)) -> f64 {
    let rows = walk.len() - lag_side.len();
    let sum_before =
        |row: usize| DVectorView::from_slice(&walk[row..], lag_side.len()).dot(lag_side);
    let first = sum_before(0);
    let mean = (sum_before(rows) - first) / rows as f64;
    let points = (0..rows).step_by(rows.isqrt() / 2).map(|row| sum_before(row) - mean * row as f64);
    let (low, high) = points.fold((first, first), |(low, high), x| (low.min(x), high.max(x)));
    (high - low) / (energy / rows as f64 - mean * mean).max(f64::MIN_POSITIVE).sqrt()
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
    use crate::stats::{association::centred, made::Maker, moments::Moments};

    #[test]
    fn the_white_noise_band_holds_at_every_length() {
        let mut maker = Maker::new(1);
        for length in [16, 64, 400] {
            let limit = white_noise_range(length);
            let above = (0..4000).filter(|_| rescaled_range(&maker.white(length)) > limit).count();
            assert!((65..140).contains(&above), "{above} of 4,000 at length {length}");
        }
    }

    /// The trend vectors of a window by the paper's steps alone, with nothing carried over.
    fn from_scratch(window: &[f64]) -> Vec<DVector<f64>> {
        let (window, columns) = (centred(window), (window.len() / 5).clamp(4, 48));
        let rows = window.len() - columns + 1;
        let trajectory = DMatrix::from_fn(rows, columns, |row, column| window[row + column]);
        let decomposed = trajectory.svd(true, false);
        let energies = decomposed.singular_values.map(|value| value * value);
        let is_principal = |at: usize| energies.rows(0, at).sum() < ENERGY_KEPT * energies.sum();
        let time_sides = decomposed.u.unwrap();
        let vectors = (0..columns).filter(|&at| is_principal(at)).map(|at| time_sides.column(at));
        let limit = white_noise_range(rows);
        vectors
            .map(|one| one.into_owned())
            .filter(|one| rescaled_range(one.as_slice()) > limit)
            .collect()
    }

    #[test]
    fn sliding_gives_what_a_full_recomputation_gives() {
        for (seed, window) in [12, 30, 150, 600].into_iter().cycle().take(24).enumerate() {
            let mut maker = Maker::new(seed as u64);
            let trend = maker.waves(window + 400);
            let [a, mut b] = [0.02, 0.5].map(|noise| maker.noisy(&trend, noise));
            (0..seed).for_each(|_| b[maker.between(0.0, 400.0) as usize] += 9.0);
            let [mut sliding_a, mut sliding_b] = [&a, &b].map(|one| Trajectory::new(one, window));
            for start in [1, 40, 400] {
                sliding_a.slide_to(start);
                sliding_b.slide_to(start);
                let [fresh_a, fresh_b] = [&a, &b].map(|one| Trajectory::new(&one[start..], window));
                assert!((sliding_a.loco(&sliding_b) - fresh_a.loco(&fresh_b)).abs() < 1e-7);
                let [ours, theirs] = [&a, &b].map(|one| from_scratch(&one[start..][..window]));
                let lengths = ours.iter().map(|one| projected_length(one, &theirs));
                let lengths = lengths.chain(theirs.iter().map(|one| projected_length(one, &ours)));
                let full = Moments::of(lengths).mean().unwrap_or(0.0);
                assert!((sliding_a.cohiva(&sliding_b) - full).abs() < 1e-6, "{seed} at {start}");
                assert!(full > 0.0 || window < 600);
            }
        }
    }
}
