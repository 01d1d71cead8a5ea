//! One value a line with its name and time: stamped dumps of /proc, Graphite's plain text, and
//! Prometheus' text format with timestamps.

use super::section::{Sections, When};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{TimeReader, is_missing, number, spelled};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

struct Stamped<'a> {
    time: &'a str,
    /// Where the name and the value lie in the line.
    cells: [[u32; 2]; 2],
    unit: Option<&'static str>,
}

fn is_value(word: &str) -> bool {
    let is_plain = |byte: u8| matches!(byte, b'0'..=b'9' | b'.');
    // No word for a missing number is longer than this.
    word.bytes().all(is_plain)
        || number(word.as_bytes()).is_some()
        || (word.len() < 10 && !word.ends_with(':') && is_missing(word.as_bytes()))
}

/// Whether its time is one is left to the reader of times.
fn parse<'a>(line: &'a str, cutter: &'a mut Cutter) -> Option<Stamped<'a>> {
    // OpenMetrics may add an exemplar, with a value and a time of its own.
    let exemplar = memchr::memchr_iter(b'#', line.as_bytes())
        .find(|&at| line[..at].ends_with(' ') && line[at..].starts_with("# {"));
    let words = cutter.words(&line[..exemplar.unwrap_or(line.len())]);
    let unit = (words.last() == "kB").then_some("KiB");
    let count =
        words.len().checked_sub(2 + usize::from(unit.is_some())).filter(|&count| count > 0)?;
    let (first, middle, last) = (words.stretch(0..count), words.get(count), words.get(count + 1));
    if is_value(middle) {
        let is_name = first.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && (count == 1 || first.ends_with('}'));
        let cells = [[words.spans[0][0], words.spans[count - 1][1]], words.spans[count]];
        return (is_name && last.len() >= 10).then_some(Stamped { time: last, cells, unit });
    }
    let start = words.spans[count][0];
    let cells =
        [[start, start + middle.trim_end_matches(':').len() as u32], words.spans[count + 1]];
    (middle.starts_with(char::is_alphabetic) && is_value(last)).then_some(Stamped {
        time: first,
        cells,
        unit,
    })
}

fn is_stamped(line: &str) -> bool {
    parse(line, &mut Cutter::default()).is_some_and(|Stamped { time, cells, .. }| {
        let is_epoch = time.len() >= 10
            && number(time.as_bytes()).is_some()
            && TimeReader::default().read(time.as_bytes()).is_some();
        let is_first = !line[..cells[0][0] as usize].trim().is_empty();
        let has_clock = || spelled(time.as_bytes()).is_some_and(|parts| parts.clock.is_some());
        // A time may end in a zone's name in brackets, but here that is a log's process and message.
        is_epoch || (is_first && has_clock() && !time.contains(" ["))
    })
}

pub fn recognize(head: &Head) -> Recognized {
    let lines: Vec<&str> = first_lines(head, 40).filter(|line| !line.starts_with('#')).collect();
    let are_stamped = lines.len() > 1
        && is_stamped(lines[0])
        && lines.iter().filter(|line| is_stamped(line)).count() * 10 >= lines.len() * 9;
    are_stamped.then(|| by_line(Dump(Sections::new("stamped values"))))
}

struct Dump(Sections);

impl LineFormat for Dump {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if text.starts_with('#') {
            return Ok(());
        }
        let Stamped { time, cells, unit } =
            parse(text, cutter).ok_or(Unread::Faulty("not a time, a name and a value"))?;
        let columns = || vec![("name".into(), Hint::Key), ("value".into(), Hint::Number)];
        let section = self.0.enter(unit.unwrap_or("no unit"), sink, columns)?;
        if let Some(unit) = unit {
            section.sheet(sink).unit.get_or_insert_with(|| unit.into());
        }
        section.row(number, When::Written(time), Words { text, spans: &cells }, sink)
    }
}
