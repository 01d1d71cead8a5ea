//! Cuts a line into words, quoted and bracketed stretches, and `key=value` pairs.

use crate::ingest::DurationUnit;
use crate::ingest::search::{next_byte, next_gap, next_of};
use bstr::ByteSlice;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrap {
    Bare,
    Quotes,
    Brackets,
    /// The line ended before the closing quote.
    Unclosed,
}

#[derive(Clone, Debug)]
pub struct Token {
    /// Empty for a value that stands alone.
    pub key: Range<usize>,
    pub value: Range<usize>,
    pub wrap: Wrap,
}

pub struct Tokens<'a> {
    text: &'a [u8],
    at: usize,
    /// `key:value` is a pair only after a quoted field: before one it is a host and its port.
    is_past_quotes: bool,
}

pub fn tokens(text: &[u8]) -> Tokens<'_> {
    Tokens { text, at: 0, is_past_quotes: false }
}

/// The mark between a line's fields, where that has no blank beside it: `GET / HTTP/1.1|200|`.
pub fn separator(text: &[u8]) -> Option<u8> {
    let (before, after) = text.split_once_str(" HTTP/")?;
    let end = after.iter().position(|byte| !b"0123.\"".contains(byte))?;
    match after[end..] {
        [mark @ (b'|' | b',' | b';'), b'!'..=0xff, ..] if before.contains(&mark) => Some(mark),
        _ => None,
    }
}

/// One token for each stretch between separators. One of several words counts as quoted.
pub fn separated(text: &[u8], separator: u8) -> impl Iterator<Item = Token> {
    let (mut next, mut is_quoted) = (0, false);
    let cells = text.split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == separator && !is_quoted
    });
    cells.map(move |cell| {
        let start = next;
        next += cell.len() + 1;
        let mut words = Tokens { text: &text[..next - 1], at: start, is_past_quotes: false };
        let wrap = if cell.is_empty() { Wrap::Bare } else { Wrap::Quotes };
        let only = words.next().filter(|_| words.at + 1 == next);
        only.unwrap_or(Token { key: start..start, value: start..next - 1, wrap })
    })
}

impl Token {
    /// Makes a pair of `[Client 192.0.2.7]`.
    #[inline]
    pub fn labelled(self, text: &[u8]) -> Self {
        if self.wrap == Wrap::Brackets
            && self.key.is_empty()
            && let inside @ [b'A'..=b'Z', b'a'..=b'z', ..] = &text[self.value.clone()]
            && let Some((label, value)) = inside.split_once_str(" ")
            && !value.contains(&b' ')
        {
            let gap = self.value.start + label.len();
            return Self { key: self.value.start..gap, value: gap + 1..self.value.end, ..self };
        }
        self
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        while matches!(self.text.get(self.at)?, b' ' | b'\t' | b'|' | b',' | b';') {
            self.at += 1;
        }
        let key = self.key();
        let (value, wrap) = match self.text.get(self.at) {
            Some(b'"') => self.quoted(),
            Some(b'[') => self.bracketed(),
            _ => (self.bare(), Wrap::Bare),
        };
        Some(Token { key, value, wrap })
    }
}

impl Tokens<'_> {
    #[inline(always)]
    fn key(&mut self) -> Range<usize> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        if !(rest[0].is_ascii_alphabetic() || matches!(rest[0], b'_' | b'@')) {
            return start..start;
        }
        let length = next_of(0..=b' ', *b"=:", self.text, start) - start;
        let marks = match rest[length..] {
            [b'=', ..] => 1,
            [b':', b' ', b'0'..=b'9' | b'"' | b'-', ..]
                if start > 0 && rest[length - 1].is_ascii_lowercase() =>
            {
                2
            }
            [b':', b'0'..=b'9' | b'"' | b'-', ..]
                if self.is_past_quotes && !rest[..length].contains(&b'.') =>
            {
                1
            }
            _ => return start..start,
        };
        if !rest[..length].iter().all(|&byte| IN_KEY[usize::from(byte)]) {
            return start..start;
        }
        self.at += length + marks;
        start..start + length
    }

    /// Only a quote before a gap closes, because not every program escapes the others.
    #[inline(always)]
    fn quoted(&mut self) -> (Range<usize>, Wrap) {
        let start = self.at + 1;
        (self.at, self.is_past_quotes) = (start, true);
        while let Some(end) = next_byte(b'"', self.text, self.at) {
            self.at = end + 1;
            let closes = matches!(
                self.text[self.at..],
                [] | [b' ' | b'\t' | b',' | b';' | b'|' | b']', ..] | [b'"', b'!'..=0xff, ..]
            );
            if closes && !is_escaped(self.text, end) {
                return (start..end, Wrap::Quotes);
            }
        }
        self.at = self.text.len();
        (start..self.at, Wrap::Unclosed)
    }

    #[inline]
    fn bracketed(&mut self) -> (Range<usize>, Wrap) {
        let start = self.at + 1;
        let end = next_byte(b']', self.text, start);
        match end.map(|end| (end, &self.text[end + 1..])) {
            // An IPv6 address with its port.
            Some((_, [b':', b'0'..=b'9', ..])) => (self.bare(), Wrap::Bare),
            Some((end, _)) => {
                self.at = end + 1;
                (start..end, Wrap::Brackets)
            }
            None => {
                self.at = self.text.len();
                (start..self.at, Wrap::Unclosed)
            }
        }
    }

    /// A word, a list such as `0.1, 0.2`, or a number with its unit.
    #[inline(always)]
    fn bare(&mut self) -> Range<usize> {
        let (text, start) = (self.text, self.at);
        loop {
            self.at = next_gap(text, self.at);
            let goes_on = self.at > start
                && may_go_on(text, self.at)
                && (list_goes_on(text, self.at) || unit_follows(text, start, self.at));
            if !goes_on {
                break;
            }
            self.at += 1;
        }
        let word = match text[start..self.at] {
            [b'(', b'0'..=b'9', .., b')'] => start + 1..self.at - 1,
            [.., b',' | b';']
            | [.., b'.', b'0'..=b'9', b':']
            | [.., b'0'..=b'9', b'0'..=b'9', b':'] => start..self.at - 1,
            _ => start..self.at,
        };
        // A control character is a token of its own, so that the line is sure to end.
        self.at +=
            usize::from(self.at == start && text.get(start).is_some_and(|&byte| byte < b' '));
        word
    }
}

const IN_KEY: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'#' | b'@');
        byte += 1;
    }
    table
};

/// A quick look at the gap after a word, which rules out nearly all.
#[inline(always)]
fn may_go_on(text: &[u8], at: usize) -> bool {
    matches!(
        text[at - 1..],
        [b',' | b':', b' ', ..] | [_, b' ', b':' | b'm' | b's' | b'u' | b'n' | 0xc2 | 0xce, ..]
    )
}

/// Whether the space at `at` lies within one of nginx's lists, `a, b` or `a : b`.
#[inline]
pub fn list_goes_on(text: &[u8], at: usize) -> bool {
    match (&text[..at], &text[at + 1..]) {
        ([.., b','] | [.., b' ', b':'], next @ [first, ..]) => {
            let word = next.split(|&byte| byte == b' ').next().unwrap_or_default();
            !matches!(first, b'"' | b' ') && !word.contains(&b'=') && !word.ends_with(b":")
        }
        (_, [b':', b' ', b'0'..=b'9' | b'-', ..]) => true,
        _ => false,
    }
}

#[inline]
fn unit_follows(text: &[u8], start: usize, at: usize) -> bool {
    matches!(text.get(at + 1), Some(b'm' | b's' | b'u' | b'n' | 0xc2 | 0xce))
        && text[start..at].iter().all(|&byte| byte.is_ascii_digit() || b".,(".contains(&byte))
        && text[at + 1..].split(|byte| b" \t,;.)]".contains(byte)).next().is_some_and(|word| {
            word == b"ms"
                || std::str::from_utf8(word).is_ok_and(|word| DurationUnit::named(word).is_some())
        })
}

/// Whether an odd number of backslashes comes before `at`.
#[inline]
pub fn is_escaped(text: &[u8], at: usize) -> bool {
    text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
