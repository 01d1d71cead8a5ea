//! The rows that cubes are counted from.
//!
//! Where events are rare, the many rows without one only say how many events to expect, and a part of
//! them says that nearly as well, as the controls of a case-control study do. Cubes only nominate:
//! every check and figure comes from all rows.

use super::{Marks, Space};
use crate::analysis::workload::tally::Tally;
use crate::analysis::workload::{blocks, scatter};
use crate::table::{Chunked, rows_where};
use std::borrow::Cow;

/// Fewer rows are counted too quickly for thinning to pay.
const FEWEST_THINNED: usize = 400_000;
/// Thinning adds at most this share to the variance of a subset's excess of events.
const ADDED_VARIANCE: f64 = 0.1;
/// More would make the size of a small subset a guess.
const MOST_STOOD_FOR: f64 = 16.0;

pub struct Counted<'a> {
    /// For each dimension of the space, each row's narrow index.
    pub indices: Vec<Cow<'a, [u8]>>,
    pub marks: Cow<'a, [u8]>,
    pub tallies: [Tally; 256],
    pub weights: Option<&'a Chunked<f64>>,
}

impl<'a> Counted<'a> {
    pub fn all(space: &'a Space, marks: &'a Marks) -> Self {
        Self {
            indices: space.dimensions.iter().map(|values| Cow::from(&values.narrow)).collect(),
            marks: Cow::from(&marks.of_row),
            tallies: marks.tallies,
            weights: marks.weights,
        }
    }

    /// Every row with an event, and enough of the others, each standing for those left out.
    pub fn thinned(self) -> Self {
        if self.weights.is_some() || self.marks.len() < FEWEST_THINNED {
            return self;
        }
        let stands_for = self.tallies.map(|tally| match tally.sum > 0.0 {
            true => 1.0,
            false => (1.0 + ADDED_VARIANCE / tally.extra).min(MOST_STOOD_FOR),
        });
        let (chances, mut drawn) =
            (stands_for.map(|rows| 1.0 / rows as f32), vec![0; self.marks.len()]);
        for block in blocks(drawn.len()) {
            draw(block.start, &self.marks[block.clone()], &chances, &mut drawn[block]);
        }
        let rows = rows_where(&[(&drawn, 1)]);
        Self {
            indices: self.indices.iter().map(|indices| taken(indices, &rows)).collect(),
            marks: taken(&self.marks, &rows),
            tallies: std::array::from_fn(|mark| self.tallies[mark].weighted(stands_for[mark])),
            weights: None,
        }
    }
}

#[inline(never)]
fn draw(first: usize, marks: &[u8], chances: &[f32; 256], drawn: &mut [u8]) {
    for ((row, &mark), drawn) in (first..).zip(marks).zip(drawn) {
        *drawn = u8::from(scatter(row) < chances[mark as usize]);
    }
}

#[inline(never)]
fn taken<'a>(bytes: &[u8], rows: &[u32]) -> Cow<'a, [u8]> {
    rows.iter().map(|&row| bytes[row as usize]).collect()
}
