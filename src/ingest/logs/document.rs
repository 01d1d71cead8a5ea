//! JSON whose records are not lines: an array of them, a document that holds such an array, as
//! HAR does, or objects one after another. Records are read as they arrive.

use super::envelope::Line;
use super::json::{Fault, flatten, mend_surrogates};
use super::lines::{Lines, Verdict};
use super::records::{Records, Wanted};
use crate::ingest::format::{Block, Head, Parser};
use crate::ingest::search::line_count;
use crate::ingest::sink::Sink;
use crate::ingest::{ReadError, json_documents};
use bstr::ByteSlice;
use jiter::{Jiter, Peek};

/// A HAR entry holds its response's body, which can be a video.
const LONGEST_RECORD: usize = 256 << 20;
/// How deep in a document its records are looked for.
const DEEPEST: usize = 3;

pub struct Document {
    /// The bytes before the JSON.
    preamble: usize,
    /// The key of the array of records, in its quotes, if they are under one.
    key: Option<Vec<u8>>,
    is_among_records: bool,
    /// How the first record begins, by which the next is found after a damaged one.
    opening: Vec<u8>,
    is_lost: bool,
    unread: Vec<u8>,
    line: u64,
    /// A record that has not ended is tried again at this length, so that the work stays linear.
    awaited: usize,
    reader: Reader,
}

enum Reader {
    Records(Box<Records>),
    /// Each record is the envelope of a line of some log, as in an export from a cloud's console.
    Envelopes(Box<Lines>),
}

impl Document {
    pub fn recognize(head: &Head) -> Option<Self> {
        // A comment or a code fence may come first.
        let is_remark =
            |line: &&[u8]| [&b"//"[..], b"#", b"```"].iter().any(|mark| line.starts_with(mark));
        let remarks = head.text.lines_with_terminator().take_while(is_remark).map(<[u8]>::len);
        // So may curl's progress, or the headers of the answer.
        let is_from_curl = head.text.starts_with(b"  % Total") || head.text.starts_with(b"HTTP/");
        let preamble =
            if is_from_curl { json_documents::preamble(head.text)? } else { remarks.sum() };
        let text = head.text[preamble..].trim_ascii_start();
        let inner = text.get(1..)?.trim_ascii_start();
        let key = match (text[0], inner.first()?) {
            (b'[', b'{') => None,
            (b'{', b'"') => {
                let mut json = Jiter::new(text);
                let ending = json.next_skip().map_err(Fault::from);
                let (first, rest) =
                    text.split_at(ending.map_or(text.len(), |()| json.current_index()));
                let next = rest.trim_start_with(|c| " \t\r,".contains(c));
                let is_one_line = !first.trim_ascii_end().contains(&b'\n');
                let is_followed = !next.trim_ascii().is_empty();
                let spans_lines =
                    first.lines().next().is_some_and(|line| line.trim_ascii().len() < 3);
                if (is_one_line && is_followed && !next.starts_with(b"{"))
                    || (ending == Err(Fault::Invalid) && !spans_lines && !is_one_line)
                {
                    return None;
                }
                let key = array_key(first, is_followed);
                if key.is_none() && is_one_line && !is_followed {
                    return None;
                }
                key
            }
            _ => return None,
        };
        let document = |reader| Self {
            preamble,
            key: key.clone(),
            is_among_records: key.is_none(),
            opening: Vec::new(),
            is_lost: false,
            unread: Vec::new(),
            line: 1,
            awaited: 0,
            reader,
        };
        let used = |reader| {
            let mut trial = Self { unread: head.text.to_vec(), ..document(reader) };
            trial.drain(false, &mut Sink::new(head.file))
        };
        let records = |wanted| Reader::Records(Box::new(Records::new("JSON", wanted)));
        let envelopes =
            || Reader::Envelopes(Box::new(Lines::new(super::known(Wanted::Requests), true)));
        Some(document(match used(records(Wanted::Timed)) {
            0 if used(envelopes()) > 0 => envelopes(),
            0 => records(Wanted::All),
            timed if 2 * used(records(Wanted::Requests)) >= timed => records(Wanted::Requests),
            _ => records(Wanted::Timed),
        }))
    }

    /// Reads the whole records that have arrived, and gives the number that were used.
    #[inline(never)]
    fn drain(&mut self, is_last: bool, sink: &mut Sink) -> usize {
        let mut unread = std::mem::take(&mut self.unread);
        mend_surrogates(&mut unread);
        let (mut rest, mut used) = (&unread[..], 0);
        while let Some(length) = self.step(rest, is_last, sink, &mut used) {
            self.line += line_count(&rest[..length]) as u64;
            rest = &rest[length..];
        }
        let left = rest.len();
        (self.unread, self.awaited) = (unread, 2 * left);
        self.unread.drain(..self.unread.len() - left);
        used
    }

    /// The number of bytes dealt with; nothing if more are needed.
    fn step(
        &mut self,
        text: &[u8],
        is_last: bool,
        sink: &mut Sink,
        used: &mut usize,
    ) -> Option<usize> {
        /// Kept while seeking, because what is sought may have come only in part.
        const OVERLAP: usize = 512;
        let most = text.len().checked_sub(OVERLAP).filter(|&length| length > 0);
        if self.preamble > 0 {
            sink.pass_over(self.line, "a header line", text.get(..self.preamble)?);
            return Some(std::mem::take(&mut self.preamble));
        }
        if self.is_lost {
            let found = text.find(&self.opening);
            self.is_lost = found.is_none();
            return found.or(most);
        }
        if let Some(key) = self.key.as_ref().filter(|_| !self.is_among_records) {
            let array = text.find_iter(key).find_map(|at| {
                let after = text[at + key.len()..].trim_ascii_start().strip_prefix(b":")?;
                Some(text.len() - after.trim_ascii_start().strip_prefix(b"[")?.len())
            });
            self.is_among_records = array.is_some();
            return array.or(most);
        }
        let gap = text.iter().take_while(|byte| b" \t\r\n,[".contains(byte)).count();
        let fault = match text.first()? {
            _ if gap > 0 => return Some(gap),
            b']' => {
                self.is_among_records = self.key.is_none();
                return Some(1);
            }
            _ => match self.reader.record(self.line, text, sink) {
                Ok((length, is_used)) => {
                    *used += usize::from(is_used);
                    if self.opening.is_empty() {
                        self.opening = opening(text).into();
                    }
                    return Some(length);
                }
                Err(Fault::EndsEarly) if !is_last => return None,
                Err(fault) => fault,
            },
        };
        sink.skip(self.line, fault.reason(), b"");
        if self.opening.is_empty() {
            self.opening = opening(text).into();
        }
        self.is_lost = true;
        Some(1)
    }
}

impl Reader {
    /// Reads the object with which `text` starts. Gives its length, and whether it was used.
    fn record(
        &mut self,
        number: u64,
        text: &[u8],
        sink: &mut Sink,
    ) -> Result<(usize, bool), Fault> {
        match self {
            Self::Records(records) => {
                let length = flatten(text, records)?;
                let verdict = records.finish(&Line { number, text, ..Line::default() }, sink);
                if let Verdict::Passed(reason) = verdict {
                    sink.pass_over(number, reason, b"");
                }
                Ok((length, verdict == Verdict::Used))
            }
            Self::Envelopes(lines) => {
                let (length, before) = (object_length(text)?, lines.used());
                lines.line(number, &text[..length], || following(text), sink);
                Ok((length, lines.used() > before))
            }
        }
    }
}

fn object_length(text: &[u8]) -> Result<usize, Fault> {
    let mut json = Jiter::new(text);
    json.next_skip()?;
    Ok(json.current_index())
}

/// The whole objects with which `text` starts.
fn following(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (object, rest) = text.split_at(object_length(text).ok()?);
        text = rest.trim_start_with(|c| c == ',' || c.is_whitespace());
        Some(object)
    })
}

/// A record up to the end of its first key.
fn opening(record: &[u8]) -> &[u8] {
    let end = record.iter().take(200).position(|&byte| byte == b':');
    end.filter(|_| record.starts_with(b"{")).map_or(b"{", |end| &record[..end])
}

/// The key of the array of objects that makes up most of a document, which may be cut short.
fn array_key(document: &[u8], is_followed: bool) -> Option<Vec<u8>> {
    let inner = document[1..].trim_ascii_start();
    if inner.starts_with(b"\"log\"")
        && inner[5..].trim_start_with(|c| c == ':' || c.is_whitespace()).starts_with(b"{")
    {
        return Some(b"\"entries\"".into());
    }
    let mut longest = (0, String::new());
    // Where the document is cut short, what was seen by then is all there is to go by.
    longest_array(&mut Jiter::new(document), document.len(), 0, &mut longest);
    let (length, key) = longest;
    // One of several objects is a record itself, unless it is nearly all array.
    let share = if is_followed { 9 } else { 5 };
    (length / share > document.len() / 10).then(|| format!("\"{key}\"").into_bytes())
}

fn longest_array(
    json: &mut Jiter,
    end: usize,
    depth: usize,
    longest: &mut (usize, String),
) -> Option<()> {
    let mut next = json.next_object().ok()?.map(String::from);
    while let Some(key) = next {
        let (peek, start) = (json.peek().ok()?, json.current_index());
        if peek == Peek::Object && depth < DEEPEST {
            longest_array(json, end, depth + 1, longest)?;
        } else {
            let holds_objects =
                peek == Peek::Array && json.clone().known_array() == Ok(Some(Peek::Object));
            let is_whole = json.known_skip(peek).is_ok();
            let length = if is_whole { json.current_index() } else { end } - start;
            if holds_objects && length > longest.0 {
                *longest = (length, key);
            }
            is_whole.then_some(())?;
        }
        next = json.next_key().ok()?.map(String::from);
    }
    Some(())
}

impl Parser for Document {
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        self.unread.extend_from_slice(block.text);
        if self.unread.len() >= self.awaited.min(LONGEST_RECORD) {
            self.drain(false, sink);
        }
        if self.unread.len() >= LONGEST_RECORD {
            let cause = "a JSON record is over 256 MB; export it again without bodies";
            return Err(ReadError::at_line(sink.file(), self.line, cause));
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        self.drain(true, sink);
        match &mut self.reader {
            Reader::Envelopes(lines) => lines.end(sink),
            Reader::Records(_) => Ok(()),
        }
    }

    fn needs_whole_lines(&self) -> bool {
        false
    }
}
