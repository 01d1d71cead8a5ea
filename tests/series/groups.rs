//! Groups and twins among many series.

use super::*;

#[test]
fn groups_fold_twins_and_leave_out_constants_whether_exact_or_screened() {
    for (bystanders, screened) in [(4, false), (170, true)] {
        let mut maker = Maker::new(5);
        let trends = [0, 1].map(|_| maker.drifting(1200, 0.95, 1.0));
        let mut columns: Vec<_> = (0..7).map(|at| maker.noisy(&trends[at % 2], 0.5)).collect();
        columns.push(columns[0].iter().map(|used| 100.0 - used).collect());
        columns.push(vec![3.0; 1200]);
        columns.extend((0..bystanders).map(|_| maker.drifting(1200, 0.95, 1.0)));
        let grid = grid(columns);
        let found = overview(&grid);
        let mut members: Vec<_> = found.groups.iter().map(|group| group.members.clone()).collect();
        members.iter_mut().for_each(|group| group.sort());
        assert_eq!(members, [vec!["s0", "s2", "s4", "s6"], vec!["s1", "s3", "s5"]]);
        assert_eq!(found.twins, [Twin { name: "s7".into(), of: "s0".into() }]);
        assert_eq!(found.left_out, [LeftOut { name: "s8".into(), reason: "is always 3".into() }]);
        assert_eq!((found.is_screened(), found.breaks.len()), (screened, 0));
        let best = &found.moves_with(&grid, 1, 2)[0];
        let rough = found.cell(1, grid.position(&best.b).unwrap()).unwrap().0;
        assert!(best.related && (best.index.unwrap() - rough).abs() < 0.02);
    }
}

#[test]
fn a_rounded_percentage_is_a_twin_but_a_shared_outage_is_not() {
    let mut maker = Maker::new(14);
    let bytes = maker.drifting(2000, 0.999, 10.0);
    let rounded = bytes.iter().map(|x| x.round()).collect();
    assert_eq!(pair(bytes, rounded).relation.verdict, Verdict::Twins);
    let outage = by_sample(2000, |t| f64::from(!(900..1200).contains(&t)));
    assert_eq!(
        pair(maker.noisy(&outage, 0.01), maker.noisy(&outage, 0.01)).relation.verdict,
        Verdict::Related
    );
}

#[test]
fn parts_of_a_whole_and_a_scaled_copy_with_strays_are_folded() {
    let mut maker = Maker::new(19);
    let (user, system) = (maker.drifting(600, 0.98, 10.0), maker.white(600));
    let system = by_sample(600, |t| 10.0 + 0.4 * user[t] + 2.0 * system[t]);
    let idle = by_sample(600, |t| 100.0 - user[t] - system[t]);
    let used = maker.drifting(600, 0.9, 1.0);
    let rate = by_sample(600, |t| 5.0 * used[t] + if t == 3 { 40.0 } else { 0.0 });
    let twins = overview(&grid([user, system, idle, used, rate])).twins;
    let twins: Vec<_> = twins.iter().map(|twin| [&twin.name, &twin.of]).collect();
    assert_eq!(twins, [["s2", "s0"], ["s4", "s3"]]);
}

#[test]
fn over_a_thousand_series_fall_into_their_groups_and_blocks_of_the_matrix_are_means() {
    let mut maker = Maker::new(21);
    let shapes: Vec<_> = (0..110).map(|_| maker.drifting(200, 0.5, 1.0)).collect();
    let grid = grid((0..1100).map(|at| maker.noisy(&shapes[at % 110], 0.5)));
    let found = overview(&grid);
    assert_eq!((found.groups.len(), found.order.len()), (110, 1100));
    assert!(found.order.chunks(10).all(|ten| ten.iter().all(|at| at % 110 == ten[0] % 110)));

    let shown = &found.order[5..30];
    let means = found.block_means(shown, 10);
    let blocks = shown.chunks(10).flat_map(|a| shown.chunks(10).map(move |b| (a, b)));
    assert_eq!(means.len(), 9);
    for (mean, (ours, theirs)) in means.iter().zip(blocks) {
        let cells = ours.iter().flat_map(|&a| theirs.iter().map(move |&b| (a, b)));
        let sum: f64 = cells.map(|(a, b)| found.cell(a, b).unwrap().0.abs()).sum();
        assert!((mean.abs() - sum / (ours.len() * theirs.len()) as f64).abs() < 1e-9);
    }
}

#[test]
fn the_pair_that_stands_for_an_announced_group_is_related() {
    let announced = count(60, |maker| {
        let shared = maker.drifting(48, 0.8, 1.0);
        let grid = grid([0.1, 0.5, 0.6, 0.8].map(|noise| maker.noisy(&shared, noise)));
        let found = overview(&grid);
        let Some(group) = found.groups.iter().find(|group| group.sure) else { return false };
        let [a, b] = [0, 1].map(|at| grid.position(&group.members[at]).unwrap());
        let relation = found.pair(&grid, a, b, &PairOptions::default(), &Clock::default()).relation;
        assert!(relation.related && relation.p_value.unwrap() < 0.011, "{relation:?}");
        true
    });
    assert!(announced >= 30, "{announced}");
}
