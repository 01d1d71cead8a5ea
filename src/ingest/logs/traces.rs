//! The spans in traces that Jaeger, Zipkin and OpenTelemetry export as JSON.

use super::column::Kind;
use super::held::{Held, Shelf};
use crate::ingest::DurationUnit::Us;
use crate::ingest::ReadError;
use crate::ingest::format::{Block, Head, Parser, Recognized};
use crate::ingest::json_documents::{Documents, Signs};
use crate::ingest::json_tree::{Json, Place, Visitor};
use crate::ingest::sink::{Hint, Sink};

const SIGNS: [Signs; 3] = [
    ("Jaeger JSON", ["\"spanID\":", "\"operationName\":"]),
    ("OpenTelemetry JSON", ["\"spans\":[{", "\"endTimeUnixNano\":"]),
    ("Zipkin JSON", ["\"traceId\":", "\"localEndpoint\":{"]),
];

const FIELDS: [(&str, Kind); 11] = [
    ("time", Kind::TIME),
    ("duration", Kind::total(Us)),
    ("operation", Kind::OPERATION),
    ("service", Kind::SERVER),
    ("kind", Kind::TEXT),
    ("error", Kind::OUTCOME),
    ("status", Kind::OUTCOME),
    ("method", Kind::METHOD),
    ("url", Kind::URL),
    ("statement", Kind::Plain(Hint::Statement)),
    ("host", Kind::SERVER),
];
const TIME: usize = 0;
const DURATION: usize = 1;
const OPERATION: usize = 2;
const SERVICE: usize = 3;
const KIND: usize = 4;
const ERROR: usize = 5;
/// The tags that fill each field from `SERVICE` on. The others may hold anything, and are not kept.
const TAGS: [&str; 8] = [
    "service.name",
    "span.kind",
    "error",
    "http.status_code http.response.status_code",
    "http.method http.request.method",
    "http.url http.target http.path url.full url.path",
    "db.statement db.query.text",
    "hostname host.name k8s.pod.name",
];
/// OpenTelemetry numbers them from 1.
const KINDS: [&str; 6] = ["", "internal", "server", "client", "producer", "consumer"];

pub fn recognize(head: &Head) -> Recognized {
    let (format, text) = Documents::recognize(head, &SIGNS)?;
    let shelf = Shelf::new(format, FIELDS);
    Some(Box::new(Traces { text, shelf, span: Held::default(), count: 0 }))
}

struct Traces {
    text: Documents,
    shelf: Shelf<11>,
    span: Held<11>,
    count: usize,
}

/// Microseconds, from nanoseconds that may be too many for a float.
fn micros_between(start: Json, end: Json) -> Option<f64> {
    let nanos = |time: Json| time.written()?.parse::<i64>().ok();
    Some(nanos(end)?.checked_sub(nanos(start)?)? as f64 / 1e3)
}

impl Traces {
    fn set(&mut self, field: usize, value: Json) {
        value.written().iter().for_each(|value| self.span.set(field, value.as_bytes()));
    }

    /// Takes the tags of a span or of its process, from an object or from a list of keys and values.
    fn describe(&mut self, owner: Json) {
        let tags =
            if owner.get("tags").is_null() { owner.get("attributes") } else { owner.get("tags") };
        for (key, value) in
            tags.members().chain(tags.items().map(|tag| (tag.get("key"), tag.get("value"))))
        {
            let is_named =
                |names: &&str| names.split(' ').any(|name| key.bytes() == Some(name.as_bytes()));
            if let Some(at) = TAGS.iter().position(is_named) {
                // OpenTelemetry wraps a value in its type.
                self.set(SERVICE + at, value.members().next().map_or(value, |(_, inner)| inner));
            }
        }
    }

    fn put(&mut self, span: Json, process: Json, sink: &mut Sink) {
        self.span.clear();
        for key in ["timestamp", "startTime", "startTimeUnixNano"] {
            self.set(TIME, span.get(key));
        }
        ["name", "operationName"].iter().for_each(|key| self.set(OPERATION, span.get(key)));
        self.set(SERVICE, process.get("serviceName"));
        let numbered = span.get("kind").number().and_then(|kind| KINDS.get(kind as usize));
        self.set(KIND, span.get("kind"));
        numbered.iter().for_each(|kind| self.span.set(KIND, kind.as_bytes()));
        [process, span].into_iter().for_each(|owner| self.describe(owner));
        let status = span.get("status").get("code").written();
        // Zipkin's tag holds the error's message.
        let has_failed = matches!(status.as_deref(), Some("2" | "STATUS_CODE_ERROR"))
            || !matches!(&self.span.values[ERROR][..], b"" | b"false");
        self.span.set(ERROR, if has_failed { b"true" } else { b"false" });
        let between = || micros_between(span.get("startTimeUnixNano"), span.get("endTimeUnixNano"));
        let Some(micros) = span.get("duration").number().or_else(between) else {
            return sink.pass_over(1, "a span without a duration", b"");
        };
        self.span.set(DURATION, micros.to_string().as_bytes());
        (self.span.line, self.count) = (Some(1), self.count + 1);
        self.shelf.put(&mut self.span, sink);
    }
}

impl Visitor for Traces {
    fn count(&self) -> usize {
        self.count
    }

    fn object(&mut self, object: Json, _: Place, sink: &mut Sink) -> bool {
        let scopes = ["scopeSpans", "instrumentationLibrarySpans"].map(|key| object.get(key));
        if let Some(scopes) = scopes.into_iter().find(|scopes| scopes.is_list()) {
            for span in scopes.items().flat_map(|scope| scope.get("spans").items()) {
                self.put(span, object.get("resource"), sink);
            }
        } else if !object.get("spans").item(0).get("operationName").is_null() {
            for span in object.get("spans").items() {
                let listed =
                    span.get("processID").text().map(|id| object.get("processes").get(&id));
                self.put(
                    span,
                    listed.filter(|it| it.is_object()).unwrap_or(span.get("process")),
                    sink,
                );
            }
        } else if !object.get("traceId").is_null() && !object.get("id").is_null() {
            self.put(object, object.get("localEndpoint"), sink);
        } else {
            return false;
        }
        true
    }
}

impl Parser for Traces {
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        self.text.add(block, sink)
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        std::mem::take(&mut self.text).visit(self, sink)
    }

    fn needs_whole_lines(&self) -> bool {
        false
    }
}
