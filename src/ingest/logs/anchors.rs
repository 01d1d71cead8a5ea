//! Tells an access log's line from any other, by its request, its status and its time.

use super::clock::TimeFinder;
use super::column::{Kind, request_parts};
use super::timers;
use super::tokens::{Token, Wrap};
use super::vocabulary::is_method;
use crate::ingest::cells::{number, spelled};
use crate::ingest::names::Name;
use bstr::ByteSlice;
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

    pub fn value(&self, at: usize) -> &'a [u8] {
        self.values.get(at).map_or(&[], |token| &self.text[token.value.clone()])
    }

    pub fn wrap(&self, at: usize) -> Option<Wrap> {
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

    /// Whether a time is only a part of a URL or of an agent's name.
    fn is_within_text(&self, span: &Range<usize>) -> bool {
        self.values.iter().chain(&self.pairs).any(|Token { value, wrap, .. }| {
            let is_text = *wrap == Wrap::Quotes || self.text[value.clone()].starts_with(b"/");
            is_text && value.start + 2 < span.start && span.start < value.end
        })
    }

    /// The URL after a method. The scheme and the host may stand between them.
    pub fn target(&self, method: usize) -> Option<usize> {
        let is_apart = matches!(self.value(method + 1), b"http" | b"https");
        (method + 1..=method + if is_apart { 3 } else { 1 }).find(|&at| is_target(self.value(at)))
    }

    fn request(&self) -> Option<usize> {
        let is_request = |at: usize| match self.wrap(at) {
            Some(Wrap::Bare) => is_method(self.value(at)) && self.target(at).is_some(),
            Some(Wrap::Unclosed) | None => false,
            _ => request_parts(self.value(at)).is_some_and(|[method, url, protocol]| {
                !protocol.is_empty() || (is_method(method) && is_target(url))
            }),
        };
        // In the common format's place, even noise sent by a scanner is a request.
        let is_in_place = |at: usize| {
            self.wrap(at) == Some(Wrap::Quotes)
                && at > 0
                && spelled(self.value(at - 1)).is_some()
                && is_status(self.value(at + 1))
        };
        (0..self.values.len()).find(|&at| is_request(at) || is_in_place(at))
    }

    /// The field that is the time, if just one is, and all that hold a part of it.
    fn time(
        &self,
        request: usize,
        times: &mut TimeFinder,
    ) -> Option<(Option<usize>, Range<usize>)> {
        let span = times.find(self.text).filter(|span| !self.is_within_text(span));
        let overlaps = |token: &Token| {
            span.as_ref().is_some_and(|it| token.value.start < it.end && it.start < token.value.end)
        };
        let first = self.values.iter().position(overlaps).unwrap_or(0);
        let time_fields = first..first + self.values.iter().filter(|it| overlaps(it)).count();
        let is_epoch = |&at: &usize| {
            number(self.value(at))
                .is_some_and(|it| (1e9..4e9).contains(&it) || (1e12..4e12).contains(&it))
        };
        let time = match &span {
            Some(span) => self.values.iter().position(|token| token.value == *span),
            None => (0..request).find(is_epoch),
        };
        (span.is_some() || time.is_some()).then_some((time, time_fields))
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
    pub count: usize,
    /// The quoted request, or the method that its URL follows.
    pub request: usize,
    pub is_quoted: bool,
    pub status: Option<usize>,
    pub has_time: bool,
    /// The field that is the time, if just one is.
    pub time: Option<usize>,
    pub time_fields: Range<usize>,
    /// It starts `client ident user [time]`.
    pub is_common_log: bool,
    /// A bit for each field that is quoted.
    quoted: u64,
    /// The same for the unnamed fields that were always empty, so that nothing is known of them.
    blank: u64,
}

#[inline]
fn is_status(cell: &[u8]) -> bool {
    // Apache's `%s:%>s` has the status before a redirection too.
    let ([_, _, _, b':', last @ ..] | last) = cell;
    matches!(last, [b'0'..=b'5' | b'9', b'0'..=b'9', b'0'..=b'9'])
}

fn is_target(cell: &[u8]) -> bool {
    cell.contains(&b'/') || cell == b"*"
}

impl Anchors {
    /// Nothing if the line is no request.
    pub fn find(line: &Sample, times: &mut TimeFinder) -> Option<Self> {
        let count = line.values.len();
        let request = line.request()?;
        let is_quoted = line.wrap(request) != Some(Wrap::Bare);
        let candidates = (request + 1..count.min(request + 4)).chain((0..request).rev());
        let status = (candidates.chain(request + 4..count))
            .find(|&at| is_status(line.value(at)))
            .filter(|_| !line.has_pair(|key, value| key.is("status") && is_status(value)));

        let found = line.time(request, times);
        let (has_time, (time, time_fields)) = (found.is_some(), found.unwrap_or_default());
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
            let filled = lines.iter().find(|line| !matches!(line.value(at), b"" | b"-"));
            let is_quoted = filled.unwrap_or(&lines[0]).wrap(at) != Some(Wrap::Bare);
            let is_open = *kind == Kind::Skip && name.is_empty();
            self.quoted |= u64::from(is_quoted) << at;
            self.blank |= u64::from(is_open && filled.is_none()) << at;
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
        self.is_common_log && self.is_quoted && matches!(self.tail(), 3 | 5)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let status = |it: &Self| it.status.map(|at| at.wrapping_sub(it.request));
        self.is_quoted == other.is_quoted && status(self) == status(other)
    }
}
