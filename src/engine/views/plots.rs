//! Charts that several views share.

use crate::chart::{Axis, AxisScale, Chart, Ink, Shape, extent, outline};
use crate::engine::Engine;
use crate::report::figure::{Figure, Interaction};
use crate::stats::moments::Moments;
use crate::table::traffic::Buckets;
use crate::table::{Bins, Column, Grid, RowSet, Series, Table, Timestamp, Unit};
use std::ops::Range;

const HEATMAP_COLUMNS: usize = 120;
const HEATMAP_ROWS: usize = 36;
const DISTRIBUTION_BINS: usize = 48;
/// A bucket's median means little with fewer rows than this.
const ROWS_PER_POINT: usize = 6;
const MOST_POINTS: usize = 144;
/// Rows within one part in this many of the log's time are shown close up.
const CLOSE_UP: i64 = 10;
/// Medians further apart than this are shown on a log scale.
const LOG_FROM_RATIO: f64 = 20.0;

/// Some rows, and the rows that they are set against.
pub struct Sides<'a> {
    pub table: &'a Table,
    pub these: RowSet,
    pub like: Option<RowSet>,
    pub names: [&'a str; 2],
}

impl Sides<'_> {
    /// The reference first, so that it lies beneath.
    fn layers(&self) -> impl Iterator<Item = (&str, Ink, &RowSet)> {
        let like = self.like.iter().map(|like| (self.names[1], Ink::Muted, like));
        like.chain([(self.names[0], Ink::TROUBLE, &self.these)])
    }

    /// Over the whole log, or closer where the rows would be a mere dot in it.
    fn buckets(&self) -> Buckets {
        let (table, these) = (self.table, self.these.list());
        let time = |row: Option<&u32>| table.time_at(*row? as usize);
        let close_up = time(these.first()).zip(time(these.last())).zip(table.span()).and_then(
            |((from, to), (first, last))| {
                let length = (to.0 - from.0).max(Timestamp::SECOND);
                (CLOSE_UP * length < last.0 - first.0).then(|| {
                    table.rows_between(
                        Some(Timestamp(from.0 - length)),
                        Some(Timestamp(to.0 + length)),
                    )
                })
            },
        );
        let fewest = if close_up.is_some() { 36 } else { 12 };
        Buckets::over(
            table,
            close_up.unwrap_or(0..table.rows),
            (these.len() / ROWS_PER_POINT).clamp(fewest, MOST_POINTS),
        )
    }

    pub fn distribution(&self, column: &Column) -> Option<Chart> {
        distribution(
            &self.layers().map(|(name, _, rows)| (name, self.table, rows)).collect::<Vec<_>>(),
            &column.name,
        )
    }
}

/// The share of each named set of rows in each bin: the first as bars, and another as an outline over them.
pub fn distribution(sets: &[(&str, &Table, &RowSet)], measure: &str) -> Option<Chart> {
    let columns: Vec<&Column> = sets
        .iter()
        .map(|set| set.1.column(measure).or(set.1.duration_column()))
        .collect::<Option<_>>()?;
    let values = sets.iter().zip(&columns).map(|(set, column)| set.1.measured(column));
    let values: Vec<_> = values.collect::<Option<_>>()?;
    let values: Vec<_> = values.iter().map(|values| &**values).collect();
    let bins = Bins::covering(&values, DISTRIBUTION_BINS)?;
    let mut chart = Chart::new(bins_axis(&bins, columns[0]), Axis::linear(&Unit::Percent));
    for (&(name, table, rows), values) in sets.iter().zip(values) {
        let totals = bins.totals(table, values, 0..table.rows, Some(rows));
        let all: f64 = totals.iter().sum();
        let heights = totals.iter().map(|total| 100.0 * total / all);
        let outline = |(edges, height): (&[f64], f64)| [(edges[0], height), (edges[1], height)];
        match chart.layers.is_empty() {
            true => chart.add(
                name,
                Ink::Pale(0),
                Shape::Bars { edges: bins.edges.clone(), heights: heights.collect() },
            ),
            false => chart.add(
                name,
                Ink::TROUBLE,
                Shape::line(bins.edges.windows(2).zip(heights).flat_map(outline)),
            ),
        }
    }
    Some(chart)
}

/// A log's duration has many names, such as `rt` and `Tt`, and one meaning.
pub fn measure_name<'a>(table: &Table, column: &'a str) -> &'a str {
    if table
        .duration_column()
        .is_some_and(|duration| duration.name == column && duration.unit.is_duration())
    {
        "latency"
    } else {
        column
    }
}

pub fn bins_axis(bins: &Bins, column: &Column) -> Axis {
    Axis::new(if bins.is_log() { AxisScale::Log } else { AxisScale::Linear }, &column.unit)
}

/// Where a sample lies on the x axis.
pub fn sample_x(grid: &Grid, sample: usize) -> f64 {
    grid.time_at(sample).map_or(sample as f64 + 1.0, |time| time.0 as f64)
}

pub fn points<'a>(grid: &'a Grid, values: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    values.iter().enumerate().map(|(sample, &value)| (sample_x(grid, sample), value))
}

pub fn middles(buckets: &Buckets, values: Vec<f64>) -> Vec<(f64, f64)> {
    buckets.edges().windows(2).map(|edges| (edges[0] + edges[1]) / 2.0).zip(values).collect()
}

/// Shades the time from `start` to `end`, or marks the start of what has not ended.
pub fn mark_episode(chart: &mut Chart, start: Option<Timestamp>, end: Option<Timestamp>) {
    let x = |time: Timestamp| time.0 as f64;
    match (start, end) {
        (Some(start), Some(end)) => {
            chart.add("", Ink::TROUBLE, Shape::Span { from: x(start), to: x(end) })
        }
        (Some(time), None) | (None, Some(time)) => chart.add(
            if start.is_some() { "began" } else { "ended" },
            Ink::Accent,
            Shape::Mark { x: x(time) },
        ),
        (None, None) => {}
    }
}

impl Engine {
    pub(super) fn time_axis(&self, timed: bool) -> Axis {
        let zone = self.selection.scope.zone_name().into();
        Axis::new(if timed { AxisScale::Time { zone } } else { AxisScale::Row }, &Unit::Plain)
    }

    pub(super) fn bucket_chart(&self, table: &Table, buckets: &Buckets, y: Axis) -> Chart {
        let edges = buckets.edges();
        Chart::new(
            self.time_axis(table.times.is_some()).between(edges[0], edges[edges.len() - 1]),
            y,
        )
    }

    pub(super) fn grid_chart(&self, grid: &Grid, unit: &Unit) -> Chart {
        let x = self
            .time_axis(grid.start.is_some())
            .between(sample_x(grid, 0), sample_x(grid, grid.samples().saturating_sub(1)));
        Chart::new(x, Axis::linear(unit))
    }

    /// Several series in one chart, each point the mean of `averaged` samples.
    /// Where their sizes or units differ, each is scaled to its own range.
    pub(super) fn series_chart(
        &self,
        grid: &Grid,
        series: &[&Series],
        samples: Range<usize>,
        averaged: usize,
    ) -> Chart {
        let averaged = averaged.max(1);
        let line = |series: &&Series| {
            let (values, x_at) = (&series.values[samples.clone()], |point| {
                sample_x(grid, samples.start + averaged / 2 + point * averaged)
            });
            let mean =
                |block: &[f64]| Moments::of(block.iter().copied()).mean().unwrap_or(f64::NAN);
            match averaged {
                1 => outline(values, x_at),
                _ => outline(&values.chunks(averaged).map(mean).collect::<Vec<_>>(), x_at),
            }
        };
        let (xs, lines): (Vec<_>, Vec<_>) = series.iter().map(line).unzip();
        let span = |lines: &[Vec<f64>]| extent(lines.iter().flatten().copied()).unwrap_or_default();
        let (low, high) = span(&lines);
        let fits = |(one, line): (&&Series, &Vec<f64>)| {
            let own = span(std::slice::from_ref(line));
            one.unit == series[0].unit && 4.0 * (own.1 - own.0) >= high - low
        };
        let shared = series.len() == 1 || series.iter().zip(&lines).all(fits);
        let mut chart =
            self.grid_chart(grid, series.first().map_or(&Unit::Plain, |series| &series.unit));
        if !shared {
            chart.y.scale = AxisScale::Relative;
        }
        chart.x.range =
            Some((sample_x(grid, samples.start), sample_x(grid, samples.end.saturating_sub(1))));
        for (index, (x, mut y)) in xs.into_iter().zip(lines).enumerate().rev() {
            let (low, high) = span(std::slice::from_ref(&y));
            if !shared {
                y.iter_mut().for_each(|y| *y = (*y - low) / (high - low));
            }
            chart.add(&series[index].name, Ink::Series(index), Shape::Line { x, y });
        }
        chart
    }

    /// How many rows had each value at each time.
    pub(super) fn heatmap(&self, table: &Table, column: &Column, height: f64) -> Option<Figure> {
        let values = &*table.measured(column)?;
        let (bins, buckets) =
            (Bins::covering(&[values], HEATMAP_ROWS)?, Buckets::covering(table, HEATMAP_COLUMNS));
        let counts = crate::parallel::map(buckets.rows(), |rows| {
            bins.totals(table, values, rows.clone(), None)
        });
        let cells = Shape::Cells {
            x_edges: buckets.edges(),
            y_edges: bins.edges.clone(),
            values: counts.concat(),
            signed: false,
        };
        let is_latency = column.unit.is_duration() && table.duration.as_ref() == Some(&column.name);
        let (title, noun) =
            if is_latency { ("Latency", "request") } else { (column.name.as_str(), "row") };
        let chart = self.bucket_chart(table, &buckets, bins_axis(&bins, column)).with(
            noun,
            Ink::MAIN,
            cells,
        );
        let figure = Figure::new(
            "heatmap",
            format!("{title} (stronger colour, more {noun}s)"),
            height,
            chart,
        )
        .on(Interaction::Box);
        Some(Figure { measure: Some(column.name.clone()), ..figure })
    }

    /// A quantile of each side through time.
    pub(super) fn over_time(&self, sides: &Sides, column: &Column, share: f64) -> Option<Chart> {
        let (values, buckets) = (&*sides.table.measured(column)?, sides.buckets());
        let mut chart = self.bucket_chart(sides.table, &buckets, Axis::linear(&column.unit));
        let (mut low, mut high) = (f64::MAX, 0.0f64);
        for (name, ink, rows) in sides.layers() {
            let [levels] = buckets.quantiles(sides.table, values, Some(rows), [share]);
            levels.iter().for_each(|&level| (low, high) = (low.min(level), high.max(level)));
            if levels.iter().any(|level| !level.is_nan()) {
                chart.add(name, ink, Shape::line(middles(&buckets, levels)));
            }
        }
        if low > 0.0 && high > LOG_FROM_RATIO * low {
            chart.y.scale = AxisScale::Log;
        }
        Some(chart)
    }

    /// The percentage of each side's rows that are in `part`, through time.
    pub(super) fn share_over_time(&self, sides: &Sides, part: &RowSet) -> Chart {
        let buckets = sides.buckets();
        let mut chart = self.bucket_chart(sides.table, &buckets, Axis::linear(&Unit::Percent));
        for (name, ink, rows) in sides.layers() {
            chart.add(
                name,
                ink,
                Shape::line(middles(&buckets, buckets.percentages(sides.table, part, Some(rows)))),
            );
        }
        chart
    }
}
