//! The two things that are analysed, a table of rows and a grid of series, each with its results so far.

use super::Answer;
use super::memo::Memo;
use crate::analysis::correlation::Overview;
use crate::analysis::forecast;
use crate::analysis::incidents::{IncidentOptions, Incidents, incidents};
use crate::analysis::modes::{Modes, modes, modes_in};
use crate::analysis::subsets::{Subsets, subsets, subsets_in};
use crate::analysis::workload::{Study, WorkloadOptions, spread_rows};
use crate::finding::Finding;
use crate::table::{Aside, Clock, Column, Grid, Meaning, Role, Series, Table};
use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

/// Enough for a first look at a large log, and for a small chart.
pub const SAMPLE_ROWS: usize = 100_000;

pub struct Log {
    /// Tells it from the other logs.
    pub label: String,
    /// The index of its receipt.
    pub receipt: usize,
    /// Whether its rows are requests, and not samples of metrics.
    pub requests: bool,
    pub table: Arc<Table>,
    /// Rows that a filter has taken out of the table. Only a loaded log has any.
    pub aside: Option<Aside>,
    /// Whether it stands in for a larger log, whose results may differ.
    pub is_sample: bool,
    modes: Memo<WorkloadOptions, Modes, 4>,
    subsets: Memo<WorkloadOptions, Subsets, 4>,
    sample: OnceLock<Arc<Log>>,
    sampled_durations: OnceLock<Table>,
}

impl Log {
    pub fn new(label: String, receipt: usize, requests: bool, table: Table) -> Self {
        Self {
            label,
            receipt,
            requests,
            table: Arc::new(table),
            aside: None,
            is_sample: false,
            modes: Memo::default(),
            subsets: Memo::default(),
            sample: OnceLock::new(),
            sampled_durations: OnceLock::new(),
        }
    }

    /// Series side by side, with the parts of the time to describe their rows.
    pub fn of_series(grid: &Grid, series: &[&Series], clock: &Clock) -> Self {
        let present = || {
            (0..grid.samples())
                .filter(|&sample| series.iter().any(|series| !series.values[sample].is_nan()))
        };
        let column = |series: &&Series| {
            Column::measure(
                &series.name,
                series.unit.clone(),
                present().map(|sample| series.values[sample]).collect(),
            )
        };
        let times =
            grid.start.map(|_| present().filter_map(|sample| grid.time_at(sample)).collect());
        let mut table = Table {
            rows: present().count(),
            times,
            columns: series.iter().map(column).collect(),
            ..Table::default()
        };
        table.set_calendar(&clock.zone);
        Self::new(String::new(), 0, false, table)
    }

    pub fn with(&self, table: Table) -> Self {
        Self::new(self.label.clone(), self.receipt, self.requests, table)
    }

    /// The same rows with no results, whose sentences would tell times on another clock.
    pub fn afresh(&self) -> Self {
        Self { table: self.table.clone(), ..self.with(Table::default()) }
    }

    /// Its table, and that of the rows that are set aside.
    pub fn parts(&self) -> impl Iterator<Item = &Table> {
        [&*self.table].into_iter().chain(self.aside.iter().map(|aside| &aside.rest))
    }

    /// A table with the times and weights of all its parts.
    pub fn all_times(&self) -> Arc<Table> {
        match &self.aside {
            Some(aside) => Arc::new(aside.with_times(self.table.without_columns())),
            None => self.table.clone(),
        }
    }

    /// Some of its rows, evenly spread, each weighted to stand for its neighbours.
    pub fn sample(&self) -> &Arc<Self> {
        self.sample.get_or_init(|| {
            let kept = self.sampled_rows();
            let stands_for = self.table.rows as f64 / kept.len() as f64;
            let weights =
                kept.iter().map(|&row| stands_for * self.table.weight(row as usize)).collect();
            let table = Table { weights: Some(weights), ..self.table.take(&kept) };
            Arc::new(Self { is_sample: true, ..self.with(table) })
        })
    }

    /// Enough of the table to chart the durations of a common kind of request: a sample of them, of
    /// the default `kinds`, and of what marks a connection.
    pub fn sampled_durations(&self, kinds: &[String]) -> &Table {
        self.sampled_durations.get_or_init(|| {
            let (table, kept) = (&*self.table, self.sampled_rows());
            let needed = table.columns.iter().filter(|column| {
                kinds.contains(&column.name)
                    || table.duration.as_ref() == Some(&column.name)
                    || matches!(column.meaning, Meaning::Outcome | Meaning::Method)
            });
            Table {
                rows: kept.len(),
                columns: needed.map(|column| column.take(&kept)).collect(),
                duration: table.duration.clone(),
                weights: table.weights.as_ref().map(|weights| weights.take(&kept)),
                ..Table::default()
            }
        })
    }

    fn sampled_rows(&self) -> Vec<u32> {
        spread_rows(self.table.rows, SAMPLE_ROWS).map(|row| row as u32).collect()
    }

    pub fn measures(&self) -> impl Iterator<Item = &Column> {
        self.table.columns.iter().filter(|column| column.role == Role::Measure)
    }

    pub fn modes(&self, options: &WorkloadOptions, clock: &Clock) -> Answer<Arc<Modes>> {
        Ok(self.modes.get(options, || modes(&self.table, options, clock))?)
    }

    pub fn subsets(&self, options: &WorkloadOptions, clock: &Clock) -> Answer<Arc<Subsets>> {
        Ok(self.subsets.get(options, || subsets(&self.table, options, clock))?)
    }

    /// Both analyses with their default options, for less than the two cost apart.
    pub fn subsets_and_modes(&self, clock: &Clock) -> Answer<(Arc<Subsets>, Arc<Modes>)> {
        let options = WorkloadOptions::default();
        let study = LazyCell::new(|| Study::new(&self.table, &options, clock));
        let study = || study.as_ref().map_err(Clone::clone);
        let subsets = self.subsets.get(&options, || study().map(subsets_in))?;
        Ok((subsets, self.modes.get(&options, || study().map(modes_in))?))
    }
}

/// Series that can be set against each other.
pub struct Panel {
    pub grid: Arc<Grid>,
    /// The series before this position come from metrics files, and the rest from logs.
    pub metrics: usize,
    overview: OnceLock<Overview>,
    incidents: OnceLock<Incidents>,
    limits: OnceLock<Vec<Finding>>,
}

impl Panel {
    pub fn new(grid: Arc<Grid>, metrics: usize) -> Self {
        Self {
            grid,
            metrics,
            overview: OnceLock::new(),
            incidents: OnceLock::new(),
            limits: OnceLock::new(),
        }
    }

    pub fn is_from_a_log(&self, name: &str) -> bool {
        self.grid.position(name).is_some_and(|position| position >= self.metrics)
    }

    pub fn overview(&self, clock: &Clock) -> &Overview {
        self.overview.get_or_init(|| Overview::new(&self.grid, clock))
    }

    pub fn incidents(&self, clock: &Clock) -> &Incidents {
        self.incidents.get_or_init(|| incidents(&self.grid, &IncidentOptions::default(), clock))
    }

    /// The series that are heading for a limit.
    pub fn limits(&self) -> &[Finding] {
        self.limits.get_or_init(|| forecast::findings(&self.grid))
    }
}
