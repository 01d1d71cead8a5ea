//! What we tell the operator.

pub mod words;

use crate::table::{Condition, Timestamp};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Requests that are slower than their like, or than they were.
    Slowdown,
    /// Requests that fail more than their like, or than they did.
    Failures,
    /// A relation between series that was lost, gained or shifted.
    Break,
    /// A short departure of several series from their usual pattern.
    Incident,
    /// A series that is heading for a limit.
    Forecast,
    /// A kind of request that is always slow.
    Inherent,
    /// The kinds of latency.
    Modes,
    /// Series that move together.
    Group,
}

/// What a finding is about: enough to draw its chart and to find its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Subject {
    /// The rows that meet the conditions; with none, all of them.
    Rows {
        conditions: Vec<Condition>,
    },
    Modes,
    Pair {
        a: String,
        b: String,
    },
    /// The most telling series first.
    Series {
        names: Vec<String>,
    },
    Forecast {
        series: String,
        threshold: Option<f64>,
        steps: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// A sentence that can be pasted into a ticket.
    pub text: String,
    /// The statistics behind it.
    pub why: String,
    /// From 0 to 1, comparable within a kind: for requests, the share of all time or failures at stake.
    pub importance: f64,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub subject: Subject,
}
