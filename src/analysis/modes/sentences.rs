//! Modes in words.

use super::{Mode, ModeGrowth};
use crate::analysis::workload::WorkloadMethod;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::voice::Voice;
use crate::finding::words;

/// A spike at this many milliseconds or more is most likely a timeout.
const SHORTEST_TIMEOUT: f64 = 900.0;
/// A mode "appears" when it is this many times rarer at other times.
const APPEARS: f64 = 20.0;

pub fn of_mode(mode: &Mode, modes: usize, voice: &Voice) -> String {
    let (share, median) = (words::percent(mode.share), voice.amount(mode.figures.median));
    let about = if mode.spike { "almost exactly" } else { "about" };
    let mut text = if voice.is_latency() {
        let timeout = if mode.spike && mode.figures.median >= SHORTEST_TIMEOUT {
            ", like a timeout,"
        } else {
            ""
        };
        format!(
            "{share} of requests take {about} {median}{timeout} and make up {} of all waiting time.",
            words::percent(mode.impact)
        )
    } else {
        format!("{share} of {}s are {about} {median}.", voice.noun())
    };
    match mode.descriptors.first() {
        Some(descriptor) => text += &format!(" Typical: {}.", descriptor.text),
        None if modes > 1 => text += " No column sets them apart.",
        None => {}
    }
    text + &mode.growth.map_or(String::new(), |growth| format!(" {}", of_growth(growth, voice)))
}

fn of_growth(growth: ModeGrowth, voice: &Voice) -> String {
    let (during, otherwise) =
        (words::percent(growth.share_during), words::percent(growth.share_otherwise));
    let (holds, noun, like) = (
        if growth.end.is_some() { "held" } else { "holds" },
        voice.noun(),
        voice.like(&[], growth.onset, growth.end),
    );
    let against = if growth.share_during > APPEARS * growth.share_otherwise {
        "hardly any".into()
    } else {
        otherwise
    };
    voice.dated(
        growth.onset,
        growth.end,
        &format!("this mode {holds} {during} of {noun}s, against {against} {like}."),
    )
}

pub fn summary(modes: &[Mode], enough_rows: bool, voice: &Voice) -> String {
    let name = if voice.is_latency() { "Latency" } else { voice.name() };
    match modes {
        [] => String::new(),
        [Mode { figures, .. }] => {
            let spread = format!(
                "median {}, p95 {}",
                voice.amount(figures.median),
                voice.amount(figures.p95)
            );
            match enough_rows {
                true => format!("{name} has one mode ({spread})."),
                false => format!(
                    "Too few rows to look for modes: {} ({spread}).",
                    voice.rows(figures.rows)
                ),
            }
        }
        [.., highest] => {
            let each: Vec<String> = modes
                .iter()
                .map(|mode| {
                    format!(
                        "{} ({})",
                        voice.amount(mode.figures.median),
                        words::percent(mode.share)
                    )
                })
                .collect();
            let mut text = format!("{name} has {} modes: {}.", modes.len(), words::list(&each, 12));
            let typical = highest.descriptors.first().map(|best| {
                format!(
                    "{} of it has {}",
                    words::percent(best.inside),
                    voice.conditions(&best.conditions.0)
                )
            });
            let impact = words::percent(highest.impact);
            match (voice.is_latency(), typical) {
                (true, Some(typical)) => {
                    text += &format!(
                        " The slowest makes up {impact} of all waiting time, and {typical}."
                    )
                }
                (true, None) => {
                    text += &format!(" The slowest makes up {impact} of all waiting time.")
                }
                (false, Some(typical)) => text += &format!(" As for the highest, {typical}."),
                (false, None) => {}
            }
            text + &highest
                .growth
                .filter(|growth| growth.onset.is_some())
                .map_or(String::new(), |growth| format!(" {}", of_growth(growth, voice)))
        }
    }
}

pub fn method(measure: &Measure, method: WorkloadMethod, voice: &Voice) -> String {
    let (rows, name) = (voice.rows(measure.moments.count), voice.name());
    let scale = if measure.scale.is_logarithmic() { "log" } else { "linear" };
    let how = match method {
        WorkloadMethod::Default => format!(
            "The {scale}-scale histogram of {name} over {rows} is cut at each valley that is too deep for chance; modes that lie close together are joined."
        ),
        WorkloadMethod::Paper => format!(
            "A Gaussian mixture is fitted to {name} over {rows} by EM, and its parts are merged and split by kurtosis."
        ),
    };
    measure.describe().left_out.iter().fold(how, |text, left_out| text + " " + &left_out.text)
}
