//! Times: from a cell's parts to an instant.

use super::spelling::{Spelled, seconds_at_start, spelled};
use super::{number, unpack_number};
use crate::ingest::DateOrder;
use crate::table::{DoubtfulZone, Timestamp};
use jiff::civil::{Date, DateTime, date};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

/// A time that a parser has worked out, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Utc(i64),
    /// As a clock on the wall showed it: the file's zone is still to be applied.
    Local(i64),
}

impl Moment {
    #[inline]
    pub(in crate::ingest) fn pack(self) -> [u8; 9] {
        let (marker, millis) = match self {
            Self::Utc(millis) => (0xfe, millis),
            Self::Local(millis) => (0xfd, millis),
        };
        let mut cell = [marker; 9];
        cell[1..].copy_from_slice(&millis.to_le_bytes());
        cell
    }

    pub(in crate::ingest) fn unpack(cell: &[u8]) -> Option<Self> {
        let millis = i64::from_le_bytes(cell.get(1..)?.try_into().ok()?);
        match cell[0] {
            0xfe => Some(Self::Utc(millis)),
            0xfd => Some(Self::Local(millis)),
            _ => None,
        }
    }
}

/// The text around the seconds of the last time that was read in full, and what it stood for.
#[derive(Clone, Debug, Default)]
struct Minute {
    before: Vec<u8>,
    after: Vec<u8>,
    start: i64,
    parts: Spelled,
}

/// Reads the times of one column in the file's order: ISO 8601, dates in any order with numbers or
/// names, clocks alone, and seconds to nanoseconds since 1970. Times that lack the date or the year
/// roll over midnight and the new year.
#[derive(Clone, Debug)]
pub struct TimeReader {
    zone: TimeZone,
    /// Milliseconds ahead of UTC, where the zone never changes that.
    fixed_offset: Option<i64>,
    start_date: Option<Date>,
    /// The order in use, once a date has needed one.
    pub(in crate::ingest) order: Option<DateOrder>,
    pub(in crate::ingest) order_is_certain: bool,
    /// The order that earlier dates were read in has proved wrong.
    pub(in crate::ingest) must_swap_earlier: bool,
    /// A year or a date had to be made up.
    pub(in crate::ingest) lacks_date: bool,
    /// A day and a month came without their year.
    pub(in crate::ingest) lacks_year: bool,
    /// An abbreviation that was taken in its likeliest meaning.
    pub(in crate::ingest) doubtful_zone: Option<&'static DoubtfulZone>,
    pub(in crate::ingest) counts_days_from_1904: bool,
    used_zone: bool,
    /// Where the last cell had an offset of its own, that offset.
    offset: Option<i32>,
    last_wall: Option<i64>,
    last_instant: i64,
    minute: Minute,
}

impl Default for TimeReader {
    fn default() -> Self {
        Self::new(TimeZone::UTC, None, None)
    }
}

/// Stands in for a missing date. A leap year, so that every day exists.
const SOME_DAY: Date = date(2000, 1, 1);
/// The years 1900 to 2200: anything else is no time.
const PLAUSIBLE: std::ops::Range<i64> = -2_208_988_800_000..7_258_118_400_000;

fn midnight(day: Date) -> i64 {
    day.duration_since(date(1970, 1, 1)).as_secs() * 1000
}

fn civil(wall: i64) -> DateTime {
    Offset::UTC.to_datetime(Timestamp(wall).instant())
}

impl TimeReader {
    pub fn new(zone: TimeZone, order: Option<DateOrder>, start_date: Option<Date>) -> Self {
        Self {
            fixed_offset: zone
                .to_fixed_offset()
                .ok()
                .map(|offset| i64::from(offset.seconds()) * 1000),
            zone,
            start_date,
            order,
            order_is_certain: order.is_some(),
            must_swap_earlier: false,
            lacks_date: false,
            lacks_year: false,
            doubtful_zone: None,
            counts_days_from_1904: false,
            used_zone: false,
            offset: None,
            last_wall: None,
            last_instant: i64::MIN,
            minute: Minute::default(),
        }
    }

    /// This reader, knowing what an earlier one learnt about the order of day and month.
    pub(in crate::ingest) fn following(mut self, earlier: &Self) -> Self {
        if !self.order_is_certain {
            (self.order, self.order_is_certain) = (earlier.order, earlier.order_is_certain);
        }
        self.lacks_date |= earlier.lacks_date;
        self.lacks_year |= earlier.lacks_year;
        self.used_zone |= earlier.used_zone;
        self.doubtful_zone = earlier.doubtful_zone;
        self.minute.before.clear();
        self
    }

    pub(in crate::ingest) fn assumed_utc(&self) -> bool {
        self.used_zone && self.zone.iana_name() == Some("UTC")
    }

    /// Fast where only the seconds differ from the cell before.
    #[inline]
    pub fn read(&mut self, cell: &[u8]) -> Option<Timestamp> {
        self.within_minute(cell).or_else(|| self.read_in_full(cell)).map(Timestamp)
    }

    /// An instant that a parser has computed, which needs no reader.
    #[inline]
    pub(in crate::ingest) fn computed(cell: &[u8]) -> Option<Timestamp> {
        let Moment::Utc(millis) = Moment::unpack(cell)? else { return None };
        PLAUSIBLE.contains(&millis).then_some(Timestamp(millis))
    }

    /// The parts of a cell that differs from the one before only in its `HH:MM:SS`.
    fn within_day(&self, cell: &[u8]) -> Option<Spelled> {
        let minutes = |text: &[u8; 6]| match *text {
            [
                tens @ b'0'..=b'2',
                ones @ b'0'..=b'9',
                b':',
                sixth @ b'0'..=b'5',
                last @ b'0'..=b'9',
                b':',
            ] => {
                let pair = |tens: u8, ones: u8| i64::from((tens - b'0') * 10 + (ones - b'0'));
                (pair(tens, ones) < 24).then(|| pair(tens, ones) * 60 + pair(sixth, last))
            }
            _ => None,
        };
        let Minute { before, after, parts, .. } = &self.minute;
        let (day, old) = before.split_last_chunk()?;
        let (new, rest) = cell.strip_prefix(day)?.split_first_chunk()?;
        let (minutes, (millis, length)) =
            (minutes(old).and(minutes(new))?, seconds_at_start(rest)?);
        let mut parts = *parts;
        parts.seconds = Some((before.len(), before.len() + length));
        parts.set_clock(minutes * Timestamp::MINUTE + millis);
        rest[length..].iter().eq(after).then_some(parts)
    }

    #[inline]
    fn within_minute(&self, cell: &[u8]) -> Option<i64> {
        let Minute { before, after, start, .. } = &self.minute;
        let (head, rest) = cell.split_at_checked(before.len())?;
        // Two words cover the usual lengths without a call.
        let same = match (head.first_chunk::<16>(), before.first_chunk::<16>()) {
            (Some(one), Some(other)) if head.len() <= 24 => {
                one == other && head.last_chunk::<8>() == before.last_chunk()
            }
            _ => !before.is_empty() && head == before,
        };
        let (millis, length) = same.then(|| seconds_at_start(rest))??;
        rest[length..].iter().eq(after).then_some(start + millis)
    }

    fn read_in_full(&mut self, cell: &[u8]) -> Option<i64> {
        let instant = match Moment::unpack(cell) {
            Some(Moment::Utc(millis)) => millis,
            Some(Moment::Local(wall)) => {
                self.in_zone(Some(wall).filter(|wall| PLAUSIBLE.contains(wall))?)
            }
            None if let Some(parts) = self.within_day(cell) => self.instant(parts, cell)?,
            None => match unpack_number(cell).or_else(|| number(cell.trim_ascii())) {
                Some(count) => self.counted(count, cell)?,
                None => self.written(cell).or_else(|| {
                    self.counted(
                        super::quantity(cell, crate::ingest::DecimalMark::Point)?.value,
                        b"",
                    )
                })?,
            },
        };
        PLAUSIBLE.contains(&instant).then_some(instant)
    }

    /// The same for a number that has been parsed already.
    pub(in crate::ingest) fn read_count(&mut self, count: f64) -> Option<Timestamp> {
        self.counted(count, b"").filter(|instant| PLAUSIBLE.contains(instant)).map(Timestamp)
    }

    /// A number: its size tells a spreadsheet's days from seconds to nanoseconds since 1970.
    fn counted(&mut self, count: f64, cell: &[u8]) -> Option<i64> {
        let millis = match count {
            2e4..8e4 => {
                let days_to_1970 = if self.counts_days_from_1904 { 24_107.0 } else { 25_569.0 };
                return Some(self.in_zone(((count - days_to_1970) * 86_400_000.0).round() as i64));
            }
            1.9e7..2.2e7 | 1.9e11..2.2e11 | 1.9e13..2.2e13 => return self.written(cell),
            1e8..1e10 => count * 1e3,
            1e11..1e13 => count,
            1e14..1e16 => count / 1e3,
            // Tenths of a microsecond, since 1601 in Windows and since the year 1 in .NET.
            1.26e17..1.5e17 => count / 1e4 - 11_644_473_600_000.0,
            6.3e17..6.6e17 => {
                return Some(self.in_zone((count / 1e4 - 62_135_596_800_000.0).round() as i64));
            }
            1e17..1e19 => count / 1e6,
            _ => return None,
        };
        // The nudge keeps 0.123 s, which has no exact binary form, from becoming 122 ms.
        Some((millis + 0.002) as i64)
    }

    fn written(&mut self, cell: &[u8]) -> Option<i64> {
        self.instant(spelled(cell)?, cell)
    }

    fn instant(&mut self, parts: Spelled, cell: &[u8]) -> Option<i64> {
        let wall = self.wall_time(&parts)?;
        let doubtful = parts
            .doubtful_zone
            .filter(|_| parts.offset.is_none() && self.zone.iana_name() == Some("UTC"));
        self.doubtful_zone = self.doubtful_zone.or(doubtful);
        // A clock alone goes on in the zone of the date before it.
        let earlier = self.offset.filter(|_| parts.date.is_none());
        (self.last_wall, self.offset) =
            (Some(wall), parts.offset.or(doubtful.map(|zone| zone.offset)).or(earlier));
        let instant = match self.offset {
            Some(seconds) => wall - i64::from(seconds) * 1000,
            None => self.in_zone(wall),
        };
        self.minute.before.clear();
        if let Some((start, end)) = parts.seconds {
            self.minute.before.extend_from_slice(&cell[..start]);
            cell[end..].clone_into(&mut self.minute.after);
            self.minute.parts = parts;
            self.minute.start = instant - seconds_at_start(&cell[start..])?.0;
        }
        Some(instant)
    }

    fn wall_time(&mut self, parts: &Spelled) -> Option<i64> {
        let clock = parts.clock.unwrap_or(0);
        self.lacks_date |=
            parts.year.is_none() && self.start_date.is_none() && self.last_wall.is_none();
        let start = self.start_date.unwrap_or(SOME_DAY);
        let Some(written) = parts.date else {
            let Some(last) = self.last_wall else { return Some(midnight(start) + clock) };
            // An hour back is a late line or the end of summer time; much more is the next day.
            let earliest = last - 2 * Timestamp::HOUR;
            return Some(earliest + (clock - earliest).rem_euclid(Timestamp::DAY));
        };
        let (month, day) =
            if parts.order_is_open { self.month_and_day(written, parts)? } else { written };
        self.lacks_year |= parts.year.is_none();
        let year = parts.year.unwrap_or_else(|| match self.last_wall.map(civil) {
            Some(last) => last.year() + i16::from((last.month() - month) / 7),
            None => start.year(),
        });
        Some(midnight(Date::new(year, month, day).ok()?) + clock)
    }

    fn month_and_day(&mut self, (first, second): (i8, i8), parts: &Spelled) -> Option<(i8, i8)> {
        let order_if =
            |day_first| if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        if first.max(second) > 12 && !self.order_is_certain {
            let shown = Some(order_if(first > 12));
            self.must_swap_earlier = self.order.is_some() && self.order != shown;
            (self.order, self.order_is_certain) = (shown, true);
        }
        let (month, day) = match *self.order.get_or_insert(order_if(parts.looks_day_first)) {
            DateOrder::DayFirst => (second, first),
            DateOrder::MonthFirst => (first, second),
        };
        (month <= 12).then_some((month, day))
    }

    /// The hour that is repeated when summer time ends is told apart by the order of the rows.
    fn in_zone(&mut self, wall: i64) -> i64 {
        self.used_zone = true;
        if let Some(offset) = self.fixed_offset {
            return wall - offset;
        }
        let at = |offset: Offset| wall - i64::from(offset.seconds()) * 1000;
        self.last_instant = match self.zone.to_ambiguous_timestamp(civil(wall)).offset() {
            AmbiguousOffset::Fold { before, after }
                if self.last_instant.abs_diff(at(after)) <= Timestamp::HOUR as u64
                    && (at(before) + 20 * Timestamp::MINUTE < self.last_instant
                        || self.zone.to_offset(Timestamp(self.last_instant).instant())
                            == after) =>
            {
                at(after)
            }
            AmbiguousOffset::Fold { before, .. } | AmbiguousOffset::Gap { before, .. } => {
                at(before)
            }
            AmbiguousOffset::Unambiguous { offset } => at(offset),
        };
        self.last_instant
    }

    /// The same time on the clock, a span of the calendar later.
    pub(in crate::ingest) fn moved(&self, time: Timestamp, span: jiff::Span) -> Timestamp {
        let later = self.zone.to_datetime(time.instant()).checked_add(span);
        later
            .and_then(|later| self.zone.to_timestamp(later))
            .map_or(time, |later| Timestamp(later.as_millisecond()))
    }

    /// A time that this reader gave, had day and month been the other way round.
    pub(in crate::ingest) fn swapped(&self, time: Timestamp) -> Timestamp {
        let own =
            self.offset.and_then(|seconds| Offset::from_seconds(seconds).ok()).map(TimeZone::fixed);
        let zone = own.as_ref().unwrap_or(&self.zone);
        let read = zone.to_datetime(time.instant());
        let other = read.with().month(read.day()).day(read.month()).build();
        other
            .and_then(|other| zone.to_timestamp(other))
            .map_or(time, |other| Timestamp(other.as_millisecond()))
    }
}
