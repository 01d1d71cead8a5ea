//! Short departures from the usual pattern.

use super::*;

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
fn a_spiky_series_that_changes_level_is_told_from_its_step() {
    let (rise, fall) = (20 * DAY + 12, 23 * DAY);
    let level = |t: usize| match t {
        _ if t.is_multiple_of(12) => 100.0,
        _ if (rise..fall).contains(&t) => 60.0,
        _ => 31.0,
    };
    let grid = grid([Maker::new(23).noisy(&by_sample(30 * DAY, level), 1.0)]);
    let [found] = &alarms(&grid).incidents[..] else { panic!("one incident") };
    assert!(found.lasting && found.start_sample.abs_diff(rise) <= 1, "{found:?}");
    assert!(
        found
            .text
            .starts_with(&format!("At {}", grid.say_when(found.start_sample, &Clock::default())))
    );
    assert!(found.text.contains("rose from 36.8 to 63.4 and stayed there for"), "{}", found.text);
}

#[test]
fn a_series_that_wanders_further_the_higher_it_is_has_no_step() {
    let stepped = count(400, |maker| {
        let values = maker.drifting(120, 0.95, 1.0).iter().map(|x| x.exp()).collect();
        alarms(&grid([values])).incidents.iter().any(|one| one.lasting)
    });
    assert!(stepped <= 4, "{stepped}");
}

#[test]
fn the_usual_level_is_not_taken_from_an_incident_at_the_end() {
    let burst = |t: usize| if t > 8 * DAY - 80 { [30.0, 70.0, 45.0][t % 3] } else { 13.0 };
    let found = alarms(&grid([Maker::new(24).noisy(&by_sample(8 * DAY, burst), 0.01)])).incidents;
    assert!(
        ["(usually 13)", "from 13 to"].iter().any(|told| found[0].text.contains(told)),
        "{found:?}"
    );
}

#[test]
fn a_swing_is_no_fall_and_a_recurring_dip_is_told_once() {
    let mut maker = Maker::new(25);
    let mut values = maker.noisy(&[45.0; 2000], 0.5);
    values[900..909].copy_from_slice(&[25.0, 58.0, 28.0, 57.0, 25.0, 26.0, 23.0, 66.0, 27.0]);
    let text = &alarms(&grid([values])).incidents[0].text;
    assert!(text.contains("swung between 66 and 23"), "{text}");

    let mut values = maker.noisy(&[39.0; 600], 0.05);
    [300, 330, 365, 420].into_iter().for_each(|start| values[start..start + 4].fill(30.0));
    let [found] = &alarms(&grid([values])).incidents[..] else { panic!("one incident") };
    assert!(found.text.ends_with("s0 did the same at least 3 more times."), "{}", found.text);
}

#[test]
fn a_blip_of_one_percent_matters_only_in_failures() {
    for (name, told) in [("%irq", 0), ("error %", 1)] {
        let mut grid = grid([by_sample(600, |t| f64::from((300..306).contains(&t)))]);
        (grid.series[0].name, grid.series[0].unit) = (name.into(), Unit::Percent);
        assert_eq!(alarms(&grid).incidents.len(), told, "{name}");
    }
}

fn told(columns: impl IntoIterator<Item = Vec<f64>>) -> Vec<String> {
    alarms(&grid(columns)).incidents.into_iter().map(|incident| incident.text).collect()
}

/// What is told of one series of 800 samples with little noise.
fn told_of(value: impl Fn(f64) -> f64) -> Vec<String> {
    told([Maker::new(31).noisy(&by_sample(800, |t| value(t as f64)), 0.01)])
}

#[test]
fn the_edge_of_a_step_is_never_a_blip() {
    for at in 400..408 {
        let to = |level: f64| told_of(|t| if t < f64::from(at) { 200.0 } else { level });
        let [text] = &to(250.0)[..] else { panic!("one step at {at}") };
        assert!(text.ends_with("s0 rose from 200 to 250 and stayed there."), "{text}");
        assert_eq!(to(230.0), [""; 0]);
    }
    assert_eq!(told_of(|t| 100.0 + 60.0 * (t / 131.0).floor()), [""; 0]);
    assert_eq!(
        told_of(|t| if t < 72.0 { 200.0 } else { 260.0 }),
        ["For the first 6 h, s0 was as low as 200 (usually 260)."]
    );
}

#[test]
fn series_that_step_together_are_both_named() {
    let mut maker = Maker::new(32);
    let column = |low: f64| {
        maker.noisy(&by_sample(800, |t| if t < 2 * DAY { low } else { low + 20.0 }), 0.01)
    };
    assert_eq!(
        told([50.0, 30.0].map(column)),
        ["At 1970-01-03 00:00, s0 rose from 50 to 70 and stayed there, and s1 rose from 30 to 50."]
    );
}

#[test]
fn the_ends_of_a_ramp_are_no_incidents() {
    for pace in [20.0, 60.0, 220.0] {
        assert_eq!(told_of(|t| 80.0 - 50.0 * (-t / pace).exp()), [""; 0], "{pace}");
    }
    assert_eq!(told_of(|t| 6.0 + 4.0 * t), [""; 0]);
    assert_eq!(told_of(|t| 805.0 - t), [""; 0]);
    assert_eq!(told_of(|t| if (150.0..330.0).contains(&t) { f64::NAN } else { t }), [""; 0]);
}

#[test]
fn a_change_is_told_from_the_level_it_left_and_as_gradual_if_it_was() {
    let cleaned = told_of(|t| if t < 600.0 { 81.7 + t / 100.0 } else { 47.0 });
    assert!(cleaned[0].contains("fell from 87.5 to 47 and stayed"), "{cleaned:?}");
    let ramp = told_of(|t| 100.0 + 3.0 * (t - 400.0).clamp(0.0, 120.0));
    assert!(ramp[0].starts_with("Between") && ramp[0].contains("from 100 to 460"), "{ramp:?}");
    for start in [560.0, 700.0] {
        let [text] = &told_of(|t| 40.0 + 0.2 * (t - start).max(0.0))[..] else { panic!("one") };
        assert!(text.contains("rising") && !text.contains("stayed"), "{text}");
    }
}

/// Four servers under one load that wanders widely.
fn servers(maker: &mut Maker) -> Vec<Vec<f64>> {
    let load: Vec<f64> = maker.drifting(800, 0.99, 22.0).iter().map(|x| 110.0 + x).collect();
    (0..4).map(|_| maker.noisy(&load, 3.0)).collect()
}

#[test]
fn a_short_outage_of_a_wandering_server_is_one_incident_and_no_break() {
    for outage in [333..366, 778..800] {
        let right = count(20, |maker| {
            let mut columns = servers(maker);
            columns[1][outage.clone()].fill(0.0);
            let grid = grid(columns);
            let [found] = &alarms(&grid).incidents[..] else { return false };
            (found.start_sample..found.end_sample + 1) == outage
                && found.text.contains("s1 fell to 0 ")
                && overview(&grid).breaks.is_empty()
        });
        assert!(right >= 19, "{right} of 20 for {outage:?}");
    }
}

#[test]
fn a_series_that_stops_reporting_is_told_unless_series_come_and_go() {
    let with_gaps = |gaps: &[(usize, usize)]| {
        let mut maker = Maker::new(33);
        let mut columns: Vec<_> = (0..12).map(|_| maker.white(800)).collect();
        columns.iter_mut().zip(gaps).for_each(|(one, &(from, to))| one[from..to].fill(f64::NAN));
        told(columns)
    };
    assert_eq!(
        with_gaps(&[(692, 800)]),
        ["At 1970-01-03 09:40, s0 stopped reporting for the last 9 h, while the rest went on."]
    );
    assert!(with_gaps(&[(288, 312)])[0].contains("s0 stopped reporting for 2 h,"));
    let processes = [(0, 200), (0, 450), (300, 800), (600, 800)];
    let (shorter_file, whole_file) = ([(500, 800); 3], [(300, 400); 12]);
    for gaps in [&processes[..], &shorter_file, &whole_file, &[(0, 300)]] {
        assert_eq!(with_gaps(gaps), [""; 0], "{gaps:?}");
    }
}

#[test]
fn a_weekend_is_no_incident_but_an_outage_in_one_is() {
    let mut maker = Maker::new(34);
    for days in [7, 14, 28] {
        let mut values = maker.noisy(&working_weeks(days), 2.0);
        assert_eq!(told([values.clone()]), [""; 0], "{days}");
        values[2 * DAY + 120..2 * DAY + 132].fill(0.0);
        let [text] = &told([values])[..] else { panic!("one incident in {days} days") };
        assert!(text.starts_with("From 1970-01-03 10:00, for 60 min, s0 fell to 0"), "{text}");
    }
}
