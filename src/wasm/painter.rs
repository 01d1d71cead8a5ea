//! Draws on the page's own thread, since plotters-canvas cannot draw in a worker.

use super::{Reply, each};
use crate::chart::{self, Frame, LegendEntry, Probe, Viewport};
use crate::report::figure::Figure;
use plotters_canvas::CanvasBackend;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// A saved chart is at least this large, whatever the window was.
const SAVED_SIZE: (f64, f64) = (900.0, 300.0);

/// Holds one figure, so that its data cross into the module once and not with every frame.
#[wasm_bindgen]
pub struct ChartPainter {
    figure: Figure,
    drawn: Option<(Viewport, Frame)>,
}

fn backend(canvas: HtmlCanvasElement, viewport: &Viewport) -> Reply<CanvasBackend> {
    let (width, height) = viewport.device_size();
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    CanvasBackend::with_canvas_object(canvas)
        .ok_or_else(|| JsError::new("this browser cannot draw on a canvas"))
}

#[wasm_bindgen]
impl ChartPainter {
    #[wasm_bindgen(constructor)]
    pub fn new(figure: Ts<Figure>) -> Reply<Self> {
        Ok(Self { figure: figure.to_rust()?, drawn: None })
    }

    pub fn draw(&mut self, canvas: HtmlCanvasElement, viewport: Ts<Viewport>) -> Reply<Ts<Frame>> {
        let viewport = viewport.to_rust()?;
        let frame = chart::draw(backend(canvas, &viewport)?, &self.figure.chart, &viewport, None)?;
        self.drawn = Some((viewport, frame));
        Ok(frame.into_ts()?)
    }

    pub fn probe(&self, x: f64, y: f64) -> Reply<Option<Ts<Probe>>> {
        Ok(self
            .drawn
            .map(|(_, frame)| chart::probe(&self.figure.chart, &frame, (x, y)).into_ts())
            .transpose()?)
    }

    pub fn legend(&self, dark: bool) -> Reply<Vec<Ts<LegendEntry>>> {
        each(&chart::legend(&self.figure.chart, dark))
    }

    #[wasm_bindgen(js_name = drawCaptioned)]
    pub fn draw_captioned(&self, canvas: HtmlCanvasElement) -> Reply<()> {
        let viewport = self.saved_viewport();
        chart::draw(
            backend(canvas, &viewport)?,
            &self.figure.chart,
            &viewport,
            Some(&self.figure.title),
        )?;
        Ok(())
    }

    #[wasm_bindgen(js_name = captionedSvg)]
    pub fn captioned_svg(&self) -> String {
        chart::svg(&self.figure.chart, &self.saved_viewport(), Some(&self.figure.title))
    }

    fn saved_viewport(&self) -> Viewport {
        let (dark, zoom) =
            self.drawn.map_or((false, None), |(viewport, _)| (viewport.dark, viewport.zoom));
        Viewport {
            width: SAVED_SIZE.0,
            height: self.figure.height.max(SAVED_SIZE.1),
            ratio: 2.0,
            dark,
            zoom,
        }
    }
}
