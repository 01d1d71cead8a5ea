//! Every analysis, on series that are quiet or awkward.

use super::*;
use undertone::analysis::acf::{AcfOptions, acf};
use undertone::analysis::forecast::{self, ForecastOptions, forecast};
use undertone::analysis::shifts::shifts;

#[test]
fn quiet_grids_give_no_findings() {
    for (length, memory) in [(30, 0.9), (100, 0.0), (600, 0.9), (600, 0.999), (7 * DAY, 0.97)] {
        let noisy = count(20, |maker| {
            let mut grid = grid((0..20).map(|_| maker.drifting(length, memory, 1.0)));
            grid.series.iter_mut().for_each(|series| series.unit = Unit::Percent);
            let all =
                [overview(&grid).findings(), alarms(&grid).findings(), forecast::findings(&grid)];
            all.concat().iter().inspect(|finding| println!("{}", finding.text)).count() > 0
        });
        assert!(noisy <= 2, "{noisy} of 20 with {length} samples at {memory}");
    }
}

#[test]
fn awkward_series_give_an_answer_or_a_reason() {
    let clock = Clock::default();
    for length in [0, 1, 2, 5, 12, 13, 20, 21, 24, 25, 48, 65, 97, 300, 900] {
        let mut maker = Maker::new(12);
        let noise = maker.white(length);
        let only = |kept: &dyn Fn(usize) -> bool| {
            by_sample(length, |t| if kept(t) { noise[t] } else { f64::NAN })
        };
        let grid = grid([
            vec![0.1; length],
            vec![f64::NAN; length],
            by_sample(length, |t| t as f64),
            by_sample(length, |t| f64::from(t > length / 2)),
            by_sample(length, |t| f64::from(t % 29 == 3)),
            by_sample(length, |t| (t % 2) as f64),
            by_sample(length, |t| 1e30 * noise[t]),
            by_sample(length, |t| if t == 7 { 1.8e19 } else { 1e-9 * noise[t] }),
            only(&|t| t % 5 == 0),
            only(&|t| t < length / 3),
            only(&|t| t > length / 2),
            only(&|t| t < 15 || t + 9 > length),
        ]);
        let found = overview(&grid);
        let mut all = format!("{:?}{:?}", found.findings(), forecast::findings(&grid));
        for index in [Index::Trend, Index::Cohiva, Index::Kendall, Index::Ewma] {
            let options = CorrelateOptions {
                pair: PairOptions { index, window: None },
                top: Some(20),
                series: None,
            };
            all += &format!("{:?}", found.correlations(&grid, None, &options, &clock));
        }
        all += &format!("{:?}", incidents(&grid, &IncidentOptions { top: Some(5) }, &clock));
        for range in [0..3, 0..length, length / 2..length + 9, length..length, 9..10] {
            all += &format!(
                "{:?}",
                [None, Some(0..length / 2)].map(|base| shifts(&grid, range.clone(), base, &clock))
            );
        }
        for at in 0..grid.series.len() {
            all += &format!("{:?}", found.pair(&grid, at, 10, &PairOptions::default(), &clock));
            all += &format!(
                "{:?}",
                acf(&grid, at, &AcfOptions { lags: 30, index: Some(Index::Trend) })
            );
            all += &format!(
                "{:?}",
                forecast(
                    &grid,
                    at,
                    &ForecastOptions { threshold: Some(2.0), ..Default::default() }
                )
            );
        }
        let bad = all.find("NaN").or(all.find("inf"));
        assert_eq!(bad.map(|at| &all[at.saturating_sub(200)..at + 3]), None, "{length} samples");
    }
}
