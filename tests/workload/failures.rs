use crate::made::*;
use undertone::analysis::subsets::SubsetClass;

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
fn a_rare_kind_that_always_fails_is_named() {
    let mut row = 0;
    let result = subsets_of(&table(&requests(26, 600, |request, dice| {
        row += 1;
        request.route = if row % 60 == 0 { 30 } else { request.route };
        request.status = if request.route == 30 || dice.chance(0.07) { 500 } else { 200 };
    })));
    let [failing] = &result.failures[..] else { panic!("{:?}", result.failures) };
    assert_eq!(
        (name(&failing.selection.conditions), failing.rows, failing.rate),
        ("route=/r30".into(), 10.0, 1.0)
    );
}

#[test]
fn an_outage_of_one_small_route_is_not_called_everyones() {
    let result = subsets_of(&log(27, |request, dice| {
        let broken = request.route == 19 && (8.0..9.0).contains(&request.hour) && dice.chance(0.4);
        request.status = if broken { 500 } else { 200 };
    }));
    assert_eq!(
        result
            .failures
            .iter()
            .map(|failing| name(&failing.selection.conditions))
            .collect::<Vec<_>>(),
        ["route=/r19"]
    );
}

#[test]
fn a_log_in_which_everything_fails_says_so() {
    let result = subsets_of(&table(&requests(29, 900, |request, _| request.status = 500)));
    assert_eq!(result.failures[0].text, "100% of all requests fail (900 of 900).");
}

#[test]
fn a_few_failures_are_found_among_very_many_rows() {
    let result = subsets_of(&table(&requests(26, 450_000, |request, dice| {
        let is_broken = (request.route, request.host, request.version) == (19, 3, 1);
        request.status = if is_broken && dice.chance(0.2) { 503 } else { request.status };
    })));
    let [found] = &result.failures[..] else { panic!("{:?}", result.failures) };
    assert_eq!(found.selection.conditions.0.len(), 3, "{}", found.text);
    assert!(found.rows < 300.0 && (0.1..0.3).contains(&found.rate), "{}", found.text);
}
