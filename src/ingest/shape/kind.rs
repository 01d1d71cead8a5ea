//! Whether a table holds requests or metrics, and which columns tell its series apart.

use super::columns::{Kept, Typed};
use super::groups::groups;
use super::series::{holds_flags, holds_numbers, is_row_count};
use crate::ingest::names::Name;
use crate::ingest::sink::Hint;
use crate::ingest::{DurationUnit, ReadOptions, TableKind};
use crate::table::{Chunked, Meaning, Text, Timestamp};

/// The rows looked at. Enough for several samples of thousands of series.
const ROWS_SEEN: usize = 50_000;
/// Names under which whole numbers may tell series apart.
const KEY_NAMES: &str = "index idx cpu gpu gpuidx core id device disk node instance host server shard partition worker sensor channel port pid code status";

/// Names of what is sampled, and never a property of one request.
const GAUGE_NAMES: &str = "cpu mem memory load util utilization usage throughput rps qps tps iops";

/// How the times of a table fall within the groups that some keys make.
struct Rhythm {
    /// The share of rows that come one usual step after the last of their group.
    regular: f64,
    /// The share that come at much the same time as that one.
    repeated: f64,
    step: i64,
    groups: usize,
}

fn rhythm(typed: &Typed, keys: &[usize]) -> Rhythm {
    let rows = typed.rows.min(ROWS_SEEN);
    let (groups, count) = groups(typed, keys, rows);
    let mut last: Vec<Option<Timestamp>> = vec![None; count];
    let times = typed.times.iter().flat_map(|times| times.iter());
    let mut steps: Vec<i64> = groups
        .iter()
        .zip(times)
        .filter_map(|(&group, time)| Some(time.0 - last[group as usize].replace(time)?.0))
        .collect();
    steps.sort_unstable();
    let step = steps.get(steps.len() / 2).copied().unwrap_or(0);
    let long = steps.get(steps.len() * 19 / 20).copied().unwrap_or(0).max(1);
    let regular =
        steps.iter().filter(|&&other| step > 0 && (other - step).abs() * 8 <= step).count();
    let repeated = steps.partition_point(|&other| other * 20 < long);
    let share = |part: usize| part as f64 / steps.len().max(rows / 2).max(1) as f64;
    Rhythm { regular: share(regular), repeated: share(repeated), step, groups: count }
}

fn varies(column: &Kept) -> bool {
    column.text().is_none_or(|text| {
        text.dictionary.size() > 2
            || (0..text.codes.len().min(ROWS_SEEN)).any(|row| text.codes.get(row) == 0)
    })
}

/// Whether a column names files that follow each other in time, such as one for each day.
fn names_periods(column: &Kept) -> bool {
    column.listed.is_none()
        && column.text().is_some_and(|Text { codes, dictionary }| {
            let changes = (1..codes.len()).filter(|&row| codes.get(row) != codes.get(row - 1));
            let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
            let first = dictionary.iter().nth(1).map(stem);
            changes.count() + 2 <= dictionary.size()
                && dictionary.iter().skip(1).all(|name| Some(stem(name)) == first)
        })
}

/// The keys that leave the fewest samples at one time, with none that is not needed.
fn best_keys(typed: &Typed) -> Vec<usize> {
    let places = |test: &dyn Fn(&Kept) -> bool| -> Vec<usize> {
        (0..typed.columns.len()).filter(|&at| test(&typed.columns[at])).collect()
    };
    let numbers_devices = |column: &Kept| {
        let differ = |numbers: &Chunked<f64>| numbers.iter().any(|other| other != numbers.get(0));
        typed.kind.is_some() && column.name == "index" && column.numbers().is_some_and(differ)
    };
    let declared = places(&|column| {
        column.hint == Hint::Key
            || numbers_devices(column)
            || (column.listed.is_none() && typed.times.is_none())
    });
    let is_whole = |column: &Kept| {
        column
            .numbers()
            .is_some_and(|numbers| numbers.iter().take(1000).all(|value| value.fract() == 0.0))
    };
    let mut optional = places(&|column| {
        column.hint != Hint::Key
            && varies(column)
            && (column.text().is_some()
                || ((Name::new(&column.name).is(KEY_NAMES) || column.name == "column 2")
                    && is_whole(column)))
    });
    optional.retain(|key| !declared.contains(key) && !names_periods(&typed.columns[*key]));
    optional.truncate(16);
    if typed.times.is_none() {
        // Without times only a tool's own column of device numbers can be trusted to part series.
        optional.retain(|&key| typed.kind.is_some() && typed.columns[key].name == "index");
    }
    if typed.times.is_none() || optional.is_empty() {
        return [declared, optional].concat();
    }
    let fault = |optional: &[usize]| {
        let Rhythm { regular, repeated, .. } = rhythm(typed, &[&declared, optional].concat());
        repeated + (1.0 - regular)
    };
    // Numbers go first, then what has most values: a key that names is better than one that counts.
    optional.sort_by_cached_key(|&key| match typed.columns[key].text() {
        Some(_) if holds_numbers(&typed.columns[key]) => i64::MIN,
        Some(_) if holds_flags(&typed.columns[key]) => i64::MIN,
        Some(_) if Name::new(&typed.columns[key].name).names_units() => i64::MIN,
        Some(text) => -(text.dictionary.size() as i64),
        None => i64::MIN,
    });
    let mut least = fault(&optional);
    for key in optional.clone() {
        let fewer: Vec<usize> = optional.iter().copied().filter(|&other| other != key).collect();
        let without = fault(&fewer);
        let column = &typed.columns[key];
        let is_name = column.listed.is_some() && column.text().is_some() && !holds_flags(column);
        let splits = || {
            rhythm(typed, &[&declared[..], &fewer].concat()).groups
                < rhythm(typed, &[&declared[..], &optional].concat()).groups
        };
        // Series that follow each other in time repeat no time, and only their names part them.
        if without < least - 0.001
            || (without <= least + 0.001 && !(is_name && is_long_form(typed) && splits()))
        {
            (optional, least) = (fewer, without);
        }
    }
    let mut keys = [declared, optional].concat();
    keys.sort_unstable();
    keys
}

/// Whether the table has one column of values, named by the others.
fn is_long_form(typed: &Typed) -> bool {
    let mut numbers = typed.columns.iter().filter(|column| column.numbers().is_some());
    numbers.next().is_some_and(|column| Name::new(&column.name).is_bare_value())
        && numbers.next().is_none()
}

/// Whether the format has said all that tells series apart, so that the rows' order shows nothing.
pub fn has_declared_keys(typed: &Typed, options: &ReadOptions) -> bool {
    let is_declared = |column: &Kept| {
        column.hint == Hint::Key
            || (column.hint == Hint::Number && !Name::new(&column.name).is(KEY_NAMES))
    };
    typed.kind == Some(TableKind::Metrics)
        && options.kind != Some(TableKind::Requests)
        && options.duration_column.is_none()
        && typed.weights.is_none()
        && typed.columns.iter().all(is_declared)
}

/// For metrics, the columns that tell the series apart; for requests, nothing.
pub fn series_keys(typed: &Typed, options: &ReadOptions) -> Option<Vec<usize>> {
    let numbers: Vec<&Kept> =
        typed.columns.iter().filter(|column| column.numbers().is_some()).collect();
    let asks_for_duration = numbers.iter().any(|column| {
        options.duration_column.iter().any(|name| crate::ingest::names::same(name, &column.name))
    });
    let told = options.kind.or(asks_for_duration.then_some(TableKind::Requests)).or(typed.kind);
    let has_flags = typed.times.is_some() && typed.columns.iter().any(holds_flags);
    if told == Some(TableKind::Requests)
        || typed.weights.is_some()
        || (told.is_none() && numbers.is_empty() && !has_flags)
    {
        return None;
    }
    if told.is_some() {
        return Some(best_keys(typed));
    }
    let is_timer = |column: &&&Kept| {
        let name = Name::new(&column.name);
        let is_in_minutes = column.time_unit == Some(DurationUnit::Min)
            || column.hint == Hint::LikelyTotal(DurationUnit::Min);
        (name.duration_score() > 1 || column.time_unit.is_some())
            && !name.is_statistic()
            && (!name.has("min") || is_in_minutes)
    };
    let has_timer = numbers.iter().filter(is_timer).any(|column| !is_row_count(column))
        || typed.lengths.is_some();
    let texts = typed
        .columns
        .iter()
        .filter(|column| column.text().is_some() && column.listed.is_some() && varies(column));
    let has_text = texts
        .clone()
        .any(|column| !holds_numbers(column) || column.hint == Hint::Text(Meaning::Outcome));
    if typed.times.is_none() {
        let has_outcome =
            typed.columns.iter().any(|column| column.hint == Hint::Text(Meaning::Outcome));
        return (!has_text && (!has_timer || (numbers.len() > 2 && !has_outcome)))
            .then(|| best_keys(typed));
    }
    // A load generator's or a health check's requests can come at steps as even as samples.
    let is_probe = numbers.len() <= 4
        && typed.columns.iter().any(|column| {
            matches!(
                column.hint,
                Hint::Url | Hint::Statement | Hint::Text(Meaning::Method | Meaning::Outcome)
            )
        });
    let describes_requests = is_probe
        || texts.clone().any(|column| {
            matches!(
                column.hint,
                Hint::Url
                    | Hint::Statement
                    | Hint::Agent
                    | Hint::Text(Meaning::Kind | Meaning::Method | Meaning::Outcome)
            )
        });
    if has_timer && describes_requests && rhythm(typed, &[]).repeated < 0.3 {
        return None;
    }
    let keys = best_keys(typed);
    let Rhythm { regular, step, groups, .. } = rhythm(typed, &keys);
    let is_metrics = match (has_timer, has_text) {
        (true, true) => {
            regular > 0.7 && step >= Timestamp::SECOND && (groups > 1 || numbers.len() > 2)
        }
        (true, false) => {
            (regular > 0.7 && step >= Timestamp::SECOND)
                || numbers.len() > 4
                || numbers.iter().any(|column| Name::new(&column.name).has(GAUGE_NAMES))
        }
        (false, true) => {
            regular > 0.5 || is_long_form(typed) || (!describes_requests && numbers.len() > 4)
        }
        (false, false) => true,
    };
    is_metrics.then_some(keys)
}

/// Whether a table of metrics is also worth reading as rows: its measures are the same in every
/// row, and its dimensions, or its place in the calendar, can explain them.
pub fn has_describable_rows(typed: &Typed, keys: &[usize]) -> bool {
    let has_dimension =
        typed.columns.iter().any(|column| column.text().is_some() && varies(column));
    let is_one_timer = keys.is_empty()
        && typed.columns.len() <= 2
        && typed.columns.iter().any(|column| Name::new(&column.name).duration_score() > 2);
    typed.kind.is_none() && !is_long_form(typed) && (has_dimension || is_one_timer)
}
