//! One query that reduces a table in a database to a summary that the reader takes like any file.

use crate::ingest::{ColumnReceipt, ColumnType, Receipt, TableKind};
use crate::table::{Meaning, Role, Table};
use serde::{Deserialize, Serialize};

pub const SUMMARY_ROWS: u32 = 300_000;
/// Kinds of request are hashed into this many strata, so that even raw URLs give a small join.
const STRATA: u32 = 4096;
/// A wide table of metrics gets fewer rows, so that its summary has no more values than this many columns give.
const USUAL_WIDTH: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Duckdb,
    Spark,
    Clickhouse,
}

impl Dialect {
    fn name(self, name: &str) -> String {
        match self {
            Self::Duckdb => format!("\"{}\"", name.replace('"', "\"\"")),
            Self::Spark => format!("`{}`", name.replace('`', "``")),
            Self::Clickhouse => format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`")),
        }
    }

    fn literal(self, text: &str) -> String {
        match self {
            Self::Duckdb => format!("'{}'", text.replace('\'', "''")),
            Self::Spark | Self::Clickhouse => {
                format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
            }
        }
    }

    fn text(self, value: &str) -> String {
        match self {
            Self::Duckdb => format!("coalesce(CAST({value} AS VARCHAR), '')"),
            Self::Spark => format!("coalesce(CAST({value} AS STRING), '')"),
            Self::Clickhouse => format!("coalesce(toString({value}), '')"),
        }
    }

    fn number(self, value: &str) -> String {
        match self {
            Self::Duckdb | Self::Spark => format!("TRY_CAST({value} AS DOUBLE)"),
            Self::Clickhouse => format!("toFloat64OrNull(toString({value}))"),
        }
    }

    /// A time as a number: as it is where the table has it so, or else as seconds since 1970.
    fn epoch(self, value: &str) -> String {
        let seconds = match self {
            Self::Duckdb => format!("epoch(TRY_CAST({value} AS TIMESTAMPTZ))"),
            Self::Spark => format!("unix_micros(TRY_CAST({value} AS TIMESTAMP)) / 1e6"),
            Self::Clickhouse => {
                format!("toFloat64(parseDateTime64BestEffortOrNull(toString({value}), 3))")
            }
        };
        format!("coalesce({}, {seconds})", self.number(&self.text(value)))
    }

    /// A small number for each kind, with ids and query strings folded away.
    fn stratum(self, kind: &str) -> String {
        let folded = "'[?].*|[0-9]+', ''";
        match self {
            Self::Duckdb => {
                format!("CAST(hash(regexp_replace({kind}, {folded}, 'g')) % {STRATA} AS INTEGER)")
            }
            Self::Spark => format!("pmod(xxhash64(regexp_replace({kind}, {folded})), {STRATA})"),
            Self::Clickhouse => {
                format!("cityHash64(replaceRegexpAll({kind}, {folded})) % {STRATA}")
            }
        }
    }

    fn random(self) -> &'static str {
        match self {
            Self::Duckdb => "random()",
            Self::Spark => "rand()",
            Self::Clickhouse => "randCanonical()",
        }
    }
}

/// The query for a table named `table_name` (`schema.table` works) that is shaped like the sample.
pub fn summary_query(
    dialect: Dialect,
    table_name: &str,
    receipt: &Receipt,
    rows: Option<&Table>,
    most_rows: u32,
) -> Result<String, String> {
    let source = table_name.split('.').map(|part| dialect.name(part)).collect::<Vec<_>>().join(".");
    let query = Query { dialect, source, receipt, most_rows };
    match rows.filter(|_| receipt.kind == TableKind::Requests) {
        Some(table) => Ok(query.sample(table)),
        None => query.buckets().ok_or_else(|| "a summary of metrics needs a time column and a numeric one; name the first with --time-column".into()),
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

    fn with_role(&self, role: Role) -> Vec<String> {
        self.receipt
            .columns
            .iter()
            .filter(|column| column.role == role)
            .map(|column| self.quoted(column))
            .collect()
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

    fn failed(&self, table: &Table) -> Option<String> {
        let failure = table.failure.as_ref()?;
        let value = self.dialect.text(&self.behind(table, &failure.column)?);
        // The sample may not show every code that the whole table has.
        let seen = failure.test.texts().iter().map(|text| {
            format!(" OR lower({value}) = {}", self.dialect.literal(&text.to_lowercase()))
        });
        Some(format!("CASE WHEN {value} LIKE '5__'{} THEN 1 ELSE 0 END", seen.collect::<String>()))
    }

    /// Keeps each row with a known chance, and weights it by one over that (Horvitz and Thompson 1952).
    /// Half of the budget goes evenly to rows, a quarter evenly to strata, and a quarter by duration.
    fn sample(&self, table: &Table) -> String {
        let Self { dialect, source, most_rows, .. } = self;
        let kinds = table.columns.iter().filter(|column| column.meaning == Meaning::Kind);
        let kinds: Vec<String> =
            kinds.filter_map(|column| self.behind(table, &column.name)).collect();
        let kind = kinds.first().map_or("0".into(), |kind| dialect.stratum(&dialect.text(kind)));
        let stratum = format!("2 * ({kind})\n      + {}", self.failed(table).unwrap_or("0".into()));
        let duration = table.duration.as_ref().and_then(|name| self.behind(table, name));
        let time = duration.map_or("1".into(), |duration| {
            let number = dialect.number(&duration);
            format!("CASE WHEN {number} BETWEEN 0 AND 1e300 THEN {number} ELSE 0 END")
        });
        // A column that is itself ignored, such as a URL of too many values, may still have useful parts,
        // and an end time may give the duration.
        let derives = |name: &String| {
            table.columns.iter().any(|column| {
                column.role != Role::Ignored && column.derived_from.as_ref() == Some(name)
            })
        };
        let kept = self.receipt.columns.iter().filter(|column| {
            column.role != Role::Ignored
                || column.holds == ColumnType::Time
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

    /// Averages each series over equal stretches of time.
    fn buckets(&self) -> Option<String> {
        let Self { dialect, source, .. } = self;
        let (times, keys, measures) = (
            self.with_role(Role::Time),
            self.with_role(Role::Dimension),
            self.with_role(Role::Measure),
        );
        let time = times.first().filter(|_| !measures.is_empty())?;
        let most_rows =
            (self.most_rows as usize * USUAL_WIDTH / measures.len().max(USUAL_WIDTH)).max(1);
        let after =
            |items: Vec<String>| items.iter().map(|item| format!(", {item}")).collect::<String>();
        // The inner names are our own: ClickHouse would take `avg(cpu) AS cpu` for an average of itself.
        let numbered = || {
            measures.iter().enumerate().map(|(index, name)| (name, format!("undertone_{index}")))
        };
        let values = after(
            numbered()
                .map(|(name, inner)| format!("{} AS {inner}", dialect.number(name)))
                .collect(),
        );
        let means =
            after(numbered().map(|(name, inner)| format!("avg({inner}) AS {name}")).collect());
        let key_texts =
            after(keys.iter().map(|key| format!("{}, '|'", dialect.text(key))).collect());
        // A date and a clock in two columns make one time.
        let parts: Vec<String> = times.iter().map(|part| dialect.text(part)).collect();
        let whole = if times.len() == 1 {
            time.clone()
        } else {
            format!("concat({})", parts.join(", ' ', "))
        };
        let (keys, epoch) = (after(keys), dialect.epoch(&whole));
        Some(format!(
            "WITH undertone_rows AS (
  SELECT {epoch} AS undertone_time{keys}{values}
  FROM {source}
), undertone_steps AS (
  SELECT min(undertone_time) AS undertone_start,
    greatest(1, ceil((max(undertone_time) - min(undertone_time)) * count(DISTINCT concat('', ''{key_texts})) / {most_rows})) AS undertone_step
  FROM undertone_rows
)
SELECT CAST(floor(min(undertone_time)) AS BIGINT) AS {time}{keys}{means}
FROM undertone_rows CROSS JOIN undertone_steps
WHERE undertone_time IS NOT NULL
GROUP BY floor((undertone_time - undertone_start) / undertone_step){keys}
ORDER BY 1"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_cannot_leave_their_quotes() {
        let dialects = [Dialect::Duckdb, Dialect::Spark, Dialect::Clickhouse];
        assert_eq!(
            dialects.map(|dialect| dialect.name(r#"a"b`c\"#)),
            [r#""a""b`c\""#, r#"`a"b``c\`"#, r#"`a"b\`c\\`"#]
        );
        assert_eq!(
            dialects.map(|dialect| dialect.literal(r"it's\")),
            [r"'it''s\'", r"'it\'s\\'", r"'it\'s\\'"]
        );
    }
}
