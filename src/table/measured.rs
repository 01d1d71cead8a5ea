//! Which of a column's values count, so that analyses, charts and lists of rows agree.

use super::{CHUNK, Chunked, Column, Condition, Meaning, Role, Table};
use std::borrow::Cow;
use wide::f64x8;

impl Table {
    /// Whether the rows are requests, and not the samples of a metrics file.
    pub fn holds_requests(&self) -> bool {
        let describes =
            |column: &Column| column.role == Role::Dimension && column.meaning != Meaning::Calendar;
        self.duration.is_some() || self.failure.is_some() || self.columns.iter().any(describes)
    }

    /// The rows whose value in `timer` is the lifetime of a connection, each sort with its noun.
    pub fn connections(&self, timer: &Column) -> Vec<(Condition, &'static str)> {
        let sort = |column: &Column| {
            let (value, noun) = match column.meaning {
                Meaning::Outcome => ("101", "WebSocket connection"),
                Meaning::Method => ("CONNECT", "tunnel"),
                _ => return None,
            };
            column.text()?.dictionary.find(value)?;
            Some((Condition::is(&column.name, value), noun))
        };
        let plain = self.columns.iter().filter(|column| column.derived_from.is_none());
        plain.filter(|_| timer.unit.is_duration()).filter_map(sort).collect()
    }

    /// The column's numbers, with a gap for each that is no latency: a connection's lifetime, or one of
    /// a few durations below zero, which come from a clock that was set back.
    pub fn measured<'a>(&self, column: &'a Column) -> Option<Cow<'a, Chunked<f64>>> {
        let mut values = Cow::Borrowed(column.numbers()?);
        if column.meaning == Meaning::Timer && self.holds_requests() && values.has_negatives() {
            let count = |counts: fn(&f64) -> bool| values.iter().filter(counts).count();
            if count(|value| *value < 0.0) <= count(|value| *value >= 0.0) {
                let all = values.to_mut().chunks_mut().flatten();
                all.filter(|value| **value < 0.0).for_each(|value| *value = f64::NAN);
            }
        }
        for (condition, _) in self.connections(column) {
            let held = self.matching(&[condition]);
            for (values, held) in values.to_mut().chunks_mut().zip(held.0.chunks(CHUNK)) {
                let pairs = values.iter_mut().zip(held);
                pairs.filter(|(_, held)| **held).for_each(|(value, _)| *value = f64::NAN);
            }
        }
        Some(values)
    }
}

impl Chunked<f64> {
    pub fn has_negatives(&self) -> bool {
        #[inline(never)]
        fn any(values: &[f64]) -> bool {
            // Sign bits are quick to gather, but a gap or a zero can have one too.
            let bits = values
                .as_chunks::<8>()
                .0
                .iter()
                .fold(f64x8::ZERO, |bits, &eight| bits | f64x8::from(eight));
            let unsure = if bits.to_bitmask() == 0 { values.as_chunks::<8>().1 } else { values };
            unsure.iter().any(|value| *value < 0.0)
        }
        self.chunks().any(any)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Unit;

    fn measured(durations: [f64; 4]) -> String {
        let status = ["200", "101", "200", "200"].into_iter().collect();
        let columns = vec![
            Column::measure("ms", Unit::Millis, durations.into_iter().collect()),
            Column::dimension("status", Meaning::Outcome, status),
        ];
        let table = Table { rows: 4, columns, ..Table::default() };
        format!("{:?}", table.measured(&table.columns[0]).unwrap().iter().collect::<Vec<_>>())
    }

    #[test]
    fn lifetimes_and_stray_negatives_are_gaps() {
        assert_eq!(measured([5.0, 9e5, -3.0, 0.0]), "[5.0, NaN, NaN, 0.0]");
        assert_eq!(measured([-5.0, -9.0, -3.0, 2.0]), "[-5.0, NaN, -3.0, 2.0]");
    }
}
