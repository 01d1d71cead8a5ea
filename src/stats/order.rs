//! Order statistics. Values must not be NaN: drop gaps first, with [`present`].

/// The values that are not missing.
pub fn present(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().filter(|value| !value.is_nan()).collect()
}

/// The quantile, interpolated between ranks as numpy does. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    Some(ranked_at(values, position(share, values.len())?, &mut 0))
}

/// Where a quantile lies among `count` values in order, counted from zero.
pub fn position(share: f64, count: usize) -> Option<f64> {
    Some(share.clamp(0.0, 1.0) * count.checked_sub(1)? as f64)
}

/// Several quantiles, for `shares` that rise. `weights` is empty, or holds one for each value.
pub fn quantiles<const N: usize>(
    values: &mut [f64],
    weights: &[f64],
    shares: [f64; N],
) -> [Option<f64>; N] {
    debug_assert!(shares.is_sorted());
    if !weights.is_empty() {
        let mut pairs: Vec<_> = values.iter().copied().zip(weights.iter().copied()).collect();
        return weighted_quantiles(&mut pairs, shares);
    }
    let mut settled = 0;
    shares.map(|share| Some(ranked_at(values, position(share, values.len())?, &mut settled)))
}

/// The value at a position in order, or between two. The first `settled` values are the lowest, before
/// the call and after it, so that a higher position is found sooner.
pub fn ranked_at(values: &mut [f64], position: f64, settled: &mut usize) -> f64 {
    let first = std::mem::replace(settled, position as usize);
    let (_, &mut below, above) =
        values[first..].select_nth_unstable_by(*settled - first, f64::total_cmp);
    if position.fract() == 0.0 {
        return below;
    }
    // In wasm, `f64::min` is a call.
    let next =
        above.iter().fold(f64::INFINITY, |low, &value| if value < low { value } else { low });
    below + position.fract() * (next - below)
}

/// The median. Reorders `values`.
pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// For each share, the smallest value with that much of the weight at or below it. Sorts the `(value, weight)` pairs.
fn weighted_quantiles<const N: usize>(
    pairs: &mut [(f64, f64)],
    shares: [f64; N],
) -> [Option<f64>; N] {
    sort_by_value(pairs);
    let total: f64 = pairs.iter().map(|pair| pair.1).sum();
    let (mut at, mut below) = (0, 0.0);
    shares.map(|share| {
        while at + 1 < pairs.len() && below + pairs[at].1 < share * total {
            (at, below) = (at + 1, below + pairs[at].1);
        }
        Some(pairs.get(at)?.0)
    })
}

/// Apart, so that it is compiled once and not for each number of shares.
fn sort_by_value(pairs: &mut [(f64, f64)]) {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.25), Some(1.75));
        assert_eq!(median(&mut [9.0, 1.0, 5.0]), Some(5.0));
        assert_eq!(median(&mut []), None);
        let mut shuffled: Vec<f64> = (0..101).map(|at| f64::from(at * 37 % 101)).collect();
        assert_eq!(
            quantiles(&mut shuffled, &[], [0.125, 0.125, 1.0]),
            [12.5, 12.5, 100.0].map(Some)
        );
    }

    #[test]
    fn weights_count_as_repeats() {
        let found = quantiles(&mut [9.0, 1.0, 5.0], &[1.0, 8.0, 1.0], [0.0, 0.5, 0.8, 0.85, 1.0]);
        assert_eq!(found, [1.0, 1.0, 1.0, 5.0, 9.0].map(Some));
    }
}
