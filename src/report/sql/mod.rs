//! One query that reduces a table in a database to a summary that the reader takes like any file.

mod dialect;

pub use dialect::Dialect;

use crate::ingest::{ColumnReceipt, ColumnType, Receipt, TableKind, marks_failure};
use crate::table::{Meaning, Role, Table};

pub const SUMMARY_ROWS: u32 = 300_000;
/// A wide table of metrics gets fewer rows, so that its summary has no more values than this many columns give.
const USUAL_WIDTH: usize = 10;

/// Outcomes that the whole table may hold, although the sample does not.
const USUAL_OUTCOMES: [&str; 7] = ["false", "0", "true", "1", "error", "failed", "timeout"];

/// Some rows of the table, as they were read.
pub struct Sample<'a> {
    pub receipt: &'a Receipt,
    pub rows: Option<&'a Table>,
    /// The series that were found to be counters.
    pub counters: Vec<&'a str>,
}

/// The query for a table named `table_name` (`schema.table` works) that is shaped like the sample.
pub fn summary_query(
    dialect: Dialect,
    table_name: &str,
    sample: &Sample,
    most_rows: u32,
) -> Result<String, String> {
    let source = table_name.split('.').map(|part| dialect.name(part)).collect::<Vec<_>>().join(".");
    let Sample { receipt, rows, counters } = sample;
    let query = Query { dialect, source, receipt, most_rows };
    match rows.filter(|_| receipt.kind == TableKind::Requests) {
        Some(table) => Ok(query.sample(table)),
        None => query.buckets(counters).ok_or_else(|| "a summary of metrics needs a time column and a numeric one; name the first with --time-column".into()),
    }
}

struct Query<'a> {
    dialect: Dialect,
    source: String,
    receipt: &'a Receipt,
    most_rows: u32,
}

impl Query<'_> {
    fn quoted(&self, column: &ColumnReceipt) -> String {
        self.dialect.name(column.original_name.as_ref().unwrap_or(&column.name))
    }

    fn those(&self, wanted: impl Fn(&ColumnReceipt) -> bool) -> Vec<&ColumnReceipt> {
        self.receipt.columns.iter().filter(|column| wanted(column)).collect()
    }

    /// The database's column behind one of the table's, which may be derived.
    fn behind(&self, table: &Table, name: &str) -> Option<String> {
        let name = table.column(name)?.derived_from.as_deref().unwrap_or(name);
        self.receipt
            .columns
            .iter()
            .find(|column| column.name == name)
            .map(|column| self.quoted(column))
    }

    /// 1 for a row that failed, by any column that tells, and else 0.
    fn failed(&self, table: &Table) -> String {
        let is_of_errors = |column: &ColumnReceipt| marks_failure(&column.name, "any message");
        let tells = |column: &ColumnReceipt| {
            is_of_errors(column)
                || table.column(&column.name).is_some_and(|own| own.meaning == Meaning::Outcome)
        };
        let test = |column: &ColumnReceipt| {
            let value = format!("lower({})", self.dialect.text(&self.quoted(column)));
            if is_of_errors(column) {
                return format!("{value} NOT IN ('', '0', 'false', 'no', 'none', 'ok') OR ");
            }
            let seen =
                table.failure.iter().flat_map(|failure| failure.test.texts()).map(String::as_str);
            let failing =
                seen.chain(USUAL_OUTCOMES).filter(|text| marks_failure(&column.name, text));
            let listed: String = failing
                .map(|text| format!(" OR {value} = {}", self.dialect.literal(&text.to_lowercase())))
                .collect();
            format!("{value} LIKE '5__'{listed} OR ")
        };
        let tests: String = self.those(tells).into_iter().map(test).collect();
        format!("CASE WHEN {tests}false THEN 1 ELSE 0 END")
    }

    /// Keeps each row with a known chance, and weights it by one over that (Horvitz and Thompson 1952).
    /// Half of the budget goes evenly to rows, a quarter evenly to strata, and a quarter by duration.
    fn sample(&self, table: &Table) -> String {
        let Self { dialect, source, most_rows, .. } = self;
        let kinds = table.columns.iter().filter(|column| column.meaning == Meaning::Kind);
        let kinds: Vec<String> =
            kinds.filter_map(|column| self.behind(table, &column.name)).collect();
        let kind = kinds.first().map_or("0".into(), |kind| dialect.stratum(&dialect.text(kind)));
        let stratum = format!("2 * ({kind})\n      + {}", self.failed(table));
        let duration = table.duration.as_ref().and_then(|name| self.behind(table, name));
        let time = duration.map_or("1".into(), |duration| {
            let number = dialect.duration(&duration);
            format!("CASE WHEN {number} BETWEEN 0 AND 1e300 THEN {number} ELSE 0 END")
        });
        // A column that is itself ignored, such as a URL of too many values, may still have useful parts,
        // an end time may give the duration, and a column that is empty in the sample may not stay so.
        let derives = |name: &String| {
            table.columns.iter().any(|column| {
                column.role != Role::Ignored && column.derived_from.as_ref() == Some(name)
            })
        };
        let kept = self.receipt.columns.iter().filter(|column| {
            column.role != Role::Ignored
                || column.holds == ColumnType::Time
                || column.awaits_values()
                || derives(&column.name)
        });
        let columns = kept.map(|column| self.quoted(column)).collect::<Vec<_>>().join(", ");
        let random = dialect.random();
        format!(
            "WITH undertone_rows AS (
  SELECT {columns},
    {stratum} AS undertone_stratum,
    {time} AS undertone_time,
    {random} AS undertone_draw
  FROM {source}
), undertone_strata AS (
  SELECT undertone_stratum AS undertone_key, count(*) AS undertone_size, sum(undertone_time) AS undertone_spent
  FROM undertone_rows GROUP BY undertone_stratum
), undertone_rates AS (
  SELECT undertone_key,
    {most_rows} * (0.5e0 / sum(undertone_size) OVER () + 0.25e0 / count(*) OVER () / undertone_size) AS undertone_by_row,
    {most_rows} * 0.25e0 / greatest(sum(undertone_spent) OVER (), 1e-300) AS undertone_by_time
  FROM undertone_strata
)
SELECT {columns}, round(1 / least(1, undertone_by_row + undertone_by_time * undertone_time), 4) AS undertone_weight
FROM undertone_rows JOIN undertone_rates ON undertone_stratum = undertone_key
WHERE undertone_draw < undertone_by_row + undertone_by_time * undertone_time"
        )
    }

    /// Averages each series over equal stretches of time. Each stretch keeps its first time as the table
    /// writes it, so that no zone comes in between, and a counter keeps its value at that time.
    fn buckets(&self, counters: &[&str]) -> Option<String> {
        let Self { dialect, source, .. } = self;
        let quoted = |columns: Vec<&ColumnReceipt>| {
            columns.into_iter().map(|column| self.quoted(column)).collect::<Vec<_>>()
        };
        let times = quoted(self.those(|column| column.role == Role::Time));
        // A sample of one host says nothing of the others.
        let keys = quoted(self.those(|column| {
            column.role == Role::Dimension
                || column.reason.as_deref() == Some(ColumnReceipt::ONE_VALUE)
        }));
        let measures = self.those(|column| column.role == Role::Measure || column.awaits_values());
        let first_time = times.first().filter(|_| !measures.is_empty())?;
        let most_rows =
            (self.most_rows as usize * USUAL_WIDTH / measures.len().max(USUAL_WIDTH)).max(1);

        // The inner names are our own: ClickHouse would take `avg(cpu) AS cpu` for an average of itself.
        let (mut inner, mut outer) = (Vec::new(), Vec::new());
        for time in &times {
            let name = format!("undertone_{}", inner.len());
            inner.push(format!("{time} AS {name}"));
            outer.push(format!("{} AS {time}", dialect.earliest(&name, "undertone_time")));
        }
        outer.extend(keys.iter().cloned());
        for column in &measures {
            let (name, own) = (format!("undertone_{}", inner.len()), self.quoted(column));
            let is_counter =
                counters.iter().any(|series| measures.len() == 1 || series.ends_with(&column.name));
            inner.push(format!("{} AS {name}", dialect.number(&own)));
            let value = if is_counter {
                dialect.earliest(&name, "undertone_time")
            } else {
                format!("avg({name})")
            };
            outer.push(format!("{value} AS {own}"));
        }
        let key_texts: String =
            keys.iter().map(|key| format!(", {}, '|'", dialect.text(key))).collect();
        let keys: String = keys.iter().map(|key| format!(", {key}")).collect();
        // A date and a clock in two columns make one time.
        let parts: Vec<String> = times.iter().map(|part| dialect.text(part)).collect();
        let whole = if times.len() == 1 {
            first_time.clone()
        } else {
            format!("concat({})", parts.join(", ' ', "))
        };
        let (epoch, inner, outer) = (dialect.epoch(&whole), inner.join(", "), outer.join(", "));
        let check = dialect.fails_if(
            "count(*) > 0 AND count(undertone_time) = 0",
            "no time could be read: query a view that casts the times to TIMESTAMP",
        );
        Some(format!(
            "WITH undertone_rows AS (
  SELECT {epoch} AS undertone_time{keys}, {inner}
  FROM {source}
), undertone_steps AS (
  SELECT min(undertone_time) AS undertone_start, {check} AS undertone_check,
    greatest(1, ceil((max(undertone_time) - min(undertone_time)) * count(DISTINCT concat('', ''{key_texts})) / {most_rows})) AS undertone_step
  FROM undertone_rows
)
SELECT {outer}
FROM undertone_rows CROSS JOIN undertone_steps
WHERE undertone_time IS NOT NULL OR undertone_check = 1
GROUP BY floor((undertone_time - undertone_start) / undertone_step){keys}
ORDER BY min(undertone_time)"
        ))
    }
}
