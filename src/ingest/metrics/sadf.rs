//! `sadf -d`: sar's tables with semicolons, each under a header that starts with `#`.
//! Without `-d` it writes one value a line, with tabs.

use super::section::{Sections, When, sysstat_hint};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines, is_figure};
use crate::ingest::cells::TimeReader;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

const RESTART: Unread = Unread::Aside("a restart or a comment");
const HEADER: &str = "# hostname;interval;timestamp;";

pub fn recognize(head: &Head) -> Recognized {
    let is_value = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [_, interval, time, _, name, value] => {
            interval.parse::<u32>().is_ok()
                && TimeReader::default().read(time.as_bytes()).is_some()
                && (name.contains(['%', '/', '-']) || name.starts_with("kb") || name == "tps")
                && !name.starts_with('/')
                && is_figure(value)
        }
        _ => false,
    };
    if first_lines(head, 5).any(|line| line.starts_with(HEADER)) {
        return Some(by_line(Sadf { sections: Sections::new("sadf"), tables: Vec::new() }));
    }
    let has_values = first_lines(head, 3).filter(|line| is_value(line)).count() > 1;
    has_values.then(|| by_line(ValueLines(Sections::new("sadf"))))
}

struct ValueLines(Sections);

impl LineFormat for ValueLines {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let cells = cutter.cells(text, b'\t');
        if cells.get(1) == "-1" {
            return Err(RESTART);
        }
        let columns = [("CPU", Hint::Key), ("name", Hint::Key), ("value", Hint::Number)];
        let section = self
            .0
            .enter("values", sink, || columns.map(|(name, hint)| (name.into(), hint)).into())?;
        section.row(number, When::Written(cells.get(2)), cells.skip(3), sink)
    }
}

struct Sadf {
    sections: Sections,
    /// With `-h` all tables share a line.
    tables: Vec<Table>,
}

struct Table {
    header: String,
    names: Vec<String>,
    /// It is marked `[...]`, and comes once for each CPU or device.
    repeats: bool,
    /// The names after it in the line.
    later: usize,
}

fn tables(header: &str) -> Vec<Table> {
    let marked: Vec<&str> = header.split(';').collect();
    let names: Vec<String> =
        marked.iter().map(|name| name.trim_end_matches("[...]").into()).collect();
    let (mut tables, mut at) = (Vec::new(), 0);
    let mut add = |range: std::ops::Range<usize>, repeats| {
        let (later, names) = (names.len() - range.end, names[range].to_vec());
        tables.extend((!names.is_empty()).then(|| Table {
            header: names.join(";"),
            names,
            repeats,
            later,
        }));
    };
    while let Some(last) = (at..names.len()).find(|&last| marked[last].ends_with("[...]")) {
        let is_key = |&first: &usize| sysstat_hint(&names[first], false) == Hint::Key;
        let first = (at..=last).rfind(is_key).unwrap_or(at);
        add(at..first, false);
        add(first..last + 1, true);
        at = last + 1;
    }
    add(at..names.len(), false);
    tables
}

impl Table {
    fn row(
        &self,
        number: u64,
        time: &str,
        cells: Words,
        sections: &mut Sections,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let column = |name: &String| (name.clone(), sysstat_hint(name, false));
        let section =
            sections.enter(&self.header, sink, || self.names.iter().map(column).collect())?;
        section.check_width(cells.len())?;
        let sheet = section.start_row(When::Written(time), cells, sink);
        if cells.get(0) == "-1" && matches!(self.names[0].as_str(), "CPU" | "INTR") {
            sheet.set(section.field(0), b"all");
        }
        sheet.commit(number);
        Ok(())
    }
}

impl LineFormat for Sadf {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if let Some(header) = text.strip_prefix(HEADER) {
            self.tables = tables(header);
            return Ok(());
        }
        let cells = cutter.cells(text, b';');
        if cells.get(1) == "-1" {
            return Err(RESTART);
        } else if cells.len() < 4 || self.tables.is_empty() {
            return Err(Unread::Faulty("too few cells, or under no header"));
        }
        let (time, mut rest) = (cells.get(2), cells.skip(3));
        for table in &self.tables {
            let is_rest = table.later == 0 && !table.repeats;
            let width = if is_rest { rest.len() } else { table.names.len() };
            loop {
                table.row(number, time, rest.take(width), &mut self.sections, sink)?;
                rest = rest.skip(width);
                let has_room = table.repeats && rest.len() >= width + table.later;
                if !(has_room && starts_like(rest.get(0), &table.names[0])) {
                    break;
                }
            }
        }
        rest.is_empty().then_some(()).ok_or(Unread::Faulty("too many cells"))
    }
}

/// Whether a cell can be another value of the key `name`, and not the first of the next table.
fn starts_like(cell: &str, name: &str) -> bool {
    let is_numbered = matches!(name, "CPU" | "INTR" | "TTY");
    if is_numbered { cell.parse::<u16>().is_ok() } else { !is_figure(cell) }
}
