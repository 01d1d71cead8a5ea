//! Before and after: two files, two ranges of time, or any two filters.

use super::brush::plain_card;
use super::correlation::pair_place;
use super::plots::distribution;
use crate::analysis::contrast::{BeforeAfter, CompareOptions, Side, compare};
use crate::analysis::shifts::{Shift, shifts};
use crate::engine::sources::Log;
use crate::engine::syntax::unquoted;
use crate::engine::{Answer, Engine, Unanswerable};
use crate::finding::{Kind, words};
use crate::report::figure::Figure;
use crate::report::page::{Block, Control};
use crate::report::place::ComparePlace;
use crate::report::sheet::{Cell, Sheet};
use crate::table::{Clock, Filter, Grid, RowSet, Table, Timestamp, Unit, zone_named};
use std::sync::Arc;

/// The column that tells joined files apart.
const FILE: &str = "file";

/// A range of time as the operator would type it.
pub fn range_as_filter(from: Option<Timestamp>, to: Option<Timestamp>, clock: &Clock) -> String {
    let term = |operator: &str, time: Option<Timestamp>| {
        Some(format!("time{operator}{}", clock.say_exactly(time?)))
    };
    [term(">=", from), term("<", to)].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The metrics that changed, or a note that none did. Nothing where there are no metrics.
pub fn shift_sheet(changed: Vec<(&Grid, Vec<Shift>)>) -> Option<Block> {
    let mut sheet = Sheet::new("Metrics that changed", &["What it did"]);
    for shift in changed.iter().flat_map(|(_, shifts)| shifts) {
        sheet.add_linked(vec![Cell::text(&shift.text)], pair_place(&shift.series, None), false);
    }
    let searched: usize = changed.iter().map(|(grid, _)| grid.series.len()).sum();
    let none = || {
        (searched > 0).then(|| {
            Block::Note(format!(
                "No metric changed more than it usually does ({} checked).",
                words::count(searched as f64)
            ))
        })
    };
    Block::sheet_panel(sheet).or_else(none)
}

impl Engine {
    pub(super) fn compare_view(&self, place: &mut ComparePlace) -> Answer<Vec<Block>> {
        let shown = self.selection.scope.zone_name();
        if let Some(zone) = place
            .zone
            .replace(shown.into())
            .filter(|zone| zone != shown)
            .and_then(|zone| zone_named(&zone))
        {
            let sides = place.before.iter_mut().chain(&mut place.after);
            sides.for_each(|side| *side = self.retimed(side, &zone));
        }
        let [before, after] = self.default_sides(place.source.as_deref());
        let sides =
            [place.before.get_or_insert(before).clone(), place.after.get_or_insert(after).clone()];
        let mut controls = Vec::from_iter(self.source_control(place.source.as_deref()));
        controls.push(Control::text("before", "Before", place.before.clone(), "time<14:00"));
        controls.push(Control::text("after", "After", place.after.clone(), "time>=14:00"));
        let or_a_log = if self.selection.data.logs.len() > 1 {
            ", or a log's name as the Log menu has it"
        } else {
            ""
        };
        let hint = Block::Note(format!(
            "Each side is a filter, such as time<14:00, file=old.log or version=3.1{or_a_log}."
        ));
        let found = self
            .comparison(place.source.as_deref(), &sides)
            .unwrap_or_else(|error| super::explained(&error.0));
        Ok([vec![Block::Controls(controls), hint], found].concat())
    }

    /// Two files where there are two, or else the times before and after the main change, or the two halves.
    fn default_sides(&self, source: Option<&str>) -> [String; 2] {
        let data = &self.selection.data;
        let table = self.selection.log(source).map(|log| &log.table).filter(|table| table.rows > 0);
        if let Some((files, rows)) =
            table.and_then(|table| Some((table.column(FILE)?.text()?, table.rows)))
        {
            let first = files.get(0);
            if let Some(last) =
                (0..rows).rev().map(|row| files.get(row)).find(|file| *file != first)
            {
                return [first, last].map(|file| format!("{FILE}=\"{file}\""));
            }
        }
        let span = table.and_then(|table| table.span()).or(data.span());
        let change = self
            .told()
            .iter()
            .filter(|told| {
                matches!(told.finding.kind, Kind::Slowdown | Kind::Failures | Kind::Break)
            })
            .filter_map(|told| told.finding.start)
            .find(|&start| span.is_some_and(|(first, last)| first < start && start < last));
        let cut = change
            .or(span.map(|(first, last)| Timestamp(first.0.midpoint(last.0))))
            .map(|cut| Timestamp(cut.0 - cut.0 % Timestamp::SECOND));
        [range_as_filter(None, cut, self.clock()), range_as_filter(cut, None, self.clock())]
    }

    fn side(&self, source: Option<&str>, typed: &str) -> Answer<(Option<&Arc<Log>>, Filter)> {
        let file = unquoted(typed.trim().strip_prefix("file=").unwrap_or(typed));
        let is_named = |log: &&Arc<Log>| {
            log.label == typed || (log.requests && self.receipts[log.receipt].files == [file])
        };
        match self.selection.data.logs.iter().find(is_named) {
            Some(log) => Ok((Some(log), Filter::default())),
            None if typed.trim().is_empty() => Err(Unanswerable("this file has no times to cut it at. Give a filter for each side, or drag across a chart under Findings to set some rows against the rest".into())),
            None => Ok((self.selection.log(source).filter(|log| log.requests), self.narrow(Filter::default(), typed)?)),
        }
    }

    fn comparison(
        &self,
        source: Option<&str>,
        [before, after]: &[String; 2],
    ) -> Answer<Vec<Block>> {
        let (before, after) = (self.side(source, before)?, self.side(source, after)?);
        let is_a_range = |filter: &Filter| filter.from.or(filter.to).is_some();
        let grids =
            self.selection.data.grids.iter().filter(|grid| {
                grid.start.is_some() && is_a_range(&before.1) && is_a_range(&after.1)
            });
        let holds_both = |grid: &&Arc<Grid>| {
            [&before.1, &after.1]
                .iter()
                .all(|filter| !grid.samples_between(filter.from, filter.to).is_empty())
        };
        let changed = grids.filter(holds_both).map(|grid| {
            let [baseline, range] =
                [&before.1, &after.1].map(|filter| grid.samples_between(filter.from, filter.to));
            (&**grid, shifts(grid, range, Some(baseline), self.clock()))
        });
        let metrics = shift_sheet(changed.collect());
        let (Some(first), Some(second)) = (before.0, after.0) else {
            return metrics.map(|metrics| vec![metrics]).ok_or_else(|| {
                Unanswerable("metrics are compared between two ranges of time, each of which must hold some samples".into())
            });
        };

        let sides = [(first, &before.1), (second, &after.1)].map(|(log, filter)| Side {
            table: &log.table,
            rows: filter.rows(&log.table).unwrap_or_else(|| RowSet(vec![true; log.table.rows])),
        });
        let found = compare(&sides[0], &sides[1], &CompareOptions::default(), self.clock())?;
        let mut overall = vec![Block::Lead(found.summary.clone())];
        let column = found.measure.as_ref().map(|measure| &measure.column);
        let layers = [("before", &sides[0]), ("after", &sides[1])]
            .map(|(name, side)| (name, side.table, &side.rows));
        let chart = column.and_then(|column| distribution(&layers, column));
        overall.extend(chart.map(|chart| {
            Figure::new("compare", "Share of requests by latency", 190.0, chart).into()
        }));

        let subsets = found.subsets.iter().map(|subset| {
            (Kind::Slowdown, &subset.selection.conditions, [&subset.text, &subset.why])
        });
        let failures = found.failures.iter().map(|failing| {
            (Kind::Failures, &failing.selection.conditions, [&failing.text, &failing.why])
        });
        let cards = subsets
            .chain(failures)
            .map(|(kind, conditions, texts)| plain_card(second, kind, conditions, texts, &after.1));
        let left = [Block::Panel(overall)].into_iter().chain(cards).collect();
        Ok(vec![Block::Columns(
            48,
            left,
            Block::sheet_panel(kinds_sheet(&found, &second.table))
                .into_iter()
                .chain(metrics)
                .collect(),
        )])
    }
}

fn kinds_sheet(found: &BeforeAfter, table: &Table) -> Sheet {
    let unit = found.measure.as_ref().map_or(&Unit::Plain, |measure| &measure.unit);
    let mut sheet = Sheet::new(
        "Every kind of request",
        &["Kind", "Now", "Factor", "Median before", "Median after", "Rows before", "Rows after"],
    );
    for kind in &found.kinds {
        let name = kind.conditions.as_ref().map_or(Cell::text(words::RARE_KINDS), |conditions| {
            Cell::conditions(&conditions.0, table)
        });
        let medians = [kind.before, kind.after]
            .map(|side| Cell::amount(side.map(|figures| figures.median), unit));
        let rows = [kind.before, kind.after]
            .map(|side| Cell::number(side.map_or(0.0, |figures| figures.rows), words::count));
        let verdict =
            [name, Cell::text(kind.verdict.word()), Cell::number(kind.factor, words::times)];
        sheet.add(verdict.into_iter().chain(medians).chain(rows).collect());
    }
    Sheet { shown: 15, ..sheet }
}
