use crate::made::*;
use undertone::table::Table;

#[test]
fn a_summary_gives_the_findings_of_its_rows() {
    let all = requests(17, 1_000_000, |request, dice| {
        request.slow(request.route == 8 && request.host == 3 && request.hour >= 14.0, 12.0);
        request.slow(request.version == 4, 1.6);
        request.status = if request.region == 2 && request.hour > 6.0 && dice.chance(0.01) {
            500
        } else {
            request.status
        };
    });
    let (mut dice, mut kept, mut weights) = (Dice::new(1), Vec::new(), Vec::new());
    for request in &all {
        let chance = if request.status == 500 || request.ms > 350.0 {
            1.0
        } else {
            0.02 + 0.014 * request.route as f64
        };
        if dice.chance(chance) {
            kept.push(*request);
            weights.push(1.0 / chance);
        }
    }
    assert!((80_000..130_000).contains(&kept.len()), "{}", kept.len());
    let summary = Table { weights: Some(weights.into_iter().collect()), ..table(&kept) };
    let (whole, part) = (subsets_of(&table(&all)), subsets_of(&summary));
    assert_eq!(causes(&whole), ["version=v4", "route=/r8 host=web-3"]);
    assert_eq!(names(&part.subsets), names(&whole.subsets));
    for (part, whole) in part.subsets.iter().zip(&whole.subsets) {
        assert_close(part.figures.rows, whole.figures.rows, 0.05);
        assert_close(part.figures.median, whole.figures.median, 0.05);
        assert_close(part.cost, whole.cost, 0.05);
        assert!(part.statistic < whole.statistic);
    }
    assert_near(part.subsets[1].selection.onset, 14.0, 15);
    for result in [&whole, &part] {
        assert_eq!(
            result
                .failures
                .iter()
                .map(|subset| name(&subset.selection.conditions))
                .collect::<Vec<_>>(),
            ["region=zone2"]
        );
        assert_close(result.failures[0].rate, 0.015, 0.05);
    }
    assert_eq!(modes_of(&summary).modes.len(), 1);
}

#[test]
fn a_summary_that_keeps_every_failure_names_a_failing_host_once() {
    for seed in 0..8 {
        // Each success stands for 12, so the rates are 5% and 0.3%.
        let made = requests(seed, 40_000, |request, dice| {
            let fails = dice.chance(if request.host == 5 { 0.387 } else { 0.035 });
            let in_a_run = request.host == 5 && (9.0..9.06).contains(&request.hour);
            request.status = if fails || in_a_run { 503 } else { 200 };
        });
        let weights = made.iter().map(|request| if request.status == 503 { 1.0 } else { 12.0 });
        let result = subsets_of(&Table { weights: Some(weights.collect()), ..table(&made) });
        let found: Vec<_> =
            result.failures.iter().map(|subset| name(&subset.selection.conditions)).collect();
        assert_eq!(found, ["host=web-5"], "seed {seed}");
        assert_eq!(result.failures[0].selection.onset, None);
    }
}
