//! One typed term of a filter, as a test on its column.

use super::syntax::{items, unquoted};
use super::{Answer, Unanswerable};
use crate::finding::words;
use crate::ingest::DecimalMark;
use crate::ingest::cells::{CellUnit, conversion, quantity};
use crate::table::{Column, Condition, Term, Test, Unit};

pub fn term(column: &Column, operator: &str, typed: &str) -> Answer<Term> {
    let (partial, name, value) = (operator.ends_with('~'), &column.name, unquoted(typed));
    let test = match operator {
        ">" => Test::Range { from: Some(number(column, value)?.next_up()), to: None },
        ">=" => Test::Range { from: Some(number(column, value)?), to: None },
        "<" => Test::Range { from: None, to: Some(number(column, value)?) },
        "<=" => Test::Range { from: None, to: Some(number(column, value)?.next_up()) },
        _ if partial && column.text().is_none() => {
            return Err(Unanswerable(format!(
                "{name} holds numbers; use = < or > with it, and ~ with text."
            )));
        }
        _ if partial => parts(column, typed)?,
        _ => one_of(column, typed)?,
    };
    let condition = Condition { column: name.clone(), test };
    Ok(Term { condition, exclude: operator.starts_with('!'), partial })
}

/// The amount in the column's own unit.
fn number(column: &Column, text: &str) -> Answer<f64> {
    let (name, own) = (&column.name, &column.unit);
    let read = |text: &str| quantity(text.as_bytes(), DecimalMark::Point).map(|found| found.value);
    let (figure, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    // People type units in any letter case, and nobody means a thousandth of a bit by `mb`.
    let own_size = match own {
        Unit::Bytes => Some(1.0),
        Unit::Plain => Some(1.0).filter(|_| unit.ends_with(['b', 'B'])),
        Unit::Named(own) => bytes_in(own).filter(|_| own.ends_with('B')),
        _ => None,
    };
    if let Some(((size, own_size), amount)) = bytes_in(unit).zip(own_size).zip(read(figure)) {
        return Ok(amount * size / own_size);
    }
    let plain = match unit.to_lowercase() {
        unit if own.is_duration() && unit == "m" && !figure.contains('h') => format!("{figure}min"),
        _ if own.is_duration() && !text.starts_with('P') => text.to_lowercase(),
        _ => text.into(),
    };
    let found = quantity(plain.as_bytes(), DecimalMark::Point)
        .ok_or_else(|| Unanswerable(format!("\"{text}\" is not a number, which {name} needs.")))?;
    let scale = match (found.unit, own) {
        (CellUnit::None, _) | (CellUnit::Named("%"), Unit::Percent | Unit::Plain) => Ok(1.0),
        (CellUnit::Millis, _) if own.is_duration() => Ok(1.0),
        (CellUnit::Millis, _) => Err(format!("{name} is not a duration, as \"{text}\" is.")),
        (_, _) if own.is_duration() => Err(format!(
            "\"{text}\" is not a duration, as {name} is. Write it as 250ms, 2s or 1min."
        )),
        (CellUnit::Named(typed), Unit::Named(own)) if let Some(scale) = conversion(typed, own) => {
            Ok(scale)
        }
        _ => Err(format!("\"{text}\" is not in the unit of {name}. Write the number alone.")),
    };
    Ok(found.value * scale.map_err(Unanswerable)?)
}

/// Of a unit such as `kB`, `MiB` or `G`.
fn bytes_in(unit: &str) -> Option<f64> {
    let unit = unit.to_lowercase();
    let prefix = unit.strip_suffix('b').unwrap_or(&unit);
    let (letter, base) =
        prefix.strip_suffix('i').map_or((prefix, 1000.0), |letter| (letter, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == letter)?;
    Some(f64::powi(base, power as i32)).filter(|_| !unit.is_empty())
}

/// The values of a list, without their quotes.
fn listed(typed: &str) -> impl Iterator<Item = &str> {
    items(typed).map(|item| unquoted(item.trim()))
}

/// Parts with commas between them, unless a value has that very text in it.
fn parts(column: &Column, typed: &str) -> Answer<Test> {
    let (whole, text) = (unquoted(typed), column.text());
    let lowered = whole.to_lowercase();
    let is_there = || {
        let mut values = text.into_iter().flat_map(|text| text.dictionary.iter());
        values.any(|value| value.to_lowercase().contains(&lowered))
    };
    let parts: Vec<String> =
        listed(typed).filter(|part| !part.is_empty()).map(String::from).collect();
    if whole.contains(['*', '|']) && !is_there() {
        return Err(Unanswerable(format!(
            "No value contains \"{whole}\". ~ takes plain text, not a pattern, and commas between several."
        )));
    }
    Ok(if parts.len() < 2 || is_there() { Test::Is(whole.into()) } else { Test::OneOf(parts) })
}

/// Values with commas between them, unless the column has that very text.
fn one_of(column: &Column, typed: &str) -> Answer<Test> {
    if let Ok(value) = known_value(column, unquoted(typed)) {
        return Ok(Test::Is(value));
    }
    if let Some(first) = status_class(unquoted(typed)) {
        return Ok(Test::Range { from: Some(first), to: Some((first + 99.0).next_up()) });
    }
    let mut values = Vec::new();
    // One pair of quotes can also hold a whole list.
    let typed = if listed(typed).nth(1).is_some() { typed } else { unquoted(typed) };
    for part in listed(typed) {
        match (column.text(), status_class(part)) {
            // `1,000` is one number, and no list has `000` in it.
            (None, _) if part.len() == 3 && part.starts_with('0') && !part.contains('.') => {
                return Ok(Test::Is(number(column, typed)?.to_string()));
            }
            (None, _) => values.push(number(column, part)?.to_string()),
            (Some(text), Some(first)) => {
                let is_in_class = |value: &&str| {
                    value.parse().is_ok_and(|code| (first..first + 100.0).contains(&code))
                };
                values.extend(text.dictionary.iter().filter(is_in_class).map(String::from));
            }
            (Some(_), None) => values.push(known_value(column, part)?),
        }
    }
    Ok(if values.len() == 1 { Test::Is(values.remove(0)) } else { Test::OneOf(values) })
}

/// 500 for `5xx`.
fn status_class(typed: &str) -> Option<f64> {
    let [class @ b'1'..=b'5', b'x' | b'X', b'x' | b'X'] = typed.as_bytes() else { return None };
    Some(100.0 * f64::from(class - b'0'))
}

/// The value as the column spells it. A typing slip would otherwise filter out everything, or nothing.
fn known_value(column: &Column, typed: &str) -> Answer<String> {
    let values = || column.text().into_iter().flat_map(|text| text.dictionary.iter());
    let found = values()
        .find(|value| *value == typed)
        .or_else(|| values().find(|value| value.eq_ignore_ascii_case(typed)));
    found.map(String::from).ok_or_else(|| {
        let some: Vec<String> =
            values().skip(1).take(6).map(|value| words::shortened(value, 40)).collect();
        let goes_on =
            |value: &str| value.strip_prefix(typed).is_some_and(|rest| rest.starts_with(' '));
        let remedy = match values().any(goes_on) {
            true => "Put a value with spaces in quotes.",
            false => "Use ~ to match a part of a value.",
        };
        Unanswerable(format!(
            "No row has {} = {typed}. Its values include {}. {remedy}",
            column.name,
            words::list(&some, 6)
        ))
    })
}
