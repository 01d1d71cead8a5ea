//! A file of JSON documents, one a line or laid out freely, in which damage costs as little as it can.

use super::ReadError;
use super::format::{Block, Head};
use super::json_tree::{Visitor, walk};
use super::search::line_count;
use super::sink::Sink;
use bstr::ByteSlice;
use jiter::Jiter;

const LARGEST_DOCUMENT: usize = 512 << 20;
const DAMAGED_LINE: &str = "damaged or cut-off JSON";
/// Lines that may stand before the JSON: curl's progress, the headers of an answer, half a document.
const MOST_LINES_BEFORE: usize = 30;

/// A format's name, and what its documents hold once blanks are taken out.
pub type Signs = (&'static str, [&'static str; 2]);

/// A file of one or more documents, held until they are visited.
#[derive(Default)]
pub struct Documents {
    text: Vec<u8>,
    /// The first line held has no end before this place.
    searched: usize,
    lines_visited: u64,
    /// A line has proved to be a document of its own.
    has_lone_lines: bool,
    /// The bytes before the JSON that are still to come.
    preamble: usize,
}

/// Where the JSON starts.
pub fn preamble(text: &[u8]) -> Option<usize> {
    if let [b'{' | b'[', ..] = text.trim_ascii_start() {
        return Some(0);
    }
    let mut start = 0;
    for line in text.lines_with_terminator().take(MOST_LINES_BEFORE) {
        // curl redraws its progress after a carriage return, and does not end that line.
        let opening = if line[0] == b'\r' { line.find_byteset(b"[{") } else { None }.unwrap_or(0);
        if let [b'{', ..] | [b'[', b'{' | b'\r' | b'\n', ..] = line[opening..] {
            return Some(start + opening);
        }
        start += line.len();
    }
    None
}

impl Documents {
    /// The first format whose signs a file shows, and the place for its text.
    pub fn recognize(head: &Head, formats: &[Signs]) -> Option<(&'static str, Self)> {
        let preamble = preamble(head.text)?;
        let text: Vec<u8> = head.text[preamble..]
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace())
            .collect();
        let found =
            formats.iter().find(|(_, signs)| signs.iter().all(|sign| text.contains_str(sign)));
        found.map(|(format, _)| (*format, Self { preamble, ..Self::default() }))
    }

    pub fn add(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        let (before, text) = block.text.split_at(self.preamble.min(block.text.len()));
        self.preamble -= before.len();
        for _ in 0..line_count(before) {
            self.lines_visited += 1;
            sink.pass_over(self.lines_visited, "before the start of the JSON", b"");
        }
        self.text.extend_from_slice(text);
        if self.text.len() > LARGEST_DOCUMENT {
            let cause = "the JSON is larger than 512 MB; export a shorter time or fewer series";
            return Err(ReadError::in_file(sink.file(), cause));
        }
        Ok(())
    }

    /// Visits the first lines and lets them go, as long as each is plainly a document of its own.
    pub fn visit_ended_lines(&mut self, visitor: &mut dyn Visitor, sink: &mut Sink) {
        let mut start = 0;
        loop {
            let rest = &self.text[self.searched..];
            self.searched += rest.find_byte(b'\n').unwrap_or(rest.len());
            let Some((line, [b'{', ..])) = self.text.split_at_checked(self.searched + 1) else {
                break;
            };
            self.has_lone_lines |= line.trim_ascii_end().ends_with(b"}");
            if !self.has_lone_lines {
                break;
            }
            self.lines_visited += 1;
            visit_line(self.lines_visited, &line[start..], visitor, sink);
            (start, self.searched) = (line.len(), line.len());
        }
        self.text.drain(..start);
        self.searched -= start;
    }

    /// Shows `visitor` every object that is left. Where the text is damaged or breaks off, the open objects end
    /// there. That costs the rest of the line if each document has one, and else of the file.
    pub fn visit(mut self, visitor: &mut dyn Visitor, sink: &mut Sink) -> Result<(), ReadError> {
        let text = std::mem::take(&mut self.text);
        // The lines from `start` to `end` are no documents of their own.
        let (mut start, mut end) = (0, 0);
        for line in text.lines_with_terminator() {
            let (held, rest) = (&text[start..end], text[end + line.len()..].trim_ascii_start());
            end += line.len();
            let is_lone = line.starts_with(b"{")
                && line.trim_ascii_end().ends_with(b"}")
                && !matches!(rest, [b',' | b']' | b'}', ..])
                && if held.is_empty() {
                    self.has_lone_lines || !rest.is_empty()
                } else {
                    is_whole(line)
                };
            if is_lone {
                self.has_lone_lines = true;
                self.visit_part(held, visitor, sink)?;
                self.visit_part(line, visitor, sink)?;
                start = end;
            }
        }
        self.visit_part(&text[start..], visitor, sink)
    }

    fn visit_part(
        &mut self,
        part: &[u8],
        visitor: &mut dyn Visitor,
        sink: &mut Sink,
    ) -> Result<(), ReadError> {
        let first = self.lines_visited + 1;
        self.lines_visited += line_count(part) as u64;
        // A file may go on with documents of several lines.
        let mut lines = part.trim_ascii_start().lines();
        let is_indented = matches!(lines.next(), Some([b'{' | b'[', ..]))
            && matches!(lines.next(), Some([b' ' | b'\t', ..]));
        if self.has_lone_lines && !is_indented {
            let lines = (first..).zip(part.lines_with_terminator());
            lines.for_each(|(number, line)| visit_line(number, line, visitor, sink));
        } else if let Err(error) = walk(part, visitor, sink) {
            let line =
                first + line_count(&part[..error.index.min(part.trim_ascii_end().len())]) as u64;
            if visitor.count() == 0 && !self.has_lone_lines {
                let cause = format!("the JSON is damaged or cut off ({})", error.error_type);
                return Err(ReadError::at_line(sink.file(), line, cause));
            }
            let rest = "damaged or cut-off JSON, from here to the end";
            sink.pass_over(line, if self.has_lone_lines { DAMAGED_LINE } else { rest }, b"");
        }
        Ok(())
    }
}

fn is_whole(line: &[u8]) -> bool {
    let mut json = Jiter::new(line).with_allow_inf_nan();
    json.next_skip().is_ok() && json.finish().is_ok()
}

fn visit_line(number: u64, line: &[u8], visitor: &mut dyn Visitor, sink: &mut Sink) {
    if walk(line, visitor, sink).is_err() {
        sink.pass_over(number, DAMAGED_LINE, b"");
    }
}
