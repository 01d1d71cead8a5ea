//! A table of rows, and sets of them.

use super::{Chunked, Column, Condition, Test, Timestamp, Values};
use std::ops::Range;
use wide::{bytemuck::cast_slice, u8x16};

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
        let mut rows = RowSet(vec![true; self.rows]);
        for Condition { column, test } in conditions {
            match self.column(column).map(|column| &column.values) {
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
                    text.codes.for_each_block(|first, codes| {
                        rows.0[first..]
                            .iter_mut()
                            .zip(codes)
                            .for_each(|(kept, &code)| *kept &= passes[code as usize]);
                    });
                }
                Some(Values::Numbers(numbers)) => {
                    let passes = number_test(test);
                    for (kept, values) in rows.0.chunks_mut(super::CHUNK).zip(numbers.chunks()) {
                        kept.iter_mut()
                            .zip(values)
                            .for_each(|(kept, &value)| *kept &= passes(value));
                    }
                }
                None => rows.0.fill(false),
            }
        }
        rows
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
    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&kept| kept).count()
    }

    pub fn keep_only(&mut self, range: Range<usize>) {
        self.0[..range.start].fill(false);
        self.0[range.end..].fill(false);
    }

    pub fn remove(&mut self, others: &Self) {
        self.0.iter_mut().zip(&others.0).for_each(|(kept, other)| *kept &= !other);
    }

    pub fn list(&self) -> Vec<u32> {
        rows_where(cast_slice(&self.0), 1)
    }
}

/// The positions of the bytes that are `wanted`. Many times faster than `memchr` where they are common.
pub fn rows_where(bytes: &[u8], wanted: u8) -> Vec<u32> {
    const BLOCK: usize = 4096;
    #[inline(never)]
    fn find(bytes: &[u8], first: u32, wanted: u8, rows: &mut Vec<u32>) {
        let (sixteens, rest) = bytes.as_chunks::<16>();
        for (first, &sixteen) in (first..).step_by(16).zip(sixteens) {
            let mut hits = u8x16::from(sixteen).simd_eq(u8x16::splat(wanted)).to_bitmask();
            rows.extend((0..hits.count_ones()).map(|_| {
                let lowest = hits.trailing_zeros();
                hits &= hits - 1;
                first + lowest
            }));
        }
        let last = (first + 16 * sixteens.len() as u32..).zip(rest);
        rows.extend(last.filter(|(_, byte)| **byte == wanted).map(|(row, _)| row));
    }
    let mut rows = Vec::new();
    (0..)
        .step_by(BLOCK)
        .zip(bytes.chunks(BLOCK))
        .for_each(|(first, bytes)| find(bytes, first, wanted, &mut rows));
    rows
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_are_found_in_every_block_and_in_the_rest() {
        let bytes: Vec<u8> = (0..9001).map(|row| (row % 3) as u8).collect();
        assert!(super::rows_where(&bytes, 0).into_iter().eq((0..9001).step_by(3)));
    }
}
