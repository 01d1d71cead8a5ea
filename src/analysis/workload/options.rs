//! What the operator can choose, for modes and subsets alike.

use crate::table::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct WorkloadOptions {
    /// The numeric column to analyse [default: the duration]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub measure: Option<String>,
    /// Analyse the number of requests per period instead
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERIOD", conflicts_with = "measure"))]
    pub per: Option<Period>,
    /// How to find modes and subsets
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub method: WorkloadMethod,
    /// The columns that say what kind of request a row is, or "none" [default: worked out from the data]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMNS", value_delimiter = ','))]
    pub kind_columns: Vec<String>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub paper: PaperOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum WorkloadMethod {
    /// Valleys on a log scale, and like-for-like subsets
    #[default]
    Default,
    /// Gaussian mixtures and t-tests on raw values, as Sadaphal and Natu describe
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Period {
    Second,
    Minute,
    Hour,
    Day,
}

impl Period {
    pub(super) fn name_and_length(self) -> (&'static str, i64) {
        match self {
            Self::Second => ("second", Timestamp::SECOND),
            Self::Minute => ("minute", Timestamp::MINUTE),
            Self::Hour => ("hour", Timestamp::HOUR),
            Self::Day => ("day", Timestamp::DAY),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum DescriptorMethod {
    /// The columns whose commonest values cover most of each mode
    Score,
    /// The columns that would make the best root of a classification tree
    Cart,
}

/// The paper names these thresholds but gives a value only for the significance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "With --method paper"))]
#[serde(default)]
pub struct PaperOptions {
    /// Modes: how the describing columns are chosen
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t = PAPER.descriptors))]
    pub descriptors: DescriptorMethod,
    /// Modes: how many columns describe them
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.dimensions))]
    pub dimensions: usize,
    /// Subsets: the p-value below which one is reported
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", default_value_t = PAPER.significance))]
    pub significance: f64,
    /// Subsets: the fewest rows in one (Ms)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.min_size))]
    pub min_size: usize,
    /// Subsets: do not extend one that leans the other way at this p-value; 0 is off (Mg)
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", default_value_t = PAPER.goodness))]
    pub goodness: f64,
    /// Subsets: do not join two that differ at this p-value; 0 is off (Mp)
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", default_value_t = PAPER.prediction))]
    pub prediction: f64,
    /// Subsets: how many are kept at each level (b)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.beam))]
    pub beam: usize,
    /// Subsets: the most conditions in one
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.depth))]
    pub depth: usize,
    /// Subsets: search this many samples and keep what most of them find; 0 searches all rows
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.samples))]
    pub samples: usize,
    /// Subsets: the rows in each sample
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = PAPER.sample_rows))]
    pub sample_rows: usize,
}

const PAPER: PaperOptions = PaperOptions {
    descriptors: DescriptorMethod::Score,
    dimensions: 3,
    significance: 0.05,
    min_size: 30,
    goodness: 0.05,
    prediction: 0.05,
    beam: 50,
    depth: 3,
    samples: 0,
    sample_rows: 50_000,
};

impl Default for PaperOptions {
    fn default() -> Self {
        PAPER
    }
}

impl PaperOptions {
    pub(in crate::analysis) fn checked(&self) -> Result<&Self, WorkloadError> {
        let chances = [
            ("significance", self.significance),
            ("goodness", self.goodness),
            ("prediction", self.prediction),
        ];
        let counts = [
            ("dimensions", self.dimensions, 20),
            ("beam", self.beam, 1000),
            ("depth", self.depth, 6),
            ("samples", self.samples.max(1), 100),
            ("sample-rows", self.sample_rows, 100_000_000),
        ];
        if let Some((name, _)) = chances.into_iter().find(|(_, p)| !(0.0..=1.0).contains(p)) {
            return Err(WorkloadError::OutOfRange { name, least: 0, most: 1 });
        }
        match counts.into_iter().find(|(_, count, most)| !(1..=*most).contains(count)) {
            Some((name, _, most)) => Err(WorkloadError::OutOfRange { name, least: 1, most }),
            None => Ok(self),
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WorkloadError {
    #[error("there is no {wanted} column named \"{name}\"; {choices}")]
    NoSuchColumn { name: String, wanted: &'static str, choices: String },
    #[error("the rows have no times, so they cannot be counted per period or cut at a time")]
    NoTimes,
    #[error("the log spans too many {0}s to count each one; choose a longer period")]
    TooManyPeriods(&'static str),
    #[error("{name} must be from {least} to {most}")]
    OutOfRange { name: &'static str, least: usize, most: usize },
    #[error("there are no rows {0}, so there is nothing to compare")]
    EmptySide(&'static str),
    #[error(
        "the two sides share no measure; check that both have a duration, or name a numeric column that both have"
    )]
    NothingShared,
}

impl WorkloadError {
    pub(super) fn no_such_column(name: &str, wanted: &'static str, others: &[&str]) -> Self {
        let choices = match others {
            [] => "the table has none".into(),
            _ => format!("the table has {}", crate::finding::words::list(others, 12)),
        };
        Self::NoSuchColumn { name: name.into(), wanted, choices }
    }
}
