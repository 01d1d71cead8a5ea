//! Where a chart's values land on the screen, and the way back.

use super::{Axis, AxisScale, Chart, Shape};
use serde::{Deserialize, Serialize};

/// The size of labels, in CSS pixels.
pub const FONT: f64 = 11.5;
/// A generous mean width of a character, for keeping labels apart without measuring them.
pub const CHARACTER: f64 = 0.58 * FONT;

/// The surface that a chart is drawn on. Lengths are CSS pixels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    /// Device pixels in a CSS pixel.
    pub ratio: f64,
    pub dark: bool,
    /// The part of the x axis on show.
    pub zoom: Option<(f64, f64)>,
}

impl Viewport {
    pub fn device_size(&self) -> (u32, u32) {
        ((self.width * self.ratio).round() as u32, (self.height * self.ratio).round() as u32)
    }
}

/// One axis: the values `low` and `high` lie at the pixels `start` and `end`.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Ruler {
    pub low: f64,
    pub high: f64,
    pub start: f64,
    pub end: f64,
    pub log: bool,
}

impl Ruler {
    /// The only way to a range, so that every one is finite and wider than nothing.
    fn new(axis: &Axis, range: Option<(f64, f64)>, (start, end): (f64, f64)) -> Self {
        let log = axis.scale == AxisScale::Log;
        let usable = |&(low, high): &(f64, f64)| {
            (high - low).is_finite() && low <= high && (!log || low > 0.0)
        };
        let (mut low, mut high) = range.filter(usable).unwrap_or((1.0, 10.0));
        if high - low <= 1e-12 * high.abs() {
            let half = match axis.scale {
                AxisScale::Time { .. } => 1000.0,
                _ if low == 0.0 => 1.0,
                _ => 0.25 * low.abs(),
            };
            (low, high) = (if low == 0.0 { 0.0 } else { low - half }, high + half);
        }
        Self { low, high, start, end, log }
    }

    fn warp(&self, value: f64) -> f64 {
        if self.log { value.max(f64::MIN_POSITIVE).ln() } else { value }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let (low, high) = (self.warp(self.low), self.warp(self.high));
        self.start + (self.warp(value) - low) / (high - low) * (self.end - self.start)
    }

    pub fn clamped_pixel(&self, value: f64) -> f64 {
        self.pixel(value.clamp(self.low, self.high))
    }

    pub fn value(&self, pixel: f64) -> f64 {
        let (low, high) = (self.warp(self.low), self.warp(self.high));
        let warped =
            low + ((pixel - self.start) / (self.end - self.start)).clamp(0.0, 1.0) * (high - low);
        if self.log { warped.exp() } else { warped }
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn length(&self) -> f64 {
        (self.end - self.start).abs()
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Frame {
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    /// `headroom` is left free at the top, for a caption.
    pub fn new(chart: &Chart, viewport: &Viewport, headroom: f64) -> Self {
        let named_rows = matches!(chart.y.scale, AxisScale::Names { .. });
        // One margin for all numeric axes keeps stacked charts aligned.
        let left = match &chart.y.scale {
            AxisScale::Names { names } => {
                let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
                ((longest + 5) as f64 * CHARACTER + 14.0).min(0.38 * viewport.width)
            }
            _ => 62.0,
        };
        let has_labels = chart.layers.iter().any(|layer| {
            !layer.name.is_empty()
                && matches!(layer.shape, Shape::Label { .. } | Shape::Mark { .. })
        });
        let top = headroom + if has_labels || !chart.y.title.is_empty() { 20.0 } else { 8.0 };
        let bottom =
            (viewport.height - if chart.x.title.is_empty() { 20.0 } else { 36.0 }).max(top + 1.0);

        let whole = chart.x.range.or_else(|| {
            extent_on(&chart.x, chart.layers.iter().flat_map(|layer| x_values(&layer.shape)))
        });
        let zoomed = viewport
            .zoom
            .zip(whole)
            .map(|(zoom, whole)| (zoom.0.max(whole.0), zoom.1.min(whole.1)));
        let shown = zoomed.filter(|(low, high)| low < high).or(whole);
        let x = Ruler::new(&chart.x, shown, (left, (viewport.width - 10.0).max(left + 1.0)));

        let fitted = || {
            extent_on(&chart.y, chart.layers.iter().flat_map(|layer| y_values(&layer.shape, x)))
                .map(|range| padded(chart, range))
        };
        let y = Ruler::new(
            &chart.y,
            chart.y.range.or_else(fitted),
            if named_rows { (top, bottom) } else { (bottom, top) },
        );
        Self { x, y }
    }

    pub fn top(&self) -> f64 {
        self.y.start.min(self.y.end)
    }

    pub fn bottom(&self) -> f64 {
        self.y.start.max(self.y.end)
    }
}

/// The lowest and the highest of the finite values.
pub fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn extent_on(axis: &Axis, values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    extent(values.filter(|&value| axis.scale != AxisScale::Log || value > 0.0))
}

fn padded(chart: &Chart, (low, high): (f64, f64)) -> (f64, f64) {
    if chart.layers.iter().any(|layer| matches!(layer.shape, Shape::Cells { .. })) {
        return (low, high);
    }
    if chart.y.scale == AxisScale::Log {
        return (low / 1.15, high * 1.15);
    }
    let margin = 0.06 * (high - low);
    // Zero is worth showing when it is near, and a range should not suggest values below it.
    let from_zero = low >= 0.0 && low < 0.5 * high;
    (if from_zero { 0.0 } else { low - margin }, high + margin)
}

fn x_values(shape: &Shape) -> impl Iterator<Item = f64> {
    let values: &[f64] = match shape {
        Shape::Line { x, .. } | Shape::Dots { x, .. } | Shape::Band { x, .. } => x,
        Shape::Bars { edges, .. } | Shape::Cells { x_edges: edges, .. } => edges,
        _ => &[],
    };
    values.iter().copied()
}

fn y_values(shape: &Shape, ruler: Ruler) -> Box<dyn Iterator<Item = f64> + '_> {
    fn shown<'a>(x: &'a [f64], y: &'a [f64], ruler: Ruler) -> impl Iterator<Item = f64> + 'a {
        x.iter().zip(y).filter(move |(x, _)| ruler.holds(**x)).map(|(_, y)| *y)
    }
    match shape {
        Shape::Line { x, y } | Shape::Dots { x, y } => Box::new(shown(x, y, ruler)),
        Shape::Band { x, low, high } => Box::new(shown(x, low, ruler).chain(shown(x, high, ruler))),
        Shape::Bars { edges, heights } => Box::new(shown(edges, heights, ruler).chain([0.0])),
        Shape::Cells { y_edges, .. } => Box::new(y_edges.iter().copied()),
        Shape::Level { y } => Box::new([*y].into_iter()),
        _ => Box::new([].into_iter()),
    }
}
