//! One column while it is being read: its type is settled by its first values.

use super::batch::Batch;
use super::marks::Doubt;
use super::numbers::NumberCells;
use super::texts::TextCells;
use crate::ingest::cells::{self, CellUnit, DurationUnit, TimeReader};
use crate::ingest::names::{self, Name, WEIGHT_COLUMN};
use crate::ingest::sink::Hint;
use crate::ingest::{DecimalMark, ReadOptions};
use crate::table::{Chunked, Meaning};

/// A column with this many distinct values, nearly one a row, holds ids and is given up.
pub const MOST_UNIQUE: usize = 100_000;
/// Any column is given up at this many distinct values or bytes of them.
const MOST_DISTINCT: usize = 4_000_000;
const MOST_TEXT_BYTES: usize = 128 << 20;

pub enum Cells {
    /// No value has been seen yet.
    Empty,
    /// It is the table's time, or a part of it.
    Clock,
    /// Not kept, for this reason.
    Dropped(&'static str),
    Numbers(NumberCells),
    Text(TextCells),
    /// When each request ended, in milliseconds since 1970, less what its start lost in being
    /// cut to the millisecond.
    Ends(Chunked<f64>, Box<TimeReader>),
}

pub struct DraftColumn {
    pub name: String,
    pub is_named_by_file: bool,
    pub hint: Hint,
    pub cells: Cells,
    /// The format or the user gave the type, so the values cannot change it.
    pub type_is_fixed: bool,
    /// The unit that the format gives.
    pub unit: Option<String>,
    pub(super) mark: DecimalMark,
    pub(super) doubt: Option<Doubt>,
}

fn most<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    items.iter().filter(|item| test(item)).count() * 10 >= items.len() * 8
}

/// The part of a millisecond in a clock such as `09:00:00.123456`.
fn below_millis(time: &[u8]) -> Option<f64> {
    let point = time.windows(4).position(|bytes| matches!(bytes, [b':', _, _, b'.' | b',']))? + 3;
    let digits = time[point + 1..].iter().take_while(|byte| byte.is_ascii_digit()).skip(3);
    Some(digits.zip([0.1, 0.01, 0.001]).map(|(digit, worth)| f64::from(digit - b'0') * worth).sum())
}

/// Whether a cell reads as an amount. `2xx`, `4G` and `007` are labels.
pub fn is_amount(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    cells::quantity(cell, DecimalMark::Point).is_some_and(|found| match found.unit {
        CellUnit::Named(unit) => {
            cell.contains(&b' ')
                || unit == "B"
                || (unit == "m" && cell.len() > 2)
                || !unit.bytes().all(|byte| byte.is_ascii_alphabetic())
        }
        CellUnit::Millis => true,
        CellUnit::None => match cell {
            [b'0', b'0'..=b'9', ..] => !cell.iter().all(u8::is_ascii_digit),
            [_, b'G'] => false,
            _ => true,
        },
    })
}

impl DraftColumn {
    pub fn new(name: &str, hint: Hint, options: &ReadOptions) -> Self {
        let listed = |list: &[String]| list.iter().any(|listed| names::same(listed, name));
        let is_number = matches!(
            hint,
            Hint::Total(_) | Hint::LikelyTotal(_) | Hint::Timer(_) | Hint::Number | Hint::Bytes
        );
        let wants_number = listed(&options.as_measure)
            || listed(options.duration_column.as_slice())
            || name == WEIGHT_COLUMN;
        let hint = match hint {
            _ if wants_number && !is_number => Hint::Number,
            Hint::Time | Hint::Date => Hint::Guess,
            _ if listed(&options.as_dimension)
                && (is_number || matches!(hint, Hint::Guess | Hint::Ignored)) =>
            {
                Name::new(name).text_hint()
            }
            _ => hint,
        };
        let cells = match hint {
            _ if listed(&options.ignore) => Cells::Dropped("left out as asked"),
            Hint::Ignored => Cells::Dropped("of no use to the analyses"),
            _ => Cells::Empty,
        };
        Self {
            name: name.into(),
            is_named_by_file: true,
            hint,
            cells,
            type_is_fixed: hint != Hint::Guess,
            unit: None,
            mark: DecimalMark::Point,
            doubt: None,
        }
    }

    /// The unit of time that the user, the format or the name gives.
    pub fn stated_unit(&self, options: &ReadOptions) -> Option<DurationUnit> {
        let by_format = match self.hint {
            Hint::Total(unit) | Hint::Timer(unit) => unit,
            _ => None,
        };
        let is_rate = self.name.contains('/');
        let in_brackets = || {
            DurationUnit::named(self.name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1)
                .filter(|&unit| unit != DurationUnit::Min)
        };
        (names::assigned(&options.unit, &self.name).and_then(DurationUnit::named))
            .or(by_format)
            .or_else(|| DurationUnit::named(self.unit.as_ref()?))
            .or_else(in_brackets)
            .or_else(|| Name::new(&self.name).duration_unit().filter(|_| !is_rate))
    }

    pub(super) fn set_mark(&mut self, (mark, doubt): (DecimalMark, Option<Doubt>)) {
        if let Cells::Numbers(numbers) = &mut self.cells {
            (numbers.mark, numbers.doubt, numbers.waiting) = (mark, doubt.clone(), Vec::new());
        }
        (self.mark, self.doubt) = (mark, doubt);
    }

    pub(super) fn new_numbers(&self, options: &ReadOptions) -> NumberCells {
        let time_unit = self.stated_unit(options);
        let may_mix_units = time_unit.is_none() && Name::new(&self.name).is_bare_value();
        NumberCells {
            mark: self.mark,
            time_unit,
            units: may_mix_units.then(Box::default),
            doubt: self.doubt.clone(),
            ..NumberCells::default()
        }
    }

    /// Gives an empty column its type, if the batch has a value.
    pub fn settle(&mut self, batch: Batch, clock: &TimeReader, options: &ReadOptions) {
        let mut sample = batch.sample(if batch.lines.len() > 300 { 200 } else { 24 });
        if sample.is_empty() {
            // To a column of numbers these are nothing; to one of text they are values.
            sample.extend(
                batch
                    .spans
                    .iter()
                    .map(|&span| batch.cell(span))
                    .find(|cell| cell.eq_ignore_ascii_case(b"none") || *cell == b"NA"),
            );
        }
        if sample.is_empty() {
            return;
        }
        let name = Name::new(&self.name);
        let is_whole = |cell: &&[u8]| cells::whole(cell.trim_ascii()).is_some();
        let is_date = |cell: &&[u8]| {
            cells::spelled(cell)
                .is_some_and(|parts| parts.date.is_some() && cell.len() >= 8 && !is_whole(cell))
        };
        let are_epochs = || {
            name.time_score() > 0 && name.duration_score() < 3 && super::clock::are_epochs(&sample)
        };
        let is_number = match self.hint {
            Hint::Guess if most(&sample, is_date) || are_epochs() => {
                self.cells = if name.is_end() {
                    Cells::Ends(Chunked::default(), Box::new(clock.clone()))
                } else {
                    Cells::Dropped("another time")
                };
                return;
            }
            Hint::Guess => {
                most(&sample, |cell| is_amount(cell))
                    && !(name.is_code() && most(&sample, is_whole)
                        || name.ends_with("version release"))
            }
            Hint::Text(_) | Hint::Url | Hint::Statement | Hint::Agent | Hint::Key => false,
            _ => true,
        };
        self.cells = if is_number {
            Cells::Numbers(self.new_numbers(options))
        } else {
            self.new_text(&sample)
        };
    }

    pub(super) fn new_text(&mut self, sample: &[&[u8]]) -> Cells {
        let name = Name::new(&self.name);
        if name.is_secret() {
            return Cells::Dropped("may hold secrets");
        }
        let is_url = |cell: &&[u8]| {
            let last = cell.trim_ascii().splitn(2, |&byte| byte == b' ').last().unwrap_or_default();
            last.starts_with(b"/") || last.starts_with(b"http://") || last.starts_with(b"https://")
        };
        if self.hint == Hint::Guess {
            self.hint = name.text_hint();
        }
        if matches!(self.hint, Hint::Text(Meaning::Kind | Meaning::Other))
            && !sample.is_empty()
            && most(sample, is_url)
        {
            self.hint = Hint::Url;
        }
        Cells::Text(TextCells::default())
    }

    /// Appends a batch to the `rows` that the table had before it. `times` are its rows' own.
    pub fn append(
        &mut self,
        batch: Batch,
        times: Option<Batch>,
        rows: usize,
        options: &ReadOptions,
    ) {
        self.pad(rows);
        match &mut self.cells {
            Cells::Numbers(numbers) => {
                numbers.append(batch);
                if numbers.strays.len() > MOST_UNIQUE {
                    self.reconsider_numbers();
                }
            }
            Cells::Text(text) => {
                text.append(batch, self.hint);
                let distinct = text.interner.size();
                let may_be_id = !matches!(
                    self.hint,
                    Hint::Text(Meaning::Person) | Hint::Key | Hint::Url | Hint::Statement
                );
                let is_unique =
                    may_be_id && distinct > MOST_UNIQUE && distinct > text.codes.len() / 2;
                if is_unique
                    || distinct > MOST_DISTINCT
                    || text.interner.bytes_held() > MOST_TEXT_BYTES
                {
                    self.reconsider_text(options);
                    if let Cells::Text(_) = self.cells {
                        self.cells = Cells::Dropped("too many different values");
                    }
                }
            }
            Cells::Ends(ends, reader) => {
                for (row, &span) in batch.spans.iter().enumerate() {
                    let cell = batch.cell(span);
                    let finer = || Some(below_millis(cell)? - below_millis(times?.row(row))?);
                    let end = reader.read(cell).map_or(f64::NAN, |end| end.0 as f64);
                    ends.push(end + finer().unwrap_or(0.0));
                }
            }
            _ => {}
        }
    }

    /// Fills the column with missing values up to `rows`.
    pub fn pad(&mut self, rows: usize) {
        match &mut self.cells {
            Cells::Numbers(NumberCells { values, .. }) | Cells::Ends(values, _) => {
                (values.len()..rows).for_each(|_| values.push(f64::NAN))
            }
            Cells::Text(text) => text.pad(rows),
            _ => {}
        }
    }

    pub fn keep(&mut self, rows: &[u32]) {
        match &mut self.cells {
            Cells::Numbers(numbers) => numbers.keep(rows),
            Cells::Ends(values, _) => *values = values.take(rows),
            Cells::Text(text) => text.keep(rows),
            _ => {}
        }
    }
}
