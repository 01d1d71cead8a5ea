//! A table of rows, and sets of them.

use super::scan::{count_true, rows_where};
use super::{Chunked, Column, Condition, Test, Timestamp, Values};
use std::ops::Range;
use wide::bytemuck::cast_slice;

/// Rows in time order, or in the file's order where it has no times.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub rows: usize,
    pub times: Option<Chunked<Timestamp>>,
    pub columns: Vec<Column>,
    /// The column that holds each request's total duration.
    pub duration: Option<String>,
    /// What marks a request as failed, such as a status of 500 to 599.
    pub failure: Option<Condition>,
    /// In a summary, how many original rows each row stands for.
    pub weights: Option<Chunked<f64>>,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn duration_column(&self) -> Option<&Column> {
        self.column(self.duration.as_deref()?)
    }

    pub fn time_at(&self, row: usize) -> Option<Timestamp> {
        self.times.as_ref().map(|times| times.get(row))
    }

    /// The first and the last time.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        let last = self.times.as_ref()?.last()?;
        Some((self.time_at(0)?, last))
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.get(row))
    }

    /// The number of rows, or of those that they stand for.
    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows as f64, |weights| weights.iter().sum())
    }

    /// A name for the times that no column has: a HAR's duration is called `time`.
    pub fn time_heading(&self) -> Option<&'static str> {
        self.times
            .as_ref()
            .map(|_| if self.column("time").is_some() { "timestamp" } else { "time" })
    }

    /// The rows at or after `from` and before `to`; all of them where there are no times.
    pub fn rows_between(&self, from: Option<Timestamp>, to: Option<Timestamp>) -> Range<usize> {
        let row_at = |edge: Option<Timestamp>| {
            let (edge, times) = edge.zip(self.times.as_ref())?;
            Some(times.partition_point(|time| time < edge))
        };
        let first = row_at(from).unwrap_or(0);
        first..row_at(to).unwrap_or(self.rows).max(first)
    }

    /// The rows that meet every condition. No row meets one on a column that is not here.
    pub fn matching(&self, conditions: &[Condition]) -> RowSet {
        let mut sets = conditions.iter().map(|condition| self.meeting(condition));
        let mut rows = sets.next().unwrap_or_else(|| RowSet(vec![true; self.rows]));
        sets.for_each(|others| rows.keep(&others));
        rows
    }

    fn meeting(&self, Condition { column, test }: &Condition) -> RowSet {
        RowSet(match self.column(column).map(|column| &column.values) {
            Some(Values::Text(text)) => {
                let mut passes = vec![false; text.dictionary.size()];
                if let Test::Range { .. } = test {
                    let numbers =
                        text.dictionary.iter().map(|value| value.parse().unwrap_or(f64::NAN));
                    passes = numbers.map(number_test(test)).collect();
                }
                test.texts()
                    .iter()
                    .filter_map(|value| text.dictionary.find(value))
                    .for_each(|code| passes[code as usize] = true);
                return RowSet::of_flags(text.codes.bytes_looked_up(cast_slice(&passes)));
            }
            Some(Values::Numbers(numbers)) => {
                let (passes, mut kept) = (number_test(test), Vec::with_capacity(self.rows));
                numbers
                    .chunks()
                    .for_each(|values| kept.extend(values.iter().map(|&value| passes(value))));
                kept
            }
            None => vec![false; self.rows],
        })
    }

    /// The rows that failed, where the table can tell.
    pub fn failed(&self) -> Option<RowSet> {
        self.failure.as_ref().map(|failure| self.matching(std::slice::from_ref(failure)))
    }

    /// The table with only `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            rows: rows.len(),
            times: self.times.as_ref().map(|times| times.take(rows)),
            columns: crate::parallel::map(&self.columns, |column| column.take(rows)),
            duration: self.duration.clone(),
            failure: self.failure.clone(),
            weights: self.weights.as_ref().map(|weights| weights.take(rows)),
        }
    }
}

fn number_test(test: &Test) -> impl Fn(f64) -> bool {
    let listed: Vec<f64> = test.texts().iter().filter_map(|text| text.parse().ok()).collect();
    let range = match *test {
        Test::Range { from, to } => from.unwrap_or(f64::NEG_INFINITY)..to.unwrap_or(f64::INFINITY),
        _ => 0.0..0.0,
    };
    move |value| range.contains(&value) || listed.contains(&value)
}

/// For each row of a table, whether it belongs.
#[derive(Clone, Debug, PartialEq)]
pub struct RowSet(pub Vec<bool>);

impl RowSet {
    pub(super) fn of_flags(flags: Vec<u8>) -> Self {
        Self(flags.into_iter().map(|flag| flag != 0).collect())
    }

    pub fn count(&self) -> usize {
        count_true(&self.0)
    }

    pub fn keep(&mut self, others: &Self) {
        self.0.iter_mut().zip(&others.0).for_each(|(kept, other)| *kept &= other);
    }

    pub fn keep_only(&mut self, range: Range<usize>) {
        self.0[..range.start].fill(false);
        self.0[range.end..].fill(false);
    }

    pub fn remove(&mut self, others: &Self) {
        self.0.iter_mut().zip(&others.0).for_each(|(kept, other)| *kept &= !other);
    }

    pub fn list(&self) -> Vec<u32> {
        rows_where(&[(cast_slice(&self.0), 1)])
    }
}
