//! Any bytes, as a file, must give a result or an error. With tests/samples as seeds this reaches
//! every parser, since each is chosen by the file's content.
#![no_main]

use std::io::Cursor;
use undertone::ingest::{Intake, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A first line that starts with `!` is a user's log format.
    let format = bytes.strip_prefix(b"!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let log_format = format.map(|format| String::from_utf8_lossy(format).into());
    let options = ReadOptions { log_format, max_rows: Some(1000), ..ReadOptions::default() };
    let mut intake = Intake::new(&options).expect("the options are valid");
    if intake.read("file", Cursor::new(bytes), &mut |_| {}).is_ok() {
        for dataset in intake.finish().unwrap_or_default() {
            assert!(dataset.receipt.duration.is_none_or(|duration| duration.sum_ms.is_finite()));
            undertone::table::align(dataset.series);
        }
    }
});
