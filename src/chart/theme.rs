//! Colours. The first series' are Okabe and Ito's, which colour-blind readers can tell apart.

use super::{Chart, Layer, Shape};
use plotters::style::RGBColor;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Ink {
    /// A colour of the palette, which repeats.
    Series(usize),
    /// The same colour, paler: raw points under their trend, or a band.
    Pale(usize),
    /// What the subject is compared with.
    Muted,
    /// Times and limits that a finding points to.
    Accent,
}

impl Ink {
    pub const MAIN: Self = Self::Series(0);
    pub const TROUBLE: Self = Self::Series(1);
}

const fn rgb(hex: u32) -> RGBColor {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub struct Theme {
    pub paper: RGBColor,
    pub text: RGBColor,
    pub strong: RGBColor,
    pub grid: RGBColor,
    muted: RGBColor,
    series: [u32; 10],
}

const LIGHT: Theme = Theme {
    paper: rgb(0xffffff),
    text: rgb(0x56616f),
    strong: rgb(0x1b2430),
    grid: rgb(0xe6e9ee),
    muted: rgb(0x8a94a3),
    series: [
        0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x7a6a00, 0x332288, 0x882255,
        0x8a8a8a,
    ],
};

const DARK: Theme = Theme {
    paper: rgb(0x171c24),
    text: rgb(0xa3adbb),
    strong: rgb(0xe7ebf0),
    grid: rgb(0x2a323e),
    muted: rgb(0x7d8898),
    series: [
        0x56b4e9, 0xf0863c, 0x2cc295, 0xdb8fba, 0xf0e442, 0x3b82d0, 0xe69f00, 0x9d8cf0, 0xcc6677,
        0xbbbbbb,
    ],
};

impl Theme {
    pub fn get(dark: bool) -> &'static Self {
        if dark { &DARK } else { &LIGHT }
    }

    pub fn colour(&self, ink: Ink) -> RGBColor {
        match ink {
            Ink::Series(index) => rgb(self.series[index % self.series.len()]),
            Ink::Pale(index) => self.tint(Ink::Series(index), 0.36),
            Ink::Muted => self.muted,
            Ink::Accent => self.strong,
        }
    }

    /// The ink thinned with the paper's colour: 0 is paper, 1 is ink.
    pub fn tint(&self, ink: Ink, strength: f64) -> RGBColor {
        let (from, to) = (self.paper, self.colour(ink));
        let mix = |from: u8, to: u8| {
            (f64::from(from) + (f64::from(to) - f64::from(from)) * strength) as u8
        };
        RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LegendEntry {
    pub name: String,
    /// As CSS.
    pub colour: String,
}

/// The layers that a legend names: each name once, and none where there is nothing to tell apart.
pub fn listed(chart: &Chart) -> Vec<&Layer> {
    let mut layers: Vec<&Layer> = Vec::new();
    for layer in &chart.layers {
        let labels_itself =
            matches!(layer.shape, Shape::Mark { .. } | Shape::Label { .. } | Shape::Cells { .. });
        if !layer.name.is_empty()
            && !labels_itself
            && layers.iter().all(|other| other.name != layer.name)
        {
            layers.push(layer);
        }
    }
    if layers.len() < 2 { Vec::new() } else { layers }
}

/// In the page the legend is HTML, which can wrap: plotters cannot measure text without a window.
pub fn legend(chart: &Chart, dark: bool) -> Vec<LegendEntry> {
    let entry = |layer: &Layer| {
        let RGBColor(red, green, blue) = Theme::get(dark).colour(layer.ink);
        LegendEntry { name: layer.name.clone(), colour: format!("#{red:02x}{green:02x}{blue:02x}") }
    };
    listed(chart).into_iter().map(entry).collect()
}
