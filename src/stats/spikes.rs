//! Series made ready for `f32` arithmetic: gaps closed up, scaled, and spikes clipped.

use super::{order, vector};
use wide::{f32x4, f64x2};

/// A median of this many evenly spread values is within a few percent of the median of all.
const ENOUGH_FOR_A_MEDIAN: usize = 500;
/// A sample further than this many standard deviations of the noise from its neighbours is a spike.
const SPIKE: f32 = 3.0;
/// A normal distribution's standard deviation over its median absolute deviation.
pub const MAD_TO_DEVIATION: f64 = 1.4826;

/// The values that a series has, as `(value - centre) / scale`, which lies within ±1.
pub struct Packed<'a> {
    source: &'a [f64],
    pub values: Vec<f32>,
    pub centre: f64,
    /// Zero for a constant series.
    pub scale: f64,
}

impl<'a> Packed<'a> {
    pub fn new(source: &'a [f64]) -> Self {
        // A product with zero is zero for every value but a gap.
        let (twos, last) = source.as_chunks::<2>();
        let start = f64x2::splat(last.first().or(source.first()).copied().unwrap_or(0.0));
        let (low, high, gaps) = twos
            .iter()
            .map(|&two| f64x2::from_array(two))
            .fold((start, start, start * 0.0), |(low, high, gaps), two| {
                (low.fast_min(two), high.fast_max(two), gaps + two * 0.0)
            });
        if gaps.reduce_add() != 0.0 {
            let present: Vec<f64> = source.iter().copied().filter(|v| v.is_finite()).collect();
            let Packed { values, centre, scale, .. } = Packed::new(&present);
            return Self { source, values, centre, scale };
        }
        let mut some: Vec<f64> = source.iter().copied().step_by(source.len() / 32 + 1).collect();
        let centre = order::median(&mut some).unwrap_or(0.0);
        let scale = (high.reduce_max() - centre).max(centre - low.reduce_min()).min(f64::MAX);
        let shrink = if scale.is_normal() { scale.recip() } else { 0.0 };
        let values = source.iter().map(|value| (value * shrink - centre * shrink) as f32).collect();
        Self { source, values, centre, scale: if shrink > 0.0 { scale } else { 0.0 } }
    }

    /// Values in this packing put back at their samples, with NaN in the gaps.
    pub fn spread(&self, packed: Vec<f32>) -> Vec<f32> {
        if packed.len() == self.source.len() {
            return packed;
        }
        let mut next = packed.into_iter();
        let place = |value: &f64| value.is_finite().then(|| next.next()).flatten();
        self.source.iter().map(place).map(|value| value.unwrap_or(f32::NAN)).collect()
    }

    /// The reverse of [`Self::spread`].
    pub fn gather(&self, mut spread: Vec<f32>) -> Vec<f32> {
        let mut source = self.source.iter();
        spread.retain(|_| source.next().is_some_and(|value| value.is_finite()));
        spread
    }

    pub fn in_units(&self, value: f32) -> f64 {
        self.centre + f64::from(value) * self.scale
    }

    /// [`Self::spread`], in the series' own units.
    pub fn restore(&self, packed: Vec<f32>) -> Vec<f64> {
        self.spread(packed).into_iter().map(|value| self.in_units(value)).collect()
    }
}

/// The series with its spikes clipped and its gaps kept.
pub fn without_spikes(values: &[f64]) -> Vec<f64> {
    let packed = Packed::new(values);
    packed.restore(clipped(&packed.values))
}

/// Each value held within three standard deviations of the noise from the running median of seven.
pub fn clipped(values: &[f32]) -> Vec<f32> {
    let (slope, noise) = slope_and_noise(values);
    // At the ends of a slope, the mirrored median is up to two steps off.
    let reach = SPIKE * noise + 2.0 * slope.abs();
    let mut levels = medians_of_seven(values);
    for (level, &value) in levels.iter_mut().zip(values) {
        let (low, high) = (*level - reach, *level + reach);
        let raised = if value < low { low } else { value };
        *level = if raised > high { high } else { raised };
    }
    levels
}

/// The usual step between neighbours, and the standard deviation of the noise that the steps show.
fn slope_and_noise(values: &[f32]) -> (f32, f32) {
    let stride = (values.len() / ENOUGH_FOR_A_MEDIAN) | 1;
    let step = |two: &[f32]| f64::from(two[1] - two[0]);
    let mut steps: Vec<f64> = values.windows(2).step_by(stride).map(step).collect();
    let usual = order::median(&mut steps).unwrap_or(0.0);
    steps.iter_mut().for_each(|step| *step = (*step - usual).abs());
    let mut deviation = MAD_TO_DEVIATION * order::median(&mut steps).unwrap_or(0.0);
    if deviation == 0.0 {
        // Mostly zeros or whole numbers: most steps are none at all.
        let steps: Vec<f32> = values.windows(2).map(|two| two[1] - two[0]).collect();
        deviation = (vector::energy(&steps) / steps.len().max(1) as f64).sqrt();
    }
    (usual as f32, (deviation / std::f64::consts::SQRT_2) as f32)
}

/// The running median of seven, mirrored at the ends, by a selection network on four lanes.
pub fn medians_of_seven(values: &[f32]) -> Vec<f32> {
    let length = values.len();
    if length < 4 {
        return values.to_vec();
    }
    let mut padded = Vec::with_capacity(length + 9);
    padded.extend(values[1..4].iter().rev());
    padded.extend_from_slice(values);
    padded.extend(values[length - 4..length - 1].iter().rev().chain(&[0.0; 3]));
    let mut medians = vec![0.0; length.next_multiple_of(4)];
    for (four, near) in medians.as_chunks_mut().0.iter_mut().zip(padded.windows(10).step_by(4)) {
        let lane =
            |at: usize| f32x4::from_array([near[at], near[at + 1], near[at + 2], near[at + 3]]);
        let mut wires = [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6)];
        #[rustfmt::skip]
        let network = [
            (0, 5), (0, 3), (1, 6), (2, 4), (0, 1), (3, 5), (2, 6),
            (2, 3), (3, 6), (4, 5), (1, 4), (1, 3), (3, 4),
        ];
        for (low, high) in network {
            (wires[low], wires[high]) =
                (wires[low].fast_min(wires[high]), wires[low].fast_max(wires[high]));
        }
        *four = wires[3].to_array();
    }
    medians.truncate(length);
    medians
}

/// The median of the values that are there, from at most `most` evenly spread ones.
pub fn rough_median(values: &[f64], most: usize) -> Option<f64> {
    let stride = values.len().div_ceil(most).max(1);
    let some = values.iter().copied().skip(stride / 2).step_by(stride);
    order::median(&mut order::present(some))
        .or_else(|| order::median(&mut order::present(values.iter().copied())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_network_finds_the_median_of_every_pattern() {
        // A network that is right on zeros and ones is right on all values.
        for pattern in 0..128_u32 {
            let values: Vec<f32> = (0..7).map(|bit| (pattern >> bit & 1) as f32).collect();
            assert_eq!(medians_of_seven(&values)[3], f32::from(pattern.count_ones() > 3));
        }
    }

    #[test]
    fn a_spike_is_clipped_but_a_step_and_a_gap_stay() {
        let level = |t: usize| 1e12 + (t % 3) as f64 + if t < 30 { 0.0 } else { 50.0 };
        let mut values: Vec<f64> = (0..60).map(level).collect();
        (values[10], values[20]) = (1e12 + 900.0, f64::NAN);
        let clipped = without_spikes(&values);
        assert!(clipped[10] < 1e12 + 10.0 && clipped[20].is_nan());
        assert!((25..60).all(|t| (clipped[t] - values[t]).abs() < 2.1));
    }
}
