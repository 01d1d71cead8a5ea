//! A table turned on its side: times across the top, and a series in each row.

use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{self, Moment, TimeReader, is_missing, spelled};
use crate::ingest::delimited::TOTALS;
use crate::ingest::draft::is_amount;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::names::Name;
use crate::ingest::sink::{CellList, SheetId, Sink};
use crate::ingest::{DecimalMark, TableKind};
use foldhash::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

const FEWEST_TIMES: usize = 3;
/// How many lines of titles, and how many columns of names, come before the times at most.
const MOST_BEFORE: usize = 12;
/// A title has no more cells than a label and its value.
const TITLE_CELLS: usize = 2;
/// In bytes. It also bounds what a stray quote can hold back.
const LONGEST_LABELS: usize = 200;
const NO_VALUES: &str = "a title, or a row without values";

pub fn recognize(head: &Head) -> Recognized {
    let cutter = &mut Cutter::default();
    b"\t;,".iter().find_map(|&separator| {
        let lines = || first_lines(head, usize::MAX);
        let mut is_title =
            |line: &str| filled(cutter.cells(line, separator)).nth(TITLE_CELLS).is_none();
        let titles = lines().take(MOST_BEFORE).position(|line| !is_title(line))?;
        let header = Header::of(cutter.cells(lines().nth(titles)?, separator))?;
        let mut below = lines().skip(titles + 1);
        let mut row = below.next()?.to_string();
        while has_open_quote(&row, separator) {
            row = format!("{row} {}", below.next()?);
        }
        let row = cutter.cells(&row, separator);
        let is_value = |cell: &str| {
            is_missing(cell.as_bytes())
                || (is_amount(cell.as_bytes()) && spelled(cell.as_bytes()).is_none())
        };
        let values = row.take(header.columns.end).skip(header.columns.start);
        let has_values = filled(values).next().is_some()
            && values.iter().all(is_value)
            && !values.iter().all(is_time);
        let is_repeated = |line| {
            Header::of(cutter.cells(line, separator))
                .is_some_and(|again| again.times == header.times)
        };
        has_values.then(|| {
            let has_sections = titles > 0 && lines().skip(titles + 1).any(is_repeated);
            by_line(Across { separator, has_sections, ..Across::default() })
        })
    })
}

/// Whether a line ends within a quoted cell that is short enough for a label.
fn has_open_quote(line: &str, separator: u8) -> bool {
    line.len() < LONGEST_LABELS
        && line.matches('"').count() % 2 == 1
        && line.split(char::from(separator)).any(|cell| cell.starts_with('"'))
}

fn filled(cells: Words<'_>) -> impl Iterator<Item = &str> {
    cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
}

/// A date with its year, or seconds or milliseconds since 1970 in this century.
fn is_time(cell: &str) -> bool {
    match cells::number(cell.trim().as_bytes()) {
        Some(1e9..4e9 | 1e12..4e12) => true,
        _ => spelled(cell.trim().as_bytes()).is_some_and(|parts| parts.year.is_some()),
    }
}

struct Header {
    corner: String,
    /// Those with times. The columns before them name the series, and those after them sum it up.
    columns: Range<usize>,
    width: usize,
    unit_column: Option<usize>,
    times: CellList<'static>,
}

impl Header {
    fn of(cells: Words) -> Option<Self> {
        let first = cells.iter().take(MOST_BEFORE).position(is_time)?;
        let mut times = CellList::default();
        for cell in cells.skip(first).iter().take_while(|cell| is_time(cell)) {
            times.push(&time_cell(cell.trim().as_bytes()));
        }
        let (count, width) = (times.spans.len(), cells.len());
        let after = filled(cells.skip(first + count));
        // A first column of that name lists business units, or systemd's.
        let unit_column = (1..first)
            .chain(first + count..width)
            .find(|&at| Name::new(cells.get(at)).names_units());
        (count >= FEWEST_TIMES
            && after.count() <= count
            && !cells.skip(first + count).iter().any(is_time))
        .then_some(Self {
            corner: cells.get(0).into(),
            columns: first..first + count,
            width,
            unit_column,
            times,
        })
    }
}

/// A time is read once here, and not for each series, unless the order of its date is open.
fn time_cell(written: &[u8]) -> Vec<u8> {
    let moment = || {
        let parts = spelled(written).filter(|parts| !parts.order_is_open)?;
        let millis = TimeReader::default().read(written)?.0;
        Some(if parts.offset.is_some() { Moment::Utc(millis) } else { Moment::Local(millis) })
    };
    moment().map_or_else(|| written.into(), |moment| moment.pack().into())
}

#[derive(Default)]
struct Across {
    separator: u8,
    /// One for each unit.
    sheets: HashMap<Option<String>, SheetId>,
    header: Option<Header>,
    /// Whether the header comes again under other titles, which then belong to the series' names.
    has_sections: bool,
    title: String,
    /// The start of a row whose label has a line break.
    unfinished: Option<(u64, String)>,
    has_ended: bool,
    /// Those of the row before. A merged cell is empty in all its rows but the first.
    labels: Vec<String>,
    /// Under these times, the different rows of each name: each one's hash, and its number among them.
    seen: HashMap<String, HashMap<u64, usize>>,
    /// The first values of the rows since the header or the last total: their number and their sum.
    above: (f64, f64),
}

impl Across {
    fn follow(&mut self, header: Header) {
        if self.header.as_ref().is_none_or(|last| last.times != header.times) {
            self.seen.clear();
        }
        (self.header, self.labels, self.above) = (Some(header), Vec::new(), (0.0, 0.0));
    }

    /// Whether a row is named as a total, and its first value bears that out. Memory has a total too.
    fn is_total(&mut self, label: &str, first: &str) -> bool {
        let mark = if self.separator == b';' && first.contains(',') {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        };
        let value = cells::quantity(first.as_bytes(), mark).map_or(0.0, |found| found.value);
        let (rows, sum) = self.above;
        let is_near = |wanted: f64| (value - wanted).abs() <= 0.01 * wanted.abs();
        let is_total =
            rows > 1.0 && (is_near(sum) || is_near(sum / rows)) && Name::new(label).is(TOTALS);
        if !is_total {
            self.above = (rows + 1.0, sum + value);
        }
        is_total
    }

    fn name(&mut self, labels: &[&str], row: &str) -> String {
        self.labels.resize(labels.len(), String::new());
        let merged = labels.iter().position(|label| !label.is_empty()).unwrap_or(0);
        for (own, label) in self.labels.iter_mut().zip(labels).skip(merged) {
            (*label).clone_into(own);
        }
        let parts = self.has_sections.then_some(&self.title).into_iter().chain(&self.labels);
        let name =
            parts.map(String::as_str).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let name = if name.is_empty() { "series".into() } else { name };
        let rows = self.seen.entry(name.clone()).or_default();
        let next = rows.len() + 1;
        match rows.entry(rows.hasher().hash_one(row)).or_insert(next) {
            1 => name,
            number => format!("{name} ({number})"),
        }
    }
}

impl LineFormat for Across {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if let Some((first, start)) = self.unfinished.take() {
            // A row that does not close the quote shows it to be a stray one.
            if text.contains('"') || !text.contains(char::from(self.separator)) {
                return self.line(first, &format!("{start} {text}"), cutter, sink);
            }
            sink.pass_over(first, NO_VALUES, start.as_bytes());
        }
        let cells = cutter.cells(text, self.separator);
        // Values can be as large as seconds since 1970, but a header names its first column as before.
        let may_be_header = |last: &Header| {
            let cell = cells.get(last.columns.start);
            cells::number(cell.trim().as_bytes()).is_none() || cells.get(0) == last.corner
        };
        if let Some(header) =
            self.header.as_ref().is_none_or(may_be_header).then(|| Header::of(cells)).flatten()
        {
            self.follow(header);
            return Ok(());
        }
        let Some(first) = filled(cells).next().filter(|_| !text.starts_with("sep=")) else {
            return Ok(());
        };
        let has_values =
            |header: &&Header| filled(cells.skip(header.columns.start)).next().is_some();
        let Some(Header { columns, width, unit_column, .. }) =
            self.header.as_ref().filter(has_values)
        else {
            if self.header.is_some() && !self.has_ended && has_open_quote(text, self.separator) {
                self.unfinished = Some((number, text.into()));
                return Ok(());
            }
            first.clone_into(&mut self.title);
            return Err(Unread::Aside(NO_VALUES));
        };
        if filled(cells.skip(*width)).next().is_some() {
            return Err(Unread::Faulty("too many cells"));
        }
        let (values, unit_column) = (cells.skip(columns.start), *unit_column);
        let labels = (0..columns.start).filter(|&at| Some(at) != unit_column);
        let labels: Vec<&str> = labels.map(|at| cells.get(at).trim()).collect();
        if self.is_total(first, values.get(0).trim()) {
            return Err(Unread::Aside("a total"));
        }
        let (name, unit) = (
            self.name(&labels, text),
            unit_column.and_then(|at| cells::unit_symbol(cells.get(at).trim())),
        );
        let open = || sink.open("CSV with times across", Some(TableKind::Metrics));
        let id = *self.sheets.entry(unit.clone()).or_insert_with(open);
        let sheet = sink.sheet(id);
        (sheet.unit, sheet.separator) = (unit, Some(self.separator));
        let values = CellList { text: cells.text.as_bytes().into(), spans: values.spans.into() };
        self.header
            .iter()
            .for_each(|header| sheet.add_series(number, &name, &header.times, &values));
        Ok(())
    }

    fn waiting(&mut self) -> Vec<(u64, String)> {
        self.has_ended = true;
        Vec::from_iter(self.unfinished.take())
    }
}
