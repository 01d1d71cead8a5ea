//! What the analyses of rows share: modes, subsets and contrasts.

pub(super) mod dimensions;
pub(super) mod episode;
mod figures;
pub(super) mod kinds;
pub(super) mod measure;
mod options;
mod per_period;
pub(super) mod ranges;
pub(super) mod scale;
pub(super) mod search;
mod study;
pub(super) mod tally;
pub(super) mod voice;

pub use figures::Figures;
pub use measure::{LeftOut, Measured};
pub use options::{
    DescriptorMethod, PaperOptions, Period, WorkloadError, WorkloadMethod, WorkloadOptions,
};
pub use per_period::measured_table;
pub(crate) use study::Study;

use std::ops::Range;

/// Rows that a hot loop handles in one call: a browser optimises a function only between calls.
const BLOCK: usize = 4096;

/// The rows in blocks, none of which crosses the edge of a column's chunk.
pub(super) fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK).map(move |first| first..rows.min(first + BLOCK))
}

/// Spelled out, so that it is unrolled whatever the build.
#[inline(always)]
fn eight<T>(of: impl Fn(usize) -> T) -> [T; 8] {
    [of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)]
}

/// A number from 0 to 1 that depends on the row alone, spread evenly and with no pattern.
#[inline]
pub(super) fn scatter(row: usize) -> f32 {
    let mixed = (row as u32).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    (mixed >> 8) as i32 as f32 / (1 << 24) as f32
}

/// At most `most` of the rows, one from each equal stretch, so that no cycle in the log biases them.
pub(crate) fn spread_rows(rows: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = rows.min(most);
    (0..taken).map(move |index| {
        let (first, end) = (part_start(index, taken, rows), part_start(index + 1, taken, rows));
        (first + (scatter(index) * (end - first) as f32) as usize).min(end - 1)
    })
}

/// Where a part begins when `rows` are cut into `parts` equal ones.
pub(super) fn part_start(part: usize, parts: usize, rows: usize) -> usize {
    (part as u64 * rows as u64 / parts as u64) as usize
}
