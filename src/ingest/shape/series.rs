//! From a table of metrics, wide or long, to its series.

use super::columns::{Kept, Typed};
use super::groups::{Dealer, Group};
use super::{Context, units};
use crate::ingest::names::{self, Name};
use crate::ingest::sink::Hint;
use crate::ingest::{ColumnType, Dataset, Receipt, SeriesReceipt, TableKind, cells};
use crate::table::{Chunked, Role, Samples, Timestamp, Unit, Values};
use std::sync::Arc;

/// Requests without times are correlated by row only up to this many.
const MOST_ROWS_AS_SERIES: usize = 1_000_000;

/// Whether a column of text holds only numbers, and was taken for labels because of its name.
pub fn holds_numbers(column: &Kept) -> bool {
    let is_number =
        |text: &str| cells::number(text.as_bytes()).is_some() || cells::is_missing(text.as_bytes());
    !column.is_fixed && column.text().is_some_and(|text| text.dictionary.iter().all(is_number))
}

/// Whether a column of text says only true or false, yes or no, on or off, up or down.
pub fn holds_flags(column: &Kept) -> bool {
    let is_flag =
        |text: &str| cells::flag(text.as_bytes()).is_some() || cells::is_missing(text.as_bytes());
    !column.is_fixed && column.text().is_some_and(|text| text.dictionary.iter().all(is_flag))
}

/// Whether a column only numbers the rows, or counts the time since the first.
pub fn is_row_count(column: &Kept) -> bool {
    let name = Name::new(&column.name);
    let is_named_so = name
        .is("column1 unnamed0 index idx row n no nr step sample tick t x seconds second minute")
        || (name.has("time timestamp elapsed") && column.name.len() <= 16);
    is_named_so
        && !column.is_fixed
        && column.numbers().is_some_and(|numbers| {
            numbers.len() > 4 && numbers.iter().is_sorted_by(|one, next| one < next)
        })
}

fn unit(column: &Kept) -> Unit {
    column.time_unit.map_or_else(|| plain_unit(column), |unit| unit_named(unit.symbol()))
}

fn unit_named(symbol: &str) -> Unit {
    match symbol {
        "ms" => Unit::Millis,
        "%" => Unit::Percent,
        "B" | "bytes" => Unit::Bytes,
        other => Unit::Named(other.into()),
    }
}

/// As in `latency (ms)`. Other words in brackets, and `min`, say which figure it is.
fn unit_in_brackets(name: &str) -> Option<String> {
    let word = name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1;
    cells::unit_symbol(word)
        .filter(|_| cells::is_unit(word) && word != "min" && !word.starts_with('/'))
}

/// The unit of a column that is no duration.
pub fn plain_unit(column: &Kept) -> Unit {
    match column.unit.as_deref() {
        Some(unit) => unit_named(unit),
        None if column.hint == Hint::Bytes
            || (Name::new(&column.name).counts_bytes() && !column.name.contains('/')) =>
        {
            Unit::Bytes
        }
        None => Unit::Plain,
    }
}

/// The measures of requests without times, each as a series.
pub fn by_row(typed: &Typed) -> Vec<Samples> {
    let measures =
        typed.columns.iter().filter(|column| column.numbers().is_some() && !is_row_count(column));
    if typed.times.is_some()
        || typed.weights.is_some()
        || typed.rows > MOST_ROWS_AS_SERIES
        || measures.clone().count() < 2
    {
        return Vec::new();
    }
    measures
        .filter_map(|column| {
            Some(Samples {
                name: column.name.clone(),
                unit: unit(column),
                values: column.numbers()?.to_vec(),
                ..Samples::default()
            })
        })
        .collect()
}

fn label(column: &Kept, row: usize) -> String {
    let text = match &column.values {
        Values::Text(text) => text.get(row).into(),
        Values::Numbers(numbers) => numbers.get(row).to_string(),
    };
    if text == "all" || cells::number(text.as_bytes()).is_some() {
        format!("{} {text}", column.name)
    } else {
        text
    }
}

/// Settles each column's role, and gives the places of the measures.
pub fn measures(
    typed: &mut Typed,
    keys: &[usize],
    context: &Context,
    receipt: &mut Receipt,
) -> Vec<usize> {
    let mut measures = Vec::new();
    for (at, column) in typed.columns.iter_mut().enumerate() {
        let is_key = keys.contains(&at);
        let is_label = Name::new(&column.name).ends_with("id pid port version index")
            || context.options.as_dimension.iter().any(|name| names::same(name, &column.name));
        let is_measure = !is_key && !is_label && (holds_numbers(column) || holds_flags(column));
        if let Some(text) = column.text().filter(|_| is_measure) {
            let numbers: Vec<f64> = text
                .dictionary
                .iter()
                .map(str::as_bytes)
                .map(|text| cells::number(text).or_else(|| cells::flag(text)).unwrap_or(f64::NAN))
                .collect();
            column.values = Values::Numbers(
                (0..text.codes.len()).map(|row| numbers[text.codes.get(row) as usize]).collect(),
            );
        }
        if is_key || (column.numbers().is_some() && !is_row_count(column) && column.name != "index")
        {
            measures.extend((!is_key).then_some(at));
            if let Some(line) = column.line(receipt) {
                (line.role, line.holds) = if is_key {
                    (Role::Dimension, line.holds)
                } else {
                    (Role::Measure, ColumnType::Number)
                };
            }
        } else if column.text().is_some_and(|text| text.dictionary.size() <= 2) {
            column.ignore(crate::ingest::ColumnReceipt::ONE_VALUE, receipt);
        } else {
            column.ignore("neither a measure nor a part of the series' names", receipt);
        }
    }
    measures
}

/// The rows of each series' name. Unless the table `keeps_rows`, it is emptied on the way.
fn grouped(typed: &mut Typed, keys: &[usize], measures: &[usize], keeps_rows: bool) -> Vec<Group> {
    let dealer = Dealer::new(typed, keys);
    let named = |&row: &usize| {
        let labels = keys.iter().map(|&key| label(&typed.columns[key], row));
        Group { labels: labels.filter(|label| !label.is_empty()).collect(), ..Group::default() }
    };
    let mut groups: Vec<Group> = dealer.first_rows.iter().map(named).collect();
    if let Some(times) = &typed.times {
        let (mut groups, mut last) = (groups.iter_mut(), Arc::default());
        dealer.deal(times, |times| {
            if times != *last {
                last = Arc::new(times);
            }
            groups.next().into_iter().for_each(|group| group.times = Arc::clone(&last));
        });
    }
    typed.times.take_if(|_| !keeps_rows);
    let columns =
        typed.columns.iter_mut().enumerate().filter(|(at, _)| measures.binary_search(at).is_ok());
    let dealt = crate::parallel::map(columns, |(_, column)| {
        let mut hands = Vec::new();
        column
            .numbers()
            .into_iter()
            .for_each(|numbers| dealer.deal(numbers, |hand| hands.push(hand)));
        if !keeps_rows {
            column.values = Values::Numbers(Chunked::default());
        }
        hands
    });
    for hands in dealt {
        groups.iter_mut().zip(hands).for_each(|(group, values)| group.values.push(values));
    }
    groups
}

pub fn pivot(
    typed: &mut Typed,
    keys: &[usize],
    measures: &[usize],
    keeps_rows: bool,
    receipt: &mut Receipt,
) -> Vec<Samples> {
    let own_units: Vec<_> =
        measures.iter().map(|&at| units::settle(typed, keys, at, receipt)).collect();
    let groups = grouped(typed, keys, measures, keeps_rows);
    let columns: Vec<_> =
        measures.iter().map(|&at| (&typed.columns[at].name, unit(&typed.columns[at]))).collect();
    let is_unnamed = matches!(columns[..], [(name, _)] if Name::new(name).is_bare_value());
    let (mut series, mut repeats, mut times) = (Vec::new(), 0, None::<Arc<[Timestamp]>>);
    for (at, mut group) in groups.into_iter().enumerate() {
        repeats += group.tidy();
        // Series with the same times share them.
        if times.as_deref().unwrap_or_default() != *group.times {
            times = Some(group.times[..].into());
        }
        for (((name, unit), values), own_units) in columns.iter().zip(group.values).zip(&own_units)
        {
            let own = Some(name.as_str()).filter(|_| group.labels.is_empty() || !is_unnamed);
            let name =
                group.labels.iter().map(String::as_str).chain(own).collect::<Vec<_>>().join(" ");
            if values.iter().any(|value| !value.is_nan()) {
                let in_name =
                    || unit_in_brackets(&name).filter(|_| is_unnamed && *unit == Unit::Plain);
                let own_unit = own_units.get(at).cloned().flatten().or_else(in_name);
                let unit = own_unit.as_deref().map_or_else(|| unit.clone(), unit_named);
                let (times, starts_since_boot) = (times.clone(), typed.starts_since_boot);
                series.push(Samples { name, unit, times, values, starts_since_boot });
            }
        }
    }
    if repeats > 0 {
        receipt.notes.push(format!(
            "{} that repeat another exactly count once.",
            crate::finding::words::counted(repeats as f64, "row")
        ));
    }
    series
}

#[inline(never)]
fn summary(Samples { name, unit, values, .. }: &Samples) -> SeriesReceipt {
    let (count, sum) = values
        .iter()
        .filter(|value| !value.is_nan())
        .fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
    SeriesReceipt {
        name: name.clone(),
        unit: unit.clone(),
        count,
        mean: (count > 0).then(|| sum / count as f64),
    }
}

/// Fills in what a receipt says about metrics.
pub fn describe(Dataset { receipt, series, .. }: &mut Dataset) {
    if receipt.kind != TableKind::Metrics {
        return;
    }
    receipt.series = crate::parallel::map(&*series, summary);
    let mut axes: Vec<&Arc<[Timestamp]>> =
        series.iter().filter_map(|samples| samples.times.as_ref()).collect();
    axes.dedup_by(|one, other| Arc::ptr_eq(one, other) || one == other);
    let mut merged = Vec::new();
    let times: &[Timestamp] = if let [only] = axes[..] {
        only
    } else {
        let mut all: Vec<i64> =
            axes.iter().flat_map(|times| times.iter().map(|time| time.0)).collect();
        all.sort_unstable();
        merged.extend(all.into_iter().map(Timestamp));
        &merged
    };
    (receipt.first_time, receipt.last_time) = (times.first().copied(), times.last().copied());
    let untimed =
        series.iter().filter(|samples| samples.times.is_none()).map(|samples| samples.values.len());
    receipt.rows = untimed.fold(times.chunk_by(Timestamp::eq).count(), usize::max) as u64;
}
