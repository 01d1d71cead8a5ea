//! The kinds of latency.

use super::plots::measure_name;
use super::workload::Question;
use crate::analysis::modes::{Mode, Modes};
use crate::chart::{Axis, AxisScale, Chart, Ink, Shape};
use crate::engine::{Answer, Engine};
use crate::finding::words;
use crate::report::figure::{Figure, Interaction};
use crate::report::page::Block;
use crate::report::place::{Place, RowQuery, WorkloadPlace};
use crate::report::sheet::{Cell, Sheet};
use crate::stats::ranking::descending;
use crate::table::{Condition, Table, Test, Unit};

const NOTABLE_IMPACT: f64 = 0.1;
/// More bars than this have room only for their modes' numbers.
const MOST_NAMED_BARS: usize = 4;

pub(super) fn histogram(found: &Modes) -> Option<Chart> {
    let (measure, bins) = (found.measure.as_ref()?, &found.histogram);
    let x = Axis::new(
        if measure.logarithmic { AxisScale::Log } else { AxisScale::Linear },
        &measure.unit,
    );
    let (mut chart, all) =
        (Chart::new(x, Axis::linear(&Unit::Percent)), bins.counts.iter().sum::<f64>());
    let mut labels = Vec::new();
    for (index, mode) in found.modes.iter().enumerate() {
        let height =
            |(count, of): (&f64, &usize)| if *of == index { 100.0 * count / all } else { f64::NAN };
        let heights: Vec<f64> = bins.counts.iter().zip(&bins.modes).map(height).collect();
        let peak = heights.iter().copied().fold(0.0, f64::max);
        let label = format!(
            "{} · {}",
            words::amount(mode.figures.median, &measure.unit),
            words::percent(mode.share)
        );
        labels.push((
            mode.share,
            label,
            Shape::Label { x: mode.figures.median.max(*bins.edges.first()?), y: peak },
        ));
        chart.add(
            format!("mode {}", index + 1),
            Ink::Series(index),
            Shape::Bars { edges: bins.edges.clone(), heights },
        );
    }
    // Where two labels collide, the larger mode keeps its own.
    descending(&mut labels, |one| one.0);
    labels.into_iter().for_each(|(_, label, shape)| chart.add(label, Ink::Accent, shape));
    Some(chart)
}

fn share_bars(
    id: &str,
    title: &str,
    found: &Modes,
    unit: &Unit,
    share: impl Fn(&Mode) -> f64,
) -> Block {
    let name = |(mode, number): (&Mode, usize)| match found.modes.len() {
        ..=MOST_NAMED_BARS => words::amount(mode.figures.median, unit),
        _ => number.to_string(),
    };
    let names = found.modes.iter().zip(1..).map(name).collect();
    let mut chart = Chart::new(Axis::names(names), Axis::linear(&Unit::Percent));
    for (index, mode) in found.modes.iter().enumerate() {
        let (x, y) = (index as f64, 100.0 * share(mode));
        chart.add(
            "",
            Ink::Series(index),
            Shape::Bars { edges: vec![x + 0.1, x + 0.9], heights: vec![y] },
        );
        chart.add(words::percent(share(mode)), Ink::Accent, Shape::Label { x: x + 0.5, y });
    }
    Figure::new(id, title, 130.0, chart).into()
}

impl Engine {
    pub(super) fn modes_view(&self, place: &mut WorkloadPlace) -> Answer<Vec<Block>> {
        let question = self.question(place)?;
        let found = question.log.modes(&question.options, self.clock())?;
        let mut blocks = vec![Block::Controls(self.workload_controls(place, &question, None))];
        let Some((chart, measure)) = histogram(&found).zip(found.measure.as_ref()) else {
            return Ok(
                [blocks, vec![Block::Panel(vec![Block::Lead(found.summary.clone())])]].concat()
            );
        };
        if let Some((x, _)) = place.at.take() {
            let bin = found.histogram.edges.partition_point(|&edge| edge <= x).saturating_sub(1);
            place.item = found.histogram.modes.get(bin).or(found.histogram.modes.last()).copied();
        }
        let slowest_that_matters =
            found.modes.iter().rposition(|mode| mode.impact >= NOTABLE_IMPACT);
        let chosen = place
            .item
            .filter(|&item| item < found.modes.len())
            .or(slowest_that_matters)
            .unwrap_or(0);

        let table = question.measured()?;
        let (rows, total) = if measure.unit.is_duration() && question.log.requests {
            ("requests", "all time")
        } else {
            ("rows", "the total")
        };
        let mut overall = vec![Block::Lead(found.summary.clone())];
        overall.push(
            Figure::new(
                "modes",
                format!("Share of {rows} by {}", measure_name(&table, &measure.column)),
                220.0,
                chart,
            )
            .on(Interaction::Pick)
            .into(),
        );
        if found.modes.len() > 1 {
            let by_weight =
                share_bars("weights", &format!("Share of {rows}"), &found, &measure.unit, |mode| {
                    mode.share
                });
            let by_impact = share_bars(
                "impacts",
                &format!("Share of {total}"),
                &found,
                &measure.unit,
                |mode| mode.impact,
            );
            overall.push(Block::Columns(50, vec![by_weight], vec![by_impact]));
        }
        let heatmap =
            table.column(&measure.column).and_then(|column| self.heatmap(&table, column, 170.0));
        overall.extend(heatmap.map(|figure| {
            if question.is_counted() { figure.on(Interaction::Zoom) } else { figure }.into()
        }));
        overall.push(Block::Why(found.why.clone()));

        let mut detail = vec![Block::Panel(vec![Block::Sheet(modes_sheet(
            &found,
            &measure.unit,
            place,
            chosen,
            [rows, total],
        ))])];
        if chosen < found.modes.len() {
            detail.push(Block::Panel(self.mode_detail(
                &question,
                &table,
                &measure.column,
                &found.modes,
                chosen,
            )?));
        }
        blocks.push(Block::Columns(52, vec![Block::Panel(overall)], detail));
        Ok(blocks)
    }

    fn mode_detail(
        &self,
        question: &Question,
        table: &Table,
        measure: &str,
        modes: &[Mode],
        index: usize,
    ) -> Answer<Vec<Block>> {
        let mode = &modes[index];
        let mut blocks =
            vec![Block::Heading(format!("Mode {}", index + 1)), Block::Lead(mode.text.clone())];
        let mut descriptors =
            Sheet::new("What sets it apart", &["Rows with", "Inside it", "Outside it"]);
        for descriptor in &mode.descriptors {
            let shares = [descriptor.inside, descriptor.outside]
                .map(|share| Cell::number(share, words::percent));
            descriptors.add(
                [Cell::conditions(&descriptor.conditions.0, table)]
                    .into_iter()
                    .chain(shares)
                    .collect(),
            );
        }
        blocks.extend((!descriptors.rows.is_empty()).then_some(Block::Sheet(descriptors)));
        let range = |Mode { figures, .. }: &Mode| Condition {
            column: measure.into(),
            test: Test::Range { from: Some(figures.min), to: Some(figures.max.next_up()) },
        };
        let within = |other: &&Mode| {
            mode.figures.min < other.figures.min && other.figures.max < mode.figures.max
        };
        if let Some(query) = question.rows(vec![range(mode)]) {
            let except = modes
                .iter()
                .filter(within)
                .map(|spike| RowQuery { conditions: vec![range(spike)], ..RowQuery::default() })
                .collect();
            let query = RowQuery { measured: Some(measure.into()), except, ..query };
            blocks.push(self.row_list("Its rows", query, 6)?);
        }
        Ok(blocks)
    }
}

fn modes_sheet(
    found: &Modes,
    unit: &Unit,
    place: &WorkloadPlace,
    chosen: usize,
    [rows, total]: [&str; 2],
) -> Sheet {
    let mut sheet = Sheet::new(
        "Modes",
        &[
            "Mode",
            "Median",
            "Mean",
            "Std. dev.",
            "From",
            "To",
            &format!("Of {rows}"),
            &format!("Of {total}"),
        ],
    );
    for (index, Mode { figures, share, impact, spike, .. }) in found.modes.iter().enumerate() {
        let name = Cell::text(format!("{}{}", index + 1, if *spike { " (spike)" } else { "" }));
        let amounts = [figures.median, figures.mean, figures.deviation, figures.min, figures.max]
            .map(|value| Cell::amount(value, unit));
        let cells = [name]
            .into_iter()
            .chain(amounts)
            .chain([*share, *impact].map(|share| Cell::number(share, words::percent)));
        sheet.add_linked(
            cells.collect(),
            Place::Modes(WorkloadPlace { item: Some(index), ..place.clone() }),
            index == chosen,
        );
    }
    sheet
}
