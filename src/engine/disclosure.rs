//! What an export may reveal. The data are scrubbed before they are analysed for it, so nothing slips through.

use super::Engine;
use super::loaded::Loaded;
use super::selection::Selection;
use super::sources::Log;
use crate::table::{
    ADDRESS_ALIAS, Column, Grid, Meaning, Role, Scope, Table, Test, Values, is_address,
};
use regex::{Captures, Regex};
use serde::Deserialize;
use std::collections::HashMap;
use std::net::Ipv6Addr;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(
    feature = "cli",
    derive(clap::Args),
    command(next_help_heading = "What the output reveals")
)]
#[serde(default)]
pub struct Disclosure {
    /// Replace users, e-mail addresses and IP addresses with aliases, the same for the same files
    #[cfg_attr(feature = "cli", arg(long))]
    pub aliases: bool,
    /// Put the slowest rows of each finding in the report
    #[cfg_attr(feature = "cli", arg(long))]
    pub with_rows: bool,
    /// Keep the values in query strings
    #[cfg_attr(feature = "cli", arg(long))]
    pub with_query_strings: bool,
}

/// Bounds the search for an address in one run of words.
const MOST_COLONS: usize = 16;

static QUERY_VALUE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"([?&][^\s=&?]+=)[^\s&]+").ok());
static ADDRESS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b").ok()
});
static WORDS_WITH_COLONS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)[[:alnum:]]*(?::[[:alnum:]]*){2,}").ok());

/// The IPv6 address among words that are joined by colons, as in `client:2001:db8::1`.
fn ipv6_within(text: &str) -> Option<Range<usize>> {
    let colons = || text.match_indices(':').map(|(at, _)| at).take(MOST_COLONS);
    let starts = std::iter::once(0).chain(colons().map(|at| at + 1));
    let ends = [Some(text.len()), text.rfind(':')].into_iter().flatten();
    let mut parts = starts.flat_map(|start| ends.clone().map(move |end| start..end));
    // `Cache::add` would be an address too, but for having no digit.
    parts.find(|part| {
        text.get(part.clone()).is_some_and(|part| {
            part.contains(|one: char| one.is_ascii_digit()) && part.parse::<Ipv6Addr>().is_ok()
        })
    })
}

struct Scrubber {
    disclosure: Disclosure,
    /// Numbered in order of first sight: a hash of an address could be reversed by trying them all.
    aliases: HashMap<String, String>,
}

impl Scrubber {
    fn alias(&mut self, prefix: &str, text: &str) -> String {
        let number = self.aliases.len() + 1;
        self.aliases.entry(text.into()).or_insert_with(|| format!("{prefix}{number}")).clone()
    }

    fn text(&mut self, text: &str, meaning: Meaning) -> String {
        let mut scrubbed = text.to_string();
        if let Some(values) = QUERY_VALUE.as_ref().filter(|_| !self.disclosure.with_query_strings) {
            scrubbed = values.replace_all(text, "$1…").into();
        }
        let patterns = ADDRESS.as_ref().zip(WORDS_WITH_COLONS.as_ref());
        let Some((addresses, colons)) = patterns.filter(|_| self.disclosure.aliases) else {
            return scrubbed;
        };
        if meaning == Meaning::Person {
            return self.alias(if is_address(text) { ADDRESS_ALIAS } else { "user-" }, text);
        }
        let scrubbed = addresses
            .replace_all(&scrubbed, |found: &Captures| self.alias(ADDRESS_ALIAS, &found[0]));
        let alias = |found: &Captures| {
            let mut words = found[0].to_string();
            if let Some(part) = ipv6_within(&words) {
                words.replace_range(part.clone(), &self.alias(ADDRESS_ALIAS, &found[0][part]));
            }
            words
        };
        colons.replace_all(&scrubbed, alias).into()
    }

    fn table(&mut self, table: &Table) -> Table {
        // Ignored columns hold ids and bare query strings, and could only show among a report's rows.
        let keeps_ignored = self.disclosure.with_query_strings && !self.disclosure.aliases;
        let mut table = table.clone();
        for Column { values, meaning, role, .. } in &mut table.columns {
            if let Values::Text(text) = values {
                let hidden = *role == Role::Ignored && !keeps_ignored;
                *text = text
                    .mapped(|value| if hidden { "…".into() } else { self.text(value, *meaning) });
            }
        }
        table
    }

    fn grid(&mut self, grid: &Grid) -> Grid {
        let mut grid = grid.clone();
        grid.series
            .iter_mut()
            .for_each(|series| series.name = self.text(&series.name, Meaning::Other));
        grid
    }
}

impl Engine {
    /// The present selection with no more in it than may be revealed, or `None` where that is all of it.
    pub fn disclosed(&self, disclosure: Disclosure) -> Option<Self> {
        let Selection { data: Loaded { logs, grids }, scope, clock, .. } = &self.selection;
        let columns = logs
            .iter()
            .flat_map(|log| &log.table.columns)
            .filter(|column| column.role != Role::Ignored);
        let typed = scope
            .filter
            .terms
            .iter()
            .flat_map(|term| term.condition.test.texts())
            .map(String::as_str);
        let values = columns.filter_map(Column::text).flat_map(|text| text.dictionary.iter());
        let mut texts = values
            .chain(typed)
            .chain(grids.iter().flat_map(|grid| &grid.series).map(|series| series.name.as_str()));
        let leaks = !disclosure.with_query_strings
            && texts.any(|text| QUERY_VALUE.as_ref().is_some_and(|values| values.is_match(text)));
        if self.scrubbed || !(leaks || disclosure.aliases || disclosure.with_rows) {
            return None;
        }

        let mut scrubber = Scrubber { disclosure, aliases: HashMap::new() };
        let mut log = |log: &Log| {
            Log::new(
                scrubber.text(&log.label, Meaning::Other),
                log.receipt,
                log.requests,
                scrubber.table(&log.table),
            )
        };
        let logs: Vec<Arc<Log>> = logs.iter().map(|one| Arc::new(log(one))).collect();
        let grids = grids.iter().map(|grid| Arc::new(scrubber.grid(grid))).collect();
        let mut receipts = self.receipts.clone();
        for receipt in &mut receipts {
            let names = receipt
                .files
                .iter_mut()
                .chain(&mut receipt.notes)
                .chain(receipt.series.iter_mut().map(|series| &mut series.name));
            names.for_each(|name| *name = scrubber.text(name, Meaning::Other));
        }
        let mut scope = scope.clone();
        for term in &mut scope.filter.terms {
            let column = logs.iter().find_map(|log| log.table.column(&term.condition.column));
            let meaning = column.map_or(Meaning::Other, |column| column.meaning);
            match &mut term.condition.test {
                Test::Is(text) => *text = scrubber.text(text, meaning),
                Test::OneOf(texts) => {
                    texts.iter_mut().for_each(|text| *text = scrubber.text(text, meaning))
                }
                Test::Range { .. } => {}
            }
        }
        let mut loaded = Loaded { logs, grids };
        // The rows are filtered already; the scope is kept only to be told.
        let selection = Selection::new(loaded.narrow(&Scope::default()), scope, clock.zone.clone());
        Some(Self { receipts, loaded, selection, wider: Vec::new(), scrubbed: true })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_has_one_alias_wherever_it_stands() {
        let mut scrubber = Scrubber {
            disclosure: Disclosure { aliases: true, ..Disclosure::default() },
            aliases: HashMap::new(),
        };
        assert_eq!(scrubber.text("192.0.2.7", Meaning::Person), "address-1");
        assert_eq!(scrubber.text("u17", Meaning::Person), "user-2");
        assert_eq!(
            scrubber.text("192.0.2.7:80 via 2001:db8::1 at 12:30:45", Meaning::Server),
            "address-1:80 via address-3 at 12:30:45"
        );
        assert_eq!(
            scrubber.text("client:2001:db8::1 [::1]:80", Meaning::Other),
            "client:address-3 [address-4]:80"
        );
        for name in ["AWS::Lambda::Function", "Cache::add", "AWS::EC2::Instance", "Ec2::Add"] {
            assert_eq!(scrubber.text(&format!("my{name}"), Meaning::Other), format!("my{name}"));
        }
        assert_eq!(scrubber.text("/a?token=secret&b=2", Meaning::Kind), "/a?token=…&b=…");
    }
}
