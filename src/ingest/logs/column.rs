//! What is done to a field's text on its way to the sheet.

use crate::ingest::DurationUnit;
use crate::ingest::cells::number;
use crate::ingest::sink::{FieldId, Hint, Sheet};
use crate::table::Meaning;
use bstr::ByteSlice;
use memchr::{memchr, memrchr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Skip,
    Plain(Hint),
    /// `GET /path HTTP/1.1`, which gives three columns.
    Request,
    /// An address, perhaps with a port or with the proxies after it.
    Client,
    /// A timer with one value for each upstream tried: they are added.
    EachTry(Hint),
    /// Any other list of tries: the last one answered.
    LastTry(Hint),
    /// The first of some numbers joined by slashes or colons.
    FirstPart(Hint),
    LastPart(Hint),
    /// See [`seconds_and_nanos`].
    SecondsAndNanos(Hint),
    /// Text that nothing names. It could be a cookie or a body, so only short words are kept.
    Word,
}

impl Kind {
    pub const GUESS: Self = Self::Plain(Hint::Guess);
    pub const TIME: Self = Self::Plain(Hint::Time);
    pub const URL: Self = Self::Plain(Hint::Url);
    pub const AGENT: Self = Self::Plain(Hint::Agent);
    pub const BYTES: Self = Self::Plain(Hint::Bytes);
    pub const NUMBER: Self = Self::Plain(Hint::Number);
    pub const IGNORED: Self = Self::Plain(Hint::Ignored);
    pub const TEXT: Self = Self::Plain(Hint::Text(Meaning::Other));
    pub const METHOD: Self = Self::Plain(Hint::Text(Meaning::Method));
    pub const OUTCOME: Self = Self::Plain(Hint::Text(Meaning::Outcome));
    pub const PERSON: Self = Self::Plain(Hint::Text(Meaning::Person));
    pub const SERVER: Self = Self::Plain(Hint::Text(Meaning::Server));
    pub const OPERATION: Self = Self::Plain(Hint::Text(Meaning::Kind));
    pub const UPSTREAM: Self = Self::LastTry(Hint::Text(Meaning::Server));

    pub const fn total(unit: DurationUnit) -> Self {
        Self::Plain(Hint::Total(Some(unit)))
    }

    pub const fn timer(unit: DurationUnit) -> Self {
        Self::Plain(Hint::Timer(Some(unit)))
    }

    pub fn declare(self, name: &str, sheet: &mut Sheet) -> Column {
        let mut field = |hint| sheet.field(name, hint);
        match self {
            Self::Skip => Column::Skip,
            Self::Plain(Hint::Ignored) => {
                field(Hint::Ignored);
                Column::Skip
            }
            Self::Plain(hint) => Column::Plain(field(hint)),
            Self::Client => Column::Client(field(Hint::Text(Meaning::Person))),
            Self::EachTry(hint) => Column::Sum(field(hint)),
            Self::LastTry(hint) => Column::Last(field(hint)),
            Self::FirstPart(hint) => Column::FirstPart(field(hint)),
            Self::LastPart(hint) => Column::LastPart(field(hint)),
            Self::SecondsAndNanos(hint) => Column::SecondsAndNanos(field(hint)),
            Self::Word => Column::Word(field(Hint::Guess)),
            Self::Request => Column::Request([
                sheet.field("method", Hint::Text(Meaning::Method)),
                sheet.field("url", Hint::Url),
                sheet.field("protocol", Hint::Text(Meaning::Other)),
            ]),
        }
    }
}

/// A [`Kind`] with its place in a sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Skip,
    Plain(FieldId),
    Request([FieldId; 3]),
    Client(FieldId),
    Sum(FieldId),
    Last(FieldId),
    FirstPart(FieldId),
    LastPart(FieldId),
    SecondsAndNanos(FieldId),
    Word(FieldId),
    /// A number in another unit than its column's, with the factor between them.
    Scaled(FieldId, f64),
}

impl Column {
    #[inline(always)]
    pub fn set(&self, cell: &[u8], sheet: &mut Sheet) {
        match *self {
            Self::Skip => {}
            Self::Plain(field) => sheet.set(field, cell),
            column => column.convert(cell, sheet),
        }
    }

    fn convert(self, cell: &[u8], sheet: &mut Sheet) {
        const LONGEST_WORD: usize = 30;
        match self {
            Self::Skip => {}
            Self::Plain(field) => sheet.set(field, cell),
            Self::Request(fields) => {
                if let Some(parts) = request_parts(cell) {
                    (0..3).for_each(|at| sheet.set(fields[at], parts[at]));
                }
            }
            Self::Client(field) => sheet.set(field, address(cell)),
            Self::Sum(field) if is_list(cell) => {
                let tries = cell.split(|byte| matches!(byte, b',' | b':'));
                let sum = tries.filter_map(|part| number(part.trim_ascii())).reduce(|a, b| a + b);
                sum.into_iter().for_each(|sum| sheet.set_number(field, sum));
            }
            Self::Sum(field) => sheet.set(field, cell),
            Self::Last(field) => sheet.set(field, after_last(b' ', cell)),
            Self::FirstPart(field) => sheet.set(field, outer_parts(cell)[0]),
            Self::LastPart(field) => sheet.set(field, outer_parts(cell)[1]),
            Self::SecondsAndNanos(field) => match seconds_and_nanos(cell) {
                Some(seconds) => sheet.set_number(field, seconds),
                None => sheet.set(field, cell),
            },
            Self::Word(field) => {
                if cell.len() <= LONGEST_WORD && !cell.iter().any(|byte| b"= {\"".contains(byte)) {
                    sheet.set(field, cell);
                }
            }
            Self::Scaled(field, factor) => match number(cell) {
                Some(amount) => sheet.set_number(field, amount * factor),
                None => sheet.set(field, cell),
            },
        }
    }
}

/// `0.1, 0.2` or `0.1 : 0.2`, and not `1,188 ms`, `0,079` or `0:00:01.5`.
#[inline]
fn is_list(cell: &[u8]) -> bool {
    cell.iter().any(|byte| matches!(byte, b',' | b':'))
        && (cell.contains_str(", ")
            || cell.contains_str(" : ")
            || cell.split_str(".").count() > 2
            || cell.contains(&b'-'))
}

#[inline]
fn after_last(separator: u8, cell: &[u8]) -> &[u8] {
    &cell[memrchr(separator, cell).map_or(0, |at| at + 1)..]
}

/// The first and the last of some numbers joined by slashes or colons.
pub fn outer_parts(cell: &[u8]) -> [&[u8]; 2] {
    let mut parts = cell.trim_with(|c| c == '*').split(|byte| matches!(byte, b'/' | b':'));
    let first = parts.next().unwrap_or_default();
    [first, parts.next_back().unwrap_or(first)]
}

/// The seconds in `1,"nanos":200}`, the rest of a duration in JSON.
pub fn seconds_and_nanos(cell: &[u8]) -> Option<f64> {
    let (seconds, nanos) = cell.strip_suffix(b"}")?.split_once_str(",")?;
    let nanos = nanos.trim_ascii().strip_prefix(br#""nanos":"#)?;
    Some(number(seconds.trim_ascii())? + number(nanos.trim_ascii())? / 1e9)
}

/// Method, URL and protocol. What a scanner sends in their place gives nothing.
#[inline]
pub fn request_parts(request: &[u8]) -> Option<[&[u8]; 3]> {
    let length = request.iter().position(|&byte| !(byte.is_ascii_uppercase() || byte == b'_'))?;
    let (method, rest) = (&request[..length], request[length..].strip_prefix(b" ")?);
    let (url, protocol) = match rest.last_chunk::<9>() {
        Some([b' ', b'H', b'T', b'T', b'P', ..]) => rest.split_at(rest.len() - 9),
        _ => rest.split_at(rest.rfind(" HTTP/").unwrap_or(rest.len())),
    };
    (length >= 3).then_some([method, url.trim_ascii_end(), protocol.trim_ascii_start()])
}

/// The first address of a list, without its port.
#[inline]
pub fn address(cell: &[u8]) -> &[u8] {
    let Some(stop) = cell.iter().position(|byte| matches!(byte, b',' | b':')) else { return cell };
    if cell[stop] == b',' || cell[..stop].contains(&b'.') {
        return &cell[..stop];
    }
    let first = &cell[..memchr(b',', cell).unwrap_or(cell.len())];
    match first.strip_prefix(b"[") {
        Some(inner) => &inner[..memchr(b']', inner).unwrap_or(inner.len())],
        // An IPv6 group has at most four digits, so a longer one is a port.
        None if after_last(b':', first).len() == 5 => &first[..first.len().saturating_sub(6)],
        None => first,
    }
}
