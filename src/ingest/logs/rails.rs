//! Rails, which writes `Started`, `Processing` and `Completed` lines for each request.

use super::clock::TimeFinder;
use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{LineFormat, MESSAGE, Verdict};
use super::template::Template;
use crate::ingest::DurationUnit::Ms;
use crate::ingest::search::around;
use crate::ingest::sink::Sink;
use bstr::ByteSlice;
use foldhash::HashMap;
use memchr::memchr3_iter;
use std::ops::Range;

const FIELDS: [(&str, Kind); 11] = [
    ("time", Kind::GUESS),
    ("duration", Kind::total(Ms)),
    ("logged_by", Kind::SERVER),
    ("view_time", Kind::timer(Ms)),
    ("db_time", Kind::timer(Ms)),
    ("method", Kind::METHOD),
    ("url", Kind::URL),
    ("client", Kind::Client),
    ("action", Kind::OPERATION),
    ("format", Kind::TEXT),
    ("status", Kind::OUTCOME),
];
const TIME: usize = 0;
const DURATION: usize = 1;
const SOURCE: usize = 2;
const PARTS: [(usize, &str); 2] = [(3, "Views: "), (4, "ActiveRecord: ")];

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Start,
    Middle,
    End,
    /// An end that other programs could write too.
    BareEnd,
}

/// The last four are those of Rails 2 and 3.
const LINES: [(Step, &str); 8] = [
    (Step::Start, r#"Started {method} "{url}" for {client} at {time}"#),
    (Step::Middle, "Processing by {action} as {format}"),
    (Step::Middle, "Processing by {action} as"),
    (Step::End, "Completed {status} {_}in {duration:total_s} "),
    (Step::Start, "Processing {action} {_}(for {client} at {time}) [{method}]"),
    (Step::End, "Completed in {duration:total_s} {_}| {status} {_}[{url}]"),
    (Step::End, "Completed in {duration:total_s} {_}| {_}| {_}| {status} {_}[{url}]"),
    (Step::BareEnd, "Completed {_}in {duration:total_s} "),
];
/// Requests under way. More than this have ended without saying so.
const MOST_OPEN: usize = 10_000;
const LONGEST_PREFIX: usize = 240;

pub struct Rails {
    /// Each with the place in `FIELDS` of each of its fields.
    lines: Vec<(Step, Template, Vec<Option<usize>>)>,
    shelf: Shelf<11>,
    /// By the process and the tags that tell interleaved requests apart.
    open: HashMap<Vec<u8>, Box<Held<11>>>,
    /// The buffers of the last request that ended, and of the key of the line being read.
    spare: Option<(Vec<u8>, Box<Held<11>>)>,
    key: Vec<u8>,
    last_time: Vec<u8>,
    cells: Vec<Range<usize>>,
    times: TimeFinder,
}

impl Default for Rails {
    fn default() -> Self {
        let compile = |(step, pattern)| {
            let template = Template::new(pattern);
            let place = |name: &str| FIELDS.iter().position(|field| field.0 == name);
            let places = template.fields.iter().map(|field| place(&field.name)).collect();
            (step, template, places)
        };
        let (open, spare, key, last_time, cells, times) = Default::default();
        let (lines, shelf) = (LINES.map(compile).into(), Shelf::new("Rails", FIELDS));
        Self { lines, shelf, open, spare, key, last_time, cells, times }
    }
}

impl Rails {
    /// Where the line's own text starts, after any prefix and tags, and which line it is.
    #[inline]
    fn scan(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        let mut starts = memchr3_iter(b'S', b'P', b'C', &text[..text.len().min(LONGEST_PREFIX)]);
        starts.find_map(|at| {
            let is_step = matches!(text.get(at..at + 6)?, b"Starte" | b"Proces" | b"Comple");
            (is_step && (at == 0 || text[at - 1] == b' ')).then_some(())?;
            let mut lines = self.lines.iter();
            Some((at, lines.position(|(_, line, _)| line.scan(&text[at..], &mut self.cells))?))
        })
    }
}

/// Whether a line is set in, after any prefix and tags, as those about queries and views are.
fn is_indented(text: &[u8]) -> bool {
    let mut ends = memchr::memchr2_iter(b']', b':', &text[..text.len().min(LONGEST_PREFIX)]);
    text.starts_with(b"  ") || ends.any(|end| text[end + 1..].starts_with(b"   "))
}

/// The process id and the tags, without the logger's time and level.
fn write_key(key: &mut Vec<u8>, line: &Line, prefix: &[u8]) {
    // Comparing empty buffers is slow, so no key is empty.
    key.clear();
    key.push(b'#');
    key.extend(line.source.iter().chain(line.program));
    for part in prefix.split(|&byte| byte == b'[').skip(1) {
        let tag = part.split(|&byte| byte == b']').next().unwrap_or(part);
        let is_time = tag.iter().filter(|&&byte| byte == b':').count() >= 2 && tag.len() > 18;
        let process = tag.find_byte(b'#').map(|at| &tag[at + 1..]);
        key.extend(process.unwrap_or(if is_time { b"" } else { tag }));
    }
}

impl LineFormat for Rails {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let is_reading = !self.last_time.is_empty();
        let Some((start, which)) = self.scan(line.text) else {
            let is_detail = is_reading && is_indented(line.text);
            return if is_detail { Verdict::Passed(MESSAGE) } else { Verdict::Foreign };
        };
        let ((prefix, text), (step, _, places)) = (line.text.split_at(start), &self.lines[which]);
        if *step == Step::BareEnd && self.open.is_empty() {
            return Verdict::Foreign;
        }
        write_key(&mut self.key, line, prefix);
        let (key, mut request) = self.open.remove_entry(&self.key).unwrap_or_else(|| {
            let (mut key, request) = self.spare.take().unwrap_or_default();
            key.clone_from(&self.key);
            (key, request)
        });
        if let Some(number) = request.line.filter(|_| *step == Step::Start) {
            sink.pass_over(number, "a request that never completed", b"");
            request.clear();
        }
        request.line.get_or_insert(line.number);
        for (place, cell) in places.iter().zip(&self.cells) {
            place.iter().for_each(|&place| request.set(place, &text[cell.clone()]));
        }
        if *step == Step::Start {
            self.last_time.clone_from(&request.values[TIME]);
        }
        if matches!(step, Step::Start | Step::Middle) {
            if self.open.len() >= MOST_OPEN {
                self.end(sink);
            }
            self.open.insert(key, request);
            return Verdict::Used;
        }
        if request.values[TIME].is_empty() {
            // Its start was lost among others, or lies before the file's.
            let own = self.times.find(prefix).map_or(line.time, |time| &prefix[time]);
            request.set(TIME, if is_reading { &self.last_time } else { own });
        }
        if request.values[DURATION].last().is_some_and(u8::is_ascii_digit) {
            request.append(DURATION, b"s");
        }
        for (place, label) in PARTS {
            let part = around(text, label).and_then(|(_, rest)| around(rest, "ms"));
            request.set(place, part.unwrap_or_default().0);
        }
        request.set(SOURCE, line.source);
        self.shelf.put(&mut request, sink);
        self.spare = Some((key, request));
        Verdict::Used
    }

    fn is_chatty(&self) -> bool {
        true
    }

    fn end(&mut self, sink: &mut Sink) {
        let mut lines: Vec<_> = self.open.drain().filter_map(|(_, request)| request.line).collect();
        lines.sort_unstable();
        lines
            .into_iter()
            .for_each(|line| sink.pass_over(line, "a request that never completed", b""));
    }
}
