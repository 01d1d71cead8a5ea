//! The commands about series.

use crate::input::Input;
use crate::output::analysing;
use std::process::ExitCode;
use undertone::analysis::acf::AcfOptions;
use undertone::analysis::correlation::CorrelateOptions;
use undertone::analysis::forecast::ForecastOptions;
use undertone::analysis::incidents::IncidentOptions;
use undertone::report::text::series as text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show which series move together, and when that broke
    #[command(
        after_help = "Examples:\n  undertone correlate hosts.csv\n  undertone correlate hosts.csv --series 'cpu %' --index spearman"
    )]
    Correlate {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: CorrelateOptions,
    },
    /// Find short departures of the series from their usual pattern
    #[command(after_help = "Examples:\n  undertone incidents hosts.csv --top 3")]
    Incidents {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: IncidentOptions,
    },
    /// Show a series' autocorrelation and periods, and whether it is predictable
    #[command(after_help = "Examples:\n  undertone acf disk.csv --series 'cpu %' --lags 96")]
    Acf {
        #[command(flatten)]
        one: OneSeries,
        #[command(flatten)]
        options: AcfOptions,
    },
    /// Forecast a series, with a 95% band and the time to a threshold
    #[command(
        after_help = "Examples:\n  undertone forecast disk.csv --series 'disk used %' --threshold 90"
    )]
    Forecast {
        #[command(flatten)]
        one: OneSeries,
        #[command(flatten)]
        options: ForecastOptions,
    },
}

#[derive(clap::Args)]
pub struct OneSeries {
    #[command(flatten)]
    input: Input,
    /// The series [default: the one with the clearest pattern]
    #[arg(long, value_name = "NAME")]
    series: Option<String>,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Correlate { input, options } => {
                let engine = input.engine()?;
                let found = analysing(|| engine.correlate(&options))?;
                input.print(engine.receipts(), &found, || text::correlations(&found, options.top))
            }
            Self::Incidents { input, options } => {
                let engine = input.engine()?;
                let found = analysing(|| engine.incidents(&options))?;
                input.print(engine.receipts(), &found, || text::incidents(&found))
            }
            Self::Acf { one: OneSeries { input, series }, options } => {
                let engine = input.engine()?;
                let found = analysing(|| engine.acf(series.as_deref(), &options))?;
                input.print(engine.receipts(), &found, || text::acf(&found))
            }
            Self::Forecast { one: OneSeries { input, series }, options } => {
                let engine = input.engine()?;
                let found = analysing(|| engine.forecast(series.as_deref(), &options))?;
                let grid = engine.grid(Some(&found.series))?;
                input.print(engine.receipts(), &found, || {
                    text::forecast(&found, grid, engine.clock())
                })
            }
        }
    }
}
