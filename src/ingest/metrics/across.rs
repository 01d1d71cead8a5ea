//! A table turned on its side: times across the top, and a series in each row.

use super::words::Cutter;
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::TableKind;
use crate::ingest::cells::{Moment, TimeReader, is_missing, spelled};
use crate::ingest::delimited::Record;
use crate::ingest::draft::is_amount;
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{CellList, SheetId, Sink};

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
            let mut times = CellList::default();
            (labels..width).for_each(|at| times.push(&time_cell(header.get(at))));
            by_line(Across { sheet: None, separator, header: first.into(), labels, times })
        })
    })
}

/// A time is read once here, and not for each series, unless the order of its date is open.
fn time_cell(written: &[u8]) -> Vec<u8> {
    let moment = || {
        let parts = spelled(written).filter(|parts| !parts.order_is_open)?;
        let millis = TimeReader::default().read(written)?.0;
        Some(if parts.offset.is_some() { Moment::Utc(millis) } else { Moment::Local(millis) })
    };
    moment().map_or_else(|| written.into(), |moment| moment.pack().into())
}

struct Across {
    sheet: Option<SheetId>,
    separator: u8,
    header: String,
    /// The columns before the first time, which name the series.
    labels: usize,
    times: CellList<'static>,
}

impl LineFormat for Across {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        if text == self.header {
            return Ok(());
        }
        let cells = cutter.cells(text, self.separator);
        let values = cells.skip(self.labels);
        if values.skip(self.times.spans.len()).iter().any(|cell| !cell.trim().is_empty()) {
            return Err(Unread::Faulty("too many cells"));
        }
        let open = || sink.open("CSV with times across", Some(TableKind::Metrics));
        let id = *self.sheet.get_or_insert_with(open);
        let sheet = sink.sheet(id);
        sheet.may_have_decimal_commas = self.separator == b';';
        let labels: Vec<&str> = cells.take(self.labels).iter().map(str::trim).collect();
        let values = CellList { text: cells.text.as_bytes().into(), spans: values.spans.into() };
        sheet.add_series(number, &labels.join(" "), &self.times, &values);
        Ok(())
    }
}
