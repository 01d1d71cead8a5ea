//! A column's storage: growing it never copies what it holds.

use std::ops::Range;

/// Values in a full chunk. Every column is cut at the same rows, so chunks can be zipped.
pub const CHUNK: usize = 1 << 16;
/// Rows that are taken in one go.
pub(super) const GATHERED: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Chunked<T> {
    full: Vec<Vec<T>>,
    open: Vec<T>,
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self { full: Vec::new(), open: Vec::new() }
    }
}

impl<T: Copy> Chunked<T> {
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.open.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.open.push(value);
        self.seal_if_full();
    }

    pub fn extend_from_slice(&mut self, mut values: &[T]) {
        while !values.is_empty() {
            let (now, later) = values.split_at(values.len().min(CHUNK - self.open.len()));
            let wanted = (self.open.len() + now.len()).next_power_of_two();
            self.open.reserve_exact(wanted - self.open.len());
            self.open.extend_from_slice(now);
            self.seal_if_full();
            values = later;
        }
    }

    #[inline]
    fn seal_if_full(&mut self) {
        if self.open.len() == CHUNK {
            self.full.push(std::mem::replace(&mut self.open, Vec::with_capacity(CHUNK)));
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> T {
        self.full.get(row / CHUNK).unwrap_or(&self.open)[row % CHUNK]
    }

    pub fn last(&self) -> Option<T> {
        self.len().checked_sub(1).map(|row| self.get(row))
    }

    pub fn chunks(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.full.iter().chain([&self.open]).map(Vec::as_slice).filter(|chunk| !chunk.is_empty())
    }

    /// The values of rows that lie in one chunk.
    #[inline]
    pub fn block(&self, rows: &Range<usize>) -> &[T] {
        &self.full.get(rows.start / CHUNK).unwrap_or(&self.open)[rows.start % CHUNK..][..rows.len()]
    }

    /// The values of `rows` in unbroken runs, each with its first row.
    pub fn runs(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, &[T])> {
        (rows.start / CHUNK..rows.end.div_ceil(CHUNK)).map(move |chunk| {
            let run = rows.start.max(chunk * CHUNK)..rows.end.min((chunk + 1) * CHUNK);
            (run.start, self.block(&run))
        })
    }

    /// The full chunks, and the rest.
    pub(super) fn into_parts(self) -> (Vec<Vec<T>>, Vec<T>) {
        (self.full, self.open)
    }

    pub(super) fn into_chunks(self) -> impl Iterator<Item = Vec<T>> {
        self.full.into_iter().chain([self.open])
    }

    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.full.iter_mut().chain([&mut self.open]).map(Vec::as_mut_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.chunks().flatten().copied()
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.chunks().collect::<Vec<_>>().concat()
    }

    /// The values of `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let (mut taken, mut buffer) = (Self::default(), Vec::new());
        for part in rows.chunks(GATHERED) {
            let Some(chunk) = chunk_of(part) else {
                part.iter().for_each(|&row| taken.push(self.get(row as usize)));
                continue;
            };
            let values = self.full.get(chunk).unwrap_or(&self.open);
            buffer.resize(part.len(), values[0]);
            convert(part, &mut buffer, |row| values[row as usize % CHUNK]);
            taken.extend_from_slice(&buffer);
        }
        taken
    }

    /// The first row for which `before` is false, in a column ordered by it.
    pub fn partition_point(&self, before: impl Fn(T) -> bool) -> usize {
        let chunk = self.full.partition_point(|chunk| before(chunk[CHUNK - 1]));
        chunk * CHUNK
            + self.full.get(chunk).unwrap_or(&self.open).partition_point(|&value| before(value))
    }
}

/// The chunk that holds all of the rows, if one does, as it mostly does for rows in order.
#[inline(never)]
pub(super) fn chunk_of(rows: &[u32]) -> Option<usize> {
    let first = *rows.first()?;
    let differences = rows.iter().fold(0, |bits, row| bits | (row ^ first));
    ((differences as usize) < CHUNK).then_some(first as usize / CHUNK)
}

/// Converts eight values a turn, since the page's build does not unroll loops of unknown length.
#[inline(never)]
pub(super) fn convert<From: Copy, To>(from: &[From], to: &mut [To], each: impl Fn(From) -> To) {
    let ((eights, rest), (targets, last_targets)) =
        (from[..to.len()].as_chunks::<8>(), to.as_chunks_mut::<8>());
    for (target, &[a, b, c, d, e, f, g, h]) in targets.iter_mut().zip(eights) {
        *target = [each(a), each(b), each(c), each(d), each(e), each(f), each(g), each(h)];
    }
    last_targets.iter_mut().zip(rest).for_each(|(target, &value)| *target = each(value));
}

impl<T: Copy> FromIterator<T> for Chunked<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut column = Self::default();
        values.into_iter().for_each(|value| column.push(value));
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_places_across_chunks() {
        let values: Vec<u32> = (0..2 * CHUNK as u32 + 7).collect();
        let mut column: Chunked<u32> = values[..5].iter().copied().collect();
        column.extend_from_slice(&values[5..]);
        assert!(column.iter().eq(values.iter().copied()));
        assert_eq!(column.take(&values), column);
        assert!(column.runs(9..CHUNK + 5).flat_map(|run| run.1).eq(&values[9..CHUNK + 5]));
        assert_eq!(column.partition_point(|value| value < 70_000), 70_000);
        assert_eq!(column.partition_point(|_| true), values.len());
    }
}
