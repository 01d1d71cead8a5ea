//! Works out what the unnamed fields of an access log are, from their places and their values.

use super::anchors::{Anchors, Sample};
use super::column::{Kind, address};
use super::timers::{self, Total};
use super::tokens::Wrap;
use crate::ingest::cells::number;
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::table::Meaning;
use bstr::ByteSlice;
use std::net::{IpAddr, SocketAddr};

/// The values that one field has in the sampled lines.
pub struct Values<'a>(pub Vec<&'a [u8]>);

impl Values<'_> {
    /// Whether there are values, and nine in ten of them pass.
    pub fn mostly(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        let present = || self.0.iter().filter(|cell| !matches!(**cell, b"" | b"-"));
        let passing = present().filter(|cell| test(cell)).count();
        passing > 0 && 10 * passing >= 9 * present().count()
    }

    /// Part of a sentence, such as "responded" or "in".
    fn is_fixed_word(&self) -> bool {
        self.mostly(|cell| cell == self.0[0] && cell.iter().all(u8::is_ascii_lowercase))
    }

    fn is_empty(&self) -> bool {
        !self.mostly(|_| true)
    }
}

fn is_address(cell: &[u8]) -> bool {
    address(cell).to_str().is_ok_and(|text| text.parse::<IpAddr>().is_ok())
}

/// A socket, or a list of them, such as `10.1.0.5:80, [::1]:80`.
fn has_port(cell: &[u8]) -> bool {
    let first = cell.split_str(",").next().unwrap_or(cell).to_str_lossy();
    first.starts_with("unix:") || first.parse::<SocketAddr>().is_ok()
}

fn is_host(cell: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_:".contains(byte);
    let name = address(cell);
    let ending = name.rsplit_str(".").next().unwrap_or_default();
    cell.iter().all(is_plain)
        && (name == b"localhost"
            || (ending.len() < name.len() && ending.iter().all(u8::is_ascii_lowercase)))
}

struct Names(Vec<Option<(String, Kind)>>);

impl Names {
    /// Does nothing if the field has a name, or the name a field.
    fn give(&mut self, at: usize, name: &str, kind: Kind) {
        let is_taken =
            kind != Kind::Skip && self.0.iter().flatten().any(|(taken, _)| taken == name);
        if let Some(field @ None) = self.0.get_mut(at).filter(|_| !is_taken) {
            *field = Some((name.into(), kind));
        }
    }

    fn open(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&at| self.0[at].is_none()).collect()
    }
}

/// A name and a kind for each field, and which of them is the total duration.
pub fn name_fields(lines: &[Sample], anchors: &Anchors) -> (Vec<(String, Kind)>, Option<Total>) {
    let column = |at| Values(lines.iter().map(|line| line.value(at)).collect());
    let columns: Vec<_> = (0..anchors.count).map(column).collect();
    let mut names = Names(vec![None; anchors.count]);
    let bytes = name_by_place(&lines[0], &columns, anchors, &mut names);
    for at in names.open() {
        name_by_values(at, &columns[at], anchors, &mut names);
    }
    name_by_labels(&columns, &mut names);
    let is_named = names.0.iter().flatten().any(|(name, _)| Name::new(name).duration_score() > 1);
    let candidates = timers::candidates(&columns, &names.open(), bytes, anchors.status);
    let total = timers::total(&columns, &names.open(), &candidates)
        .filter(|_| !is_named && !lines[0].names_total());
    total.iter().for_each(|total| names.give(total.at, "duration", Kind::Skip));
    let is_doubtful =
        total.is_some_and(|it| it.is_whole && matches!(it.kind, Kind::Plain(Hint::LikelyTotal(_))));
    for at in names.open() {
        let name = format!("field{}", at + 1);
        match timers::part(&columns[at], total) {
            Some(kind) => {
                names.give(at, "upstream_time", kind);
                names.give(at, &name, kind);
            }
            // Kept, so that the user can be asked whether it is the duration.
            None if is_doubtful
                && candidates.contains(&at)
                && !columns[at].mostly(|it| it == b"0") =>
            {
                names.give(at, &name, Kind::NUMBER);
            }
            // Padding, and marks between fields.
            None if !columns[at].mostly(|cell| cell.iter().any(u8::is_ascii_alphanumeric)) => {}
            None if !anchors.is_common_log && columns[at].is_fixed_word() => {}
            None if columns[at].mostly(|cell| number(cell).is_some()) => {
                names.give(at, &name, Kind::IGNORED);
            }
            None => names.give(at, &name, Kind::Word),
        }
    }
    (names.0.into_iter().map(|field| field.unwrap_or((String::new(), Kind::Skip))).collect(), total)
}

/// Names what the common and combined formats put around the request. Gives the place of the size.
fn name_by_place(
    line: &Sample,
    columns: &[Values],
    anchors: &Anchors,
    names: &mut Names,
) -> Option<usize> {
    anchors.time_fields.clone().chain(anchors.time).for_each(|at| names.give(at, "", Kind::Skip));
    if let Some(time) = anchors.time.filter(|_| anchors.is_common_log) {
        name_visitor(time, columns, names);
    }
    let mut next = anchors.request + 1;
    if anchors.is_quoted {
        names.give(anchors.request, "request", Kind::Request);
    } else {
        names.give(anchors.request, "method", Kind::METHOD);
        let url = line.target(anchors.request).unwrap_or(next);
        if url == next + 2 {
            names.give(url - 1, "vhost", Kind::TEXT);
        }
        names.give(url, "url", Kind::URL);
        next = url + 1;
        if line.value(next).starts_with(b"HTTP/") {
            names.give(next, "protocol", Kind::TEXT);
        }
    }
    if let Some(status) = anchors.status {
        let last = Kind::LastPart(Hint::Text(Meaning::Outcome));
        names.give(
            status,
            "status",
            if line.value(status).len() > 3 { last } else { Kind::OUTCOME },
        );
        next = next.max(status + 1);
    }
    let is_whole =
        |it: &Values| it.is_empty() || it.mostly(|cell| cell.iter().all(u8::is_ascii_digit));
    let is_last_of_free_form =
        !anchors.is_quoted && !anchors.is_common_log && next + 1 == anchors.count;
    let bytes = columns.get(next).is_some_and(is_whole) && !is_last_of_free_form;
    let bytes = bytes.then_some(next);
    bytes.into_iter().for_each(|at| names.give(at, "bytes", Kind::BYTES));
    let is_text = |at: usize| {
        matches!(line.wrap(at), Some(Wrap::Quotes | Wrap::Unclosed))
            && !columns[at].mostly(|cell| number(cell).is_some() || is_address(cell))
    };
    let is_referer =
        |at: usize| columns[at].is_empty() || columns[at].mostly(|it| it.contains_str("://"));
    let referer = (next..anchors.count)
        .find(|&at| is_text(at + 1) && is_referer(at) && (is_text(at) || Some(at) != bytes));
    let is_agent_first = |&at: &usize| {
        is_text(at)
            && is_text(at + 1)
            && is_referer(at + 1)
            && columns[at].mostly(|it| it[0].is_ascii_alphabetic())
    };
    if let Some(at) = referer {
        names.give(at, "referer", Kind::GUESS);
        names.give(at + 1, "agent", Kind::AGENT);
    } else if let Some(at) =
        (next..anchors.count).find(is_agent_first).filter(|_| !anchors.is_quoted)
    {
        names.give(at, "agent", Kind::AGENT);
        names.give(at + 1, "referer", Kind::GUESS);
    }
    bytes
}

/// Names the `client ident user` before the time.
fn name_visitor(time: usize, columns: &[Values], names: &mut Names) {
    let is_timer = |cell: &[u8]| cell.contains(&b'.') && number(cell).is_some();
    let usual = time.saturating_sub(3);
    let client = (0..=usual).rev().find(|&at| columns[at].mostly(is_address)).unwrap_or(usual);
    if !columns[client].mostly(|cell| number(cell).is_some()) {
        names.give(client, "client", Kind::Client);
    }
    if !columns[time - 1].mostly(|cell| is_address(cell) || is_timer(cell)) {
        names.give(time - 1, "user", Kind::PERSON);
    }
}

/// Names the numbers after a word such as `request_time`.
fn name_by_labels(columns: &[Values], names: &mut Names) {
    for at in names.open().into_iter().filter(|at| at + 1 < columns.len()) {
        let label = columns[at].0[0];
        let name = label.trim_end_with(|c| c == ':').to_str_lossy();
        if label.first().is_some_and(u8::is_ascii_alphabetic)
            && columns[at].mostly(|cell| cell == label)
            && Name::new(&name).duration_score() > 0
            && columns[at + 1].mostly(|cell| cell[0].is_ascii_digit())
        {
            names.give(at, "", Kind::Skip);
            names.give(at + 1, &name, Kind::EachTry(Hint::Guess));
        }
    }
}

fn name_by_values(at: usize, values: &Values, anchors: &Anchors, names: &mut Names) {
    if at > anchors.request && values.mostly(has_port) {
        names.give(at, "upstream", Kind::UPSTREAM);
    }
    if values.mostly(is_address) {
        names.give(at, "client", Kind::Client);
        if values.mostly(has_port) {
            names.give(at, "vhost", Kind::TEXT);
        }
        names.give(at, "forwarded_for", Kind::Client);
    } else if values.mostly(is_host) && anchors.is_common_log {
        names.give(at, "vhost", Kind::TEXT);
    } else if values.mostly(|cell| cell.starts_with(b"Mozilla/") || cell.starts_with(b"curl/")) {
        names.give(at, "agent", Kind::AGENT);
    }
}
