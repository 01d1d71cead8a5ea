use crate::made::*;
use undertone::analysis::contrast::{
    BeforeAfter, Brushed, CompareOptions, KindVerdict, Side, brush, compare,
};
use undertone::table::{Clock, RowSet, Table};

fn brushed(table: &Table, selected: &RowSet) -> Brushed {
    brush(table, selected, &Default::default(), &Clock::default()).unwrap()
}

fn hours(table: &Table, from: f64, to: f64) -> RowSet {
    Side::between(table, Some(at(from)), Some(at(to))).unwrap().rows
}

fn over_represented(result: &Brushed) -> Vec<String> {
    result.over_represented.iter().map(|subset| name(&subset.conditions)).collect()
}

fn compared(before: &Table, after: &Table) -> BeforeAfter {
    let whole = |table| Side::between(table, None, None).unwrap();
    compare(&whole(before), &whole(after), &CompareOptions::default(), &Clock::default()).unwrap()
}

fn kinds(result: &BeforeAfter, verdict: KindVerdict) -> Vec<String> {
    result
        .kinds
        .iter()
        .filter(|kind| kind.verdict == verdict)
        .filter_map(|kind| kind.conditions.as_ref().map(name))
        .collect()
}

#[test]
fn an_ordinary_stretch_is_quiet_even_with_a_host_that_is_always_slow() {
    let table = log(1, |request, _| request.slow(request.host == 2, 3.0));
    for (from, to) in [(3.0, 3.1), (10.0, 12.0), (0.0, 12.0), (0.2, 24.0)] {
        let result = brushed(&table, &hours(&table, from, to));
        assert!(result.summary.contains("Nothing stands out"), "{result:?}");
    }
    assert!(brushed(&table, &hours(&table, 30.0, 31.0)).summary.contains("too few rows inside"));
}

#[test]
fn a_stretch_shows_who_came_and_what_slowed() {
    let table = table(&requests(2, 400_000, |request, dice| {
        let during = (10.0..12.0).contains(&request.hour);
        request.user = if during && dice.chance(0.2) { 777 } else { request.user };
        request.slow(during && request.route == 5 && request.host == 1, 5.0);
    }));
    let result = brushed(&table, &hours(&table, 10.0, 12.0));
    assert_eq!(
        (over_represented(&result), names(&result.subsets)),
        (vec!["user=u777".into()], vec!["route=/r5 host=web-1".into()])
    );
    assert_close(result.rows, 400_000.0 / 12.0, 0.001);
    assert_close(result.over_represented[0].inside, 0.2, 0.05);
    assert!(result.subsets[0].text.contains("as long as outside the selection"));
}

#[test]
fn a_box_of_slow_rows_shows_what_they_share() {
    let made = requests(3, 60_000, |request, _| {
        request.slow(request.route == 1 && request.host == 3, 30.0)
    });
    let result = brushed(
        &table(&made),
        &RowSet(made.iter().map(|request| request.ms > 800.0 && request.hour > 6.0).collect()),
    );
    assert_eq!(
        (over_represented(&result), result.subsets.len()),
        (vec!["route=/r1 host=web-3".into()], 0)
    );
}

#[test]
fn two_runs_of_the_same_system_are_no_regression() {
    for seed in 0..3 {
        let result = compared(&log(seed, |_, _| {}), &log(seed + 50, |_, _| {}));
        assert!(!result.regression && result.subsets.is_empty(), "{}", result.summary);
        assert_eq!(kinds(&result, KindVerdict::Same).len(), 20);
    }
}

#[test]
fn kinds_are_slower_faster_new_or_gone() {
    let after = log(5, |request, _| {
        request.slow(request.route == 3, 2.0);
        request.slow(request.route == 4, 0.3);
        request.route = if request.route == 9 { 40 } else { request.route };
    });
    let result = compared(&log(4, |_, _| {}), &after);
    let verdicts = [KindVerdict::Slower, KindVerdict::Faster, KindVerdict::New, KindVerdict::Gone]
        .map(|verdict| kinds(&result, verdict).concat());
    assert_eq!(verdicts, ["route=/r3", "route=/r4", "route=/r40", "route=/r9"]);
    assert_eq!(
        (result.regression, names(&result.subsets)),
        (true, vec!["route=/r3".into(), "route=/r4".into()])
    );
}

#[test]
fn a_change_in_a_few_rows_is_unclear_and_its_factor_is_that_of_the_medians() {
    let run = |seed, factor: f64| {
        table(&requests(seed, 2000, |request, dice| {
            if request.hour < 0.05 {
                (request.route, request.ms) = (30, dice.around(factor * 1000.0, 0.1));
            }
        }))
    };
    let result = compared(&run(10, 2.0), &run(11, 1.0));
    assert!(kinds(&result, KindVerdict::Unclear).contains(&"route=/r30".into()));
    for kind in &result.kinds {
        assert_eq!(kind.factor, Some(kind.after.unwrap().median / kind.before.unwrap().median));
    }
}

#[test]
fn a_different_mix_is_no_regression() {
    let heavy = |share: f64| {
        move |request: &mut Request, dice: &mut Dice| {
            if dice.chance(share) {
                (request.route, request.ms) = (30, dice.around(900.0, 0.3));
            }
        }
    };
    let result = compared(&log(6, heavy(0.02)), &log(7, heavy(0.2)));
    assert!(
        !result.regression
            && result
                .summary
                .contains("Nearly all of the mean's change comes from a different mix"),
        "{}",
        result.summary
    );
    assert_close(result.mean_change.from_mix, result.after.mean - result.before.mean, 0.03);
}

#[test]
fn everything_one_host_or_more_failures_is_a_regression() {
    let before = log(8, |_, _| {});
    assert_eq!(names(&compared(&before, &log(9, |request, _| request.ms *= 1.5)).subsets), [""]);
    assert_eq!(
        names(
            &compared(&before, &log(9, |request, _| request.slow(request.host == 6, 2.0))).subsets
        ),
        ["host=web-6"]
    );
    let failing = compared(
        &before,
        &log(9, |request, dice| {
            request.status =
                if request.route == 2 && dice.chance(0.1) { 500 } else { request.status }
        }),
    );
    assert!(
        failing.regression && failing.summary.starts_with("Regression: /r2 fails"),
        "{}",
        failing.summary
    );
}

#[test]
fn a_stretch_shows_what_is_missing_from_it() {
    let mut made = requests(31, 60_000, |_, _| {});
    made.retain(|request| request.route > 2 || !(10.0..13.0).contains(&request.hour));
    let table = table(&made);
    let result = brushed(&table, &hours(&table, 10.0, 13.0));
    let missing: Vec<_> = result.missing.iter().map(|subset| name(&subset.conditions)).collect();
    assert_eq!(missing, ["route=/r0", "route=/r1", "route=/r2"]);
    assert!(result.summary.contains("Requests came at 0.3"), "{}", result.summary);
    assert!(brushed(&table, &hours(&table, 2.0, 5.0)).missing.is_empty());
}

#[test]
fn a_host_that_recovered_does_not_make_its_whole_route_look_faster() {
    let before = log(32, |request, _| {
        request.host %= 2;
        request.slow(request.route == 0 && request.host == 1, 50.0)
    });
    let result = compared(&before, &log(33, |request, _| request.host %= 2));
    assert_eq!(names(&result.subsets), ["route=/r0 host=web-1"]);
}

#[test]
fn a_kind_is_new_although_the_time_before_was_nearly_idle() {
    let made = [
        requests(34, 12, |request, _| request.route = 0),
        requests(35, 9000, |request, _| {
            (request.route, request.hour) = (1 + request.route % 8, request.hour + 24.0)
        }),
    ];
    let result = compared(&table(&made[0]), &table(&made[1]));
    assert_eq!(kinds(&result, KindVerdict::New).len(), 8);
}
