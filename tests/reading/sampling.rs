use crate::{lines, read, read_with, texts};
use undertone::ingest::{Dataset, ReadOptions, write_summary};

const ROWS: usize = 100_000;

fn millis(row: usize) -> usize {
    if row % 20_000 == 7 { 60_000 } else { 10 + row * 7919 % 50 }
}

fn log() -> String {
    lines("time,route,status,duration_s", ROWS, |row| {
        let (route, status) = (
            if row % 10_000 == 3 { "/rare" } else { "/home" },
            if row % 12_500 == 5 { 500 } else { 200 },
        );
        format!("{},{route},{status},{}", 1_773_824_400_000 + row * 13, millis(row) as f64 / 1000.0)
    })
}

fn summary_of(dataset: Dataset, size: usize) -> Vec<u8> {
    let mut summary = Vec::new();
    write_summary(&dataset.rows.unwrap(), &dataset.receipt, size, &mut summary).unwrap();
    summary
}

fn assert_stands_for_the_log(dataset: Dataset) {
    let (table, duration) = (dataset.rows.unwrap(), dataset.receipt.duration.unwrap());
    assert!((3000..=10_000).contains(&table.rows), "{}", table.rows);
    assert!((duration.count as f64 / ROWS as f64 - 1.0).abs() < 0.04, "{duration:?}");
    assert!(
        (duration.sum_ms / (0..ROWS).map(millis).sum::<usize>() as f64 - 1.0).abs() < 0.04,
        "{duration:?}"
    );
    let count =
        |column, value| texts(&table, column).into_iter().filter(|text| *text == value).count();
    let slowest = crate::numbers(&table, "duration_s")
        .into_iter()
        .filter(|&millis| millis == 60_000.0)
        .count();
    assert_eq!((count("route", "/rare"), count("status", "500"), slowest), (10, 8, 5));
}

#[test]
fn past_the_limit_a_weighted_sample_keeps_the_rare_the_failed_and_the_slow() {
    let dataset =
        read_with(log(), &ReadOptions { max_rows: Some(10_000), ..ReadOptions::default() });
    assert!(dataset.receipt.notes.iter().any(|note| note.contains("weighted sample")));
    assert_stands_for_the_log(dataset);
}

#[test]
fn a_summary_reads_back_as_the_log_it_stands_for() {
    assert_stands_for_the_log(read(summary_of(read(log()), 8000)));
}

#[test]
fn requests_that_outgrow_the_memory_are_sampled() {
    let within = |megabytes| ReadOptions { max_memory: Some(megabytes), ..ReadOptions::default() };
    assert_eq!(read_with(log(), &within(2)).receipt.stands_for, None);
    let receipt = read_with(log(), &within(1)).receipt;
    // A row takes 20 bytes.
    assert!((25_000..=52_428).contains(&receipt.rows), "{}", receipt.rows);
    assert!((receipt.stands_for.unwrap() / ROWS as f64 - 1.0).abs() < 0.02, "{receipt:?}");
}

#[test]
fn metrics_that_outgrow_the_memory_are_refused_and_never_sampled() {
    let metrics = |rows| lines("time,cpu,load", rows, |row| format!("{},5,1", 1_773_824_400 + row));
    for max_rows in [None, Some(1000), Some(u32::MAX)] {
        let options = ReadOptions { max_memory: Some(2), max_rows, ..ReadOptions::default() };
        assert_eq!(read_with(metrics(130_000), &options).receipt.rows, 130_000);
        let error =
            crate::read_all(&[("file", metrics(132_000).as_bytes())], &options).unwrap_err();
        assert!(error.to_string().contains("more than 3 MB; export a shorter time"), "{error}");
    }
}

#[test]
fn a_summary_holds_no_formula_and_reads_back_with_its_texts() {
    let summary = summary_of(read("@job,duration_ms\n=1+1,5\n'quoted,6\n-x,7\n"), 10);
    assert!(summary.starts_with(b"'@job,duration_ms,undertone_weight\n'=1+1,"));
    assert_eq!(crate::texts(&read(summary).rows.unwrap(), "@job"), ["=1+1", "'quoted", "-x"]);
}

#[test]
fn a_duration_of_unknown_unit_is_summarised_as_it_was_written() {
    for [one, other] in [["0.057", "0.113"], ["57013", "113999"], ["57000013", "113000999"]] {
        let summary = summary_of(read(format!("route,duration\n/a,{one}\n/b,{other}\n")), 10);
        assert!(summary.ends_with(format!("/a,{one},1.0000\n/b,{other},1.0000\n").as_bytes()));
    }
}

#[test]
fn a_limit_of_too_few_rows_is_refused() {
    let options = ReadOptions { max_rows: Some(0), ..ReadOptions::default() };
    assert!(crate::read_all(&[], &options).unwrap_err().to_string().contains("at least 1000"));
}
