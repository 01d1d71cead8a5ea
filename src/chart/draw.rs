//! Draws a chart with plotters, on any backend.
//!
//! Shapes are clipped here and drawn in pixels: plotters clamps points to the border, which bends lines.

use super::frame::{Frame, Viewport};
use super::pen::{CAPTION_HEIGHT, Drawn, Pen, Point, half_width};
use super::theme::listed;
use super::{Chart, Ink, Layer, Shape};
use crate::finding::words;
use plotters::prelude::{
    Color, DrawingAreaErrorKind, DrawingBackend, Polygon, RGBColor, SVGBackend,
};
use plotters::style::text_anchor::HPos;
use std::collections::HashSet;

/// plotters-svg divides every font size by this.
const SVG_FONT_SHRINK: f64 = 1.24;
/// Shades of a heatmap. Few enough that neighbouring cells can share a rectangle.
const SHADES: f64 = 14.0;

/// Draws the chart. With a caption it gets a legend too, for use outside the page.
pub fn draw<DB: DrawingBackend>(
    backend: DB,
    chart: &Chart,
    viewport: &Viewport,
    caption: Option<&str>,
) -> Result<Frame, DrawingAreaErrorKind<DB::ErrorType>> {
    Pen::new(backend, chart, viewport, caption, 1.0).chart(chart, caption)
}

/// The same as an `<svg>` element.
pub fn svg(chart: &Chart, viewport: &Viewport, caption: Option<&str>) -> String {
    let mut text = String::new();
    let backend = SVGBackend::with_string(&mut text, viewport.device_size());
    let drawn = Pen::new(backend, chart, viewport, caption, SVG_FONT_SHRINK).chart(chart, caption);
    drawn.map_or_else(|_| String::new(), |_| text)
}

impl<DB: DrawingBackend> Pen<DB> {
    fn chart(
        mut self,
        chart: &Chart,
        caption: Option<&str>,
    ) -> Result<Frame, DrawingAreaErrorKind<DB::ErrorType>> {
        self.area.fill(&self.theme.paper)?;
        let (behind, in_front): (Vec<_>, Vec<_>) =
            chart.layers.iter().partition(|layer| matches!(layer.shape, Shape::Span { .. }));
        behind.into_iter().try_for_each(|layer| self.layer(layer, chart))?;
        self.axes(chart)?;
        in_front.into_iter().try_for_each(|layer| self.layer(layer, chart))?;
        caption.map_or(Ok(()), |caption| self.caption(chart, caption))?;
        self.area.present().map(|()| self.frame)
    }

    fn caption(&self, chart: &Chart, caption: &str) -> Drawn<DB> {
        let middle = CAPTION_HEIGHT / 2.0;
        self.text(caption, (8.0, middle), HPos::Left, self.theme.strong)?;
        let mut left = 2.0 * half_width(caption) + 24.0;
        for layer in listed(chart) {
            let name = words::shortened(&layer.name, 32);
            self.fill(
                (left, middle - 4.0),
                (left + 8.0, middle + 4.0),
                self.theme.colour(layer.ink),
            )?;
            self.text(&name, (left + 12.0, middle), HPos::Left, self.theme.text)?;
            left += 2.0 * half_width(&name) + 22.0;
        }
        Ok(())
    }

    fn layer(&mut self, layer: &Layer, chart: &Chart) -> Drawn<DB> {
        let (Frame { x: across, y: up }, top, bottom) =
            (self.frame, self.frame.top(), self.frame.bottom());
        let colour = self.theme.colour(layer.ink);
        match &layer.shape {
            Shape::Line { x, y } => {
                let width = if matches!(layer.ink, Ink::Series(_)) { 1.6 } else { 1.0 };
                self.runs(x, y).iter().try_for_each(|run| self.stroke(run, colour, width))
            }
            Shape::Dots { x, y } => self.dots(x, y, colour),
            Shape::Band { x, low, high } => {
                self.runs(x, low).into_iter().zip(self.runs(x, high)).try_for_each(|(low, high)| {
                    let outline: Vec<_> = low
                        .iter()
                        .chain(high.iter().rev())
                        .map(|&point| self.device(point))
                        .collect();
                    self.put(&Polygon::new(outline, colour.mix(0.55)))
                })
            }
            Shape::Bars { edges, heights } => {
                let bars = edges
                    .windows(2)
                    .zip(heights)
                    .filter(|(_, height)| height.is_finite() && **height != 0.0);
                bars.into_iter().try_for_each(|(edges, &height)| {
                    let (left, right) =
                        (across.clamped_pixel(edges[0]), across.clamped_pixel(edges[1]));
                    let gap = if right - left > 6.0 { 0.08 * (right - left) } else { 0.0 };
                    self.fill(
                        (left + gap, up.clamped_pixel(height)),
                        (right - gap, up.clamped_pixel(0.0)),
                        colour,
                    )
                })
            }
            Shape::Cells { x_edges, y_edges, values, signed } => {
                self.cells(x_edges, y_edges, values, *signed)
            }
            &Shape::Mark { x } if across.holds(x) => {
                let at = across.pixel(x);
                self.dashes((at, top), (at, bottom), colour)?;
                self.label(&layer.name, (at, top - 8.0), colour)
            }
            &Shape::Span { from, to } if from <= across.high && to >= across.low => {
                let (left, right) = (across.clamped_pixel(from), across.clamped_pixel(to));
                self.fill((left - 1.0, top), (right + 1.0, bottom), self.theme.tint(layer.ink, 0.2))
            }
            &Shape::Level { y } if up.holds(y) => {
                self.dashes((across.start, up.pixel(y)), (across.end, up.pixel(y)), colour)
            }
            &Shape::Label { x, y } if across.holds(x) => {
                let half = half_width(&layer.name);
                // A long label must clear the axis and every bar. A short one has its own bar's room.
                let is_long = layer.name.chars().count() > 6;
                let at = across.pixel(x).max(if is_long { across.start + half } else { 0.0 });
                let reach = if is_long { half + 3.0 } else { 0.85 * half };
                let y =
                    y.max(tallest_bar(chart, across.value(at - reach), across.value(at + reach)));
                self.label(&layer.name, (at, up.clamped_pixel(y) - 9.0), self.theme.strong)
            }
            _ => Ok(()),
        }
    }

    /// The unbroken stretches of a line, clipped, with at most four points in a column of pixels.
    fn runs(&self, x: &[f64], y: &[f64]) -> Vec<Vec<Point>> {
        let Frame { x: across, y: up } = self.frame;
        let first = x.partition_point(|&x| x < across.low).saturating_sub(1);
        let last = (x.partition_point(|&x| x <= across.high) + 1).min(x.len());
        let points: Vec<Point> = (first..last)
            .map(|i| {
                (across.pixel(x[i]), if y[i].is_nan() { y[i] } else { up.clamped_pixel(y[i]) })
            })
            .collect();
        let column = |point: &Point| (point.0 * self.viewport.ratio) as i64;
        let outline = |points: &[Point]| {
            let (low, high) = points.iter().fold((f64::MAX, f64::MIN), |(low, high), point| {
                (low.min(point.1), high.max(point.1))
            });
            [points[0], (points[0].0, low), (points[0].0, high), points[points.len() - 1]]
        };
        let runs = points.split(|point| point.1.is_nan()).map(|run| {
            let mut run: Vec<Point> =
                run.chunk_by(|a, b| column(a) == column(b)).flat_map(outline).collect();
            run.dedup();
            clip(&mut run, across.start, across.end);
            run
        });
        runs.filter(|run| !run.is_empty()).collect()
    }

    fn dots(&self, x: &[f64], y: &[f64], colour: RGBColor) -> Drawn<DB> {
        let Frame { x: across, y: up } = self.frame;
        let shown: Vec<_> =
            x.iter().zip(y).filter(|(x, y)| across.holds(**x) && up.holds(**y)).collect();
        if shown.len() as f64 > 4.0 * across.length() && x.is_sorted() {
            // So many dots merge into a band, which one path draws much faster.
            return self.runs(x, y).iter().try_for_each(|run| self.stroke(run, colour, 1.0));
        }
        let half = if shown.len() > 300 { 1.0 } else { 1.6 };
        let mut covered = HashSet::new();
        let centres = shown.into_iter().map(|(&x, &y)| (across.pixel(x), up.pixel(y)));
        centres
            .filter(|&(x, y)| covered.insert(((x / 2.0) as i32, (y / 2.0) as i32)))
            .try_for_each(|(x, y)| self.fill((x - half, y - half), (x + half, y + half), colour))
    }

    fn cells(&self, x_edges: &[f64], y_edges: &[f64], values: &[f64], signed: bool) -> Drawn<DB> {
        let Frame { x: across, y: up } = self.frame;
        let most = values.iter().copied().fold(0.0, f64::max);
        let shade = |value: f64| match signed {
            // Squared, so that weak correlations fade and the groups stand out.
            true => (value * value.abs() * SHADES).round() as i32,
            false if value > 0.0 => {
                (2.0 + (value / most).powf(0.4) * (SHADES - 2.0)).round() as i32
            }
            false => 0,
        };
        for (edges, column) in x_edges.windows(2).zip(values.chunks(y_edges.len().max(2) - 1)) {
            let (left, right) = (across.clamped_pixel(edges[0]), across.clamped_pixel(edges[1]));
            let shades: Vec<i32> = column.iter().map(|&value| shade(value)).collect();
            let mut row = 0;
            for run in shades.chunk_by(|a, b| a == b) {
                if run[0] != 0 && left < right {
                    let ink = if run[0] > 0 { Ink::MAIN } else { Ink::TROUBLE };
                    let colour = self.theme.tint(ink, f64::from(run[0].abs()) / SHADES);
                    self.fill(
                        (left, up.clamped_pixel(y_edges[row])),
                        (right, up.clamped_pixel(y_edges[row + run.len()])),
                        colour,
                    )?;
                }
                row += run.len();
            }
        }
        Ok(())
    }
}

/// The height that a label between two values must clear.
fn tallest_bar(chart: &Chart, from: f64, to: f64) -> f64 {
    let of_layer = |layer: &Layer| match &layer.shape {
        Shape::Bars { edges, heights } => {
            let beneath =
                edges.windows(2).zip(heights).filter(|(edges, _)| edges[0] < to && from < edges[1]);
            beneath.fold(f64::MIN, |tallest, (_, &height)| tallest.max(height))
        }
        _ => f64::MIN,
    };
    chart.layers.iter().map(of_layer).fold(f64::MIN, f64::max)
}

/// Moves the ends of a run, which may lie outside, along their segments to the borders.
fn clip(run: &mut Vec<Point>, left: f64, right: f64) {
    let at = |outer: Point, inner: Point, x: f64| {
        (x, outer.1 + (inner.1 - outer.1) * (x - outer.0) / (inner.0 - outer.0))
    };
    if let Some(inside) = run.iter().position(|point| point.0 >= left).filter(|&inside| inside > 0)
    {
        run[inside - 1] = at(run[inside - 1], run[inside], left);
    }
    if let Some(outside) =
        run.iter().position(|point| point.0 > right).filter(|&outside| outside > 0)
    {
        run[outside] = at(run[outside], run[outside - 1], right);
    }
    run.retain(|point| (left..=right).contains(&point.0));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::{Axis, AxisScale};
    use crate::table::Unit;

    const VIEWPORT: Viewport =
        Viewport { width: 400.0, height: 200.0, ratio: 1.0, dark: false, zoom: None };

    fn line(scale: AxisScale, values: &[f64]) -> Chart {
        let shape = Shape::line(values.iter().enumerate().map(|(i, &value)| (i as f64, value)));
        Chart::new(Axis::linear(&Unit::Plain), Axis::new(scale, &Unit::Millis)).with(
            "",
            Ink::MAIN,
            shape,
        )
    }

    #[test]
    fn a_gap_splits_a_line() {
        let drawn = svg(
            &line(AxisScale::Linear, &[1.0, 2.0, 4.0, f64::NAN, 3.0, 1.0, 2.0]),
            &VIEWPORT,
            None,
        );
        assert_eq!(drawn.matches("<polyline").count(), 2);
    }

    #[test]
    fn empty_flat_and_extreme_data_are_drawn() {
        for values in [
            &[][..],
            &[f64::NAN],
            &[0.0, 0.0],
            &[5.0, 5.0],
            &[-1.0, 1e300],
            &[f64::INFINITY, 1.0],
            &[1e-300, 2e-300],
        ] {
            for scale in [AxisScale::Linear, AxisScale::Log] {
                let drawn = svg(&line(scale, values), &VIEWPORT, None);
                assert!(drawn.ends_with("</svg>\n") && !drawn.contains("NaN"), "{values:?}");
            }
        }
    }

    #[test]
    fn a_zoomed_line_keeps_its_slope() {
        let mut run = vec![(-10.0, 0.0), (10.0, 20.0), (30.0, 0.0)];
        clip(&mut run, 0.0, 20.0);
        assert_eq!(run, [(0.0, 10.0), (10.0, 20.0), (20.0, 10.0)]);
    }

    #[test]
    fn names_stay_text() {
        let chart =
            line(AxisScale::Linear, &[1.0, 2.0]).with("<b>", Ink::Accent, Shape::Mark { x: 0.5 });
        assert!(svg(&chart, &VIEWPORT, None).contains("&lt;b&gt;"));
    }
}
