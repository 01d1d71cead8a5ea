//! Gaussian mixtures, fitted by expectation maximisation (Dempster, Laird and Rubin 1977).
//!
//! The values come in bins, each with its moments, so a fit costs the same for any number of rows.

use super::moments::Moments;
use super::ranking::ascending;

const MOST_STEPS: usize = 200;
/// The gain in log-likelihood per value at which a fit has converged.
const CONVERGED: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    pub weight: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Gaussian {
    /// The log of the weighted density, less a constant.
    pub fn log_density(&self, value: f64) -> f64 {
        (self.weight / self.deviation).ln() - 0.5 * ((value - self.mean) / self.deviation).powi(2)
    }
}

/// The mixture of 1 to `most` Gaussians with the best BIC, lowest mean first.
/// `bins` are in order and none is empty; no deviation falls below `narrowest`.
pub fn best_mixture(bins: &[Moments], most: usize, narrowest: f64) -> Vec<Gaussian> {
    let total: f64 = bins.iter().map(|bin| bin.count).sum();
    let starts = (1..=most.min(bins.len())).flat_map(|size| [(size, true), (size, false)]);
    let fits = crate::parallel::map(starts, |(size, by_weight)| {
        // One start gives each Gaussian as many values, the other as many bins.
        let (mut parts, mut below) = (vec![Moments::default(); size], 0.0);
        for (index, bin) in bins.iter().enumerate() {
            let place = if by_weight { below / total } else { index as f64 / bins.len() as f64 };
            let part = &mut parts[((place * size as f64) as usize).min(size - 1)];
            *part = part.with(*bin);
            below += bin.count;
        }
        let (likelihood, mixture) = fit(bins, parts, total, narrowest);
        ((3 * size - 1) as f64 * total.ln() - 2.0 * likelihood, mixture)
    });
    let best = fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let mut mixture = best.map(|fit| fit.1).unwrap_or_default();
    ascending(&mut mixture, |gaussian| gaussian.mean);
    mixture
}

fn fit(
    bins: &[Moments],
    mut parts: Vec<Moments>,
    total: f64,
    narrowest: f64,
) -> (f64, Vec<Gaussian>) {
    let (mut likelihood, mut mixture) = (f64::NEG_INFINITY, Vec::new());
    for _ in 0..MOST_STEPS {
        let fitted = parts.iter().filter(|part| part.count > 1e-9).map(|part| {
            let mean = part.sum / part.count;
            let variance = (part.squares / part.count - mean * mean).max(0.0);
            Gaussian {
                weight: part.count / total,
                mean,
                deviation: variance.sqrt().hypot(narrowest),
            }
        });
        mixture = fitted.collect();
        let before = likelihood;
        (likelihood, parts) = share_out(bins, &mixture);
        if likelihood - before < CONVERGED * total {
            break;
        }
    }
    (likelihood, mixture)
}

/// The expectation step: the log-likelihood, and each Gaussian's part of the values.
fn share_out(bins: &[Moments], mixture: &[Gaussian]) -> (f64, Vec<Moments>) {
    let (mut likelihood, mut parts) = (0.0, vec![Moments::default(); mixture.len()]);
    let mut densities = vec![0.0; mixture.len()];
    for bin in bins {
        for (density, gaussian) in densities.iter_mut().zip(mixture) {
            let distance = (bin.sum / bin.count - gaussian.mean) / gaussian.deviation;
            *density =
                gaussian.weight / gaussian.deviation * (-0.5 * distance * distance).exp() + 1e-300;
        }
        let all: f64 = densities.iter().sum();
        likelihood += bin.count * all.ln();
        for (part, density) in parts.iter_mut().zip(&densities) {
            let share = density / all;
            let (count, sum, squares) = (share * bin.count, share * bin.sum, share * bin.squares);
            *part = part.with(Moments { count, sum, squares });
        }
    }
    (likelihood, parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_overlapping_gaussians_are_recovered() {
        let bell = |x: f64, mean: f64, deviation: f64| {
            (-0.5 * ((x - mean) / deviation).powi(2)).exp() / deviation
        };
        let bins: Vec<Moments> = (0..200)
            .map(|x| {
                let (x, mut bin) = (f64::from(x), Moments::default());
                bin.add(x, 3000.0 * bell(x, 60.0, 10.0) + 1000.0 * bell(x, 110.0, 20.0));
                bin
            })
            .collect();
        let [low, high] = best_mixture(&bins, 5, 0.1)[..] else { panic!("not two Gaussians") };
        assert!((low.mean - 60.0).abs() < 0.5 && (low.weight - 0.75).abs() < 0.01);
        assert!((high.mean - 110.0).abs() < 1.0 && (high.deviation - 20.0).abs() < 1.0);
    }
}
