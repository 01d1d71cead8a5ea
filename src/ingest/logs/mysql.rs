//! The slow query log of MySQL, MariaDB and Percona Server.

use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{CUT_OFF, LineFormat, Verdict};
use crate::ingest::DurationUnit::S;
use crate::ingest::sink::{Hint, Sink};
use bstr::ByteSlice;

/// From `Query_time` on, each is named as the log's comment lines name it.
const FIELDS: [(&str, Kind); 16] = [
    ("time", Kind::GUESS),
    ("statement", Kind::Plain(Hint::Statement)),
    ("user", Kind::PERSON),
    ("client", Kind::Client),
    ("logged_by", Kind::SERVER),
    ("Query_time", Kind::total(S)),
    ("Schema", Kind::TEXT),
    ("Lock_time", Kind::timer(S)),
    ("Rows_sent", Kind::NUMBER),
    ("Rows_examined", Kind::NUMBER),
    ("Rows_affected", Kind::NUMBER),
    ("Bytes_sent", Kind::BYTES),
    ("Full_scan", Kind::TEXT),
    ("Filesort", Kind::TEXT),
    ("Tmp_table_on_disk", Kind::TEXT),
    ("QC_hit", Kind::TEXT),
];
const TIME: usize = 0;
const STATEMENT: usize = 1;
const USER: usize = 2;
const CLIENT: usize = 3;
const SOURCE: usize = 4;
const DURATION: usize = 5;
const SCHEMA: usize = 6;
/// More entries than this without a time are a log that has none.
const MOST_UNDATED: usize = 1000;

pub struct SlowLog {
    shelf: Shelf<16>,
    entry: Held<16>,
    /// The log writes these two only when they change.
    time: Vec<u8>,
    schema: Vec<u8>,
    /// The entries before the first time, which an excerpt may start with.
    undated: Vec<Held<16>>,
}

impl Default for SlowLog {
    fn default() -> Self {
        let (entry, time, schema, undated) = Default::default();
        Self { shelf: Shelf::new("MySQL slow log", FIELDS), entry, time, schema, undated }
    }
}

fn is_banner(text: &[u8]) -> bool {
    text.ends_with(b"started with:")
        || text.starts_with(b"Tcp port: ")
        || text.starts_with(b"TCP Port: ")
        || (text.starts_with(b"Time  ") && text.ends_with(b"Argument"))
}

impl SlowLog {
    fn is_timed(&self) -> bool {
        !self.entry.values[DURATION].is_empty()
    }

    fn close(&mut self, sink: &mut Sink) {
        if !self.is_timed() {
            return;
        }
        for (field, last) in [(TIME, &self.time), (SCHEMA, &self.schema)] {
            if self.entry.values[field].is_empty() {
                self.entry.set(field, last);
            }
        }
        if self.time.is_empty() && self.undated.len() < MOST_UNDATED {
            return self.undated.push(std::mem::take(&mut self.entry));
        }
        self.release_undated(sink);
        self.shelf.put(&mut self.entry, sink);
    }

    fn release_undated(&mut self, sink: &mut Sink) {
        for mut entry in self.undated.drain(..) {
            if !self.time.is_empty() {
                sink.note("Entries before the log's first time were given that time.");
            }
            entry.set(TIME, &self.time);
            self.shelf.put(&mut entry, sink);
        }
    }

    fn comment(&mut self, text: &[u8]) {
        if let Some(time) = text.strip_prefix(b"Time: ") {
            // Old servers can put the next comment on the same line.
            time.split_str("#").next().unwrap_or(time).trim_ascii().clone_into(&mut self.time);
        } else if let Some(account) = text.strip_prefix(b"User@Host: ") {
            // `app[app] @ name [address]  Id: 8`
            let (user, host) = account.split_once_str(" @ ").unwrap_or((account, b""));
            let (name, rest) = host.split_once_str("[").unwrap_or((host, b""));
            let address = rest.split_str("]").next().filter(|address| !address.is_empty());
            self.entry.set(USER, user.split_str("[").next().unwrap_or(user));
            self.entry.set(CLIENT, address.unwrap_or(name.trim_ascii()));
        } else {
            let mut name: &[u8] = b"";
            for word in text.split(|&byte| byte == b' ').filter(|word| !word.is_empty()) {
                if let Some(next) = word.strip_suffix(b":") {
                    name = next;
                } else if let Some(at) =
                    FIELDS[DURATION..].iter().position(|it| it.0.as_bytes() == name)
                {
                    self.entry.set(DURATION + at, word);
                }
            }
        }
    }

    fn statement(&mut self, text: &[u8]) {
        let is_first = self.entry.values[STATEMENT].is_empty();
        let sets_time = is_first && self.entry.values[TIME].is_empty() && text.starts_with(b"SET ");
        if let Some((_, time)) = sets_time.then(|| text.rsplit_once_str("timestamp=")).flatten() {
            let time = time.strip_suffix(b";").unwrap_or(time);
            self.entry.set(TIME, time);
            time.clone_into(&mut self.time);
        } else if let Some(schema) = text.strip_prefix(b"use ").filter(|_| is_first) {
            schema.trim_with(|c| c == ';' || c == '`').clone_into(&mut self.schema);
        } else {
            self.entry.append(STATEMENT, if is_first { b"" } else { b"\n" });
            self.entry.append(STATEMENT, text);
        }
    }
}

impl LineFormat for SlowLog {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let text = line.text.trim_ascii_end();
        let comment = text.strip_prefix(b"# ");
        let openers: [&[u8]; 3] = [b"Time: ", b"User@Host: ", b"Query_time: "];
        if comment.is_some_and(|comment| openers.iter().any(|opener| comment.starts_with(opener))) {
            self.close(sink);
            self.entry.line.get_or_insert(line.number);
            self.entry.set(SOURCE, line.source);
        } else if self.entry.line.is_none() && self.time.is_empty() {
            return Verdict::Foreign;
        } else if is_banner(text) {
            self.close(sink);
            return Verdict::Passed("a header line");
        }
        match comment {
            _ if self.entry.line.is_none() => return Verdict::Foreign,
            Some(command) if command.starts_with(b"administrator command") => {
                self.statement(command)
            }
            Some(comment) if self.entry.values[STATEMENT].is_empty() => self.comment(comment),
            _ if self.is_timed() => self.statement(text),
            _ => return Verdict::Foreign,
        }
        // A comment about the time does not yet make a file a slow log.
        let is_sure =
            self.is_timed() || self.shelf.is_open() || !self.entry.values[USER].is_empty();
        if is_sure { Verdict::Used } else { Verdict::Passed("a header line") }
    }

    fn is_chatty(&self) -> bool {
        true
    }

    fn end(&mut self, sink: &mut Sink) {
        self.close(sink);
        self.release_undated(sink);
        if let Some(line) = self.entry.line.filter(|_| self.shelf.is_open()) {
            sink.skip(line, CUT_OFF, b"");
        }
    }
}
