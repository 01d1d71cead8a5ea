//! Records of named values, whether JSON, logfmt or LTSV wrote them.

use super::dialects::{self, DIALECTS, Dialect};
use super::envelope::{Line, Source};
use super::keys::{Binding, Keys, MOST_KEYS, Signs};
use super::lines::{CUT_OFF, MESSAGE, Verdict};
use crate::ingest::TableKind;
use crate::ingest::search::next_byte;
use crate::ingest::sink::{FieldId, Hint, SheetId, Sink};
use jiter::Jiter;
use std::ops::Range;

/// Which of a program's messages are records. Those that are no messages always are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    /// Those that say what was asked for, and how it ended or how long it took.
    Requests,
    Timed,
    All,
}

struct Cell {
    key: usize,
    value: Range<usize>,
    /// It lies between quotes, and may hold escapes.
    is_quoted: bool,
}

struct Table {
    sheet: SheetId,
    columns: Binding,
    outer_time: Option<FieldId>,
    source: Source,
}

pub struct Records {
    format: &'static str,
    wanted: Wanted,
    pub keys: Keys,
    cells: Vec<Cell>,
    pub signs: Signs,
    /// The fewest values that a record has had.
    shortest: Option<usize>,
    /// For each dialect, and last for records of none.
    tables: Vec<Option<Table>>,
}

impl Records {
    pub fn new(format: &'static str, wanted: Wanted) -> Self {
        let tables = (0..=DIALECTS.len()).map(|_| None).collect();
        let (keys, cells, signs) = Default::default();
        Self { format, wanted, keys, cells, signs, shortest: None, tables }
    }

    #[inline]
    pub fn start(&mut self) {
        self.keys.restart();
        self.cells.clear();
        self.signs = Signs::default();
    }

    /// Adds the value that lies at `value` in the record's `text`.
    #[inline]
    pub fn push(&mut self, key: usize, text: &[u8], value: Range<usize>, is_quoted: bool) {
        self.signs |= self.keys.signs(key, &text[value.clone()]);
        self.cells.push(Cell { key, value, is_quoted });
    }

    #[inline]
    fn is_wanted(&self, dialect: Option<&Dialect>, text: &[u8]) -> bool {
        let Signs { duration, status, target, message, .. } = self.signs;
        match (dialect, self.wanted) {
            (Some(dialect), _) => dialect.only.iter().all(|(path, start)| {
                let cell = self.cells.iter().find(|cell| self.keys[cell.key].path == *path);
                cell.is_none_or(|cell| text[cell.value.clone()].starts_with(start.as_bytes()))
            }),
            (None, Wanted::All) => true,
            (None, Wanted::Timed) => !message || duration || (target && status),
            (None, Wanted::Requests) => {
                !message || (target && status) || (duration && (target || status))
            }
        }
    }

    /// For a syntax in which nothing closes a record.
    pub fn finish_unless_cut(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let ends_empty = self.cells.last().is_some_and(|cell| cell.value.is_empty());
        let length = self.cells.len() - usize::from(ends_empty);
        if line.may_be_cut && self.shortest.is_some_and(|shortest| length < shortest) {
            return Verdict::Broken(CUT_OFF);
        }
        let verdict = self.finish(line, sink);
        if verdict == Verdict::Used {
            self.shortest = Some(self.shortest.map_or(length, |shortest| shortest.min(length)));
        }
        verdict
    }

    /// Hands the record over. Its values lie in `line.text`, and `line.time` serves if it has none.
    pub fn finish(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let marked = dialects::marked(self.signs.marks);
        let dialect = marked.map(|at| &DIALECTS[at]);
        if self.cells.is_empty() || !self.is_wanted(dialect, line.text) {
            return Verdict::Passed(dialect.map_or(MESSAGE, |_| "another record than a request's"));
        }
        if std::mem::take(&mut self.keys.overflowed) {
            sink.note(format!(
                "Keys after the first {MOST_KEYS}, and very long ones, were left out."
            ));
        }
        let table = self.tables[marked.unwrap_or(DIALECTS.len())].get_or_insert_with(|| {
            let name = dialect.map_or(self.format, |dialect| dialect.name);
            let Signs { duration, status, target, .. } = self.signs;
            let is_request = dialect.is_some() || (target && status && duration);
            let sheet = sink.open(name, is_request.then_some(TableKind::Requests));
            let (columns, outer_time, source) = Default::default();
            Table { sheet, columns, outer_time, source }
        });
        let sheet = sink.sheet(table.sheet);
        if !self.signs.time && !line.time.is_empty() {
            let field =
                *table.outer_time.get_or_insert_with(|| sheet.field("timestamp", Hint::Guess));
            sheet.set(field, line.time);
        }
        for Cell { key, value, is_quoted } in &self.cells {
            let cell = &line.text[value.clone()];
            if matches!(cell, b"" | b"-") {
                continue;
            }
            let column = table.columns.column(*key, sheet, || {
                let (path, guess) = (&self.keys[*key].path, self.keys[*key].kind(cell));
                dialect.map_or_else(|| (path.clone(), guess), |it| it.describe(path, guess))
            });
            if *is_quoted && next_byte(b'\\', &line.text[..value.end], value.start).is_some() {
                let mut quoted = Jiter::new(&line.text[value.start - 1..]);
                column.set(quoted.next_str().map_or(cell, str::as_bytes), sheet);
            } else {
                column.set(cell, sheet);
            }
        }
        table.source.commit(line, sheet);
        Verdict::Used
    }
}
