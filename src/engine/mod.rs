//! The one API behind the page and the command line. It owns the loaded data.

mod clocks;
mod companions;
mod disclosure;
mod export;
mod findings;
mod loaded;
mod memo;
mod selection;
mod series;
mod sources;
mod syntax;
mod terms;
mod typed;
mod views;
mod workload;

pub use disclosure::Disclosure;
pub use export::{Export, REPORT_TITLE};
pub use findings::Analysis;
pub use typed::Chip;
pub use views::{RowWindow, Stage};

use crate::finding::words;
use crate::ingest::{Dataset, Receipt, TableKind};
use crate::stats::ranking::descending;
use crate::table::{Clock, Grid, Scope, align, zone_named};
use jiff::tz::TimeZone;
use loaded::Loaded;
use selection::Selection;
use sources::Log;
use std::sync::Arc;

/// The results of this many selections are kept: the widest, and the latest.
const MOST_WIDER: usize = 4;

/// A question that the loaded data cannot answer, with the reason and what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unanswerable(pub String);

pub type Answer<T> = Result<T, Unanswerable>;

/// Holds what was read, and answers questions about the selected part of it.
pub struct Engine {
    receipts: Vec<Receipt>,
    loaded: Loaded,
    selection: Selection,
    /// The selections that this one was narrowed from, the widest first, so that going back costs
    /// little. Their logs have their results, but no rows.
    wider: Vec<Selection>,
    /// Whether it was made by [`Self::disclosed`], so that aliases never get aliases.
    scrubbed: bool,
}

impl Engine {
    pub fn new(datasets: Vec<Dataset>) -> Self {
        let (mut receipts, mut loaded, mut samples) = (Vec::new(), Loaded::default(), Vec::new());
        for Dataset { receipt, rows, series } in datasets {
            let label = format!("{} ({})", words::list(&receipt.files, 1), receipt.format);
            let taken = loaded.logs.iter().any(|log| log.label == label);
            let label = if taken { format!("{label} {}", receipts.len() + 1) } else { label };
            loaded.logs.extend(rows.map(|table| {
                Arc::new(Log::new(
                    label,
                    receipts.len(),
                    receipt.kind == TableKind::Requests,
                    table,
                ))
            }));
            samples.extend(series);
            receipts.push(receipt);
        }
        descending(&mut loaded.logs, |log| log.table.rows as f64);
        descending(&mut loaded.logs, |log| {
            f64::from(u8::from(log.requests) + u8::from(log.table.duration.is_some()))
        });
        loaded.grids = align(samples)
            .into_iter()
            .map(|grid| Arc::new(grid.without_shared_machine()))
            .collect();
        descending(&mut loaded.grids, |grid| (grid.samples() * grid.series.len()) as f64);
        let selection =
            Selection::new(loaded.narrow(&Scope::default()), Scope::default(), TimeZone::UTC);
        Self { receipts, loaded, selection, wider: Vec::new(), scrubbed: false }
    }

    /// How each file was read.
    pub fn receipts(&self) -> &[Receipt] {
        &self.receipts
    }

    /// Makes every later answer one about this part of the data.
    pub fn select(&mut self, scope: Scope) -> Answer<()> {
        if scope != self.selection.scope {
            let name = scope.zone_name();
            let unknown = || {
                Unanswerable(format!(
                    "{name} is not a time zone; use a name like Europe/Berlin or an offset like +02:00"
                ))
            };
            let zone = zone_named(name).ok_or_else(unknown)?;
            // A selection must let go of its tables before rows can be moved in them.
            let last = std::mem::take(&mut self.selection).with_tables(|_| Arc::default());
            if scope.zone != last.scope.zone {
                self.loaded.set_calendar(&zone);
            }
            self.wider.push(last);
            self.wider.retain(|wider| scope.is_within(&wider.scope));
            let data = self.loaded.narrow(&scope);
            self.selection = match self.wider.pop_if(|known| known.scope == scope) {
                Some(known) => known.with_tables(|index| data.logs[index].table.clone()),
                None => Selection::new(data, scope, zone),
            };
            if self.wider.len() > MOST_WIDER {
                self.wider.remove(1);
            }
        }
        Ok(())
    }

    /// Whether the filters leave no row and no sample.
    pub fn keeps_nothing(&self) -> bool {
        let Selection { data, scope, .. } = &self.selection;
        scope.is_filtered()
            && data.grids.is_empty()
            && data.logs.iter().all(|log| log.table.rows == 0)
    }

    /// Where there are several logs that hold `measure`, an engine for each, the main one first.
    pub fn each_log(&self, measure: Option<&str>) -> Vec<Self> {
        let holds = |log: &&Arc<Log>| measure.is_none_or(|name| log.table.column(name).is_some());
        let alone = |log: &Arc<Log>| {
            let mut only = log.afresh();
            let receipts = vec![self.receipts[std::mem::take(&mut only.receipt)].clone()];
            let only = Arc::new(only);
            let data = || Loaded { logs: vec![only.clone()], grids: Vec::new() };
            let selection =
                Selection::new(data(), self.selection.scope.clone(), self.clock().zone.clone());
            Self { receipts, loaded: data(), selection, wider: Vec::new(), scrubbed: self.scrubbed }
        };
        let logs: Vec<_> = self.selection.data.request_logs().filter(holds).collect();
        logs.iter().copied().filter(|_| logs.len() > 1).map(alone).collect()
    }

    /// Tells times in the zone that was selected.
    pub fn clock(&self) -> &Clock {
        &self.selection.clock
    }

    /// The grid that holds `series`, or the main one.
    pub fn grid(&self, series: Option<&str>) -> Answer<&Grid> {
        Ok(&self.selection.panel(series)?.grid)
    }

    /// The rows that hold `measure`: a log's, or one series of a metrics file as a table.
    pub fn table(&self, measure: Option<&str>) -> Answer<Arc<crate::table::Table>> {
        Ok(self.selection.log_with(None, measure)?.table.clone())
    }
}
