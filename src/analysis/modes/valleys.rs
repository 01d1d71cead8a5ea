//! Modes as the parts of a histogram between its real valleys, and spikes as modes of their own.

use super::{ModeHistogram, Partition};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::stats::ranking::{ascending, descending};
use crate::stats::{blocking::variance_inflation, histogram::Histogram};
use std::ops::Range;

const MOST_BINS: usize = 512;
/// Bins are at least 1% wide.
const FEWEST_LEVELS: usize = 3;
/// A mode needs this many rows, and this share of them.
const FEWEST_ROWS: f64 = 20.0;
const LEAST_SHARE: f64 = 0.002;
/// A valley is at most this high, against the lower of the peaks beside it.
const VALLEY_DEPTH: f64 = 0.85;
/// Modes that are closer than this factor are one to an operator.
const LEAST_APART: f64 = 1.5;
/// A spike exceeds the bins beside it by this many times their height.
const SPIKE_HEIGHT: f64 = 6.0;
const MOST_SPIKES: usize = 8;
/// However smooth a metric is, it counts as this many independent samples.
const FEWEST_INDEPENDENT: f64 = 400.0;
/// More bars than this many times the root of the rows would show mostly noise.
const BARS_PER_ROOT: f64 = 1.5;
const FEWEST_BARS: f64 = 48.0;

/// The measure's levels in at most [`MOST_BINS`] bins.
pub struct Bins {
    lowest: usize,
    pub levels_per_bin: usize,
    counts: Vec<f64>,
}

impl Bins {
    pub fn of(measure: &Measure) -> Self {
        let lowest = measure.lowest();
        let used = &measure.histogram.0[lowest..];
        let levels_per_bin = used.len().div_ceil(MOST_BINS).max(FEWEST_LEVELS);
        Self {
            lowest,
            levels_per_bin,
            counts: used.chunks(levels_per_bin).map(|bin| bin.iter().sum()).collect(),
        }
    }

    fn level(&self, bin: f64) -> f64 {
        self.lowest as f64 + bin * self.levels_per_bin as f64
    }

    pub fn partition(&self, measure: &Measure) -> Partition {
        let rows_per_observation = rows_per_observation(measure);
        let mut counts: Vec<f64> =
            self.counts.iter().map(|count| count / rows_per_observation).collect();
        let total: f64 = counts.iter().sum();
        let least = FEWEST_ROWS.max(LEAST_SHARE * total);
        let spikes = take_spikes(&mut counts, least);
        let mut cuts = Vec::new();
        cut_at_valleys(&counts, 0, least, f64::max(4.5, 2.6 + 0.6 * total.log10()), &mut cuts);

        // Close neighbours are joined with the spikes put back, so that a narrow peak stays in its mode.
        let mut parts: Vec<Part> = [0]
            .iter()
            .chain(&cuts)
            .zip(cuts.iter().chain([&counts.len()]))
            .map(|(&from, &to)| {
                let bins = (from..to).filter(|bin| !spikes.iter().any(|spike| spike.contains(bin)));
                Part { bins: bins.collect(), spike: false }
            })
            .collect();
        parts.extend(spikes.into_iter().map(|spike| Part { bins: spike.collect(), spike: true }));
        self.join_close(&mut parts, least * rows_per_observation);
        self.in_values(&parts, measure)
    }

    /// Joins the closest parts while they are too close, or one is too small to stand alone.
    fn join_close(&self, parts: &mut Vec<Part>, least: f64) {
        parts.retain(|part| !part.bins.is_empty());
        let measured = |part: &Part| {
            let mut own = Histogram::empty(self.counts.len());
            part.bins.iter().for_each(|&bin| own.0[bin] = self.counts[bin]);
            (self.level(own.quantile(0.5)) / LEVELS_PER_UNIT, own.total())
        };
        loop {
            ascending(parts, |part| measured(part).0);
            let sizes: Vec<(f64, f64)> = parts.iter().map(measured).collect();
            let gap = |low: usize| sizes[low + 1].0 - sizes[low].0;
            let joinable = (0..parts.len() - 1).filter(|&low| {
                gap(low) < LEAST_APART.ln() || sizes[low].1.min(sizes[low + 1].1) < least / 2.0
            });
            let Some(low) = joinable.min_by(|&a, &b| gap(a).total_cmp(&gap(b))) else { return };
            let high = parts.remove(low + 1);
            let (low_rows, high_rows) = (sizes[low].1, sizes[low + 1].1);
            parts[low].spike = (parts[low].spike && low_rows > 9.0 * high_rows)
                || (high.spike && high_rows > 9.0 * low_rows);
            parts[low].bins.extend(high.bins);
        }
    }

    fn in_values(&self, parts: &[Part], measure: &Measure) -> Partition {
        let mut mode_of_bin = vec![0; self.counts.len()];
        for (part, mode) in parts.iter().zip(0..) {
            part.bins.iter().for_each(|&bin| mode_of_bin[bin] = mode);
        }
        let spikes: Vec<bool> = parts.iter().map(|part| part.spike && parts.len() > 1).collect();
        let mut partition =
            Partition { cuts: Vec::new(), mode_of_range: vec![mode_of_bin[0]], spikes };
        for (bin, pair) in (1..).zip(mode_of_bin.windows(2)).filter(|(_, pair)| pair[0] != pair[1])
        {
            let cut = measure.scale.value(self.level(f64::from(bin)));
            partition.cuts.push(partition.cuts.last().map_or(cut, |last| cut.max(*last)));
            partition.mode_of_range.push(pair[1]);
        }
        partition
    }

    /// The histogram to draw.
    pub fn shown(
        &self,
        measure: &Measure,
        mode_of: impl Fn(f64) -> Option<usize>,
    ) -> ModeHistogram {
        let by_step = self.by_step(measure);
        let wanted = (BARS_PER_ROOT * (measure.seen as f64).sqrt()).max(FEWEST_BARS) as usize;
        let joined = if by_step.is_some() { 1 } else { self.counts.len().div_ceil(wanted) };
        let (edges, counts) = by_step.unwrap_or_else(|| self.by_level(measure));
        // A bar has the colour of its fullest bin, so that a spike keeps its own.
        let mode = |first: usize| {
            let bins = first..counts.len().min(first + joined);
            let fullest = bins.max_by(|&a, &b| counts[a].total_cmp(&counts[b]))?;
            mode_of(edges[fullest].midpoint(edges[fullest + 1]))
        };
        let firsts = (0..counts.len()).step_by(joined);
        ModeHistogram {
            edges: firsts.clone().chain([counts.len()]).map(|edge| edges[edge]).collect(),
            modes: firsts.map(|first| mode(first).unwrap_or(0)).collect(),
            counts: counts.chunks(joined).map(|bins| bins.iter().sum()).collect(),
        }
    }

    /// Edges and counts with a bar for each value that can occur, where those are fewer than the bins.
    fn by_step(&self, measure: &Measure) -> Option<(Vec<f64>, Vec<f64>)> {
        let scale = Some(measure.scale).filter(|scale| !scale.is_logarithmic())?;
        let [lowest, highest] =
            [1.0, self.counts.len() as f64 - 1.0].map(|bin| scale.written(self.level(bin)));
        let steps = |value: f64| ((value - lowest) / scale.step).round() as usize;
        let last = Some(steps(highest)).filter(|&last| last < self.counts.len() / 2)?;
        let mut counts = vec![0.0; last + 1];
        for row in (0..measure.table.rows).filter(|&row| measure.takes_part(row)) {
            counts[steps(measure.values.get(row)).min(last)] += measure.table.weight(row);
        }
        let edges = (0..=counts.len()).map(|bar| lowest + (bar as f64 - 0.5) * scale.step);
        Some((edges.collect(), counts))
    }

    /// Edges and counts. The edges are moved down by up to one clock step, as the levels were moved up.
    fn by_level(&self, measure: &Measure) -> (Vec<f64>, Vec<f64>) {
        let scale = measure.scale;
        let value = |bin: f64| scale.value(self.level(bin));
        // Below half a step a log axis would run to nothing, so all the zeros share the first bin.
        let zeros = (0..self.counts.len() - 1)
            .take_while(|&bin| scale.is_logarithmic() && value(bin as f64 + 1.0) < scale.step / 2.0)
            .count();
        let mut edges: Vec<f64> =
            (zeros..=self.counts.len()).map(|bin| value(bin as f64)).collect();
        let mut counts = self.counts[zeros..].to_vec();
        counts[0] += self.counts[..zeros].iter().sum::<f64>();
        if scale.is_logarithmic() && (zeros > 0 || edges[0] <= 0.0) {
            edges[0] = scale.step / 6.0;
            edges[1] = edges[1].max(scale.step / 2.0);
        }
        (edges, counts)
    }
}

struct Part {
    bins: Vec<usize>,
    spike: bool,
}

/// How many rows tell as much as one independent row: more than one in a summary, or in a smooth metric.
fn rows_per_observation(measure: &Measure) -> f64 {
    if let Some(weights) = &measure.table.weights {
        return weights.iter().map(|weight| weight * weight).sum::<f64>()
            / weights.iter().sum::<f64>();
    }
    if measure.table.holds_requests() {
        return 1.0;
    }
    let levels = measure.levels.iter().filter(|&&level| level > 0).map(|&level| f64::from(level));
    variance_inflation(levels.collect()).min(measure.seen as f64 / FEWEST_INDEPENDENT).max(1.0)
}

/// Pairs of bins that tower over both sides. Each is levelled, so that it leaves no valley beside it.
fn take_spikes(counts: &mut [f64], least: f64) -> Vec<Range<usize>> {
    let mut fullest: Vec<usize> = (0..counts.len()).collect();
    descending(&mut fullest, |&bin| counts[bin]);
    let mut spikes: Vec<Range<usize>> = Vec::new();
    for bin in fullest {
        let at = |bin: isize| {
            usize::try_from(bin).ok().and_then(|bin| counts.get(bin)).copied().unwrap_or(0.0)
        };
        let low = bin as isize - isize::from(at(bin as isize - 1) > at(bin as isize + 1));
        let side = |from: isize| (from..from + 6).map(at).sum::<f64>() / 6.0;
        let beside = side(low - 6).max(side(low + 2));
        let spike = low as usize..counts.len().min(low as usize + 2);
        let is_new =
            spikes.iter().all(|other| other.end <= spike.start || spike.end <= other.start);
        if is_new
            && spikes.len() < MOST_SPIKES
            && at(low) + at(low + 1) - 2.0 * beside >= least.max(SPIKE_HEIGHT * beside)
        {
            let floor = at(low - 1).midpoint(at(low + 2));
            counts[spike.clone()].fill(floor);
            spikes.push(spike);
        }
    }
    spikes
}

/// Cuts at the most significant valley, at any width of smoothing, and then cuts both sides.
fn cut_at_valleys(counts: &[f64], offset: usize, least: f64, least_z: f64, cuts: &mut Vec<usize>) {
    let running = |values: &mut dyn Iterator<Item = f64>, join: fn(f64, f64) -> f64| -> Vec<f64> {
        values
            .scan(0.0, |so_far, value| {
                *so_far = join(*so_far, value);
                Some(*so_far)
            })
            .collect()
    };
    let below =
        running(&mut [0.0].into_iter().chain(counts.iter().copied()), |sum, count| sum + count);
    let (mut best_z, mut best) = (least_z, Vec::new());
    for width in (1..8).map(|power| 1 << power).take_while(|width| 3 * width <= counts.len()) {
        let sums: Vec<f64> =
            below.iter().zip(&below[width..]).map(|(from, to)| to - from).collect();
        let left = running(&mut sums.iter().copied(), f64::max);
        let right = running(&mut sums.iter().rev().copied(), f64::max);
        for (start, (&sum, (left, right))) in
            sums.iter().zip(left.iter().zip(right.iter().rev())).enumerate()
        {
            let (peak, middle) = (left.min(*right), start + width / 2);
            let z = (peak - sum) / (peak + sum + 1.0).sqrt();
            if z >= best_z
                && sum <= VALLEY_DEPTH * peak
                && below[middle].min(below[counts.len()] - below[middle]) >= least
            {
                if z > best_z {
                    best.clear();
                }
                best_z = z;
                best.push(middle);
            }
        }
    }
    if let Some(&cut) = best.get(best.len() / 2) {
        cut_at_valleys(&counts[..cut], offset, least, least_z, cuts);
        cuts.push(offset + cut);
        cut_at_valleys(&counts[cut..], offset + cut, least, least_z, cuts);
    }
}
