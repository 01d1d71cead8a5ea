//! Dimensions made from others: parts of URLs, shapes of statements, and families.

use super::columns::Kept;
use crate::ingest::fold::{self, Url};
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::table::{Column, Dictionary, Meaning, Text, derived};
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
    match Url::new(url).route().split('/').nth(depth) {
        Some("") if depth == 1 => "/".into(),
        segment => segment.unwrap_or_default().into(),
    }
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
