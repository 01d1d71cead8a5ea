//! Readable output of the command line.

pub mod findings;
pub mod receipt;
pub mod series;
pub mod workload;
