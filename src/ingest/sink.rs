//! Where parsers put their records.
//!
//! A parser opens a [`Sheet`] for each kind of record in its file, declares fields as it meets
//! them, and for each record sets raw cells and then commits. Types, roles, the duration and
//! derived columns are worked out afterwards, in the same way for every format.

use super::cells::{self, DurationUnit, Moment};
use super::{SkippedLines, TableKind};
use crate::{finding::words, parallel::Baton, table::Meaning};
use foldhash::HashMap;
use std::borrow::Cow;

/// Fields past this many in one sheet are left out, and the receipt says so.
pub const MAX_FIELDS: usize = 20_000;
/// Line numbers kept for each reason to skip.
pub(super) const LINES_LISTED: usize = 20;
const SAMPLE_LENGTH: usize = 80;

/// What a format knows about a field.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Hint {
    /// Go by its name and its values.
    #[default]
    Guess,
    /// The record's time, in any spelling that [`cells::TimeReader`] knows. A record in which it
    /// is missing or unreadable is skipped and reported.
    Time,
    /// The date, where the `Time` field holds only a clock.
    Date,
    /// The total duration. A unit written in a cell (`12ms`) wins. With no unit from either, it is
    /// guessed and asked. Negative values are missing.
    Total(Option<DurationUnit>),
    /// The total duration, in a unit that is likely but must be asked.
    LikelyTotal(DurationUnit),
    /// Any other duration.
    Timer(Option<DurationUnit>),
    Number,
    Bytes,
    /// A dimension, even if it looks like a number. An `Outcome` gives failures and a status
    /// class, and a `Person` that holds addresses gives a subnet.
    Text(Meaning),
    /// The path or URL that was asked for: gives route, host, segments and extension.
    Url,
    /// SQL: gives the statement's shape and verb.
    Statement,
    /// A user agent: gives the browser or bot family.
    Agent,
    /// In metrics, a part of each series' name.
    Key,
    /// Listed in the receipt, but not kept.
    Ignored,
}

impl Hint {
    /// Whether two totals are in different units, and so cannot share a column.
    pub(super) fn clashes_with(self, other: Self) -> bool {
        use Hint::{LikelyTotal, Total};
        match (self, other) {
            // Between the small units, two files of one server may be guessed differently.
            (LikelyTotal(one), LikelyTotal(other)) => {
                (one == DurationUnit::S) != (other == DurationUnit::S)
            }
            (Total(Some(one)) | LikelyTotal(one), Total(Some(other)) | LikelyTotal(other)) => {
                one != other
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SheetId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldId(pub(super) usize);

/// Where a cell lies in its sheet's text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

/// Several cells: a text, and where each starts and ends in it.
#[derive(Default, PartialEq)]
pub(super) struct CellList<'a> {
    pub text: Cow<'a, [u8]>,
    pub spans: Cow<'a, [[u32; 2]]>,
}

impl CellList<'_> {
    /// Of numbers or times that a parser has computed.
    pub fn packed(cells: Vec<[u8; 9]>) -> Self {
        let spans = (0..cells.len() as u32).map(|at| [9 * at, 9 * at + 9]).collect();
        Self { text: cells.into_flattened().into(), spans }
    }

    pub fn push(&mut self, cell: &[u8]) {
        let start = self.text.len() as u32;
        self.text.to_mut().extend_from_slice(cell);
        self.spans.to_mut().push([start, self.text.len() as u32]);
    }
}

#[derive(Debug)]
pub(super) struct Field {
    pub name: String,
    pub hint: Hint,
    /// By row. Rows past its end have no cell.
    pub spans: Vec<Span>,
}

/// Records of one kind, waiting to be typed.
#[derive(Debug, Default)]
pub struct Sheet {
    pub(super) format: String,
    pub(super) kind: Option<TableKind>,
    pub(super) fields: Vec<Field>,
    by_name: HashMap<String, FieldId>,
    pub(super) text: Vec<u8>,
    /// The line on which each committed record starts.
    pub(super) lines: Vec<u64>,
    pub(super) has_too_many_fields: bool,
    /// The day, from a banner, on which times without a date or a year begin.
    pub start_date: Option<jiff::civil::Date>,
    /// The zone, from a banner, of times that name none.
    pub zone: Option<jiff::tz::TimeZone>,
    /// The order of day and month, where the format fixes it.
    pub date_order: Option<super::DateOrder>,
    /// The first sample of each series is an average since boot.
    pub starts_since_boot: bool,
    /// The unit of every number in it.
    pub(super) unit: Option<String>,
    /// The order of day and month that the parser had to guess for times it computed.
    pub(super) guessed_order: Option<super::DateOrder>,
    /// The order of day and month that a date has proved, where the parser computes times.
    pub(super) shown_order: Option<super::DateOrder>,
    /// From each of these rows on, the days to add to a guessed time if the day comes first.
    pub(super) day_first_shifts: Vec<(usize, i32)>,
    /// The separator, in a file that a spreadsheet may have written with its country's marks.
    pub(super) separator: Option<u8>,
}

impl Sheet {
    /// The field of this name, declared now if it is new. Costs a hash look-up: keep the id.
    ///
    /// Cookies, passwords, tokens and the like are never kept, whatever the hint.
    pub fn field(&mut self, name: &str, hint: Hint) -> FieldId {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let id = FieldId(self.fields.len());
        if id.0 == MAX_FIELDS {
            self.has_too_many_fields = true;
            return id;
        }
        self.fields.push(Field { name: name.into(), hint, spans: Vec::new() });
        self.by_name.insert(name.into(), id);
        id
    }

    /// Sets a cell of the open record; the last call wins. The bytes are copied, so unquote and
    /// unescape first. A cell that is not set, is empty, or says `-` or `null` is missing.
    #[inline]
    pub fn set(&mut self, field: FieldId, cell: &[u8]) {
        let span = self.store(cell);
        self.set_stored(field, span);
    }

    /// Keeps a text that several records of this block share.
    #[inline]
    pub(super) fn store(&mut self, cell: &[u8]) -> Span {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(cell);
        Span { start, end: self.text.len() as u32 }
    }

    #[inline]
    pub(super) fn set_stored(&mut self, field: FieldId, span: Span) {
        let row = self.lines.len();
        let Some(Field { spans, .. }) = self.fields.get_mut(field.0) else { return };
        if spans.len() != row {
            spans.resize(row, Span::default());
        }
        spans.push(span);
    }

    /// Sets a number that the parser has computed, such as a sum of timers.
    #[inline]
    pub fn set_number(&mut self, field: FieldId, number: f64) {
        self.set_packed(field, cells::pack_number(number));
    }

    /// Sets a time that the parser has computed.
    #[inline]
    pub fn set_time(&mut self, field: FieldId, time: Moment) {
        self.set_packed(field, time.pack());
    }

    /// In two parts, as they were made: loading them as one would wait for both to be stored.
    #[inline(always)]
    fn set_packed(&mut self, field: FieldId, [marker, bytes @ ..]: [u8; 9]) {
        let start = self.text.len() as u32;
        self.text.push(marker);
        self.text.extend_from_slice(&bytes);
        self.set_stored(field, Span { start, end: start + 9 });
    }

    /// Ends the open record, which began on `line`.
    #[inline]
    pub fn commit(&mut self, line: u64) {
        self.lines.push(line);
    }

    /// Adds a record for each time that has a value, to a sheet that holds nothing but whole series.
    pub(super) fn add_series(
        &mut self,
        line: u64,
        name: &str,
        times: &CellList,
        values: &CellList,
    ) {
        let (first, count) = (self.lines.len(), times.spans.len().min(values.spans.len()));
        let [time, series, value] =
            [("time", Hint::Time), ("series", Hint::Key), ("value", Hint::Number)]
                .map(|(name, hint)| self.field(name, hint).0);
        for (field, cells) in [(time, times), (value, values)] {
            let used = cells.spans[..count].iter().map(|&[_, end]| end as usize).max();
            let base = self.store(&cells.text[..used.unwrap_or(0)]).start;
            let moved = |&[start, end]: &[u32; 2]| Span { start: base + start, end: base + end };
            self.fields[field].spans.extend(cells.spans[..count].iter().map(moved));
        }
        let name = self.store(name.as_bytes());
        self.fields[series].spans.resize(first + count, name);
        self.lines.resize(first + count, line);
    }

    /// Forgets every record, and keeps the fields.
    pub(super) fn clear(&mut self) {
        self.lines.clear();
        self.text.clear();
        self.day_first_shifts.clear();
        self.discard();
    }

    /// Takes on all that `full` has but its records.
    #[cfg(not(target_arch = "wasm32"))]
    fn follow(&mut self, full: &Self) {
        for field in &full.fields[self.fields.len()..] {
            self.field(&field.name, field.hint);
        }
        *self = Self {
            format: full.format.clone(),
            fields: std::mem::take(&mut self.fields),
            by_name: std::mem::take(&mut self.by_name),
            text: std::mem::take(&mut self.text),
            lines: std::mem::take(&mut self.lines),
            day_first_shifts: Vec::new(),
            zone: full.zone.clone(),
            unit: full.unit.clone(),
            ..*full
        };
    }

    /// Forgets the cells set since the last commit.
    pub fn discard(&mut self) {
        let rows = self.lines.len();
        self.fields.iter_mut().for_each(|field| field.spans.truncate(rows));
    }
}

/// Takes the records of one file, and is emptied after each block.
///
/// No record may be left open when [`Parser::read`](super::format::Parser::read) returns: a parser
/// keeps the parts of a record that spans lines until it has them all.
#[derive(Debug, Default)]
pub struct Sink {
    pub(super) file: String,
    pub(super) sheets: Vec<Sheet>,
    pub(super) skipped: Vec<SkippedLines>,
    /// Lines that should have been records.
    pub(super) failures: u64,
    pub(super) notes: Vec<String>,
    /// The file's last line, if it had no line feed and so may have been cut off.
    pub(super) unended_line: Option<u64>,
    /// No block comes after this one.
    pub(super) is_last: bool,
}

impl Baton for Sink {
    #[cfg(not(target_arch = "wasm32"))]
    fn follow(&mut self, full: &Self) {
        self.file.clone_from(&full.file);
        self.sheets.resize_with(full.sheets.len(), Sheet::default);
        self.sheets.iter_mut().zip(&full.sheets).for_each(|(sheet, full)| sheet.follow(full));
    }
}

impl Sink {
    pub fn new(file: &str) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// Starts a table. `format` is its name for the user; a `kind` of none leaves that to the data.
    /// Sheets of one format with much the same fields are joined, within and across files, and
    /// sheets without records vanish.
    pub fn open(&mut self, format: &str, kind: Option<TableKind>) -> SheetId {
        self.adopt(Sheet { format: format.into(), kind, ..Sheet::default() })
    }

    pub(super) fn adopt(&mut self, sheet: Sheet) -> SheetId {
        self.sheets.push(sheet);
        SheetId(self.sheets.len() - 1)
    }

    #[inline]
    pub fn sheet(&mut self, id: SheetId) -> &mut Sheet {
        &mut self.sheets[id.0]
    }

    /// Reports a line that should have been a record. A file with more such lines than records is
    /// refused. `reason` is one of a few fixed phrases, such as "not a line of this format".
    pub fn skip(&mut self, line: u64, reason: &str, text: &[u8]) {
        self.failures += 1;
        self.pass_over(line, reason, text);
    }

    /// Reports a line that rightly gives no record, such as another program's message.
    pub fn pass_over(&mut self, line: u64, reason: &str, text: &[u8]) {
        let known = self.skipped.iter().position(|skipped| skipped.reason == reason);
        let at = known.unwrap_or_else(|| {
            // What follows a question mark may be a query string, with secrets in it.
            let shown = text.iter().take(4 * SAMPLE_LENGTH).take_while(|&&byte| byte != b'?');
            let start = String::from_utf8_lossy(&text[..shown.count()]);
            self.skipped.push(SkippedLines {
                file: self.file.clone(),
                reason: reason.into(),
                count: 0,
                lines: Vec::new(),
                sample: words::shortened(&start.replace(char::is_control, " "), SAMPLE_LENGTH),
            });
            self.skipped.len() - 1
        });
        let skipped = &mut self.skipped[at];
        skipped.count += 1;
        if skipped.lines.len() < LINES_LISTED {
            skipped.lines.push(line);
        }
    }

    /// Adds a sentence to the receipt, once.
    pub fn note(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }
}
