//! Finds the separators and line ends of a block, 64 bytes at a time.

use wide::u8x16;

#[derive(Default)]
pub struct Marks {
    /// Where each cell starts: 0, and then the place after every separator and line feed.
    pub starts: Vec<u32>,
    /// For each line, the place in `starts` of the cell after its last.
    pub line_ends: Vec<u32>,
}

#[inline(always)]
fn places_of(byte: u8, chunk: &[u8; 64]) -> u64 {
    let quarters = chunk.as_chunks::<16>().0.iter().rev();
    quarters.fold(0, |mask, &quarter| {
        mask << 16 | u64::from(u8x16::from_array(quarter).simd_eq(u8x16::splat(byte)).to_bitmask())
    })
}

impl Marks {
    /// Quotes are not heeded: the caller looks again at lines that have any.
    #[inline(never)]
    pub fn scan(&mut self, text: &[u8], separator: u8) {
        self.line_ends.clear();
        let (chunks, rest) = text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut count = 1;
        for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
            let mut feeds = places_of(b'\n', chunk);
            let mut marks = feeds | places_of(separator, chunk);
            while feeds != 0 {
                self.line_ends.push(count as u32 + (marks & (feeds - 1) & !feeds).count_ones());
                feeds &= feeds - 1;
            }
            if self.starts.len() < count + 64 {
                self.starts.resize(2 * count + 64, 0);
            }
            // Eight at a time whether or not there are as many, which spares a hard branch.
            let (base, found) = (index as u32 * 64 + 1, marks.count_ones() as usize);
            for eight in
                self.starts[count..count + found.next_multiple_of(8)].as_chunks_mut::<8>().0
            {
                for start in eight {
                    *start = base + marks.trailing_zeros();
                    marks &= marks.wrapping_sub(1);
                }
            }
            count += found;
        }
    }
}
