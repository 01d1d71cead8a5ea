//! Short stand-ins for long series, whose inner products are close to the series' correlations.
//!
//! One half holds block means, which keep all that is slow exactly. The other is a count sketch
//! (Charikar, Chen and Farach-Colton 2002) of what the blocks leave, so that fast cycles and spikes
//! count in full, with an error of about (1 - r²) / 16 on their part.

use super::link::Agreement;
use super::portrait::{Layer, Portrait, Traits};
use crate::analysis::breaks::Blocks;
use crate::stats::{direction::Direction, vector};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const HALF: usize = 256;

pub struct Sketch {
    pub traits: Traits,
    pub blocks: Blocks,
    layers: [Direction; 4],
}

impl Sketch {
    pub fn layer(&self, layer: Layer) -> &Direction {
        &self.layers[self.traits.place_of(layer)]
    }
}

/// The random signs that all the sketches of one grid share.
pub struct Sketcher {
    signs: Vec<f32>,
}

impl Sketcher {
    pub fn new(samples: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        Self { signs: (0..samples).map(|_| if random.random() { 1.0 } else { -1.0 }).collect() }
    }

    pub fn sketch(&self, portrait: Portrait) -> Sketch {
        let (traits, blocks, layers) = portrait.into_parts();
        Sketch { traits, blocks, layers: layers.map(|layer| Direction::of(self.shortened(layer))) }
    }

    fn shortened(&self, mut layer: Vec<f32>) -> Vec<f32> {
        vector::zero_gaps(&mut layer);
        if layer.len() <= 2 * HALF {
            return layer;
        }
        let mut short = vec![0.0; 2 * HALF];
        let (slow, fast) = short.split_at_mut(HALF);
        let width = layer.len().div_ceil(HALF);
        for ((block, signs), slow) in
            layer.chunks_mut(width).zip(self.signs.chunks(width)).zip(slow)
        {
            let mean = vector::mean(block);
            *slow = mean * (block.len() as f32).sqrt();
            block.iter_mut().zip(signs).for_each(|(value, sign)| *value = (*value - mean) * sign);
        }
        for run in layer.chunks(HALF) {
            fast.iter_mut().zip(run).for_each(|(sum, value)| *sum += value);
        }

        short
    }
}

/// Two sketches, with the correlations that every pair needs already taken.
pub struct Sketched<'a> {
    pub a: &'a Sketch,
    pub b: &'a Sketch,
    pub of_samples: f32,
    pub of_trends: f32,
}

impl Agreement for Sketched<'_> {
    fn correlation(&self, layer: Layer) -> f64 {
        let product = match layer {
            Layer::Samples => self.of_samples,
            Layer::Trend => self.of_trends,
            _ => self.a.layer(layer).cosine(self.b.layer(layer)),
        };
        product.into()
    }

    fn common(&self) -> usize {
        self.a.traits.count.min(self.b.traits.count)
    }

    fn resolution(&self) -> f64 {
        HALF as f64
    }
}
