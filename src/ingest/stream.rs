//! One plain file: from chunks of bytes, cut anywhere, to blocks of lines for its parser.

use super::draft::{Hand, Store};
use super::format::{Block, Head, Parser};
use super::search::line_count;
use super::sink::Sink;
use super::{ReadError, ReadOptions, delimited, logs, metrics};
use crate::finding::words;
use bstr::ByteSlice;
use encoding_rs::{Decoder, Encoding, UTF_8};

/// Small enough that a block and its cells stay in the processor's cache.
const BLOCK: usize = 256 << 10;
/// Blocks grow to hold this many lines, so that wide files are not typed a few cells at a time.
const LINES_IN_BLOCK: usize = 64;
const LARGEST_BLOCK: usize = 4 << 20;
const LONGEST_LINE: usize = 16 << 20;

pub struct Stream {
    sink: Sink,
    options: ReadOptions,
    /// What the file is, where its text was made from something else.
    pub container: Option<&'static str>,
    /// The first bytes, until they have shown the encoding.
    undecoded: Option<Vec<u8>>,
    decoder: Option<Decoder>,
    text: Vec<u8>,
    block_size: usize,
    ends_lines_with_return: bool,
    parser: Option<Box<dyn Parser>>,
    line: u64,
}

impl Stream {
    pub fn new(name: &str, store: &mut Store) -> Self {
        store.begin(name);
        Self {
            sink: Sink::new(name),
            options: store.options.clone(),
            container: None,
            undecoded: Some(Vec::new()),
            decoder: None,
            text: Vec::new(),
            block_size: BLOCK,
            ends_lines_with_return: false,
            parser: None,
            line: 1,
        }
    }

    fn refusal(&self, cause: impl ToString) -> ReadError {
        ReadError::in_file(self.sink.file(), cause)
    }

    /// Drops the unfinished line of a file that breaks off, and says so in the receipt.
    pub fn break_off(&mut self, sentence: String) {
        let held = self.undecoded.as_mut().unwrap_or(&mut self.text);
        held.truncate(held.rfind_byte(b'\n').map_or(0, |end| end + 1));
        self.sink.note(sentence);
    }

    pub fn feed(&mut self, mut bytes: &[u8], hand: Hand) -> Result<(), ReadError> {
        if let Some(start) = &mut self.undecoded {
            let (first, rest) = bytes.split_at(bytes.len().min(BLOCK - start.len()));
            start.extend_from_slice(first);
            if start.len() < BLOCK {
                return Ok(());
            }
            self.choose_encoding(hand)?;
            bytes = rest;
        }
        if self.decoder.is_none() {
            return self.feed_text(bytes, hand);
        }
        let mut decoded = vec![0; BLOCK];
        while let Some(decoder) = self.decoder.as_mut().filter(|_| !bytes.is_empty()) {
            let (_, read, written, _) = decoder.decode_to_utf8(bytes, &mut decoded, false);
            self.feed_text(&decoded[..written], hand)?;
            bytes = &bytes[read..];
        }
        Ok(())
    }

    fn choose_encoding(&mut self, hand: Hand) -> Result<(), ReadError> {
        let Some(start) = self.undecoded.take() else { return Ok(()) };
        let (encoding, mark_length) = match Encoding::for_bom(&start) {
            Some(marked) => marked,
            None if is_binary(&start) => return Err(self.refusal(binary_cause(&start))),
            None => {
                let mut detector =
                    chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
                detector.feed(&start, false);
                (detector.guess(None, chardetng::Utf8Detection::Allow), 0)
            }
        };
        self.decoder = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        self.ends_lines_with_return = {
            // An editor may have added one line feed at the end.
            let feeds = line_count(&start);
            feeds <= 1 && start.find_iter(b"\r").count() > 2 * feeds
        };
        self.feed(&start[mark_length..], hand)
    }

    /// Blocks end at places that depend on the text alone, so the result never depends on chunks.
    fn feed_text(&mut self, mut bytes: &[u8], hand: Hand) -> Result<(), ReadError> {
        while !bytes.is_empty() {
            let (held, full) =
                (self.text.len(), (self.text.len() / self.block_size + 1) * self.block_size);
            let (now, later) = bytes.split_at(bytes.len().min(full - held));
            // A crash or a rotation leaves runs of NUL bytes in a log.
            now.split_str(b"\0").for_each(|piece| self.text.extend_from_slice(piece));
            if self.ends_lines_with_return {
                self.text[held..]
                    .iter_mut()
                    .filter(|byte| **byte == b'\r')
                    .for_each(|byte| *byte = b'\n');
            }
            if self.text.len() == full {
                self.read_block(false, hand)?;
            }
            bytes = later;
        }
        Ok(())
    }

    fn read_block(&mut self, is_last: bool, hand: Hand) -> Result<(), ReadError> {
        if self.parser.is_none() {
            let lines = line_count(&self.text) + 1;
            if !is_last && lines < LINES_IN_BLOCK && self.text.len() < LARGEST_BLOCK {
                self.block_size *= 2;
                return Ok(());
            }
            let head = Head {
                file: self.sink.file(),
                text: &self.text,
                is_whole_file: is_last,
                options: &self.options,
            };
            if !self.parser.insert(recognize(&head)?).wants_many_lines() && self.block_size > BLOCK
            {
                // The head was held back only to tell the format.
                let head = std::mem::take(&mut self.text);
                self.block_size = BLOCK;
                self.feed_text(&head, hand)?;
                if !is_last {
                    return Ok(());
                }
            }
        }
        let Some(parser) = &mut self.parser else { return Ok(()) };
        if is_last && !self.text.ends_with(b"\n") {
            self.sink.unended_line = Some(self.line + line_count(&self.text) as u64);
            self.text.push(b'\n');
        }
        let end = if parser.needs_whole_lines() {
            self.text.rfind_byte(b'\n').map_or(0, |end| end + 1)
        } else {
            self.text.len()
        };
        if self.text.len() - end > LONGEST_LINE {
            let cause = format!(
                "this line is longer than {} MB, the most that is read; remove it",
                LONGEST_LINE >> 20
            );
            return Err(ReadError::at_line(self.sink.file(), self.line, cause));
        }
        parser.read(Block { text: &self.text[..end], first_line: self.line }, &mut self.sink)?;
        if is_last {
            parser.end(&mut self.sink)?;
            while parser.hand_over_part(&mut self.sink) {
                hand(&mut self.sink)?;
            }
        }
        self.line += line_count(&self.text[..end]) as u64;
        self.text.drain(..end);
        if let Some(container) = self.container {
            self.sink.sheets.iter_mut().for_each(|sheet| container.clone_into(&mut sheet.format));
        }
        self.sink.is_last = is_last;
        hand(&mut self.sink)
    }

    pub fn end(mut self, hand: Hand) -> Result<(), ReadError> {
        self.choose_encoding(hand)?;
        self.read_block(true, hand)
    }
}

fn recognize(head: &Head) -> Result<Box<dyn Parser>, ReadError> {
    let Some(first) = head.lines().next() else {
        return Err(ReadError::in_file(head.file, "the file is empty"));
    };
    let known = if head.options.log_format.is_none() { metrics::recognize(head) } else { None };
    let known = if known.is_some() { known } else { logs::recognize(head)? };
    known.or_else(|| delimited::recognize(head, || logs::last_resort(head))).ok_or_else(|| {
        let looks_like = match first.trim_ascii_start() {
            [b'<', ..] => "XML or HTML",
            [b'{' | b'[', ..] => "JSON without records",
            _ => "text without columns or durations",
        };
        let length = first.find_byte(b'?').unwrap_or(first.len()).min(400);
        let start =
            words::shortened(&first[..length].to_str_lossy().replace(char::is_control, " "), 60);
        let remedy = "export it as CSV, or describe its lines with --log-format";
        ReadError::in_file(
            head.file,
            format!("no known format: it looks like {looks_like} (\"{start}\"); {remedy}"),
        )
    })
}

/// Text has few control characters, other than blanks, colour codes and padding.
fn is_binary(start: &[u8]) -> bool {
    let bytes = start.iter().filter(|&&byte| byte != 0).take(4096);
    let controls =
        bytes.clone().filter(|&&byte| byte < b' ' && !byte.is_ascii_whitespace() && byte != 0x1b);
    controls.count() * 25 > bytes.count() + 25
}

fn binary_cause(start: &[u8]) -> &'static str {
    match start {
        [b'P', b'A', b'R', b'1', ..] => "this is a Parquet file; export it as CSV",
        [b'B', b'Z', b'h', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', ..] => {
            "bzip2, xz and 7z are not read; unpack it first"
        }
        [0x96, 0xd5, ..] | [0xd5, 0x96, ..] => {
            "this is sar's binary file; export it with sadf -d FILE -- -A"
        }
        _ => "this is a binary file, not text; export its data as CSV",
    }
}
