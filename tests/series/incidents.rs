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
