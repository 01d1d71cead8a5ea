//! The two case studies of Sadaphal and Natu (section V), made again from their published figures.

use crate::made::*;
use undertone::analysis::modes::modes;
use undertone::analysis::subsets::{Direction, subsets};
use undertone::analysis::workload::{
    DescriptorMethod, PaperOptions, Period, WorkloadMethod, WorkloadOptions,
};
use undertone::table::{Clock, Column, Meaning, Table, Timestamp, Unit};

fn both_methods() -> [WorkloadOptions; 2] {
    [WorkloadMethod::Default, WorkloadMethod::Paper]
        .map(|method| WorkloadOptions { method, ..Default::default() })
}

fn paper(paper: PaperOptions) -> WorkloadOptions {
    WorkloadOptions { method: WorkloadMethod::Paper, paper, ..Default::default() }
}

/// Four modes: 5% at 3,653 ms, of which 67% are Service3, and 27% at 86 ms, of which 48% are Service2.
/// Service5 has 0.27% of the requests and a mean of 1,071 ms. The two fast modes are our own figures.
fn web_transactions() -> Table {
    let mut dice = Dice::new(1);
    let request = |row: usize| {
        let is_service5 = row % 10_000 < 27;
        let (mean, service, chance) = match dice.share() {
            _ if is_service5 => (if row % 10_000 < 7 { 3885.0 } else { 86.36 }, 5, 1.0),
            ..0.05 => (3653.0, 3, 0.67),
            ..0.32 => (86.36, 2, 0.48),
            ..0.62 => (15.0, 1, 0.6),
            _ => (2.0, 6, 0.7),
        };
        let service = if dice.chance(chance) { service } else { 7 + dice.below(10) };
        (service, dice.below(6), mean * (1.0 + 0.15 * dice.normal()))
    };
    let rows: Vec<(usize, usize, f64)> = (0..100_000).map(request).collect();
    let columns = vec![
        dimension("ResourceURL", Meaning::Kind, "Service", rows.iter().map(|row| row.0)),
        dimension("Userid", Meaning::Person, "UserId", rows.iter().map(|row| row.1)),
        Column::measure("response", Unit::Millis, rows.iter().map(|row| row.2).collect()),
    ];
    Table { rows: rows.len(), columns, duration: Some("response".into()), ..Table::default() }
}

#[test]
fn web_transactions_have_four_modes() {
    let table = web_transactions();
    let cart = paper(PaperOptions {
        descriptors: DescriptorMethod::Cart,
        dimensions: 1,
        ..Default::default()
    });
    for options in both_methods().into_iter().chain([cart]) {
        let found = modes(&table, &options, &Clock::default()).unwrap();
        let [_, _, second, highest] = &found.modes[..] else { panic!("{}", found.summary) };
        for (mode, mean, share, service, inside) in [
            (highest, 3653.0, 0.05, "ResourceURL=Service3", 0.67),
            (second, 86.36, 0.27, "ResourceURL=Service2", 0.48),
        ] {
            assert_close(mode.figures.mean, mean, 0.01);
            assert_close(mode.share, share, 0.04);
            assert_eq!(name(&mode.descriptors[0].conditions), service);
            assert_close(mode.descriptors[0].inside, inside, 0.04);
        }
        assert!(highest.impact > 0.8 && second.impact > 0.1);
    }
}

#[test]
fn web_transactions_have_a_rare_slow_service() {
    let table = web_transactions();
    let sampled = paper(PaperOptions { samples: 5, sample_rows: 40_000, ..Default::default() });
    for options in both_methods().into_iter().chain([sampled]) {
        let result = subsets(&table, &options, &Clock::default()).unwrap();
        let subset = |wanted: &str| {
            result
                .subsets
                .iter()
                .find(|subset| name(&subset.selection.conditions) == wanted)
                .expect(wanted)
        };
        let rare = subset("ResourceURL=Service5");
        assert_eq!(
            (rare.figures.rows, rare.direction, rare.p_value < 0.001),
            (270.0, Direction::High, true)
        );
        assert_close(rare.figures.mean, 1070.69, 0.05);
        assert_eq!(names(&result.subsets[..1]), ["ResourceURL=Service3"]);
        assert_eq!(subset("ResourceURL=Service6").direction, Direction::Low);
    }
}

/// A month of daily counts in seven modes, from 0.1 requests a day (Product = ITM) to 270,000 (ORD).
#[test]
fn application_workload_has_seven_modes() {
    let (means, mut dice) =
        ([0.1, 40.0, 300.0, 2000.0, 11_000.0, 60_000.0, 270_000.0], Dice::new(2));
    let record = |row: usize| {
        let mode = row % 7;
        let count = if mode == 0 {
            f64::from(dice.chance(0.1))
        } else {
            (means[mode] * (1.0 + 0.12 * dice.normal())).round()
        };
        let product = match mode {
            0 if dice.chance(0.27) => "ITM".into(),
            6 if dice.chance(0.35) => "ORD".into(),
            _ => format!("P{}", dice.below(12)),
        };
        (product, count)
    };
    let rows: Vec<(String, f64)> = (0..30 * 210).map(record).collect();
    let columns = vec![
        Column::dimension("Product", Meaning::Other, rows.iter().map(|row| &row.0).collect()),
        Column::measure("workload", Unit::Plain, rows.iter().map(|row| row.1).collect()),
    ];
    let table = Table { rows: rows.len(), columns, ..Table::default() };
    for options in both_methods()
        .map(|options| WorkloadOptions { measure: Some("workload".into()), ..options })
    {
        let found = modes(&table, &options, &Clock::default()).unwrap();
        assert_eq!(found.modes.len(), 7, "{}", found.summary);
        found.modes.iter().zip(means).for_each(|(mode, mean)| {
            assert_close(mode.figures.mean, mean, if mean < 1.0 { 0.25 } else { 0.02 })
        });
        assert_eq!(
            [0, 6].map(|mode| name(&found.modes[mode].descriptors[0].conditions)),
            ["Product=ITM", "Product=ORD"]
        );
        let result = subsets(&table, &options, &Clock::default()).unwrap();
        let direction = |wanted: &str| {
            result
                .subsets
                .iter()
                .find(|subset| name(&subset.selection.conditions) == wanted)
                .map(|subset| subset.direction)
        };
        assert_eq!(
            [direction("Product=ORD"), direction("Product=ITM")],
            [Some(Direction::High), Some(Direction::Low)]
        );
    }
}

#[test]
fn requests_per_period_can_be_the_measure() {
    // The first region sends 200 requests an hour and the second 10, for two days.
    let regions = (0..48 * 210).map(|row| usize::from(row % 21 == 0));
    let times = (0..48 * 210).map(|row| Timestamp(START + row * Timestamp::HOUR / 210));
    let table = Table {
        rows: 48 * 210,
        times: Some(times.collect()),
        columns: vec![dimension("region", Meaning::Other, "zone", regions)],
        ..Table::default()
    };
    for options in
        both_methods().map(|options| WorkloadOptions { per: Some(Period::Hour), ..options })
    {
        let found = modes(&table, &options, &Clock::default()).unwrap();
        let described: Vec<_> = found
            .modes
            .iter()
            .map(|mode| {
                (mode.figures.median, mode.figures.rows, name(mode.conditions.as_ref().unwrap()))
            })
            .collect();
        assert_eq!(
            described,
            [(10.0, 48.0, "region=zone1".into()), (200.0, 48.0, "region=zone0".into())]
        );
        assert_eq!(
            names(&subsets(&table, &options, &Clock::default()).unwrap().subsets[..1]),
            ["region=zone0"]
        );
    }
}

#[test]
fn each_heuristic_prunes_what_the_paper_says() {
    // Both parents are slow and differ from each other, so p-prediction refuses to join them.
    let table = log(3, |request, _| request.slow(request.route == 2 && request.host == 1, 20.0));
    let finds_pair = |options: PaperOptions| {
        names(&subsets(&table, &paper(options), &Clock::default()).unwrap().subsets)
            .contains(&"route=/r2 host=web-1".into())
    };
    let joining = || PaperOptions { prediction: 0.0, ..Default::default() };
    assert!(finds_pair(joining()));
    assert!(!finds_pair(PaperOptions::default()));
    assert!(!finds_pair(PaperOptions { beam: 1, ..joining() }));
    assert!(!finds_pair(PaperOptions { min_size: 2000, ..joining() }));
    assert!(!finds_pair(PaperOptions { depth: 1, ..joining() }));

    // Here the route as a whole is fast, so the goodness heuristic does not extend it.
    let table = log(3, |request, _| {
        request.slow(request.route == 0, if request.host == 1 { 8.0 } else { 0.1 })
    });
    let finds_pair = |options: PaperOptions| {
        let result = subsets(&table, &paper(options), &Clock::default()).unwrap();
        names(result.subsets.iter().filter(|subset| subset.direction == Direction::High))
            .contains(&"route=/r0 host=web-1".into())
    };
    assert!(!finds_pair(PaperOptions { beam: 1000, depth: 2, ..joining() }));
    assert!(finds_pair(PaperOptions { goodness: 0.0, beam: 1000, depth: 2, ..joining() }));
}
