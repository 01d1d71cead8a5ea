//! nmon: each line names its section and its snapshot, and `ZZZZ` lines give the snapshots' times.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{Moment, TimeReader};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use foldhash::HashMap;

pub fn recognize(head: &Head) -> Recognized {
    first_lines(head, 3).any(|line| line.starts_with("AAA,")).then(|| {
        by_line(Nmon {
            sections: Sections::new("nmon"),
            times: HashMap::default(),
            waiting: Some(Vec::new()),
        })
    })
}

struct Nmon {
    sections: Sections,
    times: HashMap<String, Moment>,
    /// Lines whose header or time is still to come, as in a sorted file. None at the end.
    waiting: Option<Vec<(u64, String)>>,
}

impl LineFormat for Nmon {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let cells: Vec<&str> = text.split(',').map(str::trim).collect();
        let is_tag = |tag: &str| {
            tag.len() > 4
                && tag.starts_with('T')
                && tag[1..].bytes().all(|byte| byte.is_ascii_digit())
        };
        match cells[..] {
            [name, ..] if name == "AAA" || name.starts_with("BBB") => Ok(()),
            ["TOP" | "UARG" | "SUMMARY" | "ERROR", ..] => {
                Err(Unread::Aside("about single processes"))
            }
            ["ZZZZ", tag, clock, date, ..] => {
                let wall = TimeReader::default().read(format!("{date} {clock}").as_bytes());
                self.times
                    .insert(tag.into(), Moment::Local(wall.ok_or(Unread::Faulty("no time"))?.0));
                Ok(())
            }
            [name, tag, ref values @ ..] if is_tag(tag) => {
                match (self.sections.turn_to(name), self.times.get(tag), &mut self.waiting) {
                    (Some(section), Some(&time), _) => {
                        let mut values: Vec<&str> =
                            values
                                .iter()
                                .map(|&value| {
                                    if matches!(value, "-1.0" | "-1" | "-0.0") { "" } else { value }
                                })
                                .collect();
                        values.resize(section.width(), "");
                        section.row(number, When::At(time), &values, sink)
                    }
                    (_, _, Some(waiting)) => {
                        waiting.push((number, text.into()));
                        Ok(())
                    }
                    _ => Err(Unread::Faulty("its section has no header, or its snapshot no time")),
                }
            }
            [name, _title, ref names @ ..] => {
                let columns = || {
                    names.iter().map(|column| (format!("{name} {column}"), Hint::Number)).collect()
                };
                self.sections.enter(name, sink, columns).map(|_| ())
            }
            _ => Err(Unread::Faulty("too few cells")),
        }
    }

    fn waiting(&mut self) -> Vec<(u64, String)> {
        self.waiting.take().unwrap_or_default()
    }
}
