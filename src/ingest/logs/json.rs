//! JSON records: nested objects become columns such as `request.uri`.

use super::clock::TimeFinder;
use super::envelope::Line;
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::records::{Records, Wanted};
use crate::ingest::cells::number;
use crate::ingest::sink::Sink;
use bstr::ByteSlice;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

/// What lies deeper in a record is left out.
const DEEPEST: usize = 8;
/// How Rust programs start a duration, `{"secs":1,"nanos":200}`, which is one value.
const SECONDS: &[u8] = br#"{"secs":"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    EndsEarly,
    Invalid,
}

impl Fault {
    pub fn reason(self) -> &'static str {
        match self {
            Self::EndsEarly => CUT_OFF,
            Self::Invalid => "not valid JSON",
        }
    }
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        use JsonErrorType::{
            EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
        };
        match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList
                | EofWhileParsingObject
                | EofWhileParsingString
                | EofWhileParsingValue,
            ) => Self::EndsEarly,
            _ => Self::Invalid,
        }
    }
}

/// Gathers the values of the object with which `text` starts, and gives its length.
pub fn flatten(text: &[u8], records: &mut Records) -> Result<usize, Fault> {
    records.start();
    let mut walk = Walk { text, json: Jiter::new(text).with_allow_inf_nan(), records };
    walk.object(None, 0)?;
    Ok(walk.json.current_index())
}

struct Walk<'a> {
    text: &'a [u8],
    json: Jiter<'a>,
    records: &'a mut Records,
}

impl Walk<'_> {
    fn object(&mut self, parent: Option<usize>, depth: usize) -> Result<(), JiterError> {
        let mut next = self.json.next_object_bytes()?;
        while let Some(name) = next {
            let key = self.records.keys.find(parent, name);
            let peek = self.json.peek()?;
            let start = self.json.current_index();
            match (key.filter(|&key| !self.records.keys[key].is_private), peek) {
                (Some(key), Peek::Object) if self.text[start..].starts_with(SECONDS) => {
                    self.json.known_skip(peek)?;
                    let value = start + SECONDS.len()..self.json.current_index();
                    self.records.push(key, self.text, value, false);
                }
                (Some(key), Peek::Object) if depth < DEEPEST => {
                    self.records.signs.marks |= self.records.keys[key].marks;
                    self.object(Some(key), depth + 1)?;
                }
                (Some(key), Peek::Array) => self.first_of_array(key)?,
                (Some(key), _) => self.scalar(key, peek)?,
                (None, _) => self.json.known_skip(peek)?,
            }
            next = self.json.next_key_bytes()?;
        }
        Ok(())
    }

    /// Headers and their like are lists of one value.
    fn first_of_array(&mut self, key: usize) -> Result<(), JiterError> {
        if let Some(first) = self.json.known_array()? {
            self.scalar(key, first)?;
            while let Some(other) = self.json.array_step()? {
                self.json.known_skip(other)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, key: usize, peek: Peek) -> Result<(), JiterError> {
        let start = self.json.current_index();
        match peek {
            Peek::Null | Peek::Object | Peek::Array => return self.json.known_skip(peek),
            Peek::String => _ = self.json.known_bytes()?,
            Peek::True | Peek::False => _ = self.json.known_bool(peek)?,
            _ => _ = self.json.known_number_bytes(peek)?,
        }
        let quote = usize::from(peek == Peek::String);
        let value = start + quote..self.json.current_index() - quote;
        self.records.push(key, self.text, value, quote == 1);
        Ok(())
    }
}

/// One object on each line, perhaps after a logger's time and level.
pub struct JsonLines {
    records: Records,
    times: TimeFinder,
    repaired: Vec<u8>,
}

impl JsonLines {
    pub fn new(wanted: Wanted) -> Self {
        let (times, repaired) = Default::default();
        Self { records: Records::new("JSON Lines", wanted), times, repaired }
    }
}

impl LineFormat for JsonLines {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        const LONGEST_PREFIX: usize = 160;
        let mut line = Line { text: line.text.trim_ascii(), ..*line };
        let stands_alone = line.text.starts_with(b"{");
        if !stands_alone {
            let start = line.text.ends_with(b"}").then(|| line.text.find("{\"")).flatten();
            let Some(start) = start.filter(|&at| at < LONGEST_PREFIX) else {
                return Verdict::Foreign;
            };
            let (prefix, text) = line.text.split_at(start);
            if prefix.find_byteset(b"\"{").is_some() {
                return Verdict::Foreign;
            }
            // Zap's console format, which Caddy writes, may start with seconds since 1970.
            let first = || prefix.split(|&byte| byte == b'\t').next();
            let epoch = || first().filter(|first| number(first).is_some_and(|count| count > 1e9));
            line.time = self
                .times
                .find(prefix)
                .map(|time| &prefix[time])
                .or_else(epoch)
                .unwrap_or(line.time);
            line.text = text;
        }
        let mut flat = flatten(line.text, &mut self.records);
        if flat == Err(Fault::Invalid) && repair(line.text, &mut self.repaired) {
            line.text = &self.repaired;
            flat = flatten(line.text, &mut self.records);
        }
        let signs = &mut self.records.signs;
        match flat {
            Ok(_) if !stands_alone && !signs.duration => Verdict::Foreign,
            Ok(length) if matches!(line.text[length..].trim_ascii(), b"" | b",") => {
                signs.message |= !stands_alone;
                self.records.finish(&line, sink)
            }
            Ok(_) if stands_alone => Verdict::Broken("two lines run together"),
            Err(fault) if stands_alone => Verdict::Broken(fault.reason()),
            _ => Verdict::Foreign,
        }
    }
}

/// Mends what an nginx or Apache format that only imitates JSON writes: `\x22` for a quote, and
/// `-`, `000`, a list of tries or nothing for a number, and a last comma. False if there is none.
#[cold]
fn repair(text: &[u8], repaired: &mut Vec<u8>) -> bool {
    static FAULTS: std::sync::LazyLock<Option<regex::bytes::Regex>> =
        std::sync::LazyLock::new(|| {
            let number = r#"": *(-|0\d+|[\d.-]+(?:(?:,| :) [\d.-]+)+)? *([,}])"#;
            regex::bytes::Regex::new(&format!("(?-u){number}")).ok()
        });
    let Some(faults) = &*FAULTS else { return false };
    *repaired =
        faults.replace_all(text, &br#"":"$1"$2"#[..]).replace("\\x", "\\u00").replace(",}", "}");
    mend_surrogates(repaired);
    repaired != text
}

/// Browsers write half of a surrogate pair where text was cut or is binary. It becomes U+FFFD.
pub fn mend_surrogates(text: &mut [u8]) {
    let half = |escape: &[u8]| match escape {
        [b'\\', b'u', b'd' | b'D', digit, ..] => {
            char::from(*digit).to_digit(16).map(|digit| digit / 4)
        }
        _ => None,
    };
    let (escapes, mut from) = (memchr::memmem::Finder::new(b"\\u"), 0);
    while let Some(at) = escapes.find(&text[from..]).map(|at| from + at) {
        // The other half may be still to come.
        let Some(pair) = text.get_mut(at..at + 12) else { return };
        from = at + 2;
        match (half(pair), half(&pair[6..])) {
            (Some(2), Some(3)) => from = at + 12,
            (Some(2 | 3), _) => pair[2..6].copy_from_slice(b"fffd"),
            _ => {}
        }
    }
}
