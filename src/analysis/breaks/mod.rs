//! When a relation between series was lost, gained or shifted. `docs/series.md` gives the method.

mod cuts;
mod departures;

pub use departures::{Departure, departures, findings};

use crate::finding::words;
use crate::stats::{line::PairSums, vector};
use crate::table::{Clock, Grid, Timestamp};
use cuts::Cut;
use serde::Serialize;
use std::ops::Range;

/// Series are averaged into about this many blocks, which takes out most of their noise.
const BLOCKS: usize = 96;
/// A series that varies by less than this share of its level has no break that matters.
const FLAT: f64 = 0.01;
/// Two series that still move together must have parted by this share of their level.
const LEAST_SHIFT: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum BreakKind {
    /// Related before, and not after.
    Lost,
    /// Related after, and not before.
    Gained,
    /// Related on both sides, but along another line.
    Shifted,
}

/// A pair on one side of a break.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BreakSide {
    /// The correlation of the block means.
    pub index: f64,
    /// The mean of the series that changed.
    pub level: f64,
    /// The mean of the other one.
    pub partner_level: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Break {
    /// The first sample after the break.
    pub sample: usize,
    pub time: Option<Timestamp>,
    pub kind: BreakKind,
    /// The one of the two that changed more.
    pub series: String,
    pub before: BreakSide,
    pub after: BreakSide,
    pub text: String,
}

/// A series without its spikes, as the means of equal blocks.
pub struct Blocks {
    /// In standard deviations from their mean; NaN for a block that is mostly gap.
    means: Vec<f64>,
    width: usize,
    centre: f64,
    scale: f64,
}

impl Blocks {
    /// `values` are `(value - centre) / scale`, with NaN in the gaps.
    pub fn new(values: &[f32], centre: f64, scale: f64) -> Self {
        let width = values.len().div_ceil(BLOCKS).max(1);
        let present = |block: &[f32]| vector::pair_sums(block, block);
        let sums: Vec<PairSums> = values.chunks(width).map(present).collect();
        let fullest = sums.iter().map(|block| block.count).fold(1.0, f64::max);
        let mean =
            |block: &PairSums| if 4.0 * block.count < fullest { f64::NAN } else { block.means().0 };
        let all = PairSums::of(sums.iter().map(mean).map(|mean| (mean, mean)));
        let (level, deviation) = (all.means().0, (all.spreads().0 / all.count).sqrt().max(1e-9));
        let means = sums.iter().map(|block| (mean(block) - level) / deviation).collect();
        Self { means, width, centre: centre + scale * level, scale: scale * deviation }
    }

    /// The standard deviation of the blocks, as a share of the series' level.
    pub fn variation(&self) -> f64 {
        self.scale / self.centre.abs().max(self.scale)
    }

    fn over(&self, blocks: &Range<usize>) -> PairSums {
        PairSums::of(self.means[blocks.clone()].iter().map(|&mean| (mean, mean)))
    }

    fn level(&self, blocks: &Range<usize>) -> f64 {
        let level = self.centre + self.scale * self.over(blocks).means().0;
        // A series that fell to zero should not be said to be at its rounding error.
        if level.abs() < 1e-5 * self.scale { 0.0 } else { level }
    }

    /// How far the series' own level and spread differ across a cut.
    fn change_at(&self, cut: &Cut) -> f64 {
        let [before, after] = [&cut.before, &cut.after].map(|side| {
            let sums = self.over(side);
            (sums.means().0, (sums.spreads().0 / sums.count.max(1.0)).sqrt())
        });
        (after.0 - before.0).hypot(after.1 - before.1)
    }
}

/// A series' position in the grid, and its blocks.
pub type Blocked<'a> = (usize, &'a Blocks);

/// The breaks of one pair, in order of time, allowing for the pairs among `among` series.
pub fn between(grid: &Grid, [a, b]: [Blocked; 2], among: usize, clock: &Clock) -> Vec<Break> {
    if is_flat(grid, a) || is_flat(grid, b) {
        return Vec::new();
    }
    let describe = |cut: &Cut| {
        let (changed, partner) =
            if a.1.change_at(cut) > b.1.change_at(cut) { (a, b) } else { (b, a) };
        Break::new(grid, cut, changed, &[partner], clock)
    };
    noticeable_cuts(a.1, b.1, among).iter().map(describe).collect()
}

fn is_flat(grid: &Grid, (position, blocks): Blocked) -> bool {
    blocks.variation() < FLAT || 2.0 * blocks.scale < grid.noticeable_change(position)
}

fn noticeable_cuts(a: &Blocks, b: &Blocks, among: usize) -> Vec<Cut> {
    let mut cuts = cuts::find(&a.means, &b.means, among);
    let variation = a.variation().max(b.variation());
    cuts.retain(|cut| !cut.in_part || cut.size * variation > LEAST_SHIFT);
    cuts
}

impl Break {
    /// `cut` is the one between `changed` and the first of `partners`.
    fn new(grid: &Grid, cut: &Cut, changed: Blocked, partners: &[Blocked], clock: &Clock) -> Self {
        let partner = partners[0];
        let side = |blocks: &Range<usize>| BreakSide {
            index: sums(partner.1, changed.1, blocks).correlation().unwrap_or(0.0),
            level: changed.1.level(&cuts::inner(blocks)),
            partner_level: partner.1.level(&cuts::inner(blocks)),
        };
        let (before, after) = (side(&cut.before), side(&cut.after));
        let sample = exact_sample(&grid.series[changed.0].values, cut, changed.1, partner.1);
        let (series, when) = (grid.series[changed.0].name.clone(), grid.say_when(sample, clock));
        let others = words::list(&grid.names(partners.iter().map(|one| one.0)), 3);
        let did = match (cut.kind, cut.in_part) {
            (BreakKind::Lost, false) => "stopped moving with",
            (BreakKind::Lost, true) => "began to move less closely with",
            (BreakKind::Gained, false) => "began to move with",
            (BreakKind::Gained, true) => "began to move more closely with",
            (BreakKind::Shifted, _) => "changed its proportion to",
        };
        let what = format!("At {when}, {series} {did} {others}");
        let went = |at: usize, levels: [f64; 2]| {
            let [from, to] = levels.map(|level| grid.say_value(at, level));
            (from != to)
                .then(|| format!("went from {from} to {to}"))
                .ok_or(format!("stayed near {to}"))
        };
        let own = went(changed.0, [before.level, after.level]);
        let (Ok(partners) | Err(partners)) =
            went(partner.0, [before.partner_level, after.partner_level]);
        let moved = (after.level - before.level).abs();
        let level_tells = moved > (0.5 * changed.1.scale).max(0.1 * before.level.abs());
        let [early, late] = [&before, &after].map(|side| format!("{:.2}", side.index));
        let text = match own {
            Ok(own) if level_tells || cut.kind == BreakKind::Shifted => format!(
                "{what}: its mean {own}, while that of {} {partners}.",
                grid.series[partner.0].name,
            ),
            _ if early == late || cut.kind == BreakKind::Shifted => format!("{what}."),
            _ => format!("{what}: their correlation went from {early} to {late}."),
        };
        Self { sample, time: grid.time_at(sample), kind: cut.kind, series, before, after, text }
    }
}

fn sums(x: &Blocks, y: &Blocks, blocks: &Range<usize>) -> PairSums {
    PairSums::of(blocks.clone().map(|block| (x.means[block], y.means[block])))
}

/// The sample, within a block of the cut, from which the later line fits better than the earlier.
fn exact_sample(values: &[f64], cut: &Cut, changed: &Blocks, partner: &Blocks) -> usize {
    let [early, late] = [&cut.before, &cut.after].map(|side| sums(partner, changed, side).line());
    let (width, middle) = (changed.width, cut.after.start * changed.width);
    let (mut lead, mut best) = (0.0, (0.0, middle - width));
    for (sample, value) in values.iter().enumerate().skip(middle - width).take(2 * width) {
        let (x, y) = (partner.means[sample / width], (value - changed.centre) / changed.scale);
        let advantage = (y - late(x)).abs() - (y - early(x)).abs();
        lead += if advantage.is_nan() { 0.0 } else { advantage };
        if lead > best.0 {
            best = (lead, sample + 1);
        }
    }
    best.1
}
