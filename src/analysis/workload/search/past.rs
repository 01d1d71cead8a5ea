//! What a subset's rows at other times say about its description.

use super::{Comparison, FEWEST_ROWS, Found, Search, Target, Timing, least_factor};
use crate::analysis::workload::dimensions::Clause;

impl<T: Target> Search<'_, T> {
    /// Whether the subset stood out from its `parent` before the window, and the rest of that did not change.
    pub(super) fn alone_recovered(
        &self,
        found: &Found<T::Comparison>,
        parent: &[Clause],
        dropped: usize,
    ) -> bool {
        let before = |clauses| Some(self.target.marks().tally(&self.rows_before(found, clauses)?));
        let stood_out = before(&found.clauses).zip(before(parent)).zip(found.effect.opposite());
        stood_out
            .is_some_and(|((own, all), opposite)| own.beyond(all - own, opposite) >= self.limit)
            && !self.rest_changed_too(found, parent, &found.clauses[dropped])
    }

    /// The rows with the clauses before the window, if the finding is set against that time.
    pub(super) fn rows_before(
        &self,
        found: &Found<T::Comparison>,
        clauses: &[Clause],
    ) -> Option<Vec<u32>> {
        let (Timing::Window(start), true) = (self.space.timing, found.own_past) else {
            return None;
        };
        let mut rows = self.space.rows(clauses, self.target.marks());
        rows.retain(|&row| (row as usize) < start);
        Some(rows)
    }

    /// Whether the parent's rows without the clause also differ from their own past. Ranks cannot tell: where a
    /// change lasts for most of the log, the changed rows are their own like.
    pub(super) fn rest_changed_too(
        &self,
        found: &Found<T::Comparison>,
        parent: &[Clause],
        clause: &Clause,
    ) -> bool {
        if !found.own_past {
            return false;
        }
        let values = self.space.dimensions[clause.dimension];
        let passes = values.passing(&clause.indices);
        let mut rest = self.space.rows(parent, self.target.marks());
        rest.retain(|&row| !passes[values.index(row as usize)]);
        self.changed_too(found, rest) == Some(true)
    }

    /// Whether other rows changed when the finding's did. `None` where too few of them can tell.
    pub(super) fn changed_too(&self, found: &Found<T::Comparison>, rows: Vec<u32>) -> Option<bool> {
        let time = self.space.timing.rows_of(found.onset, found.end, self.space.table.rows);
        let (during, otherwise): (Vec<u32>, Vec<u32>) =
            rows.into_iter().partition(|&row| time.contains(&(row as usize)));
        let least = found.comparison.factor(found.effect).sqrt().max(least_factor(found.effect));
        let change =
            self.target.against(&during, &[&otherwise]).filter(|_| during.len() >= FEWEST_ROWS)?;
        Some(change.factor(found.effect) >= least)
    }
}
