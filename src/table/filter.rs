//! The part of the data that the operator wants to look at.

use super::{Condition, RowSet, Table, Timestamp};
use serde::{Deserialize, Serialize};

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
            let matching = table.matching(std::slice::from_ref(&term.condition));
            rows.0
                .iter_mut()
                .zip(matching.0)
                .for_each(|(kept, matches)| *kept &= matches != term.exclude);
        }
        rows.keep_only(range);
        Some(rows)
    }
}
