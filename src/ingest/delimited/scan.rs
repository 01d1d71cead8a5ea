//! Finds the separators and line ends of a block, 64 bytes at a time.

use crate::ingest::search::{for_each_chunk, places};
use wide::u8x16;

#[derive(Default)]
pub struct Marks {
    /// Where each cell starts: 0, and then the place after every separator and line feed.
    pub starts: Vec<u32>,
    /// For each line, the place in `starts` of the cell after its last.
    pub line_ends: Vec<u32>,
}

impl Marks {
    /// Quotes are not heeded: the caller looks again at lines that have any.
    #[inline(never)]
    pub fn scan(&mut self, text: &[u8], separator: u8) {
        self.line_ends.clear();
        let mut count = 1;
        for_each_chunk(text, |base, chunk| {
            let places_of = |byte| places(chunk, |bytes| bytes.simd_eq(u8x16::splat(byte)));
            let mut feeds = places_of(b'\n');
            let mut marks = feeds | places_of(separator);
            while feeds != 0 {
                self.line_ends.push(count as u32 + (marks & (feeds - 1) & !feeds).count_ones());
                feeds &= feeds - 1;
            }
            if self.starts.len() < count + 64 {
                self.starts.resize(2 * count + 64, 0);
            }
            // Eight at a time whether or not there are as many, which spares a hard branch.
            let (base, found) = (base + 1, marks.count_ones() as usize);
            for eight in
                self.starts[count..count + found.next_multiple_of(8)].as_chunks_mut::<8>().0
            {
                for start in eight {
                    *start = base + marks.trailing_zeros();
                    marks &= marks.wrapping_sub(1);
                }
            }
            count += found;
        });
    }
}
