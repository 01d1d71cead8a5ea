//! Logs and metrics, and the part of them that a scope selects.

use super::sources::Log;
use crate::table::{Filter, Grid, Scope, Series, Timestamp};
use jiff::tz::TimeZone;
use std::sync::Arc;

/// The most telling of each come first.
#[derive(Default)]
pub struct Loaded {
    pub logs: Vec<Arc<Log>>,
    pub grids: Vec<Arc<Grid>>,
}

impl Loaded {
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        let tables = self.logs.iter().flat_map(|log| log.parts());
        let spans = tables
            .filter_map(|table| table.span())
            .chain(self.grids.iter().filter_map(|grid| grid.span()));
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn request_logs(&self) -> impl Iterator<Item = &Arc<Log>> {
        self.logs.iter().filter(|log| log.requests && log.table.rows > 0)
    }

    /// No rows may be set aside. Copies none, once no selection shares them.
    pub fn set_calendar(&mut self, zone: &TimeZone) {
        for log in &mut self.logs {
            Arc::make_mut(&mut unshared(log).table).set_calendar(zone);
        }
    }

    /// The part in the scope, which must lie within any that rows were set aside for.
    pub fn narrow(&mut self, scope: &Scope) -> Self {
        let logs = self.logs.iter_mut().map(|log| Arc::new(narrow(log, &scope.filter)));
        Self { logs: logs.collect(), grids: self.grids_in(scope) }
    }

    /// Puts back the rows that were set aside.
    pub fn make_whole(&mut self) {
        for log in self.logs.iter_mut().filter(|log| !log.aside.is_empty()) {
            let log = unshared(log);
            let table = Arc::unwrap_or_clone(std::mem::take(&mut log.table));
            log.table =
                Arc::new(log.aside.drain(..).rfold(table, |table, aside| aside.put_back(table)));
        }
    }

    pub fn grids_in(&self, scope: &Scope) -> Vec<Arc<Grid>> {
        let grids = self.grids.iter().map(|grid| narrowed(grid, scope));
        grids.filter(|grid| grid.samples() > 0).collect()
    }
}

/// Selections have logs of their own, so one that holds rows aside is never shared.
fn unshared(log: &mut Arc<Log>) -> &mut Log {
    if Arc::get_mut(log).is_none() {
        *log = Arc::new(log.afresh());
    }
    Arc::get_mut(log).expect("it was just made")
}

/// A few rows are copied. Where most pass, the others are set aside: a copy would double the
/// memory, and memory that is new to a browser is slow.
fn narrow(log: &mut Arc<Log>, filter: &Filter) -> Log {
    let Some(rows) = filter.rows(&log.table) else { return log.afresh() };
    match rows.count() {
        kept if kept == log.table.rows => {}
        kept if kept <= log.table.rows / 3 => return log.with(log.table.take(&rows.list())),
        _ => {
            let log = unshared(log);
            let table = Arc::unwrap_or_clone(std::mem::take(&mut log.table));
            let (table, aside) = table.set_aside_all_but(&rows);
            log.table = Arc::new(table);
            log.aside.push(aside);
        }
    }
    log.afresh()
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
