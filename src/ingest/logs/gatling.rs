//! Gatling's simulation.log, in the releases that write it as text.

use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{LineFormat, Verdict};
use crate::ingest::DurationUnit::Ms;
use crate::ingest::cells::{number, pack_number};
use crate::ingest::format::Head;
use crate::ingest::sink::Sink;

const FIELDS: [(&str, Kind); 6] = [
    ("time", Kind::TIME),
    ("duration", Kind::total(Ms)),
    ("group", Kind::TEXT),
    ("name", Kind::OPERATION),
    ("result", Kind::OUTCOME),
    ("message", Kind::OUTCOME),
];
const OTHER_RECORDS: [&[u8]; 5] = [b"RUN", b"USER", b"GROUP", b"ERROR", b"ASSERTION"];

fn cells(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b'\t')
}

fn epoch_millis(cell: &[u8]) -> Option<f64> {
    (cell.len() == 13).then(|| number(cell))?
}

/// Whether a file starts as this log does. Thousands of users may start before the first request.
pub fn starts(head: &Head) -> bool {
    let first = head.lines().find(|line| !line.starts_with(b"ASSERTION\t")).unwrap_or_default();
    matches!(cells(first).next(), Some(b"RUN" | b"USER" | b"REQUEST"))
        && cells(first).any(|cell| epoch_millis(cell).is_some())
}

pub struct Simulation {
    shelf: Shelf<6>,
    record: Held<6>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self { shelf: Shelf::new("Gatling", FIELDS), record: Held::default() }
    }
}

impl LineFormat for Simulation {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let mut cells = cells(line.text);
        match cells.next().unwrap_or_default() {
            b"REQUEST" => {}
            other if OTHER_RECORDS.contains(&other) => {
                return Verdict::Passed("another record than a request's");
            }
            _ => return Verdict::Foreign,
        }
        // Before release 3.4 the scenario or the user's number comes first.
        let mut last = [&b""[..]; 4];
        while let Some(cell) = cells.next() {
            let [group, name, start, end] = last;
            if matches!(cell, b"OK" | b"KO")
                && let Some((from, to)) = epoch_millis(start).zip(epoch_millis(end))
            {
                let message = cells.next().unwrap_or_default().trim_ascii();
                let values = [start, &pack_number(to - from), group, name, cell, message];
                (0..).zip(values).for_each(|(field, value)| self.record.set(field, value));
                self.record.line = Some(line.number);
                self.shelf.put(&mut self.record, sink);
                return Verdict::Used;
            }
            last = [name, start, end, cell];
        }
        Verdict::Broken("a request without its start, end and result")
    }

    /// A failure's message can take several lines.
    fn is_chatty(&self) -> bool {
        true
    }
}
