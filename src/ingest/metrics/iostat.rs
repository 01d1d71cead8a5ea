//! iostat: blocks for the processors and the devices, each perhaps under a time.

use super::section::{Sections, When, sysstat_hint};
use super::{LineFormat, Unread, by_line, first_lines, is_figure, sar, words};
use crate::ingest::cells::spelled;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::Sink;
use jiff::civil::Date;

fn is_header(words: &[&str]) -> bool {
    let names_device = |word: &&str| matches!(*word, "Device" | "Device:" | "device");
    words.first() == Some(&"avg-cpu:")
        || (words.first().into_iter().chain(words.last()).any(names_device)
            && words.iter().any(|word| word.ends_with("/s")))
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
    let is_iostat = first_lines(head, 8)
        .any(|line| !line.contains(',') && is_header(&words(unstamped(line).1)));
    is_iostat.then(|| {
        by_line(Iostat { sections: Sections::new("iostat"), day: None, time: None, wrapped: None })
    })
}

struct Iostat {
    sections: Sections,
    day: Option<Date>,
    time: Option<String>,
    /// A device whose long name has a line to itself.
    wrapped: Option<String>,
}

impl LineFormat for Iostat {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let (stamp, text) =
            if spelled(text.as_bytes()).is_some() { (None, text) } else { unstamped(text) };
        self.time = stamp.map(String::from).or(self.time.take());
        let (mut words, wrapped) = (words(text), self.wrapped.take());
        let time = text.trim().trim_start_matches("Time:").trim_start_matches("zzz ***");
        if let Some(date) = sar::banner(text) {
            self.day = date.and_then(|date| date.day());
        } else if spelled(time.as_bytes()).is_some_and(|parts| parts.clock.is_some()) {
            self.time = Some(time.into());
        } else if is_header(&words) {
            let (prefix, names) =
                if words[0] == "avg-cpu:" { ("cpu ", &words[1..]) } else { ("", &words[..]) };
            let columns = || {
                names
                    .iter()
                    .map(|name| {
                        (
                            format!("{prefix}{}", name.trim_end_matches(':')),
                            sysstat_hint(name, names),
                        )
                    })
                    .collect()
            };
            let sheet = self.sections.enter(&words.join(" "), sink, columns)?.sheet(sink);
            (sheet.starts_since_boot, sheet.start_date) = (true, self.day);
        } else if let [name] = words[..] {
            self.wrapped = Some(name.into());
        } else if words.iter().any(|word| is_figure(word)) {
            words.splice(..0, wrapped.as_deref());
            let when = self.time.as_deref().map_or(When::Unknown, When::Written);
            self.sections.current()?.row(number, when, &words, sink)?;
        } else if !words.is_empty() {
            return Err(Unread::Aside("a comment"));
        }
        Ok(())
    }
}
