//! Which rows are slow or failing, each beside its like.

use super::plots::{Sides, mark_episode, measure_name};
use super::subset_lists::Lists;
use super::workload::Question;
use crate::analysis::subsets::{
    Direction, FailingSubset, KindFigures, Selection, Subset, SubsetClass, Subsets,
};
use crate::analysis::workload::WorkloadMethod;
use crate::chart::Chart;
use crate::engine::{Answer, Engine};
use crate::finding::words;
use crate::report::figure::{Figure, Interaction};
use crate::report::page::Block;
use crate::report::place::{RowQuery, WorkloadPlace};
use crate::table::{Condition, RowSet, Table, Timestamp};

const PAPER_SETTINGS: &str = "The search adds one condition at a time. It keeps the best subsets of each round (beam), does not extend one that leans the other way (at the goodness p), and does not join two that differ (at the prediction p). With samples above 0 it searches that many samples and keeps what most of them find.";

/// A slow subset or a failing one.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Slow(&'a Subset),
    Failing(&'a FailingSubset),
}

impl<'a> Item<'a> {
    /// The failures are numbered after the subsets.
    pub fn of(found: &'a Subsets, index: usize) -> Option<Self> {
        found
            .subsets
            .iter()
            .map(Self::Slow)
            .chain(found.failures.iter().map(Self::Failing))
            .nth(index)
    }

    pub fn selection(self) -> &'a Selection {
        match self {
            Self::Slow(subset) => &subset.selection,
            Self::Failing(failing) => &failing.selection,
        }
    }

    fn class(self) -> SubsetClass {
        match self {
            Self::Slow(subset) => subset.class,
            Self::Failing(failing) => failing.class,
        }
    }

    /// The query, narrowed to the rows that the item counts, the highest first.
    pub fn rows(self, found: &Subsets, all: RowQuery) -> RowQuery {
        let of = |selection: &Selection, query| {
            rows_of(&selection.conditions.0, selection.onset, selection.end, query)
        };
        let Self::Slow(subset) = self else { return of(self.selection(), all) };
        let is_cut = |kind: &KindFigures| {
            kind.conditions.as_ref() == Some(&subset.selection.conditions)
                && subset.figures.rows < kind.figures.rows
        };
        let causes = found
            .subsets
            .iter()
            .filter(|other| !other.inherent && other.direction == Direction::High);
        let except = causes.filter(|_| subset.inherent && found.kinds.iter().any(is_cut));
        let column = found.measure.as_ref().map(|measure| measure.column.clone());
        RowQuery {
            highest: column.clone(),
            measured: column,
            except: except.map(|cause| of(&cause.selection, RowQuery::default())).collect(),
            ..of(&subset.selection, all)
        }
    }

    pub fn sides<'t>(self, found: &Subsets, table: &'t Table, selection: &Selection) -> Sides<'t> {
        let (these, like) = found.rows_and_like(table, selection);
        let others = match self.class() {
            _ if selection.own_past => "at other times",
            SubsetClass::Cause | SubsetClass::Tail | SubsetClass::Fast
                if !found.kind_columns.is_empty() =>
            {
                "similar rows"
            }
            _ => "all others",
        };
        Sides { table, these, like: Some(like), names: ["these", others] }
    }
}

impl Engine {
    pub(super) fn subsets_view(&self, place: &mut WorkloadPlace) -> Answer<Vec<Block>> {
        let question = self.question(place)?;
        let (found, table) =
            (question.log.subsets(&question.options, self.clock())?, question.measured()?);
        let first_bad = found.subsets.iter().position(|subset| subset.direction == Direction::High);
        let first =
            first_bad.or((!found.failures.is_empty()).then_some(found.subsets.len())).unwrap_or(0);
        let chosen = place.item.filter(|&item| Item::of(&found, item).is_some()).unwrap_or(first);

        let mut sheets = Lists { engine: self, found: &found, table: &table, place, chosen }.all();
        // Samples of a metric have no kinds, and no total that means anything.
        sheets.truncate(sheets.len() - usize::from(!question.log.requests));
        let mut lists: Vec<Block> = sheets.into_iter().filter_map(Block::sheet_panel).collect();
        if place.method == WorkloadMethod::Paper {
            lists.push(Block::Note(PAPER_SETTINGS.into()));
        }
        let left_out = found
            .measure
            .iter()
            .flat_map(|measure| &measure.left_out)
            .map(|left_out| Block::Note(left_out.text.clone()));
        let detail = match Item::of(&found, chosen) {
            Some(item) => {
                lists.push(Block::Note(found.searched.clone()));
                self.subset_detail(&question, &found, &table, item)?
            }
            None => nothing_found(&found, &table),
        };
        lists
            .extend(left_out.filter(
                |note| !matches!(note, Block::Note(text) if found.searched.contains(text)),
            ));
        let controls =
            Block::Controls(self.workload_controls(place, &question, Some(&found.kind_columns)));
        Ok(vec![
            controls,
            if lists.is_empty() {
                Block::Panel(detail)
            } else {
                Block::Columns(56, lists, vec![Block::Panel(detail)])
            },
        ])
    }

    fn subset_detail(
        &self,
        question: &Question,
        found: &Subsets,
        table: &Table,
        item: Item,
    ) -> Answer<Vec<Block>> {
        let (selection, column) = (
            item.selection(),
            found.measure.as_ref().and_then(|measure| table.column(&measure.column)),
        );
        let (text, why) = match item {
            Item::Slow(subset) => (&subset.text, &subset.why),
            Item::Failing(failing) => (&failing.text, &failing.why),
        };
        let mut blocks = vec![Block::Lead(text.clone())];
        if let (Item::Slow(subset), Some(column)) = (item, column) {
            let say = |value| words::amount(value, &column.unit);
            blocks.extend(subset.if_fixed.filter(|_| subset.direction == Direction::High && question.log.requests).map(|fixed| {
                let (mean, p95) = ([fixed.mean_now, fixed.mean].map(say), [fixed.p95_now, fixed.p95].map(say));
                Block::Note(format!("If it were fixed, the overall mean would go from {} to {}, and p95 from {} to {}.", mean[0], mean[1], p95[0], p95[1]))
            }));
            let chart = item.sides(found, table, selection).distribution(column);
            blocks.extend(chart.map(|chart| {
                Figure::new(
                    "subsets",
                    format!("Share of rows by {}", measure_name(table, &column.name)),
                    160.0,
                    chart,
                )
                .into()
            }));
        }
        let id = if matches!(item, Item::Slow(_)) { "over-time" } else { "subsets" };
        let interaction =
            if question.is_counted() { Interaction::Zoom } else { Interaction::Brush };
        blocks.extend(
            self.subset_over_time(found, table, item)
                .map(|(title, chart)| Figure::new(id, title, 160.0, chart).on(interaction).into()),
        );
        blocks.push(Block::Why(why.clone()));
        if let Some(query) = question.rows(Vec::new()) {
            blocks.push(self.row_list("Its rows", item.rows(found, query), 6)?);
        }
        Ok(blocks)
    }

    /// The subset beside its like from the first row to the last, with a title.
    pub(super) fn subset_over_time(
        &self,
        found: &Subsets,
        table: &Table,
        item: Item,
    ) -> Option<(String, Chart)> {
        let selection = item.selection();
        let always = Selection { onset: None, end: None, own_past: false, ..selection.clone() };
        let mut sides = item.sides(found, table, &always);
        sides.like =
            sides.like.filter(|_| !selection.own_past && !selection.conditions.0.is_empty());
        let (title, mut chart) = match item {
            Item::Slow(subset) => {
                let column = table.column(&found.measure.as_ref()?.column)?;
                let (name, share) =
                    if subset.class == SubsetClass::Tail { ("p99", 0.99) } else { ("Median", 0.5) };
                (
                    format!("{name} {}", measure_name(table, &column.name)),
                    self.over_time(&sides, column, share)?,
                )
            }
            Item::Failing(_) => {
                ("Share that failed".into(), self.share_over_time(&sides, &table.failed()?))
            }
        };
        mark_episode(&mut chart, selection.onset, selection.end);
        Some((title, chart))
    }
}

/// The query, narrowed to a subset while it lasted.
pub fn rows_of(
    conditions: &[Condition],
    first: Option<Timestamp>,
    last: Option<Timestamp>,
    query: RowQuery,
) -> RowQuery {
    RowQuery {
        conditions: conditions.to_vec(),
        from: first,
        to: last.map(|last| Timestamp(last.0 + 1)),
        ..query
    }
}

fn nothing_found(found: &Subsets, table: &Table) -> Vec<Block> {
    let all =
        Sides { table, these: RowSet(vec![true; table.rows]), like: None, names: ["all rows", ""] };
    let column = found.measure.as_ref().and_then(|measure| table.column(&measure.column));
    let figure = column.and_then(|column| {
        Some(Figure::new(
            "subsets",
            format!("Share of rows by {}", measure_name(table, &column.name)),
            220.0,
            all.distribution(column)?,
        ))
    });
    [Block::Lead(found.searched.clone())].into_iter().chain(figure.map(Block::from)).collect()
}
