//! The ways in which real logs differ from the samples. All lines are made up.

use super::{read, read_with, sample, texts, totals};
use undertone::ingest::ReadOptions;

const COMBINED: &str =
    r#"192.0.2.7 - - [02/Mar/2026:10:00:00 +0100] "GET /a HTTP/1.1" 200 512 "-" "curl/8.5.0""#;

fn combined(endings: &[&str]) -> String {
    endings.iter().map(|ending| format!("{COMBINED} {ending}\n")).collect()
}

#[test]
fn the_total_is_found_among_appended_fields() {
    // The endings, the sum in milliseconds, and whether the unit is a guess.
    let cases: &[(&[&str], f64, bool)] = &[
        (&["0.057", "-", "- 0.321"], 378.0, true),
        (&["\"-\"", "0.120", "0.130"], 250.0, true),
        (&["- 0.001", "0.100, 0.020 0.121"], 122.0, true),
        (&[r#""0.120" "0.001" "0.119""#], 120.0, true),
        (&["1772442000.724 0.012 2.75"], 12.0, true),
        (&["443 15300", "443 900"], 16.2, true),
        (&["15", "0", "230"], 245.0, true),
        (&["0 195062", "2 2057625"], 2252.687, false),
        (&["**0/1500**", "**1/1200000**"], 1201.5, false),
        (&["315.5µs", "1m2s"], 62_000.316, false),
        (&["12.345 ms"], 12.345, false),
        (&["rt=2.045 urt=0.681, 1.363 cache=MISS", "rt=0.001 urt=- cache=HIT"], 2046.0, false),
        (&["upstream_response_time 0.002 request_time 0.003"], 3.0, false),
        (&["request_time:0.123 upstream_time:0.100"], 123.0, false),
    ];
    for &(endings, sum, guessed) in cases {
        let receipt = read(&combined(endings)).receipt;
        assert_eq!(totals(&receipt), (endings.len() as u64, sum), "{endings:?}");
        assert_eq!(receipt.duration.unwrap().guessed, guessed, "{endings:?}");
    }
}

#[test]
fn odd_clients_and_requests_are_rows_of_one_table() {
    let log = r#"10.0.0.2, 10.0.0.1 - - [02/Mar/2026:09:00:00 +0000] "GET /a HTTP/1.1" 200 571 12
2001:db8::12:34:56 - ann lee [02/Mar/2026:09:00:01 +0000] "GET /b" 200 - 3
unix: - - [02/Mar/2026:09:00:02 +0000] "\x16\x03\x01" 400 173 1
host.example - - [02/Mar/2026:09:00:03 +0000] "" 400 0 0
::1 - - [02/Mar/2026:09:00:04 +0000] "GET /c?q=\"d\" HTTP/1.1" 404 9 4
"#;
    let dataset = read(log);
    assert_eq!(totals(&dataset.receipt), (5, 20.0));
    let clients = ["10.0.0.2", "2001:db8::12:34:56", "unix:", "host.example", "::1"];
    assert_eq!(texts(&dataset, "client"), clients);
}

#[test]
fn application_servers_are_read_among_their_messages() {
    let cases = [
        ("Listening on 3000\nGET /a 200 12.345 ms - 123\nPOST /b 304 1.000 ms - -\n", 2, 13.345),
        (
            "api.log.2026-03-02_13:53:08 2026-03-02 09:00:00.008 25746 INFO wsgi.server [req-1 - -] \
             10.1.0.1 \"GET /v2/servers HTTP/1.1\" status: 200 len: 1893 time: 0.2477829\n\
             2026-03-02 09:00:04.500 2931 INFO manager [-] Took 19.05 seconds to spawn\n",
            1,
            247.783,
        ),
        ("2026-03-02 10:00:00.123 +01:00 [INF] HTTP GET /a responded 200 in 12.5 ms\n", 1, 12.5),
        (
            "2026-03-02 09:00:00,123 INFO Saved order 12 in 45 ms\n\
             2026-03-02 09:00:01,123 INFO Retrying in 5 s\n\
             2026-03-02 09:00:02,123 WARN Query took 1.5s for user 7\n",
            2,
            1545.0,
        ),
        (
            "t=2026-03-02T09:00:00Z level=info msg=done method=GET path=/ status=200 took=3ms\n\
             t=2026-03-02T09:00:01Z level=info msg=\"cache warmed\" took=25ms\n",
            1,
            3.0,
        ),
        (
            "Processing PageController#show (for 192.0.2.7 at 2026-03-02 09:00:00) [GET]\n\
             Completed in 0.25000 (4 reqs/sec) | Rendering: 0.02 (8%) | 200 OK [http://shop.example/]\n",
            1,
            250.0,
        ),
    ];
    for (log, rows, sum) in cases {
        let receipt = read(log).receipt;
        assert_eq!(totals(&receipt), (rows, sum), "{log}");
        assert!(receipt.first_time.is_none_or(|time| time.0 / 1000 == 1_772_442_000), "{log}");
    }
}

#[test]
fn interleaved_rails_requests_keep_their_own_durations() {
    let log = r#"I, [2026-03-02T09:00:00.1 #12]  INFO -- : [a] Started GET "/a" for ::1 at 2026-03-02 09:00:00 +0000
I, [2026-03-02T09:00:01.1 #12]  INFO -- : [b] Started POST "/b" for ::1 at 2026-03-02 09:00:01 +0000
I, [2026-03-02T09:00:02.1 #13]  INFO -- : [c] Started PUT "/c" for ::1 at 2026-03-02 09:00:02 +0000
I, [2026-03-02T09:00:02.2 #12]  INFO -- : [a] Completed 200 OK in 12ms (Views: 1.0ms)
I, [2026-03-02T09:00:02.3 #12]  INFO -- : [b] Completed 500 Internal Server Error in 100.5ms
"#;
    let dataset = read(log);
    assert_eq!(totals(&dataset.receipt), (2, 112.5));
    assert_eq!(texts(&dataset, "method"), ["GET", "POST"]);
    assert_eq!(texts(&dataset, "status"), ["200", "500"]);
    assert_eq!(dataset.receipt.skipped_lines[0].lines, [3]);
}

#[test]
fn a_postgresql_duration_finds_its_statement_by_session() {
    let log = "2026-03-02 10:00:00 CET [51] shop@orders LOG:  statement: SELECT 1
\t  FROM stock
2026-03-02 10:00:00 CET [52] shop@orders LOG:  statement: DELETE FROM carts
2026-03-02 10:00:01 CET [52] shop@orders LOG:  duration: 0.5 ms
2026-03-02 10:00:02 CET [51] shop@orders LOG:  00000: duration: 1960.25 ms
2026-03-02 10:00:03 CET [51] shop@orders LOG:  checkpoint complete: write=0.2 s, sync=0.1 s, total=0.3 s
";
    let dataset = read(log);
    assert_eq!(totals(&dataset.receipt), (2, 1960.75));
    let statements = texts(&dataset, "statement.shape");
    assert!(
        statements[0].starts_with("DELETE") && statements[1].ends_with("stock"),
        "{statements:?}"
    );
    assert_eq!(texts(&dataset, "database"), ["orders", "orders"]);
}

#[test]
fn a_mysql_excerpt_may_start_before_its_first_time() {
    let log = "# User@Host: root[root] @ localhost []\n# Query_time: 2  Lock_time: 0\nselect sleep(2);\n\
               # Time: 260302  9:00:00\n# Thread_id: 8  Schema:   QC_hit: No\n# Query_time: 0.5\n\
               # administrator command: Ping;\n";
    let receipt = read(log).receipt;
    assert_eq!((totals(&receipt), receipt.last_time.unwrap().0), ((2, 2500.0), 1_772_442_000_000));
}

#[test]
fn json_that_nginx_only_imitates_is_mended() {
    let start = r#"{"time":"02/Mar/2026:09:00:00 +0000","request":"GET /a HTTP/1.1","status""#;
    let endings = [
        r#":200,"request_time":0.121,"urt":-,"ua":"a \x22b\x22"}"#,
        r#":000,"request_time":0.101,"urt":0.050, 0.050}"#,
        r#":200,"request_time":0.001,"urt":}"#,
    ];
    assert_eq!(
        totals(&read(&endings.map(|ending| format!("{start}{ending}\n")).concat()).receipt),
        (3, 223.0)
    );
}

#[test]
fn caddy_errors_do_not_count_a_request_twice() {
    let log = sample("caddy.jsonl");
    let errors = log.replace("http.log.access", "http.log.error");
    let start = r#"{"level":"info","ts":1772441000.5,"msg":"serving"}"#;
    assert_eq!(totals(&read(&format!("{start}\n{errors}{log}")).receipt), (6, 711.0));
}

#[test]
fn lines_are_joined_from_pieces_and_counted_when_repeated() {
    let (start, end) = COMBINED.split_at(50);
    let time = "2026-03-02T09:00:00Z";
    let pieces = format!("{time} stdout P {start}\n{time} stdout F {end} rt=0.121\n");
    assert_eq!(totals(&read(&pieces).receipt), (1, 121.0));
    let repeated =
        format!("Mar  2 09:00:00 web nginx: message repeated 3 times: [ {COMBINED} rt=0.121]\n");
    assert_eq!(totals(&read(&repeated).receipt), (3, 363.0));
}

#[test]
fn a_log_exported_as_a_json_array_of_messages_is_opened() {
    let event = |host| serde_json::json!({"logStreamName": host, "timestamp": 1, "message": combined(&["0.120"])});
    let export = serde_json::json!({"events": [event("a"), event("b")]});
    let dataset = read(&serde_json::to_string_pretty(&export).unwrap());
    assert_eq!(totals(&dataset.receipt), (2, 240.0));
    assert_eq!(texts(&dataset, "logged_by"), ["a", "b"]);
}

#[test]
fn a_file_may_switch_format_long_after_its_start() {
    let log = sample("traefik.log").repeat(400) + &sample("traefik.jsonl") + &sample("alb.log");
    let tables = read_with(log, &ReadOptions::default()).unwrap();
    let mut found: Vec<_> =
        tables.iter().map(|it| (it.receipt.format.as_str(), it.receipt.rows)).collect();
    found.sort_unstable();
    assert_eq!(found, [("AWS ALB", 6), ("Traefik", 2400), ("Traefik JSON", 6)]);
}

#[test]
fn a_banner_with_a_comma_is_not_a_header() {
    for file in ["nginx.jsonl", "nginx-unnamed.log"] {
        assert_eq!(read(&format!("Starting up, please wait\n{}", sample(file))).receipt.rows, 24);
    }
}

#[test]
fn a_document_may_follow_a_comment_or_a_code_fence() {
    for start in ["// exported\n", "```json\n"] {
        assert_eq!(
            totals(&read(&format!("{start}{}```\n", sample("records.json"))).receipt),
            (6, 711.0)
        );
    }
}

#[test]
fn half_a_surrogate_pair_costs_no_record() {
    for (file, rows) in [("browser.har", 6), ("nginx.jsonl", 24)] {
        let text = sample(file).replace("sid=abc", r"\ud83d\ude00 \ud83d cut \ude00 here");
        assert_eq!(read(&text).receipt.rows, rows);
    }
}

#[test]
fn postgresql_is_read_in_the_language_of_its_server() {
    for (message, phase) in [
        ("LOG:  Dauer: 12.500 ms  Anweisung: SELECT 1", "statement"),
        ("LOG:  durée : 12.500 ms, analyse S_1 : SELECT 1", "parse"),
        ("СООБЩЕНИЕ:  продолжительность: 12.500 мс  выполнение <unnamed>: SELECT 1", "execute"),
        ("LOG:  期間: 12.500 ミリ秒  バインド S_1: SELECT 1", "bind"),
        ("LOG:  duration: 12.500 ms  plan:\n\t{\n\t  \"Query Text\": \"SELECT 1\",\n\t}", "plan"),
    ] {
        let log = read(&format!("2026-03-02 09:00:00 UTC [8] {message}\n").repeat(2));
        assert_eq!(totals(&log.receipt), (2, 25.0), "{message}");
        assert_eq!([&texts(&log, "phase")[0], &texts(&log, "statement")[0]], [phase, "SELECT 1"]);
    }
}

#[test]
fn durations_are_read_as_java_prints_them() {
    for line in [
        r#"{"time":"2026-03-02T09:00:00Z","level":"info","uri":"/a","timeTaken":"PT1M0.2S"}"#,
        "2026-03-02 09:00:00 INFO index built in PT1M0.2S",
    ] {
        assert_eq!(totals(&read(&format!("{line}\n").repeat(2)).receipt), (2, 120_400.0), "{line}");
    }
}

#[test]
fn caddys_console_format_may_count_seconds() {
    let record = r#"{"request": {"remote_ip": "192.0.2.1", "uri": "/a"}, "duration": 0.1}"#;
    let log =
        read(&format!("1.77244200012e+09\tinfo\thttp.log.access\thandled request\t{record}\n"));
    assert_eq!(log.receipt.first_time.map(|time| time.0), Some(1_772_442_000_120));
}
