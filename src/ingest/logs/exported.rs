//! A log's lines in one column of a CSV file, as log search tools export them.

use super::Plan;
use super::lines::Lines;
use crate::ingest::ReadError;
use crate::ingest::delimited::Record;
use crate::ingest::format::{Block, Head, Parser, Recognized};
use crate::ingest::names::Name;
use crate::ingest::search::line_count;
use crate::ingest::sink::Sink;

/// What CloudWatch, Datadog, Kibana, Loki and Splunk call that column.
const COLUMNS: &str = "message content log line raw textpayload";

/// A table that has a duration of its own is read as a table.
pub fn recognize(head: &Head) -> Recognized {
    let header = Record::of_line(head.lines().next()?, b',');
    let names: Vec<Name> = (0..header.width()).map(|at| Name::new(&header.text(at))).collect();
    let column = names.iter().position(|name| name.is(COLUMNS))?;
    if names.iter().any(|name| name.duration_score() > 2 || name.duration_unit().is_some()) {
        return None;
    }
    let mut cells = Cells { column, ..Cells::default() };
    let text = cells.lines_in(Block { text: head.text, first_line: 1 }).text;
    let (plan, tally) = Plan::best(&Head { text, ..*head });
    let cells = Cells { column, ..Cells::default() };
    (2 * tally.used > tally.lines).then(|| Box::new(Export(cells, plan.parser().after(tally))) as _)
}

#[derive(Default)]
struct Cells {
    column: usize,
    /// The start of a record that goes on in the next block.
    unfinished: Vec<u8>,
    text: Vec<u8>,
}

impl Cells {
    /// The column's cells, each on the line on which its record starts.
    fn lines_in(&mut self, block: Block) -> Block<'_> {
        /// A quote that is not closed within this many bytes is a stray one.
        const LONGEST_RECORD: usize = 1 << 20;
        let first_line = block.first_line - line_count(&self.unfinished) as u64;
        self.unfinished.extend_from_slice(block.text);
        self.text.clear();
        let (mut record, mut rest) = (Record::default(), &self.unfinished[..]);
        while let Some(end) = memchr::memchr(b'\n', rest) {
            let length = match record.split(&rest[..rest.len().min(end + LONGEST_RECORD)], b',') {
                Some(length) => length,
                None if rest.len() < LONGEST_RECORD => break,
                None => {
                    record.split_line(&rest[..end], b',');
                    end + 1
                }
            };
            let is_header = first_line == 1 && self.text.is_empty();
            let cell = match record.get(self.column) {
                _ if is_header || record.used_width() == 0 => &b""[..],
                // A blank line would not be reported.
                b"" => b"-",
                cell => cell,
            };
            self.text.extend_from_slice(cell);
            self.text.extend(std::iter::repeat_n(
                b'\n',
                line_count(&rest[..length]).saturating_sub(line_count(cell)),
            ));
            rest = &rest[length..];
        }
        self.unfinished = rest.to_vec();
        Block { text: &self.text, first_line }
    }
}

struct Export(Cells, Lines);

impl Parser for Export {
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        self.1.read(self.0.lines_in(block), sink)
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        if !self.0.unfinished.is_empty() {
            sink.note("The last record was cut off inside its quotes, and was left out.");
        }
        self.1.end(sink)
    }
}
