//! Series made ready for `f32` arithmetic: gaps closed up, scaled, and spikes clipped.

use super::order;
use super::vector::{self, RUN};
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
        let (low, high, has_gaps) = survey(source);
        if has_gaps {
            let present: Vec<f64> = source.iter().copied().filter(|v| v.is_finite()).collect();
            let Packed { values, centre, scale, .. } = Packed::new(&present);
            return Self { source, values, centre, scale };
        }
        let mut some: Vec<f64> = source.iter().copied().step_by(source.len() / 32 + 1).collect();
        let centre = order::median(&mut some).unwrap_or(0.0);
        let scale = (high - centre).max(centre - low).min(f64::MAX);
        let shrink = if scale.is_normal() { scale.recip() } else { 0.0 };
        let mut values = vec![0.0; source.len()];
        for (packed, source) in values.chunks_mut(RUN).zip(source.chunks(RUN)) {
            pack(packed, source, centre, shrink);
        }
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

    /// [`Self::spread`], in the series' own units.
    pub fn restore(&self, packed: Vec<f32>) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.source.len());
        self.spread(packed).chunks(RUN).for_each(|run| self.unpack(run, &mut values));
        values
    }

    #[inline(never)]
    fn unpack(&self, run: &[f32], values: &mut Vec<f64>) {
        values.extend(run.iter().map(|&value| self.centre + f64::from(value) * self.scale));
    }
}

#[inline(never)]
fn pack(packed: &mut [f32], values: &[f64], centre: f64, shrink: f64) {
    for (packed, value) in packed.iter_mut().zip(values) {
        *packed = (value * shrink - centre * shrink) as f32;
    }
}

/// The least and the most of the values that are there.
pub fn extent(values: &[f64]) -> (f64, f64) {
    let (low, high, _) = survey(values);
    (low, high)
}

/// The extent, and whether any value is not finite.
fn survey(values: &[f64]) -> (f64, f64, bool) {
    #[inline(never)]
    fn widened([mut low, mut high, mut gaps]: [f64x2; 3], run: &[f64]) -> [f64x2; 3] {
        let mut add = |two: f64x2| {
            (low, high) = (two.simd_lt(low).select(two, low), two.simd_gt(high).select(two, high));
            // A product with zero is zero for every value but a gap.
            gaps += two * 0.0;
        };
        add(f64x2::splat(run[run.len() - 1]));
        for &two in run.as_chunks().0 {
            add(f64x2::from_array(two));
        }
        [low, high, gaps]
    }
    let start = [f64::MAX, f64::MIN, 0.0].map(f64x2::splat);
    let [low, high, gaps] = values.chunks(RUN).fold(start, widened);
    (low.reduce_min(), high.reduce_max(), gaps.reduce_add() != 0.0)
}

/// The series with its spikes clipped and its gaps kept.
pub fn without_spikes(values: &[f64]) -> Vec<f64> {
    let mut packed = Packed::new(values);
    let calm = clipped(&std::mem::take(&mut packed.values));
    packed.restore(calm)
}

/// Each value held within three standard deviations of the noise from the running median of seven.
pub fn clipped(values: &[f32]) -> Vec<f32> {
    let (slope, noise) = slope_and_noise(values);
    // At the ends of a slope, the mirrored median is up to two steps off.
    let reach = SPIKE * noise + 2.0 * slope.abs();
    let mut levels = medians_of_seven(values);
    for (levels, values) in levels.chunks_mut(RUN).zip(values.chunks(RUN)) {
        hold_near(levels, values, reach);
    }
    levels
}

/// Replaces each level with its value, held within `reach` of it.
#[inline(never)]
fn hold_near(levels: &mut [f32], values: &[f32], reach: f32) {
    for (level, &value) in levels.iter_mut().zip(values) {
        let (low, high) = (*level - reach, *level + reach);
        let raised = if value < low { low } else { value };
        *level = if raised > high { high } else { raised };
    }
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

/// The running median of seven, mirrored at the ends.
pub fn medians_of_seven(values: &[f32]) -> Vec<f32> {
    let length = values.len();
    if length < 4 {
        return values.to_vec();
    }
    let mirrored = |at: usize| match at.checked_sub(3) {
        Some(t) => values[t.min((2 * length - 2).saturating_sub(t))],
        None => values[3 - at],
    };
    let mut medians = vec![0.0; length.next_multiple_of(4)];
    for (run, start) in medians.chunks_mut(RUN).zip((0_usize..).step_by(RUN)) {
        let end = start + run.len() + 3;
        match start.checked_sub(3).and_then(|first| values.get(first..end)) {
            Some(near) => fill_with_medians(run, near),
            None => fill_with_medians(run, &(start..end + 3).map(mirrored).collect::<Vec<_>>()),
        }
    }
    medians.truncate(length);
    medians
}

/// The median of each seven in a row of `values`, by a selection network on four lanes.
#[inline(never)]
fn fill_with_medians(medians: &mut [f32], values: &[f32]) {
    let order = |a: f32x4, b: f32x4| (a.fast_min(b), a.fast_max(b));
    for (at, four) in medians.as_chunks_mut().0.iter_mut().enumerate() {
        let near = &values[4 * at..4 * at + 10];
        let lane = |at: usize| f32x4::from_array(near[at..].as_chunks().0[0]);
        let ((a, f), (b, g), (c, e)) =
            (order(lane(0), lane(5)), order(lane(1), lane(6)), order(lane(2), lane(4)));
        let (a, d) = order(a, lane(3));
        let (b, (d, f), (c, g)) = (a.fast_max(b), order(d, f), order(c, g));
        let (d, e) = (c.fast_max(d).fast_min(g), e.fast_min(f));
        let (b, e) = order(b, e);
        *four = b.fast_max(d).fast_min(e).to_array();
    }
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
    fn the_extent_passes_over_gaps() {
        assert_eq!(extent(&[f64::NAN, 3.0, -1.0, f64::NAN, 7.0]), (-1.0, 7.0));
    }

    #[test]
    fn the_network_finds_the_median_of_every_pattern() {
        // A network that is right on zeros and ones is right on all values.
        for pattern in 0..128_u32 {
            let values: Vec<f32> = (0..7).map(|bit| (pattern >> bit & 1) as f32).collect();
            assert_eq!(medians_of_seven(&values)[3], f32::from(pattern.count_ones() > 3));
        }
    }

    #[test]
    fn medians_are_mirrored_at_the_ends_and_whole_between_runs() {
        for length in [4, 5, 7, RUN, RUN + 2, 3 * RUN + 1] {
            let values: Vec<f32> = (0..length).map(|t| (t * t * 31 % 101) as f32).collect();
            let last = length as isize - 1;
            let at = |t: isize| f64::from(values[(last - (last - t.abs()).abs()) as usize]);
            let plain = |t| order::median(&mut [-3, -2, -1, 0, 1, 2, 3].map(|off| at(t + off)));
            let found = medians_of_seven(&values).into_iter().map(|median| Some(median.into()));
            assert!(found.eq((0..=last).map(plain)), "{length} values");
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
