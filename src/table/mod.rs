//! Typed columns of rows, and series on a time grid.

mod chunked;
mod codes;
mod column;
mod condition;
mod dictionary;
mod grid;
mod rows;
mod time;
mod unit;

pub use chunked::{CHUNK, Chunked};
pub use codes::Codes;
pub use column::{Column, Meaning, Role, Text, Values};
pub use condition::{Condition, Test, Where};
pub use dictionary::Dictionary;
pub use grid::{Grid, Series};
pub use rows::{RowSet, Table};
pub use time::{Clock, Timestamp};
pub use unit::Unit;
