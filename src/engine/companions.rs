//! The metrics that changed when some requests slowed, or that move with their latency.

use super::Engine;
use super::findings::Told;
use super::selection::overlap;
use super::sources::Panel;
use crate::analysis::shifts::{Shift, shifts};
use crate::finding::{Finding, Kind, Subject, words};
use crate::table::traffic::{Buckets, REQUEST_RATE};
use crate::table::{Grid, Table};

const MOST_NAMED: usize = 3;
/// Stricter than for a pair that the operator asked about: a metric named in a ticket gets blamed.
const SURE: f64 = 0.002;
/// The name under which a subset's latency is compared.
const OWN_LATENCY: &str = "their latency";

impl Engine {
    /// The series that changed as the finding began.
    pub(super) fn shifts_at_onset(&self, grid: &Grid, finding: &Finding) -> Vec<Shift> {
        let samples = grid.samples_between(finding.start, finding.end);
        let mut found = if finding.start.is_some() && samples.start > 0 {
            shifts(grid, samples, None, self.clock())
        } else {
            Vec::new()
        };
        found.retain(|shift| shift.at_start && shift.p_value < SURE);
        found
    }

    pub(super) fn add_companions(&self, told: &mut Told) {
        let Some(log) = told
            .log
            .clone()
            .filter(|_| matches!(told.finding.kind, Kind::Slowdown | Kind::Failures))
        else {
            return;
        };
        let Some(panel) = self
            .selection
            .panels()
            .iter()
            .find(|panel| panel.metrics > 0 && overlap(&panel.grid, &log.table))
        else {
            return;
        };
        // The log's own latency and errors would only repeat the finding.
        let is_news = |name: &str| !panel.is_from_a_log(name) || name == REQUEST_RATE;

        let mut changed = self.shifts_at_onset(&panel.grid, &told.finding);
        changed.retain(|shift| is_news(&shift.series));
        if !changed.is_empty() {
            let texts: Vec<&str> = changed.iter().map(|shift| shift.text.as_str()).collect();
            let chances: Vec<String> = changed
                .iter()
                .map(|shift| format!("{} ({})", shift.series, words::p_value(shift.p_value)))
                .collect();
            told.finding.text += &format!(" As it began, {}.", words::list(&texts, MOST_NAMED));
            told.finding.why += &format!(
                " Of {} metrics, these changed at its onset: {}.",
                panel.metrics,
                words::list(&chances, 10)
            );
        }
        told.companions = changed.into_iter().map(|shift| shift.series).collect();

        let mut moving = self.moving_with(panel, &log.table, &told.finding);
        moving.retain(|name| is_news(name) && !told.companions.contains(name));
        if !moving.is_empty() {
            told.finding.text += &format!(
                " The latency of these requests moves with {}.",
                words::list(&moving, MOST_NAMED)
            );
        }
        told.companions.extend(moving);
    }

    fn moving_with(&self, panel: &Panel, table: &Table, finding: &Finding) -> Vec<String> {
        let (Subject::Rows { conditions }, Kind::Slowdown) = (&finding.subject, finding.kind)
        else {
            return Vec::new();
        };
        let Some(durations) = table.duration_column().and_then(|column| table.measured(column))
        else {
            return Vec::new();
        };
        let [medians] = Buckets::of_grid(table, &panel.grid).quantiles(
            table,
            &durations,
            Some(&table.matching(conditions)),
            [0.5],
        );
        let relations = panel
            .overview(self.clock())
            .moves_with_outside(&panel.grid, OWN_LATENCY, &medians)
            .into_iter();
        relations
            .filter(|relation| relation.related && relation.p_value.is_some_and(|p| p < SURE))
            .map(|relation| relation.a)
            .collect()
    }
}
