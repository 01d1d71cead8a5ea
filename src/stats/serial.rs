//! A series against its own past: autocorrelation with gaps, and autoregression.

use super::{fourier::Transform, line::PairSums, spikes::Packed, vector};

pub struct Autocorrelation {
    /// From lag 0. Zero where no two samples are that far apart.
    pub at_lag: Vec<f64>,
    /// How many pairs of samples each lag rests on.
    pub pairs: Vec<f64>,
}

impl Autocorrelation {
    /// The usual estimate, which shrinks towards zero at long lags. With gaps, each lag is the mean
    /// product over the pairs that are there (Parzen 1963), shrunk in the same way.
    pub fn of(values: &[f64], lags: usize) -> Self {
        let mut packed = Packed::new(values);
        let mut present = std::mem::take(&mut packed.values);
        vector::centre(&mut present);
        let count = present.len();
        let products = |values: Vec<f32>| lagged_sums(packed.spread(values), lags).into_iter();
        let without_gaps = |lag: usize| values.len().saturating_sub(lag) as f64;
        let pairs: Vec<f64> = if count == values.len() {
            (0..=lags).map(without_gaps).collect()
        } else {
            products(vec![1.0; count]).map(|pairs| pairs.round().max(0.0)).collect()
        };
        let shrunk = |(lag, sum): (usize, f64)| {
            if pairs[lag] > 0.0 { sum / pairs[lag] * without_gaps(lag) } else { 0.0 }
        };
        let sums: Vec<f64> = products(present).enumerate().map(shrunk).collect();
        let share = |sum: &f64| if sums[0] > 0.0 { (sum / sums[0]).clamp(-1.0, 1.0) } else { 0.0 };
        Self { at_lag: sums.iter().map(share).collect(), pairs }
    }
}

/// The sum of the products of the values at each lag from 0, with gaps as zeros. It is taken in
/// stretches that stay in the processor's cache.
fn lagged_sums(mut values: Vec<f32>, lags: usize) -> Vec<f64> {
    /// Up to this many lags, plain products are faster than a transform.
    const FEW_LAGS: usize = 128;
    const STRETCH: usize = 1 << 14;
    let stretch = if lags <= FEW_LAGS { STRETCH / 8 } else { STRETCH.max(4 * lags) };
    values.chunks_mut(STRETCH).for_each(vector::zero_gaps);
    let mut sums = vec![0.0; lags + 1];
    for start in (0..values.len()).step_by(stretch) {
        let onward = &values[start..values.len().min(start + stretch + lags)];
        let own = &onward[..onward.len().min(stretch)];
        let products: Vec<f32> = if lags <= FEW_LAGS {
            (0..=lags.min(onward.len())).map(|lag| vector::dot(own, &onward[lag..])).collect()
        } else {
            Transform::onward_products(own, onward, lags)
        };
        sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += f64::from(product));
    }
    sums
}

/// The correlation of each value with the next.
pub fn persistence(values: &[f64]) -> f64 {
    PairSums::of(values.windows(2).map(|two| (two[0], two[1]))).correlation().unwrap_or(0.0)
}

/// Solves the Yule-Walker equations order by order (Durbin 1960), for autocorrelations from lag 0.
/// Gives the last order's weights, nearest sample first, and the partial autocorrelations from
/// lag 1. Both are zero from the order at which the autocorrelations stop being consistent.
pub fn yule_walker(at_lag: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (mut weights, mut partial, mut error) = (Vec::<f64>::new(), Vec::new(), 1.0);
    for order in 1..at_lag.len() {
        let known: f64 = weights.iter().zip(at_lag[..order].iter().rev()).map(|(w, r)| w * r).sum();
        let next = (at_lag[order] - known) / error;
        if next.is_nan() || next.abs() >= 1.0 {
            break;
        }
        weights = weights.iter().zip(weights.iter().rev()).map(|(w, far)| w - next * far).collect();
        weights.push(next);
        partial.push(next);
        error *= 1.0 - next * next;
    }
    weights.resize(at_lag.len().saturating_sub(1), 0.0);
    partial.resize(weights.len(), 0.0);
    (weights, partial)
}

/// An AR(p) model about a level of zero.
pub struct Autoregression {
    /// The nearest sample's first.
    pub weights: Vec<f64>,
}

impl Autoregression {
    /// Orders beyond this add more error of estimate than they explain.
    const HIGHEST_ORDER: usize = 24;

    /// The order is the last lag whose partial autocorrelation is outside its 99% band.
    pub fn fit(values: &[f64]) -> Self {
        let lags = Self::HIGHEST_ORDER.min(values.len() / 5);
        let Autocorrelation { at_lag, pairs } = Autocorrelation::of(values, lags);
        let (_, partial) = yule_walker(&at_lag);
        let stands_out = |&lag: &usize| partial[lag - 1].abs() * pairs[lag].sqrt() > 2.58;
        let order = (1..=lags).rfind(stands_out).unwrap_or(0);
        Self { weights: yule_walker(&at_lag[..=order]).0 }
    }

    /// The value after `past`, which has no gaps.
    pub fn next(&self, past: &[f64]) -> f64 {
        self.weights.iter().zip(past.iter().rev()).map(|(weight, value)| weight * value).sum()
    }

    /// The `steps` values after `past`. A gap is filled with the model's own prediction.
    pub fn continued(&self, past: &[f64], steps: usize) -> Vec<f64> {
        let recent = &past[past.len().saturating_sub(4 * self.weights.len())..];
        let mut path = Vec::with_capacity(recent.len() + steps);
        for value in recent.iter().copied().chain(std::iter::repeat_n(f64::NAN, steps)) {
            path.push(if value.is_nan() { self.next(&path) } else { value });
        }
        path.split_off(recent.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(found: &[f64], expected: &[f64]) {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }

    #[test]
    fn weights_match_scipys_toeplitz_solver() {
        let (weights, partial) = yule_walker(&[1.0, 0.8, 0.5, 0.3]);
        assert_close(&weights, &[1.181818, -0.590909, 0.181818]);
        assert_close(&partial, &[0.8, -0.388889, 0.181818]);
    }

    #[test]
    fn stretches_lose_no_product_at_their_edges() {
        let values: Vec<f32> = (0..40_000_usize).map(|t| (t * t % 7) as f32 - 2.0).collect();
        for lags in [5, 300] {
            let sums = lagged_sums(values.clone(), lags);
            for lag in [0, 1, lags] {
                let plain: f32 = values.iter().zip(&values[lag..]).map(|(x, y)| x * y).sum();
                assert!((sums[lag] - f64::from(plain)).abs() < 0.2, "lag {lag} of {lags}");
            }
        }
    }

    #[test]
    fn autocorrelation_counts_only_the_pairs_that_are_there() {
        let whole = Autocorrelation::of(&[1.0, 2.0, 3.0, 4.0, 5.0], 2);
        assert_close(&whole.at_lag, &[1.0, 0.4, -0.1]);
        let gappy = Autocorrelation::of(&[1.0, -1.0, f64::NAN, f64::NAN, 1.0, -1.0], 2);
        assert_close(&gappy.pairs, &[4.0, 2.0, 0.0]);
        assert_close(&gappy.at_lag, &[1.0, -5.0 / 6.0, 0.0]);
    }
}
