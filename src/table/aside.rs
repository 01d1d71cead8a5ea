//! Takes rows out of a table and puts them back, in hardly more memory than the table had.

use super::parting::{Parting, Value};
use super::{CHUNK, Chunked, Codes, Column, RowSet, Table, Text, Values};
use crate::parallel;
use wide::bytemuck::cast_slice;

/// The rows that were taken out of a table, and their places in it.
pub struct Aside {
    pub rest: Table,
    /// For each row of the whole table, whether it stayed.
    kept: RowSet,
}

impl Table {
    /// The table with only `rows`, and what it takes to make it whole again.
    pub fn set_aside_all_but(self, rows: RowSet) -> (Self, Aside) {
        let [table, rest] = parted(self, &rows);
        (table, Aside { rest, kept: rows })
    }

    /// A copy of its times and weights, with no columns.
    pub fn without_columns(&self) -> Self {
        let (times, weights) = (self.times.clone(), self.weights.clone());
        Self { rows: self.rows, times, weights, ..Self::default() }
    }
}

fn take_out<T: Value>(values: &mut Chunked<T>, parting: &Parting) -> Chunked<T> {
    let other;
    [*values, other] = parting.parted(std::mem::take(values).into_chunks());
    other
}

fn put_in<T: Value>(own: Chunked<T>, other: Chunked<T>, parting: &Parting) -> Chunked<T> {
    parting.joined([own, other].map(Chunked::into_chunks))
}

impl Aside {
    /// `table` is the one that these rows were taken out of.
    pub fn put_back(self, table: Table) -> Table {
        joined([table, self.rest], &self.kept)
    }

    /// The same for a table [without columns](Table::without_columns).
    pub fn with_times(&self, table: Table) -> Table {
        joined([table, self.rest.without_columns()], &self.kept)
    }

    /// Makes the table hold the `wanted` of its own rows and of these, and sets the others aside.
    /// That moves fewer rows than making it whole first.
    pub fn exchange(self, table: Table, wanted: [RowSet; 2]) -> (Table, Self) {
        let kept = row_set(Parting::of(&self.kept).joined(wanted.each_ref().map(chunks)));
        let were_kept = Parting::of(&kept).parted(chunks(&self.kept)).map(row_set);
        let ([staying, leaving], [returning, left]) =
            (parted(table, &wanted[0]), parted(self.rest, &wanted[1]));
        let rest = joined([leaving, left], &were_kept[1]);
        (joined([staying, returning], &were_kept[0]), Self { rest, kept })
    }
}

fn chunks(rows: &RowSet) -> impl Iterator<Item = Vec<u8>> {
    cast_slice(&rows.0).chunks(CHUNK).map(<[u8]>::to_vec)
}

fn row_set(flags: Chunked<u8>) -> RowSet {
    RowSet::of_flags(flags.to_vec())
}

/// The table with `rows`, and one with the others.
fn parted(mut table: Table, rows: &RowSet) -> [Table; 2] {
    let (mut rest, parting) = (table.take(&[]), Parting::of(rows));
    let sizes = parting.rows();
    if sizes[1] == 0 {
        return [table, rest];
    }
    let parted = |mut column: Column| {
        let other = match &mut column.values {
            Values::Numbers(numbers) => Values::Numbers(take_out(numbers, &parting)),
            Values::Text(Text { codes, dictionary }) => {
                let other;
                [*codes, other] = std::mem::take(codes).parted(&parting);
                Values::Text(Text { codes: other, dictionary: dictionary.clone() })
            }
        };
        (column.with(other), column)
    };
    rest.times = table.times.as_mut().map(|times| take_out(times, &parting));
    rest.weights = table.weights.as_mut().map(|weights| take_out(weights, &parting));
    (rest.columns, table.columns) = parallel::map(table.columns, parted).into_iter().unzip();
    [table.rows, rest.rows] = sizes;
    [table, rest]
}

/// The table in which the first one has the places of `rows`.
fn joined([table, rest]: [Table; 2], rows: &RowSet) -> Table {
    if rest.rows == 0 {
        return table;
    }
    let parting = &Parting::of(rows);
    let joined = |(mut column, other): (Column, Column)| {
        match (&mut column.values, other.values) {
            (Values::Numbers(own), Values::Numbers(other)) => {
                *own = put_in(std::mem::take(own), other, parting)
            }
            (Values::Text(own), Values::Text(other)) => {
                own.codes = Codes::joined([std::mem::take(&mut own.codes), other.codes], parting)
            }
            _ => unreachable!("both parts of a column hold one type"),
        }
        column
    };
    Table {
        rows: table.rows + rest.rows,
        times: table.times.zip(rest.times).map(|(own, other)| put_in(own, other, parting)),
        weights: table.weights.zip(rest.weights).map(|(own, other)| put_in(own, other, parting)),
        columns: parallel::map(table.columns.into_iter().zip(rest.columns), joined),
        ..table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Meaning, Timestamp, Unit};

    fn cells(table: &Table) -> Vec<Vec<f64>> {
        let of_column = |column: &Column| match &column.values {
            Values::Numbers(numbers) => numbers.iter().collect(),
            Values::Text(Text { codes, .. }) => {
                (0..codes.len()).map(|row| codes.get(row).into()).collect()
            }
        };
        let times =
            table.times.iter().map(|times| times.iter().map(|time| time.0 as f64).collect());
        let weights = table.weights.iter().map(|weights| weights.iter().collect());
        let others = times.chain(weights).chain([vec![table.rows as f64]]);
        table.columns.iter().map(of_column).chain(others).collect()
    }

    #[test]
    fn a_table_parts_into_its_rows_and_is_whole_again() {
        for rows in [0, 21, CHUNK, 2 * CHUNK + 37] {
            let text = |values: usize| {
                let texts = (0..rows).map(|row| (row * 2 / 3 % values).to_string());
                Column::dimension(values.to_string(), Meaning::Other, texts.collect())
            };
            let numbers = || (0..rows).map(|row| row as f64).collect();
            let measure = Column::measure("x", Unit::Plain, numbers());
            let table = Table {
                rows,
                times: Some((0..rows as i64).map(Timestamp).collect()),
                columns: vec![text(7), text(300), text(usize::MAX), measure],
                weights: Some(numbers()),
                ..Table::default()
            };
            let tests: [fn(usize) -> bool; 5] =
                [|_| true, |_| false, |row| row % 23 > 0, |row| row * row % 7 == 2, |row| row > 9];
            for passes in tests {
                let [kept, others] = [true, false]
                    .map(|wanted| RowSet((0..rows).map(|row| passes(row) == wanted).collect()));
                let (part, aside) = table.clone().set_aside_all_but(kept.clone());
                assert!(cells(&part) == cells(&table.take(&kept.list())));
                assert!(cells(&aside.rest) == cells(&table.take(&others.list())));
                let times = aside.with_times(part.without_columns());
                assert!(cells(&times) == cells(&table.without_columns()));
                let next = |table: &Table| {
                    RowSet(
                        table
                            .weights
                            .iter()
                            .flat_map(Chunked::iter)
                            .map(|row| row % 5.0 > 0.0)
                            .collect(),
                    )
                };
                let wanted = [next(&part), next(&aside.rest)];
                let (part, aside) = aside.exchange(part, wanted);
                assert!(cells(&part) == cells(&table.take(&next(&table).list())));
                assert!(cells(&aside.put_back(part)) == cells(&table));
            }
        }
    }
}
