//! The kinds of request against each other: their plain table, and those that stand out in it.

use super::{
    Direction, KindFigures, LikeFigures, SAME_FIGURE, Selection, Subset, SubsetClass, causes,
    sentences,
};
use crate::analysis::workload::Figures;
use crate::analysis::workload::kinds::{FEWEST_ROWS, Kinds, RARE};
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::scale::LEVELS_PER_UNIT;
use crate::analysis::workload::search::Effort;
use crate::analysis::workload::voice::Voice;
use crate::stats::histogram::Histogram;
use crate::stats::ranking::descending;
use crate::table::{Condition, Dictionary, Meaning, RowSet, Table, Where, rows_where};

const MOST_SLOW: usize = 5;
const MOST_FAST: usize = 2;
/// A kind stands out at this many times the others' median or mean.
const STANDS_OUT: f64 = 3.0;
/// A slow kind must take this share of all time, and a fast one hold this share of the rows.
const LEAST_IMPACT: f64 = 0.01;
const LEAST_FAST_SHARE: f64 = 0.05;
/// A long tail has a p95 of this many medians, and matters in a kind with this share of all time.
const LONG_TAIL: f64 = 10.0;
const LONG_TAIL_IMPACT: f64 = 0.1;
/// A kind with this share of all time is judged on all its rows, whatever causes lie inside it.
const DOMINANT_IMPACT: f64 = 0.5;
/// Kinds are few and differ widely, so a lower z than a search's will do.
const LEAST_Z: f64 = 3.5;

/// With no measure, only the rows are counted.
pub fn kind_table(table: &Table, measure: Option<&Measure>, kinds: &Kinds) -> Vec<KindFigures> {
    let counted = || {
        let mut figures = vec![Figures::default(); kinds.count()];
        for (row, &kind) in kinds.of_row.iter().enumerate() {
            figures[kind as usize].rows += table.weight(row);
        }
        figures
    };
    let figures = measure
        .map_or_else(counted, |measure| Figures::by_group(measure, &kinds.of_row, kinds.count()));
    let all: f64 = figures.iter().map(|figures| figures.rows).sum();
    let figures = figures.into_iter().enumerate();
    let rows =
        figures.filter(|(_, figures)| figures.rows > 0.0).map(|(kind, figures)| KindFigures {
            conditions: (kind != RARE as usize).then(|| Where(kinds.conditions(kind))),
            figures,
            share: figures.rows / all,
            impact: measure.map_or(0.0, |measure| measure.share_of_total(figures.total)),
        });
    let mut table: Vec<KindFigures> = rows.collect();
    descending(&mut table, |kind| if measure.is_some() { kind.impact } else { kind.share });
    table
}

/// The kinds that are always slow, and those that are always fast, judged without the `slowed` rows.
pub fn find(
    measure: &Measure,
    table: &[KindFigures],
    slowed: &RowSet,
    voice: &Voice,
) -> [Vec<Subset>; 2] {
    let mut usual = measure.histogram.clone();
    usual.add(&measure.histogram_of(&slowed.list()), -1.0);
    let judge = Judge { measure, slowed, usual, kinds: table.len(), voice };
    // A first look at the table spares reading the rows of ordinary kinds.
    let median = measure.scale.written(measure.histogram.quantile(0.5));
    let is_large = |kind: &KindFigures| kind.share >= 0.3;
    let slow = table.iter().filter(|kind| {
        kind.impact >= LEAST_IMPACT
            && kind.impact > kind.share
            && (is_large(kind)
                || kind.figures.median >= 2.0 * median
                || kind.impact >= 1.5 * kind.share
                || has_long_tail(kind.figures, kind.impact))
    });
    let mut fast: Vec<&KindFigures> = table
        .iter()
        .filter(|kind| {
            kind.share >= LEAST_FAST_SHARE
                && kind.impact < kind.share
                && (is_large(kind) || kind.figures.median <= median / 2.0)
        })
        .collect();
    descending(&mut fast, |kind| kind.share);
    let slow = slow.take(2 * MOST_SLOW).map(|kind| (kind, Direction::High));
    let likely: Vec<_> = slow.chain(fast.into_iter().map(|kind| (kind, Direction::Low))).collect();
    let rows = judge.rows(likely.iter().map(|(kind, _)| *kind));
    let found = crate::parallel::map(likely.into_iter().zip(rows), |((kind, direction), rows)| {
        judge.subset(kind, &rows, direction)
    });
    let (slow, fast): (Vec<Subset>, Vec<Subset>) =
        found.into_iter().flatten().partition(|subset| subset.direction == Direction::High);
    [slow.into_iter().take(MOST_SLOW).collect(), fast.into_iter().take(MOST_FAST).collect()]
}

/// Whether a kind with an ordinary median still takes much time, in its slowest rows.
fn has_long_tail(figures: Figures, impact: f64) -> bool {
    impact >= LONG_TAIL_IMPACT && figures.median > 0.0 && figures.p95 >= LONG_TAIL * figures.median
}

/// The client or user who made all of the requests, and not many others.
fn sole_client(table: &Table, rows: &[u32]) -> Option<Condition> {
    let mut people = table.columns.iter().filter(|column| column.meaning == Meaning::Person);
    people.find_map(|column| {
        let (text, first) = (column.text()?, *rows.first()? as usize);
        let code = text.codes.get(first);
        let is_sole = code != Dictionary::MISSING
            && rows.iter().all(|&row| text.codes.get(row as usize) == code)
            && (text.counts()[code as usize] as usize) < (2 * rows.len()).min(table.rows);
        is_sole.then(|| Condition::is(&column.name, text.get(first)))
    })
}

struct Judge<'a> {
    measure: &'a Measure<'a>,
    slowed: &'a RowSet,
    /// The levels of all rows that no cause slowed.
    usual: Histogram,
    kinds: usize,
    voice: &'a Voice<'a>,
}

impl Judge<'_> {
    /// The rows of each kind that take part and that no cause slowed.
    fn rows<'k>(&self, kinds: impl Iterator<Item = &'k KindFigures>) -> Vec<Vec<u32>> {
        let kinds: Vec<&KindFigures> = kinds.collect();
        let values: Vec<Option<&String>> = kinds
            .iter()
            .map(|kind| kind.conditions.as_ref()?.0.first()?.test.texts().first())
            .collect();
        let mut rows = vec![Vec::new(); values.len()];
        let Some(text) = self
            .voice
            .kinds
            .first()
            .and_then(|column| column.text())
            .filter(|_| !values.is_empty())
        else {
            return rows;
        };
        let mut place_of_code = vec![u8::MAX; text.dictionary.size()];
        for (place, code) in (0..)
            .zip(values)
            .filter_map(|(place, value)| Some((place, text.dictionary.find(value?)?)))
        {
            place_of_code[code as usize] = place;
        }
        let place_of_row = text.codes.bytes_looked_up(&place_of_code);
        for ((place, rows), kind) in (0..).zip(&mut rows).zip(kinds) {
            *rows = rows_where(&[(&place_of_row, place)]);
            rows.retain(|&row| {
                (!self.slowed.0[row as usize] || kind.impact >= DOMINANT_IMPACT)
                    && self.measure.takes_part(row as usize)
            });
        }
        rows
    }

    fn subset(&self, kind: &KindFigures, rows: &[u32], direction: Direction) -> Option<Subset> {
        let (measure, scale, conditions) =
            (self.measure, self.measure.scale, kind.conditions.clone()?);
        let (own, mut rest) = (measure.histogram_of(rows), self.usual.clone());
        let unslowed: Vec<u32> =
            rows.iter().copied().filter(|&row| !self.slowed.0[row as usize]).collect();
        rest.add(&measure.histogram_of(&unslowed), -1.0);
        if rows.len() < FEWEST_ROWS as usize || rest.total() < f64::from(FEWEST_ROWS) {
            return None;
        }
        // The step is added so that a median of zero gives a ratio too.
        let ratio = |read: &dyn Fn(&Histogram) -> f64| match scale.is_logarithmic() {
            true => (read(&own) + scale.step) / (read(&rest) + scale.step),
            false => ((own.centre() - rest.centre()) / LEVELS_PER_UNIT * 2.0).exp(),
        };
        let at = |share: f64| ratio(&|histogram| scale.value(histogram.quantile(share)));
        let mean = |histogram: &Histogram| histogram.mean_of(|level| scale.value(level));
        let z = own.rank_z(&rest, rows.len() as f64, (measure.seen - rows.len()) as f64);
        let figures = if own.total() > 0.99 * kind.figures.rows {
            kind.figures
        } else {
            Figures::of(measure, rows)
        };
        let impact = measure.share_of_total(figures.total);
        let stands_out = match direction {
            // The others' median jumps about when a common kind is taken out, so their mean must agree.
            Direction::High if z >= LEAST_Z && ratio(&mean) >= 2.0 => at(0.5).max(at(0.9)) >= 2.0,
            Direction::High => {
                z >= LEAST_Z
                    && ((at(0.5) >= STANDS_OUT && kind.share < 0.25)
                        || has_long_tail(figures, impact))
            }
            Direction::Low => z <= -LEAST_Z && at(0.5) <= 1.0 / STANDS_OUT,
        };
        if !stands_out {
            return None;
        }
        let (like, effort) = (like_figures(measure, &rest), Effort { subsets: self.kinds });
        let cost = figures.total - figures.rows * mean(&rest);
        rest.add(&rest.clone(), own.total() / rest.total() - 1.0);
        let mut subset = Subset {
            selection: Selection { conditions, ..Selection::default() },
            class: if direction == Direction::High {
                SubsetClass::Inherent
            } else {
                SubsetClass::Fast
            },
            direction,
            inherent: true,
            figures,
            share: measure.share_of_rows(figures.rows),
            rest_mean: measure.mean_without(figures.rows, figures.total)?,
            like,
            factor: (like.median > 0.0).then(|| figures.median / like.median),
            cost,
            cost_share: measure.share_of_total(cost),
            if_fixed: (direction == Direction::High)
                .then(|| causes::if_fixed(measure, cost.max(0.0), &own, &rest, |level| level)),
            statistic: z,
            p_value: effort.p_value(z),
            text: String::new(),
            why: String::new(),
        };
        let is_always = unslowed.len() as f64 > 0.9 * rows.len() as f64
            && own.quantile(0.1) > rest.quantile(0.5);
        let mut others = measure.histogram.clone();
        others.add(&own, -1.0);
        let is_plain = like_figures(measure, &others).median <= SAME_FIGURE * like.median;
        let rest = if is_plain { "the rest" } else { "the rest, other findings aside" };
        subset.text = sentences::of_kind(&subset, impact, is_always, rest, self.voice);
        if figures.rows < kind.figures.rows {
            let others = self.voice.rows(kind.figures.rows - figures.rows);
            subset.text += &format!(" That leaves out {others} in other findings.");
        } else if direction == Direction::High
            && let Some(client) = sole_client(measure.table, rows)
            && !self.voice.is_kind(&client)
        {
            subset.text += &format!(" All of them have {}.", self.voice.condition(&client));
        }
        subset.why = sentences::why_kind(&subset, self.voice);
        Some(subset)
    }
}

/// The figures of a histogram of levels.
pub fn like_figures(measure: &Measure, levels: &Histogram) -> LikeFigures {
    let [median, p95, p99] =
        [0.5, 0.95, 0.99].map(|share| measure.scale.written(levels.quantile(share)));
    LikeFigures { rows: levels.total(), median, p95, p99 }
}
