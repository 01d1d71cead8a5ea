//! Searches within a line. Fields are short, so a call to `memchr` would cost more than
//! the search; these look at sixteen bytes at a time, in line.

use std::ops::RangeInclusive;
use wide::u8x16;

#[inline(always)]
fn first(
    text: &[u8],
    from: usize,
    test: impl Fn(u8x16) -> u32,
    is_end: impl Fn(&u8) -> bool,
) -> Option<usize> {
    let mut at = from;
    while let Some(&chunk) = text.get(at..)?.first_chunk() {
        match test(u8x16::from_array(chunk)) {
            0 => at += 16,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    let Some(&last) = text.last_chunk() else {
        return text[at..].iter().position(is_end).map(|length| at + length);
    };
    let found = test(u8x16::from_array(last)) >> (at + 16 - text.len());
    (found != 0).then(|| at + found.trailing_zeros() as usize)
}

/// The place of the next `byte`, from `from` on.
#[inline(always)]
pub fn next_byte(byte: u8, text: &[u8], from: usize) -> Option<usize> {
    first(
        text,
        from,
        |bytes| bytes.simd_eq(u8x16::splat(byte)).to_bitmask(),
        |&other| other == byte,
    )
}

/// The place of the next byte that is within `range` or one of `marks`, or else the end.
#[inline(always)]
pub fn next_of<const N: usize>(
    range: RangeInclusive<u8>,
    marks: [u8; N],
    text: &[u8],
    from: usize,
) -> usize {
    let (least, most) = (u8x16::splat(*range.start()), u8x16::splat(*range.end()));
    let test = |bytes: u8x16| {
        let within = bytes.max(least).min(most).simd_eq(bytes);
        marks
            .iter()
            .fold(within, |found, &mark| found | bytes.simd_eq(u8x16::splat(mark)))
            .to_bitmask()
    };
    first(text, from, test, |byte| range.contains(byte) || marks.contains(byte))
        .unwrap_or(text.len())
}

/// The place of the next space or control character, or else the end.
#[inline(always)]
pub fn next_gap(text: &[u8], from: usize) -> usize {
    next_of(0..=b' ', [], text, from)
}

#[inline(never)]
pub fn line_count(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// What stands before and after a short `mark`, found without preparing a search for it.
#[inline]
pub fn around<'a>(text: &'a [u8], mark: &str) -> Option<(&'a [u8], &'a [u8])> {
    let (mark, mut from) = (mark.as_bytes(), 0);
    loop {
        let at = next_byte(*mark.first()?, text, from)?;
        if text.get(at..at + mark.len())?.iter().eq(mark) {
            return Some((&text[..at], &text[at + mark.len()..]));
        }
        from = at + 1;
    }
}

/// A bit for each byte of `chunk` for which `test` gives a full lane.
#[inline(always)]
pub fn places(chunk: &[u8; 64], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let (quarters, _) = chunk.as_chunks::<16>();
    let bits =
        |at: usize| u64::from(test(u8x16::from_array(quarters[at])).to_bitmask()) << (16 * at);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// Calls `visit` with each 64 bytes of `text` and their place. At least one zero follows the text.
#[inline(always)]
pub fn for_each_chunk(text: &[u8], mut visit: impl FnMut(u32, &[u8; 64])) {
    let (chunks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for index in 0..chunks.len() + 1 {
        visit(index as u32 * 64, chunks.get(index).unwrap_or(&last));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_search_at_every_place() {
        for length in 0..40 {
            for place in 0..=length {
                let text: Vec<u8> =
                    (0..length).map(|at| if at == place { b'\t' } else { 0xc2 }).collect();
                for from in 0..=length {
                    let expected = Some(place).filter(|place| (from..length).contains(place));
                    assert_eq!(next_byte(b'\t', &text, from), expected);
                    assert_eq!(next_gap(&text, from), expected.unwrap_or(length));
                    assert_eq!(next_of(b'0'..=b'9', [b'\t'], &text, from), next_gap(&text, from));
                }
            }
        }
    }
}
