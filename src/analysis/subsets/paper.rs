//! The paper's algorithm ISD (section III-C): each subset against all other rows by Welch's t-test on
//! the raw values, built level by level under the size, goodness, p-prediction, beam and sampling heuristics.

use super::{Direction, Selection, Subset, SubsetClass, inherent};
use crate::analysis::workload::dimensions::{Clause, Dimension, OTHER, conditions_of, rows_of};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::voice::Voice;
use crate::analysis::workload::{Figures, PaperOptions};
use crate::finding::words;
use crate::parallel;
use crate::stats::ranking::{ascending, descending};
use crate::stats::{moments::Moments, welch::Welch};
use crate::table::Where;
use rand::{SeedableRng, seq::index};
use std::collections::{BTreeMap, BTreeSet};

/// The subsets that are listed in each direction.
const MOST_LISTED: usize = 50;

/// The subsets by t, and a sentence on the search.
pub fn subsets(
    measure: Option<&Measure>,
    options: &PaperOptions,
    voice: &Voice,
) -> (Vec<Subset>, String) {
    let Some(measure) = measure else {
        return (
            Vec::new(),
            "The paper's method needs a measure. Choose a numeric column, or requests per period."
                .into(),
        );
    };
    let table = measure.table;
    let dimensions =
        Dimension::all(table, options.min_size.max(2), |column| column.text().is_some());
    let all = Run::new(measure, &dimensions, options, None);
    let voting = options.samples > 0 && options.sample_rows < table.rows;
    let mut found: Vec<Tested> = if voting { all.voted() } else { all.interesting() };
    descending(&mut found, |subset| subset.test.t);
    let (count, high) = (found.len(), found.partition_point(|subset| subset.test.t > 0.0));
    found.drain(high.min(MOST_LISTED)..high.max(count.saturating_sub(MOST_LISTED)));

    let names: Vec<&str> = dimensions.iter().map(Dimension::name).collect();
    let mut searched = format!(
        "{} of {} or more rows, by up to {} of {}, differ from all other rows at p < {}, with no correction for the number tried.",
        words::counted(count as f64, "subset"),
        options.min_size,
        options.depth,
        if names.is_empty() { "no columns".into() } else { words::list(&names, 12) },
        options.significance,
    );
    if found.len() < count {
        searched += &format!(" Up to {MOST_LISTED} are listed in each direction.");
    }
    (parallel::map(found, |subset| all.describe(subset, voice)), searched)
}

/// Weighted moments, and the sum of squared weights, which tells how many rows they are worth.
#[derive(Clone, Copy, Default)]
struct Sums {
    moments: Moments,
    squared_weights: f64,
    seen: usize,
}

impl Sums {
    fn without(self, part: Self) -> Self {
        Self {
            moments: self.moments.without(part.moments),
            squared_weights: self.squared_weights - part.squared_weights,
            seen: self.seen - part.seen,
        }
    }

    fn against(self, other: Self) -> Option<Welch> {
        let worth = |sums: Self| (sums.moments, sums.moments.count.powi(2) / sums.squared_weights);
        Welch::between(worth(self), worth(other)).filter(|_| other.seen > 0)
    }
}

#[derive(Clone)]
struct Tested {
    clauses: Vec<Clause>,
    sums: Sums,
    test: Welch,
}

/// The search on all rows, or on a sample of them.
struct Run<'a> {
    measure: &'a Measure<'a>,
    dimensions: &'a [Dimension<'a>],
    options: &'a PaperOptions,
    sample: Option<Vec<u32>>,
    /// Values are taken about this, so that a large offset does not swallow their variance.
    origin: f64,
    total: Sums,
}

impl<'a> Run<'a> {
    fn new(
        measure: &'a Measure<'a>,
        dimensions: &'a [Dimension<'a>],
        options: &'a PaperOptions,
        sample: Option<Vec<u32>>,
    ) -> Self {
        let origin = measure.moments.mean().unwrap_or(0.0);
        let mut run = Self { measure, dimensions, options, sample, origin, total: Sums::default() };
        run.total = run.sums(&run.rows(&[]), 1, |_| 0)[0];
        run
    }

    fn rows(&self, clauses: &[Clause]) -> Vec<u32> {
        let Some(sample) = &self.sample else {
            return rows_of(self.dimensions, clauses, self.measure.table.rows);
        };
        let meets = |row: u32| {
            clauses.iter().all(|clause| {
                self.dimensions[clause.dimension].index(row as usize) == clause.indices[0]
            })
        };
        sample.iter().copied().filter(|&row| meets(row)).collect()
    }

    #[inline(never)]
    fn sums(&self, rows: &[u32], parts: usize, part_of: impl Fn(usize) -> usize) -> Vec<Sums> {
        let mut sums = vec![Sums::default(); parts];
        for row in rows.iter().map(|&row| row as usize).filter(|&row| self.measure.takes_part(row))
        {
            let (sums, weight) = (&mut sums[part_of(row)], self.measure.table.weight(row));
            sums.moments.add(self.measure.values.get(row) - self.origin, weight);
            sums.squared_weights += weight * weight;
            sums.seen += 1;
        }
        sums
    }

    /// `None` for a subset that the size heuristic drops.
    fn tested(&self, clauses: Vec<Clause>, sums: Sums) -> Option<Tested> {
        let test = sums
            .against(self.total.without(sums))
            .filter(|_| sums.seen >= self.options.min_size)?;
        Some(Tested { clauses, sums, test })
    }

    /// The children of `parent` that add one of the given values of each dimension.
    fn children(&self, parent: &[Clause], added: BTreeMap<usize, Vec<usize>>) -> Vec<Tested> {
        let rows = self.rows(parent);
        let of_dimension = parallel::map(added, |(dimension, indices)| {
            let values = &self.dimensions[dimension];
            let sums = self.sums(&rows, values.indices(), |row| values.index(row));
            let child = |index: usize| {
                self.tested([parent, &[Clause::new(dimension, index)]].concat(), sums[index])
            };
            indices.into_iter().filter_map(child).collect::<Vec<_>>()
        });
        of_dimension.concat()
    }

    /// The significant subsets. Low ones need a search of their own, with the sign turned.
    fn interesting(&self) -> Vec<Tested> {
        let every_value = self
            .dimensions
            .iter()
            .map(|values| (OTHER + 1..values.indices()).collect())
            .enumerate();
        let first = self.children(&[], every_value.collect());
        let mut found = Vec::new();
        for sign in [1.0, -1.0] {
            let mut level = first.clone();
            for depth in 1..=self.options.depth {
                found.extend(
                    level
                        .iter()
                        .filter(|subset| {
                            sign * subset.test.t > 0.0
                                && subset.test.p_value() < self.options.significance
                        })
                        .cloned(),
                );
                level = if depth < self.options.depth {
                    self.next_level(level, sign)
                } else {
                    Vec::new()
                };
            }
        }
        found
    }

    fn next_level(&self, mut level: Vec<Tested>, sign: f64) -> Vec<Tested> {
        // The goodness heuristic, then the beam.
        level.retain(|subset| {
            sign * subset.test.t > 0.0 || subset.test.p_value() >= self.options.goodness
        });
        descending(&mut level, |subset| sign * subset.test.t);
        level.truncate(self.options.beam);
        let mut built = BTreeSet::new();
        let joins = level.iter().enumerate().map(|(place, parent)| {
            let mut added = BTreeMap::<usize, Vec<usize>>::new();
            for other in &level[place + 1..] {
                let new: Vec<&Clause> = other
                    .clauses
                    .iter()
                    .filter(|clause| !parent.clauses.contains(clause))
                    .collect();
                let [new] = new[..] else { continue };
                // The p-prediction heuristic.
                let differ = || {
                    parent
                        .sums
                        .against(other.sums)
                        .is_some_and(|test| test.p_value() < self.options.prediction)
                };
                let mut child: Vec<&Clause> = parent.clauses.iter().chain([new]).collect();
                ascending(&mut child, |clause| clause.dimension as f64);
                if parent.clauses.iter().all(|clause| clause.dimension != new.dimension)
                    && !differ()
                    && built.insert(child)
                {
                    added.entry(new.dimension).or_default().push(new.indices[0]);
                }
            }
            (parent, added)
        });
        let joins: Vec<_> = joins.filter(|(_, added)| !added.is_empty()).collect();
        let mut children =
            parallel::map(joins, |(parent, added)| self.children(&parent.clauses, added)).concat();
        children
            .iter_mut()
            .for_each(|child| ascending(&mut child.clauses, |clause| clause.dimension as f64));
        children
    }

    /// The sampling heuristic: the subsets that most samples find, with their figures on all rows.
    fn voted(&self) -> Vec<Tested> {
        let mut votes = BTreeMap::<Vec<Clause>, usize>::new();
        for seed in 0..self.options.samples as u64 {
            let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut rows: Vec<u32> =
                index::sample(&mut random, self.measure.table.rows, self.options.sample_rows)
                    .iter()
                    .map(|row| row as u32)
                    .collect();
            rows.sort_unstable();
            for subset in
                Self::new(self.measure, self.dimensions, self.options, Some(rows)).interesting()
            {
                *votes.entry(subset.clauses).or_default() += 1;
            }
        }
        votes.retain(|_, votes| 2 * *votes > self.options.samples);
        let retested = parallel::map(votes.into_keys(), |clauses| {
            let sums = self.sums(&self.rows(&clauses), 1, |_| 0)[0];
            self.tested(clauses, sums)
                .filter(|subset| subset.test.p_value() < self.options.significance)
        });
        retested.into_iter().flatten().collect()
    }

    fn describe(&self, Tested { clauses, test, .. }: Tested, voice: &Voice) -> Subset {
        let (measure, rows) = (self.measure, self.rows(&clauses));
        let (figures, conditions) =
            (Figures::of(measure, &rows), conditions_of(self.dimensions, &clauses));
        let rest_mean = measure.mean_without(figures.rows, figures.total).unwrap_or(figures.mean);
        let mut rest = measure.histogram.clone();
        rest.add(&measure.histogram_of(&rows), -1.0);
        let (share, cost, p_value) = (
            measure.share_of_rows(figures.rows),
            figures.rows * (figures.mean - rest_mean),
            test.p_value(),
        );
        let (mean, others) = (voice.amount(figures.mean), voice.amount(rest_mean));
        Subset {
            class: SubsetClass::Paper,
            direction: if test.t > 0.0 { Direction::High } else { Direction::Low },
            inherent: conditions.iter().all(|condition| voice.is_kind(condition)),
            figures,
            share,
            rest_mean,
            like: inherent::like_figures(measure, &rest),
            factor: (rest_mean > 0.0).then(|| figures.mean / rest_mean),
            cost,
            cost_share: measure.share_of_total(cost),
            if_fixed: None,
            statistic: test.t,
            p_value,
            text: format!(
                "With {}, the mean {} is {mean} against {others} for the rest ({} of {}s).",
                voice.conditions(&conditions),
                voice.name(),
                words::percent(share),
                voice.noun()
            ),
            why: format!(
                "Welch's t = {} against all other rows, {}, uncorrected.",
                words::number(test.t),
                words::p_value(p_value)
            ),
            selection: Selection { conditions: Where(conditions), ..Selection::default() },
        }
    }
}
