//! Sums over long `f32` slices, four lanes at a time.

use super::line::PairSums;
use wide::f32x4;

/// Lanes are emptied into an `f64` this often, so that rounding does not grow with the length.
const RUN: usize = 2048;

fn lanes(values: &[f32]) -> impl Iterator<Item = f32x4> {
    values.as_chunks::<4>().0.iter().map(|&four| f32x4::from_array(four))
}

/// The values after the last whole lane, filled up with `filler`.
fn last_lane(values: &[f32], filler: f32) -> f32x4 {
    let rest = values.as_chunks::<4>().1;
    f32x4::from_array(std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(filler)))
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

/// The inner products of one short column with several rows of its length. It is read only once.
#[inline]
pub fn dots<const ROWS: usize>(rows: [&[f32]; ROWS], column: &[f32]) -> [f32; ROWS] {
    let whole = column.as_chunks::<4>().0;
    let mut sums = [f32x4::ZERO; ROWS];
    if !column.len().is_multiple_of(4) {
        sums = rows.map(|row| last_lane(row, 0.0) * last_lane(column, 0.0));
    }
    let rows = rows.map(|row| &row.as_chunks::<4>().0[..whole.len()]);
    for (at, &four) in whole.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum += f32x4::from_array(row[at]) * f32x4::from_array(four);
        }
    }
    sums.map(f32x4::reduce_add)
}

/// The inner product of short slices, as far as both go.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let length = a.len().min(b.len());
    dots([&a[..length]], &b[..length])[0]
}

/// The sums of the places where neither value is NaN, as far as both slices go.
pub fn pair_sums(a: &[f32], b: &[f32]) -> PairSums {
    let length = a.len().min(b.len());
    let run = |(a, b)| {
        let terms = |x: f32x4, y: f32x4| {
            let present = !(x + y).is_nan();
            let (x, y) = (x & present, y & present);
            [f32x4::ONE & present, x, y, x * x, y * y, x * y]
        };
        let mut sums = terms(last_lane(a, f32::NAN), last_lane(b, f32::NAN));
        for (x, y) in lanes(a).zip(lanes(b)) {
            sums.iter_mut().zip(terms(x, y)).for_each(|(sum, term)| *sum += term);
        }
        let [count, x, y, xx, yy, xy] = sums.map(|sum| f64::from(sum.reduce_add()));
        PairSums { count, x, y, xx, yy, xy }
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
