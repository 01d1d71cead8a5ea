//! What a format's parser is given, and what it must do.

use super::{ReadError, ReadOptions, sink::Sink};
use bstr::ByteSlice;

/// The start of a file, from which its format is recognised: 256 KB, or all of a shorter file.
///
/// All text that parsers see is UTF-8 as far as the file is valid, with no byte order mark and no
/// NUL bytes.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub file: &'a str,
    /// May end in the middle of a line.
    pub text: &'a [u8],
    pub is_whole_file: bool,
    pub options: &'a ReadOptions,
}

impl<'a> Head<'a> {
    /// The whole lines that are not blank, without their line ends.
    pub fn lines(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let whole = self.text.rfind_byte(b'\n').filter(|_| !self.is_whole_file);
        let text = whole.map_or(self.text, |end| &self.text[..=end]);
        Block { text, first_line: 1 }.lines().map(|(_, line)| line)
    }
}

/// A stretch of whole lines. The last one of a file is given a line feed if it has none.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub text: &'a [u8],
    /// Counted from 1.
    pub first_line: u64,
}

impl<'a> Block<'a> {
    /// The lines that are not blank, each with its number and without its line end.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &'a [u8])> + use<'a> {
        let (text, mut start) = (self.text, 0);
        let lines = memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
            let mut line = &text[start.min(end)..end];
            start = end + 1;
            while let [rest @ .., b'\r'] = line {
                line = rest;
            }
            line
        });
        (self.first_line..).zip(lines).filter(|(_, line)| !line.trim_ascii_start().is_empty())
    }
}

/// Reads one file of one format. It is fed the file from its first byte, the head included.
///
/// A line that gives no record goes to [`Sink::skip`]; an error abandons the file.
pub trait Parser: Send {
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError>;

    /// Hands over what was held back for lines that never came.
    fn end(&mut self, _sink: &mut Sink) -> Result<(), ReadError> {
        Ok(())
    }

    /// After the end, a parser that holds all its records hands them over a part at a time. It
    /// answers whether there are more.
    fn hand_over_part(&mut self, _sink: &mut Sink) -> bool {
        false
    }

    /// Whether a block should hold many lines however long they are, as a wide table's should.
    fn wants_many_lines(&self) -> bool {
        false
    }

    /// A parser of a document, whose lines can be of any length, answers false. Its blocks are
    /// then cut anywhere.
    fn needs_whole_lines(&self) -> bool {
        true
    }
}

pub type Recognized = Option<Box<dyn Parser>>;
