//! Two sets of rows as one table, thinned where they are large.

use crate::analysis::workload::kinds::kind_columns;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::{WorkloadError, WorkloadOptions, blocks, scatter, spread_rows};
use crate::table::{
    Column, Condition, Dictionary, Meaning, Role, RowSet, Table, Test, Text, Timestamp, Values,
};
use std::borrow::Cow;
use std::sync::Arc;

/// Enough rows to tell which columns give the kind of request.
const PILOT_ROWS: usize = 10_000;

/// Takes a block's first row, its kinds' codes, and which of its rows belong to the side.
type Visitor<'a> = dyn FnMut(usize, &[u32], &[bool]) + 'a;

/// Some rows of a table.
pub struct Side<'a> {
    pub table: &'a Table,
    pub rows: RowSet,
}

impl<'a> Side<'a> {
    /// The rows at or after `from` and before `to`; with neither, all of them.
    pub fn between(
        table: &'a Table,
        from: Option<Timestamp>,
        to: Option<Timestamp>,
    ) -> Result<Self, WorkloadError> {
        if table.times.is_none() && from.or(to).is_some() {
            return Err(WorkloadError::NoTimes);
        }
        let mut rows = RowSet(vec![true; table.rows]);
        rows.keep_only(table.rows_between(from, to));
        Ok(Self { table, rows })
    }

    /// The milliseconds from its first row to its last.
    pub(super) fn length(&self) -> Option<f64> {
        let [first, last] =
            [self.rows.0.iter().position(|&kept| kept), self.rows.0.iter().rposition(|&kept| kept)];
        Some((self.table.time_at(last?)?.0 - self.table.time_at(first?)?.0) as f64)
    }

    /// About `most` of the rows, with their weights. Only common kinds are thinned, so that rare ones
    /// lose no evidence, and each kind keeps its exact count.
    fn sample(&self, kind: Option<&Text>, most: usize) -> (Vec<u32>, Vec<f64>) {
        let (mut sizes, mut codes) =
            (vec![0; kind.map_or(1, |text| text.dictionary.size())], Vec::new());
        let mut each_block = |visit: &mut Visitor| {
            for block in
                blocks(self.table.rows).filter(|block| self.rows.0[block.clone()].contains(&true))
            {
                codes.resize(block.len(), 0);
                kind.inspect(|text| text.codes.copy_to(block.start, &mut codes));
                visit(block.start, &codes, &self.rows.0[block]);
            }
        };
        each_block(&mut |_, codes, kept| {
            codes
                .iter()
                .zip(kept)
                .for_each(|(&code, &kept)| sizes[code as usize] += u32::from(kept))
        });
        let cap = cap(&sizes, most);
        let (chances, mut rows): (Vec<f32>, _) =
            (sizes.iter().map(|&size| cap / size as f32).collect(), Vec::new());
        each_block(&mut |first, codes, kept| {
            let taken = (first..)
                .zip(codes.iter().zip(kept))
                .filter(|&(row, (&code, &kept))| kept && scatter(!row) < chances[code as usize]);
            rows.extend(taken.map(|(row, _)| row as u32));
        });
        let (code, mut taken) = (
            |row: u32| kind.map_or(0, |text| text.codes.get(row as usize) as usize),
            vec![0.0; sizes.len()],
        );
        rows.iter().for_each(|&row| taken[code(row)] += 1.0);
        let weights = rows
            .iter()
            .map(|&row| {
                self.table.weight(row as usize) * f64::from(sizes[code(row)]) / taken[code(row)]
            })
            .collect();
        (rows, weights)
    }
}

/// The most rows of one kind at which all kinds together have `most`; never so few that a kind vanishes.
fn cap(sizes: &[u32], most: usize) -> f32 {
    let mut sizes: Vec<usize> =
        sizes.iter().map(|&size| size as usize).filter(|&size| size > 0).collect();
    sizes.sort_unstable();
    let mut left = most;
    for (done, &size) in sizes.iter().enumerate() {
        if size > left / (sizes.len() - done) {
            return (left / (sizes.len() - done)).max(30) as f32;
        }
        left -= size;
    }
    f32::INFINITY
}

/// The columns that both sides have, with the first side's rows and then the second's.
pub struct Joined {
    pub table: Table,
    /// The second side's first row.
    pub start: usize,
    kind_names: Vec<String>,
}

impl Joined {
    pub fn new(
        first: &Side,
        second: &Side,
        options: &WorkloadOptions,
        most_per_side: usize,
    ) -> Result<Self, WorkloadError> {
        let join_all = |rows: [&[u32]; 2]| join([first.table, second.table], rows);
        let [few, more] = [first, second].map(|side| {
            spread_rows(side.table.rows, PILOT_ROWS).map(|row| row as u32).collect::<Vec<_>>()
        });
        let pilot =
            join_all([&few, if std::ptr::eq(first.table, second.table) { &[] } else { &more }]);
        let measure = Measure::choose(&pilot, options.measure.as_deref())?;
        let kinds = kind_columns(&pilot, measure.as_ref(), &options.kind_columns)?;
        let [(before, weights), (after, more_weights)] = [first, second].map(|side| {
            side.sample(
                kinds.first().and_then(|column| side.table.column(&column.name)?.text()),
                most_per_side,
            )
        });
        let weights = [weights, more_weights].concat();
        let weights =
            weights.iter().any(|&weight| weight != 1.0).then(|| weights.into_iter().collect());
        let kind_names = kinds.iter().map(|column| column.name.clone()).collect();
        Ok(Self {
            table: Table { weights, ..join_all([&before, &after]) },
            start: before.len(),
            kind_names,
        })
    }

    pub fn kind_columns(&self) -> Vec<&Column> {
        self.kind_names.iter().filter_map(|name| self.table.column(name)).collect()
    }

    /// The measure, with shares taken of the second side.
    pub fn measure(&self, options: &WorkloadOptions) -> Result<Option<Measure<'_>>, WorkloadError> {
        Ok(Measure::choose(&self.table, options.measure.as_deref())?
            .map(|measure| measure.with_shares_from(self.start)))
    }

    /// The weight of each side.
    pub fn weights(&self) -> [f64; 2] {
        [0..self.start, self.start..self.table.rows]
            .map(|rows| rows.map(|row| self.table.weight(row)).sum())
    }
}

fn join([first, second]: [&Table; 2], rows: [&[u32]; 2]) -> Table {
    let failure = failure_of_both([first, second]);
    let is_failure =
        |column: &Column| failure.as_ref().is_some_and(|failure| failure.column == column.name);
    let in_use =
        first.columns.iter().filter(|column| column.role != Role::Ignored && !is_failure(column));
    let mut columns = crate::parallel::map(in_use, |column| {
        let is_duration = first.duration.as_ref() == Some(&column.name);
        let other =
            if is_duration { second.duration_column() } else { second.column(&column.name) }?;
        let values = match (&column.values, &other.values) {
            (Values::Text(a), Values::Text(b)) => Values::Text(join_texts([a, b], rows)),
            (Values::Numbers(a), Values::Numbers(b)) => {
                let mut numbers = a.take(rows[0]);
                b.take(rows[1]).chunks().for_each(|chunk| numbers.extend_from_slice(chunk));
                Values::Numbers(numbers)
            }
            _ => return None,
        };
        Some(column.with(values))
    });
    columns
        .extend(failure.as_ref().map(|failure| outcomes([first, second], rows, &failure.column)));
    Table {
        rows: rows[0].len() + rows[1].len(),
        columns: columns.into_iter().flatten().collect(),
        duration: first.duration.clone(),
        failure,
        ..Table::default()
    }
}

/// Each table knows only the failing values that it has seen.
fn failure_of_both([first, second]: [&Table; 2]) -> Option<Condition> {
    let mut failure = second.failure.clone().or_else(|| first.failure.clone())?;
    let other = first
        .failure
        .as_ref()
        .filter(|other| other.column == failure.column && other.test != failure.test);
    if let Some(other) = other {
        let mut texts = [other.test.texts(), failure.test.texts()].concat();
        texts.sort_unstable();
        texts.dedup();
        failure.test = Test::OneOf(texts);
    }
    Some(failure)
}

/// The column that marks failures. One of errors is empty, and so absent, where nothing failed.
fn outcomes(tables: [&Table; 2], rows: [&[u32]; 2], name: &str) -> Option<Column> {
    let is_of_errors = ["err", "fail"].iter().any(|word| name.to_lowercase().contains(word));
    let empty = |table: &Table| Text {
        codes: std::iter::repeat_n(Dictionary::MISSING, table.rows).collect(),
        ..Text::default()
    };
    let [first, second] = tables.map(|table| {
        let own = table.column(name).and_then(Column::text).map(Cow::Borrowed);
        own.or_else(|| is_of_errors.then(|| Cow::Owned(empty(table))))
    });
    Some(Column::dimension(name, Meaning::Outcome, join_texts([&*first?, &*second?], rows)))
}

fn join_texts(texts: [&Text; 2], rows: [&[u32]; 2]) -> Text {
    if std::ptr::eq(texts[0], texts[1]) {
        return Text {
            codes: texts[0].codes.take(&rows.concat()),
            dictionary: texts[0].dictionary.clone(),
        };
    }
    let (mut dictionary, mut codes) = (Dictionary::default(), Vec::new());
    for (text, rows) in texts.into_iter().zip(rows) {
        let mut new_codes = vec![None; text.dictionary.size()];
        let old_codes = rows.iter().map(|&row| text.codes.get(row as usize));
        codes.extend(old_codes.map(|code| {
            *new_codes[code as usize]
                .get_or_insert_with(|| dictionary.intern(text.dictionary.get(code)))
        }));
    }
    Text { codes: codes.into_iter().collect(), dictionary: Arc::new(dictionary) }
}
