//! Formats that only ever hold metrics.

use super::format::{Head, Recognized};

pub fn recognize(_head: &Head) -> Recognized {
    None
}
