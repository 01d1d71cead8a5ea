//! uptime, the summary of `top -b`, and free, as a loop writes them: alone or in turn, and perhaps
//! with the time above each run or in front of each line.

use super::section::{Sections, When, lone_date, lone_time};
use super::words::Cutter;
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{number, spelled};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use crate::table::Timestamp;

/// With this many runs of free for each time, the times cannot stand for them.
const MOST_RUNS_AT_ONCE: usize = 10;
/// Top's parts of the memory may add up to this much of the total.
const LARGEST_SUM: f64 = 1.03;
const NOT_OF_THE_HOST: &str = "not a figure of the whole host";

/// What stands before and after `part`. `str`'s own search takes longer to set up than these lines to read.
fn around<'a>(text: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    let mut places = memchr::memchr_iter(*part.as_bytes().first()?, text.as_bytes());
    let at = places.find(|&at| text.as_bytes()[at..].starts_with(part.as_bytes()))?;
    Some((&text[..at], &text[at + part.len()..]))
}

fn has(text: &str, part: &str) -> bool {
    around(text, part).is_some()
}

/// What stands before the last word, and that word.
fn last_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |at| at + 1))
}

fn label_and_figures(line: &str) -> Option<(&str, &str)> {
    memchr::memrchr(b':', line.as_bytes()).map(|at| (&line[..at], &line[at + 1..]))
}

/// Whether a line of top's list starts with a process's number, and not with a date.
fn is_process(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    line[digits..].starts_with(' ')
        && line.split_ascii_whitespace().nth(8).is_some()
        && !has(line, "load average")
        && !has(line, "total ")
}

/// The tops of macOS and BusyBox have no line of uptime's.
fn bare_loads(line: &str) -> Option<&str> {
    line.strip_prefix("Load Avg:").or_else(|| line.strip_prefix("Load average:"))
}

/// What stands before uptime's clock, the clock, and the load averages.
fn uptime(line: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = around(line, "load average")?;
    let (before, clock) = last_word(around(start, "up ")?.0.trim_ascii_end());
    Some((before.strip_suffix("top - ").unwrap_or(before), lone_time(clock)?, around(rest, ":")?.1))
}

/// The names in free's header.
fn free_names(line: &str) -> Option<&str> {
    let names = &line[around(line, "total ").or_else(|| around(line, "gesamt "))?.0.len()..];
    let mut words = names.split_ascii_whitespace();
    match [words.next()?, words.next()?, words.next()?] {
        ["total", "used", "free"] => Some(names),
        ["gesamt", _, "frei"] if names.contains("Puffer/Cache") => {
            Some("total used free shared buff/cache available")
        }
        ["gesamt", _, "frei"] => Some(names),
        _ => None,
    }
}

/// What stands before a line of free's, its group, and its figures.
fn free_line(line: &str) -> Option<(&str, &'static str, &str)> {
    let (label, figures) = label_and_figures(line)?;
    match last_word(label) {
        (before, "Mem" | "Speicher") => Some((before, "mem", figures)),
        (before, "Swap" | "Auslager") => Some((before, "swap", figures)),
        _ => None,
    }
}

/// A time, a day or the seconds since 1970, and whether it tells the time of day.
fn date(text: &str) -> Option<(&str, bool)> {
    let is_count = number(text.trim().as_bytes()).is_some_and(|count| (1e9..1e10).contains(&count));
    if is_count { Some((text.trim(), true)) } else { lone_date(text) }
}

/// Whether many runs of free share a time, as those of `date; free -s 5` do.
fn lacks_times(head: &Head) -> bool {
    let (mut runs, mut times, mut time, mut used) = (0, 0, "", "");
    for line in first_lines(head, 2000) {
        let run = free_line(line).filter(|(_, group, _)| *group == "mem");
        let stamp = date(run.map_or(line, |(before, ..)| before)).map(|(time, _)| time);
        time = uptime(line).map(|(_, clock, _)| clock).or(stamp).unwrap_or(time);
        if run.is_some() {
            (runs, times, used) = (runs + 1, times + usize::from(time != used), time);
        }
    }
    (times == 1 && runs > 2) || runs >= MOST_RUNS_AT_ONCE * times.max(1)
}

pub fn recognize(head: &Head) -> Recognized {
    let is_time = |text: &str| text.trim().is_empty() || date(text).is_some();
    let format = first_lines(head, 6).find_map(|line| match uptime(line) {
        Some((before, ..)) => {
            is_time(before).then_some(if line.contains("top - ") { "top" } else { "uptime" })
        }
        None if bare_loads(line).is_some() => Some("top"),
        None => {
            free_names(line)
                .filter(|_| first_lines(head, 7).any(|line| free_line(line).is_some()))?;
            Some("free")
        }
    })?;
    let (clock, header, names, loads_by_top, is_huge, is_in_list) = Default::default();
    let (sections, free_is_by_row) = (Sections::new(format), lacks_times(head));
    Some(by_line(Procps {
        sections,
        clock,
        free_is_by_row,
        header,
        names,
        loads_by_top,
        is_huge,
        is_in_list,
    }))
}

/// The time of the lines, from the dates and the clocks above them.
#[derive(Default)]
struct Clock {
    time: String,
    date: String,
    date_has_clock: bool,
    /// Whether uptime and top have used the date. Each series needs it once, and can then go on by
    /// clocks alone.
    is_used: [bool; 2],
    /// The last clock under a count since 1970, in milliseconds since midnight.
    last: i64,
}

impl Clock {
    fn take_date(&mut self, text: &str) -> bool {
        let text = text.trim_ascii();
        // Telling a date takes far longer than seeing that only its digits are new.
        let is_alike =
            |(new, old): (u8, u8)| new == old || (new.is_ascii_digit() && old.is_ascii_digit());
        let found = match text.len() {
            0 => None,
            length
                if length == self.date.len()
                    && text.bytes().zip(self.date.bytes()).all(is_alike) =>
            {
                Some((text, self.date_has_clock))
            }
            _ => date(text),
        };
        let Some((date, has_clock)) = found else { return false };
        // Dates would not fit in with a file that began with clocks alone.
        let is_late = self.date.is_empty() && !self.time.is_empty();
        if !is_late && (has_clock || date != self.date) {
            date.clone_into(&mut self.time);
            date.clone_into(&mut self.date);
            (self.date_has_clock, self.is_used) = (has_clock, [false; 2]);
        }
        true
    }

    fn take_clock(&mut self, clock: &str, is_top: bool) {
        let is_new = self.is_used == [false; 2];
        let is_used = std::mem::replace(&mut self.is_used[usize::from(is_top)], true);
        // A count since 1970 does not tell the clock's zone.
        let counted = number(self.time.as_bytes()).map(|seconds| {
            let millis = spelled(clock.as_bytes()).and_then(|parts| parts.clock).unwrap_or(0);
            let passed = millis - std::mem::replace(&mut self.last, millis);
            seconds + passed.rem_euclid(Timestamp::DAY) as f64 / 1e3
        });
        match counted {
            Some(seconds) if !is_new => self.time = seconds.to_string(),
            _ if is_used || self.date.is_empty() => clock.clone_into(&mut self.time),
            _ if self.date_has_clock => self.time.clone_from(&self.date),
            _ => self.time = format!("{} {clock}", self.date),
        }
    }
}

struct Procps {
    sections: Sections,
    clock: Clock,
    free_is_by_row: bool,
    /// Free's last header, and the names in it.
    header: String,
    names: Vec<String>,
    /// Whether top or uptime gave the last load, until the other has repeated it.
    loads_by_top: Option<bool>,
    /// The host has a terabyte, so there is no telling how many digits top has cut off.
    is_huge: bool,
    /// The last line belonged to top's list of processes.
    is_in_list: bool,
}

/// The columns of one line.
struct Row {
    /// Each ends in a line feed.
    names: String,
    figures: String,
    unit: Option<&'static str>,
    is_untimed: bool,
}

impl Row {
    fn new(unit: Option<&'static str>) -> Self {
        let [names, figures] = [(); 2].map(|()| String::with_capacity(128));
        Self { names, figures, unit, is_untimed: false }
    }

    fn push(&mut self, group: &str, name: &str, figure: &str) {
        self.names.push_str(group);
        self.names.push(' ');
        self.names.push_str(name);
        self.names.push('\n');
        self.figures.push_str(figure);
        // Up to 3.3.10, `free -h` writes G for GiB.
        if let [.., b'K' | b'M' | b'G' | b'T'] = figure.as_bytes() {
            self.figures.push('i');
        }
        self.figures.push(' ');
    }

    fn of_loads(loads: &str) -> Self {
        let mut row = Self::new(None);
        for (name, figure) in ["1m", "5m", "15m"].into_iter().zip(loads.split_ascii_whitespace()) {
            row.push("load", name, figure.strip_suffix(',').unwrap_or(figure));
        }
        row
    }

    /// From one of top's lines, such as `%Cpu(s):  0.5 us,100.0 sy` or `Mem: 8000k total`.
    fn of_summary(label: &str, mut rest: &str) -> Option<Self> {
        let label = label.trim().trim_start_matches('%');
        let label = label.strip_suffix("(s)").or(label.strip_suffix(" usage")).unwrap_or(label);
        let (size, group) = around(label, "iB ").unwrap_or(("K", label));
        let group = group.to_ascii_lowercase();
        let (unit, suffix) = match group.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "tasks" | "threads" => (None, String::new()),
            "cpu" => (Some("%"), String::new()),
            "mem" | "swap" => (Some("B"), format!("{size}iB")),
            _ => return None,
        };
        let mut row = Self::new(unit);
        let ends_name = |c| matches!(c, '0'..='9' | '.' | ',');
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            // A plus that is left stays, so that the cell is no number.
            let end = rest[start..].find(|c| !ends_name(c) && c != '+')? + start;
            let figure = rest[start..end].replace(',', ".") + &suffix;
            let after = rest[end..].trim_start_matches(['%', 'k', 'K']);
            let name;
            (name, rest) = after.split_at(after.find(ends_name).unwrap_or(after.len()));
            match name.trim() {
                "avail Mem" => row.push("mem", "available", &figure),
                "cached" | "cached Mem" => row.push("mem", "cached", &figure),
                name if name.contains(['%', ':']) || !name.starts_with(char::is_alphabetic) => {
                    return None;
                }
                name => row.push(&group, name, &figure),
            }
        }
        Some(row)
    }
}

/// The first of the summaries that a wide top puts side by side, and the others.
fn first_summary(line: &str) -> (&str, &str) {
    let second = || {
        let (label, rest) = around(line, ":")?;
        let start = match label.starts_with("%Cpu") {
            true => around(rest, "%Cpu")?.0.len(),
            false if has(label, "iB Mem") => around(rest, "iB Swap")?.0.rfind(' ')?,
            false => return None,
        };
        Some(label.len() + 1 + start)
    };
    line.split_at(second().unwrap_or(line.len()))
}

impl Procps {
    /// Top ends a figure that does not fit with a plus. In KiB that stands for one digit, unless
    /// the parts then add up to more than the total; in larger units, for the decimals.
    fn uncut(&mut self, label: &str, figures: &str) -> String {
        if !label.contains("KiB") {
            return figures.replace('+', " ");
        }
        let whole = figures.replace('+', "0 ");
        let mut amounts = whole.split_whitespace().filter_map(|word| number(word.as_bytes()));
        let total = amounts.next().filter(|_| label.contains("Mem"));
        self.is_huge |= total.is_some_and(|total| amounts.sum::<f64>() > LARGEST_SUM * total);
        if self.is_huge { figures.into() } else { whole }
    }

    fn row(&mut self, text: &str, cutter: &mut Cutter) -> Option<Row> {
        if let Some(loads) = bare_loads(text) {
            return Some(Row::of_loads(loads));
        }
        let (label, rest) = label_and_figures(text)?;
        let is_cpu = has(label, "Cpu") || matches!(label, "CPU" | "CPU usage");
        let has_total = has(rest, "total");
        if has_total && has(rest, "+") {
            return Row::of_summary(label, &self.uncut(label, rest));
        }
        if is_cpu || has_total || has(rest, "K used") {
            return Row::of_summary(label, rest);
        }
        let (before, group, figures) = free_line(text)?;
        self.clock.take_date(before);
        let mut row = Row { is_untimed: self.free_is_by_row, ..Row::new(None) };
        for (name, figure) in self.names.iter().zip(cutter.words(figures).iter()) {
            row.push(group, name, figure);
        }
        Some(row)
    }

    /// The row of uptime's line, which is also top's first.
    fn loads(&mut self, text: &str) -> Option<Result<Row, Unread>> {
        let ((before, clock, loads), is_top) = (uptime(text)?, has(text, "top - "));
        self.clock.take_date(before);
        self.clock.take_clock(clock, is_top);
        let is_repeat = self.loads_by_top == Some(!is_top);
        self.loads_by_top = (!is_repeat).then_some(is_top);
        let repeat = Unread::Aside("the load a second time, from uptime and from top");
        Some(if is_repeat { Err(repeat) } else { Ok(Row::of_loads(loads)) })
    }
}

impl LineFormat for Procps {
    fn line(
        &mut self,
        number: u64,
        mut rest: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        self.is_in_list =
            rest.trim_ascii_start().starts_with("PID ") || (self.is_in_list && is_process(rest));
        if self.is_in_list {
            return Err(Unread::Aside(NOT_OF_THE_HOST));
        } else if rest == self.header {
            return Ok(());
        } else if let Some(names) = free_names(rest) {
            self.names = names.split_ascii_whitespace().map(String::from).collect();
            self.header = rest.into();
            return Ok(());
        }
        while !rest.is_empty() {
            let text;
            (text, rest) = first_summary(rest);
            let row = self.loads(text).transpose()?.or_else(|| self.row(text, cutter));
            let Some(Row { names, figures, unit, is_untimed }) =
                row.filter(|row| !row.names.is_empty())
            else {
                let is_date = self.clock.take_date(text);
                return is_date.then_some(()).ok_or(Unread::Aside(NOT_OF_THE_HOST));
            };
            let time = &self.clock.time;
            if is_untimed && !time.is_empty() {
                sink.note(
                    "Many runs of free share one time, so they are read by row, without times.",
                );
            }
            let columns = || names.lines().map(|name| (name.into(), Hint::Number)).collect();
            let section = self.sections.enter(&names, sink, columns)?;
            section.sheet(sink).unit = unit.map(String::from);
            let when =
                if is_untimed || time.is_empty() { When::Unknown } else { When::Written(time) };
            section.row(number, when, cutter.words(&figures), sink)?;
        }
        Ok(())
    }
}
