//! A chart with its words.

use crate::chart::Chart;
use serde::{Deserialize, Serialize};

/// What dragging or clicking on a chart does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Interaction {
    /// Only the value under the pointer, and no stop for the keyboard.
    None,
    Read,
    /// A click sets the place's `at`.
    Pick,
    Zoom,
    /// A drag asks what is different in that range of time.
    Brush,
    /// The same, for a range of time and of values.
    Box,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Figure {
    pub id: String,
    pub title: String,
    /// What the chart shows, for those who cannot see it.
    pub description: String,
    /// In CSS pixels.
    pub height: f64,
    pub interaction: Interaction,
    /// The column whose values a box selects.
    pub measure: Option<String>,
    pub chart: Chart,
}

impl Figure {
    pub fn new(id: &str, title: impl Into<String>, height: f64, chart: Chart) -> Self {
        let description = crate::chart::describe(&chart);
        Self {
            id: id.into(),
            title: title.into(),
            description,
            height,
            interaction: Interaction::Read,
            measure: None,
            chart,
        }
    }

    pub fn on(self, interaction: Interaction) -> Self {
        Self { interaction, ..self }
    }
}
