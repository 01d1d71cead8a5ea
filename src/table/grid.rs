//! Series that share one regular time axis.

use super::{Clock, Timestamp, Unit};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub unit: Unit,
    /// One for each sample of the grid. NaN is a gap.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The time of sample 0. Without one, samples are the file's rows.
    pub start: Option<Timestamp>,
    /// Milliseconds between samples; 1 where there are no times.
    pub step: i64,
    pub series: Vec<Series>,
}

impl Grid {
    pub fn samples(&self) -> usize {
        self.series.first().map_or(0, |series| series.values.len())
    }

    pub fn time_at(&self, sample: usize) -> Option<Timestamp> {
        self.start.map(|start| Timestamp(start.0 + sample as i64 * self.step))
    }

    /// The first and the last time.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        self.start.zip(self.time_at(self.samples().checked_sub(1)?))
    }

    /// The samples at or after `from` and before `to`; all of them where there are no times.
    pub fn samples_between(&self, from: Option<Timestamp>, to: Option<Timestamp>) -> Range<usize> {
        let sample_at = |edge: Option<Timestamp>| {
            let steps = (edge?.0 - self.start?.0 + self.step - 1).div_euclid(self.step);
            Some(steps.clamp(0, self.samples() as i64) as usize)
        };
        let first = sample_at(from).unwrap_or(0);
        first..sample_at(to).unwrap_or(self.samples()).max(first)
    }

    /// A sample's time in words, or its row.
    pub fn say_when(&self, sample: usize, clock: &Clock) -> String {
        self.time_at(sample).map_or_else(|| format!("row {}", sample + 1), |time| clock.say(time))
    }

    /// Windows starts every counter's name with `\\MACHINE\`, which says nothing where all share it.
    pub fn without_shared_machine(mut self) -> Self {
        let machine =
            |series: &Series| split_machine(&series.name).map(|parts| parts.0.to_string());
        let first = self.series.first().and_then(machine);
        if first.is_some() && self.series.iter().all(|series| machine(series) == first) {
            for series in &mut self.series {
                series.name = split_machine(&series.name).map_or("", |parts| parts.1).into();
            }
        }
        self
    }

    /// A counter is found by its name with the machine or without.
    pub fn position(&self, name: &str) -> Option<usize> {
        let find = |name: &str| self.series.iter().position(|series| series.name == name);
        find(name).or_else(|| find(split_machine(name)?.1))
    }
}

fn split_machine(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix(r"\\")?.split_once('\\')
}
