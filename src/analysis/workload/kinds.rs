//! Which columns say what kind of request a row is, and so which rows are alike.

use super::measure::Measure;
use super::scale::LEVELS_PER_UNIT;
use super::{WorkloadError, blocks, spread_rows};
use crate::stats::ranking::descending;
use crate::stats::{moments::Moments, order::median};
use crate::table::{Column, Condition, Meaning, Role, Table, Text};

/// Enough rows to judge a column.
const SAMPLE: usize = 20_000;
/// A kind needs this many rows to be compared within itself.
pub const FEWEST_ROWS: u32 = 5;
/// More kinds than this are pooled with the rare ones, which bounds the memory of their histograms.
const MOST_KINDS: usize = 1500;
/// The pool of rows whose kinds are too rare to stand alone.
pub const RARE: u16 = 0;
/// A derived column must beat the plain one by this much to be chosen.
const PLAIN_BONUS: f64 = 0.01;
/// With no hint from its name, a column gives the kind if its values typically differ by this much
/// in log units. One slow host among equals does not do that.
const TYPICAL_DIFFERENCE: f64 = 0.25;

/// The kind of every row.
pub struct Kinds<'a> {
    pub columns: Vec<&'a Column>,
    /// From 1, the commonest first; or [`RARE`].
    pub of_row: Vec<u16>,
    /// Each kind's code in each of the columns; the entry for [`RARE`] means nothing.
    codes: Vec<Vec<u32>>,
}

impl<'a> Kinds<'a> {
    pub fn of(table: &Table, columns: &[&'a Column]) -> Self {
        let mut kinds =
            Self { columns: Vec::new(), of_row: vec![1; table.rows], codes: vec![Vec::new(); 2] };
        kinds.divide_by(columns);
        kinds
    }

    pub fn divide_by(&mut self, columns: &[&'a Column]) {
        for &column in columns {
            if let Some(text) = column.text() {
                self.divide(text);
                self.columns.push(column);
            }
        }
    }

    /// The number of kinds, [`RARE`] included.
    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// What names a kind other than [`RARE`].
    pub fn conditions(&self, kind: usize) -> Vec<Condition> {
        let named = self.columns.iter().zip(&self.codes[kind]).filter_map(|(column, &code)| {
            Some(Condition::is(&column.name, column.text()?.dictionary.get(code)))
        });
        named.collect()
    }

    fn divide(&mut self, text: &Text) {
        let (value_of_code, codes) = commonest(&text.counts());
        let (value_of_row, values) = (text.codes.looked_up(&value_of_code), codes.len() + 1);
        // A pair of a kind and a value has the number `kind * values + value`.
        let pairs = if self.columns.is_empty() {
            self.of_row = value_of_row;
            (values + 1..2 * values).collect()
        } else {
            let mut sizes = vec![0; self.count() * values];
            for block in blocks(value_of_row.len()) {
                count_pairs(&self.of_row[block.clone()], &value_of_row[block], values, &mut sizes);
            }
            sizes[..values].fill(0);
            sizes.iter_mut().step_by(values).for_each(|size| *size = 0);
            let (kind_of_pair, pairs) = commonest(&sizes);
            for block in blocks(value_of_row.len()) {
                pair_up(
                    &mut self.of_row[block.clone()],
                    &value_of_row[block],
                    values,
                    &kind_of_pair,
                );
            }
            pairs
        };
        let named = |pair: usize| {
            [&self.codes[pair / values][..], &[codes[pair % values - 1] as u32]].concat()
        };
        self.codes = [Vec::new()].into_iter().chain(pairs.into_iter().map(named)).collect();
    }
}

#[inline(never)]
fn count_pairs(kinds: &[u16], value_of_row: &[u16], values: usize, sizes: &mut [u32]) {
    for (&kind, &value) in kinds.iter().zip(value_of_row) {
        sizes[kind as usize * values + value as usize] += 1;
    }
}

#[inline(never)]
fn pair_up(kinds: &mut [u16], value_of_row: &[u16], values: usize, kind_of_pair: &[u16]) {
    for (kind, &value) in kinds.iter_mut().zip(value_of_row) {
        *kind = kind_of_pair[*kind as usize * values + value as usize];
    }
}

/// Numbers from 1 for the entries with enough rows, and those entries in that order.
fn commonest(sizes: &[u32]) -> (Vec<u16>, Vec<usize>) {
    let mut common: Vec<usize> =
        (0..sizes.len()).filter(|&entry| sizes[entry] >= FEWEST_ROWS).collect();
    descending(&mut common, |&entry| sizes[entry].into());
    common.truncate(MOST_KINDS);
    let mut numbers = vec![RARE; sizes.len()];
    common.iter().zip(1..).for_each(|(&entry, number)| numbers[entry] = number);
    (numbers, common)
}

/// The `named` columns, or else the one that best tells requests apart, and the method.
pub fn kind_columns<'a>(
    table: &'a Table,
    measure: Option<&Measure>,
    named: &[String],
) -> Result<Vec<&'a Column>, WorkloadError> {
    let texts = || {
        table
            .columns
            .iter()
            .filter(|column| column.role == Role::Dimension && column.text().is_some())
    };
    if !named.is_empty() {
        let wanted = named.iter().filter(|name| *name != "none" || table.column(name).is_some());
        return wanted
            .map(|name| {
                texts().find(|column| column.name == *name).ok_or_else(|| {
                    WorkloadError::no_such_column(
                        name,
                        "text",
                        &texts().map(|column| column.name.as_str()).collect::<Vec<_>>(),
                    )
                })
            })
            .collect();
    }
    let best = |meaning: Meaning, good: &dyn Fn(&Fit) -> bool| {
        let fits = texts()
            .filter(|column| column.meaning == meaning)
            .filter_map(|column| Some((column, Fit::of(column, measure)?)));
        let fits: Vec<_> = fits.filter(|(_, fit)| good(fit)).collect();
        fits.into_iter()
            .rev()
            .max_by(|a, b| a.1.merit.total_cmp(&b.1.merit))
            .map(|(column, _)| column)
    };
    let main = best(Meaning::Kind, &|_| true)
        .or_else(|| best(Meaning::Other, &|fit| fit.typical_difference >= TYPICAL_DIFFERENCE));
    Ok(main.into_iter().chain(best(Meaning::Method, &|_| true)).collect())
}

/// How well a column's values sort the rows.
struct Fit {
    /// The share of variance that its common values explain, adjusted for their number; with no
    /// measure, the detail that they give. Either counts for less where many rows have rare values.
    merit: f64,
    typical_difference: f64,
}

impl Fit {
    /// `None` for a column with one value, or with no common one.
    fn of(column: &Column, measure: Option<&Measure>) -> Option<Self> {
        let text = column.text()?;
        let (mut place_of_code, mut by_code) = (vec![0u16; text.dictionary.size()], Vec::new());
        for row in spread_rows(text.codes.len(), SAMPLE)
            .filter(|&row| measure.is_none_or(|measure| measure.takes_part(row)))
        {
            let level =
                measure.map_or(0.0, |measure| f64::from(measure.levels[row]) / LEVELS_PER_UNIT);
            let place = &mut place_of_code[text.codes.get(row) as usize];
            if *place == 0 {
                by_code.push(Moments::default());
                *place = by_code.len() as u16;
            }
            by_code[*place as usize - 1].add(level, 1.0);
        }
        let (common, rare): (Vec<Moments>, Vec<Moments>) =
            by_code.iter().partition(|value| value.count >= f64::from(FEWEST_ROWS));
        if by_code.len() < 2 || common.is_empty() {
            return None;
        }
        let pooled =
            |parts: &[Moments]| parts.iter().fold(Moments::default(), |all, part| all.with(*part));
        let (rare, all) = (pooled(&rare), pooled(&common).with(pooled(&rare)));
        let merit = match all.variance().filter(|variance| *variance > 0.0) {
            Some(variance) => {
                let within: f64 = common
                    .iter()
                    .chain([&rare])
                    .filter_map(|part| Some(part.variance()? * part.count))
                    .sum();
                1.0 - within / (variance * all.count)
            }
            None => common
                .iter()
                .map(|part| part.count / all.count * (all.count / part.count).ln())
                .sum(),
        };
        let mut means: Vec<f64> = common
            .iter()
            .filter(|part| part.count >= 20.0)
            .filter_map(|part| part.mean())
            .collect();
        let middle = median(&mut means).filter(|_| means.len() >= 3);
        let typical = middle.and_then(|middle| {
            median(&mut means.iter().map(|mean| (mean - middle).abs()).collect::<Vec<_>>())
        });
        let (covered, plain) =
            (1.0 - rare.count / all.count, f64::from(column.derived_from.is_none()));
        Some(Self {
            merit: (merit + 0.1) * covered + PLAIN_BONUS * plain,
            typical_difference: typical.unwrap_or(0.0) * covered,
        })
    }
}
