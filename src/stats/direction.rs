//! Cosines between many short vectors, in 16-bit fixed point, where products are four times as fast.

use super::vector;
use wide::{f32x4, f32x8, i16x8, i32x4};

const ONE: f32 = 32_000.0;
/// Directions that are set against a [`Compass`] at once, so that it is read once for all of them.
pub const AT_ONCE: usize = 4;

/// A vector of length 1 or 0.
pub struct Direction(Vec<i16x8>);

impl Direction {
    pub fn of(mut values: Vec<f32>) -> Self {
        vector::normalise(&mut values);
        values.resize(values.len().next_multiple_of(8).max(8), 0.0);
        let fixed = |eight: &[f32; 8]| {
            i16x8::from_i32x8_saturate((f32x8::from_array(*eight) * ONE).round_int())
        };
        Self(values.as_chunks().0.iter().map(fixed).collect())
    }

    #[inline]
    pub fn cosine(&self, other: &Self) -> f32 {
        let sums = self.0.iter().zip(&other.0).fold(i32x4::ZERO, |sum, (a, &b)| sum + a.dot(b));
        (sums.reduce_add() as f32 / (ONE * ONE)).clamp(-1.0, 1.0)
    }
}

/// Coordinates `2 * at` and the next of four directions, side by side.
fn woven(four: [&Direction; 4], at: usize) -> i16x8 {
    let mut lanes = [0; 8];
    for (two, one) in lanes.as_chunks_mut::<2>().0.iter_mut().zip(four) {
        *two = one.0[at / 4].to_array().as_chunks().0[at % 4];
    }
    i16x8::from_array(lanes)
}

/// Directions of one length, woven together so that each lane of a product is another's cosine.
pub struct Compass {
    eights: Vec<Vec<[i16x8; 2]>>,
}

impl Compass {
    pub fn new(directions: &[&Direction]) -> Self {
        let weave = |eight: &[&Direction]| {
            let four = |from: usize| [0, 1, 2, 3].map(|at| eight[(from + at).min(eight.len() - 1)]);
            let (first, second) = (four(0), four(4));
            (0..4 * eight[0].0.len()).map(|at| [woven(first, at), woven(second, at)]).collect()
        };
        Self { eights: directions.chunks(8).map(weave).collect() }
    }

    /// The cosines of each of up to [`AT_ONCE`] directions with the first `count` of the compass.
    #[inline(never)]
    pub fn cosines(&self, few: &[&Direction], count: usize) -> [Vec<f32>; AT_ONCE] {
        let spread = |at| [0, 1, 2, 3].map(|one| woven([few[one.min(few.len() - 1)]; 4], at));
        let spread: Vec<[i16x8; AT_ONCE]> = (0..4 * few[0].0.len()).map(spread).collect();
        let mut rows = [(); AT_ONCE].map(|()| vec![0.0; count.next_multiple_of(8)]);
        for (place, eight) in self.eights[..count.div_ceil(8)].iter().enumerate() {
            let mut sums = [[i32x4::ZERO; 2]; AT_ONCE];
            for at in 0..spread.len().min(eight.len()) {
                let [first, second] = eight[at];
                for one in 0..AT_ONCE {
                    sums[one][0] += spread[at][one].dot(first);
                    sums[one][1] += spread[at][one].dot(second);
                }
            }
            for one in 0..AT_ONCE {
                let fours = &mut rows[one].as_chunks_mut().0[2 * place..2 * place + 2];
                (fours[0], fours[1]) = (scaled(sums[one][0]), scaled(sums[one][1]));
            }
        }
        rows.iter_mut().for_each(|row| row.truncate(count));
        rows
    }
}

#[inline]
fn scaled(sums: i32x4) -> [f32; 4] {
    let cosines = sums.round_float() * (ONE * ONE).recip();
    cosines.fast_min(f32x4::ONE).fast_max(-f32x4::ONE).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_point_cosines_keep_four_digits() {
        let [a, b, none] =
            [vec![3.0, 4.0, 0.0], vec![0.0, -5.0, 12.0], vec![0.0; 3]].map(Direction::of);
        for (other, expected) in [(&a, 1.0), (&b, -4.0 / 13.0), (&none, 0.0)] {
            assert!((a.cosine(other) - expected).abs() < 1e-4);
        }
    }

    #[test]
    fn a_compass_gives_the_cosines_of_each_pair() {
        let made =
            |seed: usize| (0..21).map(|t| ((t + seed) * (t + 3) % 11) as f32 - 5.0).collect();
        let all: Vec<Direction> = (0..19).map(|seed| Direction::of(made(seed))).collect();
        let all: Vec<&Direction> = all.iter().collect();
        for (few, count) in [(&all[2..6], 19), (&all[17..], 9), (&all[..1], 0)] {
            for (one, row) in few.iter().zip(Compass::new(&all).cosines(few, count)) {
                assert_eq!(row.len(), count);
                assert!(
                    row.iter().zip(&all).all(|(x, other)| (x - one.cosine(other)).abs() < 1e-6)
                );
            }
        }
    }
}
