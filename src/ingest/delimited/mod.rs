//! CSV and its kin, as tools, people and spreadsheets save them.

mod columns;
mod dialect;
mod layout;
mod record;
mod scan;

pub use record::Record;

use super::ReadError;
use super::draft::is_amount;
use super::format::{Block, Head, Parser, Recognized};
use super::names::Name;
use super::sink::{Sheet, SheetId, Sink, Span};
use bstr::ByteSlice;
use columns::Columns;
use layout::Layout;

/// A quote that is not closed within this many bytes is a stray one.
const LONGEST_RECORD: usize = 1 << 20;
pub const TOTALS: &str = "total totals sum grandtotal subtotal average mean summe gesamt totale";

/// A parser for a table. One without a header may be free text with commas in it, so `otherwise`
/// is asked first.
pub fn recognize(head: &Head, otherwise: impl FnOnce() -> Recognized) -> Recognized {
    let layout =
        Layout::find(head).filter(|_| !matches!(head.text.trim_ascii_start(), [b'<' | b'{', ..]));
    let layout = layout
        .filter(|layout| layout.header.is_some() || !starts_with_a_message(head, layout.separator));
    let is_sure = layout.as_ref().is_some_and(|layout| {
        layout.separator != b' ' && (layout.header.is_some() || layout.names.len() > 3)
    });
    if !is_sure && let Some(parser) = otherwise() {
        return Some(parser);
    }
    let mut layout = layout?;
    let (dialect, sheet) = dialect::open(head, &mut layout);
    Some(Box::new(Delimited::new(layout, dialect.only, sheet)))
}

/// Whether the first cell would be a time and then words, as in a server's error log.
fn starts_with_a_message(head: &Head, separator: u8) -> bool {
    let line = head.lines().next().unwrap_or_default();
    let cell = line.split(|&byte| byte == separator && separator != b' ').next().unwrap_or(line);
    let words = cell
        .split(|&byte| byte == b' ')
        .filter(|word| word.len() > 1 && word.iter().all(u8::is_ascii_lowercase));
    cell.contains(&b':') && words.count() >= if separator == b' ' { 6 } else { 2 }
}

struct Delimited {
    layout: Layout,
    columns: Columns,
    /// The first cells of the titles and the header, which come again where files were joined.
    preamble: foldhash::HashSet<Vec<u8>>,
    only: Option<&'static str>,
    /// The sheet until the sink has it.
    unopened: Option<Sheet>,
    sheet: Option<SheetId>,
    /// The first bytes of lines that may be something other than a row.
    suspect: [bool; 256],
    marks: scan::Marks,
    /// Plain rows that are still to be handed over, each by the place of its first cell.
    plain_rows: Vec<u32>,
    /// Whether any of them has quotes around a cell.
    has_quotes: bool,
    record: Record,
    /// The start of a quoted record that goes on in the next block, and its line.
    unfinished: (Vec<u8>, u64),
}

impl Parser for Delimited {
    fn wants_many_lines(&self) -> bool {
        true
    }

    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        let (mut text, line) = std::mem::take(&mut self.unfinished);
        if text.is_empty() {
            self.read_lines(block, false, sink);
        } else {
            text.extend_from_slice(block.text);
            self.read_lines(Block { text: &text, first_line: line }, false, sink);
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        let (text, first_line) = std::mem::take(&mut self.unfinished);
        self.read_lines(Block { text: &text, first_line }, true, sink);
        Ok(())
    }
}

/// Whether a line's only quotes are pairs around whole cells, so that all its separators are real.
fn is_simply_quoted(text: &[u8], starts: &[u32]) -> bool {
    let line = &text[starts[0] as usize..starts[starts.len() - 1] as usize];
    let mut quotes = 0;
    for pair in starts.windows(2) {
        let ends_line = text[pair[1] as usize - 1] == b'\n';
        match &text[pair[0] as usize..pair[1] as usize - 1] {
            [b'"', .., b'"'] => quotes += 2,
            [b'"', .., b'"', b'\r'] if ends_line => quotes += 2,
            _ => {}
        }
    }
    memchr::memchr_iter(b'"', line).count() == quotes
}

impl Delimited {
    fn new(layout: Layout, only: Option<&'static str>, sheet: Sheet) -> Self {
        let mut suspect = [layout.separator == b' ' || layout.separator == 0; 256];
        let header_start = layout.header.as_ref().and_then(|header| header.get(0).first().copied());
        let totals = TOTALS
            .split(' ')
            .map(|word| word.as_bytes()[0].to_ascii_uppercase())
            .chain(*b"t")
            .filter(|_| !layout.has_times);
        for byte in [b'#', b'"', b'\r', b'\n', 0xef, layout.separator]
            .into_iter()
            .chain(header_start)
            .chain(totals)
        {
            suspect[usize::from(byte)] = true;
        }
        Self {
            columns: Columns::new(&layout),
            preamble: Default::default(),
            layout,
            only,
            unopened: Some(sheet),
            sheet: None,
            suspect,
            marks: scan::Marks::default(),
            plain_rows: Vec::new(),
            has_quotes: false,
            record: Record::default(),
            unfinished: Default::default(),
        }
    }

    #[inline(never)]
    fn read_lines(&mut self, Block { text, first_line }: Block, is_last: bool, sink: &mut Sink) {
        let id =
            *self.sheet.get_or_insert_with(|| sink.adopt(self.unopened.take().unwrap_or_default()));
        let base = sink.sheet(id).text.len() as u32;
        sink.sheet(id).text.extend_from_slice(text);
        self.marks.scan(text, self.layout.separator);
        let quote_from =
            |at: usize| text[at..].find_byte(b'"').map_or(usize::MAX, |quote| at + quote);
        let (mut first_cell, mut next_quote, mut done) = (0, quote_from(0), 0);
        for index in 0..self.marks.line_ends.len() {
            let (line, after) = (first_line + index as u64, self.marks.line_ends[index] as usize);
            let first = std::mem::replace(&mut first_cell, after);
            let (start, end) =
                (self.marks.starts[first] as usize, self.marks.starts[after] as usize);
            if start < done {
                continue;
            }
            let initial = text[start + usize::from(text[start] == b'"')];
            let cell = || &text[start..self.marks.starts[first + 1] as usize - 1];
            let is_plain = after - first == self.columns.fields.len()
                && !self.suspect[usize::from(initial)]
                && !self.columns.may_be_header(initial, cell)
                && line >= self.layout.header_lines.end
                && self.only.is_none()
                && (next_quote >= end || is_simply_quoted(text, &self.marks.starts[first..=after]));
            if is_plain {
                if next_quote < end {
                    (self.has_quotes, next_quote) = (true, quote_from(end));
                }
                self.plain_rows.push(first as u32);
                sink.sheet(id).commit(line);
                continue;
            }
            self.hand_over_plain_rows(base, sink.sheet(id));
            let Some(length) = self.split(&text[start..], end - start, line, is_last) else {
                self.unfinished = (text[start..].to_vec(), line);
                return;
            };
            self.read_record(line, &text[start..end], id, sink);
            done = start + length;
            if next_quote < done {
                next_quote = quote_from(done);
            }
        }
        self.hand_over_plain_rows(base, sink.sheet(id));
    }

    #[inline(never)]
    fn hand_over_plain_rows(&mut self, base: u32, sheet: &mut Sheet) {
        if self.plain_rows.is_empty() {
            return;
        }
        let (rows_before, last) =
            (sheet.lines.len() - self.plain_rows.len(), self.columns.fields.len() - 1);
        for (column, id) in self.columns.fields.iter().enumerate() {
            let Some(field) = sheet.fields.get_mut(id.0) else { continue };
            let starts = &self.marks.starts[column..];
            field.spans.resize(rows_before, Span::default());
            field.spans.extend(self.plain_rows.iter().map(|&first| {
                let pair = &starts[first as usize..first as usize + 2];
                Span { start: base + pair[0], end: base + pair[1] - 1 }
            }));
            if column == last {
                let spans = field.spans[rows_before..].iter_mut();
                spans.for_each(|span| {
                    span.end -= u32::from(sheet.text[span.end as usize - 1] == b'\r')
                });
            }
            if self.has_quotes {
                for span in &mut field.spans[rows_before..] {
                    let quoted = u32::from(sheet.text[span.start as usize] == b'"');
                    *span = Span { start: span.start + quoted, end: span.end - quoted };
                }
            }
        }
        self.has_quotes = false;
        self.plain_rows.clear();
    }

    /// Splits the record that `text` starts with, and returns its length; nothing if its end is
    /// still to come. A stray quote costs no line but its own.
    fn split(
        &mut self,
        text: &[u8],
        line_length: usize,
        line: u64,
        is_last: bool,
    ) -> Option<usize> {
        let separator = self.layout.separator;
        match self.record.split(&text[..text.len().min(line_length + LONGEST_RECORD)], separator) {
            Some(length) if length == line_length => return Some(length),
            Some(length)
                if self.fits()
                    && line >= self.layout.header_lines.start
                    && !self.swallows_rows(&text[line_length..length]) =>
            {
                return Some(length);
            }
            None if !is_last && text.len() < LONGEST_RECORD => return None,
            _ => self.record.split_line(&text[..line_length], separator),
        }
        Some(line_length)
    }

    /// Whether the later lines of a quoted record look like rows of their own.
    fn swallows_rows(&self, later: &[u8]) -> bool {
        let width = self.columns.fields.len();
        width > 2
            && later
                .lines()
                .all(|line| line.find_iter(&[self.layout.separator]).count() + 1 >= width)
            && later.lines().count() > 1
    }

    fn fits(&self) -> bool {
        self.record.width() >= self.layout.least_width
            && self.record.used_width() <= self.columns.fields.len()
    }

    fn read_record(&mut self, line: u64, text: &[u8], id: SheetId, sink: &mut Sink) {
        let (record, layout) = (&self.record, &self.layout);
        let first = record.get(0);
        if line < layout.header_lines.end && !first.is_empty() {
            self.preamble.insert(first.into());
        }
        let repeats = |header: &Record| {
            (1..header.width().max(record.width())).all(|at| header.get(at) == record.get(at))
                && first.ends_with(header.get(0))
        };
        let is_total = || first.len() < 14 && Name::new(&first.to_str_lossy()).is(TOTALS);
        if record.used_width() == 0
            || layout.header_lines.contains(&line)
            || (line == 1 && first.starts_with(b"sep="))
        {
        } else if line < layout.header_lines.start {
            sink.pass_over(line, "above the table", text);
        } else if layout.header.as_ref().is_some_and(repeats) {
            sink.pass_over(line, "the header again", text);
        } else if self.columns.is_header(record) {
            sink.pass_over(
                line,
                "a header with other columns, which the rows below it follow",
                text,
            );
            self.columns.follow(record, sink.sheet(id));
            self.layout.least_width = self.columns.fields.len();
            self.layout.header = Some(record.clone());
        } else if !self.fits() && self.preamble.contains(first) && !record.iter().any(is_amount) {
            sink.pass_over(line, "the header again", text);
        } else if first.starts_with(b"#") && (first.starts_with(b"# ") || !self.fits()) {
            sink.pass_over(line, "a comment", text);
        } else if !layout.has_times && is_total() {
            sink.pass_over(line, "a total", text);
        } else if !self.fits() {
            let reason = if record.width() < layout.least_width {
                "too few cells"
            } else {
                "too many cells"
            };
            sink.skip(line, reason, text);
        } else if self.only.is_some_and(|only| only.as_bytes() != first) {
            sink.pass_over(line, "another metric", text);
        } else {
            let sheet = sink.sheet(id);
            self.columns
                .fields
                .iter()
                .zip(record.iter())
                .for_each(|(&field, cell)| sheet.set(field, cell));
            sheet.commit(line);
        }
    }
}
