//! InfluxDB's line protocol, as Telegraf writes it: `cpu,host=a idle=90.5,cores=8i 1773824400000000000`.

use super::words::Cutter;
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::TableKind;
use crate::ingest::cells::{TimeReader, number};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::search::next_byte;
use crate::ingest::sink::{FieldId, Hint, Sheet, SheetId, Sink, Span};
use foldhash::HashMap;
use std::ops::Range;

/// More than any collector writes: a file with more is something else.
const MOST_MEASUREMENTS: usize = 2000;

/// The place of the next `mark` that no backslash escapes.
#[inline]
fn unescaped(mark: u8, text: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = next_byte(mark, text, from)?;
        if at == 0 || text[at - 1] != b'\\' {
            return Some(at);
        }
        from = at + 1;
    }
}

/// Where a field's key and its value lie.
type Pair = (Range<usize>, Range<usize>);

/// Finds a line's fields, and gives the end of its measurement and tags and the start of its time.
fn cut(line: &[u8], pairs: &mut Vec<Pair>) -> Option<(usize, usize)> {
    let (tags_end, fields_end) = (unescaped(b' ', line, 0)?, memchr::memrchr(b' ', line)?);
    let (fields, mut at) = (&line[..fields_end], tags_end + 1);
    pairs.clear();
    while at < fields_end {
        let equals = unescaped(b'=', fields, at)?;
        let is_quoted = fields.get(equals + 1) == Some(&b'"');
        let from = if is_quoted { unescaped(b'"', fields, equals + 2)? } else { equals };
        let end = next_byte(b',', fields, from).unwrap_or(fields_end);
        pairs.push((at..equals, equals + 1..end));
        at = end + 1;
    }
    let has_time = line[fields_end + 1..].first().is_some_and(u8::is_ascii_digit);
    (has_time && !pairs.is_empty()).then_some((tags_end, fields_end + 1))
}

fn is_point(line: &str) -> bool {
    let (line, mut pairs) = (line.trim_ascii().as_bytes(), Vec::new());
    let is_value = |(_, value): &Pair| match &line[value.clone()] {
        [b'"', .., b'"'] | [b't' | b'T' | b'f' | b'F'] | b"true" | b"false" => true,
        [figure @ .., b'i' | b'u'] | figure => number(figure).is_some(),
    };
    cut(line, &mut pairs).is_some_and(|(_, time)| {
        number(&line[time..]).is_some_and(|count| count > 1e8)
            && TimeReader::default().read(&line[time..]).is_some()
            && pairs.iter().all(is_value)
    })
}

/// The comments and the statement with which an export starts.
fn is_preamble(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("CREATE DATABASE ")
}

pub fn recognize(head: &Head) -> Recognized {
    let lines: Vec<&str> = first_lines(head, 40).filter(|line| !is_preamble(line)).collect();
    let points = lines.iter().filter(|line| is_point(line)).count();
    (points > 1 && points * 10 >= lines.len() * 8).then(|| by_line(Points::default()))
}

#[derive(Default)]
struct Points {
    measurements: HashMap<Vec<u8>, Measurement>,
    pairs: Vec<Pair>,
}

struct Measurement {
    sheet: SheetId,
    time: FieldId,
    tags: FieldId,
    /// The keys of the last line, in its order, which the next is likely to share.
    keys: Vec<(Vec<u8>, FieldId)>,
}

impl Measurement {
    fn new(sink: &mut Sink) -> Self {
        let sheet = sink.open("InfluxDB line protocol", Some(TableKind::Metrics));
        let [time, tags] = [("_time", Hint::Time), ("_series", Hint::Key)]
            .map(|(name, hint)| sink.sheet(sheet).field(name, hint));
        Self { sheet, time, tags, keys: Vec::new() }
    }

    #[inline]
    fn field(&mut self, at: usize, key: &[u8], is_text: bool, sheet: &mut Sheet) -> FieldId {
        if self.keys.get(at).is_none_or(|(known, _)| known != key) {
            let name = String::from_utf8_lossy(key).replace('\\', "");
            let field = sheet.field(&name, if is_text { Hint::Ignored } else { Hint::Number });
            self.keys.truncate(at);
            self.keys.push((key.into(), field));
        }
        self.keys[at].1
    }
}

impl LineFormat for Points {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        _: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if is_preamble(text) {
            return Ok(());
        }
        let line = text.trim_ascii().as_bytes();
        let (tags_end, time) =
            cut(line, &mut self.pairs).ok_or(Unread::Faulty("not a name, fields and a time"))?;
        let name = &line[..unescaped(b',', &line[..tags_end], 0).unwrap_or(tags_end)];
        if !self.measurements.contains_key(name) && self.measurements.len() < MOST_MEASUREMENTS {
            self.measurements.insert(name.into(), Measurement::new(sink));
        }
        let known =
            self.measurements.get_mut(name).ok_or(Unread::Faulty("too many measurements"))?;
        let sheet = sink.sheet(known.sheet);
        let base = sheet.store(line).start;
        let span =
            |start: usize, end: usize| Span { start: base + start as u32, end: base + end as u32 };
        sheet.set_stored(known.time, span(time, line.len()));
        sheet.set_stored(known.tags, span(0, tags_end));
        for (at, (key, value)) in self.pairs.iter().enumerate() {
            let cell = &line[value.clone()];
            let field = known.field(at, &line[key.clone()], cell.starts_with(b"\""), sheet);
            match cell {
                [b't' | b'T', ..] => sheet.set(field, b"1"),
                [b'f' | b'F', ..] => sheet.set(field, b"0"),
                [.., b'i' | b'u'] => sheet.set_stored(field, span(value.start, value.end - 1)),
                _ => sheet.set_stored(field, span(value.start, value.end)),
            }
        }
        sheet.commit(number);
        Ok(())
    }
}
