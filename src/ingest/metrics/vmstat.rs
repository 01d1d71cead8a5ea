//! vmstat, with no time, with its own after the values, or with one put in front of each line.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines, is_figure, words};
use crate::ingest::cells::zone_named;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

const GROUPS: [(&str, &str); 6] = [
    ("procs", "r b w"),
    ("memory", "swpd free buff cache inact active avm fre"),
    ("swap", "si so"),
    ("io", "bi bo"),
    ("system", "in cs"),
    ("cpu", "us sy id wa st gu"),
];

/// The names in a header, without any time before them or the zone after them.
fn names<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let first = words.windows(2).position(|pair| pair == ["r", "b"])?;
    let count = words[first..]
        .iter()
        .take_while(|word| {
            word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        })
        .count();
    Some(&words[first..first + count]).filter(|names| names.contains(&"id"))
}

pub fn recognize(head: &Head) -> Recognized {
    first_lines(head, 30)
        .any(|line| names(&words(line)).is_some())
        .then(|| by_line(Vmstat(Sections::new("vmstat"))))
}

struct Vmstat(Sections);

impl LineFormat for Vmstat {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let words = words(text);
        if let Some(names) = names(&words) {
            let column = |name: &&str| {
                let group = GROUPS
                    .iter()
                    .find(|(_, members)| members.split(' ').any(|member| member == *name));
                (
                    group.map_or(name.to_string(), |(group, _)| format!("{group} {name}")),
                    Hint::Number,
                )
            };
            let columns = || names.iter().map(column).collect();
            let sheet = self.0.enter(&names.join(" "), sink, columns)?.sheet(sink);
            sheet.starts_since_boot = true;
            sheet.zone =
                words.last().filter(|last| !names.contains(last)).and_then(|last| zone_named(last));
            return Ok(());
        }
        if text.contains("memory") {
            return Ok(());
        }
        if words.iter().filter(|word| is_figure(word)).count() < 4 {
            return Err(Unread::Aside("a comment"));
        }
        let section = self.0.current()?;
        let extra = words.len().saturating_sub(section.width());
        let (time, cells) = if words.iter().rev().take(2).any(|word| word.contains(':')) {
            (&words[words.len() - extra..], &words[..words.len() - extra])
        } else {
            words.split_at(extra)
        };
        let time = time.join(" ");
        section.row(
            number,
            if extra == 0 { When::Unknown } else { When::Written(&time) },
            cells,
            sink,
        )
    }
}
