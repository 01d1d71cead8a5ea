//! The commands about rows.

use crate::input::Input;
use crate::logs;
use crate::output::{analysing, wrong_call};
use serde::Serialize;
use std::path::PathBuf;
use std::process::ExitCode;
use undertone::analysis::contrast::CompareOptions;
use undertone::analysis::workload::WorkloadOptions;
use undertone::engine::{Answer, Engine};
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
        let (measure, mut results) = (options.measure.as_deref(), Vec::new());
        let receipts = match (at, &input.files[..]) {
            (Some(time), _) => {
                let engine = input.engine()?;
                let time = engine.typed_time(&time).unwrap_or_else(|error| wrong_call(&error.0));
                let receipts = engine.receipts().to_vec();
                for (log, engine) in logs::apart(engine, measure) {
                    results.push((log, analysing(|| engine.compare_at(time, &options))));
                }
                receipts
            }
            (None, [before, after]) => {
                let side =
                    |file: &PathBuf| Input { files: vec![file.clone()], ..input.clone() }.engine();
                let (before, after) = (side(before)?, side(after)?);
                let receipts = [before.receipts(), after.receipts()].concat();
                for (log, before, after) in logs::paired(before, after, measure) {
                    results.push((log, analysing(|| before.compare_with(&after, &options))));
                }
                receipts
            }
            (None, _) => {
                wrong_call("give two files or folders, BEFORE and AFTER, or else --at TIME")
            }
        };
        let mut results = logs::answered(results)?;
        results.sort_by_key(|one| !one.result.regression);
        let printed = logs::print(&input, &receipts, &results, text::comparison)?;
        let fails = fail_on_regression && results.iter().any(|one| one.result.regression);
        Ok(if fails { ExitCode::from(REGRESSION) } else { printed })
    }
}

#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    options: WorkloadOptions,
}

impl Question {
    fn run<T: Serialize>(
        self,
        ask: fn(&Engine, &WorkloadOptions) -> Answer<T>,
        say: fn(&T) -> String,
    ) -> anyhow::Result<ExitCode> {
        let Self { input, options } = self;
        let engine = input.engine()?;
        let receipts = engine.receipts().to_vec();
        let each = logs::apart(engine, options.measure.as_deref()).into_iter();
        let results = each.map(|(log, engine)| (log, analysing(|| ask(&engine, &options))));
        logs::print(&input, &receipts, &logs::answered(results.collect())?, say)
    }
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Compare(comparison) => comparison.run(),
            Self::Modes(question) => question.run(Engine::modes, text::modes),
            Self::Subsets(question) => question.run(Engine::subsets, text::subsets),
        }
    }
}
