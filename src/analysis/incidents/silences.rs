//! Series that stopped reporting while the others went on.

use super::Incident;
use crate::finding::words;
use crate::stats::ranking::ascending;
use crate::table::traffic::REQUEST_RATE;
use crate::table::{Clock, Grid};
use std::ops::Range;

/// A silence misses this many samples that most series have, and a hundredth of all.
const SHORTEST: usize = 10;
/// It is this many times as long as any other gap of its series.
const OVER_OTHER_GAPS: usize = 5;
/// Gaps that begin this many samples apart, or fewer, are one event.
const TOGETHER: usize = 3;
/// With more events than this, series come and go by nature, as processes do.
const MOST_EVENTS: usize = 3;

/// A series' longest gap.
struct Gap {
    position: usize,
    samples: Range<usize>,
    /// Whether the series had been there from the start, and steadily.
    is_news: bool,
}

pub fn silences(grid: &Grid, clock: &Clock) -> Vec<Incident> {
    let has_gaps = |&at: &usize| grid.series[at].values.iter().any(|value| value.is_nan());
    let gappy: Vec<usize> = (0..grid.series.len()).filter(has_gaps).collect();
    let mut missing = vec![0; if gappy.is_empty() { 0 } else { grid.samples() }];
    for &at in &gappy {
        let values = missing.iter_mut().zip(&grid.series[at].values);
        values.for_each(|(count, value)| *count += usize::from(value.is_nan()));
    }
    let most_go_on = |&t: &usize| missing[t] < grid.series.len().div_ceil(2).max(2);
    let live: Vec<usize> = (0..missing.len()).filter(most_go_on).collect();
    let mut gaps: Vec<Gap> = gappy.iter().filter_map(|&at| longest_gap(grid, at, &live)).collect();
    ascending(&mut gaps, |gap| gap.samples.start as f64);
    let together = |a: &Gap, b: &Gap| {
        b.samples.start - a.samples.start <= TOGETHER
            && a.samples.end.abs_diff(b.samples.end) <= TOGETHER
    };
    if grid.series.len() < 2 || gaps.chunk_by(together).count() > MOST_EVENTS {
        return Vec::new();
    }
    let events = gaps.chunk_by(together).filter(|event| is_a_fault(grid, event));
    events.map(|event| describe(grid, event, clock)).collect()
}

/// Gaps are measured in `live` samples, so that one in the whole file counts for nothing.
fn longest_gap(grid: &Grid, position: usize, live: &[usize]) -> Option<Gap> {
    let values = &grid.series[position].values;
    let runs = live.chunk_by(|&a, &b| values[a].is_nan() == values[b].is_nan());
    let gaps = runs.filter(|run| values[run[0]].is_nan());
    let longest = gaps.clone().max_by_key(|gap| gap.len())?;
    let start = values[..longest[0]].iter().rposition(|value| !value.is_nan()).map_or(0, |t| t + 1);
    let end = (longest[0]..values.len()).find(|&t| !values[t].is_nan()).unwrap_or(values.len());
    let rivals = gaps.filter(|gap| OVER_OTHER_GAPS * gap.len() > longest.len()).count() - 1;
    let early = &live[..live.len().min(SHORTEST)];
    let is_news =
        rivals == 0 && start >= super::FEWEST_SAMPLES && early.iter().any(|&t| !values[t].is_nan());
    let gap = Gap { position, samples: start..end, is_news };
    (longest.len() >= SHORTEST.max(live.len() / 100)).then_some(gap)
}

/// Several series that end at once are a shorter file, unless others of their kind go on.
fn is_a_fault(grid: &Grid, event: &[Gap]) -> bool {
    let name = |at: usize| grid.series[at].name.as_str();
    let words = |at: usize| name(at).split(|c: char| !c.is_alphabetic()).filter(|x| x.len() > 1);
    let goes_on = |at: usize| !grid.series[at].values[event[0].samples.end - 1].is_nan();
    let has_kin = |gap: &Gap| {
        let is_kin = |other| words(other).any(|word| words(gap.position).any(|own| own == word));
        (0..grid.series.len()).any(|other| goes_on(other) && is_kin(other))
    };
    let ends = event[0].samples.end == grid.samples();
    event.iter().all(|gap| gap.is_news && !name(gap.position).starts_with(REQUEST_RATE))
        && (event.len() == 1 || !ends || event.iter().take(8).all(has_kin))
}

fn describe(grid: &Grid, event: &[Gap], clock: &Clock) -> Incident {
    let (series, Range { start, end }) =
        (grid.names(event.iter().map(|gap| gap.position)), event[0].samples.clone());
    let (when, length) = (grid.say_when(start, clock), grid.say_length((end - start) as f64));
    let (all, last) =
        (words::list(&series, 3), if end == grid.samples() { "the last " } else { "" });
    Incident {
        start: grid.time_at(start),
        peak: grid.time_at(start),
        end: grid.time_at(end - 1),
        start_sample: start,
        peak_sample: start,
        end_sample: end - 1,
        series,
        score: 0.0,
        alarm: true,
        lasting: true,
        text: format!(
            "At {when}, {all} stopped reporting for {last}{length}, while the rest went on."
        ),
        why: "Most other series have values in that time, and no other gap is nearly as long."
            .into(),
    }
}
