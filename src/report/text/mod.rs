//! Readable output of the command line.

pub mod receipt;
pub mod findings;
pub mod series;
pub mod workload;
