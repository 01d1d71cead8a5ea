//! The JSON of `iostat -o JSON`, `mpstat -o JSON` and `sadf -j`.

use crate::ingest::TableKind;
use crate::ingest::cells::spelled;
use crate::ingest::json_tree::{Json, Place, Visitor};
use crate::ingest::sink::{Hint, SheetId, Sink};

pub const FORMAT: &str = "sysstat JSON";
/// In `{"sysstat": {"hosts": [{"statistics": [{`, the depths of a host and of a sample.
const HOST: usize = 3;
const SAMPLE: usize = 5;

pub struct Report {
    sheet: SheetId,
    numbers: usize,
}

impl Report {
    pub fn new(sink: &mut Sink) -> Self {
        Self { sheet: sink.open(FORMAT, Some(TableKind::Metrics)), numbers: 0 }
    }
}

impl Visitor for Report {
    fn count(&self) -> usize {
        self.numbers
    }

    fn object(&mut self, object: Json, Place { depth, .. }: Place, sink: &mut Sink) -> bool {
        let sheet = sink.sheet(self.sheet);
        if depth == HOST {
            sheet.start_date =
                object.get("date").text().and_then(|date| spelled(date.as_bytes())?.day());
        }
        if depth != SAMPLE {
            return false;
        }
        sheet.starts_since_boot |= !object.get("avg-cpu").is_null();
        let [name, value] = [("name", Hint::Key), ("value", Hint::Number)]
            .map(|(name, hint)| sheet.field(name, hint));
        let time = time(object.get("timestamp"))
            .map(|time| (sheet.field("time", Hint::Time), sheet.store(time.as_bytes())));
        let mut visit = |path: &[u8], number| {
            time.into_iter().for_each(|(field, stored)| sheet.set_stored(field, stored));
            sheet.set(name, path);
            sheet.set_number(value, number);
            sheet.commit(1);
            self.numbers += 1;
        };
        for (key, member) in object.members() {
            if let Some(key) = key.text().filter(|key| key != "timestamp") {
                each_number(member, &mut key.as_bytes().to_vec(), &mut visit);
            }
        }
        true
    }
}

/// sadf splits its times into a date, a clock and whether they are in UTC.
fn time(stamp: Json) -> Option<String> {
    stamp.text().map(String::from).or_else(|| {
        let is_utc =
            stamp.get("utc").number() == Some(1.0) || stamp.get("tz").bytes() == Some(b"UTC");
        let zone = if is_utc { "Z" } else { "" };
        Some(format!("{} {}{zone}", stamp.get("date").text()?, stamp.get("time").text()?))
    })
}

/// Calls `visit` with each number, named by the keys and the devices on the way to it.
fn each_number(value: Json, path: &mut Vec<u8>, visit: &mut dyn FnMut(&[u8], f64)) {
    if let Some(number) = value.number() {
        return visit(path, number);
    }
    let add = |path: &mut Vec<u8>, word: Json| {
        if let Some(word) = word.bytes() {
            path.push(b' ');
            path.extend(word.iter().filter(|&&byte| byte != b'\\'));
        }
    };
    value.items().for_each(|item| each_number(item, path, visit));
    let outer = path.len();
    value.members().for_each(|(_, device)| add(path, device));
    let inner = path.len();
    for (key, member) in value.members() {
        add(path, key);
        each_number(member, path, visit);
        path.truncate(inner);
    }
    path.truncate(outer);
}
