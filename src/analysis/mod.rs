//! The analyses. Each takes a table or a grid with its options, and gives a result and findings.
pub mod acf;
pub mod breaks;
pub mod contrast;
pub mod correlation;
pub mod forecast;
pub mod incidents;
pub mod shifts;
mod timeline;

pub mod modes;
pub mod subsets;
mod weekend;
pub mod workload;
