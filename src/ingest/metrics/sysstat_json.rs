//! The JSON of `iostat -o JSON`, `mpstat -o JSON` and `sadf -j`.

use super::section::{Sections, When};
use crate::ingest::sink::Sink;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

pub const FORMAT: &str = "sysstat JSON";

#[derive(Deserialize)]
struct Report<'a> {
    #[serde(borrow)]
    sysstat: Hosts<'a>,
}

#[derive(Deserialize)]
struct Hosts<'a> {
    #[serde(borrow)]
    hosts: Vec<Host<'a>>,
}

#[derive(Deserialize)]
struct Host<'a> {
    date: Option<String>,
    #[serde(borrow)]
    statistics: Vec<&'a RawValue>,
}

pub fn read(text: &[u8], sink: &mut Sink) -> serde_json::Result<()> {
    let mut sections = Sections::new(FORMAT);
    for report in serde_json::Deserializer::from_slice(text).into_iter::<Report>() {
        for Host { date, statistics } in report?.sysstat.hosts {
            let Ok(section) = sections.enter_long("", sink) else { continue };
            let sheet = section.sheet(sink);
            sheet.start_date =
                date.and_then(|date| crate::ingest::cells::spelled(date.as_bytes())?.day());
            for sample in statistics {
                let mut sample: serde_json::Map<String, Value> =
                    serde_json::from_str(sample.get())?;
                section.sheet(sink).starts_since_boot |= sample.contains_key("avg-cpu");
                let time = sample.shift_remove("timestamp").and_then(time);
                let when = time.as_deref().map_or(When::Unknown, When::Written);
                each_number(&sample.into(), "", &mut |name, value| {
                    section.row(1, when, &[name, value], sink).ok();
                });
            }
        }
    }
    Ok(())
}

/// sadf splits its times into a date, a clock and whether they are in UTC.
fn time(stamp: Value) -> Option<String> {
    stamp.as_str().map(String::from).or_else(|| {
        let zone = if stamp["utc"] == 1 { "Z" } else { "" };
        Some(format!("{} {}{zone}", stamp["date"].as_str()?, stamp["time"].as_str()?))
    })
}

/// Calls `visit` with each number, named by the keys and the devices on the way to it.
fn each_number(value: &Value, path: &str, visit: &mut dyn FnMut(&str, &str)) {
    match value {
        Value::Number(number) => visit(path.trim_start(), &number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| each_number(item, path, visit)),
        Value::Object(members) => {
            let devices = members.values().filter_map(Value::as_str);
            let path = devices.fold(path.to_string(), |path, device| path + " " + device);
            members
                .iter()
                .for_each(|(key, member)| each_number(member, &format!("{path} {key}"), visit));
        }
        _ => {}
    }
}
