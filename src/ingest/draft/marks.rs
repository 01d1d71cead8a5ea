//! Whether a column's decimal mark is the point or the comma.

use super::batch::Batch;
use super::{Cells, Draft, NumberCells};
use crate::ingest::sink::Sheet;
use crate::ingest::{DecimalMark, ReadOptions, cells};
use crate::table::CHUNK;

/// The cells like `1,234` of one file that may wait for a later cell to explain them. They are slow
/// to read, so after these the guess stands.
const MOST_WAITING: usize = 600_000;

/// What is kept of a column while none of its cells has shown the mark.
#[derive(Clone, Default)]
pub struct Doubt {
    may_have_decimal_commas: bool,
    has_whole_numbers: bool,
    points: Points,
    /// No other column had shown the mark either.
    is_guess: bool,
    /// The cell that the guess was made for.
    example: Option<String>,
    /// How many more cells may wait.
    room: usize,
}

/// What cells like `1.234` suggest in a file that has no sign of decimal commas.
#[derive(Clone, Copy, Default, PartialEq)]
enum Points {
    #[default]
    Decimal,
    /// They are decimal unless a later cell says otherwise.
    Watched,
    /// Cells like `950` and `1.200` are side by side, as if the values crossed a thousand.
    Doubtful,
    /// The same between tabs, which programs write less often than spreadsheets do.
    Thousands,
}

impl Points {
    fn of(sample: &[&[u8]], separator: Option<u8>) -> Self {
        let is_open =
            |cell: &&&[u8]| !cell.contains(&b',') && cells::mark_shown(cell) == Some(None);
        let open = || sample.iter().filter(is_open);
        let is_in_hundreds = |cell: &&[u8]| matches!(cell, [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        // What leaves 950 bare would not end a fraction with a zero.
        let crosses = || {
            sample.iter().any(is_in_hundreds)
                && open().any(|cell| cell.starts_with(b"1."))
                && open().any(|cell| cell.ends_with(b"0"))
        };
        match separator {
            Some(b'\t') if crosses() => Self::Thousands,
            Some(b'\t') if open().next().is_some() => Self::Watched,
            Some(_) if crosses() => Self::Doubtful,
            _ => Self::Decimal,
        }
    }
}

impl Doubt {
    /// The likelier mark for a cell like `1,234`.
    fn guess(&mut self, cell: &[u8], is_rescaled: bool) -> DecimalMark {
        let is_plain_point = !self.may_have_decimal_commas && !cell.contains(&b',');
        if is_plain_point && self.points == Points::Watched {
            return DecimalMark::Point;
        }
        self.example = Some(String::from_utf8_lossy(cell).into());
        // A fixed number of decimals leaves no cell bare; thousands leave the small ones so.
        let is_decimal = (self.may_have_decimal_commas && !self.has_whole_numbers)
            || (is_plain_point && self.points != Points::Thousands)
            || is_rescaled;
        if cell.contains(&b',') == is_decimal { DecimalMark::Comma } else { DecimalMark::Point }
    }

    /// Whether a cell like `1,234` is in any doubt. In most files a point is not.
    fn covers(&self, cell: &[u8]) -> bool {
        self.may_have_decimal_commas || self.points != Points::Decimal || cell.contains(&b',')
    }
}

impl NumberCells {
    /// Whether cells with a mark must be shown to [`Self::weigh_mark`].
    pub(super) fn awaits_mark(&self) -> bool {
        self.doubt.as_ref().is_some_and(|doubt| doubt.room > 0)
    }

    /// Learns what it can from a cell that is about to be read.
    #[inline(never)]
    pub(super) fn weigh_mark(&mut self, cell: &[u8], row: usize) {
        let Some(doubt) = self.doubt.as_mut().filter(|doubt| doubt.room > 0) else { return };
        let ends_figure = |byte: &&u8| b".,:".contains(byte) || byte.is_ascii_alphabetic();
        if cell.iter().all(u8::is_ascii_digit)
            || !matches!(cell.iter().find(ends_figure), Some(b'.' | b','))
        {
            return;
        }
        let cell = cells::bound(cell).unwrap_or(cell);
        match cells::mark_shown(cell) {
            Some(Some(mark)) => {
                self.has_shown_mark = true;
                self.take_mark(mark);
            }
            Some(None) if !doubt.covers(cell) && doubt.example.is_none() => {
                self.take_mark(self.mark)
            }
            Some(None) => {
                if doubt.is_guess && doubt.example.is_none() {
                    self.mark = doubt.guess(cell, cells::suffix_scale(cell) > Some(1.0));
                }
                doubt.room -= 1;
                let is_decimal = cell.contains(&b',') == (self.mark == DecimalMark::Comma);
                self.waiting.push((row as u32, is_decimal.into()));
            }
            None => {}
        }
    }

    fn take_mark(&mut self, mark: DecimalMark) {
        if mark == self.mark {
            self.waiting = Vec::new();
        }
        (self.mark, self.doubt) = (mark, None);
    }

    /// Gives the waiting cells their other reading, once the mark has proved to be the other one.
    pub(super) fn mend_waiting(&mut self) {
        if self.doubt.is_some() || self.waiting.is_empty() {
            return;
        }
        let mut chunks: Vec<&mut [f64]> = self.values.chunks_mut().collect();
        for (row, was_decimal) in std::mem::take(&mut self.waiting) {
            let value = &mut chunks[row as usize / CHUNK][row as usize % CHUNK];
            let other = if was_decimal == 1 { *value * 1e3 } else { *value / 1e3 };
            // 1.001 is to become 1001, not 1000.9999999999999.
            let is_whole = (other - other.round()).abs() < other.abs() * 1e-12;
            *value = if is_whole { other.round() } else { other };
        }
    }
}

/// What a column's cells say about their decimal mark.
#[derive(Clone, Copy, Default)]
struct Marks {
    points: usize,
    commas: usize,
    bare: usize,
}

impl Marks {
    fn of(sample: &[&[u8]]) -> Self {
        let mut marks = Self::default();
        for cell in sample {
            match cells::mark_shown(cell) {
                Some(Some(DecimalMark::Point)) => marks.points += 1,
                Some(Some(DecimalMark::Comma)) => marks.commas += 1,
                Some(None) => {}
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
        sheet: &Sheet,
        fields: std::ops::Range<usize>,
        options: &ReadOptions,
    ) -> Vec<(DecimalMark, Option<Doubt>)> {
        if let Some(mark) = options.decimal_mark {
            return fields.map(|_| (mark, None)).collect();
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
        let settle = |(marks, sample): (&Marks, &Vec<&[u8]>)| {
            let mut doubt = Doubt {
                may_have_decimal_commas: sheet.separator == Some(b';')
                    || usual == Some(DecimalMark::Comma),
                has_whole_numbers: marks.bare > sample.iter().filter(|cell| **cell == b"0").count(),
                points: usual
                    .map_or_else(|| Points::of(sample, sheet.separator), |_| Points::Decimal),
                is_guess: usual.is_none(),
                example: None,
                room: MOST_WAITING / sheet.fields.len(),
            };
            let mark = marks.shown().or(usual).unwrap_or_default();
            if marks.bare == sample.len() {
                return (mark, Some(doubt));
            }
            let is_open = |cell: &&&[u8]| doubt.covers(cell) && cells::mark_shown(cell).is_some();
            match sample.iter().filter(|_| doubt.is_guess).find(is_open) {
                Some(cell) => (doubt.guess(cell, is_rescaled(sample)), Some(doubt)),
                None => (mark, None),
            }
        };
        marks.iter().zip(&samples).map(settle).collect()
    }

    /// At the end of a file, columns that are still in doubt follow one that has shown its mark
    /// meanwhile. Otherwise the guess stands, and is to be asked about.
    pub fn settle_marks(&mut self) {
        let shown = self.columns.iter().find_map(|column| match &column.cells {
            Cells::Numbers(numbers) if numbers.has_shown_mark => Some(numbers.mark),
            _ => None,
        });
        for column in &mut self.columns {
            let (doubt, mark) = match &mut column.cells {
                Cells::Numbers(numbers) => {
                    if let Some(mark) = shown.filter(|_| numbers.awaits_mark()) {
                        numbers.take_mark(mark);
                        numbers.mend_waiting();
                    }
                    (numbers.waiting, numbers.has_shown_mark) = (Vec::new(), false);
                    (numbers.doubt.take(), numbers.mark)
                }
                _ => (column.doubt.clone(), column.mark),
            };
            if let Some(example) = doubt.and_then(|doubt| doubt.example) {
                self.open_mark = Some((example, mark));
            }
        }
    }
}
