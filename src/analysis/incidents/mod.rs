//! Short departures of series from their usual pattern. `docs/series.md` gives the method.

mod involved;
mod usual;

use crate::finding::{Finding, Kind, Subject, words};
use crate::parallel;
use crate::stats::ranking::{ascending, descending};
use crate::stats::{order, vector::RUN};
use crate::table::{Clock, Grid, Timestamp};
use involved::Involved;
use serde::{Deserialize, Serialize};
use statrs::distribution::{DiscreteCDF, Poisson};
use std::ops::Range;
use usual::{Layout, Usual};

/// A usual pattern cannot be told from fewer samples.
const FEWEST_SAMPLES: usize = 24;
/// A series adds to the score what it is off beyond this many standard deviations.
const ORDINARY: f32 = 2.0;
/// Peaks this many samples apart or less, or a fortieth of a short grid, are one incident.
const SAME_INCIDENT: usize = 36;
/// More alarms than this are not read. The rest are counted.
const MOST_ALARMS: usize = 5;
const MOST_FINDINGS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct IncidentOptions {
    /// List the N highest, worth an alarm or not
    #[cfg_attr(feature = "cli", arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..), value_name = "N"))]
    pub top: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Incident {
    pub start: Option<Timestamp>,
    pub peak: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub start_sample: usize,
    pub peak_sample: usize,
    /// The last sample in it.
    pub end_sample: usize,
    /// Furthest off first.
    pub series: Vec<String>,
    /// The sum, over all series, of the standard deviations that they are off beyond two.
    pub score: f64,
    pub alarm: bool,
    pub text: String,
    pub why: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Incidents {
    /// Worst first.
    pub incidents: Vec<Incident>,
    /// How many more were worth an alarm but are not listed.
    pub unlisted: usize,
    /// Why none could be looked for.
    pub reason: Option<String>,
}

pub fn incidents(grid: &Grid, options: &IncidentOptions, clock: &Clock) -> Incidents {
    if grid.samples() < FEWEST_SAMPLES {
        let reason = format!("a usual pattern needs at least {FEWEST_SAMPLES} samples");
        return Incidents { reason: Some(reason), ..Incidents::default() };
    }
    let survey = Survey::new(grid);
    let mut spans = survey.spans(options.top);
    let listed = options.top.unwrap_or(MOST_ALARMS).min(spans.len());
    let unlisted = spans.split_off(listed).len();
    let incidents = spans.into_iter().map(|episode| survey.describe(episode, clock)).collect();
    Incidents { incidents, unlisted, reason: None }
}

impl Incidents {
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |incident: &Incident| Finding {
            kind: Kind::Incident,
            text: incident.text.clone(),
            why: incident.why.clone(),
            importance: incident.score / (incident.score + 40.0),
            start: incident.start,
            end: incident.end,
            subject: Subject::Series { names: incident.series.clone() },
        };
        self.incidents.iter().filter(|one| one.alarm).take(MOST_FINDINGS).map(finding).collect()
    }
}

struct Episode {
    peak: usize,
    span: Range<usize>,
    /// Furthest off first.
    involved: Vec<Involved>,
}

struct Survey<'a> {
    grid: &'a Grid,
    layout: Layout,
    /// For each series that varies, its position and its usual pattern.
    usual: Vec<(usize, Usual)>,
    scores: Vec<f32>,
    alarming: Vec<bool>,
}

impl<'a> Survey<'a> {
    fn new(grid: &'a Grid) -> Self {
        /// The series are summed in a fixed number of parts, so that cores do not change the rounding.
        const PARTS: usize = 8;
        let (samples, count) = (grid.samples(), grid.series.len());
        let layout = Layout::new(grid);
        let parts = parallel::map(0..PARTS.min(count), |part| {
            let (mut sums, mut usual) = (vec![0.0_f32; samples], Vec::new());
            for at in (part..count).step_by(PARTS) {
                let Some((one, distances)) = Usual::of(&grid.series[at].values, &layout) else {
                    continue;
                };
                sums.chunks_mut(RUN)
                    .zip(distances.chunks(RUN))
                    .for_each(|(x, y)| add(x, y, ORDINARY));
                usual.push((at, one));
            }
            (sums, usual)
        });
        let (sums, usual): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let total = |mut sums: Vec<f32>, part: Vec<f32>| {
            add(&mut sums, &part, 0.0);
            sums
        };
        let mut scores = sums.into_iter().reduce(total).unwrap_or_default();
        spread_to_neighbours(&mut scores);
        let mut usual: Vec<_> = usual.into_iter().flatten().collect();
        ascending(&mut usual, |one| one.0 as f64);
        let alarming = alarming(&usual, samples);
        Self { grid, layout, usual, scores, alarming }
    }

    /// The peaks with their spans, highest first: the `top` highest, or else all that are alarming.
    fn spans(&self, top: Option<usize>) -> Vec<Episode> {
        let samples = self.scores.len();
        let eligible =
            |&t: &usize| if top.is_some() { self.scores[t] > 0.0 } else { self.alarming[t] };
        let mut peaks: Vec<usize> = (0..samples).filter(eligible).collect();
        descending(&mut peaks, |&one| self.scores[one].into());
        let mut some: Vec<f64> =
            self.scores.iter().step_by(samples / 1000 + 1).map(|&s| s.into()).collect();
        let background = order::median(&mut some).unwrap_or(0.0) as f32;
        let margin = SAME_INCIDENT.min(samples / 40).max(3);
        let (mut taken, mut spans) = (vec![false; samples], Vec::new());
        for peak in peaks {
            if taken[peak] || Some(spans.len()) == top {
                continue;
            }
            let edge = background + (self.scores[peak] - background) / 3.0;
            let stands_out = edge > 2.0 * background;
            let inside =
                |t: usize| !taken[t] && (self.alarming[t] || stands_out && self.scores[t] > edge);
            let span =
                reach(peak, (0..peak).rev(), inside)..reach(peak, peak + 1..samples, inside) + 1;
            let involved = self.involved(&span);
            let span = involved
                .first()
                .map_or(span.clone(), |first| first.whole_span(self.grid, &span, &taken));
            taken[span.start.saturating_sub(margin)..samples.min(span.end + margin)].fill(true);
            spans.push(Episode { peak, span, involved });
        }
        spans
    }

    fn involved(&self, span: &Range<usize>) -> Vec<Involved> {
        let mut involved: Vec<Involved> = self
            .usual
            .iter()
            .filter_map(|(at, usual)| Involved::new(self.grid, *at, usual, &self.layout, span))
            .collect();
        descending(&mut involved, |one| one.distance);
        descending(&mut involved, |one| one.far.into());
        let far = involved.iter().filter(|one| one.far).count();
        involved.truncate(if far > 0 { far } else { 3 });
        involved
    }

    fn describe(&self, Episode { peak, span, involved }: Episode, clock: &Clock) -> Incident {
        let grid = self.grid;
        let series = grid.names(involved.iter().map(|one| one.position));
        let (what, why) =
            involved.first().map_or_else(Default::default, |first| first.words(grid, &span, clock));
        let others = match series.len() {
            0 | 1 => String::new(),
            2 => format!(", and {} left its usual pattern too", series[1]),
            _ => format!("; {} left their usual pattern too", words::list(&series[1..], 3)),
        };
        Incident {
            start: grid.time_at(span.start),
            peak: grid.time_at(peak),
            end: grid.time_at(span.end - 1),
            start_sample: span.start,
            peak_sample: peak,
            end_sample: span.end - 1,
            series,
            score: self.scores[peak].into(),
            alarm: self.alarming[span].contains(&true),
            text: format!("{what}{others}."),
            why,
        }
    }
}

/// Adds the size of each distance, as far as it is beyond `ordinary`.
#[inline(never)]
fn add(sums: &mut [f32], distances: &[f32], ordinary: f32) {
    for (sum, distance) in sums.iter_mut().zip(distances) {
        *sum += if distance.abs() > ordinary { distance.abs() - ordinary } else { 0.0 };
    }
}

/// Neighbours count a little, so that of two equal peaks the longer one wins.
fn spread_to_neighbours(scores: &mut [f32]) {
    let mut before = scores.first().copied().unwrap_or(0.0);
    for t in 0..scores.len() {
        let (own, after) = (scores[t], scores[(t + 1).min(scores.len() - 1)]);
        (scores[t], before) = (0.6 * own + 0.2 * (before + after), own);
    }
}

/// The last sample of `onward` that is inside, with no lull of more than three on the way.
fn reach(
    peak: usize,
    onward: impl Iterator<Item = usize>,
    inside: impl Fn(usize) -> bool,
) -> usize {
    let mut last = peak;
    for sample in onward {
        if sample.abs_diff(last) > 4 {
            break;
        } else if inside(sample) {
            last = sample;
        }
    }
    last
}

/// The samples in a lasting excursion, or at which more series spike than chance brings together.
fn alarming(usual: &[(usize, Usual)], samples: usize) -> Vec<bool> {
    let mut spikes: Vec<usize> = usual.iter().flat_map(|one| one.1.spikes.clone()).collect();
    ascending(&mut spikes, |&sample| sample as f64);
    let rate = spikes.len() as f64 / samples as f64;
    let by_chance = Poisson::new(rate)
        .ok()
        .and_then(|poisson| (1..).find(|&count| poisson.sf(count) * (samples as f64) < 0.01));
    let mut alarming = vec![false; samples];
    for together in spikes.chunk_by(|a, b| a == b) {
        alarming[together[0]] = by_chance.is_some_and(|most| together.len() as u64 > most);
    }
    for (_, usual) in usual {
        usual.excursions.iter().for_each(|run| alarming[run.clone()].fill(true));
        let steps = usual.steps.iter().map(|step| &step.sample);
        steps.chain(&usual.giants).for_each(|&sample| alarming[sample] = true);
    }
    alarming
}
