//! sar, mpstat and pidstat: tables whose rows start with a clock, under a banner with the date.

use super::section::{Sections, When, sysstat_columns};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines, is_figure};
use crate::ingest::DateOrder;
use crate::ingest::cells::{Moment, Spelled, TimeReader, spelled};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::Sink;
use foldhash::HashMap;
use jiff::{civil::Date, tz::TimeZone};
use std::borrow::Cow;

const SYSTEMS: [&str; 6] = ["Linux", "HP-UX", "SunOS", "AIX", "Darwin", "FreeBSD"];
const EPOCH_DIGITS: usize = 10;
const TELLING_NAMES: &str = "%usr %user %idle kbmemfree cswch/s tps rxpck/s runq-sz pgpgin/s pswpin/s kbswpfree intr/s %CPU %MEM kB_rd/s totsck dentunusd rxerr/s active/s";

/// The date in a line such as `Linux 6.1 (host) 03/18/2026 _x86_64_ (8 CPU)`, if it is one.
pub fn banner(line: &str) -> Option<Option<Spelled>> {
    let line = line.trim_ascii_start();
    SYSTEMS.iter().any(|system| line.starts_with(system)).then(|| {
        let pieces = line.split('\t').skip(1).chain(line.split_whitespace().rev());
        pieces
            .filter_map(|piece| spelled(piece.trim().as_bytes()))
            .find(|parts| parts.day().is_some())
    })
}

/// A line whose clock is one word, which in Korean it is not.
fn joined(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        line.into()
    } else {
        line.replace("시 ", ":").replace("분 ", ":").into()
    }
}

/// The clock that a line starts with, and the words after it.
fn clock_and_rest(words: Words<'_>) -> Option<(Cow<'_, str>, Words<'_>)> {
    let first = words.get(0);
    // `pidstat -h` has no clock in its header, and may count seconds since 1970.
    if first == "#" && words.get(1) == "Time" {
        return Some(("".into(), words.skip(2)));
    } else if first.len() == EPOCH_DIGITS
        && first.bytes().all(|byte| byte.is_ascii_digit())
        && words.len() > 4
    {
        return Some((first.into(), words.skip(1)));
    }
    first.as_bytes().first().filter(|byte| byte.is_ascii_digit())?;
    let has_half = matches!(words.get(1), "AM" | "PM" | "am" | "pm");
    let has_zone = matches!(words.get(1 + usize::from(has_half)), "UTC" | "GMT" | "IST");
    let rest = words.skip(1 + usize::from(has_half) + usize::from(has_zone));
    if let [_, _, b':', _, _, b':', _, _] = first.as_bytes() {
        return Some((words.stretch(0..1 + usize::from(has_half)).into(), rest));
    }
    let clock = first.replace(['時', '时', '分', '.'], ":").replace(['秒', '초'], "");
    let has_seconds = (7..=8).contains(&clock.len()) && clock.matches(':').count() == 2;
    has_seconds.then(|| ((clock + if has_half { words.get(1) } else { "" }).into(), rest))
}

pub fn recognize(head: &Head) -> Recognized {
    let is_header = |line: &str| {
        let line =
            joined(if line.contains(" Time ") { line } else { line.trim_start_matches('#') });
        clock_and_rest(Cutter::default().words(&line)).is_some_and(|(_, names)| {
            !names.iter().any(is_figure)
                && names.iter().any(|name| TELLING_NAMES.split(' ').any(|known| known == name))
        })
    };
    let has_banner = first_lines(head, 3).any(|line| banner(line).is_some());
    let has_clocks = first_lines(head, 6)
        .any(|line| clock_and_rest(Cutter::default().words(&joined(line))).is_some());
    let has = |name: &str| first_lines(head, 8).any(|line| line.contains(name));
    let format = if has(" Command") {
        "pidstat"
    } else if first_lines(head, 8)
        .any(|line| Cutter::default().words(line).joined().contains("%soft %steal"))
    {
        "mpstat"
    } else {
        "sar"
    };
    ((has_banner && has_clocks) || first_lines(head, 20).any(is_header)).then(|| {
        let start = head.options.start_date.as_ref().and_then(|date| date.parse().ok());
        by_line(Sar {
            sections: Sections::new(format),
            order: head.options.date_order,
            guessed_order: None,
            shown_order: None,
            day_first_shift: 0,
            start,
            day: start,
            clocks: HashMap::default(),
            last: None,
        })
    })
}

struct Sar {
    sections: Sections,
    order: Option<DateOrder>,
    guessed_order: Option<DateOrder>,
    shown_order: Option<DateOrder>,
    /// Days from the banner's date as it was guessed to that date with the day first.
    day_first_shift: i32,
    /// The first day, if the user gave it.
    start: Option<Date>,
    day: Option<Date>,
    /// Each section starts again at the banner's day, and rolls over midnight by itself.
    clocks: HashMap<usize, TimeReader>,
    /// The time of the last row, for rows that leave it out.
    last: Option<Moment>,
}

impl Sar {
    fn start_day(&mut self, date: Option<Spelled>) {
        self.clocks.clear();
        self.day_first_shift = 0;
        self.day = self.start.take().or_else(|| {
            let mut date = date?;
            let (first, second) = date.date?;
            if date.order_is_open
                && first.max(second) <= 12
                && first != second
                && !date.looks_day_first
            {
                self.guessed_order = self.order.is_none().then_some(DateOrder::MonthFirst);
                let other = Date::new(date.year?, second, first).ok()?;
                self.day_first_shift = (other - date.day()?).get_days();
            } else if date.order_is_open && first.max(second) > 12 && self.order.is_none() {
                self.shown_order =
                    Some(if first > 12 { DateOrder::DayFirst } else { DateOrder::MonthFirst });
            }
            date.looks_day_first =
                self.order.map_or(date.looks_day_first, |order| order == DateOrder::DayFirst);
            date.day()
        });
    }

    fn time(&mut self, clock: &str) -> Option<Moment> {
        if clock.len() == EPOCH_DIGITS
            && let Ok(seconds) = clock.parse::<i64>()
        {
            return Some(Moment::Utc(seconds * 1000));
        }
        let reader = self
            .clocks
            .entry(self.sections.place()?)
            .or_insert_with(|| TimeReader::new(TimeZone::UTC, None, self.day));
        reader.read(clock.as_bytes()).map(|wall| Moment::Local(wall.0))
    }

    fn header(&mut self, clock: &str, names: Words, sink: &mut Sink) -> Result<(), Unread> {
        let columns = || sysstat_columns("", names);
        self.sections.enter(&names.joined(), sink, columns)?;
        // The header's time is that of the sample before, which may be before midnight.
        if self.sections.place().is_some_and(|place| !self.clocks.contains_key(&place)) {
            self.time(clock);
        }
        Ok(())
    }
}

impl LineFormat for Sar {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if let Some(date) = banner(text) {
            self.start_day(date);
            return Ok(());
        }
        let line = joined(text);
        let words = cutter.words(&line);
        let cells = match clock_and_rest(words) {
            Some((_, rest)) if matches!(rest.get(0), "" | "LINUX" | "unix" | "COM" | "HP-UX") => {
                self.last = None;
                return Err(Unread::Aside("a restart or a comment"));
            }
            Some((clock, names)) if !names.iter().any(is_figure) => {
                return self.header(&clock, names, sink);
            }
            Some((clock, cells)) => {
                self.last = self.time(&clock);
                // Locales with a clock of twelve hours and such a date put the month first.
                self.guessed_order.take_if(|_| clock.ends_with('M'));
                cells
            }
            None if text.starts_with([' ', '\t']) && self.last.is_some() => words,
            None => {
                self.last = None;
                return Err(Unread::Aside("an average or a comment"));
            }
        };
        let section = self.sections.current()?;
        // A command or a product, which comes last, may have blanks in it.
        let ends_in_text =
            cells.len() > section.width() && !is_figure(cells.get(section.width() - 1));
        let cells = if ends_in_text { cells.take(section.width()) } else { cells };
        let sheet = section.sheet(sink);
        let is_local = matches!(self.last, Some(Moment::Local(_)));
        (sheet.shown_order, sheet.guessed_order) =
            (self.shown_order, self.guessed_order.filter(|_| is_local));
        let shift = if is_local { self.day_first_shift } else { 0 };
        if sheet.day_first_shifts.last().is_none_or(|&(_, days)| days != shift) {
            sheet.day_first_shifts.push((sheet.lines.len(), shift));
        }
        if self.day.is_none() && is_local && sheet.lines.is_empty() {
            sink.note("The file has no banner with its date, so 2000-01-01 stands in; --start-date sets it.");
        }
        section.row(number, When::At(self.last.ok_or(Unread::Faulty("no time"))?), cells, sink)
    }
}
