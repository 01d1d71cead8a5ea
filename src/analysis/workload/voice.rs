//! Rows, amounts and times in the operator's words.

use crate::finding::words;
use crate::table::{Clock, Column, Condition, Meaning, Table, Test, Timestamp, Unit};

/// Longer values, such as SQL, are cut in the middle.
const LONGEST_VALUE: usize = 140;
const MOST_VALUES: usize = 6;

pub struct Voice<'a> {
    pub table: &'a Table,
    pub measure: Option<&'a Column>,
    pub kinds: &'a [&'a Column],
    pub clock: &'a Clock,
    /// In a contrast, what the rows on its other side are called.
    pub other_side: Option<&'static str>,
}

impl Voice<'_> {
    /// Whether the measure is how long requests take.
    pub fn is_latency(&self) -> bool {
        self.measure.is_some_and(|column| column.unit.is_duration()) && self.noun() == "request"
    }

    pub fn noun(&self) -> &'static str {
        let counts = self
            .table
            .duration_column()
            .is_some_and(|column| column.name.starts_with("requests per "));
        match self.table.holds_requests() {
            true if counts => "count",
            true => "request",
            false => "sample",
        }
    }

    pub fn name(&self) -> &str {
        self.measure.map_or("the measure", |column| &column.name)
    }

    pub fn amount(&self, value: f64) -> String {
        words::amount(value, self.measure.map_or(&Unit::Plain, |column| &column.unit))
    }

    pub fn rows(&self, count: f64) -> String {
        words::counted(count, self.noun())
    }

    pub fn is_kind(&self, condition: &Condition) -> bool {
        self.kinds.iter().any(|column| column.name == condition.column)
    }

    fn meaning(&self, condition: &Condition) -> Meaning {
        self.table.column(&condition.column).map_or(Meaning::Other, |column| column.meaning)
    }

    /// `host = web-3`, with long values and long lists cut.
    pub fn condition(&self, condition: &Condition) -> String {
        match &condition.test {
            Test::OneOf(_) => format!("{} = {}", condition.column, values(&condition.test, "or")),
            Test::Is(text) => words::condition(
                &Condition::is(&condition.column, words::shortened(text, LONGEST_VALUE)),
                self.table,
            ),
            Test::Range { .. } => words::condition(condition, self.table),
        }
    }

    pub fn conditions(&self, conditions: &[Condition]) -> String {
        conditions
            .iter()
            .map(|condition| self.condition(condition))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// `POST /api/checkout on web-3 with region = eu`, and whether that takes a plural verb.
    pub fn subject(&self, conditions: &[Condition]) -> (String, bool) {
        let named = |meaning: Meaning| {
            let has_text =
                |condition: &&Condition| condition.test.texts().iter().any(|text| !text.is_empty());
            conditions.iter().filter(has_text).find(|condition| self.meaning(condition) == meaning)
        };
        // A route speaks for itself, but a part of one needs its column's name.
        let is_whole =
            |kind: &&Condition| self.table.column(&kind.column).is_some_and(Column::is_whole);
        let (kind, server) = (named(Meaning::Kind).filter(is_whole), named(Meaning::Server));
        let method = named(Meaning::Method).filter(|method| method.test.texts().len() == 1);
        let mut parts: Vec<String> = [method, kind]
            .into_iter()
            .flatten()
            .map(|condition| values(&condition.test, "and"))
            .collect();
        if kind.is_none() {
            parts.push(format!(
                "{}s{}",
                self.noun(),
                if conditions.is_empty() { " overall" } else { "" }
            ));
        }
        parts.extend(server.map(|server| format!("on {}", values(&server.test, "and"))));
        let others: Vec<Condition> = conditions
            .iter()
            .filter(|condition| ![kind, server, method].contains(&Some(condition)))
            .cloned()
            .collect();
        if !others.is_empty() {
            parts.push(format!("with {}", self.conditions(&others)));
        }
        (parts.join(" "), kind.is_none_or(|kind| kind.test.texts().len() > 1))
    }

    /// What rows are set against: `on other hosts`, `before`, `similar requests`.
    pub fn like(
        &self,
        conditions: &[Condition],
        onset: Option<Timestamp>,
        end: Option<Timestamp>,
    ) -> String {
        let telling: Vec<&Condition> =
            conditions.iter().filter(|condition| !self.is_kind(condition)).collect();
        match (&telling[..], onset, end) {
            ([], ..) if let Some(side) = self.other_side => side.into(),
            ([], Some(_), None) => "before".into(),
            ([], None, Some(_)) => "afterwards".into(),
            ([], Some(_), Some(_)) => "at other times".into(),
            ([only], ..) if self.meaning(only) == Meaning::Calendar => "at other times".into(),
            ([only], ..) if self.meaning(only) == Meaning::Server => {
                let name = only.column.to_lowercase();
                let noun = ["host", "pod", "node", "backend", "instance", "file"]
                    .into_iter()
                    .find(|noun| name.contains(noun));
                format!("on other {}s", noun.unwrap_or("server"))
            }
            _ if telling.is_empty() || self.kinds.is_empty() => format!("other {}s", self.noun()),
            _ => format!("similar {}s", self.noun()),
        }
    }

    /// `Since 14:02, ` and so on, before a sentence. Without times the sentence only gets its capital.
    pub fn dated(
        &self,
        onset: Option<Timestamp>,
        end: Option<Timestamp>,
        sentence: &str,
    ) -> String {
        match (onset.map(|time| self.clock.say(time)), end.map(|time| self.clock.say(time))) {
            (Some(onset), Some(end)) if onset == end => format!("At {onset}, {sentence}"),
            (Some(onset), Some(end)) => format!("From {onset} to {end}, {sentence}"),
            (Some(onset), None) => format!("Since {onset}, {sentence}"),
            (None, Some(end)) => format!("Until {end}, {sentence}"),
            // A value or a column's name keeps its own spelling.
            _ if ["requests ", "in the slowest "].iter().any(|own| sentence.starts_with(own))
                && !sentence.starts_with("requests per ") =>
            {
                sentence[..1].to_uppercase() + &sentence[1..]
            }
            _ => sentence.into(),
        }
    }
}

/// `takes`, `take` or `took`.
pub fn verb([singular, plural, past]: [&str; 3], is_plural: bool, is_over: bool) -> &str {
    match (is_over, is_plural) {
        (true, _) => past,
        (false, true) => plural,
        (false, false) => singular,
    }
}

fn values(test: &Test, joint: &str) -> String {
    let shown = |text: &String| {
        if text.is_empty() { "(none)".into() } else { words::shortened(text, LONGEST_VALUE) }
    };
    let texts: Vec<String> = test.texts().iter().map(shown).collect();
    match texts.split_last() {
        Some((last, others)) if (1..MOST_VALUES).contains(&others.len()) => {
            format!("{} {joint} {last}", others.join(", "))
        }
        _ => words::list(&texts, MOST_VALUES),
    }
}
