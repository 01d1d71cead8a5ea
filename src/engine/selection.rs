//! The loaded data, narrowed to what the operator is looking at.

use super::clocks::ClockDoubt;
use super::findings::Told;
use super::loaded::Loaded;
use super::memo::Memo;
use super::sources::{Log, Panel};
use super::views::Listing;
use super::{Answer, Unanswerable};
use crate::finding::words;
use crate::report::figure::Figure;
use crate::report::place::RowQuery;
use crate::table::traffic::Buckets;
use crate::table::{Clock, Column, Grid, Scope, Series, Table};
use jiff::tz::TimeZone;
use std::sync::{Arc, OnceLock};

/// A day of a log in two-minute steps.
const MOST_LOG_SAMPLES: usize = 720;
/// A log joins the metrics' grid where it covers this many of its samples.
const FEWEST_SHARED_SAMPLES: i64 = 12;

/// What is on show, and what has been worked out about it.
#[derive(Default)]
pub struct Selection {
    pub scope: Scope,
    pub clock: Clock,
    pub data: Loaded,
    pub listing: Memo<RowQuery, Listing, 1>,
    pub traffic_figures: Memo<String, Vec<Figure>, 2>,
    pub findings: OnceLock<Vec<Told>>,
    pub clock_doubt: OnceLock<Option<ClockDoubt>>,
    panels: OnceLock<Vec<Panel>>,
    series_logs: Memo<String, Log, 2>,
}

impl Selection {
    pub fn new(data: Loaded, scope: Scope, zone: TimeZone) -> Self {
        Self { scope, clock: Clock::new(zone, data.span()), data, ..Self::default() }
    }

    /// Puts other tables in place of the logs' own, and keeps what was worked out about those.
    pub fn with_tables(mut self, table: impl Fn(usize) -> Arc<Table>) -> Self {
        self.listing = Memo::default();
        let (logs, mut findings) = (&mut self.data.logs, self.findings.get_mut());
        // A log can be changed only while its findings do not hold it.
        let held = findings.iter_mut().flat_map(|all| all.iter_mut()).map(|told| {
            let own = told.log.take()?;
            logs.iter().position(|log| Arc::ptr_eq(log, &own))
        });
        let held: Vec<Option<usize>> = held.collect();
        for (index, log) in logs.iter_mut().enumerate() {
            if let Some(log) = Arc::get_mut(log) {
                log.table = table(index);
            }
        }
        for (told, index) in findings.into_iter().flatten().zip(held) {
            told.log = index.map(|index| logs[index].clone());
        }
        self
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
