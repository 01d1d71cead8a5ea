//! Questions about series.
