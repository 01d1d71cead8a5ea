//! What the rows of each mode have in common.

use super::ModeDescriptor;
use crate::analysis::workload::dimensions::{Clause, Dimension, OTHER, conditions_of, rows_of};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::voice::Voice;
use crate::analysis::workload::{DescriptorMethod, PaperOptions, scatter};
use crate::finding::words;
use crate::stats::ranking::descending;
use crate::table::{Condition, Meaning, Where};

/// Rows taken from each mode: enough for shares within a percent.
const SAMPLE_PER_MODE: f32 = 20_000.0;
/// A descriptor's share inside the mode exceeds that outside by this much.
const LEAST_GAP: f64 = 0.2;
/// A pair of conditions must beat each of them alone by this much.
const PAIR_GAIN: f64 = 0.1;
const MOST_DESCRIPTORS: usize = 4;
/// Pairs are made of this many of the best single conditions.
const PAIRED: usize = 10;
/// Numbers under such names count the requests in progress, and so rise because requests are slow.
const BACKLOGS: [&str; 6] = ["conn", "queue", "inflight", "in_flight", "concurren", "backlog"];

/// The descriptors of each mode, best first: by the paper's rule where its options are given.
pub fn describe(
    measure: &Measure,
    mode_of_row: &[u8],
    modes: usize,
    paper: Option<&PaperOptions>,
    voice: &Voice,
) -> Vec<Vec<ModeDescriptor>> {
    if modes < 2 && paper.is_none() {
        return vec![Vec::new(); modes];
    }
    let mut sizes = vec![0u32; modes];
    mode_of_row.iter().for_each(|&mode| sizes[mode as usize] += 1);
    let chances: Vec<f32> =
        sizes.iter().map(|&size| (SAMPLE_PER_MODE / size as f32).min(1.0)).collect();
    // The row's own scatter placed it within its clock step, so another is used here.
    let taken = (0..mode_of_row.len()).filter(|&row| {
        scatter(!row) < chances[mode_of_row[row] as usize] && measure.takes_part(row)
    });
    let rows: Vec<u32> = taken.map(|row| row as u32).collect();
    let table = measure.table.take(&rows);
    let mut dimensions = Dimension::all(&table, 2, |column| {
        column.name != measure.column.name && (paper.is_none() || column.text().is_some())
    });
    dimensions.retain(|dimension| {
        let name = dimension.name().to_lowercase();
        let is_symptom = voice.is_latency()
            && dimension.is_ranges()
            && BACKLOGS.iter().any(|word| name.contains(word));
        let is_one_time = dimension.meaning() == Meaning::Calendar && !dimension.recurs();
        paper.is_some() || !(is_symptom || is_one_time)
    });
    let labelled = rows.iter().map(|&row| {
        let mode = mode_of_row[row as usize] as usize;
        (mode, measure.table.weight(row as usize) / f64::from(chances[mode]))
    });
    let sample = Sample::new(dimensions, labelled.collect(), modes);
    let chosen = paper.map(|paper| sample.best_dimensions(paper));
    let of_mode = |mode: usize| {
        let found = match &chosen {
            Some(dimensions) => sample.commonest(mode, dimensions),
            None => sample.telling(mode, f64::from(sizes[mode]), voice),
        };
        let described = found.into_iter().map(|Cover { clauses, inside, outside }| {
            let conditions = conditions_of(&sample.dimensions, &clauses);
            let text = format!(
                "{} ({} of them, {} of the rest)",
                voice.conditions(&conditions),
                words::percent(inside),
                words::percent(outside)
            );
            ModeDescriptor { conditions: Where(conditions), inside, outside, text }
        });
        described.collect()
    };
    (0..modes).map(of_mode).collect()
}

/// The descriptors' conditions, one for each column.
pub fn best_conditions(descriptors: &[ModeDescriptor]) -> Option<Where> {
    let mut best: Vec<Condition> = Vec::new();
    for condition in descriptors.iter().flat_map(|descriptor| &descriptor.conditions.0) {
        if best.iter().all(|other| other.column != condition.column) {
            best.push(condition.clone());
        }
    }
    (!best.is_empty()).then_some(Where(best))
}

/// Of all the rows that a descriptor holds for, the share that lies in a mode with this `share` of rows.
pub fn precision(share: f64, inside: f64, outside: f64) -> f64 {
    share * inside / (share * inside + (1.0 - share) * outside).max(f64::MIN_POSITIVE)
}

#[derive(Clone)]
struct Cover {
    clauses: Vec<Clause>,
    inside: f64,
    outside: f64,
}

impl Cover {
    fn gap(&self) -> f64 {
        self.inside - self.outside
    }
}

struct Sample<'a> {
    dimensions: Vec<Dimension<'a>>,
    /// Each row's mode and weight.
    rows: Vec<(usize, f64)>,
    totals: Vec<f64>,
    /// The weight of each dimension's each index in each mode.
    weights: Vec<Vec<Vec<f64>>>,
}

impl<'a> Sample<'a> {
    fn new(dimensions: Vec<Dimension<'a>>, rows: Vec<(usize, f64)>, modes: usize) -> Self {
        let mut totals = vec![0.0; modes];
        rows.iter().for_each(|&(mode, weight)| totals[mode] += weight);
        let weights = crate::parallel::map(&dimensions, |dimension| {
            let mut weights = vec![vec![0.0; modes]; dimension.indices()];
            rows.iter()
                .enumerate()
                .for_each(|(row, &(mode, weight))| weights[dimension.index(row)][mode] += weight);
            weights
        });
        Self { dimensions, rows, totals, weights }
    }

    fn cover(&self, clauses: Vec<Clause>, by_mode: &[f64], mode: usize) -> Cover {
        let share =
            |part: f64, whole: f64| if whole > 1e-6 { (part / whole).clamp(0.0, 1.0) } else { 0.0 };
        let others = |by_mode: &[f64]| by_mode.iter().sum::<f64>() - by_mode[mode];
        Cover {
            clauses,
            inside: share(by_mode[mode], self.totals[mode]),
            outside: share(others(by_mode), others(&self.totals)),
        }
    }

    /// The dimension's value with the highest `merit` in the mode.
    fn best_value(
        &self,
        dimension: usize,
        mode: usize,
        merit: impl Fn(&Cover) -> f64,
    ) -> Option<Cover> {
        let weights = &self.weights[dimension];
        let merits = (OTHER + 1..weights.len())
            .filter(|&index| !self.dimensions[dimension].is_absent_part(index))
            .map(|index| (merit(&self.cover(Vec::new(), &weights[index], mode)), index));
        let (_, index) = merits.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.cover(vec![Clause::new(dimension, index)], &weights[index], mode))
    }

    /// The open-ended range of a numeric column that best sets the mode apart.
    fn best_range(&self, dimension: usize, mode: usize) -> Option<Cover> {
        let weights = &self.weights[dimension];
        let ranges = (2..weights.len()).flat_map(|cut| [1..cut, cut..weights.len()]);
        let covers = ranges.map(|range| {
            let by_mode: Vec<f64> = (0..self.totals.len())
                .map(|mode| weights[range.clone()].iter().map(|index| index[mode]).sum())
                .collect();
            self.cover(vec![Clause { dimension, indices: range.collect() }], &by_mode, mode)
        });
        covers.max_by(|a, b| a.gap().total_cmp(&b.gap()))
    }

    fn both(&self, a: &Cover, b: &Cover, mode: usize) -> Cover {
        let (clauses, mut by_mode) =
            ([a.clauses.clone(), b.clauses.clone()].concat(), vec![0.0; self.totals.len()]);
        for row in rows_of(&self.dimensions, &clauses, self.rows.len()) {
            by_mode[self.rows[row as usize].0] += self.rows[row as usize].1;
        }
        self.cover(clauses, &by_mode, mode)
    }

    /// Conditions that are far commoner inside the mode than outside it.
    fn telling(&self, mode: usize, seen: f64, voice: &Voice) -> Vec<Cover> {
        let dimension_of = |cover: &Cover| &self.dimensions[cover.clauses[0].dimension];
        let best = |(index, dimension): (usize, &Dimension)| match dimension.is_ranges() {
            true => self.best_range(index, mode),
            false => self.best_value(index, mode, Cover::gap),
        };
        let mut singles: Vec<Cover> = self.dimensions.iter().enumerate().filter_map(best).collect();
        // What was asked for and where explains more than what came back, a plain column more than a
        // derived one, and a value more if it is found nowhere else.
        let share = self.totals[mode] / self.totals.iter().sum::<f64>();
        let precision = |cover: &Cover| precision(share, cover.inside, cover.outside);
        let merit = |cover: &Cover| {
            let dimension = dimension_of(cover);
            let is_result = dimension.is_ranges() || dimension.meaning() == Meaning::Outcome;
            let preference = match voice.kinds.first() {
                Some(kind) if kind.name == dimension.name() => 0.02,
                _ if dimension.is_derived() => -0.03,
                // Of two columns that tell the same, such as a pool and its one server, the finer.
                _ => 1e-5 * dimension.width as f64,
            };
            let weight = 0.75 + 0.25 * precision(cover);
            cover.gap() * weight * if is_result { 0.8 } else { 1.0 } + preference
        };
        descending(&mut singles, merit);
        let source = |cover: &Cover| {
            dimension_of(cover)
                .column
                .map(|column| column.derived_from.as_ref().unwrap_or(&column.name))
        };
        let mut sources = Vec::new();
        singles.retain(|cover| {
            !sources.contains(&source(cover)) && {
                sources.push(source(cover));
                true
            }
        });
        singles.truncate(PAIRED);

        let least = LEAST_GAP.max(2.5 / seen.sqrt());
        let best_single = singles.iter().map(Cover::gap).fold(0.0, f64::max);
        let promising: Vec<&Cover> = singles
            .iter()
            .filter(|cover| cover.inside >= least.max(best_single + PAIR_GAIN))
            .collect();
        let pairs = promising
            .iter()
            .enumerate()
            .flat_map(|(at, a)| promising[at + 1..].iter().map(|b| self.both(a, b, mode)));
        let pair = pairs
            .filter(|pair| pair.gap() >= best_single + PAIR_GAIN)
            .filter(|pair| precision(pair) + PAIR_GAIN >= precision(&singles[0]))
            .max_by(|a, b| a.gap().total_cmp(&b.gap()));
        pair.into_iter()
            .chain(singles)
            .filter(|cover| cover.gap() >= least)
            .take(MOST_DESCRIPTORS)
            .collect()
    }

    /// The paper's descriptors: the commonest value of each chosen dimension.
    fn commonest(&self, mode: usize, dimensions: &[usize]) -> Vec<Cover> {
        dimensions
            .iter()
            .filter_map(|&dimension| self.best_value(dimension, mode, |cover| cover.inside))
            .collect()
    }

    /// The dimensions that describe all modes best (section II-B).
    fn best_dimensions(&self, paper: &PaperOptions) -> Vec<usize> {
        let merit = |dimension: usize| match paper.descriptors {
            DescriptorMethod::Score => (0..self.totals.len())
                .flat_map(|mode| self.commonest(mode, &[dimension]))
                .map(|cover| cover.inside)
                .sum(),
            DescriptorMethod::Cart => self.best_split(dimension),
        };
        let mut ranked: Vec<(f64, usize)> =
            (0..self.dimensions.len()).map(|dimension| (merit(dimension), dimension)).collect();
        descending(&mut ranked, |(merit, _)| *merit);
        ranked.into_iter().take(paper.dimensions).map(|(_, dimension)| dimension).collect()
    }

    /// The Gini purity after the best split of the dimension's values in two (Breiman and others 1984).
    /// Values are ordered by their share of each mode in turn, which is exact for two modes.
    fn best_split(&self, dimension: usize) -> f64 {
        let purity = |side: &[f64]| {
            side.iter().map(|weight| weight * weight).sum::<f64>()
                / side.iter().sum::<f64>().max(1e-6)
        };
        // A value with a handful of rows is pure by chance, which would make any column of ids the root.
        let least = 0.005 * self.totals.iter().sum::<f64>();
        let mut values: Vec<&Vec<f64>> = self.weights[dimension][OTHER + 1..]
            .iter()
            .filter(|value| value.iter().sum::<f64>() >= least)
            .collect();
        let mut best = 0.0;
        for mode in 0..self.totals.len() {
            let share = |value: &[f64]| value[mode] / value.iter().sum::<f64>();
            descending(&mut values, |value| share(value));
            let (mut left, mut right) = (vec![0.0; self.totals.len()], self.totals.clone());
            for value in &values {
                for ((left, right), weight) in left.iter_mut().zip(&mut right).zip(*value) {
                    (*left, *right) = (*left + weight, *right - weight);
                }
                best = f64::max(best, purity(&left) + purity(&right));
            }
        }
        best
    }
}
