//! Bad lines cost only themselves.

use super::samples::SAMPLES;
use super::{read, read_with, sample, totals};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use undertone::ingest::ReadOptions;

/// The samples in which each line is a record.
fn line_samples() -> impl Iterator<Item = (&'static str, String, u64, f64)> {
    let all = SAMPLES.iter().map(|&(file, _, rows, sum)| (file, sample(file), rows, sum));
    all.filter(|(_, text, rows, _)| text.lines().count() as u64 == *rows)
}

#[test]
fn a_line_of_noise_is_reported_by_its_number() {
    for (file, text, rows, sum) in line_samples() {
        let mut lines: Vec<_> = text.lines().collect();
        lines.insert(3, "~~ noise ~~");
        let receipt = read(&(lines.join("\n") + "\n")).receipt;
        assert_eq!(totals(&receipt), (rows, sum), "{file}");
        assert_eq!(receipt.skipped_lines[0].lines, [4], "{file}");
    }
}

#[test]
fn a_last_line_cut_anywhere_is_reported_or_read_but_disturbs_nothing() {
    for (file, text, rows, sum) in line_samples() {
        let last = text.lines().last().unwrap();
        let whole = totals(&read(&format!("{text}{last}\n")).receipt).1;
        for length in (1..last.len()).step_by(3) {
            let receipt = read(&format!("{text}{}", &last[..length])).receipt;
            let (now_rows, now) = totals(&receipt);
            let is_reported = (now_rows, now, receipt.skipped) == (rows, sum, 1);
            // Cut within or after its duration, a line cannot always be told from a whole one.
            let is_read =
                now_rows == rows + 1 && now <= whole && receipt.duration.unwrap().count == now_rows;
            assert!(is_reported || is_read, "{file}: {}", &last[..length]);
        }
    }
}

#[test]
fn a_line_cut_in_the_middle_of_a_file_makes_no_table_of_its_own() {
    for file in ["envoy.log", "s3.log", "uwsgi.log"] {
        let text = sample(file);
        let line = text.lines().last().unwrap();
        let cut = &line[..line.find(" 416").unwrap() + 4];
        let receipt = read(&format!("{text}{cut}\n{text}")).receipt;
        assert_eq!((totals(&receipt), receipt.skipped), ((12, 1422.0), 1), "{file}");
    }
}

#[test]
fn lines_run_together_are_reported() {
    let text = sample("nginx.log");
    let receipt = read(&format!("{text}{}{text}", &text[..80])).receipt;
    assert_eq!((receipt.rows, receipt.skipped), (47, 1));
}

#[test]
fn a_damaged_record_in_a_document_costs_only_itself() {
    for (file, key) in [("records.json", "\"status\": 404"), ("browser.har", "\"status\": 404")] {
        let receipt = read(&sample(file).replace(key, "oops")).receipt;
        assert_eq!((totals(&receipt), receipt.skipped), ((5, 690.0), 1), "{file}");
        let text = sample(file);
        let receipt = read(&text[..text.find(key).unwrap()]).receipt;
        assert_eq!((totals(&receipt), receipt.skipped), ((4, 679.0), 1), "{file}");
    }
}

#[test]
fn a_file_of_mostly_bad_lines_is_described_and_refused() {
    let text = sample("alb.log") + &"lorem ipsum dolor\n".repeat(50);
    let error = read_with(text, &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.contains("AWS ALB") && error.contains("lorem ipsum"), "{error}");
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_edit_of_a_sample_panics(
        which in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, "[\\[\\]{}\"\\\\:=,/|# \t\n0-9a.µ-]{0,4}"), 1..12),
    ) {
        let mut bytes = sample(SAMPLES[which].0).into_bytes();
        for (place, length, text) in edits {
            let at = place.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), text.bytes());
        }
        let lines = bytes.split(|&byte| byte == b'\n').count() as u64;
        for table in read_with(&bytes, &ReadOptions::default()).unwrap_or_default() {
            prop_assert!(table.receipt.rows <= lines);
        }
    }
}
