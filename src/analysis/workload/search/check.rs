//! A nominee against its own rows: whether the effect is there, when, and how large.

use super::{
    Comparison, FEWEST_ROWS, Found, LEAST_STEADY_Z, Nominee, PARENT_Z, Search, Target, Timing,
    least_factor,
};
use crate::analysis::workload::dimensions::Clause;
use crate::analysis::workload::episode::{Course, Episode, is_drastic};
use crate::analysis::workload::tally::Effect;
use crate::table::Meaning;

/// The z that narrows a subset to an episode, before and after allowing for bursts, and how much
/// stronger the effect must then be.
const ONSET_Z: f64 = 5.0;
const STEADY_ONSET_Z: f64 = 4.0;
const ONSET_FACTOR: f64 = 1.5;
/// An effect is slight from this power of the least factor that is reported.
const SLIGHT: f64 = 0.4;

impl<T: Target> Search<'_, T> {
    /// The nominee as a finding, if its own rows bear it out. A slight but certain effect passes too,
    /// since its parts would otherwise be blamed for it.
    pub(super) fn check(
        &self,
        Nominee { clauses, effect }: &Nominee,
    ) -> Option<Found<T::Comparison>> {
        let rows = self.space.rows(clauses, self.target.marks());
        let course =
            Course::new(rows.len(), |positions| self.target.marks().tally(&rows[positions]));
        let check =
            |effect| Check { search: self, clauses, effect, rows: &rows, course: &course }.run();
        let is_clear = |found: &Found<T::Comparison>| {
            found.comparison.factor(found.effect) >= least_factor(found.effect)
        };
        let found = match effect {
            Effect::Higher | Effect::Tail => match check(Effect::Higher) {
                Some(found) if is_clear(&found) => Some(found),
                slight => check(Effect::Tail).filter(is_clear).or(slight),
            },
            _ => check(*effect),
        };
        found.filter(|found| {
            found.comparison.factor(found.effect) >= least_factor(found.effect).powf(SLIGHT)
                && (self.space.timing != Timing::Any || self.target.outlasts_bursts(found, &rows))
        })
    }

    /// A look at all rows in time that spares listing them, where no stretch stands out.
    pub(super) fn all_rows_may_change(&self, effect: Effect) -> bool {
        let course =
            || Course::new(self.space.table.rows, |rows| self.target.marks().tally_between(rows));
        self.space.timing != Timing::Any
            || course().episode(effect).is_some_and(|episode| episode.z >= ONSET_Z)
    }
}

struct Check<'a, T> {
    search: &'a Search<'a, T>,
    clauses: &'a [Clause],
    effect: Effect,
    rows: &'a [u32],
    course: &'a Course,
}

impl<T: Target> Check<'_, T> {
    fn run(&self) -> Option<Found<T::Comparison>> {
        let Some((episode, against_past)) = self.episode() else { return self.throughout() };
        // What happens once is not a matter of the hour or the weekday.
        let Search { space, target, limit, .. } = self.search;
        if self
            .clauses
            .iter()
            .any(|clause| space.dimensions[clause.dimension].meaning() == Meaning::Calendar)
        {
            return None;
        }
        let (effect, during) = (self.effect, &self.rows[episode.positions.clone()]);
        let strength = episode.inside.strength(effect);
        let own_past =
            matches!(space.timing, Timing::Window(_)) || target.against_like(self.rows).is_none();
        let (z, comparison) = if own_past {
            // Many stretches of time were tried, so the limit is higher; and all rows may have changed as much.
            let is_own = || {
                space.timing != Timing::Any
                    || target
                        .against_like(during)
                        .is_some_and(|like| like.factor(effect) >= least_factor(effect))
            };
            (episode.z >= limit + space.timing.surcharge() && is_own())
                .then_some((strength.max(0.8 * episode.z), against_past))?
        } else {
            let against_like = target.against_like(during)?;
            // Most of the effect is there at other times too.
            if against_past.factor(effect) < against_like.factor(effect).sqrt()
                && let Some(found) = self.throughout()
            {
                return Some(found);
            }
            (strength >= *limit).then_some((strength, against_like))?
        };
        let onset = (episode.positions.start > 0).then_some(during[0] as usize);
        let end =
            (episode.positions.end < self.rows.len()).then_some(during[during.len() - 1] as usize);
        Some(Found { onset, end, own_past, ..self.found(during, z, comparison) })
    }

    fn found(&self, rows: &[u32], z: f64, comparison: T::Comparison) -> Found<T::Comparison> {
        Found {
            clauses: self.clauses.to_vec(),
            effect: self.effect,
            rows: rows.to_vec(),
            onset: None,
            end: None,
            own_past: false,
            z,
            comparison,
        }
    }

    /// All the rows against their like.
    fn throughout(&self) -> Option<Found<T::Comparison>> {
        let (effect, timing, limit) = (self.effect, self.search.space.timing, self.search.limit);
        // In a window, only a subset that is new there can be set against its like.
        if let Timing::Window(start) = timing
            && self.position(start) >= FEWEST_ROWS.min(self.rows.len() / 2)
        {
            return None;
        }
        let z = Some(self.course.total().strength(effect)).filter(|z| *z >= limit)?;
        let comparison = self.search.target.against_like(self.rows)?;
        let is_steady = match effect {
            _ if timing == Timing::Unordered => true,
            // A few pauses make a long tail, so a tail must be steadier than a shift.
            Effect::Tail => self.course.steady_strength(effect) >= limit,
            _ => {
                is_drastic(z, comparison.factor(effect))
                    || self.course.steady_strength(effect) >= LEAST_STEADY_Z
            }
        };
        is_steady.then(|| self.found(self.rows, z, comparison))
    }

    fn position(&self, row: usize) -> usize {
        self.rows.partition_point(|&own| (own as usize) < row)
    }

    /// The time in which the rows show the effect clearly more than their own other rows do.
    fn episode(&self) -> Option<(Episode, T::Comparison)> {
        let (effect, rows) = (self.effect, self.rows);
        let (episode, least_z, least) = match self.search.space.timing {
            Timing::Any if effect != Effect::Lower => {
                (self.course.episode(effect)?, ONSET_Z, ONSET_FACTOR)
            }
            Timing::Window(start) => (
                self.course.from(self.position(start), effect)?,
                PARENT_Z,
                least_factor(effect).powf(SLIGHT),
            ),
            _ => return None,
        };
        if episode.z < least_z {
            return None;
        }
        let others = [&rows[..episode.positions.start], &rows[episode.positions.end..]];
        let comparison = self.search.target.against(&rows[episode.positions.clone()], &others)?;
        let factor = comparison.factor(effect);
        let least_steady = if effect == Effect::Tail { self.search.limit } else { STEADY_ONSET_Z };
        (factor >= least && episode.is_steady(least_steady, factor))
            .then_some((episode, comparison))
    }
}
