//! Lines of `key=value` (logfmt) and of tab-separated `label:value` (LTSV).

use super::clock::TimeFinder;
use super::column::request_parts;
use super::envelope::Line;
use super::keys::Signs;
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::records::{Records, Wanted};
use super::tokens::{Token, Wrap, tokens};
use super::vocabulary::is_method;
use crate::ingest::search::next_byte;
use crate::ingest::sink::Sink;

pub struct Logfmt {
    records: Records,
    pairs: Vec<Token>,
    times: TimeFinder,
}

impl Logfmt {
    pub fn new(wanted: Wanted) -> Self {
        let (pairs, times) = Default::default();
        Self { records: Records::new("logfmt", wanted), pairs, times }
    }
}

impl LineFormat for Logfmt {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let (text, mut strays) = (line.text, 0);
        self.pairs.clear();
        for token in tokens(text) {
            let value = &text[token.value.clone()];
            if !token.key.is_empty() {
                self.pairs.push(token);
            } else if is_method(value)
                || request_parts(value).is_some_and(|[verb, ..]| is_method(verb))
            {
                return Verdict::Foreign;
            } else {
                strays += usize::from(!self.pairs.is_empty());
            }
        }
        let [first, .., last] = &self.pairs[..] else { return Verdict::Foreign };
        let prefix = &text[..first.key.start];
        if strays >= self.pairs.len() {
            return Verdict::Foreign;
        }
        if last.wrap == Wrap::Unclosed {
            return Verdict::Broken(CUT_OFF);
        }
        self.records.start();
        for Token { key, value, wrap } in &self.pairs {
            if let Some(key) = self.records.keys.find(None, &text[key.clone()]) {
                self.records.push(key, text, value.clone(), *wrap == Wrap::Quotes);
            }
        }
        // Many a message holds a pair or two, or some colons.
        let Signs { duration, status, target, .. } = self.records.signs;
        let is_plain = prefix.is_empty() || self.pairs.len() > 2 || duration || status;
        let has_equals = self.pairs.iter().any(|pair| text[pair.key.end] == b'=');
        if !is_plain || !(has_equals || target) {
            return Verdict::Foreign;
        }
        self.records.signs.message = true;
        let time = self.times.find(prefix).map_or(line.time, |time| &prefix[time]);
        self.records.finish_unless_cut(&Line { time, ..*line }, sink)
    }
}

pub struct Ltsv(Records);

impl Ltsv {
    pub fn new(wanted: Wanted) -> Self {
        Self(Records::new("LTSV", wanted))
    }
}

impl LineFormat for Ltsv {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let (text, records) = (line.text, &mut self.0);
        if !text.first().is_some_and(u8::is_ascii_alphabetic) {
            return Verdict::Foreign;
        }
        let (mut start, mut labelled, mut strays) = (0, 0, 0);
        records.start();
        while start < text.len() {
            let length = next_byte(b'\t', text, start).unwrap_or(text.len()) - start;
            let field = &text[start..start + length];
            let is_label = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
            let (label, rest) = field.split_at(field.iter().take_while(is_label).count());
            match rest.strip_prefix(b":") {
                _ if start == 0 && length == text.len() => return Verdict::Foreign,
                Some(value) => {
                    let end = start + length;
                    if let Some(key) = records.keys.find(None, label) {
                        records.push(key, text, end - value.trim_ascii_start().len()..end, false);
                    }
                    labelled += 1;
                }
                None if start == 0 => return Verdict::Foreign,
                None => strays += 1,
            }
            start += length + 1;
        }
        if labelled < 2 + strays { Verdict::Foreign } else { records.finish_unless_cut(line, sink) }
    }
}
