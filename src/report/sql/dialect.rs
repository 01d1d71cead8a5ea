//! What the engines spell differently.

use serde::{Deserialize, Serialize};

/// Kinds of request are hashed into this many strata, so that even raw URLs give a small join.
const STRATA: u32 = 4096;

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
    pub(super) fn name(self, name: &str) -> String {
        match self {
            Self::Duckdb => format!("\"{}\"", name.replace('"', "\"\"")),
            Self::Spark => format!("`{}`", name.replace('`', "``")),
            Self::Clickhouse => format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`")),
        }
    }

    pub(super) fn literal(self, text: &str) -> String {
        match self {
            Self::Duckdb => format!("'{}'", text.replace('\'', "''")),
            Self::Spark | Self::Clickhouse => {
                format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
            }
        }
    }

    pub(super) fn text(self, value: &str) -> String {
        match self {
            Self::Duckdb => format!("coalesce(CAST({value} AS VARCHAR), '')"),
            Self::Spark => format!("coalesce(CAST({value} AS STRING), '')"),
            Self::Clickhouse => format!("coalesce(toString({value}), '')"),
        }
    }

    pub(super) fn number(self, value: &str) -> String {
        match self {
            Self::Duckdb | Self::Spark => format!("TRY_CAST({value} AS DOUBLE)"),
            Self::Clickhouse => format!("toFloat64OrNull(toString({value}))"),
        }
    }

    /// A duration in any one unit; DuckDB's may be an interval.
    pub(super) fn duration(self, value: &str) -> String {
        match self {
            Self::Duckdb => format!(
                "coalesce({}, epoch(TRY_CAST({} AS INTERVAL)))",
                self.number(value),
                self.text(value)
            ),
            Self::Spark | Self::Clickhouse => self.number(value),
        }
    }

    /// A group's value in the row with the lowest `time`.
    pub(super) fn earliest(self, value: &str, time: &str) -> String {
        match self {
            Self::Duckdb | Self::Spark => format!("min_by({value}, {time})"),
            Self::Clickhouse => format!("argMin({value}, {time})"),
        }
    }

    /// Ends the query with the message where the condition holds, and is 0 otherwise.
    pub(super) fn fails_if(self, condition: &str, message: &str) -> String {
        let message = self.literal(message);
        match self {
            Self::Duckdb => format!("CASE WHEN {condition} THEN error({message}) ELSE 0 END"),
            Self::Spark => format!("CASE WHEN {condition} THEN raise_error({message}) ELSE 0 END"),
            Self::Clickhouse => format!("throwIf({condition}, {message})"),
        }
    }

    /// A time as a number: as it is where the table has it so, or else as seconds since 1970.
    pub(super) fn epoch(self, value: &str) -> String {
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
    pub(super) fn stratum(self, kind: &str) -> String {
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

    pub(super) fn random(self) -> &'static str {
        match self {
            Self::Duckdb => "random()",
            Self::Spark => "rand()",
            Self::Clickhouse => "randCanonical()",
        }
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
