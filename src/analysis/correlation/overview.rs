//! One look at all the series of a grid.

use super::groups::{self, Cluster};
use super::link::Link;
use super::matrix::Matrix;
use super::portrait::{Layer, Portrait, Traits, reason_to_leave_out};
use super::sketch::{Sketch, Sketcher};
use super::{Verdict, arithmetic};
use crate::analysis::breaks::{self, Blocks, Departure};
use crate::analysis::weekend::Calendar;
use crate::finding::words;
use crate::table::{Clock, Grid};
use crate::{parallel, stats::vector};
use serde::Serialize;

/// Every pair is examined in full while pairs × samples stays under this: about a quarter second.
const EXACT_WORK: f64 = 2e7;
/// What a pair costs before its first sample, in samples.
const PAIR_OVERHEAD: f64 = 400.0;
/// Clustering this many series takes 400 MB.
const MOST_SERIES: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Group {
    /// The most central first, without twins.
    pub members: Vec<String>,
    /// The members that go down when the first goes up.
    pub opposite: Vec<String>,
    /// The series that were folded into members.
    pub twins: Vec<Twin>,
    /// `related`, `daily_cycle` or `growth`.
    pub verdict: Verdict,
    /// The mean strength of the index between members.
    pub index: f64,
    /// Whether its first two members are related at p < 0.01, as a finding needs.
    pub sure: bool,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Twin {
    pub name: String,
    /// The series that stands for it.
    pub of: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LeftOut {
    pub name: String,
    /// To follow the name: `is always 0`.
    pub reason: String,
}

/// What is kept of each usable series.
enum Kept {
    /// A grid's only series has nothing to be set against.
    Nothing,
    Portraits(Vec<Portrait>),
    Sketches(Vec<Sketch>, Sketcher),
}

/// Series are named by their position in the grid, which every method must be given again.
pub struct Overview {
    /// The usable series, like beside like, each followed by its twins.
    pub order: Vec<usize>,
    /// Related groups, largest first, then those that share only a routine.
    pub groups: Vec<Group>,
    pub twins: Vec<Twin>,
    pub left_out: Vec<LeftOut>,
    /// Most important first.
    pub breaks: Vec<Departure>,
    /// The position of each row of the matrix, ascending.
    pub(super) positions: Vec<usize>,
    pub(super) matrix: Matrix,
    kept: Kept,
}

impl Overview {
    pub fn new(grid: &Grid, clock: &Clock) -> Self {
        let (count, calendar) = (grid.series.len() as f64, Calendar::of(grid));
        let work = count * (count - 1.0) / 2.0 * (grid.samples() as f64 + PAIR_OVERHEAD);
        let portrait = |at: usize| Portrait::new(&grid.series[at].values, calendar);
        let (positions, left_out, matrix, kept) = if count == 1.0 {
            let check = |at: usize| reason_to_leave_out(&grid.series[at]).is_none().then_some(());
            let (positions, _, left_out) = usable(grid, check);
            let matrix = Matrix::unknown(positions.len());
            (positions, left_out, matrix, Kept::Nothing)
        } else if work <= EXACT_WORK || count <= 4.0 {
            let (positions, portraits, left_out) = usable(grid, portrait);
            (positions, left_out, Matrix::exact(&portraits), Kept::Portraits(portraits))
        } else {
            let sketcher = Sketcher::new(grid.samples());
            let (positions, sketches, left_out) =
                usable(grid, |at| portrait(at).map(|full| sketcher.sketch(full)));
            (positions, left_out, Matrix::screened(&sketches), Kept::Sketches(sketches, sketcher))
        };
        let (order, groups, twins, breaks) = Default::default();
        let mut overview = Self { order, groups, twins, left_out, breaks, positions, matrix, kept };
        let distinct = overview.arrange(grid);
        let blocks = distinct
            .iter()
            .filter_map(|&row| Some((overview.positions[row], overview.parts(row)?.1)));
        overview.breaks = breaks::departures(grid, &blocks.collect::<Vec<_>>(), clock);
        overview
    }

    /// Folds twins, and orders and groups the other rows, which it returns.
    fn arrange(&mut self, grid: &Grid) -> Vec<usize> {
        for parts in arithmetic::main_parts(grid) {
            if let [Some(a), Some(b)] = parts.map(|position| self.row(position)) {
                self.matrix.fold_parts(a, b);
            }
        }
        let mut families = vec![Vec::new(); self.matrix.len()];
        for (row, original) in groups::originals(&self.matrix).into_iter().enumerate() {
            families[original].push(self.positions[row]);
        }
        let twins_of = |&row: &usize| -> Vec<Twin> {
            let names = grid.names(families[row].iter().copied());
            names[1..]
                .iter()
                .map(|name| Twin { name: name.clone(), of: names[0].clone() })
                .collect()
        };
        let distinct: Vec<usize> =
            (0..families.len()).filter(|&row| !families[row].is_empty()).collect();
        let (order, clusters) = groups::cluster(&self.matrix, &distinct);
        self.order = order.iter().flat_map(|&row| &families[row]).copied().collect();
        self.twins = distinct.iter().flat_map(twins_of).collect();
        let group =
            |one: &Cluster| self.group(grid, one, one.members.iter().flat_map(twins_of).collect());
        self.groups = clusters.iter().map(group).collect();
        distinct
    }

    fn group(&self, grid: &Grid, cluster: &Cluster, twins: Vec<Twin>) -> Group {
        let names = |rows: &[usize]| grid.names(rows.iter().map(|&row| self.positions[row]));
        let (against, along): (Vec<usize>, Vec<usize>) = cluster
            .members
            .iter()
            .partition(|&&row| self.matrix.get(cluster.members[0], row).0 < 0.0);
        let (members, along, opposite) = (names(&cluster.members), names(&along), names(&against));
        let [all, with, against] = [&members, &along, &opposite].map(|names| words::list(names, 4));
        let text = match (cluster.verdict, along.len(), opposite.len()) {
            (Verdict::DailyCycle, ..) => format!("{all} share only the daily cycle."),
            (Verdict::Growth, ..) => format!("{all} share only a steady trend."),
            (_, _, 0) => format!("{all} move together."),
            (_, 1, _) => format!("{with} moves opposite to {against}."),
            _ => format!("{with} move together, and opposite to {against}."),
        };
        Group {
            members,
            opposite,
            twins,
            verdict: cluster.verdict,
            index: cluster.index,
            sure: cluster.is_sure,
            text,
        }
    }

    /// The signed index of two series and the verdict on it; `None` if either was left out.
    pub fn cell(&self, a: usize, b: usize) -> Option<(f64, Verdict)> {
        Some(self.matrix.get(self.row(a)?, self.row(b)?))
    }

    /// The mean size of the index between each two blocks of `width` of these series, block by
    /// block, with the sign of its sum: opposite members of one group would cancel in a plain mean.
    pub fn block_means(&self, series: &[usize], width: usize) -> Vec<f64> {
        let count = series.len().div_ceil(width);
        let mut block_of = vec![count; self.matrix.len()];
        for (at, &position) in series.iter().enumerate() {
            self.row(position).inspect(|&row| block_of[row] = at / width);
        }
        let mut sums = vec![[0.0; 2]; count * count];
        for (row, &ours) in block_of.iter().enumerate().filter(|(_, block)| **block < count) {
            let mut add = |at: usize, [sum, size]: [f64; 2]| {
                sums[at] = [sums[at][0] + sum, sums[at][1] + size];
            };
            add(ours * count + ours, [1.0; 2]);
            for (theirs, two) in
                self.matrix.sums_before(row, &block_of, count).into_iter().enumerate()
            {
                add(ours * count + theirs, two);
                add(theirs * count + ours, two);
            }
        }
        let members = |block: usize| width.min(series.len() - block * width) as f64;
        let mean = |(at, [sum, size]): (usize, [f64; 2])| {
            (size / members(at / count) / members(at % count)).copysign(sum)
        };
        sums.into_iter().enumerate().map(mean).collect()
    }

    /// Whether the matrix comes from sketches, and so leaves out curves and lags.
    pub fn is_screened(&self) -> bool {
        matches!(self.kept, Kept::Sketches(..))
    }

    pub(super) fn row(&self, position: usize) -> Option<usize> {
        self.positions.binary_search(&position).ok()
    }

    pub(super) fn parts(&self, row: usize) -> Option<(&Traits, &Blocks)> {
        match &self.kept {
            Kept::Nothing => None,
            Kept::Portraits(all) => Some((&all[row].traits, &all[row].blocks)),
            Kept::Sketches(all, _) => Some((&all[row].traits, &all[row].blocks)),
        }
    }

    /// Calls `work` with a series' full portrait, if it has one.
    pub(super) fn with_portrait<T>(
        &self,
        grid: &Grid,
        position: usize,
        work: impl FnOnce(Option<&Portrait>) -> T,
    ) -> T {
        match (&self.kept, self.row(position)) {
            (Kept::Portraits(all), Some(row)) => work(Some(&all[row])),
            _ => work(Portrait::new(&grid.series[position].values, Calendar::of(grid)).as_ref()),
        }
    }

    /// The links from an outside series to those series that could be related to it.
    pub(super) fn links_from(&self, grid: &Grid, outside: &[f64]) -> Vec<(usize, Link)> {
        const EXAMINED: usize = 24;
        let portrait = || Portrait::new(outside, Calendar::of(grid));
        let Some(full) = portrait() else { return Vec::new() };
        let mut rows: Vec<usize> = (0..self.positions.len()).collect();
        if let (Kept::Sketches(all, sketcher), Some(copy)) = (&self.kept, portrait()) {
            let sketch = sketcher.sketch(copy);
            let agreement = |row: usize, layer| all[row].layer(layer).cosine(sketch.layer(layer));
            let layers = [Layer::Samples, Layer::Trend, Layer::Rest];
            let promise = |row| vector::largest(&layers.map(|layer| agreement(row, layer)));
            rows.sort_by_cached_key(|&row| std::cmp::Reverse(promise(row).to_bits()));
            rows.truncate(EXAMINED);
        }
        let links = parallel::map(rows, |row| {
            let position = self.positions[row];
            let link = self.with_portrait(grid, position, |one| Link::between(one?, &full));
            link.map(|link| (position, link))
        });
        links.into_iter().flatten().collect()
    }
}

/// The positions of the series that `describe` accepts, what it made of them, and the others.
fn usable<T: Send>(
    grid: &Grid,
    describe: impl Fn(usize) -> Option<T> + Sync + Send,
) -> (Vec<usize>, Vec<T>, Vec<LeftOut>) {
    let (mut positions, mut described, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    let too_many = || format!("comes after the first {} series", words::count(MOST_SERIES as f64));
    let results = parallel::map(0..grid.series.len(), |position| {
        if position >= MOST_SERIES {
            return Err(too_many());
        }
        describe(position)
            .ok_or_else(|| reason_to_leave_out(&grid.series[position]).unwrap_or_default())
    });
    for (position, result) in results.into_iter().enumerate() {
        match result {
            Ok(description) => {
                positions.push(position);
                described.push(description);
            }
            Err(reason) => {
                left_out.push(LeftOut { name: grid.series[position].name.clone(), reason })
            }
        }
    }
    (positions, described, left_out)
}
