use crate::made::*;
use undertone::analysis::subsets::{Direction, SubsetClass, subsets};
use undertone::analysis::workload::WorkloadOptions;
use undertone::table::{Clock, Column, Meaning, Table, Test, Timestamp, Unit};

fn bad_deploy(request: &mut Request, _: &mut Dice) {
    request.slow(request.route == 1 && request.host == 3 && request.hour >= 14.0, 8.0);
}

#[test]
fn a_healthy_log_gives_nothing_and_says_what_was_searched() {
    for seed in 0..4 {
        let result = subsets_of(&log(seed, |request, dice| {
            // A heavy tail, a slow drift and a roll-out that follows the drift without causing it.
            let (stall, drift) = (dice.chance(0.08), (request.hour / 50.0).exp());
            request.slow(stall, dice.share().powf(-0.8));
            request.ms *= drift;
            request.version = if dice.chance(request.hour / 24.0) { 9 } else { request.version };
        }));
        assert_eq!((causes(&result), &result.failures), (vec![], &vec![]));
        assert!(
            result.searched.starts_with("No subset is slower or fails more than its like"),
            "{}",
            result.searched
        );
        assert!(
            result.searched.contains("60,000 requests") && result.searched.contains("same route")
        );
    }
}

#[test]
fn a_bad_deploy_is_named_dated_and_costed() {
    let table = log(1, bad_deploy);
    let result = subsets_of(&table);
    assert_eq!(causes(&result), ["route=/r1 host=web-3"]);
    let found = &result.subsets[0];
    assert_near(found.selection.onset, 14.0, 10);
    assert_eq!((found.selection.end, found.class), (None, SubsetClass::Cause));
    assert_close(found.factor.unwrap(), 8.0, 0.1);
    assert!(
        found.text.starts_with("Since 1")
            && found.text.contains("/r1 on web-3 takes")
            && found.text.contains("as long as on other hosts"),
        "{}",
        found.text
    );

    let healthy = subsets_of(&log(1, |_, _| {}));
    let total = |kinds: &[undertone::analysis::subsets::KindFigures]| {
        kinds.iter().map(|kind| kind.figures.total).sum::<f64>()
    };
    assert_close(found.cost, total(&result.kinds) - total(&healthy.kinds), 0.03);
    assert_close(found.if_fixed.unwrap().mean, total(&healthy.kinds) / 60_000.0, 0.01);
    assert_close(
        found.if_fixed.unwrap().p95,
        modes_of(&log(1, |_, _| {})).modes[0].figures.p95,
        0.02,
    );

    let (rows, like) = result.rows_and_like(&table, &found.selection);
    assert_eq!(rows.count() as f64, found.figures.rows);
    let route = table.column("route").unwrap().text().unwrap();
    assert!(
        like.count() > 5000
            && like
                .list()
                .iter()
                .all(|&row| route.get(row as usize) == "/r1" && !rows.0[row as usize])
    );
}

#[test]
fn three_conditions_are_found_where_each_alone_looks_ordinary() {
    let table = log(2, |request, _| {
        request.slow(request.route == 2 && request.host == 5 && request.region == 1, 4.0)
    });
    assert_eq!(causes(&subsets_of(&table)), ["route=/r2 host=web-5 region=zone1"]);
}

#[test]
fn neither_a_proxy_nor_a_host_with_slow_routes_is_blamed() {
    let table = log(3, |request, dice| {
        request.host = if request.route % 7 == 2 && dice.chance(0.6) { 6 } else { request.host };
        request.region = if dice.chance(if request.host == 2 { 0.9 } else { 0.02 }) {
            7
        } else {
            request.region
        };
        request.slow(request.host == 2, 2.0);
    });
    assert_eq!(causes(&subsets_of(&table)), ["host=web-2"]);
}

#[test]
fn overlapping_causes_are_ranked_by_the_time_they_cost() {
    let table = log(4, |request, _| {
        request.slow(request.version == 1, 2.0);
        request.slow(request.host == 0, 1.6);
        request.slow(request.user == 30, 4.0);
    });
    assert_eq!(causes(&subsets_of(&table)), ["version=v1", "host=web-0", "user=u30"]);
}

#[test]
fn values_with_the_same_effect_are_one_finding() {
    let table = log(5, |request, _| request.slow([3, 4].contains(&request.host), 2.5));
    assert_eq!(causes(&subsets_of(&table)), ["host=web-3,web-4"]);
}

#[test]
fn a_range_of_a_number_can_be_the_cause() {
    let result = subsets_of(&log(6, |request, _| request.slow(request.bytes >= 200_000.0, 5.0)));
    assert_eq!(causes(&result), ["bytes="]);
    assert_eq!(
        result.subsets[0].selection.conditions.0[0].test,
        Test::Range { from: Some(200_000.0), to: None }
    );
}

#[test]
fn a_slow_tail_is_found_where_the_median_does_not_move() {
    let result = subsets_of(&log(7, |request, dice| {
        request.slow(request.version == 2 && dice.chance(0.04), 15.0)
    }));
    assert_eq!(
        (causes(&result), result.subsets[0].class),
        (vec!["version=v2".into()], SubsetClass::Tail)
    );
}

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
fn slow_kinds_follow_the_causes_and_fast_subsets_come_last() {
    let result = subsets_of(&log(12, |request, dice| {
        bad_deploy(request, dice);
        request.slow(request.route == 15, 40.0);
        request.slow(request.region == 0, 0.2);
    }));
    let order: Vec<_> =
        result.subsets.iter().map(|subset| (subset.inherent, subset.direction)).collect();
    assert_eq!(names(&result.subsets), ["route=/r1 host=web-3", "route=/r15", "region=zone0"]);
    assert_eq!(order, [(false, Direction::High), (true, Direction::High), (false, Direction::Low)]);
}

#[test]
fn a_caller_is_slower_than_its_callee_by_nature_unless_that_costs_much() {
    // Host 0 calls route 9 and has routes of its own; host 1 serves it, and has the other routes.
    let spans = |factor: f64| {
        log(18, move |request, dice| {
            request.host = usize::from(if request.route == 9 {
                dice.chance(0.5)
            } else {
                request.route % 2 == 0
            });
            request.slow(request.route == 9 && request.host == 0, factor);
        })
    };
    assert_eq!(causes(&subsets_of(&spans(2.0))), [""; 0]);
    assert_eq!(causes(&subsets_of(&spans(50.0))), ["route=/r9 host=web-0"]);
}

#[test]
fn a_scanner_is_named_although_nobody_else_asks_for_its_paths() {
    let result = subsets_of(&log(19, |request, dice| {
        if (7.0..7.06).contains(&request.hour) {
            (request.user, request.route, request.bytes, request.ms) =
                (5000, 100 + dice.below(9000), 638.0, dice.around(17_000.0, 0.4));
        } else if dice.chance(0.005) {
            request.route = 100 + dice.below(9000);
        }
    }));
    assert_eq!(causes(&result), ["user=u5000"]);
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
fn a_route_is_named_rather_than_a_part_of_its_url() {
    let made = requests(21, 20_000, |request, dice| {
        request.route = if dice.chance(0.3) { 3 } else { request.route };
        request.slow([3, 19].contains(&request.route) && request.hour > 15.0, 5.0);
    });
    let mut table = table(&made);
    let parts = made.iter().map(|request| usize::from([3, 19].contains(&request.route)));
    table.columns.push(Column {
        derived_from: Some("url".into()),
        ..dimension("url.segment1", Meaning::Kind, "s", parts)
    });
    let found = causes(&subsets_of(&table));
    assert!(found[0].starts_with("route=") && found[0].contains("/r3"), "{found:?}");
}

#[test]
fn a_distant_address_is_no_cause_and_a_far_slower_one_is() {
    let clients = |factor: f64| {
        let made = requests(22, 20_000, |request, _| request.slow(request.region == 1, factor));
        let (mut table, numbers) = (table(&made), made.iter().map(|request| request.region));
        table.columns[2] = dimension("client", Meaning::Person, "192.0.2.", numbers);
        causes(&subsets_of(&table))
    };
    assert_eq!(clients(1.5), [""; 0]);
    assert_eq!(clients(4.0), ["client=192.0.2.1"]);
}

#[test]
fn a_slow_kind_names_its_only_client() {
    let result = subsets_of(&table(&requests(23, 5000, |request, _| {
        request.slow([10, 11].contains(&request.route), 30.0);
        request.user = if request.route == 10 { 2000 } else { request.user };
    })));
    let text = |route: &str| {
        &result.subsets.iter().find(|subset| subset.text.starts_with(route)).unwrap().text
    };
    assert!(text("/r10 ").ends_with("All of them have user = u2000."), "{}", text("/r10 "));
    assert!(text("/r11 ").ends_with("of all waiting time."), "{}", text("/r11 "));
}

#[test]
fn timeouts_are_effects_and_not_causes() {
    let table = log(13, |request, _| request.status = if request.ms > 200.0 { 504 } else { 200 });
    assert_eq!(causes(&subsets_of(&table)), [""; 0]);
}

#[test]
fn failures_are_found_in_a_log_with_no_duration() {
    let mut table = log(14, |request, dice| {
        let broken = request.host == 2 && request.hour > 20.0 && dice.chance(0.3);
        let outage = (3.0..3.2).contains(&request.hour) && dice.chance(0.5);
        request.status = if broken || outage || (request.route == 12 && dice.chance(0.15)) {
            503
        } else {
            request.status
        };
    });
    table.columns.retain(|column| column.name != "ms");
    table.duration = None;
    let result = subsets_of(&table);
    let found: Vec<_> = result
        .failures
        .iter()
        .map(|subset| (name(&subset.selection.conditions), subset.class))
        .collect();
    assert_eq!(
        found,
        [
            ("host=web-2".into(), SubsetClass::Cause),
            (String::new(), SubsetClass::Everything),
            ("route=/r12".into(), SubsetClass::Inherent)
        ]
    );
    assert_near(result.failures[0].selection.onset, 20.0, 5);
    assert_near(result.failures[1].selection.end, 3.2, 2);
    assert_close(result.failures[0].rate, 0.3, 0.15);
}

#[test]
fn the_kind_is_worked_out_without_hints_and_can_be_overridden() {
    let mut table = log(15, |request, _| request.slow(request.host == 4, 3.0));
    table.columns.iter_mut().take(5).for_each(|column| column.meaning = Meaning::Other);
    let result = subsets_of(&table);
    assert_eq!(
        (&result.kind_columns, causes(&result)),
        (&vec!["route".into()], vec!["host=web-4".into()])
    );

    let by = |column: &str| {
        subsets(
            &table,
            &WorkloadOptions { kind_columns: vec![column.into()], ..Default::default() },
            &Clock::default(),
        )
    };
    assert_eq!(slow_kinds(&by("host").unwrap()), ["host=web-4"]);
    assert!(by("hots").unwrap_err().to_string().contains("the table has route, host"));
}

#[test]
fn thirty_columns_with_ids_do_not_hide_the_cause() {
    let (mut table, mut dice) = (log(16, bad_deploy), Dice::new(99));
    for (column, values) in [2, 3, 5, 12, 40, 300, 50_000].into_iter().cycle().take(22).enumerate()
    {
        let numbers: Vec<usize> = (0..table.rows).map(|_| dice.below(values)).collect();
        table.columns.push(dimension(
            &format!("c{column}"),
            Meaning::Other,
            "",
            numbers.into_iter(),
        ));
    }
    assert_eq!(causes(&subsets_of(&table)), ["route=/r1 host=web-3"]);
}

#[test]
fn a_summary_gives_the_findings_of_its_rows() {
    let all = requests(17, 1_000_000, |request, dice| {
        request.slow(request.route == 8 && request.host == 3 && request.hour >= 14.0, 12.0);
        request.slow(request.version == 4, 1.6);
        request.status = if request.region == 2 && request.hour > 6.0 && dice.chance(0.01) {
            500
        } else {
            request.status
        };
    });
    let (mut dice, mut kept, mut weights) = (Dice::new(1), Vec::new(), Vec::new());
    for request in &all {
        let chance = if request.status == 500 || request.ms > 350.0 {
            1.0
        } else {
            0.02 + 0.014 * request.route as f64
        };
        if dice.chance(chance) {
            kept.push(*request);
            weights.push(1.0 / chance);
        }
    }
    assert!((80_000..130_000).contains(&kept.len()), "{}", kept.len());
    let summary = Table { weights: Some(weights.into_iter().collect()), ..table(&kept) };
    let (whole, part) = (subsets_of(&table(&all)), subsets_of(&summary));
    assert_eq!(causes(&whole), ["version=v4", "route=/r8 host=web-3"]);
    assert_eq!(names(&part.subsets), names(&whole.subsets));
    for (part, whole) in part.subsets.iter().zip(&whole.subsets) {
        assert_close(part.figures.rows, whole.figures.rows, 0.05);
        assert_close(part.figures.median, whole.figures.median, 0.05);
        assert_close(part.cost, whole.cost, 0.05);
        assert!(part.statistic < whole.statistic);
    }
    assert_near(part.subsets[1].selection.onset, 14.0, 15);
    for result in [&whole, &part] {
        assert_eq!(
            result
                .failures
                .iter()
                .map(|subset| name(&subset.selection.conditions))
                .collect::<Vec<_>>(),
            ["region=zone2"]
        );
        assert_close(result.failures[0].rate, 0.015, 0.05);
    }
    assert_eq!(modes_of(&summary).modes.len(), 1);
}

#[test]
fn a_summary_that_keeps_every_failure_names_a_failing_host_once() {
    for seed in 0..8 {
        // Each success stands for 12, so the rates are 5% and 0.3%.
        let made = requests(seed, 40_000, |request, dice| {
            let fails = dice.chance(if request.host == 5 { 0.387 } else { 0.035 });
            let in_a_run = request.host == 5 && (9.0..9.06).contains(&request.hour);
            request.status = if fails || in_a_run { 503 } else { 200 };
        });
        let weights = made.iter().map(|request| if request.status == 503 { 1.0 } else { 12.0 });
        let result = subsets_of(&Table { weights: Some(weights.collect()), ..table(&made) });
        let found: Vec<_> =
            result.failures.iter().map(|subset| name(&subset.selection.conditions)).collect();
        assert_eq!(found, ["host=web-5"], "seed {seed}");
        assert_eq!(result.failures[0].selection.onset, None);
    }
}

#[test]
fn many_failures_are_told_although_nothing_explains_them_and_are_not_praised_for_speed() {
    let result = subsets_of(&table(&requests(24, 5000, |request, dice| {
        request.status = if dice.chance(0.1) { 500 } else { 200 };
        request.slow(request.status == 500, 0.2);
    })));
    assert_eq!((causes(&result), result.failures.len()), (vec![], 1));
    assert_close(result.failures[0].rate, 0.1, 0.15);
    assert!(result.failures[0].text.contains("of all requests fail"));
}

#[test]
fn a_log_with_no_duration_says_so_first_and_counts_its_kinds() {
    let mut table = table(&requests(25, 2000, |_, _| {}));
    table.columns.retain(|column| column.name != "ms");
    table.duration = None;
    let result = subsets_of(&table);
    assert!(result.searched.starts_with("The rows have no duration: add %D"));
    assert_eq!(result.kinds.iter().map(|kind| kind.figures.rows).sum::<f64>(), 2000.0);
    assert_eq!(name(result.kinds[0].conditions.as_ref().unwrap()), "route=/r0");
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
