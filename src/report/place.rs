//! Where in the results the operator is: a view, and its settings. What is left unset, the engine chooses.

use super::sql::Dialect;
use crate::analysis::correlation::Index;
use crate::analysis::workload::{PaperOptions, WorkloadMethod};
use crate::table::{Condition, Term, Timestamp};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum Place {
    Findings(FindingsPlace),
    Subsets(WorkloadPlace),
    Modes(WorkloadPlace),
    Correlation(CorrelationPlace),
    Forecast(ForecastPlace),
    Compare(ComparePlace),
    Rows(RowQuery),
    Files(FilesPlace),
}

impl Default for Place {
    fn default() -> Self {
        Self::Findings(FindingsPlace::default())
    }
}

/// Declares the settings of a view, each of which may be left out.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident $fields:tt)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(default)]
        pub struct $name $fields
    )*};
}

settings! {
    FindingsPlace {
        pub brush: Option<Brush>,
        /// The sentence of an incident to show close up.
        pub incident: Option<String>,
    }

    /// What was dragged over: a range of times or rows, and on a heatmap a range of values too.
    Brush {
        pub across: (f64, f64),
        pub values: Option<(f64, f64)>,
        pub measure: Option<String>,
    }

    WorkloadPlace {
        /// Which log, where there are several.
        pub source: Option<String>,
        pub measure: Option<String>,
        pub method: WorkloadMethod,
        pub kinds: Option<Vec<String>>,
        /// The subset or mode on show.
        pub item: Option<usize>,
        /// Where the histogram was clicked.
        pub at: Option<(f64, f64)>,
        #[serde(flatten)]
        pub paper: PaperOptions,
    }

    CorrelationPlace {
        pub a: Option<String>,
        pub b: Option<String>,
        pub index: Index,
        pub window: Option<usize>,
        pub search: Option<String>,
        /// For a close-up of the matrix, where its two runs of series begin.
        pub part: Option<[usize; 2]>,
        /// Where the matrix was clicked.
        pub at: Option<(f64, f64)>,
    }

    ForecastPlace {
        pub series: Option<String>,
        pub lags: Option<usize>,
        pub steps: Option<usize>,
        pub threshold: Option<f64>,
        pub method: WorkloadMethod,
    }

    /// Each side is a log's name, or a filter as it is typed.
    ComparePlace {
        pub source: Option<String>,
        pub before: Option<String>,
        pub after: Option<String>,
        /// The zone that was shown when the sides were written.
        pub zone: Option<String>,
    }

    RowQuery {
        pub source: Option<String>,
        /// For metrics, the series to list.
        pub series: Vec<String>,
        pub conditions: Vec<Condition>,
        /// What the operator typed for one side of a comparison.
        pub terms: Vec<Term>,
        pub from: Option<Timestamp>,
        pub to: Option<Timestamp>,
        /// The numeric column whose highest values come first. Without one, rows are in time order.
        pub highest: Option<String>,
        /// Leaves out the rows whose value in this column does not count, as the analyses do.
        pub measured: Option<String>,
        /// Leaves out the rows that any of these finds by its conditions and times.
        pub except: Vec<RowQuery>,
    }

    FilesPlace {
        pub engine: Dialect,
        pub table: Option<String>,
    }
}
