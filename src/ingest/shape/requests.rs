//! A table of requests: the role of each column, the duration, and what counts as a failure.

use super::columns::{Kept, Typed};
use super::duration::{self, Reading};
use super::{Context, derive, series};
use crate::finding::words;
use crate::ingest::names::{self, Name};
use crate::ingest::sink::Hint;
use crate::ingest::{DurationReceipt, DurationUnit, ReadOptions, Receipt};
use crate::table::{Column, Condition, Meaning, Role, Table, Test, Text, Unit, Values};

/// In fewer rows than this, values that all differ are no sign of an id.
const ENOUGH_ROWS: usize = 50;

pub fn table(mut typed: Typed, context: &Context, receipt: &mut Receipt) -> Table {
    let timers = duration::timers(&mut typed, context.options, receipt);
    let duration = timers.total.map(|total| typed.columns[total].name.clone());
    let mut table = Table {
        rows: typed.rows,
        times: typed.times,
        weights: typed.weights,
        duration,
        ..Table::default()
    };
    let mut derived = Vec::new();
    for (kept, &reading) in typed.columns.into_iter().zip(&timers.readings) {
        let mut parts = derive::parts(&kept);
        let reason = reason_to_ignore(&kept, &parts, context.options);
        if let Some(reason) = reason {
            kept.ignore(reason, receipt);
        }
        if let Some((line, reading)) = kept.line(receipt).zip(reading) {
            line.unit = Some(format!(
                "{}{}",
                reading.unit.symbol(),
                if reading.guessed { "?" } else { "" }
            ));
        }
        let mut column = column(kept, reading);
        if reason.is_some() {
            (column.role, column.meaning) = (Role::Ignored, Meaning::Other);
        }
        table.columns.push(column);
        derived.append(&mut parts);
    }
    table.failure = failure(&table.columns);
    table.columns.append(&mut derived);
    table.set_calendar(context.zone);
    receipt.rows = table.rows as u64;
    (receipt.first_time, receipt.last_time) = table.span().unzip();
    receipt.stands_for = table.weights.is_some().then(|| table.total_weight().round());
    receipt.duration =
        timers.total.and_then(|total| duration_receipt(&table, timers.readings[total]?));
    if typed.records > table.rows as u64 {
        receipt.notes.push(format!(
            "Of {} a weighted sample of {} was kept, with rare kinds, failures and the slowest favoured. Counts and sums are estimates; a small group of ordinary requests may be missed.",
            words::counted(typed.records as f64, "request"),
            words::count(table.rows as f64)
        ));
    }
    table
}

fn reason_to_ignore(kept: &Kept, parts: &[Column], options: &ReadOptions) -> Option<&'static str> {
    let Some(text) = kept.text() else {
        return series::is_row_count(kept).then_some("numbers the rows");
    };
    let (distinct, rows) = (text.dictionary.size() - 1, text.codes.len());
    if options.as_dimension.iter().any(|name| names::same(name, &kept.name)) {
        None
    } else if distinct == 0 {
        Some(crate::ingest::ColumnReceipt::NO_VALUES)
    } else if let Some(reason) = derive::replaces(kept, parts) {
        Some(reason)
    } else if Name::new(&kept.name).is_identifier() {
        Some("an id")
    } else {
        let may_be_many =
            matches!(kept.hint, Hint::Url | Hint::Text(Meaning::Person | Meaning::Kind));
        (rows >= ENOUGH_ROWS && distinct * 10 > rows * if may_be_many { 9 } else { 5 })
            .then_some("nearly every value differs")
    }
}

#[inline(never)]
fn convert(values: &mut [f64], unit: DurationUnit) {
    values
        .iter_mut()
        .for_each(|value| *value = if *value < 0.0 { f64::NAN } else { unit.to_millis(*value) });
}

fn column(kept: Kept, reading: Option<Reading>) -> Column {
    let (unit, meaning) = (series::plain_unit(&kept), derive::meaning(&kept));
    match (kept.values, reading) {
        (Values::Text(text), _) => Column::dimension(kept.name, meaning, text),
        (Values::Numbers(numbers), None) => Column::measure(kept.name, unit, numbers),
        (Values::Numbers(mut numbers), Some(Reading { unit, guessed })) => {
            numbers.chunks_mut().for_each(|chunk| convert(chunk, unit));
            Column::measure(
                kept.name,
                if guessed { Unit::GuessedMillis } else { Unit::Millis },
                numbers,
            )
        }
    }
}

fn duration_receipt(table: &Table, Reading { unit, guessed }: Reading) -> Option<DurationReceipt> {
    #[inline(never)]
    fn sums(values: &[f64], weights: Option<&[f64]>) -> (f64, f64) {
        let weighted = values
            .iter()
            .enumerate()
            .map(|(row, value)| (weights.map_or(1.0, |weights| weights[row]), value));
        weighted
            .filter(|(_, value)| !value.is_nan())
            .fold((0.0, 0.0), |(count, sum), (weight, value)| {
                (count + weight, sum + weight * value)
            })
    }
    let column = table.duration_column()?;
    let mut weights = table.weights.iter().flat_map(|weights| weights.chunks());
    let parts = column.numbers()?.chunks().map(|values| sums(values, weights.next()));
    let (count, sum_ms) = parts.fold((0.0, 0.0), |all, part| (all.0 + part.0, all.1 + part.1));
    Some(DurationReceipt {
        column: column.name.clone(),
        count: count.round() as u64,
        sum_ms,
        unit,
        guessed,
    })
}

/// Whether a value of an outcome column with this name marks a failure. A 404 does not.
pub fn marks_failure(column: &str, value: &str) -> bool {
    let (name, value) = (Name::new(column), value.to_ascii_lowercase());
    let (is_yes, is_no) =
        (matches!(&*value, "true" | "1" | "yes"), matches!(&*value, "false" | "0" | "no"));
    if name.is("success successful ok expectedresponse") {
        is_no
    } else if name.is("error iserror failed") {
        is_yes || !(is_no || matches!(&*value, "" | "none" | "ok"))
    } else {
        let is_5xx = value.len() == 3 && value.starts_with('5');
        is_5xx
            || value == "ko"
            || ["error", "fail", "timeout", "unavailable", "internal", "deadline"]
                .iter()
                .any(|word| value.contains(word))
    }
}

/// The test's own verdict goes before a status, and the client's status before an upstream's.
fn failure(columns: &[Column]) -> Option<Condition> {
    let failing = |column: &Column, text: &Text| {
        let name = Name::new(&column.name);
        let mut values: Vec<String> = text
            .dictionary
            .iter()
            .skip(1)
            .filter(|value| marks_failure(&column.name, value))
            .map(String::from)
            .collect();
        values.sort_unstable();
        let rank = if name.has("success successful") {
            0
        } else {
            1 + u8::from(name.has("upstream target backend origin win32 message"))
        };
        (rank, column.name.clone(), values)
    };
    let outcomes = columns.iter().filter(|column| column.meaning == Meaning::Outcome);
    let found = outcomes.filter_map(|column| Some(failing(column, column.text()?)));
    let (_, column, mut values) = found
        .filter(|(rank, _, values)| *rank < 2 && !values.is_empty())
        .min_by_key(|(rank, ..)| *rank)?;
    Some(Condition {
        column,
        test: if values.len() == 1 { Test::Is(values.remove(0)) } else { Test::OneOf(values) },
    })
}
