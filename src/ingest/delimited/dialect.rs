//! What is known about the CSV of particular tools.

use super::layout::Layout;
use crate::ingest::cells::{
    DurationUnit::{Ms, S},
    spelled,
};
use crate::ingest::format::Head;
use crate::ingest::sink::{Hint, Sheet};
use crate::ingest::{DateOrder, TableKind};
use crate::table::Meaning;
use bstr::ByteSlice;
use jiff::tz::{Offset, TimeZone};

pub struct Dialect {
    format: &'static str,
    /// Columns that together show it.
    signs: &'static [&'static str],
    kind: Option<TableKind>,
    hints: &'static [(&'static str, Hint)],
    /// Only the rows with this first cell are records.
    pub only: Option<&'static str>,
}

const PLAIN: Dialect = Dialect { format: "CSV", signs: &[], kind: None, hints: &[], only: None };
const METRICS: Dialect = Dialect { kind: Some(TableKind::Metrics), ..PLAIN };
const REQUESTS: Dialect = Dialect { kind: Some(TableKind::Requests), ..PLAIN };

const JMETER: Dialect = Dialect {
    format: "JMeter CSV",
    signs: &["timeStamp", "elapsed", "label"],
    hints: &[
        ("elapsed", Hint::Total(Some(Ms))),
        ("Latency", Hint::Timer(Some(Ms))),
        ("Connect", Hint::Timer(Some(Ms))),
        ("IdleTime", Hint::Timer(Some(Ms))),
        ("responseMessage", Hint::Text(Meaning::Outcome)),
        ("failureMessage", Hint::Text(Meaning::Outcome)),
    ],
    ..REQUESTS
};

/// JMeter's default order, for files saved without a header.
const JMETER_NAMES: &str =
    "timeStamp elapsed label responseCode responseMessage threadName dataType success";

const DIALECTS: [Dialect; 10] = [
    JMETER,
    Dialect {
        format: "ApacheBench",
        signs: &["starttime", "ctime", "dtime", "ttime"],
        hints: &[
            ("seconds", Hint::Ignored),
            ("ttime", Hint::Total(Some(Ms))),
            ("ctime", Hint::Timer(Some(Ms))),
            ("dtime", Hint::Timer(Some(Ms))),
            ("wait", Hint::Timer(Some(Ms))),
        ],
        ..REQUESTS
    },
    Dialect {
        format: "hey CSV",
        signs: &["response-time", "DNS+dialup", "Response-delay"],
        hints: &[
            ("response-time", Hint::Total(Some(S))),
            ("DNS+dialup", Hint::Timer(Some(S))),
            ("DNS", Hint::Timer(Some(S))),
            ("Request-write", Hint::Timer(Some(S))),
            ("Response-delay", Hint::Timer(Some(S))),
            ("Response-read", Hint::Timer(Some(S))),
        ],
        ..REQUESTS
    },
    Dialect {
        format: "k6 CSV",
        signs: &["metric_name", "timestamp", "metric_value", "url"],
        hints: &[
            ("metric_name", Hint::Ignored),
            ("metric_value", Hint::Total(Some(Ms))),
            ("expected_response", Hint::Text(Meaning::Outcome)),
            ("error_code", Hint::Text(Meaning::Outcome)),
        ],
        only: Some("http_req_duration"),
        ..REQUESTS
    },
    Dialect {
        format: "Locust history",
        signs: &["Timestamp", "User Count", "Name", "Requests/s"],
        hints: &[("Type", Hint::Key), ("Name", Hint::Key)],
        ..METRICS
    },
    Dialect { format: "span table", signs: &["TraceID", "SpanID"], ..REQUESTS },
    Dialect { format: "span table", signs: &["trace_id", "span_id"], ..REQUESTS },
    Dialect {
        format: "Grafana CSV",
        signs: &["Series", "Time", "Value"],
        hints: &[("Series", Hint::Key)],
        ..METRICS
    },
    Dialect {
        format: "InfluxDB CSV",
        signs: &["result", "table", "_time"],
        hints: &[
            ("table", Hint::Ignored),
            ("_start", Hint::Ignored),
            ("_stop", Hint::Ignored),
            ("_time", Hint::Time),
            ("_field", Hint::Key),
            ("_measurement", Hint::Key),
        ],
        ..METRICS
    },
    Dialect { format: "nvidia-smi CSV", signs: &["utilization.gpu [%]"], ..METRICS },
];

const PERFMON: Dialect = Dialect { format: "Windows perfmon", ..METRICS };
const DSTAT: Dialect = Dialect { format: "dstat CSV", ..METRICS };

/// The dialect and the sheet for a table, with a field for each column.
pub fn open(head: &Head, layout: &mut Layout) -> (&'static Dialect, Sheet) {
    let mut sheet = Sheet::default();
    let first_line = head.lines().next().unwrap_or_default();
    let dialect = if layout.names[0].starts_with("(PDH-") {
        // "(PDH-CSV 4.0) (Zone)(bias)", where UTC is the local time plus the bias in minutes.
        let bias = layout.names[0]
            .rsplit('(')
            .next()
            .and_then(|bias| bias.trim_end_matches(')').parse::<i16>().ok());
        sheet.zone = bias
            .and_then(|bias| Offset::from_seconds(-60 * i32::from(bias)).ok())
            .map(TimeZone::fixed);
        sheet.date_order = Some(DateOrder::MonthFirst);
        layout.names[0] = "time".into();
        &PERFMON
    } else if is_dstat(head) {
        let banner = head.lines().take(6).find_map(|line| {
            spelled(line.rsplit_once_str("Date:")?.1.trim_with(|c| "\",".contains(c)))
        });
        sheet.start_date = banner.and_then(|banner| banner.day());
        sheet.zone = banner
            .and_then(|banner| Offset::from_seconds(banner.offset?).ok())
            .map(TimeZone::fixed);
        (sheet.date_order, sheet.starts_since_boot) = (Some(DateOrder::DayFirst), true);
        &DSTAT
    } else {
        if layout.header.is_none() && is_bare_jmeter(first_line, layout) {
            layout
                .names
                .iter_mut()
                .zip(JMETER_NAMES.split(' '))
                .for_each(|(name, known)| *name = known.into());
        }
        let has = |sign: &&str| layout.names.iter().any(|name| name.eq_ignore_ascii_case(sign));
        DIALECTS.iter().find(|dialect| dialect.signs.iter().all(has)).unwrap_or(&PLAIN)
    };
    (sheet.format, sheet.kind) = (dialect.format.into(), dialect.kind);
    sheet.separator = Some(layout.separator);
    for name in &layout.names {
        let hint = dialect.hints.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
        sheet.field(name, hint.map_or(Hint::Guess, |(_, hint)| *hint));
    }
    (dialect, sheet)
}

pub fn is_dstat(head: &Head) -> bool {
    let banner = head.lines().next().unwrap_or_default().to_ascii_lowercase();
    (banner.contains_str("dstat") || banner.contains_str("dool"))
        && banner.contains_str("csv output")
}

fn is_bare_jmeter(line: &[u8], layout: &Layout) -> bool {
    let record = super::Record::of_line(line, layout.separator);
    matches!(record.get(7), b"true" | b"false") && matches!(record.get(6), b"text" | b"bin" | b"")
}
