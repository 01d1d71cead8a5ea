//! The column that is analysed, with each row's level on its scale.

use super::scale::Scale;
use super::{WorkloadError, blocks, spread_rows};
use crate::finding::words;
use crate::parallel;
use crate::stats::{histogram::Histogram, moments::Moments};
use crate::table::{CHUNK, Chunked, Column, Role, Table, Unit};
use serde::Serialize;
use std::borrow::Cow;

/// Enough values to tell the scale and the clock's step.
const SCALE_SAMPLE: usize = 8192;
/// The level of a row that takes no part.
pub const LEFT_OUT: u16 = 0;

/// What was analysed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Measured {
    pub column: String,
    pub unit: Unit,
    pub logarithmic: bool,
    /// The rows that took part; in a summary, those that they stand for.
    pub rows: f64,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LeftOut {
    pub rows: f64,
    /// A sentence that says which, and why.
    pub text: String,
}

pub struct Measure<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
    pub values: Cow<'a, Chunked<f64>>,
    pub scale: Scale,
    pub levels: Vec<u16>,
    /// The weight at each level; none at [`LEFT_OUT`].
    pub histogram: Histogram,
    pub moments: Moments,
    /// The rows that take part, whatever their weights.
    pub seen: usize,
    /// The weight, and the sum of sizes, that shares are taken of.
    whole: (f64, f64),
    left_out: Vec<LeftOut>,
}

impl<'a> Measure<'a> {
    /// The named column or else the table's own measure; `None` for a log with no duration.
    pub fn choose(table: &'a Table, name: Option<&str>) -> Result<Option<Self>, WorkloadError> {
        let numeric = || {
            table
                .columns
                .iter()
                .filter(|column| column.role == Role::Measure && column.numbers().is_some())
        };
        let column = match name {
            Some(name) => {
                Some(table.column(name).filter(|column| column.numbers().is_some()).ok_or_else(
                    || {
                        let others: Vec<&str> =
                            numeric().map(|column| column.name.as_str()).collect();
                        WorkloadError::no_such_column(name, "numeric", &others)
                    },
                )?)
            }
            None => table
                .duration_column()
                .or_else(|| numeric().next().filter(|_| !table.holds_requests())),
        };
        Ok(column.and_then(|column| Self::new(table, column)))
    }

    fn new(table: &'a Table, column: &'a Column) -> Option<Self> {
        let values = table.measured(column)?;
        let sampled = spread_rows(table.rows, SCALE_SAMPLE).map(|row| values.get(row));
        let mut sample: Vec<f64> = sampled.filter(|value| value.is_finite()).collect();
        if sample.len() < SCALE_SAMPLE / 8 {
            sample = values.iter().filter(|value| value.is_finite()).take(SCALE_SAMPLE).collect();
        }
        let signed = values.has_negatives();
        let scale = Scale::fitting(&mut sample, &column.unit, signed);
        let mut levels = vec![LEFT_OUT; table.rows];
        parallel::map(
            values.chunks().zip(levels.chunks_mut(CHUNK)).enumerate(),
            |(chunk, (values, levels))| {
                for block in blocks(values.len()) {
                    let first = chunk * CHUNK + block.start;
                    scale.levels(first, &values[block.clone()], &mut levels[block]);
                }
            },
        );
        let (histogram, moments, left_out) =
            (Histogram::empty(1 << 15), Moments::default(), Vec::new());
        let mut measure = Self {
            table,
            column,
            values,
            scale,
            levels,
            histogram,
            moments,
            seen: 0,
            whole: (0.0, 0.0),
            left_out,
        };
        blocks(table.rows).for_each(|block| measure.count(block));
        let missing = std::mem::take(&mut measure.histogram.0[LEFT_OUT as usize]);
        measure.tell_left_out(missing);
        let used = measure.histogram.0.iter().rposition(|&weight| weight > 0.0).unwrap_or(0);
        measure.histogram.0.truncate(used + 1);
        measure.whole = (measure.moments.count, measure.moments.sum);
        Some(if signed { measure.with_shares_from(0) } else { measure })
    }

    /// Says which rows have no level, given their weight.
    fn tell_left_out(&mut self, mut missing: f64) {
        let (table, written) = (self.table, self.column.numbers());
        for (condition, noun) in table.connections(self.column) {
            let rows = table.matching(std::slice::from_ref(&condition)).list().into_iter();
            let timed = rows
                .map(|row| row as usize)
                .filter(|&row| written.is_some_and(|values| values.get(row) >= 0.0));
            let rows: f64 = timed.map(|row| table.weight(row)).sum();
            if rows > 0.0 {
                let (which, value) = (words::counted(rows, noun), condition.test.texts().concat());
                let text = format!(
                    "{which} ({} {value}) left out: a connection's lifetime is not latency.",
                    condition.column
                );
                self.left_out.push(LeftOut { rows, text });
                missing -= rows;
            }
        }
        if missing >= 0.5 {
            let which = words::counted(missing, "row");
            let text = format!("{which} with no usable {} left out.", self.column.name);
            self.left_out.push(LeftOut { rows: missing, text });
        }
    }

    #[inline(never)]
    fn count(&mut self, block: std::ops::Range<usize>) {
        let (mut moments, mut seen) = (Moments::default(), 0);
        let weights = self.table.weights.as_ref().map(|weights| weights.block(&block));
        for (at, (&level, &value)) in
            self.levels[block.clone()].iter().zip(self.values.block(&block)).enumerate()
        {
            let weight = weights.map_or(1.0, |weights| weights[at]);
            self.histogram.0[level as usize] += weight;
            if level != LEFT_OUT {
                moments.add(value, weight);
                seen += 1;
            }
        }
        self.moments = self.moments.with(moments);
        self.seen += seen;
    }

    #[inline]
    pub fn takes_part(&self, row: usize) -> bool {
        self.levels[row] != LEFT_OUT
    }

    /// The lowest level in use.
    pub fn lowest(&self) -> usize {
        self.histogram.0.iter().position(|&weight| weight > 0.0).unwrap_or(0)
    }

    /// The weight of `rows` at each level.
    pub fn histogram_of(&self, rows: &[u32]) -> Histogram {
        let mut histogram = Histogram::empty(self.histogram.0.len());
        for &row in rows {
            histogram.0[self.levels[row as usize] as usize] += self.table.weight(row as usize);
        }
        histogram.0[LEFT_OUT as usize] = 0.0;
        histogram
    }

    /// Takes shares of the rows from `start` on, and not of all.
    pub fn with_shares_from(mut self, start: usize) -> Self {
        let rows = (start..self.table.rows).filter(|&row| self.takes_part(row));
        let sized = rows.map(|row| {
            (self.table.weight(row), self.table.weight(row) * self.values.get(row).abs())
        });
        self.whole = sized.fold((0.0, 0.0), |sum, row| (sum.0 + row.0, sum.1 + row.1));
        self
    }

    pub fn share_of_rows(&self, rows: f64) -> f64 {
        if self.whole.0 > 0.0 { (rows / self.whole.0).min(1.0) } else { 0.0 }
    }

    /// A part's share of the sum of all values; of their sizes, where some are negative.
    pub fn share_of_total(&self, part: f64) -> f64 {
        if self.whole.1 > 0.0 { (part.abs() / self.whole.1).min(1.0) } else { 0.0 }
    }

    /// The mean of the rows outside a part.
    pub fn mean_without(&self, rows: f64, total: f64) -> Option<f64> {
        let rest = self.moments.count - rows;
        (rest >= 0.5).then(|| (self.moments.sum - total) / rest)
    }

    pub fn describe(&self) -> Measured {
        Measured {
            column: self.column.name.clone(),
            unit: self.column.unit.clone(),
            logarithmic: self.scale.is_logarithmic(),
            rows: self.moments.count,
            left_out: self.left_out.clone(),
        }
    }
}
