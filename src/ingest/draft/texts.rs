//! A column of text while it is being read.

use super::batch::Batch;
use super::interner::Interner;
use crate::ingest::sink::{Hint, Span};
use crate::ingest::{cells, fold, summary};
use crate::table::{Codes, Dictionary, Meaning, Text};
use bstr::ByteSlice;
use std::borrow::Cow;
use std::sync::Arc;

/// Past this many distinct URLs or statements, only their folded forms are kept.
const MOST_UNFOLDED: usize = 50_000;
const MOST_UNFOLDED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct TextCells {
    pub codes: Codes,
    pub interner: Interner,
    pub is_folded: bool,
}

/// The folded form of a URL or a statement, made in `buffer`.
fn folded<'a>(hint: Hint, cell: &[u8], buffer: &'a mut String) -> &'a [u8] {
    if hint == Hint::Url {
        buffer.clear();
        fold::Url::new(&cell[..kept_length(cell, hint)].to_str_lossy()).push_folded(buffer);
    } else {
        *buffer = fold::statement_shape(&cell.to_str_lossy());
    }
    buffer.as_bytes()
}

/// The length of a cell without the query string of a URL.
fn kept_length(cell: &[u8], hint: Hint) -> usize {
    let query = if hint == Hint::Url { memchr::memchr(b'?', cell) } else { None };
    query.unwrap_or(cell.len())
}

fn cleaned(cell: &[u8], hint: Hint) -> Cow<'_, str> {
    match (cells::unpack_number(cell), cell.trim_ascii()) {
        (Some(number), _) => number.to_string().into(),
        (_, b"-" | b"null" | b"NULL" | b"\\N" | b"N/A" | b"#N/A" | b"n/a" | b"NaN") => "".into(),
        (_, text) if matches!(hint, Hint::Text(Meaning::Outcome | Meaning::Person)) => {
            String::from_utf8_lossy(cells::whole(text).unwrap_or(text))
        }
        (_, text) => String::from_utf8_lossy(text),
    }
}

impl TextCells {
    #[inline(never)]
    pub fn append(&mut self, batch: Batch, hint: Hint) {
        let (mut buffer, mut text) = ([0; 512], String::new());
        for spans in batch.spans.chunks(buffer.len()) {
            let cells = buffer.iter_mut().zip(spans);
            if self.is_folded {
                cells.for_each(|(code, &span)| {
                    *code = self.interner.code(folded(hint, batch.cell(span), &mut text))
                });
            } else if spans.iter().all(|span| *span == spans[0]) {
                // A series' name is stored once for all its rows.
                let cell = batch.cell(spans[0]);
                buffer.fill(self.interner.code(&cell[..kept_length(cell, hint)]));
            } else {
                let kept = |cell: &[u8]| kept_length(cell, hint);
                for (code, &Span { start, end }) in cells {
                    let padded = &batch.text[start as usize..];
                    *code = self.interner.code_of_padded(padded, (end - start) as usize, kept);
                }
            }
            self.codes.extend_from_slice(&buffer[..spans.len()]);
        }
        let is_large = self.interner.size() > MOST_UNFOLDED
            || self.interner.bytes_held() > MOST_UNFOLDED_BYTES;
        if is_large && !self.is_folded && matches!(hint, Hint::Url | Hint::Statement) {
            let plain = std::mem::take(&mut self.interner);
            let new_codes: Vec<u32> = plain
                .iter()
                .map(|cell| self.interner.code(folded(hint, cell, &mut text)))
                .collect();
            (self.codes, self.is_folded) = (self.codes.mapped(&new_codes), true);
        }
    }

    pub fn push(&mut self, cell: &[u8]) {
        self.codes.push(self.interner.code(cell));
    }

    /// Fills the column with missing values up to `rows`.
    pub fn pad(&mut self, rows: usize) {
        (self.codes.len()..rows).for_each(|_| self.codes.push(0));
    }

    /// Keeps only `rows`, and only the texts that they use.
    pub fn keep(&mut self, rows: &[u32]) {
        self.codes = self.codes.take(rows);
        let (counts, all) = (self.counts(), std::mem::take(&mut self.interner));
        let new_codes: Vec<u32> = all
            .iter()
            .zip(counts)
            .map(|(cell, count)| if count > 0 { self.interner.code(cell) } else { 0 })
            .collect();
        self.codes = self.codes.mapped(&new_codes);
    }

    pub fn counts(&self) -> Vec<u32> {
        self.codes.counts(self.interner.size())
    }

    /// The column with its texts trimmed and without query strings.
    pub fn finish(self, hint: Hint, is_summary: bool) -> Text {
        let mut dictionary = Dictionary::with_capacity(self.interner.size());
        let mut intern = |text: &str| {
            let text = if is_summary { summary::as_it_was(text) } else { text };
            dictionary.intern(if hint == Hint::Statement {
                text
            } else {
                fold::without_query(text)
            })
        };
        let new_codes: Vec<u32> =
            self.interner.iter().map(|cell| intern(&cleaned(cell, hint))).collect();
        let codes = if dictionary.size() == new_codes.len() {
            self.codes
        } else {
            self.codes.mapped(&new_codes)
        };
        Text { codes, dictionary: Arc::new(dictionary) }
    }
}
