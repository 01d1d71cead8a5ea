//! iostat: blocks for the processors and the devices, each perhaps under a time.

use super::section::{Sections, When, lone_time, sysstat_columns};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines, is_figure, sar};
use crate::ingest::cells::spelled;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use jiff::civil::Date;

fn is_header(words: Words) -> bool {
    let names_device = |word| matches!(word, "Device" | "Device:" | "device");
    words.get(0) == "avg-cpu:"
        || ((names_device(words.get(0)) || names_device(words.last()))
            && words.iter().any(|word| word.ends_with("/s")))
}

/// Whether it is the header of macOS, the BSDs or Solaris, whose devices stand side by side.
fn is_wide_header(words: Words) -> bool {
    matches!(words.get(0), "tin" | "KB/t" | "kps") && words.iter().any(|word| word == "tps")
}

/// Names each column after the title above its group.
fn wide_columns(titles: &str, names: Words) -> Vec<(String, Hint)> {
    let (mut titles, mut title) = (titles.split_whitespace(), "");
    let column = |name| {
        if matches!(name, "tin" | "KB/t" | "kps" | "us" | "1m") {
            title = titles.next().unwrap_or_default();
        }
        (format!("{title} {name}"), Hint::Number)
    };
    names.iter().map(column).collect()
}

/// A quick look, which spares most lines being read as a time.
fn may_hold_clock(line: &str) -> bool {
    let is_in_clock = |at: usize| line.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
    memchr::memchr_iter(b':', line.as_bytes()).any(is_in_clock)
        || !line.is_ascii()
        || line.len() < 32
}

/// The date and clock that a collecting script put in front of a line, and the line itself.
fn unstamped(line: &str) -> (Option<&str>, &str) {
    let split = || {
        let colon = line.find(':')?;
        let clock_end = colon + line[colon..].find([' ', '\t'])?;
        let has_half = [" AM ", " PM "].iter().any(|half| line[clock_end..].starts_with(half));
        let (stamp, rest) = line.split_at(clock_end + if has_half { 3 } else { 0 });
        let stamp = stamp.trim_matches(['[', ']', ':']);
        spelled(stamp.as_bytes())?.clock.map(|_| (Some(stamp), rest))
    };
    split().unwrap_or((None, line))
}

pub fn recognize(head: &Head) -> Recognized {
    let is_telling = |line: &str| {
        let mut cutter = Cutter::default();
        let words = cutter.words(unstamped(line).1);
        !line.contains(',') && (is_header(words) || is_wide_header(words))
    };
    first_lines(head, 8).any(is_telling).then(|| {
        let (day, time, wrapped, comment) = Default::default();
        by_line(Iostat { sections: Sections::new("iostat"), day, time, wrapped, comment })
    })
}

struct Iostat {
    sections: Sections,
    day: Option<Date>,
    /// Empty until a line has given it.
    time: String,
    /// A device whose long name has a line to itself.
    wrapped: Option<String>,
    /// The last line of words alone, which may be the titles of a wide header.
    comment: String,
}

impl Iostat {
    /// Takes the time that a line is, or starts with, and gives the rest of the line.
    fn after_time<'a>(&mut self, text: &'a str) -> &'a str {
        let rest = text.strip_prefix(&self.time).filter(|_| !self.time.is_empty());
        let mut text = rest.filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(text);
        for _ in 0..2 {
            if !may_hold_clock(text) {
                break;
            }
            let (Some(stamp), rest) =
                lone_time(text).map_or_else(|| unstamped(text), |time| (Some(time), ""))
            else {
                break;
            };
            stamp.clone_into(&mut self.time);
            text = rest;
        }
        text
    }
}

impl LineFormat for Iostat {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let text = self.after_time(text);
        let is_continued =
            || text.starts_with([' ', '\t']) && text.split_whitespace().all(is_figure);
        let whole = self.wrapped.take().filter(|_| is_continued()).map(|name| name + text);
        let words = cutter.words(whole.as_deref().unwrap_or(text));
        if let Some(date) = sar::banner(text) {
            self.day = date.and_then(|date| date.day());
        } else if is_header(words) {
            let is_cpu = words.get(0) == "avg-cpu:";
            let columns =
                || sysstat_columns(if is_cpu { "cpu " } else { "" }, words.skip(is_cpu.into()));
            let sheet = self.sections.enter(&words.joined(), sink, columns)?.sheet(sink);
            (sheet.starts_since_boot, sheet.start_date) = (true, self.day);
        } else if is_wide_header(words) {
            let (header, columns) =
                (words.joined() + &self.comment, || wide_columns(&self.comment, words));
            self.sections.enter(&header, sink, columns)?.sheet(sink).starts_since_boot = true;
        } else if words.len() == 1 {
            self.comment = words.joined();
            self.wrapped = Some(words.get(0).into());
        } else if words.iter().any(is_figure) {
            let when = if self.time.is_empty() { When::Unknown } else { When::Written(&self.time) };
            self.sections.current()?.row(number, when, words, sink)?;
        } else if !words.is_empty() {
            self.comment = words.joined();
            return Err(Unread::Aside("a comment"));
        }
        Ok(())
    }
}
