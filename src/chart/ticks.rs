//! Round values along an axis, and their labels.

use super::frame::{CHARACTER, Ruler};
use super::{Axis, AxisScale};
use crate::finding::words;
use crate::table::{Timestamp, Unit, round_step, zone_named};
use jiff::tz::TimeZone;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

/// Durations that are said in minutes, hours or days, where a power of ten is not round.
const ON_THE_CLOCK: std::ops::Range<f64> =
    2.0 * Timestamp::MINUTE as f64..1e4 * Timestamp::DAY as f64;

pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// Ticks that lie at least `spacing` pixels apart.
pub fn ticks(axis: &Axis, ruler: &Ruler, spacing: f64, label_width: f64) -> Vec<Tick> {
    let most = ((ruler.length() / spacing) as usize).max(2);
    let labelled = |values: Vec<f64>| {
        values.into_iter().map(|value| Tick { value, label: say(axis, value) }).collect()
    };
    match &axis.scale {
        AxisScale::Time { zone } => time_ticks(ruler, &zone_of(zone), most),
        AxisScale::Relative => vec![
            Tick { value: 0.0, label: "low".into() },
            Tick { value: 1.0, label: "high".into() },
        ],
        AxisScale::Log if ruler.high > 8.0 * ruler.low => {
            labelled(log_values(ruler, most, &axis.unit))
        }
        AxisScale::Names { names } => {
            let fitting = |name: &str| words::shortened(name, (label_width / CHARACTER) as usize);
            let ticks = names
                .iter()
                .enumerate()
                .map(|(index, name)| Tick { value: index as f64 + 0.5, label: fitting(name) });
            ticks.step_by(names.len().div_ceil(most).max(1)).collect()
        }
        _ => distinct(labelled(linear_values(ruler, most + 1, &axis.unit))),
    }
}

/// A value on the axis, in full.
pub fn say(axis: &Axis, value: f64) -> String {
    match &axis.scale {
        AxisScale::Time { zone } => zone_of(zone)
            .to_datetime(Timestamp(value as i64).instant())
            .strftime("%a %b %-d %Y, %H:%M:%S")
            .to_string(),
        AxisScale::Relative => format!("{} of its range", words::percent(value)),
        AxisScale::Row => format!("row {}", words::count(value)),
        AxisScale::Names { names } => {
            names.get(value as usize).or(names.last()).cloned().unwrap_or_default()
        }
        _ => words::amount(value, &axis.unit),
    }
}

fn zone_of(name: &str) -> TimeZone {
    zone_named(name).unwrap_or(TimeZone::UTC)
}

/// Three digits can make neighbours read alike, and then one of them is enough.
fn distinct(mut ticks: Vec<Tick>) -> Vec<Tick> {
    ticks.dedup_by(|a, b| a.label == b.label);
    ticks
}

fn linear_values(ruler: &Ruler, most: usize, unit: &Unit) -> Vec<f64> {
    if unit.is_duration() && ON_THE_CLOCK.contains(&(ruler.high - ruler.low)) {
        let step = round_step((ruler.high - ruler.low) / (most - 1) as f64) as f64;
        return ((ruler.low / step).ceil() as i64..=(ruler.high / step) as i64)
            .map(|index| index as f64 * step)
            .collect();
    }
    let points = |most| RangedCoordf64::from(ruler.low..ruler.high).key_points(most);
    let values = (most..most + 4).map(points).find(|values| values.len() >= 2).unwrap_or_default();
    let noise = 1e-9 * (ruler.high - ruler.low);
    values.into_iter().map(|value| if value.abs() < noise { 0.0 } else { value }).collect()
}

fn log_values(ruler: &Ruler, most: usize, unit: &Unit) -> Vec<f64> {
    let decades = ruler.low.log10().floor() as i32..=ruler.high.log10().ceil() as i32;
    let with = |multiples: &[f64]| -> Vec<f64> {
        let values = decades
            .clone()
            .flat_map(|decade| multiples.iter().map(move |multiple| multiple * 10f64.powi(decade)));
        let in_minutes = |value: f64| unit.is_duration() && ON_THE_CLOCK.contains(&value);
        values
            .map(|value| if in_minutes(value) { round_step(0.6 * value) as f64 } else { value })
            .filter(|&value| ruler.holds(value))
            .collect()
    };
    let finer =
        [with(&[1.0, 2.0, 5.0]), with(&[1.0, 3.0])].into_iter().find(|values| values.len() <= most);
    finer.unwrap_or_else(|| {
        let values = with(&[1.0]);
        values.iter().copied().step_by(values.len().div_ceil(most).max(1)).collect()
    })
}

fn time_ticks(ruler: &Ruler, zone: &TimeZone, most: usize) -> Vec<Tick> {
    let step = round_step((ruler.high - ruler.low) / most as f64);
    let offset = |time: i64| {
        i64::from(zone.to_offset(Timestamp(time).instant()).seconds()) * Timestamp::SECOND
    };
    // Ticks are round on the wall clock, so each is placed with the offset of its own day.
    let first = (ruler.low as i64 + offset(ruler.low as i64)).div_euclid(step);
    let times = (first..first + most as i64 + 2)
        .map(|index| index * step)
        .map(|wall| wall - offset(wall - offset(wall)));
    let tick = |time: i64| {
        let civil = zone.to_datetime(Timestamp(time).instant());
        let pattern = match step {
            ..Timestamp::SECOND => "%H:%M:%S%.f",
            Timestamp::SECOND..Timestamp::MINUTE => "%H:%M:%S",
            _ if step > 30 * Timestamp::DAY => "%b %Y",
            _ if civil.time() == jiff::civil::Time::midnight() => "%b %-d",
            _ => "%H:%M",
        };
        Tick { value: time as f64, label: civil.strftime(pattern).to_string() }
    };
    distinct(times.filter(|&time| ruler.holds(time as f64)).map(tick).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, low: f64, high: f64) -> Vec<String> {
        let ruler = Ruler { low, high, start: 0.0, end: 400.0, log: axis.scale == AxisScale::Log };
        ticks(&axis, &ruler, 80.0, 80.0).into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn times_are_round_in_the_zone_shown() {
        let axis = Axis::new(AxisScale::Time { zone: "Asia/Kolkata".into() }, &Unit::Plain);
        assert_eq!(labels(axis, 0.0, Timestamp::DAY as f64), ["06:00", "12:00", "18:00", "Jan 2"]);
    }

    #[test]
    fn log_axes_step_by_decades() {
        assert_eq!(
            labels(Axis::new(AxisScale::Log, &Unit::Millis), 0.7, 4000.0),
            ["1 ms", "10 ms", "100 ms", "1 s"]
        );
    }
}
