//! Dictionary codes, each chunk in the narrowest integer that holds it.

use super::chunked::{CHUNK, Chunked, GATHERED, chunk_of, convert};
use super::parting::Parting;
use super::scan::translate;
use wide::{u8x16, u32x8};

/// Up to this many codes are counted quickest by a pass for each.
const FEW_CODES: usize = 10;

#[derive(Clone, Debug, PartialEq)]
enum Packed {
    Bytes(Vec<u8>),
    Pairs(Vec<u16>),
    Words(Vec<u32>),
}

/// Runs `$body` on the chunk's codes, compiled once for each width.
macro_rules! with_codes {
    ($packed:expr, $codes:ident => $body:expr) => {
        match $packed {
            Packed::Bytes($codes) => $body,
            Packed::Pairs($codes) => $body,
            Packed::Words($codes) => $body,
        }
    };
}

#[inline(always)]
fn widen(code: impl Into<u32>) -> u32 {
    code.into()
}

impl Packed {
    /// `codes` are a full chunk.
    fn new(codes: &[u32]) -> Self {
        fn narrowed<To: Copy + Default>(codes: &[u32], narrow: impl Fn(u32) -> To) -> Vec<To> {
            let mut narrowed = vec![To::default(); codes.len()];
            convert(codes, &mut narrowed, narrow);
            narrowed
        }
        let bits = codes
            .as_chunks::<8>()
            .0
            .iter()
            .fold(u32x8::ZERO, |bits, &eight| bits | u32x8::from(eight));
        match bits.to_array().into_iter().fold(0, |all, bits| all | bits) {
            0..=0xff => Self::Bytes(narrowed(codes, |code| code as u8)),
            0x100..=0xffff => Self::Pairs(narrowed(codes, |code| code as u16)),
            _ => Self::Words(codes.to_vec()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Codes {
    full: Vec<Packed>,
    open: Vec<u32>,
}

impl Codes {
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.open.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(&mut self, code: u32) {
        self.open.push(code);
        self.seal_if_full();
    }

    pub fn extend_from_slice(&mut self, mut codes: &[u32]) {
        while !codes.is_empty() {
            let (now, later) = codes.split_at(codes.len().min(CHUNK - self.open.len()));
            self.open.extend_from_slice(now);
            self.seal_if_full();
            codes = later;
        }
    }

    #[inline]
    fn seal_if_full(&mut self) {
        if self.open.len() == CHUNK {
            self.full.push(Packed::new(&self.open));
            self.open.clear();
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> u32 {
        match self.full.get(row / CHUNK) {
            Some(packed) => with_codes!(packed, codes => widen(codes[row % CHUNK])),
            None => self.open[row % CHUNK],
        }
    }

    /// Fills `out` with the codes of the rows from `first` on. The fast way to read a block.
    pub fn copy_to(&self, mut first: usize, mut out: &mut [u32]) {
        while !out.is_empty() {
            let at = first % CHUNK;
            let (now, later) = out.split_at_mut(out.len().min(CHUNK - at));
            match self.full.get(first / CHUNK) {
                Some(packed) => {
                    with_codes!(packed, codes => convert(&codes[at..], now, widen))
                }
                None => now.copy_from_slice(&self.open[at..at + now.len()]),
            }
            first += now.len();
            out = later;
        }
    }

    /// Calls `visit` with each block's first row and its codes.
    pub fn for_each_block(&self, mut visit: impl FnMut(usize, &[u32])) {
        self.visit_blocks(&mut visit);
    }

    /// Through a pointer, `visit` stays a function of its own, which a browser optimises between blocks.
    #[inline(never)]
    fn visit_blocks(&self, visit: &mut dyn FnMut(usize, &[u32])) {
        let mut block = [0; 4096];
        for first in (0..self.len()).step_by(block.len()) {
            let size = block.len().min(self.len() - first);
            self.copy_to(first, &mut block[..size]);
            visit(first, &block[..size]);
        }
    }

    /// The number of rows with each of `size` codes.
    pub fn counts(&self, size: usize) -> Vec<u32> {
        let mut counts = vec![0; size];
        for packed in &self.full {
            match packed {
                Packed::Bytes(codes) if size <= FEW_CODES => count_few(codes, &mut counts),
                Packed::Bytes(codes) => count_bytes(codes, &mut counts),
                Packed::Pairs(codes) => count(codes, &mut counts),
                Packed::Words(codes) => count(codes, &mut counts),
            }
        }
        count(&self.open, &mut counts);
        counts
    }

    /// For each row, its code's entry in `entries`.
    pub fn looked_up<T: Copy + Default>(&self, entries: &[T]) -> Vec<T> {
        self.looked_up_by(entries, look_up)
    }

    /// The same, but quicker.
    pub fn bytes_looked_up(&self, entries: &[u8]) -> Vec<u8> {
        self.looked_up_by(entries, translate)
    }

    fn looked_up_by<T: Copy + Default>(
        &self,
        entries: &[T],
        of_bytes: fn(&[u8], &[T], &mut [T]),
    ) -> Vec<T> {
        let mut found = vec![T::default(); self.len()];
        let (full, open) = found.split_at_mut(self.full.len() * CHUNK);
        for (packed, found) in self.full.iter().zip(full.chunks_mut(CHUNK)) {
            match packed {
                Packed::Bytes(codes) => of_bytes(codes, entries, found),
                Packed::Pairs(codes) => look_up(codes, entries, found),
                Packed::Words(codes) => look_up(codes, entries, found),
            }
        }
        look_up(&self.open, entries, open);
        found
    }

    /// Every code replaced by its entry in `new_codes`.
    pub fn mapped(&self, new_codes: &[u32]) -> Self {
        let (mut mapped, mut buffer) = (Self::default(), Vec::new());
        self.for_each_block(|_, codes| {
            buffer.clear();
            buffer.extend(codes.iter().map(|&code| new_codes[code as usize]));
            mapped.extend_from_slice(&buffer);
        });
        mapped
    }

    /// The codes of `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let (mut taken, mut buffer) = (Self::default(), Vec::new());
        for part in rows.chunks(GATHERED) {
            buffer.resize(part.len(), 0);
            match chunk_of(part).and_then(|chunk| self.full.get(chunk)) {
                Some(packed) => with_codes!(packed, codes => {
                    convert(part, &mut buffer, |row| widen(codes[row as usize % CHUNK]))
                }),
                None => convert(part, &mut buffer, |row| self.get(row as usize)),
            }
            taken.extend_from_slice(&buffer);
        }
        taken
    }

    pub(super) fn parted(self, parting: &Parting) -> [Self; 2] {
        if self.fits_bytes() {
            return parting.parted(self.into_bytes()).map(Self::of_bytes);
        }
        let mut parts = [Self::default(), Self::default()];
        parting.part(self.into_words(), |part, codes| parts[part].extend_from_slice(codes));
        parts
    }

    pub(super) fn joined(parts: [Self; 2], parting: &Parting) -> Self {
        if parts.iter().all(Self::fits_bytes) {
            return Self::of_bytes(parting.joined(parts.map(Self::into_bytes)));
        }
        let mut whole = Self::default();
        parting.join(parts.map(Self::into_words), |codes| whole.extend_from_slice(codes));
        whole
    }

    fn fits_bytes(&self) -> bool {
        self.full.iter().all(|packed| matches!(packed, Packed::Bytes(_)))
            && self.open.iter().all(|&code| code <= 0xff)
    }

    fn of_bytes(codes: Chunked<u8>) -> Self {
        let (full, open) = codes.into_parts();
        let full = full.into_iter().map(Packed::Bytes).collect();
        Self { full, open: open.into_iter().map(widen).collect() }
    }

    /// The chunks of codes that [fit bytes](Self::fits_bytes).
    fn into_bytes(self) -> impl Iterator<Item = Vec<u8>> {
        let full = self.full.into_iter().filter_map(|packed| match packed {
            Packed::Bytes(codes) => Some(codes),
            _ => None,
        });
        full.chain([self.open.into_iter().map(|code| code as u8).collect()])
    }

    fn into_words(self) -> impl Iterator<Item = Vec<u32>> {
        let widened = |packed: Packed| {
            let mut words = vec![0; CHUNK];
            with_codes!(packed, codes => convert(&codes, &mut words, widen));
            words
        };
        self.full.into_iter().map(widened).chain([self.open])
    }
}

/// Fills `found` with each code's entry.
pub fn look_up<T: Copy>(codes: &[impl Copy + Into<u32>], entries: &[T], found: &mut [T]) {
    convert(codes, found, move |code| entries[widen(code) as usize]);
}

#[inline(never)]
fn count(codes: &[impl Copy + Into<u32>], counts: &mut [u32]) {
    codes.iter().for_each(|&code| counts[widen(code) as usize] += 1);
}

/// Counts a full chunk.
#[inline(never)]
fn count_few(codes: &[u8], counts: &mut [u32]) {
    for (code, count) in (0..).zip(counts) {
        let code = u8x16::splat(code);
        // A comparison that holds gives -1, and a lane of a byte can count this many.
        for part in codes.as_chunks::<16>().0.as_chunks::<8>().0.chunks(16) {
            let mut found = u8x16::ZERO;
            for eight in part {
                (0..8).for_each(|at| found -= u8x16::from(eight[at]).simd_eq(code));
            }
            *count += found.to_array().into_iter().map(u32::from).sum::<u32>();
        }
    }
}

/// Counts a full chunk. Neighbours use different counters, as they often have the same code and
/// would wait for each other.
#[inline(never)]
fn count_bytes(codes: &[u8], counts: &mut [u32]) {
    let mut counters = [[0; 256]; 8];
    for eight in codes.as_chunks::<8>().0 {
        (0..8).for_each(|lane| counters[lane][eight[lane] as usize] += 1);
    }
    for counters in &counters {
        counts.iter_mut().zip(counters).for_each(|(count, part)| *count += part);
    }
}

impl FromIterator<u32> for Codes {
    fn from_iter<I: IntoIterator<Item = u32>>(codes: I) -> Self {
        let mut column = Self::default();
        codes.into_iter().for_each(|code| column.push(code));
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_codes_are_counted() {
        let codes: Codes = (0..CHUNK as u32 + 9).map(|row| u32::from(row % 1000 == 0)).collect();
        assert_eq!(codes.counts(3), [CHUNK as u32 + 9 - 66, 66, 0]);
    }

    #[test]
    fn codes_survive_every_width() {
        let plain: Vec<u32> = [200, 60_000, 70_000, 9]
            .iter()
            .flat_map(|top| (0..CHUNK as u32 - 1).map(move |i| (i * 7) % top))
            .collect();
        let codes: Codes = plain.iter().copied().collect();
        let mut copy = vec![0; plain.len() - 3];
        codes.copy_to(3, &mut copy);
        assert_eq!(copy, plain[3..]);
        assert!((0..plain.len()).all(|row| codes.get(row) == plain[row]));
        let mut counts = vec![0; 70_000];
        plain.iter().for_each(|&code| counts[code as usize] += 1);
        assert_eq!(codes.counts(70_000), counts);
        assert!(
            codes
                .looked_up(&counts)
                .into_iter()
                .eq(plain.iter().map(|&code| counts[code as usize]))
        );
        let rows: Vec<u32> = (0..plain.len() as u32).step_by(3).chain([9, 70_000, 2]).collect();
        let taken = codes.take(&rows);
        assert!((0..).zip(&rows).all(|(at, &row)| taken.get(at) == plain[row as usize]));
    }
}
