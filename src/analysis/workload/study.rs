//! What modes and subsets both start from, so that it is worked out once for the two.

use super::kinds::kind_columns;
use super::measure::Measure;
use super::voice::Voice;
use super::{PaperOptions, WorkloadError, WorkloadMethod, WorkloadOptions};
use crate::table::{Clock, Column, Table};

pub struct Study<'a> {
    pub table: &'a Table,
    /// `None` for a log with no duration.
    pub measure: Option<Measure<'a>>,
    /// The columns that say which rows are alike.
    pub kinds: Vec<&'a Column>,
    pub method: WorkloadMethod,
    pub paper: &'a PaperOptions,
    clock: &'a Clock,
}

impl<'a> Study<'a> {
    /// `table` is the one that [`super::measured_table`] gives for these options.
    pub fn new(
        table: &'a Table,
        options: &'a WorkloadOptions,
        clock: &'a Clock,
    ) -> Result<Self, WorkloadError> {
        let paper = options.paper.checked()?;
        let measure =
            Measure::choose(table, options.measure.as_deref().filter(|_| options.per.is_none()))?;
        let kinds = kind_columns(table, measure.as_ref(), &options.kind_columns)?;
        Ok(Self { table, measure, kinds, method: options.method, paper, clock })
    }

    pub fn voice(&self) -> Voice<'_> {
        let measure = self.measure.as_ref().map(|measure| measure.column);
        Voice {
            table: self.table,
            measure,
            kinds: &self.kinds,
            clock: self.clock,
            other_side: None,
        }
    }
}
