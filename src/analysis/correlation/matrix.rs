//! The index and verdict of every pair, in four bytes each.

use super::Verdict;
use super::link::{self, Agreement, Link, SIGNIFICANT, STRONG};
use super::portrait::{Layer, Portrait};
use super::sketch::{Sketch, Sketched};
use crate::parallel;

const INDEX_STEPS: f64 = 10_000.0;
/// Steps to a factor of e in the p-value. A byte then reaches 1e-11, past any correction needed.
const EVIDENCE_STEPS: f64 = 10.0;
/// Rows that are multiplied with each column at once.
const TILE: usize = 4;

#[derive(Clone, Copy)]
struct Cell {
    index: i16,
    evidence: u8,
    otherwise: Verdict,
}

impl Cell {
    const UNKNOWN: Self = Self { index: 0, evidence: 0, otherwise: Verdict::Unknown };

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
        let tiles = parallel::map((0..sketches.len()).step_by(TILE), |first| {
            let end = sketches.len().min(first + TILE);
            let tile: [&Sketch; TILE] =
                std::array::from_fn(|at| &sketches[(first + at).min(end - 1)]);
            let [samples, trends] =
                [Layer::Samples, Layer::Trend].map(|layer| tile.map(|one| one.layer(layer)));
            let mut rows: Vec<Vec<Cell>> = (first..end).map(Vec::with_capacity).collect();
            for (column, b) in sketches[..end].iter().enumerate() {
                let of_samples = b.layer(Layer::Samples).cosines(samples);
                let of_trends = b.layer(Layer::Trend).cosines(trends);
                for (at, row) in rows.iter_mut().enumerate().filter(|(at, _)| column < first + at) {
                    let (of_samples, of_trends) = (of_samples[at], of_trends[at]);
                    row.push(screen(&Sketched { a: tile[at], b, of_samples, of_trends }));
                }
            }
            rows
        });
        Self::new(tiles.into_iter().flatten().collect())
    }

    /// Sets the bar so that at most 5% of the pairs called related are expected to be chance
    /// (Benjamini and Hochberg 1995).
    fn new(rows: Vec<Vec<Cell>>) -> Self {
        let mut with_evidence = [0_u32; 256];
        rows.iter().flatten().for_each(|cell| with_evidence[usize::from(cell.evidence)] += 1);
        let pairs = f64::from(with_evidence.iter().sum::<u32>()).max(1.0);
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

    /// Makes twins of two parts of one whole, if one mirrors the other.
    pub fn fold_parts(&mut self, a: usize, b: usize) {
        if self.get(a, b).0 < link::COMPLEMENT {
            self.rows[a.max(b)][a.min(b)].otherwise = Verdict::Twins;
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> (f64, Verdict) {
        let Some(cell) = self.rows[a.max(b)].get(a.min(b)) else { return (1.0, Verdict::Twins) };
        let index = f64::from(cell.index) / INDEX_STEPS;
        (index, Verdict::of(index, cell.evidence >= self.least_evidence, cell.otherwise))
    }
}

fn screen(pair: &Sketched) -> Cell {
    let (a, b) = (&pair.a.traits, &pair.b.traits);
    let (index, _) =
        link::index_of(a, b, pair.correlation(Layer::Samples), pair.correlation(Layer::Trend));
    if index.abs() > STRONG { Cell::of(Link::straight(a, b, pair)) } else { Cell::weak(index) }
}
