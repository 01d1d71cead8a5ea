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
