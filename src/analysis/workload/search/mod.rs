//! The search for subsets that differ from their like, one cause at a time.
//!
//! [`cubes`] counts every subset and nominates those that beat their parents. Each nominee is then
//! checked on its own rows, strongest first. An accepted one is explained away: its rows are from then
//! on compared only with each other, so that its echoes and proxies show nothing.

pub mod bursts;
mod check;
mod counted;
mod cubes;
mod drift;
mod groups;
pub mod levels;
mod marks;
mod past;
mod plan;
pub mod rates;
mod refine;
mod siblings;
mod space;

pub use marks::Marks;
pub use space::{Space, Timing};

use super::dimensions::Clause;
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
    /// Whether the finding is more than the bursts of traffic that its rows fell in. `all` are its
    /// subset's rows at any time.
    fn outlasts_bursts(&self, _found: &Found<Self::Comparison>, _all: &[u32]) -> bool {
        true
    }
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
    let (plan, mut effort) = (plan::plan(space), Effort::default());
    for _ in 0..MOST_ROUNDS {
        let (nominees, subsets) = cubes::nominate(space, &plan, search.target.marks(), T::EFFECTS);
        effort.subsets = effort.subsets.max(subsets);
        search.limit = effort.limit();
        nominees
            .into_iter()
            .filter(|(_, z)| *z >= effort.limit())
            .for_each(|(nominee, z)| search.enqueue(nominee, z));
        if T::EFFECTS == [Effect::Rate] && search.all_rows_may_change(Effect::Rate) {
            // A short outage is lost in a period's sums, so all rows are looked at in detail.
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
        // Its rows from before are no like for the remaining ones either.
        if let Some(before) = self.rows_before(&found, &found.clauses) {
            self.target.explain_away(&before);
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
}
