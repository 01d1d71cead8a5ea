//! Whether a column's decimal mark is the point or the comma.

use super::Draft;
use super::batch::Batch;
use crate::ingest::sink::Sheet;
use crate::ingest::{DecimalMark, ReadOptions, cells};

/// What a column's cells say about their decimal mark.
#[derive(Clone, Copy, Default)]
struct Marks {
    points: usize,
    commas: usize,
    /// The cells like `1,234`, and the symbol in them.
    open: usize,
    open_symbol: u8,
    bare: usize,
}

impl Marks {
    fn of(sample: &[&[u8]]) -> Self {
        let mut marks = Self::default();
        for cell in sample {
            match cells::mark_shown(cell) {
                Some(Some(DecimalMark::Point)) => marks.points += 1,
                Some(Some(DecimalMark::Comma)) => marks.commas += 1,
                Some(None) => {
                    marks.open += 1;
                    marks.open_symbol = if cell.contains(&b',') { b',' } else { b'.' };
                }
                None => marks.bare += 1,
            }
        }
        marks
    }

    fn shown(self) -> Option<DecimalMark> {
        (self.points + self.commas > 0).then_some(if self.commas > self.points {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        })
    }
}

/// Whether the cells like `1.188K` have a larger unit than others, such as `963`. What changes the
/// unit with the size has no thousands to set off.
fn is_rescaled(sample: &[&[u8]]) -> bool {
    let least_scale = |mark| {
        let cells = sample.iter().filter(|cell| cells::mark_shown(cell) == mark);
        cells.filter_map(|cell| cells::suffix_scale(cell)).reduce(f64::min)
    };
    least_scale(Some(None)).zip(least_scale(None)).is_some_and(|(open, bare)| open > bare)
}

impl Draft {
    /// The decimal mark of each of `fields`: as its own cells show it, or else its neighbours'.
    pub(super) fn marks(
        &mut self,
        sheet: &Sheet,
        fields: std::ops::Range<usize>,
        options: &ReadOptions,
    ) -> Vec<DecimalMark> {
        if let Some(mark) = options.decimal_mark {
            return vec![mark; fields.len()];
        }
        let samples: Vec<_> = fields
            .clone()
            .map(|field| Batch::of(sheet, field).sample(if fields.len() > 100 { 8 } else { 200 }))
            .collect();
        let marks: Vec<Marks> = samples.iter().map(|sample| Marks::of(sample)).collect();
        let votes = |mark| marks.iter().filter(|marks| marks.shown() == Some(mark)).count();
        let usual = Marks {
            points: votes(DecimalMark::Point),
            commas: votes(DecimalMark::Comma),
            ..Marks::default()
        }
        .shown();
        let mut guess = |marks: &Marks, sample: &[&[u8]]| {
            let is_comma = marks.open_symbol == b',';
            if marks.open * 2 < sample.len() - marks.bare
                || marks.open == 0
                || !(is_comma || sheet.may_have_decimal_commas)
            {
                return DecimalMark::Point;
            }
            // A fixed number of decimals leaves no cell bare; thousands leave the small ones so.
            let is_decimal =
                (sheet.may_have_decimal_commas && marks.bare == 0) || is_rescaled(sample);
            let mark = if is_comma == is_decimal { DecimalMark::Comma } else { DecimalMark::Point };
            let example = sample.iter().find(|cell| cell.contains(&marks.open_symbol));
            self.open_mark = example.map(|cell| (String::from_utf8_lossy(cell).into(), mark));
            mark
        };
        marks
            .iter()
            .zip(&samples)
            .map(|(marks, sample)| marks.shown().or(usual).unwrap_or_else(|| guess(marks, sample)))
            .collect()
    }
}
