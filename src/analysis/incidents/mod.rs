//! Short departures of series from their usual pattern. `docs/series.md` gives the method.

mod involved;
mod layout;
mod levels;
mod plateaus;
mod silences;
mod steps;
mod survey;
mod usual;

use crate::finding::{Finding, Kind, Subject};
use crate::table::{Clock, Grid, Timestamp};
use serde::{Deserialize, Serialize};
use survey::Survey;

/// A usual pattern cannot be told from fewer samples.
const FEWEST_SAMPLES: usize = 24;
/// More alarms than this are not read. The rest are counted.
const MOST_ALARMS: usize = 5;
const MOST_FINDINGS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct IncidentOptions {
    /// List the N highest, worth an alarm or not
    #[cfg_attr(feature = "cli", arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..), value_name = "N"))]
    pub top: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Incident {
    pub start: Option<Timestamp>,
    pub peak: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub start_sample: usize,
    pub peak_sample: usize,
    /// The last sample in it.
    pub end_sample: usize,
    /// Furthest off first.
    pub series: Vec<String>,
    /// The sum, over all series, of the standard deviations that they are off beyond two.
    pub score: f64,
    pub alarm: bool,
    /// Whether its first series went to a new level and stayed there, or stopped reporting.
    pub lasting: bool,
    pub text: String,
    pub why: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Incidents {
    /// Worst first; by default, lasting steps before the others.
    pub incidents: Vec<Incident>,
    /// How many more were worth an alarm but are not listed.
    pub unlisted: usize,
    /// Why none could be looked for.
    pub reason: Option<String>,
}

pub fn incidents(grid: &Grid, options: &IncidentOptions, clock: &Clock) -> Incidents {
    if grid.samples() < FEWEST_SAMPLES {
        let reason = format!("a usual pattern needs at least {FEWEST_SAMPLES} samples");
        return Incidents { reason: Some(reason), ..Incidents::default() };
    }
    let survey = Survey::new(grid);
    let (mut incidents, mut spans) = match options.top {
        Some(_) => (Vec::new(), survey.spans(options.top)),
        None => (silences::silences(grid, clock), survey.alarms()),
    };
    let listed = options.top.unwrap_or(MOST_ALARMS - incidents.len()).min(spans.len());
    let unlisted = spans.split_off(listed).len();
    incidents.extend(spans.into_iter().map(|episode| survey.describe(episode, clock)));
    Incidents { incidents, unlisted, reason: None }
}

impl Incidents {
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |incident: &Incident| Finding {
            kind: Kind::Incident,
            text: incident.text.clone(),
            why: incident.why.clone(),
            importance: (incident.score / (incident.score + 40.0)).max(if incident.lasting {
                0.8
            } else {
                0.0
            }),
            start: incident.start,
            end: incident.end,
            subject: Subject::Series { names: incident.series.clone() },
        };
        self.incidents.iter().filter(|one| one.alarm).take(MOST_FINDINGS).map(finding).collect()
    }
}
