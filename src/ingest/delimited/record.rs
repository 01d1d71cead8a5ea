//! One record of delimited text, with its quotes.

/// A record's cells, unquoted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Record {
    /// The cells of one line.
    pub fn of_line(line: &[u8], separator: u8) -> Self {
        let mut record = Self::default();
        record.split_line(line, separator);
        record
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// The width without empty cells at the end.
    pub fn used_width(&self) -> usize {
        (0..self.width()).rfind(|&at| !self.get(at).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the blanks around it; empty past the last.
    pub fn get(&self, at: usize) -> &[u8] {
        let start =
            at.checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |&end| end);
        self.ends.get(at).map_or(&[], |&end| self.bytes[start..end].trim_ascii())
    }

    pub fn text(&self, at: usize) -> String {
        String::from_utf8_lossy(self.get(at)).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.width()).map(|at| self.get(at))
    }

    /// Splits a line by itself: a quote that is never closed is taken as a plain character.
    pub fn split_line(&mut self, line: &[u8], separator: u8) {
        self.split_with(line, separator, true);
    }

    /// Splits the record that `text` starts with, which may span lines, and returns its length.
    /// Returns nothing if the text ends inside quotes.
    pub fn split(&mut self, text: &[u8], separator: u8) -> Option<usize> {
        self.split_with(text, separator, false)
    }

    fn split_with(&mut self, text: &[u8], separator: u8, forgives: bool) -> Option<usize> {
        self.bytes.clear();
        self.ends.clear();
        let mut at = 0;
        loop {
            at += text[at..].iter().take_while(|&&byte| byte == b' ').count();
            let opening =
                [&b"\""[..], b"=\""].into_iter().find(|opening| text[at..].starts_with(opening));
            if let Some(opening) = opening {
                let before = self.bytes.len();
                match self.unquote(&text[at + opening.len()..], separator) {
                    Some(length) => at += opening.len() + length,
                    None if forgives => self.bytes.truncate(before),
                    None => return None,
                }
            }
            let length = text[at..]
                .iter()
                .position(|&byte| byte == separator || byte == b'\n')
                .unwrap_or(text.len() - at);
            self.bytes.extend_from_slice(&text[at..at + length]);
            self.ends.push(self.bytes.len());
            at += length + 1;
            if text.get(at - 1) != Some(&separator) {
                return Some(at.min(text.len()));
            }
        }
    }

    /// Copies a quoted cell from after its opening quote, and returns the length up to its end.
    fn unquote(&mut self, text: &[u8], separator: u8) -> Option<usize> {
        let (mut at, mut has_escapes) = (0, false);
        loop {
            let quote = at + memchr::memchr(b'"', &text[at..])?;
            self.bytes.extend_from_slice(&text[at..quote]);
            let after = &text[quote + 1..];
            let next = after.iter().find(|&&byte| byte != b' ' || byte == separator);
            let may_end = next.is_none_or(|next| [separator, b'\r', b'\n'].contains(next));
            // MySQL and Spark write \". A path may end in a backslash, so one must show the habit.
            let backslashes = text[at..quote].iter().rev().take_while(|&&byte| byte == b'\\');
            if backslashes.count() % 2 == 1 && (has_escapes || !(may_end || after[0] == b'"')) {
                self.bytes.pop();
                self.bytes.push(b'"');
                (at, has_escapes) = (quote + 1, true);
                continue;
            }
            if may_end {
                return Some(quote + 1);
            }
            self.bytes.push(b'"');
            at = quote + 1 + usize::from(after[0] == b'"');
        }
    }
}
