//! What moves with what, under the noise. `docs/series.md` gives the method.
//!
//! [`Overview::new`] looks at a whole grid once; pairs and rankings are then asked of it.

mod arithmetic;
mod groups;
mod index;
mod link;
mod listing;
mod matrix;
mod overview;
mod pair;
mod portrait;
mod routine;
mod shifted;
mod sketch;
mod telling;
mod track;

pub use index::Index;
pub use listing::{CorrelateOptions, Correlations};
pub use overview::{Group, LeftOut, Overview, Twin};
pub use pair::{Pair, PairOptions, Relation};
pub use portrait::{reason_to_leave_out, trend_in_units};
pub use track::Track;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// One is a copy of the other, or follows from it by arithmetic.
    Twins,
    Related,
    /// They share only the daily cycle.
    DailyCycle,
    /// They share only a steady growth or decline.
    Growth,
    /// The index is strong, but series this smooth often reach it by chance.
    Unproven,
    Unrelated,
    /// A series is constant or too short, or the two hardly overlap.
    Unknown,
}

impl Verdict {
    fn of(index: f64, significant: bool, otherwise: Self) -> Self {
        match otherwise {
            Self::Twins | Self::Unknown => otherwise,
            _ if index.abs() <= link::STRONG => Self::Unrelated,
            _ if significant => Self::Related,
            _ => otherwise,
        }
    }

    pub fn is_related(self) -> bool {
        matches!(self, Self::Twins | Self::Related)
    }
}

/// What an index was taken between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// The two trends.
    Straight,
    /// One trend and a parabola in the other.
    Curved,
    /// The samples themselves.
    Samples,
}
