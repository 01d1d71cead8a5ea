//! Finds a date and time somewhere in a line.

use crate::ingest::cells::spelled;
use std::ops::Range;

/// How far a time can reach to either side of the colon after its hour.
const REACH: usize = 34;
/// A time further into a line is part of a message.
const FARTHEST: usize = 2000;

/// Remembers how the last time was spelled, so that the next is found without reading it.
#[derive(Default)]
pub struct TimeFinder {
    last: Vec<u8>,
    /// Where the colon after the hour is in `last`.
    colon: usize,
}

impl TimeFinder {
    /// The first time in `text` that has seconds, and a date unless it starts the line.
    #[inline]
    pub fn find(&mut self, text: &[u8]) -> Option<Range<usize>> {
        memchr::memchr_iter(b':', &text[..text.len().min(FARTHEST)]).find_map(|colon| {
            let [
                b'0'..=b'9',
                _,
                b'0'..=b'5',
                b'0'..=b'9',
                b':',
                b'0'..=b'6',
                b'0'..=b'9',
                rest @ ..,
            ] = &text[colon.checked_sub(1)?..]
            else {
                return None;
            };
            // In `2026:09:14:00` the first colon follows the year.
            let follows_year = matches!(rest, [b':', _, _, ..])
                && colon >= 4
                && text[colon - 4..colon].iter().all(u8::is_ascii_digit);
            if follows_year {
                return None;
            }
            self.like_last(text, colon).or_else(|| self.search(text, colon))
        })
    }

    #[inline]
    fn like_last(&self, text: &[u8], colon: usize) -> Option<Range<usize>> {
        let start = colon.checked_sub(self.colon).filter(|_| !self.last.is_empty())?;
        let end = start + self.last.len();
        let class = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
        let pairs = text.get(start..end)?.iter().zip(&self.last);
        let is_alike = pairs.fold(true, |alike, (&new, &old)| alike & (class(new) == old));
        let goes_on = match text[end..] {
            [b'.' | b',', next, ..] => next.is_ascii_digit(),
            [b' ', ref rest @ ..] => {
                let is_end = |byte: &u8| !(byte.is_ascii_alphanumeric() || b"+-".contains(byte));
                rest.split(is_end).next().is_some_and(is_zone)
            }
            [b'+' | b'-', next, ..] => next.is_ascii_digit(),
            [next, ..] => next.is_ascii_alphanumeric(),
            [] => false,
        };
        (is_alike && !goes_on && is_edge(text, start)).then_some(start..end)
    }

    /// Widens the clock to the left and then to the right, as far as it stays a time.
    #[cold]
    fn search(&mut self, text: &[u8], colon: usize) -> Option<Range<usize>> {
        let seconds = colon + 6;
        let starts = (colon.saturating_sub(REACH)..colon)
            .filter(|&at| text[at].is_ascii_alphanumeric() && is_edge(text, at));
        let mut times = starts.filter_map(|at| Some((at, spelled(&text[at..seconds])?)));
        // What lies before a bracket is not part of the time in it.
        let (start, found) = times.find(|(at, _)| !text[*at..colon].contains(&b'['))?;
        let has_year_after = |end: usize| {
            let last = text[..end].rsplit(|&byte| byte == b' ').next().unwrap_or_default();
            last.len() == 4 && text[start].is_ascii_alphabetic()
        };
        let end = (seconds..=text.len().min(colon + REACH)).rev().find(|&end| {
            let added = &text[seconds..end];
            text[end - 1].is_ascii_alphanumeric()
                && !text.get(end).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'=')
                && is_time_ending(added)
                && spelled(&text[start..end])
                    .is_some_and(|time| time.year == found.year || has_year_after(end))
        })?;
        if found.date.is_none() && start > 1 {
            return None;
        }
        let zeroed = |&byte: &u8| if byte.is_ascii_digit() { b'0' } else { byte };
        (self.last, self.colon) = (text[start..end].iter().map(zeroed).collect(), colon - start);
        Some(start..end)
    }
}

fn is_edge(text: &[u8], at: usize) -> bool {
    at == 0 || !(text[at - 1].is_ascii_alphanumeric() || b".-_".contains(&text[at - 1]))
}

/// An offset, the abbreviation of a zone, or a half of the day.
fn is_zone(word: &[u8]) -> bool {
    match word {
        [b'+' | b'-', b'0'..=b'9', _, ..] => !word.contains(&b','),
        b"UTC" | b"MSK" | b"WIB" | b"WITA" | b"AM" | b"PM" => true,
        b"GET" | b"PUT" | b"POST" | b"START" | b"ALERT" | b"CRIT" => false,
        [_, _, .., b'T'] => word.len() <= 5 && word.iter().all(u8::is_ascii_uppercase),
        _ => false,
    }
}

/// Whether what follows the seconds can be a fraction, a zone and a year, and not the next field.
fn is_time_ending(added: &[u8]) -> bool {
    let mut words = added.split(|&byte| byte == b' ');
    let attached = words.next().unwrap_or_default();
    let is_year = |word: &[u8]| word.len() == 4 && word.iter().all(u8::is_ascii_digit);
    attached.iter().all(|byte| byte.is_ascii_digit() || b".,:+-Z".contains(byte))
        && words.all(|word| is_zone(word) || is_year(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_whole_time_and_no_more() {
        let mut finder = TimeFinder::default();
        for (before, time, after) in [
            ("10.0.0.1 - - [", "06/Sep/2026:05:58:05 +0900", "] \"GET /\""),
            ("2001:db8::12:34:56 - 7 [", "06/Sep/2026:05:58:05 -0100", "]"),
            ("", "2026-03-01 10:00:00,123", " INFO took 2 ms"),
            ("", "2026-03-01 10:00:00.008", " 2574 INFO"),
            ("", "2026-03-01 10:00:00", " GET /"),
            ("", "2026-03-01 10:00:00 CET", ":[local]:me@db:[12]:LOG:"),
            ("", "2026-03-01 10:00:00 UTC", " [20]: [1-1]"),
            ("", "2026-03-01 10:00:00.120 +03", " [20] LOG:"),
            ("I, [", "2026-03-01T10:00:00.123456", " #12]  INFO"),
            ("[GIN] ", "2026/03/01 - 10:00:00", " | 200 |"),
            ("{38 vars} [", "Sun Mar  1 22:49:12 2026", "] POST"),
            ("", "10:00:00.123", " [main] INFO"),
        ] {
            let line = format!("{before}{time}{after}");
            for _ in 0..2 {
                assert_eq!(finder.find(line.as_bytes()).map(|found| &line[found]), Some(time));
            }
        }
        assert_eq!(finder.find(b"lap time 00:01:02 today"), None);
    }
}
