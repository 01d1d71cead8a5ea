//! A finding with its small chart, and the ways to its evidence.

use super::correlation::pair_place;
use super::incident::incident_place;
use super::modes::histogram;
use super::plots::{Sides, mark_episode};
use super::subsets::{Item, rows_of};
use crate::analysis::forecast::{ForecastOptions, forecast};
use crate::analysis::workload::WorkloadOptions;
use crate::chart::{Chart, Shape};
use crate::engine::Engine;
use crate::engine::findings::Told;
use crate::engine::sources::SAMPLE_ROWS;
use crate::finding::{Finding, Kind, Subject, words};
use crate::report::figure::{Figure, Interaction};
use crate::report::page::{Block, Card, Link};
use crate::report::place::{ForecastPlace, Place, RowQuery, WorkloadPlace};
use crate::report::sheet::Cell;

const HEIGHT: f64 = 76.0;
/// A longer series is averaged down to this, or its noise would hide the other one.
const POINTS: usize = 150;
const SERIES_DRAWN: usize = 2;
/// A kind with this share of a large log has enough rows in its sample to be drawn from that.
const SAMPLED_SHARE: f64 = 0.005;

impl Engine {
    /// The rows of a log that a finding is about, slowest first.
    pub(in crate::engine) fn rows_behind(&self, told: &Told) -> Option<RowQuery> {
        let log = told.log.as_ref()?;
        let found = log.subsets(&WorkloadOptions::default(), self.clock()).ok()?;
        let all = RowQuery {
            source: Some(log.label.clone()),
            highest: log.table.duration.clone(),
            ..RowQuery::default()
        };
        let mut query = Item::of(&found, told.item?)?.rows(&found, all);
        query
            .conditions
            .extend(log.table.failure.clone().filter(|_| told.finding.kind == Kind::Failures));
        Some(query)
    }

    fn links(&self, told: &Told) -> Vec<Link> {
        if told.log.as_ref().is_some_and(|log| log.is_sample) {
            return Vec::new();
        }
        let (workload, series) = (
            WorkloadPlace {
                source: told.log.as_ref().map(|log| log.label.clone()),
                item: told.item,
                ..WorkloadPlace::default()
            },
            told.series(),
        );
        let evidence = match &told.finding.subject {
            _ if told.finding.kind == Kind::Incident => incident_place(&told.finding.text),
            Subject::Rows { .. } => Place::Subsets(workload),
            Subject::Modes => Place::Modes(workload),
            Subject::Forecast { series, .. } => Place::Forecast(ForecastPlace {
                series: Some(series.clone()),
                ..ForecastPlace::default()
            }),
            Subject::Pair { .. } | Subject::Series { .. } => {
                pair_place(series.first().unwrap_or(&""), series.get(1).copied())
            }
        };
        let samples = || {
            // A series that was counted from a log leads to the requests.
            let is_a_metric = |name: &str| {
                self.selection.panel(Some(name)).is_ok_and(|panel| !panel.is_from_a_log(name))
            };
            let lists_samples =
                told.log.is_none() && series.first().is_some_and(|name| is_a_metric(name));
            let series = series.iter().filter(|_| lists_samples).map(|&name| name.into()).collect();
            let all = RowQuery {
                series,
                source: told.log.as_ref().map(|log| log.label.clone()),
                ..RowQuery::default()
            };
            if told.log.is_some() {
                all
            } else {
                rows_of(&[], told.finding.start, told.finding.end, all)
            }
        };
        vec![
            Link::to("Evidence", evidence),
            Link::to("Rows", Place::Rows(self.rows_behind(told).unwrap_or_else(samples))),
        ]
    }

    pub(super) fn card(&self, told: &Told) -> Block {
        let values = match (&told.finding.subject, &told.log) {
            (Subject::Rows { conditions }, Some(log)) => Cell::values(conditions, &log.table),
            _ => Vec::new(),
        };
        let figure = self.small_chart(told).map(|(title, chart)| {
            let mut figure = Figure::new("finding", title, HEIGHT, chart).on(Interaction::None);
            // The sentence says what a mark is, and so small a chart has no room to.
            let marks =
                figure.chart.layers.iter_mut().filter(|layer| {
                    !matches!(layer.shape, Shape::Line { .. } | Shape::Bars { .. })
                });
            marks.for_each(|layer| layer.name.clear());
            figure
                .chart
                .layers
                .iter_mut()
                .for_each(|layer| layer.name = words::shortened(&layer.name, 40));
            figure
        });
        let Finding { kind, text, why, .. } = told.finding.clone();
        Block::Card(Box::new(Card { kind, text, why, figure, links: self.links(told), values }))
    }

    fn small_chart(&self, told: &Told) -> Option<(String, Chart)> {
        let (finding, options) = (&told.finding, WorkloadOptions::default());
        match (&finding.subject, &told.log) {
            (Subject::Modes, Some(log)) => {
                let mut chart = histogram(&*log.modes(&options, self.clock()).ok()?)?;
                chart.layers.iter_mut().for_each(|layer| layer.name.clear());
                Some(("Share of requests by latency".into(), chart))
            }
            (Subject::Rows { .. }, Some(log)) => {
                let found = log.subsets(&options, self.clock()).ok()?;
                let item = Item::of(&found, told.item?)?;
                if finding.start.or(finding.end).is_some() || matches!(item, Item::Failing(_)) {
                    let (title, chart) = self.subset_over_time(&found, &log.table, item)?;
                    // Rows that had no similar ones at their time are set against those of other times.
                    let lines = chart
                        .layers
                        .iter()
                        .filter(|layer| matches!(layer.shape, Shape::Line { .. }));
                    if lines.count() > 1
                        || item.selection().own_past
                        || matches!(item, Item::Failing(_))
                    {
                        return Some((title, chart));
                    }
                }
                let is_common = matches!(item, Item::Slow(kind) if kind.inherent && kind.share >= SAMPLED_SHARE);
                let table = match is_common && log.table.rows > 4 * SAMPLE_ROWS {
                    true => log.sampled_durations(&found.kind_columns),
                    false => &log.table,
                };
                let sides: Sides = item.sides(&found, table, item.selection());
                Some((
                    "Share of requests by latency".into(),
                    sides.distribution(table.duration_column()?)?,
                ))
            }
            (Subject::Forecast { series, threshold, steps }, _) => {
                let grid = self.grid(Some(series)).ok()?;
                let position = grid.position(series)?;
                let ahead = forecast(
                    grid,
                    position,
                    &ForecastOptions { steps: *steps, threshold: *threshold, model: None },
                );
                Some((series.clone(), self.forecast_chart(grid, position, &ahead)))
            }
            _ if finding.kind == Kind::Incident => {
                let (grid, incident) = self.incident(&finding.text)?;
                let names = &incident.series[..incident.series.len().min(SERIES_DRAWN)];
                Some((names.join(" and "), self.incident_chart(grid, incident, names)))
            }
            _ => self.small_series_chart(told),
        }
    }

    fn small_series_chart(&self, told: &Told) -> Option<(String, Chart)> {
        let names = told.series();
        let grid = self.grid(names.first().copied()).ok()?;
        let series: Vec<_> = names
            .iter()
            .take(SERIES_DRAWN)
            .filter_map(|name| Some(&grid.series[grid.position(name)?]))
            .collect();
        let mut chart =
            self.series_chart(grid, &series, 0..grid.samples(), grid.samples().div_ceil(POINTS));
        mark_episode(&mut chart, told.finding.start, told.finding.end);
        Some((names[..series.len()].join(" and "), chart))
    }
}
