//! One small file of each format.

use super::{read, sample, texts, totals};

/// File, format, rows, and the sum of the durations in milliseconds.
pub const SAMPLES: &[(&str, &str, u64, f64)] = &[
    ("nginx.log", "access log", 24, 892.0),
    ("nginx-unnamed.log", "access log", 24, 892.0),
    ("nginx.jsonl", "JSON Lines", 24, 892.0),
    ("nginx.ltsv", "LTSV", 24, 892.0),
    ("apache.log", "access log", 24, 633.145),
    ("apache-io.log", "access log", 24, 633.145),
    ("haproxy.log", "HAProxy", 24, 633.0),
    ("haproxy-tcp.log", "HAProxy TCP", 12, 308.0),
    ("postgresql.log", "PostgreSQL", 30, 303.763),
    ("postgresql-csvlog.log", "PostgreSQL", 12, 202.282),
    ("postgresql.jsonl", "PostgreSQL", 12, 202.282),
    ("ingress-nginx.log", "ingress-nginx", 6, 711.0),
    ("traefik.log", "Traefik", 6, 711.0),
    ("traefik.jsonl", "Traefik JSON", 6, 711.0),
    ("elb.log", "AWS ELB", 6, 711.0),
    ("alb.log", "AWS ALB", 6, 711.0),
    ("s3.log", "Amazon S3", 6, 711.0),
    ("cloudfront.log", "CloudFront", 6, 711.0),
    ("iis.log", "IIS", 6, 711.0),
    ("envoy.log", "Envoy", 6, 711.0),
    ("istio.log", "Istio", 6, 711.0),
    ("envoy.jsonl", "Envoy JSON", 6, 711.0),
    ("caddy.jsonl", "Caddy", 6, 711.0),
    ("squid.log", "Squid", 6, 711.0),
    ("heroku.log", "Heroku router", 6, 711.0),
    ("logfmt.log", "logfmt", 6, 711.0),
    ("docker.log", "access log", 6, 711.0),
    ("cri.log", "access log", 6, 711.0),
    ("mysql-slow.log", "MySQL slow log", 6, 711.0),
    ("rails.log", "Rails", 6, 711.0),
    ("uwsgi.log", "uWSGI", 6, 711.0),
    ("gin.log", "access log", 6, 711.0),
    ("free-text.log", "free text", 6, 711.0),
    ("k6.jsonl", "k6", 6, 711.0),
    ("records.json", "JSON", 6, 711.0),
    ("browser.har", "HAR", 6, 711.0),
    ("jmeter.xml", "JMeter XML", 6, 711.0),
    ("gatling.log", "Gatling", 6, 711.0),
    ("kubernetes-audit.jsonl", "Kubernetes audit log", 6, 711.0),
    ("jaeger.json", "Jaeger JSON", 6, 711.0),
    ("zipkin.json", "Zipkin JSON", 6, 711.0),
    ("opentelemetry.json", "OpenTelemetry JSON", 6, 711.0),
];

#[test]
fn each_sample_gives_its_format_rows_times_and_durations() {
    for &(file, format, rows, sum) in SAMPLES {
        let receipt = read(&sample(file)).receipt;
        assert_eq!((receipt.format.as_str(), totals(&receipt)), (format, (rows, sum)), "{file}");
        let first = receipt.first_time.expect(file).0 / 1000;
        assert!(rows != 6 || first == 1_772_442_000, "{file}");
    }
}

#[test]
fn a_sample_repeated_over_many_blocks_gives_as_many_times_the_rows() {
    for &(file, _, rows, sum) in SAMPLES {
        let text = sample(file);
        let times = 600_000 / text.len();
        let (all_rows, all) = totals(&read(&text.repeat(times)).receipt);
        assert_eq!(all_rows, rows * times as u64, "{file}");
        assert!((all / times as f64 - sum).abs() < 0.01, "{file}");
    }
}

#[test]
fn windows_line_ends_and_a_missing_last_one_change_nothing() {
    for &(file, _, rows, sum) in SAMPLES {
        for text in [sample(file).replace('\n', "\r\n"), sample(file).trim_end().into()] {
            assert_eq!(totals(&read(&text).receipt), (rows, sum), "{file}");
        }
    }
}

#[test]
fn cookies_headers_and_bodies_are_not_kept() {
    for &(file, ..) in SAMPLES {
        let dataset = read(&sample(file));
        for column in &dataset.receipt.columns {
            assert!(!texts(&dataset, &column.name).concat().contains("sid=abc"), "{file}");
        }
    }
}

#[test]
fn unnamed_fields_are_known_by_their_values() {
    let nginx = read(&sample("nginx-unnamed.log"));
    for (column, value) in [
        ("vhost", "shop.example"),
        ("client", "127.0.0.1"),
        ("upstream", "127.0.0.1:18470"),
        ("method", "GET"),
        ("status", "200"),
    ] {
        assert!(texts(&nginx, column).contains(&value.into()), "{column}");
    }
    assert!(texts(&nginx, "forwarded_for").iter().all(|client| client.starts_with("192.0.2.")));
}

#[test]
fn sizes_with_headers_are_not_taken_for_a_duration() {
    let without_duration = sample("apache-io.log")
        .lines()
        .map(|line| {
            let [sent, received, _, start] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
                panic!()
            };
            format!("{start} {received} {sent}\n")
        })
        .collect::<String>();
    assert_eq!(read(&without_duration).receipt.duration, None);
}

#[test]
fn spans_have_their_service_their_url_and_whether_they_failed() {
    for file in ["jaeger.json", "zipkin.json", "opentelemetry.json"] {
        let spans = read(&sample(file));
        assert_eq!(texts(&spans, "service"), ["shop"; 6], "{file}");
        assert_eq!(texts(&spans, "url")[0], "/", "{file}");
        assert_eq!(texts(&spans, "error").join(" "), "false false false false true false");
    }
}

#[test]
fn a_log_in_one_column_of_an_export_is_read_as_the_log() {
    for file in ["nginx.log", "caddy.jsonl", "postgresql.log"] {
        let (log, mut export) = (sample(file).repeat(100), String::from("@timestamp,@message\n"));
        for entry in log.replace("\n\t", "\0").lines() {
            export +=
                &format!("2026-03-02,\"{}\"\n", entry.replace('"', "\"\"").replace('\0', "\n\t"));
        }
        assert_eq!(totals(&read(&export).receipt), totals(&read(&log).receipt), "{file}");
    }
}

#[test]
fn gatlings_older_layouts_give_the_same_requests_and_failures() {
    let users = "USER\tBrowse\t1\tSTART\t1772442000000\t1772442000000\n".repeat(9000);
    for start in ["REQUEST\t", "REQUEST\t17\t", "REQUEST\tBrowse\t17\t"] {
        let dataset = read(&(users.clone() + &sample("gatling.log").replace("REQUEST\t", start)));
        assert_eq!(totals(&dataset.receipt), (6, 711.0));
        let failure = dataset.rows.unwrap().failure.unwrap();
        assert_eq!(failure.test, undertone::table::Test::Is("KO".into()));
    }
}

#[test]
fn the_objects_in_an_audit_log_are_not_kept() {
    let dataset = read(&sample("kubernetes-audit.jsonl"));
    assert_eq!(texts(&dataset, "user.username"), ["deployer"; 6]);
    assert!(dataset.receipt.columns.iter().all(|column| !column.name.contains("Object")));
}
