//! The index and verdict of every pair, in four bytes each.

use super::Verdict;
use super::link::{self, Link, SIGNIFICANT, STRONG};
use super::portrait::{Layer, Portrait};
use super::sketch::{Sketch, Sketched};
use crate::parallel;
use crate::stats::direction::{AT_ONCE, Compass};

const INDEX_STEPS: f64 = 10_000.0;
/// Steps to a factor of e in the p-value. A byte then reaches 1e-11, past any correction needed.
const EVIDENCE_STEPS: f64 = 10.0;

#[derive(Clone, Copy)]
struct Cell {
    index: i16,
    evidence: u8,
    otherwise: Verdict,
}

impl Cell {
    const UNKNOWN: Self = Self { index: 0, evidence: 0, otherwise: Verdict::Unknown };

    #[inline]
    fn weak(index: f64) -> Self {
        Self { index: (index * INDEX_STEPS) as i16, evidence: 0, otherwise: Verdict::Unproven }
    }

    fn of(link: Link) -> Self {
        let evidence = if link.index.abs() > STRONG { -link.p_value.ln() } else { 0.0 };
        let evidence = (evidence * EVIDENCE_STEPS).round() as u8;
        Self { evidence, otherwise: link.otherwise, ..Self::weak(link.index) }
    }
}

/// A lower triangle over the usable series.
pub struct Matrix {
    rows: Vec<Vec<Cell>>,
    least_evidence: u8,
    /// What a p-value is multiplied by to allow for the number of pairs.
    pub tests: f64,
}

impl Matrix {
    pub fn unknown(rows: usize) -> Self {
        Self::new((0..rows).map(|row| vec![Cell::UNKNOWN; row]).collect())
    }

    /// Every pair at full length, with curves and lags.
    pub fn exact(portraits: &[Portrait]) -> Self {
        Self::new(parallel::map(0..portraits.len(), |row| {
            let cell =
                |other| Link::between(other, &portraits[row]).map_or(Cell::UNKNOWN, Cell::of);
            portraits[..row].iter().map(cell).collect()
        }))
    }

    /// The straight relation at lag 0 of every pair, from sketches.
    pub fn screened(sketches: &[Sketch]) -> Self {
        let [samples, trends] = [Layer::Samples, Layer::Trend].map(|layer| {
            let directions: Vec<_> = sketches.iter().map(|one| one.layer(layer)).collect();
            (Compass::new(&directions), directions)
        });
        let tiles = parallel::map((0..sketches.len()).step_by(AT_ONCE), |first| {
            let rows = first..sketches.len().min(first + AT_ONCE);
            let [samples, trends] = [&samples, &trends]
                .map(|(compass, directions)| compass.cosines(&directions[rows.clone()], rows.end));
            let screen = |row: usize| {
                screen(
                    &sketches[row],
                    &sketches[..row],
                    &samples[row - first],
                    &trends[row - first],
                )
            };
            rows.map(screen).collect::<Vec<_>>()
        });
        Self::new(tiles.into_iter().flatten().collect())
    }

    /// Sets the bar so that at most 5% of the pairs called related are expected to be chance
    /// (Benjamini and Hochberg 1995).
    fn new(rows: Vec<Vec<Cell>>) -> Self {
        let mut with_evidence = [0_u32; 256];
        rows.iter().for_each(|row| count_evidence(row, &mut with_evidence));
        let pairs = (rows.iter().map(Vec::len).sum::<usize>() as f64).max(1.0);
        let needed = |tests: f64| ((tests / SIGNIFICANT).ln() * EVIDENCE_STEPS).round();
        let (mut passing, mut tests) = (0.0, pairs);
        for (evidence, &count) in with_evidence.iter().enumerate().rev() {
            passing += f64::from(count);
            if passing > 0.0 && evidence as f64 >= needed(pairs / passing) {
                tests = pairs / passing;
            }
        }
        Self { rows, least_evidence: needed(tests) as u8, tests }
    }

    /// Makes twins of two parts of one whole, if one moves against the other.
    pub fn fold_parts(&mut self, a: usize, b: usize) {
        if self.get(a, b).0 < -STRONG {
            self.rows[a.max(b)][a.min(b)].otherwise = Verdict::Twins;
        }
    }

    /// A pair's p-value, allowing for the number of pairs; at least 1 unless its index is strong.
    pub fn p_value(&self, a: usize, b: usize) -> f64 {
        self.tests * (-f64::from(self.rows[a.max(b)][a.min(b)].evidence) / EVIDENCE_STEPS).exp()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> (f64, Verdict) {
        self.rows[a.max(b)].get(a.min(b)).map_or((1.0, Verdict::Twins), |&cell| self.read(cell))
    }

    #[inline]
    fn read(&self, cell: Cell) -> (f64, Verdict) {
        let index = f64::from(cell.index) / INDEX_STEPS;
        (index, Verdict::of(index, cell.evidence >= self.least_evidence, cell.otherwise))
    }

    /// The earlier rows that `row` is a twin of or has a strong index with, and the verdicts.
    #[inline(never)]
    pub fn strong_before(&self, row: usize) -> Vec<(usize, Verdict)> {
        let (mut strong, least) = (Vec::new(), (STRONG * INDEX_STEPS) as i16);
        for (other, &cell) in self.rows[row].iter().enumerate() {
            if cell.index.abs() > least || cell.otherwise == Verdict::Twins {
                strong.push((other, self.read(cell).1));
            }
        }
        strong
    }

    /// The sum of the indexes, and of their sizes, between `row` and the earlier rows of each of
    /// `count` sets. A row's entry in `sets` is its set, or `count` if it is in none.
    #[inline(never)]
    pub fn sums_before(&self, row: usize, sets: &[usize], count: usize) -> Vec<[f64; 2]> {
        let mut sums = vec![[0_i32; 2]; count + 1];
        for (cell, &set) in self.rows[row].iter().zip(sets) {
            sums[set][0] += i32::from(cell.index);
            sums[set][1] += i32::from(cell.index.abs());
        }
        sums[..count].iter().map(|two| two.map(|sum| f64::from(sum) / INDEX_STEPS)).collect()
    }
}

/// Counts the cells by their evidence, but for those that have none.
#[inline(never)]
fn count_evidence(row: &[Cell], counts: &mut [u32; 256]) {
    for cell in row.iter().filter(|cell| cell.evidence > 0) {
        counts[usize::from(cell.evidence)] += 1;
    }
}

/// One row, from its correlations with the earlier ones. Only strong pairs are tested.
#[inline(never)]
fn screen(a: &Sketch, earlier: &[Sketch], of_samples: &[f32], of_trends: &[f32]) -> Vec<Cell> {
    let mut cells = vec![Cell::UNKNOWN; earlier.len()];
    for (at, (cell, b)) in cells.iter_mut().zip(earlier).enumerate() {
        let (of_samples, of_trends) = (of_samples[at], of_trends[at]);
        let (index, _) = link::index_of(&a.traits, &b.traits, of_samples.into(), of_trends.into());
        *cell = if index.abs() > STRONG {
            Cell::of(Link::straight(
                &a.traits,
                &b.traits,
                &Sketched { a, b, of_samples, of_trends },
            ))
        } else {
            Cell::weak(index)
        };
    }
    cells
}
