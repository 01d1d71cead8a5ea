//! One field's cells in a sheet, ready to be read a word at a time.

use crate::ingest::cells::is_missing;
use crate::ingest::sink::{Sheet, Span};

/// Bytes after the last cell, so that two words can be loaded from the start of any cell.
pub const PADDING: [u8; 16] = [0; 16];
/// Cells looked at to settle a column's type.
const SAMPLE: usize = 200;

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub text: &'a [u8],
    pub spans: &'a [Span],
    pub lines: &'a [u64],
}

impl<'a> Batch<'a> {
    pub fn of(sheet: &'a Sheet, field: usize) -> Self {
        Self { text: &sheet.text, spans: &sheet.fields[field].spans, lines: &sheet.lines }
    }

    #[inline(always)]
    pub fn cell(&self, span: Span) -> &'a [u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn row(&self, row: usize) -> &'a [u8] {
        self.cell(self.spans.get(row).copied().unwrap_or_default())
    }

    /// Some of the cells that hold a value, from all over the batch and in order.
    pub fn sample(&self, most: usize) -> Vec<&'a [u8]> {
        let cells = self.spans.iter().map(|&span| self.cell(span));
        let step = cells.clone().filter(|cell| !cell.is_empty()).count() / most.min(SAMPLE) + 1;
        let present = |step| {
            cells
                .clone()
                .filter(|cell| !cell.is_empty())
                .step_by(step)
                .filter(|cell| !is_missing(cell))
        };
        let spread: Vec<_> = present(step).collect();
        if spread.is_empty() { present(1).take(SAMPLE).collect() } else { spread }
    }
}
