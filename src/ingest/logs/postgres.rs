//! PostgreSQL's `duration:` lines, after any `log_line_prefix`, and in its CSV and JSON logs.

use super::clock::TimeFinder;
use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{LineFormat, MESSAGE, Verdict};
use super::postgres_languages::{LOG_LEVELS, in_english};
use crate::ingest::DurationUnit::Ms;
use crate::ingest::cells::number;
use crate::ingest::search::around;
use crate::ingest::sink::{Hint, Sink};
use bstr::ByteSlice;
use foldhash::HashMap;
use jiter::Jiter;
use memchr::{memchr, memchr_iter};

const FIELDS: [(&str, Kind); 9] = [
    ("time", Kind::GUESS),
    ("duration", Kind::total(Ms)),
    ("statement", Kind::Plain(Hint::Statement)),
    ("phase", Kind::OPERATION),
    ("user", Kind::PERSON),
    ("database", Kind::TEXT),
    ("application", Kind::TEXT),
    ("client", Kind::Client),
    ("logged_by", Kind::SERVER),
];
const TIME: usize = 0;
const DURATION: usize = 1;
const STATEMENT: usize = 2;
const PHASE: usize = 3;
const USER: usize = 4;
const DATABASE: usize = 5;
const APPLICATION: usize = 6;
const CLIENT: usize = 7;
const SOURCE: usize = 8;

const LEVELS: [&[u8]; 13] = [
    b"LOG",
    b"DETAIL",
    b"STATEMENT",
    b"ERROR",
    b"HINT",
    b"CONTEXT",
    b"WARNING",
    b"FATAL",
    b"NOTICE",
    b"PANIC",
    b"LOCATION",
    b"QUERY",
    b"INFO",
];
/// Statements that wait for their duration. More sessions than this have ended without one.
const MOST_SESSIONS: usize = 10_000;
/// A plan is followed at once by its statement, with few other sessions' plans between them.
const MOST_PLANS: usize = 64;

pub struct Postgres {
    shelf: Shelf<9>,
    /// The last entry, to which lines may still be added. One without a duration is a statement.
    entry: Held<9>,
    session: Vec<u8>,
    /// With `log_duration`, a statement comes first and its duration on a later line.
    waiting: HashMap<Vec<u8>, Vec<u8>>,
    /// What `auto_explain` logged, by session. Each counts unless its statement is timed too.
    plans: Vec<(Vec<u8>, Held<9>)>,
    /// Whether the line before was this format's.
    is_reading: bool,
    /// The entry is in a CSV field that has not been closed.
    is_in_quotes: bool,
    /// The messages are not in English, so that most levels are not known.
    is_translated: bool,
    times: TimeFinder,
}

impl Default for Postgres {
    fn default() -> Self {
        let (entry, session, waiting, plans, times) = Default::default();
        let shelf = Shelf::new("PostgreSQL", FIELDS);
        Self {
            shelf,
            entry,
            session,
            waiting,
            plans,
            is_reading: false,
            is_in_quotes: false,
            is_translated: false,
            times,
        }
    }
}

/// The prefix and the message of a line that starts an entry.
#[inline]
fn split(line: &[u8]) -> Option<(&[u8], &[u8])> {
    const LONGEST_PREFIX: usize = 400;
    let start = &line[..line.len().min(LONGEST_PREFIX)];
    memchr_iter(b':', start).find_map(|at| {
        let (before, message) = (&line[..at], line[at + 1..].strip_prefix(b" ")?);
        let Some(level) = LEVELS.iter().find(|level| before.ends_with(level)) else {
            let message = message.strip_prefix(b" ")?;
            return LOG_LEVELS
                .iter()
                .find_map(|level| Some((before.strip_suffix(level.as_bytes())?, message)));
        };
        // Two spaces follow the level, unless a collector has squeezed them.
        let message = message.strip_prefix(b" ").or(Some(message).filter(|_| *level == b"LOG"))?;
        let is_own = *level == b"LOG" || message.first().is_some_and(|&byte| byte != b' ');
        // A verbose log puts the SQLSTATE first.
        let message = message.strip_prefix(b"00000: ").unwrap_or(message);
        is_own
            .then_some((&before[..at - level.len()], if *level == b"LOG" { message } else { b"" }))
    })
}

/// Syslog numbers each entry and its lines: `[7-2] `. Gives whether it is a later line.
#[inline]
fn without_sequence(text: &[u8]) -> (bool, &[u8]) {
    let numbers =
        text.strip_prefix(b"[").and_then(|text| text.split_at_checked(memchr(b']', text)?));
    match numbers.and_then(|(numbers, rest)| Some((numbers.split_once_str("-")?, rest))) {
        Some(((entry, part), rest)) if number(entry).is_some() && number(part).is_some() => {
            (part != b"1", rest.get(2..).unwrap_or_default())
        }
        _ => (false, text),
    }
}

impl Postgres {
    fn close(&mut self, sink: &mut Sink) {
        if self.entry.values[PHASE] == b"plan" {
            if self.plans.len() == MOST_PLANS {
                self.shelf.put(&mut self.plans.remove(0).1, sink);
            }
            self.plans.push((self.session.clone(), std::mem::take(&mut self.entry)));
        } else if !self.entry.values[DURATION].is_empty() {
            self.drop_plan(sink);
            self.shelf.put(&mut self.entry, sink);
        } else if self.entry.line.is_some() {
            if self.waiting.len() >= MOST_SESSIONS {
                self.waiting.clear();
            }
            self.waiting.insert(self.session.clone(), self.entry.values[STATEMENT].clone());
            self.entry.clear();
        }
    }

    /// Forgets the plan that timed the entry's statement already.
    fn drop_plan(&mut self, sink: &mut Sink) {
        let entry = &self.entry.values;
        let is_same = |(session, plan): &(Vec<u8>, Held<9>)| {
            *session == self.session
                && !matches!(&entry[PHASE][..], b"parse" | b"bind")
                && (entry[STATEMENT].is_empty()
                    || entry[STATEMENT].starts_with(&plan.values[STATEMENT]))
                && number(&plan.values[DURATION]) <= number(&entry[DURATION])
        };
        if let Some(at) = self.plans.iter().rposition(is_same) {
            let line = self.plans.remove(at).1.line.unwrap_or_default();
            sink.pass_over(line, "the plan of a statement that is counted", b"plan:");
        }
    }

    /// Starts an entry if the message is a duration, a statement or both.
    fn open(&mut self, line: &Line, prefix: &[u8], message: &[u8]) -> Verdict {
        let timed = message.strip_prefix(b"duration: ").and_then(|it| around(it, " ms"));
        let (duration, rest) = timed.unwrap_or((b"", message));
        let (label, statement) = rest.trim_ascii_start().split_once_str(":").unwrap_or_default();
        let phase = label.split_str(" ").next().unwrap_or_default();
        if timed.is_none() && !matches!(phase, b"statement" | b"execute") {
            // What has been translated comes back here only if it is a parse or a bind alone.
            let english = in_english(message).filter(|english| english != message);
            let Some(english) = english else { return Verdict::Passed(MESSAGE) };
            self.is_translated = true;
            return self.open(line, prefix, &english);
        }
        let time = self.times.find(prefix);
        let details = time.as_ref().map_or(prefix, |time| &prefix[time.end..]);
        let epoch = || {
            prefix.split_str(" ").next().filter(|word| word.len() == 14 && number(word).is_some())
        };
        self.entry.line = Some(line.number);
        self.entry.set(TIME, time.map(|time| &prefix[time]).or_else(epoch).unwrap_or(line.time));
        self.entry.set(DURATION, duration);
        self.entry.set(PHASE, phase);
        self.entry.set(STATEMENT, statement.trim_ascii_start());
        self.entry.set(SOURCE, line.source);
        if timed.is_none() || matches!(phase, b"" | b"plan") || !self.plans.is_empty() {
            self.session.clear();
            self.session.extend(line.program.iter().chain(process(prefix).unwrap_or(details)));
        }
        if phase.is_empty() {
            self.entry.set(STATEMENT, &self.waiting.remove(&self.session).unwrap_or_default());
        }
        self.describe(details);
        Verdict::Used
    }

    /// The prefix and the message, if `text` starts an entry.
    #[inline]
    fn entry_start<'a>(&self, line: &Line, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        // Other programs write `ERROR:` too, and may quote PostgreSQL.
        let is_sure =
            |(prefix, message): &(&[u8], &[u8])| !message.is_empty() && !prefix.contains(&b'"');
        let prefixed = split(text).filter(|parts| self.is_reading || is_sure(parts));
        // In a JSON log the prefix is the envelope.
        let is_bare =
            || line.is_wrapped() && text.starts_with(b"duration: ") && text.contains_str(" ms");
        prefixed.or_else(|| is_bare().then_some((b"", text)))
    }

    /// Takes `user=…,db=…` or `user@database` from the prefix.
    #[inline]
    fn describe(&mut self, prefix: &[u8]) {
        let is_gap = |byte: &u8| matches!(byte, b' ' | b',' | b':' | b';');
        for at in memchr::memchr2_iter(b'=', b'@', prefix) {
            let before = prefix[..at].rsplit(is_gap).next().unwrap_or_default();
            let after = prefix[at + 1..].split(is_gap).next().unwrap_or_default();
            let field = match before {
                _ if prefix[at] == b'@' => {
                    self.entry.set(USER, before);
                    DATABASE
                }
                b"user" | b"usr" | b"u" => USER,
                b"db" | b"database" | b"d" => DATABASE,
                b"app" | b"application" | b"a" => APPLICATION,
                b"client" | b"host" | b"remote" | b"h" => CLIENT,
                _ => continue,
            };
            self.entry.set(field, after.split_str("(").next().unwrap_or(after));
        }
    }

    /// A row of `csvlog`: time, user, database, process, client, and later the level and message.
    fn csv_row(&mut self, line: &Line, sink: &mut Sink) -> Option<Verdict> {
        let time = line.text.get(..memchr(b',', line.text)?).filter(|time| time.len() > 22)?;
        (time[4] == b'-' && time[19] == b'.').then_some(())?;
        let mut fields = line.text.splitn(14, |&byte| byte == b',');
        let [_, user, database, process, client, .., level, _, message]: [&[u8]; 14] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        (LEVELS.contains(&level) || LOG_LEVELS.map(str::as_bytes).contains(&level)).then_some(())?;
        self.close(sink);
        let message = self.until_quote(message.strip_prefix(b"\"")?);
        let verdict = self.open(&Line { time, program: process, ..*line }, b"", message);
        for (field, value) in [(USER, user), (DATABASE, database), (CLIENT, client)] {
            let value = value.trim_with(|c| c == '"');
            self.entry.set(field, if verdict == Verdict::Used { value } else { b"" });
        }
        Some(verdict)
    }

    fn until_quote<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let mut quotes = 0;
        let end = memchr_iter(b'"', text).find(|&at| {
            quotes += 1;
            quotes % 2 == 1 && text.get(at + 1) != Some(&b'"')
        });
        self.is_in_quotes = end.is_none();
        &text[..end.unwrap_or(text.len())]
    }

    fn go_on(&mut self, text: &[u8]) -> Verdict {
        if self.entry.line.is_none() {
            return Verdict::Passed(MESSAGE);
        }
        // Syslog writes a tab as #011, and cuts long lines anywhere.
        let text = text.strip_prefix(b"#011").unwrap_or(text).trim_ascii_start();
        if self.entry.values[PHASE] != b"plan" {
            self.entry.append(STATEMENT, b"\n");
            self.entry.append(STATEMENT, text);
        } else if let Some(query) = text.strip_prefix(b"Query Text: ") {
            self.entry.set(STATEMENT, query);
        } else if let Some(quoted) = text.strip_prefix(b"\"Query Text\": ") {
            self.entry.set(STATEMENT, Jiter::new(quoted).next_str().map_or(quoted, str::as_bytes));
        }
        Verdict::Used
    }
}

/// The process id, which prefixes put in brackets.
fn process(prefix: &[u8]) -> Option<&[u8]> {
    let inside = prefix.split_str("[").skip(1).filter_map(|part| part.split_str(&"]").next());
    let mut ids = inside.filter_map(|inside| inside.split_str("-").next());
    ids.find(|id| !id.is_empty() && id.iter().all(u8::is_ascii_digit))
}

impl LineFormat for Postgres {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let (is_later, text) = match line.program {
            b"" => (false, line.text),
            _ => without_sequence(line.text),
        };
        if self.is_reading && (is_later || text.starts_with(b"\t") || text.starts_with(b"#011")) {
            return self.go_on(text);
        }
        let verdict = if let Some(verdict) = self.csv_row(line, sink) {
            verdict
        } else if self.is_in_quotes {
            let text = self.until_quote(text);
            self.go_on(text)
        } else if let Some((prefix, message)) = self.entry_start(line, text) {
            self.close(sink);
            self.open(line, prefix, message)
        } else if self.entry.line.is_some() && text.starts_with(b" ") {
            // An editor has turned the tab into spaces.
            self.go_on(text)
        } else {
            if self.is_translated {
                self.close(sink);
            }
            return Verdict::Foreign;
        };
        self.is_reading = true;
        verdict
    }

    fn is_chatty(&self) -> bool {
        true
    }

    fn end(&mut self, sink: &mut Sink) {
        self.close(sink);
        self.plans.iter_mut().for_each(|(_, plan)| self.shelf.put(plan, sink));
        if !self.waiting.is_empty() {
            sink.note("Statements that were logged without a duration are not counted.");
        }
    }
}
