//! The command line: the page's engine, with files for input and text or JSON for output.

mod input;
mod output;
mod series;
mod workload;

use clap::{Parser, Subcommand};
use input::Input;
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about)]
struct Call {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show how each file is read: format, rows, columns and skipped lines
    Read(Input),
    #[command(flatten)]
    Series(series::Command),
    #[command(flatten)]
    Workload(workload::Command),
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Read(input) => {
            let tables: Vec<_> =
                input.datasets()?.into_iter().map(|dataset| dataset.receipt).collect();
            let text = || format!("{tables:#?}");
            input.print(&tables, &serde_json::json!({ "tables": tables }), text)
        }
        Command::Series(command) => command.run(),
        Command::Workload(command) => command.run(),
    }
}

fn main() -> ExitCode {
    run(Call::parse().command).unwrap_or_else(|error| {
        output::warn(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
