//! Readable output of the command line.

pub mod series;
pub mod workload;
