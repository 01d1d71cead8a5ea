//! Series that share one regular time axis.

use super::{Clock, Timestamp, Unit};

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

    /// A sample's time in words, or its row.
    pub fn say_when(&self, sample: usize, clock: &Clock) -> String {
        self.time_at(sample).map_or_else(|| format!("row {}", sample + 1), |time| clock.say(time))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.series.iter().position(|series| series.name == name)
    }
}
