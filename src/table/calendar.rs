//! Dimensions that are computed from another column, and those computed from the time.

use super::{Chunked, Codes, Column, Dictionary, Meaning, Table, Text, Timestamp, make_unique};
use jiff::tz::TimeZone;
use std::sync::Arc;

/// A dimension named `source.part`.
pub fn derived(source: &str, part: &str, meaning: Meaning, text: Text) -> Column {
    Column {
        derived_from: Some(source.into()),
        ..Column::dimension(format!("{source}.{part}"), meaning, text)
    }
}

impl Table {
    /// Gives it the parts of the time in `zone`, in place of any that it had.
    pub fn set_calendar(&mut self, zone: &TimeZone) {
        self.columns
            .retain(|column| column.meaning != Meaning::Calendar || column.derived_from.is_none());
        self.columns.extend(self.times.iter().flat_map(|times| calendar(times, zone)));
        make_unique(self.columns.iter_mut().map(|column| &mut column.name));
    }
}

/// The hour, weekday, day and month of times that are in order, where they vary.
pub fn calendar(times: &Chunked<Timestamp>, zone: &TimeZone) -> Vec<Column> {
    // Every zone's hours begin on a quarter of an hour of UTC.
    const QUARTER: i64 = 15 * Timestamp::MINUTE;
    let mut runs = Vec::new();
    let mut row = 0;
    while row < times.len() {
        let time = times.get(row);
        row = times
            .partition_point(|other| other.0.div_euclid(QUARTER) <= time.0.div_euclid(QUARTER));
        runs.push((zone.to_datetime(time.instant()), row));
    }
    let days = runs.chunk_by(|one, next| one.0.date() == next.0.date()).count();
    let parts = [("hour", "%-H"), ("weekday", "%A"), ("day", "%-d"), ("month", "%B")];
    let columns = parts.into_iter().filter(|(part, _)| *part != "day" || days > 7).filter_map(
        |(part, pattern)| {
            let mut dictionary = Dictionary::default();
            let run_codes: Vec<u32> = runs
                .iter()
                .map(|(time, _)| dictionary.intern(&time.strftime(pattern).to_string()))
                .collect();
            if dictionary.size() <= 2 {
                return None;
            }
            let mut codes = Codes::default();
            for (&code, &(_, end)) in run_codes.iter().zip(&runs) {
                while codes.len() < end {
                    codes.extend_from_slice(&[code; 256][..(end - codes.len()).min(256)]);
                }
            }
            Some(derived(
                "time",
                part,
                Meaning::Calendar,
                Text { codes, dictionary: Arc::new(dictionary) },
            ))
        },
    );
    columns.collect()
}
