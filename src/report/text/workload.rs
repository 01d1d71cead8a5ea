//! Modes, subsets and comparisons as text.

use crate::analysis::contrast::{BeforeAfter, KindVerdict};
use crate::analysis::modes::Modes;
use crate::analysis::subsets::{Direction, Subset, Subsets};
use crate::analysis::workload::{Figures, Measured, WorkloadMethod};
use crate::finding::words;
use crate::table::{Unit, Where};

/// A table shows this many kinds, and cuts their names to this length; JSON has them whole.
const MOST_KINDS: usize = 15;
const LONGEST_NAME: usize = 70;

/// Columns of figures, aligned to the right, and then a name.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = std::iter::once(header.map(String::from)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let figures =
            row[..N - 1].iter().zip(widths).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{}  {}\n", figures.collect::<String>(), row[N - 1])
    };
    if rows.len() > 1 { rows.iter().map(line).collect::<String>() + "\n" } else { String::new() }
}

fn list<'a>(title: &str, sentences: impl Iterator<Item = &'a String>) -> String {
    let lines: String = sentences.map(|sentence| format!("  - {sentence}\n")).collect();
    if lines.is_empty() { lines } else { format!("{title}\n{lines}\n") }
}

fn amounts(measure: Option<&Measured>) -> impl Fn(f64) -> String {
    move |value| words::amount(value, measure.map_or(&Unit::Plain, |measure| &measure.unit))
}

fn name(conditions: &Where, with_columns: bool) -> String {
    let parts = conditions.0.iter().map(|condition| {
        let values = words::shortened(&condition.test.texts().join(", "), LONGEST_NAME);
        if with_columns { format!("{} = {values}", condition.column) } else { values }
    });
    parts.collect::<Vec<_>>().join(if with_columns { " and " } else { " " })
}

pub fn modes(modes: &Modes) -> String {
    let amount = amounts(modes.measure.as_ref());
    let rows = modes.modes.iter().map(|mode| {
        let (figures, range) =
            (mode.figures, format!("{} to {}", amount(mode.figures.min), amount(mode.figures.max)));
        [
            amount(figures.median),
            amount(figures.mean),
            amount(figures.deviation),
            words::count(figures.rows),
            words::percent(mode.share),
            words::percent(mode.impact),
            range,
        ]
    });
    let described =
        modes.modes.iter().filter(|mode| modes.modes.len() > 1 || !mode.descriptors.is_empty());
    let details = described.map(|mode| {
        let more: String = mode
            .descriptors
            .iter()
            .skip(1)
            .map(|descriptor| format!("      also {}\n", descriptor.text))
            .collect();
        format!("  - {}\n{more}", mode.text)
    });
    let figures = table(["median", "mean", "deviation", "rows", "share", "impact", "range"], rows);
    format!("{}\n\n{figures}{}\n{}", modes.summary, details.collect::<String>(), modes.why)
        .replace("\n\n\n", "\n\n")
}

pub fn subsets(subsets: &Subsets) -> String {
    let amount = amounts(subsets.measure.as_ref());
    let amount = |value| if subsets.measure.is_some() { amount(value) } else { "–".into() };
    let having = |direction: Direction, wanted: fn(&Subset) -> bool| {
        subsets.subsets.iter().filter(move |subset| subset.direction == direction && wanted(subset))
    };
    if subsets.method == WorkloadMethod::Paper {
        let row = |subset: &Subset| {
            let p = words::p_value(subset.p_value).trim_start_matches(['p', ' ', '=']).into();
            [
                words::percent(subset.share),
                amount(subset.figures.mean),
                amount(subset.rest_mean),
                p,
                name(&subset.selection.conditions, true),
            ]
        };
        let high = table(
            ["share", "mean", "of the rest", "p", "high subset"],
            having(Direction::High, |_| true).map(row),
        );
        let low = table(
            ["share", "mean", "of the rest", "p", "low subset"],
            having(Direction::Low, |_| true).rev().map(row),
        );
        return high + &low + &subsets.searched;
    }
    let is_duration = subsets.measure.as_ref().is_some_and(|measure| measure.unit.is_duration());
    let titles = if is_duration {
        ["Slower than similar requests", "Slow kinds of request", "Fast"]
    } else {
        ["Higher than similar rows", "High kinds", "Low"]
    };
    let kinds =
        subsets.kinds.iter().filter(|_| !subsets.kind_columns.is_empty()).take(MOST_KINDS).map(
            |kind| {
                let (figures, name) = (
                    kind.figures,
                    kind.conditions
                        .as_ref()
                        .map_or(words::RARE_KINDS.into(), |conditions| name(conditions, false)),
                );
                [
                    words::count(figures.rows),
                    amount(figures.median),
                    amount(figures.p95),
                    amount(figures.p99),
                    amount(figures.total),
                    name,
                ]
            },
        );
    [
        list(
            titles[0],
            having(Direction::High, |subset| !subset.inherent).map(|subset| &subset.text),
        ),
        list("Failing", subsets.failures.iter().map(|subset| &subset.text)),
        list(
            titles[1],
            having(Direction::High, |subset| subset.inherent).map(|subset| &subset.text),
        ),
        list(titles[2], having(Direction::Low, |_| true).map(|subset| &subset.text)),
        table(
            [
                "rows",
                "median",
                "p95",
                "p99",
                "total",
                subsets.kind_columns.first().map_or("", String::as_str),
            ],
            kinds,
        ),
        subsets.searched.clone(),
    ]
    .concat()
}

pub fn comparison(result: &BeforeAfter) -> String {
    let amount = amounts(result.measure.as_ref());
    let going = |direction| {
        result
            .subsets
            .iter()
            .filter(move |subset| subset.direction == direction)
            .map(|subset| &subset.text)
    };
    let unchanged = [KindVerdict::Same, KindVerdict::Unclear];
    let changed = result.kinds.iter().filter(|kind| !unchanged.contains(&kind.verdict)).count();
    let kinds = result
        .kinds
        .iter()
        .filter(|_| !result.kind_columns.is_empty())
        .take(changed.max(MOST_KINDS))
        .map(|kind| {
            let both = |say: &dyn Fn(Figures) -> String| {
                [kind.before, kind.after].map(|side| side.map_or("–".into(), say)).join(" → ")
            };
            [
                kind.verdict.word().into(),
                kind.factor.map_or("–".into(), words::times),
                both(&|side| amount(side.median)),
                both(&|side| amount(side.p95)),
                both(&|side| words::count(side.rows)),
                kind.conditions
                    .as_ref()
                    .map_or(words::RARE_KINDS.into(), |conditions| name(conditions, false)),
            ]
        });
    [
        format!("{}\n\n", result.summary),
        list(
            "Worse",
            going(Direction::High).chain(result.failures.iter().map(|subset| &subset.text)),
        ),
        list("Better", going(Direction::Low)),
        table(["", "factor", "median", "p95", "rows", &result.kind_columns.join(", ")], kinds),
    ]
    .concat()
}
