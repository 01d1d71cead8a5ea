//! Instants, and how they are shown.

use jiff::{civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// Milliseconds since 1970 in UTC. Serialised as ISO 8601 with `Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub const SECOND: i64 = 1000;
    pub const MINUTE: i64 = 60 * Self::SECOND;
    pub const HOUR: i64 = 60 * Self::MINUTE;
    pub const DAY: i64 = 24 * Self::HOUR;

    pub fn instant(self) -> jiff::Timestamp {
        let nearest = if self.0 < 0 { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        jiff::Timestamp::from_millisecond(self.0).unwrap_or(nearest)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.*}", if self.0 % Self::SECOND == 0 { 0 } else { 3 }, self.instant())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let instant: jiff::Timestamp =
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?;
        Ok(Self(instant.as_millisecond()))
    }
}

/// Says times in the reader's zone, with no more detail than the span of the data needs.
#[derive(Clone, Debug)]
pub struct Clock {
    pub zone: TimeZone,
    pattern: &'static str,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(TimeZone::UTC, None)
    }
}

impl Clock {
    pub fn new(zone: TimeZone, span: Option<(Timestamp, Timestamp)>) -> Self {
        let pattern = span.map_or("%Y-%m-%d %H:%M", |(first, last)| {
            let same_day =
                zone.to_datetime(first.instant()).date() == zone.to_datetime(last.instant()).date();
            match (last.0 - first.0, same_day) {
                (..=3_600_000, _) => "%H:%M:%S",
                (_, true) => "%H:%M",
                (length, false) if length < 300 * Timestamp::DAY => "%b %-d %H:%M",
                _ => "%Y-%m-%d %H:%M",
            }
        });
        Self { zone, pattern }
    }

    pub fn civil(&self, time: Timestamp) -> DateTime {
        self.zone.to_datetime(time.instant())
    }

    pub fn say_exactly(&self, time: Timestamp) -> String {
        let pattern = if time.0 % Timestamp::SECOND == 0 { "%F %T" } else { "%F %T%.3f" };
        self.civil(time).strftime(pattern).to_string()
    }

    pub fn say(&self, time: Timestamp) -> String {
        self.civil(time).strftime(self.pattern).to_string()
    }
}

/// The shortest round length of time, in milliseconds, that is at least `least`.
pub fn round_step(least: f64) -> i64 {
    let scales: [(i64, &[i64]); 5] = [
        (1, &[1, 2, 5, 10, 20, 50, 100, 200, 500]),
        (Timestamp::SECOND, &[1, 2, 5, 10, 15, 30]),
        (Timestamp::MINUTE, &[1, 2, 5, 10, 15, 30]),
        (Timestamp::HOUR, &[1, 2, 3, 6, 12]),
        (Timestamp::DAY, &[1, 2, 3, 5, 7, 14, 30]),
    ];
    let mut steps =
        scales.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit));
    let whole_days =
        || ((least / Timestamp::DAY as f64).ceil() as i64).saturating_mul(Timestamp::DAY);
    steps.find(|&step| step as f64 >= least).unwrap_or_else(whole_days)
}
