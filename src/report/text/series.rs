//! Correlations, incidents, autocorrelation and forecasts as text.

use crate::analysis::acf::Acf;
use crate::analysis::correlation::Correlations;
use crate::analysis::forecast::Forecast;
use crate::analysis::incidents::Incidents;
use crate::finding::words;
use crate::table::{Clock, Grid};

/// A list shows this many entries, and a curve about this many points; JSON has them all.
const SHOWN: usize = 12;

fn section(title: &str, lines: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = lines.len().saturating_sub(most);
    let mut lines: Vec<String> = lines.take(most).collect();
    lines.extend((more > 0).then(|| format!("and {} more", words::count(more as f64))));
    if lines.is_empty() { String::new() } else { format!("{title}\n  {}\n\n", lines.join("\n  ")) }
}

fn two_places(value: Option<f64>) -> String {
    value.map_or("–".into(), |value| format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0))
}

/// Evenly spread places in a list of `length`, with its first and last.
fn spread(length: usize) -> Vec<usize> {
    let stride = length.div_ceil(SHOWN).max(1);
    (0..length).filter(|&at| at == 0 || (at + 1) % stride == 0 || at + 1 == length).collect()
}

/// With `top`, that many pairs; else the strongest few that are not twins.
pub fn correlations(found: &Correlations, top: Option<usize>) -> String {
    let folded = |name: &String| found.twins.iter().any(|twin| twin.name == *name);
    let all = top.is_some() || found.pairs.len() <= SHOWN;
    let relations = found.pairs.iter().map(|pair| &pair.relation);
    let shown: Vec<_> = relations.filter(|one| all || !folded(&one.a) && !folded(&one.b)).collect();
    let pairs = shown.iter().map(|one| {
        let p_value = one.p_value.map_or_else(String::new, words::p_value);
        format!("{:>5}  {p_value:<10}  {}", two_places(one.index), one.text)
    });
    let groups = found.groups.iter().map(|group| format!("{:>5.2}  {}", group.index, group.text));
    let twins = found.twins.chunk_by(|a, b| a.of == b.of).map(|family| {
        let names: Vec<&String> = family.iter().map(|twin| &twin.name).collect();
        format!("{} stands for {}", family[0].of, words::list(&names, 4))
    });
    let left_out = found.left_out.iter().map(|one| format!("{} {}", one.name, one.reason));
    let nothing = if found.pairs.is_empty() {
        "There are no two series from the same time to compare.\n\n"
    } else {
        ""
    };
    [
        nothing.into(),
        section("Breaks", found.breaks.iter().map(|one| one.change.text.clone()), SHOWN / 2),
        section("Groups", groups, SHOWN),
        section("Strongest pairs", pairs, top.unwrap_or(SHOWN)),
        section("Twins", twins.collect::<Vec<_>>().into_iter(), SHOWN / 2),
        section("Left out", left_out, SHOWN / 2),
        found.notes.join("\n"),
    ]
    .concat()
}

pub fn incidents(found: &Incidents) -> String {
    if let Some(reason) = &found.reason {
        return format!("No incident can be found: {reason}.");
    }
    if found.incidents.is_empty() {
        return "No incident: every series stayed near its usual pattern.".into();
    }
    let lines = found.incidents.iter().map(|one| {
        format!("{}{}", one.text, if one.alarm { "" } else { " (Within ordinary extremes.)" })
    });
    let listed = section("Incidents, worst first", lines, usize::MAX);
    match found.unlisted {
        0 => listed,
        more => format!(
            "{listed}{} not shown; --top N lists more.",
            words::counted(more as f64, "lesser one")
        ),
    }
}

pub fn acf(found: &Acf) -> String {
    let curves = [
        ("trend", &found.trend),
        ("classic", &found.pearson),
        ("index", &found.paper),
        ("partial", &found.partial),
        ("noise ±", &found.band),
    ];
    let curves = || curves.iter().filter(|curve| !curve.1.is_empty());
    let heading: String = curves().map(|curve| format!("{:>9}", curve.0)).collect();
    let rows = spread(found.trend.len()).into_iter().map(|at| {
        let cells: String =
            curves().map(|curve| format!("{:>9}", two_places(curve.1[at]))).collect();
        format!("{:>5}{cells}", at + 1)
    });
    format!("{}\n\n{}", found.text, section(&format!("    lag{heading}"), rows, usize::MAX))
}

pub fn forecast(found: &Forecast, grid: &Grid, clock: &Clock) -> String {
    let Some(position) = grid.position(&found.series) else { return found.text.clone() };
    let path = &found.path;
    let say = |value: f64| grid.say_value(position, value);
    let rows = spread(path.value.len()).into_iter().map(|step| {
        let when = grid.say_when(path.first_sample + step, clock);
        format!(
            "{when:<16} {:>10}  ({} to {})",
            say(path.value[step]),
            say(path.low[step]),
            say(path.high[step])
        )
    });
    let backtest = found.error.zip(found.naive_error).map_or_else(String::new, |(error, naive)| {
        let repeated = if found.period.is_some() { "last cycle" } else { "latest level" };
        format!(
            "In backtests it was off by {} on average, and repeating the {repeated} by {}.",
            say(error),
            say(naive)
        )
    });
    format!(
        "{}\n\n{}{backtest}",
        found.text,
        section("Forecast, with its 95% band", rows, usize::MAX)
    )
}
