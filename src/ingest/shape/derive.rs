//! Dimensions made from others: parts of URLs, shapes of statements, families, and the calendar.

use super::columns::Kept;
use crate::ingest::fold::{self, Url};
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::table::{Chunked, Codes, Column, Dictionary, Meaning, Text, Timestamp};
use jiff::tz::TimeZone;
use std::sync::Arc;

/// A part's name, its meaning, and how it is got from a value.
type Part = (&'static str, Meaning, fn(&str) -> String);

const HOST: Part = ("host", Meaning::Other, |url| Url::new(url).host.into());
const URL_PARTS: [Part; 5] = [
    ("route", Meaning::Kind, |url| Url::new(url).route()),
    HOST,
    ("segment1", Meaning::Kind, |url| segment(url, 1)),
    ("segment2", Meaning::Kind, |url| segment(url, 2)),
    ("extension", Meaning::Kind, |url| Url::new(url).extension().unwrap_or_default().into()),
];
const STATEMENT_PARTS: [Part; 2] = [
    ("shape", Meaning::Kind, fold::statement_shape),
    ("verb", Meaning::Method, |sql| {
        fold::statement_shape(sql)
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default()
            .to_uppercase()
    }),
];
const FAMILY: Part = ("family", Meaning::Other, fold::agent_family);
const SUBNET: Part =
    ("subnet", Meaning::Person, |address| fold::subnet(address).unwrap_or_default());
const CLASS: Part = ("class", Meaning::Outcome, |status| match status.as_bytes() {
    [class @ b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] => format!("{}xx", char::from(*class)),
    _ => String::new(),
});

fn segment(url: &str, depth: usize) -> String {
    Url::new(url).route().split('/').nth(depth).unwrap_or_default().into()
}

fn is_referrer(kept: &Kept) -> bool {
    kept.hint == Hint::Url && Name::new(&kept.name).has("referer referrer")
}

pub fn meaning(kept: &Kept) -> Meaning {
    match kept.hint {
        Hint::Text(meaning) => meaning,
        Hint::Url | Hint::Statement => Meaning::Kind,
        _ => Meaning::Other,
    }
}

/// Why a column gives way to its parts, if it does: it holds ids or literals that they do not.
pub fn replaces(kept: &Kept, parts: &[Column]) -> Option<&'static str> {
    let has = |part: &str| parts.iter().any(|column| column.name.ends_with(part));
    match kept.hint {
        _ if is_referrer(kept) => Some("only its host is used"),
        Hint::Url if has(".route") => Some("its route is used"),
        Hint::Statement if has(".shape") => Some("its shape is used"),
        _ => None,
    }
}

/// The parts of a column that say something new: neither constant nor the same split of the rows
/// as the column itself. A route or a shape is kept wherever it hides something.
pub fn parts(kept: &Kept) -> Vec<Column> {
    let Some(source) = kept.text() else { return Vec::new() };
    let parts: &[Part] = match kept.hint {
        _ if is_referrer(kept) => &[HOST],
        Hint::Url => &URL_PARTS,
        Hint::Statement => &STATEMENT_PARTS,
        Hint::Agent => &[FAMILY],
        Hint::Text(Meaning::Outcome) => &[CLASS],
        Hint::Text(Meaning::Person)
            if source.dictionary.iter().take(50).any(|value| fold::subnet(value).is_some()) =>
        {
            &[SUBNET]
        }
        _ => &[],
    };
    let mut columns = Vec::new();
    let mut finest = source.dictionary.size() - 1;
    for &(part, meaning, get) in parts {
        let mut dictionary = Dictionary::default();
        let values = source.dictionary.iter().skip(1).map(|value| dictionary.intern(&get(value)));
        let new_codes: Vec<u32> = std::iter::once(Dictionary::MISSING).chain(values).collect();
        let distinct =
            dictionary.size() - 1 + usize::from(new_codes[1..].contains(&Dictionary::MISSING));
        let is_folding = matches!(part, "route" | "shape");
        let says_more = if is_folding {
            !dictionary.iter().eq(source.dictionary.iter())
        } else {
            // A URL's host and a user agent's family are worth having for their short names.
            distinct > 1 && (distinct < finest || matches!(part, "host" | "family"))
        };
        if is_folding {
            finest = distinct;
        }
        if says_more {
            let text =
                Text { codes: source.codes.mapped(&new_codes), dictionary: Arc::new(dictionary) };
            columns.push(derived(&kept.name, part, meaning, text));
        }
    }
    columns
}

fn derived(source: &str, part: &str, meaning: Meaning, text: Text) -> Column {
    Column {
        derived_from: Some(source.into()),
        ..Column::dimension(format!("{source}.{part}"), meaning, text)
    }
}

/// The hour, weekday, day and month of times that are in order, where they vary.
pub fn calendar(times: &Chunked<Timestamp>, zone: &TimeZone) -> Vec<Column> {
    // Every zone's hours begin on a quarter of an hour of UTC.
    const QUARTER: i64 = 15 * Timestamp::MINUTE;
    let mut runs = Vec::new();
    let mut row = 0;
    while row < times.len() {
        let time = times.get(row);
        row = times
            .partition_point(|other| other.0.div_euclid(QUARTER) <= time.0.div_euclid(QUARTER));
        runs.push((zone.to_datetime(time.instant()), row));
    }
    let days = runs.chunk_by(|one, next| one.0.date() == next.0.date()).count();
    let parts = [("hour", "%-H"), ("weekday", "%A"), ("day", "%-d"), ("month", "%B")];
    let columns = parts.into_iter().filter(|(part, _)| *part != "day" || days > 7).filter_map(
        |(part, pattern)| {
            let mut dictionary = Dictionary::default();
            let run_codes: Vec<u32> = runs
                .iter()
                .map(|(time, _)| dictionary.intern(&time.strftime(pattern).to_string()))
                .collect();
            if dictionary.size() <= 2 {
                return None;
            }
            let mut codes = Codes::default();
            for (&code, &(_, end)) in run_codes.iter().zip(&runs) {
                while codes.len() < end {
                    codes.extend_from_slice(&[code; 256][..(end - codes.len()).min(256)]);
                }
            }
            Some(derived(
                "time",
                part,
                Meaning::Calendar,
                Text { codes, dictionary: Arc::new(dictionary) },
            ))
        },
    );
    columns.collect()
}
