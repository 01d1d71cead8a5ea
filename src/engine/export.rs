//! What the operator takes away.

use super::{Answer, Disclosure, Engine, Unanswerable};
use crate::analysis::workload::WorkloadOptions;
use crate::finding::words;
use crate::report::page::Block;
use crate::report::place::{CorrelationPlace, ForecastPlace, Place, RowQuery, WorkloadPlace};
use crate::report::sheet::Sheet;
use crate::report::{html, markdown};
use serde::Deserialize;
use serde_json::json;

pub const REPORT_TITLE: &str = "undertone report";
const ROWS_PER_FINDING: usize = 5;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Export {
    /// One HTML file with the findings and their evidence.
    Report(Disclosure),
    Markdown(Disclosure),
    /// The findings, and the default results behind them.
    Json(Disclosure),
    /// As CSV.
    Rows(RowQuery),
}

impl Engine {
    pub fn export(&self, wanted: &Export) -> Answer<String> {
        let disclosure = match wanted {
            Export::Rows(query) => return self.rows_as_csv(query),
            Export::Report(disclosure)
            | Export::Markdown(disclosure)
            | Export::Json(disclosure) => *disclosure,
        };
        let scrubbed = self.disclosed(disclosure);
        let engine = scrubbed.as_ref().unwrap_or(self);
        match wanted {
            Export::Report(_) => engine.report(disclosure.with_rows),
            Export::Json(_) => engine.results(),
            _ => {
                let analysis = engine.analyze();
                Ok(markdown::findings(&analysis.findings, &analysis.notes(engine.provenance())))
            }
        }
    }

    /// What the findings are about, for a reader who has neither the files nor the page.
    pub fn provenance(&self) -> Vec<String> {
        let filters: Vec<String> = self.chips().into_iter().map(|chip| chip.label).collect();
        let filtered =
            (!filters.is_empty()).then(|| format!("Filtered to: {}.", filters.join("; ")));
        let zone = self
            .loaded
            .span()
            .map(|_| format!("Times are in {}.", self.selection.scope.zone_name()));
        let questions = self
            .receipts
            .iter()
            .flat_map(|receipt| &receipt.questions)
            .map(|question| question.text.clone());
        self.receipts
            .iter()
            .map(|receipt| self.say_receipt(receipt))
            .chain(filtered)
            .chain(zone)
            .chain(questions)
            .collect()
    }

    fn report(&self, with_rows: bool) -> Answer<String> {
        let mut blocks: Vec<Block> = self.provenance().into_iter().map(Block::Note).collect();
        blocks.extend(self.findings_for_report());
        let (rows, workload) =
            (self.selection.data.request_logs().next().is_some(), WorkloadPlace::default);
        let views = [
            ("Slow subsets", Place::Subsets(workload()), rows),
            ("Modes", Place::Modes(workload()), rows),
            (
                "Correlation",
                Place::Correlation(CorrelationPlace::default()),
                self.selection.series_names().nth(1).is_some(),
            ),
            (
                "Forecast",
                Place::Forecast(ForecastPlace::default()),
                !self.selection.data.grids.is_empty(),
            ),
        ];
        for (heading, place, _) in views.into_iter().filter(|view| view.2) {
            blocks.push(Block::Heading(heading.into()));
            blocks.extend(self.page(place).blocks);
        }
        for told in self.told().iter().filter(|_| with_rows) {
            let Some(query) = self.rows_behind(told) else { continue };
            let window = self.first_rows(&query, ROWS_PER_FINDING)?;
            let mut sheet = Sheet::new(
                "Its slowest rows",
                &window.headings.iter().map(String::as_str).collect::<Vec<_>>(),
            );
            window.rows.into_iter().for_each(|cells| sheet.add(cells));
            blocks.extend([
                Block::Heading(words::shortened(&told.finding.text, 160)),
                Block::Sheet(sheet),
            ]);
        }
        Ok(html::report(REPORT_TITLE, &blocks))
    }

    fn results(&self) -> Answer<String> {
        let (options, clock) = (WorkloadOptions::default(), self.clock());
        let mut results = json!(self.analyze());
        results["about"] = json!(self.provenance());
        let logs = self.selection.data.request_logs().map(|log| {
            Ok(json!({ "name": log.label, "modes": *log.modes(&options, clock)?, "subsets": *log.subsets(&options, clock)? }))
        });
        results["logs"] = logs.collect::<Answer<_>>()?;
        let panels = self.selection.panels().iter().map(|panel| {
            let overview = panel.overview(clock);
            json!({ "groups": overview.groups, "breaks": overview.breaks, "incidents": panel.incidents(clock).incidents })
        });
        results["series"] = panels.collect();
        serde_json::to_string_pretty(&results).map_err(|error| Unanswerable(error.to_string()))
    }
}
