//! Series that share a column of values and differ in their units, which the cells or another column give.

use super::columns::{Kept, Typed};
use super::groups::groups;
use crate::finding::words;
use crate::ingest::names::Name;
use crate::ingest::{DurationUnit, Receipt, cells};
use crate::table::Values;

/// Where one column holds all values, gives them the units of a column named so.
pub fn take_from_column(
    typed: &mut Typed,
    keys: &[usize],
    measures: &[usize],
    receipt: &mut Receipt,
) {
    let names_units =
        |column: &Kept| column.text().is_some() && Name::new(&column.name).names_units();
    let (Some(at), &[measure]) = (typed.columns.iter().position(names_units), measures) else {
        return;
    };
    let Some(written) = typed.columns[at].text() else { return };
    // A business unit or a systemd unit can be all that tells series apart.
    let are_units = written.dictionary.iter().skip(1).any(cells::is_unit);
    if are_units || !keys.contains(&at) {
        let units = written.mapped(|unit| cells::unit_symbol(unit).unwrap_or_default());
        if !keys.contains(&at) {
            typed.columns[at]
                .ignore(&format!("the unit of {}", typed.columns[measure].name), receipt);
        }
        typed.columns[measure].units.get_or_insert(units);
    }
}

/// Puts the values of each group of rows into the first unit that it has, and gives those units.
/// Gives none for a column whose rows have no units of their own.
pub fn settle(
    typed: &mut Typed,
    keys: &[usize],
    at: usize,
    receipt: &mut Receipt,
) -> Vec<Option<String>> {
    let Some(units) = typed.columns[at].units.take() else { return Vec::new() };
    let (groups, count) = groups(typed, keys, typed.rows);
    let Kept { values: Values::Numbers(values), name, .. } = &mut typed.columns[at] else {
        return Vec::new();
    };
    let (mut first, mut unlike) = (vec![0; count], Vec::new());
    for (row, value) in values.chunks_mut().flatten().enumerate() {
        let (code, own) = (units.codes.get(row), &mut first[groups[row] as usize]);
        if *own == 0 {
            *own = code;
        } else if code != 0 && code != *own && !value.is_nan() {
            *value *= factor(units.get(row), units.dictionary.get(*own)).unwrap_or(f64::NAN);
            unlike.extend(value.is_nan().then_some(row));
        }
    }
    receipt.notes.extend(unlike.first().map(|&row| {
        format!(
            "Column {name} has {} in a unit that does not fit the others, such as \"{}\", which count as missing.",
            words::counted(unlike.len() as f64, "value"),
            units.get(row)
        )
    }));
    first.into_iter().map(|code| (code != 0).then(|| units.dictionary.get(code).into())).collect()
}

/// Gives each column of requests a single unit.
pub fn share(typed: &mut Typed, receipt: &mut Receipt) {
    for at in 0..typed.columns.len() {
        if let Some(unit) = settle(typed, &[], at, receipt).pop().flatten() {
            typed.columns[at].time_unit = DurationUnit::named(&unit);
            typed.columns[at].unit.get_or_insert(unit);
        }
    }
}

fn factor(from: &str, to: &str) -> Option<f64> {
    let of_times = DurationUnit::named(from).zip(DurationUnit::named(to));
    of_times.map(|(from, to)| from.millis() / to.millis()).or_else(|| cells::conversion(from, to))
}
