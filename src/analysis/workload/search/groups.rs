//! Rows that are alike: at first those of one kind, and then those that also share the causes found.

use crate::analysis::workload::kinds::Kinds;
use crate::analysis::workload::measure::{LEFT_OUT, Measure};

/// The group of rows that take no part.
pub const IDLE: u16 = 0;
/// Bounds the memory of the groups' histograms. Rows that would need more groups take no further part.
const MOST_GROUPS: usize = 6000;

/// Something for each group, if that had any rows.
pub struct Gathered<T>(pub Vec<Option<T>>);

impl<T> Gathered<T> {
    pub fn present(self) -> impl Iterator<Item = (usize, T)> {
        self.0.into_iter().enumerate().filter_map(|(group, value)| Some((group, value?)))
    }
}

pub struct Groups {
    pub of_row: Vec<u16>,
    /// The group that each was split from.
    pub parents: Vec<u16>,
}

impl Groups {
    /// One group for each of the kinds.
    pub fn new(kinds: &Kinds) -> Self {
        let of_row = kinds.of_row.iter().map(|kind| kind + 1).collect();
        Self { of_row, parents: vec![IDLE; kinds.count() + 1] }
    }

    /// With only the rows that have a level taking part.
    pub fn measured(mut self, measure: &Measure) -> Self {
        for (group, &level) in self.of_row.iter_mut().zip(&measure.levels) {
            *group = if level == LEFT_OUT { IDLE } else { *group };
        }
        self
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    /// Moves each row to a new group, one for each old group and key.
    pub fn split(&mut self, rows: impl Iterator<Item = (usize, u8)>) {
        let mut new_groups = vec![Vec::new(); self.count()];
        for (row, key) in rows {
            let (group, key) = (self.of_row[row], key as usize);
            let of_key: &mut Vec<Option<u16>> = &mut new_groups[group as usize];
            of_key.resize(of_key.len().max(key + 1), None);
            self.of_row[row] = *of_key[key].get_or_insert_with(|| {
                if group == IDLE || self.parents.len() >= MOST_GROUPS {
                    return IDLE;
                }
                self.parents.push(group);
                self.parents.len() as u16 - 1
            });
        }
    }

    pub fn gather<T>(
        &self,
        rows: &[&[u32]],
        empty: impl Fn() -> T,
        mut add: impl FnMut(&mut T, usize),
    ) -> Gathered<T> {
        let mut gathered: Vec<Option<T>> = (0..self.count()).map(|_| None).collect();
        for row in rows
            .iter()
            .copied()
            .flatten()
            .map(|&row| row as usize)
            .filter(|&row| self.of_row[row] != IDLE)
        {
            add(gathered[self.of_row[row] as usize].get_or_insert_with(&empty), row);
        }
        Gathered(gathered)
    }
}
