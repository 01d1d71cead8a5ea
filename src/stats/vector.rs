//! Sums over long `f32` slices, four lanes at a time.

use super::line::PairSums;
use wide::{f32x4, f32x8, i16x8, i32x4};

/// Lanes are emptied into an `f64` this often, so that rounding does not grow with the length.
const RUN: usize = 2048;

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
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let length = a.len().min(b.len());
    let (a, b) = (&a[..length], &b[..length]);
    let whole = lanes(a).zip(lanes(b)).fold(f32x4::ZERO, |sum, (x, y)| sum + x * y).reduce_add();
    (length - length % 4..length).fold(whole, |sum, at| sum + a[at] * b[at])
}

/// A vector of length 1 or 0 in 16-bit fixed point, where products are four times as fast.
pub struct Direction(Vec<i16x8>);

impl Direction {
    const ONE: f32 = 32_000.0;

    pub fn of(mut values: Vec<f32>) -> Self {
        normalise(&mut values);
        values.resize(values.len().next_multiple_of(8), 0.0);
        let fixed = |eight: &[f32; 8]| {
            i16x8::from_i32x8_saturate((f32x8::from_array(*eight) * Self::ONE).round_int())
        };
        Self(values.as_chunks().0.iter().map(fixed).collect())
    }

    /// The cosine of the angle to each of four directions as long as this one, which is read once.
    #[inline(never)]
    pub fn cosines(&self, [a, b, c, d]: [&Self; 4]) -> [f32; 4] {
        let mut sums = [i32x4::ZERO; 4];
        let others = a.0.iter().zip(&b.0).zip(c.0.iter().zip(&d.0));
        for (ours, ((&a, &b), (&c, &d))) in self.0.iter().zip(others) {
            sums = [
                sums[0] + ours.dot(a),
                sums[1] + ours.dot(b),
                sums[2] + ours.dot(c),
                sums[3] + ours.dot(d),
            ];
        }
        [Self::scaled(sums[0]), Self::scaled(sums[1]), Self::scaled(sums[2]), Self::scaled(sums[3])]
    }

    #[inline]
    pub fn cosine(&self, other: &Self) -> f32 {
        Self::scaled(self.0.iter().zip(&other.0).fold(i32x4::ZERO, |sum, (a, &b)| sum + a.dot(b)))
    }

    #[inline]
    fn scaled(sums: i32x4) -> f32 {
        (sums.reduce_add() as f32 * Self::ONE.powi(-2)).clamp(-1.0, 1.0)
    }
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
    fn fixed_point_cosines_keep_four_digits() {
        let [a, b] = [vec![3.0, 4.0, 0.0], vec![0.0, -5.0, 12.0]].map(Direction::of);
        let found = a.cosines([&a, &b, &b, &Direction::of(vec![0.0; 3])]);
        let expected = [1.0, -4.0 / 13.0, a.cosine(&b), 0.0];
        assert!(found.iter().zip(expected).all(|(x, y)| (x - y).abs() < 1e-4), "{found:?}");
    }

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
