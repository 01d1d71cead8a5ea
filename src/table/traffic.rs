//! A log as series: how many requests came, how many failed and how long they took.

use super::scan::{count_true, rows_where};
use super::{Chunked, Grid, RowSet, Series, Table, Timestamp, Unit, round_step};
use crate::parallel;
use crate::stats::order::quantiles;
use std::ops::Range;
use wide::bytemuck::cast_slice;

pub const REQUEST_RATE: &str = "request rate";
pub const ERROR_RATE: &str = "error rate";
pub const MEDIAN_LATENCY: &str = "median latency";
pub const P95_LATENCY: &str = "p95 latency";

/// Fewer rows than this in a bucket make its p95 mostly noise.
const ROWS_PER_BUCKET: usize = 20;
/// A small log still gets enough buckets to show a shape.
const FEWEST_BUCKETS: usize = 48;

/// Equal stretches of a table's time, or of its rows where it has no times.
#[derive(Clone, Debug)]
pub struct Buckets {
    /// Milliseconds since 1970, or a row's number.
    start: i64,
    step: i64,
    rows: Vec<Range<usize>>,
}

impl Buckets {
    /// At most about `most` buckets of a round length.
    pub fn covering(table: &Table, most: usize) -> Self {
        Self::over(table, 0..table.rows, most)
    }

    /// The same, over some of the rows.
    pub fn over(table: &Table, rows: Range<usize>, most: usize) -> Self {
        let wanted = (rows.len() / ROWS_PER_BUCKET).clamp(FEWEST_BUCKETS.min(most), most);
        let edges = rows.clone().next().zip(rows.clone().next_back());
        let Some((first, last)) =
            edges.and_then(|(first, last)| table.time_at(first).zip(table.time_at(last)))
        else {
            let step = rows.len().div_ceil(wanted).max(1);
            let parts = rows.clone().step_by(step).map(|first| first..(first + step).min(rows.end));
            return Self { start: rows.start as i64 + 1, step: step as i64, rows: parts.collect() };
        };
        // Buckets shorter than the log's clock would alternate between full and empty.
        let times = || table.times.iter().flat_map(|times| times.iter().take(10_000));
        let tick = [Timestamp::DAY, Timestamp::HOUR, Timestamp::MINUTE, Timestamp::SECOND]
            .into_iter()
            .find(|tick| times().all(|time| time.0 % tick == 0));
        let step =
            round_step(((last.0 - first.0) as f64 / wanted as f64).max(tick.unwrap_or(1) as f64));
        let start = first.0 - first.0.rem_euclid(step);
        Self::on(table, Timestamp(start), step, ((last.0 - start) / step) as usize + 1)
    }

    /// One bucket for each sample of the grid.
    pub fn of_grid(table: &Table, grid: &Grid) -> Self {
        Self::on(table, grid.start.unwrap_or_default(), grid.step, grid.samples())
    }

    pub fn on(table: &Table, start: Timestamp, step: i64, count: usize) -> Self {
        let edge = |bucket: usize| Some(Timestamp(start.0 + bucket as i64 * step));
        let rows = (0..count).map(|bucket| table.rows_between(edge(bucket), edge(bucket + 1)));
        Self { start: start.0, step, rows: rows.collect() }
    }

    pub fn rows(&self) -> &[Range<usize>] {
        &self.rows
    }

    /// One more than there are buckets.
    pub fn edges(&self) -> Vec<f64> {
        (0..=self.rows.len())
            .map(|bucket| (self.start + bucket as i64 * self.step) as f64)
            .collect()
    }

    /// The weight of each bucket's rows, or of those that are in `only`.
    pub fn totals(&self, table: &Table, only: Option<&RowSet>) -> Vec<f64> {
        let total = |rows: &Range<usize>| match (only, &table.weights) {
            (None, None) => rows.len() as f64,
            (Some(only), None) => count_true(&only.0[rows.clone()]) as f64,
            (_, Some(weights)) => rows
                .clone()
                .filter(|&row| only.is_none_or(|only| only.0[row]))
                .map(|row| weights.get(row))
                .sum(),
        };
        self.rows.iter().map(total).collect()
    }

    /// The percentage of each bucket's rows, or of those in `only`, that are in `part`.
    pub fn percentages(&self, table: &Table, part: &RowSet, only: Option<&RowSet>) -> Vec<f64> {
        let both =
            only.map(|only| RowSet(only.0.iter().zip(&part.0).map(|(a, b)| a & b).collect()));
        let parts = self.totals(table, Some(both.as_ref().unwrap_or(part)));
        parts
            .into_iter()
            .zip(self.totals(table, only))
            .map(|(part, all)| 100.0 * part / all)
            .collect()
    }

    /// For each of the rising `shares`, that quantile of every bucket's values.
    pub fn quantiles<const N: usize>(
        &self,
        table: &Table,
        values: &Chunked<f64>,
        only: Option<&RowSet>,
        shares: [f64; N],
    ) -> [Vec<f64>; N] {
        let found = parallel::map(&self.rows, |rows| {
            bucket_quantiles(table, values, rows.clone(), only, shares)
        });
        std::array::from_fn(|index| found.iter().map(|quantiles| quantiles[index]).collect())
    }

    /// Requests a second. A bucket that the log covers for most of its time is scaled up. One that it
    /// hardly covers is a gap, unless it holds a burst.
    pub fn request_rates(&self, table: &Table) -> Option<Vec<f64>> {
        let (first, last) = table.span()?;
        let last_tick = if last.0 % Timestamp::SECOND == 0 { Timestamp::SECOND } else { 1 };
        let (totals, step) = (self.totals(table, None), self.step as f64);
        let rate = |(bucket, edges): (usize, &[f64])| {
            let covered = edges[1].min((last.0 + last_tick) as f64) - edges[0].max(first.0 as f64);
            let beside = [bucket.wrapping_sub(1), bucket + 1]
                .map(|other| totals.get(other).copied().unwrap_or(0.0));
            match 1000.0 * totals[bucket] {
                total if covered >= 0.5 * step => total / covered,
                total if totals[bucket] > 0.75 * beside[0].max(beside[1]) => total / step,
                _ => f64::NAN,
            }
        };
        Some(self.edges().windows(2).enumerate().map(rate).collect())
    }

    /// The request rate and the error rate, as far as the table has them.
    pub fn rates(&self, table: &Table) -> Grid {
        let requests = self.request_rates(table);
        let errors = table.failed().map(|failed| {
            let mut shares = self.percentages(table, &failed, None);
            // One failure in a sliver of a bucket would look like an outage.
            for ((share, rate), rows) in
                shares.iter_mut().zip(requests.iter().flatten()).zip(&self.rows)
            {
                if rate.is_nan() && rows.len() < ROWS_PER_BUCKET {
                    *share = f64::NAN;
                }
            }
            series(ERROR_RATE, &Unit::Percent, shares)
        });
        let requests = requests.map(|rates| series(REQUEST_RATE, &Unit::Named("/s".into()), rates));
        let start = table.times.is_some().then_some(Timestamp(self.start));
        Grid { start, step: self.step, series: requests.into_iter().chain(errors).collect() }
    }

    /// The same, with the median and p95 latency.
    pub fn traffic(&self, table: &Table) -> Grid {
        let mut grid = self.rates(table);
        if let Some((column, values)) =
            table.duration_column().and_then(|column| Some((column, table.measured(column)?)))
        {
            let [median, p95] = self.quantiles(table, &values, None, [0.5, 0.95]);
            grid.series.extend([
                series(MEDIAN_LATENCY, &column.unit, median),
                series(P95_LATENCY, &column.unit, p95),
            ]);
        }
        grid
    }
}

fn series(name: &str, unit: &Unit, values: Vec<f64>) -> Series {
    Series { name: name.into(), unit: unit.clone(), values }
}

#[inline(never)]
fn bucket_quantiles<const N: usize>(
    table: &Table,
    values: &Chunked<f64>,
    rows: Range<usize>,
    only: Option<&RowSet>,
    shares: [f64; N],
) -> [f64; N] {
    let (mut kept, mut weights) = (Vec::with_capacity(rows.len()), Vec::new());
    for (first, values) in values.runs(rows) {
        let mut keep = |at: usize| {
            if !values[at].is_nan() {
                kept.push(values[at]);
                if let Some(all) = &table.weights {
                    weights.push(all.get(first + at));
                }
            }
        };
        match only.map(|only| cast_slice(&only.0[first..][..values.len()])) {
            Some(flags) => rows_where(&[(flags, 1)]).into_iter().for_each(|at| keep(at as usize)),
            None if table.weights.is_none() && !has_gaps(values) => kept.extend_from_slice(values),
            None => (0..values.len()).for_each(keep),
        }
    }
    quantiles(&mut kept, &weights, shares).map(|quantile| quantile.unwrap_or(f64::NAN))
}

/// Looks at every value, which is quicker than being ready to stop.
fn has_gaps(values: &[f64]) -> bool {
    values.iter().fold(false, |any, value| any | value.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Column, Condition, Meaning};

    #[test]
    fn a_burst_at_the_edge_is_kept_and_a_sliver_of_steady_traffic_is_a_gap() {
        let rates = |millis: Vec<i64>| {
            let table = Table {
                rows: millis.len(),
                times: Some(millis.into_iter().map(Timestamp).collect()),
                ..Table::default()
            };
            format!(
                "{:?}",
                Buckets::on(&table, Timestamp(0), 1000, 3).request_rates(&table).unwrap()
            )
        };
        assert_eq!(rates(vec![0, 2001, 2002, 2003]), "[1.0, 0.0, 3.0]");
        assert_eq!(rates((0..22).map(|tenth| 100 * tenth).collect()), "[10.0, 10.0, NaN]");
    }

    #[test]
    fn a_silent_stretch_has_no_requests_and_no_latency() {
        let seconds = [0, 0, 1, 1, 3, 3, 3, 3];
        let table = Table {
            rows: 8,
            times: Some(seconds.iter().map(|second| Timestamp(1000 * second)).collect()),
            columns: vec![
                Column::dimension(
                    "status",
                    Meaning::Outcome,
                    ["200", "500", "200", "200", "500", "200", "200", "200"].into_iter().collect(),
                ),
                Column::measure(
                    "ms",
                    Unit::Millis,
                    [1.0, 3.0, 5.0, f64::NAN, 1.0, 2.0, 3.0, 4.0].into_iter().collect(),
                ),
            ],
            duration: Some("ms".into()),
            failure: Some(Condition::is("status", "500")),
            weights: None,
        };
        let grid = Buckets::covering(&table, 100).traffic(&table);
        let shown = |name| format!("{:?}", grid.series[grid.position(name).unwrap()].values);
        assert_eq!(shown(REQUEST_RATE), "[2.0, 2.0, 0.0, 4.0]");
        assert_eq!(shown(ERROR_RATE), "[50.0, 0.0, NaN, 25.0]");
        assert_eq!(shown(MEDIAN_LATENCY), "[2.0, 5.0, NaN, 2.5]");
    }
}
