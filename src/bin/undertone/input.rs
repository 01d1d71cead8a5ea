//! The files and flags that every command takes.

use crate::{files, output};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use undertone::engine::Engine;
use undertone::ingest::{Dataset, Intake, ReadOptions, Receipt};
use undertone::report::text;
use undertone::table::{Filter, Scope};

#[derive(Clone, clap::Args)]
pub struct Input {
    /// Logs, metrics, archives or folders; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Analyse only these rows, such as 'host=web-3 status!=200 route~api bytes>1MB time>14:00'
    #[arg(long = "where", value_name = "FILTER")]
    pub filters: Vec<String>,
    /// The zone in which sentences tell times [default: that of --timezone]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub show_zone: Option<String>,
    /// Hours to add to the metrics' times, where their clock is not the logs'
    #[arg(long, value_name = "HOURS", default_value_t = 0, allow_hyphen_values = true)]
    pub shift_metrics: i32,
    #[command(flatten)]
    pub read: ReadOptions,
    /// The file that the command writes, which is not read even if it lies in a named folder.
    #[arg(skip)]
    pub output: Option<PathBuf>,
}

impl Input {
    /// The files whole, for a command that cannot filter them.
    pub fn datasets(&self) -> Result<Vec<Dataset>> {
        if !self.filters.is_empty() {
            output::wrong_call("--where does not apply here: this command takes every row");
        }
        self.read_files()
    }

    fn read_files(&self) -> Result<Vec<Dataset>> {
        let files = files::listed(&self.files, self.output.as_deref())?;
        let style = ProgressStyle::with_template("reading {wide_bar} {bytes}/{total_bytes}")?;
        let bar = ProgressBar::new(files.iter().map(|(_, size)| size).sum())
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        let mut intake =
            Intake::new(&self.read).unwrap_or_else(|error| output::wrong_call(&error.to_string()));
        for (path, size) in files {
            let before = bar.position();
            let read = read_file(&mut intake, &path, &mut |bytes| bar.set_position(before + bytes));
            match read {
                // A folder of logs holds other things too, but a file that was named must be read.
                Err(error) if !self.files.contains(&path) => {
                    bar.suspend(|| output::warn(&format!("left out {error:#}")))
                }
                read => read?,
            }
            bar.set_position(before + size);
        }
        Ok(intake.finish()?)
    }

    pub fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::new(self.read_files()?);
        let zone = self.show_zone.clone().or(self.read.timezone.clone());
        let scope = Scope { zone, shift_hours: self.shift_metrics, ..Scope::default() };
        engine.select(scope.clone()).unwrap_or_else(|error| output::wrong_call(&error.0));
        let filter = self
            .filters
            .iter()
            .try_fold(Filter::default(), |filter, typed| engine.narrow(filter, typed))
            .unwrap_or_else(|error| output::wrong_call(&error.0));
        engine.select(Scope { filter, ..scope })?;
        anyhow::ensure!(!engine.keeps_nothing(), "no row passes the filters");
        Ok(engine)
    }

    /// Prints `result` as JSON, or else `text`, with the questions that reading left open.
    pub fn print(
        &self,
        receipts: &[Receipt],
        result: &impl Serialize,
        readable: impl FnOnce() -> String,
    ) -> Result<ExitCode> {
        #[derive(Serialize)]
        struct Reply<R, Q> {
            #[serde(flatten)]
            result: R,
            questions: Q,
        }
        receipts.iter().flat_map(text::receipt::caveats).for_each(|caveat| output::warn(&caveat));
        let questions: Vec<_> = receipts.iter().flat_map(|receipt| &receipt.questions).collect();
        questions.iter().for_each(|question| {
            output::warn(&format!("{} Settle it with {}.", question.text, question.flag))
        });
        output::print(&if self.json {
            serde_json::to_string(&Reply { result, questions })?
        } else {
            readable()
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn read_file(intake: &mut Intake, path: &Path, progress: &mut dyn FnMut(u64)) -> Result<()> {
    let name = path.to_string_lossy();
    if name == "-" {
        return Ok(intake.read_stream("standard input", io::stdin(), progress)?);
    }
    let file = File::open(path).with_context(|| name.to_string())?;
    // A pipe, as from `<(zcat old.gz)`, cannot seek.
    match path.is_file() {
        true => intake.read(&name, file, progress)?,
        false => intake.read_stream(&name, file, progress)?,
    }
    Ok(())
}
