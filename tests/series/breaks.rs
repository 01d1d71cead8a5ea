//! Relations that were lost, gained or shifted.

use super::*;
use undertone::analysis::breaks::BreakKind;

#[test]
fn breaks_are_placed_and_named() {
    let at = 4 * DAY + 77;
    let kinds = [None, Some(BreakKind::Lost), Some(BreakKind::Shifted), Some(BreakKind::Gained)];
    for (kind, shares) in kinds.into_iter().zip([(1.0, 1.0), (1.0, 0.0), (1.0, 0.5), (0.0, 1.0)]) {
        let right = count(30, |maker| {
            let load = load(maker, 8 * DAY);
            let second =
                by_sample(load.len(), |t| load[t] * if t < at { shares.0 } else { shares.1 });
            let breaks = pair(maker.noisy(&load, 0.3), maker.noisy(&second, 0.3)).breaks;
            breaks.iter().map(|one| one.kind).eq(kind)
                && breaks.iter().all(|one| one.sample.abs_diff(at) < DAY / 2 && one.series == "s1")
        });
        assert!(right >= 27, "{right} of 30 for {kind:?}");
    }
}

#[test]
fn one_server_starved_for_two_days_is_named_once_each_way() {
    let mut maker = Maker::new(6);
    let load = load(&mut maker, 8 * DAY);
    let starved = by_sample(load.len(), |t| if (1000..1600).contains(&t) { 0.0 } else { load[t] });
    let columns = (0..6).map(|at| maker.noisy(if at == 3 { &starved } else { &load }, 0.1));
    let mut breaks = overview(&grid(columns)).breaks;
    breaks.sort_by_key(|one| one.change.sample);
    let found: Vec<_> =
        breaks.iter().map(|one| (one.change.series.as_str(), one.change.kind)).collect();
    assert_eq!(found, [("s3", BreakKind::Lost), ("s3", BreakKind::Gained)]);
    assert!(breaks[0].change.sample.abs_diff(1000) <= 3 && breaks[0].partners.len() > 1);
}

#[test]
fn a_series_that_hardly_varies_has_no_break_and_is_not_the_one_to_show() {
    let mut maker = Maker::new(16);
    let load = load(&mut maker, 8 * DAY);
    let halved = by_sample(load.len(), |t| load[t] * if t < 4 * DAY { 1.0 } else { 0.5 });
    for (level, breaks) in [(0.0, 1), (2000.0, 0)] {
        let lifted = maker.noisy(&halved, 0.02).iter().map(|x| x + level).collect();
        let grid = grid([lifted, maker.noisy(&load, 0.1)]);
        assert_eq!(overview(&grid).breaks.len(), breaks);
    }
    let flat = load.iter().map(|x| 11.0 + 0.05 * x).collect();
    let grid = grid([flat, maker.drifting(8 * DAY, 0.9, 1.0)]);
    assert_eq!(overview(&grid).telling_series(&grid), Some(1));
}

#[test]
fn a_slight_shift_and_a_fall_of_both_are_no_breaks() {
    let mut maker = Maker::new(27);
    let load = load(&mut maker, 8 * DAY);
    let from_day_five = |lift: f64, share: f64| {
        by_sample(load.len(), |t| lift + load[t] * if t < 5 * DAY { 1.0 } else { share })
    };
    for [a, b] in [[(4.0, 1.0), (4.0, 0.5)], [(0.0, 0.0), (0.0, 0.0)]] {
        let [a, b] = [a, b].map(|(lift, share)| maker.noisy(&from_day_five(lift, share), 0.02));
        assert_eq!(pair(a, b).breaks, []);
    }
}

#[test]
fn a_dead_server_is_said_to_be_at_zero() {
    let mut maker = Maker::new(36);
    let load = load(&mut maker, 8 * DAY);
    for outage in [1010..1260, 1950..2200] {
        let dead = by_sample(load.len(), |t| if outage.contains(&t) { 0.0 } else { 2.0 + load[t] });
        let breaks = pair(maker.noisy(&load, 0.02), dead).breaks;
        assert_eq!((breaks[0].kind, breaks[0].after.level), (BreakKind::Lost, 0.0), "{breaks:?}");
    }
}
