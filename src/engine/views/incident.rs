//! One incident, close up.

use super::plots::sample_x;
use crate::analysis::incidents::Incident;
use crate::chart::{Chart, Ink, Shape};
use crate::engine::Engine;
use crate::report::figure::Figure;
use crate::report::page::{Block, Link};
use crate::report::place::{FindingsPlace, Place};
use crate::table::Grid;

/// An incident is drawn with this many times its own length on each side.
const CONTEXT: usize = 6;
const LEAST_CONTEXT_SAMPLES: usize = 60;
const PARTS_FOR_A_STEP: usize = 600;
const SERIES_DRAWN: usize = 5;

pub fn incident_place(text: &str) -> Place {
    Place::Findings(FindingsPlace { incident: Some(text.into()), brush: None })
}

impl Engine {
    /// The incident that this sentence tells of.
    pub(super) fn incident(&self, text: &str) -> Option<(&Grid, &Incident)> {
        self.selection.panels().iter().find_map(|panel| {
            Some((
                &*panel.grid,
                panel.incidents(self.clock()).incidents.iter().find(|one| one.text == text)?,
            ))
        })
    }

    pub(super) fn incident_chart(
        &self,
        grid: &Grid,
        incident: &Incident,
        names: &[String],
    ) -> Chart {
        let (first, last) = (incident.start_sample, incident.end_sample);
        // A step shows best from afar, with its spikes averaged out.
        let averaged = if incident.lasting { grid.samples().div_ceil(PARTS_FOR_A_STEP) } else { 1 };
        let context = (CONTEXT * (last - first)).max(LEAST_CONTEXT_SAMPLES * averaged);
        let samples = first.saturating_sub(context)..(last + context).min(grid.samples());
        let series: Vec<_> =
            names.iter().filter_map(|name| Some(&grid.series[grid.position(name)?])).collect();
        let span = Shape::Span { from: sample_x(grid, first), to: sample_x(grid, last) };
        self.series_chart(grid, &series, samples, averaged).with("", Ink::TROUBLE, span)
    }

    pub(super) fn incident_blocks(&self, text: &str) -> Option<Vec<Block>> {
        let (grid, incident) = self.incident(text)?;
        let figure = |name: &[String]| {
            Figure::new("incident", &name[0], 110.0, self.incident_chart(grid, incident, name))
                .into()
        };
        let mut blocks = vec![Block::Lead(incident.text.clone())];
        blocks.extend(incident.series.chunks(1).take(SERIES_DRAWN).map(figure));
        blocks.push(Block::Why(incident.why.clone()));
        Some(vec![
            Block::Links(vec![Link::to("Back to the findings", Place::default())]),
            Block::Panel(blocks),
        ])
    }
}
