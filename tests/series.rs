//! The analyses of series, on made series whose truth is known.
#![cfg(not(target_arch = "wasm32"))]

use std::f64::consts::TAU;
use std::ops::Range;
use undertone::analysis::acf::{AcfOptions, acf};
use undertone::analysis::breaks::BreakKind;
use undertone::analysis::correlation::*;
use undertone::analysis::forecast::{self, ForecastOptions, forecast};
use undertone::analysis::incidents::{IncidentOptions, Incidents, incidents};
use undertone::analysis::shifts::shifts;
use undertone::stats::made::Maker;
use undertone::table::{Clock, Grid, Series, Timestamp, Unit};

const DAY: usize = 288;

/// Five-minute samples named s0, s1 and so on.
fn grid(columns: impl IntoIterator<Item = Vec<f64>>) -> Grid {
    let series = |(at, values)| Series { name: format!("s{at}"), unit: Unit::Plain, values };
    let series = columns.into_iter().enumerate().map(series).collect();
    Grid { start: Some(Timestamp(0)), step: 5 * Timestamp::MINUTE, series }
}

fn overview(grid: &Grid) -> Overview {
    Overview::new(grid, &Clock::default())
}

fn pair(a: Vec<f64>, b: Vec<f64>) -> Pair {
    let grid = grid([a, b]);
    overview(&grid).pair(&grid, 0, 1, &PairOptions::default(), &Clock::default())
}

fn alarms(grid: &Grid) -> Incidents {
    incidents(grid, &IncidentOptions::default(), &Clock::default())
}

fn by_sample(length: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..length).map(value).collect()
}

fn daily(t: usize) -> f64 {
    (TAU * t as f64 / DAY as f64).sin()
}

/// A day's rhythm with ups and downs of its own.
fn load(maker: &mut Maker, length: usize) -> Vec<f64> {
    let drift = maker.drifting(length, 0.97, 0.1);
    by_sample(length, |t| 0.5 + 0.35 * daily(t) + drift[t])
}

/// In how many of the seeded trials something holds.
fn count(trials: u64, holds: impl Fn(&mut Maker) -> bool) -> usize {
    (0..trials).filter(|&seed| holds(&mut Maker::new(seed))).count()
}

#[test]
fn a_shared_trend_is_found_under_noise_that_hides_it_from_pearson() {
    let found = count(100, |maker| {
        let trend = maker.waves(DAY);
        let inverse: Vec<f64> = trend.iter().map(|x| 1.0 - x).collect();
        let (a, b) = (maker.noisy(&trend, 0.5), maker.noisy(&inverse, 0.5));
        assert!(Index::Pearson.between(&a, &b).unwrap() > -0.5);
        let relation = pair(a, b).relation;
        relation.related && relation.index.unwrap() < -0.7 && relation.lag == 0
    });
    assert!(found >= 90, "{found}");
}

#[test]
fn unrelated_series_are_rarely_called_related() {
    for memory in [0.0, 0.9, 0.99] {
        let called = count(200, |maker| {
            pair(maker.drifting(DAY, memory, 1.0), maker.drifting(DAY, memory, 1.0))
                .relation
                .related
        });
        assert!(called <= 12, "{called} of 200 at {memory}");
    }
}

#[test]
fn a_u_shape_is_called_curved() {
    let found = count(40, |maker| {
        let trend = maker.waves(DAY);
        let bent: Vec<f64> = trend.iter().map(|x| (2.0 * x - 1.0).powi(2)).collect();
        let relation = pair(maker.noisy(&trend, 0.2), maker.noisy(&bent, 0.2)).relation;
        relation.related && relation.curved
    });
    assert!(found >= 35, "{found}");
}

#[test]
fn a_lead_is_found_and_said() {
    for (memory, noise) in [(0.0, 0.3), (0.9, 0.3)] {
        let mut maker = Maker::new(3);
        let queue = maker.drifting(1004, memory, 1.0);
        let relation =
            pair(maker.noisy(&queue[4..], noise), maker.noisy(&queue[..1000], noise)).relation;
        assert_eq!(relation.text, "s0 moves with s1, and leads it by 20 min.");
    }
}

#[test]
fn a_shared_day_or_growth_alone_is_no_relation() {
    let mut maker = Maker::new(4);
    let [a, b] = [0, 1].map(|_| load(&mut maker, 8 * DAY));
    assert_eq!(
        pair(maker.noisy(&a, 0.2), maker.noisy(&b, 0.2)).relation.verdict,
        Verdict::DailyCycle
    );
    assert_eq!(pair(maker.noisy(&a, 0.2), maker.noisy(&a, 0.2)).relation.verdict, Verdict::Related);
    let ramp = by_sample(500, |t| t as f64);
    for noise in [0.01, 1.0, 30.0] {
        let relation = pair(maker.noisy(&ramp, noise), maker.noisy(&ramp, noise)).relation;
        assert_eq!(relation.verdict, Verdict::Growth, "{noise}");
    }
}

#[test]
fn groups_fold_twins_and_leave_out_constants_whether_exact_or_screened() {
    for (bystanders, screened) in [(4, false), (170, true)] {
        let mut maker = Maker::new(5);
        let trends = [0, 1].map(|_| maker.drifting(1200, 0.95, 1.0));
        let mut columns: Vec<_> = (0..7).map(|at| maker.noisy(&trends[at % 2], 0.5)).collect();
        columns.push(columns[0].iter().map(|used| 100.0 - used).collect());
        columns.push(vec![3.0; 1200]);
        columns.extend((0..bystanders).map(|_| maker.drifting(1200, 0.95, 1.0)));
        let grid = grid(columns);
        let found = overview(&grid);
        let mut members: Vec<_> = found.groups.iter().map(|group| group.members.clone()).collect();
        members.iter_mut().for_each(|group| group.sort());
        assert_eq!(members, [vec!["s0", "s2", "s4", "s6"], vec!["s1", "s3", "s5"]]);
        assert_eq!(found.twins, [Twin { name: "s7".into(), of: "s0".into() }]);
        assert_eq!(found.left_out, [LeftOut { name: "s8".into(), reason: "is always 3".into() }]);
        assert_eq!((found.is_screened(), found.breaks.len()), (screened, 0));
        let best = &found.moves_with(&grid, 1, 2)[0];
        let rough = found.cell(1, grid.position(&best.b).unwrap()).unwrap().0;
        assert!(best.related && (best.index.unwrap() - rough).abs() < 0.02);
    }
}

#[test]
fn a_rounded_percentage_is_a_twin_but_a_shared_outage_is_not() {
    let mut maker = Maker::new(14);
    let bytes = maker.drifting(2000, 0.999, 10.0);
    let rounded = bytes.iter().map(|x| x.round()).collect();
    assert_eq!(pair(bytes, rounded).relation.verdict, Verdict::Twins);
    let outage = by_sample(2000, |t| f64::from(!(900..1200).contains(&t)));
    assert_eq!(
        pair(maker.noisy(&outage, 0.01), maker.noisy(&outage, 0.01)).relation.verdict,
        Verdict::Related
    );
}

#[test]
fn breaks_are_placed_and_named() {
    let at = 4 * DAY + 77;
    let kinds = [None, Some(BreakKind::Lost), Some(BreakKind::Shifted), Some(BreakKind::Gained)];
    for (kind, shares) in kinds.into_iter().zip([(1.0, 1.0), (1.0, 0.0), (1.0, 0.5), (0.0, 1.0)]) {
        let right = count(30, |maker| {
            let load = load(maker, 8 * DAY);
            let second =
                by_sample(load.len(), |t| load[t] * if t < at { shares.0 } else { shares.1 });
            let breaks = pair(maker.noisy(&load, 0.3), maker.noisy(&second, 0.3)).breaks;
            breaks.iter().map(|one| one.kind).eq(kind)
                && breaks.iter().all(|one| one.sample.abs_diff(at) < DAY / 2 && one.series == "s1")
        });
        assert!(right >= 27, "{right} of 30 for {kind:?}");
    }
}

#[test]
fn one_server_starved_for_two_days_is_named_once_each_way() {
    let mut maker = Maker::new(6);
    let load = load(&mut maker, 8 * DAY);
    let starved = by_sample(load.len(), |t| if (1000..1600).contains(&t) { 0.0 } else { load[t] });
    let columns = (0..6).map(|at| maker.noisy(if at == 3 { &starved } else { &load }, 0.1));
    let mut breaks = overview(&grid(columns)).breaks;
    breaks.sort_by_key(|one| one.change.sample);
    let found: Vec<_> =
        breaks.iter().map(|one| (one.change.series.as_str(), one.change.kind)).collect();
    assert_eq!(found, [("s3", BreakKind::Lost), ("s3", BreakKind::Gained)]);
    assert!(breaks[0].change.sample.abs_diff(1000) <= 3 && breaks[0].partners.len() > 1);
}

#[test]
fn quiet_grids_give_no_findings() {
    for (length, memory) in [(30, 0.9), (100, 0.0), (600, 0.9), (600, 0.999), (7 * DAY, 0.97)] {
        let noisy = count(20, |maker| {
            let mut grid = grid((0..20).map(|_| maker.drifting(length, memory, 1.0)));
            grid.series.iter_mut().for_each(|series| series.unit = Unit::Percent);
            let all =
                [overview(&grid).findings(), alarms(&grid).findings(), forecast::findings(&grid)];
            all.concat().iter().inspect(|finding| println!("{}", finding.text)).count() > 0
        });
        assert!(noisy <= 2, "{noisy} of 20 with {length} samples at {memory}");
    }
}

#[test]
fn an_incident_names_its_series_and_a_nightly_job_is_none() {
    let mut maker = Maker::new(7);
    let column = |at: usize| {
        let job = |t: usize| at == 2 && (30..36).contains(&(t % DAY));
        let incident = |t: usize| at < 2 && (900..912).contains(&t);
        maker.noisy(
            &by_sample(5 * DAY, |t| 5.0 + daily(t) + 2.0 * f64::from(job(t) || incident(t))),
            0.2,
        )
    };
    let [found] = &alarms(&grid((0..10).map(column))).incidents[..] else { panic!("one incident") };
    let mut named = found.series.clone();
    named.sort();
    assert_eq!(named, ["s0", "s1"]);
    assert!(found.start_sample.abs_diff(900) <= 1 && found.end_sample.abs_diff(911) <= 1);
}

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
fn an_outside_series_finds_its_companion() {
    for bystanders in [10, 250] {
        let mut maker = Maker::new(11);
        let columns: Vec<_> = (0..bystanders).map(|_| maker.drifting(700, 0.9, 1.0)).collect();
        let (latency, grid) = (maker.noisy(&columns[7], 0.7), grid(columns));
        let found = overview(&grid).moves_with_outside(&grid, "latency", &latency);
        assert_eq!(
            found.iter().map(|one| &one.text).collect::<Vec<_>>(),
            ["s7 moves with latency."]
        );
    }
}

#[test]
fn awkward_series_give_an_answer_or_a_reason() {
    let clock = Clock::default();
    for length in [0, 1, 2, 5, 12, 13, 20, 21, 24, 25, 48, 65, 97, 300, 900] {
        let mut maker = Maker::new(12);
        let noise = maker.white(length);
        let only = |kept: &dyn Fn(usize) -> bool| {
            by_sample(length, |t| if kept(t) { noise[t] } else { f64::NAN })
        };
        let grid = grid([
            vec![0.1; length],
            vec![f64::NAN; length],
            by_sample(length, |t| t as f64),
            by_sample(length, |t| f64::from(t > length / 2)),
            by_sample(length, |t| f64::from(t % 29 == 3)),
            by_sample(length, |t| (t % 2) as f64),
            by_sample(length, |t| 1e30 * noise[t]),
            by_sample(length, |t| if t == 7 { 1.8e19 } else { 1e-9 * noise[t] }),
            only(&|t| t % 5 == 0),
            only(&|t| t < length / 3),
            only(&|t| t > length / 2),
            only(&|t| t < 15 || t + 9 > length),
        ]);
        let found = overview(&grid);
        let mut all = format!("{:?}{:?}", found.findings(), forecast::findings(&grid));
        for index in [Index::Trend, Index::Cohiva, Index::Kendall, Index::Ewma] {
            let options = CorrelateOptions {
                pair: PairOptions { index, window: None },
                top: Some(20),
                series: None,
            };
            all += &format!("{:?}", found.correlations(&grid, None, &options, &clock));
        }
        all += &format!("{:?}", incidents(&grid, &IncidentOptions { top: Some(5) }, &clock));
        for range in [0..3, 0..length, length / 2..length + 9, length..length, 9..10] {
            all += &format!(
                "{:?}",
                [None, Some(0..length / 2)].map(|base| shifts(&grid, range.clone(), base, &clock))
            );
        }
        for at in 0..grid.series.len() {
            all += &format!("{:?}", found.pair(&grid, at, 10, &PairOptions::default(), &clock));
            all += &format!(
                "{:?}",
                acf(&grid, at, &AcfOptions { lags: 30, index: Some(Index::Trend) })
            );
            all += &format!(
                "{:?}",
                forecast(
                    &grid,
                    at,
                    &ForecastOptions { threshold: Some(2.0), ..Default::default() }
                )
            );
        }
        let bad = all.find("NaN").or(all.find("inf"));
        assert_eq!(bad.map(|at| &all[at.saturating_sub(200)..at + 3]), None, "{length} samples");
    }
}

#[test]
fn a_lasting_step_and_a_giant_spike_are_incidents_but_a_gap_is_none() {
    let mut maker = Maker::new(13);
    let mut texts = |value: &dyn Fn(usize) -> f64| -> Vec<String> {
        let found = alarms(&grid([maker.noisy(&by_sample(800, value), 0.001)]));
        found.incidents.into_iter().map(|incident| incident.text).collect()
    };
    assert_eq!(
        texts(&|t| if t < 2 * DAY { 6.0 } else { 15.0 }),
        ["At 1970-01-03 00:00, s0 rose from 6 to 15 and stayed there."]
    );
    assert_eq!(
        texts(&|t| if t == DAY { 900.0 } else { 6.0 }),
        ["At 1970-01-02 00:00, s0 rose to 900 (usually 6)."]
    );
    let mut gappy = maker.white(2000);
    gappy[200..1700].fill(f64::NAN);
    assert_eq!(alarms(&grid([gappy])).incidents, []);
}

#[test]
fn one_or_two_days_of_the_same_rhythm_prove_no_relation() {
    for length in [DAY, 2 * DAY] {
        let related = count(40, |maker| {
            let rhythm =
                by_sample(length, |t| daily(t) + 0.4 * daily(2 * t + 30) + 0.1 * daily(5 * t));
            pair(maker.noisy(&rhythm, 0.1), maker.noisy(&rhythm, 0.1)).relation.related
        });
        assert!(related <= 3, "{related} of 40 with {length} samples");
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

/// The texts for a range, none of which may pass for a step at its start.
fn far_out(values: Vec<f64>, range: Range<usize>, baseline: Option<Range<usize>>) -> Vec<String> {
    let found = shifts(&grid([values]), range, baseline, &Clock::default());
    found.into_iter().filter(|one| !one.at_start).map(|one| one.text).collect()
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
fn a_series_that_hardly_varies_has_no_break_and_is_not_the_one_to_show() {
    let mut maker = Maker::new(16);
    let load = load(&mut maker, 8 * DAY);
    let halved = by_sample(load.len(), |t| load[t] * if t < 4 * DAY { 1.0 } else { 0.5 });
    for (level, breaks) in [(0.0, 1), (2000.0, 0)] {
        let lifted = maker.noisy(&halved, 0.02).iter().map(|x| x + level).collect();
        let grid = grid([lifted, maker.noisy(&load, 0.1)]);
        assert_eq!(overview(&grid).breaks.len(), breaks);
    }
    let flat = load.iter().map(|x| 11.0 + 0.05 * x).collect();
    let grid = grid([flat, maker.drifting(8 * DAY, 0.9, 1.0)]);
    assert_eq!(overview(&grid).telling_series(&grid), Some(1));
}

#[test]
fn an_outage_is_told_whole_and_a_burst_by_its_peak() {
    let mut maker = Maker::new(17);
    let outage = 4 * DAY + 30..5 * DAY + 10;
    let clean =
        by_sample(12 * DAY, |t| if outage.contains(&t) { 2.5 } else { 5.0 + 3.0 * daily(t) });
    let found = alarms(&grid([maker.noisy(&clean, 0.05)])).incidents;
    assert!(found.iter().all(|one| !one.text.contains("stayed there")), "{found:?}");
    let clean = by_sample(12 * DAY, |t| match t {
        1190..1330 => 2.5,
        _ => 6.0 + 3.0 * (TAU * (t as f64 + 20.0) / DAY as f64).sin().max(-0.4),
    });
    let found = alarms(&grid([maker.noisy(&clean, 0.05)])).incidents;
    assert_eq!((found[0].start_sample, found[0].end_sample), (1190, 1329), "{found:?}");

    let ramp = maker.noisy(&by_sample(8 * DAY, |t| t as f64 / 23.0), 0.1);
    assert_eq!(alarms(&grid([ramp])).incidents, []);

    let mut values = maker.noisy(&[45.0; 2000], 1.0);
    values[DAY..DAY + 3].copy_from_slice(&[56.0, 75.0, 56.0]);
    let text = &alarms(&grid([values])).incidents[0].text;
    assert!(text.starts_with("In the 15 min from 1970-01-02 00:00, s0 peaked at 75"), "{text}");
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
fn parts_of_a_whole_and_a_scaled_copy_with_strays_are_folded() {
    let mut maker = Maker::new(19);
    let (user, system) = (maker.drifting(600, 0.98, 10.0), maker.white(600));
    let system = by_sample(600, |t| 10.0 + 0.4 * user[t] + 2.0 * system[t]);
    let idle = by_sample(600, |t| 100.0 - user[t] - system[t]);
    let used = maker.drifting(600, 0.9, 1.0);
    let rate = by_sample(600, |t| 5.0 * used[t] + if t == 3 { 40.0 } else { 0.0 });
    let twins = overview(&grid([user, system, idle, used, rate])).twins;
    let twins: Vec<_> = twins.iter().map(|twin| [&twin.name, &twin.of]).collect();
    assert_eq!(twins, [["s2", "s0"], ["s4", "s3"]]);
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
