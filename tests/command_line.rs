//! What scripts rely on: exit codes, JSON, standard input and pipes.
#![cfg(not(target_arch = "wasm32"))]

use assert_cmd::Command;
use serde_json::Value;
use std::process::{Output, Stdio};
use undertone::stories::Story;

const BINARY: &str = env!("CARGO_BIN_EXE_undertone");

fn run(words: &[&str], input: &str) -> Output {
    Command::new(BINARY).args(words).write_stdin(input).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn log() -> String {
    Story::BadDeploy.files().remove(0).text
}

#[test]
fn every_command_gives_its_key_from_standard_input() {
    let log = log();
    for (call, key) in [
        ("read", "tables"),
        ("analyze", "findings"),
        ("modes", "modes"),
        ("subsets", "subsets"),
        ("compare --at 14:00", "kinds"),
        ("correlate", "pairs"),
        ("incidents --top 1", "incidents"),
        ("acf", "trend"),
        ("forecast", "value"),
    ] {
        let output = run(&[call.split(' ').collect(), vec!["-", "--json"]].concat(), &log);
        let reply: Value = serde_json::from_slice(&output.stdout).expect(call);
        assert!(
            !reply[key].as_array().unwrap().is_empty() && reply["questions"].is_array(),
            "{call}"
        );
    }
}

#[test]
fn the_exit_status_tells_bad_input_from_a_wrong_call() {
    let unusable = run(&["analyze", "-"], "");
    assert_eq!((unusable.status.code(), text(&unusable.stderr).contains("empty")), (Some(1), true));
    assert_eq!(run(&["analyze", "no-such-file"], "").status.code(), Some(1));
    assert_eq!(run(&["read", "-", "--timezone", "Mars"], "").status.code(), Some(2));
    assert_eq!(run(&["analyze"], "").status.code(), Some(2));
    assert_eq!(run(&["analyze", "-"], "route,duration_ms\n/a,1\n/a,2\n").status.code(), Some(0));
}

#[test]
fn a_files_escape_codes_never_reach_the_terminal() {
    let output = run(&["analyze", "-"], &log().replace("web-3", "owned\u{7}\u{9b}2J\u{1b}[0m"));
    assert!(
        text(&output.stdout).contains("owned")
            && !text(&output.stdout).contains(['\u{1b}', '\u{7}', '\u{9b}'])
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("access.log"), log()).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(BINARY)
        .arg("analyze")
        .arg(folder.path())
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
}

#[test]
fn a_stray_file_in_a_folder_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("access.log"), log()).unwrap();
    std::fs::write(folder.path().join("error.log"), "").unwrap();
    let output = run(&["analyze", folder.path().to_str().unwrap()], "");
    assert!(
        text(&output.stdout).contains("/api/checkout")
            && text(&output.stderr).contains("error.log")
    );
}

#[cfg(unix)]
#[test]
fn links_in_a_folder_neither_stop_the_reading_nor_count_a_file_twice() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), "route,duration_ms\n/a,1\n").unwrap();
    for (link, target) in [("again.csv", "a.csv"), ("broken", "nowhere"), ("loop", ".")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let output = run(&["read", folder.path().to_str().unwrap(), "--json"], "");
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["tables"][0]["rows"], 1);
    assert!(text(&output.stderr).contains("broken"));
}

#[test]
fn an_output_replaces_an_earlier_one_and_never_a_log() {
    const LOG: &str = "route,duration_ms\n/a,1\n";
    for (command, flag) in [("analyze", "--report"), ("summarize", "--output")] {
        let folder = tempfile::tempdir().unwrap();
        let [log, earlier] =
            ["log", "earlier"].map(|name| format!("{}/{name}", folder.path().display()));
        std::fs::write(&log, LOG).unwrap();
        let status =
            |input: &str, output: &str| run(&[command, input, flag, output], LOG).status.code();
        assert_eq!([status(&log, &log), status("-", &log)], [Some(1); 2]);
        assert_eq!(std::fs::read_to_string(&log).unwrap(), LOG);
        assert_eq!([status(&log, &earlier), status(&log, &earlier)], [Some(0); 2]);
    }
}

#[test]
fn every_command_tells_of_lines_that_gave_no_row() {
    let log = log().replacen('\n', "\nnot a request\n", 3);
    for command in ["analyze", "subsets", "correlate"] {
        assert!(text(&run(&[command, "-"], &log).stderr).contains("3 lines skipped"), "{command}");
    }
}

/// 3,000 requests, whose `error` is given for every fifth.
fn requests(ms: u32, error: &str) -> String {
    let row = |at: u32| {
        format!("/r{},{},{}\n", at % 3, ms + at % 7, if at.is_multiple_of(5) { error } else { "" })
    };
    format!("route,duration_ms,error\n{}", (0..3000).map(row).collect::<String>())
}

/// Compares two folders of files.
fn regression(sides: [&[String]; 2]) -> Option<i32> {
    let folders = sides.map(|files| {
        let folder = tempfile::tempdir().unwrap();
        files.iter().zip(0..).for_each(|(text, at)| {
            std::fs::write(folder.path().join(format!("f{at}")), text).unwrap()
        });
        folder
    });
    let [before, after] = folders.each_ref().map(|folder| folder.path().to_str().unwrap());
    run(&["compare", before, after, "--fail-on-regression"], "").status.code()
}

#[test]
fn failures_are_compared_however_each_side_spells_them() {
    assert_eq!(regression([&[requests(50, "")], &[requests(50, "timeout")]]), Some(3));
    assert_eq!(regression([&[requests(50, "timeout")], &[requests(50, "refused")]]), Some(0));
}

#[test]
fn a_regression_in_the_smaller_of_two_logs_counts() {
    let queries = |ms: u32| {
        (0..500)
            .map(|at| format!("{{\"operation\":\"q\",\"latency_ms\":{}}}\n", ms + at % 5))
            .collect::<String>()
    };
    let before = [requests(50, ""), queries(10)];
    assert_eq!(regression([&before, &[requests(50, ""), queries(50)]]), Some(3));
    assert_eq!(regression([&before, &before]), Some(0));
}

#[test]
fn a_filter_that_keeps_nothing_is_not_called_quiet() {
    let output = run(&["analyze", "-", "--where", "route=/r0 route=/r1"], &requests(50, ""));
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), ""));
    assert_eq!(run(&["analyze", "-", "--where", "r0"], &requests(50, "")).status.code(), Some(2));
}

#[test]
fn a_summary_goes_through_a_pipe_and_says_what_it_is() {
    let summary =
        run(&["summarize", "-", "--output", "-", "--rows", "1000"], &requests(50, "")).stdout;
    let reply: Value =
        serde_json::from_slice(&run(&["analyze", "-", "--json"], text(&summary)).stdout).unwrap();
    assert!(reply["warnings"][0].as_str().unwrap().contains("This is a summary"), "{reply}");
}
