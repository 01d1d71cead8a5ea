//! Draws a chart's grid, ticks and titles.

use super::frame::{CHARACTER, Frame};
use super::pen::{Drawn, Pen, half_width};
use super::ticks::{Tick, ticks};
use super::{AxisScale, Chart, Ink};
use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

impl<DB: DrawingBackend> Pen<DB> {
    pub(super) fn axes(&mut self, chart: &Chart) -> Drawn<DB> {
        let (Frame { x, y }, top, bottom) = (self.frame, self.frame.top(), self.frame.bottom());
        let (grid, text) = (self.theme.grid, self.theme.text);
        let named = |scale: &AxisScale| matches!(scale, AxisScale::Names { .. });
        // Names do not fit under a matrix, so its rows and columns have numbers.
        let matrix = named(&chart.x.scale) && named(&chart.y.scale);
        let number = |tick: &Tick| (tick.value.ceil() as usize).to_string();
        let spacing = if named(&chart.y.scale) { 14.0 } else { 26.0 };
        for tick in ticks(&chart.y, &y, spacing, x.start - 12.0 - 5.0 * CHARACTER) {
            let at = y.pixel(tick.value);
            if !named(&chart.y.scale) {
                self.stroke(&[(x.start, at), (x.end, at)], grid, 1.0)?;
            }
            let label =
                if matrix { format!("{} · {}", tick.label, number(&tick)) } else { tick.label };
            self.text(&label, (x.start - 6.0, at), HPos::Right, text)?;
        }
        let spacing = match &chart.x.scale {
            _ if matrix => 24.0,
            AxisScale::Names { names } => {
                let widest = names.iter().map(|name| 2.0 * half_width(name)).fold(0.0, f64::max);
                (x.length() / (x.high - x.low)).max((widest + 7.0).min(80.0)) - 0.01
            }
            _ => 68.0,
        };
        for tick in ticks(&chart.x, &x, spacing, spacing - 6.0) {
            let at = x.pixel(tick.value);
            self.stroke(&[(at, bottom), (at, bottom + 3.0)], text, 1.0)?;
            self.label(
                &if matrix { number(&tick) } else { tick.label },
                (at, bottom + 12.0),
                text,
            )?;
        }
        self.stroke(&[(x.start, bottom), (x.end, bottom)], self.theme.colour(Ink::Muted), 1.0)?;
        self.label(&chart.x.title, ((x.start + x.end) / 2.0, bottom + 28.0), text)?;
        self.label(&chart.y.title, (0.0, top - 12.0), text)
    }
}
