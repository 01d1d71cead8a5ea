//! A bounded summary of a table of requests, as CSV that is read like any other file.

use super::names::{Name, WEIGHT_COLUMN};
use super::sample::{MOST_KINDS, Population};
use super::{DurationUnit, Receipt};
use crate::finding::words::inert;
use crate::table::{Column, Role, Table, Unit, Values};
use std::io::{self, Write};

/// Writes a weighted sample of about `size` rows, and returns their number. Ids, query strings
/// and literals are left out: routes and statements' shapes stand in for their sources.
pub fn write_summary(
    table: &Table,
    receipt: &Receipt,
    size: usize,
    out: impl Write,
) -> io::Result<usize> {
    let columns: Vec<(String, &Column)> = table
        .columns
        .iter()
        .filter_map(|column| Some((written_name(column, table)?, column)))
        .collect();
    let kinds = columns
        .iter()
        .filter_map(|(_, column)| column.text())
        .map(|text| (&text.codes, text.dictionary.size()));
    let population = Population {
        rows: table.rows,
        kinds: kinds.filter(|&(_, size)| size <= MOST_KINDS).collect(),
        durations: table.duration_column().and_then(Column::numbers),
        weights: table.weights.as_ref(),
    };
    let (rows, weights) = population.sample(size, 0);
    let guesses: Vec<_> = columns.iter().map(|(_, column)| guessed_unit(column, receipt)).collect();
    let mut writer = csv::Writer::from_writer(out);
    let time = table.time_heading();
    writer.write_record(
        time.into_iter()
            .chain(columns.iter().map(|(name, _)| name.as_str()))
            .chain([WEIGHT_COLUMN])
            .map(inert),
    )?;
    for (&row, weight) in rows.iter().zip(weights.iter()) {
        let time = table.time_at(row as usize).map(|time| time.to_string());
        let cells = columns
            .iter()
            .zip(&guesses)
            .map(|((name, column), &guess)| cell(name, column, guess, row as usize));
        writer.write_record(time.into_iter().chain(cells).chain([format!("{weight:.4}")]))?;
    }
    writer.flush()?;
    Ok(rows.len())
}

/// A summary's text without the apostrophe that keeps a spreadsheet from running it.
pub(super) fn as_it_was(written: &str) -> &str {
    written.strip_prefix('\'').filter(|text| inert(text) == written).unwrap_or(written)
}

/// The name under which a column is written, if it is.
fn written_name(column: &Column, table: &Table) -> Option<String> {
    let score = |column: &Column| Name::new(&column.name).duration_score();
    let is_outranked = || {
        table.columns.iter().any(|other| {
            other.name != column.name && other.unit.is_duration() && score(other) >= score(column)
        })
    };
    match &column.derived_from {
        _ if column.role == Role::Ignored => None,
        Some(source) => (column.name.ends_with(".route") || column.name.ends_with(".shape"))
            .then(|| source.clone()),
        None if table.duration.as_ref() == Some(&column.name)
            && (score(column) < 2 || is_outranked()) =>
        {
            Some("total_duration".into())
        }
        None => Some(column.name.clone()),
    }
}

/// The unit that a column was read in, if that was a guess.
fn guessed_unit(column: &Column, receipt: &Receipt) -> Option<DurationUnit> {
    let line = receipt.columns.iter().find(|line| line.name == column.name)?;
    DurationUnit::named(line.unit.as_ref()?.strip_suffix('?')?)
}

/// A duration carries its unit unless the name does. One whose unit is a `guess` is written as the
/// file had it, so that the same answer settles both.
fn cell(name: &str, column: &Column, guess: Option<DurationUnit>, row: usize) -> String {
    match &column.values {
        Values::Text(text) => inert(text.get(row)),
        Values::Numbers(numbers) => match numbers.get(row) {
            missing if missing.is_nan() => String::new(),
            millis if column.unit == Unit::Millis && !name.ends_with("_ms") => {
                format!("{millis}ms")
            }
            millis if let Some(unit) = guess => {
                // Twelve digits are more than any file has, and leave out what the conversion added.
                let rounded = format!("{:.11e}", millis / unit.millis());
                rounded.parse::<f64>().map_or(rounded, |number| number.to_string())
            }
            number => number.to_string(),
        },
    }
}
