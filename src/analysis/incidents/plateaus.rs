//! Short stays at another level, known by their sheer edges. A series that wanders widely is never
//! far from its usual level, even at zero, but it does not get there at once.

use super::layout::{Layout, root_mean_square, typical};
use crate::stats::{spikes::rough_median, vector};
use std::ops::Range;

/// An edge is this many times the series' usual largest change over two samples...
const SHEER: f32 = 2.0;
/// ...and this share of the higher level.
const LARGE: f64 = 0.3;
/// It is also this many times the usual change within the stay, which a burst is not.
const STEADY: f64 = 6.0;
/// The level on each side of an edge is the median of this many samples.
const SIDE: usize = 7;
/// A longer stay, in blocks, is a step.
const LONGEST: f64 = 16.0;

pub struct Plateau {
    pub samples: Range<usize>,
    /// The level that the series left.
    pub before: f64,
}

/// The stays that begin with an edge of over `noticeable`, and end with one or with the series.
/// `scaled` is the values in units of `scale`.
pub fn plateaus(
    values: &[f64],
    (scaled, scale): (&[f32], f64),
    layout: &Layout,
    stretches: &[Range<usize>],
    noticeable: f64,
) -> Vec<Plateau> {
    let mut changes = vec![0.0; 2];
    changes.extend(scaled.iter().zip(&scaled[2..]).map(|(earlier, later)| later - earlier));
    vector::zero_gaps(&mut changes);
    let sheer = SHEER * typical(&changes, stretches, vector::largest);
    if sheer == 0.0 || vector::largest(&changes) <= sheer {
        return Vec::new();
    }
    let sheer = sheer.max(layout.rare * typical(&changes, stretches, root_mean_square));
    let level = |samples: Range<usize>| rough_median(values.get(samples)?, 99);
    let stay_from = |start: usize| {
        let (before, after) =
            (level(start.checked_sub(SIDE)?..start)?, level(start..start + SIDE)?);
        let height = after - before;
        let least = noticeable.max(LARGE * before.abs().max(after.abs()));
        if height.abs() <= least.max(scale * f64::from(sheer)) {
            return None;
        }
        let is_there = |level: f64| (level - after).abs() < 0.5 * height.abs();
        let returns = |&t: &usize| {
            scale * f64::from(changes[t]) / height < -0.4
                && level(t..values.len().min(t + SIDE)).is_some_and(|next| !is_there(next))
        };
        let limit = values.len().min(start + layout.sample_at(LONGEST));
        let end = (start + SIDE / 2..limit).find(returns);
        let end = end.or((limit == values.len()).then_some(limit))?;
        let within = scale * f64::from(root_mean_square(&changes[start + 2..end]));
        (is_there(values[start]) && is_there(level(start..end)?) && height.abs() > STEADY * within)
            .then_some(Plateau { samples: start..end, before })
    };
    let mut stays: Vec<Plateau> = Vec::new();
    for start in (0..values.len()).filter(|&t| changes[t].abs() > sheer) {
        if stays.last().is_none_or(|last| start > last.samples.end + 2) {
            stays.extend(stay_from(start));
        }
    }
    stays
}
