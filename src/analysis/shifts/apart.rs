//! A level or a peak in a range that is far outside what the series does elsewhere.

use super::{Change, FEWEST_IN_BASELINE, Running, SHORTEST_CLIPPED};
use crate::stats::spikes::MAD_TO_DEVIATION;
use crate::stats::{distributions::student_p_value, moments::Moments, order};
use std::ops::Range;

/// A level is apart from this many standard deviations of the samples elsewhere.
const FAR: f64 = 4.0;
/// The same against the file's first third, which even a drift or a ramp leaves well behind.
const FAR_FROM_THE_START: f64 = 8.0;
/// Real noise has heavier tails than a normal distribution: about Student's with this freedom.
const TAILS: f64 = 8.0;
/// A peak must be this many times the median, and the ninth decile, of other stretches' peaks.
const OVER_OTHER_PEAKS: [(f64, f64); 2] = [(3.0, 0.5), (1.5, 0.9)];
/// Peaks are looked for in means of this many samples.
const PEAK_WIDTHS: [usize; 3] = [1, 8, 64];
/// A change under this share of the level does not matter, however steady the series.
const NOTICEABLE: f64 = 0.1;

/// Against the `baseline`, or else the rest of the series. `day` is a day's length in samples.
pub fn apart(
    values: &[f64],
    range: &Range<usize>,
    baseline: Option<&Range<usize>>,
    day: Option<usize>,
) -> Option<Change> {
    let within = |part: &Range<usize>| {
        Elsewhere::new(values, part.clone().filter(|t| !range.contains(t)).collect(), day)
    };
    let rest = within(baseline.unwrap_or(&(0..values.len())))?;
    // A range inside a long step is like much of the rest, but unlike how the series began.
    let since_the_start = || {
        let start = Some(0..(values.len() / 3).max(3 * day.unwrap_or(0)))
            .filter(|start| start.end <= range.start);
        within(&start.filter(|_| baseline.is_none())?)?.level(range, FAR_FROM_THE_START)
    };
    let peak = || PEAK_WIDTHS.into_iter().find_map(|width| rest.peak(range, width));
    rest.level(range, FAR).or_else(peak).or_else(since_the_start)
}

/// A series, set against what it does at some of its samples.
struct Elsewhere<'a> {
    values: &'a [f64],
    samples: Vec<usize>,
    /// Each value less the median there: that of its half hour of the day, given two days.
    distances: Vec<f64>,
    deviation: f64,
}

impl<'a> Elsewhere<'a> {
    fn new(values: &'a [f64], mut samples: Vec<usize>, day: Option<usize>) -> Option<Self> {
        samples.retain(|&t| values[t].is_finite());
        samples.get(FEWEST_IN_BASELINE - 1)?;
        let day = day.filter(|day| samples.len() / 2 >= *day).unwrap_or(1);
        let slot = |t: usize| t % day / day.div_ceil(48);
        let mut slots = vec![Vec::new(); slot(day - 1) + 1];
        samples.iter().for_each(|&t| slots[slot(t)].push(values[t]));
        let usual: Vec<f64> =
            slots.iter_mut().map(|slot| order::median(slot).unwrap_or(f64::NAN)).collect();
        let distances: Vec<f64> = (0..values.len()).map(|t| values[t] - usual[slot(t)]).collect();
        let mut sizes: Vec<f64> = samples.iter().map(|&t| distances[t].abs()).collect();
        // A series that is mostly at one value has no median distance, but it has steps.
        let steps = samples.windows(2).map(|two| (distances[two[1]] - distances[two[0]]).abs());
        let deviation =
            (MAD_TO_DEVIATION * order::median(&mut sizes)?).max(Moments::of(steps).mean()?);
        Some(Self { values, samples, distances, deviation })
    }

    fn level(&self, range: &Range<usize>, far: f64) -> Option<Change> {
        let mut inside = order::present(self.distances[range.clone()].iter().copied());
        let distance = order::median(&mut inside).filter(|_| inside.len() >= SHORTEST_CLIPPED)?;
        let size = self.size(distance);
        self.change(range.clone(), size, student_p_value(size, TAILS)).filter(|_| size >= far)
    }

    /// The furthest mean of `width` samples, against the furthest in other stretches as long.
    fn peak(&self, range: &Range<usize>, width: usize) -> Option<Change> {
        let length = range.len().min(self.samples.len() / 4);
        if length < width || self.samples.len() < range.len() / 2 {
            return None;
        }
        let furthest = |distances: &[f64]| {
            let running = Running::new(distances);
            let whole = (0..=distances.len().checked_sub(width)?)
                .map(|at| (at, running.over(at..at + width)))
                .filter(|(_, window)| window.count == width as f64);
            let means = whole.map(|(at, window)| (at, window.sum.abs() / window.count));
            means.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let (at, height) = furthest(&self.distances[range.clone()])?;
        let outside: Vec<f64> = self.samples.iter().map(|&t| self.distances[t]).collect();
        let mut others: Vec<f64> =
            outside.chunks_exact(length).filter_map(furthest).map(|peak| peak.1).collect();
        let stands_out = OVER_OTHER_PEAKS.into_iter().all(|(times, share)| {
            order::quantile(&mut others, share).is_some_and(|other| height > times * other)
        });
        let as_high = others.iter().filter(|&&other| other >= height).count();
        let p_value = (as_high + 1) as f64 / (others.len() + 1) as f64;
        let (start, size) = (range.start + at, self.size(height));
        self.change(start..start + width, size, p_value).filter(|_| stands_out && size >= FAR)
    }

    fn size(&self, distance: f64) -> f64 {
        distance.abs() / self.deviation.max(1e-3 * distance.abs())
    }

    fn change(&self, inside: Range<usize>, size: f64, p_value: f64) -> Option<Change> {
        let mean = |of: &[f64]| Moments::of(of[inside.clone()].iter().copied()).mean();
        let distance = mean(&self.distances)?;
        let usual = mean(self.values)? - distance;
        let usual = Some(if usual.abs() < 1e-9 * distance.abs() { 0.0 } else { usual });
        let change = Change { inside, baseline: 0..0, usual, size, p_value };
        (distance.abs() > NOTICEABLE * usual?.abs()).then_some(change)
    }
}
