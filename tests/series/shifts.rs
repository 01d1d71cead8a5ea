//! What changed in a range.

use super::*;
use std::ops::Range;
use undertone::analysis::shifts::shifts;

/// The texts for a range, none of which may pass for a step at its start.
fn far_out(values: Vec<f64>, range: Range<usize>, baseline: Option<Range<usize>>) -> Vec<String> {
    let found = shifts(&grid([values]), range, baseline, &Clock::default());
    found.into_iter().filter(|one| !one.at_start).map(|one| one.text).collect()
}

#[test]
fn only_the_series_that_changed_is_named() {
    let wrong = count(60, |maker| {
        let at = maker.between(150.0, 480.0) as usize;
        let mut clean: Vec<_> = (0..29).map(|_| maker.drifting(576, 0.9, 0.3)).collect();
        clean.push(by_sample(576, |t| 1.5 * f64::from(t >= at)));
        let grid = grid(clean.iter().map(|one| maker.noisy(one, 0.5)));
        let latency = maker.noisy(&clean[29], 0.3);
        let outside = overview(&grid).moves_with_outside(&grid, "latency", &latency);
        let [stepped, compared] =
            [None, Some(0..at)].map(|base| shifts(&grid, at + 1..576, base, &Clock::default()));
        let only_it =
            [&stepped, &compared].map(|found| found.len() == 1 && found[0].series == "s29");
        only_it != [true; 2] || !stepped[0].at_start || outside.iter().any(|one| one.a != "s29")
    });
    assert_eq!(wrong, 0);
}

#[test]
fn a_range_tells_of_a_level_or_a_peak_that_is_far_out() {
    let mut maker = Maker::new(15);
    let mut made =
        |length, value: &dyn Fn(usize) -> f64| maker.noisy(&by_sample(length, value), 0.001);
    let step = made(240, &|t| if t < 110 { 3.0 } else { 19.0 });
    for range in [160..217, 220..230] {
        assert_eq!(far_out(step.clone(), range, None), ["s0 was 19 against 3"]);
    }
    let spike = made(800, &|t| if t == DAY { 99.0 } else { 45.0 });
    assert_eq!(far_out(spike, 250..330, None), ["s0 reached 99 at 1970-01-02 00:00 (usually 45)"]);
    let ramp = made(2100, &|t| 43.0 + t as f64 / 65.0);
    let found = shifts(&grid([ramp]), 1400..2100, Some(0..700), &Clock::default());
    assert!((found[0].before - 48.4).abs() < 0.5 && (found[0].after - 69.9).abs() < 0.5);
    let stuck =
        made(9 * DAY, &|t| if (1180..1400).contains(&t) { 4.0 } else { 5.0 + 3.0 * daily(t) });
    assert_eq!(shifts(&grid([stuck]), 1130..1380, None, &Clock::default()).len(), 1);
}

#[test]
fn an_ordinary_range_or_a_nightly_job_is_not_far_out() {
    let named = count(100, |maker| {
        let drift = maker.drifting(7 * DAY, 0.97, 0.3);
        let job = |t: usize| 9.0 * f64::from((30..60).contains(&(t % DAY)));
        let values = by_sample(7 * DAY, |t| 3.0 + daily(t) + drift[t] + job(t));
        let start = maker.between(0.0, 1800.0) as usize;
        let ranges = [start..start + 10, start..start + 200, 3 * DAY + 32..3 * DAY + 58];
        ranges.into_iter().any(|range| !far_out(values.clone(), range, None).is_empty())
    });
    assert!(named <= 3, "{named}");
}

#[test]
fn a_step_has_the_same_levels_as_an_incident_and_as_a_shift() {
    let clean = by_sample(240, |t| if t < 122 { 3.0 } else { 19.0 });
    let grid = grid([Maker::new(18).noisy(&clean, 0.6)]);
    let shift = &shifts(&grid, 122..240, None, &Clock::default())[0];
    let (levels, _) = shift.text.split_once(" at ").unwrap();
    assert!(alarms(&grid).incidents[0].text.contains(levels), "{levels}");
}

#[test]
fn a_step_is_placed_rightly_beside_another_and_one_after_the_range_is_not_at_its_start() {
    let mut maker = Maker::new(26);
    let level = |t: usize| match t {
        ..17_000 => 38.0,
        17_000..17_800 => 58.0,
        _ => 12.0,
    };
    let twice = grid([maker.noisy(&by_sample(18_050, level), 3.0)]);
    let found = shifts(&twice, 16_790..17_950, None, &Clock::default());
    assert_eq!(found[0].sample, 17_000);

    let later = grid([maker.noisy(&by_sample(240, |t| if t < 122 { 3.0 } else { 19.0 }), 0.6)]);
    let found = shifts(&later, 2..120, None, &Clock::default());
    assert!(found.len() == 1 && !found[0].at_start, "{found:?}");
}
