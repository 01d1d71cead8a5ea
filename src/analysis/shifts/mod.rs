//! Which series changed in a given range of samples. `docs/series.md` gives the method.

mod apart;

use crate::finding::words;
use crate::parallel;
use crate::stats::ranking::descending;
use crate::stats::serial::persistence;
use crate::stats::{
    association::centred, distributions::student_p_value, moments::Moments, order, spikes,
};
use crate::table::{Clock, Grid, Timestamp};
use serde::Serialize;
use std::ops::Range;

/// The chance that any series is named when none changed. A bystander sends people the wrong way.
const BY_CHANCE: f64 = 0.005;
/// A change must also be this many standard deviations of the baseline, so that it shows in a chart.
const VISIBLE: f64 = 1.0;
/// A step is measured over at most this part of the series, so that many others compare with it.
const PARTS: usize = 16;
const FEWEST_IN_BASELINE: usize = 8;
/// In a shorter range a spike may be the change itself, so spikes are left in.
const SHORTEST_CLIPPED: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Shift {
    pub series: String,
    /// The mean in the baseline, or the usual level for that time.
    pub before: f64,
    /// The mean in the range, from the series' own change on, or its peak there.
    pub after: f64,
    pub rose: bool,
    /// Where the series itself changed; with a given baseline, the start of the range.
    pub sample: usize,
    pub time: Option<Timestamp>,
    /// Whether the series stepped within a few samples of the start of the range.
    pub at_start: bool,
    /// The change, in standard deviations of the baseline, up to 1,000.
    pub size: f64,
    /// For a step or two means, it allows for autocorrelation and for the number of series.
    pub p_value: f64,
    /// Without a full stop: `iowait rose from 2% to 31% at 14:02`.
    pub text: String,
}

/// The series that changed in `range`, clearest first: those that differ from the `baseline` or,
/// without one, stepped at the range's start, and those whose level or peak there is far out.
pub fn shifts(
    grid: &Grid,
    range: Range<usize>,
    baseline: Option<Range<usize>>,
    clock: &Clock,
) -> Vec<Shift> {
    let within = |range: Range<usize>| {
        range.start.min(range.end).min(grid.samples())..range.end.min(grid.samples())
    };
    let (range, baseline) = (within(range), baseline.map(within));
    let found = parallel::map(grid.series.iter().enumerate(), |(position, series)| {
        let values = &series.values;
        let sure = tested(values, &range, baseline.as_ref())
            .map(|change| Change { p_value: change.p_value * grid.series.len() as f64, ..change })
            .filter(|change| change.p_value < BY_CHANCE);
        let change =
            sure.or_else(|| apart::apart(values, &range, baseline.as_ref(), grid.samples_a_day()))?;
        describe(grid, position, &change, &range, clock)
    });
    let mut shifts: Vec<Shift> = found.into_iter().flatten().collect();
    descending(&mut shifts, |shift| shift.size);
    descending(&mut shifts, |shift| shift.at_start.into());
    shifts
}

/// The difference from the baseline or the step into the range (out of it, at the very start).
fn tested(values: &[f64], range: &Range<usize>, baseline: Option<&Range<usize>>) -> Option<Change> {
    let mut calm = if range.len() < SHORTEST_CLIPPED {
        centred(values)
    } else {
        centred(&spikes::without_spikes(values))
    };
    match baseline {
        Some(baseline) => against_baseline(&calm, range, baseline),
        None if range.start >= FEWEST_IN_BASELINE => step_into(&calm, range),
        None => {
            calm.reverse();
            let mirror = |range: &Range<usize>| calm.len() - range.end..calm.len() - range.start;
            let found = step_into(&calm, &mirror(range))?;
            Some(Change {
                inside: mirror(&found.inside),
                baseline: mirror(&found.baseline),
                ..found
            })
        }
    }
}

struct Change {
    inside: Range<usize>,
    baseline: Range<usize>,
    /// What stands in for the baseline where the series is far out, with no step to show for it.
    usual: Option<f64>,
    size: f64,
    p_value: f64,
}

fn describe(
    grid: &Grid,
    position: usize,
    change: &Change,
    range: &Range<usize>,
    clock: &Clock,
) -> Option<Shift> {
    let series = &grid.series[position];
    let mean =
        |range: &Range<usize>| Moments::of(series.values[range.clone()].iter().copied()).mean();
    let (before, after, sample) = (
        change.usual.or_else(|| mean(&change.baseline))?,
        mean(&change.inside)?,
        change.inside.start,
    );
    let [from, to] = [before, after].map(|level| grid.say_value(position, level));
    let text = if change.usual.is_some() && change.inside != *range {
        format!("{} reached {to} at {} (usually {from})", series.name, grid.say_when(sample, clock))
    } else if change.usual.is_none() && change.baseline.end == sample {
        let moved = if after > before { "rose" } else { "fell" };
        format!("{} {moved} from {from} to {to} at {}", series.name, grid.say_when(sample, clock))
    } else {
        format!("{} was {to} against {from}", series.name)
    };
    // A change that three digits do not show is none to an operator.
    (words::number(before) != words::number(after)).then(|| Shift {
        series: series.name.clone(),
        before,
        after,
        rose: after > before,
        sample,
        time: grid.time_at(sample),
        at_start: change.usual.is_none()
            && change.baseline.start < sample
            && sample.abs_diff(range.start) <= slack(range, grid.samples()),
        size: change.size,
        p_value: change.p_value,
        text,
    })
}

/// How far a series' own change may be from the start of a range and still be at its start.
fn slack(range: &Range<usize>, samples: usize) -> usize {
    (range.len().min(samples / PARTS) / 3).max(2)
}

/// Running moments, for the mean of any range at once.
struct Running(Vec<Moments>);

impl Running {
    fn new(values: &[f64]) -> Self {
        let mut running = Vec::with_capacity(values.len() + 1);
        running.push(Moments::default());
        for (at, &value) in values.iter().enumerate() {
            running.push(running[at].with(Moments::of([value])));
        }
        Self(running)
    }

    fn over(&self, range: Range<usize>) -> Moments {
        self.0[range.end].without(self.0[range.start])
    }

    /// The cut, from `earliest` on, at which two levels fit best that differ the way of `step`.
    /// Windows of one width find that there is a step, but a second change nearby draws them aside.
    fn best_cut(&self, within: Range<usize>, earliest: usize, step: f64) -> Option<usize> {
        let gain = |cut: usize| {
            let (before, after) = (self.over(within.start..cut), self.over(cut..within.end));
            let weight = (before.count * after.count).sqrt() * step.signum();
            Some((cut, weight * (after.mean()? - before.mean()?)))
        };
        let gains = (earliest.max(within.start)..within.end).filter_map(gain);
        gains.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }

    /// The difference of two means in standard deviations of the baseline, if it is visible.
    fn visible_size(&self, inside: Range<usize>, baseline: Range<usize>) -> Option<f64> {
        let (inside, baseline) = (self.over(inside), self.over(baseline));
        let difference = (inside.mean()? - baseline.mean()?).abs();
        let size = difference / baseline.variance()?.sqrt().max(1e-3 * difference);
        (baseline.count >= FEWEST_IN_BASELINE as f64 && size >= VISIBLE).then_some(size)
    }
}

/// The series' step near the start of the range, judged against its own steps everywhere else.
/// That allows for drift, cycles and autocorrelation of any kind without a model of them.
fn step_into(values: &[f64], range: &Range<usize>) -> Option<Change> {
    let (running, length) = (Running::new(values), values.len());
    let width = range.len().min((length / PARTS).max(3));
    let step_at = |at: usize| {
        let (before, after) = (at.saturating_sub(width)..at, at..length.min(at + width));
        Some(running.over(after).mean()? - running.over(before).mean()?)
    };
    let earliest = range.start.saturating_sub(slack(range, length)).max(FEWEST_IN_BASELINE);
    let places = earliest..(range.start + range.len().div_ceil(2)).min(range.end);
    let steps = places.clone().filter_map(|at| Some((at, step_at(at)?)));
    let (at, step) = steps.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
    // A step that is still growing at the edge of the search belongs to an earlier time.
    if at == earliest && step_at(at - 1).is_some_and(|earlier| earlier.abs() > step.abs()) {
        return None;
    }
    let place = running
        .best_cut(at.saturating_sub(width)..range.end.min(at + width), earliest, step)
        .unwrap_or(at);
    let (inside, baseline) =
        (place..range.end, place.saturating_sub(4 * range.len().max(FEWEST_IN_BASELINE))..place);
    let size = running.visible_size(inside.clone(), baseline.clone())?;

    let elsewhere =
        |t: &usize| t.abs_diff(at) >= width && t.abs_diff(range.end) >= width + width / 2;
    let stride = (width / 4).max(1);
    let others = (width..(length + 1).saturating_sub(width)).step_by(stride).filter(elsewhere);
    let mut others: Vec<f64> = others.filter_map(step_at).map(f64::abs).collect();
    let squares = Moments::of(others.iter().copied());
    let freedom = squares.count * stride as f64 / width as f64;
    let usual = (squares.squares / squares.count).sqrt().max(1e-6 * step.abs());
    // Student's t knows nothing of heavy tails, so the step must also dwarf nearly all others.
    let rare = freedom >= 3.0 && step.abs() > 1.5 * order::quantile(&mut others, 0.99)?;
    let searched = 1.0 + 3.0 * places.len() as f64 / width as f64;
    rare.then(|| Change {
        inside,
        baseline,
        usual: None,
        size,
        p_value: searched * student_p_value(step / usual, freedom),
    })
}

/// The difference of two ranges' means, against how the means of their parts vary (batch means).
fn against_baseline(
    values: &[f64],
    range: &Range<usize>,
    baseline: &Range<usize>,
) -> Option<Change> {
    let running = Running::new(values);
    let size = running.visible_size(range.clone(), baseline.clone())?;
    let width =
        (baseline.len().max(range.len()) / PARTS).min(range.len()).min(baseline.len()).max(1);
    let [inside, outside] = [range, baseline].map(|side| -> Vec<f64> {
        let starts = side.clone().step_by(width).filter(|start| start + width <= side.end);
        starts.filter_map(|start| running.over(start..start + width).mean()).collect()
    });
    let rest = [centred(&inside), centred(&outside)].concat();
    let count = rest.len() as f64;
    let memory = (persistence(&rest).max(0.0) * (1.0 + 6.0 / count) + 2.0 / count).min(0.95);
    let inflation = (1.0 + memory) / (1.0 - memory);
    let share = 1.0 / inside.len() as f64 + 1.0 / outside.len() as f64;
    let difference = Moments::of(inside).mean()? - Moments::of(outside).mean()?;
    let error =
        (Moments::of(rest).variance()? * inflation * share).sqrt().max(1e-6 * difference.abs());
    let p_value = student_p_value(difference / error, (count / inflation.sqrt() - 2.0).max(1.0));
    Some(Change { inside: range.clone(), baseline: baseline.clone(), usual: None, size, p_value })
}
