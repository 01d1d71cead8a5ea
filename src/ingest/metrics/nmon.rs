//! nmon: each line names its section and its snapshot, and `ZZZZ` lines give the snapshots' times.

use super::section::{Sections, When};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{Moment, TimeReader, spelled};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::search::next_byte;
use crate::ingest::sink::{Hint, Sink};
use foldhash::HashMap;
use jiff::tz::TimeZone;

pub fn recognize(head: &Head) -> Recognized {
    let separator = first_lines(head, 3).find_map(|line| match line.as_bytes() {
        // Where the decimal mark is the comma, nmon parts cells with semicolons.
        [b'A', b'A', b'A', separator @ (b',' | b';'), ..] => Some(*separator),
        _ => None,
    })?;
    let (sections, clock, times) =
        (Sections::new("nmon"), TimeReader::default(), HashMap::default());
    Some(by_line(Nmon { sections, separator, clock, times, waiting: Some(Vec::new()) }))
}

struct Nmon {
    sections: Sections,
    separator: u8,
    clock: TimeReader,
    /// By the number of the snapshot.
    times: HashMap<u32, Moment>,
    /// Lines whose header or time is still to come, as in a sorted file. None at the end.
    waiting: Option<Vec<(u64, String)>>,
}

/// The number in `T0012`.
fn snapshot(tag: &str) -> Option<u32> {
    tag.trim_ascii().strip_prefix('T').filter(|digits| digits.len() > 3)?.parse().ok()
}

impl Nmon {
    fn row(
        &mut self,
        number: u64,
        snapshot: u32,
        cells: Words,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let (section, time) =
            (self.sections.turn_to(cells.get(0).trim_ascii()), self.times.get(&snapshot));
        let Some((section, &time)) = section.zip(time) else {
            let lost = Unread::Faulty("its section has no header, or its snapshot no time");
            self.waiting.as_mut().ok_or(lost)?.push((number, cells.text.into()));
            return Ok(());
        };
        let values = cells.skip(2).take(section.width());
        let sheet = section.start_row(When::At(time), values, sink);
        if next_byte(b'-', cells.text.as_bytes(), 0).is_some() {
            let is_unknown =
                |&at: &usize| matches!(values.get(at).trim(), "-1.0" | "-1" | "-0.0" | "-1,0");
            (0..values.len()).filter(is_unknown).for_each(|at| sheet.set(section.field(at), b""));
        }
        sheet.commit(number);
        Ok(())
    }
}

impl LineFormat for Nmon {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let cells = cutter.cells(text, self.separator);
        match (cells.get(0).trim_ascii(), snapshot(cells.get(1))) {
            // Early versions give the date only here.
            ("AAA", _) if cells.get(1) == "date" => {
                let day = spelled(cells.get(2).as_bytes()).and_then(|date| date.day());
                self.clock = TimeReader::new(TimeZone::UTC, None, day);
                Ok(())
            }
            (name, _) if name == "AAA" || name.starts_with("BBB") => Ok(()),
            ("TOP" | "UARG" | "SUMMARY" | "ERROR", _) => {
                Err(Unread::Aside("about single processes"))
            }
            ("ZZZZ", snapshot) => {
                let wall = self.clock.read([cells.get(3), cells.get(2)].join(" ").as_bytes());
                let (snapshot, wall) = snapshot.zip(wall).ok_or(Unread::Faulty("no time"))?;
                self.times.insert(snapshot, Moment::Local(wall.0));
                Ok(())
            }
            (_, Some(snapshot)) => self.row(number, snapshot, cells, sink),
            _ if cells.len() < 2 => Err(Unread::Faulty("too few cells")),
            (name, None) => {
                let column = |title: &str| (format!("{name} {}", title.trim()), Hint::Number);
                self.sections
                    .enter(name, sink, || cells.skip(2).iter().map(column).collect())
                    .map(drop)
            }
        }
    }

    fn waiting(&mut self) -> Vec<(u64, String)> {
        self.waiting.take().unwrap_or_default()
    }
}
