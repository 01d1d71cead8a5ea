//! Joins the values of a column that have the same effect, so that they are one finding.

use super::refine::with;
use super::{
    Comparison, FEWEST_ROWS, Found, Nominee, PARENT_Z, Search, Target, Timing, least_factor,
};
use crate::analysis::workload::dimensions::{Clause, OTHER};
use crate::analysis::workload::tally::Tally;

/// Values have the same effect when their factors are within this of each other.
const SAME_EFFECT: f64 = 1.4;

impl<T: Target> Search<'_, T> {
    /// The finding with the other values of its columns that have the same effect at the same time.
    pub(super) fn with_siblings(&self, mut found: Found<T::Comparison>) -> Found<T::Comparison> {
        for place in 0..found.clauses.len() {
            let mut clause = found.clauses[place].clone();
            let siblings = self.siblings(&found, place);
            if self.space.dimensions[clause.dimension].is_ranges() {
                let mut indices = clause.indices[0]..clause.indices[clause.indices.len() - 1] + 1;
                indices.start -= (OTHER + 1..indices.start)
                    .rev()
                    .take_while(|index| siblings.contains(index))
                    .count();
                indices.end += (indices.end..).take_while(|index| siblings.contains(index)).count();
                // The highest ranges hold few rows. Unless they are clearly spared, the range is left open.
                let (values, marks) =
                    (self.space.dimensions[clause.dimension], self.target.marks());
                let tallies = marks.by_index(values, &self.parent_rows(&found, place).1);
                let above =
                    tallies[indices.end..].iter().fold(Tally::default(), |sum, &tally| sum + tally);
                if marks.tally(&found.rows).beyond(above, found.effect) < PARENT_Z {
                    indices.end = values.width;
                }
                clause.indices = indices.collect();
            } else {
                clause.indices.extend(siblings);
                clause.indices.sort_unstable();
            }
            if clause != found.clauses[place] {
                let joined = self.check(&Nominee {
                    clauses: with(&found.clauses, clause),
                    effect: found.effect,
                });
                let same_time = |joined: &Found<T::Comparison>| {
                    (joined.onset.is_some(), joined.end.is_some())
                        == (found.onset.is_some(), found.end.is_some())
                };
                found = joined.filter(same_time).unwrap_or(found);
            }
        }
        // A clause that has grown to every value says nothing.
        found.clauses.retain(|clause| {
            !self.space.dimensions[clause.dimension].is_covered_by(&clause.indices)
        });
        found
    }

    fn siblings(&self, found: &Found<T::Comparison>, place: usize) -> Vec<usize> {
        let (clause, effect) = (&found.clauses[place], found.effect);
        let values = &self.space.dimensions[clause.dimension];
        // Few values were tried in a range, and any number in a column of ids.
        let least_z = if values.is_ranges() {
            PARENT_Z
        } else {
            (2.0 * (values.indices() as f64 * 3000.0).ln()).sqrt()
        };
        let parts =
            self.parts(clause.dimension, &self.parent_rows(found, place).1, effect, least_z);
        if parts.iter().all(|(index, _)| clause.indices.contains(index)) {
            return Vec::new();
        }
        let factor_of = |rows: &[u32]| Some(self.target.against_like(rows)?.factor(effect));
        let Some(own) = factor_of(&found.rows) else { return Vec::new() };
        // The further above 1 two factors are, the less their ratio matters.
        let tolerance = SAME_EFFECT.max(own.powf(0.25));
        let is_alike = |factor: f64| {
            factor >= least_factor(effect).min(own.powf(0.7))
                && (values.is_ranges() || (1.0 / tolerance..=tolerance).contains(&(factor / own)))
        };
        let others = parts.into_iter().filter(|(index, rows)| {
            !clause.indices.contains(index) && rows.len() >= FEWEST_ROWS / 2
        });
        others
            .filter(|(_, rows)| factor_of(rows).is_some_and(is_alike))
            .map(|(index, _)| index)
            .filter(|&index| {
                // In a window, a value can share the ranks of one that changed without having changed itself.
                let own = with(&found.clauses, Clause::new(clause.dimension, index));
                let is_window = found.own_past && self.space.timing != Timing::Any;
                !is_window
                    || self.changed_too(found, self.space.rows(&own, self.target.marks()))
                        != Some(false)
            })
            .collect()
    }
}
