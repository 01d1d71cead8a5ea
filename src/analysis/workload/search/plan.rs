//! Which sets of columns are counted, and in which passes over the rows.

use super::space::{DEPTH, Space, Timing};
use crate::stats::ranking::descending;
use crate::table::Meaning;

/// A cube of this many cells still fits a processor's second cache.
const CACHED_CELLS: usize = 1 << 16;
/// A cube of this many costs next to nothing.
const FEW_CELLS: usize = 2048;
/// A set of columns with more combinations than this has too few rows in each.
const MOST_CELLS: usize = 1 << 19;
/// Three conditions are searched among this many of the most promising columns. Beyond them a third
/// condition is found by narrowing a pair.
const TRIPLED: usize = 10;

/// A bit for each dimension.
pub type Set = u64;

pub fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..Set::BITS as usize).filter(move |bit| set >> bit & 1 == 1)
}

/// The dimensions of one cube, and the sets that are judged from it.
pub struct Pass {
    pub dimensions: Set,
    pub sets: Vec<Wanted>,
}

/// A set to judge, and the one that is counted for it, in which carriers can stand for some members.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub set: Set,
    pub counted: Set,
}

/// Puts carriers in a set's place where that gives a small set, or one of `all`, which is counted anyway.
fn wanted(space: &Space, all: &[Set], set: Set) -> Wanted {
    let carried = |member: usize| {
        let carrier = 1 << space.carriers.get(member)?.as_ref()?.dimension;
        Some((1 << member, carrier))
    };
    let counted = members(set).filter_map(carried).fold(set, |counted, (member, carrier)| {
        let other = (counted & !member) | carrier;
        let is_free = (counted | set) & carrier == 0;
        if is_free && (all.binary_search(&other).is_ok() || cells(space, other) <= FEW_CELLS) {
            other
        } else {
            counted
        }
    });
    Wanted { set, counted }
}

/// The sets of dimensions that are worth counting, in order.
fn sets(space: &Space) -> Vec<Set> {
    let is_outcome = |dimension: usize| space.dimensions[dimension].meaning() == Meaning::Outcome;
    let mut level: Vec<Set> = (0..space.dimensions.len().min(Set::BITS as usize))
        .map(|dimension| 1 << dimension)
        .collect();
    let mut all = level.clone();
    for size in 2..=DEPTH {
        let larger = level.iter().flat_map(|&set| {
            let partners =
                members(set).fold(Set::MAX, |bits, member| bits & space.partners[member]);
            members(partners)
                .filter(move |&added| set >> added == 0)
                .map(move |added| set | 1 << added)
        });
        let promising = |set: &Set| {
            size < DEPTH || members(*set).all(|member| member < TRIPLED && !is_outcome(member))
        };
        level = larger.filter(|&set| cells(space, set) <= MOST_CELLS).filter(promising).collect();
        all.extend(&level);
    }
    // Kinds differ by definition; the calendar alone is a matter of all rows; a window is about its time.
    all.retain(|&set| {
        let dimensions = || members(set).map(|member| space.dimensions[member]);
        let (timed, calendar) = (
            dimensions().any(|one| one.column.is_none()),
            dimensions().filter(|one| one.meaning() == Meaning::Calendar).count(),
        );
        let background = dimensions().all(|one| space.is_kind(one))
            || calendar == dimensions().count()
            || (timed && calendar > 0);
        !background && (timed || !matches!(space.timing, Timing::Window(_)))
    });
    all.sort_unstable();
    all
}

pub fn cells(space: &Space, set: Set) -> usize {
    members(set).fold(1, |cells, member| cells.saturating_mul(space.dimensions[member].width))
}

/// Covers the sets with cubes, greedily: each starts from the largest set left, and grows by the
/// dimension that brings the most other sets.
pub fn plan(space: &Space) -> Vec<Pass> {
    let most_cells = (space.table.rows / 2).clamp(FEW_CELLS, CACHED_CELLS);
    let all = sets(space);
    let mut wanted: Vec<Wanted> = all.iter().map(|&set| wanted(space, &all, set)).collect();
    let mut left: Vec<Set> = wanted.iter().map(|wanted| wanted.counted).collect();
    left.sort_unstable();
    left.dedup();
    descending(&mut left, |&set| cells(space, set) as f64);
    descending(&mut left, |set| set.count_ones().into());
    let mut passes = Vec::new();
    while let Some(&(mut dimensions)) = left.first() {
        loop {
            let covered = |cube: Set| left.iter().filter(|&&set| set & !cube == 0).count();
            let larger = members(left.iter().fold(0, |all, set| all | set) & !dimensions)
                .map(|added| dimensions | 1 << added);
            let fitting = larger.filter(|&cube| cells(space, cube) <= most_cells);
            match fitting.max_by_key(|&cube| (covered(cube), std::cmp::Reverse(cells(space, cube))))
            {
                Some(cube) if covered(cube) > covered(dimensions) => dimensions = cube,
                _ => break,
            }
        }
        left.retain(|set| set & !dimensions != 0);
        let sets = wanted.extract_if(.., |wanted| wanted.counted & !dimensions == 0).collect();
        passes.push(Pass { dimensions, sets });
    }
    passes
}
