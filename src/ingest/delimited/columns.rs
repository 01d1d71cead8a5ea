//! Which field each cell of a row goes to. A collector that is restarted writes its header again,
//! perhaps with other columns or in another order.

use super::layout::Layout;
use super::record::Record;
use crate::ingest::cells;
use crate::ingest::sink::{FieldId, Hint, Sheet};
use foldhash::HashMap;

pub struct Columns {
    pub fields: Vec<FieldId>,
    /// The cells of the headers so far; none if the first has cells that repeat.
    known: HashMap<Vec<u8>, FieldId>,
    initials: [bool; 256],
}

impl Columns {
    pub fn new(layout: &Layout) -> Self {
        let fields = (0..layout.names.len()).map(FieldId).collect();
        let mut columns = Self { fields, known: HashMap::default(), initials: [false; 256] };
        if let Some(header) = &layout.header {
            columns.learn(header);
            if columns.known.len() < header.used_width() {
                columns.known.clear();
            }
        }
        columns
    }

    fn learn(&mut self, header: &Record) {
        for (name, &field) in header.iter().zip(&self.fields).take(header.used_width()) {
            self.known.insert(name.into(), field);
            name.iter().take(1).for_each(|&initial| self.initials[usize::from(initial)] = true);
        }
    }

    /// Whether a line with this first byte, after any quote, and this first cell may be a header.
    #[inline]
    pub fn may_be_header<'a>(&self, initial: u8, cell: impl FnOnce() -> &'a [u8]) -> bool {
        self.initials[usize::from(initial)] && {
            let cell = cell().trim_ascii();
            let unquoted = cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\""));
            self.known.contains_key(unquoted.unwrap_or(cell))
        }
    }

    pub fn is_header(&self, record: &Record) -> bool {
        let names = record.iter().take(record.used_width());
        let is_known = |name: &&[u8]| self.known.contains_key(*name);
        let is_value = |cell| cells::number(cell).is_some() || cells::spelled(cell).is_some();
        let is_name = |name: &[u8]| !name.is_empty() && is_known(&name);
        // Rows of data seldom get past the first test, which is the quick one.
        names.clone().take(3).any(is_name)
            && names.clone().filter(|name| is_name(name)).count() * 2
                > record.used_width().min(self.fields.len()).max(2)
            && !names.filter(|name| !is_known(name)).any(is_value)
    }

    pub fn follow(&mut self, header: &Record, sheet: &mut Sheet) {
        let mut taken = foldhash::HashSet::default();
        let field = |at: usize| {
            let name = header.get(at);
            match self.known.get(name) {
                _ if !taken.insert(name) => {
                    sheet.field(&format!("{} ({})", header.text(at), at + 1), Hint::Guess)
                }
                Some(&field) => field,
                None => sheet.field(&header.text(at), Hint::Guess),
            }
        };
        self.fields = (0..header.used_width()).map(field).collect();
        self.learn(header);
    }
}
