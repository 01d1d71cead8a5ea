//! The words that logs use.

use super::column::Kind;
use crate::ingest::DurationUnit::{Ms, S};
use crate::ingest::sink::Hint;
use crate::table::Meaning;

const UPSTREAM_TIMER: Kind = Kind::EachTry(Hint::Timer(Some(S)));

/// The names of fields in nginx, in W3C logs and in templates, with what they hold.
const FIELDS: &[(&str, Kind)] = &[
    ("_", Kind::Skip),
    ("time time_local time_iso8601 msec", Kind::TIME),
    ("date", Kind::Plain(Hint::Date)),
    ("request", Kind::Request),
    ("method request_method cs-method", Kind::METHOD),
    ("url uri request_uri document_uri cs-uri-stem cs-uri", Kind::URL),
    ("status sc-status", Kind::OUTCOME),
    (
        "client remote_addr realip_remote_addr forwarded_for http_x_forwarded_for http_x_real_ip \
         proxy_add_x_forwarded_for c-ip x-forwarded-for",
        Kind::Client,
    ),
    ("user remote_user cs-username", Kind::PERSON),
    ("agent http_user_agent cs(user-agent)", Kind::AGENT),
    ("server backend hostname server_addr s-ip s-computername x-edge-location", Kind::SERVER),
    ("upstream upstream_addr", Kind::UPSTREAM),
    ("upstream_status", Kind::LastTry(Hint::Text(Meaning::Outcome))),
    ("upstream_response_length upstream_bytes_received", Kind::LastTry(Hint::Bytes)),
    (
        "bytes bytes_sent body_bytes_sent bytes_received request_length sc-bytes cs-bytes \
         sc-content-len",
        Kind::BYTES,
    ),
    ("request_time session_time", Kind::total(S)),
    ("upstream_response_time upstream_connect_time upstream_header_time", UPSTREAM_TIMER),
    ("time-to-first-byte", Kind::timer(S)),
    ("server_port s-port pid", Kind::TEXT),
    ("sc-substatus sc-win32-status", Kind::OUTCOME),
    (
        "args query_string cs-uri-query request_body request_id remote_port c-port connection \
         x-edge-request-id",
        Kind::IGNORED,
    ),
];

/// What a field of this name holds, in a format whose names can be trusted.
pub fn kind_of(name: &str) -> Kind {
    let is_named = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    FIELDS.iter().find(|(names, _)| is_named(names)).map_or(Kind::GUESS, |&(_, kind)| kind)
}

/// The kind after the colon in a template's `{name:kind}`.
pub fn kind_called(word: &str) -> Kind {
    match word {
        "total_ms" => Kind::total(Ms),
        "total_s" => Kind::total(S),
        "ms" => Kind::timer(Ms),
        "s" => Kind::timer(S),
        "number" => Kind::NUMBER,
        "text" => Kind::TEXT,
        "operation" => Kind::OPERATION,
        _ => kind_of(word),
    }
}

#[inline]
pub fn is_method(word: &[u8]) -> bool {
    const METHODS: [&[u8]; 12] = [
        b"GET",
        b"POST",
        b"PUT",
        b"HEAD",
        b"DELETE",
        b"PATCH",
        b"OPTIONS",
        b"CONNECT",
        b"PURGE",
        b"PROPFIND",
        b"REPORT",
        b"MKCOL",
    ];
    word.first().is_some_and(u8::is_ascii_uppercase) && METHODS.contains(&word)
}

/// A word of up to eight letters as one number, in lower case; 0 for a longer one.
#[inline]
pub const fn folded(word: &[u8]) -> u64 {
    let (mut packed, mut at) = (0, 0);
    while at < word.len() && word.len() <= 8 {
        (packed, at) = (packed << 8 | (word[at] | 0x20) as u64, at + 1);
    }
    packed
}

/// Words to look a [`folded`] one up in.
pub const fn word_list<const N: usize>(words: [&str; N]) -> [u64; N] {
    let (mut list, mut at) = ([0; N], 0);
    while at < N {
        list[at] = folded(words[at].as_bytes());
        assert!(list[at] != 0);
        at += 1;
    }
    list
}

#[inline]
pub fn is_level(word: &[u8]) -> bool {
    const LEVELS: [u64; 11] = word_list([
        "debug", "info", "notice", "warn", "warning", "error", "crit", "alert", "emerg", "fatal",
        "severe",
    ]);
    word.len() >= 4 && LEVELS.contains(&folded(word))
}

/// A name in lower case and without marks, so that `responseTime` is `response_time`.
pub fn bare(name: &[u8]) -> String {
    let letters = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
    letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}
