//! Events as a target, such as failures: each row is expected to have them at its like's rate.

use super::groups::{Gathered, Groups};
use super::marks::Marks;
use super::{Comparison, Target};
use crate::analysis::workload::blocks;
use crate::analysis::workload::kinds::{FEWEST_ROWS, Kinds};
use crate::analysis::workload::tally::{Effect, Tally};
use crate::stats::moments::Moments;
use crate::table::{RowSet, Table};

/// A mark holds whether the event happened, and its chance in this many steps of 11% from 1 down.
const CHANCES: u8 = 127;
const CHANCES_PER_UNIT: f64 = 9.0;
/// A summary keeps events more often than other rows, so a few of its rows can all be events by chance.
/// An effect must hold even if this many kept rows without the event were added.
const MISSED_ROWS: f64 = 20.0;

/// The weight of some rows, and of those with the event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub rows: f64,
    pub events: f64,
}

impl Count {
    pub fn rate(self) -> f64 {
        if self.rows > 0.0 { (self.events / self.rows).clamp(0.0, 1.0) } else { 0.0 }
    }

    pub fn without(self, part: Self) -> Self {
        Self { rows: self.rows - part.rows, events: self.events - part.events }
    }

    #[inline]
    pub fn add(&mut self, happened: bool, weight: f64) {
        self.rows += weight;
        self.events += weight * f64::from(happened);
    }
}

pub struct Rates<'a> {
    table: &'a Table,
    events: &'a [bool],
    groups: Groups,
    counts: Vec<Count>,
    marks: Marks<'a>,
    /// The rows that [`MISSED_ROWS`] stand for beyond themselves: none, unless the table is a summary.
    missed: f64,
}

impl<'a> Rates<'a> {
    pub fn new(table: &'a Table, events: &'a RowSet, kinds: &Kinds) -> Self {
        let tally = if table.weights.is_some() { Tally::of_sampled_event } else { Tally::of_event };
        let marks = Marks::new(table, |mark| {
            tally(mark & 1 == 1, (-f64::from((mark / 2).max(1) - 1) / CHANCES_PER_UNIT).exp())
        });
        let groups = Groups::new(kinds);
        let usual_weight = table.weights.as_ref().and_then(|weights| {
            let plain = weights.iter().zip(&events.0).filter(|(_, happened)| !**happened);
            Moments::of(plain.map(|(weight, _)| weight)).mean()
        });
        let missed = MISSED_ROWS * usual_weight.map_or(0.0, |weight| (weight - 1.0).max(0.0));
        let mut rates =
            Self { table, events: &events.0, groups, counts: Vec::new(), marks, missed };
        rates.score();
        rates
    }

    fn score(&mut self) {
        self.counts = vec![Count::default(); self.groups.count()];
        blocks(self.table.rows).for_each(|block| self.count(block));
        let step = |count: &Count| {
            (-count.rate().ln() * CHANCES_PER_UNIT).round().min(f64::from(CHANCES - 1)) as u8
        };
        // The idle group stays unmarked, so the steps of chance start at 1.
        let marks: Vec<u8> = [0]
            .into_iter()
            .chain(self.counts[1..].iter().map(|count| 2 * (1 + step(count))))
            .collect();
        for block in blocks(self.table.rows) {
            mark(
                &marks,
                &self.groups.of_row[block.clone()],
                &self.events[block.clone()],
                &mut self.marks.of_row[block],
            );
        }
    }

    #[inline(never)]
    fn count(&mut self, block: std::ops::Range<usize>) {
        for (row, (&group, &happened)) in
            block.clone().zip(self.groups.of_row[block.clone()].iter().zip(&self.events[block]))
        {
            self.counts[group as usize].add(happened, self.table.weight(row));
        }
    }

    fn counts_of(&self, rows: &[&[u32]]) -> Gathered<Count> {
        self.groups.gather(rows, Count::default, |count, row| {
            count.add(self.events[row], self.table.weight(row))
        })
    }

    fn compare(
        &self,
        rows: &[u32],
        like_of: impl Fn(usize, Count) -> Option<Count>,
    ) -> Option<Lift> {
        let (mut lift, mut all) = (Lift { missed: self.missed, ..Lift::default() }, 0.0);
        for (group, part) in self.counts_of(&[rows]).present() {
            all += part.rows;
            if let Some(like) =
                like_of(group, part).filter(|like| like.rows >= f64::from(FEWEST_ROWS))
            {
                lift.own = Count {
                    rows: lift.own.rows + part.rows,
                    events: lift.own.events + part.events,
                };
                lift.expected += part.rows * like.rate();
            }
        }
        (lift.own.rows > all / 2.0).then_some(lift)
    }
}

#[inline(never)]
fn mark(mark_of_group: &[u8], groups: &[u16], events: &[bool], marks: &mut [u8]) {
    for (mark, (&group, &happened)) in marks.iter_mut().zip(groups.iter().zip(events)) {
        let base = mark_of_group[group as usize];
        *mark = base + u8::from(happened && base > 0);
    }
}

impl Target for Rates<'_> {
    type Comparison = Lift;
    const EFFECTS: &'static [Effect] = &[Effect::Rate];

    fn marks(&self) -> &Marks<'_> {
        &self.marks
    }

    fn against_like(&self, rows: &[u32]) -> Option<Lift> {
        self.compare(rows, |group, part| Some(self.counts[group].without(part)))
    }

    fn against(&self, rows: &[u32], others: &[&[u32]]) -> Option<Lift> {
        let others = self.counts_of(others);
        self.compare(rows, |group, _| others.0[group])
    }

    fn explain_away(&mut self, rows: &[u32]) -> Option<Lift> {
        let lift = self.against_like(rows);
        self.groups.split(rows.iter().map(|&row| (row as usize, 0)));
        self.score();
        lift
    }

    fn keep_apart(&mut self, keys: &[u8]) {
        self.groups.split(keys.iter().copied().enumerate());
        self.score();
    }
}

/// The events of some rows, against those that their like would have had.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lift {
    pub own: Count,
    pub expected: f64,
    /// Rows without the event that a summary may have missed.
    pub missed: f64,
}

impl Lift {
    pub fn like_rate(&self) -> f64 {
        Count { rows: self.own.rows, events: self.expected }.rate()
    }
}

impl Comparison for Lift {
    /// Where the like has no events at all, half of one is assumed.
    fn factor(&self, _: Effect) -> f64 {
        self.own.events / (self.expected + self.missed * self.like_rate()).max(0.5)
    }
}
