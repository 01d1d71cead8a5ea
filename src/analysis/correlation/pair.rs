//! One pair in full, and the series that move with a chosen one.

use super::link::{Link, SIGNIFICANT};
use super::portrait::{FEWEST_SAMPLES, Portrait, reason_to_leave_out};
use super::track::{self, Track};
use super::{Index, Overview, Shape, Verdict};
use crate::analysis::breaks::{self, Break};
use crate::finding::words;
use crate::parallel;
use crate::stats::ranking::descending;
use crate::table::{Clock, Grid, Series};
use serde::{Deserialize, Serialize};

/// A series is named beside a slowdown only at this level: a bystander sends people the wrong way.
const BEYOND_DOUBT: f64 = 0.001;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct PairOptions {
    /// How to measure a relation
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub index: Index,
    /// Samples in the sliding window, at least 12 [default: from the data]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub window: Option<usize>,
}

/// How two series are related over the whole grid.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Relation {
    pub a: String,
    pub b: String,
    /// Null where the verdict is `unknown`.
    pub index: Option<f64>,
    /// Allows for autocorrelation and for the number of pairs.
    pub p_value: Option<f64>,
    pub related: bool,
    pub verdict: Verdict,
    pub curved: bool,
    /// Samples by which `a` leads `b`; negative where it follows.
    pub lag: isize,
    pub text: String,
    /// The statistics behind the text.
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Pair {
    #[serde(flatten)]
    pub relation: Relation,
    /// Samples in the sliding window.
    pub window: usize,
    pub track: Track,
    pub breaks: Vec<Break>,
}

impl Relation {
    fn new(grid: &Grid, [a, b]: [&str; 2], link: &Link, tests: f64) -> Self {
        let (verdict, p_value) = (link.verdict(tests), (link.p_value * tests).min(1.0));
        let why = format!(
            "The index is {:.2}, on about {} ({}{}).",
            link.index,
            words::counted(link.independent_samples, "independent sample"),
            words::p_value(p_value),
            if tests > 1.0 { ", allowing for the number of pairs" } else { "" },
        );
        Self {
            a: a.into(),
            b: b.into(),
            index: Some(link.index),
            p_value: Some(p_value),
            related: verdict.is_related(),
            verdict,
            curved: link.shape == Shape::Curved,
            lag: link.lag,
            text: sentence(grid, [a, b], link, verdict),
            why,
        }
    }

    fn unknown([a, b]: [&str; 2], reason: &str) -> Self {
        Self {
            a: a.into(),
            b: b.into(),
            index: None,
            p_value: None,
            related: false,
            verdict: Verdict::Unknown,
            curved: false,
            lag: 0,
            text: format!("{a} and {b} cannot be compared: {reason}."),
            why: String::new(),
        }
    }

    pub(super) fn strength(&self) -> f64 {
        self.index.map_or(-1.0, f64::abs)
    }
}

fn sentence(grid: &Grid, [a, b]: [&str; 2], link: &Link, verdict: Verdict) -> String {
    let moves = if link.index < 0.0 { "moves opposite to" } else { "moves with" };
    match verdict {
        Verdict::Twins if link.index < 0.0 => format!("{b} mirrors {a}: they say the same thing."),
        Verdict::Twins => format!("{b} is a copy of {a}, but for scale or rounding."),
        Verdict::Related if link.lag != 0 => {
            let (leader, follower) = if link.lag > 0 { (a, b) } else { (b, a) };
            let lead = grid.say_length(link.lag.unsigned_abs() as f64);
            format!("{leader} {moves} {follower}, and leads it by {lead}.")
        }
        Verdict::Related => match link.shape {
            Shape::Curved => format!("{a} {moves} {b}, along a curve."),
            _ => format!("{a} {moves} {b}."),
        },
        Verdict::DailyCycle => format!("{a} and {b} share only the daily cycle."),
        Verdict::Growth => format!("{a} and {b} share only a steady trend."),
        Verdict::Unproven => {
            let look = if link.index < 0.0 { "look like opposites" } else { "look alike" };
            format!("{a} and {b} {look}, but with so few ups and downs that it may be chance.")
        }
        Verdict::Unrelated | Verdict::Unknown => format!("{a} and {b} show no strong relation."),
    }
}

impl Overview {
    /// Calls `work` with the relation of two series, and what it rests on if it is known.
    fn examine<T>(
        &self,
        grid: &Grid,
        [a, b]: [usize; 2],
        index: Index,
        work: impl FnOnce(Relation, Option<(Link, [&Portrait; 2])>) -> T,
    ) -> T {
        let (first, second) = (&grid.series[a], &grid.series[b]);
        let names = [first.name.as_str(), second.name.as_str()];
        let measure = |x: &Portrait, y: &Portrait| {
            let link = Link::between(x, y)?;
            if index == Index::Trend {
                return Some(link);
            }
            let value = index.between(&first.values, &second.values)?;
            Some(link.on_another_index(value, index.p_value(value, &link, x, y)))
        };
        self.with_portrait(grid, a, |x| {
            self.with_portrait(grid, b, |y| {
                if let Some(found) = x.zip(y).and_then(|(x, y)| Some((measure(x, y)?, [x, y]))) {
                    return work(
                        Relation::new(grid, names, &found.0, self.matrix.tests),
                        Some(found),
                    );
                }
                let fault =
                    |one: &Series| Some(format!("{} {}", one.name, reason_to_leave_out(one)?));
                let apart = || format!("they vary together in fewer than {FEWEST_SAMPLES} samples");
                let reason = fault(first).or_else(|| fault(second)).unwrap_or_else(apart);
                work(Relation::unknown(names, &reason), None)
            })
        })
    }

    /// Two series, by their positions, with their track and breaks.
    pub fn pair(
        &self,
        grid: &Grid,
        a: usize,
        b: usize,
        options: &PairOptions,
        clock: &Clock,
    ) -> Pair {
        self.examine(grid, [a, b], options.index, |relation, found| {
            let Some((link, [x, y])) = found else {
                return Pair { relation, window: 0, track: Track::default(), breaks: Vec::new() };
            };
            let window =
                options.window.unwrap_or_else(|| track::window_for(x, y, grid.samples_a_day()));
            let window = window.min(x.traits.count.min(y.traits.count)).max(FEWEST_SAMPLES);
            let track = match options.index {
                Index::Trend => Track::of_link(grid, &link, [x, y], window),
                index => {
                    Track::new(grid, index, &grid.series[a].values, &grid.series[b].values, window)
                }
            };
            let among = self.positions.len();
            let breaks = breaks::between(grid, [(a, &x.blocks), (b, &y.blocks)], among, clock);
            Pair { relation, window, track, breaks }
        })
    }

    /// The `count` series that agree best with the one at `position`, which is each relation's `a`.
    /// Related ones come first, and twins after them.
    pub fn moves_with(&self, grid: &Grid, position: usize, count: usize) -> Vec<Relation> {
        let rank = |index: f64, verdict: Verdict| {
            index.abs() + f64::from(verdict.is_related()) + f64::from(verdict == Verdict::Related)
        };
        let others = self.positions.iter().filter(|&&other| other != position);
        let mut ranked: Vec<(f64, usize)> = others
            .filter_map(|&other| {
                self.cell(position, other).map(|cell| (rank(cell.0, cell.1), other))
            })
            .collect();
        descending(&mut ranked, |one| one.0);
        ranked.truncate(count);
        let mut relations = parallel::map(ranked, |(_, other)| {
            self.examine(grid, [position, other], Index::Trend, |relation, _| relation)
        });
        let rank = |one: &Relation| rank(one.index.unwrap_or(0.0), one.verdict);
        descending(&mut relations, |one| rank(one));
        relations
    }

    /// The series that beyond doubt move with `values`, a series from outside the grid with one
    /// value for each of its samples. Strongest first; each relation's `b` is `name`.
    pub fn moves_with_outside(&self, grid: &Grid, name: &str, values: &[f64]) -> Vec<Relation> {
        let tests = self.positions.len() as f64;
        let links = self.links_from(grid, values).into_iter();
        let mut relations: Vec<Relation> = links
            .filter(|(_, link)| link.verdict(tests * SIGNIFICANT / BEYOND_DOUBT).is_related())
            .map(|(at, link)| Relation::new(grid, [&grid.series[at].name, name], &link, tests))
            .collect();
        descending(&mut relations, |one| one.strength());
        relations
    }

    /// Pearson's track, to draw beside a pair's own with the same `window`.
    pub fn pearson_track(grid: &Grid, a: usize, b: usize, window: usize) -> Track {
        let (a, b) = (&grid.series[a].values, &grid.series[b].values);
        Track::new(grid, Index::Pearson, a, b, window.max(FEWEST_SAMPLES))
    }
}
