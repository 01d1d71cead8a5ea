//! Forecasts, their bands and the time to a limit.

use super::*;
use undertone::analysis::acf::acf;
use undertone::analysis::forecast::{self, ForecastOptions, forecast};

#[test]
fn the_band_holds_and_a_rate_stays_positive() {
    let (mut inside, mut all) = (0, 0);
    for seed in 0..20 {
        let mut maker = Maker::new(seed);
        let clean = load(&mut maker, 8 * DAY);
        let values: Vec<f64> = maker.noisy(&clean, 0.1).iter().map(|x| x.max(0.0)).collect();
        let (past, future) = values.split_at(values.len() - 72);
        let path = forecast(&grid([past.to_vec()]), 0, &ForecastOptions::default()).path;
        assert!(path.low.iter().all(|&low| low >= 0.0));
        inside += (0..72).filter(|&t| (path.low[t]..=path.high[t]).contains(&future[t])).count();
        all += 72;
    }
    assert!((0.92..0.99).contains(&(inside as f64 / all as f64)), "{inside} of {all}");
}

#[test]
fn a_filling_disk_is_announced_with_the_true_day_in_its_range() {
    let mut maker = Maker::new(10);
    let used = |t: usize| 54.0 + 2.0 * t as f64 / DAY as f64 + 0.5 * daily(t);
    let cleaned = |t: usize| used(t) + if t < 2 * DAY { 20.0 } else { 0.0 };
    for clean in [by_sample(8 * DAY, used), by_sample(8 * DAY, cleaned)] {
        let mut grid = grid([maker.noisy(&clean, 0.2), load(&mut maker, 8 * DAY)]);
        grid.series.iter_mut().for_each(|series| series.unit = Unit::Percent);
        let findings = forecast::findings(&grid);
        assert!(findings.len() == 1 && findings[0].text.contains("reaches 90% in"), "{findings:?}");
        for steps in [72, 14 * DAY] {
            let found = forecast(&grid, 0, &ForecastOptions { steps, ..Default::default() });
            let (_, when) = findings[0].text.split_once("reaches").unwrap();
            assert!(found.text.ends_with(when), "{} against {when}", found.text);
            let arrival = found.arrival.unwrap();
            let range = arrival.earliest..arrival.latest.unwrap();
            assert!(range.contains(&(9.9 * DAY as f64)), "{}", found.text);
            assert!(
                (found.path.value[steps - 1] - used(8 * DAY + steps)).abs() < 1.5,
                "{}",
                found.text
            );
        }
    }
}

#[test]
fn a_disk_that_is_emptied_every_night_is_not_filling_up() {
    for samples in [7 * DAY, 7 * DAY + 200, 8 * DAY - 1] {
        let used = by_sample(samples, |t| 40.0 + 40.0 * (t % DAY) as f64 / DAY as f64);
        let mut grid = grid([Maker::new(3).noisy(&used, 0.2)]);
        grid.series[0].unit = Unit::Percent;
        assert_eq!(forecast::findings(&grid), []);
        let ahead = forecast(&grid, 0, &ForecastOptions { steps: DAY, ..Default::default() });
        assert!(ahead.path.value.iter().all(|&value| value < 83.0), "{}", ahead.text);
    }
}

#[test]
fn the_outlook_claims_no_more_than_the_series_shows() {
    let mut maker = Maker::new(20);
    let texts = |values: Vec<f64>| {
        let grid = grid([values]);
        let (past, ahead) =
            (acf(&grid, 0, &Default::default()), forecast(&grid, 0, &Default::default()));
        (format!("{} {}", past.text, ahead.text), past.trend)
    };
    let (text, _) = texts(maker.noisy(&by_sample(8 * DAY, |t| 90.0 - t as f64 / 100.0), 0.1));
    assert!(
        text.contains("follows a steady decline") && text.ends_with("its steady decline."),
        "{text}"
    );
    let (text, _) =
        texts(maker.drifting(400, 0.9, 1.0).iter().map(|x| f64::from(*x > 0.0)).collect());
    assert!(text.contains("foreseen only") && text.contains("could be anywhere from 0"), "{text}");
    let jitter = by_sample(4000, |t| 45.0 + 0.5 * (t % 2) as f64 + 1.2 * f64::from(t % 3 == 0));
    let (text, trend) = texts(maker.noisy(&jitter, 1.0));
    assert!(
        text.contains("faint cycle") && trend.iter().flatten().all(|r| r.abs() < 0.4),
        "{text}"
    );
}

#[test]
fn a_cycle_longer_than_the_fitted_past_is_followed() {
    let wave = |t: usize| 10.0 + 5.0 * (TAU * t as f64 / 30_000.0).sin();
    let grid = grid([Maker::new(22).noisy(&by_sample(150_000, wave), 0.5)]);
    let model = Some(forecast::ForecastModel::Seasonal);
    let ahead = forecast(&grid, 0, &ForecastOptions { steps: 7000, model, threshold: None });
    assert!(ahead.path.value.iter().zip(150_000..).all(|(value, t)| (value - wave(t)).abs() < 0.6));
    assert!(acf(&grid, 0, &Default::default()).predictable);
}
