//! Counts every subset of up to three conditions in few passes over the rows.
//!
//! One pass fills a cube: a cell for each combination of several columns' values. Every set of those
//! columns is then summed from the cube, so a handful of cubes covers all sets.

use super::counted::{Counted, packed, unpacked};
use super::plan::{Pass, Set, Wanted, cells, members};
use super::space::{Carrier, Space, Timing};
use super::{FEWEST_ROWS, Marks, Nominee, PARENT_Z};
use crate::analysis::workload::dimensions::Clause;
use crate::analysis::workload::tally::{Effect, Tally};
use crate::analysis::workload::{BLOCK, blocks};
use crate::parallel;
use crate::stats::ranking::{ascending, descending};
use std::borrow::Cow;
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
        let mut cubes = Cubes(vec![Cube::count(space, pass.dimensions, &counted)]);
        pass.sets.iter().map(|&set| judge.cube(&cubes.of(space, set))).collect::<Vec<_>>()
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

impl Cube {
    fn count(space: &Space, dimensions: Set, rows: &Counted) -> Self {
        let axes: Vec<(usize, usize)> =
            members(dimensions).map(|member| (member, space.dimensions[member].width)).collect();
        let mut cells = vec![f32x4::ZERO; cells(space, dimensions)];
        let columns: Vec<(&[u8], usize)> =
            axes.iter().map(|&(dimension, width)| (&*rows.indices[dimension], width)).collect();
        let tallies = rows.tallies.map(packed);
        let in_vectors = if rows.weights.is_none() { rows.marks.len() / 64 * 64 } else { 0 };
        for block in blocks(in_vectors) {
            add_sixteens(&mut cells, &columns, &rows.marks, &tallies, block);
        }
        for row in in_vectors..rows.marks.len() {
            let place = columns
                .iter()
                .rfold(0, |place, (indices, width)| place * width + indices[row] as usize);
            cells[place] += rows.weighted(tallies[rows.marks[row] as usize], row);
        }
        Self { axes, cells }
    }

    fn dimensions(&self) -> Set {
        self.axes.iter().fold(0, |set, (dimension, _)| set | 1 << dimension)
    }

    /// The number of cells from one value of the axis to the next.
    fn stride(&self, axis: usize) -> usize {
        self.axes[..axis].iter().map(|(_, width)| width).product()
    }

    fn without(&self, axis: usize) -> Self {
        let mut cube = self.merged(axis, (0, 1), &[0; 256]);
        cube.axes.remove(axis);
        cube
    }

    /// With `new` in the axis's place, on which each of its values has one of `indices`.
    #[inline(never)]
    fn merged(&self, axis: usize, new: (usize, usize), indices: &[u8]) -> Self {
        let (stride, mut axes) = (self.stride(axis), self.axes.clone());
        let (_, width) = std::mem::replace(&mut axes[axis], new);
        let mut cells = vec![f32x4::ZERO; self.cells.len() / width * new.1];
        for (sums, slab) in cells.chunks_mut(stride * new.1).zip(self.cells.chunks(stride * width))
        {
            if stride == 1 {
                slab.iter().zip(indices).for_each(|(cell, &index)| sums[index as usize] += *cell);
                continue;
            }
            for (layer, &index) in slab.chunks(stride).zip(indices) {
                let sums = &mut sums[stride * index as usize..];
                sums.iter_mut().zip(layer).for_each(|(sum, cell)| *sum += *cell);
            }
        }
        Self { axes, cells }
    }
}

/// A cube that was counted, and those summed from it so far.
struct Cubes(Vec<Cube>);

impl Cubes {
    fn of(&mut self, space: &Space, Wanted { set, counted }: Wanted) -> Cow<'_, Cube> {
        let holding = (0..self.0.len()).filter(|&at| counted & !self.0[at].dimensions() == 0);
        let mut at = holding.min_by_key(|&at| self.0[at].cells.len()).unwrap_or(0);
        while let Some(axis) = self.0[at].axes.iter().rposition(|(own, _)| counted >> own & 1 == 0)
        {
            self.0.push(self.0[at].without(axis));
            at = self.0.len() - 1;
        }
        let mut cube = Cow::Borrowed(&self.0[at]);
        for member in members(set & !counted) {
            let Some(Carrier { dimension, indices }) = &space.carriers[member] else { continue };
            let Some(axis) = cube.axes.iter().position(|(own, _)| own == dimension) else {
                continue;
            };
            cube = Cow::Owned(cube.merged(axis, (member, space.dimensions[member].width), indices));
        }
        cube
    }
}

/// Adds rows of weight one, a multiple of 64. `columns` hold each axis's indices and its width.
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
    let (mut keys, all) = ([[u16x8::ZERO; 8]; BLOCK / 64], cells.len());
    make_keys(&mut keys[..rows.len() / 64], inner, rows.start);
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

/// The keys of sixty-four rows stay in registers until every column is in them.
#[inline(never)]
fn make_keys(keys: &mut [[u16x8; 8]], columns: &[(&[u8], usize)], first: usize) {
    for (at, made) in keys.iter_mut().enumerate() {
        let mut keys = [u16x8::ZERO; 8];
        for &(indices, width) in columns.iter().rev() {
            let indices = indices[first + 64 * at..][..64].as_chunks::<16>().0;
            let width = u16x8::splat(width as u16);
            for part in 0..4 {
                let indices = indices[part].into();
                keys[2 * part] = keys[2 * part] * width + u16x8::from_u8x16_low(indices);
                keys[2 * part + 1] = keys[2 * part + 1] * width + u16x8::from_u8x16_high(indices);
            }
        }
        *made = keys;
    }
}

struct Judge<'a> {
    space: &'a Space<'a>,
    effects: &'a [Effect],
}

impl Judge<'_> {
    fn column(&self, dimension: usize, tallies: &[Tally]) -> (Vec<(Nominee, f64)>, usize) {
        let mut nominees = Vec::new();
        for &effect in self.effects {
            for (index, tally) in tallies.iter().enumerate() {
                let z = tally.strength(effect);
                if z >= LEAST_Z {
                    nominees
                        .extend(self.nominee(&[(dimension, index)], effect).map(|one| (one, z)));
                }
            }
        }
        (nominees, tallies.len())
    }

    #[inline(never)]
    fn cube(&self, cube: &Cube) -> (Vec<(Nominee, f64)>, usize) {
        let (mut nominees, mut tried, mut parents) = (Vec::new(), 0, None);
        // An event can be far less likely than a rank, so fewer rows can tell.
        let fewest = if self.effects == [Effect::Rate] { FEWEST_ROWS / 2 } else { FEWEST_ROWS };
        for (place, &cell) in cube.cells.iter().enumerate() {
            if cell.to_array()[0] < fewest as f32 {
                continue;
            }
            tried += 1;
            let tally = unpacked(cell);
            for &effect in self.effects {
                let z = tally.strength(effect);
                if z.is_nan() || z < LEAST_Z {
                    continue;
                }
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
        let (periods, mut values): (Vec<_>, Vec<_>) = values
            .iter()
            .copied()
            .partition(|(dimension, _)| self.space.dimensions[*dimension].column.is_none());
        match (self.space.timing, periods.first()) {
            // Rows that are low at one time are high at another.
            (Timing::Any, Some(_)) if effect == Effect::Lower => effect = Effect::Higher,
            (Timing::Window(_), Some((_, 1))) => effect = effect.opposite()?,
            _ => {}
        }
        ascending(&mut values, |(dimension, _)| *dimension as f64);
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
