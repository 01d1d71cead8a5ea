//! The loaded data, narrowed to what the operator is looking at.

use super::{Answer, Unanswerable};
use crate::finding::words;
use crate::table::traffic::Buckets;
use crate::table::{Clock, Column, Grid, Role, Scope, Series, Table, Timestamp, zone_named};
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

/// A day of a log in two-minute steps.
const MOST_LOG_SAMPLES: usize = 720;
/// A log joins the metrics' grid where it covers this many of its samples.
const FEWEST_SHARED_SAMPLES: i64 = 12;

#[derive(Default)]
pub(super) struct Loaded {
    /// Each with the index of its receipt, and whether its rows are requests.
    pub tables: Vec<(usize, bool, Arc<Table>)>,
    pub grids: Vec<Arc<Grid>>,
}

pub(super) struct Log {
    pub requests: bool,
    pub table: Arc<Table>,
}

/// Series that can be set against each other.
pub(super) struct Panel {
    pub grid: Arc<Grid>,
}

pub(super) struct Selection {
    pub scope: Scope,
    pub clock: Clock,
    /// The most telling first.
    pub logs: Vec<Log>,
    pub metrics: Vec<Arc<Grid>>,
    panels: OnceLock<Vec<Panel>>,
}

impl Selection {
    pub fn whole(loaded: &Loaded) -> Self {
        Self::new(loaded, Scope::default(), jiff::tz::TimeZone::UTC)
    }

    pub fn change(&mut self, loaded: &Loaded, scope: Scope) -> Answer<()> {
        if scope != self.scope {
            let name = scope.zone.as_deref().unwrap_or("UTC");
            let unknown = || {
                Unanswerable(format!(
                    "{name} is not a time zone; use a name like Europe/Berlin or an offset like +02:00"
                ))
            };
            let zone = zone_named(name).ok_or_else(unknown)?;
            // Letting go of the last selection first halves the peak of memory.
            self.logs.clear();
            *self = Self::new(loaded, scope, zone);
        }
        Ok(())
    }

    fn new(loaded: &Loaded, scope: Scope, zone: jiff::tz::TimeZone) -> Self {
        let mut tables: Vec<_> = loaded.tables.iter().collect();
        tables.sort_by_key(|(_, requests, table)| {
            Reverse((*requests, table.duration.is_some(), table.rows))
        });
        let log = |(_, requests, table): &(usize, bool, Arc<Table>)| Log {
            requests: *requests,
            table: scope
                .filter
                .rows(table)
                .map_or_else(|| table.clone(), |rows| Arc::new(table.take(&rows.list()))),
        };
        let logs: Vec<Log> = tables.into_iter().map(log).collect();
        let mut metrics: Vec<_> = loaded
            .grids
            .iter()
            .map(|grid| narrowed(grid, &scope))
            .filter(|grid| grid.samples() > 0)
            .collect();
        metrics.sort_by_key(|grid| Reverse(grid.samples() * grid.series.len()));
        let spans = logs
            .iter()
            .filter_map(|log| log.table.span())
            .chain(metrics.iter().filter_map(|grid| grid.span()));
        let clock = Clock::new(zone, spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
        Self { scope, clock, logs, metrics, panels: OnceLock::new() }
    }

    /// The metrics' grids, joined by the series of the logs that overlap them, then the other logs' own.
    pub fn panels(&self) -> &[Panel] {
        self.panels.get_or_init(|| {
            let mut grids = self.metrics.clone();
            for (index, Log { table, .. }) in
                self.logs.iter().filter(|log| log.requests && log.table.rows > 0).enumerate()
            {
                let shared = grids
                    .iter_mut()
                    .find(|grid| shared_samples(grid, table) >= FEWEST_SHARED_SAMPLES);
                let numbered = |series: Series| Series {
                    name: format!("{} (log {})", series.name, index + 1),
                    ..series
                };
                match shared.and_then(|grid| Some((grid.start?, Arc::make_mut(grid)))) {
                    Some((start, grid)) => {
                        for series in Buckets::on(table, start, grid.step, grid.samples())
                            .traffic(table)
                            .series
                        {
                            grid.series.push(if grid.position(&series.name).is_some() {
                                numbered(series)
                            } else {
                                series
                            });
                        }
                    }
                    None if table.times.is_some() => grids
                        .push(Arc::new(Buckets::covering(table, MOST_LOG_SAMPLES).traffic(table))),
                    None => grids.push(Arc::new(by_row(table))),
                }
            }
            grids
                .into_iter()
                .filter(|grid| !grid.series.is_empty())
                .map(|grid| Panel { grid })
                .collect()
        })
    }

    pub fn panel(&self, series: Option<&str>) -> Answer<&Panel> {
        let holds = |panel: &&Panel| series.is_none_or(|name| panel.grid.position(name).is_some());
        self.panels().iter().find(holds).ok_or_else(|| {
            let names = self
                .panels()
                .iter()
                .flat_map(|panel| &panel.grid.series)
                .map(|series| series.name.as_str());
            missing("series", series, &names.collect::<Vec<_>>())
        })
    }

    pub fn table(&self, measure: Option<&str>) -> Answer<Arc<Table>> {
        if let Some(log) =
            self.logs.iter().find(|log| measure.is_none_or(|name| log.table.column(name).is_some()))
        {
            return Ok(log.table.clone());
        }
        let mut all = self
            .metrics
            .iter()
            .flat_map(|grid| grid.series.iter().map(move |series| (grid, series)));
        let found = all.find(|(_, series)| measure.is_none_or(|name| series.name == name));
        let (grid, series) =
            found.ok_or_else(|| missing("numeric column", measure, &self.measures()))?;
        Ok(Arc::new(as_table(grid, series)))
    }

    /// Every column or series whose modes and subsets can be asked for.
    pub fn measures(&self) -> Vec<&str> {
        let columns = self
            .logs
            .iter()
            .flat_map(|log| &log.table.columns)
            .filter(|column| column.role == Role::Measure);
        let series = self.metrics.iter().flat_map(|grid| &grid.series);
        columns
            .map(|column| column.name.as_str())
            .chain(series.map(|series| series.name.as_str()))
            .collect()
    }
}

fn missing(what: &str, name: Option<&str>, names: &[&str]) -> Unanswerable {
    Unanswerable(match name {
        Some(name) if !names.is_empty() => {
            format!("there is no {what} named {name}; choose from {}", words::list(names, 20))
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
    let shifted = Timestamp(start.0 + i64::from(scope.shift_hours) * Timestamp::HOUR);
    let unshifted = |time: Timestamp| Timestamp(time.0 + start.0 - shifted.0);
    let kept =
        grid.samples_between(scope.filter.from.map(unshifted), scope.filter.to.map(unshifted));
    let cut = |series: &Series| Series {
        name: series.name.clone(),
        unit: series.unit.clone(),
        values: series.values[kept.clone()].to_vec(),
    };
    let start = Some(Timestamp(shifted.0 + kept.start as i64 * grid.step));
    Arc::new(Grid { start, step: grid.step, series: grid.series.iter().map(cut).collect() })
}

pub(super) fn shared_samples(grid: &Grid, table: &Table) -> i64 {
    grid.span().zip(table.span()).map_or(0, |(a, b)| (a.1.min(b.1).0 - a.0.max(b.0).0) / grid.step)
}

/// Without times, a table's numeric columns are its series.
fn by_row(table: &Table) -> Grid {
    let measures = table.columns.iter().filter(|column| column.role == Role::Measure);
    let series = |column: &Column| {
        Some(Series {
            name: column.name.clone(),
            unit: column.unit.clone(),
            values: column.numbers()?.iter().collect(),
        })
    };
    Grid { start: None, step: 1, series: measures.filter_map(series).collect() }
}

fn as_table(grid: &Grid, series: &Series) -> Table {
    let present = || (0..grid.samples()).filter(|&sample| !series.values[sample].is_nan());
    let values = present().map(|sample| series.values[sample]).collect();
    Table {
        rows: present().count(),
        times: present().map(|sample| grid.time_at(sample)).collect(),
        columns: vec![Column::measure(&series.name, series.unit.clone(), values)],
        ..Table::default()
    }
}
