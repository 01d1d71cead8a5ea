//! Series in an order that puts like beside like, and the groups that they form.

use super::{Verdict, matrix::Matrix};

/// A cluster is a group while the mean closeness between its two halves is above this.
const TOGETHER: f32 = 0.5;
/// Sharing a routine counts for this much of the index: never enough for [`TOGETHER`].
const BY_ROUTINE: f32 = 0.45;

/// Members are rows of the matrix.
pub struct Cluster {
    /// The most central first. Twins are left out.
    pub members: Vec<usize>,
    pub verdict: Verdict,
    /// The mean strength of the index between members.
    pub index: f64,
}

/// For each row, the earliest row that it is a twin of, or itself.
pub fn originals(matrix: &Matrix) -> Vec<usize> {
    let mut originals: Vec<usize> = Vec::with_capacity(matrix.len());
    for row in 0..matrix.len() {
        let twin = (0..row).find(|&other| matrix.get(row, other).1 == Verdict::Twins);
        originals.push(twin.map_or(row, |twin| originals[twin]));
    }
    originals
}

/// Clusters `rows` by average linkage. Gives their order, and the groups, largest first.
pub fn cluster(matrix: &Matrix, rows: &[usize]) -> (Vec<usize>, Vec<Cluster>) {
    // Rows are taken from the last, so that the distances are read along the matrix's own rows.
    let leaves: Vec<usize> = rows.iter().rev().copied().collect();
    let mut distances = Vec::with_capacity(rows.len() * rows.len().saturating_sub(1) / 2);
    for (at, &a) in leaves.iter().enumerate() {
        distances.extend(leaves[at + 1..].iter().map(|&b| 1.0 - closeness(matrix, a, b)));
    }
    let tree = kodama::linkage(&mut distances, leaves.len(), kodama::Method::Average);
    let mut nodes: Vec<Vec<usize>> = leaves.iter().map(|&row| vec![row]).collect();
    let mut steps = tree.steps().iter().peekable();
    let mut join_down_to = |closeness: f32| {
        while let Some(step) = steps.next_if(|step| 1.0 - step.dissimilarity > closeness) {
            let mut halves =
                [step.cluster1, step.cluster2].map(|at| std::mem::take(&mut nodes[at]));
            halves.sort_by_key(|half| (std::cmp::Reverse(half.len()), half[0]));
            nodes.push(halves.concat());
        }
        nodes.iter().filter(|node| !node.is_empty()).cloned().collect::<Vec<_>>()
    };
    let related = join_down_to(TOGETHER);
    let mut alone = vec![false; matrix.len()];
    related.iter().filter(|node| node.len() == 1).for_each(|node| alone[node[0]] = true);
    let mut by_routine = join_down_to(TOGETHER * BY_ROUTINE);
    by_routine.iter_mut().for_each(|node| node.retain(|&row| alone[row]));
    let order = join_down_to(-1.0).concat();

    let related =
        related.into_iter().filter_map(|node| describe(matrix, node, &[Verdict::Related]));
    let routines = [Verdict::DailyCycle, Verdict::Growth];
    let by_routine = by_routine.into_iter().filter_map(|node| describe(matrix, node, &routines));
    let mut groups: Vec<Cluster> = related.chain(by_routine).collect();
    groups.sort_by(|a, b| {
        let rank = |one: &Cluster| (one.verdict == Verdict::Related, one.members.len());
        rank(b).cmp(&rank(a)).then(b.index.total_cmp(&a.index))
    });
    (order, groups)
}

fn closeness(matrix: &Matrix, a: usize, b: usize) -> f32 {
    let (index, verdict) = matrix.get(a, b);
    let weight = match verdict {
        Verdict::Twins | Verdict::Related => 1.0,
        Verdict::DailyCycle | Verdict::Growth => BY_ROUTINE,
        _ => 0.2,
    };
    weight * index.abs() as f32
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
    central.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let members = central.into_iter().map(|member| member.1).collect();
    (6 * votes > ordered_pairs).then_some(Cluster { members, verdict, index })
}
