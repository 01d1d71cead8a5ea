//! Whether two series are related.

use super::*;
use undertone::stats::moments::Moments;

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

/// A server's day, with a quiet night, a busy plateau and a peak `evening` high.
fn rhythm(t: usize, evening: f64) -> f64 {
    (daily(t) + 0.3).min(0.8) + evening * daily(t + 20).max(0.0).powi(20)
}

#[test]
fn hours_of_the_same_rhythm_prove_no_relation_but_shared_ups_and_downs_do() {
    for hours in [3, 6, 12, 24, 36] {
        let related = |shared: f64| {
            count(100, |maker| {
                let (start, length) = (maker.between(0.0, DAY as f64) as usize, hours * 12);
                let ups = maker.drifting(length, 0.5, shared);
                let [a, b] = [0.2, 0.5].map(|evening| {
                    maker.noisy(&by_sample(length, |t| rhythm(start + t, evening) + ups[t]), 0.02)
                });
                pair(a, b).relation.related
            })
        };
        let (by_rhythm, truly) = (related(0.0), related(0.08));
        assert!(by_rhythm <= 5 && truly >= 90, "{by_rhythm} and {truly} of 100 in {hours} hours");
    }
}

#[test]
fn servers_with_one_load_are_not_said_to_share_only_the_daily_cycle() {
    let denied = count(100, |maker| {
        let load = load(maker, 3 * DAY);
        pair(maker.noisy(&load, 0.3), maker.noisy(&load, 0.3)).relation.verdict
            == Verdict::DailyCycle
    });
    assert!(denied <= 10, "{denied}");
}

#[test]
fn an_outage_of_one_server_does_not_make_its_day_a_relation() {
    let related = count(100, |maker| {
        let start = maker.between(0.0, 260.0) as usize;
        let stopped =
            |t: usize| if (start..start + 25).contains(&t) { -1.5 } else { rhythm(t, 0.3) };
        let [a, b] = [by_sample(DAY, stopped), by_sample(DAY, |t| rhythm(t, 0.3))];
        pair(maker.noisy(&a, 0.05), maker.noisy(&b, 0.05)).relation.related
    });
    assert!(related <= 5, "{related}");
}

#[test]
fn a_step_that_two_series_share_is_a_relation_in_a_few_hours() {
    let related = count(50, |maker| {
        let step = by_sample(72, |t| f64::from(t >= 30));
        pair(maker.noisy(&step, 0.04), maker.noisy(&step, 0.04)).relation.related
    });
    assert!(related >= 45, "{related}");
}

#[test]
fn the_index_varies_half_as_much_as_the_papers_under_heavy_noise() {
    let curve = |x: &f64| (3.0 * x).exp_m1() / 3_f64.exp_m1();
    let sizes = Moments::of((5000..6500).filter_map(|seed| {
        let mut maker = Maker::new(seed);
        let trend = maker.waves(DAY);
        let bent: Vec<f64> = trend.iter().map(curve).collect();
        Index::Trend.between(&maker.noisy(&trend, 0.5), &maker.noisy(&bent, 0.5))
    }));
    let variation = sizes.variance().unwrap().sqrt() / sizes.mean().unwrap();
    assert!(variation < 0.193 / 2.0, "{variation}");
}

#[test]
fn a_shared_working_week_is_routine() {
    let mut maker = Maker::new(35);
    for days in [7, 10, 14, 28] {
        let week = working_weeks(days);
        let [own, other] = [(); 2].map(|()| maker.drifting(week.len(), 0.9, 4.0));
        let mut with =
            |drift: &[f64]| maker.noisy(&by_sample(week.len(), |t| week[t] + drift[t]), 3.0);
        let [a, b, c] = [&own, &other, &own].map(|drift| with(drift));
        assert_eq!(pair(a.clone(), b).relation.verdict, Verdict::DailyCycle, "{days}");
        assert!(pair(a, c).relation.related, "{days}");
    }
}

#[test]
fn white_noise_does_not_look_like_a_step() {
    let alike = count(200, |maker| {
        let step = maker.noisy(&by_sample(360, |t| if t > 200 { 70.0 } else { 50.0 }), 2.0);
        pair(step, maker.white(360)).relation.index.unwrap().abs() > 0.5
    });
    assert!(alike <= 10, "{alike}");
}
