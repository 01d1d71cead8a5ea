//! The commands about rows.

use crate::input::Input;
use std::process::ExitCode;
use undertone::analysis::workload::WorkloadOptions;
use undertone::report::text::workload as text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the kinds of latency, and what describes each
    #[command(
        after_help = "Examples:\n  undertone modes access.log\n  undertone modes access.log --per hour --method paper"
    )]
    Modes(Question),
    /// Find the requests that are slow or fail, and since when
    #[command(
        after_help = "Examples:\n  undertone subsets access.log\n  undertone subsets spans.csv --kind-columns service,operation"
    )]
    Subsets(Question),
}

#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    options: WorkloadOptions,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Modes(Question { input, options }) => {
                let engine = input.engine()?;
                let modes = engine.modes(&options)?;
                input.print(engine.receipts(), &modes, || text::modes(&modes))
            }
            Self::Subsets(Question { input, options }) => {
                let engine = input.engine()?;
                let subsets = engine.subsets(&options)?;
                input.print(engine.receipts(), &subsets, || text::subsets(&subsets))
            }
        }
    }
}
