//! Which field of a sheet is its time.

use super::batch::Batch;
use crate::ingest::ReadOptions;
use crate::ingest::cells::{self, Moment, TimeReader};
use crate::ingest::names::{self, Name};
use crate::ingest::sink::{Hint, Sheet};
use crate::table::Timestamp;

#[derive(Clone, Copy)]
pub struct ClockFields {
    pub time: usize,
    /// Where the time holds only a clock, the field with its date.
    pub date: Option<usize>,
    /// Where it is spread over several fields, those of [`PARTS`].
    parts: [Option<usize>; 6],
}

const PARTS: [&str; 6] = ["year", "month", "day", "hour", "minute min", "second sec"];

/// Seconds to nanoseconds since 1970, in the years 1990 to 2100.
fn is_epoch(cell: &[u8]) -> bool {
    let count =
        cells::quantity(cell, crate::ingest::DecimalMark::Point).map_or(0.0, |found| found.value);
    [1.0, 1e3, 1e6, 1e9].iter().any(|scale| (6.3e8..4.1e9).contains(&(count / scale)))
}

/// Whether most cells are such counts, and lie closer together than amounts of that size would.
pub fn are_epochs(sample: &[&[u8]]) -> bool {
    let epochs = sample.iter().filter(|cell| is_epoch(cell));
    let counts: Vec<f64> = epochs
        .filter_map(|cell| Some(cells::quantity(cell, crate::ingest::DecimalMark::Point)?.value))
        .collect();
    let (least, most) = counts
        .iter()
        .fold((f64::INFINITY, 0.0), |(least, most), &count| (count.min(least), count.max(most)));
    counts.len() * 3 >= sample.len() * 2 && least > 0.7 * most
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    Clock,
    Date,
    Number,
    Both,
}

fn holds(cell: &[u8]) -> Option<Holds> {
    if Moment::unpack(cell).is_some() {
        return Some(Holds::Both);
    }
    match cells::spelled(cell).map(|parts| (parts.date.is_some(), parts.clock)) {
        _ if cells::number(cell.trim_ascii()).is_some() || is_epoch(cell) => {
            TimeReader::default().read(cell).map(|_| Holds::Number)
        }
        // Databases write a date with midnight after it.
        Some((true, None | Some(0))) => Some(Holds::Date),
        Some((true, _)) => Some(Holds::Both),
        other => other.map(|_| Holds::Clock),
    }
}

/// What most of a field's cells hold, if that is a time of some kind and the name agrees.
fn field_holds(sheet: &Sheet, field: usize) -> Option<Holds> {
    let name = Name::new(&sheet.fields[field].name);
    if name.time_score() == 0 && field > 20 {
        return None;
    }
    let sample = Batch::of(sheet, field).sample(40);
    let mut kinds: Vec<Holds> = sample.iter().filter_map(|cell| holds(cell)).collect();
    kinds.sort_by_cached_key(|&kind| kind as i64);
    let usual = *kinds.get(kinds.len() / 2).filter(|_| kinds.len() * 3 >= sample.len() * 2)?;
    let numbers: Vec<f64> =
        sample.iter().filter_map(|cell| cells::number(cell.trim_ascii())).collect();
    let is_ordered = numbers.is_sorted() || numbers.iter().rev().is_sorted();
    let all_epochs = are_epochs(&sample);
    let is_packed_date = |cell: &&[u8]| {
        cell.trim_ascii().len() == "20260318".len() && cells::spelled(cell).is_some()
    };
    let is_date = usual == Holds::Number
        && name.has("date day yyyymmdd")
        && sample.iter().all(is_packed_date);
    let usual = if is_date { Holds::Date } else { usual };
    let is_plausible = match usual {
        Holds::Number if name.time_score() > 0 => {
            name.duration_score() < 3 && (all_epochs || is_ordered || name.duration_score() == 0)
        }
        Holds::Number => {
            field == 0
                && all_epochs
                && is_ordered
                && !name.counts_bytes()
                && !name.is_code()
                && !name.has("memory mem")
        }
        Holds::Clock => {
            let follows_date =
                || name.duration_score() == 0 && field_holds(sheet, field - 1) == Some(Holds::Date);
            name.duration_score() < 3 && (name.time_score() > 0 || field < 2 || follows_date())
        }
        Holds::Date => !name.ends_with("version release build id"),
        Holds::Both => true,
    };
    is_plausible.then_some(usual)
}

/// A date without the clock after it.
fn day_of(cell: &[u8]) -> &[u8] {
    let Some(colon) = memchr::memchr(b':', cell) else { return cell };
    &cell[..cell[..colon].iter().rposition(|byte| !byte.is_ascii_digit()).unwrap_or(0)]
}

impl ClockFields {
    fn new(time: usize, date: Option<usize>) -> Self {
        Self { time, date, parts: [None; 6] }
    }

    pub fn includes(self, field: usize) -> bool {
        self.time == field || self.date == Some(field) || self.parts.contains(&Some(field))
    }

    /// Columns for the year, the month, the day and perhaps the clock's parts.
    fn spread(sheet: &Sheet, is_free: impl Fn(&usize) -> bool) -> Option<Self> {
        let parts = PARTS.map(|part| {
            (0..sheet.fields.len().min(20))
                .filter(&is_free)
                .find(|&field| Name::new(&sheet.fields[field].name).is(part))
        });
        let (fields, mut first) = (Self { time: parts[0]?, date: None, parts }, Vec::new());
        fields.join_parts(sheet, 0, &mut first);
        cells::spelled(&first).map(|_| fields)
    }

    fn join_parts(self, sheet: &Sheet, row: usize, joined: &mut Vec<u8>) {
        for (part, mark) in self.parts.iter().zip(b"-- :: ") {
            let cell =
                part.map_or(&b"0"[..], |field| Batch::of(sheet, field).row(row).trim_ascii());
            joined.extend((cell.len() == 1).then_some(b'0').iter().chain(cell).chain([mark]));
        }
    }

    pub fn find(sheet: &Sheet, options: &ReadOptions) -> Option<Self> {
        let hinted = |hint| sheet.fields.iter().position(|field| field.hint == hint);
        let asked = options.time_column.as_ref().and_then(|asked| {
            sheet.fields.iter().position(|field| names::same(&field.name, asked))
        });
        if let Some(time) =
            hinted(Hint::Time).filter(|&time| asked.is_none_or(|asked| asked == time))
        {
            return Some(Self::new(time, hinted(Hint::Date)));
        }
        let is_free = |&field: &usize| {
            let field = &sheet.fields[field];
            let mut taken = options
                .ignore
                .iter()
                .chain(&options.as_dimension)
                .chain(&options.as_measure)
                .chain(&options.duration_column);
            field.hint == Hint::Guess && !taken.any(|name| names::same(name, &field.name))
        };
        let found: Vec<(usize, Holds)> = (0..sheet.fields.len())
            .filter(is_free)
            .filter_map(|field| Some((field, field_holds(sheet, field)?)))
            .collect();
        let first = |kind| found.iter().find(|(_, holds)| *holds == kind).map(|(field, _)| *field);
        let best = found.iter().rev().max_by_key(|&&(field, holds)| {
            (holds >= Holds::Number, Name::new(&sheet.fields[field].name).time_score(), holds)
        });
        let Some(time) = asked.or(best.map(|(field, _)| *field)) else {
            return Self::spread(sheet, is_free);
        };
        Some(match (first(Holds::Date), first(Holds::Clock)) {
            (Some(date), Some(clock)) if time == date || time == clock => {
                Self::new(clock, Some(date))
            }
            _ => Self::new(time, None),
        })
    }

    /// Whether the file ends inside a count since 1970, which would then pass for an earlier time.
    pub fn ends_cut_off(self, sheet: &Sheet, unended_line: Option<u64>) -> bool {
        let (batch, rows) = (Batch::of(sheet, self.time), sheet.lines.len());
        let digits = |row: usize| cells::whole(batch.row(row).trim_ascii()).map(<[u8]>::len);
        rows > 1
            && sheet.lines.last() == unended_line.as_ref()
            && digits(rows - 1).zip(digits(rows - 2)).is_some_and(|(last, before)| last < before)
    }

    /// Fills `times` with the time of each row that has one, and returns the other rows.
    #[inline(never)]
    pub fn read(
        self,
        sheet: &Sheet,
        reader: &mut TimeReader,
        times: &mut Vec<Timestamp>,
    ) -> Vec<usize> {
        let (clock, date) =
            (Batch::of(sheet, self.time), self.date.map(|date| Batch::of(sheet, date)));
        let (mut timeless, mut joined) = (Vec::new(), Vec::new());
        let before = times.len();
        if date.is_none() && self.parts[0].is_none() {
            times.extend(
                clock.spans.iter().map_while(|&span| TimeReader::computed(clock.cell(span))),
            );
        }
        for row in times.len() - before..sheet.lines.len() {
            let mut cell = clock.row(row);
            if let Some(date) = date {
                joined.clear();
                [day_of(date.row(row)), b" ", cell]
                    .iter()
                    .for_each(|part| joined.extend_from_slice(part));
                cell = &joined;
            } else if self.parts[0].is_some() {
                joined.clear();
                self.join_parts(sheet, row, &mut joined);
                cell = &joined;
            }
            match reader.read(cell) {
                Some(time) => times.push(time),
                None => timeless.push(row),
            }
        }
        timeless
    }
}
