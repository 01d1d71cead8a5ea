//! InfluxDB's annotated CSV: blocks, each with its own header and perhaps default values.

use super::section::{Sections, When};
use super::words::Cutter;
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::delimited::Record;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

pub fn recognize(head: &Head) -> Recognized {
    let is_influx =
        first_lines(head, 5).any(|line| line.replace('"', "").starts_with(",result,table,"));
    is_influx.then(|| {
        by_line(Influx {
            sections: Sections::new("InfluxDB CSV"),
            defaults: Vec::new(),
            groups: Record::default(),
            time: None,
        })
    })
}

struct Influx {
    sections: Sections,
    /// The columns that have a default, each with its place.
    defaults: Vec<(usize, String)>,
    groups: Record,
    /// The place of `_time`.
    time: Option<usize>,
}

impl Influx {
    fn header(&mut self, record: &Record, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let place = |name: &[u8]| record.iter().position(|cell| cell == name);
        self.time = place(b"_time").or_else(|| place(b"_stop"));
        let column = |at: usize| {
            let name = record.text(at);
            let hint = match name.as_str() {
                "table" | "_start" | "_stop" | "_time" => Hint::Ignored,
                "_field" | "_measurement" => Hint::Key,
                "_value" => Hint::Number,
                _ if self.groups.get(at) == b"true" || name == "result" => {
                    Hint::Text(crate::table::Meaning::Other)
                }
                _ => Hint::Guess,
            };
            (name, hint)
        };
        self.sections.enter(text, sink, || (1..record.width()).map(column).collect()).map(|_| ())
    }
}

impl LineFormat for Influx {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let (cells, record) = (cutter.cells(text, b','), || Record::of_line(text.as_bytes(), b','));
        match (cells.get(0), cells.get(1), cells.get(2)) {
            ("#default", ..) => {
                let given = cells.iter().enumerate().skip(1).filter(|(_, cell)| !cell.is_empty());
                self.defaults = given.map(|(at, cell)| (at, cell.into())).collect();
            }
            ("#group", ..) => self.groups = record(),
            ("#datatype", ..) => {}
            (_, "result", "table") => self.header(&record(), text, sink)?,
            _ if cells.iter().all(str::is_empty) => {}
            _ => {
                let section = self.sections.current()?;
                section.check_width(cells.len() - 1)?;
                let when = self.time.map_or(When::Unknown, |at| When::Written(cells.get(at)));
                let sheet = section.start_row(when, cells.skip(1), sink);
                for (at, default) in &self.defaults {
                    if *at < cells.len() && cells.get(*at).is_empty() {
                        sheet.set(section.field(at - 1), default.as_bytes());
                    }
                }
                sheet.commit(number);
            }
        }
        Ok(())
    }
}
