//! Descriptions of rows: `host = web-3 and bytes from 1 MB`.

use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged)]
pub enum Test {
    Is(String),
    OneOf(Vec<String>),
    /// At least `from`, and below `to`.
    Range {
        from: Option<f64>,
        to: Option<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Condition {
    pub column: String,
    pub test: Test,
}

impl Condition {
    pub fn is(column: impl Into<String>, value: impl Into<String>) -> Self {
        Self { column: column.into(), test: Test::Is(value.into()) }
    }
}

impl Test {
    /// The texts that pass; none for a range.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::Is(text) => std::slice::from_ref(text),
            Self::OneOf(texts) => texts,
            Self::Range { .. } => &[],
        }
    }
}

/// Conditions that all hold. Serialised as a map from column to test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Where(pub Vec<Condition>);

impl Serialize for Where {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|condition| (&condition.column, &condition.test)))
    }
}
