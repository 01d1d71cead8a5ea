//! dstat as it prints to the screen: groups between bars, under their titles and their names.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines, is_figure, words};
use crate::ingest::DateOrder;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

fn titles(line: &str) -> Option<Vec<String>> {
    let titles = line.split_whitespace().map(|title| title.trim_matches('-').replace('-', " "));
    let titles: Vec<String> = titles.collect();
    let are_words = titles.iter().all(|title| title.starts_with(char::is_alphabetic));
    (line.starts_with('-') && are_words && !line.contains('|')).then_some(titles)
}

pub fn recognize(head: &Head) -> Recognized {
    let lines: Vec<&str> = first_lines(head, 5).collect();
    let is_header = |pair: &[&str]| {
        titles(pair[0]).is_some_and(|titles| {
            titles.len() > 1 && titles.len() == pair[1].split(['|', ':']).count()
        }) && pair[1].contains('|')
    };
    lines.windows(2).any(is_header).then(|| {
        by_line(Dstat {
            sections: Sections::new("dstat"),
            titles: None,
            time: None,
            bases: Vec::new(),
        })
    })
}

struct Dstat {
    sections: Sections,
    /// The titles, while their names are still to come.
    titles: Option<Vec<String>>,
    /// The place of the time among the groups.
    time: Option<usize>,
    /// What `k` stands for in each column.
    bases: Vec<f64>,
}

/// A figure such as `12k` or `60B` in full.
fn expanded(word: &str, base: f64) -> String {
    let in_full = ["B", "k", "M", "G", "T"].iter().zip(0..).find_map(|(suffix, power)| {
        Some(word.strip_suffix(suffix)?.parse::<f64>().ok()? * base.powi(power))
    });
    in_full.map_or(word.into(), |amount| amount.to_string())
}

impl Dstat {
    fn header(&mut self, titles: &[String], text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let is_time = |group: &str| matches!(group.trim(), "time" | "date/time" | "epoch");
        self.time = text.split('|').position(is_time);
        let groups = titles.iter().zip(text.split(['|', ':'])).filter(|(_, names)| !is_time(names));
        let names: Vec<String> = groups
            .flat_map(|(title, names)| {
                words(names).into_iter().map(move |name| format!("{title} {name}"))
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
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        if let Some(above) = std::mem::replace(&mut self.titles, titles(text)) {
            return self.header(&above, text, sink);
        } else if self.titles.is_some() {
            return Ok(());
        } else if !words(text).into_iter().any(is_figure) {
            return Err(Unread::Aside("a comment"));
        }
        let mut groups: Vec<&str> = text.split('|').collect();
        let time = self.time.filter(|&at| at < groups.len()).map(|at| groups.remove(at));
        let figures =
            groups.iter().flat_map(|group| group.split([' ', ':'])).filter(|word| !word.is_empty());
        let bases = self.bases.iter().chain(std::iter::repeat(&1.0));
        let cells: Vec<String> =
            figures.zip(bases).map(|(word, &base)| expanded(word, base)).collect();
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        self.sections.current()?.row(
            number,
            time.map_or(When::Unknown, When::Written),
            &cells,
            sink,
        )
    }
}
