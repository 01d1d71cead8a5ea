//! The measure as a target: each row is scored by its rank among its like (van der Waerden's normal
//! scores), which skew and outliers do not disturb. Ranks come from histograms, with no sorting.

use super::bursts::{Bursts, Residual};
use super::drift::Drift;
use super::groups::{Gathered, Groups, IDLE};
use super::marks::{Marks, UNMARKED};
use super::{Comparison, Found, Target};
use crate::analysis::workload::kinds::{FEWEST_ROWS, Kinds};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::analysis::workload::spread_rows;
use crate::analysis::workload::tally::{Effect, TAIL, Tally};
use crate::stats::{distributions::normal_quantile, histogram::Histogram, moments::Moments};
use crate::table::look_up;
use std::ops::Range;
use std::sync::OnceLock;

/// Bins are 3% wide, or wider where there would be more than [`MOST_BINS`].
const FINEST_SHIFT: u32 = 3;
const MOST_BINS: i32 = 768;
/// Room for drift below the lowest level and above the highest.
const MARGIN: i32 = LEVELS_PER_UNIT as i32;
/// Marks are normal scores in steps of one over this, about the middle mark.
const MARKS_PER_SCORE: f64 = 32.0;
const MIDDLE_MARK: f64 = 128.0;
const RANKS: usize = 4096;
/// Enough rows to set bursts against each other.
const BURST_SAMPLE: usize = 50_000;
/// An effect of this factor is more than the load of a burst.
const BEYOND_LOAD: f64 = 50.0;

#[derive(Clone, Copy)]
struct Binning {
    lowest: i32,
    shift: u32,
    bins: usize,
}

impl Binning {
    #[inline]
    fn bin(self, level: u16, drift: i32) -> usize {
        ((i32::from(level) - drift - self.lowest) >> self.shift).max(0).min(self.bins as i32 - 1)
            as usize
    }

    /// Each row's place among all groups' bins. Apart from their use, many are worked out at once.
    #[inline(never)]
    fn places(self, levels: &[u16], groups: &[u16], drift: i32, places: &mut [u32]) {
        for (place, (&level, &group)) in places.iter_mut().zip(levels.iter().zip(groups)) {
            *place = u32::from(group) * self.bins as u32 + self.bin(level, drift) as u32;
        }
    }

    fn width(self) -> f64 {
        f64::from(1 << self.shift)
    }
}

pub struct Levels<'a> {
    measure: &'a Measure<'a>,
    groups: Groups,
    drift: Drift,
    follows_drift: bool,
    binning: Binning,
    /// The weight in each group's each bin, with the drift taken out.
    weights: Vec<f32>,
    mark_of_rank: Vec<u8>,
    marks: Marks<'a>,
    bursts: OnceLock<Option<Bursts>>,
}

impl<'a> Levels<'a> {
    pub fn new(measure: &'a Measure<'a>, kinds: &Kinds, follows_drift: bool) -> Self {
        let lowest = measure.lowest() as i32 - MARGIN;
        let range = measure.histogram.0.len() as i32 + MARGIN - lowest;
        let shift = (FINEST_SHIFT..16).find(|shift| range >> shift < MOST_BINS).unwrap_or(16);
        let tail_score = normal_quantile(1.0 - TAIL);
        let marks = Marks::new(measure.table, |mark| {
            let score = (f64::from(mark) - MIDDLE_MARK) / MARKS_PER_SCORE;
            Tally { weight: 1.0, noise: 1.0, sum: score, extra: f64::from(score >= tail_score) }
        });
        let mark_of = |rank: usize| {
            (MIDDLE_MARK + MARKS_PER_SCORE * normal_quantile((rank as f64 + 0.5) / RANKS as f64))
                .round() as u8
        };
        let mut levels = Self {
            measure,
            groups: Groups::new(kinds).measured(measure),
            drift: Drift::none(measure.table.rows),
            follows_drift,
            binning: Binning { lowest, shift, bins: (range >> shift) as usize + 1 },
            weights: Vec::new(),
            mark_of_rank: (0..RANKS).map(mark_of).collect(),
            marks,
            bursts: OnceLock::new(),
        };
        levels.score();
        levels
    }

    fn score(&mut self) {
        if self.follows_drift {
            self.drift = Drift::fit(self.measure, &self.groups);
        }
        let (table, binning, per_slot) =
            (self.measure.table, self.binning, self.drift.rows_per_slot);
        let (levels, groups, drift) = (&self.measure.levels, &self.groups.of_row, &self.drift);
        let mut places = vec![0; per_slot];
        let slots = || {
            (0..table.rows).step_by(per_slot).map(|first| first..table.rows.min(first + per_slot))
        };
        let place = |rows: &Range<usize>, places: &mut [u32]| {
            binning.places(
                &levels[rows.clone()],
                &groups[rows.clone()],
                drift.at(rows.start),
                places,
            )
        };
        self.weights = vec![0.0; self.groups.count() * binning.bins];
        for rows in slots() {
            place(&rows, &mut places);
            let places = &places[..rows.len()];
            match &table.weights {
                None => fill(&mut self.weights, places, |_| 1.0),
                Some(all) => fill(&mut self.weights, places, |at| all.get(rows.start + at) as f32),
            }
        }
        let mut mark_of_bin = vec![UNMARKED; self.weights.len()];
        for (marks, weights) in mark_of_bin
            .chunks_mut(binning.bins)
            .zip(self.weights.chunks(binning.bins))
            .skip(IDLE as usize + 1)
        {
            let (per_weight, mut below) =
                (RANKS as f64 / weights.iter().map(|&weight| f64::from(weight)).sum::<f64>(), 0.0);
            for (mark, weight) in
                marks.iter_mut().zip(weights.iter().map(|&weight| f64::from(weight)))
            {
                *mark = self.mark_of_rank
                    [(((below + weight / 2.0) * per_weight) as usize).min(RANKS - 1)];
                below += weight;
            }
        }
        for rows in slots() {
            place(&rows, &mut places);
            look_up(&places, &mark_of_bin, &mut self.marks.of_row[rows]);
        }
    }

    fn histogram(&self, group: usize) -> Histogram {
        Histogram(
            self.weights[group * self.binning.bins..][..self.binning.bins]
                .iter()
                .map(|&weight| weight.into())
                .collect(),
        )
    }

    fn histograms(&self, rows: &[&[u32]], drift: impl Fn(usize) -> i32) -> Gathered<Histogram> {
        self.groups.gather(
            rows,
            || Histogram::empty(self.binning.bins),
            |histogram, row| {
                histogram.0[self.binning.bin(self.measure.levels[row], drift(row))] +=
                    self.measure.table.weight(row);
            },
        )
    }

    /// Each row's level less the usual one of its group, in log units; `None` if it takes no part.
    pub fn residuals(&self) -> impl Fn(usize) -> Option<f64> {
        let usual: Vec<f64> = (0..self.groups.count())
            .map(|group| self.level(self.histogram(group).centre()))
            .collect();
        move |row| {
            let group = self.groups.of_row[row];
            (group != IDLE).then(|| {
                (f64::from(self.measure.levels[row]) - usual[group as usize]) / LEVELS_PER_UNIT
            })
        }
    }

    /// Samples of the found rows and of their like, about the mean of each group's like.
    fn beside_like(&self, found: &Found<Shift>, all: &[u32]) -> [Vec<Residual>; 2] {
        let sample = |rows: &[u32]| -> Vec<usize> {
            spread_rows(rows.len(), BURST_SAMPLE).map(|at| rows[at] as usize).collect()
        };
        let group = |row: usize| self.groups.of_row[row] as usize;
        let level = |row: usize| f64::from(self.measure.levels[row]) / LEVELS_PER_UNIT;
        let (own, mut usual) = (sample(&found.rows), vec![None; self.groups.count()]);
        own.iter().for_each(|&row| usual[group(row)] = Some(Moments::default()));
        let mut like = match found.own_past {
            true => sample(all),
            false => spread_rows(self.measure.table.rows, BURST_SAMPLE).collect(),
        };
        like.retain(|&row| {
            usual[group(row)].is_some() && found.rows.binary_search(&(row as u32)).is_err()
        });
        for &row in &like {
            usual[group(row)].get_or_insert_default().add(level(row), 1.0);
        }
        let sign = if found.effect == Effect::Lower { -1.0 } else { 1.0 };
        let residual = |row: usize| Some((row, sign * (level(row) - usual[group(row)]?.mean()?)));
        [own, like].map(|rows| rows.into_iter().filter_map(residual).collect())
    }

    fn level(&self, position: f64) -> f64 {
        f64::from(self.binning.lowest) + position * self.binning.width()
    }

    /// Sets each group's part of some rows against that group's like, and adds the groups up.
    fn compare(
        &self,
        parts: Gathered<Histogram>,
        drift: f64,
        like_of: impl Fn(usize, &Histogram) -> Option<Histogram>,
    ) -> Option<Shift> {
        let bins = self.binning.bins;
        let (mut own, mut like, mut excess) =
            (Histogram::empty(bins), Histogram::empty(bins), Histogram::empty(2 * bins + 1));
        let (mut all, mut like_rows, mut rounding) = (0.0, 0.0, 0.0);
        for (group, part) in parts.present() {
            all += part.total();
            let Some(others) =
                like_of(group, &part).filter(|others| others.total() >= f64::from(FEWEST_ROWS))
            else {
                continue;
            };
            let centre = others.centre();
            excess.0[bins - centre as usize..]
                .iter_mut()
                .zip(&part.0)
                .for_each(|(excess, weight)| *excess += weight);
            rounding += centre.fract() * part.total();
            own.add(&part, 1.0);
            like.add(&others, part.total() / others.total());
            like_rows += others.total();
        }
        let units = |positions: f64| positions * self.binning.width() / LEVELS_PER_UNIT;
        (own.total() > all / 2.0).then(|| Shift {
            centre: units(excess.centre() - bins as f64 - rounding / own.total()),
            tail: units(
                [0.95, 0.99]
                    .map(|share| own.quantile(share) - like.quantile(share))
                    .into_iter()
                    .fold(f64::MIN, f64::max),
            ),
            lowest: self.level(0.0) + drift,
            levels_per_bin: self.binning.width(),
            own,
            like,
            like_rows,
        })
    }

    fn against_at_their_time(
        &self,
        rows: &[u32],
        like_of: impl Fn(usize, &Histogram) -> Option<Histogram>,
    ) -> Option<Shift> {
        let drift = rows.iter().map(|&row| f64::from(self.drift.at(row as usize))).sum::<f64>()
            / rows.len().max(1) as f64;
        self.compare(self.histograms(&[rows], |row| self.drift.at(row)), drift, like_of)
    }
}

#[inline(never)]
fn fill(weights: &mut [f32], places: &[u32], weight: impl Fn(usize) -> f32) {
    places.iter().enumerate().for_each(|(at, &place)| weights[place as usize] += weight(at));
}

impl Target for Levels<'_> {
    type Comparison = Shift;
    const EFFECTS: &'static [Effect] = &[Effect::Higher, Effect::Lower, Effect::Tail];

    fn marks(&self) -> &Marks<'_> {
        &self.marks
    }

    fn against_like(&self, rows: &[u32]) -> Option<Shift> {
        self.against_at_their_time(rows, |group, part| {
            let mut others = self.histogram(group);
            others.add(part, -1.0);
            Some(others)
        })
    }

    fn against(&self, rows: &[u32], others: &[&[u32]]) -> Option<Shift> {
        let others = self.histograms(others, |_| 0);
        self.compare(self.histograms(&[rows], |_| 0), 0.0, |group, _| others.0[group].clone())
    }

    fn outlasts_bursts(&self, found: &Found<Shift>, all: &[u32]) -> bool {
        let factor = found.comparison.factor(found.effect);
        let bursts = self.bursts.get_or_init(|| Bursts::of(self.measure.table)).as_ref();
        bursts.filter(|_| factor < BEYOND_LOAD).is_none_or(|bursts| {
            let [own, like] = self.beside_like(found, all);
            // A tail hardly moves a mean, so its rows need only be no faster.
            bursts.bear_out(
                &own,
                &like,
                if found.effect == Effect::Tail { 0.0 } else { factor.ln() },
            )
        })
    }

    fn explain_away(&mut self, rows: &[u32]) -> Option<Shift> {
        self.groups.split(rows.iter().map(|&row| (row as usize, 0)));
        self.score();
        // The drift had absorbed a part of the cause, so this is the truer measure.
        self.against_at_their_time(rows, |group, _| {
            Some(self.histogram(self.groups.parents[group] as usize))
        })
    }

    fn keep_apart(&mut self, keys: &[u8]) {
        self.groups.split(keys.iter().copied().enumerate());
        self.score();
    }
}

/// How some rows' values lie against their like's.
pub struct Shift {
    /// In log units: the middle 80% of the rows, and the higher of their p95 and p99.
    centre: f64,
    tail: f64,
    lowest: f64,
    levels_per_bin: f64,
    /// The rows that have a like, and that like in the same mix of kinds and with the same weight.
    pub own: Histogram,
    pub like: Histogram,
    pub like_rows: f64,
}

impl Shift {
    /// The level at a position in the histograms.
    pub fn level(&self, position: f64) -> f64 {
        self.lowest + position * self.levels_per_bin
    }
}

impl Comparison for Shift {
    fn factor(&self, effect: Effect) -> f64 {
        match effect {
            Effect::Lower => (-self.centre).exp(),
            Effect::Tail => self.tail.exp(),
            Effect::Higher | Effect::Rate => self.centre.exp(),
        }
    }
}
