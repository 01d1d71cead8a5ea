//! The first screen: the timeline, and the findings beside it.

use crate::chart::{Ink, Shape};
use crate::engine::Engine;
use crate::engine::findings::Told;
use crate::engine::loaded::Loaded;
use crate::engine::sources::{Log, Panel};
use crate::finding::{Kind, words};
use crate::report::figure::Figure;
use crate::report::page::{Block, Link, Page};
use crate::report::place::{FindingsPlace, Place};
use crate::table::Scope;
use serde::Deserialize;
use std::sync::Arc;

/// What fits a laptop's screen with room left for the always-slow.
const NEWS_AT_FIRST: usize = 3;
const INHERENT_AT_FIRST: usize = 2;
const LONGEST_NOTICE: usize = 320;
const TIMELINE_WIDTH: u8 = 38;
/// More rows than this take long enough for a first look at a sample to be worth its own time.
const QUICK_ROWS: usize = 4_000_000;

/// How much of the findings to show before the rest is ready.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Timeline,
    Requests,
}

fn panel(figures: Vec<Figure>) -> Block {
    let hint = Block::Note("Drag across a chart to see what is different there.".into());
    Block::Panel(figures.into_iter().map(Block::from).chain([hint]).collect())
}

impl Engine {
    /// `None` where the stage would add nothing, or the findings are ready.
    pub fn preview(&self, stage: Stage) -> Option<Page> {
        let logs = || self.selection.data.request_logs();
        let sampled = logs().any(|log| log.table.rows > QUICK_ROWS);
        // A small log's findings come with the rest, unless there are metrics to wait for.
        let early = stage == Stage::Requests;
        if self.selection.findings.get().is_some()
            || (early && !sampled && self.selection.data.grids.is_empty())
        {
            return None;
        }
        let first_look = |log: &Arc<Log>| {
            if log.table.rows > QUICK_ROWS { log.sample().clone() } else { log.clone() }
        };
        let logs: Vec<_> = logs().filter(|_| early).map(first_look).collect();
        let waiting = if early && sampled {
            "A first look, at a sample. Analysing every row…"
        } else {
            "Looking for what stands out…"
        };
        let mut found = self.sections(&self.told_of_requests(&logs));
        found.insert(0, Block::Note(waiting.into()));
        let timeline = self.timeline(None);
        let blocks = if timeline.is_empty() {
            found
        } else {
            vec![Block::Columns(TIMELINE_WIDTH, vec![panel(timeline)], found)]
        };
        Some(Page { place: Place::default(), blocks })
    }

    pub(super) fn findings_view(&self, place: &FindingsPlace) -> Vec<Block> {
        let mut timeline = self.marked_timeline();
        let found = match &place.brush {
            Some(brush) => {
                timeline.iter_mut().for_each(|figure| brush.mark(figure));
                self.brush_blocks(brush)
            }
            None => place
                .incident
                .as_ref()
                .and_then(|text| self.incident_blocks(text))
                .unwrap_or_else(|| self.verdict()),
        };
        let read = self.receipts.iter().map(|receipt| Block::Note(self.say_receipt(receipt)));
        let left = (!timeline.is_empty())
            .then(|| panel(timeline))
            .into_iter()
            .chain(self.say_kept().map(Block::Note))
            .chain(read)
            .collect();
        self.notices().into_iter().chain([Block::Columns(TIMELINE_WIDTH, left, found)]).collect()
    }

    pub(in crate::engine) fn findings_for_report(&self) -> Vec<Block> {
        let timeline = self.marked_timeline().into_iter().map(Block::from);
        [
            self.notices(),
            self.verdict(),
            vec![Block::Heading("Timeline".into())],
            timeline.collect(),
        ]
        .concat()
    }

    fn say_kept(&self) -> Option<String> {
        let rows = |data: &Loaded| {
            data.request_logs()
                .flat_map(|log| log.parts())
                .map(|part| part.rows as f64)
                .sum::<f64>()
        };
        let (kept, all) = (rows(&self.selection.data), rows(&self.loaded));
        (kept < all).then(|| {
            format!("The filters keep {} of {}.", words::count(kept), words::counted(all, "row"))
        })
    }

    fn marked_timeline(&self) -> Vec<Figure> {
        let mut timeline = self.timeline(Some(self.told()));
        for start in self
            .told()
            .iter()
            .filter(|told| told.is_news())
            .take(1)
            .filter_map(|told| told.finding.start)
        {
            for (index, figure) in timeline.iter_mut().enumerate() {
                let label = if index == 0 { self.clock().say(start) } else { String::new() };
                figure.chart.add(label, Ink::Accent, Shape::Mark { x: start.0 as f64 });
            }
        }
        timeline
    }

    fn notices(&self) -> Vec<Block> {
        let doubt = self.clock_doubt().map(|doubt| {
            let shift = |shift_hours| {
                Link::rescoping(
                    "Shift the metrics",
                    Scope { shift_hours, ..self.selection.scope.clone() },
                )
            };
            Block::Notice(doubt.text.clone(), doubt.hours.map(shift).into_iter().collect())
        });
        let caveats: Vec<String> =
            self.caveats().iter().map(|caveat| super::files::without_flags(caveat)).collect();
        let details = vec![Link::to("How it was read", Place::Files(Default::default()))];
        let caveats = (!caveats.is_empty())
            .then(|| Block::Notice(words::shortened(&caveats.join(" "), LONGEST_NOTICE), details));
        doubt.into_iter().chain(caveats).collect()
    }

    /// The findings, or the news that there are none, and what was searched.
    fn verdict(&self) -> Vec<Block> {
        let (mut blocks, checked) =
            (self.sections(self.told()), self.checked().into_iter().map(Block::Note));
        if self.told().iter().any(Told::is_news) {
            blocks.push(Block::More("What was checked".into(), checked.collect()));
        } else {
            let quiet = if self.no_request_passes().is_some() {
                "No request passes the filters, and no change in the metrics stands out."
            } else if self.searched_nothing() {
                "Nothing could be searched."
            } else if self.told().is_empty() {
                "Nothing stands out."
            } else {
                "No change or fault stands out."
            };
            blocks.insert(
                0,
                Block::Panel([Block::Lead(quiet.into())].into_iter().chain(checked).collect()),
            );
        }
        blocks
    }

    fn searched_nothing(&self) -> bool {
        let is_unusable = |panel: &Panel| panel.overview(self.clock()).order.is_empty();
        let panels = self.selection.panels();
        self.selection.data.request_logs().next().is_none()
            && self.told().is_empty()
            && !panels.is_empty()
            && panels.iter().all(is_unusable)
    }

    fn sections(&self, told: &[Told]) -> Vec<Block> {
        let section = |heading: &str, at_first: usize, belongs: &dyn Fn(&Told) -> bool| {
            let mut cards =
                crate::parallel::map(told.iter().filter(|told| belongs(told)), |told| {
                    self.card(told)
                });
            let more = cards.split_off(at_first.min(cards.len()));
            let heading = (!cards.is_empty()).then(|| Block::Heading(heading.into()));
            heading
                .into_iter()
                .chain(cards)
                .chain(
                    (!more.is_empty()).then(|| Block::More(format!("{} more", more.len()), more)),
                )
                .collect::<Vec<_>>()
        };
        [
            section("What changed or stands out", NEWS_AT_FIRST, &Told::is_news),
            section("Always so", INHERENT_AT_FIRST, &|told| told.finding.kind == Kind::Inherent),
            section("The shape of things", NEWS_AT_FIRST, &|told| {
                matches!(told.finding.kind, Kind::Modes | Kind::Group)
            }),
        ]
        .concat()
    }
}
