//! Logs in which the duration is easily missed or mistaken. All lines are made up.

use super::{read, read_with, texts, totals};
use undertone::ingest::{Intake, ReadOptions, Receipt, TableKind};

const ROWS: u64 = 60;
const COMBINED: &str =
    r#"192.0.2.7 - - [02/Mar/2026:09:00:00 +0000] "GET /a HTTP/1.1" 200 <size> "-" "curl/8.5.0""#;

/// From 3 ms to 3 s, in no order.
fn millis(row: u64) -> u64 {
    (3.0 * 1.125_f64.powi((row * 37 % ROWS) as i32)) as u64
}

/// Fills in the `<names>` of a line, once for each row.
fn log(line: &str) -> String {
    let fill = |row| {
        let ms = millis(row);
        let values = [
            ("<ms>", ms.to_string()),
            ("<us>", (ms * 1000).to_string()),
            ("<s>", format!("{:.3}", ms as f64 / 1e3)),
            ("<part_ms>", (ms * 9 / 10).to_string()),
            ("<part_s>", format!("{:.6}", ms as f64 / 2e3)),
            ("<size>", (200 + row * 7919 % 50_000).to_string()),
            ("<received>", (300 + row * 131 % 400).to_string()),
            ("<pid>", (21_000 + row * 5 % 9).to_string()),
            ("<port>", (33_000 + row * 7717 % 27_000).to_string()),
            ("<kept>", (row * 3 % 5).to_string()),
        ];
        values.iter().fold(format!("{line}\n"), |line, (name, value)| line.replace(name, value))
    };
    (0..ROWS).map(fill).collect()
}

fn all() -> (u64, f64) {
    (ROWS, (0..ROWS).map(millis).sum::<u64>() as f64)
}

fn asks_for_column(receipt: &Receipt) -> bool {
    receipt.questions.iter().any(|question| question.flag.starts_with("--duration-column"))
}

#[test]
fn of_several_whole_numbers_the_likeliest_is_taken_and_the_user_asked() {
    for ending in [
        "<us> <received>",
        "<received> <us>",
        "<us> <received> <size>",
        "<us> <pid>",
        "<us> <kept>",
        "<us> shop.example 443 <port> <pid> <kept>",
        "<ms> <part_ms>",
        "<part_ms> <ms>",
    ] {
        let receipt = read(&log(&format!("{COMBINED} {ending}"))).receipt;
        assert_eq!(totals(&receipt), all(), "{ending}");
        assert!(asks_for_column(&receipt), "{ending}");
    }
    assert!(!asks_for_column(&read(&log(&format!("{COMBINED} 443 <us> 200"))).receipt));
}

#[test]
fn the_answer_makes_another_field_the_duration() {
    let text = log(&format!("{COMBINED} <ms> <part_ms>"));
    let options = read(&text).receipt.questions[0].answers[1].options.clone();
    let receipt = read_with(&text, &options).unwrap().remove(0).receipt;
    assert_eq!(totals(&receipt).1, (0..ROWS).map(|row| millis(row) * 9 / 10).sum::<u64>() as f64);
    assert!(!asks_for_column(&receipt));
}

#[test]
fn the_duration_and_the_time_are_found_in_each_layout() {
    let appended = ["<us> <part_s> miss", "<s>/<part_s>", "<part_s>/<s>"];
    let appended = appended.map(|ending| format!("{COMBINED} {ending}"));
    let others = [
        r#"192.0.2.7 - - [02/Mar/2026:09:00:00 +0000] "GET /a HTTP/1.1" 302:200 <received> <us>"#,
        "2026-03-02T09:00:00+00:00|192.0.2.7|GET /a HTTP/1.1|200|<size>||An agent (X11)|<s>",
        r#"192.0.2.7|[02/Mar/2026:09:00:00 +0000]|"GET /a|b HTTP/1.1"|200|<size>|rt=<s>"#,
        "192.0.2.7,02/Mar/2026:09:00:00 +0000,GET /a HTTP/1.1,200,<size>,<s>",
        "1772442000.120\t192.0.2.7\t<part_s>\t200\t<size>\tGET\thttps\tshop.example\t/a\t91\t<s>",
        "2026-03-02 09:00:00.120 +00:00 [INF] HTTP GET /a responded 200 in <ms>,0000 ms",
        "2026-03-02 09:00:00 INFO handled /a (db <part_ms>ms) total <ms>ms",
        "2026-03-02 09:00:00 INFO saved: db time <part_ms>ms, request took <ms>ms",
        "2026-03-02 09:00:00,120 INFO 请求 /a 耗时：<ms>ms",
        "2026-03-02 09:00:00 INFO search took[<ms>ms]",
        "2026-03-02 09:00:00.120 INFO (qtp1) webapp=/solr path=/select hits=3 status=0 QTime=<ms>",
        r#"I0302 09:00:00.120000       1 httplog.go:132] "HTTP" verb="GET" URI="/a" latency="<ms>ms" resp=200"#,
        r#"{"time":"2026-03-02T09:00:00Z","uri":"/a","Tw":0,"Tr":<part_ms>,"Ta":<ms>}"#,
        r#"{"msg":"record","record":{"log_time":"2026-03-02 09:00:00.120 UTC","message":"duration: <ms>.000 ms  statement: SELECT 1"}}"#,
        "2026-03-02 10:00:00.120 CET [12] LOG:  duration: <ms>.000 ms  statement: select <kept>",
    ];
    let options = ReadOptions { start_date: Some("2026-03-02".into()), ..ReadOptions::default() };
    for line in appended.iter().map(String::as_str).chain(others) {
        let receipt = read_with(log(line), &options).expect(line).remove(0).receipt;
        assert_eq!(totals(&receipt), all(), "{line}");
        assert_eq!(receipt.first_time.map(|time| time.0 / 1000), Some(1_772_442_000), "{line}");
    }
}

#[test]
fn nginx_proxy_manager_gives_requests_and_no_invented_duration() {
    let line = r#"[02/Mar/2026:09:00:00 +0000] - 200 200 - GET https shop.example "/a" [Client 192.0.2.7] [Length <size>] [Gzip 2.75] [Sent-to 10.1.0.5] "Monitor/1.2" "https://shop.example/""#;
    let dataset = read(&(log(line) + &line.replace("200 200", "200 304").replace("<size>", "0")));
    assert_eq!((dataset.receipt.kind, dataset.receipt.rows), (TableKind::Requests, ROWS + 1));
    assert_eq!(dataset.receipt.duration, None);
    assert_eq!(texts(&dataset, "status").last().unwrap(), "304");
    assert_eq!(texts(&dataset, "vhost")[0], "shop.example");
    for name in ["agent", "referer"] {
        assert!(dataset.receipt.columns.iter().any(|column| column.name == name), "{name}");
    }
    assert_eq!(texts(&dataset, "Client")[0], "192.0.2.7");
    assert_eq!(totals(&read(&log(&format!("{line} <s>"))).receipt), all());
}

#[test]
fn seconds_and_nanoseconds_are_one_duration() {
    let line = r#"{"path":"/a","duration":{"secs":1,"nanos":250000000},"status":200}"#;
    assert_eq!(totals(&read(&format!("{line}\n{line}\n")).receipt), (2, 2500.0));
}

#[test]
fn empty_answers_in_no_time_do_not_make_the_duration_a_size() {
    let lines = ["0", "0", "12"].map(|ms| format!("{} {ms}\n", COMBINED.replace("<size>", "0")));
    assert_eq!(totals(&read(&lines.concat()).receipt), (3, 12.0));
}

#[test]
fn a_thousands_mark_does_not_hide_the_slowest_lines() {
    let lines =
        ["12", "1,234", "980"].map(|ms| format!("2026-03-02 09:00:00 INFO job took {ms} ms\n"));
    assert_eq!(totals(&read(&lines.concat()).receipt), (3, 2226.0));
}

#[test]
fn a_choice_between_equal_durations_in_free_text_is_noted() {
    let is_noted = |message| {
        let receipt = read(&log(&format!("2026-03-02 09:00:00 INFO {message}"))).receipt;
        receipt.notes.iter().any(|note| note.contains("several durations"))
    };
    assert!(is_noted("read 5ms and wrote 7ms"));
    assert!(!is_noted("read 5ms and wrote 7ms total 12ms today"));
}

#[test]
fn a_statement_and_its_plan_count_once() {
    let entry =
        |process, rest| format!("2026-03-02 09:00:00 UTC [{process}] LOG:  duration: {rest}\n");
    let plan =
        |process, ms| entry(process, format!("{ms} ms  plan:\n\tQuery Text: SELECT 1\n\tResult"));
    let statement = |process, ms| entry(process, format!("{ms} ms  statement: SELECT 1"));
    let text = [plan(1, 5), plan(1, 100), plan(2, 20), statement(1, 101), statement(3, 300)];
    let receipt = read(&text.concat()).receipt;
    assert_eq!(totals(&receipt), (4, 426.0));
    assert_eq!(receipt.skipped_lines[0].lines, [4]);
}

#[test]
fn logs_in_seconds_and_in_microseconds_do_not_share_a_unit() {
    let mut intake = Intake::new(&ReadOptions::default()).unwrap();
    for (file, ending) in [("nginx.log", "<s>"), ("apache.log", "<us>")] {
        let text = log(&format!("{COMBINED} {ending}"));
        intake.read_stream(file, text.as_bytes(), &mut |_| {}).unwrap();
    }
    let found: Vec<_> = intake.finish().unwrap().iter().map(|it| totals(&it.receipt)).collect();
    assert_eq!(found, [all(), all()]);
}

#[test]
fn a_duration_is_read_whole_however_it_is_spelled() {
    for (message, durations, sum) in [
        ("job import finished in", ["2m 5s", "1h 1m", "9s"], 3_794_000.0),
        (
            "job import finished in",
            ["2 minutes 0 seconds", "1 hour, 3 minutes", "59 sec"],
            3_959_000.0,
        ),
        ("GET /login took", ["120 ms", "1,188 ms", "1,000.5 ms"], 2308.5),
        ("GET /login took", ["0,120 s", "0,079 s", "1,5 s"], 1699.0),
    ] {
        let lines =
            durations.map(|duration| format!("2026-03-17 11:50:00 INFO {message} {duration}\n"));
        assert_eq!(totals(&read(&lines.concat()).receipt), (3, sum), "{durations:?}");
    }
}

#[test]
fn a_number_that_only_looks_like_the_duration_is_passed_over() {
    let lines = |line: fn(u32) -> String| (1..=20).map(line).collect::<String>();
    let versioned = lines(|at| {
        format!(
            "192.0.2.1 - - [17/Mar/2026:11:50:00 +0000] \"GET / HTTP/1.1\" 200 9 \"-\" \"curl/8\" 1.1 0.{:03}\n",
            at * 7 % 20
        )
    });
    assert_eq!(totals(&read(&versioned).receipt), (20, 190.0));
    let python = lines(|at| {
        format!(
            "{{\"asctime\":\"2026-03-17 11:50:00,123\",\"msecs\":913.0,\"path\":\"/\",\"process_time\":0.{:03}}}\n",
            at * 7 % 20
        )
    });
    assert_eq!(totals(&read(&python).receipt), (20, 190.0));
}

#[test]
fn a_formats_usual_unit_is_doubted_where_it_gives_years() {
    let line = r#"{"ts":1773748200.5,"logger":"http.log.access","request":{"remote_ip":"192.0.2.1","uri":"/"},"duration":120000000,"status":200}"#;
    let receipt = read(&format!("{line}\n").repeat(3)).receipt;
    assert_eq!((totals(&receipt), receipt.questions.len()), ((3, 360.0), 1));
}

#[test]
fn a_log_of_errors_is_not_taken_for_a_table_of_requests() {
    let line = "2026/03/17 11:50:00 [error] 1#1: *5 upstream timed out while reading the header, client: 192.0.2.1, server: a, host: b\n";
    assert!(crate::read_with(line.repeat(5), &Default::default()).is_err());
}
