//! The W3C extended format, in which a `#Fields:` line names the columns: IIS, CloudFront, and
//! proxies and application servers of many makes.

use super::column::{Column, Kind};
use super::envelope::{Line, Source};
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::vocabulary::kind_of;
use crate::ingest::DurationUnit::{Ms, S};
use crate::ingest::TableKind;
use crate::ingest::search::next_byte;
use crate::ingest::sink::{Hint, SheetId, Sink};
use bstr::ByteSlice;
use std::ops::Range;

/// A quote that is not closed within this many bytes is part of its field.
const LONGEST_QUOTED: usize = 8192;

#[derive(Default)]
pub struct Extended {
    header: Vec<u8>,
    names: Vec<String>,
    is_microsoft: bool,
    /// For rows that have only a clock.
    date: Option<jiff::civil::Date>,
    cells: Vec<Range<usize>>,
    /// Declared at the first row after each new header.
    columns: Vec<Column>,
    sheet: Option<SheetId>,
    source: Source,
}

impl Extended {
    fn directive(&mut self, text: &[u8]) -> Verdict {
        let Some((name, value)) = text.split_once_str(":") else { return Verdict::Foreign };
        match name {
            b"#Fields" if value == self.header => {}
            // With commas it is a CSV table.
            b"#Fields" if !value.contains(&b',') => {
                value.clone_into(&mut self.header);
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
            let is_closing = |&at: &usize| {
                text[at] == b'"' && text.get(at + 1).is_none_or(|&next| next == separator)
            };
            let closing = (text[start] == b'"')
                .then(|| (start + 1..text.len()).take(LONGEST_QUOTED).find(is_closing));
            let end = || next_byte(separator, text, start).unwrap_or(text.len());
            let cell = closing.flatten().map_or_else(|| start..end(), |end| start + 1..end);
            let next = cell.end + 1 + usize::from(cell.start > start);
            self.cells.push(cell);
            start = next;
        }
    }

    /// Why the row that was cut does not fit the header, if it does not.
    fn misfit(&self, text: &[u8], may_be_cut: bool) -> Option<Verdict> {
        let (cells, names) = (self.cells.len(), &self.names);
        // CloudFront adds fields at the end, and tabs leave no doubt about the others.
        let has_enough = || {
            let lacks_total = names.iter().skip(cells).any(|name| name == "time-taken");
            text.contains(&b'\t') && cells > names.len() / 2 && !may_be_cut && !lacks_total
        };
        if cells == names.len() || has_enough() {
            None
        } else if names[0] == "date" && text.get(4) != Some(&b'-') {
            Some(Verdict::Foreign)
        } else {
            Some(Verdict::Broken(if cells < names.len() {
                CUT_OFF
            } else {
                "more fields than the header names"
            }))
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
        if line.text.starts_with(b"#") {
            return self.directive(line.text);
        }
        let Some(first) = self.names.first() else { return Verdict::Foreign };
        // A row may start with a time that looks like an envelope's.
        let text = if first == "date" || !line.program.is_empty() { line.text } else { line.whole };
        self.cut(text.trim_ascii_end());
        if let Some(verdict) = self.misfit(text, line.may_be_cut) {
            return verdict;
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
