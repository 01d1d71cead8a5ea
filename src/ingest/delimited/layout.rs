//! Where a table lies in delimited text: its separator, its header, and its first row of data.

use super::record::Record;
use crate::ingest::cells;
use crate::ingest::draft::is_amount;
use crate::ingest::format::{Block, Head};
use crate::table::make_unique;
use bstr::ByteSlice;

/// In order of preference: a file with semicolons often has decimal commas too.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
const RECORDS_SEEN: usize = 200;
/// Wide files are judged on fewer records, and on their first columns.
const BYTES_SEEN: usize = 128 << 10;
const COLUMNS_SEEN: usize = 100;

pub struct Layout {
    pub separator: u8,
    pub names: Vec<String>,
    /// The last row of the header, as written.
    pub header: Option<Record>,
    /// The lines that the header takes. Those before it are titles.
    pub header_lines: std::ops::Range<u64>,
    /// Rows may leave out empty cells at their ends down to this width.
    pub least_width: usize,
    pub has_times: bool,
}

struct Row {
    line: u64,
    record: Record,
}

fn rows(head: &Head, separator: u8) -> Vec<Row> {
    let (mut rows, mut rest, mut line) = (Vec::new(), head.text, 1);
    while !rest.is_empty()
        && rows.len() < RECORDS_SEEN
        && (rows.len() < 12 || head.text.len() - rest.len() < BYTES_SEEN)
    {
        let Some(line_end) = rest.find_byte(b'\n').or(head.is_whole_file.then(|| rest.len() - 1))
        else {
            break;
        };
        let mut record = Record::default();
        let length = record
            .split(&rest[..rest.len().min(line_end + 8192)], separator)
            .unwrap_or_else(|| {
                record.split_line(&rest[..=line_end], separator);
                line_end + 1
            });
        let is_rule = rest[..length].iter().all(|byte| b"-=+|: \r\n".contains(byte));
        if record.used_width() > 0 && !is_rule {
            rows.push(Row { line, record });
        }
        line += rest[..length].find_iter(b"\n").count() as u64;
        rest = &rest[length..];
    }
    rows
}

fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(usize::eq).map(|run| (run[0], run.len())).max_by_key(|&(_, count)| count)
}

/// The separator under which most rows have several cells, and much the same number of them.
fn split(head: &Head) -> Option<(u8, Vec<Row>)> {
    let declared = Block { text: head.text, first_line: 1 }.lines().next().and_then(|(_, line)| {
        match line.trim_with(|c| c == '"') {
            &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => Some(separator),
            _ => None,
        }
    });
    if let Some(separator) = declared {
        return Some((separator, rows(head, separator).into_iter().skip(1).collect()));
    }
    let candidates = SEPARATORS.map(|separator| (separator, rows(head, separator)));
    let best =
        candidates.iter().map(|(separator, rows)| evenness(rows, *separator)).fold(0.5, f64::max);
    let even = candidates
        .into_iter()
        .filter(|(separator, rows)| evenness(rows, *separator) > (best - 0.2).max(0.5));
    // Semicolons in user agents, or decimal commas, can be as even as the true separator.
    let chosen = even.rev().max_by_key(|(separator, rows)| {
        let cells = rows.iter().rev().take(10).flat_map(|row| row.record.iter().take(COLUMNS_SEEN));
        (
            *separator != b' ',
            cells.filter(|cell| matches!(holds(cell), Holds::Number | Holds::Time)).count(),
        )
    });
    let column = rows(head, 0);
    let amounts = column.iter().map(|row| row.record.get(0));
    let amounts = amounts.filter(|cell| is_amount(cells::bound(cell).unwrap_or(cell))).count();
    let first = column.first()?.record.get(0);
    let has_one_name = chosen
        .as_ref()
        .is_none_or(|(separator, _)| *separator == b' ' || !first.contains(separator));
    if amounts * 10 >= (column.len() * 8).saturating_sub(10).max(1) && has_one_name {
        Some((0, column))
    } else {
        chosen
    }
}

/// The share of rows with the usual number of cells. Those that are a little off count in part.
fn evenness(rows: &[Row], separator: u8) -> f64 {
    let uncommented =
        rows.iter().filter(|row| !row.record.get(0).starts_with(b"#") || row.record.width() > 2);
    let widths = uncommented.map(|row| row.record.width());
    let Some((width, count)) = commonest(widths.clone().filter(|&width| width > 1)) else {
        return 0.0;
    };
    let near =
        widths.clone().filter(|&other| other > 1 && other != width && other * 2 > width).count();
    let share = (count as f64 + 0.6 * near as f64) / widths.count() as f64;
    // Any text has blanks, so they separate only if nothing else does and nearly every row agrees.
    if separator == b' ' { if count * 10 > rows.len() * 9 { 0.51 } else { 0.0 } } else { share }
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    Text,
    Number,
    Time,
}

fn holds(cell: &[u8]) -> Holds {
    match cell {
        _ if cells::is_missing(cell) => Holds::Nothing,
        _ if cells::number(cell).is_some() => Holds::Number,
        _ if cells::spelled(cell).is_some() => Holds::Time,
        _ if is_amount(cells::bound(cell).unwrap_or(cell)) => Holds::Number,
        _ => Holds::Text,
    }
}

fn filled(record: &Record) -> usize {
    record.iter().filter(|cell| !cell.is_empty()).count()
}

/// What each column holds in the later rows, which are surely data.
fn column_types(rows: &[Row], width: usize) -> Vec<Holds> {
    let later = &rows[rows.len() / 2..];
    let usual = |column| {
        let count = |kind| {
            later.iter().take(30).filter(|row| holds(row.record.get(column)) == kind).count()
        };
        [Holds::Number, Holds::Time, Holds::Text]
            .into_iter()
            .rev()
            .max_by_key(|&kind| count(kind))
            .filter(|&kind| count(kind) > 0)
    };
    (0..width.min(COLUMNS_SEEN)).map(|column| usual(column).unwrap_or(Holds::Nothing)).collect()
}

fn is_data(record: &Record, types: &[Holds]) -> bool {
    let typed =
        || types.iter().enumerate().filter(|(_, kind)| matches!(kind, Holds::Number | Holds::Time));
    let is_value = |column| matches!(holds(record.get(column)), Holds::Number | Holds::Time);
    let (agree, differ) = (
        typed().filter(|(column, _)| is_value(*column)).count(),
        typed().filter(|(column, _)| holds(record.get(*column)) == Holds::Text).count(),
    );
    // Names can be numbers, such as percentiles, but then the first of them is none.
    let leads_with_name =
        typed().next().is_some_and(|(column, _)| holds(record.get(column)) == Holds::Text);
    // So can a histogram's ranges, such as `<10ms` and `<50ms`.
    let mut bounds =
        typed().map(|(column, _)| record.get(column)).filter(|cell| cells::bound(cell).is_some());
    let names_ranges =
        bounds.clone().count() == agree && agree > 1 && bounds.next() != bounds.next();
    agree > 0
        && agree >= differ
        && !leads_with_name
        && !names_ranges
        && record.width() * 2 > types.len()
}

fn is_unit(cell: &[u8]) -> bool {
    cells::is_unit(&cell.to_str_lossy())
}

impl Layout {
    pub fn find(head: &Head) -> Option<Self> {
        let (separator, rows) = split(head)?;
        let (width, _) = commonest(rows[rows.len() / 2..].iter().map(|row| row.record.width()))?;
        let types = column_types(&rows, width);
        let widest = rows.iter().map(|row| filled(&row.record)).max()?;
        let is_full = |row: &Row| {
            filled(&row.record) * 2 > widest || (widest == 2 && row.record.get(0).is_empty())
        };
        // A title may have a date or a number in it, so the last header near the top is the one.
        let is_header = |row: &Row| is_full(row) && !is_data(&row.record, &types);
        let typed = rows.iter().position(|row| is_data(&row.record, &types));
        let typed = typed.map(|first| match rows.iter().take(10).position(is_header) {
            Some(header) if header > first && rows[..header].iter().all(|row| !is_full(row)) => {
                header + 1
            }
            _ => first,
        });
        // Without a number or a time there is nothing to analyse, unless the rows are missing.
        let first_data = typed.or((rows.len() == 1 && separator != b' ').then_some(1))?;
        let (above, data) = rows.split_at(first_data);
        let header = header_rows(above, &is_full, super::dialect::is_dstat(head));
        let width = header.iter().map(|row| row.record.used_width()).max().unwrap_or(0).max(
            commonest(data.iter().map(|row| row.record.used_width())).map_or(0, |usual| usual.0),
        );
        let mut widths: Vec<usize> = data
            .iter()
            .filter(|row| is_data(&row.record, &types))
            .map(|row| row.record.used_width())
            .collect();
        widths.sort_unstable();
        let last_line = header.last().map(|last| {
            above
                .iter()
                .chain(data)
                .find(|row| row.line > last.line)
                .map_or(u64::MAX, |next| next.line)
        });
        let data_line = data.first().map_or(1, |row| row.line);
        let mut names = names(&header, width);
        make_unique(&mut names);
        (width > 0).then(|| Self {
            separator,
            names,
            header: header.iter().rfind(|row| is_full(row)).map(|row| row.record.clone()),
            header_lines: header.first().map_or(data_line, |row| row.line)
                ..last_line.unwrap_or(data_line),
            least_width: widths.get(1).map_or(width, |&second| second.min(width)),
            has_times: types.contains(&Holds::Time),
        })
    }
}

/// Among the rows above the data, those that name columns.
fn header_rows<'a>(
    above: &'a [Row],
    is_full: &dyn Fn(&Row) -> bool,
    has_groups: bool,
) -> Vec<&'a Row> {
    let is_units = |row: &Row| {
        row.record.iter().filter(|cell| is_unit(cell)).count() * 3
            >= filled(&row.record).saturating_sub(1).max(1) * 2
    };
    let Some(mut main) = above.iter().rposition(is_full) else { return Vec::new() };
    if main > 0 && is_units(&above[main]) && is_full(&above[main - 1]) {
        main -= 1;
    }
    let mut header = vec![&above[main]];
    // Rows above are groups only while the names below them repeat.
    for row in above[..main].iter().rev().take(3) {
        let names = names(&header, header[0].record.used_width());
        let repeats = names.iter().collect::<foldhash::HashSet<_>>().len() < names.len();
        if !(if has_groups { header.len() == 1 } else { repeats })
            || filled(&row.record) < 2
            || row.line + 1 < header[0].line
        {
            break;
        }
        header.insert(0, row);
    }
    let names_index = header.len() > 1;
    header.extend(
        above
            .get(main + 1)
            .filter(|row| is_units(row) || (names_index && row.record.used_width() == 1)),
    );
    header
}

fn names(header: &[&Row], width: usize) -> Vec<String> {
    let mut names = vec![String::new(); width];
    for (at, Row { record, .. }) in header.iter().enumerate() {
        if at > 0 && record.used_width() == 1 && !is_unit(record.get(0)) {
            // pandas writes the name of the index on a row of its own.
            names[0] = record.text(0);
            continue;
        }
        let is_group =
            header.get(at + 1).is_some_and(|below| filled(&below.record) > filled(record));
        let is_units =
            at > 0 && at + 1 == header.len() && filled(record) <= filled(&header[at - 1].record);
        let mut part = String::new();
        for (column, name) in names.iter_mut().enumerate() {
            if !is_group || !record.get(column).is_empty() {
                part = record.text(column);
            }
            if is_units && is_unit(part.as_bytes()) && !part.starts_with(['(', '[']) {
                part = if part == "-" { String::new() } else { format!("({part})") };
            }
            if *name != part {
                *name = format!("{name} {part}").trim().into();
            }
        }
    }
    let named = names.into_iter().enumerate().map(|(at, name)| {
        match name.trim_start_matches(['#', ' ', '\u{feff}']) {
            "" => format!("column {}", at + 1),
            name => name.into(),
        }
    });
    named.collect()
}
