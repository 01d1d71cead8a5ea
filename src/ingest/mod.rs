//! From the bytes of files to tables and series.
//!
//! A file is unpacked (`unpack`), cut into blocks of lines (`stream`) and recognised (`format`).
//! Its format's parser hands raw cells to a `sink`; `draft` types them a column at a time, and
//! `shape` finds what the columns mean. Only the parsers know about formats.

pub mod cells;
mod delimited;
mod draft;
mod error;
mod fold;
pub mod format;
mod gzip;
mod intake;
mod json_documents;
mod json_tree;
mod logs;
mod metrics;
mod names;
mod options;
mod receipt;
mod sample;
mod search;
mod shape;
pub mod sink;
mod stream;
mod summary;
mod unpack;
mod workbook;

pub use cells::DurationUnit;
pub use error::ReadError;
pub use intake::{Dataset, Intake};
pub use names::WEIGHT_COLUMN;
pub use options::{DateOrder, DecimalMark, ReadOptions};
pub use receipt::{
    Answer, ColumnReceipt, ColumnType, DurationReceipt, Question, Receipt, SeriesReceipt,
    SkippedLines, TableKind,
};
pub use shape::marks_failure;
pub use summary::write_summary;
pub use unpack::is_packed;
