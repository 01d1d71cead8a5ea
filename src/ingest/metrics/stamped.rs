//! One value a line with its name and time: stamped dumps of /proc, Graphite's plain text, and
//! Prometheus' text format with timestamps.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{TimeReader, is_missing, number, spelled};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::Sink;

struct Stamped<'a> {
    time: &'a str,
    name: &'a str,
    value: &'a str,
    unit: Option<&'a str>,
}

fn last_word(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once([' ', '\t']).map(|(before, word)| (before.trim_end(), word))
}

fn parse(line: &str) -> Option<Stamped<'_>> {
    let is_number = |word: &str| number(word.as_bytes()).is_some() || is_missing(word.as_bytes());
    let is_epoch = |word: &str| {
        word.len() >= 10 && is_number(word) && TimeReader::default().read(word.as_bytes()).is_some()
    };
    // OpenMetrics may add an exemplar, with a value and a time of its own.
    let line = line.split_once(" # {").map_or(line, |(sample, _)| sample);
    let (line, unit) =
        line.trim().strip_suffix(" kB").map_or((line.trim(), None), |line| (line, Some("KiB")));
    let (before, last) = last_word(line).filter(|(_, last)| is_number(last))?;
    let (first, middle) = last_word(before)?;
    if is_number(middle) {
        let is_name = first.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && (first.ends_with('}') || !first.contains([' ', '\t']));
        return (is_name && is_epoch(last)).then_some(Stamped {
            time: last,
            name: first,
            value: middle,
            unit,
        });
    }
    let is_time =
        is_epoch(first) || spelled(first.as_bytes()).is_some_and(|parts| parts.clock.is_some());
    // A time may end in a zone's name in brackets, but here that is a log's process and message.
    (is_time && !first.contains(" [") && middle.starts_with(char::is_alphabetic)).then(|| Stamped {
        time: first,
        name: middle.trim_end_matches(':'),
        value: last,
        unit,
    })
}

pub fn recognize(head: &Head) -> Recognized {
    let lines: Vec<&str> = first_lines(head, 40).filter(|line| !line.starts_with('#')).collect();
    let is_stamped = lines.len() > 1
        && parse(lines[0]).is_some()
        && lines.iter().filter_map(|line| parse(line)).count() * 10 >= lines.len() * 9;
    is_stamped.then(|| by_line(Dump(Sections::new("stamped values"))))
}

struct Dump(Sections);

impl LineFormat for Dump {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        if text.starts_with('#') {
            return Ok(());
        }
        let Stamped { time, name, value, unit } =
            parse(text).ok_or(Unread::Faulty("not a time, a name and a value"))?;
        let section = self.0.enter_long(unit.unwrap_or_default(), sink)?;
        section.sheet(sink).unit = unit.map(String::from);
        section.row(number, When::Written(time), &[name, value], sink)
    }
}
