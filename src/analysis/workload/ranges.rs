//! Cuts a numeric column into ranges that a person would name.

use crate::stats::order::quantile;
use crate::stats::ranking::ascending;
use wide::{bytemuck::cast, f64x8, i64x8};

/// Ranges of a numeric column are cut near these quantiles: trouble sits at the high end.
const RANGE_CUTS: [f64; 6] = [0.1, 0.4, 0.7, 0.9, 0.97, 0.995];
const MOST_CUTS: usize = 10;

/// Round numbers such as 1, 2, 5 and 10 where the values span several of them, or else rounded quantiles.
pub fn range_cuts(mut sample: Vec<f64>) -> Option<Vec<f64>> {
    let mut at = |share| quantile(&mut sample, share);
    let (lowest, low, high, highest) = (at(0.0)?, at(0.1)?, at(0.9)?, at(0.999)?);
    let round =
        (-6..18).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse()));
    let mut cuts: Vec<f64> = round.flatten().filter(|&cut| low < cut && cut <= highest).collect();
    // Of cuts with no value between them, the highest is the one that a person would name.
    cuts.reverse();
    cuts.dedup_by(|cut, above| !sample.iter().any(|value| (*cut..*above).contains(value)));
    cuts.reverse();
    cuts.drain(..cuts.len().saturating_sub(MOST_CUTS));
    if cuts.len() < RANGE_CUTS.len() || lowest < 0.0 {
        let quantiles = RANGE_CUTS.iter().filter_map(|&share| quantile(&mut sample, share));
        cuts = quantiles.map(|cut| rounded(cut, high - low)).filter(|&cut| cut > lowest).collect();
        ascending(&mut cuts, |cut| *cut);
        cuts.dedup();
    }
    Some(cuts)
}

/// To one significant digit, or to more where the values lie close together.
fn rounded(value: f64, spread: f64) -> f64 {
    let size = if spread > 0.0 { value.abs().min(spread) } else { value.abs() };
    let digits = (value.abs().log10().floor() - size.log10().floor()) as usize;
    format!("{value:.*e}", digits.min(15)).parse().unwrap_or(value)
}

/// Each value's range, counted from 1; 0 where it is missing.
#[inline(never)]
pub fn cut_into_ranges(values: &[f64], cuts: &[f64], out: &mut [u8]) {
    let ((eights, rest), (targets, last_targets)) =
        (values.as_chunks::<8>(), out.as_chunks_mut::<8>());
    for (target, &values) in targets.iter_mut().zip(eights) {
        *target = ranges_of(values, cuts);
    }
    let mut padded = [0.0; 8];
    padded[..rest.len()].copy_from_slice(rest);
    last_targets.copy_from_slice(&ranges_of(padded, cuts)[..rest.len()]);
}

#[inline(always)]
fn ranges_of(values: [f64; 8], cuts: &[f64]) -> [u8; 8] {
    // A comparison that holds gives -1.
    let values = f64x8::from(values);
    let reached = |cut: f64| cast::<_, i64x8>(values.simd_ge(f64x8::splat(cut)));
    let ranges = cuts.iter().fold(-reached(f64::NEG_INFINITY), |sum, &cut| sum - reached(cut));
    ranges.to_array().map(|range| range as u8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cut_belongs_to_the_range_above_it() {
        let (values, mut ranges) = ([f64::NAN, -1.0, 1.0, 1.5, 2.0].repeat(2), [9; 10]);
        super::cut_into_ranges(&values, &[1.0, 2.0], &mut ranges);
        assert_eq!(ranges[..], [0, 1, 2, 2, 3].repeat(2));
    }
}
