use crate::made::*;
use undertone::analysis::modes::modes;
use undertone::analysis::workload::{Period, WorkloadOptions, measured_table};
use undertone::table::{Clock, Column, Meaning, Table, Timestamp, Unit, calendar};

fn medians(seed: u64, mut duration: impl FnMut(&mut Dice) -> f64) -> Vec<f64> {
    let found = modes_of(&log(seed, |request, dice| request.ms = duration(dice)));
    found.modes.iter().map(|mode| mode.figures.median).collect()
}

#[test]
fn skew_whole_milliseconds_and_coarse_clocks_make_no_modes() {
    for seed in 0..3 {
        assert_eq!(medians(seed, |dice| -40.0 * (dice.share() * dice.share()).ln()).len(), 1);
        assert_eq!(medians(seed, |dice| dice.around(1.8, 0.7).floor()), [1.0]);
        assert_eq!(medians(seed, |dice| 1000.0 * dice.around(3.0, 0.7).round()), [3000.0]);
        let ticks = |dice: &mut Dice, median| {
            ((dice.around(median, 0.7) / 15.625 + dice.share()).floor() * 15.625).round()
        };
        assert_eq!(medians(seed, |dice| ticks(dice, 80.0)), [78.0]);
        assert_eq!(medians(seed, |dice| ticks(dice, 8.0)).len(), 1);
    }
}

#[test]
fn modes_must_be_far_enough_apart_to_matter() {
    let pair = |factor: f64, spread| {
        medians(1, |dice| dice.around(100.0, spread) * if dice.chance(0.4) { factor } else { 1.0 })
    };
    assert_eq!(pair(2.2, 0.25).len(), 2);
    assert_eq!(pair(1.3, 0.02).len(), 1);
}

#[test]
fn a_timeout_is_a_spike_with_its_status_and_its_onset() {
    let found = modes_of(&log(2, |request, dice| {
        if request.hour > 18.0 && dice.chance(0.04) {
            (request.ms, request.status) = (30_000.0 + 3.0 * dice.share(), 504);
        }
    }));
    let [usual, timeout] = &found.modes[..] else { panic!("{}", found.summary) };
    assert!(timeout.spike && !usual.spike && timeout.text.contains("like a timeout"));
    assert_eq!(name(timeout.conditions.as_ref().unwrap()), "status=504");
    assert_close(timeout.share, 0.01, 0.15);
    assert_near(timeout.growth.unwrap().onset, 18.0, 5);
    assert_eq!((usual.growth, usual.impact + timeout.impact > 0.999), (None, true));

    let histogram = &found.histogram;
    assert!(
        histogram.edges[0] > 0.0
            && histogram.edges.is_sorted()
            && histogram.edges.len() == histogram.counts.len() + 1
    );
    let drawn: f64 = histogram
        .counts
        .iter()
        .zip(&histogram.modes)
        .filter(|(_, mode)| **mode == 1)
        .map(|(count, _)| count)
        .sum();
    assert_eq!(drawn, timeout.figures.rows);
}

#[test]
fn a_mode_gets_a_pair_of_conditions_or_says_that_nothing_explains_it() {
    let pair = modes_of(&log(3, |request, _| {
        request.slow(request.route == 0 && request.region == 1, 200.0)
    }));
    assert_eq!(name(&pair.modes[1].descriptors[0].conditions), "route=/r0 region=zone1");
    let chance = modes_of(&log(3, |request, dice| request.slow(dice.chance(0.1), 100.0)));
    assert!(
        chance.modes[1].conditions.is_none()
            && chance.modes[1].text.contains("No column sets them apart")
    );
}

#[test]
fn websockets_and_missing_values_are_left_out_and_counted() {
    let found = modes_of(&table(&requests(4, 2400, |request, _| match request.hour {
        ..1.0 => (request.ms, request.status) = (600_000.0, 101),
        23.5.. => request.ms = f64::NAN,
        _ => {}
    })));
    let measure = found.measure.unwrap();
    assert_eq!((found.modes.len(), measure.rows), (1, 2250.0));
    assert_eq!(
        measure.left_out.iter().map(|left_out| left_out.rows).collect::<Vec<_>>(),
        [100.0, 50.0]
    );
}

#[test]
fn the_summary_names_the_few_modes_that_matter_and_what_describes_them() {
    let found = modes_of(&table(&requests(5, 20_000, |request, dice| {
        let median = match request.route {
            _ if request.host == 7 => 1.0,
            0..=4 => 16.0,
            route @ 5..=8 => [4.0, 64.0, 256.0, 1024.0][route - 5],
            9 => 20_000.0,
            _ => 16.0,
        };
        request.ms = dice.around(median, 0.1);
    })));
    let summary = &found.summary;
    assert!(summary.starts_with("Latency has 7 modes, chiefly "), "{summary}");
    assert_eq!(summary.matches(" (").count(), 3, "{summary}");
    assert!(summary.contains("mostly host = web-7") && summary.contains("mostly route = /r9"));
    assert!(summary.contains(" s makes up 91% of all waiting time"), "{summary}");
}

#[test]
fn neither_a_backlog_nor_a_missing_part_describes_a_mode() {
    let made = requests(6, 20_000, |request, dice| {
        let is_slow = dice.chance(0.03);
        request.user = if is_slow && dice.chance(0.7) { 2000 } else { request.user };
        request.slow(is_slow, 500.0);
    });
    let is_slow = || made.iter().map(|request| request.ms > 2000.0);
    let mut table = table(&made);
    let connections = is_slow().map(|is_slow| 30.0 * f64::from(is_slow)).collect();
    let segments = is_slow().map(|is_slow| if is_slow { "" } else { "api" }).collect();
    table.columns.push(Column::measure("server_connections", Unit::Plain, connections));
    table.columns.push(Column {
        derived_from: Some("url".into()),
        ..Column::dimension("url.segment1", Meaning::Other, segments)
    });
    let found = modes_of(&table);
    assert_eq!(name(found.modes[1].conditions.as_ref().unwrap()), "user=u2000");
    assert!(found.summary.contains("mostly user = u2000"), "{}", found.summary);
}

#[test]
fn a_narrow_range_of_whole_numbers_has_a_bar_for_each() {
    let threads = (0..800).map(|row| [27.0, 28.0, 28.0, 29.0, 30.0][row % 5]).collect();
    let columns = vec![Column::measure("threads", Unit::Plain, threads)];
    let histogram = modes_of(&Table { rows: 800, columns, ..Table::default() }).histogram;
    assert_eq!(histogram.edges, [26.5, 27.5, 28.5, 29.5, 30.5]);
    assert_eq!(histogram.counts, [160.0, 320.0, 160.0, 160.0]);
}

#[test]
fn quiet_periods_have_their_place_in_the_calendar() {
    // Four days with requests in one minute of each hour.
    let mut table = table(&requests(7, 9600, |request, _| {
        request.hour = (3.0 * request.hour.powf(1.1)).floor() + 0.09;
    }));
    table.columns.retain(|column| column.name == "ms");
    table.columns.extend(calendar(table.times.as_ref().unwrap(), &jiff::tz::TimeZone::UTC));
    let options = WorkloadOptions { per: Some(Period::Minute), ..Default::default() };
    let found = modes(&table, &options, &Clock::default()).unwrap();
    assert_eq!(found.modes.len(), 2);
    assert!(found.modes.iter().all(|mode| mode.descriptors.is_empty()), "{:?}", found.modes);
}

#[test]
fn days_are_those_of_the_clock_shown_when_it_changes_too() {
    // An hourly request for the 71 hours of three days, on the second of which Berlin's clocks go forward.
    let start: jiff::Timestamp = "2026-03-27T23:00:00Z".parse().unwrap();
    let times = (0..71).map(|hour| Timestamp(start.as_millisecond() + hour * Timestamp::HOUR));
    let table = Table { rows: 71, times: Some(times.collect()), ..Table::default() };
    let clock = Clock::new(jiff::tz::TimeZone::get("Europe/Berlin").unwrap(), table.span());
    let days = measured_table(
        &table,
        &WorkloadOptions { per: Some(Period::Day), ..Default::default() },
        &clock,
    )
    .unwrap();
    assert!(days.duration_column().unwrap().numbers().unwrap().iter().eq([24.0, 23.0, 24.0]));
}
