//! Sorting by a number. Every caller shares one compiled sort, which keeps the wasm module small.

/// Sorts by `key`, lowest first, keeping ties in their order.
pub fn ascending<T>(items: &mut [T], key: impl FnMut(&T) -> f64) {
    let keys: Vec<f64> = items.iter().map(key).collect();
    rearrange(&keys, &mut |a, b| items.swap(a, b));
}

/// Sorts by `key`, highest first, keeping ties in their order.
pub fn descending<T>(items: &mut [T], mut key: impl FnMut(&T) -> f64) {
    ascending(items, |item| -key(item));
}

#[inline(never)]
fn rearrange(keys: &[f64], swap: &mut dyn FnMut(usize, usize)) {
    let mut sources: Vec<usize> = (0..keys.len()).collect();
    sources.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let mut items: Vec<(u32, u32)> = (0..200).map(|place| (place * 37 % 23, place)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| std::cmp::Reverse(item.0));
        descending(&mut items, |item| item.0.into());
        assert_eq!(items, expected);
    }
}
