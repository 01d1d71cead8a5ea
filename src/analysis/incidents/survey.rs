//! The joint departure of a grid's series from their usual patterns, and its peaks.

use super::{Incident, involved::Involved, layout::Layout, usual::Usual};
use crate::finding::words;
use crate::parallel;
use crate::stats::ranking::{ascending, descending};
use crate::stats::{order, vector::RUN};
use crate::table::{Clock, Grid};
use statrs::distribution::{DiscreteCDF, Poisson};
use std::ops::Range;

/// A series adds to the score what it is off beyond this many standard deviations.
const ORDINARY: f32 = 2.0;
/// Peaks this many samples apart or less, or a fortieth of a short grid, are one incident.
const SAME_INCIDENT: usize = 36;
/// An alarm can be a repeat of one of this many highest.
const COMPARED: usize = 50;

pub struct Episode {
    peak: usize,
    span: Range<usize>,
    /// Furthest off first.
    involved: Vec<Involved>,
    /// The starts of the lesser episodes that were like it.
    repeats: Vec<usize>,
}

impl Episode {
    fn is_step(&self) -> bool {
        self.involved.first().is_some_and(|first| first.step.is_some())
    }

    fn is_like(&self, other: &Self) -> bool {
        let leaders = self.involved.first().zip(other.involved.first());
        leaders.is_some_and(|(ours, theirs)| ours.repeats(theirs))
            && self.span.len().max(other.span.len()) <= 4 * self.span.len().min(other.span.len())
    }
}

pub struct Survey<'a> {
    grid: &'a Grid,
    layout: Layout,
    /// For each series that varies, its position and its usual pattern.
    usual: Vec<(usize, Usual)>,
    scores: Vec<f32>,
    alarming: Vec<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        /// The series are summed in a fixed number of parts, so that cores do not change the rounding.
        const PARTS: usize = 8;
        let (samples, count) = (grid.samples(), grid.series.len());
        let layout = Layout::new(grid);
        let parts = parallel::map(0..PARTS.min(count), |part| {
            let (mut sums, mut usual) = (vec![0.0_f32; samples], Vec::new());
            for at in (part..count).step_by(PARTS) {
                let Some((one, distances)) =
                    Usual::of(&grid.series[at].values, grid.noticeable_change(at), &layout)
                else {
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

    /// What is worth an alarm: lasting steps, then the rest, with those that recur told once.
    pub fn alarms(&self) -> Vec<Episode> {
        let mut alarms: Vec<Episode> = Vec::new();
        for episode in self.spans(None) {
            match alarms.iter_mut().take(COMPARED).find(|earlier| episode.is_like(earlier)) {
                Some(earlier) => earlier.repeats.push(episode.span.start),
                None => alarms.push(episode),
            }
        }
        descending(&mut alarms, |one| one.is_step().into());
        alarms
    }

    /// The peaks with their spans, highest first: the `top` highest, or else all that are alarming.
    pub fn spans(&self, top: Option<usize>) -> Vec<Episode> {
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
            spans.push(Episode { peak, span, involved, repeats: Vec::new() });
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
        // A step leaves a series near its usual level, which follows it. So steps lead, and in the
        // grid's order, which has a log's request rate before its latency.
        let leads =
            |one: &Involved| one.step.is_some_and(|step| step.sample < span.start + SAME_INCIDENT);
        ascending(&mut involved, |one| if leads(one) { one.position as f64 } else { f64::MAX });
        let far = involved.iter().filter(|one| one.far).count();
        involved.truncate(if far > 0 { far } else { 3 });
        involved
    }

    pub fn describe(
        &self,
        Episode { peak, span, involved, repeats }: Episode,
        clock: &Clock,
    ) -> Incident {
        let grid = self.grid;
        let series = grid.names(involved.iter().map(|one| one.position));
        let (what, why) =
            involved.first().map_or_else(Default::default, |first| first.words(grid, &span, clock));
        let others = match series.len() {
            0 | 1 => String::new(),
            2 => match involved[1].say_step(grid) {
                Some(step) => format!(", and {step}"),
                None => format!(", and {} left its usual pattern too", series[1]),
            },
            _ => format!("; {} left their usual pattern too", words::list(&series[1..], 3)),
        };
        let again = match repeats[..] {
            [] => String::new(),
            [once] => format!(" {} did the same at {}.", series[0], grid.say_when(once, clock)),
            _ => format!(
                " {} did the same at least {} more times.",
                series[0],
                words::count(repeats.len() as f64)
            ),
        };
        let (score, alarm) =
            (self.scores[peak].into(), self.alarming[span.clone()].contains(&true));
        let step = involved.first().and_then(|first| first.step);
        let span = step.map_or(span.clone(), |step| {
            let (start, end) = step.gradual.unwrap_or((step.sample, step.sample + 1));
            start..span.end.max(end)
        });
        let peak = peak.max(span.start);
        Incident {
            start: grid.time_at(span.start),
            peak: grid.time_at(peak),
            end: grid.time_at(span.end - 1),
            start_sample: span.start,
            peak_sample: peak,
            end_sample: span.end - 1,
            series,
            score,
            alarm,
            lasting: step.is_some(),
            text: format!("{what}{others}.{again}"),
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
pub fn reach(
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
