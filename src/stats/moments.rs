//! Mean and variance from sums, which can be added up and taken apart.

/// The count, sum and sum of squares of some values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Moments {
    /// The moments of the values that are not missing.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values
            .into_iter()
            .filter(|value| !value.is_nan())
            .for_each(|value| moments.add(value, 1.0));
        moments
    }

    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        self.count += weight;
        self.sum += weight * value;
        self.squares += weight * value * value;
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }

    pub fn without(self, part: Self) -> Self {
        Self {
            count: self.count - part.count,
            sum: self.sum - part.sum,
            squares: self.squares - part.squares,
        }
    }

    pub fn mean(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }

    /// The unbiased variance.
    pub fn variance(self) -> Option<f64> {
        (self.count > 1.0).then(|| {
            (self.squares - self.sum * self.sum / self.count).max(0.0) / (self.count - 1.0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_are_not_zeros() {
        let moments = Moments::of([2.0, f64::NAN, 4.0, 9.0]);
        assert_eq!((moments.mean(), moments.variance()), (Some(5.0), Some(13.0)));
        assert_eq!(moments.without(Moments::of([9.0])).mean(), Some(3.0));
    }
}
