//! Parts the rows of a table by the columns that tell its series apart.

use super::columns::Typed;
use super::order::time_order;
use crate::table::{Chunked, Timestamp, Values};
use foldhash::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Up to this many pairs of a group and a code are looked up by their place, with no hashing.
const MOST_PLACES: usize = 1 << 20;
/// Rows are dealt a run at a time where those with the same keys come in runs of this length on average.
const SHORTEST_RUNS: usize = 32;

/// The group of each of the first `rows` rows, numbered in order of first sight, and their number.
pub fn groups(typed: &Typed, keys: &[usize], rows: usize) -> (Vec<u32>, usize) {
    groups_by(&mut keys.iter().map(|&key| &typed.columns[key].values), rows)
}

fn groups_by(keys: &mut dyn Iterator<Item = &Values>, rows: usize) -> (Vec<u32>, usize) {
    let (mut groups, mut count) = (vec![0; rows], 1);
    for key in keys {
        count = match key {
            Values::Text(text) if count <= MOST_PLACES / text.dictionary.size() => {
                let size = text.dictionary.size();
                let (mut known, mut next, mut codes) = (vec![u32::MAX; count * size], 0, [0; 4096]);
                for (part, groups) in groups.chunks_mut(codes.len()).enumerate() {
                    text.codes.copy_to(part * codes.len(), &mut codes[..groups.len()]);
                    split_by_place(groups, &codes, size, &mut known, &mut next);
                }
                next as usize
            }
            Values::Text(text) => split_by_hash(&mut groups, &|row| text.codes.get(row).into()),
            Values::Numbers(numbers) => {
                split_by_hash(&mut groups, &|row| numbers.get(row).to_bits())
            }
        };
    }
    (groups, count)
}

#[inline(never)]
fn split_by_place(
    groups: &mut [u32],
    codes: &[u32],
    size: usize,
    known: &mut [u32],
    next: &mut u32,
) {
    for (group, &code) in groups.iter_mut().zip(codes) {
        let finer = &mut known[*group as usize * size + code as usize];
        if *finer == u32::MAX {
            *finer = std::mem::replace(next, *next + 1);
        }
        *group = *finer;
    }
}

fn split_by_hash(groups: &mut [u32], value: &dyn Fn(usize) -> u64) -> usize {
    let mut known: HashMap<(u32, u64), u32> = HashMap::default();
    for (row, group) in groups.iter_mut().enumerate() {
        let next = known.len() as u32;
        *group = *known.entry((*group, value(row))).or_insert(next);
    }
    known.len()
}

/// The first row of each run in which no key changes; `None` where the runs are short.
fn run_starts(typed: &Typed, keys: &[usize]) -> Option<Vec<u32>> {
    let (mut starts, most) = (vec![0], 1 + typed.rows / SHORTEST_RUNS);
    for &key in keys {
        let codes = &typed.columns[key].text()?.codes;
        let mut last = 0;
        codes.for_each_block(|first, codes| {
            if starts.len() <= most {
                let rows = (first as u32..).zip(codes);
                let changes = rows.filter(|&(_, &code)| std::mem::replace(&mut last, code) != code);
                starts.extend(changes.map(|(row, _)| row));
            }
        });
        if starts.len() > most {
            return None;
        }
    }
    starts.sort_unstable();
    starts.dedup();
    (typed.rows > 0).then_some(starts)
}

enum Shares {
    /// Each group's stretches of rows.
    Runs(Vec<Vec<Range<usize>>>),
    /// Each row's group, and each group's size.
    Rows(Vec<u32>, Vec<usize>),
}

/// Deals a column's values out to the groups.
pub struct Dealer {
    shares: Shares,
    pub first_rows: Vec<usize>,
}

impl Dealer {
    pub fn new(typed: &Typed, keys: &[usize]) -> Self {
        let Some(starts) = run_starts(typed, keys) else { return Self::by_row(typed, keys) };
        let keys: Vec<Values> =
            keys.iter().map(|&key| typed.columns[key].values.take(&starts)).collect();
        let (groups, count) = groups_by(&mut keys.iter(), starts.len());
        let mut runs = vec![Vec::new(); count];
        for (at, group) in groups.into_iter().enumerate() {
            let end = starts.get(at + 1).map_or(typed.rows, |&next| next as usize);
            runs[group as usize].push(starts[at] as usize..end);
        }
        Self {
            first_rows: runs.iter().map(|runs| runs[0].start).collect(),
            shares: Shares::Runs(runs),
        }
    }

    fn by_row(typed: &Typed, keys: &[usize]) -> Self {
        let (groups, count) = groups(typed, keys, typed.rows);
        let (mut sizes, mut first_rows) = (vec![0; count], Vec::new());
        for (row, &group) in groups.iter().enumerate() {
            sizes[group as usize] += 1;
            if group as usize == first_rows.len() {
                first_rows.push(row);
            }
        }
        Self { shares: Shares::Rows(groups, sizes), first_rows }
    }

    /// Gives `take` the values of one group after another.
    pub fn deal<T: Copy>(&self, column: &Chunked<T>, take: impl FnMut(Vec<T>)) {
        #[inline(never)]
        fn deal_chunk<T: Copy>(values: &[T], groups: &[u32], hands: &mut [Vec<T>]) {
            values
                .iter()
                .zip(groups)
                .for_each(|(&value, &group)| hands[group as usize].push(value));
        }
        let joined = |runs: &Vec<Range<usize>>| {
            let parts = runs.iter().flat_map(|run| column.runs(run.clone()));
            parts.map(|(_, values)| values).collect::<Vec<_>>().concat()
        };
        match &self.shares {
            Shares::Runs(runs) => runs.iter().map(joined).for_each(take),
            Shares::Rows(groups, sizes) => {
                let mut hands: Vec<Vec<T>> =
                    sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
                for (first, values) in column.runs(0..column.len()) {
                    deal_chunk(values, &groups[first..], &mut hands);
                }
                hands.into_iter().for_each(take);
            }
        }
    }
}

/// The rows of one group.
#[derive(Default)]
pub struct Group {
    pub labels: Vec<String>,
    /// Empty in a table without times. Groups with the same times share them.
    pub times: Arc<Vec<Timestamp>>,
    /// For each measure.
    pub values: Vec<Vec<f64>>,
}

impl Group {
    /// Puts the rows in time order, drops those that repeat the one before in time and values, and
    /// returns their number. Where rows of one time differ, the clock is coarser than the samples,
    /// and equal rows are samples too.
    pub fn tidy(&mut self) -> usize {
        if self.times.is_sorted_by(|one, next| one < next) {
            return 0;
        } else if self.times.is_sorted_by(|one, next| one > next) {
            Arc::make_mut(&mut self.times).reverse();
            self.values.iter_mut().for_each(|values| values.reverse());
            return 0;
        }
        let order = time_order(&self.times.iter().copied().collect());
        let mut rows = order.unwrap_or_else(|| (0..self.times.len() as u32).collect());
        let time = |row: u32| self.times[row as usize];
        let agree = |pair: &[u32]| {
            let bits = |values: &[f64], at: usize| values[pair[at] as usize].to_bits();
            self.values.iter().all(|values| bits(values, 0) == bits(values, 1))
        };
        if rows.windows(2).filter(|pair| time(pair[0]) == time(pair[1])).all(agree) {
            rows.dedup_by_key(|row| time(*row));
        }
        let repeats = self.times.len() - rows.len();
        self.times = Arc::new(rows.iter().map(|&row| time(row)).collect());
        for values in &mut self.values {
            *values = rows.iter().map(|&row| values[row as usize]).collect();
        }
        repeats
    }
}
