//! One series' part in an incident, and the words for it.

use super::{layout::Layout, steps::Step, survey::reach, usual::Usual};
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
    pub step: Option<Step>,
    peak: usize,
    value: f64,
    usual: f64,
    has_weekend: bool,
    /// The samples between two sheer edges, where those make up most of the span.
    plateau: Option<Range<usize>>,
    /// Its median in the span, if that is at least half as far off as its furthest.
    held: Option<f64>,
    /// Its furthest on the other side of the usual, if it swung both ways.
    opposite: Option<f64>,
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
        let plateau = usual.plateaus.iter().find(|one| {
            let shared =
                one.samples.end.min(span.end).saturating_sub(one.samples.start.max(span.start));
            step.is_none() && 2 * shared > span.len()
        });
        let span = plateau.map_or(span, |one| &one.samples);
        let usual_at = |t: usize| plateau.map_or_else(|| usual.at(t, layout), |one| one.before);
        let off = |t: usize| values[t] - usual_at(t);
        let present = span.clone().filter(|&t| off(t).is_finite());
        let peak = present.clone().max_by(|&a, &b| off(a).abs().total_cmp(&off(b).abs()))?;
        let against = || present.clone().filter(|&t| off(t) / off(peak) < -0.5);
        let opposite = against().max_by(|&a, &b| off(a).abs().total_cmp(&off(b).abs()));
        let opposite = opposite.filter(|_| 5 * against().count() >= span.len());
        let typical = order::median(&mut order::present(present.map(off)))?;
        Some(Self {
            position,
            far,
            distance: off(peak).abs() / usual.deviation,
            step,
            value: values[peak],
            usual: usual_at(peak),
            plateau: plateau.map(|one| one.samples.clone()),
            has_weekend: usual.has_weekend,
            held: rough_median(&values[span.clone()], 99)
                .filter(|_| typical / off(peak) >= 0.5 && opposite.is_none()),
            opposite: opposite.map(|t| values[t]),
            peak,
        })
    }

    /// Whether this is the same series doing the same thing as in `other`.
    pub fn repeats(&self, other: &Self) -> bool {
        self.position == other.position
            && self.step.or(other.step).is_none()
            && (self.value - other.value).abs() < SAME_LEVEL * (other.value - other.usual).abs()
    }

    /// The level to tell as usual: what the series really was on the nearest days at that time, or
    /// around the span. The model's own may have followed the incident, or left the series' range.
    fn seen_level(&self, grid: &Grid, span: &Range<usize>) -> f64 {
        if self.has_weekend {
            // The nearest days may be of the other kind.
            return self.usual;
        }
        let (day, near, most) = match grid.samples_a_day() {
            Some(day) => (day, day / 96, 3 * (2 * (day / 96) + 1)),
            None => (grid.samples().div_ceil(400), 0, 50),
        };
        let at_that_time = |t: &usize| (t.abs_diff(self.peak) + near) % day <= 2 * near;
        let earlier = (0..span.start).rev().filter(at_that_time).take(most);
        let around = earlier.chain((span.end..grid.samples()).filter(at_that_time).take(most));
        order::median(&mut order::present(around.map(|t| grid.series[self.position].values[t])))
            .filter(|level| (self.value - level) * (self.value - self.usual) > 0.0)
            .unwrap_or(self.usual)
    }

    /// The span, out to where the series jumped to its level in it and back. The usual level
    /// follows a long outage, and a daily cycle may pass through it, so scores see only a part.
    pub fn whole_span(&self, grid: &Grid, span: &Range<usize>, taken: &[bool]) -> Range<usize> {
        if let Some(plateau) = &self.plateau {
            return plateau.clone();
        }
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
        let edge = |far: usize, known: usize| {
            if far == 0 || far == values.len() || jumps_at(far) { far } else { known }
        };
        edge(start, span.start)..edge(end, span.end)
    }

    /// Whether the span runs to the end of the grid, with the series moving further off throughout.
    fn is_still_going(&self, grid: &Grid, span: &Range<usize>) -> bool {
        let values = &grid.series[self.position].values[span.clone()];
        let quarters =
            values.chunks(span.len().div_ceil(4)).filter_map(|one| rough_median(one, 25));
        let quarters: Vec<f64> = quarters.collect();
        span.end == grid.samples()
            && quarters.len() == 4
            && quarters.windows(2).all(|two| (two[1] - two[0]) / (self.value - self.usual) > 0.05)
    }

    /// The words for its step, without a time: `cpu rose from 10% to 40%`.
    pub fn say_step(&self, grid: &Grid) -> Option<String> {
        let Step { before, after, .. } = self.step?;
        let [from, to] = [before, after].map(|value| grid.say_value(self.position, value));
        let (name, (moved, _)) = (&grid.series[self.position].name, verbs(before, after));
        Some(format!("{name} {moved} from {from} to {to}"))
    }

    /// What happened, without a full stop, and why it stands out.
    pub fn words(&self, grid: &Grid, span: &Range<usize>, clock: &Clock) -> (String, String) {
        let name = &grid.series[self.position].name;
        if let Some((step, change)) = self.step.zip(self.say_step(grid)) {
            let when = |sample| grid.say_when(sample, clock);
            let mut what = match step.gradual {
                None => format!("At {}, {change} and stayed there", when(step.sample)),
                Some((start, end)) if end < grid.samples() => {
                    let (start, end) = (when(start), when(end));
                    format!("Between about {start} and {end}, {change} and stayed there")
                }
                Some((start, _)) => {
                    let (start, (_, moving)) = (when(start), verbs(step.before, step.after));
                    format!("From about {start}, {change} and was still {moving} at the end")
                }
            };
            if step.until < grid.samples() {
                what +=
                    &format!(" for about {}", grid.say_length((step.until - step.sample) as f64));
            }
            return (
                what,
                format!("The change is far larger than the ordinary changes of {name}."),
            );
        }
        let from = self.seen_level(grid, span);
        let (moved, moving) = verbs(from, self.value);
        let [from, to] = [from, self.value].map(|value| grid.say_value(self.position, value));
        let start = grid.say_when(span.start, clock);
        let length = grid.say_length(span.len() as f64);
        let what = match (span.len(), self.held, self.opposite) {
            (.., Some(other)) => {
                let other = grid.say_value(self.position, other);
                format!("From {start}, for {length}, {name} swung between {other} and")
            }
            _ if self.is_still_going(grid, span) => {
                format!("In the last {length}, {name} kept {moving}, to")
            }
            (_, Some(_), _) if span.start == 0 => {
                let far = if self.value > self.usual { "high" } else { "low" };
                format!("For the first {length}, {name} was as {far} as")
            }
            (1, ..) => format!("At {start}, {name} {moved} to"),
            (_, Some(_), _) => format!("From {start}, for {length}, {name} {moved} to"),
            (_, None, _) => {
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

fn verbs(from: f64, to: f64) -> (&'static str, &'static str) {
    if to > from { ("rose", "rising") } else { ("fell", "falling") }
}
