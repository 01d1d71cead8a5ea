//! Lines whose fields come in a fixed order, with fixed text between them.

use super::column::Kind;
use super::timers::has_unit;
use super::tokens::{is_escaped, list_goes_on};
use super::vocabulary::{kind_called, kind_of};
use crate::ingest::search::next_byte;
use crate::ingest::sink::Hint;

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    /// The spaces in the field itself, as in a time with its offset.
    spaces: usize,
    is_numeric: bool,
    /// The fixed text after it.
    until: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    start: Vec<u8>,
    pub fields: Vec<Field>,
    /// A line may end, or go another way, after this many fields.
    required: Option<usize>,
}

impl Template {
    /// Reads fixed text with `{name}` or `{name:kind}` for each field. `{?}` marks the place
    /// after which fields are optional, and a space after the kind is one that the field holds.
    pub fn new(pattern: &str) -> Self {
        let mut template = Self::default();
        let mut parts = pattern.split('{');
        template.push_text(parts.next().unwrap_or_default());
        for (field, text) in parts.filter_map(|part| part.split_once('}')) {
            match field.split_once(':') {
                _ if field == "?" => template.required = Some(template.fields.len()),
                Some((name, kind)) => template.push_field(
                    name,
                    kind_called(kind.trim_end()),
                    kind.matches(' ').count(),
                ),
                None => template.push_field(field, kind_of(field), 0),
            }
            template.push_text(text);
        }
        template
    }

    pub fn push_text(&mut self, text: &str) {
        let end = self.fields.last_mut().map_or(&mut self.start, |field| &mut field.until);
        end.extend_from_slice(text.as_bytes());
    }

    pub fn push_field(&mut self, name: &str, kind: Kind, spaces: usize) {
        // Nothing tells where two fields without text between them meet, so they are one.
        if let Some(last) = self.fields.last_mut().filter(|last| last.until.is_empty()) {
            if kind == Kind::URL {
                (last.name, last.kind) = (name.into(), kind);
            }
            return;
        }
        let is_numeric = matches!(name, "status" | "sc-status")
            || matches!(
                kind,
                Kind::Plain(Hint::Total(_) | Hint::Timer(_) | Hint::Bytes | Hint::Number)
            );
        let kind = if name == "_" { Kind::Skip } else { kind };
        self.fields.push(Field { name: name.into(), kind, spaces, is_numeric, until: Vec::new() });
    }

    /// Adds a time, or one more part of the time just before, such as its fraction or its zone.
    pub fn push_time(&mut self, spaces: usize) {
        match self.fields.last_mut() {
            Some(last)
                if last.kind == Kind::TIME && matches!(last.until[..], [] | [b'.' | b' ']) =>
            {
                last.spaces += spaces + usize::from(last.until == b" ");
                last.until.clear();
            }
            _ => self.push_field("time", Kind::TIME, spaces),
        }
    }

    /// Finds where each field lies. False if the line is not of this form.
    #[inline]
    pub fn scan(&self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool {
        cells.clear();
        if !begins(text, &self.start) {
            return false;
        }
        let mut at = self.start.len();
        for (index, field) in self.fields.iter().enumerate() {
            if matches!(field.kind, Kind::Plain(Hint::Total(_))) {
                at += text[at..].iter().take_while(|&&byte| byte == b' ').count();
            }
            if let Some(end) = field.closing_quote(text, at) {
                cells.push(at + 1..end);
                at = end + 1 + field.until.len();
                continue;
            }
            let next = self.fields.get(index + 1);
            let found = field.end(text, at, next.is_some_and(|next| next.is_numeric));
            let end = found.unwrap_or_else(|| field.end_of_line(text).max(at));
            if !field.admits(&text[at..end]) {
                break;
            }
            cells.push(at..end);
            let Some(end) = found else { break };
            at = end + field.until.len();
        }
        cells.len() >= self.required.unwrap_or(self.fields.len())
    }
}

/// `starts_with`, without a call for the few bytes between fields.
#[inline]
fn begins(text: &[u8], start: &[u8]) -> bool {
    text.len() >= start.len() && start.iter().zip(text).all(|(one, other)| one == other)
}

impl Field {
    /// Some programs quote a text only when they have one, and else write a bare dash.
    #[inline]
    fn closing_quote(&self, text: &[u8], at: usize) -> Option<usize> {
        if text.get(at) != Some(&b'"') || self.is_numeric || self.until != b" " {
            return None;
        }
        let mut ends = memchr::memchr_iter(b'"', &text[at + 1..]).map(|end| at + 1 + end);
        ends.find(|&end| text.get(end + 1) == Some(&b' ') && !is_escaped(text, end))
    }

    #[inline]
    fn end(&self, text: &[u8], mut from: usize, number_follows: bool) -> Option<usize> {
        let &first = self.until.first()?;
        let mut spaces = self.spaces;
        loop {
            let at = next_byte(first, text, from)?;
            from = at + 1;
            let is_inside = match first {
                b' ' if spaces > 0 => {
                    spaces -= 1;
                    true
                }
                b' ' => self.is_list() && list_goes_on(text, at),
                // Not every program escapes quotes.
                b'"' => {
                    let next = text.get(at + self.until.len());
                    is_escaped(text, at)
                        || (number_follows && next.is_some_and(|&byte| !is_figure(byte)))
                }
                _ => false,
            };
            if !is_inside && begins(&text[at..], &self.until) {
                return Some(at);
            }
        }
    }

    /// The end of a field that is the line's last, before what there is of its closing text.
    fn end_of_line(&self, text: &[u8]) -> usize {
        let closing = (1..self.until.len()).rev().find(|&n| text.ends_with(&self.until[..n]));
        text.len() - closing.unwrap_or(0)
    }

    #[inline]
    fn is_list(&self) -> bool {
        matches!(self.kind, Kind::Client | Kind::EachTry(_) | Kind::LastTry(_))
    }

    #[inline]
    fn admits(&self, cell: &[u8]) -> bool {
        let figures = || cell.iter().take_while(|&&byte| is_figure(byte)).count();
        match self.kind {
            Kind::Plain(Hint::Time) => {
                let is_plain = || cell.iter().fold(true, |plain, &byte| plain & (byte != b'['));
                cell.len() >= "9:00:00".len() && cell.iter().any(u8::is_ascii_digit) && is_plain()
            }

            _ if !self.is_numeric => self.until[..] != *b"/" || !cell.contains(&b' '),
            // Between quotes, nginx may write nothing for a dash.
            _ if cell.is_empty() => self.until.starts_with(b"\""),
            // A total may carry its unit.
            Kind::Plain(Hint::Total(_)) => figures() == cell.len() || has_unit(cell),
            _ => figures() == cell.len(),
        }
    }
}

#[inline]
fn is_figure(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+')
}
