//! vmstat, with no time, with its own after the values, or with one put in front of each line.

use super::section::{Sections, When, lone_time};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines, is_figure};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};
use crate::table::zone_named;

const GROUPS: [(&str, &str); 6] = [
    ("procs", "r b w"),
    ("memory", "swpd free buff cache inact active avm fre"),
    ("swap", "si so"),
    ("io", "bi bo"),
    ("system", "in cs"),
    ("cpu", "us sy id wa st gu"),
];

/// The header of `vmstat -d`, and its columns after the device. All but one count since boot.
const DISK_HEADER: &str = "total merged sectors ms total merged sectors ms cur sec ";
const DISK_COLUMNS: &str = "reads_total,reads_merged_total,sectors_read_total,read_ms_total,\
    writes_total,writes_merged_total,sectors_written_total,write_ms_total,in_progress,io_seconds_total";

/// The names in a header, without any time before them or the zone after them.
fn names(words: Words<'_>) -> Option<Words<'_>> {
    let starts =
        |at| matches!((words.get(at), words.get(at + 1)), ("r", "b") | ("total", "merged"));
    let rest = words.skip((0..words.len()).position(starts)?);
    // AIX heads its clock `hr mi se`.
    let is_name = |word: &&str| {
        *word != "hr" && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    let names = rest.take(rest.iter().take_while(is_name).count());
    (names.iter().any(|name| name == "id") || names.joined() == DISK_HEADER).then_some(names)
}

fn columns(names: Words) -> Vec<(String, Hint)> {
    if names.get(0) == "total" {
        let counts = DISK_COLUMNS.split(',').map(|name| (name.into(), Hint::Number));
        return std::iter::once(("disk".into(), Hint::Key)).chain(counts).collect();
    }
    let column = |name: &str| {
        let group = GROUPS.iter().find(|(_, members)| members.split(' ').any(|it| it == name));
        (group.map_or(name.into(), |(group, _)| format!("{group} {name}")), Hint::Number)
    };
    names.iter().map(column).collect()
}

pub fn recognize(head: &Head) -> Recognized {
    first_lines(head, 30)
        .any(|line| names(Cutter::default().words(line)).is_some())
        .then(|| by_line(Vmstat { sections: Sections::new("vmstat"), run: None }))
}

struct Vmstat {
    sections: Sections,
    run: Option<Run>,
}

/// One of the runs of a script that prints the time and then calls vmstat.
struct Run {
    time: String,
    rows: usize,
    /// Its first row is an average since boot, and others will follow.
    skips_first: bool,
}

impl Vmstat {
    /// Reads a line that is no row of figures.
    fn header(&mut self, words: Words, sink: &mut Sink) -> Result<(), Unread> {
        if let Some(time) = lone_time(words.text) {
            let skips_first = self.run.as_ref().is_some_and(|run| run.rows > 1);
            self.run = Some(Run { time: time.into(), rows: 0, skips_first });
            return Ok(());
        }
        let Some(names) = names(words) else {
            let is_title = words.text.contains("memory") || words.text.contains("-reads-");
            return is_title.then_some(()).ok_or(Unread::Aside("a comment"));
        };
        let sheet = self.sections.enter(&names.joined(), sink, || columns(names))?.sheet(sink);
        sheet.starts_since_boot = names.get(0) == "r";
        if sheet.zone.is_none() && words.last() != names.last() {
            sheet.zone = zone_named(words.last());
        }
        Ok(())
    }
}

impl LineFormat for Vmstat {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        /// More figures than a time has.
        const FEWEST_FIGURES: usize = 4;
        let words = cutter.words(text);
        if words.iter().filter(|word| is_figure(word)).nth(FEWEST_FIGURES - 1).is_none() {
            return self.header(words, sink);
        }
        let (section, count) = (self.sections.current()?, words.len());
        let extra = count.saturating_sub(section.width());
        let (time, cells) = if words.iter().rev().take(2).any(|word| word.contains(':')) {
            (words.stretch(count - extra..count), words.take(count - extra))
        } else {
            (words.stretch(0..extra), words.skip(extra))
        };
        let when = match &mut self.run {
            _ if extra > 0 => When::Written(time),
            None => When::Unknown,
            Some(run) => {
                run.rows += 1;
                if run.skips_first && run.rows == 1 && section.sheet(sink).starts_since_boot {
                    return Err(Unread::Aside("an average since boot"));
                }
                When::Written(&run.time)
            }
        };
        section.row(number, when, cells, sink)
    }
}
