//! Spreadsheets. Each sheet is written out as CSV, so that its titles, headers, units and totals
//! are found in the same way.

use super::ReadError;
use super::cells::number;
use super::draft::Store;
use super::stream::Stream;
use crate::table::Timestamp;
use calamine::{Data, Reader, Xlsx, XlsxError};
use std::io::{Read, Seek};

/// A sheet is held whole while it is read.
const MOST_UNPACKED: u128 = 1 << 30;
/// The most rows times columns from a sheet's first cell to its last.
const MOST_CELLS: u64 = 200_000_000;
/// Beside percentages, plain numbers up to this are likely to be shares that lack the format.
const LARGEST_SHARE: f64 = 2.0;

/// Each cell's row and column, and its text.
type SheetCells = Vec<((u32, u32), String)>;

/// Whether a zip archive is a workbook. One that cannot be read is an error.
pub fn is_workbook(
    archive: &zip::ZipArchive<impl Read + Seek>,
    name: &str,
) -> Result<bool, ReadError> {
    let has = |member| archive.index_for_name(member).is_some();
    if has("xl/workbook.bin") || (has("content.xml") && has("mimetype")) {
        return Err(other_kind(name));
    }
    let is_workbook = has("xl/workbook.xml");
    if is_workbook && archive.decompressed_size().is_some_and(|size| size > MOST_UNPACKED) {
        return Err(unreadable(name, "it unpacks to more than 1 GB"));
    }
    Ok(is_workbook)
}

pub fn other_kind(name: &str) -> ReadError {
    ReadError::in_file(
        name,
        "xls, xlsb, ods and locked workbooks are not read; save it as xlsx or CSV",
    )
}

fn unreadable(name: &str, error: impl std::fmt::Display) -> ReadError {
    ReadError::in_file(name, format!("the workbook cannot be read ({error}); save it as CSV"))
}

pub fn read(name: &str, source: impl Read + Seek, store: &mut Store) -> Result<(), ReadError> {
    let mut book = Xlsx::new(source).map_err(|error| unreadable(name, error))?;
    let (sheets, mut results) = (book.sheet_names(), Vec::new());
    let (first, from_1904) = (store.files.len(), book.has_1904_epoch());
    for sheet in &sheets {
        let name = if sheets.len() > 1 { format!("{name}/{sheet}") } else { name.into() };
        match cells_of(&mut book, sheet) {
            Ok(cells) if cells.is_empty() => {}
            Ok(cells) => results.push(read_cells(&name, cells, from_1904, store)),
            Err(error) => results.push(Err(unreadable(&name, error))),
        }
    }
    store.leave_out_remarks(first);
    store.gather(name, results)
}

/// Cell by cell, since one stray cell far away would make a dense range huge.
fn cells_of(book: &mut Xlsx<impl Read + Seek>, sheet: &str) -> Result<SheetCells, XlsxError> {
    let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet)?, SheetCells::new());
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let percents: Vec<_> = formats.map(|format| percent_shift(&format?.format_code)).collect();
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let text = match (cell.get_value().clone().into(), percents.get(style)) {
            // Moving the point keeps 0.417 at 41.7, which a product would not.
            (Data::Float(share), Some(Some(shift))) => {
                format!("{}%", number(format!("{share}e{shift}").as_bytes()).unwrap_or(f64::NAN))
            }
            (value, _) => text(&value),
        };
        cells.extend((!text.is_empty()).then(|| (cell.get_position(), text)));
    }
    if cells.iter().is_sorted_by_key(|((row, _), _)| row) {
        Ok(cells)
    } else {
        Err(XlsxError::Unexpected("rows out of order"))
    }
}

/// For a format with a percent sign, the places by which it moves the point: none where the sign is
/// quoted or escaped, and so mere text.
fn percent_shift(format: &str) -> Option<u8> {
    let before = &format[..format.find('%')?];
    let is_text = before.ends_with('\\') || before.split('"').count().is_multiple_of(2);
    // After these, a character stands only for its width or as a filler.
    (!before.ends_with(['_', '*'])).then_some(if is_text { 0 } else { 2 })
}

/// A sentence for the first column in which some shares are shown as percentages and some not.
fn mixed_scales(cells: &SheetCells, columns: &[u32]) -> Option<String> {
    #[derive(Clone, Copy, Default)]
    struct Seen<'a> {
        heading: &'a str,
        has_percents: bool,
        has_amounts: bool,
        share: Option<(u32, &'a str)>,
    }
    let mut all = vec![Seen::default(); columns.len()];
    for ((row, column), text) in cells {
        let seen = &mut all[columns.partition_point(|other| other < column)];
        match number(text.trim_end_matches('%').as_bytes()).map(f64::abs) {
            Some(_) if text.ends_with('%') => seen.has_percents = true,
            Some(0.0) => {}
            Some(..=LARGEST_SHARE) => _ = seen.share.get_or_insert((row + 1, text)),
            Some(_) => seen.has_amounts = true,
            None if !seen.has_percents && seen.share.is_none() => seen.heading = text,
            None => {}
        }
    }
    all.iter().filter(|seen| seen.has_percents && !seen.has_amounts).find_map(|seen| {
        let (heading, (row, share)) = (seen.heading, seen.share?);
        Some(format!(
            "Column {heading} is only partly formatted as a percentage, so {share} in row {row} is not multiplied by 100. If it should be, format the whole column alike."
        ))
    })
}

fn read_cells(
    name: &str,
    cells: SheetCells,
    from_1904: bool,
    store: &mut Store,
) -> Result<(), ReadError> {
    let mut columns: Vec<u32> = cells.iter().map(|((_, column), _)| *column).collect();
    columns.sort_unstable();
    columns.dedup();
    let rows = cells.chunk_by(|one, next| one.0.0 == next.0.0);
    if cells.last().map_or(0, |((row, _), _)| u64::from(*row)) * columns.len() as u64 > MOST_CELLS {
        return Err(unreadable(name, "it has too many cells"));
    }
    let (mut stream, mut line) = (Stream::new(name, store), 0);
    store.file().counts_days_from_1904 = from_1904;
    store.file().notes.extend(mixed_scales(&cells, &columns));
    stream.container = Some("spreadsheet");
    store.fill(|hand| {
        stream.feed("\u{feff}".as_bytes(), hand)?;
        for row in rows {
            let mut texts = vec![""; columns.len()];
            row.iter().for_each(|((_, column), text)| {
                texts[columns.partition_point(|other| other < column)] = text
            });
            let blank = "\n".repeat((row[0].0.0 - line) as usize);
            stream.feed((blank + &texts.join(",")).as_bytes(), hand)?;
            line = row[0].0.0;
        }
        stream.end(hand)
    })
}

fn text(value: &Data) -> String {
    let millis = |days: f64| (days * Timestamp::DAY as f64).round() as i64;
    match value {
        Data::DateTime(time) if time.is_duration() => format!("{}ms", millis(time.as_f64())),
        Data::DateTime(time) if time.as_f64() < 1.0 => {
            Timestamp(millis(time.as_f64())).instant().strftime("%T%.f").to_string()
        }
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
        },
        Data::String(text) if text.contains([',', '"', '\n', '\r', ';', '\t', '|']) => {
            format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "))
        }
        other => other.to_string(),
    }
}
