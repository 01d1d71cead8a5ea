//! Where the line through two series' block means, or the scatter around it, changes.

use super::BreakKind;
use crate::stats::association::{correlation_p_value, in_common, spearman};
use crate::stats::line::{PairSums, multiple_correlation};
use crate::stats::{distributions::normal_p_value, moments::Moments, order, serial::persistence};
use std::ops::Range;

/// A line and its scatter need this many blocks.
const SHORTEST_SIDE: usize = 8;
/// Twice the gain in log-likelihood must exceed this many times ln(blocks).
const PENALTY: f64 = 5.0;
/// Scatter under this share of a series' variance counts as none, so that a flat stretch cannot
/// have an unbounded likelihood.
const LEAST_SCATTER: f64 = 1e-3;
/// A relation that can break is at least this tight.
const TIGHT: f64 = 0.8;
/// Above this, a side still holds some relation.
const LOOSE: f64 = 0.6;
/// To matter, the typical block is off the other side's line by this many of its scatters...
const OFF_IN_SCATTERS: f64 = 1.7;
/// ...and by this share of the series' standard deviation.
const OFF_IN_DEVIATIONS: f64 = 0.5;

/// Two series that still move together must part further for it to show.
const SHIFT_IN_DEVIATIONS: f64 = 0.75;
/// The mean Dickey-Fuller statistic of the residuals of two independent random walks.
const PULL_BY_CHANCE: f64 = 2.0;
/// The chance of a false relation that is allowed for one side of one cut, before the number of
/// pairs. It is small because the side was chosen for its fit.
const BY_CHANCE: f64 = 2e-4;

/// Steps vouch for a relation only if their agreement is worth this many equal ones.
const FEWEST_JOINT_STEPS: f64 = 5.0;

pub struct Cut {
    pub before: Range<usize>,
    pub after: Range<usize>,
    pub kind: BreakKind,
    /// Whether some of the relation is there on both sides.
    pub in_part: bool,
    /// The typical distance from the other side's line, in standard deviations of the series.
    pub size: f64,
}

/// The cuts that matter between two standardised series, one pair of those among `among` series.
pub fn find(a: &[f64], b: &[f64], among: usize) -> Vec<Cut> {
    let pairs = (among * among.saturating_sub(1) / 2).max(1) as f64;
    let regression = Regression::new(a, b);
    let mut edges = vec![0];
    regression.split(0..a.len(), &mut edges);
    edges.push(a.len());
    // Cuts within a stretch that holds no relation only follow its drifting.
    for at in (1..edges.len() - 1).rev() {
        let is_loose = |blocks| !regression.side(&blocks).holds(1.0);
        if is_loose(edges[at - 1]..edges[at]) && is_loose(edges[at]..edges[at + 1]) {
            edges.remove(at);
        }
    }
    // A first cut is placed as if it were the only one, so each is placed again between its neighbours.
    for at in 1..edges.len() - 1 {
        edges[at] =
            regression.best_cut(edges[at - 1]..edges[at + 1]).map_or(edges[at], |best| best.0);
    }
    let backward = Regression::new(b, a);
    let judge = |edges: &[usize]| {
        let judged = [&regression, &backward]
            .map(|one| one.judge(edges[0]..edges[1], edges[1]..edges[2], pairs));
        judged.into_iter().flatten().max_by(|a, b| a.size.total_cmp(&b.size))
    };
    edges.windows(3).filter_map(judge).collect()
}

struct Regression<'a> {
    x: &'a [f64],
    y: &'a [f64],
    /// The sums of the blocks before each one.
    running: Vec<PairSums>,
}

impl<'a> Regression<'a> {
    fn new(x: &'a [f64], y: &'a [f64]) -> Self {
        let mut running = Vec::with_capacity(x.len() + 1);
        running.push(PairSums::default());
        for (at, (&x, &y)) in x.iter().zip(y).enumerate() {
            running.push(running[at].with(PairSums::of([(x, y)])));
        }
        Self { x, y, running }
    }

    fn over(&self, blocks: &Range<usize>) -> PairSums {
        self.running[blocks.end].without(self.running[blocks.start])
    }

    /// The best cut, with twice its gain in log-likelihood.
    fn best_cut(&self, blocks: Range<usize>) -> Option<(usize, f64)> {
        // The mean of both directions' costs, since either series may be the one that changed.
        let cost = |sums: PairSums| {
            let scatters =
                (sums.scatter() + LEAST_SCATTER) * (sums.swapped().scatter() + LEAST_SCATTER);
            sums.count * scatters.ln() / 2.0
        };
        let whole = self.over(&blocks);
        let costs = blocks.clone().filter_map(|cut| {
            let before = self.over(&(blocks.start..cut));
            let after = whole.without(before);
            (before.count.min(after.count) >= SHORTEST_SIDE as f64)
                .then(|| (cut, cost(before) + cost(after)))
        });
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cut, least)| (cut, cost(whole) - least))
    }

    fn bar(&self) -> f64 {
        PENALTY * (self.x.len() as f64).ln()
    }

    fn split(&self, blocks: Range<usize>, edges: &mut Vec<usize>) {
        if let Some((cut, _)) = self.best_cut(blocks.clone()).filter(|best| best.1 > self.bar()) {
            self.split(blocks.start..cut, edges);
            edges.push(cut);
            self.split(cut..blocks.end, edges);
        }
    }

    /// The distances of `blocks` from the line fitted to `fitted`.
    fn distances(&self, blocks: &Range<usize>, fitted: &Range<usize>) -> Vec<f64> {
        let line = self.over(fitted).line();
        blocks.clone().map(|at| self.y[at] - line(self.x[at])).collect()
    }

    fn side(&self, blocks: &Range<usize>) -> Side {
        let sums = self.over(blocks);
        // By ranks too, since one shared burst or step gives a high correlation and no relation.
        let (x, y) = in_common(&self.x[blocks.clone()], &self.y[blocks.clone()]);
        let [of_values, of_ranks] =
            [sums.correlation(), spearman(&x, &y)].map(|r| r.map_or(0.0, f64::abs));
        let (strength, at_best) = (of_values.min(of_ranks), of_values.max(of_ranks));
        // A fit takes some persistence out of its own residuals, the more the shorter it is.
        let unbiased = |values: &[f64]| {
            let measured = persistence(values).max(0.0);
            (measured + (1.0 + 4.0 * measured) / sums.count).min(0.98)
        };
        let memory = unbiased(&self.distances(blocks, blocks));
        let shared = memory * unbiased(&self.x[blocks.clone()]);
        let by_levels = correlation_p_value(strength, sums.count * (1.0 - shared) / (1.0 + shared));
        // Drifting series line up by chance for a stretch, and the search finds that stretch. So the
        // line must also hold its blocks close (Engle and Granger 1987), or their steps must agree.
        let pull = (sums.count * (1.0 - memory) / (1.0 + memory)).sqrt();
        let by_pull = normal_p_value((pull - PULL_BY_CHANCE).max(0.0));
        let p_value = by_levels.max(by_pull).min(self.p_value_of_steps(blocks));
        Side {
            blocks: blocks.clone(),
            strength,
            at_best,
            memory,
            p_value,
            scatter: sums.scatter().sqrt(),
        }
    }

    /// The chance of steps from block to block that agree this well; 1 if a few make the agreement.
    fn p_value_of_steps(&self, blocks: &Range<usize>) -> f64 {
        let step = |at: usize| (self.x[at] - self.x[at - 1], self.y[at] - self.y[at - 1]);
        let steps = blocks.clone().skip(1).map(step);
        let products = Moments::of(steps.clone().map(|(x, y)| x * y));
        let sums = PairSums::of(steps.clone());
        // Noise and fast cycles make each step undo the last, so that steps are not independent.
        let (x, y): (Vec<f64>, Vec<f64>) = steps.unzip();
        let worth = sums.count / (1.0 + 2.0 * (persistence(&x) * persistence(&y)).max(0.0));
        let are_many = products.sum.powi(2) > FEWEST_JOINT_STEPS * products.squares;
        correlation_p_value(sums.correlation().filter(|_| are_many).unwrap_or(0.0), worth)
    }

    fn judge(&self, before: Range<usize>, after: Range<usize>, pairs: f64) -> Option<Cut> {
        let (early, late) = (self.side(&before), self.side(&after));
        let early_is_firmer = early.strength >= late.strength;
        let (firm, other) = if early_is_firmer { (&early, &late) } else { (&late, &early) };
        let (_, gain) = self.best_cut(before.start..after.end)?;
        let beyond_chance = firm.holds(pairs)
            && gain > self.bar() * ((1.0 + firm.memory) / (1.0 - firm.memory)).sqrt();
        let distances = self.distances(&other.blocks, &firm.blocks);
        let size = order::median(&mut order::present(distances.iter().map(|one| one.abs())))?;
        if !beyond_chance || size < OFF_IN_DEVIATIONS.max(OFF_IN_SCATTERS * firm.scatter) {
            return None;
        }
        // A side is filled up to its least length with blocks that are still on the line. They would
        // falsify its time and its mean, so too brief a departure is left to the search for incidents.
        let is_off = |&at: &usize| distances[at - other.blocks.start].abs() > size / 4.0;
        let off = other.blocks.clone().find(is_off)?..other.blocks.clone().rfind(is_off)? + 1;
        if off.len() < SHORTEST_SIDE || self.only_bends(firm, other) {
            return None;
        }
        let within = self.over(&inner(&off));
        let both_move = within.spreads().0.min(within.spreads().1) > 0.0;
        let same_way = both_move && self.over(&before).slope() * self.over(&after).slope() > 0.0;
        let still_related = same_way
            && (other.strength > TIGHT
                || other.at_best > firm.strength
                || other.strength > LOOSE && other.p_value < 0.001);
        let kind = match (still_related, early_is_firmer) {
            (true, _) if size < SHIFT_IN_DEVIATIONS.max(1.5 * other.scatter) => return None,
            (true, _) if self.only_drifts(&early, &late) => {
                return None;
            }
            (true, _) => BreakKind::Shifted,
            (false, true) => BreakKind::Lost,
            (false, false) => BreakKind::Gained,
        };
        let (before, after) = if early_is_firmer {
            (before, after.start..off.end)
        } else {
            (off.start..before.end, after)
        };
        Some(Cut {
            before,
            after,
            kind,
            in_part: still_related || same_way && other.at_best > LOOSE,
            size,
        })
    }

    /// Whether both series moved to new levels together, along what is nearly one line.
    fn only_bends(&self, firm: &Side, other: &Side) -> bool {
        let (firm, other) = (self.over(&firm.blocks), self.over(&other.blocks));
        (firm.means().0 - other.means().0).powi(2) > firm.spreads().0 / firm.count
            && firm.with(other).correlation().is_some_and(|together| together.abs() > 0.9)
    }

    /// Whether one line and a steady drift fit nearly as well as two lines.
    fn only_drifts(&self, early: &Side, late: &Side) -> bool {
        let blocks = early.blocks.start..late.blocks.end;
        let whole = self.over(&blocks);
        let with_time = |values: &[f64]| {
            PairSums::of(blocks.clone().map(|at| (at as f64, values[at])))
                .correlation()
                .unwrap_or(0.0)
        };
        let straight = whole.correlation().unwrap_or(0.0);
        let fit = multiple_correlation(straight, with_time(self.y), with_time(self.x));
        let left = |side: &Side| side.scatter.powi(2) * self.over(&side.blocks).count;
        (1.0 - fit * fit) * whole.spreads().1 < 1.25 * (left(early) + left(late))
    }
}

/// A side without its outer blocks, which may hold some samples of the next side.
pub fn inner(side: &Range<usize>) -> Range<usize> {
    side.start + 1..side.end - 1
}

struct Side {
    blocks: Range<usize>,
    strength: f64,
    /// The higher of the correlations by value and by rank, which a burst or a flat stretch leaves be.
    at_best: f64,
    /// The persistence of the distances from the line.
    memory: f64,
    p_value: f64,
    scatter: f64,
}

impl Side {
    fn holds(&self, pairs: f64) -> bool {
        self.strength > TIGHT && self.p_value * pairs < BY_CHANCE
    }
}
