//! Cuts a typed filter into terms. A regular expression would take longer to compile than many filters to apply.

/// The longer ones first.
const OPERATORS: [&str; 9] = ["!=", "!~", ">=", "<=", "==", "=", "~", "<", ">"];
/// What can follow a number after a space.
const UNITS: [&str; 12] =
    ["s", "ms", "µs", "us", "ns", "min", "kB", "MB", "GB", "kiB", "MiB", "GiB"];

/// The term that a text starts with: all of it, and its name, operator and value.
pub fn first_term(text: &str) -> Option<(&str, [&str; 3])> {
    let (first_word, after) = text.split_at(word(text));
    let named = after.trim_start();
    let is_joined = first_word.eq_ignore_ascii_case("and") && operator(named).is_none();
    let term = if is_joined { named } else { text };
    let name = quoted(term, '"').filter(|&end| operator(term[end..].trim_start()).is_some());
    let (name, rest) = term.split_at(name.or_else(|| term.find(['=', '!', '<', '>', '~']))?);
    let operator = operator(rest.trim_start()).filter(|_| !name.is_empty())?;
    let rest = rest.trim_start()[operator.len()..].trim_start();
    let (value, rest) = rest.split_at(value(rest));
    Some((&text[..text.len() - rest.trim_start().len()], [name.trim_end(), operator, value]))
}

pub fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

fn operator(text: &str) -> Option<&'static str> {
    OPERATORS.into_iter().find(|operator| text.starts_with(operator))
}

/// The length of the word that a text starts with.
fn word(text: &str) -> usize {
    text.find(char::is_whitespace).unwrap_or(text.len())
}

/// The length of the quotation that a text starts with.
fn quoted(text: &str, quote: char) -> Option<usize> {
    Some(text.strip_prefix(quote)?.find(quote)? + 2)
}

/// The length of a value: a quotation, or words that belong together.
fn value(text: &str) -> usize {
    quoted(text, '"').or_else(|| quoted(text, '\'')).unwrap_or_else(|| {
        let mut end = word(text);
        loop {
            let rest = text[end..].trim_start();
            let next = &rest[..word(rest)];
            if next.is_empty() || !goes_on(&text[..end], next) {
                return end;
            }
            end = text.len() - rest.len() + next.len();
        }
    })
}

/// As a list does after a comma, a number with its unit, and a date with its time.
fn goes_on(value: &str, next: &str) -> bool {
    let digits_or = |text: &str, mark| text.chars().all(|one| one.is_ascii_digit() || one == mark);
    let is_time = next.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok());
    value.ends_with(',')
        || (digits_or(value, '.') && UNITS.contains(&next))
        || (value.len() == "2026-03-02".len() && digits_or(value, '-') && is_time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_ends_where_its_value_does() {
        for (typed, parts) in [
            ("host=web-3 ", ["host", "=", "web-3"]),
            ("AND  user agent !~ 'a b'  ", ["user agent", "!~", "'a b'"]),
            ("\"a=b\" == \"\" ", ["\"a=b\"", "==", "\"\""]),
            ("and = 5 ", ["and", "=", "5"]),
            ("status!=200, 304,404 ", ["status", "!=", "200, 304,404"]),
            ("took>=1.5 µs ", ["took", ">=", "1.5 µs"]),
            ("file=5s.log ", ["file", "=", "5s.log"]),
            ("time<2026-03-02 9:30 ", ["time", "<", "2026-03-02 9:30"]),
            ("day=2026-03-02 ", ["day", "=", "2026-03-02"]),
            ("url~/a?b=1 ", ["url", "~", "/a?b=1"]),
        ] {
            assert_eq!(first_term(&format!("{typed}s=1")), Some((typed, parts)));
            assert_eq!(first_term(typed.trim()), Some((typed.trim(), parts)));
        }
        assert_eq!(first_term("user="), Some(("user=", ["user", "=", ""])));
        for unclear in ["", "web-3", "=5", "host!web-3", "and"] {
            assert_eq!(first_term(unclear), None, "{unclear}");
        }
    }
}
