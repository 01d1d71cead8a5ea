//! Sorts a column's values into two parts, and back. Neighbours mostly go together, so they are moved together.

use super::{CHUNK, Chunked, RowSet};
use wide::{bytemuck::cast_slice, u8x16};

/// The most rows in a strip. This many are always copied, which is quicker than counting them.
const WIDTH: usize = 16;

/// Neighbouring rows that go to one part.
struct Strip {
    rows: u8,
    part: bool,
}

/// The strips of one chunk, and its rows in each part.
struct Layout {
    strips: Vec<Strip>,
    rows: [usize; 2],
}

/// Which rows go to which part: those in a set to the first, and the others to the second.
pub(super) struct Strips(Vec<Layout>);

impl Strips {
    pub fn of(rows: &RowSet) -> Self {
        Self(cast_slice(&rows.0).chunks(CHUNK).map(Layout::of).collect())
    }

    pub fn rows(&self) -> [usize; 2] {
        [0, 1].map(|part| self.0.iter().map(|layout| layout.rows[part]).sum())
    }

    fn buffer<T: Copy + Default>(&self) -> Vec<T> {
        vec![
            T::default();
            self.0.first().map_or(0, |chunk| chunk.rows[0] + chunk.rows[1]) + 2 * WIDTH
        ]
    }

    /// Each chunk is dropped as the parts grow, so that they can have its memory.
    pub fn part<T: Copy + Default>(
        &self,
        chunks: impl Iterator<Item = Vec<T>>,
        mut add: impl FnMut(usize, &[T]),
    ) {
        let mut parted = self.buffer();
        for (values, layout) in chunks.zip(&self.0) {
            layout.copy(&values, &mut parted, true);
            drop(values);
            (0..2)
                .for_each(|part| add(part, &parted[layout.starts()[part]..][..layout.rows[part]]));
        }
    }

    /// Undoes [`Self::part`].
    pub fn join<T: Copy + Default>(
        &self,
        mut parts: [impl Iterator<Item = Vec<T>>; 2],
        mut add: impl FnMut(&[T]),
    ) {
        let (mut parted, mut joined) = (self.buffer(), self.buffer());
        let mut waiting = [Vec::new(), Vec::new()];
        for layout in &self.0 {
            for (part, waiting) in waiting.iter_mut().enumerate() {
                let rows = layout.rows[part];
                if waiting.len() < rows {
                    waiting.append(&mut parts[part].next().unwrap_or_default());
                }
                parted[layout.starts()[part]..][..rows].copy_from_slice(&waiting[..rows]);
                waiting.drain(..rows);
            }
            layout.copy(&parted, &mut joined, false);
            add(&joined[..layout.rows[0] + layout.rows[1]]);
        }
    }

    pub fn parted<T: Copy + Default>(
        &self,
        chunks: impl Iterator<Item = Vec<T>>,
    ) -> [Chunked<T>; 2] {
        let mut parts = [Chunked::default(), Chunked::default()];
        self.part(chunks, |part, values| parts[part].extend_from_slice(values));
        parts
    }

    pub fn joined<T: Copy + Default>(
        &self,
        parts: [impl Iterator<Item = Vec<T>>; 2],
    ) -> Chunked<T> {
        let mut whole = Chunked::default();
        self.join(parts, |values| whole.extend_from_slice(values));
        whole
    }
}

impl Layout {
    #[inline(never)]
    fn of(flags: &[u8]) -> Self {
        let mut layout = Self { strips: Vec::new(), rows: [0; 2] };
        let (whole, rest) = flags.as_chunks::<WIDTH>();
        for &flags in whole {
            let mut others = u8x16::from(flags).simd_eq(u8x16::ZERO).to_bitmask();
            let mut left = WIDTH as u32;
            while left > 0 {
                let part = others & 1 == 1;
                let rows = if part { !others } else { others }.trailing_zeros().min(left);
                layout.push(Strip { rows: rows as u8, part });
                (others, left) = (others >> rows, left - rows);
            }
        }
        rest.iter().for_each(|&flag| layout.push(Strip { rows: 1, part: flag == 0 }));
        layout
    }

    #[inline(always)]
    fn push(&mut self, strip: Strip) {
        self.rows[usize::from(strip.part)] += usize::from(strip.rows);
        self.strips.push(strip);
    }

    /// Where the parts lie in a buffer, with room after the first for its last strip.
    fn starts(&self) -> [usize; 2] {
        [0, self.rows[0] + WIDTH]
    }

    /// From the rows' order to the parts', or back. What a strip copies too much, the next ones overwrite.
    #[inline(never)]
    fn copy<T: Copy>(&self, from: &[T], to: &mut [T], is_parting: bool) {
        let (mut row, [mut first, mut second]) = (0, self.starts());
        for &Strip { rows, part } in &self.strips {
            let (rows, place) = (usize::from(rows), if part { second } else { first });
            let (source, target) = if is_parting { (row, place) } else { (place, row) };
            let (from, to) = (&from[source..], &mut to[target..][..WIDTH]);
            match from.first_chunk::<WIDTH>().zip(to.first_chunk_mut()) {
                Some((from, to)) => *to = *from,
                None => to[..from.len()].copy_from_slice(from),
            }
            let to_second = rows * usize::from(part);
            (row, first, second) = (row + rows, first + rows - to_second, second + to_second);
        }
    }
}
