//! One typed term of a filter, as a test on its column.

use super::{Answer, Unanswerable};
use crate::finding::words;
use crate::ingest::DecimalMark;
use crate::ingest::cells::{CellUnit, quantity};
use crate::table::{Column, Condition, Term, Test};

pub fn term(column: &Column, operator: &str, value: &str) -> Answer<Term> {
    let (partial, name) = (operator.ends_with('~'), &column.name);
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
        _ if partial => Test::Is(value.into()),
        _ => one_of(column, value)?,
    };
    let condition = Condition { column: name.clone(), test };
    Ok(Term { condition, exclude: operator.starts_with('!'), partial })
}

fn number(column: &Column, text: &str) -> Answer<f64> {
    let name = &column.name;
    let found = quantity(text.as_bytes(), DecimalMark::Point)
        .ok_or_else(|| Unanswerable(format!("\"{text}\" is not a number, which {name} needs.")))?;
    match found.unit {
        CellUnit::Millis if !column.unit.is_duration() => {
            Err(Unanswerable(format!("{name} is not a duration, as \"{text}\" is.")))
        }
        CellUnit::Named(_) if column.unit.is_duration() => {
            Err(Unanswerable(format!("\"{text}\" is not a duration, as {name} is.")))
        }
        _ => Ok(found.value),
    }
}

/// Values with commas between them, unless the column has that very text.
fn one_of(column: &Column, typed: &str) -> Answer<Test> {
    if let Ok(value) = known_value(column, typed) {
        return Ok(Test::Is(value));
    }
    if let Some(first) = status_class(typed) {
        return Ok(Test::Range { from: Some(first), to: Some((first + 99.0).next_up()) });
    }
    let mut values = Vec::new();
    for part in typed.split(',').map(str::trim) {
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
        Unanswerable(format!(
            "No row has {} = {typed}. Its values include {}. Use ~ to match a part of a value.",
            column.name,
            words::list(&some, 6)
        ))
    })
}
