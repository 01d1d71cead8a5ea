//! Numbers and conditions as a person writes them: three digits and a unit.

use crate::table::{Condition, Table, Test, Timestamp, Unit};

/// The kinds of request that are too rare to stand alone, taken together.
pub const RARE_KINDS: &str = "(rare kinds)";

/// A whole number with thousands marks.
pub fn count(number: f64) -> String {
    let digits = format!("{:.0}", number.abs());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if number <= -0.5 { "-" } else { "" }, groups.join(","))
}

/// `1 request`, `1,412 requests`.
pub fn counted(number: f64, noun: &str) -> String {
    let plural = number.round() != 1.0 && !noun.ends_with('s');
    format!("{} {noun}{}", count(number), if plural { "s" } else { "" })
}

/// At most three significant digits.
pub fn number(value: f64) -> String {
    let size = value.abs();
    let large = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| size >= 0.9995 * scale);
    match large {
        _ if !value.is_finite() => "–".into(),
        _ if size >= 1e15 || (size > 0.0 && size < 1e-4) => format!("{value:.2e}"),
        Some((scale, prefix)) if size >= 9995.0 => format!("{}{prefix}", digits(value / scale, 3)),
        Some(_) => count((value / 10.0).round() * 10.0),
        None => digits(value, 3),
    }
}

fn digits(value: f64, significant: i32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let decimals = (significant - 1 - value.abs().log10().floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

fn scaled(value: f64, units: &[(f64, f64, &str)]) -> String {
    let fitting = units.iter().rfind(|(from, ..)| value.abs() >= *from).unwrap_or(&units[0]);
    format!("{} {}", number(value / fitting.1), fitting.2)
}

pub fn duration(millis: f64) -> String {
    let (minute, hour, day) =
        (Timestamp::MINUTE as f64, Timestamp::HOUR as f64, Timestamp::DAY as f64);
    let units = [
        (0.0, 1.0, "ms"),
        (f64::MIN_POSITIVE, 1e-3, "µs"),
        (0.1, 1.0, "ms"),
        (999.5, 1e3, "s"),
        (2.0 * minute, minute, "min"),
        (2.0 * hour, hour, "h"),
        (2.0 * day, day, "days"),
    ];
    scaled(millis, &units)
}

/// Text that a spreadsheet will not run: what could start a formula gets an apostrophe in front.
pub fn inert(text: &str) -> String {
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("{}{text}", if formula && text.parse::<f64>().is_err() { "'" } else { "" })
}

pub fn amount(value: f64, unit: &Unit) -> String {
    match unit {
        _ if !value.is_finite() => number(value),
        Unit::Plain => number(value),
        Unit::Millis => duration(value),
        Unit::GuessedMillis => format!("{}?", duration(value)),
        Unit::Bytes => scaled(
            value,
            &[
                (0.0, 1.0, "B"),
                (999.5, 1e3, "kB"),
                (999.5e3, 1e6, "MB"),
                (999.5e6, 1e9, "GB"),
                (999.5e9, 1e12, "TB"),
            ],
        ),
        Unit::Percent => format!("{}%", number(value)),
        Unit::Named(name) if name.starts_with('/') => format!("{}{name}", number(value)),
        Unit::Named(name) => format!("{} {name}", number(value)),
    }
}

/// A share from 0 to 1 as a percentage, never rounded to none or all.
pub fn percent(share: f64) -> String {
    let nearly_all = share > 0.995 && share < 1.0;
    if nearly_all { "over 99%".into() } else { format!("{}%", digits(100.0 * share, 2)) }
}

/// A ratio: `1.6×`, `8×`, `161×`.
pub fn times(factor: f64) -> String {
    format!("{}×", if factor >= 1000.0 { number(factor) } else { digits(factor, 2) })
}

/// `p = 0.003`, or `p < 1e-12` where the digits mean nothing.
pub fn p_value(p: f64) -> String {
    match p {
        ..1e-12 => "p < 1e-12".into(),
        ..1e-3 => format!("p = {p:.0e}"),
        _ => format!("p = {}", digits(p, 2)),
    }
}

/// `a`, `a and b`, `a, b and 3 more`.
pub fn list<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let mut named: Vec<String> = items.iter().take(most).map(|item| item.as_ref().into()).collect();
    if items.len() > most {
        named.push(format!("{} more", count((items.len() - most) as f64)));
    }
    match named.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

/// A message as a sentence: with a capital and a full stop.
pub fn sentence(message: &str) -> String {
    let mut letters = message.trim_end_matches('.').chars();
    format!(
        "{}{}.",
        letters.next().map_or(String::new(), |first| first.to_uppercase().collect()),
        letters.as_str()
    )
}

/// The text, cut in the middle if it is longer than `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let tail = most / 2;
    let head = text.chars().take(most.saturating_sub(tail + 1));
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// `host = web-3`, `host in web-3, web-4`, `bytes ≥ 1 MB`.
pub fn condition(Condition { column, test }: &Condition, table: &Table) -> String {
    let say =
        |value| amount(value, table.column(column).map_or(&Unit::Plain, |column| &column.unit));
    match *test {
        Test::Is(ref value) if value.is_empty() => format!("no {column}"),
        Test::Is(ref value) => format!("{column} = {value}"),
        Test::OneOf(ref values) => format!("{column} in {}", values.join(", ")),
        Test::Range { from: Some(from), to: Some(to) } => {
            format!("{column} from {} to {}", say(from), say(to))
        }
        Test::Range { from: Some(from), to: None } => match just_above(from) {
            Some(edge) => format!("{column} > {}", say(edge)),
            None => format!("{column} ≥ {}", say(from)),
        },
        Test::Range { from: None, to: Some(to) } => match just_above(to) {
            Some(edge) => format!("{column} ≤ {}", say(edge)),
            None => format!("{column} < {}", say(to)),
        },
        Test::Range { from: None, to: None } => format!("any {column}"),
    }
}

/// The round number that `edge` is the very next float above, which is how `>` and `≤` are stored.
fn just_above(edge: f64) -> Option<f64> {
    let below = edge.next_down();
    (below.to_string().len() + 5 < edge.to_string().len()).then_some(below)
}

pub fn conditions(conditions: &[Condition], table: &Table) -> String {
    if conditions.is_empty() {
        return "all rows".into();
    }
    conditions.iter().map(|one| condition(one, table)).collect::<Vec<_>>().join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_three_digits_and_a_unit() {
        assert_eq!(
            [0.0, 0.012345, 999.7, 1234.0, 12_345.0, -2.5e6].map(number),
            ["0", "0.0123", "1,000", "1,230", "12.3k", "-2.5M"]
        );
        assert_eq!(
            [0.0, 0.05, 960.4, 3653.0, 300_000.0].map(duration),
            ["0 ms", "50 µs", "960 ms", "3.65 s", "5 min"]
        );
        assert_eq!(amount(1.5e6, &Unit::Bytes), "1.5 MB");
        assert_eq!(amount(57.0, &Unit::GuessedMillis), "57 ms?");
        assert_eq!([0.0027, 0.11, 0.999, 1.0].map(percent), ["0.27%", "11%", "over 99%", "100%"]);
        assert_eq!(counted(1412.0, "request"), "1,412 requests");
    }

    #[test]
    fn lists_and_long_texts_are_cut() {
        assert_eq!(list(&["a", "b", "c", "d"], 2), "a, b and 2 more");
        assert_eq!(shortened("/api/checkout/basket", 10), "/api…asket");
    }
}
