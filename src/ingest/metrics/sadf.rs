//! `sadf -d`: sar's tables with semicolons, each under a header that starts with `#`.

use super::section::{Sections, When, sysstat_hint};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::Sink;

const HEADER: &str = "# hostname;interval;timestamp;";

pub fn recognize(head: &Head) -> Recognized {
    first_lines(head, 5)
        .any(|line| line.starts_with(HEADER))
        .then(|| by_line(Sadf { sections: Sections::new("sadf"), names: Vec::new() }))
}

struct Sadf {
    sections: Sections,
    names: Vec<String>,
}

impl Sadf {
    fn row(
        &mut self,
        number: u64,
        time: &str,
        names: &[&str],
        cells: &[&str],
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let columns =
            || names.iter().map(|name| (name.to_string(), sysstat_hint(name, names))).collect();
        let mut cells = cells.to_vec();
        if let ([key, ..], Some(&("CPU" | "INTR"))) = (&mut cells[..], names.first())
            && *key == "-1"
        {
            *key = "all";
        }
        self.sections.enter(&names.join(";"), sink, columns)?.row(
            number,
            When::Written(time),
            &cells,
            sink,
        )
    }
}

impl LineFormat for Sadf {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        if let Some(names) = text.strip_prefix(HEADER) {
            self.names = names.split(';').map(String::from).collect();
            return Ok(());
        }
        let cells: Vec<&str> = text.split(';').collect();
        let [_, interval, time, ref cells @ ..] = cells[..] else {
            return Err(Unread::Faulty("too few cells"));
        };
        if interval == "-1" {
            return Err(Unread::Aside("a restart or a comment"));
        }
        let header = self.names.clone();
        let names: Vec<&str> = header.iter().map(|name| name.trim_end_matches("[...]")).collect();
        // With -h all tables share a line, and those marked [...] repeat for each CPU or device.
        let (mut at, mut rest) = (0, cells);
        while let Some(last) = (at..names.len()).find(|&last| header[last].ends_with("[...]")) {
            let is_key = |name: &str| sysstat_hint(name, &[]) == crate::ingest::sink::Hint::Key;
            let first = (at..=last).rfind(|&first| is_key(names[first])).unwrap_or(at);
            if first > at {
                let (cells, later) =
                    rest.split_at_checked(first - at).ok_or(Unread::Faulty("too few cells"))?;
                self.row(number, time, &names[at..first], cells, sink)?;
                rest = later;
            }
            let (width, after) = (last + 1 - first, names.len() - last - 1);
            let mut is_first = true;
            while rest.len() >= width + after && (is_first || starts_like(rest[0], names[first])) {
                self.row(number, time, &names[first..=last], &rest[..width], sink)?;
                (rest, is_first) = (&rest[width..], false);
            }
            at = last + 1;
        }
        if at == names.len() && rest.is_empty() {
            Ok(())
        } else {
            self.row(number, time, &names[at..], rest, sink)
        }
    }
}

/// Whether a cell can be another value of the key `name`, and not the first of the next table.
fn starts_like(cell: &str, name: &str) -> bool {
    let is_numbered = matches!(name, "CPU" | "INTR" | "TTY");
    if is_numbered { cell.parse::<u16>().is_ok() } else { !super::is_figure(cell) }
}
