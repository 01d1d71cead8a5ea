//! The commands that tell of the files as a whole, or write one.

use crate::input::Input;
use crate::{files, output};
use anyhow::{Context, Result};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use undertone::engine::{Disclosure, Engine, Export, REPORT_TITLE};
use undertone::finding::words;
use undertone::ingest::{Dataset, TableKind, WEIGHT_COLUMN, write_summary};
use undertone::report::sql::{Dialect, SUMMARY_ROWS};
use undertone::report::text;
use undertone::stories::Story;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run every analysis, and list what stands out
    #[command(
        after_help = "Examples:\n  undertone analyze access.log hosts.csv\n  undertone analyze logs/ --where 'host=web-3 time>14:00'\n  undertone analyze access.log --report report.html --aliases"
    )]
    Analyze(Analyze),
    /// Show how each file is read: format, rows, columns and skipped lines
    #[command(
        after_help = "Examples:\n  undertone read access.log.gz\n  zcat old.gz | undertone read - --duration-unit us"
    )]
    Read(Input),
    /// Write the query that reduces a database's table, shaped like FILE, to a summary
    #[command(
        after_help = "Examples:\n  undertone sql sample.csv --engine clickhouse --table logs.requests"
    )]
    Sql(Sql),
    /// Write a weighted sample of a large log, as CSV that every command reads
    #[command(after_help = "Examples:\n  undertone summarize logs/ --output summary.csv")]
    Summarize(Summarize),
    /// Write the made-up files of an example
    #[command(
        after_help = "Examples:\n  undertone example bad-deploy demo && undertone analyze demo"
    )]
    Example { story: Story, folder: PathBuf },
}

#[derive(clap::Args)]
pub struct Analyze {
    /// Also write one self-contained HTML report with charts
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print the statistics behind each finding
    #[arg(long)]
    why: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    disclosure: Disclosure,
}

#[derive(clap::Args)]
pub struct Sql {
    /// Where the query is to run
    #[arg(long)]
    engine: Dialect,
    /// The table's name; a dot separates it from its schema
    #[arg(long, value_name = "NAME")]
    table: String,
    /// About the most rows that the summary may have
    #[arg(long, value_name = "N", default_value_t = SUMMARY_ROWS, value_parser = clap::value_parser!(u32).range(1000..))]
    rows: u32,
    #[command(flatten)]
    input: Input,
}

#[derive(clap::Args)]
pub struct Summarize {
    /// The file to write; - is standard output
    #[arg(long, value_name = "OUT.csv")]
    output: PathBuf,
    /// About the most rows that the summary may have
    #[arg(long, value_name = "N", default_value_t = SUMMARY_ROWS, value_parser = clap::value_parser!(u32).range(1000..))]
    rows: u32,
    #[command(flatten)]
    input: Input,
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Analyze(analyze) => analyze.run(),
            Self::Read(input) => {
                let tables: Vec<_> =
                    input.datasets()?.into_iter().map(|dataset| dataset.receipt).collect();
                input.print(&tables, &json!({ "tables": tables }), || {
                    text::receipt::receipts(&tables)
                })
            }
            Self::Sql(Sql { engine: dialect, table, rows, input }) => {
                let engine = Engine::new(input.datasets()?);
                let query = engine.summary_query(dialect, &table, rows)?;
                input.print(engine.receipts(), &json!({ "query": query }), || query.clone())
            }
            Self::Summarize(summarize) => summarize.run(),
            Self::Example { story, folder } => {
                fs::create_dir_all(&folder)
                    .with_context(|| format!("cannot make {}", folder.display()))?;
                for file in story.files() {
                    let path = folder.join(file.name);
                    anyhow::ensure!(
                        !path.exists(),
                        "{} is there already; name an empty folder",
                        path.display()
                    );
                    write(&path, &file.text)?;
                    output::print(&path.display().to_string())?;
                }
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

impl Summarize {
    fn run(self) -> Result<ExitCode> {
        let Self { output, rows, mut input } = self;
        let to_the_pipe = ["-", "/dev/stdout"].map(Path::new).contains(&&*output);
        if !to_the_pipe {
            let is_summary = |head: &str| {
                head.lines().next().is_some_and(|header| header.ends_with(WEIGHT_COLUMN))
            };
            files::ensure_replaceable(&output, is_summary, &input.files)?;
            input.output = Some(output.clone());
        }
        let datasets = input.datasets()?;
        let tables: Vec<_> =
            datasets.iter().filter(|dataset| dataset.receipt.kind == TableKind::Requests).collect();
        let [Dataset { rows: Some(table), receipt, .. }] = tables[..] else {
            anyhow::bail!(
                "a summary is of one table of requests, and these files hold {}",
                tables.len()
            );
        };
        if to_the_pipe {
            text::receipt::caveats(receipt).iter().for_each(|caveat| output::warn(caveat));
            output::unless_closed(
                write_summary(table, receipt, rows as usize, std::io::stdout().lock()).map(drop),
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        let written = fs::File::create(&output)
            .and_then(|file| write_summary(table, receipt, rows as usize, file))
            .with_context(|| format!("cannot write {}", output.display()))?;
        let text =
            || format!("Wrote {} to {}.", words::counted(written as f64, "row"), output.display());
        input.print(std::slice::from_ref(receipt), &json!({ "rows": written }), text)
    }
}

impl Analyze {
    fn run(self) -> Result<ExitCode> {
        let Self { report, markdown, why, mut input, disclosure } = self;
        if let Some(path) = &report {
            let is_report = |head: &str| head.contains(&format!("<title>{REPORT_TITLE}</title>"));
            files::ensure_replaceable(path, is_report, &input.files)?;
            input.output = Some(path.clone());
        }
        let whole = input.engine()?;
        let engine = whole.disclosed(disclosure).unwrap_or(whole);
        let analysis = output::analysing(|| engine.analyze());
        if let Some(path) = report {
            write(&path, &engine.export(&Export::Report(disclosure))?)?;
        }
        let listed = match markdown {
            true => engine.export(&Export::Markdown(disclosure))?,
            false => {
                text::findings::list(&analysis.findings, why, &analysis.notes(engine.provenance()))
            }
        };
        input.print(engine.receipts(), &analysis, || listed)
    }
}
