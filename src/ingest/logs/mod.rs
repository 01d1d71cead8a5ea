//! Request logs.

use super::ReadError;
use super::format::{Head, Recognized};

/// A parser for the user's own format or for a known one. Asked before CSV is tried.
pub fn recognize(_head: &Head) -> Result<Recognized, ReadError> {
    Ok(None)
}

/// A parser for free text with a time and a duration in it. Asked when all else has failed.
pub fn last_resort(_head: &Head) -> Recognized {
    None
}
