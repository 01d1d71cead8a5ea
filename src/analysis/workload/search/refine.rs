//! Better descriptions of a cause: a condition fewer, one more, or more values of a column.

use super::{
    Comparison, FEWEST_ROWS, Found, Nominee, PARENT_Z, Search, Target, Timing, least_factor,
};
use crate::analysis::workload::dimensions::{Clause, Dimension, OTHER};
use crate::analysis::workload::spread_rows;
use crate::analysis::workload::tally::{Effect, Tally};
use crate::stats::ranking::{ascending, descending};
use crate::table::Meaning;

/// A part holds a cause when the rest shows less than this share of its effect.
const LEFT_OVER: f64 = 0.25;
/// The most values that narrow a cause down, and the most that are joined to one.
const MOST_NARROWING: usize = 8;
const MOST_SIBLINGS: usize = 24;
/// Values have the same effect when their factors are within this of each other.
const SAME_EFFECT: f64 = 1.4;
/// Two descriptions name the same rows when each covers this share of the other. The plainer one
/// takes over if it is this much more plausible; between equals, the evidence decides.
const SAME_ROWS: f64 = 0.8;
const PLAINER: f64 = 1.1;
/// A kind of request that suffers this many times as much as the rest of a cause is its own finding.
const MUCH_WORSE: f64 = 2.5;

/// How far the rows' level lies above their like's.
fn excess(tally: Tally, effect: Effect) -> f64 {
    let (signal, base) = tally.signal(effect);
    let usual = f64::from(matches!(effect, Effect::Tail | Effect::Rate));
    if base > 0.0 { signal / base - usual } else { 0.0 }
}

fn with(clauses: &[Clause], added: Clause) -> Vec<Clause> {
    let mut clauses: Vec<Clause> =
        clauses.iter().filter(|clause| clause.dimension != added.dimension).cloned().collect();
    clauses.push(added);
    ascending(&mut clauses, |clause| clause.dimension as f64);
    clauses
}

/// The value that nearly all of the rows have, if there is one, and its share of them.
fn prevailing(values: &Dimension, rows: &[u32]) -> Option<(usize, f64)> {
    let mut indices: Vec<usize> =
        spread_rows(rows.len(), 200).map(|at| values.index(rows[at] as usize)).collect();
    indices.sort_unstable();
    let index = *indices.get(indices.len() / 2)?;
    let share =
        indices.iter().filter(|&&other| other == index).count() as f64 / indices.len() as f64;
    (share >= SAME_ROWS).then_some((index, share))
}

impl<T: Target> Search<'_, T> {
    pub(super) fn better_than(&self, found: &Found<T::Comparison>) -> Option<Nominee> {
        let clauses = self
            .renamed(found)
            .or_else(|| self.tightened(found))
            .or_else(|| self.without_needless(found))
            .or_else(|| self.narrowed(found))
            .or_else(|| self.worst_kind(found))?;
        Some(Nominee { clauses, effect: found.effect })
    }

    /// One plainer condition that names nearly the same rows, such as the client behind a burst.
    fn renamed(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let plausibility = |clauses: &[Clause]| self.space.plausibility(clauses, found.effect);
        let names = self.space.dimensions.iter().enumerate().filter_map(|(dimension, values)| {
            let (index, share) = prevailing(values, &found.rows)?;
            let is_same =
                share * found.rows.len() as f64 >= SAME_ROWS * f64::from(*values.sizes.get(index)?);
            (is_same
                && !self.space.is_kind(values)
                && self.space.admits(dimension, index, found.effect))
            .then(|| vec![Clause::new(dimension, index)])
        });
        let best = names.max_by(|a, b| plausibility(a).total_cmp(&plausibility(b)))?;
        (plausibility(&best) > PLAINER * plausibility(&found.clauses)).then_some(best)
    }

    /// The kind of request in place of a vaguer column, such as a part of the URL, where nearly all
    /// the rows are of that kind.
    fn tightened(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let dimensions = &self.space.dimensions;
        let kind = (0..dimensions.len()).find(|&dimension| self.space.is_main_kind(dimension))?;
        let (vague, others): (Vec<Clause>, Vec<Clause>) =
            found.clauses.iter().cloned().partition(|clause| {
                let values = dimensions[clause.dimension];
                values.meaning() == Meaning::Kind && values.is_derived() && clause.dimension != kind
            });
        let (index, _) = prevailing(dimensions[kind], &found.rows)?;
        (!vague.is_empty() && index != OTHER).then(|| with(&others, Clause::new(kind, index)))
    }

    /// The rows that meet all but one of the clauses, in the time of the finding.
    fn parent_rows(&self, found: &Found<T::Comparison>, dropped: usize) -> (Vec<Clause>, Vec<u32>) {
        let mut clauses = found.clauses.clone();
        clauses.remove(dropped);
        let mut rows = self.space.rows(&clauses, self.target.marks());
        let time = self.space.timing.rows_of(found.onset, found.end, self.space.table.rows);
        rows.retain(|&row| time.contains(&(row as usize)));
        (clauses, rows)
    }

    /// The clauses less one, where the rest of that parent shows the same effect at the same time.
    fn without_needless(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let (marks, effect) = (self.target.marks(), found.effect);
        // With a drift, what all rows share is not a matter for the search.
        let has_parents = found.clauses.len()
            > usize::from(effect != Effect::Rate && self.space.timing == Timing::Any);
        let parents = (0..found.clauses.len()).filter(|_| has_parents).filter_map(|dropped| {
            let (clauses, rows) = self.parent_rows(found, dropped);
            let own = marks.tally(&found.rows);
            let z = own.beyond(marks.tally(&rows) - own, effect);
            if z < PARENT_Z {
                return Some((z, clauses));
            }
            // A new version looks guilty if its route became slow for all versions at about that time.
            let is_whole = self.space.timing == Timing::Any && found.onset.or(found.end).is_none();
            let parent =
                is_whole.then(|| self.check(&Nominee { clauses: clauses.clone(), effect }))??;
            let time = self.space.timing.rows_of(parent.onset, parent.end, self.space.table.rows);
            let own = marks.tally(
                &found
                    .rows
                    .iter()
                    .copied()
                    .filter(|&row| time.contains(&(row as usize)))
                    .collect::<Vec<_>>(),
            );
            let z = own.beyond(marks.tally(&parent.rows) - own, effect);
            (z < PARENT_Z && parent.z > found.z).then_some((z, clauses))
        });
        parents.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, clauses)| clauses)
    }

    /// The clauses with one more, where a few values of another column hold all of the effect.
    fn narrowed(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let (effect, all) = (found.effect, self.target.marks().tally(&found.rows));
        let parts = crate::parallel::map(self.space.further(&found.clauses), |dimension| {
            let tallies =
                self.target.marks().by_index(self.space.dimensions[dimension], &found.rows);
            let affected = |index: &usize| {
                let tally = tallies[*index];
                self.space.admits(dimension, *index, effect)
                    && tally.strength(effect) >= PARENT_Z
                    && excess(tally, effect) >= excess(all, effect) / 2.0
            };
            let indices: Vec<usize> = (0..tallies.len()).filter(affected).collect();
            let part = indices.iter().fold(Tally::default(), |sum, &index| sum + tallies[index]);
            let is_range = !self.space.dimensions[dimension].is_ranges()
                || indices.windows(2).all(|pair| pair[0] + 1 == pair[1]);
            let holds_all = excess(all - part, effect) < LEFT_OVER * excess(part, effect)
                && part.weight < 0.85 * all.weight;
            let merit = part.strength(effect) * 0.98f64.powi(indices.len() as i32);
            let clause = Clause { dimension, indices };
            (is_range
                && holds_all
                && clause.indices.len() <= MOST_NARROWING
                && part.beyond(all - part, effect) >= self.limit)
                .then(|| {
                    (merit * self.space.plausibility(std::slice::from_ref(&clause), effect), clause)
                })
        });
        let (_, best) = parts.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(with(&found.clauses, best))
    }

    /// Once a cause is explained away, a kind of request inside it has no like left. So one that
    /// suffers far more than the others is taken out first.
    fn worst_kind(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let kind = self
            .space
            .further(&found.clauses)
            .into_iter()
            .find(|&dimension| self.space.is_main_kind(dimension))?;
        let factor = found.comparison.factor(found.effect);
        let parts = self.parts(kind, &found.rows, found.effect, self.limit).into_iter();
        let factors = parts.filter_map(|(index, rows)| {
            Some((self.target.against_like(&rows)?.factor(found.effect), index))
        });
        let worst =
            factors.filter(|_| found.effect == Effect::Higher).max_by(|a, b| a.0.total_cmp(&b.0));
        worst
            .filter(|(worst, _)| *worst >= MUCH_WORSE * factor)
            .map(|(_, index)| with(&found.clauses, Clause::new(kind, index)))
    }

    /// The values of a dimension that show the effect among `rows`, each with its rows.
    fn parts(
        &self,
        dimension: usize,
        rows: &[u32],
        effect: Effect,
        least_z: f64,
    ) -> Vec<(usize, Vec<u32>)> {
        let values = &self.space.dimensions[dimension];
        let tallies = self.target.marks().by_index(values, rows);
        let mut strong: Vec<usize> = (0..tallies.len())
            .filter(|&index| {
                self.space.admits(dimension, index, effect)
                    && tallies[index].strength(effect) >= least_z
            })
            .collect();
        descending(&mut strong, |&index| tallies[index].strength(effect));
        strong.truncate(MOST_SIBLINGS);
        let (mut place, mut parts) = (vec![usize::MAX; tallies.len()], Vec::new());
        for index in strong {
            place[index] = parts.len();
            parts.push((index, Vec::new()));
        }
        for &row in rows {
            if let Some((_, rows)) = parts.get_mut(place[values.index(row as usize)]) {
                rows.push(row);
            }
        }
        parts
    }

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
            .collect()
    }
}
