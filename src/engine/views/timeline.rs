//! Everything on one time axis: traffic, errors, latency and the metrics that matter.

use super::plots::points;
use crate::chart::{Axis, Chart, Ink, Shape};
use crate::engine::findings::Told;
use crate::engine::{Answer, Engine};
use crate::finding::words;
use crate::report::figure::{Figure, Interaction};
use crate::table::traffic::{Buckets, ERROR_RATE};
use crate::table::{Grid, Series, Table};

const TRAFFIC_POINTS: usize = 180;
const LOW: f64 = 80.0;
/// How many metrics fill the first screen, beside a log and without one.
const METRICS_BESIDE_A_LOG: usize = 2;
const METRICS_ALONE: usize = 5;
/// A chart this many times longer than the first keeps its own axis, or the first would be a sliver.
const MOST_SQUEEZE: f64 = 12.0;

impl Engine {
    /// With `told`, the metrics are those that the findings and groups name; before that, the first ones.
    pub(super) fn timeline(&self, told: Option<&[Told]>) -> Vec<Figure> {
        let of_first_finding = told.and_then(|told| told.first()?.log.as_ref());
        let log = of_first_finding.or(self.selection.data.request_logs().next());
        let traffic = log.and_then(|log| {
            self.selection
                .traffic_figures
                .get(&log.label, || Answer::Ok(self.traffic_figures(&log.table)))
                .ok()
        });
        let mut figures = traffic.map_or(Vec::new(), |figures| figures.to_vec());
        if let Some((first, log)) =
            figures.first_mut().zip(log).filter(|_| self.selection.data.request_logs().count() > 1)
        {
            first.title = format!("{} in {}", first.title, log.label);
        }
        let most = if figures.is_empty() { METRICS_ALONE } else { METRICS_BESIDE_A_LOG };
        let metrics =
            self.main_metrics(told).into_iter().take(most).map(|(grid, series, title)| {
                let chart = self.series_chart(grid, &[series], 0..grid.samples(), 1);
                Figure::new(
                    "timeline",
                    title,
                    if most == METRICS_ALONE { 88.0 } else { LOW },
                    chart,
                )
                .on(Interaction::Brush)
            });
        figures.extend(metrics);
        share_time_axis(&mut figures);
        figures
    }

    fn traffic_figures(&self, table: &Table) -> Vec<Figure> {
        let buckets = Buckets::covering(table, TRAFFIC_POINTS);
        let rates = buckets.rates(table);
        let figure =
            |series: &Series| {
                let (title, ink) = if series.name == ERROR_RATE {
                    ("Share that failed", Ink::TROUBLE)
                } else {
                    ("Requests", Ink::MAIN)
                };
                let edges = buckets.edges();
                let shape = match series.name == ERROR_RATE {
                    true => Shape::Bars { edges, heights: series.values.clone() },
                    false => Shape::line(
                        points(&rates, &series.values)
                            .map(|(x, y)| (x + (edges[1] - edges[0]) / 2.0, y)),
                    ),
                };
                let chart: Chart = self
                    .bucket_chart(table, &buckets, Axis::linear(&series.unit))
                    .with(&series.name, ink, shape);
                Figure::new("timeline", title, LOW, chart).on(Interaction::Brush)
            };
        let heatmap = if self.selection.data.grids.is_empty() { 280.0 } else { 140.0 };
        let eventful =
            rates.series.iter().filter(|series| series.values.iter().any(|&value| value > 0.0));
        eventful
            .map(figure)
            .chain(table.duration_column().and_then(|column| self.heatmap(table, column, heatmap)))
            .collect()
    }

    /// Each with its title, the most telling first.
    fn main_metrics(&self, told: Option<&[Told]>) -> Vec<(&Grid, &Series, String)> {
        let grids = &self.selection.data.grids;
        let mut named: Vec<(&str, String)> = Vec::new();
        if let Some(told) = told {
            let news = told
                .iter()
                .filter(|told| told.is_news())
                .filter_map(|told| told.series().first().copied());
            named.extend(news.take(METRICS_BESIDE_A_LOG).map(|name| (name, name.into())));
            for panel in self.selection.panels().iter().filter(|panel| panel.metrics > 0) {
                let overview = panel.overview(self.clock());
                let leaders = overview.groups.iter().filter_map(|group| {
                    Some((
                        group.members.iter().find(|name| !panel.is_from_a_log(name))?,
                        group.members.len() - 1,
                    ))
                });
                named.extend(leaders.map(|(name, others)| {
                    (
                        name.as_str(),
                        format!(
                            "{} (moves with {} more)",
                            words::shortened(name, 48),
                            words::count(others as f64)
                        ),
                    )
                }));
                let loners = overview
                    .order
                    .iter()
                    .map(|&position| &panel.grid.series[position].name)
                    .filter(|name| {
                        overview.groups.iter().all(|group| !group.members.contains(name))
                    });
                let is_original =
                    |name: &&String| overview.twins.iter().all(|twin| twin.name != **name);
                named.extend(
                    loners
                        .filter(is_original)
                        .take(METRICS_ALONE)
                        .map(|name| (name.as_str(), name.clone())),
                );
            }
        }
        if named.is_empty() {
            named.extend(
                grids
                    .iter()
                    .flat_map(|grid| grid.series.iter().take(METRICS_ALONE))
                    .map(|series| (series.name.as_str(), series.name.clone())),
            );
        }
        let mut chosen: Vec<(&Grid, &Series, String)> = Vec::new();
        for (name, title) in named {
            let found =
                grids.iter().find_map(|grid| Some((&**grid, &grid.series[grid.position(name)?])));
            chosen.extend(
                found
                    .filter(|_| chosen.iter().all(|known| known.1.name != name))
                    .map(|(grid, series)| (grid, series, title)),
            );
        }
        chosen
    }
}

/// Gives the charts that overlap the first one the same span, so that a time is at one place in all.
fn share_time_axis(figures: &mut [Figure]) {
    let Some((scale, first)) = figures
        .first()
        .and_then(|figure| Some((figure.chart.x.scale.clone(), figure.chart.x.range?)))
    else {
        return;
    };
    let overlaps = |axis: &Axis| {
        axis.scale == scale && axis.range.is_some_and(|(from, to)| from < first.1 && to > first.0)
    };
    let mut charts: Vec<&mut Chart> = figures
        .iter_mut()
        .map(|figure| &mut figure.chart)
        .filter(|chart| overlaps(&chart.x))
        .collect();
    let dwarfs = |chart: &mut &mut Chart| {
        chart.x.range.is_some_and(|(from, to)| to - from > MOST_SQUEEZE * (first.1 - first.0))
    };
    for chart in charts.extract_if(.., dwarfs) {
        chart.add("the time above", Ink::Muted, Shape::Mark { x: first.0.midpoint(first.1) });
    }
    let whole =
        charts.iter().filter_map(|chart| chart.x.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    charts.into_iter().for_each(|chart| chart.x.range = whole);
}
