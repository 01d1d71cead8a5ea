//! The number of requests per period as a measure, as in the paper's second case study.

use super::{WorkloadError, WorkloadOptions};
use crate::stats::ranking::ascending;
use crate::table::{Clock, Column, Meaning, Role, Table, Timestamp, Unit, calendar};
use std::borrow::Cow;
use std::collections::BTreeMap;

const MOST_CELLS: usize = 5_000_000;
/// A column with more values than this is an id, not a way to divide the workload.
const MOST_VALUES: usize = 200;
/// Columns are added while a count still covers this many requests on average.
const REQUESTS_PER_CELL: f64 = 5.0;

/// The table that the options analyse, and that the results' rows refer to.
///
/// With `per` it has a row for each period and each combination of the coarser columns' values that
/// occurs at all, so that a quiet period counts as zero. Otherwise it is `table`.
pub fn measured_table<'a>(
    table: &'a Table,
    options: &WorkloadOptions,
    clock: &Clock,
) -> Result<Cow<'a, Table>, WorkloadError> {
    let Some((name, length)) = options.per.map(|period| period.name_and_length()) else {
        return Ok(Cow::Borrowed(table));
    };
    let edges = edges(table.span().ok_or(WorkloadError::NoTimes)?, length, clock);
    let edges = edges.ok_or(WorkloadError::TooManyPeriods(name))?;
    let (periods, edge) = (edges.len() - 1, |period: usize| edges[period]);
    let (columns, series_of_row, examples) = series(table, periods);

    let mut counts = vec![0.0; periods * examples.len()];
    let mut firsts = Vec::new();
    for (period, counts) in counts.chunks_mut(examples.len()).enumerate() {
        let rows = table.rows_between(Some(edge(period)), Some(edge(period + 1)));
        firsts.push((!rows.is_empty()).then_some(rows.start as u32));
        rows.for_each(|row| counts[series_of_row[row] as usize] += table.weight(row));
    }

    let repeated = examples.repeat(periods);
    let mut made: Vec<Column> = columns.iter().map(|column| column.take(&repeated)).collect();
    let times = (0..counts.len()).map(|row| edge(row / examples.len())).collect();
    let parts = calendar(&times, &clock.zone);
    // A part of the calendar carries over if it never changes within a period. A quiet period has no
    // row to take it from, so it is computed anew where it can be.
    for column in table.columns.iter().filter(|column| column.meaning == Meaning::Calendar) {
        let Some(text) = column.text() else { continue };
        let period_of =
            |row: usize| table.time_at(row).map(|time| edges.partition_point(|&edge| edge <= time));
        if (1..table.rows).all(|row| {
            text.codes.get(row) == text.codes.get(row - 1) || period_of(row) != period_of(row - 1)
        }) {
            let own = || {
                let rows: Vec<u32> = firsts.iter().copied().collect::<Option<_>>()?;
                let rows = rows.iter().flat_map(|&row| std::iter::repeat_n(row, examples.len()));
                Some(column.take(&rows.collect::<Vec<_>>()))
            };
            made.extend(parts.iter().find(|part| part.name == column.name).cloned().or_else(own));
        }
    }
    let (rows, measure) = (counts.len(), format!("requests per {name}"));
    made.push(Column::measure(&measure, Unit::Plain, counts.into_iter().collect()));
    Ok(Cow::Owned(Table {
        rows,
        times: Some(times),
        columns: made,
        duration: Some(measure),
        ..Table::default()
    }))
}

/// Where each period begins on the clock shown, and where the last ends. `None` if they are too many.
fn edges(
    (first, last): (Timestamp, Timestamp),
    length: i64,
    clock: &Clock,
) -> Option<Vec<Timestamp>> {
    if (last.0 - first.0) / length >= MOST_CELLS as i64 {
        return None;
    }
    let offset = |time: Timestamp| {
        i64::from(clock.zone.to_offset(time.instant()).seconds()) * Timestamp::SECOND
    };
    let start_of = |time: Timestamp| {
        let near = Timestamp(time.0 - (time.0 + offset(time)).rem_euclid(length));
        // A day on which the clocks change is an hour longer or shorter.
        if length == Timestamp::DAY {
            Timestamp(near.0 + offset(time) - offset(near))
        } else {
            near
        }
    };
    let mut edges = vec![start_of(first)];
    while let Some(&edge) = edges.last().filter(|&&edge| edge <= last) {
        edges.push(
            start_of(Timestamp(edge.0 + length + length / 2)).max(Timestamp(edge.0 + length / 2)),
        );
    }
    Some(edges)
}

/// The columns that divide the workload, each row's combination of them, and a row of each combination.
fn series(table: &Table, periods: usize) -> (Vec<&Column>, Vec<u32>, Vec<u32>) {
    let divides = |column: &&Column| {
        column.role == Role::Dimension
            && ![Meaning::Calendar, Meaning::Outcome, Meaning::Person].contains(&column.meaning)
    };
    let sized = table.columns.iter().filter(divides).filter_map(|column| {
        let values = column.text()?.counts().iter().filter(|&&rows| rows > 0).count();
        (2..=MOST_VALUES).contains(&values).then_some((
            column.meaning != Meaning::Kind,
            values,
            column,
            column.text()?,
        ))
    });
    let mut candidates: Vec<_> = sized.collect();
    ascending(&mut candidates, |&(not_kind, values, ..)| {
        (values + MOST_VALUES * usize::from(not_kind)) as f64
    });
    let most = ((table.total_weight() / REQUESTS_PER_CELL) as usize).min(MOST_CELLS) / periods;
    let (mut columns, mut series_of_row, mut examples) = (Vec::new(), vec![0; table.rows], vec![0]);
    for (.., column, text) in candidates {
        let (mut numbers, mut firsts) = (BTreeMap::new(), Vec::new());
        let finer: Option<Vec<u32>> = (0..table.rows)
            .map(|row| {
                let number = *numbers
                    .entry((series_of_row[row], text.codes.get(row)))
                    .or_insert_with(|| {
                        firsts.push(row as u32);
                        firsts.len() as u32 - 1
                    });
                (firsts.len() <= most).then_some(number)
            })
            .collect();
        if let Some(finer) = finer {
            (series_of_row, examples) = (finer, firsts);
            columns.push(column);
        }
    }
    (columns, series_of_row, examples)
}
