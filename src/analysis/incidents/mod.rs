//! Short departures of series from their usual pattern. `docs/series.md` gives the method.

mod usual;

use crate::finding::{Finding, Kind, Subject, words};
use crate::parallel;
use crate::stats::{distributions::normal_quantile, order};
use crate::table::{Clock, Grid, Timestamp};
use serde::{Deserialize, Serialize};
use statrs::distribution::{DiscreteCDF, Poisson};
use std::ops::Range;
use usual::{Layout, Usual};

/// A usual pattern cannot be told from fewer samples.
const FEWEST_SAMPLES: usize = 48;
/// A series adds to the score what it is off beyond this many standard deviations.
const ORDINARY: f32 = 2.0;
/// Peaks this many samples apart or less, or a fortieth of a short grid, are one incident.
const SAME_INCIDENT: usize = 36;
/// More alarms than this are not read. The rest are counted.
const MOST_ALARMS: usize = 5;
const MOST_FINDINGS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct IncidentOptions {
    /// List the N highest, worth an alarm or not
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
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
    let incidents =
        spans.into_iter().map(|(peak, span)| survey.describe(peak, span, clock)).collect();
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
        let layout = Layout::new(samples, grid.samples_a_day());
        let rare = -normal_quantile(0.001 / (samples as f64 * count as f64)) as f32;
        let parts = parallel::map(0..PARTS.min(count), |part| {
            let (mut sums, mut usual) = (vec![0.0_f32; samples], Vec::new());
            for at in (part..count).step_by(PARTS) {
                let Some((one, distances)) = Usual::of(&grid.series[at].values, &layout, rare)
                else {
                    continue;
                };
                for (sum, distance) in sums.iter_mut().zip(distances) {
                    *sum += if distance.abs() > ORDINARY { distance.abs() - ORDINARY } else { 0.0 };
                }
                usual.push((at, one));
            }
            (sums, usual)
        });
        let (mut scores, mut usual) = (vec![0.0; samples], Vec::new());
        for (sums, part) in parts {
            // Neighbours count a little, so that of two equal peaks the longer one wins.
            for (t, score) in scores.iter_mut().enumerate() {
                *score += 0.6 * sums[t]
                    + 0.2 * (sums[t.saturating_sub(1)] + sums[(t + 1).min(samples - 1)]);
            }
            usual.extend(part);
        }
        usual.sort_by_key(|one| one.0);
        let alarming = alarming(&usual, samples);
        Self { grid, layout, usual, scores, alarming }
    }

    /// The peaks with their spans, highest first: the `top` highest, or else all that are alarming.
    fn spans(&self, top: Option<usize>) -> Vec<(usize, Range<usize>)> {
        let samples = self.scores.len();
        let eligible =
            |&t: &usize| if top.is_some() { self.scores[t] > 0.0 } else { self.alarming[t] };
        let mut peaks: Vec<usize> = (0..samples).filter(eligible).collect();
        peaks.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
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
            taken[span.start.saturating_sub(margin)..samples.min(span.end + margin)].fill(true);
            spans.push((peak, span));
        }
        spans
    }

    fn describe(&self, peak: usize, span: Range<usize>, clock: &Clock) -> Incident {
        let grid = self.grid;
        let mut involved: Vec<Involved> = self
            .usual
            .iter()
            .filter_map(|(at, usual)| self.involvement(*at, usual, &span))
            .collect();
        involved.sort_by(|a, b| b.far.cmp(&a.far).then(b.distance.total_cmp(&a.distance)));
        let far = involved.iter().filter(|one| one.far).count();
        involved.truncate(if far > 0 { far } else { 3 });
        let series = grid.names(involved.iter().map(|one| one.position));
        let when = match span.len() {
            1 => format!("At {}", grid.say_when(peak, clock)),
            length => {
                format!(
                    "From {}, for {}",
                    grid.say_when(span.start, clock),
                    grid.say_length(length as f64)
                )
            }
        };
        let (what, why) = involved.first().map_or_else(Default::default, |first| {
            let [value, usual] =
                [first.value, first.usual].map(|x| grid.say_value(first.position, x));
            let moved = if first.value > first.usual { "rose" } else { "fell" };
            let why = format!(
                "{} was {} standard deviations from its usual level for that time{}.",
                series[0],
                words::count(first.distance),
                if first.far { ", far beyond its ordinary extremes" } else { "" },
            );
            (format!("{} {moved} to {value} (usually {usual})", series[0]), why)
        });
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
            text: format!("{when}, {what}{others}."),
            why,
        }
    }

    fn involvement(&self, position: usize, usual: &Usual, span: &Range<usize>) -> Option<Involved> {
        let far = usual.excursions.iter().any(|run| run.start < span.end && span.start < run.end)
            || usual.spikes.iter().any(|spike| span.contains(spike));
        let at = |t: usize| {
            let (value, level) = (self.grid.series[position].values[t], usual.at(t, &self.layout));
            let distance = (value - level).abs() / usual.deviation;
            distance.is_finite().then_some(Involved {
                position,
                far,
                value,
                usual: level,
                distance,
            })
        };
        span.clone().filter_map(at).max_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// A series at its furthest within a span.
struct Involved {
    position: usize,
    far: bool,
    value: f64,
    usual: f64,
    distance: f64,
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
    let mut spiking = vec![0_u32; samples];
    usual.iter().flat_map(|one| &one.1.spikes).for_each(|&t| spiking[t] += 1);
    let rate = spiking.iter().map(|&count| f64::from(count)).sum::<f64>() / samples as f64;
    let by_chance = Poisson::new(rate)
        .ok()
        .and_then(|poisson| (1..).find(|&count| poisson.sf(count) * (samples as f64) < 0.01));
    let mut alarming: Vec<bool> = spiking
        .iter()
        .map(|&count| by_chance.is_some_and(|most| u64::from(count) > most))
        .collect();
    usual.iter().flat_map(|one| &one.1.excursions).for_each(|run| alarming[run.clone()].fill(true));
    alarming
}
