//! JMeter's results as XML, in which each sample's tag starts a line.

use super::column::Kind;
use super::envelope::Line;
use super::held::{Held, Shelf};
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::tokens::{Token, tokens};
use crate::ingest::DurationUnit::Ms;
use crate::ingest::sink::Sink;
use bstr::ByteSlice;

/// The attributes, and for each the column as JMeter's CSV names it.
const ATTRIBUTES: [&[u8]; 13] =
    [b"ts", b"t", b"lb", b"rc", b"rm", b"tn", b"s", b"by", b"sby", b"na", b"lt", b"ct", b"hn"];
const FIELDS: [(&str, Kind); 13] = [
    ("timeStamp", Kind::TIME),
    ("elapsed", Kind::total(Ms)),
    ("label", Kind::OPERATION),
    ("responseCode", Kind::OUTCOME),
    ("responseMessage", Kind::OUTCOME),
    ("threadName", Kind::TEXT),
    ("success", Kind::OUTCOME),
    ("bytes", Kind::BYTES),
    ("sentBytes", Kind::BYTES),
    ("allThreads", Kind::NUMBER),
    ("Latency", Kind::timer(Ms)),
    ("Connect", Kind::timer(Ms)),
    ("Hostname", Kind::SERVER),
];

pub struct Results {
    shelf: Shelf<13>,
    sample: Held<13>,
    /// The samples that are open, once the results have begun.
    depth: Option<usize>,
}

impl Default for Results {
    fn default() -> Self {
        Self { shelf: Shelf::new("JMeter XML", FIELDS), sample: Held::default(), depth: None }
    }
}

impl Results {
    fn put(&mut self, number: u64, attributes: &[u8], sink: &mut Sink) {
        for Token { key, value, .. } in tokens(attributes) {
            if let Some(at) = ATTRIBUTES.iter().position(|name| *name == &attributes[key.clone()]) {
                let written = attributes[value].to_str_lossy();
                let plain = quick_xml::escape::unescape(&written);
                self.sample.set(at, plain.as_deref().unwrap_or(&written).as_bytes());
            }
        }
        self.sample.line = Some(number);
        self.shelf.put(&mut self.sample, sink);
    }
}

impl LineFormat for Results {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let text = line.whole.trim_ascii();
        if self.depth.is_none() && text.starts_with(b"<testResults") {
            self.depth = Some(0);
        }
        let Some(depth) = &mut self.depth else { return Verdict::Foreign };
        let is_outermost = *depth == 0;
        let opening = text.strip_prefix(b"<httpSample ").or_else(|| text.strip_prefix(b"<sample "));
        let is_closed = text.ends_with(b"</httpSample>") || text.ends_with(b"</sample>");
        let Some(opening) = opening else {
            *depth = depth.saturating_sub(is_closed.into());
            // Bodies and headers lie inside samples, and no part of them may show in the receipt.
            return Verdict::Used;
        };
        let end =
            opening.find("\">").or_else(|| opening.find("\"/>")).or_else(|| opening.find("\" />"));
        let Some(end) = end else { return Verdict::Broken(CUT_OFF) };
        *depth += usize::from(opening[end + 1] == b'>' && !is_closed);
        if !is_outermost {
            return Verdict::Passed("a part of another sample");
        }
        self.put(line.number, &opening[..=end], sink);
        Verdict::Used
    }
}
