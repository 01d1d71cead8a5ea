//! From series as they were written to series on shared, regular time axes.

use super::{Grid, Series, Timestamp, Unit};
use std::collections::HashSet;
use std::sync::Arc;

/// The most values in one grid (640 MB). Past it the step is widened.
const MAX_VALUES: usize = 80_000_000;
/// A grid may have this many times the samples of its longest series, for gaps' sake.
const MAX_STRETCH: usize = 20;
/// Any grid may have this many samples, and any gap this many steps.
const SHORT_GRID: usize = 10_000;
/// Series that are this many times coarser than the rest would cost them too much detail, and get
/// a grid of their own.
const MAX_COARSENING: i64 = 10;
/// More long gaps than this are the rhythm of the series, and not breaks in it.
const MAX_SESSIONS: usize = 10;
/// Fewer steps than this cannot show that a series only ever grows.
const COUNTER_STEPS: usize = 12;

/// One series as its file has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    pub name: String,
    pub unit: Unit,
    /// In order, one for each value, and shared by the columns of one table. Without them the
    /// values are in the file's order.
    pub times: Option<Arc<[Timestamp]>>,
    /// NaN is a missing value.
    pub values: Vec<f64>,
    /// The first value is an average since boot.
    pub starts_since_boot: bool,
}

/// Puts the series that overlap in time on one grid, the grid with the most values first.
///
/// Counters become rates, samples since boot are set aside, names are made unique, and samples
/// that share a step are averaged. Nothing is interpolated: a gap stays a gap.
pub fn align(all: Vec<Samples>) -> Vec<Grid> {
    let mut all: Vec<Samples> = crate::parallel::map(all, |samples| sessions(prepared(samples)))
        .into_iter()
        .flatten()
        .collect();
    all.retain(|samples| samples.values.iter().any(|value| !value.is_nan()));
    make_unique(all.iter_mut().map(|samples| &mut samples.name));
    let (mut timed, mut untimed) = (Vec::<Timed>::new(), Vec::<Grid>::new());
    for (place, Samples { name, unit, times, values, .. }) in all.into_iter().enumerate() {
        let series = Series { name, unit, values };
        if let Some(times) = times {
            let known = timed.last().filter(|last| Arc::ptr_eq(&last.times, &times));
            let step = known.map_or_else(|| usual_step(&times), |last| last.step);
            timed.push(Timed { place, series, times, step });
        } else if let Some(grid) =
            untimed.iter_mut().find(|grid| grid.samples() == series.values.len())
        {
            grid.series.push(series);
        } else {
            untimed.push(Grid { start: None, step: 1, series: vec![series] });
        }
    }
    let mut grids: Vec<Grid> =
        overlapping(timed).into_iter().flat_map(by_step).map(grid).chain(untimed).collect();
    grids.sort_by_cached_key(|grid| -((grid.samples() * grid.series.len()) as i64));
    grids
}

/// Numbers the second and later of equal names: `read`, `read (2)`.
pub fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let mut taken = HashSet::new();
    let mut repeats = std::collections::HashMap::new();
    for name in names {
        let plain = name.clone();
        while !taken.insert(name.clone()) {
            let repeat = repeats.entry(plain.clone()).or_insert(1);
            *repeat += 1;
            *name = format!("{plain} ({repeat})");
        }
    }
}

/// The median of the steps between distinct times; 0 where there is none.
pub fn usual_step(times: &[Timestamp]) -> i64 {
    if let [first, second, ..] = times
        && times.windows(2).all(|pair| pair[1].0 - pair[0].0 == second.0 - first.0)
    {
        return second.0 - first.0;
    }
    let mut steps: Vec<i64> =
        times.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|&step| step > 0).collect();
    if steps.is_empty() {
        return 0;
    }
    // The devices of one sample may be stamped a moment apart, which is no step.
    let high = (steps.len() - 1) * 9 / 10;
    let long = *steps.select_nth_unstable(high).1;
    steps.retain(|&step| step >= long / 50);
    let middle = (steps.len() - 1) / 2;
    *steps.select_nth_unstable(middle).1
}

fn prepared(mut samples: Samples) -> Samples {
    if samples.starts_since_boot
        && let [first, _, ..] = &mut samples.values[..]
    {
        *first = f64::NAN;
    }
    if is_counter(&samples) { rate(samples) } else { samples }
}

/// Cuts a series at gaps so long that one grid over them would have to be coarse: between two
/// test runs, or before a stray time.
fn sessions(samples: Samples) -> Vec<Samples> {
    let Some(times) = samples.times.as_ref().filter(|times| times.len() > 2) else {
        return vec![samples];
    };
    let most = (times.len() * MAX_STRETCH).max(SHORT_GRID) as i64;
    let step = usual_step(&times[..times.len().min(200)]).max(1);
    let parts: Vec<&[Timestamp]> =
        times.chunk_by(|one, next| (next.0 - one.0) / step < most).collect();
    if parts.len() == 1 || parts.len() > MAX_SESSIONS {
        return vec![samples];
    }
    let mut values = samples.values.iter().copied();
    let session = |times: &[Timestamp]| Samples {
        name: samples.name.clone(),
        unit: samples.unit.clone(),
        times: Some(times.into()),
        values: values.by_ref().take(times.len()).collect(),
        starts_since_boot: false,
    };
    parts.into_iter().map(session).collect()
}

/// The unit with which the user says that a series is no counter.
const LEVEL_UNIT: &str = "count";

/// A counter never falls, except to near zero when its process restarts. A gauge can do the same
/// for a while (a disk that fills, a leak), so the name must agree, or the values be whole numbers
/// that rise at nearly every step.
fn is_counter(Samples { name, values, unit, .. }: &Samples) -> bool {
    if matches!(unit, Unit::Named(unit) if unit == LEVEL_UNIT) {
        return false;
    }
    let (mut rises, mut resets, mut steps, mut last) = (0, 0, 0, f64::NAN);
    for &value in values.iter().filter(|value| !value.is_nan()) {
        if value < 0.0 || (value < last && value > last / 2.0) {
            return false;
        }
        rises += usize::from(value > last);
        resets += usize::from(value < last);
        steps += usize::from(!last.is_nan());
        last = value;
    }
    let name = name.to_lowercase();
    let has = |words: &[&str]| {
        name.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
    };
    if name.split([' ', '{']).any(|word| word.ends_with("_total"))
        || has(&["cumulative", "counter"])
        || name.ends_with("octets")
    {
        return rises > 3 * resets;
    }
    let is_level = *unit == Unit::Percent
        || [
            "mem", "used", "usage", "free", "size", "heap", "rss", "cache", "disk", "queue",
            "user", "max", "/s", "%",
        ]
        .iter()
        .any(|part| name.contains(part));
    let is_total = has(&["total", "count", "sum", "errors", "failures", "requests", "seconds"]);
    // What leaks rises at every step too.
    let may_leak = "fd file goroutine thread proc conn sock session handle lag backlog pending depth length open active current entries keys objects"
        .split(' ').any(|part| name.contains(part) && !name.contains("processed"));
    let keeps_rising = !may_leak
        && rises * 10 >= steps * 8
        && values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    !is_level
        && steps >= COUNTER_STEPS
        && resets * 50 <= rises
        && rises > 2
        && (is_total || keeps_rising)
}

/// The growth per second, or per row. The step across a reset is unknown, and so a gap.
fn rate(mut samples: Samples) -> Samples {
    let mut last: Option<(f64, f64)> = None;
    for (row, value) in samples.values.iter_mut().enumerate().filter(|(_, value)| !value.is_nan()) {
        let now = samples.times.as_ref().map_or(row as f64, |times| times[row].0 as f64 / 1000.0);
        let count = std::mem::replace(value, f64::NAN);
        match last {
            Some((then, _)) if then == now => continue,
            Some((then, before)) if count >= before => *value = (count - before) / (now - then),
            _ => {}
        }
        last = Some((now, count));
    }
    let per = if samples.times.is_some() { "/s" } else { "/row" };
    samples.unit = Unit::Named(match samples.unit {
        Unit::Bytes => format!("B{per}"),
        Unit::Millis => format!("ms{per}"),
        Unit::Named(unit) => unit + per,
        _ => per.into(),
    });
    samples
}

struct Timed {
    /// Its place among the series given, which the grid keeps.
    place: usize,
    series: Series,
    times: Arc<[Timestamp]>,
    step: i64,
}

impl Timed {
    fn first(&self) -> i64 {
        self.times[0].0
    }

    fn last(&self) -> i64 {
        self.times[self.times.len() - 1].0
    }
}

fn overlapping(mut all: Vec<Timed>) -> Vec<Vec<Timed>> {
    all.sort_by_cached_key(Timed::first);
    let (mut groups, mut end) = (Vec::<Vec<Timed>>::new(), i64::MIN);
    for timed in all {
        let overlaps = timed.first() <= end;
        end = end.max(timed.last() + timed.step);
        match groups.last_mut() {
            Some(group) if overlaps => group.push(timed),
            _ => groups.push(vec![timed]),
        }
    }
    groups
}

/// Splits off series that are far coarser than the typical one, if they are a small minority.
fn by_step(mut group: Vec<Timed>) -> Vec<Vec<Timed>> {
    group.sort_by_cached_key(|timed| timed.step);
    let typical = group[(group.len() - 1) * 4 / 5].step.max(1);
    let fine = group.partition_point(|timed| timed.step <= typical * MAX_COARSENING);
    let coarse = group.split_off(if fine < 4 { group.len() } else { fine });
    [group, coarse].into_iter().filter(|group| !group.is_empty()).collect()
}

/// A step within 2% of a round one is that one, with jitter.
fn rounded(step: i64) -> i64 {
    let near = |unit: i64| {
        Some((step + unit / 2) / unit * unit).filter(|round| (round - step).abs() * 50 <= step)
    };
    [Timestamp::MINUTE, Timestamp::SECOND, 100].into_iter().find_map(near).unwrap_or(step).max(1)
}

fn grid(mut group: Vec<Timed>) -> Grid {
    group.sort_by_cached_key(|timed| timed.place as i64);
    let longest = group.iter().map(|timed| timed.times.len()).max().unwrap_or(0);
    // A few stray samples say little about their step.
    let telling = group.iter().filter(|timed| timed.times.len() >= longest.min(COUNTER_STEPS));
    let own_step = rounded(telling.map(|timed| timed.step).max().unwrap_or(0));
    let start = group.iter().map(Timed::first).min().unwrap_or(0);
    let length = group.iter().map(Timed::last).max().unwrap_or(0) - start;
    let most = (longest * MAX_STRETCH).max(SHORT_GRID).min(MAX_VALUES / group.len()).max(2) as i64;
    let step = own_step * (length / own_step / most + 1);
    let slot = |time: Timestamp| ((time.0 - start + step / 2) / step) as usize;
    let samples = slot(Timestamp(start + length)) + 1;
    // None where each sample has the slot of its own number.
    let mut slots: Vec<Option<Arc<[usize]>>> = Vec::new();
    for (at, Timed { times, .. }) in group.iter().enumerate() {
        let is_in_slot = |(time, slot): (&Timestamp, i64)| {
            (0..step).contains(&(time.0 - start + step / 2 - slot * step))
        };
        slots.push(if at > 0 && Arc::ptr_eq(&group[at - 1].times, times) {
            slots[at - 1].clone()
        } else if times.len() == samples && times.iter().zip(0..).all(is_in_slot) {
            None
        } else {
            Some(times.iter().map(|&time| slot(time)).collect())
        });
    }
    let series =
        crate::parallel::map(group.into_iter().zip(slots), |(Timed { mut series, .. }, slots)| {
            if let Some(slots) = slots {
                series.values = averaged(&series.values, &slots, samples);
            }
            series
        });
    Grid { start: Some(Timestamp(start)), step, series }
}

fn averaged(values: &[f64], slots: &[usize], samples: usize) -> Vec<f64> {
    let mut means = vec![f64::NAN; samples];
    let mut count = 0.0;
    for (&value, &slot) in values.iter().zip(slots).filter(|(value, _)| !value.is_nan()) {
        let mean = &mut means[slot];
        (*mean, count) = if mean.is_nan() {
            (value, 1.0)
        } else {
            (*mean + (value - *mean) / (count + 1.0), count + 1.0)
        };
    }
    means
}
