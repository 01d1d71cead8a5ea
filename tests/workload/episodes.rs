use crate::made::*;
use undertone::analysis::subsets::SubsetClass;
use undertone::table::{Column, Meaning, Table, Timestamp, Unit};

#[test]
fn a_route_that_slows_everywhere_is_set_against_its_own_past() {
    let result = subsets_of(&log(8, |request, dice| {
        request.version = if request.hour > 16.0 && dice.chance(0.5) { 9 } else { request.version };
        request.slow(request.route == 0 && request.hour > 16.0, 3.0);
    }));
    assert_eq!(causes(&result), ["route=/r0"]);
    assert_near(result.subsets[0].selection.onset, 16.0, 5);
    assert!(result.subsets[0].text.contains("as long as before"));
    assert!(slow_kinds(&result).is_empty());
}

#[test]
fn a_slowdown_of_everything_blames_nobody() {
    let result =
        subsets_of(&log(9, |request, _| request.slow((9.0..9.5).contains(&request.hour), 4.0)));
    assert_eq!(
        (causes(&result), result.subsets[0].class),
        (vec![String::new()], SubsetClass::Everything)
    );
    assert_near(result.subsets[0].selection.onset, 9.0, 2);
    assert_near(result.subsets[0].selection.end, 9.5, 2);
}

#[test]
fn a_route_that_a_general_slowdown_spares_is_not_accused() {
    let result = subsets_of(&log(10, |request, _| {
        request.slow(request.hour > 12.0 && request.route != 1, 4.0)
    }));
    assert_eq!(causes(&result), [""]);
}

#[test]
fn a_brief_cause_is_found_and_a_passing_blip_is_not() {
    let brief = subsets_of(&log(11, |request, _| {
        request.slow(request.host == 1 && (5.0..5.4).contains(&request.hour), 6.0)
    }));
    assert_eq!(causes(&brief), ["host=web-1"]);
    assert_near(brief.subsets[0].selection.end, 5.4, 3);

    // The same rows in two minutes of log: the pause lasts two seconds.
    let blip = log(11, |request, _| {
        request.slow(request.host == 1 && (5.0..5.4).contains(&request.hour), 6.0);
        request.hour /= 720.0;
    });
    assert_eq!(causes(&subsets_of(&blip)), [""; 0]);
}

#[test]
fn a_short_warm_up_names_no_condition_that_every_row_meets() {
    for seed in 0..12 {
        let result = subsets_of(&table(&requests(seed, 700, |request, _| {
            request.slow(request.hour < 6.0, 4.0)
        })));
        assert_eq!(causes(&result), [""], "seed {seed}");
        assert_near(result.subsets[0].selection.end, 6.0, 30);
    }
}

/// A day with 16 load tests of a minute each. Each has its own load, and each four have their own user.
fn load_tests(seed: u64, plant: impl Fn(&mut Request, usize)) -> Table {
    let mut dice = Dice::new(seed + 100);
    let loads: Vec<f64> = (0..16).map(|_| dice.around(1.0, 0.7)).collect();
    table(&requests(seed, 8000, |request, _| {
        let runs = request.hour / 1.5;
        let run = runs as usize;
        (request.hour, request.user) = (1.5 * runs.floor() + runs.fract() / 60.0, run / 4);
        request.slow(request.route < 2, loads[run]);
        plant(request, run);
    }))
}

#[test]
fn what_differs_no_more_than_one_burst_from_the_next_is_no_cause() {
    for seed in 0..20 {
        assert_eq!(causes(&subsets_of(&load_tests(seed, |_, _| {}))), [""; 0], "seed {seed}");
    }
}

#[test]
fn bursts_hide_neither_a_slow_host_nor_a_lasting_change() {
    let host = load_tests(1, |request, _| request.slow(request.host == 2, 2.0));
    assert_eq!(causes(&subsets_of(&host)), ["host=web-2"]);
    let change = load_tests(1, |request, run| request.slow(request.route == 0 && run >= 8, 20.0));
    let result = subsets_of(&change);
    assert_eq!(causes(&result), ["route=/r0"]);
    assert_near(result.subsets[0].selection.onset, 12.0, 1);
}

#[test]
fn a_lesser_episode_within_a_slow_time_is_part_of_it_and_a_worse_one_is_not() {
    let episodes = |outer: f64, inner: f64| {
        causes(&subsets_of(&log(20, move |request, _| {
            request.slow(request.route == 2 && request.hour < 16.0, outer);
            request.slow(request.route == 2 && (4.0..5.0).contains(&request.hour), inner);
        })))
    };
    assert_eq!(episodes(100.0, 4.0), ["route=/r2"]);
    assert_eq!(episodes(3.0, 20.0), ["route=/r2"; 2]);
}

#[test]
fn a_steady_metric_must_move_enough_to_be_read() {
    let step = |size: f64| subsets_of(&gauge(2, |row| 1e5 + size * f64::from(row > 3000))).subsets;
    assert_eq!((step(50.0).len(), step(20_000.0).is_empty()), (0, false));
}

/// Two weeks of a gauge that wanders about zero, sampled every five minutes.
fn gauge(seed: u64, plant: impl Fn(usize) -> f64) -> Table {
    let (rows, mut dice, mut level) = (14 * 288, Dice::new(seed), 0.0);
    let values = (0..rows).map(|row| {
        level = 0.95 * level + dice.normal();
        level + plant(row)
    });
    let columns = vec![
        Column::measure("skew", Unit::Plain, values.collect()),
        dimension("time.hour", Meaning::Calendar, "", (0..rows).map(|row| row / 12 % 24)),
    ];
    let times = (0..rows).map(|row| Timestamp(START + 5 * Timestamp::MINUTE * row as i64));
    Table { rows, times: Some(times.collect()), columns, ..Table::default() }
}

#[test]
fn a_wandering_metric_is_quiet_and_a_nightly_job_is_found() {
    for seed in 0..10 {
        assert_eq!(names(&subsets_of(&gauge(seed, |_| 0.0)).subsets), [""; 0], "seed {seed}");
        assert_eq!(modes_of(&gauge(seed, |_| 0.0)).modes.len(), 1);
    }
    let result =
        subsets_of(&gauge(1, |row| if (2..4).contains(&(row / 12 % 24)) { 15.0 } else { 0.0 }));
    assert_eq!(names(&result.subsets), ["time.hour=2,3"]);
    assert!(
        result.subsets[0]
            .text
            .starts_with("skew with time.hour = 2 or 3 is higher than at other times"),
        "{}",
        result.subsets[0].text
    );
}

#[test]
fn an_early_change_of_a_route_is_not_split_among_clients_that_always_differ() {
    for seed in 0..6 {
        let result = subsets_of(&table(&requests(seed, 16_000, |request, dice| {
            if request.route == 0 {
                let client = dice.below(3);
                let base =
                    [34.0, 42.0, 85.0][client] + if request.hour > 1.5 { 160.0 } else { 0.0 };
                (request.user, request.ms) = (2000 + client, dice.around(base, 0.1));
            }
        })));
        assert_eq!(causes(&result)[0], "route=/r0", "seed {seed}");
        assert_near(result.subsets[0].selection.onset, 1.5, 5);
    }
}

#[test]
fn a_client_that_came_only_briefly_is_dated() {
    let result = subsets_of(&log(28, |request, dice| {
        if (7.0..7.5).contains(&request.hour) && dice.chance(0.1) {
            (request.user, request.ms) = (5000, 40.0 * request.ms);
        }
    }));
    assert_eq!(causes(&result), ["user=u5000"]);
    assert_near(result.subsets[0].selection.onset, 7.0, 3);
    assert_near(result.subsets[0].selection.end, 7.5, 3);
}
