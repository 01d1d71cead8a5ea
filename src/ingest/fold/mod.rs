//! Texts with what is particular to one request folded away.

mod client;
mod statement;
mod url;

pub use client::{agent_family, subnet};
pub use statement::statement_shape;
pub use url::{Url, without_query};
