//! uptime, the summary of `top -b`, and free, as a loop writes them: alone or in turn, and perhaps
//! with the time above each run or in front of each line.

use super::section::{Sections, When, lone_time};
use super::words::Cutter;
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

/// The top of macOS has no line of uptime's, and its date on a line of its own.
const MAC_LOADS: &str = "Load Avg:";

/// What stands before uptime's clock, the clock, and the load averages.
fn uptime(line: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = line.split_once(" up ")?;
    let loads = rest.split_once("load average")?.1.split_once(':')?.1;
    let (before, clock) = start.trim_end().rsplit_once(' ').unwrap_or(("", start.trim_end()));
    Some((before.trim_end_matches("top -"), lone_time(clock)?, loads))
}

/// The names in free's header.
fn free_names(line: &str) -> Option<&str> {
    let names = &line[line.find("total ")?..];
    names.split_whitespace().take(3).eq(["total", "used", "free"]).then_some(names)
}

pub fn recognize(head: &Head) -> Recognized {
    let is_time = |text: &str| text.trim().is_empty() || lone_time(text).is_some();
    let format = first_lines(head, 6).find_map(|line| match uptime(line) {
        Some((before, ..)) => {
            is_time(before).then_some(if line.contains("top - ") { "top" } else { "uptime" })
        }
        None if line.starts_with(MAC_LOADS) => Some("top"),
        None => {
            free_names(line).filter(|_| first_lines(head, 7).any(|line| line.contains("Mem:")))?;
            Some("free")
        }
    })?;
    let (time, source, names) = Default::default();
    Some(by_line(Procps { sections: Sections::new(format), time, source, names }))
}

/// Where the time in use came from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Source {
    #[default]
    Nowhere,
    /// A date that no line of uptime has used yet.
    NewDate,
    UsedDate,
    /// The file began with a clock alone, so dates would not fit in with it.
    ClocksOnly,
}

struct Procps {
    sections: Sections,
    time: String,
    source: Source,
    /// Those of free's last header.
    names: String,
}

/// The columns of one line.
#[derive(Default)]
struct Row {
    /// Each ends in a line feed.
    names: String,
    figures: String,
    unit: Option<&'static str>,
}

impl Row {
    fn push(&mut self, group: &str, name: &str, figure: &str) {
        self.names.extend([group, " ", name, "\n"]);
        // Up to 3.3.10, `free -h` writes G for GiB.
        let binary = if figure.ends_with(['K', 'M', 'G', 'T']) { "i " } else { " " };
        self.figures.extend([figure, binary]);
    }

    fn of_loads(loads: &str) -> Self {
        let mut row = Self::default();
        for (name, figure) in ["1m", "5m", "15m"].into_iter().zip(loads.split_whitespace()) {
            row.push("load", name, figure.trim_end_matches(','));
        }
        row
    }

    /// From one of top's lines, such as `%Cpu(s):  0.5 us,100.0 sy` or `Mem: 8000k total`.
    fn of_summary(label: &str, mut rest: &str) -> Option<Self> {
        let label =
            label.trim().trim_start_matches('%').trim_end_matches("(s)").trim_end_matches(" usage");
        let (size, group) = label.split_once("iB ").unwrap_or(("K", label));
        let group = group.to_ascii_lowercase();
        let (unit, suffix) = match group.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "tasks" | "threads" => (None, String::new()),
            "cpu" => (Some("%"), String::new()),
            "mem" | "swap" => (Some("B"), format!("{size}iB")),
            _ => return None,
        };
        let mut row = Self { unit, ..Self::default() };
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            // A plus stands for digits that did not fit. It stays, so that the cell is no number.
            let end = rest[start..].find(|c| !matches!(c, '0'..='9' | '.' | ',' | '+'))? + start;
            let figure = rest[start..end].replace(',', ".") + &suffix;
            let after = rest[end..].trim_start_matches(['%', 'k']);
            let name;
            (name, rest) = after.split_once([',', '.']).unwrap_or((after, ""));
            match name.trim() {
                "avail Mem" => row.push("mem", "available", &figure),
                "cached" | "cached Mem" => row.push("mem", "cached", &figure),
                name if name.contains(['%', ':']) => return None,
                name => row.push(&group, name, &figure),
            }
        }
        Some(row)
    }
}

impl Procps {
    fn take_date(&mut self, text: &str) -> bool {
        let time = lone_time(text);
        if let Some(time) = time.filter(|_| self.source != Source::ClocksOnly) {
            (self.time, self.source) = (time.into(), Source::NewDate);
        }
        time.is_some()
    }

    fn take_clock(&mut self, clock: &str) {
        if self.source != Source::NewDate {
            self.time = clock.into();
        }
        self.source = match self.source {
            Source::Nowhere | Source::ClocksOnly => Source::ClocksOnly,
            _ => Source::UsedDate,
        };
    }

    fn row(&mut self, text: &str) -> Option<Row> {
        if let Some((before, clock, loads)) = uptime(text) {
            self.take_date(before);
            self.take_clock(clock);
            return Some(Row::of_loads(loads));
        }
        if let Some(loads) = text.strip_prefix(MAC_LOADS) {
            return Some(Row::of_loads(loads));
        }
        let (label, rest) = text.rsplit_once(':')?;
        if rest.contains("total") || label.contains("Cpu") || label == "CPU usage" {
            return Row::of_summary(label, rest);
        }
        let (before, group) = label.rsplit_once([' ', '\t']).unwrap_or(("", label));
        let group = matches!(group, "Mem" | "Swap").then(|| group.to_ascii_lowercase())?;
        self.take_date(before);
        let mut row = Row::default();
        for (name, figure) in self.names.split_whitespace().zip(rest.split_whitespace()) {
            row.push(&group, name, figure);
        }
        Some(row)
    }
}

impl LineFormat for Procps {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if let Some(names) = free_names(text) {
            names.clone_into(&mut self.names);
            return Ok(());
        }
        let Some(Row { names, figures, unit }) = self.row(text).filter(|row| !row.names.is_empty())
        else {
            let is_date = self.take_date(text);
            return is_date.then_some(()).ok_or(Unread::Aside("not a figure of the whole host"));
        };
        let columns = || names.lines().map(|name| (name.into(), Hint::Number)).collect();
        let section = self.sections.enter(&names, sink, columns)?;
        section.sheet(sink).unit = unit.map(String::from);
        let when = if self.time.is_empty() { When::Unknown } else { When::Written(&self.time) };
        section.row(number, when, cutter.words(&figures), sink)
    }
}
