//! Sorts a column's values into two parts, and back, eight rows at a time.

use super::{CHUNK, Chunked, RowSet, Timestamp};
use std::sync::LazyLock;
use wide::bytemuck::{cast, cast_slice, pod_read_unaligned};
use wide::u8x16;

/// Eight rows are always copied, which is quicker than counting them, so each part has this much spare room.
const SPARE: usize = 8;

/// Which rows go to which part: those in a set to the first, and the others to the second.
pub(super) struct Parting(Vec<Layout>);

/// The same for one chunk.
struct Layout {
    /// For eight rows, a bit for each that goes to the first part.
    eights: Vec<u8>,
    rows: [usize; 2],
}

impl Parting {
    pub fn of(rows: &RowSet) -> Self {
        Self(cast_slice(&rows.0).chunks(CHUNK).map(Layout::of).collect())
    }

    pub fn rows(&self) -> [usize; 2] {
        [0, 1].map(|part| self.0.iter().map(|layout| layout.rows[part]).sum())
    }

    fn buffer<T: Value>(&self) -> Vec<T> {
        vec![T::default(); self.0.first().map_or(0, |chunk| 8 * chunk.eights.len()) + 2 * SPARE]
    }

    /// Each chunk is dropped as the parts grow, so that they can have its memory.
    pub fn part<T: Value>(
        &self,
        chunks: impl Iterator<Item = Vec<T>>,
        mut add: impl FnMut(usize, &[T]),
    ) {
        let mut parted = self.buffer();
        for (mut values, layout) in chunks.zip(&self.0) {
            values.resize(8 * layout.eights.len(), T::default());
            layout.part(&values, &mut parted);
            drop(values);
            (0..2)
                .for_each(|part| add(part, &parted[layout.starts()[part]..][..layout.rows[part]]));
        }
    }

    /// Undoes [`Self::part`].
    pub fn join<T: Value>(
        &self,
        mut parts: [impl Iterator<Item = Vec<T>>; 2],
        mut add: impl FnMut(&[T]),
    ) {
        let (mut parted, mut joined) = (self.buffer(), self.buffer());
        let mut chunks = [(Vec::new(), 0), (Vec::new(), 0)];
        for layout in &self.0 {
            for (part, (chunk, used)) in chunks.iter_mut().enumerate() {
                let room = &mut parted[layout.starts()[part]..][..layout.rows[part]];
                let (now, later) = room.split_at_mut(room.len().min(chunk.len() - *used));
                now.copy_from_slice(&chunk[*used..][..now.len()]);
                *used += now.len();
                if !later.is_empty() {
                    (*chunk, *used) = (parts[part].next().unwrap_or_default(), later.len());
                    later.copy_from_slice(&chunk[..*used]);
                }
            }
            layout.join(&parted, &mut joined);
            add(&joined[..layout.rows[0] + layout.rows[1]]);
        }
    }

    pub fn parted<T: Value>(&self, chunks: impl Iterator<Item = Vec<T>>) -> [Chunked<T>; 2] {
        let mut parts = [Chunked::default(), Chunked::default()];
        self.part(chunks, |part, values| parts[part].extend_from_slice(values));
        parts
    }

    pub fn joined<T: Value>(&self, parts: [impl Iterator<Item = Vec<T>>; 2]) -> Chunked<T> {
        let mut whole = Chunked::default();
        self.join(parts, |values| whole.extend_from_slice(values));
        whole
    }
}

impl Layout {
    #[inline(never)]
    fn of(flags: &[u8]) -> Self {
        // The product has each byte's lowest bit in its top byte.
        let bits = |eight: [u8; 8]| {
            (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
        };
        let (whole, rest) = flags.as_chunks::<8>();
        let mut eights: Vec<u8> = whole.iter().map(|&eight| bits(eight)).collect();
        if !rest.is_empty() {
            eights.push(bits(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))));
        }
        let first: usize = eights.iter().map(|bits| bits.count_ones() as usize).sum();
        Self { eights, rows: [first, flags.len() - first] }
    }

    /// Where the parts lie in a buffer.
    fn starts(&self) -> [usize; 2] {
        [0, self.rows[0] + SPARE]
    }

    #[inline(never)]
    fn part<T: Value>(&self, values: &[T], parted: &mut [T]) {
        let (mut places, orders) = (self.starts(), &*ORDERS);
        for (eight, &bits) in values.as_chunks::<8>().0.iter().zip(&self.eights) {
            T::part(eight, &orders[usize::from(bits)], places, parted);
            places = after(places, bits);
        }
    }

    #[inline(never)]
    fn join<T: Value>(&self, parted: &[T], values: &mut [T]) {
        let (mut places, orders) = (self.starts(), &*ORDERS);
        for (eight, &bits) in values.as_chunks_mut::<8>().0.iter_mut().zip(&self.eights) {
            *eight = T::join(parted, places, &orders[usize::from(bits)]);
            places = after(places, bits);
        }
    }
}

#[inline(always)]
fn after([first, second]: [usize; 2], bits: u8) -> [usize; 2] {
    let to_first = bits.count_ones() as usize;
    [first + to_first, second + 8 - to_first]
}

/// How eight rows lie in sixteen lanes: the first part's from lane 0, and the second's from lane 8.
pub(super) struct Order {
    is_all_first: bool,
    lane_of_row: [u8; 16],
    row_of_lane: [u8; 16],
}

/// For each eight bits.
static ORDERS: LazyLock<[Order; 256]> = LazyLock::new(|| {
    std::array::from_fn(|bits| {
        let (mut lane_of_row, mut row_of_lane, mut next) = ([0; 16], [0; 16], [8, 0]);
        for (row, lane) in (0..).zip(&mut lane_of_row[..8]) {
            let next = &mut next[bits >> row & 1];
            (*lane, row_of_lane[usize::from(*next)]) = (*next, row);
            *next += 1;
        }
        Order { is_all_first: bits == 0xff, lane_of_row, row_of_lane }
    })
});

impl Order {
    #[inline(always)]
    fn place(&self, row: usize, places: [usize; 2]) -> usize {
        let lane = usize::from(self.lane_of_row[row]);
        places[lane / 8 % 2] + lane % 8
    }
}

/// What a column holds, and the quickest way to move eight of them.
pub(super) trait Value: Copy + Default {
    #[inline(always)]
    fn part(eight: &[Self; 8], order: &Order, places: [usize; 2], parted: &mut [Self]) {
        match parted[places[0]..].first_chunk_mut().filter(|_| order.is_all_first) {
            Some(room) => *room = *eight,
            None => (0..8).for_each(|row| parted[order.place(row, places)] = eight[row]),
        }
    }

    #[inline(always)]
    fn join(parted: &[Self], places: [usize; 2], order: &Order) -> [Self; 8] {
        match parted[places[0]..].first_chunk().filter(|_| order.is_all_first) {
            Some(eight) => *eight,
            None => std::array::from_fn(|row| parted[order.place(row, places)]),
        }
    }
}

impl Value for f64 {}
impl Value for u32 {}
impl Value for Timestamp {}

impl Value for u8 {
    #[inline(always)]
    fn part(eight: &[u8; 8], order: &Order, places: [usize; 2], parted: &mut [u8]) {
        let rows: u8x16 = cast([u64::from_ne_bytes(*eight); 2]);
        let [first, second]: [u64; 2] = cast(rows.shuffle(order.row_of_lane.into()));
        parted[places[0]..places[0] + 8].copy_from_slice(&first.to_ne_bytes());
        parted[places[1]..places[1] + 8].copy_from_slice(&second.to_ne_bytes());
    }

    #[inline(always)]
    fn join(parted: &[u8], places: [usize; 2], order: &Order) -> [u8; 8] {
        let eight = |place: usize| pod_read_unaligned::<u64>(&parted[place..place + 8]);
        let lanes: u8x16 = cast([eight(places[0]), eight(places[1])]);
        cast::<_, [u64; 2]>(lanes.shuffle(order.lane_of_row.into()))[0].to_ne_bytes()
    }
}
