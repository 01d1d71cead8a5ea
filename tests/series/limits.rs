//! The time to a limit, for made disks that change their pace, are cleaned, level off or fill up.

use super::*;
use undertone::analysis::forecast::{self, Forecast, ForecastOptions, forecast};
use undertone::finding::Finding;

const DAYS: f64 = 30.0;
const SAMPLES: usize = DAYS as usize * DAY;

fn percentages(columns: impl IntoIterator<Item = Vec<f64>>) -> Grid {
    let mut grid = grid(columns);
    grid.series.iter_mut().for_each(|series| series.unit = Unit::Percent);
    grid
}

/// A month of a disk, given by the day.
fn disk(used: impl Fn(f64) -> f64) -> Grid {
    percentages([Maker::new(5).noisy(&by_sample(SAMPLES, |t| used(t as f64 / DAY as f64)), 0.05)])
}

fn outlook(grid: &Grid) -> (Vec<Finding>, Forecast) {
    let options = ForecastOptions { threshold: Some(90.0), ..Default::default() };
    (forecast::findings(grid), forecast(grid, 0, &options))
}

fn assert_follows(ahead: &Forecast, used: impl Fn(f64) -> f64) {
    for (value, t) in ahead.path.value.iter().zip(SAMPLES..) {
        assert!(
            (value - used(t as f64 / DAY as f64).min(100.0)).abs() < 0.5,
            "{value}: {}",
            ahead.text
        );
    }
}

/// The warning gives the last value, and a narrow range that holds the true crossing of 90%.
fn assert_warns(used: impl Fn(f64) -> f64) {
    let grid = disk(&used);
    let (findings, ahead) = outlook(&grid);
    assert_eq!(findings.len(), 1, "{}", ahead.text);
    let text = &findings[0].text;
    let said: f64 = text["s0 is at ".len()..text.find('%').unwrap()].parse().unwrap();
    assert!((said - grid.series[0].values[SAMPLES - 1]).abs() < 0.15, "{text}");
    assert!(ahead.text.ends_with(text.split_once("reaches").unwrap().1), "{text} {}", ahead.text);
    let truth = (SAMPLES..).position(|t| used(t as f64 / DAY as f64) >= 90.0).unwrap() as f64;
    let arrival = ahead.arrival.as_ref().unwrap();
    let (earliest, latest) = (arrival.earliest, arrival.latest.unwrap());
    assert!((earliest..latest).contains(&truth) && latest < 1.6 * earliest, "{truth}: {text}");
    assert_follows(&ahead, used);
}

#[test]
fn the_pace_is_the_latest() {
    for age in [0.2, 1.0, 3.0, 8.0] {
        for earlier in [0.0, 0.2] {
            assert_warns(|day| 40.0 + earlier * day + 25.0 * (day - DAYS + age).max(0.0) / age);
        }
    }
    assert_warns(|day| 40.0 + 1.4 * day - 0.9 * (day - 26.0).max(0.0));
    assert_warns(|day| 10.0 * (day / 15.0).exp());
}

#[test]
fn growth_goes_on_from_where_a_jump_left_it() {
    for age in [0.02, 0.5, 3.0] {
        let after = |day: f64| f64::from(day > DAYS - age);
        assert_warns(|day| 55.0 + 1.1 * day - 40.0 * after(day));
        assert_warns(|day| 40.0 + 0.5 * day + 30.0 * after(day));
    }
    let between = |from: f64, to: f64, day: f64| f64::from(day > from && day < to);
    assert_warns(|day| 40.0 + 1.2 * day + 10.0 * between(29.3, 29.5, day));
    assert_warns(|day| {
        60.0 + 1.2 * day - 10.0 * between(24.0, 99.0, day) - 20.0 * between(27.0, 99.0, day)
    });
}

#[test]
fn the_peaks_of_a_cycle_reach_the_limit_first() {
    assert_warns(|day| 40.0 + 0.8 * day + 20.0 * day.fract());
    assert_warns(|day| 40.0 + 0.8 * day + 20.0 * (day + 0.7).fract());
}

#[test]
fn growth_that_has_ended_or_levels_off_reaches_nothing() {
    let stopped = |age: f64| move |day: f64| 40.0 + 1.6 * day.min(DAYS - age);
    let levelling = |days: f64| move |day: f64| 80.0 - 50.0 * (-day / days).exp();
    let moved =
        |days: f64| move |day: f64| 40.0 + 25.0 * ((day - DAYS) / days + 2.0).clamp(0.0, 1.0);
    let all: [&dyn Fn(f64) -> f64; 8] = [
        &stopped(1.0),
        &stopped(2.0),
        &stopped(4.0),
        &levelling(4.0),
        &levelling(8.0),
        &levelling(16.0),
        &moved(0.05),
        &moved(1.4),
    ];
    for used in all {
        let (findings, ahead) = outlook(&disk(used));
        assert_eq!((findings, &ahead.arrival), (vec![], &None), "{}", ahead.text);
        assert_follows(&ahead, used);
    }
}

#[test]
fn many_random_walks_seldom_give_a_warning() {
    let warned = count(100, |maker| {
        let walks = percentages((0..40).map(|_| {
            let step = |level: &mut f64, step: f64| {
                *level += 0.5 * step;
                Some(*level)
            };
            maker.white(360).into_iter().scan(60.0, step).collect()
        }));
        !forecast::findings(&walks).is_empty()
    });
    assert!(warned <= 2, "{warned} of 100");
}

#[test]
fn a_series_at_its_limit_says_since_when() {
    for stay in [3, 84, 400] {
        let used = by_sample(500 + stay, |t| (70.0 + 30.0 * t as f64 / 500.0).min(100.0));
        let mut free = grid([used.iter().map(|used| 100.0 - used).collect()]);
        free.series[0].name = "free".into();
        for (grid, limit) in [(percentages([used]), "100%"), (free, "0")] {
            let findings = forecast::findings(&grid);
            let told = format!("reached {limit} {} before", grid.say_length(stay as f64));
            assert!(findings.len() == 1 && findings[0].text.contains(&told), "{findings:?}");
            assert_eq!(findings[0].start, grid.time_at(500));
        }
    }
    let nightly = by_sample(7 * DAY, |t| if t % DAY > 250 { 100.0 } else { 30.0 });
    assert_eq!(forecast::findings(&percentages([nightly, vec![100.0; 7 * DAY]])), []);
}

#[test]
fn the_backtest_s_band_has_not_seen_the_samples_that_it_is_shown_with() {
    let options =
        ForecastOptions { model: Some(forecast::ForecastModel::Level), ..Default::default() };
    let [calm, leaving] = [0.0, 20.0]
        .map(|rise| forecast(&disk(|day| 40.0 + rise * f64::from(day > 29.9)), 0, &options));
    assert_eq!(calm.backtest, leaving.backtest);
}
