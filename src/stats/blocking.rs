//! How much less a series tells than as many independent values would.

/// The shortest series whose correlation is still worth estimating.
const SHORTEST: usize = 16;

/// The factor, 1 or more, by which correlation between neighbours inflates the variance of the mean.
///
/// Neighbours are averaged in pairs again and again, and each step multiplies the variance by one
/// plus its lag-1 correlation (the blocking method of Flyvbjerg and Petersen). Only steps with a
/// significant correlation count, so that independent values nearly always give exactly 1.
pub fn variance_inflation(mut values: Vec<f64>) -> f64 {
    let mut inflation = 1.0;
    while values.len() >= SHORTEST {
        let correlation = lag_one(&values).min(0.9);
        if correlation > 2.0 / (values.len() as f64).sqrt() {
            let last = values.len() < 2 * SHORTEST;
            inflation *= (1.0 + correlation) / if last { 1.0 - correlation } else { 1.0 };
        }
        values = values.chunks_exact(2).map(|pair| pair[0] + pair[1]).collect();
    }
    inflation
}

fn lag_one(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let products: f64 = values.windows(2).map(|pair| (pair[0] - mean) * (pair[1] - mean)).sum();
    products / squares.max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn repeats_add_no_evidence() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let values: Vec<f64> = (0..4096).map(|_| random.random()).collect();
        let repeated = values.iter().flat_map(|&value| [value; 8]).collect();
        assert!(variance_inflation(values) < 1.5);
        assert!((4.0..12.0).contains(&variance_inflation(repeated)));
    }
}
