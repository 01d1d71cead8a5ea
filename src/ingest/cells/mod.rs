//! Readers of single cells, shared by every format: numbers, units, durations and times.

mod number;
mod spelling;
mod time;
mod unit;

pub use number::{Quantity, flag, is_missing, number, quantity, whole};
pub(super) use number::{mark_shown, pack_number, short_decimal, unpack_number};
pub use spelling::{Spelled, spelled};
pub use time::{Moment, TimeReader, zone_named};
pub(super) use unit::conversion;
pub use unit::{CellUnit, DurationUnit};
