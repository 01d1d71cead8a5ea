//! Least squares of one variable on another, from sums that can be added up and taken apart.

/// A spread under this share of the sum of squares is rounding, not variation.
const ROUNDING: f64 = 1e-10;

/// Sums over `(x, y)` points. Centre the values roughly first, or the spreads lose their digits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PairSums {
    pub count: f64,
    pub x: f64,
    pub y: f64,
    pub xx: f64,
    pub yy: f64,
    pub xy: f64,
}

impl PairSums {
    /// The sums of the points that have both values.
    pub fn of(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        points
            .into_iter()
            .filter(|(x, y)| (x + y).is_finite())
            .map(|(x, y)| Self { count: 1.0, x, y, xx: x * x, yy: y * y, xy: x * y })
            .fold(Self::default(), Self::with)
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        self.plus(other, 1.0)
    }

    #[inline]
    pub fn without(self, part: Self) -> Self {
        self.plus(part, -1.0)
    }

    #[inline]
    fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            count: self.count + weight * other.count,
            x: self.x + weight * other.x,
            y: self.y + weight * other.y,
            xx: self.xx + weight * other.xx,
            yy: self.yy + weight * other.yy,
            xy: self.xy + weight * other.xy,
        }
    }

    /// The sums for a fit of `x` on `y`.
    #[inline]
    pub fn swapped(self) -> Self {
        Self { x: self.y, y: self.x, xx: self.yy, yy: self.xx, ..self }
    }

    #[inline]
    pub fn means(self) -> (f64, f64) {
        (self.x / self.count.max(1.0), self.y / self.count.max(1.0))
    }

    /// The sums of squared distances from the mean, of `x` and of `y`.
    #[inline]
    pub fn spreads(self) -> (f64, f64) {
        let spread = |squares: f64, sum: f64| {
            let spread = squares - sum * sum / self.count.max(1.0);
            if spread > ROUNDING * squares { spread } else { 0.0 }
        };
        (spread(self.xx, self.x), spread(self.yy, self.y))
    }

    #[inline]
    fn shared(self) -> f64 {
        self.xy - self.x * self.y / self.count.max(1.0)
    }

    /// Pearson's correlation; `None` if either variable is constant.
    pub fn correlation(self) -> Option<f64> {
        let (x, y) = self.spreads();
        (x > 0.0 && y > 0.0).then(|| (self.shared() / x.sqrt() / y.sqrt()).clamp(-1.0, 1.0))
    }

    /// Zero if `x` is constant.
    #[inline]
    pub fn slope(self) -> f64 {
        let (spread, _) = self.spreads();
        if spread > 0.0 { self.shared() / spread } else { 0.0 }
    }

    /// The fitted line, as a function of `x`.
    pub fn line(self) -> impl Fn(f64) -> f64 + Copy {
        let ((mean_x, mean_y), slope) = (self.means(), self.slope());
        move |x| mean_y + slope * (x - mean_x)
    }

    /// The mean squared distance of `y` from the line.
    #[inline]
    pub fn scatter(self) -> f64 {
        (self.spreads().1 - self.slope() * self.shared()).max(0.0) / self.count.max(1.0)
    }
}

/// The correlation of `y` with its best fit from two variables, given the three correlations.
pub fn multiple_correlation(with_first: f64, with_second: f64, between: f64) -> f64 {
    let independent = 1.0 - between * between;
    // A second variable that repeats the first adds only rounding.
    let added = (with_second - with_first * between).powi(2) / independent;
    (with_first * with_first + if independent > 1e-3 { added } else { 0.0 }).min(1.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_fitted_through_the_points_that_are_there() {
        let sums = PairSums::of([(0.0, 1.0), (1.0, 4.0), (2.0, 5.0), (3.0, f64::NAN)]);
        assert_eq!(sums.slope(), 2.0);
        assert!((sums.line()(0.0) - 4.0 / 3.0).abs() < 1e-12);
        assert!((sums.scatter() - 2.0 / 9.0).abs() < 1e-12);
        assert_eq!(PairSums::of([(0.1, 1.0), (0.1, 2.0), (0.1, 4.0)]).correlation(), None);
    }
}
