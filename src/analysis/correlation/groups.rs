//! Series in an order that puts like beside like, and the groups that they form.

use super::{Verdict, matrix::Matrix};
use crate::stats::ranking::{ascending, descending};
use foldhash::HashSet;

/// A cluster is a group while the mean closeness between its two halves is above this.
const TOGETHER: f32 = 0.5;
/// Sharing a routine counts for this much of the index: never enough for [`TOGETHER`].
const BY_ROUTINE: f32 = 0.45;
/// A group is announced unasked only at this level.
const SURE: f64 = 0.01;
/// More rows than this are clustered island by island. That gives the same groups in less time and
/// memory, and loses only the order among the islands.
const MOST_AT_ONCE: usize = 1000;

/// Members are rows of the matrix.
pub struct Cluster {
    /// The most central first. Twins are left out.
    pub members: Vec<usize>,
    pub verdict: Verdict,
    /// The mean strength of the index between members.
    pub index: f64,
    /// Whether the first two members are related beyond much doubt.
    pub is_sure: bool,
}

/// For each row, the earliest row that it is a twin of, or itself.
pub fn originals(matrix: &Matrix) -> Vec<usize> {
    let mut originals: Vec<usize> = Vec::with_capacity(matrix.len());
    for row in 0..matrix.len() {
        let twin = matrix.strong_before(row).into_iter().find(|other| other.1 == Verdict::Twins);
        originals.push(twin.map_or(row, |twin| originals[twin.0]));
    }
    originals
}

/// Clusters `rows` by average linkage. Gives their order, and the groups, largest first.
pub fn cluster(matrix: &Matrix, rows: &[usize]) -> (Vec<usize>, Vec<Cluster>) {
    let mut parts =
        if rows.len() > MOST_AT_ONCE { islands(matrix, rows) } else { vec![rows.to_vec()] };
    // The small ones come first, so that a browser has optimised the code for the large ones.
    ascending(&mut parts, |part| part.len() as f64);
    let (orders, groups): (Vec<_>, Vec<_>) = parts.iter().map(|part| link_up(matrix, part)).unzip();
    let mut groups: Vec<Cluster> = groups.into_iter().flatten().collect();
    descending(&mut groups, |one| one.index);
    descending(&mut groups, |one| one.members.len() as f64);
    descending(&mut groups, |one| (one.verdict == Verdict::Related).into());
    (orders.into_iter().rev().flatten().collect(), groups)
}

/// The rows, in sets between which no pair is related or shares a routine.
fn islands(matrix: &Matrix, rows: &[usize]) -> Vec<Vec<usize>> {
    let mut islands = vec![Vec::new(); matrix.len()];
    let mut island_of: Vec<usize> = (0..matrix.len()).collect();
    for &row in rows {
        islands[row].push(row);
        for (other, verdict) in matrix.strong_before(row) {
            let (mut large, mut small) = (island_of[row], island_of[other]);
            if large != small && weight(verdict) >= BY_ROUTINE {
                if islands[large].len() < islands[small].len() {
                    (large, small) = (small, large);
                }
                let moved = std::mem::take(&mut islands[small]);
                moved.iter().for_each(|&member| island_of[member] = large);
                islands[large].extend(moved);
            }
        }
    }
    islands.retain(|island| !island.is_empty());
    islands.iter_mut().for_each(|island| island.sort_unstable());
    islands
}

/// The order and the groups of ascending rows.
fn link_up(matrix: &Matrix, rows: &[usize]) -> (Vec<usize>, Vec<Cluster>) {
    // Rows are taken from the last, so that the distances are read along the matrix's own rows.
    let leaves: Vec<usize> = rows.iter().rev().copied().collect();
    let mut distances = Vec::with_capacity(rows.len() * rows.len().saturating_sub(1) / 2);
    for (at, &row) in leaves.iter().enumerate() {
        add_distances(matrix, row, &leaves[at + 1..], &mut distances);
    }
    let tree = kodama::linkage(&mut distances, leaves.len(), kodama::Method::Average);
    let mut nodes: Vec<Vec<usize>> = leaves.iter().map(|&row| vec![row]).collect();
    let mut steps = tree.steps().iter().peekable();
    let mut join_down_to = |closeness: f32| {
        while let Some(step) = steps.next_if(|step| 1.0 - step.dissimilarity > closeness) {
            let mut halves =
                [step.cluster1, step.cluster2].map(|at| std::mem::take(&mut nodes[at]));
            if (halves[0].len(), halves[1][0]) < (halves[1].len(), halves[0][0]) {
                halves.reverse();
            }
            nodes.push(halves.concat());
        }
        nodes.iter().filter(|node| !node.is_empty()).cloned().collect::<Vec<_>>()
    };
    let related = join_down_to(TOGETHER);
    let alone: HashSet<usize> =
        related.iter().filter(|node| node.len() == 1).map(|node| node[0]).collect();
    let mut by_routine = join_down_to(TOGETHER * BY_ROUTINE);
    by_routine.iter_mut().for_each(|node| node.retain(|row| alone.contains(row)));
    let order = join_down_to(-1.0).concat();

    let related =
        related.into_iter().filter_map(|node| describe(matrix, node, &[Verdict::Related]));
    let routines = [Verdict::DailyCycle, Verdict::Growth];
    let by_routine = by_routine.into_iter().filter_map(|node| describe(matrix, node, &routines));
    (order, related.chain(by_routine).collect())
}

#[inline(never)]
fn add_distances(matrix: &Matrix, row: usize, others: &[usize], distances: &mut Vec<f32>) {
    distances.extend(others.iter().map(|&other| {
        let (index, verdict) = matrix.get(row, other);
        1.0 - weight(verdict) * index.abs() as f32
    }));
}

/// The share of its index that a pair's closeness is.
fn weight(verdict: Verdict) -> f32 {
    match verdict {
        Verdict::Twins | Verdict::Related => 1.0,
        Verdict::DailyCycle | Verdict::Growth => BY_ROUTINE,
        _ => 0.2,
    }
}

/// The members as a group with the commonest of `verdicts`, if that holds for many of its pairs.
fn describe(matrix: &Matrix, mut members: Vec<usize>, verdicts: &[Verdict]) -> Option<Cluster> {
    // In this order the matrix is read along its rows.
    members.sort_unstable();
    let mut votes = vec![0; verdicts.len()];
    let mut strengths = vec![0.0; members.len()];
    for (at, &a) in members.iter().enumerate() {
        for (other, &b) in members[..at].iter().enumerate() {
            let (index, verdict) = matrix.get(a, b);
            verdicts.iter().position(|&one| one == verdict).inspect(|&one| votes[one] += 1);
            strengths[at] += index.abs();
            strengths[other] += index.abs();
        }
    }
    let ordered_pairs = members.len() * members.len().saturating_sub(1);
    let (votes, &verdict) = votes.into_iter().zip(verdicts).max_by_key(|vote| vote.0)?;
    let index = strengths.iter().sum::<f64>() / ordered_pairs.max(1) as f64;
    let mut central: Vec<(f64, usize)> = strengths.into_iter().zip(members).collect();
    descending(&mut central, |member| member.0);
    let mut members: Vec<usize> = central.into_iter().map(|member| member.1).collect();
    // The first two stand for the group, so the second is one that surely moves with the first.
    let sure = (1..members.len()).find(|&at| matrix.p_value(members[0], members[at]) < SURE);
    sure.inspect(|&at| members[1..=at].rotate_right(1));
    (6 * votes > ordered_pairs).then_some(Cluster {
        members,
        verdict,
        index,
        is_sure: sure.is_some(),
    })
}
