//! The figures of a subset that differs from its like.

use super::{Direction, IfFixed, LikeFigures, Selection, Subset, SubsetClass, sentences};
use crate::analysis::workload::Figures;
use crate::analysis::workload::dimensions::conditions_of;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::search::levels::Shift;
use crate::analysis::workload::search::{
    Comparison, Effort, FEWEST_ROWS, Found, Space, Timing, least_factor,
};
use crate::analysis::workload::tally::Effect;
use crate::analysis::workload::voice::Voice;
use crate::stats::histogram::Histogram;
use crate::table::{Condition, Meaning, Test, Timestamp, Where, is_address};

/// A cause with a clear factor must cost this share of all time, or slow down this share of the rows
/// by as much again. A milder one must cost more, the milder it is.
const LEAST_COST: f64 = 0.0002;
pub const CLEAR_FACTOR: f64 = 2.0;
const LEAST_MILD_COST: f64 = 0.0025;
/// Any server pauses now and then, which lengthens its tail.
const LEAST_TAIL_COST: f64 = 0.01;
/// A blip, a handful of rows, a range with an upper end, or a constant difference between servers with different jobs
/// must have a clear factor and cost this share.
const LEAST_DOUBTFUL_COST: f64 = 0.1;
/// What is set against its own past must move its median by this much: a change in the mix of its rows
/// moves the mean rank further than the median.
const LEAST_ONSET_FACTOR: f64 = 1.4;
/// On a linear scale, a level that is steady enough makes any change significant. This much can be read.
const LEAST_READABLE_FACTOR: f64 = 1.02;
/// Shares of the log's time: a subset within the first is dated, but for an end within the second of the log's own.
const SHORT_VISIT: f64 = 0.1;
const AT_THE_EDGE: f64 = 0.005;

pub fn selection<C>(space: &Space, found: &Found<C>) -> Selection {
    let time = |row: Option<usize>| space.table.time_at(row?);
    let conditions = Where(conditions_of(&space.dimensions, &found.clauses));
    let (onset, end) = visit(space, found).unwrap_or((time(found.onset), time(found.end)));
    Selection { conditions, onset, end, own_past: found.own_past }
}

/// When a subset came and went, if it was there for only a short part of the log, as a scanner is.
fn visit<C>(space: &Space, found: &Found<C>) -> Option<(Option<Timestamp>, Option<Timestamp>)> {
    let time = |row: Option<&u32>| space.table.time_at(*row? as usize);
    let ((first, last), from, to) =
        (space.table.span()?, time(found.rows.first())?, time(found.rows.last())?);
    let is_short = |length: i64, share: f64| (length as f64) < share * (last.0 - first.0) as f64;
    (space.timing == Timing::Any
        && found.onset.or(found.end).is_none()
        && is_short(to.0 - from.0, SHORT_VISIT))
    .then(|| {
        (
            (!is_short(from.0 - first.0, AT_THE_EDGE)).then_some(from),
            (!is_short(last.0 - to.0, AT_THE_EDGE)).then_some(to),
        )
    })
}

/// `None` where the medians or the tails do not show what the ranks did, or it costs too little.
pub fn describe(
    measure: &Measure,
    space: &Space,
    found: &Found<Shift>,
    effort: Effort,
    voice: &Voice,
) -> Option<Subset> {
    let (shift, scale) = (&found.comparison, measure.scale);
    let figures = Figures::of(measure, &found.rows);
    let read = |histogram: &Histogram, rows: f64| {
        let [median, p95, p99] =
            [0.5, 0.95, 0.99].map(|share| scale.written(shift.level(histogram.quantile(share))));
        LikeFigures { rows, median, p95, p99 }
    };
    let like = read(&shift.like, shift.like_rows);
    // Where some rows have no like, only the others are compared.
    let own = match shift.own.total() > 0.9 * figures.rows {
        true => LikeFigures {
            rows: figures.rows,
            median: figures.median,
            p95: figures.p95,
            p99: figures.p99,
        },
        false => read(&shift.own, shift.own.total()),
    };
    let ratio = |own: f64, like: f64| (like > 0.0 && own >= 0.0).then(|| own / like);
    let moves_median =
        !scale.is_logarithmic() || own.median >= least_factor(Effect::Higher).sqrt() * like.median;
    let is_about_time = found
        .clauses
        .iter()
        .all(|clause| space.dimensions[clause.dimension].meaning() == Meaning::Calendar);
    let (class, factor) = match found.effect {
        Effect::Lower if own.median < like.median => {
            (SubsetClass::Fast, ratio(own.median, like.median))
        }
        Effect::Lower => return None,
        Effect::Higher if moves_median && own.median > like.median => (
            if is_about_time { SubsetClass::Everything } else { SubsetClass::Cause },
            ratio(own.median, like.median),
        ),
        _ if shift.factor(Effect::Tail) >= least_factor(Effect::Tail) => {
            let (own, like) = sentences::worst_tail(own, like).1;
            if own <= like {
                return None;
            }
            (SubsetClass::Tail, ratio(own, like))
        }
        _ => return None,
    };

    let mean =
        |histogram: &Histogram| histogram.mean_of(|position| scale.value(shift.level(position)));
    let total = if own.rows == figures.rows { figures.total } else { own.rows * mean(&shift.own) };
    // Means follow single outliers, so a shift's cost is taken from its factor.
    let cost = match class {
        SubsetClass::Cause | SubsetClass::Everything if scale.is_logarithmic() => {
            total * (1.0 - 1.0 / shift.factor(Effect::Higher))
        }
        _ => total - own.rows * mean(&shift.like),
    };
    let direction = if class == SubsetClass::Fast { Direction::Low } else { Direction::High };
    let cost = if direction == Direction::High { cost.max(0.0) } else { cost.min(0.0) };
    let mut subset = Subset {
        selection: selection(space, found),
        class,
        direction,
        inherent: false,
        figures,
        share: measure.share_of_rows(figures.rows),
        rest_mean: measure.mean_without(figures.rows, figures.total).unwrap_or(figures.mean),
        like,
        factor,
        cost,
        cost_share: measure.share_of_total(cost),
        if_fixed: (direction == Direction::High && voice.other_side.is_none()).then(|| {
            if_fixed(measure, cost, &shift.own, &shift.like, |position| shift.level(position))
        }),
        statistic: found.z,
        p_value: effort.p_value(found.z),
        text: String::new(),
        why: String::new(),
    };
    subset.text = sentences::of_cause(&subset, own, scale.is_logarithmic(), voice);
    subset.why = sentences::why_cause(&subset, effort, voice);
    matters(&subset, measure, space, found).then_some(subset)
}

/// All rows' figures with `own` replaced by `like`, whose positions `level` turns into levels.
pub fn if_fixed(
    measure: &Measure,
    cost: f64,
    own: &Histogram,
    like: &Histogram,
    level: impl Fn(f64) -> f64,
) -> IfFixed {
    let p95_now = measure.histogram.quantile(0.95);
    let mut changes = own
        .0
        .iter()
        .zip(&like.0)
        .enumerate()
        .map(|(bin, (own, like))| (level(bin as f64 + 0.5), like - own))
        .peekable();
    let mut left = 0.95 * measure.moments.count;
    let reached = measure.histogram.0.iter().enumerate().position(|(level, weight)| {
        left -= weight
            + std::iter::from_fn(|| changes.next_if(|change| change.0 < level as f64 + 1.0))
                .map(|change| change.1)
                .sum::<f64>();
        left <= 0.0
    });
    let p95 = reached.map_or(p95_now, |level| p95_now.min(level as f64 + 1.0));
    let mean_now = measure.moments.mean().unwrap_or(0.0);
    IfFixed {
        mean_now,
        mean: mean_now - cost / measure.moments.count,
        p95_now: measure.scale.written(p95_now),
        p95: measure.scale.written(p95),
    }
}

/// Whether the subset is worth the operator's time. In a real log nearly everything differs a little.
fn matters(subset: &Subset, measure: &Measure, space: &Space, found: &Found<Shift>) -> bool {
    let factor = subset
        .factor
        .filter(|_| measure.scale.is_logarithmic())
        .map_or(CLEAR_FACTOR, |factor| factor.max(1.0 / factor));
    let is_constant = !found.own_past && found.onset.or(found.end).is_none();
    // A small answer that is slow is most often the effect of a timeout.
    let is_capped =
        |condition: &Condition| matches!(condition.test, Test::Range { to: Some(_), .. });
    let is_doubtful = || {
        subset.selection.conditions.0.iter().any(is_capped)
            || found.rows.len() < FEWEST_ROWS
            || space.is_blip(&found.rows)
            || (is_constant && space.names_unlike_servers(&found.clauses, &found.rows))
    };
    // Clients lie at different distances, so some are always a little slower.
    let names_address = |condition: &Condition| {
        space.table.column(&condition.column).is_some_and(|own| own.meaning == Meaning::Person)
            && condition.test.texts().iter().any(|text| is_address(text))
    };
    let least_factor = match space.timing {
        _ if !found.own_past && subset.selection.conditions.0.iter().any(names_address) => {
            CLEAR_FACTOR
        }
        Timing::Any if found.own_past => LEAST_ONSET_FACTOR,
        _ => 1.0,
    };
    let is_unreadable = |factor: f64| factor.max(1.0 / factor) < LEAST_READABLE_FACTOR;
    match subset.cost_share {
        _ if factor < least_factor || subset.factor.is_some_and(is_unreadable) => false,
        LEAST_DOUBTFUL_COST.. if factor >= CLEAR_FACTOR => true,
        _ if is_doubtful() => false,
        cost if subset.class == SubsetClass::Tail => cost >= LEAST_TAIL_COST,
        cost if factor >= CLEAR_FACTOR => cost.max(subset.share * (factor - 1.0)) >= LEAST_COST,
        // From a 0.25% share just under the clear factor to 4% at the least one.
        cost => cost * (factor - 1.0).powi(2) >= LEAST_MILD_COST,
    }
}
