//! Counts every subset of up to three conditions in few passes over the rows.
//!
//! One pass fills a cube: a cell for each combination of several columns' values. Every set of those
//! columns is then summed from the cube, so a handful of cubes covers all sets.

use super::counted::Counted;
use super::plan::{Pass, Set, cells, members};
use super::space::{Space, Timing};
use super::{FEWEST_ROWS, Marks, Nominee, PARENT_Z};
use crate::analysis::workload::dimensions::Clause;
use crate::analysis::workload::tally::{Effect, Tally};
use crate::analysis::workload::{BLOCK, blocks};
use crate::parallel;
use crate::stats::ranking::descending;
use std::ops::Range;
use wide::{bytemuck::cast_slice, f32x4, u16x8};

/// No search's limit is lower than this.
const LEAST_Z: f64 = 4.0;
const MOST_PER_SET: usize = 40;

/// The subsets that stand out and beat their parents, each with its z, and the number that were tried.
pub fn nominate(
    space: &Space,
    plan: &[Pass],
    marks: &Marks,
    effects: &[Effect],
) -> (Vec<(Nominee, f64)>, usize) {
    let judge = Judge { space, effects };
    let counted = Counted::all(space, marks);
    let counted = if effects == [Effect::Rate] { counted.thinned() } else { counted };
    let from_cubes = parallel::map(plan, |pass| {
        let cube = Cube::count(space, pass.dimensions, &counted);
        pass.sets.iter().map(|&set| judge.cube(&cube.summed_to(set))).collect::<Vec<_>>()
    });
    // The values that are too many to combine, and the columns that are, are still tried alone.
    let alone = (0..space.dimensions.len()).filter(|&dimension| {
        let values = space.dimensions[dimension];
        (values.indices() > values.width || dimension >= Set::BITS as usize)
            && !space.is_kind(values)
    });
    let from_columns = parallel::map(alone, |dimension| {
        judge.column(dimension, &counted.by_index(space.dimensions[dimension]))
    });
    let (mut nominees, mut tried) = (Vec::new(), 0);
    for (mut found, subsets) in from_cubes.into_iter().flatten().chain(from_columns) {
        descending(&mut found, |(_, z)| *z);
        let strongest = found.into_iter().take(MOST_PER_SET);
        nominees.extend(strongest.map(|(nominee, z)| (nominee, counted.at_best(z))));
        tried += subsets;
    }
    (nominees, tried)
}

/// The first axis varies fastest.
#[derive(Clone)]
struct Cube {
    /// Each axis's dimension and width.
    axes: Vec<(usize, usize)>,
    cells: Vec<f32x4>,
}

fn packed(tally: Tally) -> f32x4 {
    f32x4::from([tally.weight, tally.noise, tally.sum, tally.extra].map(|lane| lane as f32))
}

fn unpacked(cell: f32x4) -> Tally {
    let [weight, noise, sum, extra] = cell.to_array().map(f64::from);
    Tally { weight, noise, sum, extra }
}

impl Cube {
    fn count(space: &Space, dimensions: Set, rows: &Counted) -> Self {
        let axes: Vec<(usize, usize)> =
            members(dimensions).map(|member| (member, space.dimensions[member].width)).collect();
        let mut cells = vec![f32x4::ZERO; cells(space, dimensions)];
        let columns: Vec<(&[u8], usize)> =
            axes.iter().map(|&(dimension, width)| (&*rows.indices[dimension], width)).collect();
        let tallies = rows.tallies.map(packed);
        let in_sixteens = if rows.weights.is_none() { rows.marks.len() / 16 * 16 } else { 0 };
        for block in blocks(in_sixteens) {
            add_sixteens(&mut cells, &columns, &rows.marks, &tallies, block);
        }
        for row in in_sixteens..rows.marks.len() {
            let place = columns
                .iter()
                .rfold(0, |place, (indices, width)| place * width + indices[row] as usize);
            let weight = rows.weights.map_or(1.0, |weights| weights.get(row) as f32);
            cells[place] += tallies[rows.marks[row] as usize]
                * f32x4::from([weight, weight * weight, weight, weight]);
        }
        Self { axes, cells }
    }

    fn summed_to(&self, set: Set) -> Self {
        match self.axes.iter().rposition(|(dimension, _)| set >> dimension & 1 == 0) {
            Some(axis) => self.without(axis).summed_to(set),
            None => self.clone(),
        }
    }

    /// The number of cells from one value of the axis to the next.
    fn stride(&self, axis: usize) -> usize {
        self.axes[..axis].iter().map(|(_, width)| width).product()
    }

    #[inline(never)]
    fn without(&self, axis: usize) -> Self {
        let (stride, mut axes) = (self.stride(axis), self.axes.clone());
        let (_, width) = axes.remove(axis);
        let mut cells = vec![f32x4::ZERO; self.cells.len() / width];
        for (sums, slab) in cells.chunks_mut(stride).zip(self.cells.chunks(stride * width)) {
            for layer in slab.chunks(stride) {
                sums.iter_mut().zip(layer).for_each(|(sum, cell)| *sum += *cell);
            }
        }
        Self { axes, cells }
    }
}

/// Adds rows of weight one. `columns` hold each axis's indices and its width.
#[inline(never)]
fn add_sixteens(
    cells: &mut [f32x4],
    columns: &[(&[u8], usize)],
    marks: &[u8],
    tallies: &[f32x4; 256],
    rows: Range<usize>,
) {
    // Keys are far quicker to make in sixteen bits, which all axes fit, or at least all but the last.
    let (inner, outer) =
        columns.split_at(columns.len() - usize::from(cells.len() > 1 << u16::BITS));
    let (mut keys, all) = ([[u16x8::ZERO; 2]; BLOCK / 16], cells.len());
    for &(indices, width) in inner.iter().rev() {
        extend_keys(&mut keys, width as u16, &indices[rows.clone()]);
    }
    let sixteens =
        cast_slice::<_, [u16; 16]>(&keys).iter().zip(marks[rows.clone()].as_chunks::<16>().0);
    let mut add = |place: usize, mark: u8| cells[place] += tallies[mark as usize];
    match outer.first() {
        None => sixteens
            .for_each(|(keys, marks)| (0..16).for_each(|at| add(keys[at].into(), marks[at]))),
        Some(&(last, width)) => {
            for ((keys, marks), last) in sixteens.zip(last[rows].as_chunks::<16>().0) {
                (0..16).for_each(|at| {
                    add(keys[at] as usize + all / width * last[at] as usize, marks[at])
                });
            }
        }
    }
}

#[inline(never)]
fn extend_keys(keys: &mut [[u16x8; 2]], width: u16, indices: &[u8]) {
    let width = u16x8::splat(width);
    for ([low, high], &indices) in keys.iter_mut().zip(indices.as_chunks::<16>().0) {
        *low = *low * width + u16x8::from_u8x16_low(indices.into());
        *high = *high * width + u16x8::from_u8x16_high(indices.into());
    }
}

struct Judge<'a> {
    space: &'a Space<'a>,
    effects: &'a [Effect],
}

impl Judge<'_> {
    fn column(&self, dimension: usize, tallies: &[Tally]) -> (Vec<(Nominee, f64)>, usize) {
        let strengths = tallies.iter().enumerate().flat_map(|(index, tally)| {
            self.effects.iter().map(move |&effect| (index, effect, tally.strength(effect)))
        });
        let strong = strengths.filter(|&(.., z)| z >= LEAST_Z);
        (
            strong
                .filter_map(|(index, effect, z)| {
                    Some((self.nominee(&[(dimension, index)], effect)?, z))
                })
                .collect(),
            tallies.len(),
        )
    }

    #[inline(never)]
    fn cube(&self, cube: &Cube) -> (Vec<(Nominee, f64)>, usize) {
        let (mut nominees, mut tried, mut parents) = (Vec::new(), 0, None);
        // An event can be far less likely than a rank, so fewer rows can tell.
        let fewest = if self.effects == [Effect::Rate] { FEWEST_ROWS / 2 } else { FEWEST_ROWS };
        let large =
            cube.cells.iter().enumerate().filter(|(_, cell)| cell.to_array()[0] >= fewest as f32);
        for (place, tally) in large.map(|(place, cell)| (place, unpacked(*cell))) {
            tried += 1;
            for (effect, z) in self
                .effects
                .iter()
                .map(|&effect| (effect, tally.strength(effect)))
                .filter(|(_, z)| *z >= LEAST_Z)
            {
                let axes = 0..cube.axes.len();
                let parents: &Vec<Cube> = parents
                    .get_or_insert_with(|| axes.clone().map(|axis| cube.without(axis)).collect());
                let beats_parent = |axis: usize| {
                    let (stride, width) = (cube.stride(axis), cube.axes[axis].1);
                    let parent = unpacked(
                        parents[axis].cells[place / (stride * width) * stride + place % stride],
                    );
                    // A subset that is new in a window has no rows outside it to beat.
                    let is_new = self.space.dimensions[cube.axes[axis].0].column.is_none()
                        && parent.weight - tally.weight < FEWEST_ROWS as f64;
                    is_new || tally.beyond(parent - tally, effect) >= PARENT_Z
                };
                if axes.len() == 1 || axes.clone().all(beats_parent) {
                    let values: Vec<(usize, usize)> = axes
                        .map(|axis| {
                            (cube.axes[axis].0, place / cube.stride(axis) % cube.axes[axis].1)
                        })
                        .collect();
                    nominees.extend(self.nominee(&values, effect).map(|nominee| (nominee, z)));
                }
            }
        }
        (nominees, tried)
    }

    /// Time only nominates: when a cause began and ended is found from its rows.
    fn nominee(&self, values: &[(usize, usize)], mut effect: Effect) -> Option<Nominee> {
        let (periods, values): (Vec<_>, Vec<_>) = values
            .iter()
            .copied()
            .partition(|(dimension, _)| self.space.dimensions[*dimension].column.is_none());
        match (self.space.timing, periods.first()) {
            // Rows that are low at one time are high at another.
            (Timing::Any, Some(_)) if effect == Effect::Lower => effect = Effect::Higher,
            (Timing::Window(_), Some((_, 1))) => effect = effect.opposite()?,
            _ => {}
        }
        let admitted =
            values.iter().all(|&(dimension, index)| self.space.admits(dimension, index, effect));
        // What all rows share in time is their drift, which is looked at afterwards.
        let is_drift = values.is_empty() && self.space.timing == Timing::Any;
        (admitted && !is_drift).then(|| Nominee {
            clauses: values
                .iter()
                .map(|&(dimension, index)| Clause::new(dimension, index))
                .collect(),
            effect,
        })
    }
}
