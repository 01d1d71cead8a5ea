//! Tables while they are being read: the sink's cells, typed a column at a time.

mod batch;
mod clock;
mod column;
mod file;
mod interner;
mod marks;
mod numbers;
mod retype;
mod room;
mod store;
mod texts;

pub use column::{Cells, DraftColumn, is_amount};
pub use file::FileRecord;
pub use numbers::NumberCells;
pub use store::{Hand, Store};

use super::cells::TimeReader;
use super::{DateOrder, TableKind};
use crate::stats::ranking::ascending;
use crate::table::{Chunked, Timestamp};
use foldhash::HashMap;
use jiff::Span;

/// Monthly dates that are read in the wrong order leave a gap of over this after each January.
const MOST_OF_A_YEAR: i64 = 340 * Timestamp::DAY;

/// The time from the first to the last, and the longest gap.
fn spread(times: &[Timestamp]) -> Option<(i64, i64)> {
    let mut times: Vec<i64> = times.iter().map(|time| time.0).collect();
    times.sort_unstable();
    let gap = times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    Some((times.last()? - times.first()?, gap))
}

/// The records of one format and shape, from any number of files.
#[derive(Default)]
pub struct Draft {
    pub format: String,
    pub kind: Option<TableKind>,
    pub rows: usize,
    pub times: Option<Chunked<Timestamp>>,
    pub columns: Vec<DraftColumn>,
    by_name: HashMap<String, usize>,
    /// Each file's place in the store, and the row after its last.
    pub files: Vec<(usize, usize)>,
    pub starts_since_boot: bool,
    pub unit: Option<String>,
    /// These three are those of its sheets.
    guessed_order: Option<DateOrder>,
    shown_order: Option<DateOrder>,
    day_first_shifts: Vec<(usize, i32)>,
    pub clock: TimeReader,
    /// The first row whose date could be read in either order.
    first_open_date: Option<usize>,
    /// A cell such as `1,234` that nothing explains, and how it was read.
    pub open_mark: Option<(String, super::DecimalMark)>,
    /// Once rows have been sampled, what each stands for. Later rows stand for themselves.
    pub weights: Option<Chunked<f64>>,
    /// Every record read, sampled or not.
    pub records: u64,
}

impl Draft {
    fn swap_day_and_month(&mut self) {
        let times = self.times.iter_mut().flat_map(Chunked::chunks_mut).flatten();
        times
            .skip(self.first_open_date.unwrap_or(usize::MAX))
            .for_each(|time| *time = self.clock.swapped(*time));
    }

    /// Moves the times from each row of `shifts`, up to the next, by its span of the calendar.
    fn shift_times(&mut self, shifts: impl Iterator<Item = (usize, Span)>) {
        let (mut shifts, mut span) = (shifts.peekable(), Span::new());
        let times = self.times.iter_mut().flat_map(Chunked::chunks_mut).flatten();
        for (row, time) in times.enumerate() {
            while let Some((_, next)) = shifts.next_if(|&(first, _)| first <= row) {
                span = next;
            }
            if !span.is_zero() {
                *time = self.clock.moved(*time, span);
            }
        }
    }

    /// Files whose times lack the year all begin in the same one. Those that then seem to begin
    /// over half a year before the others were written after the new year.
    pub fn settle_year(&mut self) {
        let Some(times) = self.times.as_ref().filter(|_| self.clock.lacks_year) else { return };
        let mut first = 0;
        let rows = self.files.iter().map(|&(_, end)| std::mem::replace(&mut first, end)..end);
        let spans: Vec<_> = rows
            .filter(|rows| !rows.is_empty())
            .map(|rows| (rows.start, times.get(rows.start), times.get(rows.end - 1)))
            .collect();
        let mut by_time = spans.clone();
        ascending(&mut by_time, |(_, start, _)| start.0 as f64);
        let gap = by_time.windows(2).find(|pair| pair[1].1.0 - pair[0].2.0 > 183 * Timestamp::DAY);
        let Some(&[_, (_, old_year, _)]) = gap else { return };
        let years = |start| Span::new().years(i16::from(start < old_year));
        self.shift_times(spans.into_iter().map(|(row, start, _)| (row, years(start))));
    }

    /// Where no date has shown the order of day and month, takes the one that packs the rows into
    /// less time, unless it leaves most of each year empty, and returns it as a guess.
    pub fn settle_date_order(&mut self) -> Option<DateOrder> {
        if self.shown_order == Some(DateOrder::DayFirst) {
            let shifts = std::mem::take(&mut self.day_first_shifts).into_iter();
            self.shift_times(shifts.map(|(row, days)| (row, Span::new().days(days))));
        }
        let Some(order) = self.clock.order.filter(|_| !self.clock.order_is_certain) else {
            return self.guessed_order.filter(|_| self.shown_order.is_none());
        };
        let mut hours: Vec<Timestamp> = Vec::new();
        for time in self.times.as_ref()?.iter() {
            if hours.last().is_none_or(|last| (last.0 - time.0).abs() >= Timestamp::HOUR) {
                hours.push(time);
            }
        }
        let swapped: Vec<Timestamp> = hours.iter().map(|&time| self.clock.swapped(time)).collect();
        if swapped == hours {
            return None;
        }
        let ((span, gap), (other_span, other_gap)) = (spread(&hours)?, spread(&swapped)?);
        // The first of each month looks like the first days of January.
        let is_monthly = self.rows <= 12;
        let is_other = if gap.max(other_gap) > (2 * gap.min(other_gap)).max(MOST_OF_A_YEAR) {
            other_gap < gap
        } else {
            other_span + Timestamp::DAY < span && !is_monthly
        };
        if is_other {
            self.swap_day_and_month();
            Some(if order == DateOrder::DayFirst {
                DateOrder::MonthFirst
            } else {
                DateOrder::DayFirst
            })
        } else {
            Some(order)
        }
    }

    pub fn pad(&mut self) {
        self.columns.iter_mut().for_each(|column| column.pad(self.rows));
        if let Some(weights) = &mut self.weights {
            (weights.len()..self.rows).for_each(|_| weights.push(1.0));
        }
    }
}
