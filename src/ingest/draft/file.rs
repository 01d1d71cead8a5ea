//! What is to be said about one file, and whether it is worth reading on.

use crate::finding::words;
use crate::ingest::sink::{LINES_LISTED, Sink};
use crate::ingest::{ReadError, SkippedLines};

/// This many bad lines are enough to judge a file before its end.
const ENOUGH_FAILURES: u64 = 50_000;

#[derive(Default)]
pub struct FileRecord {
    pub name: String,
    pub records: u64,
    /// Lines that should have been records.
    failures: u64,
    pub skipped: Vec<SkippedLines>,
    pub notes: Vec<String>,
    /// It is a sheet of a workbook whose day numbers start in 1904, not 1900.
    pub counts_days_from_1904: bool,
}

impl FileRecord {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Takes a block's skipped lines and notes, and refuses a file in which most lines fail.
    pub fn account(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        for more in sink.skipped.drain(..) {
            match self.skipped.iter_mut().find(|known| known.reason == more.reason) {
                Some(known) => {
                    known.count += more.count;
                    known.lines.extend(more.lines);
                    known.lines.truncate(LINES_LISTED);
                }
                None => self.skipped.push(more),
            }
        }
        sink.notes.retain(|note| !self.notes.contains(note));
        self.notes.append(&mut sink.notes);
        self.failures += std::mem::take(&mut sink.failures);
        let is_hopeless =
            self.failures > self.records && (sink.is_last || self.failures > ENOUGH_FAILURES);
        if is_hopeless || (sink.is_last && self.records == 0) {
            let format = sink.sheets.first().map_or("a known format", |sheet| &sheet.format);
            return Err(ReadError::in_file(&self.name, self.failure_cause(format)));
        }
        Ok(())
    }

    fn failure_cause(&self, format: &str) -> String {
        let Some(worst) = self.skipped.iter().max_by_key(|skipped| skipped.count) else {
            return format!("it looks like {format}, but holds no records");
        };
        let skipped = self.skipped.iter().map(|skipped| skipped.count as f64).sum();
        format!(
            "it looks like {format}, but gave {} and {} (line {}: {}: \"{}\")",
            words::counted(self.records as f64, "record"),
            words::counted(skipped, "skipped line"),
            worst.lines[0],
            worst.reason,
            worst.sample
        )
    }
}
