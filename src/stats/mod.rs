//! Numbers in, numbers out.

pub mod association;
pub mod distributions;
pub mod fourier;
pub mod line;
pub mod made;
pub mod moments;
pub mod order;
pub mod serial;
pub mod spikes;
pub mod subspace;
pub mod trend;
pub mod vector;
