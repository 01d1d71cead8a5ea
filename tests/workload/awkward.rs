//! Tables that are empty, constant or strange must give a result, and never a NaN.

use crate::made::*;
use proptest::prelude::*;
use undertone::analysis::contrast::{Side, brush, compare};
use undertone::analysis::modes::modes;
use undertone::analysis::subsets::subsets;
use undertone::analysis::workload::{Period, WorkloadMethod, WorkloadOptions};
use undertone::table::{Clock, RowSet};

#[test]
fn too_few_rows_are_said_to_be_so() {
    let table = table(&requests(1, 12, |_, _| {}));
    assert!(subsets_of(&table).searched.starts_with("Too few rows to compare: 12 requests"));
    assert!(modes_of(&table).summary.starts_with("Too few rows to look for modes"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_table_gives_a_result(
        seed: u64,
        rows in prop_oneof![0..4usize, 30..90usize, 500..1500usize],
        odd in prop::sample::select(vec![0.0, -1.0, 5.0, 1e-9, 1e18, -1e18, f64::NAN, f64::INFINITY]),
        share in prop::sample::select(vec![0.02, 0.5, 1.0]),
        shape in 0..6usize,
    ) {
        let mut table = table(&requests(seed, rows, |request, dice| {
            if dice.chance(share) || request.host == 1 {
                (request.ms, request.bytes, request.status) = (odd, odd, 500);
            }
            request.hour *= f64::from(shape != 0);
        }));
        match shape {
            1 => table.times = None,
            2 => table.weights = Some((0..rows).map(|row| 1.0 + (row % 7 * 300) as f64).collect()),
            3 => table.columns.retain(|column| column.numbers().is_some()),
            _ => {}
        }
        let (clock, mut shown) = (Clock::default(), String::new());
        for method in [WorkloadMethod::Default, WorkloadMethod::Paper] {
            let options = WorkloadOptions { method, measure: (shape == 4).then(|| "bytes".into()), per: (shape == 5 && seed % 2 == 0).then_some(Period::Hour), ..Default::default() };
            shown += &format!("{:?} {:?}", modes(&table, &options, &clock), subsets(&table, &options, &clock));
        }
        let side = |late: bool| Side { table: &table, rows: RowSet((0..rows).map(|row| (row > rows / 3) == late).collect()) };
        shown += &format!("{:?}", brush(&table, &side(true).rows, &Default::default(), &clock));
        shown += &format!("{:?}", compare(&side(false), &side(true), &Default::default(), &clock));
        for word in ["NaN", ": inf", "-inf", "(inf", "–"] {
            prop_assert!(!shown.contains(word), "{}", shown.split(word).next().unwrap().rsplit('{').next().unwrap());
        }
    }
}
