//! Readers of single cells, shared by every format: numbers, units, durations and times.

mod number;
mod spelling;
mod time;
mod unit;

pub(super) use number::{
    LARGEST, mark_shown, pack_number, plain_figure, short_decimal, suffix_scale, unpack_number,
};
pub use number::{Quantity, bound, flag, is_missing, number, quantity, whole};
pub use spelling::{Spelled, spelled};
pub use time::{Moment, TimeReader};
pub(crate) use unit::conversion;
pub use unit::{CellUnit, DurationUnit};
pub(super) use unit::{is_unit, scale_and_unit, unit_symbol};
