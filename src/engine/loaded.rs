//! Logs and metrics, and the part of them that a scope selects.

use super::sources::Log;
use crate::table::{Filter, Grid, RowSet, Scope, Series, Table, Timestamp};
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

    /// Copies no rows, once no selection shares them.
    pub fn set_calendar(&mut self, zone: &TimeZone) {
        for log in &mut self.logs {
            narrow(log, &Filter::default());
            Arc::make_mut(&mut unshared(log).table).set_calendar(zone);
        }
    }

    /// The part in the scope.
    pub fn narrow(&mut self, scope: &Scope) -> Self {
        let logs = self.logs.iter_mut().map(|log| Arc::new(narrow(log, &scope.filter)));
        Self { logs: logs.collect(), grids: self.grids_in(scope) }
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
    if log.aside.is_none() && *filter == Filter::default() {
        return log.afresh();
    }
    let passing =
        |table: &Table| filter.rows(table).unwrap_or_else(|| RowSet(vec![true; table.rows]));
    let own = passing(&log.table);
    let others = log.aside.as_ref().map_or(RowSet(Vec::new()), |aside| passing(&aside.rest));
    let (staying, returning) = (own.count(), others.count());
    let is_whole = staying + returning == own.0.len() + others.0.len();
    if returning == 0 && staying == log.table.rows {
        return log.afresh();
    } else if returning == 0 && staying <= log.table.rows / 3 {
        return log.with(log.table.take(&own.list()));
    }
    let log = unshared(log);
    let table = Arc::unwrap_or_clone(std::mem::take(&mut log.table));
    let with_aside = |(table, aside)| (table, Some(aside));
    let (table, aside) = match log.aside.take() {
        Some(aside) if is_whole => (aside.put_back(table), None),
        Some(aside) => with_aside(aside.exchange(table, [own, others])),
        None => with_aside(table.set_aside_all_but(own)),
    };
    (log.table, log.aside) = (Arc::new(table), aside);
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
