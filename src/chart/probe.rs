//! What lies under the pointer.

use super::frame::Frame;
use super::ticks::say;
use super::{Chart, Layer, Shape};
use crate::finding::words;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Probe {
    /// The values at the pointer itself.
    pub x: f64,
    pub y: f64,
    /// The place on the x axis, then a line for each layer that has a value there.
    pub lines: Vec<String>,
}

pub fn probe(chart: &Chart, frame: &Frame, pointer: (f64, f64)) -> Probe {
    let (x, y) = (frame.x.value(pointer.0), frame.y.value(pointer.1));
    let found: Vec<(f64, String)> =
        chart.layers.iter().filter_map(|layer| reading(chart, frame, layer, (x, y))).collect();
    let place = say(&chart.x, found.first().map_or(x, |found| found.0));
    let heading =
        if chart.x.title.is_empty() { place } else { format!("{}: {place}", chart.x.title) };
    Probe {
        x,
        y,
        lines: [heading].into_iter().chain(found.into_iter().map(|found| found.1)).collect(),
    }
}

/// Where on the x axis the layer's nearest value is, and that value in words.
fn reading(
    chart: &Chart,
    frame: &Frame,
    layer: &Layer,
    (x, y): (f64, f64),
) -> Option<(f64, String)> {
    let value = |value: f64| value.is_finite().then(|| say(&chart.y, value));
    let bin = |edges: &[f64], at: f64| {
        edges.partition_point(|&edge| edge <= at).checked_sub(1).filter(|bin| bin + 1 < edges.len())
    };
    let (at, text) = match &layer.shape {
        _ if layer.name.is_empty() => return None,
        Shape::Dots { x: xs, y: ys } if !xs.is_sorted() => {
            let (across, up) = (frame.x.pixel(x), frame.y.pixel(y));
            let distance =
                |&i: &usize| (frame.x.pixel(xs[i]) - across).hypot(frame.y.pixel(ys[i]) - up);
            let i = (0..xs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            (xs[i], value(ys[i])?)
        }
        Shape::Line { x: xs, y: ys } | Shape::Dots { x: xs, y: ys } => {
            nearest(xs, x, frame).and_then(|i| Some((xs[i], value(ys[i])?)))?
        }
        Shape::Band { x: xs, low, high } => {
            let i = nearest(xs, x, frame)?;
            (xs[i], format!("{} to {}", value(low[i])?, value(high[i])?))
        }
        Shape::Bars { edges, heights } => {
            let i = bin(edges, x)?;
            ((edges[i] + edges[i + 1]) / 2.0, value(heights[i])?)
        }
        Shape::Cells { x_edges, y_edges, values, signed } => {
            let (column, row) = (bin(x_edges, x)?, bin(y_edges, y)?);
            let cell = values[column * (y_edges.len() - 1) + row];
            let text = match signed {
                true => format!(
                    "with {}: {} {}",
                    say(&chart.y, y),
                    layer.name,
                    words::number((cell * 100.0).round() / 100.0)
                ),
                false => format!(
                    "{} to {}: {}",
                    value(y_edges[row])?,
                    value(y_edges[row + 1])?,
                    words::counted(cell, &layer.name)
                ),
            };
            return Some((x_edges[column], text));
        }
        &Shape::Span { from, to } if (from..=to).contains(&x) => {
            return Some((x, layer.name.clone()));
        }
        _ => return None,
    };
    Some((at, format!("{}: {text}", layer.name)))
}

/// The closest of the ascending `xs`, unless the pointer is well past their ends.
fn nearest(xs: &[f64], x: f64, frame: &Frame) -> Option<usize> {
    let after = xs.partition_point(|&other| other < x);
    let candidates = after.saturating_sub(1)..(after + 1).min(xs.len());
    let i = candidates.min_by(|&a, &b| (xs[a] - x).abs().total_cmp(&(xs[b] - x).abs()))?;
    let between_points = after > 0 && after < xs.len();
    (between_points || (frame.x.pixel(xs[i]) - frame.x.pixel(x)).abs() < 8.0).then_some(i)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::{Axis, AxisScale, Ink, Viewport};
    use crate::table::Unit;

    #[test]
    fn the_nearest_value_is_read_with_its_unit() {
        let chart = Chart::new(
            Axis::new(AxisScale::Row, &Unit::Plain),
            Axis::new(AxisScale::Log, &Unit::Millis),
        );
        let chart =
            chart.with("median", Ink::MAIN, Shape::line([(1.0, 10.0), (2.0, 1500.0), (3.0, 30.0)]));
        let frame = Frame::new(
            &chart,
            &Viewport { width: 400.0, height: 200.0, ratio: 2.0, dark: false, zoom: None },
            0.0,
        );
        let found = probe(&chart, &frame, (frame.x.pixel(2.2), frame.y.pixel(100.0)));
        assert_eq!(found.lines, ["row 2", "median: 1.5 s"]);
        assert!((found.y - 100.0).abs() < 1e-9);
    }
}
