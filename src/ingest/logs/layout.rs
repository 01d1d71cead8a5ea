//! Works out what the unnamed fields of an access log are, from their places and their values.

use super::clock::TimeFinder;
use super::column::{Kind, address, request_parts};
use super::timers::{self, Total};
use super::tokens::{Token, Wrap};
use super::vocabulary::is_method;
use crate::ingest::cells::{number, spelled};
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use bstr::ByteSlice;
use std::net::IpAddr;
use std::ops::Range;

/// One line, cut up.
pub struct Sample<'a> {
    text: &'a [u8],
    values: Vec<Token>,
    pairs: Vec<Token>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a [u8], values: &[Token], pairs: &[Token]) -> Self {
        Self { text, values: values.to_vec(), pairs: pairs.to_vec() }
    }

    fn value(&self, at: usize) -> &'a [u8] {
        self.values.get(at).map_or(&[], |token| &self.text[token.value.clone()])
    }

    fn wrap(&self, at: usize) -> Option<Wrap> {
        self.values.get(at).map(|token| token.wrap)
    }

    fn has_pair(&self, test: impl Fn(Name, &[u8]) -> bool) -> bool {
        let text = self.text;
        self.pairs.iter().any(|pair| {
            test(Name::new(&text[pair.key.clone()].to_str_lossy()), &text[pair.value.clone()])
        })
    }

    pub fn names_total(&self) -> bool {
        self.has_pair(|key, value| {
            let is_number =
                value.first().is_some_and(u8::is_ascii_digit) && spelled(value).is_none();
            is_number && key.duration_score() > 1
        })
    }

    /// What is left when a writer dies in the middle of a line, and the next one carries on.
    pub fn holds_two_requests(&self) -> bool {
        let starts = self.text.find_iter("] \"").map(|at| &self.text[at + 3..]);
        let is_request =
            |rest: &&[u8]| request_parts(rest).is_some_and(|[verb, ..]| is_method(verb));
        let mut requests = starts.filter(is_request).map(|rest| self.text.len() - rest.len());
        requests.any(|start| self.values.iter().all(|token| token.value.start != start))
            || self.text.find_iter(" HTTP/1.").count() > 1
                && self.text.find_iter("] \"").count() > 1
    }
}

/// The fields by which a layout is known.
pub struct Anchors {
    count: usize,
    /// The quoted request, or the method that its URL follows.
    request: usize,
    is_quoted: bool,
    status: Option<usize>,
    pub has_time: bool,
    /// The field that is the time, if just one is.
    pub time: Option<usize>,
    time_fields: Range<usize>,
    /// It starts `client ident user [time]`.
    pub is_common_log: bool,
    /// A bit for each field that is quoted.
    quoted: u64,
    /// The same for the unnamed fields that were always empty, so that nothing is known of them.
    blank: u64,
}

#[inline]
fn is_status(cell: &[u8]) -> bool {
    matches!(cell, [b'0'..=b'5' | b'9', b'0'..=b'9', b'0'..=b'9'])
}

fn is_target(cell: &[u8]) -> bool {
    cell.contains(&b'/') || cell == b"*"
}

impl Anchors {
    /// Nothing if the line is no request.
    pub fn find(line: &Sample, times: &mut TimeFinder) -> Option<Self> {
        let count = line.values.len();
        let is_request = |at: usize| match line.wrap(at) {
            Some(Wrap::Bare) => is_method(line.value(at)) && is_target(line.value(at + 1)),
            Some(Wrap::Unclosed) | None => false,
            _ => request_parts(line.value(at)).is_some_and(|[method, url, protocol]| {
                !protocol.is_empty() || (is_method(method) && is_target(url))
            }),
        };
        // In the common format's place, even noise sent by a scanner is a request.
        let is_in_place = |at: usize| {
            line.wrap(at) == Some(Wrap::Quotes)
                && at > 0
                && spelled(line.value(at - 1)).is_some()
                && is_status(line.value(at + 1))
        };
        let request = (0..count).find(|&at| is_request(at) || is_in_place(at))?;
        let is_quoted = line.wrap(request) != Some(Wrap::Bare);
        let candidates = (request + 1..count.min(request + 4)).chain((0..request).rev());
        let status = (candidates.chain(request + 4..count))
            .find(|&at| is_status(line.value(at)))
            .filter(|_| !line.has_pair(|key, value| key.is("status") && is_status(value)));

        let span = times.find(line.text).filter(|span| !line.is_within_text(span));
        let overlaps = |token: &Token| {
            span.as_ref().is_some_and(|it| token.value.start < it.end && it.start < token.value.end)
        };
        let first = line.values.iter().position(overlaps).unwrap_or(0);
        let time_fields = first..first + line.values.iter().filter(|it| overlaps(it)).count();
        let is_epoch = |&at: &usize| {
            number(line.value(at))
                .is_some_and(|it| (1e9..4e9).contains(&it) || (1e12..4e12).contains(&it))
        };
        let time = match &span {
            Some(span) => line.values.iter().position(|token| token.value == *span),
            None => (0..request).find(is_epoch),
        };
        let has_time = span.is_some() || time.is_some();
        let is_common_log = time.is_some_and(|at| at >= 2 && line.wrap(at) == Some(Wrap::Brackets));
        // Apache's log of TLS requests has a size and no status.
        let size =
            Some(line.value(request + 1)).filter(|&size| size == b"-" || number(size).is_some());
        let has_outcome = status.is_some()
            || line.has_pair(|key, _| key.has("status code"))
            || (is_quoted
                && time.is_some_and(|at| line.wrap(at) == Some(Wrap::Brackets))
                && size.is_some());
        let is_timed =
            || line.names_total() || (0..count).any(|at| timers::has_unit(line.value(at)));
        (has_outcome || (!is_common_log && is_timed())).then_some(Self {
            count,
            request,
            is_quoted,
            status,
            has_time,
            time,
            time_fields,
            is_common_log,
            quoted: 0,
            blank: 0,
        })
    }

    /// Notes how the fields of these lines look, so that a change of format is noticed.
    pub fn settle(&mut self, lines: &[Sample], fields: &[(String, Kind)]) {
        for (at, (name, kind)) in fields.iter().enumerate().take(64) {
            let filled =
                lines.iter().find(|line| !matches!(line.value(at), b"" | b"-")).or(lines.first());
            self.quoted |=
                u64::from(filled.is_some_and(|line| line.wrap(at) != Some(Wrap::Bare))) << at;
            let is_open = *kind == Kind::Skip && name.is_empty() && at > self.request;
            self.blank |= u64::from(
                is_open && filled.is_some_and(|line| matches!(line.value(at), b"" | b"-")),
            ) << at;
        }
    }

    /// Whether the fields from the request on look as they did in the lines that were studied.
    #[inline]
    pub fn ends_alike(&self, text: &[u8], values: &[Token]) -> bool {
        let Some(first) = values.len().checked_sub(self.tail()) else { return false };
        values[first..].iter().zip(self.request..64).all(|(token, at)| {
            let is_alike = (token.wrap != Wrap::Bare) == (self.quoted >> at & 1 == 1)
                && self.blank >> at & 1 == 0;
            is_alike || matches!(text[token.value.clone()], [] | [b'-'])
        })
    }

    #[inline]
    pub fn fit(&self, text: &[u8], values: &[Token]) -> bool {
        let cell = |at: usize| &text[values[at].value.clone()];
        values.len() == self.count
            && self.status.is_none_or(|at| is_status(cell(at)) || matches!(cell(at), b"-" | b"0"))
            && self.time.is_none_or(|at| cell(at).len() >= 8)
            && match values[self.request].wrap {
                Wrap::Bare => !self.is_quoted && is_method(cell(self.request)),
                Wrap::Unclosed => false,
                _ => {
                    self.is_quoted
                        && (self.status.is_some() || request_parts(cell(self.request)).is_some())
                }
            }
    }

    /// The number of fields from the request on.
    pub fn tail(&self) -> usize {
        self.count - self.request
    }

    /// Whether it is the common or the combined format, with nothing after it.
    pub fn is_plain(&self) -> bool {
        self.is_common_log && matches!(self.tail(), 3 | 5)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let status = |it: &Self| it.status.map(|at| at.wrapping_sub(it.request));
        self.is_quoted == other.is_quoted && status(self) == status(other)
    }
}

impl Sample<'_> {
    /// Whether a time is only a part of a URL or of an agent's name.
    fn is_within_text(&self, span: &Range<usize>) -> bool {
        self.values.iter().chain(&self.pairs).any(|Token { value, wrap, .. }| {
            let is_text = *wrap == Wrap::Quotes || self.text[value.clone()].starts_with(b"/");
            is_text && value.start + 2 < span.start && span.start < value.end
        })
    }
}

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
    let total = timers::total(&columns, &names.open(), bytes, anchors.status)
        .filter(|_| !is_named && !lines[0].names_total());
    total.iter().for_each(|total| names.give(total.at, "duration", Kind::Skip));
    for at in names.open() {
        let name = format!("field{}", at + 1);
        match timers::part(&columns[at], total) {
            Some(kind) => {
                names.give(at, "upstream_time", kind);
                names.give(at, &name, kind);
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
        let client = (0..time.saturating_sub(2).max(1)).rev();
        let client = client.clone().find(|&at| columns[at].mostly(is_address)).or(client.max());
        let is_number = |at: usize| columns[at].mostly(|cell| number(cell).is_some());
        client
            .into_iter()
            .filter(|&at| !is_number(at))
            .for_each(|at| names.give(at, "client", Kind::Client));
        if !columns[time - 1]
            .mostly(|cell| is_address(cell) || (cell.contains(&b'.') && number(cell).is_some()))
        {
            names.give(time - 1, "user", Kind::PERSON);
        }
    }
    let mut next = anchors.request + 1;
    if anchors.is_quoted {
        names.give(anchors.request, "request", Kind::Request);
    } else {
        names.give(anchors.request, "method", Kind::METHOD);
        names.give(next, "url", Kind::URL);
        next += 1;
        if line.value(next).starts_with(b"HTTP/") {
            names.give(next, "protocol", Kind::TEXT);
        }
    }
    if let Some(status) = anchors.status {
        names.give(status, "status", Kind::OUTCOME);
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
    let referer = (next..anchors.count).find(|&at| {
        is_text(at + 1)
            && (columns[at].is_empty() || columns[at].mostly(|it| it.contains_str("://")))
            && (is_text(at) || Some(at) != bytes)
    });
    if let Some(at) = referer {
        names.give(at, "referer", Kind::GUESS);
        names.give(at + 1, "agent", Kind::AGENT);
    }
    bytes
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
    let has_port = |cell: &[u8]| {
        cell.starts_with(b"unix:")
            || (is_address(cell)
                && address(cell).len() < cell.len()
                && cell.split_str(",").all(|it| it.contains(&b':'))
                && (cell.contains(&b'.') || cell.contains(&b']')))
    };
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
