//! Puts rows in time order.

use super::columns::Typed;
use crate::table::{CHUNK, Chunked, Timestamp, Values};

impl Typed {
    pub fn sort(&mut self) {
        let Some(times) = &mut self.times else { return };
        let Some(order) = time_order(times) else { return };
        reorder(times, &order);
        let (mut numbers, mut codes) = (Vec::new(), Vec::new());
        for column in &mut self.columns {
            codes.extend(column.units.as_mut().map(|units| &mut units.codes));
            match &mut column.values {
                Values::Text(text) => codes.push(&mut text.codes),
                Values::Numbers(values) => numbers.push(values),
            }
        }
        for values in numbers.into_iter().chain(&mut self.lengths).chain(&mut self.weights) {
            reorder(values, &order);
        }
        crate::parallel::map(codes, |codes| *codes = codes.take(&order));
    }
}

/// Through one buffer that is given back whole: new chunks would leave the old ones as holes.
fn reorder<T: Copy + Send + Sync>(column: &mut Chunked<T>, order: &[u32]) {
    let mut ordered = vec![column.get(0); order.len()];
    crate::parallel::map(ordered.chunks_mut(CHUNK).zip(order.chunks(CHUNK)), |(part, rows)| {
        part.iter_mut().zip(rows).for_each(|(value, &row)| *value = column.get(row as usize))
    });
    column.chunks_mut().zip(ordered.chunks(CHUNK)).for_each(|(to, from)| to.copy_from_slice(from));
}

/// The rows in time order, ties as they came; nothing if they are in order already.
pub fn time_order(times: &Chunked<Timestamp>) -> Option<Vec<u32>> {
    #[inline(never)]
    fn follows(chunk: &[Timestamp], last: &mut Timestamp) -> bool {
        std::mem::replace(last, chunk[chunk.len() - 1]) <= chunk[0] && chunk.is_sorted()
    }
    let mut last = Timestamp(i64::MIN);
    if times.chunks().all(|chunk| follows(chunk, &mut last)) {
        return None;
    }
    let (first, row_bits) = (times.iter().min()?.0, times.len().ilog2() + 1);
    if (times.iter().max()?.0 - first).leading_zeros() < row_bits {
        let mut order: Vec<u32> = (0..times.len() as u32).collect();
        order.sort_by_cached_key(|&row| times.get(row as usize).0);
        return Some(order);
    }
    // The time and the row in one word sort several times as fast.
    let mut keys: Vec<u64> = times
        .iter()
        .zip(0..)
        .map(|(time, row)| ((time.0 - first) as u64) << row_bits | row)
        .collect();
    keys.sort_unstable();
    Some(keys.iter().map(|key| (key & ((1 << row_bits) - 1)) as u32).collect())
}
