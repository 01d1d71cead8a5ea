//! One series' part in an incident, and the words for it.

use super::reach;
use super::usual::{Layout, Step, Usual};
use crate::finding::words;
use crate::stats::{order, spikes::rough_median};
use crate::table::{Clock, Grid};
use std::ops::Range;

/// A series is still at an incident's level within this share of its distance from the usual.
const SAME_LEVEL: f64 = 0.3;

/// A series at its furthest within a span.
pub struct Involved {
    pub position: usize,
    pub far: bool,
    pub distance: f64,
    step: Option<Step>,
    value: f64,
    usual: f64,
    /// Its median in the span, if that is at least half as far off as its furthest.
    held: Option<f64>,
}

impl Involved {
    pub fn new(
        grid: &Grid,
        position: usize,
        usual: &Usual,
        layout: &Layout,
        span: &Range<usize>,
    ) -> Option<Self> {
        let values = &grid.series[position].values;
        let near = span.start.saturating_sub(3)..span.end + 3;
        let step = usual.steps.iter().copied().find(|step| near.contains(&step.sample));
        let far = step.is_some()
            || usual.excursions.iter().any(|run| run.start < span.end && span.start < run.end)
            || usual.spikes.iter().any(|spike| span.contains(spike));
        let off = |t: usize| values[t] - usual.at(t, layout);
        let present = span.clone().filter(|&t| off(t).is_finite());
        let peak = present.clone().max_by(|&a, &b| off(a).abs().total_cmp(&off(b).abs()))?;
        let typical = order::median(&mut order::present(present.map(off)))?;
        Some(Self {
            position,
            far,
            distance: off(peak).abs() / usual.deviation,
            step,
            value: values[peak],
            usual: usual.at(peak, layout),
            held: rough_median(&values[span.clone()], 99).filter(|_| typical / off(peak) >= 0.5),
        })
    }

    /// The span, out to where the series jumped to its level in it and back. The usual level
    /// follows a long outage, and a daily cycle may pass through it, so scores see only a part.
    pub fn whole_span(&self, grid: &Grid, span: &Range<usize>, taken: &[bool]) -> Range<usize> {
        let held = self.held.filter(|_| self.far && self.step.is_none() && span.len() >= 3);
        let (Some(level), values) = (held, &grid.series[self.position].values) else {
            return span.clone();
        };
        let near = SAME_LEVEL * (level - self.usual).abs();
        let inside = |t: usize| !taken[t] && (values[t] - level).abs() < near;
        let jumps_at = |t: usize| {
            let sides = [t.saturating_sub(5)..t, t..values.len().min(t + 5)];
            let [before, after] = sides.map(|side| rough_median(&values[side], 5));
            before.zip(after).is_some_and(|(before, after)| (after - before).abs() > near)
        };
        let start = reach(span.start, (0..span.start).rev(), inside);
        let end = reach(span.end - 1, span.end..values.len(), inside) + 1;
        let edge = |far: usize, known: usize| if jumps_at(far) { far } else { known };
        edge(start, span.start)..edge(end, span.end)
    }

    /// What happened, without a full stop, and why it stands out.
    pub fn words(&self, grid: &Grid, span: &Range<usize>, clock: &Clock) -> (String, String) {
        let name = &grid.series[self.position].name;
        let (from, to) =
            self.step.map_or((self.usual, self.value), |step| (step.before, step.after));
        let moved = if to > from { "rose" } else { "fell" };
        let [from, to] = [from, to].map(|value| grid.say_value(self.position, value));
        if let Some(step) = self.step {
            let when = grid.say_when(step.sample, clock);
            let mut what =
                format!("At {when}, {name} {moved} from {from} to {to} and stayed there");
            if step.until < grid.samples() {
                what +=
                    &format!(" for about {}", grid.say_length((step.until - step.sample) as f64));
            }
            return (what, format!("The step is far larger than the ordinary extremes of {name}."));
        }
        let start = grid.say_when(span.start, clock);
        let length = grid.say_length(span.len() as f64);
        let what = match (span.len(), self.held) {
            (1, _) => format!("At {start}, {name} {moved} to"),
            (_, Some(_)) => format!("From {start}, for {length}, {name} {moved} to"),
            (_, None) => {
                let turned = if self.value > self.usual { "peaked at" } else { "dipped to" };
                format!("In the {length} from {start}, {name} {turned}")
            }
        };
        let why = format!(
            "{name} was {} standard deviations from its usual level for that time{}.",
            words::count(self.distance),
            if self.far { ", far beyond its ordinary extremes" } else { "" },
        );
        (format!("{what} {to} (usually {from})"), why)
    }
}
