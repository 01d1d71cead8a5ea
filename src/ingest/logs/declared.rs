//! The formats whose fields come in a fixed order. To add one, add an entry: the tests try every
//! format on every other's sample. All samples are made up.

use super::fixed::Fixed;
use super::template::Template;

pub struct Declared {
    name: &'static str,
    /// See [`Template::new`]. Parts are joined, so that formats can share them.
    pattern: &'static [&'static str],
    /// The total is the sum of the timers.
    adds_timers: bool,
    /// The program writes its messages to the same file.
    is_chatty: bool,
    /// A line, and its duration in milliseconds.
    #[cfg(test)]
    sample: (&'static str, f64),
}

impl Declared {
    pub fn reader(&self) -> Fixed<Template> {
        // The space ends the last field where a newer version writes more.
        let mut reader = Fixed::new(self.name, Template::new(&(self.pattern.concat() + " ")));
        (reader.adds_timers, reader.is_chatty) = (self.adds_timers, self.is_chatty);
        reader
    }
}

macro_rules! formats {
    ($($name:literal $($flag:ident)*: $pattern:expr, $sample:literal => $millis:literal;)*) => {
        pub const FORMATS: &[Declared] = &[$(Declared {
            $($flag: true,)*
            ..Declared {
                name: $name,
                pattern: &$pattern,
                adds_timers: false,
                is_chatty: false,
                #[cfg(test)]
                sample: ($sample, $millis),
            }
        }),*];
    };
}

const COMBINED: &str = r#"{client} - {user} [{time}] "{request}" {status} {bytes} "#;
const INGRESS: &str =
    r#""{referer}" "{agent}" {request_length} {request_time} [{service:server}] "#;
const INGRESS_END: &str =
    "{upstream} {upstream_response_length} {upstream_response_time} {upstream_status}";
const HAPROXY: &str = "{client} [{time}] {frontend:text} {backend}/{server} ";
const HAPROXY_COUNTS: &str = "{termination:status} {connections:number}/{_}/{backend_connections:number}/\
    {server_connections:number}/{retries:number} {server_queue:number}/{backend_queue:number}";
const BALANCER: &str = "{time} {balancer:text} {client} {target:server} {request_processing_time:s} \
    {target_processing_time:s} {response_processing_time:s} {status} {target_status:status} \
    {bytes_received} {bytes_sent} \"{request}\"{?} \"{agent}\" {cipher:text} {tls:text}";
const IIS: &str = "{date} {time} {s-ip} {cs-method} {cs-uri-stem} {_} {_:number} {cs-username} {c-ip} {cs(User-Agent)} ";
/// No line holds a line feed, so the last field must reach the line's end.
const IIS_END: &str = "{sc-status} {sc-substatus} {sc-win32-status} {time-taken:total_ms}\n";
const SQUID: &str = "{duration:total_ms} {client} {result:text}/{status} {bytes} {method} {url}{?} \
    {user} {hierarchy:text}/{peer:server} {content_type:text}";
const STREAM: &str = r#"{status} {bytes_sent} {bytes_received} {session_time}{?} "{upstream}""#;
const ENVOY: &str = r#"[{time}] "{request}" {status} {response_flags:status} "#;
const ENVOY_END: &str = "{bytes_received} {bytes_sent} {duration:total_ms} {upstream_time:ms} \
    \"{forwarded_for}\"{?} \"{agent}\" \"{_}\" \"{authority:text}\" \"{upstream}\"";
const ISTIO_END: &str = " {cluster:server} {_} {_} {client} {_} {route_name:text}";

formats! {
    "ingress-nginx":
    [COMBINED, INGRESS, "[{_}] ", INGRESS_END],
    r#"192.0.2.7 - - [02/Mar/2026:09:00:00 +0000] "GET /cart HTTP/2.0" 200 512 "-" "curl/8.5.0" 91 0.250 [shop-web-80] [] 10.1.0.5:80, 10.1.0.6:80 0, 512 0.100, 0.148 502, 200 5f1c"#
    => 250.0;

    // Before release 0.22.
    "ingress-nginx":
    [r#"{client} - [{_}] - {user} [{time}] "{request}" {status} {bytes} "#, INGRESS, INGRESS_END],
    r#"192.0.2.7 - [192.0.2.7] - - [02/Mar/2026:09:00:00 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.5.0" 91 0.003 [shop-web-80] 10.1.0.5:80 512 0.004 200 5f1c"#
    => 3.0;

    "Traefik":
    [COMBINED, "{referer} {agent} {_:number} {router:text} {server} {duration:total_ms}ms{_}"],
    r#"192.0.2.7 - - [02/Mar/2026:09:00:00 +0000] "GET /cart?q="a" b HTTP/1.1" 200 512 "-" "curl/8.5.0" 17 "shop@docker" "http://10.1.0.5:80" 31ms"#
    => 31.0;

    "HAProxy" is_chatty:
    [HAPROXY, "{request_wait:ms}/{queue_time:ms}/{connect_time:ms}/{server_time:ms}/{duration:total_ms} ",
        "{status} {bytes} {_} {_} ", HAPROXY_COUNTS, r#"{?} {_}"{request}""#],
    r#"192.0.2.7:41000 [02/Mar/2026:09:00:00.120] www~ shop/web1 0/0/1/40/+42 200 512 - - ---- 3/3/1/1/0 0/0 {shop.example|a b} "GET /cart HTTP/1.1""#
    => 42.0;

    "HAProxy CLF" is_chatty:
    [COMBINED, r#"{_} {_} {_:number} {_:number} "{frontend:text}" "{backend}" "{server}" {request_wait:ms} "#,
        "{queue_time:ms} {connect_time:ms} {server_time:ms} {duration:total_ms} {termination:status} {connections:number}"],
    r#"192.0.2.7 - - [02/Mar/2026:09:00:00 +0000] "GET /cart HTTP/1.1" 200 512 "" "" 41000 120 "www" "shop" "web1" 0 0 1 40 43 ---- 3 3 1 1 0 0 0 "" """#
    => 43.0;

    "HAProxy TCP" is_chatty:
    [HAPROXY, "{queue_time:ms}/{connect_time:ms}/{duration:total_ms} {bytes} ", HAPROXY_COUNTS],
    "192.0.2.7:41000 [02/Mar/2026:09:00:00.120] db db/primary 0/1/5007 212 -- 1/1/1/1/0 0/0"
    => 5007.0;

    "AWS ELB" adds_timers:
    [BALANCER],
    r#"2026-03-02T09:00:00.120000Z shop 192.0.2.7:41000 10.1.0.5:80 0.000040 0.012000 0.000020 200 200 0 512 "GET http://shop.example:80/cart HTTP/1.1" "an \"odd\" agent" - -"#
    => 12.06;

    "AWS ALB" adds_timers:
    ["{type:text} ", BALANCER, r#" {target_group:server} "{_}" "{domain:text}" "{_}" {rule:text} {_} "{actions:text}" "{_}" "{error:status}""#],
    r#"h2 2026-03-02T09:00:00.120000Z app/shop/1a2b 192.0.2.7:41000 10.1.0.5:80 0.001 0.120 0.000 200 200 34 512 "GET https://shop.example:443/cart HTTP/2.0" "curl/8.5.0" ECDHE TLSv1.2 arn:web "Root=1-2" "shop.example" "-" 0 2026-03-02T09:00:00.000000Z "forward" "-" "-""#
    => 121.0;

    "AWS NLB":
    ["tls {_} {time} {balancer:text} {listener:text} {client} {target:server} {duration:total_ms} ",
        "{handshake_time:ms} {bytes_received} {bytes_sent}{?} {alert:status} {_} {_} {cipher:text} {tls:text}"],
    "tls 2.0 2026-03-02T09:00:00 net/shop/1a2b 3c4d 192.0.2.7:41000 10.1.0.5:443 75 2 98 246 - arn:cert - ECDHE tlsv12 - shop.example"
    => 75.0;

    "Amazon S3":
    ["{_} {bucket:server} [{time}] {client} {requester:user} {_} {operation:operation} {_} {request} {status} ",
        r#"{error:status} {bytes} {object_size:bytes} {duration:total_ms} {turn_around_time:ms}{?} {referer} {agent}"#],
    r#"79a5 photos [02/Mar/2026:09:00:00 +0000] 192.0.2.7 - 3E57 REST.GET.OBJECT a/b.jpg "GET /a/b.jpg HTTP/1.1" 200 - 512 512 70 10 "-" "curl/8.5.0" -"#
    => 70.0;

    "Envoy" is_chatty:
    [ENVOY, ENVOY_END],
    r#"[2026-03-02T09:00:00.120Z] "GET /cart HTTP/2" 200 - 0 512 26 24 "192.0.2.7" "curl/8.5.0" "5f1c" "shop.example" "10.1.0.5:80""#
    => 26.0;

    // As Emissary writes it.
    "Envoy" is_chatty:
    ["ACCESS ", ENVOY, ENVOY_END],
    r#"ACCESS [2026-03-02T09:00:00.120Z] "GET /cart HTTP/2" 404 NR 0 0 1 - "-" "curl/8.5.0" "5f1c" "shop.example" "-""#
    => 1.0;

    // Releases differ in the fields that follow the flags.
    "Istio" is_chatty:
    [ENVOY, "{_}\" ", ENVOY_END, ISTIO_END],
    r#"[2026-03-02T09:00:00.120Z] "GET /cart HTTP/1.1" 503 UF upstream_reset - "TLS error: 1" 0 91 9 - "-" "curl/8.5.0" "5f1c" "shop:80" "10.1.0.5:80" outbound|80||shop - 10.2.0.1:80 10.1.0.9:41000 - default"#
    => 9.0;

    "Squid":
    ["{time} ", SQUID],
    "1772442000.120    344 192.0.2.7 TCP_MISS/200 512 GET http://shop.example/cart - HIER_DIRECT/198.51.100.4 text/html"
    => 344.0;

    // With the local time.
    "Squid":
    ["{time:time } ", SQUID],
    "02/Mar/2026:10:00:00 +0100     12 192.0.2.7 TCP_HIT/200 512 GET http://shop.example/cart - HIER_NONE/- text/html"
    => 12.0;

    "nginx stream":
    ["{client} [{time}] TCP ", STREAM],
    r#"192.0.2.7 [02/Mar/2026:09:00:00 +0000] TCP 200 512 91 0.250 "10.1.0.5:5432""#
    => 250.0;

    "nginx stream, UDP":
    ["{client} [{time}] UDP ", STREAM],
    "192.0.2.7 [02/Mar/2026:09:00:00 +0000] UDP 200 512 91 0.002"
    => 2.0;

    "Elasticsearch slow log" is_chatty:
    ["[{time}][{_}][{phase:operation}] [{node:server}] [{index:operation}]{_} took[{_}], took_millis[{duration:total_ms}],"],
    "[2026-03-02T09:00:00,120][WARN ][i.s.s.query] [node-1] [orders][0] took[1.2s], took_millis[1234], total_hits[3 hits]"
    => 1234.0;

    "IIS, native format":
    ["{client}, {user}, {date}, {time}, {site:text}, {s-computername}, {s-ip}, {time-taken:total_ms}, ",
        "{cs-bytes}, {sc-bytes}, {sc-status}, {sc-win32-status}, {method}, {url},"],
    "192.0.2.7, -, 3/2/2026, 9:00:00, W3SVC1, WEB1, 10.1.0.5, 47, 91, 512, 200, 0, GET, /cart, -,"
    => 47.0;

    "uWSGI" is_chatty:
    ["{_}[pid: {worker:server}|app: {_}|req: {_}] {client} ({user}) {_}[{time}] {method} {url} => generated ",
        "{bytes} bytes in {duration:total_ms } {_}(HTTP/{_} {status})"],
    "[pid: 81|app: 0|req: 1/1] 192.0.2.7 () {38 vars in 696 bytes} [Mon Mar  2 09:00:00 2026] GET /cart => generated 512 bytes in 1500 micros (HTTP/1.1 200) 3 headers in 95 bytes (1 switches on core 0)"
    => 1.5;

    // The usual fields of the two W3C logs, for excerpts that have lost their header.
    "CloudFront":
    ["{date}\t{time}\t{x-edge-location}\t{sc-bytes}\t{c-ip}\t{cs-method}\t{cs(Host)}\t{cs-uri-stem}\t{sc-status}\t",
        "{cs(Referer)}\t{cs(User-Agent)}\t{_}\t{_}\t{x-edge-result-type}\t{_}\t{x-host-header}\t{cs-protocol}\t",
        "{cs-bytes}\t{time-taken:total_s}{?}\t{_}"],
    "2026-03-02\t09:00:00\tFRA2\t512\t192.0.2.7\tGET\td1.example\t/cart\t200\t-\tcurl/8.5.0\t-\t-\tMiss\tAb==\tshop.example\thttps\t91\t0.394\t-"
    => 394.0;

    "IIS":
    [IIS, "{cs(Referer)} ", IIS_END],
    "2026-03-02 09:00:00 10.1.0.5 GET /cart - 443 - 192.0.2.7 curl/8.5.0 - 200 0 0 15"
    => 15.0;

    "IIS":
    [IIS, IIS_END],
    "2026-03-02 09:00:00 10.1.0.5 GET /cart - 443 - 192.0.2.7 curl/8.5.0 200 0 0 16"
    => 16.0;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ingest::logs::{envelope::Line, lines::LineFormat, lines::Verdict};
    use crate::ingest::{Intake, ReadOptions, sink::Sink};

    #[test]
    fn each_format_takes_its_own_sample_and_no_other() {
        for (at, format) in FORMATS.iter().enumerate() {
            for (other_at, other) in FORMATS.iter().enumerate() {
                let line = Line { text: other.sample.0.as_bytes(), ..Line::default() };
                let is_used = format.reader().read(&line, &mut Sink::new("")) == Verdict::Used;
                let is_earlier_twin = other_at < at && other.name == format.name;
                let is_right = is_used == (at == other_at) || is_earlier_twin;
                assert!(is_right, "{} on {}", format.name, other.sample.0);
            }
        }
    }

    #[test]
    fn each_sample_gives_its_time_and_duration_in_any_envelope() {
        for Declared { name, sample: (sample, millis), .. } in FORMATS {
            let quoted = serde_json::to_string(&format!("{sample}\n")).unwrap();
            for line in [
                sample.to_string(),
                format!("Mar  2 09:00:07 edge proxy[12]: {sample}"),
                format!("<134>1 2026-03-02T09:00:07Z edge proxy 12 - - {sample}"),
                format!("2026-03-02T09:00:07.5+00:00 edge proxy[12]: {sample}"),
                format!("2026-03-02T09:00:07.000000001Z stdout F {sample}"),
                format!("[pod/edge-1/proxy] 2026-03-02T09:00:07Z {sample}"),
                format!("proxy-1  | {sample}"),
                format!(r#"{{"log":{quoted},"stream":"stdout","time":"2026-03-02T09:00:07Z"}}"#),
                format!(r#"{{"@timestamp":"2026-03-02T09:00:07Z","message":{quoted}}}"#),
            ] {
                let mut intake = Intake::new(&ReadOptions::default()).unwrap();
                intake.read_stream("log", line.as_bytes(), &mut |_| {}).expect(&line);
                let receipt = intake.finish().expect(&line).remove(0).receipt;
                assert_eq!(receipt.format, *name, "{line}");
                assert_eq!(receipt.first_time.map(|time| time.0 / 1000), Some(1_772_442_000));
                assert!((receipt.duration.expect(&line).sum_ms - millis).abs() < 1e-4, "{line}");
            }
        }
    }
}
