//! Answers for each log, where the files hold several that do not join.

use crate::input::Input;
use crate::output;
use anyhow::Result;
use serde::Serialize;
use std::process::ExitCode;
use undertone::engine::{Answer, Engine};
use undertone::finding::words;
use undertone::ingest::Receipt;

/// A result, and the files that it is about where there are other results.
#[derive(Serialize)]
pub struct OfLog<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(flatten)]
    pub result: T,
}

fn name(engine: &Engine) -> String {
    let receipt = &engine.receipts()[0];
    format!("{} ({})", words::list(&receipt.files, 3), receipt.format)
}

/// An engine for each log with its name, or else the one as it is.
pub fn apart(engine: Engine, measure: Option<&str>) -> Vec<(Option<String>, Engine)> {
    let logs: Vec<_> =
        engine.each_log(measure).into_iter().map(|log| (Some(name(&log)), log)).collect();
    if logs.is_empty() { vec![(None, engine)] } else { logs }
}

/// Each later log with the earlier one whose columns are most like its own.
pub fn paired(
    before: Engine,
    after: Engine,
    measure: Option<&str>,
) -> Vec<(Option<String>, Engine, Engine)> {
    let (mut earlier, later) = (apart(before, measure), apart(after, measure));
    let is_one_each = earlier.len() + later.len() == 2;
    let mut pairs = Vec::new();
    for (log, after) in later {
        let likeness = |before: &Engine| {
            let [one, other] = [before, &after].map(|engine| &engine.receipts()[0]);
            let shared = one
                .columns
                .iter()
                .filter(|own| other.columns.iter().any(|column| column.name == own.name));
            (shared.count(), one.format == other.format)
        };
        match (0..earlier.len()).rev().max_by_key(|&at| likeness(&earlier[at].1)) {
            Some(at) => pairs.push((
                log.or((!is_one_each).then(|| name(&after))),
                earlier.remove(at).1,
                after,
            )),
            None => output::warn(&format!(
                "{} has no counterpart before, and is not compared",
                name(&after)
            )),
        }
    }
    for (_, before) in earlier {
        output::warn(&format!("{} has no counterpart after, and is not compared", name(&before)));
    }
    pairs
}

/// One log that cannot answer costs only itself, unless none can.
pub fn answered<T>(mut answers: Vec<(Option<String>, Answer<T>)>) -> Result<Vec<OfLog<T>>> {
    if answers.iter().all(|(_, answer)| answer.is_err()) && !answers.is_empty() {
        answers.remove(0).1?;
    }
    let kept = |(log, answer): (Option<String>, Answer<T>)| {
        let result = answer.map_err(|error| {
            output::warn(&format!("left out {}: {error}", log.as_deref().unwrap_or_default()))
        });
        Some(OfLog { result: result.ok()?, log })
    };
    Ok(answers.into_iter().filter_map(kept).collect())
}

/// The first result's keys stand at the top of the JSON, and the others under `other_logs`.
pub fn print<T: Serialize>(
    input: &Input,
    receipts: &[Receipt],
    results: &[OfLog<T>],
    say: impl Fn(&T) -> String,
) -> Result<ExitCode> {
    #[derive(Serialize)]
    struct All<'a, T> {
        #[serde(flatten)]
        first: Option<&'a OfLog<T>>,
        other_logs: &'a [OfLog<T>],
    }
    let told = |OfLog { log, result }: &OfLog<T>| {
        log.as_ref().map_or(String::new(), |log| format!("== {log}\n")) + say(result).trim_end()
    };
    let all = All { first: results.first(), other_logs: results.get(1..).unwrap_or_default() };
    input.print(receipts, &all, || results.iter().map(told).collect::<Vec<_>>().join("\n\n"))
}
