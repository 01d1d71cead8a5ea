//! Cuts a typed filter into terms. A regular expression would take longer to compile than many filters to apply.

use crate::ingest::DurationUnit;

/// Each as it is typed, the longer ones first, and as it is meant. Chips show the last three.
const OPERATORS: [(&str, &str); 12] = [
    ("!=", "!="),
    ("!~", "!~"),
    (">=", ">="),
    ("<=", "<="),
    ("==", "="),
    ("=", "="),
    ("~", "~"),
    ("<", "<"),
    (">", ">"),
    ("≠", "!="),
    ("≥", ">="),
    ("≤", "<="),
];
/// Editors and phones make quotes curly.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
/// What can follow a number after a space, besides a unit of time.
const UNITS: [&str; 10] = ["%", "b", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib"];

/// The term that a text starts with: all of it, and its name, operator and value.
pub fn first_term(text: &str) -> Option<(&str, [&str; 3])> {
    let (first_word, after) = text.split_at(word(text));
    let named = after.trim_start();
    let is_joined =
        ["and", "&&", ",", ";"].iter().any(|joint| joint.eq_ignore_ascii_case(first_word));
    let term = if is_joined && operator(named).is_none() { named } else { text };
    let name = quoted(term).filter(|&end| operator(term[end..].trim_start()).is_some());
    let starts_operator = |one: char| OPERATORS.iter().any(|(typed, _)| typed.starts_with(one));
    let (name, rest) = term.split_at(name.or_else(|| term.find(starts_operator))?);
    let (typed, operator) = operator(rest.trim_start()).filter(|_| !name.is_empty())?;
    let rest = rest.trim_start()[typed.len()..].trim_start();
    let (value, rest) = rest.split_at(value(rest));
    let whole = &text[..text.len() - rest.trim_start().len()];
    // A statement can end in a semicolon, so that one joins only where a term follows.
    let joints: &[char] = if whole.len() < text.len() { &[',', ';'] } else { &[','] };
    Some((whole, [name.trim_end(), operator, value.strip_suffix(joints).unwrap_or(value)]))
}

pub fn unquoted(text: &str) -> &str {
    let inside = |&(open, close): &(char, char)| text.strip_prefix(open)?.strip_suffix(close);
    QUOTES.iter().find_map(inside).filter(|_| quoted(text) == Some(text.len())).unwrap_or(text)
}

/// What stands between the commas of a list. One in a quotation does not count.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(list);
    std::iter::from_fn(move || {
        let text = rest?.trim_start();
        let from = quoted(text).unwrap_or(0);
        let end = text[from..].find(',').map(|comma| from + comma);
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

fn operator(text: &str) -> Option<(&'static str, &'static str)> {
    OPERATORS.into_iter().find(|(typed, _)| text.starts_with(typed))
}

/// The length of the word that a text starts with.
fn word(text: &str) -> usize {
    text.find(char::is_whitespace).unwrap_or(text.len())
}

/// The length of the quotation that a text starts with.
fn quoted(text: &str) -> Option<usize> {
    QUOTES.iter().find_map(|&(open, close)| {
        Some(open.len_utf8() + text.strip_prefix(open)?.find(close)? + close.len_utf8())
    })
}

/// The length of a word, a quotation, or several with only commas between them.
fn piece(text: &str) -> usize {
    let mut end = 0;
    loop {
        let rest = &text[end..];
        let ends_word = |one: char| one == ',' || one.is_whitespace();
        end += quoted(rest).or_else(|| rest.find(ends_word)).unwrap_or(rest.len());
        if !text[end..].starts_with(',') {
            return end;
        }
        end += 1;
        // A query string has commas and equals signs of its own.
        if starts_a_term(&text[end..]) && !text[..end].contains(['?', '=']) {
            return end;
        }
    }
}

fn starts_a_term(text: &str) -> bool {
    let after_name =
        text.trim_start_matches(|one: char| one.is_alphanumeric() || "_.".contains(one));
    operator(after_name.trim_start()).is_some()
}

/// The length of a value: pieces that belong together.
fn value(text: &str) -> usize {
    let mut end = piece(text);
    loop {
        let rest = text[end..].trim_start();
        let next = &rest[..piece(rest)];
        if next.is_empty() || !goes_on(&text[..end], next, rest) {
            return end;
        }
        end = text.len() - rest.len() + next.len();
    }
}

/// As a list does after a comma, a number with its unit, and a date with its time.
fn goes_on(value: &str, next: &str, rest: &str) -> bool {
    let digits_or = |text: &str, mark| text.chars().all(|one| one.is_ascii_digit() || one == mark);
    let is_time = next.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok());
    let unit = next.trim_end_matches(',').to_lowercase();
    let is_unit = UNITS.contains(&&*unit) || DurationUnit::named(&unit).is_some();
    !starts_a_term(rest)
        && (value.ends_with(',')
            || (digits_or(value, '.') && is_unit)
            || (value.len() == "2026-03-02".len() && digits_or(value, '-') && is_time))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_ends_where_its_value_does() {
        for (typed, parts) in [
            ("host=web-3 ", ["host", "=", "web-3"]),
            ("AND  user agent !~ 'a b'  ", ["user agent", "!~", "'a b'"]),
            ("\"a=b\" == \"\" ", ["\"a=b\"", "=", "\"\""]),
            ("and = 5 ", ["and", "=", "5"]),
            ("status!=200, 304,404 ", ["status", "!=", "200, 304,404"]),
            ("took>=1.5 µs ", ["took", ">=", "1.5 µs"]),
            ("file=5s.log ", ["file", "=", "5s.log"]),
            ("time<2026-03-02 9:30 ", ["time", "<", "2026-03-02 9:30"]),
            ("day=2026-03-02 ", ["day", "=", "2026-03-02"]),
            ("&& host ≠ “a b”, 'c',d, ", ["host", "!=", "“a b”, 'c',d"]),
            ("route~api,img,", ["route", "~", "api,img"]),
            ("url=/a?b=1,c=2 ", ["url", "=", "/a?b=1,c=2"]),
            ("cpu % > 50 % ", ["cpu %", ">", "50 %"]),
            ("took<2 Seconds, ", ["took", "<", "2 Seconds"]),
            ("url~/a?b=1 ", ["url", "~", "/a?b=1"]),
        ] {
            assert_eq!(first_term(&format!("{typed}s=1")), Some((typed, parts)));
            assert_eq!(first_term(typed.trim()), Some((typed.trim(), parts)));
        }
        assert_eq!(first_term("a~b; c=d;"), Some(("a~b; ", ["a", "~", "b"])));
        assert_eq!(first_term("c=d;"), Some(("c=d;", ["c", "=", "d;"])));
        assert_eq!(first_term("user="), Some(("user=", ["user", "=", ""])));
        for unclear in ["", "web-3", "=5", "host!web-3", "and"] {
            assert_eq!(first_term(unclear), None, "{unclear}");
        }
    }
}
