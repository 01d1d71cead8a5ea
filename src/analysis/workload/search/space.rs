//! Which subsets are searched, and which are the likelier causes.

use super::{Marks, SHORTEST_EPISODE};
use crate::analysis::workload::dimensions::{COMMONEST, Clause, Dimension, OTHER, rows_of};
use crate::analysis::workload::spread_rows;
use crate::analysis::workload::tally::Effect;
use crate::stats::ranking::ascending;
use crate::table::{Column, Meaning, Table, Test};
use std::ops::Range;

/// The most conditions in a subset.
pub const DEPTH: usize = 3;
/// Columns beyond this many, the least promising, are searched alone.
const MOST_PAIRED: usize = 32;
/// Time is one more dimension, in this many stretches, so that a brief cause is not lost in a long log.
const PERIODS: usize = 15;
/// Statuses that a slow request ends in. They are effects, and never causes.
const TIMEOUTS: [&str; 4] = ["408", "499", "504", "524"];

/// Servers do the same job if this share of their kinds of request is the same, in a sample of this size.
const LEAST_OVERLAP: f64 = 0.4;
const SAMPLE: usize = 30_000;

/// When a subset may show its effect.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// The order of the rows means nothing.
    Unordered,
    /// The rows have no times, but neighbours may still come in bursts.
    None,
    Any,
    /// From this row on, and not before it.
    Window(usize),
}

impl Timing {
    pub fn of(table: &Table) -> Self {
        if table.span().is_some_and(|(first, last)| first < last) { Self::Any } else { Self::None }
    }

    /// What choosing the time adds to the z that a finding needs.
    pub(super) fn surcharge(self) -> f64 {
        f64::from(self == Self::Any)
    }

    pub fn rows_of(self, onset: Option<usize>, end: Option<usize>, rows: usize) -> Range<usize> {
        match self {
            Self::Window(start) => start..rows,
            _ => onset.unwrap_or(0)..end.map_or(rows, |last| last + 1),
        }
    }
}

pub struct Space<'a> {
    pub table: &'a Table,
    /// The most promising first.
    pub dimensions: Vec<&'a Dimension<'a>>,
    pub timing: Timing,
    kinds: &'a [&'a Column],
    /// For each dimension, a bit for each other one that it is worth combining with.
    pub(super) partners: Vec<u64>,
    /// For each of the dimensions that are combined, another that it follows from in every row.
    pub(super) carriers: Vec<Option<Carrier>>,
}

/// A dimension whose counts also give another's, as those of the hosts give those of the regions.
pub(super) struct Carrier {
    pub dimension: usize,
    /// The other's index for each of its own.
    pub indices: Vec<u8>,
}

impl<'a> Space<'a> {
    /// The dimensions that a search can use, time among them.
    pub fn dimensions(
        table: &'a Table,
        measure: Option<&Column>,
        timing: Timing,
    ) -> Vec<Dimension<'a>> {
        let wanted = |column: &Column| {
            let from_measure = measure.is_some_and(|measure| {
                measure.name == column.name || column.derived_from.as_ref() == Some(&measure.name)
            });
            let restates_outcome =
                column.meaning == Meaning::Outcome && column.derived_from.is_some();
            !from_measure
                && !restates_outcome
                && (column.meaning != Meaning::Calendar
                    || (timing == Timing::Any && spans_days(table)))
        };
        let mut dimensions = Dimension::all(table, super::FEWEST_ROWS, wanted);
        dimensions
            .retain(|dimension| dimension.meaning() != Meaning::Calendar || dimension.recurs());
        match timing {
            Timing::Unordered | Timing::None => {}
            Timing::Any => dimensions
                .push(Dimension::equal_periods(table.rows, (table.rows / 100).clamp(2, PERIODS))),
            Timing::Window(start) => dimensions.push(Dimension::periods(&[start, table.rows])),
        }
        dimensions
    }

    pub fn new(
        table: &'a Table,
        all: impl IntoIterator<Item = &'a Dimension<'a>>,
        kinds: &'a [&'a Column],
        timing: Timing,
    ) -> Self {
        let (dimensions, partners, carriers) = Default::default();
        let mut space = Self { table, dimensions, timing, kinds, partners, carriers };
        let mut ranked: Vec<&Dimension> = all.into_iter().collect();
        ascending(&mut ranked, |dimension| (dimension.indices() > dimension.width).into());
        ascending(&mut ranked, |dimension| space.rank(dimension).into());
        for dimension in ranked {
            let repeats = |other: &&Dimension| {
                other.column.is_some()
                    && other.sizes == dimension.sizes
                    && other.narrow == dimension.narrow
            };
            if !space.dimensions.iter().any(repeats) {
                space.dimensions.push(dimension);
            }
        }
        let paired = &space.dimensions[..space.dimensions.len().min(MOST_PAIRED)];
        // For each dimension, those that seem to determine it, the widest last.
        let sources = crate::parallel::map(paired.iter().enumerate(), |(own, values)| {
            let others = paired.iter().enumerate().filter(|&(dimension, other)| {
                dimension != own && values.column.and(other.column).is_some()
            });
            let carrier = |(dimension, other): (usize, &&Dimension)| {
                Some(Carrier { dimension, indices: other.partners_in(values)? })
            };
            let mut sources: Vec<Carrier> = others.filter_map(carrier).collect();
            ascending(&mut sources, |source| source.indices.len() as f64);
            sources
        });
        let follows = |a: usize, b: usize| sources[a].iter().any(|source| source.dimension == b);
        let partners = |own: usize| {
            let others = (0..paired.len()).filter(|&other| {
                own < paired.len() && other != own && !follows(own, other) && !follows(other, own)
            });
            others.fold(0, |bits, other| bits | 1 << other)
        };
        space.partners = (0..space.dimensions.len()).map(partners).collect();
        space.carriers = crate::parallel::map(paired.iter().zip(sources), |(values, sources)| {
            let mut widest_first = sources.into_iter().rev();
            widest_first.find(|source| paired[source.dimension].always_has(&source.indices, values))
        });
        space
    }

    fn rank(&self, dimension: &Dimension) -> u8 {
        match dimension.meaning() {
            _ if self.is_kind(dimension) || dimension.column.is_none() => 0,
            Meaning::Kind if self.kinds.is_empty() && !dimension.is_derived() => 0,
            Meaning::Server => 1,
            Meaning::Outcome => 7,
            _ if dimension.is_derived() => 6,
            _ if dimension.is_ranges() => 5,
            Meaning::Person | Meaning::Kind => 3,
            _ => 2,
        }
    }

    pub(super) fn is_kind(&self, dimension: &Dimension) -> bool {
        dimension.column.is_some_and(|own| self.kinds.iter().any(|column| column.name == own.name))
    }

    pub(super) fn is_main_kind(&self, dimension: usize) -> bool {
        self.kinds.first().is_some_and(|column| column.name == self.dimensions[dimension].name())
    }

    /// The names of the columns that are searched.
    pub fn columns(&self) -> Vec<String> {
        self.dimensions
            .iter()
            .filter_map(|dimension| Some(dimension.column?.name.clone()))
            .collect()
    }

    /// The dimensions that one more clause could be on.
    pub(super) fn further(&self, clauses: &[Clause]) -> Vec<usize> {
        let goes_with = |dimension: usize, clause: &Clause| {
            dimension < 64 && self.partners[clause.dimension] >> dimension & 1 == 1
        };
        let fits = |dimension: &usize| {
            let values = self.dimensions[*dimension];
            values.column.is_some()
                && values.meaning() != Meaning::Calendar
                && clauses.iter().all(|clause| goes_with(*dimension, clause))
        };
        (0..self.dimensions.len()).filter(|_| clauses.len() < DEPTH).filter(fits).collect()
    }

    /// Whether a value can be the cause of the effect. An unusual outcome can explain a quick answer, but a
    /// slow one only where it is a failure other than a timeout.
    pub(super) fn admits(&self, dimension: usize, index: usize, effect: Effect) -> bool {
        let values = self.dimensions[dimension];
        let is_failure = |text: &str| match self
            .table
            .failure
            .as_ref()
            .filter(|failure| failure.column == values.name())
            .map(|failure| &failure.test)
        {
            Some(&Test::Range { from, to }) => text.parse().is_ok_and(|code: f64| {
                from.is_none_or(|from| code >= from) && to.is_none_or(|to| code < to)
            }),
            Some(test) => test.texts().iter().any(|failed| failed == text),
            None => false,
        };
        index != OTHER
            && !values.is_absent_part(index)
            && (values.meaning() != Meaning::Outcome
                || effect == Effect::Rate
                || (effect == Effect::Lower && index != COMMONEST)
                || (effect != Effect::Lower
                    && is_failure(values.text(index))
                    && !TIMEOUTS.contains(&values.text(index))))
    }

    /// Among subsets with about the same evidence, which is tried first. A slow subset goes before the
    /// fast one that mirrors it, and what was asked for and where before what came back.
    pub(super) fn plausibility(&self, clauses: &[Clause], effect: Effect) -> f64 {
        let of_clause = |clause: &Clause| match self.dimensions[clause.dimension] {
            values if values.meaning() == Meaning::Outcome => {
                if effect == Effect::Lower {
                    1.5
                } else {
                    0.5
                }
            }
            values if values.is_ranges() => 0.75,
            values if self.is_kind(values) || values.meaning() == Meaning::Server => 0.99,
            values if values.is_derived() => 0.9,
            _ => 0.97,
        };
        clauses.iter().map(of_clause).product::<f64>()
            * if effect == Effect::Lower { 0.5 } else { 1.0 }
    }

    /// The rows that meet the clauses and take part.
    pub(super) fn rows(&self, clauses: &[Clause], marks: &Marks) -> Vec<u32> {
        let mut rows = rows_of(&self.dimensions, clauses, self.table.rows);
        rows.retain(|&row| marks.takes_part(row as usize));
        rows
    }

    /// Whether the clauses name servers that do another job than those they are set against, as the
    /// caller and the callee of one operation do in a trace. Their kinds of request then hardly overlap.
    pub fn names_unlike_servers(&self, clauses: &[Clause], rows: &[u32]) -> bool {
        let kind = (0..self.dimensions.len())
            .find(|&dimension| self.is_main_kind(dimension))
            .map(|kind| self.dimensions[kind]);
        let server = clauses
            .iter()
            .find(|clause| self.dimensions[clause.dimension].meaning() == Meaning::Server);
        let Some((kind, server)) =
            kind.zip(server).filter(|(_, server)| !self.is_main_kind(server.dimension))
        else {
            return false;
        };
        let (servers, mut affected) = (self.dimensions[server.dimension], [false; 256]);
        spread_rows(rows.len(), SAMPLE)
            .for_each(|at| affected[kind.narrow[rows[at] as usize] as usize] = true);
        let sample = spread_rows(self.table.rows, SAMPLE)
            .map(|row| (servers.index(row), kind.narrow[row] as usize, self.table.weight(row)));
        let mut involved = servers.passing(&server.indices);
        sample.clone().for_each(|(server, kind, _)| involved[server] |= affected[kind]);
        let mut mixes = [[0.0; 256]; 2];
        for (index, kind, weight) in sample.filter(|(server, ..)| involved[*server]) {
            mixes[usize::from(server.indices.contains(&index))][kind] += weight;
        }
        let [theirs, own] = mixes.map(|mix| mix.map(|weight| weight / mix.iter().sum::<f64>()));
        // With few sampled rows the mixes would differ by chance.
        let is_seen = spread_rows(self.table.rows, SAMPLE)
            .filter(|&row| server.indices.contains(&servers.index(row)))
            .count()
            >= 100;
        is_seen
            && own.iter().zip(theirs).map(|(own, theirs)| own.min(theirs)).sum::<f64>()
                < LEAST_OVERLAP
    }

    /// Whether most of the rows fall within a few seconds of a far longer log.
    pub fn is_blip(&self, rows: &[u32]) -> bool {
        let time = |tenths: usize| {
            self.table.time_at(
                *rows.get(tenths * (rows.len() / 10) + rows.len() % 10 * tenths / 10)? as usize,
            )
        };
        let lengths =
            time(1).zip(time(9)).zip(self.table.span()).filter(|_| self.timing == Timing::Any);
        lengths.is_some_and(|((from, to), (first, last))| {
            to.0 - from.0 < SHORTEST_EPISODE.min((last.0 - first.0) / 5)
        })
    }
}

/// Whether any part of the calendar can come round three times.
fn spans_days(table: &Table) -> bool {
    table
        .span()
        .is_some_and(|(first, last)| last.0 - first.0 > 5 * crate::table::Timestamp::DAY / 2)
}
