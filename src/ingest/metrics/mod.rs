//! Formats that only ever hold metrics.

mod across;
mod azure;
mod dstat;
mod influx;
mod iostat;
mod json;
mod json_names;
mod json_series;
mod line_protocol;
mod nmon;
mod procps;
mod rrd;
mod sadf;
mod sar;
mod section;
mod stamped;
mod sysstat_json;
mod vmstat;
mod words;

use super::ReadError;
use super::format::{Block, Head, Parser, Recognized};
use super::sink::Sink;
use bstr::ByteSlice;
use words::Cutter;

pub fn recognize(head: &Head) -> Recognized {
    let formats = [
        json::recognize,
        nmon::recognize,
        sadf::recognize,
        influx::recognize,
        iostat::recognize,
        sar::recognize,
        vmstat::recognize,
        dstat::recognize,
        procps::recognize,
        rrd::recognize,
        line_protocol::recognize,
        stamped::recognize,
        across::recognize,
    ];
    formats.iter().find_map(|recognize| recognize(head))
}

/// Why a line gave no record.
enum Unread {
    /// It is not meant to.
    Aside(&'static str),
    Faulty(&'static str),
}

/// A format that is read a line at a time.
trait LineFormat: Send + 'static {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread>;

    /// The lines that had to wait for later ones, to be read again at the end.
    fn waiting(&mut self) -> Vec<(u64, String)> {
        Vec::new()
    }
}

struct ByLine(Box<dyn LineFormat>, Cutter);

fn by_line(format: impl LineFormat) -> Box<dyn Parser> {
    Box::new(ByLine(Box::new(format), Cutter::default()))
}

impl ByLine {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) {
        match self.0.line(number, text, &mut self.1, sink) {
            Err(Unread::Aside(reason)) => sink.pass_over(number, reason, text.as_bytes()),
            Err(Unread::Faulty(reason)) => sink.skip(number, reason, text.as_bytes()),
            Ok(()) => {}
        }
    }
}

impl Parser for ByLine {
    fn read(&mut self, block: Block, sink: &mut Sink) -> Result<(), ReadError> {
        // Checking the whole block as UTF-8 is quicker than checking each line.
        let text = block.text.to_str_lossy();
        for (number, line) in (Block { text: text.as_bytes(), ..block }).lines() {
            let start = line.as_ptr() as usize - text.as_ptr() as usize;
            self.line(number, &text[start..start + line.len()], sink);
        }
        Ok(())
    }

    fn end(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        self.0.waiting().iter().for_each(|(number, text)| self.line(*number, text, sink));
        Ok(())
    }
}

/// The first lines, for telling formats apart.
fn first_lines<'a>(head: &Head<'a>, count: usize) -> impl Iterator<Item = &'a str> + use<'a> {
    head.lines().take(count).filter_map(|line| std::str::from_utf8(line).ok())
}

/// A number as these tools write it, perhaps with a size's letter or a percent sign.
fn is_figure(word: &str) -> bool {
    let mut figure = word.as_bytes();
    while let [rest @ .., b'%' | b'k' | b'M' | b'G' | b'T' | b'B'] = figure {
        figure = rest;
    }
    matches!(figure, [b'0'..=b'9' | b'-', ..])
        && figure.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'-'))
}
