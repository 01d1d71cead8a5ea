//! Each row's tally, in one byte.

use crate::analysis::workload::dimensions::Dimension;
use crate::analysis::workload::tally::Tally;
use crate::table::{Chunked, Table};

/// The mark of a row that takes no part. Its tally is empty.
pub const UNMARKED: u8 = 0;

pub struct Marks<'a> {
    pub(super) of_row: Vec<u8>,
    pub(super) tallies: [Tally; 256],
    pub(super) weights: Option<&'a Chunked<f64>>,
}

impl<'a> Marks<'a> {
    pub(super) fn new(table: &'a Table, tally: impl Fn(u8) -> Tally) -> Self {
        let tallies = std::array::from_fn(|mark| {
            if mark == UNMARKED as usize { Tally::default() } else { tally(mark as u8) }
        });
        Self { of_row: vec![UNMARKED; table.rows], tallies, weights: table.weights.as_ref() }
    }

    #[inline]
    pub(super) fn takes_part(&self, row: usize) -> bool {
        self.of_row[row] != UNMARKED
    }

    #[inline(always)]
    fn of(&self, row: usize) -> Tally {
        let tally = self.tallies[self.of_row[row] as usize];
        self.weights.map_or(tally, |weights| tally.weighted(weights.get(row)))
    }

    pub(super) fn tally(&self, rows: &[u32]) -> Tally {
        self.sum(rows.iter().map(|&row| row as usize))
    }

    pub(super) fn tally_between(&self, rows: std::ops::Range<usize>) -> Tally {
        self.sum(rows)
    }

    #[inline(never)]
    fn sum(&self, rows: impl Iterator<Item = usize>) -> Tally {
        let none = Tally::default();
        match self.weights {
            None => rows.fold(none, |sum, row| sum + self.tallies[self.of_row[row] as usize]),
            Some(_) => rows.fold(none, |sum, row| sum + self.of(row)),
        }
    }

    /// The tally of each of the dimension's values among `rows`.
    #[inline(never)]
    pub(super) fn by_index(&self, dimension: &Dimension, rows: &[u32]) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); dimension.indices()];
        rows.iter()
            .for_each(|&row| tallies[dimension.index(row as usize)] += self.of(row as usize));
        tallies
    }
}
