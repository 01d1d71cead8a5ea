//! Charts as plain data, and one way to draw them on a canvas or as SVG.

mod axes;
mod describe;
mod draw;
mod frame;
mod pen;
mod probe;
mod theme;
mod thin;
mod ticks;

pub use describe::describe;
pub use draw::{draw, svg};
pub use frame::{Frame, Viewport, extent};
pub use probe::{Probe, probe};
pub use theme::{Ink, LegendEntry, legend};
pub use thin::outline;

use crate::table::Unit;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// Drawn in order, so the last lies on top.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Axis {
    pub scale: AxisScale,
    pub unit: Unit,
    pub title: String,
    /// Without one, the axis fits what is on show.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AxisScale {
    Linear,
    Log,
    /// Milliseconds since 1970, labelled in the zone.
    Time {
        zone: String,
    },
    /// From 0 to 1, for series that are each scaled to their own range.
    Relative,
    /// A file's rows, where it has no times.
    Row,
    /// Name `i` covers `i` to `i + 1`, from the left or from the top.
    Names {
        names: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Layer {
    /// Shown in the legend and under the pointer. A layer with no name is in neither.
    pub name: String,
    pub ink: Ink,
    pub shape: Shape,
}

/// NaN is a gap in every shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// `x` ascends.
    Line {
        x: Vec<f64>,
        y: Vec<f64>,
    },
    Dots {
        x: Vec<f64>,
        y: Vec<f64>,
    },
    Band {
        x: Vec<f64>,
        low: Vec<f64>,
        high: Vec<f64>,
    },
    /// Bar `i` stands between edges `i` and `i + 1`.
    Bars {
        edges: Vec<f64>,
        heights: Vec<f64>,
    },
    /// `values` run column by column. Signed ones lie from -1 to 1; others are counts.
    Cells {
        x_edges: Vec<f64>,
        y_edges: Vec<f64>,
        values: Vec<f64>,
        signed: bool,
    },
    /// A vertical line, labelled with the layer's name.
    Mark {
        x: f64,
    },
    Span {
        from: f64,
        to: f64,
    },
    /// A horizontal line.
    Level {
        y: f64,
    },
    /// The layer's name, above a point.
    Label {
        x: f64,
        y: f64,
    },
}

impl Axis {
    pub fn new(scale: AxisScale, unit: &Unit) -> Self {
        Self { scale, unit: unit.clone(), title: String::new(), range: None }
    }

    pub fn linear(unit: &Unit) -> Self {
        Self::new(AxisScale::Linear, unit)
    }

    pub fn names(names: Vec<String>) -> Self {
        let count = names.len() as f64;
        Self::new(AxisScale::Names { names }, &Unit::Plain).between(0.0, count)
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn between(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }
}

impl Shape {
    /// A line, thinned to a size that is cheap to send to the page.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (x, y) = thin::of_points(points);
        Self::Line { x, y }
    }

    /// Dots, thinned as a line is, so that the spikes stay.
    pub fn dots(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (x, y) = thin::of_points(points);
        Self::Dots { x, y }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, layers: Vec::new() }
    }

    pub fn add(&mut self, name: impl Into<String>, ink: Ink, shape: Shape) {
        self.layers.push(Layer { name: name.into(), ink, shape });
    }

    pub fn with(mut self, name: impl Into<String>, ink: Ink, shape: Shape) -> Self {
        self.add(name, ink, shape);
        self
    }
}
