//! What the user can say about files where the reader's own reading is wrong.

use super::{DurationUnit, TableKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Reading"))]
#[serde(default)]
pub struct ReadOptions {
    /// The zone of times that name none, such as Europe/Berlin or +02:00 [default: UTC]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ZONE", allow_hyphen_values = true))]
    pub timezone: Option<String>,
    /// The same for one file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE=ZONE"))]
    pub file_timezone: Vec<String>,
    /// The column that holds each row's time
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub time_column: Option<String>,
    /// How to read a date such as 01/02/2026
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
    /// The first day of a file whose times lack the year or the date
    #[cfg_attr(feature = "cli", arg(long, value_name = "YYYY-MM-DD"))]
    pub start_date: Option<String>,
    /// The column that holds each request's total duration
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub duration_column: Option<String>,
    /// The unit in which the duration is written
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT"))]
    pub duration_unit: Option<DurationUnit>,
    /// How to read a number such as 1,234
    #[cfg_attr(feature = "cli", arg(long, value_name = "MARK"))]
    pub decimal_mark: Option<DecimalMark>,
    /// Whether each row is a request or a sample of metrics
    #[cfg_attr(feature = "cli", arg(long))]
    pub kind: Option<TableKind>,
    /// Read a column as numbers
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub as_measure: Vec<String>,
    /// Read a column as text that describes rows
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub as_dimension: Vec<String>,
    /// Leave a column out
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub ignore: Vec<String>,
    /// The unit in which a column is written, such as db_time=us
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN=UNIT"))]
    pub unit: Vec<String>,
    /// An nginx log_format, an Apache LogFormat, or a regular expression with named groups
    #[cfg_attr(feature = "cli", arg(long, value_name = "FORMAT"))]
    pub log_format: Option<String>,
    /// Past this many requests keep a weighted sample [default: what fits in --max-memory]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ROWS"))]
    pub max_rows: Option<u32>,
    /// The memory for columns: past it requests are sampled, and metrics refused at half as much
    /// again [default: 800]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MB"))]
    pub max_memory: Option<u32>,
}
