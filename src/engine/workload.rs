//! Questions about rows.

use super::{Answer, Engine, Unanswerable};
use crate::analysis::modes::{Modes, modes};
use crate::analysis::subsets::{Subsets, subsets};
use crate::analysis::workload::{WorkloadError, WorkloadOptions};

impl From<WorkloadError> for Unanswerable {
    fn from(error: WorkloadError) -> Self {
        Self(error.to_string())
    }
}

impl Engine {
    pub fn modes(&self, options: &WorkloadOptions) -> Answer<Modes> {
        Ok(modes(&*self.table(options.measure.as_deref())?, options, self.clock())?)
    }

    pub fn subsets(&self, options: &WorkloadOptions) -> Answer<Subsets> {
        Ok(subsets(&*self.table(options.measure.as_deref())?, options, self.clock())?)
    }
}
