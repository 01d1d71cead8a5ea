//! Results as text for a terminal, and as files to take away.

pub mod text;
