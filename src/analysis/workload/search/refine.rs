//! Better descriptions of a cause: a plainer one, a condition fewer, or one more.

use super::{Comparison, Found, Nominee, PARENT_Z, Search, Target, Timing};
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

/// Whether a part has nearly all of the events in few of the rows.
fn holds_the_events(part: Tally, all: Tally) -> bool {
    part.sum >= SAME_ROWS * all.sum && part.weight < (1.0 - SAME_ROWS) * all.weight
}

pub(super) fn with(clauses: &[Clause], added: Clause) -> Vec<Clause> {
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
            .or_else(|| self.narrowed(found, &found.rows, found.effect))
            .or_else(|| self.narrowed_before(found))
            .or_else(|| self.failing_kind(found))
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
        // A name that needs no time is plainer by that alone.
        let margin = if found.onset.and(found.end).is_some() && !found.clauses.is_empty() {
            1.0
        } else {
            PLAINER
        };
        (plausibility(&best) > margin * plausibility(&found.clauses)).then_some(best)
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
    pub(super) fn parent_rows(
        &self,
        found: &Found<T::Comparison>,
        dropped: usize,
    ) -> (Vec<Clause>, Vec<u32>) {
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
            let (own, all) = (marks.tally(&found.rows), marks.tally(&rows));
            // Where the rest has hardly any events, and none are expected of it, no z could tell.
            if effect == Effect::Rate && found.own_past && holds_the_events(own, all) {
                return None;
            }
            let z = own.beyond(all - own, effect);
            if z < PARENT_Z && self.alone_recovered(found, &clauses, dropped) {
                return None;
            }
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

    /// The clauses with one more, where a few values of another column hold all of the effect in `rows`.
    fn narrowed(
        &self,
        found: &Found<T::Comparison>,
        rows: &[u32],
        effect: Effect,
    ) -> Option<Vec<Clause>> {
        let all = self.target.marks().tally(rows);
        let parts = crate::parallel::map(self.space.further(&found.clauses), |dimension| {
            let tallies = self.target.marks().by_index(self.space.dimensions[dimension], rows);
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
        (!self.rest_changed_too(found, &found.clauses, &best)).then(|| with(&found.clauses, best))
    }

    /// The same among the rows before a window: what has recovered stood out then, and not now.
    fn narrowed_before(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        self.narrowed(found, &self.rows_before(found, &found.clauses)?, found.effect.opposite()?)
    }

    /// The one kind of request that has nearly all of a finding's events, in few of its rows.
    fn failing_kind(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let kind = self.free_main_kind(found).filter(|_| found.effect == Effect::Rate)?;
        let marks = self.target.marks();
        let (all, parts) =
            (marks.tally(&found.rows), marks.by_index(self.space.dimensions[kind], &found.rows));
        let index = parts
            .iter()
            .position(|&part| holds_the_events(part, all))
            .filter(|&index| index != OTHER)?;
        Some(with(&found.clauses, Clause::new(kind, index)))
    }

    /// The dimension of the kinds, if one more clause could be on it.
    fn free_main_kind(&self, found: &Found<T::Comparison>) -> Option<usize> {
        self.space
            .further(&found.clauses)
            .into_iter()
            .find(|&dimension| self.space.is_main_kind(dimension))
    }

    /// Once a cause is explained away, a kind of request inside it has no like left. So one that
    /// suffers far more than the others is taken out first.
    fn worst_kind(&self, found: &Found<T::Comparison>) -> Option<Vec<Clause>> {
        let kind = self.free_main_kind(found)?;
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
    pub(super) fn parts(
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
}
