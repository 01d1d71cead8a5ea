//! The trend under a series' noise: a Wiener filter in the cosine basis, fitted to the series.
//!
//! The noise is taken to be white, at the level of the spectrum's upper part. What stands above it
//! is modelled as a low-pass spectrum whose cut-off is averaged over by Whittle's likelihood,
//! plus any narrow line. Each wave is then kept by its share of signal.

use super::{fourier, order, vector};
use std::ops::Range;

/// The slowest waves each have a band of their own; later bands grow by a twelfth.
const SINGLE_WAVES: usize = 32;
/// Four cut-offs an octave.
const CUT_OFF_RATIO: f32 = 1.19;
/// How steeply the modelled spectrum falls after its cut-off.
const STEEPNESS: i32 = 12;
/// White noise rarely gains this much log-likelihood from any cut-off.
pub const TREND_EVIDENCE: f32 = 4.5;
/// A line stands this far above ln(waves), in units of the noise: once in 200 white series.
const LINE_MARGIN: f32 = 5.0;
/// How far a wave's own power, as against the model's, decides its weight.
const LOCAL_SHARE: f32 = 0.7;

/// How a series' variance is spread over the speeds of change.
#[derive(Clone, Debug)]
pub struct Spectrum {
    /// Each band's share of the variance, over the root of its width.
    shares: Vec<f32>,
    /// The share of the transform's length that is not padding.
    filled: f32,
}

impl Spectrum {
    fn new(mut powers: Vec<f32>, bands: &[Range<usize>], filled: f32) -> Self {
        // One wave's power is a poor estimate, so each is averaged with two on either side.
        let single = powers[..powers.len().min(SINGLE_WAVES - 1)].to_vec();
        for (at, power) in powers.iter_mut().enumerate().take(single.len()) {
            *power = vector::mean(&single[at.saturating_sub(2)..single.len().min(at + 3)]);
        }
        let total = powers.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let share =
            |(power, band): (&f32, &Range<usize>)| power / total / (band.len() as f32).sqrt();
        Self { shares: powers.iter().zip(bands).map(share).collect(), filled }
    }

    /// How many independent samples a correlation of two such series is worth: Bartlett's (1935)
    /// sum of products of autocorrelations, taken as the equal sum of products of spectra.
    pub fn independent_samples(&self, other: &Self) -> f64 {
        let overlap = vector::dot(&self.shares, &other.shares).max(1e-9);
        1.0 + f64::from(self.filled.min(other.filled) / overlap)
    }
}

pub struct Trend {
    pub values: Vec<f32>,
    /// Whether it is more than white noise would leave.
    pub found: bool,
    /// Its gain in log-likelihood over white noise, counted up to what it takes to be found.
    pub evidence: f32,
    /// The share of the trend's variance that is not noise left over.
    pub reliability: f32,
    pub spectrum: Spectrum,
    pub spectrum_with_noise: Spectrum,
}

impl Trend {
    /// The trend of at least eight values without gaps or spikes.
    pub fn of(values: &[f32]) -> Self {
        let length = fourier::fast_length(values.len());
        let mut mirrored = values.to_vec();
        mirrored.extend(values.iter().rev().take(length - values.len()));
        let basis = fourier::Cosines::new(length);
        let mut waves = basis.waves(&mirrored);
        drop(mirrored);
        let bands = bands(length);
        let powers_of = |waves: &[f32]| -> Vec<f32> {
            bands.iter().map(|band| vector::energy(&waves[band.clone()]) as f32).collect()
        };
        let filled = values.len() as f32 / length as f32;
        let (noise, powers) = (noise_floor(&waves), powers_of(&waves));
        let (signal, evidence) = low_pass_model(&powers, &bands, noise);
        let spectrum_with_noise = Spectrum::new(powers, &bands, filled);

        let local = local_powers(&waves, noise);
        let line = (length as f32).ln() + LINE_MARGIN;
        let found = evidence > TREND_EVIDENCE || vector::largest(&local) > line;
        let gains = gains(local, &waves, noise, &bands, &signal, line);
        waves.iter_mut().zip(&gains).skip(1).for_each(|(wave, gain)| *wave *= gain);
        let powers = powers_of(&waves);
        let reliability = 1.0 - noise * vector::energy(&gains) as f32 / powers.iter().sum::<f32>();
        let mut smooth = basis.values(waves);
        smooth.truncate(values.len());
        let spectrum = Spectrum::new(powers, &bands, filled);
        let evidence = if found { TREND_EVIDENCE } else { evidence.max(0.0) };
        Self { values: smooth, found, evidence, reliability, spectrum, spectrum_with_noise }
    }
}

fn bands(length: usize) -> Vec<Range<usize>> {
    let next = |from: usize| length.min(from + if from < SINGLE_WAVES { 1 } else { from / 12 });
    std::iter::successors(Some(1..2), |band| (band.end < length).then(|| band.end..next(band.end)))
        .collect()
}

/// The power of one wave of noise: the mean of nine stretches, each held to twice their median so
/// that lines do not raise it. The median alone is noisier, and too low.
fn noise_floor(waves: &[f32]) -> f32 {
    let upper = &waves[waves.len() / 3..];
    let width = (upper.len() / 9).max(12).min(upper.len());
    let mut stretches: Vec<f64> = upper.rchunks_exact(width).map(vector::energy).collect();
    let most = 2.0 * order::median(&mut stretches).unwrap_or(0.0);
    let held: f64 = stretches.iter().map(|power| power.min(most)).sum();
    let floor = held / (stretches.len() * width) as f64;
    floor.max(1e-12 * vector::energy(&waves[1..])).max(1e-30) as f32
}

/// Each band's ratio of signal to noise, and the best cut-off's gain in log-likelihood.
fn low_pass_model(powers: &[f32], bands: &[Range<usize>], noise: f32) -> (Vec<f32>, f32) {
    let describe = |(power, band): (&f32, &Range<usize>)| {
        ((band.start + band.end - 1) as f32 / 2.0, band.len() as f32, power / noise)
    };
    let bands: Vec<(f32, f32, f32)> = powers.iter().zip(bands).map(describe).collect();
    let fit = |cut_off: f32| {
        let near = bands.iter().take_while(|band| band.0 < 3.0 * cut_off);
        let mut shape: Vec<f32> =
            near.map(|band| 1.0 / (1.0 + (band.0 / cut_off).powi(STEEPNESS))).collect();
        let (mut excess, mut room, mut evidence) = (0.0, 0.0, 0.0);
        for (level, (_, width, power)) in shape.iter().zip(&bands) {
            excess += level * (power - width);
            room += level * level * width;
        }
        let height = f32::max(excess / room, 0.01);
        for (level, (_, width, power)) in shape.iter_mut().zip(&bands) {
            let total = 1.0 + height * *level;
            *level = 1.0 / total;
            evidence += 0.5 * (f64::from(*power) - f64::from(power / total + width * total.ln()));
        }
        (shape, evidence)
    };
    let highest = bands.last().map_or(0.0, |band| band.0 / 2.0);
    let cut_offs = std::iter::successors(Some(1.7), |&cut_off| {
        (cut_off < highest).then_some(cut_off * CUT_OFF_RATIO)
    });
    let fits: Vec<(Vec<f32>, f64)> = cut_offs.map(fit).collect();
    let best = fits.iter().map(|fit| fit.1).fold(f64::MIN, f64::max);
    let (mut noise_shares, mut weights) = (vec![0.0; bands.len()], 0.0);
    for (shares, evidence) in fits.iter().filter(|fit| fit.1 > best - 10.0) {
        let weight = (evidence - best).exp() as f32;
        let shares = shares.iter().chain(std::iter::repeat(&1.0));
        noise_shares.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share);
        weights += weight;
    }
    (noise_shares.iter().map(|share| (weights / share - 1.0).max(0.0)).collect(), best as f32)
}

/// Each wave's power over the noise, shared with its neighbours since a phase spreads it over them.
fn local_powers(waves: &[f32], noise: f32) -> Vec<f32> {
    let scale = 0.25 / noise;
    let local =
        |near: &[f32]| scale * (near[0] * near[0] + 2.0 * near[1] * near[1] + near[2] * near[2]);
    let last = waves.len() - 1;
    let mut powers = Vec::with_capacity(waves.len());
    powers.extend([0.0, local(&[waves[1], waves[1], waves[2]])]);
    powers.extend(waves[1..].windows(3).map(local));
    powers.push(local(&[waves[last - 1], waves[last], waves[last]]));
    powers
}

/// Each wave's share of signal: the model's, bent by the power near it, or a line's own.
fn gains(
    mut local: Vec<f32>,
    waves: &[f32],
    noise: f32,
    bands: &[Range<usize>],
    signal: &[f32],
    line: f32,
) -> Vec<f32> {
    for (band, &signal) in bands.iter().zip(signal) {
        let expected = (1.0 + signal).recip();
        for (power, wave) in local[band.clone()].iter_mut().zip(&waves[band.clone()]) {
            // With equal weights, a wave's own noise does least to raise its gain.
            let near = expected * (4.0 * *power - wave * wave / noise) / 3.0;
            let relative = if near < 4.0 { near } else { 4.0 };
            let modelled = signal * (1.0 - LOCAL_SHARE + LOCAL_SHARE * relative);
            let ratio = if *power > line && *power > modelled { *power } else { modelled };
            *power = ratio / (1.0 + ratio);
        }
    }
    local
}
