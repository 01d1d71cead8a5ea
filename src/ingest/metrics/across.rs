//! A table turned on its side: times across the top, and a series in each row.

use super::section::{Sections, When};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{is_missing, spelled};
use crate::ingest::delimited::Record;
use crate::ingest::draft::is_amount;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::Sink;

const FEWEST_TIMES: usize = 3;

pub fn recognize(head: &Head) -> Recognized {
    let [first, second] = first_lines(head, 2).collect::<Vec<_>>()[..] else { return None };
    b"\t;,".iter().find_map(|&separator| {
        let [header, row] = [first, second].map(|line| Record::of_line(line.as_bytes(), separator));
        let width = header.used_width();
        let is_dated = |at| spelled(header.get(at)).is_some_and(|parts| parts.year.is_some());
        let labels = (0..width).rfind(|&at| !is_dated(at))? + 1;
        let is_value = |at| {
            is_missing(row.get(at)) || (is_amount(row.get(at)) && spelled(row.get(at)).is_none())
        };
        let has_values = (labels..width).all(is_value) && row.used_width() > labels;
        (labels + FEWEST_TIMES <= width && has_values).then(|| {
            let times = (labels..width).map(|at| header.text(at)).collect();
            let sections = Sections::new("CSV with times across");
            by_line(Across { sections, separator, header, labels, times })
        })
    })
}

struct Across {
    sections: Sections,
    separator: u8,
    header: Record,
    /// The columns before the first time, which name the series.
    labels: usize,
    times: Vec<String>,
}

impl LineFormat for Across {
    fn line(&mut self, number: u64, text: &str, sink: &mut Sink) -> Result<(), Unread> {
        let record = Record::of_line(text.as_bytes(), self.separator);
        if record == self.header {
            return Ok(());
        } else if record.used_width() > self.labels + self.times.len() {
            return Err(Unread::Faulty("too many cells"));
        }
        let name = (0..self.labels).map(|at| record.text(at)).collect::<Vec<_>>().join(" ");
        let section = self.sections.enter_long("", sink)?;
        section.sheet(sink).may_have_decimal_commas = self.separator == b';';
        self.times.iter().zip(self.labels..record.width()).try_for_each(|(time, at)| {
            section.row(number, When::Written(time), &[&name, &record.text(at)], sink)
        })
    }
}
