//! InfluxDB's annotated CSV: blocks, each with its own header and perhaps default values.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::delimited::Record;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use bstr::ByteSlice;

pub fn recognize(head: &Head) -> Recognized {
    let is_influx =
        first_lines(head, 5).any(|line| line.replace('"', "").starts_with(",result,table,"));
    is_influx.then(|| {
        by_line(Influx {
            sections: Sections::new("InfluxDB CSV"),
            defaults: Record::default(),
            groups: Record::default(),
            time: None,
        })
    })
}

struct Influx {
    sections: Sections,
    defaults: Record,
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
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let record = Record::of_line(text.as_bytes(), b',');
        match (record.get(0), record.get(1), record.get(2)) {
            (b"#default", ..) => self.defaults = record,
            (b"#group", ..) => self.groups = record,
            (b"#datatype", ..) => {}
            (_, b"result", b"table") => self.header(&record, text, sink)?,
            _ if record.used_width() == 0 => {}
            _ => {
                let cell = |at| {
                    Some(record.get(at))
                        .filter(|cell| !cell.is_empty())
                        .unwrap_or(self.defaults.get(at))
                        .to_str()
                        .unwrap_or_default()
                };
                let cells: Vec<&str> = (1..record.width()).map(cell).collect();
                self.sections.current()?.row(
                    number,
                    self.time.map_or(When::Unknown, |at| When::Written(cell(at))),
                    &cells,
                    sink,
                )?;
            }
        }
        Ok(())
    }
}
