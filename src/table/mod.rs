//! Typed columns of rows, and series on a time grid.

mod align;
mod aside;
mod bins;
mod calendar;
mod chunked;
mod codes;
mod column;
mod condition;
mod dictionary;
mod filter;
mod grid;
mod measured;
mod parting;
mod rows;
mod scan;
mod time;
pub mod traffic;
mod unit;
mod zones;

pub use align::{Samples, align, make_unique, usual_step};
pub use aside::Aside;
pub use bins::Bins;
pub use calendar::{calendar, derived};
pub use chunked::{CHUNK, Chunked};
pub use codes::{Codes, look_up};
pub use column::{ADDRESS_ALIAS, Column, Meaning, Role, Text, Values, is_address};
pub use condition::{Condition, Test, Where};
pub use dictionary::Dictionary;
pub use filter::{Filter, Scope, Term};
pub use grid::{Grid, Series};
pub use rows::{RowSet, Table};
pub use scan::{rows_where, translate};
pub use time::{Clock, Timestamp, round_step};
pub use unit::Unit;
pub use zones::{DOUBTFUL_ZONES, DoubtfulZone, abbreviation_offset, zone_named};
