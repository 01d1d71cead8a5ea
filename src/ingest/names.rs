//! What a column's name suggests.

use super::DurationUnit;
use super::sink::Hint;
use crate::table::Meaning;

/// The column of a summary that says how many requests each row stands for.
pub const WEIGHT_COLUMN: &str = "undertone_weight";

/// Numbers that are a part of the row's time, each with the columns beside which it is one.
pub const PARTS_OF_TIME: [(&str, &str); 2] = [
    // Python's log records.
    ("msecs relativecreated", "asctime levelname relativecreated"),
    // Zabbix's history.
    ("ns", "clock"),
];

/// A name as lower-case words: `upstreamResponseTime (ms)` is upstream, response, time, ms.
pub struct Name {
    words: Vec<String>,
    joined: String,
}

impl Name {
    /// Whether it says nothing of what was measured, as in a table with a row for each series and time.
    pub fn is_bare_value(&self) -> bool {
        self.is("value values val metricvalue reading")
    }

    pub fn names_units(&self) -> bool {
        self.ends_with("unit units uom einheit")
    }

    pub fn new(name: &str) -> Self {
        let (mut spaced, mut previous) = (String::new(), ' ');
        for c in name.chars() {
            if c.is_uppercase() && previous.is_lowercase() {
                spaced.push(' ');
            }
            spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
            previous = c;
        }
        let words: Vec<String> = spaced.split_whitespace().map(String::from).collect();
        Self { joined: words.concat(), words }
    }

    /// Whether one of its words, or all of them run together, is in the blank-separated `list`.
    pub fn has(&self, list: &str) -> bool {
        list.split(' ')
            .any(|listed| self.joined == listed || self.words.iter().any(|word| word == listed))
    }

    pub fn is(&self, list: &str) -> bool {
        list.split(' ').any(|listed| self.joined == listed)
    }

    pub fn ends_with(&self, list: &str) -> bool {
        self.is(list)
            || list.split(' ').any(|listed| self.words.last().is_some_and(|last| last == listed))
    }

    fn contains(&self, list: &str) -> bool {
        list.split(' ').any(|listed| self.joined.contains(listed))
    }

    pub fn is_secret(&self) -> bool {
        self.contains("cookie authorization password passwd secret apikey credential sessionid csrf xsrf querystring uriquery")
            || self.ends_with("token jwt bearer signature args params qs")
    }

    /// A value that belongs to one request or one trace.
    pub fn is_identifier(&self) -> bool {
        self.is("id rid xid parent")
            || self.has("uuid guid traceparent")
            || self.contains("traceid spanid parentid requestid reqid correlationid transactionid eventid uniqueid messageid")
    }

    /// Whole numbers under this name are labels, not amounts.
    pub fn is_code(&self) -> bool {
        self.is_identifier()
            || self.ends_with("id pid uid tid code port version status substatus statuscode responsecode userid itemid hostid nodeid deviceid sensorid zip shard partition build release")
            || self.is("user host server node worker thread tenant customer account region zone type method level year month day hour weekday")
    }

    /// How surely it names the row's time; 0 for not at all.
    pub fn time_score(&self) -> u8 {
        let is_time = self.contains("timestamp datetime starttime")
            || self.has("time date ts t epoch start started at when zeit datum fecha heure uhrzeit время дата day gmt utc msec clock");
        if self.is_end() || self.is("start") {
            1
        } else if self.is("time timestamp ts datetime date timelocal timeiso8601")
            || self.has("start started") && is_time
        {
            3
        } else {
            2 * u8::from(is_time)
        }
    }

    pub fn is_end(&self) -> bool {
        self.has("end endtime ended finish finished completed stagetimestamp")
    }

    /// Whether the `min` in `Duration (min)` can be minutes. Of a latency it is the minimum.
    pub fn may_end_in_minutes(&self) -> bool {
        self.ends_with("min") && self.names_timer() && !self.has("latency lat rtt")
    }

    /// Beside such a column, `min` is the minimum.
    pub fn is_statistic(&self) -> bool {
        self.has("max avg average mean median p50 p90 p95 p99")
    }

    pub fn duration_unit(&self) -> Option<DurationUnit> {
        // Alone or in front, `s` and `min` mean other things; in `reads/s` it is a rate.
        let last = self.words.last()?;
        let is_short = matches!(
            last.as_str(),
            "s" | "h" | "min" | "us" | "ns" | "hour" | "minute" | "second" | "micro" | "nano"
        );
        let is_meant = !is_short || (self.words.len() > 1 && self.names_timer() && last != "min");
        DurationUnit::named(last).filter(|_| is_meant && !self.has("per")).or_else(|| {
            let stuck = ["ms", "millis", "us", "micros", "ns", "nanos", "sec", "seconds"]
                .into_iter()
                .find(|unit| {
                    self.joined.strip_suffix(unit).is_some_and(|rest| {
                        ["time", "duration", "latency", "elapsed"]
                            .iter()
                            .any(|word| rest.ends_with(word))
                    })
                });
            DurationUnit::named(stuck?)
        })
    }

    fn names_timer(&self) -> bool {
        self.contains("duration latency elapsed runtime responsetime resptime reqtime apptime timetaken dauer antwortzeit laufzeit latenz duración duracion duração durée durata latencia latência latence respuesta resposta réponse длительность задержка времяответа 耗时 响应时间 応答時間 응답시간")
            || self.has("time rt urt uct uht took taken dur rtt ttfb delay wait response lat overhead")
    }

    /// How surely it names a request's total duration: 0 for no duration, 1 for a part of it.
    pub fn duration_score(&self) -> u8 {
        let counts = self.has("count size bytes length code status rate pct percent id stamp timestamp epoch unix timeout ttl")
            || self.is_end()
            || self.is("starttime uptime");
        if counts || !(self.names_timer() || self.duration_unit().is_some()) {
            0
        } else if self.contains("upstream origin backend target connect header queue overhead handshake lookup firstbyte render")
            || self.has("db sql view cpu gc dns ssl tls ttfb wait waiting idle lock think urt uct uht app apptime cache blocked send sending receive receiving")
        {
            1
        } else if self.contains("requesttime reqtime timetaken total") || self.is("rt elapsed") {
            5
        } else if self.contains("duration elapsed") {
            4
        } else if self.contains("latency responsetime resptime") || self.has("took") {
            3
        } else {
            2
        }
    }

    pub fn counts_bytes(&self) -> bool {
        self.has("bytes") || self.is("size bodysize responsesize contentlength requestlength")
    }

    /// What a column of text under this name holds.
    pub fn text_hint(&self) -> Hint {
        let meaning = if self.contains("useragent") || self.ends_with("ua") || self.is("agent") {
            return Hint::Agent;
        } else if self.contains("referer referrer") {
            Meaning::Other
        } else if self.ends_with("url uri path stem") || self.is("request req target httptarget") {
            return Hint::Url;
        } else if self.ends_with("sql statement") || self.is("query querytext sqltext") {
            return Hint::Statement;
        } else if self.ends_with("method verb") {
            Meaning::Method
        } else if self.contains("status responsecode") || self.is("code httpcode success successful ok error iserror failed result outcome") {
            Meaning::Outcome
        } else if self.ends_with("route endpoint operation op label handler action transaction operationname spanname api page") || self.is("name resource requesttype") {
            Meaning::Kind
        } else if self.has("host hostname server pod podname node instance backend upstream container machine") || self.is("sip") {
            Meaning::Server
        } else if self.has("user username userid uid client clientip customer account email ip remote forwarded xff tenant") {
            Meaning::Person
        } else if self.is("year month day hour weekday") {
            Meaning::Calendar
        } else {
            Meaning::Other
        };
        Hint::Text(meaning)
    }
}

/// Options name columns in any letter case.
pub fn same(one: &str, other: &str) -> bool {
    one.trim().eq_ignore_ascii_case(other.trim())
}

/// The value for `name` in a list of `NAME=VALUE`.
pub fn assigned<'a>(pairs: &'a [String], name: &str) -> Option<&'a str> {
    pairs
        .iter()
        .rev()
        .filter_map(|pair| pair.rsplit_once('='))
        .find(|(key, _)| same(key, name))
        .map(|(_, value)| value)
}
