//! The classic measures of association, on values without gaps. Ties are treated as in scipy.

use super::{distributions::normal_p_value, line::PairSums, moments::Moments};

/// The two series at the samples where both have a value.
pub fn in_common(a: &[f64], b: &[f64]) -> (Vec<f64>, Vec<f64>) {
    a.iter().zip(b).filter(|(x, y)| x.is_finite() && y.is_finite()).map(|(&x, &y)| (x, y)).unzip()
}

/// The values less their mean. Gaps stay gaps.
pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = Moments::of(values.iter().copied()).mean().unwrap_or(0.0);
    values.iter().map(|value| value - mean).collect()
}

/// `None` if either series is constant, here and for the rank correlations.
pub fn pearson(a: &[f64], b: &[f64]) -> Option<f64> {
    PairSums::of(centred(a).into_iter().zip(centred(b))).correlation()
}

/// Ranks from 1; tied values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&(_, at)| ranks[at] = rank);
        below += tied.len();
    }
    ranks
}

pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    pearson(&ranks(a), &ranks(b))
}

/// Kendall's τ-b in O(n log n), by counting the exchanges of a merge sort (Knight 1966).
pub fn kendall(a: &[f64], b: &[f64]) -> Option<f64> {
    // Adding zero turns -0 into 0, which would otherwise sort apart.
    let mut points: Vec<(f64, f64)> = a.iter().zip(b).map(|(x, y)| (x + 0.0, y + 0.0)).collect();
    points.sort_unstable_by(|p, q| p.0.total_cmp(&q.0).then(p.1.total_cmp(&q.1)));
    let pairs = |count: usize| count as f64 * (count as f64 - 1.0) / 2.0;
    let tied_a: f64 = points.chunk_by(|p, q| p.0 == q.0).map(|run| pairs(run.len())).sum();
    let tied_both: f64 = points.chunk_by(|p, q| p == q).map(|run| pairs(run.len())).sum();
    let mut second: Vec<f64> = points.iter().map(|point| point.1).collect();
    let discordant = sort_counting_exchanges(&mut second, &mut Vec::new()) as f64;
    let tied_b: f64 = second.chunk_by(|p, q| p == q).map(|run| pairs(run.len())).sum();
    let all = pairs(points.len());
    let scale = ((all - tied_a) * (all - tied_b)).sqrt();
    (scale > 0.0).then(|| (all - tied_a - tied_b + tied_both - 2.0 * discordant) / scale)
}

fn sort_counting_exchanges(values: &mut [f64], spare: &mut Vec<f64>) -> u64 {
    if values.len() < 2 {
        return 0;
    }
    let middle = values.len() / 2;
    let mut exchanges = sort_counting_exchanges(&mut values[..middle], spare)
        + sort_counting_exchanges(&mut values[middle..], spare);
    spare.clear();
    spare.extend_from_slice(&values[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let to = left + right - middle;
        if right < values.len() && values[right] < spare[left] {
            values[to] = values[right];
            exchanges += (middle - left) as u64;
            right += 1;
        } else {
            values[to] = spare[left];
            left += 1;
        }
    }
    exchanges
}

/// The exponentially weighted moving average, with weights that add up to 1 from the start.
pub fn ewma(values: &[f64], newest_weight: f64) -> Vec<f64> {
    let (mut level, mut weight) = (0.0, 0.0);
    let smooth = |value: &f64| {
        weight = weight * (1.0 - newest_weight) + 1.0;
        level += (value - level) / weight;
        level
    };
    values.iter().map(smooth).collect()
}

/// The two-sided p-value of a correlation among `independent` samples, by Wallace's (1959) normal
/// approximation of Student's t, which is cheap enough for millions of pairs.
pub fn correlation_p_value(correlation: f64, independent: f64) -> f64 {
    let unexplained = (1.0 - correlation * correlation).max(1e-6);
    normal_p_value(((independent - 2.5).max(0.25) * -unexplained.ln()).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classic_indexes_match_scipy_with_ties() {
        let a = [1.0, 2.0, 2.0, 3.0, 5.0, 5.0, 5.0, 8.0, 9.0, 4.0, 7.0, 7.5];
        let b = [2.0, 1.0, 4.0, 4.0, 6.0, 3.0, 9.0, 9.0, 12.0, 4.0, 5.0, 11.0];
        let found = [pearson(&a, &b), spearman(&a, &b), kendall(&a, &b)];
        let scipy = [0.8420271253476908, 0.8540925266903915, 0.7096774193548387];
        for (found, expected) in found.into_iter().zip(scipy) {
            assert!((found.unwrap() - expected).abs() < 1e-12, "{found:?} for {expected}");
        }
        assert_eq!([pearson, spearman, kendall].map(|index| index(&a, &[0.1; 12])), [None; 3]);
    }

    #[test]
    fn p_values_match_the_table_of_critical_correlations() {
        for (critical, samples) in [(0.632, 10.0), (0.361, 30.0), (0.197, 100.0)] {
            assert!((correlation_p_value(critical, samples) - 0.05).abs() < 0.002);
        }
    }
}
