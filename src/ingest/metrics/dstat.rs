//! dstat as it prints to the screen: groups between bars, under their titles and their names.

use super::section::{Sections, When};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines, is_figure};
use crate::ingest::DateOrder;
use crate::ingest::cells;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use std::borrow::Cow;

/// dool draws its rules with box characters.
fn in_ascii(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    line.replace(['┄', '─'], "-").replace('┬', " ").replace('│', "|").replace('┊', ":").into()
}

fn titles(line: &str) -> Option<Vec<String>> {
    if !line.starts_with('-') || line.contains('|') {
        return None;
    }
    let titles = line.split_whitespace().map(|title| title.trim_matches('-').replace('-', " "));
    let titles: Vec<String> = titles.collect();
    titles.iter().all(|title| title.starts_with(char::is_alphabetic)).then_some(titles)
}

pub fn recognize(head: &Head) -> Recognized {
    let lines: Vec<_> = first_lines(head, 5).map(in_ascii).collect();
    let is_header = |pair: &[Cow<str>]| {
        titles(&pair[0]).is_some_and(|titles| {
            titles.len() > 1 && titles.len() == pair[1].split(['|', ':']).count()
        }) && pair[1].contains('|')
    };
    lines.windows(2).any(is_header).then(|| {
        let (titles, names, time, processes, bases, figures) = Default::default();
        by_line(Dstat {
            sections: Sections::new("dstat"),
            titles,
            names,
            time,
            processes,
            bases,
            figures,
        })
    })
}

struct Dstat {
    sections: Sections,
    /// The titles, while their names are still to come.
    titles: Option<Vec<String>>,
    /// The last line of names.
    names: String,
    /// The place of the time among the groups.
    time: Option<usize>,
    /// The same for the groups that name the busiest process, which hold no series.
    processes: Vec<usize>,
    /// What `k` stands for in each column.
    bases: Vec<f64>,
    /// Where a line's words are, but for those of its time and its processes.
    figures: Vec<[u32; 2]>,
}

/// A figure such as `12k` or `60B` in full; nothing for one without a letter.
#[inline]
fn expanded(word: &[u8], base: f64) -> Option<f64> {
    let scale = match word.last()? {
        b'B' => 1.0,
        b'k' => base,
        b'M' => base.powi(2),
        b'G' => base.powi(3),
        b'T' => base.powi(4),
        _ => return None,
    };
    let figure = &word[..word.len() - 1];
    let digit =
        |sum: u32, &byte: &u8| sum.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    let whole = figure.iter().try_fold(0, digit).filter(|_| !figure.is_empty());
    Some(whole.map(f64::from).or_else(|| cells::number(figure))? * scale)
}

impl Dstat {
    fn header(&mut self, titles: &[String], text: &str, sink: &mut Sink) -> Result<(), Unread> {
        if text == self.names {
            return Ok(());
        }
        text.clone_into(&mut self.names);
        let is_time = |group: &str| matches!(group.trim(), "time" | "date/time" | "epoch");
        self.time = text.split('|').position(is_time);
        let names_process = |group: &str| group.contains("process");
        self.processes =
            (0..).zip(text.split('|')).filter(|it| names_process(it.1)).map(|it| it.0).collect();
        let groups = titles
            .iter()
            .zip(text.split(['|', ':']))
            .filter(|(_, names)| !is_time(names) && !names_process(names));
        let names: Vec<String> = groups
            .flat_map(|(title, names)| {
                names.split_whitespace().map(move |name| format!("{title} {name}"))
            })
            .collect();
        let is_size = |name: &String| {
            ["dsk", "net", "mem", "swap", "paging"].iter().any(|title| name.starts_with(title))
        };
        self.bases = names.iter().map(|name| if is_size(name) { 1024.0 } else { 1000.0 }).collect();
        let columns = || names.iter().map(|name| (name.clone(), Hint::Number)).collect();
        let sheet = self.sections.enter(&names.join(" "), sink, columns)?.sheet(sink);
        (sheet.starts_since_boot, sheet.date_order) = (true, Some(DateOrder::DayFirst));
        Ok(())
    }
}

impl LineFormat for Dstat {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let text = &*in_ascii(text);
        if let Some(above) = std::mem::replace(&mut self.titles, titles(text)) {
            return self.header(&above, text, sink);
        } else if self.titles.is_some() {
            return Ok(());
        }
        let words = cutter.words_between(text, *b"|:");
        if !words.iter().any(is_figure) {
            return Err(Unread::Aside("a comment"));
        }
        let time = self.time.and_then(|at| group(text, at));
        self.figures.clear();
        self.figures.extend_from_slice(words.spans);
        for aside in self.processes.iter().filter_map(|&at| group(text, at)).chain(time.clone()) {
            let before =
                |edge: usize| self.figures.partition_point(|&[start, _]| (start as usize) < edge);
            self.figures.drain(before(aside.start)..before(aside.end));
        }
        let (figures, section) = (Words { text, spans: &self.figures }, self.sections.current()?);
        section.check_width(figures.len())?;
        let when = time.map_or(When::Unknown, |time| When::Written(&text[time]));
        let sheet = section.start_row(when, figures, sink);
        for (at, (&[start, end], &base)) in figures.spans.iter().zip(&self.bases).enumerate() {
            if let Some(amount) = expanded(&text.as_bytes()[start as usize..end as usize], base) {
                sheet.set_number(section.field(at), amount);
            }
        }
        sheet.commit(number);
        Ok(())
    }
}

/// Where one of the groups between bars lies.
fn group(text: &str, at: usize) -> Option<std::ops::Range<usize>> {
    let mut bars = memchr::memchr_iter(b'|', text.as_bytes());
    let start = if at == 0 { 0 } else { bars.nth(at - 1)? + 1 };
    Some(start..bars.next().unwrap_or(text.len()))
}
