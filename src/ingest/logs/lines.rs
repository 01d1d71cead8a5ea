//! Offers each line of a log to the formats, and accounts for those that none takes.

use super::clock::TimeFinder;
use super::envelope::{Line, Opener};
use super::vocabulary::{is_level, is_method};
use crate::ingest::ReadError;
use crate::ingest::format::{Block, Head, Parser};
use crate::ingest::sink::Sink;
use bstr::ByteSlice;

pub const MESSAGE: &str = "not a request";
pub const CUT_OFF: &str = "cut off";
const UNKNOWN: &str = "not a line of this log's format";
/// The lines from which a layout is worked out.
const LINES_STUDIED: usize = 400;
/// What a server prints as it starts.
const LONGEST_BANNER: usize = 40;

/// What a format made of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// It is a record or a part of one.
    Used,
    /// It belongs to the format, and rightly gives no record.
    Passed(&'static str),
    /// It looks like the format's, but is damaged.
    Broken(&'static str),
    /// It may be the format's, in a layout that has to be [studied](LineFormat::study) first.
    New,
    Foreign,
}

pub trait LineFormat: Send {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict;

    /// Learns the layout of the first of `lines`, with the help of those that follow it.
    fn study(&mut self, _lines: &[Vec<u8>], _sink: &mut Sink) {}

    /// Whether a line that it did not take is the start of one that it would have.
    fn is_cut_short(&mut self, _line: &Line) -> bool {
        false
    }

    /// Whether it works its layout out, and so could find one in a damaged line of another format.
    fn is_lenient(&self) -> bool {
        false
    }

    /// Whether the program writes much else between its records.
    fn is_chatty(&self) -> bool {
        false
    }

    fn end(&mut self, _sink: &mut Sink) {}
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub lines: usize,
    pub used: usize,
    /// Lines that gave no record, but are surely those of a log.
    pub claimed: usize,
    pub failed: usize,
    /// One of the formats is of a program that writes much else.
    pub is_chatty: bool,
}

pub struct Lines {
    opener: Opener,
    formats: Formats,
    /// A sentence for the receipt.
    pub remark: Option<&'static str>,
}

struct Formats {
    all: Vec<Box<dyn LineFormat>>,
    /// Those that the file has shown, in the order of `all`. They are asked first.
    seen: Vec<usize>,
    times: TimeFinder,
    tally: Tally,
}

impl Lines {
    /// Takes over what a trial showed, for the lines before the first record.
    pub fn after(mut self, trial: Tally) -> Self {
        self.formats.tally.is_chatty = trial.is_chatty;
        self
    }

    pub fn used(&self) -> usize {
        self.formats.tally.used
    }

    pub fn new(all: Vec<Box<dyn LineFormat>>, opens_messages: bool) -> Self {
        let (times, tally) = Default::default();
        let formats = Formats { all, seen: Vec::new(), times, tally };
        Self { opener: Opener::new(opens_messages), formats, remark: None }
    }

    /// Reads a file's head, only to count what comes of it.
    pub fn trial(mut self, head: &Head, most_lines: usize) -> Tally {
        /// Enough to know a format by.
        const ENOUGH: usize = 300;
        let mut sink = Sink::new(head.file);
        for (number, text) in (1..).zip(head.lines().take(most_lines)) {
            self.line(number, text, || lines_from(text, head.text), &mut sink);
            if self.formats.tally.used >= ENOUGH {
                break;
            }
        }
        self.formats.tally
    }

    /// `rest` gives the lines from this one on.
    #[inline]
    pub fn line<'a, I: Iterator<Item = &'a [u8]>>(
        &mut self,
        number: u64,
        text: &[u8],
        rest: impl Fn() -> I,
        sink: &mut Sink,
    ) {
        let opens_messages = self.opener.opens_messages;
        let may_be_cut = sink.unended_line == Some(number) && self.formats.tally.used > 0;
        let Some(line) = self.opener.open(number, text) else {
            if may_be_cut && self.opener.unfinished().is_none() {
                sink.skip(number, CUT_OFF, shown(text));
            }
            return;
        };
        let line = Line { may_be_cut, ..line };
        for _ in 0..=line.repeats {
            let verdict = self.formats.offer(&line, sink, || upcoming(rest(), opens_messages));
            self.formats.account(verdict, &line, sink);
        }
    }
}

/// The lines of `whole` from `line` on, which is a slice of it.
fn lines_from<'a>(line: &[u8], whole: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let text = &whole[line.as_ptr() as usize - whole.as_ptr() as usize..];
    Block { text, first_line: 1 }.lines().map(|(_, line)| line)
}

fn upcoming<'a>(lines: impl Iterator<Item = &'a [u8]>, opens_messages: bool) -> Vec<Vec<u8>> {
    let mut opener = Opener::new(opens_messages);
    lines.take(LINES_STUDIED).filter_map(|text| Some(opener.open(0, text)?.text.to_vec())).collect()
}

impl Formats {
    #[inline]
    fn offer(
        &mut self,
        line: &Line,
        sink: &mut Sink,
        upcoming: impl Fn() -> Vec<Vec<u8>>,
    ) -> Verdict {
        let (mut fallback, mut new) = (Verdict::Foreign, None);
        for &at in &self.seen {
            match self.all[at].read(line, sink) {
                Verdict::Foreign => {}
                Verdict::New => new = Some(at),
                broken @ Verdict::Broken(_) => fallback = broken,
                verdict => return verdict,
            }
        }
        // A damaged line of the file's own format must not pass for a line of another.
        if fallback != Verdict::Foreign {
            return fallback;
        }
        let is_cut = self.seen.iter().any(|&at| self.all[at].is_cut_short(line));
        let doubted = Line { may_be_cut: true, ..*line };
        for (at, format) in self.all.iter_mut().enumerate() {
            let place = self.seen.binary_search(&at);
            if place.is_ok() && new != Some(at) {
                continue;
            }
            let is_doubted = is_cut && format.is_lenient() && place.is_err();
            if is_doubted && line.may_be_cut {
                return Verdict::Broken(CUT_OFF);
            }
            let line = if is_doubted { &doubted } else { line };
            let mut verdict = format.read(line, sink);
            if verdict == Verdict::New {
                // A line that was written in pieces is whole only in `line`.
                let mut lines = upcoming();
                lines.splice(..lines.len().min(1), [line.text.to_vec()]);
                format.study(&lines, sink);
                verdict = format.read(line, sink);
            }
            match verdict {
                Verdict::Foreign | Verdict::New => {}
                Verdict::Broken(_) => fallback = verdict,
                Verdict::Used | Verdict::Passed(_) => {
                    if let Err(place) = place {
                        self.seen.insert(place, at);
                        self.tally.is_chatty |= format.is_chatty();
                    }
                    return verdict;
                }
            }
        }
        fallback
    }

    #[inline]
    fn account(&mut self, verdict: Verdict, line: &Line, sink: &mut Sink) {
        self.tally.lines += 1;
        let failure = match verdict {
            Verdict::Used => return self.tally.used += 1,
            Verdict::Passed(reason) => {
                self.tally.claimed += 1;
                return sink.pass_over(line.number, reason, shown(line.text));
            }
            Verdict::Broken(reason) => reason,
            _ if self.is_message(line) => {
                self.tally.claimed += usize::from(!line.program.is_empty());
                return sink.pass_over(line.number, MESSAGE, shown(line.text));
            }
            _ if line.may_be_cut => CUT_OFF,
            _ => UNKNOWN,
        };
        self.tally.failed += 1;
        sink.skip(line.number, failure, shown(line.text));
    }

    /// Whether a line that no format took is a program's message, and so no sign of a misreading.
    fn is_message(&mut self, line: &Line) -> bool {
        let start = &line.text[..line.text.len().min(100)];
        let words = || start.split(|byte| !byte.is_ascii_alphabetic());
        let is_banner = self.tally.used == 0 && self.tally.lines <= LONGEST_BANNER;
        let is_chatty = is_banner || self.tally.is_chatty;
        if words().any(is_level) || (is_chatty && !line.text.contains_str(" HTTP/")) {
            return true;
        }
        let is_set_apart = match start {
            // Indented, a banner, or a level and a date as Kubernetes writes them.
            [b' ' | b'\t' | b'#' | b'*' | b'=' | b'-' | b'>', ..]
            | [b'I' | b'W' | b'E', b'0' | b'1', _, _, _, b' ', ..] => true,
            _ => start.split_str(" ").next().is_some_and(|word| word.ends_with(b":")),
        };
        let mut is_dated = || self.times.find(start).is_some_and(|time| time.start <= 1);
        !words().any(is_method) && (line.is_wrapped() || is_set_apart || is_dated())
    }
}

/// The part of a skipped line that the receipt may show: not a header or a body that follows.
fn shown(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(160)];
    text.find("{").filter(|&at| at > 0).map_or(text, |at| &text[..at])
}

impl Parser for Lines {
    #[inline(never)]
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        for (number, text) in block.lines() {
            self.line(number, text, || lines_from(text, block.text), sink);
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        if let Some((number, start)) = self.opener.unfinished() {
            sink.skip(number, CUT_OFF, shown(start));
        }
        self.formats.all.iter_mut().for_each(|format| format.end(sink));
        self.remark.into_iter().for_each(|remark| sink.note(remark));
        Ok(())
    }
}
