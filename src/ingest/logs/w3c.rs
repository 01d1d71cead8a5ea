//! The W3C extended format, in which a `#Fields:` line names the columns: IIS, CloudFront, and
//! proxies and application servers of many makes.

use super::column::{Column, Kind};
use super::envelope::{Line, Source};
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::template::position;
use super::vocabulary::kind_of;
use crate::ingest::DurationUnit::{Ms, S};
use crate::ingest::TableKind;
use crate::ingest::sink::{Hint, SheetId, Sink};
use bstr::ByteSlice;
use std::ops::Range;

#[derive(Default)]
pub struct Extended {
    names: Vec<String>,
    is_microsoft: bool,
    /// For rows that have only a clock.
    date: Option<jiff::civil::Date>,
    cells: Vec<Range<usize>>,
    /// Declared at the first row after each header.
    columns: Vec<Column>,
    sheet: Option<SheetId>,
    source: Source,
}

impl Extended {
    fn directive(&mut self, text: &[u8]) -> Verdict {
        let Some((name, value)) = text.split_once_str(":") else { return Verdict::Foreign };
        match name {
            // With commas it is a CSV table.
            b"#Fields" if !value.contains(&b',') => {
                self.names = value
                    .fields_with(char::is_whitespace)
                    .map(|name| name.to_str_lossy().into())
                    .collect();
                self.columns.clear();
            }
            b"#Software" => self.is_microsoft = value.contains_str("Microsoft"),
            b"#Date" => {
                self.date =
                    value.trim_ascii().get(..10).and_then(|day| day.to_str().ok()?.parse().ok())
            }
            b"#Version" | b"#Start-Date" | b"#End-Date" | b"#Remark" => {}
            _ => return Verdict::Foreign,
        }
        Verdict::Passed("a header line")
    }

    #[inline]
    fn cut(&mut self, text: &[u8]) {
        let separator = if memchr::memchr(b'\t', text).is_some() { b'\t' } else { b' ' };
        self.cells.clear();
        let mut start = 0;
        while start < text.len() {
            let closing = (text[start] == b'"').then(|| {
                text[start + 1..]
                    .find([b'"', separator])
                    .or(text[start + 1..].strip_suffix(b"\"").map(<[u8]>::len))
            });
            let (cell, next) = match closing.flatten() {
                Some(length) => (start + 1..start + 1 + length, start + length + 3),
                None => {
                    let end =
                        position(separator, &text[start..]).map_or(text.len(), |at| start + at);
                    (start..end, end + 1)
                }
            };
            self.cells.push(cell);
            start = next;
        }
    }

    fn declare(&mut self, text: &[u8], sink: &mut Sink) {
        let has = |wanted: &str| self.names.iter().any(|name| name == wanted);
        let is_iis = self.is_microsoft || has("sc-win32-status") || has("s-sitename");
        let (format, total) = match (has("x-edge-location"), is_iis) {
            (true, _) => ("CloudFront", Some(S)),
            (_, true) => ("IIS", Some(Ms)),
            _ => ("W3C extended log", None),
        };
        let id = *self.sheet.get_or_insert_with(|| sink.open(format, Some(TableKind::Requests)));
        sink.sheet(id).start_date = self.date;
        let declare = |(name, cell): (&String, &Range<usize>)| {
            // The standard says seconds, but those who write whole numbers mean milliseconds.
            let likely = if text[cell.clone()].contains(&b'.') { S } else { Ms };
            let kind = match name.as_str() {
                "time-taken" => total.map_or(Kind::Plain(Hint::LikelyTotal(likely)), Kind::total),
                "date" if !has("time") => Kind::TIME,
                "cs-uri" if has("cs-uri-stem") => Kind::IGNORED,
                name => kind_of(name),
            };
            kind.declare(name, sink.sheet(id))
        };
        self.columns = self.names.iter().zip(&self.cells).map(declare).collect();
    }
}

impl LineFormat for Extended {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        // A row may start with a time that looks like an envelope's.
        let text = if line.program.is_empty()
            && line.source.is_empty()
            && !line.text.starts_with(b"#")
            && self.names.first().is_some_and(|name| name != "date")
        {
            line.whole
        } else {
            line.text
        };
        if text.starts_with(b"#") {
            return self.directive(text);
        }
        if self.names.is_empty() {
            return Verdict::Foreign;
        }
        self.cut(text.trim_ascii_end());
        // CloudFront adds fields at the end, and tabs leave no doubt about the others.
        let has_enough = self.cells.len() > self.names.len() / 2
            && text.contains(&b'\t')
            && !line.may_be_cut
            && !self.names.iter().skip(self.cells.len()).any(|name| name == "time-taken");
        if self.cells.len() != self.names.len() && !has_enough {
            if self.names[0] == "date" && text.get(4) != Some(&b'-') {
                return Verdict::Foreign;
            }
            let is_short = self.cells.len() < self.names.len();
            return Verdict::Broken(if is_short {
                CUT_OFF
            } else {
                "more fields than the header names"
            });
        }
        if self.columns.len() < self.cells.len().min(self.names.len()) {
            self.declare(text, sink);
        }
        let Some(id) = self.sheet else { return Verdict::Foreign };
        let sheet = sink.sheet(id);
        for (column, cell) in self.columns.iter().zip(&self.cells) {
            column.set(&text[cell.clone()], sheet);
        }
        self.source.commit(line, sheet);
        Verdict::Used
    }
}
