//! Numbers in, numbers out.

pub mod association;
pub mod blocking;
pub mod direction;
pub mod distributions;
pub mod fourier;
pub mod histogram;
pub mod line;
pub mod made;
pub mod mixture;
pub mod moments;
pub mod order;
pub mod ranking;
pub mod serial;
pub mod spikes;
pub mod subspace;
pub mod trend;
pub mod vector;
pub mod welch;
