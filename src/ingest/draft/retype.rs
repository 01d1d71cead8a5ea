//! Changes a column's type where its later values disagree with its first, so that none is lost.

use super::column::{Cells, DraftColumn, MOST_UNIQUE, is_amount};
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::ingest::{ReadOptions, cells};

/// Whole numbers with no more values than this may be codes, and words among them more codes.
const MOST_CODES: usize = 100;
/// Fewer words than this among numbers are slips.
const FEWEST_WORDS: usize = 5;

impl DraftColumn {
    /// Turns numbers into text if too many cells were none, so that no value is lost.
    pub fn reconsider_numbers(&mut self) {
        let Cells::Numbers(numbers) = &self.cells else { return };
        let has_unit = numbers.unit.is_some()
            || numbers.time_unit.is_some()
            || numbers.units.as_ref().is_some_and(|units| !units.codes.is_empty());
        if numbers.strays.is_empty()
            || has_unit
            || self.type_is_fixed
            || Name::new(&self.name).duration_score() > 0
        {
            return;
        }
        let mut seen = foldhash::HashSet::default();
        let are_codes = numbers.values.iter().filter(|value| !value.is_nan()).all(|value| {
            value.fract() == 0.0 && (!seen.insert(value.to_bits()) || seen.len() <= MOST_CODES)
        });
        let strays = numbers.strays.len();
        if strays > MOST_UNIQUE
            || strays * 2 > numbers.values.len()
            || (are_codes && strays >= FEWEST_WORDS)
        {
            self.make_text();
        }
    }

    fn make_text(&mut self) {
        let Cells::Numbers(numbers) = std::mem::replace(&mut self.cells, Cells::Empty) else {
            return;
        };
        self.cells = self.new_text(&[]);
        if let Cells::Text(text) = &mut self.cells {
            numbers.for_each_text(|cell| text.push(cell));
        }
    }

    /// Turns text into numbers if most of it is, unless those are codes.
    pub fn reconsider_text(&mut self, options: &ReadOptions) {
        let Cells::Text(text) = &self.cells else { return };
        if self.type_is_fixed
            || Name::new(&self.name).is_code()
            || !text.interner.iter().take(1000).any(is_amount)
        {
            return;
        }
        let cells: Vec<&[u8]> = text.interner.iter().collect();
        let count = |test: fn(&[u8]) -> bool| -> usize {
            cells
                .iter()
                .zip(text.counts())
                .filter(|(cell, _)| test(cell))
                .map(|(_, count)| count)
                .sum::<u32>() as usize
        };
        // Bounds count only here, beside amounts. Without any, they are the labels of ranges.
        let amounts = count(|cell| is_amount(cells::bound(cell).unwrap_or(cell)));
        let words = count(|cell| !cells::is_missing(cell)).saturating_sub(amounts);
        let may_be_codes = cells.len() <= MOST_CODES
            && Name::new(&self.name).duration_score() < 3
            && !cells.iter().any(|cell| cell.contains(&b'.'));
        if words > amounts || (may_be_codes && words >= FEWEST_WORDS) {
            return;
        }
        let mut numbers = self.new_numbers(options);
        for row in 0..text.codes.len() {
            let cell = cells[text.codes.get(row) as usize];
            numbers.weigh_mark(cell, row);
            let value = numbers.read(cell, row, 0);
            numbers.values.push(value);
        }
        numbers.mend_waiting();
        (self.cells, self.hint) = (Cells::Numbers(numbers), Hint::Guess);
    }
}
