//! A column of numbers while it is being read.

use super::batch::Batch;
use super::interner::Interner;
use super::marks::Doubt;
use super::texts::TextCells;
use crate::ingest::DecimalMark;
use crate::ingest::cells::{self, CellUnit, DurationUnit};
use crate::ingest::sink::Hint;
use crate::table::{CHUNK, Chunked, Text};

/// A column whose unit changes with the size has a few suffixes.
const MOST_SUFFIXES: usize = 8;

/// What a unit after a number does to it.
#[derive(Clone, Copy)]
pub enum Suffix {
    Time(DurationUnit),
    /// By its prefix, and from there to the column's unit.
    Scales(f64, f64),
}

#[derive(Default)]
pub struct NumberCells {
    pub values: Chunked<f64>,
    pub mark: DecimalMark,
    pub doubt: Option<Doubt>,
    /// The rows like `1,234` that were read in doubt, each with 1 if its mark was taken as decimal.
    pub waiting: Vec<(u32, u32)>,
    /// A cell has ended the doubt.
    pub has_shown_mark: bool,
    /// The unit of time in which the values are held, where anything has said so.
    pub time_unit: Option<DurationUnit>,
    /// Any other unit written in the cells.
    pub unit: Option<String>,
    /// Where the rows may belong to series of different units, the unit written in each, in place of
    /// those two.
    pub units: Option<Box<TextCells>>,
    /// The rows whose cells were no numbers, each with its code in `stray_texts`.
    pub strays: Vec<(u32, u32)>,
    pub stray_texts: Option<Box<Interner>>,
    pub first_stray_line: u64,
    /// How many cells gave only a bound, and the first of them.
    pub bounds: Option<(usize, String)>,
    /// The units met in cells, which need not be worked out again.
    pub suffixes: Vec<(Vec<u8>, Suffix)>,
}

impl NumberCells {
    #[inline(never)]
    pub fn append(&mut self, batch: Batch) {
        let mark = self.mark_symbol();
        let mut buffer = [0.0; 256];
        for (part, spans) in batch.spans.chunks(buffer.len()).enumerate() {
            for (at, (value, &span)) in buffer.iter_mut().zip(spans).enumerate() {
                let rest = &batch.text[span.start as usize..];
                let negative = rest[0] == b'-';
                let length = ((span.end - span.start) as usize).wrapping_sub(usize::from(negative));
                let short = match rest[usize::from(negative)..].first_chunk() {
                    Some(word) if (1..=8).contains(&length) => {
                        cells::short_decimal(u64::from_le_bytes(*word), length, mark)
                    }
                    _ => None,
                };
                *value = match short {
                    Some(size) => f64::from_bits(size.to_bits() | u64::from(negative) << 63),
                    None => self.familiar(rest, batch.cell(span)).unwrap_or_else(|| {
                        let row = self.values.len() + at;
                        if self.doubt.is_some() {
                            self.weigh_mark(batch.cell(span), row);
                        }
                        self.read(batch.cell(span), row, batch.lines[part * 256 + at])
                    }),
                };
            }
            self.values.extend_from_slice(&buffer[..spans.len()]);
        }
        self.mend_waiting();
    }

    /// In doubt it is one that no text has, so that only whole numbers are read the quick way.
    fn mark_symbol(&self) -> u8 {
        match self.mark {
            _ if self.awaits_mark() => 0,
            DecimalMark::Point => b'.',
            DecimalMark::Comma => b',',
        }
    }

    /// The value of a cell that a parser has computed, or that has blanks or a unit met before.
    /// `padded` starts with the cell.
    #[inline(never)]
    fn familiar(&self, padded: &[u8], cell: &[u8]) -> Option<f64> {
        if let Some(number) = cells::unpack_number(cell) {
            return Some(number).filter(|number| number.abs() < cells::LARGEST);
        }
        let (text, mark) = (cell.trim_ascii_start(), self.mark_symbol());
        if self.suffixes.is_empty() && text.len() > 8 {
            return None;
        }
        let (figure, suffix) = cells::plain_figure(text, mark);
        let amount = match (figure.len(), padded[cell.len() - text.len()..].first_chunk()) {
            (length @ 1..=8, Some(word)) => {
                cells::short_decimal(u64::from_le_bytes(*word), length, mark)?
            }
            _ => cells::number(figure)?,
        };
        if suffix.is_empty() {
            return Some(amount);
        }
        Some(match self.suffixes.iter().find(|(known, _)| known.iter().eq(suffix))?.1 {
            Suffix::Time(unit) => unit.to_millis(amount) / self.time_unit?.millis(),
            Suffix::Scales(by_prefix, to_own) => amount * by_prefix * to_own,
        })
    }

    /// Remembers the unit of a cell that has been read, and multiplied by `to_own`.
    fn learn_suffix(&mut self, cell: &[u8], to_own: f64) -> Option<()> {
        let suffix = cells::plain_figure(cell.trim_ascii_start(), self.mark_symbol()).1;
        let is_new = self.suffixes.len() < MOST_SUFFIXES
            && self.suffixes.iter().all(|(known, _)| known != suffix);
        let word = std::str::from_utf8(suffix).ok().filter(|_| is_new)?;
        let effect = match DurationUnit::named(word) {
            Some(unit) => Suffix::Time(unit),
            None if self.time_unit.is_some() => return None,
            None => Suffix::Scales(cells::scale_and_unit(word)?.0, to_own),
        };
        self.suffixes.push((suffix.into(), effect));
        Some(())
    }

    #[inline(never)]
    pub fn read(&mut self, cell: &[u8], row: usize, line: u64) -> f64 {
        if cell.is_empty() {
            return f64::NAN;
        }
        if self.mark == DecimalMark::Point
            && let Some(number) = cells::number(cell.trim_ascii())
        {
            return number;
        }
        match cells::quantity(cell, self.mark).map(|found| (found.value, found.unit)) {
            Some((value, CellUnit::None)) => {
                self.learn_suffix(cell, 1.0);
                value
            }
            Some((value, unit)) if let Some(units) = &mut self.units => {
                units.pad(row);
                units.push(if let CellUnit::Named(unit) = unit { unit } else { "ms" }.as_bytes());
                value
            }
            Some((millis, CellUnit::Millis)) if self.unit.is_none() => {
                let own = *self.time_unit.get_or_insert(DurationUnit::Ms);
                self.learn_suffix(cell, 1.0);
                millis / own.millis()
            }
            Some((value, CellUnit::Named(unit)))
                if self.time_unit.is_none()
                    && let Some(scale) =
                        cells::conversion(unit, self.unit.get_or_insert_with(|| unit.into())) =>
            {
                self.learn_suffix(cell, scale);
                value * scale
            }
            _ if cells::is_missing(cell) => f64::NAN,
            _ if cell.starts_with(&FULL_WIDTH) => self.read(&narrowed(cell), row, line),
            _ if let Some(amount) =
                cells::bound(cell).map(Vec::from).or_else(|| without_plus(cell)) =>
            {
                let example = || (0, String::from_utf8_lossy(cell.trim_ascii()).into());
                self.bounds.get_or_insert_with(example).0 += 1;
                self.read(&amount, row, line)
            }
            _ => {
                if self.strays.is_empty() {
                    self.first_stray_line = line;
                }
                self.strays.push((row as u32, self.stray_texts.get_or_insert_default().code(cell)));
                f64::NAN
            }
        }
    }

    /// Calls `visit` with each row as text, strays included.
    pub fn for_each_text(&self, mut visit: impl FnMut(&[u8])) {
        let texts: Vec<&[u8]> = self.stray_texts.iter().flat_map(|texts| texts.iter()).collect();
        let mut strays = self.strays.iter().peekable();
        for (row, value) in self.values.iter().enumerate() {
            match strays.next_if(|stray| stray.0 as usize == row) {
                Some(&(_, code)) => visit(texts[code as usize]),
                None if value.is_nan() => visit(b""),
                None => visit(&cells::pack_number(value)),
            }
        }
    }

    /// Reads the strays that say true or false as 1 or 0.
    pub fn read_flags(&mut self) {
        let texts = self.stray_texts.iter().flat_map(|texts| texts.iter());
        let flags: Vec<Option<f64>> = texts.map(cells::flag).collect();
        let mut chunks: Vec<&mut [f64]> = self.values.chunks_mut().collect();
        self.strays.retain(|&(row, code)| {
            let (flag, row) = (flags[code as usize], row as usize);
            chunks[row / CHUNK][row % CHUNK] = flag.unwrap_or(f64::NAN);
            flag.is_none()
        });
    }

    /// Each row's unit, unless all values have the same one, which is then the column's.
    pub fn mixed_units(&mut self) -> Option<Text> {
        let mut units = self.units.take().filter(|units| units.interner.size() > 1)?;
        units.pad(self.values.len());
        let units = units.finish(Hint::Key, false);
        let values = self.values.iter().filter(|value| !value.is_nan()).count();
        match units.dictionary.get(1) {
            _ if units.dictionary.size() > 2 || (units.counts()[1] as usize) < values => {
                return Some(units);
            }
            "ms" => self.time_unit = Some(DurationUnit::Ms),
            unit => self.unit = Some(unit.into()),
        }
        None
    }

    pub fn keep(&mut self, rows: &[u32]) {
        if let Some(units) = self.units.as_mut().filter(|units| !units.codes.is_empty()) {
            units.pad(self.values.len());
            units.keep(rows);
        }
        self.values = self.values.take(rows);
        for listed in [&mut self.strays, &mut self.waiting] {
            listed.retain_mut(|(row, _)| {
                rows.binary_search(row).map(|now| *row = now as u32).is_ok()
            });
        }
    }
}

/// The amount in a bound whose sign stands before its unit: `1000+ ms`.
fn without_plus(cell: &[u8]) -> Option<Vec<u8>> {
    let (figure, unit) = cell.split_at(cell.iter().position(|&byte| byte == b'+')? + 1);
    let amount = [cells::bound(figure)?, unit].concat();
    let has_unit = cells::quantity(&amount, DecimalMark::Point)?.unit != CellUnit::None;
    (has_unit && !unit.iter().any(u8::is_ascii_digit)).then_some(amount)
}

/// How the digits of East Asian keyboards, U+FF10 to U+FF19, start in UTF-8.
const FULL_WIDTH: [u8; 2] = [0xef, 0xbc];

fn narrowed(cell: &[u8]) -> Vec<u8> {
    let narrow = |c: char| {
        if ('\u{ff00}'..='\u{ff5e}').contains(&c) { char::from(c as u8 + 0x20) } else { c }
    };
    String::from_utf8_lossy(cell).chars().map(narrow).collect::<String>().into_bytes()
}
