//! The parts of a URL, and its route.

use crate::ingest::search::next_byte;

/// A URL in parts. The query string and any password are gone.
pub struct Url<'a> {
    /// What stands before it in a label such as `GET /a`, with its blank.
    lead: &'a str,
    pub host: &'a str,
    pub path: &'a str,
}

impl<'a> Url<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = &text[..memchr::memchr2(b'?', b'#', text.as_bytes()).unwrap_or(text.len())];
        let (lead, text) = match next_byte(b' ', text.as_bytes(), 0) {
            Some(gap) => {
                let text = text.rsplit_once(" HTTP/").map_or(text, |(request, _)| request);
                let has_verb =
                    gap < text.len() && text[..gap].bytes().all(|byte| byte.is_ascii_uppercase());
                text.split_at(if has_verb { gap + 1 } else { 0 })
            }
            None => ("", text),
        };
        let slash = |text: &str| next_byte(b'/', text.as_bytes(), 0);
        let has_scheme = |&at: &usize| text[..at].ends_with(':') && text[at..].starts_with("//");
        let Some(rest) = slash(text).filter(has_scheme).map(|at| &text[at + 2..]) else {
            return Self { lead, host: "", path: text };
        };
        let (authority, path) = slash(rest).map_or((rest, "/"), |at| rest.split_at(at));
        let host = memchr::memrchr(b'@', authority.as_bytes()).map_or(0, |at| at + 1);
        Self { lead, host: &authority[host..], path }
    }

    /// The path with ids folded: `/user/{id}/photo/{id}.png`.
    pub fn route(&self) -> String {
        let mut route = String::from(self.lead);
        self.push_path(&mut route);
        route
    }

    /// Adds the URL with ids folded, which has the same host, route and extension.
    pub fn push_folded(&self, folded: &mut String) {
        folded.extend([self.lead, if self.host.is_empty() { "" } else { "http://" }, self.host]);
        self.push_path(folded);
    }

    fn push_path(&self, route: &mut String) {
        // A segment this short, without a digit or a mark of an address or a parameter, is a word.
        const LONGEST_WORD: usize = 15;
        let (path, mut copied, mut start) = (self.path, 0, 0);
        while start <= path.len() {
            let end = next_byte(b'/', path.as_bytes(), start).unwrap_or(path.len());
            let segment = &path[start..end];
            if segment.len() > LONGEST_WORD
                || segment.bytes().any(|byte| matches!(byte, b'0'..=b'@'))
            {
                *route += &path[copied..start];
                push_segment(segment, route);
                copied = end;
            }
            start = end + 1;
        }
        *route += &path[copied..];
    }

    pub fn extension(&self) -> Option<&'a str> {
        extension(self.path.rsplit('/').next()?)
    }
}

fn extension(segment: &str) -> Option<&str> {
    let (_, last) = segment.rsplit_once('.')?;
    (last.len() <= 5
        && last.starts_with(|c: char| c.is_ascii_lowercase())
        && last.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    .then_some(last)
}

fn push_segment(segment: &str, route: &mut String) {
    if segment.bytes().all(|byte| byte.is_ascii_digit()) {
        return route.push_str("{id}");
    }
    let segment = segment.split(';').next().unwrap_or(segment);
    let stem = extension(segment).map_or(segment, |it| &segment[..segment.len() - it.len() - 1]);
    push_stem(stem, route);
    *route += &segment[stem.len()..];
}

fn push_stem(stem: &str, route: &mut String) {
    let count = |test: fn(&u8) -> bool, text: &str| text.bytes().filter(test).count();
    let is_id = |text: &str| {
        let digits = count(u8::is_ascii_digit, text);
        let turns = text
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
            .count();
        digits >= 4
            || (digits > 0
                && text.len() >= 8
                && (turns >= 4 || count(u8::is_ascii_hexdigit, text) == text.len()))
    };
    let is_numeric = count(u8::is_ascii_digit, stem) > 0
        && stem.bytes().all(|byte| byte.is_ascii_digit() || b"-_,:".contains(&byte));
    let is_hex =
        stem.len() >= 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_email = || stem.contains("%40") || stem.find('@').is_some_and(|at| at > 0);
    if is_numeric || is_hex || is_email() || (stem.len() >= 32 && is_id(stem)) {
        return route.push_str("{id}");
    }
    for piece in stem.split_inclusive(['-', '_', '.', '=']) {
        let word = piece.trim_end_matches(['-', '_', '.', '=']);
        let folds =
            is_id(word) || (word.len() >= 3 && count(u8::is_ascii_digit, word) == word.len());
        route.extend([if folds { "{id}" } else { word }, &piece[word.len()..]]);
    }
}

/// Any text, without the query string of a URL in it.
pub fn without_query(text: &str) -> &str {
    text.split_once('?')
        .filter(|(before, after)| {
            before.contains('/')
                && !after.is_empty()
                && !after.starts_with(' ')
                && !before.ends_with(' ')
        })
        .map_or(text, |(before, _)| before)
}
