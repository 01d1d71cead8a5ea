//! What a number counts.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Plain,
    Millis,
    /// Milliseconds if the reader's guess at the file's unit is right. Always shown with a question mark.
    GuessedMillis,
    Bytes,
    /// From 0 to 100.
    Percent,
    /// As the file spells it.
    Named(String),
}

impl Unit {
    pub fn is_duration(&self) -> bool {
        matches!(self, Self::Millis | Self::GuessedMillis)
    }
}
