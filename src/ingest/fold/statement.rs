//! The shape of an SQL statement.

/// Statements that agree this far are one shape.
const LONGEST_SHAPE: usize = 400;

/// SQL without comments, with each literal and each list of literals as `?`.
pub fn statement_shape(sql: &str) -> String {
    let (mut shape, mut rest) = (String::new(), sql.trim());
    while let Some(first) = rest.chars().next().filter(|_| shape.len() < LONGEST_SHAPE) {
        let until = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let word_end = |from: usize, more: char| {
            rest[from..]
                .find(|c: char| !c.is_alphanumeric() && c != '_' && c != more)
                .map_or(rest.len(), |at| from + at)
        };
        let signs_number =
            first == '-' && shape.trim_end().ends_with(['=', '(', ',', '+', '<', '>']);
        let is_value =
            |length: usize| shape.trim_end().ends_with('=') && !rest[length..].starts_with('.');
        let (length, piece) = match first {
            '\'' => (quoted_length(rest), "?"),
            '"' if is_value(quoted_length(rest)) => (quoted_length(rest), "?"),
            '/' if rest.starts_with("/*") => (until("*/", 2), " "),
            '-' if rest.starts_with("-- ") => (until("\n", 2), " "),
            '0'..='9' | '?' => (word_end(1, '.'), "?"),
            '$' | '-'
                if (first == '$' || signs_number)
                    && rest[1..].starts_with(|c: char| c.is_ascii_digit()) =>
            {
                (word_end(1, '.'), "?")
            }
            _ if first.is_whitespace() => (first.len_utf8(), " "),
            _ if first.is_alphabetic() || first == '_' => {
                (word_end(0, '_'), &rest[..word_end(0, '_')])
            }
            _ => (first.len_utf8(), &rest[..first.len_utf8()]),
        };
        if piece != " " || !(shape.is_empty() || shape.ends_with(' ')) {
            shape += piece;
        }
        for (list, kept) in [("?, ?", 1), ("?,?", 1), ("(?), (?)", 3), ("(?),(?)", 3)] {
            if shape.ends_with(list) {
                shape.truncate(shape.len() - list.len() + kept);
            }
        }
        rest = &rest[length..];
    }
    shape.truncate(shape.trim_end_matches([' ', ';']).len());
    shape
}

/// The length of the quoted text that `text` starts with. Quotes are escaped by doubling or `\`.
fn quoted_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            _ if byte == b'\\' || (byte == bytes[0] && bytes.get(at + 1) == Some(&byte)) => at += 2,
            _ if byte == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}
