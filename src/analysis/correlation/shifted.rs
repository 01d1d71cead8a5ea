//! Two series at a lag, and the search for the lag at which they agree best.

use super::link::{Agreement, SUPPORTING};
use super::portrait::{FEWEST_SAMPLES, Layer, Portrait};
use crate::stats::{line::PairSums, vector};

/// Two portraits, with the second read `lag` samples later.
pub struct Shifted<'a> {
    pub a: &'a Portrait,
    pub b: &'a Portrait,
    pub lag: isize,
    samples: PairSums,
}

impl<'a> Shifted<'a> {
    pub fn new(a: &'a Portrait, b: &'a Portrait, lag: isize) -> Self {
        let (x, y) = at_lag(a.layer(Layer::Samples), b.layer(Layer::Samples), lag);
        Self { a, b, lag, samples: vector::pair_sums(x, y) }
    }

    /// The lag at which a layer agrees best, if that is not 0 and no other peak rivals it, as
    /// another would between two series of one period.
    pub fn best_shift(&self, layer: Layer) -> Option<Self> {
        const RIVAL: f32 = 0.75;
        let products = self.a.transform(layer).lagged_products(self.b.transform(layer));
        let height = vector::largest(&products);
        let peak = products.iter().position(|product| product.abs() == height)?;
        let high = |product: &&f32| product.abs() > RIVAL * height;
        let lobe = products[peak..].iter().take_while(high).count()
            + products[..peak].iter().rev().take_while(high).count();
        let reach = self.a.reach() as isize;
        let mut lag = peak as isize - reach;
        if lag == 0 || f64::from(height) < SUPPORTING || products.iter().filter(high).count() > lobe
        {
            return None;
        }
        // Plain sums of products lean towards lag 0, where more samples overlap.
        let fit = |lag| {
            let (x, y) = at_lag(self.a.layer(layer), self.b.layer(layer), lag);
            vector::pair_sums(x, y).correlation().map_or(0.0, f64::abs)
        };
        for direction in [1, -1] {
            while lag.abs() < reach && fit(lag + direction) > fit(lag) {
                lag += direction;
            }
        }
        Some(Self::new(self.a, self.b, lag))
            .filter(|shifted| lag != 0 && lag.abs() < reach && shifted.common() >= FEWEST_SAMPLES)
    }
}

impl Agreement for Shifted<'_> {
    fn correlation(&self, layer: Layer) -> f64 {
        let (x, y) = at_lag(self.a.layer(layer), self.b.layer(layer), self.lag);
        let sums = if layer == Layer::Samples { self.samples } else { vector::pair_sums(x, y) };
        sums.correlation().unwrap_or(0.0)
    }

    fn common(&self) -> usize {
        self.samples.count as usize
    }
}

/// The parts of two series that meet when the second is read `lag` samples later.
pub fn at_lag<'a, T>(a: &'a [T], b: &'a [T], lag: isize) -> (&'a [T], &'a [T]) {
    let shift = lag.unsigned_abs().min(a.len());
    let kept = a.len() - shift;
    if lag >= 0 { (&a[..kept], &b[shift..]) } else { (&a[shift..], &b[..kept]) }
}
