//! When a series reaches a threshold, and which series are heading for a natural one.

use super::growth::Growth;
use crate::finding::{Finding, Kind, Subject, words};
use crate::stats::ranking::descending;
use crate::table::{Grid, Series, Timestamp, Unit};
use serde::Serialize;

/// Growth is followed for at most this many times as long as it was seen.
const FURTHEST: f64 = 5.0;
/// Over a shorter time, caches fill and jobs start without it meaning anything.
const SHORTEST_SEEN: i64 = Timestamp::HOUR;
const MOST_FINDINGS: usize = 3;

/// When a threshold is reached, in samples after the last.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Arrival {
    pub threshold: f64,
    pub earliest: f64,
    /// Null where only the edge of the band gets there.
    pub likely: Option<f64>,
    /// Null where it may never get there.
    pub latest: Option<f64>,
    /// The time of `likely`.
    pub time: Option<Timestamp>,
}

impl Arrival {
    pub(super) fn new(
        grid: &Grid,
        threshold: f64,
        earliest: f64,
        [likely, latest]: [Option<f64>; 2],
    ) -> Self {
        let time =
            likely.and_then(|likely| grid.time_at(grid.samples() - 1 + likely.round() as usize));
        Self { threshold, earliest, likely, latest, time }
    }

    pub(super) fn by_growth(
        grid: &Grid,
        growth: &Growth,
        threshold: f64,
        furthest: f64,
    ) -> Option<Self> {
        let [earliest, likely, latest] = growth.samples_until(threshold)?;
        (likely < furthest * growth.samples as f64)
            .then(|| Self::new(grid, threshold, earliest, [Some(likely), Some(latest)]))
    }

    /// The growth line's crossing, which a finding also tells, unless the forecast gets there
    /// sooner than that allows, as a cycle's peaks do.
    pub(super) fn reconciled(by_path: Option<Self>, by_growth: Option<Self>) -> Option<Self> {
        match (by_path, by_growth) {
            (Some(path), Some(growth)) if path.likely.is_some_and(|at| at < growth.earliest) => {
                let later = growth.latest.filter(|&latest| Some(latest) >= path.likely);
                Some(Self { latest: path.latest.or(later), ..path })
            }
            (path, growth) => growth.or(path),
        }
    }

    /// `reaches 90% in 9 to 14 days`.
    pub(super) fn phrase(&self, grid: &Grid, position: usize) -> String {
        let threshold = grid.say_value(position, self.threshold);
        let earliest = roughly(grid, self.earliest);
        match (self.likely, self.latest.map(|latest| roughly(grid, latest))) {
            (_, Some(latest)) if latest == earliest => {
                format!("reaches {threshold} in about {latest}")
            }
            (_, Some(latest)) => {
                let unit = latest.split_once(' ').map_or("", |(_, unit)| unit);
                let from = earliest.strip_suffix(unit).unwrap_or(&earliest).trim_end();
                format!("reaches {threshold} in {from} to {latest}")
            }
            (Some(likely), None) => format!(
                "is likely to reach {threshold} in {}, and could in {earliest}",
                roughly(grid, likely)
            ),
            (None, None) => {
                format!("is not expected to reach {threshold}, but could in {earliest}")
            }
        }
    }
}

/// A length ahead, without digits that a forecast cannot know.
fn roughly(grid: &Grid, samples: f64) -> String {
    let millis = samples * grid.step as f64;
    let units = [Timestamp::DAY, Timestamp::HOUR, Timestamp::MINUTE].map(|unit| unit as f64);
    let unit = units.into_iter().find(|unit| millis >= 2.0 * unit).filter(|_| grid.start.is_some());
    grid.say_length(
        unit.map_or(samples.ceil(), |unit| (millis / unit).round() * unit / grid.step as f64),
    )
}

fn mentions(series: &Series, parts: &[&str]) -> bool {
    let name = series.name.to_lowercase();
    parts.iter().any(|part| name.contains(part))
}

pub(super) fn is_percentage(series: &Series) -> bool {
    series.unit == Unit::Percent || mentions(series, &["%", "percent", "pct"])
}

fn is_headroom(series: &Series) -> bool {
    mentions(series, &["free", "avail", "remaining"])
        && !mentions(series, &["availability", "freeze"])
}

fn fills_up(series: &Series) -> bool {
    let good_when_high =
        ["idle", "hit", "success", "uptime", "availability", "progress", "complete"];
    is_percentage(series) && !is_headroom(series) && !mentions(series, &good_when_high)
}

/// The limit that the series is moving towards, if its name or unit gives it one.
pub(super) fn natural_limit(series: &Series, growth: &Growth) -> Option<f64> {
    if growth.slope < 0.0 {
        return is_headroom(series).then_some(0.0);
    }
    [90.0, 100.0].into_iter().find(|&limit| growth.level < limit && fills_up(series))
}

/// The percentages that are filling up and the free amounts that are running out, soonest first.
pub fn findings(grid: &Grid) -> Vec<Finding> {
    let heading = |(position, series): (usize, &Series)| {
        if !fills_up(series) && !is_headroom(series) {
            return None;
        }
        let growth = Growth::of(&series.values, grid.samples_a_day())?;
        let long_enough =
            grid.start.is_none() || growth.samples as i64 * grid.step >= SHORTEST_SEEN;
        let arrival = Arrival::by_growth(grid, &growth, natural_limit(series, &growth)?, FURTHEST)?;
        long_enough.then(|| finding(grid, position, &growth, &arrival))
    };
    let mut findings: Vec<Finding> = grid.series.iter().enumerate().filter_map(heading).collect();
    descending(&mut findings, |one| one.importance);
    findings.truncate(MOST_FINDINGS);
    findings
}

fn finding(grid: &Grid, position: usize, growth: &Growth, arrival: &Arrival) -> Finding {
    let name = &grid.series[position].name;
    let moving = if growth.slope > 0.0 { "rising" } else { "falling" };
    let (likely, latest) = (arrival.likely.unwrap_or(0.0), arrival.latest.unwrap_or(0.0));
    Finding {
        kind: Kind::Forecast,
        text: format!(
            "{name} is at {} and {moving} steadily: at this rate it {}.",
            grid.say_value(position, growth.level),
            arrival.phrase(grid, position),
        ),
        why: format!(
            "Over the last {} it moved by {}, more evenly than a drifting series does ({}). \
             The range allows for how much the rate has varied.",
            grid.say_length(growth.samples as f64),
            grid.say_value(position, (growth.slope * growth.samples as f64).abs()),
            words::p_value(growth.p_value),
        ),
        importance: 1.0 / (1.0 + likely / grid.samples() as f64),
        start: grid.time_at(grid.samples() - growth.samples),
        end: None,
        subject: Subject::Forecast {
            series: name.clone(),
            threshold: Some(arrival.threshold),
            steps: (latest.min(1.5 * likely).ceil() as usize + 1).min(super::MOST_STEPS),
        },
    }
}
