//! The kinds of latency, or of any other measure: multi-modal analysis (Sadaphal and Natu, section II).

mod descriptors;
mod gaussians;
mod sentences;
mod timing;
mod valleys;

use super::workload::measure::Measure;
use super::workload::ranges::cut_into_ranges;
use super::workload::{
    Figures, Measured, Study, WorkloadError, WorkloadMethod, WorkloadOptions, blocks,
    measured_table,
};
use crate::finding::{Finding, Kind, Subject};
use crate::stats::ranking::ascending;
use crate::table::{Clock, Table, Timestamp, Where};
use serde::Serialize;
use valleys::Bins;

/// With fewer rows a histogram has no shape.
const FEWEST_ROWS: usize = 40;
/// A spike's deviation is at most this share of its median. Bins alone can be wider than that.
const SPIKE_WIDTH: f64 = 0.01;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Modes {
    /// `None` for a log with no duration.
    pub measure: Option<Measured>,
    pub method: WorkloadMethod,
    /// Lowest first.
    pub modes: Vec<Mode>,
    pub histogram: ModeHistogram,
    pub summary: String,
    /// How the modes were found.
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Mode {
    /// Its rows lie from `min` to `max`. A spike can lie within another mode's range.
    #[serde(flatten)]
    pub figures: Figures,
    /// Of all rows: the paper's weight.
    pub share: f64,
    /// Of the sum of all values.
    pub impact: f64,
    /// Whether its rows have all but the same value, as timeouts do.
    pub spike: bool,
    /// The best descriptors, each of which holds for many of its rows.
    #[serde(rename = "where")]
    pub conditions: Option<Where>,
    pub descriptors: Vec<ModeDescriptor>,
    pub growth: Option<ModeGrowth>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModeDescriptor {
    #[serde(rename = "where")]
    pub conditions: Where,
    /// The share of the mode's rows that it holds for, and of the other rows.
    pub inside: f64,
    pub outside: f64,
    pub text: String,
}

/// A time in which a mode has a far larger share of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModeGrowth {
    pub onset: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub share_during: f64,
    pub share_otherwise: f64,
}

/// Bins of equal width on the measure's scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModeHistogram {
    /// One more than there are bins. On a log scale all are positive, and zeros are in the first bin.
    pub edges: Vec<f64>,
    pub counts: Vec<f64>,
    /// The index of each bin's mode.
    pub modes: Vec<usize>,
}

/// Which values belong to which mode.
struct Partition {
    /// Range `i` holds the values from cut `i - 1` up to cut `i`.
    cuts: Vec<f64>,
    mode_of_range: Vec<u8>,
    /// For each mode, whether it is a spike.
    spikes: Vec<bool>,
}

impl Partition {
    fn mode_of(&self, value: f64) -> u8 {
        self.mode_of_range[self.cuts.partition_point(|cut| *cut <= value)]
    }

    fn mode_of_rows(&self, measure: &Measure) -> Vec<u8> {
        let mut modes = vec![0; measure.table.rows];
        if !self.cuts.is_empty() {
            for block in blocks(modes.len()) {
                let (values, modes) = (measure.values.block(&block), &mut modes[block]);
                cut_into_ranges(values, &self.cuts, modes);
                modes.iter_mut().for_each(|range| {
                    *range = self.mode_of_range[range.saturating_sub(1) as usize]
                });
            }
        }
        modes
    }
}

/// Finds the modes of the measure, and what describes each.
pub fn modes(
    table: &Table,
    options: &WorkloadOptions,
    clock: &Clock,
) -> Result<Modes, WorkloadError> {
    Ok(modes_in(&Study::new(&*measured_table(table, options, clock)?, options, clock)?))
}

pub(crate) fn modes_in(study: &Study) -> Modes {
    let (method, voice) = (study.method, study.voice());
    let Some(measure) = &study.measure else {
        let summary = "The rows have no duration. Choose a numeric column, or requests per period, to see its modes.";
        return Modes { method, summary: summary.into(), ..Modes::default() };
    };
    let mut result = Modes { measure: Some(measure.describe()), method, ..Modes::default() };
    if measure.seen == 0 {
        result.summary = format!("No row has a value for {}.", voice.name());
        return result;
    }
    let bins = Bins::of(measure);
    let partition = match method {
        _ if measure.seen < FEWEST_ROWS => {
            Partition { cuts: Vec::new(), mode_of_range: vec![0], spikes: vec![false] }
        }
        WorkloadMethod::Default => bins.partition(measure),
        WorkloadMethod::Paper => gaussians::partition(measure, &bins),
    };
    let (mode_of_row, count) = (partition.mode_of_rows(measure), partition.spikes.len());
    let figures = Figures::by_group(measure, &mode_of_row, count);
    let paper = (method == WorkloadMethod::Paper).then_some(study.paper);
    let mut descriptors = descriptors::describe(measure, &mode_of_row, count, paper, &voice);
    let growths = timing::growths(measure, &mode_of_row, count);

    let mut order: Vec<usize> = (0..count).filter(|&mode| figures[mode].rows > 0.0).collect();
    ascending(&mut order, |&mode| figures[mode].median);
    let sum_of_totals: f64 = figures.iter().map(|figures| figures.total.abs()).sum();
    for &index in &order {
        let (figures, descriptors) = (figures[index], std::mem::take(&mut descriptors[index]));
        let mut mode = Mode {
            figures,
            share: measure.share_of_rows(figures.rows),
            impact: figures.total.abs() / sum_of_totals.max(f64::MIN_POSITIVE),
            spike: partition.spikes[index]
                && figures.deviation <= SPIKE_WIDTH * figures.median.abs() + measure.scale.step,
            conditions: descriptors::best_conditions(&descriptors),
            descriptors,
            growth: growths[index],
            text: String::new(),
        };
        mode.text = sentences::of_mode(&mode, order.len(), &voice);
        result.modes.push(mode);
    }
    result.histogram = bins.shown(measure, |value| {
        order.iter().position(|&mode| mode == partition.mode_of(value) as usize)
    });
    result.summary = sentences::summary(&result.modes, measure.seen >= FEWEST_ROWS, &voice);
    result.why = sentences::method(measure, method, &voice);
    result
}

impl Modes {
    /// One finding where there are several modes, or else none.
    pub fn findings(&self) -> Vec<Finding> {
        let Some(highest) = self.modes.last().filter(|_| self.modes.len() > 1) else {
            return Vec::new();
        };
        vec![Finding {
            kind: Kind::Modes,
            text: self.summary.clone(),
            why: self.why.clone(),
            importance: highest.impact,
            start: highest.growth.and_then(|growth| growth.onset),
            end: highest.growth.and_then(|growth| growth.end),
            subject: Subject::Modes,
        }]
    }
}
