//! When a series reaches a threshold, and which series are heading for a natural one.

use super::growth::{Growth, SHORTEST_SEEN, current};
use super::models::{end_of_data, level_of};
use crate::finding::{Finding, Kind, Subject, words};
use crate::stats::{ranking::descending, spikes};
use crate::table::{Grid, Series, Timestamp, Unit};
use serde::Serialize;

/// Growth is followed for at most this many times as far as it has come.
const FURTHEST: f64 = 5.0;
/// The most that a growth's p-value may be, times the series that were tried.
const BY_CHANCE: f64 = 0.001;
/// Within this share of its scale from a limit, a series is at it.
const AT_LIMIT: f64 = 0.01;
/// A series has come to its limit only from this share of its scale away, or more.
const AWAY: f64 = 0.03;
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
        let (earliest, later) = growth.samples_until(threshold)?;
        ((threshold - growth.level).abs() < furthest * growth.covered)
            .then(|| Self::new(grid, threshold, earliest, later))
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
        ["idle", "hit", "success", "uptime", "availability", "progress", "complete", "battery"];
    is_percentage(series) && !is_headroom(series) && !mentions(series, &good_when_high)
}

/// The limit that the series is moving towards, if its name or unit gives it one.
pub(super) fn natural_limit(series: &Series, growth: &Growth, now: f64) -> Option<f64> {
    if growth.slope < 0.0 {
        return (is_headroom(series) && now > 0.0).then_some(0.0);
    }
    [90.0, 100.0].into_iter().find(|&limit| growth.level.max(now) < limit && fills_up(series))
}

/// The percentages that are full or filling up and the free amounts that have run out or are
/// running out, soonest first.
pub fn findings(grid: &Grid) -> Vec<Finding> {
    let has_limit = |&at: &usize| fills_up(&grid.series[at]) || is_headroom(&grid.series[at]);
    let tried: Vec<usize> = (0..grid.series.len()).filter(has_limit).collect();
    let finding = |&at: &usize| heading(grid, at, tried.len()).or_else(|| arrived(grid, at));
    let mut findings: Vec<Finding> = tried.iter().filter_map(finding).collect();
    descending(&mut findings, |one| one.importance);
    findings.truncate(MOST_FINDINGS);
    findings
}

fn is_long_enough(grid: &Grid, samples: usize) -> bool {
    grid.start.is_none() || samples as i64 * grid.step >= SHORTEST_SEEN
}

fn heading(grid: &Grid, position: usize, tried: usize) -> Option<Finding> {
    let series = &grid.series[position];
    let growth = Growth::of(grid, &series.values, grid.samples_a_day())?;
    let (now, p_value) = (current(&series.values)?, growth.p_value * tried as f64);
    let arrival =
        Arrival::by_growth(grid, &growth, natural_limit(series, &growth, now)?, FURTHEST)?;
    let moving = if growth.slope > 0.0 { "rising" } else { "falling" };
    let how = if growth.fading > 0.0 { "ever more slowly" } else { "steadily" };
    let likely = arrival.likely?;
    let shown = arrival.latest.unwrap_or(f64::MAX).min(1.5 * likely);
    (p_value <= BY_CHANCE && is_long_enough(grid, growth.samples)).then(|| Finding {
        kind: Kind::Forecast,
        text: format!(
            "{} is at {} and {moving} {how}: at this rate it {}.",
            series.name,
            grid.say_value(position, now),
            arrival.phrase(grid, position),
        ),
        why: format!(
            "Over the last {} it has been {moving} more evenly than a drifting series does ({}, \
             allowing for {}). At its latest pace it moves by {} in that time. \
             The range allows for how much the rate has varied.",
            grid.say_length(growth.samples as f64),
            words::p_value(p_value),
            words::counted(tried as f64, "series"),
            grid.say_value(position, (growth.slope * growth.samples as f64).abs()),
        ),
        importance: 1.0 / (1.0 + likely / grid.samples() as f64),
        start: grid.time_at(grid.samples() - growth.samples),
        end: None,
        subject: Subject::Forecast {
            series: series.name.clone(),
            threshold: Some(arrival.threshold),
            steps: (shown + 1.0).ceil().min(super::MOST_STEPS as f64) as usize,
        },
    })
}

/// A series that ends at its limit, where it is not used to being, and has grown to it or stayed long.
fn arrived(grid: &Grid, position: usize) -> Option<Finding> {
    let series = &grid.series[position];
    let (values, (least, most)) = (&series.values[..], spikes::extent(&series.values));
    let (limit, scale) = if fills_up(series) { (100.0, 100.0) } else { (0.0, -most) };
    let room = |value: f64| (limit - value) / scale;
    let end = end_of_data(values)?;
    let near = values.iter().rposition(|&value| room(value) > AT_LIMIT)? + 1;
    let reaches = |level: f64| values[near..].iter().position(|&value| room(value) <= room(level));
    // Some stop just short, as a disk does whose last blocks are reserved.
    let at = near + reaches(limit).or_else(|| reaches(level_of(&values[near..])))?;
    let (before, stay) = (&values[..near], end - at);
    let is_new =
        before.iter().filter(|&&value| room(value) <= AT_LIMIT).count() <= (end - near) / 2;
    let is_a_limit = room(least).min(room(most)) >= -AT_LIMIT && room(level_of(before)) >= AWAY;
    let grew = || {
        Growth::of(grid, before, grid.samples_a_day())
            .is_some_and(|one| one.slope * scale > 0.0 && is_long_enough(grid, one.samples))
    };
    let stayed = stay >= super::FEWEST_SAMPLES && is_long_enough(grid, stay);
    let (name, level) = (&series.name, grid.say_value(position, values[at]));
    let how_long = grid.say_length(stay as f64);
    (is_new && is_a_limit && values.len() - end <= stay && (stayed || grew())).then(|| Finding {
        kind: Kind::Forecast,
        text: format!(
            "{name} reached {level} {how_long} before its data ends, and is still there."
        ),
        why: format!(
            "It is at its limit of {}. Before that, its median was {}.",
            grid.say_value(position, limit),
            grid.say_value(position, level_of(before)),
        ),
        importance: 1.0,
        start: grid.time_at(at),
        end: None,
        subject: Subject::Forecast {
            series: name.clone(),
            threshold: Some(limit),
            steps: values.len().div_ceil(10).min(super::MOST_STEPS),
        },
    })
}
