//! Numbers in, numbers out.

pub mod distributions;
pub mod moments;
pub mod order;
