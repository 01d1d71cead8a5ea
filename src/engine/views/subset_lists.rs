//! The tables of the subsets view.

use crate::analysis::subsets::{Direction, Selection, Subset, SubsetClass, Subsets};
use crate::engine::Engine;
use crate::finding::words;
use crate::report::place::{Place, WorkloadPlace};
use crate::report::sheet::{Cell, NOTHING, Sheet};
use crate::stats::ranking::descending;
use crate::table::{Table, Unit};

const ALWAYS: &str = "always";

pub struct Lists<'a> {
    pub engine: &'a Engine,
    pub found: &'a Subsets,
    pub table: &'a Table,
    pub place: &'a WorkloadPlace,
    pub chosen: usize,
}

impl Lists<'_> {
    fn unit(&self) -> &Unit {
        self.found.measure.as_ref().map_or(&Unit::Plain, |measure| &measure.unit)
    }

    pub fn all(&self) -> Vec<Sheet> {
        let of = |classes: &'static [SubsetClass]| {
            move |subset: &Subset| classes.contains(&subset.class)
        };
        let [worse, always, better] = match self.unit().is_duration() {
            true => ["Slower than similar requests", "Always slow", "Fast"],
            false => ["Higher than similar rows", "Always high", "Low"],
        };
        let sheets = vec![
            self.subsets(
                worse,
                "Time lost",
                of(&[SubsetClass::Cause, SubsetClass::Tail, SubsetClass::Everything]),
            ),
            self.failures(),
            self.subsets(always, "Extra time", of(&[SubsetClass::Inherent])),
            Sheet { shown: 3, ..self.subsets(better, "Time saved", of(&[SubsetClass::Fast])) },
            self.by_paper("Higher than all other rows", Direction::High),
            self.by_paper("Lower than all other rows", Direction::Low),
            self.kinds(),
        ];
        sheets.into_iter().map(|sheet| sheet.without_columns_of(&[ALWAYS, NOTHING])).collect()
    }

    fn add(
        &self,
        sheet: &mut Sheet,
        item: usize,
        selection: &Selection,
        cells: impl IntoIterator<Item = Cell>,
    ) {
        let cells = [Cell::conditions(&selection.conditions.0, self.table)]
            .into_iter()
            .chain(cells)
            .collect();
        sheet.add_linked(
            cells,
            Place::Subsets(WorkloadPlace { item: Some(item), ..self.place.clone() }),
            item == self.chosen,
        );
    }

    fn when(&self, selection: &Selection) -> Cell {
        let say = |time| self.engine.clock().say(time);
        Cell::text(match (selection.onset, selection.end) {
            (Some(onset), Some(end)) if say(onset) == say(end) => say(onset),
            (Some(onset), Some(end)) => format!("{} to {}", say(onset), say(end)),
            (Some(onset), None) => format!("since {}", say(onset)),
            (None, Some(end)) => format!("until {}", say(end)),
            (None, None) => ALWAYS.into(),
        })
    }

    fn subsets(&self, title: &str, cost: &str, belongs: impl Fn(&Subset) -> bool) -> Sheet {
        let cost = if self.unit().is_duration() { cost } else { "Difference" };
        let mut sheet = Sheet::new(
            title,
            &["Rows with", "Factor", "Rows", "Median (against)", "p95 (against)", cost, "When"],
        );
        let against = |own: f64, like: f64| {
            Cell::number(own, |own| {
                format!(
                    "{} ({})",
                    words::amount(own, self.unit()),
                    words::amount(like, self.unit())
                )
            })
        };
        for (item, subset) in
            self.found.subsets.iter().enumerate().filter(|(_, subset)| belongs(subset))
        {
            let tail = if subset.class == SubsetClass::Tail { " in the tail" } else { "" };
            let cells = [
                Cell::number(subset.factor, |factor| format!("{}{tail}", words::times(factor))),
                Cell::number(subset.figures.rows, words::count),
                against(subset.figures.median, subset.like.median),
                against(subset.figures.p95, subset.like.p95),
                Cell::amount(subset.cost.abs(), self.unit()),
                self.when(&subset.selection),
            ];
            self.add(&mut sheet, item, &subset.selection, cells);
        }
        sheet
    }

    fn failures(&self) -> Sheet {
        let mut sheet =
            Sheet::new("Failing", &["Rows with", "Rows", "Failed", "Share", "Against", "When"]);
        for (index, failing) in self.found.failures.iter().enumerate() {
            let counts =
                [failing.rows, failing.failures].map(|count| Cell::number(count, words::count));
            let shares = [
                Some(failing.rate),
                (failing.selection != Selection::default()).then_some(failing.like_rate),
            ]
            .map(|share| Cell::number(share, words::percent));
            let cells = counts.into_iter().chain(shares).chain([self.when(&failing.selection)]);
            self.add(&mut sheet, self.found.subsets.len() + index, &failing.selection, cells);
        }
        sheet
    }

    fn by_paper(&self, title: &str, direction: Direction) -> Sheet {
        let mut sheet =
            Sheet::new(title, &["Rows with", "Share", "Mean", "Mean of the rest", "t", "p"]);
        let mut listed: Vec<_> = self
            .found
            .subsets
            .iter()
            .enumerate()
            .filter(|(_, subset)| {
                (subset.class, subset.direction) == (SubsetClass::Paper, direction)
            })
            .collect();
        descending(&mut listed, |one| one.1.statistic.abs());
        for (item, subset) in listed {
            let cells = [
                Cell::number(subset.share, words::percent),
                Cell::amount(subset.figures.mean, self.unit()),
                Cell::amount(subset.rest_mean, self.unit()),
                Cell::number(subset.statistic, words::number),
                Cell::number(subset.p_value, words::p_value),
            ];
            self.add(&mut sheet, item, &subset.selection, cells);
        }
        sheet
    }

    fn kinds(&self) -> Sheet {
        let mut sheet = Sheet::new(
            "Every kind of request",
            &["Kind", "Rows", "Median", "p95", "p99", "Total", "Of all"],
        );
        for kind in &self.found.kinds {
            let name =
                kind.conditions.as_ref().map_or(Cell::text(words::RARE_KINDS), |conditions| {
                    Cell::conditions(&conditions.0, self.table)
                });
            let amounts =
                [kind.figures.median, kind.figures.p95, kind.figures.p99, kind.figures.total].map(
                    |value| Cell::amount(self.found.measure.as_ref().map(|_| value), self.unit()),
                );
            sheet.add(
                [name, Cell::number(kind.figures.rows, words::count)]
                    .into_iter()
                    .chain(amounts)
                    .chain([Cell::number(
                        if self.found.measure.is_some() { kind.impact } else { kind.share },
                        words::percent,
                    )])
                    .collect(),
            );
        }
        sheet
    }
}
