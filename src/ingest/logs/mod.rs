//! Request logs.
//!
//! `lines` takes each line out of its `envelope` and offers it to the formats in turn, so a file
//! may mix them. Formats with fixed fields are `declared` as templates, as is the user's `custom`
//! one. Those with named fields share `records`. The layout of any other access log is worked out
//! from its lines (`access`). JSON that is not one record a line is a `document`, or holds
//! `traces`.

mod access;
mod anchors;
mod clock;
mod column;
mod custom;
mod declared;
mod dialects;
mod document;
mod envelope;
mod exported;
mod fixed;
mod free_text;
mod gatling;
mod held;
mod jmeter;
mod json;
mod keys;
mod layout;
mod lines;
mod mysql;
mod pairs;
mod postgres;
mod postgres_languages;
mod rails;
mod records;
mod template;
mod timers;
mod tokens;
mod traces;
mod vocabulary;
mod w3c;

use super::ReadError;
use super::format::{Head, Recognized};
use bstr::ByteSlice;
use lines::{LineFormat, Lines, Tally};
use records::Wanted;

/// The known formats, the more particular first.
fn known(wanted: Wanted) -> Vec<Box<dyn LineFormat>> {
    let mut formats: Vec<Box<dyn LineFormat>> = vec![
        Box::<jmeter::Results>::default(),
        Box::<mysql::SlowLog>::default(),
        Box::<w3c::Extended>::default(),
        Box::new(json::JsonLines::new(wanted)),
        Box::<postgres::Postgres>::default(),
    ];
    formats.extend(declared::FORMATS.iter().map(|format| Box::new(format.reader()) as _));
    formats.push(Box::<rails::Rails>::default());
    formats.push(Box::new(pairs::Ltsv::new(wanted)));
    formats.push(Box::<access::AccessLog>::default());
    formats.push(Box::new(pairs::Logfmt::new(wanted)));
    formats
}

/// One way to read a file with the known formats.
#[derive(Clone, Copy)]
struct Plan {
    wanted: Wanted,
    /// The real lines are inside JSON records, as log shippers leave them.
    opens_messages: bool,
}

impl Plan {
    fn parser(self) -> Lines {
        Lines::new(known(self.wanted), self.opens_messages)
    }

    /// The plan that suits a file, and what it makes of the file's head.
    fn best(head: &Head) -> (Self, Tally) {
        let plain = Self { wanted: Wanted::Timed, opens_messages: false };
        let tally = plain.parser().trial(head, usize::MAX);
        if tally.used > 0 || tally.claimed == 0 {
            return (plain.narrowed(head, tally), tally);
        }
        for plan in [Self { opens_messages: true, ..plain }, Self { wanted: Wanted::All, ..plain }]
        {
            let other = plan.parser().trial(head, usize::MAX);
            if other.used > 0 && (plan.opens_messages || 2 * other.used > other.lines) {
                return (plan.narrowed(head, other), other);
            }
        }
        (plain, tally)
    }

    /// Among requests, a timed message such as "cache warmed" is not one more.
    fn narrowed(self, head: &Head, tally: Tally) -> Self {
        let narrow = Self { wanted: Wanted::Requests, ..self };
        let are_most = || 2 * narrow.parser().trial(head, tally.lines).used >= tally.used;
        if tally.used > 0 && are_most() { narrow } else { self }
    }
}

/// A parser for the user's own format or for a known one. Asked before CSV is tried.
pub fn recognize(head: &Head) -> Result<Recognized, ReadError> {
    let pasted = head.options.log_format.as_deref();
    if let Some(pasted) = pasted
        && custom::parser(pasted)?.trial(head, usize::MAX).used > 0
    {
        return Ok(Some(Box::new(custom::parser(pasted)?)));
    }
    if let Some(parser) = traces::recognize(head).or_else(|| exported::recognize(head)) {
        return Ok(Some(parser));
    }
    if let Some(document) = document::Document::recognize(head) {
        return Ok(Some(Box::new(document)));
    }
    if gatling::starts(head) {
        return Ok(Some(Box::new(Lines::new(vec![Box::<gatling::Simulation>::default()], false))));
    }
    if has_table_header(head) {
        return Ok(None);
    }
    let (plan, tally) = Plan::best(head);
    if tally.used == 0 || (tally.used < tally.failed && !tally.is_chatty) {
        return Ok(None);
    }
    let mut parser = plan.parser().after(tally);
    parser.remark =
        pasted.map(|_| "The log format given fits no line, so the file was read without it.");
    Ok(Some(Box::new(parser)))
}

/// A parser for free text with a time and a duration in it. Asked when all else has failed.
///
/// A log with too few good lines gets its parser too, whose failures then say what is wrong.
pub fn last_resort(head: &Head) -> Recognized {
    if let Some(pasted) = &head.options.log_format {
        return Some(Box::new(custom::parser(pasted).ok()?));
    }
    let (plan, tally) = Plan::best(head);
    let with_free_text = || {
        let mut formats = known(plan.wanted);
        formats.push(Box::<free_text::FreeText>::default());
        Lines::new(formats, tally.used == 0)
    };
    if tally.used > 0 {
        return Some(Box::new(plan.parser().after(tally)));
    }
    // The first request may come after more messages than the head holds.
    let free = with_free_text().trial(head, usize::MAX);
    let is_log = free.used > 0 || 2 * free.claimed > free.lines;
    is_log.then(|| Box::new(with_free_text().after(free)) as _)
}

/// Whether one of the first lines names the columns of the lines below it.
fn has_table_header(head: &Head) -> bool {
    const TITLE_ROWS: usize = 12;
    let lines: Vec<_> = head.lines().take(TITLE_ROWS).collect();
    let is_name = |cell: &[u8]| {
        let cell = cell.trim_with(|c| c == '"' || c == ' ');
        cell.len() < 60
            && cell.find_byteset(b"={\"").is_none()
            && !cell.contains_str(":")
            && !cell.first().is_some_and(|&byte| byte.is_ascii_digit() || byte == b'#')
    };
    b",;\t|".iter().any(|separator| {
        let cells = |line: &[u8]| line.split(|byte| byte == separator).count();
        let is_row = |line: &[u8], width| {
            let has_quoted_cell = line.starts_with(b"\"") || line.contains_str([*separator, b'"']);
            !line.starts_with(b"{\"")
                && (cells(line) == width || (cells(line) > width && has_quoted_cell))
        };
        (0..lines.len().saturating_sub(1)).any(|at| {
            cells(lines[at]) >= 2
                && lines[at].split(|byte| byte == separator).all(is_name)
                && lines[at + 1..].iter().all(|line| is_row(line, cells(lines[at])))
                && lines.len() - at > at
        })
    })
}
