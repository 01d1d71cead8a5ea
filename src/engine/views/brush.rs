//! What is different in a range that the operator dragged over.

use super::compare::{range_as_filter, shift_sheet};
use crate::analysis::contrast::brush;
use crate::analysis::shifts::shifts;
use crate::analysis::workload::WorkloadOptions;
use crate::chart::{Ink, Shape};
use crate::engine::sources::Log;
use crate::engine::{Answer, Engine};
use crate::finding::{Kind, words};
use crate::report::figure::Figure;
use crate::report::page::{Block, Card, Link};
use crate::report::place::{Brush, ComparePlace, Place, RowQuery};
use crate::report::sheet::{Cell, Sheet};
use crate::table::{Condition, Filter, Term, Test, Timestamp, Where};
use std::ops::Range;

const SUBSETS_TOLD: usize = 4;

impl Brush {
    /// Shows the brush on a chart of the timeline.
    pub(super) fn mark(&self, figure: &mut Figure) {
        let (from, to) = self.across;
        match self.values.filter(|_| figure.measure.is_some() && figure.measure == self.measure) {
            Some((low, high)) => figure.chart.add(
                "",
                Ink::TROUBLE,
                Shape::Line { x: vec![from, from, to, to], y: vec![low, high, high, low] },
            ),
            None => figure.chart.add("", Ink::TROUBLE, Shape::Span { from, to }),
        }
        for x in [from, to] {
            figure.chart.add("", Ink::TROUBLE, Shape::Mark { x });
        }
        if let Some((low, _)) = self.values.filter(|_| figure.measure == self.measure) {
            figure.chart.add(
                "",
                Ink::TROUBLE,
                Shape::Line { x: vec![from, to], y: vec![low, low] },
            );
        }
    }

    /// The edges as times, out to whole seconds where the range is long enough not to mind.
    fn times(&self) -> (Timestamp, Timestamp) {
        let step = if self.across.1 - self.across.0 > Timestamp::MINUTE as f64 {
            Timestamp::SECOND as f64
        } else {
            1.0
        };
        (
            Timestamp(((self.across.0 / step).floor() * step) as i64),
            Timestamp(((self.across.1 / step).ceil() * step) as i64),
        )
    }

    /// The edges as positions among `count` rows, which the axis numbers from 1.
    fn positions(&self, count: usize) -> Range<usize> {
        let position = |x: f64| (x.round() as usize).saturating_sub(1).min(count);
        position(self.across.0)..position(self.across.1 + 1.0)
    }

    fn condition(&self) -> Option<Condition> {
        let (low, high) = self.values?;
        // The slack takes in the extremes, which lie exactly on the chart's border.
        let test =
            Test::Range { from: Some(low - 1e-9 * low.abs()), to: Some(high + 1e-9 * high.abs()) };
        Some(Condition { column: self.measure.clone()?, test })
    }
}

impl Engine {
    pub(super) fn brush_blocks(&self, brushed: &Brush) -> Vec<Block> {
        let data = &self.selection.data;
        let log = self
            .selection
            .log_with(None, brushed.measure.as_deref())
            .ok()
            .filter(|log| log.requests);
        let timed =
            log.as_ref().map_or_else(|| data.span().is_some(), |log| log.table.times.is_some());
        let (from, to) = brushed.times();
        let range = match timed {
            true => format!("from {} to {}", self.clock().say(from), self.clock().say(to)),
            false => format!(
                "in rows {} to {}",
                words::count(brushed.across.0),
                words::count(brushed.across.1)
            ),
        };
        let values = brushed
            .condition()
            .zip(log.as_ref())
            .map(|(condition, log)| format!(", with {}", words::condition(&condition, &log.table)));
        let mut blocks = vec![Block::Heading(format!(
            "What is different {range}{}",
            values.unwrap_or_default()
        ))];
        blocks.push(Block::Links(self.brush_links(brushed, log.as_deref(), timed)));
        if let Some(log) = &log {
            blocks.extend(
                self.different_rows(brushed, log)
                    .unwrap_or_else(|error| super::explained(&error.0)),
            );
        }
        let grids = data.grids.iter().filter(|grid| grid.start.is_some() == timed);
        let changed = grids.map(|grid| {
            let samples = if timed {
                grid.samples_between(Some(from), Some(to))
            } else {
                brushed.positions(grid.samples())
            };
            (&**grid, shifts(grid, samples, None, self.clock()))
        });
        blocks.extend(shift_sheet(changed.collect()));
        blocks
    }

    fn brush_links(&self, brushed: &Brush, log: Option<&Log>, timed: bool) -> Vec<Link> {
        let mut links = Vec::new();
        if timed {
            let ((from, to), mut scope) = (brushed.times(), self.selection.scope.clone());
            let conditions = Vec::from_iter(brushed.condition().filter(|_| log.is_some()));
            (scope.filter.from, scope.filter.to) = (Some(from), Some(to));
            scope.filter.terms.extend(conditions.iter().map(|condition| Term {
                condition: condition.clone(),
                exclude: false,
                partial: false,
            }));
            let (source, highest) =
                (log.map(|log| log.label.clone()), log.and_then(|log| log.table.duration.clone()));
            let rows = RowQuery {
                source: source.clone(),
                conditions,
                from: Some(from),
                to: Some(to),
                highest,
                ..RowQuery::default()
            };
            let (before, after) = (
                range_as_filter(None, Some(from), self.clock()),
                range_as_filter(Some(from), Some(to), self.clock()),
            );
            links.push(Link::rescoping("Keep only this", scope));
            links.push(Link::to(
                "Compare with before",
                Place::Compare(ComparePlace {
                    source,
                    before: Some(before),
                    after: Some(after),
                    zone: Some(self.selection.scope.zone_name().into()),
                }),
            ));
            links.push(Link::to("Its rows", Place::Rows(rows)));
        }
        links.push(Link::to("Back to the findings", Place::default()));
        links
    }

    fn different_rows(&self, brushed: &Brush, log: &Log) -> Answer<Vec<Block>> {
        let (table, (from, to)) = (&*log.table, brushed.times());
        let mut rows = table.matching(brushed.condition().as_slice());
        rows.keep_only(if table.times.is_some() {
            table.rows_between(Some(from), Some(to))
        } else {
            brushed.positions(table.rows)
        });
        let measure = brushed.measure.clone().filter(|name| Some(name) != table.duration.as_ref());
        let found = brush(
            table,
            &rows,
            &WorkloadOptions { measure, ..WorkloadOptions::default() },
            self.clock(),
        )?;

        let mut blocks = vec![Block::Panel(vec![Block::Lead(found.summary)])];
        let subsets = found.subsets.iter().take(SUBSETS_TOLD).map(|subset| {
            (Kind::Slowdown, &subset.selection.conditions, &subset.text, &subset.why)
        });
        let failures = found.failures.iter().take(SUBSETS_TOLD).map(|failing| {
            (Kind::Failures, &failing.selection.conditions, &failing.text, &failing.why)
        });
        blocks.extend(subsets.chain(failures).map(|(kind, conditions, text, why)| {
            plain_card(
                log,
                kind,
                conditions,
                [text, why],
                &Filter { from: Some(from), to: Some(to), ..Filter::default() },
            )
        }));
        for (title, listed) in [
            ("More common here than elsewhere", &found.over_represented),
            ("Missing here", &found.missing),
        ] {
            let mut sheet = Sheet::new(title, &["Rows with", "Here", "Elsewhere"]);
            for subset in listed {
                let shares = [subset.inside, subset.outside]
                    .map(|share| Cell::number(share, words::percent));
                sheet.add(
                    [Cell::conditions(&subset.conditions.0, table)]
                        .into_iter()
                        .chain(shares)
                        .collect(),
                );
            }
            blocks.extend(Block::sheet_panel(sheet));
        }
        Ok(blocks)
    }
}

/// A card with no chart of its own, for a finding that the chart beside it shows.
pub fn plain_card(
    log: &Log,
    kind: Kind,
    conditions: &Where,
    [text, why]: [&String; 2],
    side: &Filter,
) -> Block {
    let failure = log.table.failure.clone().filter(|_| kind == Kind::Failures);
    let rows = RowQuery {
        source: Some(log.label.clone()),
        measured: log.table.duration.clone().filter(|_| failure.is_none()),
        conditions: conditions.0.iter().cloned().chain(failure).collect(),
        terms: side.terms.clone(),
        from: side.from,
        to: side.to,
        highest: log.table.duration.clone(),
        ..RowQuery::default()
    };
    let (links, values) =
        (vec![Link::to("Rows", Place::Rows(rows))], Cell::values(&conditions.0, &log.table));
    Block::Card(Box::new(Card {
        kind,
        text: text.clone(),
        why: why.clone(),
        figure: None,
        links,
        values,
    }))
}
