//! The stretch of time in which some rows show an effect.

use super::tally::{Effect, Tally};
use crate::stats::blocking::variance_inflation;
use std::iter::once;
use std::ops::Range;

/// Onsets are found to one part in this many of the rows.
const MOST_STEPS: usize = 8192;
/// The fewest rows in an episode, and outside it.
const FEWEST_ROWS: usize = 10;
/// An episode reaches the end of the log unless the rows there differ from it by this z.
const END_Z: f64 = 3.5;
/// Keeps a bound above what it bounds.
const ROUNDING: f64 = 1.000_001;

/// An effect is drastic at this factor and z; at a larger factor, a lower z will do.
const DRASTIC_Z: f64 = 10.0;
const DRASTIC_FACTOR: f64 = 3.0;

/// Running sums over rows in time order.
pub struct Course {
    sums: Vec<Tally>,
    rows: usize,
    rows_per_step: usize,
}

/// Stretches of steps, each of which begins and ends a fixed way after the last.
struct Run {
    first: Range<usize>,
    moves: [usize; 2],
    count: usize,
}

impl Run {
    fn new(first: Range<usize>, moves: [usize; 2], count: usize) -> Self {
        Self { first, moves, count }
    }
}

impl Course {
    /// `tally` sums the rows at some positions.
    pub fn new(rows: usize, mut tally: impl FnMut(Range<usize>) -> Tally) -> Self {
        let rows_per_step = rows.div_ceil(MOST_STEPS).max(1);
        let mut sums = vec![Tally::default()];
        for first in (0..rows).step_by(rows_per_step) {
            sums.push(sums[sums.len() - 1] + tally(first..rows.min(first + rows_per_step)));
        }
        Self { sums, rows, rows_per_step }
    }

    fn steps(&self) -> usize {
        self.sums.len() - 1
    }

    pub fn total(&self) -> Tally {
        self.sums[self.steps()]
    }

    fn over(&self, steps: &Range<usize>) -> Tally {
        self.sums[steps.end] - self.sums[steps.start]
    }

    /// `seen` turns each side's sums into the evidence that they give.
    fn contrast(&self, steps: &Range<usize>, effect: Effect, seen: impl Fn(Tally) -> Tally) -> f64 {
        let fewest = FEWEST_ROWS.div_ceil(self.rows_per_step);
        if steps.len() < fewest || steps.len() + fewest > self.steps() {
            return 0.0;
        }
        seen(self.over(steps)).beyond(seen(self.total() - self.over(steps)), effect)
    }

    /// Of the stretches that `runs` give, the one that stands highest.
    fn best(&self, runs: impl Iterator<Item = Run>, effect: Effect) -> Option<Range<usize>> {
        // A summary's noise is itself an estimate, whose ups and downs would move the edges.
        let even = |tally: Tally| Tally {
            noise: if effect == Effect::Rate { 0.0 } else { tally.weight },
            ..tally
        };
        let (all_signal, all_base) = self.total().signal(effect);
        // A score's z squared is a chi-square, and that of a count at most twice Pearson's. Both are quick.
        let scale = match effect {
            Effect::Higher | Effect::Lower => ROUNDING * all_base,
            Effect::Tail | Effect::Rate => ROUNDING * 2.0 * all_base * all_base / all_signal,
        };
        let level = all_signal / all_base;
        let excess = |sums: &Tally| {
            let (signal, base) = sums.signal(effect);
            (signal - base * level, base)
        };
        let sums: Vec<(f64, f64)> = self.sums.iter().map(excess).collect();
        let (mut highest, mut best) = (0.0, None);
        for Run { first, moves, count } in runs {
            for moved in 0..count {
                let steps = first.start + moved * moves[0]..first.end + moved * moves[1];
                let (from, to) = (sums[steps.start], sums[steps.end]);
                let (excess, base) = (to.0 - from.0, to.1 - from.1);
                if excess * excess.abs() * scale >= highest * highest * base * (all_base - base) {
                    let z = self.contrast(&steps, effect, even);
                    if z > 0.0 && z >= highest {
                        (highest, best) = (z, Some(steps));
                    }
                }
            }
        }
        best
    }

    /// The stretch that stands highest above the rest: windows of every size, then each end exactly.
    pub fn episode(&self, effect: Effect) -> Option<Episode> {
        let all = self.steps();
        let lengths = std::iter::successors(Some(1), |length| Some(length + 1 + length / 2))
            .take_while(|&length| length < all);
        let windows = lengths.flat_map(|length| {
            let (stride, last) = (length.div_ceil(2), all - length);
            [
                Run::new(0..length, [stride; 2], last.div_ceil(stride)),
                Run::new(last..all, [0; 2], 1),
            ]
        });
        let end = self.best(windows, effect)?.end;
        let start = self.best(once(Run::new(0..end, [1, 0], end)), effect)?.start;
        let mut steps = self.best(once(Run::new(start..start, [0, 1], all - start + 1)), effect)?;
        let differs = |edge: Range<usize>| {
            edge.len() * self.rows_per_step >= FEWEST_ROWS
                && self.over(&steps).beyond(self.over(&edge), effect) >= END_Z
        };
        steps = (if differs(0..steps.start) { steps.start } else { 0 })
            ..if differs(steps.end..all) { steps.end } else { all };
        self.measured(steps, effect)
    }

    /// The episode from a given position to the end.
    pub fn from(&self, position: usize, effect: Effect) -> Option<Episode> {
        let episode = self.measured(position.div_ceil(self.rows_per_step)..self.steps(), effect)?;
        Some(Episode { positions: position..self.rows, ..episode })
    }

    fn measured(&self, steps: Range<usize>, effect: Effect) -> Option<Episode> {
        let (z, inside) = (self.contrast(&steps, effect, |tally| tally), self.over(&steps));
        let positions =
            steps.start * self.rows_per_step..self.rows.min(steps.end * self.rows_per_step);
        (z > 0.0).then(|| Episode {
            positions,
            inside,
            z,
            steady_z: z / self.burstiness(&steps, effect),
        })
    }

    /// What to divide a z by because the rows come in bursts. `steps` may have a level of their own.
    fn burstiness(&self, steps: &Range<usize>, effect: Effect) -> f64 {
        let level = |tally: Tally| {
            let (signal, base) = tally.signal(effect);
            if base > 0.0 { signal / base } else { 0.0 }
        };
        let levels = [level(self.total() - self.over(steps)), level(self.over(steps))];
        let residuals = (0..self.steps()).map(|step| {
            let (signal, base) = self.over(&(step..step + 1)).signal(effect);
            signal - base * levels[usize::from(steps.contains(&step))]
        });
        let residuals: Vec<f64> = residuals.collect();
        // A z of scores assumes that they vary as their like's do. Rows that are all high vary less.
        let spread = match effect {
            Effect::Higher | Effect::Lower => {
                residuals.iter().map(|residual| residual * residual).sum::<f64>()
                    / self.total().noise
            }
            Effect::Tail | Effect::Rate => 1.0,
        };
        (spread * variance_inflation(residuals)).max(1.0).sqrt()
    }

    /// The strength of all the rows, counting a burst as less than its rows.
    pub fn steady_strength(&self, effect: Effect) -> f64 {
        self.total().strength(effect) / self.burstiness(&(0..0), effect)
    }
}

pub struct Episode {
    /// Positions among the course's rows.
    pub positions: Range<usize>,
    pub inside: Tally,
    /// Against the other rows of the course.
    pub z: f64,
    /// The same, counting a burst as less than its rows.
    pub steady_z: f64,
}

impl Episode {
    /// Whether the episode is more than the rows' usual ups and downs.
    pub fn is_steady(&self, least_z: f64, factor: f64) -> bool {
        self.steady_z >= least_z || is_drastic(self.z, factor)
    }
}

/// Whether an effect counts however unsteady it is. A second outage makes a course look unsteady, and
/// must not hide the first.
pub fn is_drastic(z: f64, factor: f64) -> bool {
    factor >= DRASTIC_FACTOR && z * factor.ln() >= DRASTIC_Z * DRASTIC_FACTOR.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failing(during: Range<usize>) -> Option<Range<usize>> {
        let row = |row: usize| Tally::of_event(during.contains(&row) || row % 50 == 25, 0.1);
        let course =
            Course::new(1000, |rows| rows.map(row).fold(Tally::default(), |sum, row| sum + row));
        course
            .episode(Effect::Rate)
            .filter(|episode| episode.z > 5.0)
            .map(|episode| episode.positions)
    }

    #[test]
    fn no_stretch_that_is_passed_over_is_the_best() {
        for (seed, effect) in (0..60).zip([Effect::Higher, Effect::Tail, Effect::Rate].repeat(20)) {
            let course = Course::new(120, |rows| {
                let drawn = f64::from(crate::analysis::workload::scatter(1000 * seed + rows.start));
                let event = f64::from(drawn < (1 + seed) as f64 / 70.0);
                match effect {
                    Effect::Rate => Tally { weight: 1.0, noise: 0.0, sum: event, extra: 0.1 },
                    _ => Tally { weight: 1.0, noise: 1.0, sum: drawn, extra: event },
                }
            });
            let all = || (0..120).flat_map(|start| (start..120).map(move |end| start..end));
            let z = |steps: Range<usize>| course.contrast(&steps, effect, |tally| tally);
            let runs = (0..120).map(|start| Run::new(start..start, [0, 1], 120 - start));
            assert_eq!(course.best(runs, effect).map_or(0.0, z), all().map(z).fold(0.0, f64::max));
        }
    }

    #[test]
    fn both_ends_are_exact() {
        assert_eq!(failing(333..391), Some(333..391));
        assert_eq!(failing(700..996), Some(700..1000));
        assert_eq!(failing(0..0), None);
    }
}
