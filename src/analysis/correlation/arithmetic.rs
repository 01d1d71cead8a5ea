//! Series that follow from one another by arithmetic, though their correlation does not show it.

use super::portrait::FEWEST_SAMPLES;
use crate::stats::{moments::Moments, order, ranking::descending};
use crate::table::Grid;

/// Arithmetic holds at every sample, so this many evenly spread ones tell.
const PROBES: usize = 256;
/// The parts of a whole stand side by side in a file, and are at most this many.
const MOST_PARTS: usize = 12;
/// Rounding leaves a whole this share of the variance of its liveliest part.
const LEFT_BY_ROUNDING: f64 = 0.002;
/// In a copy, this share of the steps are in one proportion, to within this tolerance.
const IN_PROPORTION: f64 = 0.98;
const TOLERANCE: f64 = 0.005;

/// Whether one series is the other at another scale, but for a few stray samples.
pub fn is_scaled_copy(a: &[f32], b: &[f32]) -> bool {
    let step = |of: &[f32], t: usize| f64::from(of[t] - of[t - 1]);
    let probes = (1..a.len()).step_by(a.len() / (4 * PROBES) + 1);
    let ratios = probes.map(|t| step(a, t) / step(b, t));
    let mut ratios: Vec<f64> = ratios.filter(|ratio| !ratio.is_nan()).collect();
    let scale = order::median(&mut ratios).unwrap_or(0.0);
    let alike = ratios.iter().filter(|&ratio| (ratio / scale - 1.0).abs() < TOLERANCE).count();
    alike >= FEWEST_SAMPLES && alike as f64 >= IN_PROPORTION * ratios.len() as f64
}

/// The positions of the two liveliest parts of each run of series whose sum is constant.
pub fn main_parts(grid: &Grid) -> Vec<[usize; 2]> {
    let stride = grid.samples() / PROBES + 1;
    let probes = |at: usize| grid.series[at].values.iter().copied().step_by(stride);
    let variance = |values: &[f64]| {
        let first = values.iter().find(|value| value.is_finite())?;
        let moments = Moments::of(values.iter().map(|value| value - first));
        moments.variance().filter(|_| moments.count >= FEWEST_SAMPLES as f64)
    };
    let whole_from = |first: usize| {
        let (mut sum, mut parts) = (vec![0.0; PROBES], Vec::new());
        for at in first..grid.series.len().min(first + MOST_PARTS) {
            let part: Vec<f64> = probes(at).collect();
            sum = sum.iter().zip(&part).map(|(sum, value)| sum + value).collect();
            parts.push((at, variance(&part)?));
            descending(&mut parts, |part| part.1);
            if variance(&sum)? < LEFT_BY_ROUNDING * parts[0].1 {
                return Some([parts[0].0, parts.get(1)?.0]);
            }
        }
        None
    };
    crate::parallel::map(0..grid.series.len(), whole_from).into_iter().flatten().collect()
}
