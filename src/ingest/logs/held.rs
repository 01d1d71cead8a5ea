//! A record that spans lines, held until it has them all.

use super::column::{Column, Kind};
use crate::ingest::TableKind;
use crate::ingest::sink::{SheetId, Sink};

/// Of a longer value, such as a bulk insert, only the start is kept.
const LONGEST_VALUE: usize = 4096;

/// The values of the fields of a [`Shelf`], by their places.
#[derive(Clone, Debug)]
pub struct Held<const N: usize> {
    /// The line on which it starts; none while there is no record.
    pub line: Option<u64>,
    pub values: [Vec<u8>; N],
}

impl<const N: usize> Default for Held<N> {
    fn default() -> Self {
        Self { line: None, values: std::array::from_fn(|_| Vec::new()) }
    }
}

impl<const N: usize> Held<N> {
    #[inline]
    pub fn set(&mut self, field: usize, value: &[u8]) {
        self.values[field].clear();
        self.append(field, value);
    }

    #[inline]
    pub fn append(&mut self, field: usize, more: &[u8]) {
        let value = &mut self.values[field];
        if !more.is_empty() {
            value.extend_from_slice(
                &more[..more.len().min(LONGEST_VALUE.saturating_sub(value.len()))],
            );
        }
    }

    pub fn clear(&mut self) {
        self.line = None;
        self.values.iter_mut().for_each(Vec::clear);
    }
}

/// The sheet for held records. A field becomes a column when it first has a value.
pub struct Shelf<const N: usize> {
    format: &'static str,
    fields: [(&'static str, Kind); N],
    columns: [Option<Column>; N],
    sheet: Option<SheetId>,
}

impl<const N: usize> Shelf<N> {
    pub fn new(format: &'static str, fields: [(&'static str, Kind); N]) -> Self {
        Self { format, fields, columns: [None; N], sheet: None }
    }

    /// Whether it has had a record.
    pub fn is_open(&self) -> bool {
        self.sheet.is_some()
    }

    /// Hands a record over, if there is one, and clears it.
    pub fn put(&mut self, record: &mut Held<N>, sink: &mut Sink) {
        let Some(line) = record.line else { return };
        let id =
            *self.sheet.get_or_insert_with(|| sink.open(self.format, Some(TableKind::Requests)));
        let sheet = sink.sheet(id);
        for (at, value) in record.values.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let (name, kind) = self.fields[at];
            self.columns[at].get_or_insert_with(|| kind.declare(name, sheet)).set(value, sheet);
        }
        sheet.commit(line);
        record.clear();
    }
}
