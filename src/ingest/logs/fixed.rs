//! Reads the lines of a format whose fields are known beforehand.

use super::column::{Column, Kind};
use super::envelope::{Line, Source};
use super::lines::{LineFormat, Verdict};
use super::template::Template;
use crate::ingest::sink::{FieldId, Hint, SheetId, Sink};
use crate::ingest::{DurationUnit, TableKind, cells};
use std::ops::Range;

/// What finds the fields of a line: a template or a regular expression.
pub trait Scanner: Send {
    /// Whether a time at the start of a line can be its own, and not an envelope's.
    fn may_start_with_time(&self) -> bool;
    fn fields(&self) -> Vec<(&str, Kind)>;
    fn scan(&mut self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool;
}

impl Scanner for Template {
    fn may_start_with_time(&self) -> bool {
        self.fields.first().is_some_and(|field| field.kind == Kind::TIME)
    }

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
    last_length: usize,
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
        Self {
            name,
            scanner,
            adds_timers: false,
            is_chatty: false,
            cells: Vec::new(),
            last_length: 0,
            table: None,
        }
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
        let has_prefix = line.whole.len() > line.text.len();
        let is_own = has_prefix && line.program.is_empty() && self.scanner.may_start_with_time();
        let texts = match (is_own, has_prefix) {
            (true, _) => &[line.whole, line.dated, line.text][..],
            (_, true) => &[line.text, line.whole],
            _ => &[line.text],
        };
        let mut texts = texts.iter().copied().filter(|text| !text.is_empty());
        let Some(text) = texts.find(|text| self.scanner.scan(text, &mut self.cells)) else {
            return Verdict::Foreign;
        };
        let table = match &mut self.table {
            Some(table) => table,
            None => self.table.insert(self.open(line, sink)),
        };
        self.last_length = line.text.len();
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

    fn is_cut_short(&mut self, line: &Line) -> bool {
        /// Fewer fields than this are the start of any line.
        const TELLING: usize = 4;
        self.scanner.scan(line.text, &mut self.cells);
        let reaches_end = self.cells.last().is_some_and(|cell| cell.end + 2 >= line.text.len());
        line.text.len() < self.last_length && self.cells.len() >= TELLING && reaches_end
    }

    fn is_chatty(&self) -> bool {
        self.is_chatty
    }
}
