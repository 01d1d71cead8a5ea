//! The parts of a date or a time, in any of the usual spellings.

use crate::table::{DOUBTFUL_ZONES, DoubtfulZone, Timestamp, abbreviation_offset};
use jiff::tz::TimeZone;

/// What a cell says, before the order of day and month, the year and the zone are settled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spelled {
    pub year: Option<i16>,
    /// Month and day; or, where `order_is_open`, the two numbers as they were written.
    pub date: Option<(i8, i8)>,
    pub order_is_open: bool,
    /// Points or dashes, and no AM or PM: the habit of those who write the day first.
    pub looks_day_first: bool,
    /// Milliseconds since midnight.
    pub clock: Option<i64>,
    /// Seconds ahead of UTC.
    pub offset: Option<i32>,
    pub(super) doubtful_zone: Option<&'static DoubtfulZone>,
    /// Where the seconds, with their fraction, start and end in the cell.
    pub(super) seconds: Option<(usize, usize)>,
    /// Which half of the day, on a clock of twelve hours.
    afternoon: Option<bool>,
}

impl Spelled {
    /// Sets the clock from its figures as written, which may count only half a day.
    pub(super) fn set_clock(&mut self, written: i64) {
        const HALF_DAY: i64 = 12 * 3_600_000;
        let in_half = |afternoon| written % HALF_DAY + i64::from(afternoon) * HALF_DAY;
        self.clock = Some(self.afternoon.map_or(written, in_half));
    }

    /// With the offset that the zone had then. The next cell may have another, so nothing is remembered.
    fn in_zone(self, zone: &TimeZone) -> Option<Self> {
        let wall = self
            .day()?
            .at(0, 0, 0, 0)
            .checked_add(jiff::SignedDuration::from_millis(self.clock?))
            .ok()?;
        let offset =
            self.offset.or_else(|| Some(zone.to_offset(zone.to_timestamp(wall).ok()?).seconds()));
        Some(Self { offset, seconds: None, ..self })
    }

    /// The date, if it is whole. Where the order is open, the numbers decide, or else the style.
    pub fn day(&self) -> Option<jiff::civil::Date> {
        let (first, second) = self.date?;
        let day_first =
            self.order_is_open && (first > 12 || (second <= 12 && self.looks_day_first));
        let (month, day) = if day_first { (second, first) } else { (first, second) };
        jiff::civil::Date::new(self.year?, month, day).ok()
    }
}

/// English, then what German, French, Spanish, Italian and Dutch spell otherwise.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio januari",
    "february februar février febrero febbraio februari",
    "march märz mrz mars marzo maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août agosto augustus",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre diciembre dicembre",
];

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// The first digits of `text`, at most nine: their value and their number.
fn digits(text: &[u8]) -> (i32, usize) {
    let run = text.iter().take(9).take_while(|byte| byte.is_ascii_digit());
    run.fold((0, 0), |(value, count), digit| (value * 10 + i32::from(digit - b'0'), count + 1))
}

/// The milliseconds in `SS` or `SS.fff…` at the start of `text`, and the bytes that they take.
#[inline]
pub(super) fn seconds_at_start(text: &[u8]) -> Option<(i64, usize)> {
    let &[tens @ b'0'..=b'6', ones @ b'0'..=b'9', ref rest @ ..] = text else { return None };
    let mut millis = i64::from(tens - b'0') * 10_000 + i64::from(ones - b'0') * 1000;
    let [b'.' | b',' | b':', b'0'..=b'9', ..] = rest else { return Some((millis, 2)) };
    let mut length = 3;
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        millis += i64::from(digit - b'0') * [100, 10, 1, 0][(length - 3).min(3)];
        length += 1;
    }
    Some((millis, length))
}

#[derive(Default)]
struct Scan {
    found: Spelled,
    /// The date's numbers, each with its number of digits.
    numbers: [(i32, usize); 3],
    count: usize,
    month: Option<i8>,
}

/// Reads a cell that holds a date, a clock or both, and nothing else.
pub fn spelled(cell: &[u8]) -> Option<Spelled> {
    if let [b'/' | b'\\', ..] = cell
        && let Some(parts) = microsoft_json(cell)
    {
        return Some(parts);
    }
    let (mut scan, mut at) = (Scan::default(), 0);
    while let Some(&byte) = cell.get(at).filter(|_| cell.len() < 80) {
        let rest = &cell[at..];
        at += match byte {
            b'0'..=b'9' => scan.number(rest, at)?,
            b'-' if !cell.contains(&b'T') && scan.is_end_of_range(rest) => rest.len(),
            b'A'..=b'Z'
                if scan.found.clock.is_some()
                    && rest.contains(&b'/')
                    && let Some(zone) = place(rest) =>
            {
                return scan.finish()?.in_zone(&zone);
            }
            b'+' | b'-' if scan.found.clock.is_some() && (scan.count > 0 || byte == b'+') => {
                scan.offset(rest)?
            }
            // Go's monotonic reading, or a zone's name after its offset.
            b'm' | b'(' | b'[' if scan.found.offset.is_some() && is_remark(rest) => rest.len(),
            b'.' | b'-' => {
                scan.found.looks_day_first = true;
                1
            }
            b' ' | b'\t' | b'\r' | b'/' | b',' | b':' | b'_' | b'@' | b'[' | b']' | b'\'' => 1,
            _ => scan.word(rest)?,
        };
    }
    scan.finish()
}

impl Scan {
    fn number(&mut self, text: &[u8], at: usize) -> Option<usize> {
        let (value, length) = digits(text);
        let is_marked =
            |marks: &[&str]| marks.iter().any(|mark| text[length..].starts_with(mark.as_bytes()));
        let part = match self.found.clock {
            None if value <= 24 && is_marked(&["時", "时", "시"]) => Some(3_600_000),
            Some(_) if value < 60 && is_marked(&["分", "분"]) => Some(60_000),
            Some(_) if value <= 60 && is_marked(&["秒", "초"]) => Some(1000),
            _ => None,
        };
        if let Some(millis) = part {
            *self.found.clock.get_or_insert(0) += i64::from(value) * millis;
            return Some(length + "時".len());
        }
        let after_date = self.count + usize::from(self.month.is_some()) == 3;
        if self.found.clock.is_none() {
            if length <= 2
                && (text.get(length) == Some(&b':')
                    || (after_date && matches!(text.get(length), Some(b'.' | b'-'))))
            {
                return self.clock(text, length, 1, at);
            }
            if after_date && (length == 6 || (length == 4 && at == 8)) {
                return self.clock(text, 2, 0, at);
            }
        }
        if self.count == 0 && length >= 8 {
            let (packed, _) = digits(&text[..8]);
            (self.numbers, self.count) =
                ([(packed / 10_000, 4), (packed / 100 % 100, 2), (packed % 100, 2)], 3);
            return Some(8);
        }
        *self.numbers.get_mut(self.count)? = (value, length);
        self.count += 1;
        Some(length)
    }

    /// Reads `H:MM`, `H:MM:SS.fff`, or with a `gap` of 0, `HHMM` or `HHMMSS`.
    fn clock(&mut self, text: &[u8], hour_digits: usize, gap: usize, at: usize) -> Option<usize> {
        let hour = digits(&text[..hour_digits]).0;
        let mut end = hour_digits + gap + 2;
        let (minute, 2) = digits(text.get(end - 2..end)?) else { return None };
        let mut millis = i64::from(hour * 60 + minute) * 60_000;
        let has_seconds = if gap == 0 {
            text.get(end).is_some_and(u8::is_ascii_digit)
        } else {
            text.get(end) == text.get(hour_digits)
        };
        if has_seconds {
            let (seconds, length) = seconds_at_start(&text[end + gap..])?;
            self.found.seconds = Some((at + end + gap, at + end + gap + length));
            (millis, end) = (millis + seconds, end + gap + length);
        }
        self.found.clock = Some(millis);
        (hour <= 24 && minute < 60).then_some(end)
    }

    /// Whether `-23:01` ends a stretch that began at `23:00`, and is no offset.
    fn is_end_of_range(&self, text: &[u8]) -> bool {
        const LONGEST_MINUTES: i64 = 120;
        let (Some(start), None, [b'-', _, _, b':', _, _]) =
            (self.found.clock, self.found.seconds, text)
        else {
            return false;
        };
        let end = i64::from(digits(&text[1..]).0 * 60 + digits(&text[4..]).0);
        (1..=LONGEST_MINUTES).contains(&(end - start / 60_000).rem_euclid(24 * 60))
    }

    fn offset(&mut self, text: &[u8]) -> Option<usize> {
        let (minutes, length) = match digits(&text[1..]) {
            (both, 4) => (both / 100 * 60 + both % 100, 5),
            (hours, length @ 1..=2) if text.get(1 + length) == Some(&b':') => {
                (hours * 60 + digits(text.get(length + 2..length + 4)?).0, length + 4)
            }
            (hours, length @ 1..=2) => (hours * 60, 1 + length),
            _ => return None,
        };
        self.found.offset = Some(minutes * if text[0] == b'-' { -60 } else { 60 });
        (minutes <= 18 * 60).then_some(length)
    }

    fn word(&mut self, text: &[u8]) -> Option<usize> {
        if let [b'T', b'0'..=b'9', ..] = text {
            return Some(1);
        }
        let length =
            text.iter().take_while(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count();
        let written =
            std::str::from_utf8(&text[..length]).ok().filter(|word| !word.is_empty())?.trim();
        if let Some(offset) = abbreviation_offset(written).filter(|_| self.found.clock.is_some()) {
            self.found.offset.get_or_insert(offset);
            return Some(length);
        }
        let word = written.to_lowercase();
        let begins = |names: &str| {
            let mut names = names.as_bytes().split(|&byte| byte == b' ');
            word.len() >= 3 && names.any(|name| name.iter().take(word.len()).eq(word.as_bytes()))
        };
        match word.as_str() {
            "am" | "上午" | "午前" | "오전" => self.found.afternoon = Some(false),
            "pm" | "下午" | "午後" | "오후" => self.found.afternoon = Some(true),
            "a" | "p" if text.get(length) == Some(&b'.') && self.found.clock.is_some() => {
                self.found.afternoon = Some(word == "p")
            }
            "m" if self.found.afternoon.is_some() => {}
            "년" | "월" | "일" => {}
            "" | "t" | "at" | "st" | "nd" | "rd" | "th" | "de" | "uhr" | "年" | "月" | "日" => {}
            _ if begins(WEEKDAYS) => {}
            _ => match MONTHS.iter().position(|names| begins(names)) {
                Some(month) if self.month.is_none() => self.month = Some(month as i8 + 1),
                _ if self.count > 0 && self.found.clock.is_some() && is_zone_like(written) => {
                    self.found.doubtful_zone =
                        DOUBTFUL_ZONES.iter().find(|zone| zone.name == written);
                }
                _ => return None,
            },
        }
        Some(length)
    }

    fn finish(self) -> Option<Spelled> {
        let mut found = self.found;
        if let (Some(clock), Some(_)) = (found.clock, found.afternoon) {
            found.set_clock(clock);
            found.looks_day_first = false;
        }
        let has_clock = found.clock.is_some();
        let (year, month, day) = match (self.month.map(i32::from), &self.numbers[..self.count]) {
            (None, []) => return has_clock.then_some(found),
            (Some(month), &[(day, 1..=2)]) if has_clock => (None, month, day),
            (Some(month), &[(year, 4), (day, 1..=2)] | &[(day, 1..=2), (year, 2 | 4)]) => {
                (Some(year), month, day)
            }
            (Some(month), &[(year, 4)]) => (Some(year), month, 1),
            (None, &[(year, 4), (month, 1..=2), (day, 1..=2)]) => (Some(year), month, day),
            (None, &[(year, 4), (month, 2)]) if !has_clock => (Some(year), month, 1),
            (None, &[(packed, 6)]) if has_clock => {
                (Some(packed / 10_000), packed / 100 % 100, packed % 100)
            }
            (None, &[(first, 1..=2), (second, 1..=2), (year, 2 | 4)]) => {
                found.order_is_open = true;
                (Some(year), first, second)
            }
            (None, &[(first, 1..=2), (second, 1..=2)]) if has_clock => {
                found.order_is_open = true;
                (None, first, second)
            }
            _ => return None,
        };
        found.year = year.map(|year| match year {
            0..70 => year + 2000,
            70..100 => year + 1900,
            _ => year,
        } as i16);
        found.date = Some((month as i8, day as i8));
        let smaller = if found.order_is_open { month.min(day) } else { month };
        let is_date = (1..=12).contains(&smaller) && month.max(day) <= 31 && day > 0;
        (is_date && found.year.is_none_or(|year| (1900..2200).contains(&year))).then_some(found)
    }
}

/// `/Date(1773748200000)/`, as .NET and PowerShell write it. An offset after the count says only
/// where it was written.
#[cold]
fn microsoft_json(cell: &[u8]) -> Option<Spelled> {
    let count = cell.strip_prefix(b"\\").unwrap_or(cell).strip_prefix(b"/Date(")?;
    let millis = super::number(&count[..count.iter().position(|byte| b")+-".contains(byte))?])?;
    let time = TimeZone::UTC.to_datetime(jiff::Timestamp::from_millisecond(millis as i64).ok()?);
    Some(Spelled {
        year: Some(time.year()),
        date: Some((time.month(), time.day())),
        clock: Some(millis as i64 % Timestamp::DAY),
        offset: Some(0),
        ..Spelled::default()
    })
}

/// A zone such as `Europe/Berlin`.
fn place(text: &[u8]) -> Option<TimeZone> {
    TimeZone::get(std::str::from_utf8(text).ok()?.trim_end_matches([' ', ']'])).ok()
}

fn is_remark(text: &[u8]) -> bool {
    let closing = text.iter().position(|byte| b")]".contains(byte));
    text.starts_with(b"m=")
        || closing.is_some_and(|at| text[at..].trim_ascii().iter().all(|byte| b")]".contains(byte)))
}

fn is_zone_like(word: &str) -> bool {
    (3..=5).contains(&word.len())
        && word.ends_with('T')
        && word.bytes().all(|byte| byte.is_ascii_uppercase())
}
