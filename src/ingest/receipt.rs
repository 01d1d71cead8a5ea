//! What was read and how, so that the user can check it and correct it.

use super::{DurationUnit, ReadOptions};
use crate::table::{Role, Timestamp, Unit};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum TableKind {
    #[default]
    Requests,
    Metrics,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Receipt {
    pub files: Vec<String>,
    pub format: String,
    pub kind: TableKind,
    /// Records; for metrics, distinct times.
    pub rows: u64,
    /// In a summary or a sample, the number of requests that the rows stand for.
    pub stands_for: Option<f64>,
    /// The number of lines that gave no record.
    pub skipped: u64,
    pub first_time: Option<Timestamp>,
    pub last_time: Option<Timestamp>,
    pub duration: Option<DurationReceipt>,
    pub series: Vec<SeriesReceipt>,
    /// The files' own columns, in their order.
    pub columns: Vec<ColumnReceipt>,
    pub skipped_lines: Vec<SkippedLines>,
    pub notes: Vec<String>,
    pub questions: Vec<Question>,
}

impl Receipt {
    pub const NO_ZONE: &str =
        "The times name no known zone and were taken as UTC; --timezone sets another.";
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DurationReceipt {
    pub column: String,
    pub count: u64,
    pub sum_ms: f64,
    /// The unit in which the file writes it.
    pub unit: DurationUnit,
    /// Whether that unit is an open question.
    pub guessed: bool,
}

/// A series as written, before any resampling or turning of counters into rates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SeriesReceipt {
    pub name: String,
    pub unit: Unit,
    pub count: u64,
    pub mean: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    Time,
    Number,
    Text,
    Empty,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnReceipt {
    /// Its name in the table and in options.
    pub name: String,
    /// Its name as the file spells it; none where the reader had to name it.
    pub original_name: Option<String>,
    pub role: Role,
    #[serde(rename = "type")]
    pub holds: ColumnType,
    /// The unit in which the file writes it, with a question mark if that is a guess.
    pub unit: Option<String>,
    /// Why it is ignored.
    pub reason: Option<String>,
}

impl ColumnReceipt {
    pub const NO_VALUES: &str = "no values";
    pub const ONE_VALUE: &str = "the same in every row";

    /// Whether the file names it, and it is ignored only for being empty.
    pub fn awaits_values(&self) -> bool {
        self.original_name.is_some() && self.reason.as_deref() == Some(Self::NO_VALUES)
    }
}

/// The lines of one file that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SkippedLines {
    pub file: String,
    pub reason: String,
    pub count: u64,
    /// The numbers of the first few.
    pub lines: Vec<u64>,
    /// How the first one begins.
    pub sample: String,
}

/// Something that the files leave open. Reading went on with the `chosen` answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Question {
    pub text: String,
    /// The flag that settles it, with its values: `--date-order day-first|month-first`.
    pub flag: String,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Answer {
    pub label: String,
    pub chosen: bool,
    /// The complete options with which to read the files again.
    pub options: ReadOptions,
}
