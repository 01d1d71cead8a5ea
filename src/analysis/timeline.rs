//! What the analyses of series need to know about a grid's time axis.

use crate::finding::words;
use crate::table::{Grid, Timestamp, Unit};

/// A cycle must be seen this often before its usual shape can be told from one odd turn.
pub const FEWEST_CYCLES: usize = 3;

impl Grid {
    /// The samples in a day, if the grid is fine enough to show the shape of one.
    pub fn day_length(&self) -> Option<usize> {
        let day = (Timestamp::DAY as f64 / self.step as f64).round() as usize;
        (self.start.is_some() && day >= 4).then_some(day)
    }

    /// The same, if the grid covers enough days to show their usual shape.
    pub fn samples_a_day(&self) -> Option<usize> {
        self.day_length().filter(|&day| self.samples() / FEWEST_CYCLES >= day)
    }

    /// A number of samples as a length of time, or as rows.
    pub fn say_length(&self, samples: f64) -> String {
        match self.start {
            Some(_) => words::duration(samples * self.step as f64),
            None => words::counted(samples, "row"),
        }
    }

    /// The change, in its units, up to which the series at `position` matters to nobody: two points
    /// of a percentage, unless that counts failures.
    pub fn noticeable_change(&self, position: usize) -> f64 {
        let (series, failures) =
            (&self.series[position], ["err", "fail", "loss", "drop", "5xx", "avail", "success"]);
        let of_failures = || failures.iter().any(|part| series.name.to_lowercase().contains(part));
        if series.unit == Unit::Percent && !of_failures() { 2.0 } else { 0.0 }
    }

    /// A value of the series at `position`, with its unit.
    pub fn say_value(&self, position: usize, value: f64) -> String {
        words::amount(value, &self.series[position].unit)
    }

    pub fn names(&self, positions: impl IntoIterator<Item = usize>) -> Vec<String> {
        positions.into_iter().map(|position| self.series[position].name.clone()).collect()
    }
}
