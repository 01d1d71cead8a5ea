//! Request logs, read through the same entry as the page and the command line use.
#![cfg(not(target_arch = "wasm32"))]

mod custom;
mod damage;
mod durations;
mod samples;
mod variations;

use undertone::ingest::{Dataset, Intake, ReadError, ReadOptions, Receipt};

fn read_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Vec<Dataset>, ReadError> {
    let mut intake = Intake::new(options)?;
    intake.read_stream("unnamed", text.as_ref(), &mut |_| {})?;
    intake.finish()
}

/// The one table that a text gives.
fn read(text: &str) -> Dataset {
    let mut tables =
        read_with(text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(tables.len(), 1, "{text}");
    tables.remove(0)
}

/// The rows, and the sum of their durations to a microsecond.
fn totals(receipt: &Receipt) -> (u64, f64) {
    let sum = receipt.duration.as_ref().map_or(0.0, |duration| duration.sum_ms);
    (receipt.rows, (sum * 1e3).round() / 1e3)
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/samples/logs/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// The values of a column of text, row by row; none if there is no such column.
fn texts(dataset: &Dataset, name: &str) -> Vec<String> {
    let table = dataset.rows.as_ref().unwrap();
    let text = table.column(name).and_then(|column| column.text());
    text.map_or_else(Vec::new, |text| (0..table.rows).map(|row| text.get(row).into()).collect())
}
