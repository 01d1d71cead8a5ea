//! The programs that name their fields in JSON or logfmt, but not their units. Logs of any other
//! program are read by their keys' names alone.

use super::column::Kind;
use crate::ingest::DurationUnit::{Ms, Ns, S};
use crate::ingest::sink::Hint;

pub struct Dialect {
    pub name: &'static str,
    /// A record is of this dialect if it has a key from each of the two lists.
    marks: [&'static str; 2],
    /// A record is a request only if these keys, where it has them, start with these values.
    pub only: &'static [(&'static str, &'static str)],
    /// Keys, each perhaps with `:` and a name for its column.
    fields: &'static [(&'static str, Kind)],
    /// The other keys are kept if they start with this, which is taken off.
    others: Option<&'static str>,
}

const PLAIN: Dialect =
    Dialect { name: "", marks: ["", ""], only: &[], fields: &[], others: Some("") };

pub const DIALECTS: &[Dialect] = &[
    Dialect {
        name: "Caddy",
        marks: ["request.uri", "resp_headers request.remote_ip request.remote_addr"],
        // Its error log and its proxy's debug log time the same requests again.
        only: &[("logger", "http.log.access")],
        fields: &[
            ("duration latency", Kind::total(S)),
            ("request.uri", Kind::URL),
            ("request.remote_addr request.remote_ip request.client_ip", Kind::Client),
            ("request.headers.User-Agent", Kind::AGENT),
            ("size bytes_read", Kind::BYTES),
            ("request.tls.version request.tls.cipher_suite", Kind::TEXT),
            ("request.remote_port common_log level", Kind::IGNORED),
        ],
        ..PLAIN
    },
    Dialect {
        name: "Traefik JSON",
        marks: ["Duration", "DownstreamStatus OriginDuration RouterName StartUTC"],
        fields: &[
            ("StartUTC", Kind::TIME),
            ("Duration", Kind::total(Ns)),
            ("OriginDuration Overhead", Kind::timer(Ns)),
            ("RequestPath", Kind::URL),
            ("RequestMethod", Kind::METHOD),
            ("DownstreamStatus OriginStatus", Kind::OUTCOME),
            ("ClientHost", Kind::Client),
            ("ServiceAddr ServiceName BackendAddr BackendName", Kind::SERVER),
            ("DownstreamContentSize OriginContentSize RequestContentSize", Kind::BYTES),
            ("ClientAddr ClientPort RequestCount RequestLine", Kind::IGNORED),
        ],
        ..PLAIN
    },
    Dialect {
        name: "Envoy JSON",
        marks: ["duration", "response_flags upstream_cluster upstream_service_time"],
        fields: &[
            ("duration", Kind::total(Ms)),
            ("upstream_service_time request_duration response_duration", Kind::timer(Ms)),
            ("response_code response_flags response_code_details", Kind::OUTCOME),
            ("upstream_host upstream_cluster", Kind::SERVER),
            ("downstream_remote_address", Kind::Client),
            ("upstream_local_address", Kind::IGNORED),
        ],
        ..PLAIN
    },
    Dialect {
        name: "HAProxy JSON",
        marks: ["Ta Tt", "Tw Tc Tr"],
        fields: &[("Ta Tt", Kind::total(Ms)), ("Th Ti TR Tq Tw Tc Tr Td", Kind::timer(Ms))],
        ..PLAIN
    },
    Dialect {
        name: "Solr",
        marks: ["QTime", "webapp path"],
        fields: &[("QTime", Kind::total(Ms))],
        ..PLAIN
    },
    Dialect {
        name: "k6",
        marks: ["metric", "data.value data.contains"],
        only: &[("type", "Point"), ("metric", "http_req_duration")],
        fields: &[
            ("data.time:time", Kind::TIME),
            ("data.value:http_req_duration", Kind::total(Ms)),
            ("data.tags.url:url", Kind::URL),
        ],
        others: Some("data.tags."),
    },
    Dialect {
        name: "HAR",
        marks: ["startedDateTime", "request.url"],
        fields: &[
            ("startedDateTime", Kind::TIME),
            ("time", Kind::total(Ms)),
            ("request.method:method", Kind::METHOD),
            ("request.url:url", Kind::URL),
            ("response.httpVersion:protocol response.content.mimeType:content_type", Kind::TEXT),
            ("response.status:status", Kind::OUTCOME),
            ("response.content.size:size response.bodySize:bytes", Kind::BYTES),
            ("serverIPAddress:server", Kind::SERVER),
            ("pageref:page _resourceType:resource_type _fromCache:cache", Kind::TEXT),
            (
                "timings.blocked timings.dns timings.connect timings.ssl timings.send \
                 timings.wait timings.receive",
                Kind::timer(Ms),
            ),
        ],
        others: None,
        ..PLAIN
    },
    Dialect {
        name: "Heroku router",
        marks: ["dyno", "service"],
        fields: &[
            ("service", Kind::total(Ms)),
            ("connect wait", Kind::timer(Ms)),
            ("dyno", Kind::SERVER),
            ("fwd", Kind::Client),
            ("at code desc", Kind::OUTCOME),
            ("host", Kind::TEXT),
        ],
        ..PLAIN
    },
    Dialect {
        name: "Lograge",
        marks: ["controller", "view db allocations"],
        fields: &[("duration", Kind::total(Ms)), ("view db", Kind::timer(Ms))],
        ..PLAIN
    },
    Dialect {
        name: "CloudFront JSON",
        marks: ["x-edge-location", "time-taken"],
        fields: &[
            ("date", Kind::Plain(Hint::Date)),
            ("time", Kind::TIME),
            ("time-taken", Kind::total(S)),
            ("time-to-first-byte", Kind::timer(S)),
            ("cs-uri-query", Kind::IGNORED),
        ],
        ..PLAIN
    },
    Dialect {
        name: "Elastic Common Schema",
        marks: ["event.duration", "@timestamp"],
        fields: &[("event.duration", Kind::total(Ns)), ("event.original", Kind::IGNORED)],
        ..PLAIN
    },
    Dialect {
        name: "Echo",
        marks: ["latency", "latency_human"],
        fields: &[("latency", Kind::total(Ns)), ("latency_human", Kind::IGNORED)],
        ..PLAIN
    },
    Dialect {
        name: "Pino",
        marks: ["responseTime", "res.statusCode"],
        fields: &[("responseTime", Kind::total(Ms))],
        ..PLAIN
    },
    Dialect {
        name: "MongoDB",
        marks: ["attr.durationMillis", "attr.ns"],
        // The command holds the documents themselves.
        fields: &[
            ("t.$date:time", Kind::TIME),
            ("attr.durationMillis:durationMillis", Kind::total(Ms)),
            ("attr.ns:namespace attr.queryHash:queryHash", Kind::OPERATION),
            ("attr.type:type attr.planSummary:planSummary attr.appName:appName", Kind::TEXT),
            (
                "attr.keysExamined:keysExamined attr.docsExamined:docsExamined attr.nreturned:nreturned",
                Kind::NUMBER,
            ),
            ("attr.remote:client", Kind::Client),
        ],
        others: None,
        ..PLAIN
    },
    Dialect {
        name: "Kubernetes audit log",
        marks: ["requestReceivedTimestamp", "stageTimestamp"],
        // A request has a record for each stage, and its objects may be secrets.
        only: &[("stage", "ResponseComplete")],
        fields: &[
            ("requestReceivedTimestamp", Kind::TIME),
            ("stageTimestamp", Kind::GUESS),
            ("requestURI", Kind::URL),
            ("verb", Kind::METHOD),
            ("responseStatus.code", Kind::OUTCOME),
            ("user.username", Kind::PERSON),
            ("sourceIPs", Kind::Client),
            ("userAgent", Kind::AGENT),
            ("objectRef.resource objectRef.subresource", Kind::OPERATION),
            ("objectRef.namespace objectRef.apiGroup", Kind::TEXT),
        ],
        others: None,
    },
    Dialect {
        name: "Kong",
        marks: ["latencies.request", "latencies.kong"],
        fields: &[
            ("started_at", Kind::TIME),
            ("latencies.request", Kind::total(Ms)),
            ("latencies.kong latencies.proxy", Kind::timer(Ms)),
        ],
        ..PLAIN
    },
];

/// The bits of the marks that a key is.
pub fn marks(path: &str) -> u64 {
    let lists = DIALECTS.iter().flat_map(|dialect| dialect.marks).enumerate();
    lists.filter(|(_, keys)| keys.split(' ').any(|key| key == path)).map(|(at, _)| 1 << at).sum()
}

/// The place of the first dialect that has both its marks.
#[inline]
pub fn marked(marks: u64) -> Option<usize> {
    let both = marks & (marks >> 1) & 0x5555_5555_5555_5555;
    (both != 0).then(|| both.trailing_zeros() as usize / 2)
}

impl Dialect {
    /// The name and kind of a key's column. `guess` is what the key's name alone suggests.
    pub fn describe(&self, path: &str, guess: Kind) -> (String, Kind) {
        let mut listed = self.fields.iter().flat_map(|&(keys, kind)| {
            keys.split(' ').map(move |key| (key.split_once(':').unwrap_or((key, key)), kind))
        });
        match listed.find(|((key, _), _)| *key == path) {
            Some(((_, name), kind)) => (name.into(), kind),
            None => match self.others.and_then(|start| path.strip_prefix(start)) {
                Some(name) => (name.into(), guess),
                None => (String::new(), Kind::Skip),
            },
        }
    }
}
