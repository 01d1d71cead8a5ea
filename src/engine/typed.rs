//! Filters and times as the operator types them, and back into words.

use super::sources::Log;
use super::syntax::{first_term, unquoted};
use super::terms::term;
use super::{Answer, Engine, Unanswerable};
use crate::finding::words;
use crate::table::{Column, Filter, Role, Scope, Table, Term, Test, Timestamp};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use serde::Serialize;
use std::sync::Arc;

/// One part of the scope, and the scope without it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Chip {
    pub label: String,
    pub without: Scope,
}

impl Engine {
    /// The filter, narrowed by terms such as `host=web-3 status!=200 route~api bytes>1MB time>14:00`.
    pub fn narrow(&self, mut filter: Filter, typed: &str) -> Answer<Filter> {
        let mut rest = typed.trim();
        while !rest.is_empty() {
            let unclear = || {
                Unanswerable(format!(
                    "\"{rest}\" is not a filter. Write a column, one of = != ~ !~ < >, and a value, such as host=web-3."
                ))
            };
            let (whole, [name, operator, value]) = first_term(rest).ok_or_else(unclear)?;
            let (name, typed, value) = (unquoted(name), value, unquoted(value));
            match operator {
                ">" | ">=" if self.names_the_time(name) => {
                    filter.from = filter.from.max(Some(self.typed_time(value)?))
                }
                "<" | "<=" if self.names_the_time(name) => {
                    let to = if operator == "<" {
                        self.typed_time(value)?
                    } else {
                        self.just_after(value)?
                    };
                    filter.to = Some(filter.to.map_or(to, |earlier| earlier.min(to)));
                }
                _ if self.names_the_time(name) => {
                    return Err(Unanswerable(
                        "Filter the time with < or >, such as time>14:00.".into(),
                    ));
                }
                _ => filter.terms.push(term(self.typed_column(name)?, operator, typed)?),
            }
            rest = &rest[whole.len()..];
        }
        Ok(filter)
    }

    /// A filter whose times were typed for `zone`, with the same instants in the zone shown.
    pub(super) fn retimed(&self, typed: &str, zone: &TimeZone) -> String {
        let (mut rest, mut text) = (typed.trim(), String::new());
        while let Some((whole, [name, operator, value])) = first_term(rest) {
            match self.time_in(zone, unquoted(value)) {
                Ok(time) if self.names_the_time(unquoted(name)) => {
                    text += &format!("{name}{operator}{} ", self.clock().say_exactly(time))
                }
                _ => text += whole,
            }
            rest = &rest[whole.len()..];
        }
        (text + rest).trim_end().into()
    }

    fn names_the_time(&self, name: &str) -> bool {
        let columns = self.receipts.iter().flat_map(|receipt| &receipt.columns);
        let times =
            columns.filter(|column| column.role == Role::Time).map(|column| column.name.as_str());
        times.chain(["time"]).any(|time| time.eq_ignore_ascii_case(name))
    }

    fn typed_column(&self, name: &str) -> Answer<&Column> {
        let columns = || self.loaded.logs.iter().flat_map(|log| &log.table.columns);
        let part = |column: &&Column| {
            column.name.rsplit('.').next().is_some_and(|part| part.eq_ignore_ascii_case(name))
        };
        let means_duration =
            ["duration", "duration_ms", "latency"].contains(&name.to_lowercase().as_str());
        let duration = || {
            self.loaded
                .logs
                .iter()
                .find_map(|log| log.table.duration_column())
                .filter(|_| means_duration)
        };
        let exact = columns()
            .find(|column| column.name == name)
            .or_else(|| columns().find(|column| column.name.eq_ignore_ascii_case(name)));
        exact.or_else(|| columns().find(part)).or_else(duration).ok_or_else(|| {
            let mut seen = foldhash::HashSet::default();
            let names = columns().map(|column| column.name.as_str());
            let names: Vec<&str> = names.filter(|name| seen.insert(*name)).collect();
            let first_word = name.split(' ').next().unwrap_or(name).to_lowercase();
            Unanswerable(match names[..] {
                [] => "Metrics can be filtered by time alone, such as time>14:00.".into(),
                _ if ["or", "||", "not"].contains(&&*first_word) => {
                    "All terms must hold. Write host=a,b for either value, and host!=a for the others.".into()
                }
                _ if first_word == "file" && self.loaded.logs.len() > 1 => {
                    "These files differ in their columns, so each is a log of its own. Choose one in a view's Log menu.".into()
                }
                _ => format!(
                    "There is no column named {name}. The columns are {}.",
                    words::list(&names, 24)
                ),
            })
        })
    }

    /// An instant, a date and time in the zone shown, or the first time in the data that the clock reads so.
    pub fn typed_time(&self, typed: &str) -> Answer<Timestamp> {
        self.time_in(&self.clock().zone, typed)
    }

    /// The first instant after a typed time, or after a whole day.
    fn just_after(&self, typed: &str) -> Answer<Timestamp> {
        let day = typed.parse::<Date>().ok().filter(|_| !typed.contains([':', 'T']));
        match day.and_then(|day| day.tomorrow().ok()) {
            Some(next) => self.typed_time(&next.to_string()),
            None => Ok(Timestamp(self.typed_time(typed)?.0 + 1)),
        }
    }

    fn time_in(&self, zone: &TimeZone, typed: &str) -> Answer<Timestamp> {
        let written = typed.trim();
        let hour = written.find(':').map(|colon| {
            written[..colon].trim_end_matches(|one: char| one.is_ascii_digit()).len()..colon
        });
        let typed = &match hour {
            Some(hour) if hour.len() == 1 => {
                format!("{}0{}", &written[..hour.start], &written[hour.start..])
            }
            _ => written.into(),
        };
        let in_zone = |civil: DateTime| {
            zone.to_timestamp(civil).ok().map(|instant| Timestamp(instant.as_millisecond()))
        };
        // The parser would drop what follows a clock, as an offset.
        let is_clock = typed.contains(':') && !typed.contains(['+', '-', '[']);
        let on_the_clock = || {
            let time: Time = typed.parse().ok().filter(|_| is_clock)?;
            let (first, last) = self.loaded.span()?;
            let day = zone.to_datetime(first.instant()).date();
            let days = [day, day.tomorrow().ok()?].map(|day| in_zone(day.to_datetime(time)));
            days.into_iter().flatten().find(|time| (first..=last).contains(time)).or(days[0])
        };
        let instant = typed
            .parse::<jiff::Timestamp>()
            .ok()
            .map(|instant| Timestamp(instant.as_millisecond()));
        let found = instant.or_else(|| in_zone(typed.parse().ok()?)).or_else(on_the_clock);
        found.ok_or_else(|| {
            Unanswerable(format!(
                "\"{written}\" is not a time in these files. Write it as 14:00 or 2026-03-02 14:00."
            ))
        })
    }

    pub fn chips(&self) -> Vec<Chip> {
        let scope = &self.selection.scope;
        let chip = |label: String, remove: &dyn Fn(&mut Scope)| {
            let mut without = scope.clone();
            remove(&mut without);
            Chip { label, without }
        };
        let terms = &scope.filter.terms;
        let distinct = terms.iter().enumerate().filter(|&(at, term)| !terms[..at].contains(term));
        let mut chips: Vec<Chip> = distinct
            .map(|(_, term)| {
                let has_column =
                    |log: &Arc<Log>| log.table.column(&term.condition.column).is_some();
                let idle =
                    if self.loaded.logs.iter().any(has_column) { "" } else { "not applied: " };
                let label = format!("{idle}{}", self.say_term(term));
                chip(label, &|scope| scope.filter.terms.retain(|other| other != term))
            })
            .collect();
        chips.extend(scope.filter.from.map(|from| {
            chip(format!("from {}", self.say_edge(from)), &|scope| scope.filter.from = None)
        }));
        chips.extend(
            scope.filter.to.map(|to| chip(self.say_until(to), &|scope| scope.filter.to = None)),
        );
        if scope.shift_hours != 0 {
            chips.push(chip(format!("metrics shifted by {:+} h", scope.shift_hours), &|scope| {
                scope.shift_hours = 0
            }));
        }
        chips
    }

    /// `to` is the first instant that is left out, which is a moment after the last row's where that is known.
    pub(super) fn say_until(&self, to: Timestamp) -> String {
        let word = if to.0.rem_euclid(Timestamp::SECOND) == 0 { "before" } else { "up to" };
        format!("{word} {}", self.say_edge(to))
    }

    /// With its seconds, where it seems to have been typed with them.
    fn say_edge(&self, time: Timestamp) -> String {
        let (said, seconds) = (self.clock().say(time), self.clock().civil(time).second());
        let lacks_seconds =
            time.0 % Timestamp::SECOND == 0 && seconds != 0 && said.matches(':').count() == 1;
        if lacks_seconds { format!("{said}:{seconds:02}") } else { said }
    }

    pub(super) fn say_term(&self, Term { condition, exclude, partial }: &Term) -> String {
        if *partial {
            let verb = if *exclude { "does not contain" } else { "contains" };
            return format!("{} {verb} {}", condition.column, condition.test.texts().join(" or "));
        }
        let holder =
            self.loaded.logs.iter().find(|log| log.table.column(&condition.column).is_some());
        let said = words::condition(condition, holder.map_or(&Table::default(), |log| &log.table));
        match &condition.test {
            _ if !exclude => said,
            Test::Is(value) if value.is_empty() => format!("has {}", condition.column),
            Test::Is(value) => format!("{} ≠ {value}", condition.column),
            _ => format!("not {said}"),
        }
    }
}
