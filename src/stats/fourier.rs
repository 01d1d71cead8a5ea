//! The cosine transform and lagged products, both through a real FFT.

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex, num_complex::Complex32};
use std::{cell::RefCell, collections::BTreeMap, f32::consts::PI, rc::Rc, sync::Arc};

/// Longer plans are not kept: they would hold memory after their file is closed.
const LONGEST_KEPT: usize = 1 << 17;

struct Plan {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// The quarter-sample turns that make a cosine transform of an FFT.
    turns: Vec<Complex32>,
}

impl Plan {
    fn of(length: usize) -> Rc<Self> {
        thread_local!(static KEPT: RefCell<BTreeMap<usize, Rc<Plan>>> = RefCell::default());
        let new = || {
            let mut planner = RealFftPlanner::new();
            let turn = |k| Complex32::cis(-PI * k as f32 / (2 * length) as f32);
            Rc::new(Self {
                forward: planner.plan_fft_forward(length),
                inverse: planner.plan_fft_inverse(length),
                turns: (0..=length / 2).map(turn).collect(),
            })
        };
        if length > LONGEST_KEPT {
            return new();
        }
        KEPT.with_borrow_mut(|kept| kept.entry(length).or_insert_with(new).clone())
    }

    fn forward(&self, mut values: Vec<f32>) -> Vec<Complex32> {
        let mut bins = self.forward.make_output_vec();
        self.forward.process(&mut values, &mut bins).expect("the plan has the values' length");
        bins
    }

    fn inverse(&self, mut bins: Vec<Complex32>) -> Vec<f32> {
        let mut values = self.inverse.make_output_vec();
        bins[0].im = 0.0;
        if values.len().is_multiple_of(2) {
            bins[values.len() / 2].im = 0.0;
        }
        self.inverse.process(&mut bins, &mut values).expect("the ends of the bins are real");
        values
    }
}

/// The next length with only small factors: at most an eighth more.
pub fn fast_length(length: usize) -> usize {
    if length <= 64 {
        return length.max(2);
    }
    let unit = 1 << (length.ilog2() - 4);
    let mut lengths = [16, 18, 20, 21, 24, 25, 27, 28, 30].into_iter().map(|factor| factor * unit);
    lengths.find(|&fast| fast >= length).unwrap_or(32 * unit)
}

/// The cosine basis of one length, of two or more.
pub struct Cosines(Rc<Plan>);

impl Cosines {
    pub fn new(length: usize) -> Self {
        Self(Plan::of(length))
    }

    /// The unscaled DCT-II (Makhoul 1980).
    pub fn waves(&self, values: &[f32]) -> Vec<f32> {
        let (length, plan) = (values.len(), &self.0);
        let mut woven = vec![values[length - 1]; length];
        let (even, odd) = woven.split_at_mut(length.div_ceil(2));
        for ((even, odd), two) in
            even.iter_mut().zip(odd.iter_mut().rev()).zip(values.as_chunks().0)
        {
            [*even, *odd] = *two;
        }
        let mut bins = plan.forward(woven);
        bins.iter_mut().zip(&plan.turns).for_each(|(bin, turn)| *bin *= turn);
        let mut waves = Vec::with_capacity(length);
        waves.extend(bins.iter().map(|bin| bin.re));
        waves.extend(bins[1..length.div_ceil(2)].iter().rev().map(|bin| -bin.im));
        waves
    }

    /// The reverse of [`Self::waves`].
    pub fn values(&self, mut waves: Vec<f32>) -> Vec<f32> {
        let (length, plan) = (waves.len(), &self.0);
        let scale = (length as f32).recip();
        let mut bins = vec![Complex32::new(waves[0] * scale, 0.0)];
        let mirrored = plan.turns[1..].iter().zip(&waves[1..]).zip(waves.iter().rev());
        bins.extend(
            mirrored.map(|((turn, &re), &im)| Complex32::new(re, -im) * turn.conj() * scale),
        );
        let woven = plan.inverse(bins);
        let (even, odd) = woven.split_at(length.div_ceil(2));
        waves[length - 1] = even[even.len() - 1];
        for ((&even, &odd), two) in even.iter().zip(odd.iter().rev()).zip(waves.as_chunks_mut().0) {
            *two = [even, odd];
        }
        waves
    }
}

/// A series' Fourier transform, with gaps as zeros and room to shift it by `reach` samples.
pub struct Transform {
    bins: Vec<Complex32>,
    length: usize,
    reach: usize,
}

impl Transform {
    pub fn new(values: &[f32], reach: usize) -> Self {
        Self::padded(values, fast_length(values.len() + reach + 1), reach)
    }

    fn padded(values: &[f32], length: usize, reach: usize) -> Self {
        let mut padded = Vec::with_capacity(length);
        padded.extend_from_slice(values);
        super::vector::zero_gaps(&mut padded);
        padded.resize(length, 0.0);
        Self { bins: Plan::of(length).forward(padded), length, reach }
    }

    /// The sums of `self[t] * later[t + lag]` for each lag from `-reach` to `reach`.
    /// Both must have been made with one length and reach.
    pub fn lagged_products(&self, later: &Self) -> Vec<f32> {
        let bins = self.bins.iter().zip(&later.bins).map(|(a, b)| a.conj() * b).collect();
        let sums = Plan::of(self.length).inverse(bins);
        let wanted = sums[self.length - self.reach..].iter().chain(&sums[..=self.reach]);
        wanted.map(|sum| sum / self.length as f32).collect()
    }

    /// The sums of `own[t] * onward[t + lag]` for each lag from 0, where `onward` begins with `own`.
    pub fn onward_products(own: &[f32], onward: &[f32], lags: usize) -> Vec<f32> {
        let ours = Self::new(own, lags);
        let longer = (onward.len() > own.len()).then(|| Self::padded(onward, ours.length, lags));
        ours.lagged_products(longer.as_ref().unwrap_or(&ours)).split_off(lags)
    }

    /// The periodogram, and the length of which bin `k` is the `k`-th harmonic.
    pub fn powers(&self) -> (Vec<f64>, usize) {
        (self.bins.iter().map(|bin| bin.norm_sqr().into()).collect(), self.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(found: &[f32], expected: &[f32]) {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
    }

    #[test]
    fn the_cosine_transform_follows_its_definition_and_comes_back() {
        for length in [2, 3, 6, 13, 40] {
            let values: Vec<f32> = (0..length).map(|t| (t * t % 7) as f32).collect();
            let cosine = |k, t| (PI * k as f32 * (t as f32 + 0.5) / length as f32).cos();
            let wave = |k| (0..length).map(|t| values[t] * cosine(k, t)).sum();
            let basis = Cosines::new(length);
            let waves = basis.waves(&values);
            assert_close(&waves, &(0..length).map(wave).collect::<Vec<f32>>());
            assert_close(&basis.values(waves), &values);
        }
    }

    #[test]
    fn lagged_products_do_not_wrap_around() {
        let [a, b] = [[1.0, 2.0, f32::NAN], [3.0, 5.0, 7.0]].map(|one| Transform::new(&one, 2));
        assert_close(&a.lagged_products(&b), &[0.0, 6.0, 13.0, 19.0, 7.0]);
    }
}
