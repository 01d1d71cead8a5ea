//! Cuts lines into words or cells, 64 bytes at a time and without copying them.

use crate::ingest::delimited::Record;
use crate::ingest::search::{for_each_chunk, places};
use std::ops::Range;
use wide::u8x16;

/// The words or cells of a line.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub text: &'a str,
    /// Where each starts and ends.
    pub spans: &'a [[u32; 2]],
}

impl<'a> Words<'a> {
    pub fn len(self) -> usize {
        self.spans.len()
    }

    pub fn is_empty(self) -> bool {
        self.spans.is_empty()
    }

    /// Empty past the last.
    #[inline]
    pub fn get(self, at: usize) -> &'a str {
        self.spans.get(at).map_or("", |&[start, end]| &self.text[start as usize..end as usize])
    }

    pub fn last(self) -> &'a str {
        self.get(self.len().wrapping_sub(1))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |at| self.get(at))
    }

    /// Several words, with what stands between them.
    #[inline]
    pub fn stretch(self, range: Range<usize>) -> &'a str {
        match self.spans.get(range) {
            Some([[start, _], .., [_, end]] | [[start, end]]) => {
                &self.text[*start as usize..*end as usize]
            }
            _ => "",
        }
    }

    pub fn take(self, count: usize) -> Self {
        Self { spans: &self.spans[..count.min(self.len())], ..self }
    }

    pub fn skip(self, count: usize) -> Self {
        Self { spans: &self.spans[count.min(self.len())..], ..self }
    }

    /// With one blank between them, however they were spaced.
    pub fn joined(self) -> String {
        let mut joined = String::with_capacity(self.text.len());
        self.iter().for_each(|word| joined.extend([word, " "]));
        joined
    }
}

/// The buffers that one line after another is cut in.
#[derive(Default)]
pub struct Cutter {
    /// The starts and ends of words, in turn.
    edges: Vec<u32>,
    cells: Vec<[u32; 2]>,
    unquoted: String,
}

impl Cutter {
    /// The words between blanks.
    pub fn words<'a>(&'a mut self, text: &'a str) -> Words<'a> {
        self.words_between(text, *b"  ")
    }

    /// The words between blanks and either of two ASCII marks.
    pub fn words_between<'a>(&'a mut self, text: &'a str, marks: [u8; 2]) -> Words<'a> {
        let (blank, one, other) =
            (u8x16::splat(b' '), u8x16::splat(marks[0]), u8x16::splat(marks[1]));
        let is_gap = |it: u8x16| it.min(blank).simd_eq(it) | it.simd_eq(one) | it.simd_eq(other);
        let mut was_in_word = 0;
        self.edges.clear();
        for_each_chunk(text.as_bytes(), |base, chunk| {
            let in_word = !places(chunk, is_gap);
            self.edges.extend(each_bit(in_word ^ (in_word << 1 | was_in_word), base));
            was_in_word = in_word >> 63;
        });
        Words { text, spans: self.edges.as_chunks().0 }
    }

    /// The cells between an ASCII separator, without their quotes.
    pub fn cells<'a>(&'a mut self, text: &'a str, separator: u8) -> Words<'a> {
        /// ASCII's own separator, which no cell holds.
        const UNIT: &str = "\x1f";
        let has_quotes = cut_at(separator, text, &mut self.cells);
        if has_quotes {
            let record = Record::of_line(text.as_bytes(), separator);
            self.unquoted =
                (0..record.width()).map(|at| record.text(at)).collect::<Vec<_>>().join(UNIT);
            cut_at(UNIT.as_bytes()[0], &self.unquoted, &mut self.cells);
        }
        Words { text: if has_quotes { &self.unquoted } else { text }, spans: &self.cells }
    }
}

/// Finds the stretches between separators, and tells whether the text has a quote.
fn cut_at(separator: u8, text: &str, cells: &mut Vec<[u32; 2]>) -> bool {
    let (mut start, mut quotes) = (0, 0);
    cells.clear();
    for_each_chunk(text.as_bytes(), |base, chunk| {
        let places_of = |byte| places(chunk, |bytes| bytes.simd_eq(u8x16::splat(byte)));
        quotes |= places_of(b'"');
        cells.extend(
            each_bit(places_of(separator), base)
                .map(|end| [std::mem::replace(&mut start, end + 1), end]),
        );
    });
    cells.push([start, text.len() as u32]);
    quotes != 0
}

/// The places of the set bits, counted from `base`.
#[inline(always)]
fn each_bit(mut bits: u64, base: u32) -> impl Iterator<Item = u32> {
    (0..bits.count_ones()).map(move |_| {
        let place = base + bits.trailing_zeros();
        bits &= bits.wrapping_sub(1);
        place
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_as_the_standard_library_does_at_every_length() {
        let (whole, mut cutter) = ("ab  é,c\t,, 12.5 x".repeat(12), Cutter::default());
        for text in (0..whole.len()).filter_map(|end| whole.get(..end)) {
            assert!(cutter.words(text).iter().eq(text.split_whitespace()), "{text}");
            assert!(cutter.cells(text, b',').iter().eq(text.split(',')), "{text}");
        }
        assert!(cutter.cells(r#"a,"b,""c""",1"#, b',').iter().eq(["a", r#"b,"c""#, "1"]));
    }
}
