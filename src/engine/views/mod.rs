//! Each view of the page, composed from the analyses' results.

mod brush;
mod cards;
mod compare;
mod correlation;
mod files;
mod findings;
mod forecast;
mod incident;
mod matrix;
mod modes;
mod plots;
mod rows;
mod subset_lists;
mod subsets;
mod timeline;
mod workload;

pub use findings::Stage;
pub use rows::{Listing, RowWindow};

use super::Engine;
use crate::analysis::workload::WorkloadMethod;
use crate::finding::words;
use crate::report::page::{Block, Control, Page};
use crate::report::place::Place;

const METHODS: [(WorkloadMethod, &str); 2] =
    [(WorkloadMethod::Default, "Default"), (WorkloadMethod::Paper, "The paper's")];

impl Engine {
    /// The page for a place. Where the data cannot fill it, the page says why.
    pub fn page(&self, mut place: Place) -> Page {
        let blocks = match &mut place {
            Place::Files(place) => Ok(self.files_view(place)),
            _ if self.keeps_nothing() => {
                Ok(explained("no row passes the filters. Remove one, or go back"))
            }
            Place::Findings(place) => Ok(self.findings_view(place)),
            Place::Subsets(place) => self.subsets_view(place),
            Place::Modes(place) => self.modes_view(place),
            Place::Correlation(place) => self.correlation_view(place),
            Place::Forecast(place) => self.forecast_view(place),
            Place::Compare(place) => self.compare_view(place),
            Place::Rows(query) => self.rows_view(query),
        };
        Page { place, blocks: blocks.unwrap_or_else(|error| explained(&error.0)) }
    }

    /// A choice of log, where there are several.
    fn source_control(&self, source: Option<&str>) -> Option<Control> {
        let logs = &self.selection.data.logs;
        let chosen = self.selection.log(source).filter(|_| logs.len() > 1)?;
        Some(Control::name(
            "source",
            "Log",
            logs.iter().map(|log| log.label.as_str()),
            &chosen.label,
        ))
    }
}

fn explained(reason: &str) -> Vec<Block> {
    vec![Block::Panel(vec![Block::Lead(words::sentence(reason))])]
}
