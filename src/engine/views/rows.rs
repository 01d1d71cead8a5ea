//! The rows themselves, a window at a time.

use crate::engine::sources::Log;
use crate::engine::{Answer, Engine};
use crate::finding::words;
use crate::finding::words::inert;
use crate::ingest::WEIGHT_COLUMN;
use crate::report::page::{Block, Control, ControlInput, Link, RowList};
use crate::report::place::{Place, RowQuery};
use crate::report::sheet::{Cell, csv};
use crate::stats::ranking::ascending;
use crate::table::{Column, Condition, Filter, Meaning, Role, Table, Values};
use serde::Serialize;
use std::sync::Arc;

const STANDS_FOR: &str = "stands for";
const SERIES_LISTED: usize = 40;
const LONGEST_TEXT: usize = 300;
/// Paths often differ only in their ends, which a narrow cell would cut off.
const LONGEST_PATH: usize = 36;
/// The most that a spreadsheet opens.
const MOST_ROWS_SAVED: usize = 1_048_575;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RowWindow {
    pub headings: Vec<String>,
    pub numeric: Vec<bool>,
    pub rows: Vec<Vec<Cell>>,
}

/// The rows that a query finds, kept while the operator scrolls.
pub struct Listing {
    query: RowQuery,
    table: Arc<Table>,
    rows: Vec<u32>,
}

impl Listing {
    /// The file's own columns, the kind of request and whatever the query names, the most telling first.
    fn columns(&self) -> Vec<&Column> {
        let named = |column: &Column| {
            self.query.conditions.iter().any(|condition| condition.column == column.name)
        };
        let has_a_source_in_use = |column: &Column| {
            column
                .derived_from
                .as_ref()
                .and_then(|source| self.table.column(source))
                .is_some_and(|source| source.role != Role::Ignored)
        };
        let unlisted_kinds = self.table.columns.iter().filter(|column| {
            column.meaning == Meaning::Kind
                && column.derived_from.is_some()
                && !has_a_source_in_use(column)
        });
        let stand_in = unlisted_kinds
            .rev()
            .max_by_key(|column| column.text().map(|text| text.dictionary.size()));
        let listed = self.table.columns.iter().filter(|column| {
            column.derived_from.is_none()
                || named(column)
                || stand_in.is_some_and(|own| own.name == column.name)
        });
        let mut columns: Vec<&Column> = listed.collect();
        ascending(&mut columns, |column| match column.meaning {
            _ if self.table.duration.as_ref() == Some(&column.name) => 0.0,
            _ if column.role == Role::Ignored => 4.0,
            Meaning::Kind => 1.0,
            Meaning::Server | Meaning::Outcome => 2.0,
            _ => 3.0,
        });
        columns
    }

    fn headings(&self) -> Vec<String> {
        let first = self.table.time_heading().unwrap_or("row");
        let names = [first]
            .into_iter()
            .chain(self.columns().into_iter().map(|column| column.name.as_str()));
        names.chain(self.table.weights.as_ref().map(|_| STANDS_FOR)).map(String::from).collect()
    }
}

impl Engine {
    fn listing(&self, query: &RowQuery) -> Answer<Arc<Listing>> {
        self.selection.listing.get(query, || self.list(query))
    }

    fn list(&self, query: &RowQuery) -> Answer<Listing> {
        let table = match self
            .selection
            .log(query.source.as_deref())
            .filter(|_| query.series.is_empty())
        {
            Some(log) => log.table.clone(),
            None => {
                let grid = self.grid(query.series.first().map(String::as_str))?;
                let wanted = grid.series.iter().filter(|series| {
                    query.series.is_empty() || query.series.contains(&series.name)
                });
                Log::of_series(grid, &wanted.take(SERIES_LISTED).collect::<Vec<_>>(), self.clock())
                    .table
            }
        };
        let found_by = |query: &RowQuery| {
            let mut matching = table.matching(&query.conditions);
            matching.keep_only(table.rows_between(query.from, query.to));
            matching
        };
        let mut matching = found_by(query);
        query.except.iter().for_each(|except| matching.remove(&found_by(except)));
        let mut rows = matching.list();
        if let Some(typed) =
            (Filter { terms: query.terms.clone(), ..Filter::default() }).rows(&table)
        {
            rows.retain(|&row| typed.0[row as usize]);
        }
        if let Some(values) =
            query.measured.as_ref().and_then(|name| table.measured(table.column(name)?))
        {
            rows.retain(|&row| values.get(row as usize).is_finite());
        }
        if let Some(values) = query.highest.as_ref().and_then(|name| table.column(name)?.numbers())
        {
            // One integer holds the value's order above the row, which sorts many times faster than a lookup.
            let order = |value: f32| {
                if value.is_nan() {
                    u32::MAX
                } else {
                    value.to_bits() ^ if value < 0.0 { 0 } else { u32::MAX >> 1 }
                }
            };
            let mut keys: Vec<u64> = rows
                .iter()
                .map(|&row| {
                    u64::from(order(values.get(row as usize) as f32 + 0.0)) << 32 | u64::from(row)
                })
                .collect();
            keys.sort_unstable();
            rows = keys.into_iter().map(|key| key as u32).collect();
        }
        Ok(Listing { query: query.clone(), table, rows })
    }

    /// Some rows for the page, whose cells are narrow and show their whole text when asked.
    pub fn rows(&self, query: &RowQuery, first: usize, count: usize) -> Answer<RowWindow> {
        self.window(query, first, count, LONGEST_PATH)
    }

    pub(in crate::engine) fn first_rows(
        &self,
        query: &RowQuery,
        count: usize,
    ) -> Answer<RowWindow> {
        self.window(query, 0, count, LONGEST_TEXT)
    }

    fn window(
        &self,
        query: &RowQuery,
        first: usize,
        count: usize,
        longest_path: usize,
    ) -> Answer<RowWindow> {
        let listing = self.listing(query)?;
        let (table, columns) = (&listing.table, listing.columns());
        let cell = |column: &Column, row: usize| match &column.values {
            Values::Numbers(numbers) => Cell::amount(numbers.get(row), &column.unit),
            Values::Text(text) => {
                let condition = Some(text.get(row))
                    .filter(|value| !value.is_empty())
                    .map(|value| Condition::is(&column.name, value));
                let most = if text.get(row).starts_with('/') { longest_path } else { LONGEST_TEXT };
                Cell { condition, ..Cell::text(words::shortened(text.get(row), most)) }
            }
        };
        let cells = |&row: &u32| {
            let row = row as usize;
            let when = table
                .time_at(row)
                .map_or((row + 1).to_string(), |time| self.clock().say_exactly(time));
            let weight =
                table.weights.as_ref().map(|weights| Cell::number(weights.get(row), words::number));
            [Cell::text(when)]
                .into_iter()
                .chain(columns.iter().map(|column| cell(column, row)))
                .chain(weight)
                .collect()
        };
        let numeric = [false]
            .into_iter()
            .chain(columns.iter().map(|column| column.numbers().is_some()))
            .chain([true])
            .collect();
        Ok(RowWindow {
            headings: listing.headings(),
            numeric,
            rows: listing.rows.iter().skip(first).take(count).map(cells).collect(),
        })
    }

    /// The rows with their exact values: times in UTC, and durations in milliseconds.
    pub(in crate::engine) fn rows_as_csv(&self, query: &RowQuery) -> Answer<String> {
        let listing = self.listing(query)?;
        if listing.rows.len() > MOST_ROWS_SAVED {
            let (rows, most) =
                (words::count(listing.rows.len() as f64), words::count(MOST_ROWS_SAVED as f64));
            return Err(crate::engine::Unanswerable(format!(
                "{rows} rows are more than the {most} that a spreadsheet opens. Filter them first."
            )));
        }
        let (table, columns) = (&listing.table, listing.columns());
        let field = |column: &Column, row: usize| match &column.values {
            Values::Numbers(numbers) => Some(numbers.get(row))
                .filter(|value| !value.is_nan())
                .map_or(String::new(), |value| value.to_string()),
            Values::Text(text) => inert(text.get(row)),
        };
        let record = |&row: &u32| {
            let row = row as usize;
            let when = table.time_at(row).map_or((row + 1).to_string(), |time| time.to_string());
            let weight = table.weights.as_ref().map(|weights| weights.get(row).to_string());
            [when]
                .into_iter()
                .chain(columns.iter().map(|column| field(column, row)))
                .chain(weight)
                .collect()
        };
        let heading = |name: String| match table.column(&name) {
            Some(column) if column.unit.is_duration() && !name.ends_with("ms") => {
                inert(&format!("{name} (ms)"))
            }
            None if name == STANDS_FOR => WEIGHT_COLUMN.into(),
            _ => inert(&name),
        };
        Ok(csv([listing.headings().into_iter().map(heading).collect()]
            .into_iter()
            .chain(listing.rows.iter().map(record))))
    }

    pub(super) fn row_list(&self, title: &str, query: RowQuery, visible: usize) -> Answer<Block> {
        Ok(Block::Rows(RowList {
            title: title.into(),
            count: self.listing(&query)?.rows.len(),
            query,
            visible,
        }))
    }

    pub(super) fn rows_view(&self, query: &RowQuery) -> Answer<Vec<Block>> {
        let table = &self.listing(query)?.table;
        let measures = table.columns.iter().filter(|column| column.role == Role::Measure);
        let orders =
            measures.map(|column| (column.name.clone(), format!("highest {} first", column.name)));
        let plain = if table.times.is_some() { "earliest first" } else { "as they came" };
        let options = [(String::new(), plain.into())].into_iter().chain(orders).collect();
        let order =
            ControlInput::Choice { options, chosen: query.highest.clone().unwrap_or_default() };
        let controls = self.source_control(query.source.as_deref()).into_iter().chain([Control {
            field: "highest",
            label: "Order",
            input: order,
        }]);
        let mut blocks = vec![Block::Controls(controls.collect())];

        let mut told: Vec<String> =
            query.conditions.iter().map(|condition| words::condition(condition, table)).collect();
        told.extend(query.terms.iter().map(|term| self.say_term(term)));
        told.extend(query.from.map(|from| format!("time from {}", self.clock().say(from))));
        told.extend(query.to.map(|to| format!("time {}", self.say_until(to))));
        told.extend((!query.except.is_empty()).then(|| "no part in another finding".into()));
        told.extend(query.measured.iter().map(|name| format!("a usable {name}")));
        if !told.is_empty() {
            let all = Link::to(
                "Show all rows",
                Place::Rows(RowQuery { source: query.source.clone(), ..RowQuery::default() }),
            );
            blocks.push(Block::Notice(format!("Rows with {}.", words::list(&told, 8)), vec![all]));
        }
        blocks.push(Block::Panel(vec![self.row_list("Rows", query.clone(), 17)?]));
        Ok(blocks)
    }
}
