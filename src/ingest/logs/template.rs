//! Lines whose fields come in a fixed order, with fixed text between them.

use super::column::{Column, Kind};
use super::envelope::{Line, Source};
use super::lines::{LineFormat, Verdict};
use super::timers::has_unit;
use super::tokens::{is_escaped, list_goes_on};
use super::vocabulary::{kind_called, kind_of};
use crate::ingest::sink::{FieldId, Hint, SheetId, Sink};
use crate::ingest::{DurationUnit, TableKind, cells};
use crate::table::Meaning;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    /// The spaces in the field itself, as in a time with its offset.
    spaces: usize,
    is_numeric: bool,
    /// The fixed text after it.
    until: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    start: Vec<u8>,
    pub fields: Vec<Field>,
    /// A line may end, or go another way, after this many fields.
    required: Option<usize>,
}

impl Template {
    /// Reads fixed text with `{name}` or `{name:kind}` for each field. `{?}` marks the place
    /// after which fields are optional, and a space after the kind is one that the field holds.
    pub fn new(pattern: &str) -> Self {
        let mut template = Self::default();
        let mut parts = pattern.split('{');
        template.push_text(parts.next().unwrap_or_default());
        for (field, text) in parts.filter_map(|part| part.split_once('}')) {
            match field.split_once(':') {
                _ if field == "?" => template.required = Some(template.fields.len()),
                Some((name, kind)) => template.push_field(
                    name,
                    kind_called(kind.trim_end()),
                    kind.matches(' ').count(),
                ),
                None => template.push_field(field, kind_of(field), 0),
            }
            template.push_text(text);
        }
        template
    }

    pub fn push_text(&mut self, text: &str) {
        let end = self.fields.last_mut().map_or(&mut self.start, |field| &mut field.until);
        end.extend_from_slice(text.as_bytes());
    }

    pub fn push_field(&mut self, name: &str, kind: Kind, spaces: usize) {
        // Nothing tells where two fields without text between them meet, so they are one.
        if let Some(last) = self.fields.last_mut().filter(|last| last.until.is_empty()) {
            if kind == Kind::URL {
                (last.name, last.kind) = (name.into(), kind);
            }
            return;
        }
        let is_numeric = matches!(name, "status" | "sc-status")
            || matches!(
                kind,
                Kind::Plain(Hint::Total(_) | Hint::Timer(_) | Hint::Bytes | Hint::Number)
            );
        let kind = if name == "_" { Kind::Skip } else { kind };
        self.fields.push(Field { name: name.into(), kind, spaces, is_numeric, until: Vec::new() });
    }

    /// Adds a time, or one more part of the time just before, such as its fraction or its zone.
    pub fn push_time(&mut self, spaces: usize) {
        match self.fields.last_mut() {
            Some(last)
                if last.kind == Kind::TIME && matches!(last.until[..], [] | [b'.' | b' ']) =>
            {
                last.spaces += spaces + usize::from(last.until == b" ");
                last.until.clear();
            }
            _ => self.push_field("time", Kind::TIME, spaces),
        }
    }

    /// Finds where each field lies. False if the line is not of this form.
    #[inline]
    pub fn scan(&self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool {
        cells.clear();
        if !begins(text, &self.start) {
            return false;
        }
        let mut at = self.start.len();
        for (index, field) in self.fields.iter().enumerate() {
            if matches!(field.kind, Kind::Plain(Hint::Total(_))) {
                at += text[at..].iter().take_while(|&&byte| byte == b' ').count();
            }
            if let Some(end) = field.closing_quote(text, at) {
                cells.push(at + 1..end);
                at = end + 1 + field.until.len();
                continue;
            }
            let next = self.fields.get(index + 1);
            let found = field.end(text, at, next.is_some_and(|next| next.is_numeric));
            let end = found.unwrap_or_else(|| field.end_of_line(text).max(at));
            if !field.admits(&text[at..end]) {
                break;
            }
            cells.push(at..end);
            let Some(end) = found else { break };
            at = end + field.until.len();
        }
        cells.len() >= self.required.unwrap_or(self.fields.len())
    }
}

/// `starts_with`, without a call for the few bytes between fields.
#[inline]
fn begins(text: &[u8], start: &[u8]) -> bool {
    text.len() >= start.len() && start.iter().zip(text).all(|(one, other)| one == other)
}

impl Field {
    /// Some programs quote a text only when they have one, and else write a bare dash.
    #[inline]
    fn closing_quote(&self, text: &[u8], at: usize) -> Option<usize> {
        if text.get(at) != Some(&b'"') || self.is_numeric || self.until != b" " {
            return None;
        }
        let mut ends = memchr::memchr_iter(b'"', &text[at + 1..]).map(|end| at + 1 + end);
        ends.find(|&end| text.get(end + 1) == Some(&b' ') && !is_escaped(text, end))
    }

    #[inline]
    fn end(&self, text: &[u8], mut from: usize, number_follows: bool) -> Option<usize> {
        let &first = self.until.first()?;
        let mut spaces = self.spaces;
        loop {
            let at = from + position(first, &text[from..])?;
            from = at + 1;
            let is_inside = match first {
                b' ' if spaces > 0 => {
                    spaces -= 1;
                    true
                }
                b' ' => self.is_list() && list_goes_on(text, at),
                // Not every program escapes quotes.
                b'"' => {
                    let next = text.get(at + self.until.len());
                    is_escaped(text, at)
                        || (number_follows && next.is_some_and(|&byte| !is_figure(byte)))
                }
                _ => false,
            };
            if !is_inside && begins(&text[at..], &self.until) {
                return Some(at);
            }
        }
    }

    /// The end of a field that is the line's last, before what there is of its closing text.
    fn end_of_line(&self, text: &[u8]) -> usize {
        let closing = (1..self.until.len()).rev().find(|&n| text.ends_with(&self.until[..n]));
        text.len() - closing.unwrap_or(0)
    }

    #[inline]
    fn is_list(&self) -> bool {
        matches!(self.kind, Kind::Client | Kind::EachTry(_) | Kind::LastTry(_))
    }

    #[inline]
    fn admits(&self, cell: &[u8]) -> bool {
        let figures = || cell.iter().take_while(|&&byte| is_figure(byte)).count();
        match self.kind {
            Kind::Plain(Hint::Time) => {
                let is_plain = || cell.iter().fold(true, |plain, &byte| plain & (byte != b'['));
                cell.len() >= 8 && cell.iter().any(u8::is_ascii_digit) && is_plain()
            }
            Kind::Plain(Hint::Text(Meaning::Method)) => {
                cell == b"-" || cell.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
            }
            _ if !self.is_numeric => self.until[..] != *b"/" || !cell.contains(&b' '),
            // Between quotes, nginx may write nothing for a dash.
            _ if cell.is_empty() => self.until.starts_with(b"\""),
            // A total may carry its unit.
            Kind::Plain(Hint::Total(_)) => figures() == cell.len() || has_unit(cell),
            _ => figures() == cell.len(),
        }
    }
}

#[inline]
fn is_figure(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+')
}

/// `memchr`, after a look at the first eight bytes, within which most fields end.
#[inline]
pub fn position(byte: u8, text: &[u8]) -> Option<usize> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let Some((word, rest)) = text.split_first_chunk() else {
        return text.iter().position(|&other| other == byte);
    };
    let others = u64::from_le_bytes(*word) ^ (EACH * u64::from(byte));
    match others.wrapping_sub(EACH) & !others & (EACH * 0x80) {
        0 => memchr::memchr(byte, rest).map(|at| at + 8),
        found => Some(found.trailing_zeros() as usize / 8),
    }
}

/// What finds the fields of a line: a template or a regular expression.
pub trait Scanner: Send {
    fn fields(&self) -> Vec<(&str, Kind)>;
    fn scan(&mut self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool;
}

impl Scanner for Template {
    fn fields(&self) -> Vec<(&str, Kind)> {
        self.fields.iter().map(|field| (field.name.as_str(), field.kind)).collect()
    }

    #[inline]
    fn scan(&mut self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool {
        Template::scan(self, text, cells)
    }
}

/// Reads the lines that a scanner fits.
pub struct Fixed<S> {
    name: &'static str,
    scanner: S,
    /// The total is the sum of the timers.
    pub adds_timers: bool,
    pub is_chatty: bool,
    cells: Vec<Range<usize>>,
    table: Option<Table>,
}

struct Table {
    sheet: SheetId,
    columns: Vec<Column>,
    /// The total, and the fields that add up to it.
    sum: Option<(FieldId, Vec<usize>)>,
    /// For a format without a time of its own, the envelope's.
    outer_time: Option<FieldId>,
    source: Source,
}

impl<S: Scanner> Fixed<S> {
    pub fn new(name: &'static str, scanner: S) -> Self {
        Self { name, scanner, adds_timers: false, is_chatty: false, cells: Vec::new(), table: None }
    }

    fn open(&self, line: &Line, sink: &mut Sink) -> Table {
        let id = sink.open(self.name, Some(TableKind::Requests));
        let (sheet, fields) = (sink.sheet(id), self.scanner.fields());
        let columns = fields.iter().map(|(name, kind)| kind.declare(name, sheet)).collect();
        let sum = self.adds_timers.then(|| {
            let timers =
                (0..fields.len()).filter(|&at| fields[at].1 == Kind::timer(DurationUnit::S));
            (sheet.field("duration", Hint::Total(Some(DurationUnit::S))), timers.collect())
        });
        let lacks_time = !line.time.is_empty() && fields.iter().all(|field| field.1 != Kind::TIME);
        let outer_time = lacks_time.then(|| sheet.field("logged_at", Hint::Guess));
        Table { sheet: id, columns, sum, outer_time, source: Source::default() }
    }
}

impl<S: Scanner> LineFormat for Fixed<S> {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let text = if self.scanner.scan(line.text, &mut self.cells) {
            line.text
        } else if line.whole.len() > line.text.len()
            && self.scanner.scan(line.whole, &mut self.cells)
        {
            line.whole
        } else {
            return Verdict::Foreign;
        };
        let table = match &mut self.table {
            Some(table) => table,
            None => self.table.insert(self.open(line, sink)),
        };
        let sheet = sink.sheet(table.sheet);
        for (column, cell) in table.columns.iter().zip(&self.cells) {
            column.set(&text[cell.clone()], sheet);
        }
        if let Some((total, timers)) = &table.sum {
            // A timer of -1 means that no answer came.
            let seconds = |&at: &usize| {
                cells::number(&text[self.cells.get(at)?.clone()]).filter(|&timer| timer >= 0.0)
            };
            let sum: Option<f64> = timers.iter().map(seconds).sum();
            sum.into_iter().for_each(|sum| sheet.set_number(*total, sum));
        }
        table.outer_time.into_iter().for_each(|field| sheet.set(field, line.time));
        table.source.commit(line, sheet);
        Verdict::Used
    }

    fn is_chatty(&self) -> bool {
        self.is_chatty
    }
}
