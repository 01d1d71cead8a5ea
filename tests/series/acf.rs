//! Autocorrelation, periods and predictability.

use super::*;
use undertone::analysis::acf::{AcfOptions, acf};

#[test]
fn the_trends_autocorrelation_sees_through_noise_and_gaps() {
    let mut maker = Maker::new(8);
    let hidden = maker.drifting(20_000, 0.9, 0.4);
    let mut values = maker.noisy(&hidden, 0.5);
    values.iter_mut().filter(|_| maker.between(0.0, 1.0) < 0.3).for_each(|value| *value = f64::NAN);
    let found = acf(&grid([values]), 0, &AcfOptions::default());
    assert!(found.predictable && found.periods.is_empty() && found.pearson[0].unwrap() < 0.4);
    for lag in [1, 5, 20] {
        assert!(
            (found.trend[lag - 1].unwrap() - 0.9_f64.powi(lag as i32)).abs() < 0.07,
            "lag {lag}"
        );
    }
    assert!((found.band[0].unwrap() - 1.96 / (0.49 * 20_000_f64).sqrt()).abs() < 1e-3);
}

#[test]
fn white_noise_is_not_predictable_and_drift_has_no_period() {
    let run = |values| acf(&grid([values]), 0, &AcfOptions::default());
    assert!(count(60, |maker| run(maker.white(1000)).predictable) <= 1);
    assert!(count(60, |maker| !run(maker.drifting(1000, 0.99, 1.0)).periods.is_empty()) <= 1);
}

#[test]
fn periods_are_found_without_their_harmonics() {
    let mut maker = Maker::new(9);
    let mut periods = |clean: Vec<f64>| -> Vec<usize> {
        let found = acf(&grid([maker.noisy(&clean, 0.3)]), 0, &AcfOptions::default());
        assert!(found.predictable);
        let mut periods: Vec<usize> = found.periods.iter().map(|period| period.samples).collect();
        periods.sort_unstable();
        periods
    };
    assert_eq!(periods(by_sample(2100, |t| daily(t).max(0.0))), [DAY]);
    assert_eq!(periods(by_sample(2100, |t| 3.0 * f64::from(t % 37 < 2))), [37]);
    assert_eq!(periods(by_sample(2100, |t| daily(t) + daily(24 * t))), [12, DAY]);
}
