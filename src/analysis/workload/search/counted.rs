//! The rows that cubes are counted from.
//!
//! Where events are rare, the many rows without one only say how many events to expect, and a part of
//! them says that nearly as well, as the controls of a case-control study do. Cubes only nominate:
//! every check and figure comes from all rows.

use super::{Marks, Space};
use crate::analysis::workload::dimensions::Dimension;
use crate::analysis::workload::tally::Tally;
use crate::analysis::workload::{BLOCK, blocks, scatter};
use crate::stats::ranking::ascending;
use crate::table::{Chunked, rows_where};
use std::borrow::Cow;
use std::ops::Range;
use wide::f32x4;

/// Fewer rows are counted too quickly for thinning to pay.
const FEWEST_THINNED: usize = 400_000;
/// Thinning adds at most this share to the variance of a subset's excess of events.
const ADDED_VARIANCE: f64 = 0.1;
/// More would make the size of a small subset a guess.
const MOST_STOOD_FOR: f64 = 16.0;
/// Thinning can lower a small subset's z by about this much, at two and a half deviations.
const DOUBT: f64 = 1.4;

pub struct Counted<'a> {
    /// For each dimension of the space, each row's narrow index.
    pub indices: Vec<Cow<'a, [u8]>>,
    pub marks: Cow<'a, [u8]>,
    pub tallies: [Tally; 256],
    pub weights: Option<&'a Chunked<f64>>,
    /// Which of the table's rows these are, unless they are all of them.
    rows: Option<Vec<u32>>,
}

impl<'a> Counted<'a> {
    pub fn all(space: &'a Space, marks: &'a Marks) -> Self {
        Self {
            indices: space.dimensions.iter().map(|values| Cow::from(&values.narrow)).collect(),
            marks: Cow::from(&marks.of_row),
            tallies: marks.tallies,
            weights: marks.weights,
            rows: None,
        }
    }

    /// Every row with an event, and enough of the others, each standing for those left out.
    pub fn thinned(self) -> Self {
        if self.weights.is_some() || self.marks.len() < FEWEST_THINNED {
            return self;
        }
        // A row is kept if it draws a byte up to its mark's.
        let highest = self.tallies.map(|tally| match tally.sum > 0.0 {
            true => u8::MAX,
            false => (255.0 / (1.0 + ADDED_VARIANCE / tally.extra).min(MOST_STOOD_FOR)) as u8,
        });
        let mut shuffled: Vec<usize> = (0..BLOCK).collect();
        ascending(&mut shuffled, |&at| scatter(at).into());
        let lots: Vec<u8> = shuffled.repeat(2).into_iter().map(|at| at as u8).collect();
        let mut drawn = vec![0; self.marks.len()];
        for block in blocks(drawn.len()) {
            let lots = &lots[(scatter(block.start) * BLOCK as f32) as usize..];
            draw(lots, &self.marks[block.clone()], &highest, &mut drawn[block]);
        }
        let rows = rows_where(&[(&drawn, 1)]);
        let stands_for = |mark: usize| 256.0 / (f64::from(highest[mark]) + 1.0);
        Self {
            indices: self.indices.iter().map(|indices| taken(indices, &rows)).collect(),
            marks: taken(&self.marks, &rows),
            tallies: std::array::from_fn(|mark| self.tallies[mark].weighted(stands_for(mark))),
            weights: None,
            rows: Some(rows),
        }
    }

    /// The z that all rows might give a subset to which these give `z`.
    pub fn at_best(&self, z: f64) -> f64 {
        if self.rows.is_some() { z + DOUBT } else { z }
    }

    /// The tally of each of the dimension's values, however many they are.
    pub fn by_index(&self, dimension: &Dimension) -> Vec<Tally> {
        let (mut tallies, mut indices) = (vec![f32x4::ZERO; dimension.indices()], Vec::new());
        let of_mark = self.tallies.map(packed);
        for block in blocks(self.marks.len()) {
            match &self.rows {
                None => dimension.indices_of(block.clone(), &mut indices),
                Some(rows) => {
                    let rows = rows[block.clone()].iter();
                    indices = rows.map(|&row| dimension.index(row as usize) as u32).collect();
                }
            }
            self.add_block(&indices, block, &of_mark, &mut tallies);
        }
        tallies.into_iter().map(unpacked).collect()
    }

    #[inline(never)]
    fn add_block(
        &self,
        indices: &[u32],
        block: Range<usize>,
        of_mark: &[f32x4; 256],
        tallies: &mut [f32x4],
    ) {
        let rows = indices.iter().zip(&self.marks[block.clone()]);
        for (row, (&index, &mark)) in (block.start..).zip(rows) {
            tallies[index as usize] += self.weighted(of_mark[mark as usize], row);
        }
    }

    /// A row's packed tally, for all the rows that it stands for.
    #[inline(always)]
    pub fn weighted(&self, tally: f32x4, row: usize) -> f32x4 {
        let Some(weights) = self.weights else { return tally };
        let weight = weights.get(row) as f32;
        tally * f32x4::from([weight, weight * weight, weight, weight])
    }
}

pub fn packed(tally: Tally) -> f32x4 {
    f32x4::from([tally.weight, tally.noise, tally.sum, tally.extra].map(|lane| lane as f32))
}

#[inline(always)]
pub fn unpacked(cell: f32x4) -> Tally {
    let [weight, noise, sum, extra] = cell.to_array();
    Tally { weight: weight.into(), noise: noise.into(), sum: sum.into(), extra: extra.into() }
}

#[inline(never)]
fn draw(lots: &[u8], marks: &[u8], highest: &[u8; 256], drawn: &mut [u8]) {
    for ((&lot, &mark), drawn) in lots.iter().zip(marks).zip(drawn) {
        *drawn = u8::from(lot <= highest[mark as usize]);
    }
}

#[inline(never)]
fn taken<'a>(bytes: &[u8], rows: &[u32]) -> Cow<'a, [u8]> {
    rows.iter().map(|&row| bytes[row as usize]).collect()
}
