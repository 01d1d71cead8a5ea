//! A series' usual level in each block: its daily profile plus a running median.

use super::layout::Layout;
use crate::analysis::weekend::Weekend;
use crate::stats::{order, vector};

/// The slow level is the median of this many blocks: half a day, or a quarter of the grid.
pub const SLOW_BLOCKS: usize = 25;
/// From this many days on it is the median of two days, so that it does not follow a long outage.
const MANY_DAYS: usize = 7;
/// Toward an end of the series, it may run on this many times as fast as it did further in.
const STEEPER: f32 = 3.0;

/// Each list has a value for each block.
pub struct Levels {
    pub usual: Vec<f32>,
    /// What the series did, less its daily profile...
    pub rest: Vec<f32>,
    /// ...and the running median of that.
    pub slow: Vec<f32>,
    pub weekend: Option<Weekend>,
}

/// The median of the values that are there; NaN if there are none.
fn middle(values: impl Iterator<Item = f32>, spare: &mut Vec<f64>) -> f32 {
    spare.clear();
    spare.extend(values.filter(|value| !value.is_nan()).map(f64::from));
    order::median(spare).unwrap_or(f64::NAN) as f32
}

pub fn levels(values: &[f32], layout: &Layout) -> Levels {
    let mut spare = Vec::new();
    let block_level = |block: usize| {
        let block = &values[layout.sample_at(block as f64)..layout.sample_at(block as f64 + 1.0)];
        let five = [1, 3, 5, 7, 9].map(|tenth| block[block.len() * tenth / 10]);
        if five.iter().any(|value| value.is_nan()) {
            middle(block.iter().copied(), &mut spare)
        } else {
            median_of_five(five)
        }
    };
    let blocks: Vec<f32> = (0..layout.blocks()).map(block_level).collect();
    let weekend = layout.calendar.and_then(|calendar| calendar.weekend(&blocks));
    let profile = match (layout.blocks_a_day, weekend) {
        (Some(day), Some(weekend)) => weekly_profile(&blocks, day, weekend),
        (Some(day), None) => daily_profile(&blocks, day),
        (None, _) => vec![0.0],
    };
    let rest: Vec<f32> =
        blocks.iter().zip(profile.iter().cycle()).map(|(x, usual)| x - usual).collect();
    let mut slow = running_median(&rest, SLOW_BLOCKS / 2);
    let mut start = 0;
    for stretch in rest.chunk_by(|a, b| !(a + b).is_nan()) {
        follow_ramps(&mut slow[start..], stretch);
        start += stretch.len();
    }
    if let Some(day) = layout.blocks_a_day.filter(|day| blocks.len() >= MANY_DAYS * day) {
        // A window that the file's end cuts short lags behind growth, so the long one fades in.
        for (at, (slow, long)) in slow.iter_mut().zip(running_median(&rest, day)).enumerate() {
            let inward = at.min(rest.len() - 1 - at).saturating_sub(day);
            if !slow.is_nan() {
                *slow += (long - *slow) * (2.0 * inward as f32 / day as f32).min(1.0);
            }
        }
    }
    let usual = slow.iter().zip(profile.iter().cycle()).map(|(slow, usual)| slow + usual).collect();
    Levels { usual, rest, slow, weekend }
}

fn daily_profile(blocks: &[f32], day: usize) -> Vec<f32> {
    let mut spare = Vec::new();
    (0..day).map(|at| middle(blocks.iter().copied().skip(at).step_by(day), &mut spare)).collect()
}

/// For each block, the profile of its kind of day.
fn weekly_profile(blocks: &[f32], day: usize, weekend: Weekend) -> Vec<f32> {
    let [working, mut free] = weekend.split(blocks);
    let working = daily_profile(&working, day);
    // Two days have no majority, so a working day, fitted to them, casts one more vote.
    let alongside: Vec<f32> = working.iter().copied().cycle().take(free.len()).collect();
    let fit = vector::pair_sums(&alongside, &free).line();
    free.resize(free.len().next_multiple_of(day), f32::NAN);
    free.extend(working.iter().map(|&level| fit(level.into()) as f32));
    let profiles = [working, daily_profile(&free, day)];
    (0..blocks.len()).map(|at| profiles[usize::from(weekend.holds(at))][at % day]).collect()
}

/// A median whose window is cut short, by an end or a gap, lags behind a ramp. So there it follows
/// a `stretch` of blocks as far as the course further in leads (after Tukey's end-point rule).
fn follow_ramps(slow: &mut [f32], stretch: &[f32]) {
    let (reach, mut spare) = ((SLOW_BLOCKS / 2).min((stretch.len() - 1) / 3), Vec::new());
    if reach == 0 {
        return;
    }
    for forward in [true, false] {
        let at = |inward: usize| if forward { inward } else { stretch.len() - 1 - inward };
        let [inner, further] = [0, reach]
            .map(|from| middle((from..=from + 2 * reach).map(|k| stretch[at(k)]), &mut spare));
        let slope = STEEPER * (inner - further) / reach as f32;
        for inward in 0..(SLOW_BLOCKS / 2).min(stretch.len().div_ceil(2)) {
            let (lagging, led) = (slow[at(inward)], inner + slope * (reach as f32 - inward as f32));
            let (low, high) = (lagging.min(led).min(inner), lagging.max(led).max(inner));
            slow[at(inward)] = stretch[at(inward)].max(low).min(high);
        }
    }
}

pub fn median_of_five([a, b, c, d, e]: [f32; 5]) -> f32 {
    let low = |x: f32, y: f32| if x < y { x } else { y };
    let high = |x: f32, y: f32| if x < y { y } else { x };
    let (f, g) = (high(low(a, b), low(c, d)), low(high(a, b), high(c, d)));
    high(low(f, g), low(high(f, g), e))
}

/// The median of the values within `reach` of each; NaN where there are none.
fn running_median(values: &[f32], reach: usize) -> Vec<f32> {
    let mut window: Vec<f32> = Vec::with_capacity(2 * reach + 2);
    let present = |at: Option<usize>| values.get(at?).copied().filter(|value| !value.is_nan());
    let place = |window: &[f32], value: f32| window.iter().filter(|&&other| other < value).count();
    let mut medians = Vec::with_capacity(values.len());
    for newest in 0..values.len() + reach {
        if let Some(entering) = present(Some(newest)) {
            window.insert(place(&window, entering), entering);
        }
        if let Some(leaving) = present(newest.checked_sub(2 * reach + 1)) {
            window.remove(place(&window, leaving));
        }
        if newest >= reach {
            medians.push(window.get(window.len() / 2).copied().unwrap_or(f32::NAN));
        }
    }
    medians
}

/// Takes off the line through the levels, and turns gaps into zeros.
pub fn subtract(values: &mut [f32], levels: &[f32], layout: &Layout) {
    let mut from = 0;
    for block in 0..=levels.len() {
        let to =
            if block < levels.len() { layout.sample_at(block as f64 + 0.5) } else { values.len() };
        let (start, end) = (levels[block.saturating_sub(1)], levels[block.min(levels.len() - 1)]);
        let slope = (end - start) / (to - from) as f32;
        for (value, step) in values[from..to].iter_mut().zip(0_i32..) {
            let distance = *value - start - slope * step as f32;
            *value = if distance.is_nan() { 0.0 } else { distance };
        }
        from = to;
    }
}
