//! What syslog, container runtimes and log shippers put around a program's line.

use crate::ingest::search::next_byte;
use crate::ingest::sink::{FieldId, Hint, Sheet};
use crate::table::Meaning;
use bstr::ByteSlice;
use jiter::{Jiter, Peek};
use memchr::memchr;

/// The keys under which shippers keep the line.
const MESSAGE_KEYS: [&[u8]; 5] = [b"log", b"message", b"MESSAGE", b"textPayload", b"line"];
const TIME_KEYS: [&[u8]; 5] =
    [b"log_time", b"time", b"timestamp", b"@timestamp", b"__REALTIME_TIMESTAMP"];
const SOURCE_KEYS: [&[u8]; 5] = [b"pod_name", b"_HOSTNAME", b"hostname", b"host", b"logStreamName"];
/// Pieces of one line are joined up to this length.
const LONGEST_JOINED: usize = 1 << 20;

/// A program's line, and what its envelope said. What it did not say is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
    /// With any prefix, which a format may count as its own.
    pub whole: &'a [u8],
    /// From a time that was taken for a prefix on.
    pub dated: &'a [u8],
    pub time: &'a [u8],
    /// The machine, pod or container.
    pub source: &'a [u8],
    /// Syslog's tag, such as `postgres[812]`.
    pub program: &'a [u8],
    /// It ends the file without a line feed, or begins like the records before it.
    pub may_be_cut: bool,
    /// How many more times it stands for.
    pub repeats: u8,
}

impl Line<'_> {
    pub fn is_wrapped(&self) -> bool {
        !(self.time.is_empty() && self.source.is_empty() && self.program.is_empty())
    }
}

/// The column for the machine that an envelope names.
#[derive(Default)]
pub struct Source(Option<FieldId>);

impl Source {
    /// Ends the record that `line` gave.
    #[inline]
    pub fn commit(&mut self, line: &Line, sheet: &mut Sheet) {
        if !line.source.is_empty() {
            let declare = || sheet.field("logged_by", Hint::Text(Meaning::Server));
            let field = *self.0.get_or_insert_with(declare);
            sheet.set(field, line.source);
        }
        sheet.commit(line.number);
    }
}

#[derive(Default)]
pub struct Opener {
    pub opens_messages: bool,
    unquoted: Unquoted,
    plain: Vec<u8>,
    stamp: Vec<u8>,
    /// Runtimes write a long line in pieces.
    joined: Vec<u8>,
    first_piece: Option<u64>,
}

impl Opener {
    pub fn new(opens_messages: bool) -> Self {
        Self { opens_messages, ..Self::default() }
    }

    /// Gives nothing for a blank line, and for a piece that is not its line's last.
    #[inline]
    pub fn open<'a>(&'a mut self, number: u64, mut text: &'a [u8]) -> Option<Line<'a>> {
        let mut line = Line { number, ..Line::default() };
        let mut is_piece = false;
        let is_docker = text.starts_with(b"{\"log\":\"");
        if (is_docker || (self.opens_messages && text.starts_with(b"{")))
            && self.unquoted.fill(text).is_some()
        {
            let Unquoted { message, time, source } = &self.unquoted;
            // Docker cuts at 16 KB. Other writers of the same keys just leave the line feed out.
            is_piece = is_docker && message.len() >= 16_000 && !message.ends_with(b"\n");
            text = if is_piece { message } else { message.trim_ascii_end() };
            (line.time, line.source) = (time, source);
        }
        if memchr(0x1b, text).is_some() {
            text = without_colours(text, &mut self.plain);
        }
        (line.text, line.whole) = (text, text);
        is_piece |= strip_prefixes(&mut line);
        if line.time.is_empty() {
            line.time = klog_time(line.text, &mut self.stamp).unwrap_or_default();
        }
        if is_piece || self.first_piece.is_some() {
            if self.first_piece.is_none() {
                self.joined.clear();
            }
            self.joined.extend_from_slice(line.text);
            line.number = *self.first_piece.get_or_insert(number);
            if is_piece && self.joined.len() < LONGEST_JOINED {
                return None;
            }
            (line.text, line.whole, self.first_piece) = (&self.joined, &self.joined, None);
        }
        (!line.text.is_empty()).then_some(line)
    }

    /// The start of a line whose last piece never came.
    pub fn unfinished(&self) -> Option<(u64, &[u8])> {
        Some((self.first_piece?, &self.joined))
    }
}

/// What a JSON envelope holds.
#[derive(Default)]
struct Unquoted {
    message: Vec<u8>,
    time: Vec<u8>,
    source: Vec<u8>,
}

impl Unquoted {
    /// Nothing if `text` is no object with a message.
    fn fill(&mut self, text: &[u8]) -> Option<()> {
        [&mut self.message, &mut self.time, &mut self.source].into_iter().for_each(Vec::clear);
        self.object(&mut Jiter::new(text), 0, true)?;
        (!self.message.is_empty()).then_some(())
    }

    fn object(&mut self, json: &mut Jiter, depth: usize, is_entry: bool) -> Option<()> {
        let mut key = json.next_object_bytes().ok()?;
        while let Some(name) = key {
            // CloudNativePG and Fluentd put the entry under `record`.
            let holds_entry = name == b"record";
            let place = match name {
                _ if SOURCE_KEYS.contains(&name) => Some(&mut self.source),
                _ if is_entry && MESSAGE_KEYS.contains(&name) => Some(&mut self.message),
                _ if is_entry && TIME_KEYS.contains(&name) => Some(&mut self.time),
                _ => None,
            };
            match (place.filter(|place| place.is_empty()), json.peek().ok()?) {
                (Some(place), Peek::String) => place.extend(json.known_str().ok()?.as_bytes()),
                (Some(place), peek) if peek.is_num() => {
                    place.extend(json.next_number_bytes().ok()?)
                }
                // The pod's name lies in `kubernetes` or in `resource.labels`.
                (_, Peek::Object) if depth < 2 => self.object(json, depth + 1, holds_entry)?,
                (_, peek) => json.known_skip(peek).ok()?,
            }
            key = json.next_key_bytes().ok()?;
        }
        Some(())
    }
}

fn without_colours<'a>(text: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    for (at, part) in text.split_str(b"\x1b").enumerate() {
        let code = part.iter().position(u8::is_ascii_alphabetic).filter(|_| at > 0);
        plain.extend_from_slice(&part[code.map_or(0, |end| end + 1)..]);
    }
    plain
}

/// Kubernetes' `I0302 09:00:00.120000`, spelled as syslog would.
#[inline]
fn klog_time<'a>(text: &[u8], stamp: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let [b'I' | b'W' | b'E', tens @ b'0'..=b'1', ones @ b'0'..=b'9', _, _, b' ', _, _, b':', ..] =
        text
    else {
        return None;
    };
    let month = usize::from((tens - b'0') * 10 + (ones - b'0')).checked_sub(1)?;
    stamp.clear();
    stamp.extend_from_slice(
        b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ".chunks(4).nth(month)?,
    );
    stamp.extend_from_slice(&text[3..6 + word(&text[6..]).0.len()]);
    Some(stamp)
}

/// The first word, and what follows the space after it.
#[inline]
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    next_byte(b' ', text, 0).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

/// Moves prefixes from the line's text to its other fields. True for a piece of a longer line.
#[inline]
fn strip_prefixes(line: &mut Line) -> bool {
    if let Some(rest) = line.text.strip_prefix(b"<")
        && let Some(end) = rest.iter().take(4).position(|&byte| byte == b'>')
        && rest[..end].iter().all(u8::is_ascii_digit)
    {
        line.text = &rest[end + 1..];
        if let Some(header) = line.text.strip_prefix(b"1 ") {
            strip_rfc5424(header, line);
            return false;
        }
    }
    let (mut first, mut rest) = word(line.text);
    // `kubectl logs --prefix` and Docker Compose name the container.
    if let Some(pod) = first.strip_prefix(b"[pod/") {
        (line.source, line.text) = (pod.split_str("/").next().unwrap_or(pod), rest);
        (first, rest) = word(rest);
    } else if first.last().is_some_and(u8::is_ascii_alphanumeric)
        && first[0].is_ascii_lowercase()
        && let Some(inner) = rest.trim_ascii_start().strip_prefix(b"| ")
    {
        (line.source, line.text) = (first, inner);
        (first, rest) = word(inner);
    }
    match line.text {
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', ..]
            if first.len() <= 35 && first.find_byteset(b",;\t|").is_none() =>
        {
            (line.dated, line.time, line.text) = (line.text, first, rest);
            if let Some([b's', b't', b'd', _, _, _, b' ', mark @ (b'F' | b'P')]) = rest.get(..8) {
                line.text = rest.get(9..).unwrap_or_default();
                return *mark == b'P';
            }
            strip_tag(line);
        }
        [b'A'..=b'S', b'a'..=b'z', _, b' ', _, b'0'..=b'9', b' ', _, _, b':', _, _, b':', ..] => {
            let (clock, message) = word(&line.text[7..]);
            (line.time, line.text) = (&line.text[..7 + clock.len()], message);
            strip_tag(line);
        }
        _ if first.ends_with(b"]:") && is_tag(first) => strip_tag(line),
        _ => {}
    }
    false
}

fn is_tag(word: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"[]()._-/@".contains(byte);
    word.strip_suffix(b":").is_some_and(|name| {
        name.first().is_some_and(|&byte| byte != b'[')
            && name.iter().any(u8::is_ascii_lowercase)
            && name.iter().all(is_plain)
    })
}

/// Takes off `host program[pid]: ` or `program[pid]: `.
fn strip_tag(line: &mut Line) {
    let (first, rest) = word(line.text);
    let (second, message) = word(rest);
    if is_tag(first) {
        (line.program, line.text) = (first, rest);
    } else if is_tag(second) && first.first().is_some_and(u8::is_ascii_alphanumeric) {
        (line.source, line.program, line.text) = (first, second, message);
    }
    // rsyslog writes equal lines once.
    if let Some(rest) = line.text.strip_prefix(b"message repeated ")
        && let Some((count, rest)) = rest.split_once_str(" times: [ ")
        && let Some(count) = count.to_str().ok().and_then(|count| count.parse::<u8>().ok())
    {
        (line.repeats, line.text) =
            (count.saturating_sub(1), rest.strip_suffix(b"]").unwrap_or(rest));
    }
}

/// `time host program pid message-id structured-data message`
fn strip_rfc5424<'a>(header: &'a [u8], line: &mut Line<'a>) {
    let mut rest = header;
    let [time, source, _, process, _] = std::array::from_fn(|_| {
        let part;
        (part, rest) = word(rest);
        part
    });
    line.text = match rest.strip_prefix(b"[").and_then(|data| data.split_once_str("] ")) {
        Some((_, message)) => message,
        // Heroku's drains leave the structured data out.
        None => rest.strip_prefix(b"- ").unwrap_or(rest),
    };
    (line.time, line.source, line.program) = (time, source, process);
}
