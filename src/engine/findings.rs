//! The findings of every analysis as one short list: joined where they tell of one event, and ranked.

use super::Engine;
use super::loaded::Loaded;
use super::sources::{Log, Panel};
use crate::analysis::workload::WorkloadOptions;
use crate::finding::{Finding, Kind, Subject, words};
use crate::report::text::receipt;
use crate::stats::ranking::{ascending, descending};
use crate::table::Timestamp;
use crate::table::traffic::{MEDIAN_LATENCY, P95_LATENCY, REQUEST_RATE};
use serde::Serialize;
use std::sync::Arc;

/// Two changes this many samples apart, or fewer, are one event.
const SAME_EVENT_SAMPLES: i64 = 30;
/// On a coarse grid they must also be this close, or neighbours.
const SAME_EVENT_TIME: i64 = 3 * Timestamp::HOUR;
/// In a shorter log, a burst of requests is only how requests come.
const SHORTEST_LOG_FOR_BURSTS: i64 = Timestamp::HOUR;

#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The most important first.
    pub findings: Vec<Finding>,
    /// What was searched, so that silence means something.
    pub checked: Vec<String>,
    /// Doubts about the files, such as damage, skipped lines, or clocks that disagree.
    pub warnings: Vec<String>,
}

impl Analysis {
    /// What follows the findings in a text: doubts, what was read, and what was searched.
    pub fn notes(&self, provenance: Vec<String>) -> Vec<String> {
        [self.warnings.clone(), provenance, self.checked.clone()].concat()
    }
}

/// A finding, and where to find its evidence.
#[derive(Clone)]
pub struct Told {
    pub finding: Finding,
    pub log: Option<Arc<Log>>,
    /// Its place among the log's subsets, which the failures follow.
    pub item: Option<usize>,
    /// The metrics that changed or moved with it.
    pub companions: Vec<String>,
}

impl Told {
    /// Whether it tells of a change or a fault, and not of how things always are.
    pub fn is_news(&self) -> bool {
        !matches!(self.finding.kind, Kind::Inherent | Kind::Modes | Kind::Group)
    }

    pub fn series(&self) -> Vec<&str> {
        match &self.finding.subject {
            Subject::Pair { a, b } => vec![a, b],
            Subject::Series { names } => names.iter().map(String::as_str).collect(),
            Subject::Forecast { series, .. } => vec![series],
            Subject::Rows { .. } | Subject::Modes => {
                self.companions.iter().map(String::as_str).collect()
            }
        }
    }
}

pub fn is_latency(series: &str) -> bool {
    series.starts_with(MEDIAN_LATENCY) || series.starts_with(P95_LATENCY)
}

impl Engine {
    /// Runs every default analysis.
    pub fn analyze(&self) -> Analysis {
        let findings = self.told().iter().map(|told| told.finding.clone()).collect();
        Analysis {
            findings,
            checked: self.checked(),
            warnings: self
                .clock_doubt()
                .map(|doubt| doubt.text.clone())
                .into_iter()
                .chain(self.caveats())
                .collect(),
        }
    }

    /// What was lost or assumed in reading, and whether the metrics are analysed apart.
    pub(super) fn caveats(&self) -> Vec<String> {
        let sets = self.selection.data.grids.len();
        let apart = (sets > 1).then(|| format!("The metrics form {sets} sets that do not overlap in time, so they are analysed apart."));
        let logs = || self.loaded.request_logs();
        let untimed = logs().next().filter(|_| logs().all(|log| log.table.duration.is_none())).map(|_| {
            "No duration was found, so nothing can be said about latency. Name its column if there is one, or log it (nginx: $request_time, Apache: %D).".into()
        });
        self.no_request_passes()
            .into_iter()
            .chain(untimed)
            .chain(self.receipts.iter().flat_map(receipt::caveats))
            .chain(apart)
            .chain(self.too_short())
            .collect()
    }

    pub(super) fn no_request_passes(&self) -> Option<String> {
        let has_requests = |data: &Loaded| data.request_logs().next().is_some();
        (has_requests(&self.loaded) && !has_requests(&self.selection.data))
            .then(|| "No request passes the filters, so only the metrics were analysed.".into())
    }

    /// Says so where a log lies within the metrics' time, but spans too few of their samples.
    fn too_short(&self) -> Option<String> {
        let data = &self.selection.data;
        let table = &data.request_logs().next()?.table;
        let (first, last) = table.span()?;
        let grid = data
            .grids
            .iter()
            .find(|grid| grid.span().is_some_and(|(from, to)| from <= last && first <= to))?;
        let shared = grid.samples_between(Some(first), Some(last)).len() as f64;
        (!data.grids.iter().any(|grid| super::selection::overlap(grid, table))).then(|| {
            format!(
                "The log spans only {} of the metrics, too few to tell which of them move with it.",
                words::counted(shared, "sample")
            )
        })
    }

    pub(super) fn told(&self) -> &[Told] {
        self.selection.findings.get_or_init(|| {
            let logs: Vec<_> = self.selection.data.request_logs().cloned().collect();
            let mut all = self.told_of_requests(&logs);
            all.iter_mut().for_each(|told| self.add_companions(told));
            for panel in self.selection.panels() {
                for told in self.told_of_series(panel) {
                    match all.iter_mut().find(|earlier| tell_of_one_event(earlier, &told, panel)) {
                        Some(earlier) => {
                            earlier.finding.why +=
                                &format!(" At about the same time: {}", told.finding.text)
                        }
                        None => all.push(told),
                    }
                }
            }
            ranked(all)
        })
    }

    pub(super) fn told_of_requests(&self, logs: &[Arc<Log>]) -> Vec<Told> {
        let mut all = Vec::<Told>::new();
        for log in logs {
            let Ok((subsets, modes)) = log.subsets_and_modes(self.clock()) else {
                continue;
            };
            let reasons: Vec<&String> = subsets
                .subsets
                .iter()
                .map(|subset| &subset.text)
                .chain(subsets.failures.iter().map(|failing| &failing.text))
                .collect();
            let first = all.len();
            for mut finding in subsets.findings().into_iter().chain(modes.findings()) {
                let is_about_everything = finding.subject
                    == Subject::Rows { conditions: Vec::new() }
                    && finding.start.or(finding.end).is_none();
                let same_rows = |told: &&mut Told| {
                    told.finding.kind == Kind::Slowdown
                        && told.finding.subject == finding.subject
                        && overlap(&told.finding, &finding, 0)
                        && !is_about_everything
                };
                if let Some(slowdown) = all[first..]
                    .iter_mut()
                    .find(same_rows)
                    .filter(|_| finding.kind == Kind::Failures)
                {
                    slowdown.finding.text += &format!(" {}", finding.text);
                    slowdown.finding.why += &format!(" {}", finding.why);
                    continue;
                }
                let item = reasons.iter().position(|text| **text == finding.text);
                if logs.len() > 1 {
                    finding.text += &format!(" Seen in {}.", log.label);
                }
                all.push(Told { finding, log: Some(log.clone()), item, companions: Vec::new() });
            }
        }
        ranked(all)
    }

    fn told_of_series(&self, panel: &Panel) -> Vec<Told> {
        let found = [
            panel.limits().to_vec(),
            panel.overview(self.clock()).findings(),
            panel.incidents(self.clock()).findings(),
        ];
        let long = panel
            .grid
            .span()
            .is_some_and(|(first, last)| last.0 - first.0 >= SHORTEST_LOG_FOR_BURSTS);
        // The rows themselves say better than their series when latency or errors changed.
        let adds_to_the_rows = |told: &Told| match told.finding.kind {
            _ if told.series().iter().any(|name| !panel.is_from_a_log(name)) => true,
            Kind::Group => !told.series().into_iter().all(is_latency),
            Kind::Incident => {
                long && told.series().first().is_some_and(|name| name.starts_with(REQUEST_RATE))
            }
            _ => false,
        };
        let told = found.into_iter().flatten().map(|finding| Told {
            finding,
            log: None,
            item: None,
            companions: Vec::new(),
        });
        told.filter(adds_to_the_rows).collect()
    }

    pub(super) fn checked(&self) -> Vec<String> {
        let logs = self
            .selection
            .data
            .request_logs()
            .filter_map(|log| log.subsets(&WorkloadOptions::default(), self.clock()).ok());
        let panel = |panel: &Panel| {
            let (usable, left_out) =
                (panel.overview(self.clock()).order.len(), &panel.overview(self.clock()).left_out);
            let samples = words::counted(panel.grid.samples() as f64, "sample");
            let searched = format!(
                "Searched {} of {samples} for relations, breaks, incidents and limits.",
                words::counted(usable as f64, "series")
            );
            let example = left_out.first().map(|one| {
                let such = if left_out.len() > 1 { " For example," } else { "" };
                format!(
                    "{} could not be used.{such} {} {}.",
                    words::counted(left_out.len() as f64, "series"),
                    one.name,
                    one.reason
                )
            });
            let parts = [
                (usable > 0).then_some(searched),
                example,
                panel.incidents(self.clock()).reason.as_deref().map(words::sentence),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let panels = self.selection.panels().iter().filter(|panel| panel.metrics > 0).map(panel);
        let counters = self.counters(&self.receipts);
        let counters = (!counters.is_empty()).then(|| {
            format!("Taken for counters, and turned into rates: {}. A column with the unit \"count\" is kept as it is.", words::list(&counters, 6))
        });
        logs.map(|subsets| subsets.searched.clone()).chain(panels).chain(counters).collect()
    }
}

fn overlap(a: &Finding, b: &Finding, slack: i64) -> bool {
    let starts_before_end = |a: &Finding, b: &Finding| {
        a.start.zip(b.end).is_none_or(|(start, end)| start.0 <= end.0 + slack)
    };
    starts_before_end(a, b) && starts_before_end(b, a)
}

/// Whether `later`, a break or an incident, happened with `earlier` and to the series that it names.
fn tell_of_one_event(earlier: &Told, later: &Told, panel: &Panel) -> bool {
    let step = panel.grid.step;
    let reach = (SAME_EVENT_SAMPLES * step).min(SAME_EVENT_TIME).max(2 * step);
    let near = |a: Option<Timestamp>| {
        a.zip(later.finding.start).is_some_and(|(a, b)| (a.0 - b.0).abs() <= reach)
    };
    let named = |name: &&str| {
        earlier.series().contains(name) || (earlier.log.is_some() && panel.is_from_a_log(name))
    };
    earlier.is_news()
        && earlier.finding.kind != later.finding.kind
        && matches!(later.finding.kind, Kind::Break | Kind::Incident)
        && (near(earlier.finding.start) || near(earlier.finding.end))
        && later.series().first().is_some_and(named)
}

/// Importance compares only within a kind, so the kinds take turns, news first.
fn ranked(mut all: Vec<Told>) -> Vec<Told> {
    let head_start = |kind: Kind| match kind {
        Kind::Slowdown => 0.0,
        Kind::Forecast => 0.4,
        Kind::Failures => 1.1,
        Kind::Break => 1.2,
        Kind::Incident => 1.3,
        Kind::Inherent => 1000.0,
        Kind::Modes => 2000.0,
        Kind::Group => 3000.0,
    };
    descending(&mut all, |one| one.finding.importance);
    let turn = |index: usize| {
        all[..index].iter().filter(|other| other.finding.kind == all[index].finding.kind).count()
    };
    let turns: Vec<f64> = (0..all.len())
        .map(|index| head_start(all[index].finding.kind) + turn(index) as f64)
        .collect();
    let mut ranked: Vec<(f64, Told)> = turns.into_iter().zip(all).collect();
    ascending(&mut ranked, |one| one.0);
    ranked.into_iter().map(|(_, told)| told).collect()
}
