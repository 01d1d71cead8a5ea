//! The command line: the page's engine, with files for input and text or JSON for output.

mod files;
mod input;
mod logs;
mod output;
mod reports;
mod series;
mod workload;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  undertone analyze access.log hosts.csv --report report.html
  undertone subsets access.log.gz --where 'time>14:00'
  undertone forecast disk.csv --series 'disk used %' --threshold 90
  undertone example bad-deploy demo && undertone analyze demo

Nothing is sent anywhere. Exit status: 0 with a result, 1 for unusable input, 2 for a wrong call.";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
struct Call {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Reports(reports::Command),
    #[command(flatten)]
    Workload(workload::Command),
    #[command(flatten)]
    Series(series::Command),
}

fn main() -> ExitCode {
    let ran = match Call::parse().command {
        Command::Reports(command) => command.run(),
        Command::Workload(command) => command.run(),
        Command::Series(command) => command.run(),
    };
    ran.unwrap_or_else(|error| {
        output::warn(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
