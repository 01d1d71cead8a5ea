//! The loaded data, narrowed to what the operator is looking at.

use super::findings::Told;
use super::memo::Memo;
use super::sources::{Log, Panel};
use super::views::Listing;
use super::{Answer, Unanswerable};
use crate::finding::words;
use crate::report::figure::Figure;
use crate::report::place::RowQuery;
use crate::table::traffic::Buckets;
use crate::table::{Clock, Column, Grid, Scope, Series, Table, Timestamp};
use jiff::tz::TimeZone;
use std::sync::{Arc, OnceLock};

/// A day of a log in two-minute steps.
const MOST_LOG_SAMPLES: usize = 720;
/// A log joins the metrics' grid where it covers this many of its samples.
const FEWEST_SHARED_SAMPLES: i64 = 12;

/// Logs and metrics, the most telling of each first.
#[derive(Default)]
pub struct Loaded {
    pub logs: Vec<Arc<Log>>,
    pub grids: Vec<Arc<Grid>>,
}

impl Loaded {
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        let spans = self
            .logs
            .iter()
            .filter_map(|log| log.table.span())
            .chain(self.grids.iter().filter_map(|grid| grid.span()));
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn request_logs(&self) -> impl Iterator<Item = &Arc<Log>> {
        self.logs.iter().filter(|log| log.requests && log.table.rows > 0)
    }

    /// Copies no rows, once no selection shares them.
    pub fn set_calendar(&mut self, zone: &TimeZone) {
        let mut logs: Vec<Log> = self.logs.drain(..).map(|log| log.afresh()).collect();
        logs.iter_mut().for_each(|log| Arc::make_mut(&mut log.table).set_calendar(zone));
        self.logs = logs.into_iter().map(Arc::new).collect();
    }

    pub fn narrowed(&self, scope: &Scope) -> Self {
        let log = |log: &Arc<Log>| {
            Arc::new(
                scope
                    .filter
                    .rows(&log.table)
                    .map_or_else(|| log.afresh(), |rows| log.with(log.table.take(&rows.list()))),
            )
        };
        let grids =
            self.grids.iter().map(|grid| narrowed(grid, scope)).filter(|grid| grid.samples() > 0);
        Self { logs: self.logs.iter().map(log).collect(), grids: grids.collect() }
    }
}

/// What is on show, and what has been worked out about it.
#[derive(Default)]
pub struct Selection {
    pub scope: Scope,
    pub clock: Clock,
    pub data: Loaded,
    pub listing: Memo<RowQuery, Listing, 1>,
    pub traffic_figures: Memo<String, Vec<Figure>, 2>,
    pub findings: OnceLock<Vec<Told>>,
    panels: OnceLock<Vec<Panel>>,
    series_logs: Memo<String, Log, 2>,
}

impl Selection {
    pub fn new(data: Loaded, scope: Scope, zone: TimeZone) -> Self {
        Self { scope, clock: Clock::new(zone, data.span()), data, ..Self::default() }
    }

    /// The metrics' grids, joined by the series of the logs that overlap them, then the other logs' own.
    pub fn panels(&self) -> &[Panel] {
        self.panels.get_or_init(|| {
            let mut panels: Vec<Panel> = self
                .data
                .grids
                .iter()
                .map(|grid| Panel::new(grid.clone(), grid.series.len()))
                .collect();
            for (index, log) in self.data.request_logs().enumerate() {
                let table = &*log.table;
                let shared = panels
                    .iter()
                    .position(|panel| panel.metrics > 0 && overlap(&panel.grid, table));
                let mut own = match shared.map(|shared| &panels[shared].grid) {
                    Some(grid) => Buckets::of_grid(table, grid).traffic(table),
                    None if table.times.is_some() => {
                        Buckets::covering(table, MOST_LOG_SAMPLES).traffic(table)
                    }
                    None => by_row(log),
                };
                for series in &mut own.series {
                    if panels.iter().any(|panel| panel.grid.position(&series.name).is_some()) {
                        series.name = format!("{} (log {})", series.name, index + 1);
                    }
                }
                match shared {
                    Some(shared) => {
                        Arc::make_mut(&mut panels[shared].grid).series.extend(own.series)
                    }
                    None => panels.push(Panel::new(Arc::new(own), 0)),
                }
            }
            panels.retain(|panel| !panel.grid.series.is_empty());
            panels
        })
    }

    pub fn series_names(&self) -> impl Iterator<Item = &str> {
        self.panels().iter().flat_map(|panel| &panel.grid.series).map(|series| series.name.as_str())
    }

    pub fn panel(&self, series: Option<&str>) -> Answer<&Panel> {
        let holds = |panel: &&Panel| series.is_none_or(|name| panel.grid.position(name).is_some());
        self.panels()
            .iter()
            .find(holds)
            .ok_or_else(|| missing("series", series, self.series_names()))
    }

    /// A view goes on with the main panel where a filter has taken its series away.
    pub fn panel_or_main(&self, series: Option<&str>) -> Answer<&Panel> {
        self.panel(series).or_else(|_| self.panel(None))
    }

    /// The log with this label, or else the main one.
    pub fn log(&self, label: Option<&str>) -> Option<&Arc<Log>> {
        self.data
            .logs
            .iter()
            .find(|log| Some(log.label.as_str()) == label)
            .or(self.data.logs.first())
    }

    /// The rows that hold `measure`: those of a log, the labelled one first, or one series as a table.
    pub fn log_with(&self, label: Option<&str>, measure: Option<&str>) -> Answer<Arc<Log>> {
        let holds = |log: &&Arc<Log>| measure.is_none_or(|name| log.table.column(name).is_some());
        if let Some(log) = self.log(label).into_iter().chain(&self.data.logs).find(holds) {
            return Ok(log.clone());
        }
        let unknown = || missing("numeric column", measure, self.measure_names(label));
        let panel = self.panel(measure).map_err(|_| unknown())?;
        let telling = || panel.overview(&self.clock).telling_series(&panel.grid).unwrap_or(0);
        let series = &panel.grid.series
            [measure.and_then(|name| panel.grid.position(name)).unwrap_or_else(telling)];
        self.series_logs
            .get(&series.name, || Ok(Log::of_series(&panel.grid, &[series], &self.clock)))
    }

    /// The labelled log's numeric columns, and every metric.
    pub fn measure_names(&self, label: Option<&str>) -> impl Iterator<Item = &str> {
        let columns = self
            .log(label)
            .into_iter()
            .flat_map(|log| log.measures())
            .map(|column| column.name.as_str());
        columns.chain(
            self.data.grids.iter().flat_map(|grid| &grid.series).map(|series| series.name.as_str()),
        )
    }
}

fn missing<'a>(
    what: &str,
    name: Option<&str>,
    names: impl Iterator<Item = &'a str>,
) -> Unanswerable {
    let names: Vec<&str> = names.collect();
    Unanswerable(match name {
        Some(name) if !names.is_empty() => {
            format!("there is no {what} named {name}; choose from {}", words::list(&names, 20))
        }
        _ => format!("there is no {what} to analyse in these rows"),
    })
}

fn narrowed(grid: &Arc<Grid>, scope: &Scope) -> Arc<Grid> {
    let Some(start) = grid
        .start
        .filter(|_| scope.shift_hours != 0 || scope.filter.from.or(scope.filter.to).is_some())
    else {
        return grid.clone();
    };
    let shift = i64::from(scope.shift_hours) * Timestamp::HOUR;
    let unshifted = |time: Timestamp| Timestamp(time.0 - shift);
    let kept =
        grid.samples_between(scope.filter.from.map(unshifted), scope.filter.to.map(unshifted));
    let cut = |series: &Series| Series {
        name: series.name.clone(),
        unit: series.unit.clone(),
        values: series.values[kept.clone()].to_vec(),
    };
    let start = Some(Timestamp(start.0 + shift + kept.start as i64 * grid.step));
    Arc::new(Grid { start, step: grid.step, series: grid.series.iter().map(cut).collect() })
}

/// Whether the two share enough time to be set against each other.
pub fn overlap(grid: &Grid, table: &Table) -> bool {
    grid.span().zip(table.span()).is_some_and(|(a, b)| {
        (a.1.min(b.1).0 - a.0.max(b.0).0) / grid.step >= FEWEST_SHARED_SAMPLES
    })
}

/// Without times, a table's numeric columns are its series.
fn by_row(log: &Log) -> Grid {
    let series = |column: &Column| {
        Some(Series {
            name: column.name.clone(),
            unit: column.unit.clone(),
            values: column.numbers()?.iter().collect(),
        })
    };
    Grid { start: None, step: 1, series: log.measures().filter_map(series).collect() }
}
