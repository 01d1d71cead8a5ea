//! Codes for raw cells. Cleaning them is left until the end, when it is done once for each.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

/// A cell of up to 15 bytes with its length, as two words.
#[derive(Clone, Copy, Default, PartialEq)]
struct Short(u64, u64);

/// A cell's first and last sixteen bytes, which may overlap, and its length.
#[derive(Clone, Copy, Default, PartialEq)]
struct Longer(u128, u128, usize);

const LONGER_BITS: u32 = 11;
const SHORT: usize = 15;
const MOST_REMEMBERED: usize = 1 << 15;

pub struct Interner {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    index: HashTable<u32>,
    /// Short cells seen lately, in pairs of places: most look-ups end here, with no call.
    recent: Vec<[(Short, u32); 2]>,
    /// The same for cells of 16 to 32 bytes, as routes are. Empty until there is one.
    recent_longer: Vec<(Longer, u32)>,
}

/// Eight bytes at a time: wasm's own `memcmp` takes them one by one.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    let (Some(a_end), Some(b_end)) = (a.last_chunk(), b.last_chunk()) else {
        return a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b);
    };
    a.len() == b.len()
        && word(a_end) == word(b_end)
        && a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(a, b)| word(a) == word(b))
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            ends: vec![0, 0],
            index: HashTable::new(),
            recent: vec![Default::default(); 64],
            recent_longer: Vec::new(),
        }
    }
}

impl Interner {
    /// The number of codes, with 0 for the empty cell.
    pub fn size(&self) -> usize {
        self.ends.len() - 1
    }

    pub fn bytes_held(&self) -> usize {
        self.bytes.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ends.windows(2).map(|pair| &self.bytes[pair[0]..pair[1]])
    }

    /// The code of the first `length` bytes of `padded`, which has at least 16. `kept` gives the
    /// length of the part of a cell that counts, and is asked only about cells not seen lately.
    #[inline(always)]
    pub fn code_of_padded(
        &mut self,
        padded: &[u8],
        length: usize,
        kept: impl Fn(&[u8]) -> usize,
    ) -> u32 {
        let cell = || &padded[..kept(&padded[..length])];
        const MASKS: [Short; SHORT + 1] = {
            let (mut masks, mut length) = ([Short(0, 0); SHORT + 1], 0);
            while length <= SHORT {
                let mask = (1u128 << (8 * length)) - 1;
                masks[length] = Short(mask as u64, (mask >> 64) as u64);
                length += 1;
            }
            masks
        };
        let (Some(mask), [low, high, ..]) = (MASKS.get(length), padded.as_chunks::<8>().0) else {
            return self.code_of_longer(&padded[..length], kept);
        };
        let key = Short(
            u64::from_le_bytes(*low) & mask.0,
            u64::from_le_bytes(*high) & mask.1 | (length as u64) << 56,
        );
        let mixed =
            (key.0 ^ (key.0 >> 29) ^ key.1.rotate_left(19)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place = (mixed >> 45) as usize & (self.recent.len() - 1);
        match &self.recent[place] {
            [(known, code), _] | [_, (known, code)] if *known == key => *code,
            _ => self.remember(place, key, cell()),
        }
    }

    #[inline(never)]
    fn code_of_longer(&mut self, cell: &[u8], kept: impl Fn(&[u8]) -> usize) -> u32 {
        let (Some(&first), Some(&last), ..=32) =
            (cell.first_chunk(), cell.last_chunk(), cell.len())
        else {
            return self.code(&cell[..kept(cell)]);
        };
        let (first, last) = (u128::from_le_bytes(first), u128::from_le_bytes(last));
        let halves = |bytes: u128| bytes as u64 ^ ((bytes >> 64) as u64).rotate_left(23);
        let mixed =
            (halves(first) ^ halves(last).rotate_left(11)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (key, place) =
            (Longer(first, last, cell.len()), (mixed >> (64 - LONGER_BITS)) as usize);
        if let Some((known, code)) = self.recent_longer.get(place)
            && *known == key
        {
            return *code;
        }
        let code = self.code(&cell[..kept(cell)]);
        self.recent_longer.resize(1 << LONGER_BITS, Default::default());
        self.recent_longer[place] = (key, code);
        code
    }

    #[inline(never)]
    fn remember(&mut self, place: usize, key: Short, cell: &[u8]) -> u32 {
        let code = self.code(cell);
        self.recent[place] = [(key, code), self.recent[place][0]];
        if self.recent.len() < (4 * self.size()).min(MOST_REMEMBERED) {
            self.recent = vec![Default::default(); 2 * self.recent.len()];
        }
        code
    }

    pub fn code(&mut self, cell: &[u8]) -> u32 {
        if cell.is_empty() {
            return 0;
        }
        let Self { bytes, ends, index, .. } = self;
        let hash = |cell: &[u8]| {
            let mut hasher = FixedState::default().build_hasher();
            hasher.write(cell);
            hasher.finish()
        };
        let range = |ends: &[usize], code: u32| ends[code as usize]..ends[code as usize + 1];
        let hashed = hash(cell);
        index
            .find(hashed, |&code| is_same(&bytes[range(ends, code)], cell))
            .copied()
            .unwrap_or_else(|| {
                let code = ends.len() as u32 - 1;
                if index.len() == index.capacity() {
                    // Growing by itself, the table would fetch the cells in no order.
                    *index = HashTable::with_capacity((2 * index.len()).max(8));
                    for code in 1..code {
                        index.insert_unique(hash(&bytes[range(ends, code)]), code, |_| 0);
                    }
                }
                bytes.extend_from_slice(cell);
                ends.push(bytes.len());
                index.insert_unique(hashed, code, |_| 0);
                code
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_of_any_length_that_differ_in_one_byte_get_their_own_codes() {
        let cell = |length: usize, changed: usize| {
            (0..length).map(|at| if at == changed { b'b' } else { b'a' }).collect::<Vec<u8>>()
        };
        let cells: Vec<_> = (1..40)
            .flat_map(|length| (0..=length).map(move |changed| cell(length, changed)))
            .collect();
        let mut interner = Interner::default();
        for (code, cell) in (1..).zip(&cells).chain((1..).zip(&cells)) {
            let padded = [cell, &[b'x'; 16][..]].concat();
            assert_eq!(interner.code_of_padded(&padded, cell.len(), <[u8]>::len), code);
        }
    }
}
