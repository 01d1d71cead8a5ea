//! Tail probabilities.

use statrs::function::{beta::checked_beta_reg, erf};
use std::f64::consts::SQRT_2;

/// The chance that a standard normal value lies further from zero than `z`.
pub fn normal_p_value(z: f64) -> f64 {
    erf::erfc(z.abs() / SQRT_2)
}

/// The standard normal value with `share` of the distribution below it.
pub fn normal_quantile(share: f64) -> f64 {
    -SQRT_2 * erf::erfc_inv(2.0 * share)
}

/// The two-sided p-value of Student's t; 1 where the test is undefined.
pub fn student_p_value(t: f64, freedom: f64) -> f64 {
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_the_tables() {
        assert!((normal_p_value(1.959964) - 0.05).abs() < 1e-6);
        assert!((normal_quantile(0.975) - 1.959964).abs() < 1e-6);
        assert!((student_p_value(2.228139, 10.0) - 0.05).abs() < 1e-6);
        assert_eq!(student_p_value(f64::NAN, 10.0), 1.0);
    }
}
