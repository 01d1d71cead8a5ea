//! Finds and counts rows in columns of one byte a row, many rows at a time.

use wide::{bytemuck::cast_slice, u8x16};

/// Rows in one call: a browser optimises a function only between calls.
const BLOCK: usize = 4096;
/// Rows in one mask.
const WORD: usize = u64::BITS as usize;

/// The rows in which each column has the byte that is given with it. The columns are equally long.
pub fn rows_where(tests: &[(&[u8], u8)]) -> Vec<u32> {
    let (all, mut rows) = (tests.first().map_or(0, |(column, _)| column.len()), Vec::new());
    let in_words = all - all % WORD;
    for first in (0..in_words).step_by(BLOCK) {
        let masks = &mut [u64::MAX; BLOCK / WORD][..BLOCK.min(in_words - first) / WORD];
        tests.iter().for_each(|&(column, wanted)| keep_equal(&column[first..], wanted, masks));
        list(masks, first as u32, &mut rows);
    }
    let passes = |row: &usize| tests.iter().all(|&(column, wanted)| column[*row] == wanted);
    rows.extend((in_words..all).filter(passes).map(|row| row as u32));
    rows
}

#[inline(never)]
fn keep_equal(bytes: &[u8], wanted: u8, masks: &mut [u64]) {
    let wanted = u8x16::splat(wanted);
    for (mask, word) in masks.iter_mut().zip(bytes.as_chunks::<16>().0.as_chunks::<4>().0) {
        let part =
            |at: usize| u64::from(u8x16::from(word[at]).simd_eq(wanted).to_bitmask()) << (16 * at);
        *mask &= part(0) | part(1) | part(2) | part(3);
    }
}

#[inline(never)]
fn list(masks: &[u64], first: u32, rows: &mut Vec<u32>) {
    for (first, &(mut mask)) in (first..).step_by(WORD).zip(masks).filter(|(_, mask)| **mask != 0) {
        rows.extend((0..mask.count_ones()).map(|_| {
            let lowest = mask.trailing_zeros();
            mask &= mask - 1;
            first + lowest
        }));
    }
}

pub fn count_true(flags: &[bool]) -> usize {
    let (eights, rest) = cast_slice::<bool, u8>(flags).as_chunks::<8>();
    let ones = eights.iter().map(|&eight| u64::from_le_bytes(eight).count_ones() as usize);
    ones.sum::<usize>() + rest.iter().filter(|&&flag| flag == 1).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_found_in_every_block_and_in_the_rest() {
        let [thirds, halves] =
            [3, 2].map(|step| (0..9001).map(|row| (row % step) as u8).collect::<Vec<_>>());
        assert!(rows_where(&[(&thirds, 0)]).into_iter().eq((0..9001).step_by(3)));
        assert!(rows_where(&[(&thirds, 0), (&halves, 1)]).into_iter().eq((3..9001).step_by(6)));
        assert_eq!(count_true(&thirds.iter().map(|&third| third == 0).collect::<Vec<_>>()), 3001);
    }
}
