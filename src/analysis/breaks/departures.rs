//! Breaks across a whole grid. One series that breaks from many is one departure.

use super::cuts::Cut;
use super::{Blocked, Break, BreakKind, is_flat, noticeable_cuts};
use crate::finding::{Finding, Kind, Subject, words};
use crate::parallel;
use crate::stats::direction::{AT_ONCE, Compass, Direction};
use crate::stats::ranking::{ascending, descending};
use crate::stats::vector;
use crate::table::{Clock, Grid};
use serde::Serialize;

/// Each series is tested against its closest few in the first and in the last third of the grid.
const CLOSEST: usize = 3;
/// A correlation within a third that makes a pair worth testing.
const PROMISING: f32 = 0.7;
/// Cuts this many blocks apart or less are one event.
const SAME_EVENT: usize = 4;
/// Level and spread differ by this many standard deviations between any two stretches of a series.
const ORDINARY_CHANGE: f64 = 0.3;
const MOST_FINDINGS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Departure {
    /// The break from the first partner, with a text that names them all.
    #[serde(flatten)]
    pub change: Break,
    /// The series that it broke from, clearest first.
    pub partners: Vec<String>,
    /// From 0 to 1.
    pub importance: f64,
    /// Departures with one number happened at about one time.
    pub event: usize,
}

/// A cut between two of the series given, by their places among them.
struct Found {
    pair: [usize; 2],
    cut: Cut,
}

impl Found {
    fn is_near(&self, other: &Self) -> bool {
        self.cut.after.start.abs_diff(other.cut.after.start) <= SAME_EVENT
    }

    fn partner_of(&self, one: usize) -> usize {
        self.pair[0] + self.pair[1] - one
    }
}

/// The series that left or joined others, most important first.
pub fn departures(grid: &Grid, series: &[Blocked], clock: &Clock) -> Vec<Departure> {
    let series: &[Blocked] =
        &series.iter().copied().filter(|one| !is_flat(grid, *one)).collect::<Vec<_>>();
    let found = parallel::map(promising_pairs(series), |pair @ [a, b]| {
        let cuts = noticeable_cuts(series[a].1, series[b].1, series.len());
        cuts.into_iter().map(|cut| Found { pair, cut }).collect::<Vec<_>>()
    });
    let mut found: Vec<Found> = found.into_iter().flatten().collect();
    descending(&mut found, |one| one.cut.size);
    let mut of_series = vec![Vec::new(); series.len()];
    for (at, one) in found.iter().enumerate() {
        one.pair.iter().for_each(|&member| of_series[member].push(at));
    }
    let (mut told, mut departures, mut events) = (vec![false; found.len()], Vec::new(), Vec::new());
    for (at, clearest) in found.iter().enumerate() {
        if told[at] {
            continue;
        }
        let suspects = clearest.pair.map(|one| {
            let with_it =
                of_series[one].iter().filter(|&&at| !told[at] && found[at].is_near(clearest));
            (one, with_it.copied().collect::<Vec<usize>>(), series[one].1.change_at(&clearest.cut))
        });
        // A series that changed much more than the other is the one; else the one that lost more partners.
        let [first, second] = suspects;
        let blame = |(_, cuts, change): &(usize, Vec<usize>, f64)| {
            cuts.len() as f64 * (change + ORDINARY_CHANGE).powi(2)
        };
        let (changed, cuts, _) = if blame(&first) > blame(&second) { first } else { second };
        cuts.iter().for_each(|&at| told[at] = true);
        let partners: Vec<Blocked> =
            cuts.iter().map(|&at| series[found[at].partner_of(changed)]).collect();
        let event = events.iter().position(|&first| clearest.is_near(first)).unwrap_or_else(|| {
            events.push(clearest);
            events.len() - 1
        });
        let weight = clearest.cut.size * (partners.len() as f64).sqrt();
        let urgency = if clearest.cut.kind == BreakKind::Gained { 0.7 } else { 1.0 };
        departures.push(Departure {
            change: Break::new(grid, &clearest.cut, series[changed], &partners, clock),
            partners: grid.names(partners.iter().map(|partner| partner.0)),
            importance: urgency * weight / (weight + 2.0),
            event,
        });
    }
    descending(&mut departures, |one| one.importance);
    departures
}

/// A pair that broke may be unrelated over the whole grid, but not at both its ends.
fn promising_pairs(series: &[Blocked]) -> Vec<[usize; 2]> {
    let blocks = series.first().map_or(0, |one| one.1.means.len());
    let mut pairs = Vec::new();
    for third in [0..blocks / 3, blocks - blocks / 3..blocks] {
        let shapes = parallel::map(series, |(_, blocks)| {
            let level = blocks.over(&third).means().0;
            let known = |mean: &f64| if mean.is_nan() { 0.0 } else { (mean - level) as f32 };
            Direction::of(blocks.means[third.clone()].iter().map(known).collect())
        });
        let shapes: Vec<&Direction> = shapes.iter().collect();
        let compass = Compass::new(&shapes);
        let closest = parallel::map(shapes.chunks(AT_ONCE).enumerate(), |(turn, few)| {
            let rows = compass.cosines(few, shapes.len());
            let ones = rows[..few.len()].iter().zip(turn * AT_ONCE..);
            ones.flat_map(|(cosines, one)| closest_pairs(one, cosines)).collect::<Vec<_>>()
        });
        pairs.extend(closest.into_iter().flatten().filter(|[a, b]| a != b));
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// A series with each of its closest, and with itself where too few are promising.
#[inline(never)]
fn closest_pairs(one: usize, cosines: &[f32]) -> [[usize; 2]; CLOSEST] {
    let mut closest = [(PROMISING, one); CLOSEST];
    for (run, first) in cosines.chunks(64).zip((0..).step_by(64)) {
        if vector::largest(run) <= closest[0].0 {
            continue;
        }
        for (cosine, other) in run.iter().zip(first..) {
            if cosine.abs() > closest[0].0 && other != one {
                closest[0] = (cosine.abs(), other);
                ascending(&mut closest, |one| one.0.into());
            }
        }
    }
    closest.map(|(_, other)| [one.min(other), one.max(other)])
}

/// One finding for each of the most important events.
pub fn findings(departures: &[Departure]) -> Vec<Finding> {
    let mut events: Vec<Vec<&Departure>> = Vec::new();
    for departure in departures {
        match events.iter().position(|event| event[0].event == departure.event) {
            Some(known) => events[known].push(departure),
            None => events.push(vec![departure]),
        }
    }
    events.iter().take(MOST_FINDINGS).map(|event| finding(event)).collect()
}

fn finding(event: &[&Departure]) -> Finding {
    let Departure { change, partners, importance, .. } = event[0];
    let others = event.iter().map(|one| &one.change.series);
    let others: Vec<&String> = others.filter(|name| **name != change.series).collect();
    let also = format!(" At about that time {} changed too.", words::list(&others, 3));
    Finding {
        kind: Kind::Break,
        text: format!("{}{}", change.text, if others.is_empty() { "" } else { &also }),
        why: format!(
            "Averaged over blocks of samples, {} and {} correlate at {:.2} before and {:.2} after, \
             and the line that fits one side misses the other by far more than its usual scatter.",
            change.series, partners[0], change.before.index, change.after.index,
        ),
        importance: *importance,
        start: change.time,
        end: None,
        subject: Subject::Pair { a: change.series.clone(), b: partners[0].clone() },
    }
}
