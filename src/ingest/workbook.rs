//! Spreadsheets. Each sheet is written out as CSV, so that its titles, headers, units and totals
//! are found in the same way.

use super::ReadError;
use super::draft::Store;
use super::stream::Stream;
use crate::table::Timestamp;
use calamine::{Data, Reader};
use std::io::{Read, Seek};

/// A sheet is held whole while it is read.
const MOST_UNPACKED: u128 = 1 << 30;
/// The most rows times columns from a sheet's first cell to its last.
const MOST_CELLS: u64 = 200_000_000;

#[derive(Clone, Copy)]
pub enum Kind {
    Xlsx,
    Ods,
}

/// The kind of workbook that a zip archive is, if it is one.
pub fn kind_in(
    archive: &mut zip::ZipArchive<impl Read + Seek>,
    name: &str,
) -> Result<Option<Kind>, ReadError> {
    let signs = [("xl/workbook.xml", Kind::Xlsx), ("content.xml", Kind::Ods)];
    let kind = signs
        .into_iter()
        .find(|(sign, _)| archive.index_for_name(sign).is_some())
        .map(|(_, kind)| kind);
    if kind.is_some() && archive.decompressed_size().is_some_and(|size| size > MOST_UNPACKED) {
        return Err(ReadError::in_file(
            name,
            "the workbook unpacks to more than 1 GB; save it as CSV",
        ));
    }
    Ok(kind)
}

fn unreadable(name: &str, error: impl std::fmt::Display) -> ReadError {
    ReadError::in_file(name, format!("the workbook cannot be read ({error}); save it as CSV"))
}

pub fn read(
    name: &str,
    kind: Kind,
    source: impl Read + Seek,
    store: &mut Store,
) -> Result<(), ReadError> {
    match kind {
        Kind::Ods => read_sheets(name, calamine::Ods::new(source), store, whole_sheet),
        Kind::Xlsx => read_sheets(name, calamine::Xlsx::new(source), store, |book, sheet| {
            // Cell by cell, since one stray cell far away would make a dense range huge.
            let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet)?, Vec::new());
            while let Some(cell) = reader.next_cell()? {
                cells.push((cell.get_position(), text(&cell.get_value().clone().into())));
            }
            Ok(cells)
        }),
    }
}

pub fn read_xls(name: &str, source: impl Read + Seek, store: &mut Store) -> Result<(), ReadError> {
    read_sheets(name, calamine::Xls::new(source), store, whole_sheet)
}

/// Each cell's row and column, and its text.
type SheetCells = Vec<((u32, u32), String)>;

fn whole_sheet<S: Read + Seek, B: Reader<S>>(
    book: &mut B,
    sheet: &str,
) -> Result<SheetCells, B::Error> {
    let range = book.worksheet_range(sheet)?;
    let (top, left) = range.start().unwrap_or_default();
    Ok(range
        .used_cells()
        .map(|(row, column, value)| ((top + row as u32, left + column as u32), text(value)))
        .collect())
}

fn read_sheets<S: Read + Seek, B: Reader<S, Error: std::fmt::Display>>(
    name: &str,
    book: Result<B, B::Error>,
    store: &mut Store,
    cells_of: impl Fn(&mut B, &str) -> Result<SheetCells, B::Error>,
) -> Result<(), ReadError> {
    let mut book = book.map_err(|error| unreadable(name, error))?;
    let (sheets, mut results) = (book.sheet_names(), Vec::new());
    for sheet in &sheets {
        let name = if sheets.len() > 1 { format!("{name}/{sheet}") } else { name.into() };
        match cells_of(&mut book, sheet) {
            Ok(cells) if cells.iter().all(|(_, text)| text.is_empty()) => {}
            Ok(cells) => results.push(read_cells(&name, cells, store)),
            Err(error) => results.push(Err(unreadable(&name, error))),
        }
    }
    store.gather(name, results)
}

fn read_cells(name: &str, mut cells: SheetCells, store: &mut Store) -> Result<(), ReadError> {
    cells.retain(|(_, text)| !text.is_empty());
    cells.sort_by_key(|(place, _)| *place);
    let mut columns: Vec<u32> = cells.iter().map(|((_, column), _)| *column).collect();
    columns.sort_unstable();
    columns.dedup();
    let rows = cells.chunk_by(|one, next| one.0.0 == next.0.0);
    if cells.last().map_or(0, |((row, _), _)| u64::from(*row)) * columns.len() as u64 > MOST_CELLS {
        return Err(unreadable(name, "it has too many cells"));
    }
    let (mut stream, mut line) = (Stream::new(name, store), 0);
    stream.container = Some("spreadsheet");
    stream.feed("\u{feff}".as_bytes(), store)?;
    for row in rows {
        let mut texts = vec![""; columns.len()];
        row.iter().for_each(|((_, column), text)| {
            texts[columns.partition_point(|other| other < column)] = text
        });
        let blank = "\n".repeat((row[0].0.0 - line) as usize);
        stream.feed((blank + &texts.join(",")).as_bytes(), store)?;
        line = row[0].0.0;
    }
    stream.end(store)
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
