//! Modes in words.

use super::descriptors::precision;
use super::{Mode, ModeDescriptor, ModeGrowth};
use crate::analysis::workload::WorkloadMethod;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::voice::Voice;
use crate::finding::words;
use crate::stats::ranking::descending;

/// A spike at this many milliseconds or more is most likely a timeout.
const SHORTEST_TIMEOUT: f64 = 900.0;
/// A mode "appears" when it is this many times rarer at other times.
const APPEARS: f64 = 20.0;
/// The summary names all modes up to this many. Of more it names the few that have this share of the
/// rows or of the time, or half of it and a clear descriptor.
const ALL_NAMED: usize = 3;
const MOST_NAMED: usize = 4;
const LEAST_NAMED_SHARE: f64 = 0.2;
/// A clear descriptor holds for this much of its mode, or for more of a mode that has most rows, and is
/// this many times rarer outside it.
const MOSTLY: f64 = 0.5;
const CLEAR_LIFT: f64 = 3.0;
const LONGEST_DESCRIPTOR: usize = 90;

pub fn of_mode(mode: &Mode, modes: usize, voice: &Voice) -> String {
    let (share, median) = (words::percent(mode.share), voice.amount(mode.figures.median));
    let about = if mode.spike { "almost exactly" } else { "about" };
    let mut text = if modes == 1 {
        let [min, max] = [mode.figures.min, mode.figures.max].map(|value| voice.amount(value));
        format!("The {}s run from {min} to {max}, with a median of {median}.", voice.noun())
    } else if voice.is_latency() {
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
    text + &mode
        .growth
        .map_or(String::new(), |growth| format!(" {}", of_growth(growth, "this mode", voice)))
}

fn of_growth(growth: ModeGrowth, subject: &str, voice: &Voice) -> String {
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
        &format!("{subject} {holds} {during} of {noun}s, against {against} {like}."),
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
                true if voice.noun() == "sample" => format!(
                    "{name} has one mode ({spread}): no dip in its histogram is deeper than chance would give."
                ),
                true => format!("{name} has one mode ({spread})."),
                false => format!(
                    "Too few rows to look for modes: {} ({spread}).",
                    voice.rows(figures.rows)
                ),
            }
        }
        [.., highest] => {
            let named = worth_naming(modes, voice);
            let each = (0..named.len()).map(|at| in_brief(named[at], named[..at].last(), voice));
            let mut text = format!(
                "{name} has {} modes{} {}.",
                modes.len(),
                if named.len() < modes.len() { ", chiefly" } else { ":" },
                words::list(&each.collect::<Vec<_>>(), MOST_NAMED)
            );
            let excess = |mode: &Mode| mode.impact - mode.share;
            let costliest = named.iter().max_by(|a, b| excess(a).total_cmp(&excess(b)));
            if let Some(mode) = costliest.filter(|_| voice.is_latency()) {
                text += &format!(
                    " The one at {} makes up {} of all waiting time.",
                    voice.amount(mode.figures.median),
                    words::percent(mode.impact)
                );
            }
            if let Some(growth) = highest.growth.filter(|growth| growth.onset.is_some()) {
                let subject = if voice.is_latency() { "the slowest" } else { "the highest" };
                text += &format!(" {}", of_growth(growth, subject, voice));
            }
            text
        }
    }
}

/// The few modes that matter, lowest first.
fn worth_naming<'m>(modes: &'m [Mode], voice: &Voice) -> Vec<&'m Mode> {
    let weight = |index: &usize| {
        let mode = &modes[*index];
        let is_news = mode.spike || mode.growth.is_some_and(|growth| growth.onset.is_some());
        match clear_descriptor(mode, voice) {
            _ if is_news && index + 1 == modes.len() => f64::MAX,
            Some(_) => 2.0 * mode.share.max(mode.impact),
            None => mode.share.max(mode.impact),
        }
    };
    let mut named: Vec<usize> = (0..modes.len()).collect();
    if modes.len() > ALL_NAMED {
        descending(&mut named, weight);
        let weighty = named.iter().filter(|index| weight(index) >= LEAST_NAMED_SHARE).count();
        // The commonest and the costliest go first, whether or not anything describes them.
        let leads = |index: &usize, by: fn(&Mode) -> f64| {
            modes.iter().all(|other| by(other) <= by(&modes[*index]))
        };
        descending(&mut named, |index| {
            f64::from(leads(index, |mode| mode.share) || leads(index, |mode| mode.impact))
        });
        named.truncate(weighty.clamp(ALL_NAMED, MOST_NAMED));
        named.sort_unstable();
    }
    named.into_iter().map(|index| &modes[index]).collect()
}

/// What most of the mode's rows have. To name a server or a client is to accuse it, so most of its
/// rows must also lie in the mode.
fn clear_descriptor<'m>(mode: &'m Mode, voice: &Voice) -> Option<&'m ModeDescriptor> {
    let clear = mode.descriptors.iter().filter(|descriptor| {
        let ModeDescriptor { conditions, inside, outside, .. } = descriptor;
        let names_kind = matches!((&conditions.0[..], voice.kinds), ([only], [kind, ..]) if only.column == kind.name);
        *inside > MOSTLY.max(mode.share).max(CLEAR_LIFT * outside)
            && (names_kind || precision(mode.share, *inside, *outside) >= 0.5)
    });
    clear.min_by_key(|descriptor| descriptor.conditions.0.len())
}

/// `3 ms (15% of requests, mostly server = web-1)`.
fn in_brief(mode: &Mode, previous: Option<&&Mode>, voice: &Voice) -> String {
    let of = if previous.is_none() { format!(" of {}s", voice.noun()) } else { String::new() };
    let described = |mode: &Mode| {
        clear_descriptor(mode, voice).map(|descriptor| voice.conditions(&descriptor.conditions.0))
    };
    let mostly = match described(mode) {
        None => String::new(),
        same if same == previous.and_then(|previous| described(previous)) => ", likewise".into(),
        Some(text) => format!(", mostly {}", words::shortened(&text, LONGEST_DESCRIPTOR)),
    };
    format!("{} ({}{of}{mostly})", voice.amount(mode.figures.median), words::percent(mode.share))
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
