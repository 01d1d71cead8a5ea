//! One column: its values, and what they mean.

use super::{Chunked, Codes, Dictionary, Unit};
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

/// What the analyses may do with a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Time,
    /// A number that can be analysed, or whose ranges can describe rows.
    Measure,
    /// Values that can describe rows.
    Dimension,
    Ignored,
}

/// What a column says about a request, as far as its name, its values or the format tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    /// What was asked for: a route, an operation, a statement's shape or a label.
    Kind,
    Method,
    /// How it ended: a status code, an error or a success flag.
    Outcome,
    /// Who asked: a user or a client's address. Reports can replace these with aliases.
    Person,
    /// Who answered: a host, pod, backend or file.
    Server,
    /// A part of the time, such as the hour or the weekday.
    Calendar,
    /// A duration, whole or in part. One timer never explains another.
    Timer,
    #[default]
    Other,
}

/// What an address is called in a report that must not show it, before its number.
pub const ADDRESS_ALIAS: &str = "address-";

/// Whether a client's name is an address or a subnet, or the alias of one.
pub fn is_address(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or(text);
    text.starts_with(ADDRESS_ALIAS)
        || host.parse::<IpAddr>().is_ok()
        || host.parse::<SocketAddr>().is_ok()
}

/// Dictionary-coded text.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub codes: Codes,
    pub dictionary: Arc<Dictionary>,
}

impl Text {
    pub fn get(&self, row: usize) -> &str {
        self.dictionary.get(self.codes.get(row))
    }

    /// The column with `change` applied to each distinct text. Missing stays missing.
    pub fn mapped<S: AsRef<str>>(&self, mut change: impl FnMut(&str) -> S) -> Self {
        let mut dictionary = Dictionary::default();
        let changed =
            self.dictionary.iter().skip(1).map(|text| dictionary.intern(change(text).as_ref()));
        let new_codes: Vec<u32> = std::iter::once(Dictionary::MISSING).chain(changed).collect();
        Self { codes: self.codes.mapped(&new_codes), dictionary: Arc::new(dictionary) }
    }

    /// The number of rows with each code.
    pub fn counts(&self) -> Vec<u32> {
        self.codes.counts(self.dictionary.size())
    }
}

impl<S: AsRef<str>> FromIterator<S> for Text {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut dictionary = Dictionary::default();
        let codes = texts.into_iter().map(|text| dictionary.intern(text.as_ref())).collect();
        Self { codes, dictionary: Arc::new(dictionary) }
    }
}

#[derive(Clone, Debug)]
pub enum Values {
    Text(Text),
    /// NaN is a missing value. Durations are milliseconds.
    Numbers(Chunked<f64>),
}

impl Values {
    /// Only those of `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Text(text) => Self::Text(Text {
                codes: text.codes.take(rows),
                dictionary: text.dictionary.clone(),
            }),
            Self::Numbers(numbers) => Self::Numbers(numbers.take(rows)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub role: Role,
    pub meaning: Meaning,
    pub unit: Unit,
    /// The column that this one was computed from, as `url` is for `url.route`.
    pub derived_from: Option<String>,
    pub values: Values,
}

impl Column {
    pub fn dimension(name: impl Into<String>, meaning: Meaning, text: Text) -> Self {
        let (name, values) = (name.into(), Values::Text(text));
        Self { name, role: Role::Dimension, meaning, unit: Unit::Plain, derived_from: None, values }
    }

    pub fn measure(name: impl Into<String>, unit: Unit, numbers: Chunked<f64>) -> Self {
        let meaning = if unit.is_duration() { Meaning::Timer } else { Meaning::Other };
        Self {
            name: name.into(),
            role: Role::Measure,
            meaning,
            unit,
            derived_from: None,
            values: Values::Numbers(numbers),
        }
    }

    /// Whether its values name something by themselves, as routes do, and segments of a path do not.
    pub fn is_whole(&self) -> bool {
        self.derived_from.is_none()
            || self.name.ends_with(".route")
            || self.name.ends_with(".shape")
    }

    pub fn text(&self) -> Option<&Text> {
        match &self.values {
            Values::Text(text) => Some(text),
            Values::Numbers(_) => None,
        }
    }

    pub fn numbers(&self) -> Option<&Chunked<f64>> {
        match &self.values {
            Values::Numbers(numbers) => Some(numbers),
            Values::Text(_) => None,
        }
    }

    /// The column with only `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        self.with(self.values.take(rows))
    }

    /// The column with other values.
    pub fn with(&self, values: Values) -> Self {
        Self {
            name: self.name.clone(),
            unit: self.unit.clone(),
            derived_from: self.derived_from.clone(),
            values,
            ..*self
        }
    }
}
