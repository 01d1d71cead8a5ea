//! Subsets in words.

use super::{Direction, LikeFigures, Selection, Subset, SubsetClass, Subsets};
use crate::analysis::workload::search::{Effort, FEWEST_ROWS};
use crate::analysis::workload::voice::{Voice, verb};
use crate::finding::words;

const TAKE: [&str; 3] = ["takes", "take", "took"];
const NO_DURATION: &str = "The rows have no duration: add %D to Apache's log format or $request_time to nginx's, or choose a numeric column or requests per period.";

/// What a finding is set against, as it follows "than" in a sentence about a quantity.
pub fn like_of_quantity(selection: &Selection, voice: &Voice) -> String {
    let like = like(selection, voice);
    if like.ends_with(&format!(" {}s", voice.noun())) { format!("for {like}") } else { like }
}

fn like(selection: &Selection, voice: &Voice) -> String {
    voice.like(
        if selection.own_past { &[] } else { &selection.conditions.0 },
        selection.onset,
        selection.end,
    )
}

/// The percentile that lies further above the like's, with both values. A p99 needs a few hundred rows.
pub fn worst_tail(own: LikeFigures, like: LikeFigures) -> (&'static str, (f64, f64)) {
    match own.rows >= 200.0 && own.p99 * like.p95 > 1.2 * own.p95 * like.p99 {
        true => ("p99", (own.p99, like.p99)),
        false => ("p95", (own.p95, like.p95)),
    }
}

/// `own` holds the figures of the rows that have a like.
pub fn of_cause(subset: &Subset, own: LikeFigures, logarithmic: bool, voice: &Voice) -> String {
    let (statistic, (mine, theirs)) = match subset.class {
        SubsetClass::Tail => worst_tail(own, subset.like),
        _ => ("median", (own.median, subset.like.median)),
    };
    let rows = match voice.rows(subset.figures.rows) {
        all if own.rows < subset.figures.rows => {
            format!("for the {} of {all} that can be compared", words::count(own.rows))
        }
        all => all,
    };
    let mut facts =
        format!("{statistic} {} against {}, {rows}", voice.amount(mine), voice.amount(theirs));
    if voice.is_latency() && subset.direction == Direction::High {
        facts +=
            &format!("; the excess is {} of all waiting time", words::percent(subset.cost_share));
    }
    let claim = match voice.is_latency() {
        true => latency_claim(
            subset,
            subset.factor.filter(|factor| logarithmic && *factor > 0.0),
            voice,
        ),
        false => quantity_claim(subset, voice),
    };
    voice.dated(subset.selection.onset, subset.selection.end, &format!("{claim} ({facts})."))
}

fn latency_claim(subset: &Subset, factor: Option<f64>, voice: &Voice) -> String {
    let selection = &subset.selection;
    let ((subject, plural), like) =
        (voice.subject(&selection.conditions.0), like(selection, voice));
    let (takes, longer) = (
        verb(TAKE, plural, selection.end.is_some()),
        factor
            .map_or("longer than".into(), |factor| format!("{} as long as", words::times(factor))),
    );
    match subset.class {
        SubsetClass::Tail => format!("in the slowest cases, {subject} {takes} {longer} {like}"),
        SubsetClass::Fast => {
            let by =
                factor.map_or(String::new(), |factor| format!("{} ", words::times(1.0 / factor)));
            format!("{subject} {} {by}faster than {like}", if plural { "are" } else { "is" })
        }
        _ => format!("{subject} {takes} {longer} {like}"),
    }
}

fn quantity_claim(subset: &Subset, voice: &Voice) -> String {
    let selection = &subset.selection;
    let of = match &selection.conditions.0[..] {
        [] => String::new(),
        conditions => format!(" with {}", voice.conditions(conditions)),
    };
    let side = match subset.class {
        SubsetClass::Tail => "higher at its peaks",
        SubsetClass::Fast => "lower",
        _ => "higher",
    };
    let is = if selection.end.is_some() { "was" } else { "is" };
    format!("{}{of} {is} {side} than {}", voice.name(), like_of_quantity(selection, voice))
}

fn if_fixed(subset: &Subset, voice: &Voice) -> String {
    subset.if_fixed.map_or(String::new(), |fixed| {
        let [mean_now, mean, p95_now, p95] = [fixed.mean_now, fixed.mean, fixed.p95_now, fixed.p95].map(|value| voice.amount(value));
        format!(" Without the difference, the overall mean would be {mean} (now {mean_now}) and the p95 {p95} (now {p95_now}).")
    })
}

fn alike(voice: &Voice) -> String {
    match voice.kinds {
        [] => String::new(),
        columns => format!(
            " with the same {}",
            words::list(&columns.iter().map(|column| &column.name).collect::<Vec<_>>(), 4)
        ),
    }
}

pub fn why_cause(subset: &Subset, effort: Effort, voice: &Voice) -> String {
    let lost = match voice.is_latency() && subset.cost > 0.0 {
        true => format!(" Time lost: {}.", voice.amount(subset.cost)),
        false => String::new(),
    };
    format!(
        "Ranked among {}{}: z = {}, {} after allowing for {} tried. Its p95 is {} against {}.{lost}{}",
        voice.rows(subset.like.rows),
        alike(voice),
        words::number(subset.statistic),
        words::p_value(subset.p_value),
        words::counted(effort.subsets.max(1) as f64, "subset"),
        voice.amount(subset.figures.p95),
        voice.amount(subset.like.p95),
        if_fixed(subset, voice),
    )
}

/// `rest` names the rows that it is set against.
pub fn of_kind(subset: &Subset, impact: f64, is_always: bool, rest: &str, voice: &Voice) -> String {
    let (figures, like, conditions) = (subset.figures, subset.like, &subset.selection.conditions.0);
    let is_high = subset.direction == Direction::High;
    let by_tail = is_high && voice.is_latency() && figures.median < 2.0 * like.median;
    let [median, p95, others] =
        [figures.median, figures.p95, like.median].map(|value| voice.amount(value));
    let facts = if by_tail {
        format!("median {median}, but p95 {p95}")
    } else {
        format!("median {median} against {others} for {rest}")
    };
    let size = format!("{} ({})", voice.rows(figures.rows), words::percent(subset.share));
    if !voice.is_latency() {
        let side = if is_high { "high" } else { "low" };
        return format!(
            "{} with {} is always {side}: {facts}, in {size}.",
            voice.name(),
            voice.conditions(conditions)
        );
    }
    let (subject, plural) = voice.subject(conditions);
    let speed = if by_tail {
        "often slow"
    } else if is_high && is_always {
        "always slow"
    } else if is_high {
        "mostly slow"
    } else {
        "always fast"
    };
    let be = if plural { "are" } else { "is" };
    voice.dated(
        None,
        None,
        &format!(
            "{subject} {be} {speed} ({facts}): {size} take {} of all waiting time.",
            words::percent(impact)
        ),
    )
}

pub fn why_kind(subset: &Subset, voice: &Voice) -> String {
    let (z, p) = (words::number(subset.statistic), words::p_value(subset.p_value));
    format!(
        "Ranked among all other kinds: z = {z}, {p}. A kind of request can be so by its nature.{}",
        if_fixed(subset, voice)
    )
}

pub fn searched(
    result: &Subsets,
    measured_rows: Option<usize>,
    columns: &[String],
    effort: Effort,
    voice: &Voice,
) -> String {
    let (rows, has_failures) =
        (measured_rows.unwrap_or(voice.table.rows), voice.table.failure.is_some());
    if measured_rows.is_none() && !has_failures {
        return format!("{NO_DURATION} With no status either, there is nothing to search.");
    }
    if rows < 2 * FEWEST_ROWS {
        return format!(
            "Too few rows to compare: {}, where {} are needed.",
            voice.rows(rows as f64),
            2 * FEWEST_ROWS
        );
    }
    let has_cause =
        result.subsets.iter().any(|subset| subset.direction == Direction::High && !subset.inherent);
    let measured = if voice.is_latency() {
        "is slower".into()
    } else {
        format!("has a higher {}", voice.name())
    };
    let missing: Vec<&str> = [
        (measured_rows.is_some() && !has_cause, measured.as_str()),
        (has_failures && result.failures.is_empty(), "fails more"),
    ]
    .into_iter()
    .filter_map(|(missing, what)| missing.then_some(what))
    .collect();
    let verdict = if missing.is_empty() {
        String::new()
    } else {
        format!(
            "No subset {} than similar {}s, or than at other times. ",
            missing.join(" or "),
            voice.noun()
        )
    };
    let what = match columns {
        [] => format!(
            "No column divides the {}, so only their times were searched.",
            voice.rows(rows as f64)
        ),
        _ => format!(
            "Searched {} of {}, by up to three of {}, each against the other {}s{}.",
            words::counted(effort.subsets.max(1) as f64, "subset"),
            voice.rows(rows as f64),
            words::list(columns, 12),
            voice.noun(),
            alike(voice),
        ),
    };
    let left_out = result.measure.iter().flat_map(|measure| &measure.left_out);
    let lack = if measured_rows.is_none() { format!("{NO_DURATION} ") } else { String::new() };
    left_out.fold(lack + &verdict + &what, |text, left_out| text + " " + &left_out.text)
}
