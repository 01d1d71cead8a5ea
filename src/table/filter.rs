//! The part of the data that the operator wants to look at.

use super::{Column, Condition, RowSet, Table, Test, Timestamp};
use serde::{Deserialize, Serialize};

/// What to look at, and on which clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Scope {
    pub filter: Filter,
    /// The zone that times are shown in; UTC without one.
    pub zone: Option<String>,
    /// Hours to add to the metrics' times, where their clock is not the logs'.
    pub shift_hours: i32,
}

impl Scope {
    pub fn zone_name(&self) -> &str {
        self.zone.as_deref().unwrap_or("UTC")
    }

    pub fn is_filtered(&self) -> bool {
        self.filter != Filter::default()
    }

    /// Whether it has the other's clocks, and a filter that only adds to the other's.
    pub fn is_within(&self, other: &Self) -> bool {
        let (own, wider) = (&self.filter, &other.filter);
        (&self.zone, self.shift_hours) == (&other.zone, other.shift_hours)
            && wider.terms.iter().all(|term| own.terms.contains(term))
            && own.from >= wider.from
            && wider.to.is_none_or(|end| own.to.is_some_and(|own| own <= end))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Filter {
    pub terms: Vec<Term>,
    pub from: Option<Timestamp>,
    /// The first instant that is left out.
    pub to: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Term {
    pub condition: Condition,
    pub exclude: bool,
    /// Whether a value need only contain the condition's text, in any letter case.
    #[serde(default)]
    pub partial: bool,
}

impl Term {
    fn matching(&self, table: &Table) -> RowSet {
        let Condition { column, test } = &self.condition;
        let Some(text) = table.column(column).and_then(Column::text).filter(|_| self.partial)
        else {
            return table.matching(std::slice::from_ref(&self.condition));
        };
        let parts: Vec<String> = test.texts().iter().map(|part| part.to_lowercase()).collect();
        let contains = |value: &&str| parts.iter().any(|part| value.to_lowercase().contains(part));
        let test = Test::OneOf(text.dictionary.iter().filter(contains).map(String::from).collect());
        table.matching(&[Condition { column: column.clone(), test }])
    }
}

impl Filter {
    /// The rows that pass, or `None` where the filter does not touch this table.
    /// A term on a column that the table lacks is meant for another file.
    pub fn rows(&self, table: &Table) -> Option<RowSet> {
        let terms: Vec<&Term> = self
            .terms
            .iter()
            .filter(|term| table.column(&term.condition.column).is_some())
            .collect();
        let range = table.rows_between(self.from, self.to);
        if terms.is_empty() && range.len() == table.rows {
            return None;
        }
        let mut rows = RowSet(vec![true; table.rows]);
        for term in terms {
            let matching = term.matching(table);
            if term.exclude { rows.remove(&matching) } else { rows.keep(&matching) }
        }
        rows.keep_only(range);
        Some(rows)
    }
}
