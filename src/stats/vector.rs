//! Sums over long `f32` slices, four lanes at a time.

use super::line::PairSums;
use wide::f32x4;

/// Long slices are worked on in runs of this length. Sums are then emptied into an `f64` before their
/// rounding grows, and a browser, which optimises a function only between calls, soon does so.
pub const RUN: usize = 2048;

#[inline]
fn lanes(values: &[f32]) -> impl Iterator<Item = f32x4> {
    values.as_chunks::<4>().0.iter().map(|&four| f32x4::from_array(four))
}

/// The values after the last whole lane, filled up with `filler`.
#[inline]
fn last_lane(values: &[f32], filler: f32) -> f32x4 {
    let rest = values.as_chunks::<4>().1;
    let at = |lane: usize| rest.get(lane).copied().unwrap_or(filler);
    f32x4::from_array([at(0), at(1), at(2), filler])
}

/// The sum of `term` over the values. `term` must give zero for zero.
#[inline]
pub fn sum_of(values: &[f32], term: impl Fn(f32x4) -> f32x4) -> f64 {
    let run = |run| lanes(run).fold(term(last_lane(run, 0.0)), |sum, four| sum + term(four));
    values.chunks(RUN).map(|values| f64::from(run(values).reduce_add())).sum()
}

pub fn mean(values: &[f32]) -> f32 {
    (sum_of(values, |four| four) / values.len().max(1) as f64) as f32
}

/// The sum of squares.
pub fn energy(values: &[f32]) -> f64 {
    sum_of(values, |four| four * four)
}

/// The largest magnitude.
pub fn largest(values: &[f32]) -> f32 {
    let start = last_lane(values, 0.0).abs();
    lanes(values).fold(start, |most, four| most.fast_max(four.abs())).reduce_max()
}

/// The smallest difference between neighbours that is not zero, leaving out up to three at the end.
pub fn smallest_step(values: &[f32]) -> f32 {
    let steps =
        lanes(values).zip(lanes(values.get(1..).unwrap_or_default())).map(|(a, b)| (a - b).abs());
    let smaller =
        |least: f32x4, step: f32x4| least.fast_min(step.simd_eq(f32x4::ZERO).select(least, step));
    steps.fold(f32x4::splat(f32::MAX), smaller).reduce_min()
}

#[inline(never)]
pub fn zero_gaps(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
}

pub fn centre(values: &mut [f32]) {
    let mean = mean(values);
    values.iter_mut().for_each(|value| *value -= mean);
}

/// Scales the values to a sum of squares of 1, unless they are all zero.
pub fn normalise(values: &mut [f32]) {
    let scale = energy(values).sqrt().recip() as f32;
    if scale.is_finite() {
        values.iter_mut().for_each(|value| *value *= scale);
    }
}

/// The inner product of short slices, as far as both go.
#[inline(never)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let length = a.len().min(b.len());
    let (a, b) = (&a[..length], &b[..length]);
    // Four sums run side by side, so that no addition waits for another.
    let mut sums = [f32x4::ZERO; 4];
    for (x, y) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        let product = |at: usize| {
            f32x4::from_array(x.as_chunks().0[at]) * f32x4::from_array(y.as_chunks().0[at])
        };
        sums = [
            sums[0] + product(0),
            sums[1] + product(1),
            sums[2] + product(2),
            sums[3] + product(3),
        ];
    }
    let whole = (sums[0] + sums[1] + sums[2] + sums[3]).reduce_add();
    (length - length % 16..length).fold(whole, |sum, at| sum + a[at] * b[at])
}

/// The sums of the places where neither value is NaN, as far as both slices go.
pub fn pair_sums(a: &[f32], b: &[f32]) -> PairSums {
    let length = a.len().min(b.len());
    let run = |(a, b)| {
        let [mut count, mut x, mut y, mut xx, mut yy, mut xy] = [f32x4::ZERO; 6];
        let mut add = |(first, second): (f32x4, f32x4)| {
            let present = !(first + second).is_nan();
            let (first, second) = (first & present, second & present);
            count += f32x4::ONE & present;
            (x, y) = (x + first, y + second);
            (xx, yy, xy) = (xx + first * first, yy + second * second, xy + first * second);
        };
        add((last_lane(a, f32::NAN), last_lane(b, f32::NAN)));
        for both in lanes(a).zip(lanes(b)) {
            add(both);
        }
        let total = |lanes: f32x4| f64::from(lanes.reduce_add());
        PairSums {
            count: total(count),
            x: total(x),
            y: total(y),
            xx: total(xx),
            yy: total(yy),
            xy: total(xy),
        }
    };
    let runs = a[..length].chunks(RUN).zip(b[..length].chunks(RUN));
    runs.map(run).fold(PairSums::default(), PairSums::with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_give_what_a_plain_loop_gives_at_any_length() {
        for length in [0, 1, 4, 7, RUN + 5] {
            let a: Vec<f32> = (0..length).map(|i| (i % 7) as f32 - 4.0).collect();
            let mut b: Vec<f32> = (0..length).map(|i| (i % 5) as f32).collect();
            assert_eq!(dot(&a, &b), a.iter().zip(&b).map(|(x, y)| x * y).sum::<f32>());
            assert_eq!(largest(&a), a.iter().fold(0.0, |most, x| x.abs().max(most)));
            b.iter_mut().step_by(3).for_each(|value| *value = f32::NAN);
            let plain = PairSums::of(a.iter().zip(&b).map(|(&x, &y)| (x.into(), y.into())));
            assert_eq!(pair_sums(&a, &b), plain);
        }
    }
}
