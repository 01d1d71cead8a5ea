//! Questions about rows.
