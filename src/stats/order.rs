//! Order statistics. Values must not be NaN: drop gaps first, with [`present`].

/// The values that are not missing.
pub fn present(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().filter(|value| !value.is_nan()).collect()
}

/// The quantile, interpolated between ranks as numpy does. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let position = share.clamp(0.0, 1.0) * values.len().checked_sub(1)? as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    if position.fract() == 0.0 {
        return Some(below);
    }
    let next = above.iter().copied().fold(f64::INFINITY, f64::min);
    Some(below + position.fract() * (next - below))
}

/// The median. Reorders `values`.
pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// The smallest value with at least `share` of the weight at or below it. Sorts the `(value, weight)` pairs.
pub fn weighted_quantile(pairs: &mut [(f64, f64)], share: f64) -> Option<f64> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * pairs.iter().map(|pair| pair.1).sum::<f64>();
    let reached = pairs.iter().find(|pair| {
        left -= pair.1;
        left <= 0.0
    });
    reached.or(pairs.last()).map(|pair| pair.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.25), Some(1.75));
        assert_eq!(median(&mut [9.0, 1.0, 5.0]), Some(5.0));
        assert_eq!(median(&mut []), None);
    }

    #[test]
    fn weights_count_as_repeats() {
        assert_eq!(weighted_quantile(&mut [(9.0, 1.0), (1.0, 8.0), (5.0, 1.0)], 0.5), Some(1.0));
        assert_eq!(weighted_quantile(&mut [(9.0, 1.0), (1.0, 8.0), (5.0, 1.0)], 0.85), Some(5.0));
    }
}
