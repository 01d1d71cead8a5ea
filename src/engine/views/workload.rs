//! What the views of modes and of subsets share: the choice of rows, measure and method.

use crate::analysis::workload::{
    DescriptorMethod, Period, WorkloadMethod, WorkloadOptions, measured_table,
};
use crate::engine::sources::Log;
use crate::engine::{Answer, Engine};
use crate::report::page::{Control, ControlInput};
use crate::report::place::{RowQuery, WorkloadPlace};
use crate::table::{Clock, Condition, Role, Table};
use std::borrow::Cow;
use std::sync::Arc;

const COUNTS: [(Period, &str); 4] = [
    (Period::Second, "requests per second"),
    (Period::Minute, "requests per minute"),
    (Period::Hour, "requests per hour"),
    (Period::Day, "requests per day"),
];

pub struct Question {
    pub log: Arc<Log>,
    pub options: WorkloadOptions,
    clock: Clock,
}

impl Question {
    /// The table that is analysed: the log's own, or its counts per period.
    pub fn measured(&self) -> Answer<Cow<'_, Table>> {
        Ok(measured_table(&self.log.table, &self.options, &self.clock)?)
    }

    pub fn is_counted(&self) -> bool {
        self.options.per.is_some()
    }

    /// The rows behind a result, unless it is about counts.
    pub fn rows(&self, conditions: Vec<Condition>) -> Option<RowQuery> {
        let is_series = self.log.label.is_empty();
        let series =
            self.log.measures().filter(|_| is_series).map(|column| column.name.clone()).collect();
        (!self.is_counted()).then(|| RowQuery {
            source: Some(self.log.label.clone()),
            series,
            conditions,
            ..RowQuery::default()
        })
    }
}

impl Engine {
    pub(super) fn question(&self, place: &WorkloadPlace) -> Answer<Question> {
        let (source, asked) = (place.source.as_deref(), place.measure.as_deref());
        let per = COUNTS.iter().find(|count| Some(count.1) == asked).map(|count| count.0);
        let log = self
            .selection
            .log_with(source, asked.filter(|_| per.is_none()))
            .or_else(|_| self.selection.log_with(source, None))?;
        // Naming the default measure must give the default options, whose results are kept.
        let measure = asked.filter(|name| {
            log.table.column(name).is_some() && Some(*name) != log.table.duration.as_deref()
        });
        let kinds = place.kinds.as_ref().map(|kinds| {
            let present: Vec<String> =
                kinds.iter().filter(|name| log.table.column(name).is_some()).cloned().collect();
            if present.is_empty() { vec!["none".into()] } else { present }
        });
        let options = WorkloadOptions {
            measure: measure.map(String::from),
            per,
            method: place.method,
            kind_columns: kinds.unwrap_or_default(),
            paper: place.paper.clone(),
        };
        Ok(Question { clock: self.clock().clone(), log, options })
    }

    /// `kinds` are those in use, where the view has any.
    pub(super) fn workload_controls(
        &self,
        place: &WorkloadPlace,
        question: &Question,
        kinds: Option<&[String]>,
    ) -> Vec<Control> {
        let (source, log) = (place.source.as_deref(), &question.log);
        let countable =
            self.selection.log(source).is_some_and(|log| log.requests && log.table.times.is_some());
        let counts = || COUNTS.iter().filter(|_| countable);
        let counted =
            counts().find(|count| Some(count.0) == question.options.per).map(|count| count.1);
        let first =
            log.measures().next().filter(|_| !log.requests).map(|column| column.name.as_str());
        let chosen = counted
            .or(question.options.measure.as_deref())
            .or(log.table.duration.as_deref())
            .or(first)
            .unwrap_or("");
        let names = self.selection.measure_names(source).chain(counts().map(|count| count.1));

        let mut controls = Vec::from_iter(self.source_control(source));
        let mut measure = Control::name("measure", "Measure", names, chosen);
        if let (ControlInput::Choice { options, .. }, "") = (&mut measure.input, chosen) {
            options.insert(0, (String::new(), "choose one".into()));
        }
        controls.push(measure);
        controls.push(Control::choice("method", "Method", &super::METHODS, &place.method));
        let (paper, set) = (&place.paper, |value: usize| Some(value as f64));
        match (place.method, kinds) {
            (WorkloadMethod::Default, None) => {}
            (WorkloadMethod::Default, Some(kinds)) => {
                let dimensions =
                    log.table.columns.iter().filter(|column| column.role == Role::Dimension);
                let input = ControlInput::Several {
                    options: dimensions.map(|column| column.name.clone()).collect(),
                    chosen: kinds.to_vec(),
                };
                controls.push(Control {
                    field: "kinds",
                    label: "Rows are alike if they share",
                    input,
                });
            }
            (WorkloadMethod::Paper, None) => controls.extend([
                Control::choice(
                    "descriptors",
                    "Describe by",
                    &[
                        (DescriptorMethod::Score, "score"),
                        (DescriptorMethod::Cart, "decision tree (CART)"),
                    ],
                    &paper.descriptors,
                ),
                Control::number("dimensions", "Columns", set(paper.dimensions), ""),
            ]),
            (WorkloadMethod::Paper, Some(_)) => controls.extend([
                Control::number("min_size", "Fewest rows", set(paper.min_size), ""),
                Control::number("goodness", "Goodness p", Some(paper.goodness), ""),
                Control::number("prediction", "Prediction p", Some(paper.prediction), ""),
                Control::number("beam", "Beam", set(paper.beam), ""),
                Control::number("samples", "Samples", set(paper.samples), ""),
            ]),
        }
        controls
    }
}
