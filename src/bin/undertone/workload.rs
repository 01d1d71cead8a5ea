//! The commands about rows.

use crate::input::Input;
use crate::output::{analysing, wrong_call};
use std::process::ExitCode;
use undertone::analysis::contrast::CompareOptions;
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
    /// Compare after with before: two files, or one that is cut at a time
    #[command(
        after_help = "Examples:\n  undertone compare before.jtl after.jtl --fail-on-regression\n  undertone compare access.log --at '2026-03-02 14:00'"
    )]
    Compare(Comparison),
}

/// The exit status for a regression; 1 is for unusable input and 2 for a wrong call.
const REGRESSION: u8 = 3;

#[derive(clap::Args)]
pub struct Comparison {
    #[command(flatten)]
    input: Input,
    /// Compare the rows from this time on with those before it
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Exit with status 3 if something got slower or fails more
    #[arg(long)]
    fail_on_regression: bool,
    #[command(flatten)]
    options: CompareOptions,
}

impl Comparison {
    fn run(self) -> anyhow::Result<ExitCode> {
        let Self { input, at, fail_on_regression, options } = self;
        let (result, receipts) = match (at, &input.files[..]) {
            (Some(time), _) => {
                let engine = input.engine()?;
                let time = engine.typed_time(&time).unwrap_or_else(|error| wrong_call(&error.0));
                (analysing(|| engine.compare_at(time, &options))?, engine.receipts().to_vec())
            }
            (None, [before, after]) => {
                let [before, after] = [before, after]
                    .map(|file| Input { files: vec![file.clone()], ..input.clone() }.engine());
                let (before, after) = (before?, after?);
                (
                    analysing(|| before.compare_with(&after, &options))?,
                    [before.receipts(), after.receipts()].concat(),
                )
            }
            (None, _) => {
                wrong_call("give two files or folders, BEFORE and AFTER, or else --at TIME")
            }
        };
        let printed = input.print(&receipts, &result, || text::comparison(&result))?;
        Ok(if fail_on_regression && result.regression {
            ExitCode::from(REGRESSION)
        } else {
            printed
        })
    }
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
            Self::Compare(comparison) => comparison.run(),
            Self::Modes(Question { input, options }) => {
                let engine = input.engine()?;
                let modes = analysing(|| engine.modes(&options))?;
                input.print(engine.receipts(), &modes, || text::modes(&modes))
            }
            Self::Subsets(Question { input, options }) => {
                let engine = input.engine()?;
                let subsets = analysing(|| engine.subsets(&options))?;
                input.print(engine.receipts(), &subsets, || text::subsets(&subsets))
            }
        }
    }
}
