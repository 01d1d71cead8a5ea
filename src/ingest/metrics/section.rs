//! The tables of a report in which several take turns, each under a header that may repeat.

use super::Unread;
use crate::ingest::TableKind;
use crate::ingest::cells::Moment;
use crate::ingest::sink::{FieldId, Hint, Sheet, SheetId, Sink};
use crate::table::make_unique;
use foldhash::HashMap;

/// More tables than any tool writes: a file with more is something else.
const MOST_SECTIONS: usize = 2000;
/// Columns of sysstat's tools that say whose values a row holds.
const KEYS: &str = "CPU cpu DEV IFACE INTR TTY FILESYSTEM MOUNTPOINT NODE FAN TEMP IN DEVICE FCHOST PID TID Command Device Device: device";
const UNUSED: &str = "UID USER TGID interval BUS idvendor idprod maxpower manufact product";

pub fn sysstat_hint(name: &str, header: &[&str]) -> Hint {
    let is = |list: &str| list.split(' ').any(|listed| listed == name);
    // pidstat's CPU is where the process last ran.
    if is(UNUSED) || (name == "CPU" && header.contains(&"Command")) {
        Hint::Ignored
    } else if is(KEYS) {
        Hint::Key
    } else {
        Hint::Number
    }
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
}

impl Section {
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    pub fn sheet<'a>(&self, sink: &'a mut Sink) -> &'a mut Sheet {
        sink.sheet(self.sheet)
    }

    pub fn row(
        &mut self,
        line: u64,
        when: When,
        cells: &[&str],
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if cells.len() != self.fields.len() {
            return Err(Unread::Faulty("not as many values as its header has names"));
        }
        let sheet = sink.sheet(self.sheet);
        if !matches!(when, When::Unknown) {
            let time = *self.time.get_or_insert_with(|| sheet.field("time", Hint::Time));
            match when {
                When::At(moment) => sheet.set_time(time, moment),
                When::Written(text) => sheet.set(time, text.as_bytes()),
                When::Unknown => {}
            }
        }
        self.fields.iter().zip(cells).for_each(|(&field, cell)| sheet.set(field, cell.as_bytes()));
        sheet.commit(line);
        Ok(())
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
        if !self.by_header.contains_key(header) && self.all.len() < MOST_SECTIONS {
            let (sheet, mut columns) =
                (sink.open(self.format, Some(TableKind::Metrics)), columns());
            make_unique(columns.iter_mut().map(|(name, _)| name));
            let fields =
                columns.iter().map(|(name, hint)| sink.sheet(sheet).field(name, *hint)).collect();
            self.by_header.insert(header.into(), self.all.len());
            self.all.push(Section { sheet, time: None, fields });
        }
        self.turn_to(header).ok_or(Unread::Faulty("too many different headers"))
    }

    /// Turns to a section of rows that each hold a series' name and a value.
    pub fn enter_long(&mut self, header: &str, sink: &mut Sink) -> Result<&mut Section, Unread> {
        self.enter(header, sink, || {
            vec![("name".into(), Hint::Key), ("value".into(), Hint::Number)]
        })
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
