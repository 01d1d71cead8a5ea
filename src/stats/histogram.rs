//! Weights in bins of width 1: bin `i` covers the positions from `i` to `i + 1`.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram(pub Vec<f64>);

impl Histogram {
    pub fn empty(bins: usize) -> Self {
        Self(vec![0.0; bins])
    }

    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    /// Adds `times` the other's weights. A bin never falls below zero.
    pub fn add(&mut self, other: &Self, times: f64) {
        for (mine, theirs) in self.0.iter_mut().zip(&other.0) {
            *mine = (*mine + times * theirs).max(0.0);
        }
    }

    /// The position with `share` of the weight below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut left = share * self.total();
        for (bin, &weight) in self.0.iter().enumerate() {
            if weight > 0.0 && left <= weight {
                return bin as f64 + left / weight;
            }
            left -= weight;
        }
        self.0.iter().rposition(|&weight| weight > 0.0).map_or(0.0, |bin| bin as f64 + 1.0)
    }

    /// The mean position of the middle 80%. A median jumps about when half the rows are cache hits.
    pub fn centre(&self) -> f64 {
        let total = self.total();
        let (low, high) = (0.1 * total, 0.9 * total);
        let (mut below, mut sum) = (0.0, 0.0);
        for (bin, &weight) in self.0.iter().enumerate() {
            sum +=
                ((below + weight).min(high) - f64::max(below, low)).max(0.0) * (bin as f64 + 0.5);
            below += weight;
        }
        sum / (high - low).max(f64::MIN_POSITIVE)
    }

    /// The z of the Mann-Whitney test that these values are the higher, given how many were really seen.
    pub fn rank_z(&self, other: &Self, seen: f64, seen_other: f64) -> f64 {
        let (mut below, mut wins) = (0.0, 0.0);
        for (own, theirs) in self.0.iter().zip(&other.0) {
            wins += own * (below + theirs / 2.0);
            below += theirs;
        }
        (wins / (self.total() * below) - 0.5) / ((1.0 / seen + 1.0 / seen_other) / 12.0).sqrt()
    }

    /// The mean of `value` over the bins' middles.
    pub fn mean_of(&self, value: impl Fn(f64) -> f64) -> f64 {
        let filled = self.0.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        let sum: f64 = filled.map(|(bin, weight)| weight * value(bin as f64 + 0.5)).sum();
        sum / self.total().max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_centre_ignores_the_outer_tenths() {
        let histogram = Histogram(vec![0.0, 5.0, 4.0, 0.0, 0.0, 1.0]);
        assert_eq!((histogram.quantile(0.25), histogram.quantile(0.7)), (1.5, 2.5));
        assert_eq!(histogram.centre(), 2.0);
        assert_eq!(histogram.mean_of(|position| position), 2.3);
    }
}
