//! Questions about rows.

use super::{Answer, Engine, Unanswerable};
use crate::analysis::contrast::{BeforeAfter, CompareOptions, Side, compare};
use crate::analysis::modes::{Modes, modes};
use crate::analysis::subsets::{Subsets, subsets};
use crate::analysis::workload::{WorkloadError, WorkloadOptions};
use crate::table::Timestamp;

impl From<WorkloadError> for Unanswerable {
    fn from(error: WorkloadError) -> Self {
        Self(error.to_string())
    }
}

impl Engine {
    pub fn modes(&self, options: &WorkloadOptions) -> Answer<Modes> {
        Ok(modes(&*self.table(options.measure.as_deref())?, options, self.clock())?)
    }

    /// The rows from a time on, against those before it.
    pub fn compare_at(&self, time: Timestamp, options: &CompareOptions) -> Answer<BeforeAfter> {
        let table = self.table(options.measure.as_deref())?;
        let (before, after) =
            (Side::between(&table, None, Some(time))?, Side::between(&table, Some(time), None)?);
        Ok(compare(&before, &after, options, self.clock())?)
    }

    /// Another engine's rows, against this one's.
    pub fn compare_with(&self, later: &Self, options: &CompareOptions) -> Answer<BeforeAfter> {
        let (before, after) =
            (self.table(options.measure.as_deref())?, later.table(options.measure.as_deref())?);
        let (before, after) =
            (Side::between(&before, None, None)?, Side::between(&after, None, None)?);
        Ok(compare(&before, &after, options, self.clock())?)
    }

    pub fn subsets(&self, options: &WorkloadOptions) -> Answer<Subsets> {
        Ok(subsets(&*self.table(options.measure.as_deref())?, options, self.clock())?)
    }
}
