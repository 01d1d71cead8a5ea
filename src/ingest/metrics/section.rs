//! The tables of a report in which several take turns, each under a header that may repeat.

use super::Unread;
use super::words::Words;
use crate::ingest::cells::{Moment, quantity, spelled};
use crate::ingest::sink::{FieldId, Hint, Sheet, SheetId, Sink, Span};
use crate::ingest::{DecimalMark, TableKind};
use crate::table::make_unique;
use foldhash::HashMap;

/// More tables than any tool writes: a file with more is something else.
const MOST_SECTIONS: usize = 2000;
const KILO: f64 = 1024.0;
/// Columns of sysstat's tools that say whose values a row holds.
const KEYS: &str = "CPU cpu DEV IFACE INTR TTY FILESYSTEM MOUNTPOINT NODE FAN TEMP IN DEVICE FCHOST PID TID Command Device Device: device";
const UNUSED: &str = "UID USER TGID interval BUS idvendor idprod maxpower manufact product";

pub fn sysstat_hint(name: &str, is_of_processes: bool) -> Hint {
    let is = |list: &str| list.split(' ').any(|listed| listed == name);
    // pidstat's CPU is where the process last ran.
    if is(UNUSED) || (name == "CPU" && is_of_processes) {
        Hint::Ignored
    } else if is(KEYS) {
        Hint::Key
    } else {
        Hint::Number
    }
}

/// The time that a line of its own gives: that of `date`, or of a collecting script.
pub fn lone_time(line: &str) -> Option<&str> {
    lone_date(line).filter(|(_, has_clock)| *has_clock).map(|(time, _)| time)
}

/// The same or a day alone, and whether it has a clock.
pub fn lone_date(line: &str) -> Option<(&str, bool)> {
    let line = line.trim();
    let time = line.strip_prefix("Time:").or(line.strip_prefix("zzz ***")).unwrap_or(line);
    let time = time.trim_matches([' ', '=', '-', '*', '#', '|']);
    if let Some(parts) = spelled(time.as_bytes()) {
        return Some((time, parts.clock.is_some()));
    }
    // `date` starts with the weekday, in the machine's language.
    let (_, time) = time.split_once(' ').filter(|_| time.starts_with(char::is_alphabetic))?;
    let parts = spelled(time.as_bytes())?;
    parts.year.and(parts.clock).map(|_| (time, true))
}

/// The columns under a header of sysstat's.
pub fn sysstat_columns(prefix: &str, names: Words) -> Vec<(String, Hint)> {
    let is_of_processes = names.iter().any(|name| name == "Command");
    let column = |name: &str| {
        (format!("{prefix}{}", name.trim_end_matches(':')), sysstat_hint(name, is_of_processes))
    };
    names.iter().map(column).collect()
}

fn size_unit(name: &str) -> Option<f64> {
    let is_kilobytes = name.starts_with("kb") || name.contains("kB") || name.ends_with("areq-sz");
    is_kilobytes.then_some(KILO).or(name.contains("MB").then_some(KILO * KILO))
}

/// The bytes in `1.5G`, as sysstat's tools write a size with `-h`, whatever the column's own unit.
#[inline]
fn size_for_humans(cell: &str) -> Option<f64> {
    let (last, figure) =
        cell.as_bytes().split_last().filter(|(last, _)| last.is_ascii_alphabetic())?;
    let power = b"BkMGTP".iter().position(|prefix| prefix == last)?;
    Some(quantity(figure, DecimalMark::Point)?.value * KILO.powi(power as i32))
}

#[derive(Clone, Copy)]
pub enum When<'a> {
    Unknown,
    Written(&'a str),
    At(Moment),
}

pub struct Section {
    sheet: SheetId,
    time: Option<FieldId>,
    fields: Vec<FieldId>,
    /// The columns whose names give a unit of size, each with the bytes in it.
    sizes: Vec<(usize, f64)>,
}

impl Section {
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    pub fn sheet<'a>(&self, sink: &'a mut Sink) -> &'a mut Sheet {
        sink.sheet(self.sheet)
    }

    pub fn field(&self, at: usize) -> FieldId {
        self.fields[at]
    }

    pub fn check_width(&self, cells: usize) -> Result<(), Unread> {
        let fits = cells == self.fields.len();
        fits.then_some(()).ok_or(Unread::Faulty("not as many values as its header has names"))
    }

    pub fn row(
        &mut self,
        line: u64,
        when: When,
        cells: Words,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        self.check_width(cells.len())?;
        self.start_row(when, cells, sink).commit(line);
        Ok(())
    }

    /// Sets the first cells of a row, which the caller may change and must commit.
    pub fn start_row<'a>(&mut self, when: When, cells: Words, sink: &'a mut Sink) -> &'a mut Sheet {
        let sheet = sink.sheet(self.sheet);
        let mut time = || *self.time.get_or_insert_with(|| sheet.field("time", Hint::Time));
        match when {
            When::At(moment) => {
                let field = time();
                sheet.set_time(field, moment)
            }
            When::Written(text) => {
                let field = time();
                sheet.set(field, text.as_bytes())
            }
            When::Unknown => {}
        }
        let ([[first, _], ..], [.., [_, last]]) = (cells.spans, cells.spans) else { return sheet };
        let stored = sheet.store(&cells.text.as_bytes()[*first as usize..*last as usize]).start;
        for (&field, [start, end]) in self.fields.iter().zip(cells.spans) {
            let span = Span { start: stored + (start - first), end: stored + (end - first) };
            sheet.set_stored(field, span);
        }
        for &(at, unit) in &self.sizes {
            if let Some(bytes) = size_for_humans(cells.get(at)) {
                sheet.set_number(self.fields[at], bytes / unit);
            }
        }
        sheet
    }
}

pub struct Sections {
    format: &'static str,
    all: Vec<Section>,
    by_header: HashMap<String, usize>,
    current: Option<usize>,
}

impl Sections {
    pub fn new(format: &'static str) -> Self {
        Self { format, all: Vec::new(), by_header: HashMap::default(), current: None }
    }

    /// Turns to the section with this header, which `columns` describes if it is new.
    pub fn enter(
        &mut self,
        header: &str,
        sink: &mut Sink,
        columns: impl FnOnce() -> Vec<(String, Hint)>,
    ) -> Result<&mut Section, Unread> {
        self.current = self.by_header.get(header).copied();
        if self.current.is_none() && self.all.len() < MOST_SECTIONS {
            let (sheet, mut columns) =
                (sink.open(self.format, Some(TableKind::Metrics)), columns());
            make_unique(columns.iter_mut().map(|(name, _)| name));
            let fields =
                columns.iter().map(|(name, hint)| sink.sheet(sheet).field(name, *hint)).collect();
            let sizes = (0..)
                .zip(&columns)
                .filter_map(|(at, (name, _))| Some((at, size_unit(name)?)))
                .collect();
            self.by_header.insert(header.into(), self.all.len());
            self.current = Some(self.all.len());
            self.all.push(Section { sheet, time: None, fields, sizes });
        }
        self.current().or(Err(Unread::Faulty("too many different headers")))
    }

    pub fn turn_to(&mut self, header: &str) -> Option<&mut Section> {
        self.current = self.by_header.get(header).copied();
        self.current().ok()
    }

    pub fn place(&self) -> Option<usize> {
        self.current
    }

    pub fn current(&mut self) -> Result<&mut Section, Unread> {
        self.current
            .and_then(|place| self.all.get_mut(place))
            .ok_or(Unread::Faulty("under no header"))
    }
}
