//! Files in, tables and series out. Every input here is made for the test.
#![cfg(not(target_arch = "wasm32"))]

mod archives;
mod cells;
mod csv;
mod metrics;
mod requests;
mod sampling;
mod saved;

use std::io::Cursor;
use undertone::ingest::{Dataset, Intake, ReadError, ReadOptions};
use undertone::table::Table;

fn read_all(files: &[(&str, &[u8])], options: &ReadOptions) -> Result<Vec<Dataset>, ReadError> {
    let mut intake = Intake::new(options)?;
    for (name, bytes) in files {
        intake.read(name, Cursor::new(bytes), &mut |_| {})?;
    }
    intake.finish()
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Dataset {
    read_all(&[("file", bytes.as_ref())], options).unwrap().remove(0)
}

fn read(bytes: impl AsRef<[u8]>) -> Dataset {
    read_with(bytes, &ReadOptions::default())
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_all(&[("file", bytes.as_ref())], &ReadOptions::default()).unwrap_err().to_string()
}

fn lines(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

fn texts<'a>(table: &'a Table, column: &str) -> Vec<&'a str> {
    let text = table.column(column).unwrap_or_else(|| panic!("no {column}")).text().unwrap();
    (0..table.rows).map(|row| text.get(row)).collect()
}

fn numbers(table: &Table, column: &str) -> Vec<f64> {
    table.column(column).unwrap().numbers().unwrap().iter().collect()
}

fn first_time(dataset: &Dataset) -> String {
    dataset.receipt.first_time.unwrap().to_string()
}
