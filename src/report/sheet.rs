//! A table of results.

use super::place::Place;
use crate::finding::words::{self, inert};
use crate::table::{Condition, Table, Unit};
use serde::{Deserialize, Serialize};

const LONGEST_PART: usize = 32;
const LONGEST_VALUE: usize = 20;
/// Values this short, such as hours, mean nothing without their column.
const BARE_VALUE: usize = 4;
/// What a cell with no value shows.
pub const NOTHING: &str = "–";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Cell {
    pub text: String,
    /// What the cell sorts by, and what a spreadsheet gets.
    pub value: Option<f64>,
    /// Lets the operator keep or exclude the rows with this value.
    pub condition: Option<Condition>,
    /// Shown in place of the text where there are any, each with its own condition.
    pub parts: Vec<Cell>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A number as `say` puts it, or a dash where it is missing.
    pub fn number(value: impl Into<Option<f64>>, say: impl Fn(f64) -> String) -> Self {
        let value = value.into().filter(|value| value.is_finite());
        Self { text: value.map_or(NOTHING.into(), say), value, ..Self::default() }
    }

    pub fn amount(value: impl Into<Option<f64>>, unit: &Unit) -> Self {
        Self::number(value, |value| words::amount(value, unit))
    }

    pub fn condition(condition: &Condition, table: &Table) -> Self {
        Self {
            condition: Some(condition.clone()),
            ..Self::text(words::condition(condition, table))
        }
    }

    /// In at most so many characters. Where a condition is long, its value says more than its column's name.
    fn brief(condition: &Condition, table: &Table, most: usize) -> Self {
        let whole = Self::condition(condition, table);
        let text = match condition.test.texts() {
            _ if whole.text.chars().count() <= most => return whole,
            [value] if value.len() > BARE_VALUE => words::shortened(value, most),
            [first, others @ ..] if first.len() > BARE_VALUE => {
                format!("{} +{}", words::shortened(first, most - 3), others.len())
            }
            _ => words::shortened(&whole.text, most),
        };
        Self { text, ..whole }
    }

    /// A short cell for each condition, to stand beside a sentence that has them in full.
    pub fn values(conditions: &[Condition], table: &Table) -> Vec<Self> {
        conditions.iter().map(|condition| Self::brief(condition, table, LONGEST_VALUE)).collect()
    }

    pub fn conditions(conditions: &[Condition], table: &Table) -> Self {
        let parts = conditions.iter().map(|condition| Self::brief(condition, table, LONGEST_PART));
        Self { parts: parts.collect(), ..Self::text(words::conditions(conditions, table)) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SheetRow {
    pub cells: Vec<Cell>,
    /// Where a click on the row leads.
    pub place: Option<Place>,
    pub chosen: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Sheet {
    pub title: String,
    pub headings: Vec<String>,
    pub rows: Vec<SheetRow>,
    /// How many rows are on show at first.
    pub shown: usize,
}

impl Sheet {
    pub fn new(title: impl Into<String>, headings: &[&str]) -> Self {
        Self {
            title: title.into(),
            headings: headings.iter().map(|&heading| heading.into()).collect(),
            rows: Vec::new(),
            shown: 10,
        }
    }

    pub fn add(&mut self, cells: Vec<Cell>) {
        self.rows.push(SheetRow { cells, place: None, chosen: false });
    }

    pub fn add_linked(&mut self, cells: Vec<Cell>, place: Place, chosen: bool) {
        self.rows.push(SheetRow { cells, place: Some(place), chosen });
    }

    /// The sheet less the columns that have nothing but one of these texts.
    pub fn without_columns_of(mut self, texts: &[&str]) -> Self {
        for column in (1..self.headings.len()).rev() {
            if self.rows.iter().all(|row| texts.contains(&&*row.cells[column].text)) {
                self.headings.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.cells.remove(column)));
            }
        }
        self
    }

    /// Each column as it is shown, and after a numeric one its bare values, for sums and sorting.
    pub fn csv(&self) -> String {
        let numeric = |column: usize| self.rows.iter().any(|row| row.cells[column].value.is_some());
        let numeric: Vec<bool> = (0..self.headings.len()).map(numeric).collect();
        let record = |pairs: Vec<(String, String)>| {
            let fields = pairs.into_iter().zip(&numeric).flat_map(|((text, value), &numeric)| {
                [Some(inert(&text)), numeric.then_some(value)]
            });
            fields.flatten().collect::<Vec<_>>()
        };
        let headings = self
            .headings
            .iter()
            .map(|heading| (heading.clone(), inert(&format!("{heading} (value)"))));
        let fields = |cell: &Cell| {
            (cell.text.clone(), cell.value.map_or(String::new(), |value| value.to_string()))
        };
        let rows = self.rows.iter().map(|row| record(row.cells.iter().map(fields).collect()));
        csv([record(headings.collect())].into_iter().chain(rows))
    }
}

/// CSV that Excel takes for UTF-8. Text is quoted, so that a locale's other separator cannot split it.
pub fn csv(records: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer("\u{feff}".as_bytes().to_vec());
    let written = records.into_iter().try_for_each(|record| writer.write_record(record));
    let bytes = written.ok().and_then(|()| writer.into_inner().ok());
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_gets_numbers_and_no_formulas() {
        let mut sheet = Sheet::new("Routes", &["Route", "Median"]);
        sheet.add(vec![Cell::text("=cmd|' /C calc'!A0"), Cell::amount(1500.0, &Unit::Millis)]);
        sheet.add(vec![Cell::text("a;=1+1"), Cell::amount(-2.5, &Unit::Plain)]);
        let lines = [
            "\u{feff}\"Route\",\"Median\",\"Median (value)\"",
            "\"'=cmd|' /C calc'!A0\",\"1.5 s\",1500",
            "\"a;=1+1\",-2.5,-2.5",
        ];
        assert_eq!(sheet.csv().lines().collect::<Vec<_>>(), lines);
    }
}
