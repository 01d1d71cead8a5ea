//! The one API behind the page and the command line. It owns the loaded data.

mod selection;
mod series;
mod workload;

use crate::ingest::{Dataset, Receipt};
use crate::table::{Clock, Grid, Scope, Table, align};
use selection::{Loaded, Selection};
use std::sync::Arc;

/// A question that the loaded data cannot answer, with the reason and what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unanswerable(pub String);

pub type Answer<T> = Result<T, Unanswerable>;

pub struct Engine {
    receipts: Vec<Receipt>,
    loaded: Loaded,
    selection: Selection,
}

impl Engine {
    pub fn new(datasets: Vec<Dataset>) -> Self {
        let (mut receipts, mut loaded, mut samples) = (Vec::new(), Loaded::default(), Vec::new());
        for Dataset { receipt, rows, series } in datasets {
            loaded
                .tables
                .extend(rows.map(|table| (receipts.len(), series.is_empty(), Arc::new(table))));
            samples.extend(series);
            receipts.push(receipt);
        }
        loaded.grids = align(samples).into_iter().map(Arc::new).collect();
        Self { selection: Selection::whole(&loaded), receipts, loaded }
    }

    /// How each file was read.
    pub fn receipts(&self) -> &[Receipt] {
        &self.receipts
    }

    /// Makes every later answer one about this part of the data.
    pub fn select(&mut self, scope: Scope) -> Answer<()> {
        self.selection.change(&self.loaded, scope)
    }

    pub fn clock(&self) -> &Clock {
        &self.selection.clock
    }

    /// The rows that hold `measure`: a log's, or one series of a metrics file as a table.
    pub fn table(&self, measure: Option<&str>) -> Answer<Arc<Table>> {
        self.selection.table(measure)
    }

    /// The grid that holds `series`, or the main one.
    pub fn grid(&self, series: Option<&str>) -> Answer<&Grid> {
        Ok(&self.selection.panel(series)?.grid)
    }
}
