//! Finds what is slow, since when, and what moves with it, in request logs and metrics files.

pub mod analysis;
pub mod chart;
pub mod engine;
pub mod finding;
pub mod ingest;
mod parallel;
pub mod report;
pub mod stats;
pub mod stories;
pub mod table;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
