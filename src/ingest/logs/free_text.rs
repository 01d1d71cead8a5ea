//! Any program's messages that have a time and say how long something took.

use super::clock::TimeFinder;
use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{LineFormat, Verdict};
use super::timers::has_unit;
use super::tokens::{Token, Wrap, tokens};
use super::vocabulary::{folded, is_level, word_list};
use crate::ingest::DecimalMark;
use crate::ingest::cells::{CellUnit, number, quantity};
use crate::ingest::search::next_of;
use crate::ingest::sink::{Hint, Sink};
use std::ops::Range;

const FIELDS: [(&str, Kind); 6] = [
    ("time", Kind::TIME),
    ("duration", Kind::Plain(Hint::Total(None))),
    ("operation", Kind::OPERATION),
    ("level", Kind::TEXT),
    ("url", Kind::URL),
    ("logged_by", Kind::SERVER),
];
const TIME: usize = 0;
const DURATION: usize = 1;
const OPERATION: usize = 2;
const LEVEL: usize = 3;
const URL: usize = 4;
const SOURCE: usize = 5;

/// A duration after one of these was set or planned, not measured.
const SETTINGS: [u64; 9] = word_list([
    "timeout", "every", "retry", "retrying", "interval", "sleep", "sleeping", "ttl", "expires",
]);
const LABELS: [u64; 8] =
    word_list(["took", "taken", "elapsed", "duration", "latency", "time", "cost", "spent"]);
/// A duration after one of these is only a part of the whole.
const PARTS: [u64; 9] =
    word_list(["db", "sql", "view", "cpu", "gc", "queue", "wait", "connect", "billed"]);
const SEVERAL: &str =
    "Some lines give several durations, and the first was taken; --log-format can name another.";
/// The first words of a message say what was done.
const WORDS_KEPT: usize = 8;

pub struct FreeText {
    shelf: Shelf<6>,
    record: Held<6>,
    times: TimeFinder,
}

impl Default for FreeText {
    fn default() -> Self {
        let (record, times) = Default::default();
        Self { shelf: Shelf::new("free text", FIELDS), record, times }
    }
}

fn without_marks(mut word: &[u8]) -> &[u8] {
    while let [b'(' | b'+' | b'<', rest @ ..]
    | [rest @ .., b')' | b']' | b'.' | b':' | b'!' | b'>'] = word
    {
        word = rest;
    }
    word
}

/// Parts a label from the duration that is stuck to it, as in `took[12ms]` and `耗时：12ms`.
fn unstuck(word: &[u8]) -> Option<(&[u8], &[u8])> {
    word.last().filter(|&&last| last == b's')?;
    let (label, value) = word.split_at(word.iter().position(u8::is_ascii_digit)?);
    let [label @ .., b'[' | b'(' | b':' | 0x80..=0xff] = label else { return None };
    has_unit(value).then_some((label, value))
}

/// The length of a duration that starts with minutes or more, such as `2m 5s` or `1 hour, 3 minutes`.
#[inline]
fn duration_in_parts(text: &[u8]) -> Option<usize> {
    const LONGEST: usize = 44;
    text.first().filter(|byte| byte.is_ascii_digit())?;
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let ([b'm', b' ' | b'i', ..] | [b'h', ..] | [b'd', b' ' | b'a', ..]) =
        text[digits..].trim_ascii_start()
    else {
        return None;
    };
    let is_end = |&end: &usize| {
        text[end - 1].is_ascii_alphanumeric()
            && !text.get(end).is_some_and(u8::is_ascii_alphanumeric)
    };
    let is_duration = |&end: &usize| {
        quantity(&text[..end], DecimalMark::Point)
            .is_some_and(|found| found.unit == CellUnit::Millis)
    };
    (digits + 1..=text.len().min(LONGEST)).rev().filter(is_end).find(is_duration)
}

/// How sure it is that `value` is the time taken, going by the two words before it.
#[inline]
fn certainty(value: &[u8], is_in_parts: bool, [earlier, label]: [&[u8]; 2]) -> u8 {
    const TOTAL: u64 = folded(b"total");
    if !matches!(value, [b'0'..=b'9', ..] | [b'P', b'T', ..]) {
        return 0;
    }
    let (is_after_in, earlier, label) = (label == b"in", folded(earlier), folded(label));
    let is_labelled = LABELS.contains(&label);
    match is_in_parts || has_unit(value) {
        _ if SETTINGS.contains(&label) || SETTINGS.contains(&earlier) => 0,
        true if label == TOTAL || (earlier == TOTAL && is_labelled) => 5,
        true if PARTS.contains(&label) || (PARTS.contains(&earlier) && is_labelled) => 2,
        true => 3 + u8::from(is_after_in || is_labelled),
        false => u8::from(is_labelled && number(value).is_some()),
    }
}

impl LineFormat for FreeText {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let (time, text) = match self.times.find(line.text) {
            Some(time) => (&line.text[time.clone()], &line.text[time.end..]),
            None if line.time.is_empty() => return Verdict::Foreign,
            None => (line.time, line.text),
        };
        let record = &mut self.record;
        record.clear();
        let (mut before, mut best, mut words) = ([&b""[..]; 2], 0, 0);
        let mut is_tied = false;
        let mut taken = 0;
        for Token { key, mut value, wrap } in tokens(text) {
            if value.start < taken {
                continue;
            }
            let in_parts = duration_in_parts(&text[value.start..]);
            if let Some(length) = in_parts {
                value.end = value.start + length;
                taken = value.end;
            }
            let Range { start, end } = value;
            let (key, value) = (&text[key], without_marks(&text[value]));
            let (key, value) = unstuck(value).unwrap_or((key, value));
            let sureness = certainty(
                value,
                in_parts.is_some(),
                if key.is_empty() { before } else { [b"", key] },
            );
            is_tied = sureness == best || (is_tied && sureness < best);
            if sureness > best {
                best = sureness;
                record.set(DURATION, value);
            } else if value.len() > 1 && (value[0] == b'/' || value.starts_with(b"http")) {
                record.set(URL, value);
            } else if record.values[LEVEL].is_empty() && is_level(value) {
                record.set(LEVEL, value);
            } else if (key.is_empty() && wrap == Wrap::Bare && words < WORDS_KEPT)
                && value.first().is_some_and(u8::is_ascii_alphabetic)
                && next_of(b'0'..=b'9', *b"@", text, start) >= end
            {
                if words > 0 {
                    record.values[OPERATION].push(b' ');
                }
                record.append(OPERATION, value);
                words += 1;
            }
            if !value.is_empty() && value != b"=" {
                before = [before[1], value];
            }
        }
        if best == 0 {
            return Verdict::Foreign;
        }
        if is_tied {
            sink.note(SEVERAL);
        }
        record.line = Some(line.number);
        record.set(TIME, time);
        record.set(SOURCE, line.source);
        self.shelf.put(record, sink);
        Verdict::Used
    }

    fn is_chatty(&self) -> bool {
        true
    }
}
