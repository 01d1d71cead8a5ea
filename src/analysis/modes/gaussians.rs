//! The paper's modes (section II-A): a Gaussian mixture on the raw values, split and merged by kurtosis.

use super::{Bins, Partition};
use crate::analysis::workload::measure::Measure;
use crate::stats::mixture::{Gaussian, best_mixture};
use crate::stats::moments::Moments;
use crate::stats::ranking::ascending;

const MOST_GAUSSIANS: usize = 10;
/// An excess kurtosis nearer zero than this looks like one Gaussian.
const NEAR_ZERO: f64 = 0.5;
/// The paper's T_merge: neighbours merge while their means are closer than this many times the sum
/// of their deviations.
const EAGER_MERGE: f64 = 1.5;
const CAUTIOUS_MERGE: f64 = 1.0;
/// Only two humps make a mode flatter than the uniform distribution, whose excess kurtosis this is.
const TWO_HUMPS: f64 = -1.2;

pub fn partition(measure: &Measure, bins: &Bins) -> Partition {
    // Fine bins stand in for the rows. A value's bin depends on the value alone, unlike its level.
    let mut by_level =
        vec![Moments::default(); measure.histogram.0.len() / bins.levels_per_bin + 1];
    for (row, value) in
        measure.values.iter().enumerate().filter(|(row, _)| measure.takes_part(*row))
    {
        by_level[measure.levels[row] as usize / bins.levels_per_bin]
            .add(value, measure.table.weight(row));
    }
    by_level.retain(|bin| bin.count > 0.0);
    let narrowest = measure.scale.step / 2.0;

    let mut modes = assign(&by_level, &best_mixture(&by_level, MOST_GAUSSIANS, narrowest));
    let threshold =
        if kurtosis(&by_level).abs() < NEAR_ZERO { EAGER_MERGE } else { CAUTIOUS_MERGE };
    merge(&mut modes, threshold);
    let split = modes.into_iter().flat_map(|mode| match kurtosis(&mode.bins) {
        ..TWO_HUMPS if mode.deviation > 4.0 * narrowest => {
            assign(&mode.bins, &best_mixture(&mode.bins, 2, narrowest))
        }
        _ => vec![mode],
    });
    let modes: Vec<Part> = split.collect();

    let mut placed: Vec<(f64, u8)> = modes
        .iter()
        .zip(0..)
        .flat_map(|(mode, index)| mode.bins.iter().map(move |bin| (mean(bin), index)))
        .collect();
    ascending(&mut placed, |(mean, _)| *mean);
    let changes = placed.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    Partition {
        cuts: changes.clone().map(|pair| pair[0].0.midpoint(pair[1].0)).collect(),
        mode_of_range: placed
            .iter()
            .take(1)
            .chain(changes.map(|pair| &pair[1]))
            .map(|bin| bin.1)
            .collect(),
        spikes: vec![false; modes.len()],
    }
}

/// A Gaussian, with the bins that are likelier to come from it than from another.
struct Part {
    weight: f64,
    mean: f64,
    deviation: f64,
    bins: Vec<Moments>,
}

fn mean(bin: &Moments) -> f64 {
    bin.sum / bin.count
}

/// A wide Gaussian is also the likeliest far below a narrow one, so modes are made to follow each other.
fn assign(bins: &[Moments], mixture: &[Gaussian]) -> Vec<Part> {
    let part = |&Gaussian { weight, mean, deviation }: &Gaussian| Part {
        weight,
        mean,
        deviation,
        bins: Vec::new(),
    };
    let mut parts: Vec<Part> = mixture.iter().map(part).collect();
    for bin in bins {
        let above = mixture.partition_point(|gaussian| gaussian.mean <= mean(bin));
        let beside = above.saturating_sub(1)..mixture.len().min(above + 1);
        let density = |index: &usize| mixture[*index].log_density(mean(bin));
        if let Some(likeliest) = beside.max_by(|a, b| density(a).total_cmp(&density(b))) {
            parts[likeliest].bins.push(*bin);
        }
    }
    parts
}

fn merge(parts: &mut Vec<Part>, threshold: f64) {
    loop {
        let gaps = parts
            .windows(2)
            .map(|pair| (pair[1].mean - pair[0].mean) / (pair[0].deviation + pair[1].deviation));
        let closest = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = closest.filter(|(_, gap)| *gap < threshold) else { return };
        let high = parts.remove(index + 1);
        let low = &mut parts[index];
        let weight = low.weight + high.weight;
        let mean = (low.weight * low.mean + high.weight * high.mean) / weight;
        let squares =
            |part: &Part| part.weight * (part.deviation.powi(2) + (part.mean - mean).powi(2));
        (low.deviation, low.mean, low.weight) =
            (((squares(low) + squares(&high)) / weight).sqrt(), mean, weight);
        low.bins.extend(high.bins);
    }
}

/// The excess kurtosis; 0 where the values do not vary.
fn kurtosis(bins: &[Moments]) -> f64 {
    let all = bins.iter().fold(Moments::default(), |all, bin| all.with(*bin));
    let moment = |power| {
        bins.iter().map(|bin| bin.count * (mean(bin) - mean(&all)).powi(power)).sum::<f64>()
            / all.count
    };
    Some(moment(4) / moment(2).powi(2) - 3.0).filter(|kurtosis| kurtosis.is_finite()).unwrap_or(0.0)
}
