//! Finds, counts and recodes rows in columns of one byte a row, many rows at a time.

use super::codes::look_up;
use wide::{bytemuck::cast_slice, u8x16};

/// Rows in one call: a browser optimises a function only between calls.
const BLOCK: usize = 4096;
/// Rows in one mask.
const WORD: usize = u64::BITS as usize;
/// Whether sixteen bytes can be looked up among sixteen in one step, as the oldest x86 cannot.
const SHUFFLES: bool =
    cfg!(any(target_feature = "simd128", target_feature = "neon", target_feature = "ssse3"));
/// A longer table takes more such steps than looking up each byte would.
const MOST_SHUFFLED: usize = 96;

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

/// Fills `out` with each byte's entry.
pub fn translate(bytes: &[u8], entries: &[u8], out: &mut [u8]) {
    let in_sixteens =
        if SHUFFLES && entries.len() <= MOST_SHUFFLED { out.len() / 16 * 16 } else { 0 };
    let (most, rest) = out.split_at_mut(in_sixteens);
    for (bytes, out) in bytes.chunks(BLOCK).zip(most.chunks_mut(BLOCK)) {
        shuffle(bytes, entries, out);
    }
    look_up(&bytes[in_sixteens..], entries, rest);
}

#[inline(never)]
fn shuffle(bytes: &[u8], entries: &[u8], out: &mut [u8]) {
    out.fill(0);
    for (part, first) in entries.chunks(16).zip((0..=u8::MAX).step_by(16)) {
        let mut table = [0; 16];
        table[..part.len()].copy_from_slice(part);
        let (table, first) = (u8x16::from(table), u8x16::splat(first));
        for (out, &bytes) in out.as_chunks_mut::<16>().0.iter_mut().zip(bytes.as_chunks::<16>().0) {
            *out =
                (u8x16::from(*out) | table.shuffle_zeroing(u8x16::from(bytes) - first)).to_array();
        }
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
    fn shuffled_bytes_have_their_entries() {
        for size in [1, 16, 17, 90, 256] {
            let entries: Vec<u8> = (0..size).map(|entry| (entry * 7 + 3) as u8).collect();
            let bytes: Vec<u8> = (0..4800).map(|row| (row * 11 % size) as u8).collect();
            let wanted: Vec<u8> = bytes.iter().map(|&byte| entries[byte as usize]).collect();
            let (mut shuffled, mut translated) = (vec![9; 4800], vec![9; 4799]);
            shuffle(&bytes, &entries, &mut shuffled);
            translate(&bytes[1..], &entries, &mut translated);
            assert!(shuffled == wanted && translated == wanted[1..], "{size}");
        }
    }

    #[test]
    fn rows_are_found_in_every_block_and_in_the_rest() {
        let [thirds, halves] =
            [3, 2].map(|step| (0..9001).map(|row| (row % step) as u8).collect::<Vec<_>>());
        assert!(rows_where(&[(&thirds, 0)]).into_iter().eq((0..9001).step_by(3)));
        assert!(rows_where(&[(&thirds, 0), (&halves, 1)]).into_iter().eq((3..9001).step_by(6)));
        assert_eq!(count_true(&thirds.iter().map(|&third| third == 0).collect::<Vec<_>>()), 3001);
    }
}
