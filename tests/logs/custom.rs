//! Formats that the user pastes.

use super::{read_with, totals};
use undertone::ingest::{ReadError, ReadOptions, Receipt};

fn read(format: &str, log: &str) -> Result<Receipt, ReadError> {
    let options = ReadOptions { log_format: Some(format.into()), ..ReadOptions::default() };
    Ok(read_with(log, &options)?.remove(0).receipt)
}

fn assert_reads(formats: &[&str], line: &str, name: &str) {
    for format in formats {
        let receipt = read(format, line).expect(format);
        assert_eq!((receipt.format.as_str(), totals(&receipt)), (name, (1, 250.0)), "{format}");
        assert_eq!(receipt.first_time.unwrap().0 / 1000, 1_772_442_000, "{format}");
        assert!(!receipt.duration.unwrap().guessed, "{format}");
    }
}

#[test]
fn nginx_formats_with_or_without_directive_and_quotes() {
    let formats = [
        r#"$time_local $upstream_response_time "$request" $status~${request_time}s"#,
        r#"'$time_local $upstream_response_time "$request" $status~${request_time}s'"#,
        "log_format  odd escape=default '$time_local $upstream_response_time ' # the 'tries'\n \
         '\"$request\" $status~${request_time}s';",
    ];
    let line = r#"02/Mar/2026:10:00:00 +0100 0.100, 0.149 "GET /a HTTP/1.1" 200~0.250s"#;
    assert_reads(&formats, line, "nginx log_format");
}

#[test]
fn apache_formats_with_or_without_directive_and_quotes() {
    let formats = [
        r#"%T %D %h %t "%r" %>s %b "%{User-Agent}i""#,
        r#""%T %D %h %t \"%r\" %>s %b \"%{User-Agent}i\"""#,
        r#"LogFormat "%T %D %h %t \"%r\" %>s %b \"%{User-Agent}i\"" timed"#,
    ];
    let line =
        r#"0 250000 192.0.2.7 [02/Mar/2026:09:00:00 +0000] "GET /a HTTP/1.1" 200 - "a \"b\" c""#;
    assert_reads(&formats, line, "Apache LogFormat");
    let format = "%{%Y-%m-%d %T}t.%{msec_frac}t %{%z}t %m %U%q %s %{ms}T";
    assert_reads(&[format], "2026-03-02 10:00:00.120 +0100 GET /a?b 200 250", "Apache LogFormat");
}

#[test]
fn regular_expressions_name_their_groups() {
    let formats = [
        r"^(?<time>\S+) job (?P<job>\w+) (?<duration_ms>\d+)",
        r"/(?<time>\S+) .* (?<took_ms>\d+)$/",
    ];
    assert_reads(&formats, "2026-03-02T09:00:00Z job mail 250", "regular expression");
}

#[test]
fn a_wrong_format_says_what_is_wrong() {
    let error = |format| read(format, "one two three\nfour five six\n").unwrap_err().to_string();
    assert!(error("(?<open>").contains("unclosed group"));
    assert!(error("plain words").contains("names no field"));
    assert!(error("[$time_local] $status").contains("one two three"));
}
