//! What is missing from a range of time: requests as a whole, a kind of them, or a server's.

use super::OverRepresented;
use super::sides::Joined;
use crate::analysis::workload::dimensions::{Dimension, OTHER};
use crate::analysis::workload::voice::Voice;
use crate::finding::words;
use crate::stats::ranking::descending;
use crate::table::{Meaning, Timestamp, Where};

/// A value is missing where both its rate and its share are this many times lower than elsewhere.
const RARER: f64 = 5.0;
/// It must have this share elsewhere, and should have had this many rows in the range.
const LEAST_SHARE: f64 = 0.03;
const FEWEST_EXPECTED: f64 = 20.0;
/// It must also come all the time elsewhere: in this many of as many stretches. A burst is not missed.
const STEADY: (u32, usize) = (13, 16);
/// The rate of requests is told from this factor.
const OTHER_RATE: f64 = 1.5;

/// `lengths` are those of the rest and of the range, in milliseconds.
pub fn rate_change(rows: [f64; 2], lengths: [f64; 2]) -> Option<String> {
    let [elsewhere, here] =
        [0, 1].map(|side| Timestamp::SECOND as f64 * rows[side] / lengths[side]);
    let factor = (here / elsewhere).max(elsewhere / here);
    let is_clear = factor >= OTHER_RATE
        && rows[1].max(rows[0] * lengths[1] / lengths[0]) >= 4.0 * FEWEST_EXPECTED;
    (is_clear && here.is_finite() && elsewhere.is_finite()).then(|| {
        format!(
            "Requests came at {}/s there, against {}/s elsewhere.",
            words::number(here),
            words::number(elsewhere)
        )
    })
}

/// The kinds and servers that all but vanished, the largest first.
pub fn missing(
    joined: &Joined,
    dimensions: &[Dimension],
    lengths: [f64; 2],
    voice: &Voice,
) -> Vec<OverRepresented> {
    let (table, start, totals) = (&joined.table, joined.start, joined.weights());
    let is_main_kind = |dimension: &Dimension| {
        voice.kinds.first().is_some_and(|kind| kind.name == dimension.name())
    };
    let mut found = Vec::new();
    for dimension in dimensions
        .iter()
        .filter(|dimension| is_main_kind(dimension) || dimension.meaning() == Meaning::Server)
    {
        let mut seen = vec![([0.0; 2], 0u32); dimension.width];
        for (row, &index) in dimension.narrow.iter().enumerate() {
            let (weights, stretches) = &mut seen[index as usize];
            weights[usize::from(row >= start)] += table.weight(row);
            *stretches |= if row < start { 1 << (row * STEADY.1 / start) } else { 0 };
        }
        for (index, &(weights, stretches)) in seen.iter().enumerate().skip(OTHER + 1) {
            let [outside, inside] = [0, 1].map(|side| weights[side] / totals[side]);
            let expected = (weights[0] * lengths[1] / lengths[0]).min(outside * totals[1]);
            if outside >= LEAST_SHARE
                && expected >= FEWEST_EXPECTED.max(RARER * weights[1])
                && stretches.count_ones() >= STEADY.0
            {
                found.push(OverRepresented::new(
                    Where(vec![dimension.condition(&[index])]),
                    inside,
                    outside,
                    voice,
                ));
            }
        }
    }
    descending(&mut found, |subset| subset.outside);
    found
}
