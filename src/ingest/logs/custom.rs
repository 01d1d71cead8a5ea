//! The user's own format: an nginx `log_format`, an Apache `LogFormat` or a regular expression.

use super::column::Kind;
use super::fixed::{Fixed, Scanner};
use super::lines::Lines;
use super::template::Template;
use super::vocabulary::kind_of;
use crate::ingest::DurationUnit::{self, S, Us};
use crate::ingest::ReadError;
use regex::bytes::{CaptureLocations, Regex, RegexBuilder};
use std::ops::Range;

pub fn parser(pasted: &str) -> Result<Lines, ReadError> {
    let pasted = pasted.trim();
    let refusal = |cause: &str| ReadError::Option(format!("the log format {cause}"));
    if pasted.contains("(?P<") || pasted.contains("(?<") {
        let groups = Groups::new(pasted).map_err(|error| refusal(&format!("is wrong: {error}")))?;
        return Ok(Lines::new(vec![Box::new(Fixed::new("regular expression", groups))], false));
    }
    let format = unquoted(pasted);
    let (name, mut template) = if format.matches('$').count() > format.matches('%').count() {
        ("nginx log_format", nginx(&format))
    } else {
        ("Apache LogFormat", apache(&format))
    };
    if template.fields.is_empty() {
        return Err(refusal(
            "names no field; give nginx's $variables, Apache's %directives, \
             or a regular expression with groups such as (?<duration_ms>\\d+)",
        ));
    }
    keep_one_of_each(&mut template);
    Ok(Lines::new(vec![Box::new(Fixed::new(name, template))], false))
}

/// The format itself, out of its directive and its quotes if it came with them.
fn unquoted(pasted: &str) -> String {
    let directive =
        ["log_format", "LogFormat", "CustomLog"].iter().any(|it| pasted.starts_with(it));
    let body = pasted.trim_end_matches(';').trim_end();
    // A bare format may start and end with quoted fields, but then its inner quotes are not escaped.
    let is_quoted = body.starts_with('\'')
        || (body.starts_with('"')
            && body.matches('"').count() - body.matches("\\\"").count() == 2
            && (body.ends_with('"') || body.contains("\\\"")));
    if !directive && !is_quoted {
        return pasted.replace("\\\"", "\"").replace("\\t", "\t");
    }
    let (mut format, mut open, mut rest) = (String::new(), None, pasted.chars());
    while let Some(c) = rest.next() {
        match (open, c) {
            (None, '\'' | '"') => open = Some(c),
            (None, ';') => break,
            (None, '#') => _ = rest.find(|&c| c == '\n'),
            (None, _) => {}
            (Some(quote), _) if c == quote => open = None,
            (Some(_), '\\') => match rest.next() {
                Some('t') => format.push('\t'),
                Some('\n' | 'n') | None => {}
                Some(escaped) => format.push(escaped),
            },
            (Some(_), _) => format.push(c),
        }
    }
    format
}

fn nginx(format: &str) -> Template {
    let mut template = Template::default();
    let mut parts = format.split('$');
    template.push_text(parts.next().unwrap_or_default());
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len());
        let braced = part.strip_prefix('{').and_then(|part| part.split_once('}'));
        let (name, text) = braced.unwrap_or(part.split_at(end));
        let spaces = match name {
            "time_local" => 1,
            "request" => 2,
            _ => 0,
        };
        template.push_field(name, kind_of(name), spaces);
        template.push_text(text);
    }
    template
}

/// Apache's directives, by the names that [`kind_of`] knows.
const DIRECTIVES: [(&str, &str); 20] = [
    ("ha", "client"),
    ("A", "server_addr"),
    ("u", "user"),
    ("r", "request"),
    ("s", "status"),
    ("bB", "bytes"),
    ("O", "bytes_sent"),
    ("I", "bytes_received"),
    ("m", "method"),
    ("U", "url"),
    ("q", "query_string"),
    ("H", "protocol"),
    ("vV", "vhost"),
    ("p", "server_port"),
    ("P", "pid"),
    ("k", "keepalive_requests"),
    ("X", "connection_status"),
    ("R", "handler"),
    ("f", "file_name"),
    ("S", "bytes_transferred"),
];

fn apache(format: &str) -> Template {
    let mut template = Template::default();
    let mut rest = format;
    while let Some((text, after)) = rest.split_once('%') {
        template.push_text(text);
        let after = after.trim_start_matches(|c: char| c.is_ascii_digit() || "<>!,".contains(c));
        let braced = after.strip_prefix('{').and_then(|after| after.split_once('}'));
        let (argument, after) = braced.unwrap_or(("", after));
        // `%^FB` and its like have two letters.
        let length = if after.starts_with('^') { 3 } else { 1 };
        let Some((letter, after)) = after.split_at_checked(length) else { return template };
        push_directive(letter, argument, &mut template);
        rest = after;
    }
    template.push_text(rest);
    template
}

fn push_directive(letter: &str, argument: &str, template: &mut Template) {
    let (name, kind) = match letter {
        "%" => return template.push_text("%"),
        "t" if argument.is_empty() => {
            template.push_text("[");
            template.push_field("time", Kind::TIME, 0);
            return template.push_text("]");
        }
        "t" => return template.push_time(argument.matches(' ').count()),
        "D" => ("duration_us".into(), Kind::total(Us)),
        "^FB" => ("first_byte_time".into(), Kind::timer(Us)),
        "T" => {
            let unit = DurationUnit::named(argument).unwrap_or(S);
            (format!("duration_{}", unit.symbol()), Kind::total(unit))
        }
        "i" | "o" | "e" | "n" | "x" => {
            let name = argument.to_lowercase().replace('-', "_");
            let kind = kind_of(&format!("http_{name}"));
            (name, kind)
        }
        _ => {
            let known = DIRECTIVES.iter().find(|(letters, _)| letters.contains(letter));
            let name = known.map_or("_", |&(_, name)| name);
            (name.into(), kind_of(name))
        }
    };
    template.push_field(&name, kind, if letter == "r" { 2 } else { 0 });
}

/// Leaves one time, the first, and one total, the finest.
fn keep_one_of_each(template: &mut Template) {
    let times = template.fields.iter_mut().filter(|field| field.kind == Kind::TIME);
    times.skip(1).for_each(|field| field.kind = Kind::Skip);
    let mut totals = [DurationUnit::Us, DurationUnit::Ms, S].map(Kind::total).into_iter();
    if totals.any(|total| template.fields.iter().any(|field| field.kind == total)) {
        let coarser: Vec<_> = totals.collect();
        let fields = template.fields.iter_mut().filter(|field| coarser.contains(&field.kind));
        fields.for_each(|field| field.kind = Kind::IGNORED);
    }
}

/// The named groups of a regular expression.
struct Groups {
    regex: Regex,
    named: Vec<usize>,
    found: CaptureLocations,
}

impl Groups {
    fn new(pattern: &str) -> Result<Self, regex::Error> {
        let quoted = ['/', '\'', '"'].iter().filter(|_| !pattern.starts_with("\"("));
        let inner =
            quoted.filter_map(|&mark| pattern.strip_prefix(mark)?.strip_suffix(mark)).next();
        let regex = RegexBuilder::new(inner.unwrap_or(pattern)).unicode(false).build()?;
        let named = regex.capture_names().enumerate().filter_map(|(at, name)| name.map(|_| at));
        Ok(Self { named: named.collect(), found: regex.capture_locations(), regex })
    }
}

impl Scanner for Groups {
    fn may_start_with_time(&self) -> bool {
        true
    }

    fn fields(&self) -> Vec<(&str, Kind)> {
        self.regex.capture_names().flatten().map(|name| (name, kind_of(name))).collect()
    }

    fn scan(&mut self, text: &[u8], cells: &mut Vec<Range<usize>>) -> bool {
        let fits = self.regex.captures_read(&mut self.found, text).is_some();
        let cell = |&group: &usize| self.found.get(group).map_or(0..0, |(start, end)| start..end);
        cells.clear();
        cells.extend(self.named.iter().map(cell));
        fits
    }
}
