//! Strokes, fills and labels in CSS pixels, on any of plotters' backends.

use super::Chart;
use super::frame::{CHARACTER, FONT, Frame, Viewport};
use super::theme::Theme;
use plotters::coord::Shift;
use plotters::element::{Drawable, PointCollection};
use plotters::prelude::{
    Color, DrawingArea, DrawingAreaErrorKind, DrawingBackend, IntoDrawingArea, IntoFont,
    PathElement, RGBColor, Rectangle, Text,
};
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub type Drawn<DB> = Result<(), DrawingAreaErrorKind<<DB as DrawingBackend>::ErrorType>>;
pub type Point = (f64, f64);

pub const CAPTION_HEIGHT: f64 = 24.0;

pub struct Pen<DB: DrawingBackend> {
    pub area: DrawingArea<DB, Shift>,
    pub frame: Frame,
    pub viewport: Viewport,
    pub theme: &'static Theme,
    font: f64,
    /// The boxes of the labels so far, as their centre and half their width.
    labels: Vec<(Point, f64)>,
}

impl<DB: DrawingBackend> Pen<DB> {
    pub fn new(
        backend: DB,
        chart: &Chart,
        viewport: &Viewport,
        caption: Option<&str>,
        font_scale: f64,
    ) -> Self {
        Self {
            area: backend.into_drawing_area(),
            frame: Frame::new(chart, viewport, caption.map_or(0.0, |_| CAPTION_HEIGHT)),
            viewport: *viewport,
            theme: Theme::get(viewport.dark),
            font: FONT * font_scale * viewport.ratio,
            labels: Vec::new(),
        }
    }

    pub fn device(&self, (x, y): Point) -> (i32, i32) {
        ((x * self.viewport.ratio).round() as i32, (y * self.viewport.ratio).round() as i32)
    }

    pub fn put<'a, E: Drawable<DB>>(&self, element: &'a E) -> Drawn<DB>
    where
        &'a E: PointCollection<'a, (i32, i32)>,
    {
        self.area.draw(element)
    }

    pub fn fill(&self, from: Point, to: Point, colour: RGBColor) -> Drawn<DB> {
        // However narrow, a bar or a cell must show.
        let (from, to) = (self.device(from), self.device(to));
        self.put(&Rectangle::new([from, (to.0.max(from.0 + 1), to.1)], colour.filled()))
    }

    pub fn stroke(&self, points: &[Point], colour: RGBColor, width: f64) -> Drawn<DB> {
        match *points {
            [(x, y)] => self.fill((x - width, y - width), (x + width, y + width), colour),
            // A path along whole pixels is blurred over two of them; a rectangle is sharp.
            [from, to] if from.1 == to.1 => self.fill(from, (to.0, to.1 + width), colour),
            [from, to] if from.0 == to.0 => self.fill(from, (to.0 + width, to.1), colour),
            _ => {
                let path: Vec<_> = points.iter().map(|&point| self.device(point)).collect();
                // A wide stroke is many times slower to fill, and adds nothing to a line that is all zigzag.
                let dense = points.len() as f64 > self.frame.x.length();
                let pixels = if dense {
                    self.viewport.ratio.floor()
                } else {
                    (width * self.viewport.ratio).round()
                };
                self.put(&PathElement::new(path, colour.stroke_width(pixels.max(1.0) as u32)))
            }
        }
    }

    pub fn dashes(&self, from: Point, to: Point, colour: RGBColor) -> Drawn<DB> {
        let length = (to.0 - from.0).hypot(to.1 - from.1);
        let along = |distance: f64| {
            (
                from.0 + (to.0 - from.0) * distance / length,
                from.1 + (to.1 - from.1) * distance / length,
            )
        };
        let starts = (0..length as usize).step_by(8).map(|start| start as f64);
        starts.into_iter().try_for_each(|start| {
            self.stroke(&[along(start), along((start + 4.0).min(length))], colour, 1.0)
        })
    }

    /// Centred text, kept inside the chart, and left out where it would cover an earlier label.
    pub fn label(&mut self, text: &str, (x, y): Point, colour: RGBColor) -> Drawn<DB> {
        let half = half_width(text);
        let centre = (x.min(self.viewport.width - half).max(half + 2.0), y);
        let covers = |&((x, y), other): &(Point, f64)| {
            (x - centre.0).abs() < half + other + 2.0 && (y - centre.1).abs() < FONT
        };
        if text.is_empty() || self.labels.iter().any(covers) {
            return Ok(());
        }
        self.labels.push((centre, half));
        self.text(text, centre, HPos::Center, colour)
    }

    pub fn text(&self, text: &str, at: Point, anchor: HPos, colour: RGBColor) -> Drawn<DB> {
        let style = ("sans-serif", self.font)
            .into_font()
            .color(&colour)
            .pos(Pos::new(anchor, VPos::Center));
        self.put(&Text::new(text.replace(char::is_control, " "), self.device(at), style))
    }
}

pub fn half_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER / 2.0
}
