//! How each file was read.

use crate::engine::{Answer, Engine, Unanswerable};
use crate::finding::words;
use crate::ingest::{Receipt, SeriesReceipt};
use crate::report::page::{Block, Control};
use crate::report::place::FilesPlace;
use crate::report::sheet::{Cell, Sheet};
use crate::report::sql::{Dialect, SUMMARY_ROWS, Sample, summary_query};
use crate::report::text::receipt;

const EXAMPLE_TABLE: &str = "requests";

impl Engine {
    /// What one table of the files holds, in a sentence.
    pub(in crate::engine) fn say_receipt(&self, receipt: &Receipt) -> String {
        let held = receipt::size(receipt);
        let say = |time| self.clock().civil(time).strftime("%Y-%m-%d %H:%M:%S");
        let span = receipt
            .first_time
            .zip(receipt.last_time)
            .map_or("with no times".into(), |(first, last)| {
                format!("from {} to {}", say(first), say(last))
            });
        let skipped = if receipt.skipped > 0 {
            format!(", {} skipped", words::counted(receipt.skipped as f64, "line"))
        } else {
            String::new()
        };
        format!("{}: {}, {held} {span}{skipped}.", words::list(&receipt.files, 3), receipt.format)
    }

    /// The series that have become rates in their grid, and so have another unit there.
    pub(in crate::engine) fn counters<'a>(&self, receipts: &'a [Receipt]) -> Vec<&'a str> {
        let units = self
            .loaded
            .grids
            .iter()
            .flat_map(|grid| &grid.series)
            .map(|series| (&series.name, &series.unit));
        let units: foldhash::HashMap<_, _> = units.collect();
        let is_counter = |series: &&SeriesReceipt| {
            units.get(&series.name).is_some_and(|&unit| *unit != series.unit)
        };
        receipts
            .iter()
            .flat_map(|receipt| &receipt.series)
            .filter(is_counter)
            .map(|series| series.name.as_str())
            .collect()
    }

    /// The query that reduces a table shaped like the first one here to a summary.
    pub fn summary_query(
        &self,
        dialect: Dialect,
        table_name: &str,
        most_rows: u32,
    ) -> Answer<String> {
        let log = self.loaded.logs.first();
        let receipt = self
            .receipts
            .get(log.map_or(0, |log| log.receipt))
            .ok_or_else(|| Unanswerable("no file is open".into()))?;
        let sample = Sample {
            receipt,
            rows: log.map(|log| &*log.table),
            counters: self.counters(std::slice::from_ref(receipt)),
        };
        summary_query(dialect, table_name, &sample, most_rows).map_err(Unanswerable)
    }

    pub(super) fn files_view(&self, place: &FilesPlace) -> Vec<Block> {
        let receipts = self.receipts.iter().enumerate().map(|(index, receipt)| {
            let mut blocks = vec![Block::Lead(self.say_receipt(receipt))];
            blocks.extend(receipt.notes.iter().map(|note| Block::Note(without_flags(note))));
            blocks.extend(skipped_lines(receipt).map(Block::Sheet));
            blocks.push(Block::ColumnRoles(index));
            Block::Panel(blocks)
        });
        vec![Block::Columns(
            58,
            receipts.collect(),
            vec![Block::ReadSettings, self.summary_panel(place)],
        )]
    }

    fn summary_panel(&self, place: &FilesPlace) -> Block {
        let engines = [
            (Dialect::Duckdb, "DuckDB"),
            (Dialect::Spark, "Spark"),
            (Dialect::Clickhouse, "ClickHouse"),
        ];
        let query = self.summary_query(
            place.engine,
            place.table.as_deref().unwrap_or(EXAMPLE_TABLE),
            SUMMARY_ROWS,
        );
        let advice = format!(
            "If this file is a sample of a table in a database, run this query there. It gives a summary of at most about {} rows: save that as CSV and drop it here.",
            words::count(f64::from(SUMMARY_ROWS))
        );
        Block::Panel(vec![
            Block::Heading("Too big to export?".into()),
            Block::Note(advice),
            Block::Controls(vec![
                Control::choice("engine", "Engine", &engines, &place.engine),
                Control::text("table", "Table", place.table.clone(), EXAMPLE_TABLE),
            ]),
            query.map_or_else(
                |error| Block::Note(words::sentence(&error.0)),
                |query| Block::More("Show the query".into(), vec![Block::Code(query)]),
            ),
        ])
    }
}

/// A reader's note without its closing advice about a flag: the page has a control for each.
pub fn without_flags(note: &str) -> String {
    note.split_once("; --").map_or(note.into(), |(fact, _)| format!("{fact}."))
}

fn skipped_lines(receipt: &Receipt) -> Option<Sheet> {
    let mut sheet =
        Sheet::new("Skipped lines", &["Why", "Lines", "File", "Line numbers", "The first begins"]);
    for skipped in &receipt.skipped_lines {
        let numbers: Vec<String> = skipped.lines.iter().map(u64::to_string).collect();
        let more = if skipped.count > numbers.len() as u64 { ", …" } else { "" };
        let texts = [skipped.file.clone(), numbers.join(", ") + more, skipped.sample.clone()]
            .map(Cell::text);
        sheet.add(
            [Cell::text(&skipped.reason), Cell::number(skipped.count as f64, words::count)]
                .into_iter()
                .chain(texts)
                .collect(),
        );
    }
    (!sheet.rows.is_empty()).then_some(sheet)
}
