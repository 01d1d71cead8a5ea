//! Whether two means differ, with no assumption that the variances are equal (Welch 1947).

use super::distributions::student_p_value;
use super::moments::Moments;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Welch {
    /// Positive where the first mean is the higher.
    pub t: f64,
    freedom: f64,
}

impl Welch {
    /// Each side's moments come with the number of values that they are worth, which is their count
    /// unless they are weighted. `None` with under two values on a side, or where all values are equal.
    pub fn between((a, seen_a): (Moments, f64), (b, seen_b): (Moments, f64)) -> Option<Self> {
        if seen_a < 2.0 || seen_b < 2.0 {
            return None;
        }
        let (error_a, error_b) = (a.variance()? / seen_a, b.variance()? / seen_b);
        let gap = a.mean()? - b.mean()?;
        // Two different constants are as far apart as the arithmetic can tell.
        let error = (error_a + error_b).max((gap * f64::EPSILON).powi(2));
        let spread = error_a.powi(2) / (seen_a - 1.0) + error_b.powi(2) / (seen_b - 1.0);
        let freedom = (error * error / spread).min(seen_a + seen_b - 2.0);
        Some(Self { t: gap / error.sqrt(), freedom }).filter(|test| test.t.is_finite())
    }

    /// Two-sided.
    pub fn p_value(self) -> f64 {
        student_p_value(self.t, self.freedom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(a: &[f64], b: &[f64]) -> Option<Welch> {
        let side = |values: &[f64]| (Moments::of(values.iter().copied()), values.len() as f64);
        Welch::between(side(a), side(b))
    }

    /// The answers are those of `scipy.stats.ttest_ind(a, b, equal_var=False)`.
    #[test]
    fn t_and_p_match_scipy() {
        let close = test(
            &[27.5, 21.0, 19.0, 23.6, 17.0, 17.9, 16.9, 20.1],
            &[27.1, 22.0, 20.8, 23.4, 23.4, 23.5, 25.8, 22.0, 24.8, 20.2, 21.9],
        );
        let apart = test(
            &[1070.0, 950.0, 1300.0, 1200.0, 880.0],
            &[170.0, 180.0, 190.0, 150.0, 210.0, 175.0, 160.0],
        );
        for (welch, t, p) in [
            (close, -1.947_867_088_593_93, 0.079_037_329_258_780_7),
            (apart, 11.620_969_073_490_9, 0.000_282_577_141_606_834),
        ] {
            let welch = welch.unwrap();
            assert!(
                (welch.t / t - 1.0).abs() < 1e-10 && (welch.p_value() / p - 1.0).abs() < 1e-8,
                "{welch:?}"
            );
        }
    }

    #[test]
    fn constants_differ_only_from_other_constants() {
        assert_eq!(test(&[3.0; 5], &[3.0; 5]), None);
        assert!(test(&[4.0; 5], &[3.0; 5]).unwrap().p_value() < 1e-12);
    }
}
