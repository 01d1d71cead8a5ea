//! What happens to all rows at once: a slowdown of everything, and hours or days that are always higher.

use super::{Subset, causes};
use crate::analysis::workload::dimensions::{Clause, Dimension, OTHER, conditions_of};
use crate::analysis::workload::episode::Course;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::search::bursts::Residual;
use crate::analysis::workload::search::levels::{Levels, Shift};
use crate::analysis::workload::search::{
    Comparison, Effort, FEWEST_ROWS, Found, Space, Target, Timing, least_factor,
};
use crate::analysis::workload::spread_rows;
use crate::analysis::workload::tally::{Effect, Tally};
use crate::analysis::workload::voice::Voice;
use crate::finding::words;
use crate::stats::distributions::{normal_quantile, student_p_value};
use crate::stats::{moments::Moments, order::median};
use crate::table::{Meaning, RowSet};

/// Enough rows to see a minute's slowdown in a day.
const SAMPLE: usize = 100_000;
/// Load alone moves everything a little, so it takes more than a subset does to be reported.
const LEAST_FACTOR: f64 = 1.5;
const LEAST_STEADY_Z: f64 = 5.5;
/// In log units: no single row counts for more than this.
const CLIP: f64 = 2.0;
const MOST_EPISODES: usize = 3;
/// The chance of a false finding about a part of the calendar.
const ALPHA: f64 = 0.01;

/// A time whose rows are mostly `slowed` by a cause is that cause's, and not told again.
pub fn find(
    measure: &Measure,
    levels: &Levels,
    space: &Space,
    slowed: &RowSet,
    effort: Effort,
    voice: &Voice,
) -> Vec<Subset> {
    if space.timing != Timing::Any {
        return Vec::new();
    }
    let residual = levels.residuals();
    let sampled = spread_rows(measure.table.rows, SAMPLE)
        .filter_map(|row| Some((row, residual(row)?.clamp(-CLIP, CLIP))));
    let mut overall = Overall { measure, levels, space, sample: sampled.collect() };
    let mut subsets = Vec::new();
    for dimension in (0..space.dimensions.len())
        .filter(|&dimension| space.dimensions[dimension].meaning() == Meaning::Calendar)
    {
        for found in overall.cycle(dimension) {
            subsets.extend(causes::describe(measure, space, &found, effort, voice));
        }
    }
    for found in
        std::iter::from_fn(|| overall.next_episode(effort)).take(MOST_EPISODES).collect::<Vec<_>>()
    {
        if 2 * found.rows.iter().filter(|&&row| slowed.0[row as usize]).count() > found.rows.len() {
            continue;
        }
        let mut subset = causes::describe(measure, space, &found, effort, voice);
        if let Some((subset, clause)) = subset.as_mut().zip(coinciding(space, &found)) {
            subset.text += &format!(
                " That is also when most rows have {}.",
                voice.conditions(&conditions_of(&space.dimensions, &[clause.0]))
            );
            subset.why += &format!(
                " That value has {} of the rows then, and {} at other times.",
                words::percent(clause.1),
                words::percent(clause.2)
            );
        }
        subsets.extend(subset);
    }
    subsets
}

struct Overall<'a> {
    measure: &'a Measure<'a>,
    levels: &'a Levels<'a>,
    space: &'a Space<'a>,
    sample: Vec<Residual>,
}

impl Overall<'_> {
    /// The rows that are `inside`, against the sampled rows that are not.
    fn found(
        &self,
        clauses: Vec<Clause>,
        effect: Effect,
        z: f64,
        inside: impl Fn(usize) -> bool,
    ) -> Option<Found<Shift>> {
        let rows =
            (0..self.measure.table.rows).filter(|&row| inside(row) && self.measure.takes_part(row));
        let rows: Vec<u32> = rows.map(|row| row as u32).collect();
        let others: Vec<u32> = self
            .sample
            .iter()
            .filter(|(row, _)| !inside(*row))
            .map(|(row, _)| *row as u32)
            .collect();
        let mut comparison = self.levels.against(&rows, &[&others])?;
        comparison.like_rows *= (self.measure.table.rows as f64 / SAMPLE as f64).max(1.0);
        Some(Found {
            clauses,
            effect,
            rows,
            onset: None,
            end: None,
            own_past: false,
            z,
            comparison,
        })
    }

    /// The stretch of time that stands highest. Its rows then leave the sample.
    fn next_episode(&mut self, effort: Effort) -> Option<Found<Shift>> {
        let (table, sample) = (self.measure.table, &self.sample);
        let spread = Moments::of(sample.iter().map(|(_, residual)| *residual));
        let (mean, deviation) = (spread.mean()?, spread.variance()?.sqrt().max(1e-3));
        let tally = |&(row, residual): &Residual| {
            Tally { weight: 1.0, noise: 1.0, sum: (residual - mean) / deviation, extra: 0.0 }
                .weighted(table.weight(row))
        };
        let course = Course::new(sample.len(), |positions| {
            sample[positions].iter().map(tally).fold(Tally::default(), |sum, row| sum + row)
        });
        let episode =
            course.episode(Effect::Higher).filter(|episode| episode.z >= effort.limit() + 1.0)?;
        let onset = (episode.positions.start > 0).then(|| sample[episode.positions.start].0);
        let end =
            (episode.positions.end < sample.len()).then(|| sample[episode.positions.end - 1].0);
        let during = onset.unwrap_or(0)..=end.unwrap_or(usize::MAX);
        // A later episode that reaches across an earlier one is only that one's flanks.
        let is_whole = sample[episode.positions.clone()]
            .windows(2)
            .all(|pair| pair[1].0 - pair[0].0 <= 1000.max(4 * table.rows / SAMPLE));
        let found = self
            .found(Vec::new(), Effect::Higher, episode.z, |row| during.contains(&row))
            .filter(|_| is_whole || sample.len() < 1000)?;
        let factor = found.comparison.factor(Effect::Higher);
        // A metric wanders far by itself, so no size alone makes an episode of it.
        let is_steady =
            episode.is_steady(LEAST_STEADY_Z, if table.holds_requests() { factor } else { 1.0 });
        self.sample.drain(episode.positions);
        let is_clear = is_steady && factor >= LEAST_FACTOR && found.rows.len() >= FEWEST_ROWS;
        (is_clear && self.levels.outlasts_bursts(&found, &[])).then_some(Found {
            onset,
            end,
            own_past: true,
            ..found
        })
    }

    /// The values of a part of the calendar that are high, and those that are low, every time they come round.
    fn cycle(&mut self, dimension: usize) -> Vec<Found<Shift>> {
        let values = self.space.dimensions[dimension];
        let visits = self.visits(values);
        let mut usual: Vec<f64> =
            visits.iter().map(|visits| median(&mut visits.clone()).unwrap_or(f64::NAN)).collect();
        let Some(middle) = median(&mut crate::stats::order::present(usual.iter().copied())) else {
            return Vec::new();
        };
        usual.iter_mut().for_each(|level| *level -= middle);
        let found = [(Effect::Higher, 1.0), (Effect::Lower, -1.0)].into_iter().filter_map(
            |(effect, sign)| {
                let indices: Vec<usize> = (OTHER + 1..usual.len())
                    .filter(|&index| sign * usual[index] >= least_factor(effect).ln())
                    .collect();
                let passes = values.passing(&indices);
                let z = self.steadiness(|row| passes[values.index(row)], sign, values.width)?;
                self.found(vec![Clause { dimension, indices }], effect, z, |row| {
                    passes[values.index(row)]
                })
            },
        );
        let found: Vec<_> = found
            .filter(|found| found.comparison.factor(found.effect) >= least_factor(found.effect))
            .collect();
        if !found.is_empty() {
            self.sample.iter_mut().for_each(|(row, residual)| {
                *residual -=
                    Some(usual[values.index(*row)]).filter(|level| !level.is_nan()).unwrap_or(0.0)
            });
        }
        found
    }

    /// The mean residual of each unbroken run of sampled rows with one key.
    fn runs<K: PartialEq>(&self, key: impl Fn(usize) -> K) -> Vec<(K, f64)> {
        let runs = self.sample.chunk_by(|a, b| key(a.0) == key(b.0)).filter_map(|run| {
            let mut moments = Moments::default();
            run.iter()
                .for_each(|&(row, residual)| moments.add(residual, self.measure.table.weight(row)));
            Some((key(run[0].0), moments.mean()?))
        });
        runs.collect()
    }

    fn visits(&self, values: &Dimension) -> Vec<Vec<f64>> {
        let mut visits = vec![Vec::new(); values.indices()];
        self.runs(|row| values.index(row))
            .into_iter()
            .for_each(|(index, mean)| visits[index].push(mean));
        visits
    }

    /// The z of the steps into the chosen times, if they are steady. Each visit is one observation, so
    /// rows that move together do not add up to evidence.
    fn steadiness(&self, inside: impl Fn(usize) -> bool, sign: f64, values: usize) -> Option<f64> {
        let runs = self.runs(inside);
        let steps = (0..runs.len()).filter(|&run| runs[run].0).filter_map(|run| {
            let beside = [run.checked_sub(1), Some(run + 1)]
                .into_iter()
                .filter_map(|other| Some(runs.get(other?)?.1));
            Some(sign * (runs[run].1 - Moments::of(beside).mean()?))
        });
        let steps = Moments::of(steps);
        let t = steps.mean()? / (steps.variance()? / steps.count).sqrt().max(1e-6);
        let p = student_p_value(t, steps.count - 1.0);
        (t > 0.0 && steps.count >= 3.0 && p * values as f64 <= ALPHA)
            .then(|| -normal_quantile((p / 2.0).max(1e-300)))
    }
}

/// A value that nearly all rows have during an episode and few at other times, such as a new version,
/// with both shares.
fn coinciding(space: &Space, found: &Found<Shift>) -> Option<(Clause, f64, f64)> {
    let during = found.onset.unwrap_or(0)..=found.end.unwrap_or(usize::MAX);
    let plain = |dimension: &usize| {
        let values = space.dimensions[*dimension];
        values.column.is_some()
            && !values.is_ranges()
            && ![Meaning::Calendar, Meaning::Outcome].contains(&values.meaning())
    };
    let shares = (0..space.dimensions.len()).filter(plain).flat_map(|dimension| {
        let mut counts = [(); 2].map(|()| vec![0.0; space.dimensions[dimension].width]);
        for row in spread_rows(space.table.rows, SAMPLE) {
            counts[usize::from(during.contains(&row))]
                [space.dimensions[dimension].narrow[row] as usize] += space.table.weight(row);
        }
        let totals = [0, 1].map(|side| counts[side].iter().sum::<f64>());
        (OTHER + 1..counts[0].len()).map(move |index| {
            (
                Clause::new(dimension, index),
                counts[1][index] / totals[1],
                counts[0][index] / totals[0],
            )
        })
    });
    shares
        .filter(|(_, then, otherwise)| *then >= 0.7 && *otherwise <= 0.2)
        .max_by(|a, b| (a.1 - a.2).total_cmp(&(b.1 - b.2)))
}
