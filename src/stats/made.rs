//! Made series with a known truth, for tests and for the evaluation of the indexes.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::f64::consts::TAU;

pub struct Maker(Xoshiro256PlusPlus);

impl Maker {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    /// Independent standard normal values.
    pub fn white(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| self.0.sample(StandardNormal)).collect()
    }

    pub fn noisy(&mut self, clean: &[f64], deviation: f64) -> Vec<f64> {
        self.white(clean.len()).iter().zip(clean).map(|(noise, x)| x + deviation * noise).collect()
    }

    /// An AR(1) series whose autocorrelation at lag k is `memory` to the power k.
    pub fn drifting(&mut self, length: usize, memory: f64, deviation: f64) -> Vec<f64> {
        let mut values: Vec<f64> = self.white(length).iter().map(|x| x * deviation).collect();
        for t in 1..length {
            values[t] = memory * values[t - 1] + (1.0 - memory * memory).sqrt() * values[t];
        }
        values
    }

    /// The sum of three waves of 1.5 to 6 cycles, scaled to run from 0 to 1.
    pub fn waves(&mut self, length: usize) -> Vec<f64> {
        let mut values = vec![0.0; length];
        for _ in 0..3 {
            let [height, cycles, phase] =
                [(0.4, 1.0), (1.5, 6.0), (0.0, 1.0)].map(|(low, high)| self.between(low, high));
            for (t, value) in values.iter_mut().enumerate() {
                *value += height * (TAU * (cycles * t as f64 / length as f64 + phase)).sin();
            }
        }
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(f64::MIN, f64::max);
        values.iter().map(|value| (value - low) / (high - low)).collect()
    }
}
