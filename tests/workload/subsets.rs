use crate::made::*;
use undertone::analysis::subsets::{Direction, SubsetClass, subsets};
use undertone::analysis::workload::WorkloadOptions;
use undertone::table::{Clock, Column, Meaning, Test};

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
            result.searched.starts_with("No subset is slower or fails more than similar requests"),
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
fn a_column_that_follows_from_another_is_searched_in_full() {
    // A stray row, which a sample misses, makes the second log's regions be counted by themselves.
    let searched = [0, 1].map(|strays| {
        let mut made = requests(23, 60_000, |request, dice| {
            request.host = dice.below(48);
            request.region = request.host / 24;
            request.slow(request.route == 9 && request.region == 1 && request.version == 2, 2.0)
        });
        made[7].region ^= strays;
        let result = subsets_of(&table(&made));
        assert_eq!(causes(&result), ["route=/r9 region=zone1 version=v2"]);
        result.searched
    });
    assert_eq!(searched[0], searched[1]);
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
