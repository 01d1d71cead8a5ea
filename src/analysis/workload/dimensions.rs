//! The columns that can describe rows, recoded for counting: common values first, one byte a row.

use super::ranges::{cut_into_ranges, range_cuts};
use super::{blocks, part_start, spread_rows};
use crate::parallel;
use crate::stats::ranking::{ascending, descending};
use crate::table::{
    Chunked, Column, Condition, Meaning, Role, Table, Test, Text, Values, rows_where, translate,
};
use std::borrow::{Borrow, Cow};
use std::ops::Range;

/// The index of every value that is too rare to name.
pub const OTHER: usize = 0;
pub const COMMONEST: usize = 1;
/// Only the commonest values of a column are combined with other columns.
const MOST_COMBINED: usize = 255;
const MOST_PEOPLE_COMBINED: usize = 63;
/// Enough rows to cut ranges, and to see whether one column follows from another.
const SAMPLE: usize = 20_000;

enum Source<'a> {
    Text {
        text: &'a Text,
        codes: Vec<u32>,
        index_of_code: Vec<u32>,
    },
    /// Index `i` holds the values from cut `i - 2` up to cut `i - 1`.
    Ranges {
        cuts: Vec<f64>,
    },
    Periods,
}

pub struct Dimension<'a> {
    /// `None` for stretches of time.
    pub column: Option<&'a Column>,
    source: Source<'a>,
    /// Each row's index where that is under `width`, or else [`OTHER`].
    pub narrow: Vec<u8>,
    pub width: usize,
    /// The rows with each index; empty unless the column holds text.
    pub sizes: Vec<u32>,
}

impl<'a> Dimension<'a> {
    /// The dimensions among the columns that are `wanted`, naming values with `least` rows or more.
    pub fn all(table: &'a Table, least: usize, wanted: impl Fn(&Column) -> bool) -> Vec<Self> {
        let columns = table.columns.iter().filter(|column| wanted(column));
        let made = parallel::map(columns, |column| match (&column.values, column.role) {
            (Values::Text(text), Role::Dimension) => Self::of_text(column, text, least),
            (Values::Numbers(numbers), Role::Measure | Role::Dimension)
                if column.meaning != Meaning::Timer =>
            {
                Self::of_numbers(column, numbers)
            }
            _ => None,
        });
        made.into_iter().flatten().collect()
    }

    fn of_text(column: &'a Column, text: &'a Text, least: usize) -> Option<Self> {
        let (counts, rows) = (text.counts(), text.codes.len());
        let mut codes: Vec<u32> = (0..counts.len() as u32)
            .filter(|&code| (least.max(1)..rows).contains(&(counts[code as usize] as usize)))
            .collect();
        if codes.is_empty() {
            return None;
        }
        descending(&mut codes, |&code| counts[code as usize].into());
        let mut sizes: Vec<u32> =
            std::iter::once(0).chain(codes.iter().map(|&code| counts[code as usize])).collect();
        sizes[OTHER] = rows as u32 - sizes.iter().sum::<u32>();
        let mut index_of_code = vec![OTHER as u32; counts.len()];
        codes.iter().zip(1..).for_each(|(&code, index)| index_of_code[code as usize] = index);
        let is_id = column.meaning == Meaning::Person
            || (column.meaning == Meaning::Other && codes.len() > MOST_COMBINED);
        let width = 1 + codes.len().min(if is_id { MOST_PEOPLE_COMBINED } else { MOST_COMBINED });
        let narrow_of_code: Vec<u8> = index_of_code
            .iter()
            .map(|&index| if (index as usize) < width { index as u8 } else { OTHER as u8 })
            .collect();
        let narrow = text.codes.bytes_looked_up(&narrow_of_code);
        Some(Self {
            column: Some(column),
            source: Source::Text { text, codes, index_of_code },
            narrow,
            width,
            sizes,
        })
    }

    fn of_numbers(column: &'a Column, numbers: &Chunked<f64>) -> Option<Self> {
        let sampled = spread_rows(numbers.len(), SAMPLE).map(|row| numbers.get(row));
        let cuts = range_cuts(sampled.filter(|value| value.is_finite()).collect())?;
        if cuts.is_empty() {
            return None;
        }
        let mut narrow = vec![0; numbers.len()];
        blocks(numbers.len())
            .for_each(|block| cut_into_ranges(numbers.block(&block), &cuts, &mut narrow[block]));
        Some(Self {
            column: Some(column),
            width: cuts.len() + 2,
            source: Source::Ranges { cuts },
            narrow,
            sizes: Vec::new(),
        })
    }

    /// Consecutive stretches of rows, each ending at one of `ends`.
    pub fn periods(ends: &[usize]) -> Self {
        let mut narrow = Vec::with_capacity(ends.last().copied().unwrap_or(0));
        ends.iter().zip(1..).for_each(|(&end, index)| narrow.resize(end, index));
        Self {
            column: None,
            source: Source::Periods,
            narrow,
            width: ends.len() + 1,
            sizes: Vec::new(),
        }
    }

    pub fn equal_periods(rows: usize, count: usize) -> Self {
        Self::periods(
            &(1..=count).map(|period| part_start(period, count, rows)).collect::<Vec<_>>(),
        )
    }

    pub fn name(&self) -> &'a str {
        self.column.map_or("time", |column| &column.name)
    }

    pub fn meaning(&self) -> Meaning {
        self.column.map_or(Meaning::Other, |column| column.meaning)
    }

    pub fn is_derived(&self) -> bool {
        self.column.is_some_and(|column| column.derived_from.is_some())
    }

    pub fn is_ranges(&self) -> bool {
        matches!(self.source, Source::Ranges { .. })
    }

    /// Whether the index stands for a missing part. That a URL has no second segment describes nothing.
    pub fn is_absent_part(&self, index: usize) -> bool {
        self.is_derived() && !self.is_ranges() && self.text(index).is_empty()
    }

    /// The number of indices, [`OTHER`] included.
    pub fn indices(&self) -> usize {
        self.width.max(self.sizes.len())
    }

    #[inline]
    pub fn index(&self, row: usize) -> usize {
        match &self.source {
            Source::Text { text, index_of_code, .. } if self.sizes.len() > self.width => {
                index_of_code[text.codes.get(row) as usize] as usize
            }
            _ => self.narrow[row] as usize,
        }
    }

    /// The weight of the rows with each index, in a column of text.
    pub fn weights(&self, table: &Table) -> Vec<f64> {
        let Some(of_row) = &table.weights else {
            return self.sizes.iter().map(|&size| size.into()).collect();
        };
        let mut weights = vec![0.0; self.indices()];
        of_row.iter().enumerate().for_each(|(row, weight)| weights[self.index(row)] += weight);
        weights
    }

    /// The index of each row of a block.
    pub fn indices_of(&self, block: Range<usize>, out: &mut Vec<u32>) {
        out.resize(block.len(), 0);
        match &self.source {
            Source::Text { text, index_of_code, .. } => {
                text.codes.copy_to(block.start, out);
                out.iter_mut().for_each(|code| *code = index_of_code[*code as usize]);
            }
            _ => out
                .iter_mut()
                .zip(&self.narrow[block])
                .for_each(|(out, &index)| *out = index.into()),
        }
    }

    /// The text that an index other than [`OTHER`] stands for; empty for a range.
    pub fn text(&self, index: usize) -> &'a str {
        match &self.source {
            Source::Text { text, codes, .. } => text.dictionary.get(codes[index - 1]),
            _ => "",
        }
    }

    /// A byte for each row, and the byte of those that have any of the indices.
    fn test_for(&self, indices: &[usize]) -> (Cow<'_, [u8]>, u8) {
        let passes = self.passing(indices);
        let passes = |index: u32| u8::from(passes[index as usize]);
        let passing = match (indices, &self.source) {
            (&[index], _) if index < self.width => return (Cow::from(&self.narrow), index as u8),
            (_, Source::Text { text, index_of_code, .. }) => {
                let of_code: Vec<u8> = index_of_code.iter().copied().map(passes).collect();
                text.codes.bytes_looked_up(&of_code)
            }
            _ => self.narrow.iter().map(|&index| passes(index.into())).collect(),
        };
        (passing.into(), 1)
    }

    /// Whether every value that the column holds has one of the indices.
    pub fn is_covered_by(&self, indices: &[usize]) -> bool {
        indices.len() + 1 == self.indices() && self.sizes.first().is_none_or(|&rare| rare == 0)
    }

    pub fn passing(&self, indices: &[usize]) -> Vec<bool> {
        let mut passes = vec![false; self.indices()];
        indices.iter().for_each(|&index| passes[index] = true);
        passes
    }

    /// `indices` are sorted, and of a numeric column they are neighbours.
    pub fn condition(&self, indices: &[usize]) -> Condition {
        let test = match (&self.source, indices) {
            (Source::Ranges { cuts }, _) => Test::Range {
                from: indices.first().and_then(|index| cuts.get(index.checked_sub(2)?)).copied(),
                to: indices.last().and_then(|index| cuts.get(index - 1)).copied(),
            },
            (_, [index]) => Test::Is(self.text(*index).into()),
            _ => {
                let mut texts: Vec<String> =
                    indices.iter().map(|&index| self.text(index).into()).collect();
                texts.sort_unstable();
                ascending(&mut texts, |text| text.parse().unwrap_or(0.0));
                Test::OneOf(texts)
            }
        };
        Condition { column: self.name().into(), test }
    }

    /// The value of the other column that each of this one's goes with, as a host does with its region,
    /// if a sample shows no common value with two. The columns are then not worth combining.
    pub fn partners_in(&self, other: &Self) -> Option<Vec<u8>> {
        let mut partners = vec![None; self.width];
        for row in spread_rows(self.narrow.len(), SAMPLE) {
            let (own, partner) = (self.narrow[row] as usize, other.narrow[row]);
            let is_usual = *partners[own].get_or_insert(partner) == partner;
            if own != OTHER && (partner as usize == OTHER || !is_usual) {
                return None;
            }
        }
        Some(partners.into_iter().map(|partner| partner.unwrap_or(OTHER as u8)).collect())
    }

    /// Whether every row has the partner of its value.
    pub fn always_has(&self, partners: &[u8], other: &Self) -> bool {
        let mut expected = [0; super::BLOCK];
        blocks(self.narrow.len()).all(|block| {
            let expected = &mut expected[..block.len()];
            translate(&self.narrow[block.clone()], partners, expected);
            let pairs = expected.iter().zip(&other.narrow[block]);
            pairs.fold(0, |bits, (expected, found)| bits | (expected ^ found)) == 0
        })
    }

    /// Whether its values come back at least three times each, as the hours of a long log do.
    pub fn recurs(&self) -> bool {
        let changes = self.narrow.iter().zip(self.narrow.iter().skip(1)).filter(|(a, b)| a != b);
        changes.count() + 1 >= 3 * (self.width - 1)
    }
}

/// One dimension's part in a subset: the row has any of these indices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clause {
    pub dimension: usize,
    pub indices: Vec<usize>,
}

impl Clause {
    pub fn new(dimension: usize, index: usize) -> Self {
        Self { dimension, indices: vec![index] }
    }
}

/// The rows, out of `all`, that meet every clause.
pub fn rows_of<'a>(
    dimensions: &[impl Borrow<Dimension<'a>>],
    clauses: &[Clause],
    all: usize,
) -> Vec<u32> {
    if clauses.is_empty() {
        return (0..all as u32).collect();
    }
    let test = |clause: &Clause| dimensions[clause.dimension].borrow().test_for(&clause.indices);
    let tests: Vec<_> = clauses.iter().map(test).collect();
    rows_where(&tests.iter().map(|(bytes, wanted)| (&**bytes, *wanted)).collect::<Vec<_>>())
}

pub fn conditions_of<'a>(
    dimensions: &[impl Borrow<Dimension<'a>>],
    clauses: &[Clause],
) -> Vec<Condition> {
    clauses
        .iter()
        .map(|clause| dimensions[clause.dimension].borrow().condition(&clause.indices))
        .collect()
}
