//! The search for subsets that differ from their like, one cause at a time.
//!
//! [`cubes`] counts every subset and nominates those that beat their parents. Each nominee is then
//! checked on its own rows, strongest first. An accepted one is explained away: its rows are from then
//! on compared only with each other, so that its echoes and proxies show nothing.

mod cubes;
mod drift;
mod groups;
pub mod levels;
mod marks;
pub mod rates;
mod refine;
mod space;

pub use marks::Marks;
pub use space::{Space, Timing};

use super::dimensions::Clause;
use super::episode::{Course, Episode};
use super::tally::Effect;
use crate::table::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

/// The fewest rows in a subset.
pub const FEWEST_ROWS: usize = 20;
/// Evidence must keep this z when a burst of rows counts as less than its rows.
pub const LEAST_STEADY_Z: f64 = 3.0;
/// Anything shorter, in milliseconds, is a passing blip.
pub const SHORTEST_EPISODE: i64 = 10 * Timestamp::SECOND;
/// A subset must differ from the rest of each parent by this z.
const PARENT_Z: f64 = 3.5;
/// The chance of any false nominee in a search.
const ALPHA: f64 = 0.01;
/// The z that narrows a subset to an episode, and how much stronger the effect must then be.
const ONSET_Z: f64 = 5.0;
const STEADY_ONSET_Z: f64 = 4.0;
const ONSET_FACTOR: f64 = 1.5;
/// Bounds on the work, whatever the log holds.
const MOST_ROUNDS: usize = 4;
const MOST_CHECKS: usize = 300;
const MOST_EXPLAINED: usize = 30;
const MOST_EPISODES: usize = 3;
/// Explaining fewer rows than this share away cannot uncover anything, so the search is not repeated.
const MASKING_SHARE: f64 = 0.005;

/// What subsets can differ in.
pub trait Target: Sync {
    type Comparison: Comparison;
    const EFFECTS: &'static [Effect];

    fn marks(&self) -> &Marks<'_>;
    /// `None` where most of the rows have no like.
    fn against_like(&self, rows: &[u32]) -> Option<Self::Comparison>;
    /// The same against given rows, whatever happened to all rows at their times.
    fn against(&self, rows: &[u32], others: &[&[u32]]) -> Option<Self::Comparison>;
    /// Sets the rows apart from their like, and compares them with it once more.
    fn explain_away(&mut self, rows: &[u32]) -> Option<Self::Comparison>;
    /// Keeps rows with different keys apart from now on.
    fn keep_apart(&mut self, keys: &[u8]);
}

pub trait Comparison: Sync {
    /// How many times as strong the effect is as in the like: above 1 where it is there.
    fn factor(&self, effect: Effect) -> f64;
}

/// The factor from which an effect is worth a sentence.
pub fn least_factor(effect: Effect) -> f64 {
    match effect {
        Effect::Higher | Effect::Lower => 1.25,
        Effect::Tail | Effect::Rate => 1.5,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Nominee {
    clauses: Vec<Clause>,
    effect: Effect,
}

pub struct Found<C> {
    pub clauses: Vec<Clause>,
    pub effect: Effect,
    /// The rows that show the effect.
    pub rows: Vec<u32>,
    /// The first of them, if the subset has earlier rows; the last, if it has later ones.
    pub onset: Option<usize>,
    pub end: Option<usize>,
    /// Whether the rows are set against the subset's own rows at other times.
    pub own_past: bool,
    pub z: f64,
    pub comparison: C,
}

/// How much was searched.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub subsets: usize,
}

impl Effort {
    /// The z that noise reaches with chance [`ALPHA`] in this many subsets.
    pub fn limit(self) -> f64 {
        (2.0 * (self.subsets.max(100) as f64 / ALPHA).ln()).sqrt()
    }

    /// The p-value of a z, corrected for the number of subsets (Bonferroni).
    pub fn p_value(self, z: f64) -> f64 {
        (crate::stats::distributions::normal_p_value(z) * self.subsets.max(1) as f64).min(1.0)
    }
}

struct Search<'a, T> {
    space: &'a Space<'a>,
    target: &'a mut T,
    limit: f64,
    /// Each nominee's priority when it was last checked.
    queue: BTreeMap<Nominee, f64>,
    refined: BTreeSet<Nominee>,
    explained: Vec<Vec<Clause>>,
    checks: usize,
}

/// Calls `report` with each cause, strongest first.
pub fn search<T: Target>(
    space: &Space,
    target: &mut T,
    mut report: impl FnMut(Found<T::Comparison>, Effort),
) -> Effort {
    let (queue, refined, explained) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    let mut search = Search { space, target, limit: 0.0, queue, refined, explained, checks: 0 };
    let (plan, mut effort) = (cubes::plan(space), Effort::default());
    for _ in 0..MOST_ROUNDS {
        let (nominees, subsets) = cubes::nominate(space, &plan, search.target.marks(), T::EFFECTS);
        effort.subsets = effort.subsets.max(subsets);
        search.limit = effort.limit();
        nominees
            .into_iter()
            .filter(|(_, z)| *z >= effort.limit())
            .for_each(|(nominee, z)| search.enqueue(nominee, z));
        if T::EFFECTS == [Effect::Rate] {
            // A short outage is lost in a period's sums, so all rows are always looked at in detail.
            search.enqueue(Nominee { clauses: Vec::new(), effect: Effect::Rate }, f64::MAX);
        }
        let mut rows_explained = 0;
        while let Some(found) = search.next_cause() {
            rows_explained += found.rows.len();
            if found.comparison.factor(found.effect) >= least_factor(found.effect) {
                report(found, effort);
            }
        }
        if search.is_spent() || (rows_explained as f64) < MASKING_SHARE * space.table.rows as f64 {
            break;
        }
    }
    effort
}

impl<T: Target> Search<'_, T> {
    fn is_spent(&self) -> bool {
        self.checks >= MOST_CHECKS || self.explained.len() >= MOST_EXPLAINED
    }

    fn enqueue(&mut self, nominee: Nominee, z: f64) {
        let priority = z * self.space.plausibility(&nominee.clauses, nominee.effect);
        let known = self.queue.entry(nominee).or_insert(priority);
        *known = known.max(priority);
    }

    fn strongest(&self) -> Option<(Nominee, f64)> {
        self.queue
            .iter()
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map(|(nominee, priority)| (nominee.clone(), *priority))
    }

    fn next_cause(&mut self) -> Option<Found<T::Comparison>> {
        while let Some((nominee, _)) = self.strongest().filter(|_| !self.is_spent()) {
            self.queue.remove(&nominee);
            self.checks += 1;
            let Some(found) = self.check(&nominee) else { continue };
            let priority = found.z * self.space.plausibility(&nominee.clauses, nominee.effect);
            if self.strongest().is_some_and(|(_, next)| next > priority) {
                self.queue.insert(nominee, priority);
                continue;
            }
            if self.refined.insert(nominee.clone())
                && let Some(better) = self.better_than(&found)
            {
                // The better description goes first. If it holds, it leaves nothing for this one.
                self.queue.insert(nominee, priority);
                match self.check(&better).map(|found| self.simplest(found)) {
                    Some(found) => return Some(self.accept(found)),
                    None => continue,
                }
            }
            return Some(self.accept(found));
        }
        None
    }

    /// Follows better descriptions for as long as they hold.
    fn simplest(&mut self, mut found: Found<T::Comparison>) -> Found<T::Comparison> {
        while self.refined.insert(Nominee { clauses: found.clauses.clone(), effect: found.effect })
            && let Some(better) = self.better_than(&found).and_then(|better| self.check(&better))
        {
            found = better;
        }
        found
    }

    fn accept(&mut self, found: Found<T::Comparison>) -> Found<T::Comparison> {
        let mut found = self.with_siblings(found);
        let again = self.target.explain_away(&found.rows);
        if let Some(comparison) = again.filter(|_| !found.own_past) {
            found.comparison = comparison;
        }
        // A smooth dependence on a number is one finding, and not one for each range.
        if let [only] = &found.clauses[..]
            && self.space.dimensions[only.dimension].is_ranges()
        {
            self.target.keep_apart(&self.space.dimensions[only.dimension].narrow);
        }
        self.explained.push(found.clauses.clone());
        let times = self.explained.iter().filter(|clauses| **clauses == found.clauses).count();
        if found.onset.or(found.end).is_some() && times < MOST_EPISODES {
            self.enqueue(Nominee { clauses: found.clauses.clone(), effect: found.effect }, found.z);
        }
        found
    }

    /// The nominee as a finding, if its own rows bear it out. A slight but certain effect passes too,
    /// since its parts would otherwise be blamed for it.
    fn check(&self, Nominee { clauses, effect }: &Nominee) -> Option<Found<T::Comparison>> {
        let rows = self.space.rows(clauses, self.target.marks());
        let course =
            Course::new(rows.len(), |positions| self.target.marks().tally(&rows[positions]));
        let check = |effect| self.check_rows(clauses, effect, &rows, &course);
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
            found.comparison.factor(found.effect) >= least_factor(found.effect).powf(0.4)
        })
    }

    fn check_rows(
        &self,
        clauses: &[Clause],
        effect: Effect,
        rows: &[u32],
        course: &Course,
    ) -> Option<Found<T::Comparison>> {
        let found = |rows: &[u32], z, comparison| Found {
            clauses: clauses.to_vec(),
            effect,
            rows: rows.to_vec(),
            onset: None,
            end: None,
            own_past: false,
            z,
            comparison,
        };
        if let Some((episode, against_past)) = self.episode(effect, rows, course) {
            let (during, strength) =
                (&rows[episode.positions.clone()], episode.inside.strength(effect));
            let own_past = matches!(self.space.timing, Timing::Window(_))
                || self.target.against_like(rows).is_none();
            let (z, comparison) = match own_past {
                // Many stretches of time were tried, so the limit is higher.
                true if episode.z >= self.limit + self.space.timing.surcharge()
                    && self.is_beyond_drift(during, effect) =>
                {
                    (strength.max(0.8 * episode.z), against_past)
                }
                false if strength >= self.limit => (strength, self.target.against_like(during)?),
                _ => return None,
            };
            let onset = (episode.positions.start > 0).then_some(during[0] as usize);
            let end =
                (episode.positions.end < rows.len()).then_some(during[during.len() - 1] as usize);
            return Some(Found { onset, end, own_past, ..found(during, z, comparison) });
        }
        // In a window, only a subset that is new there can be set against its like.
        if let Timing::Window(start) = self.space.timing
            && rows.partition_point(|&row| (row as usize) < start)
                >= FEWEST_ROWS.min(rows.len() / 2)
        {
            return None;
        }
        let z = course.total().strength(effect);
        // A few pauses make a long tail, so a tail must be steadier than a shift.
        let least_steady = if effect == Effect::Tail { self.limit } else { LEAST_STEADY_Z };
        let is_steady = || {
            self.space.timing == Timing::Unordered || course.steady_strength(effect) >= least_steady
        };
        if z < self.limit || !is_steady() {
            return None;
        }
        Some(found(rows, z, self.target.against_like(rows)?))
    }

    /// Whether the rows changed by more than all rows did at their time.
    fn is_beyond_drift(&self, rows: &[u32], effect: Effect) -> bool {
        self.space.timing != Timing::Any
            || self
                .target
                .against_like(rows)
                .is_some_and(|comparison| comparison.factor(effect) >= least_factor(effect))
    }

    /// The time in which the rows show the effect clearly more than their own other rows do.
    fn episode(
        &self,
        effect: Effect,
        rows: &[u32],
        course: &Course,
    ) -> Option<(Episode, T::Comparison)> {
        let (episode, least) = match self.space.timing {
            Timing::Unordered | Timing::None => return None,
            Timing::Any if effect == Effect::Lower => return None,
            Timing::Any => {
                (course.episode(effect).filter(|episode| episode.z >= ONSET_Z)?, ONSET_FACTOR)
            }
            Timing::Window(start) => {
                let first = rows.partition_point(|&row| (row as usize) < start);
                (
                    course.from(first, effect).filter(|episode| episode.z >= PARENT_Z)?,
                    least_factor(effect).powf(0.4),
                )
            }
        };

        let others = [&rows[..episode.positions.start], &rows[episode.positions.end..]];
        let comparison = self.target.against(&rows[episode.positions.clone()], &others)?;
        let factor = comparison.factor(effect);
        (factor >= least && episode.is_steady(STEADY_ONSET_Z, factor))
            .then_some((episode, comparison))
    }
}
