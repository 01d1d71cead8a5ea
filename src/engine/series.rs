//! Questions about series.

use super::{Answer, Engine, Unanswerable};
use crate::analysis::acf::{self, Acf, AcfOptions};
use crate::analysis::correlation::{CorrelateOptions, Correlations};
use crate::analysis::forecast::{self, Forecast, ForecastOptions};
use crate::analysis::incidents::{self, IncidentOptions, Incidents};
use crate::table::Grid;

impl Engine {
    pub fn correlate(&self, options: &CorrelateOptions) -> Answer<Correlations> {
        let panel = self.selection.panel(options.series.as_deref())?;
        let grid = &*panel.grid;
        let only = options.series.as_deref().and_then(|name| grid.position(name));
        Ok(panel.overview(self.clock()).correlations(grid, only, options, self.clock()))
    }

    pub fn incidents(&self, options: &IncidentOptions) -> Answer<Incidents> {
        Ok(incidents::incidents(self.grid(None)?, options, self.clock()))
    }

    pub fn acf(&self, series: Option<&str>, options: &AcfOptions) -> Answer<Acf> {
        let (grid, position) = self.one_series(series)?;
        Ok(acf::acf(grid, position, options))
    }

    pub fn forecast(&self, series: Option<&str>, options: &ForecastOptions) -> Answer<Forecast> {
        let (grid, position) = self.one_series(series)?;
        Ok(forecast::forecast(grid, position, options))
    }

    /// The series of that name, or else the most telling one.
    fn one_series(&self, name: Option<&str>) -> Answer<(&Grid, usize)> {
        let panel = self.selection.panel(name)?;
        let grid = &*panel.grid;
        let position = match name {
            Some(name) => grid.position(name),
            None => panel.overview(self.clock()).telling_series(grid),
        };
        Ok((grid, position.ok_or_else(|| Unanswerable("there is no series to analyse".into()))?))
    }
}
