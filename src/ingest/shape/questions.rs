//! What the files leave open, each with its one-click answers.

use super::Context;
use crate::finding::words;
use crate::ingest::draft::Draft;
use crate::ingest::{
    Answer, DateOrder, DecimalMark, DurationUnit, Question, ReadOptions, Receipt, cells,
};
use crate::table::DoubtfulZone;

/// `option` is where an answer goes.
fn question<T: PartialEq>(
    text: String,
    flag: &str,
    (choices, chosen): (impl IntoIterator<Item = (T, impl Into<String>)>, T),
    options: &ReadOptions,
    option: fn(&mut ReadOptions) -> &mut Option<T>,
) -> Question {
    let answers = choices.into_iter().map(|(choice, label)| {
        let mut answer =
            Answer { label: label.into(), chosen: choice == chosen, options: options.clone() };
        *option(&mut answer.options) = Some(choice);
        answer
    });
    Question { text, flag: flag.into(), answers: answers.collect() }
}

fn about_date_order(order: DateOrder, options: &ReadOptions) -> Question {
    let choices = [(DateOrder::DayFirst, "day first"), (DateOrder::MonthFirst, "month first")];
    let taken = choices[usize::from(order == DateOrder::MonthFirst)].1;
    let text = format!("Do the dates put the day or the month first? Read with the {taken}.");
    let flag = "--date-order day-first|month-first";
    question(text, flag, (choices, order), options, |options| &mut options.date_order)
}

fn about_mark((cell, mark): (String, DecimalMark), options: &ReadOptions) -> Question {
    let choices = [(DecimalMark::Point, "decimal point"), (DecimalMark::Comma, "decimal comma")];
    let read = cells::quantity(cell.as_bytes(), mark).map_or(0.0, |found| found.value);
    let text = format!("Does the mark in {cell} set off decimals or thousands? Read as {read}.");
    let flag = "--decimal-mark point|comma";
    question(text, flag, (choices, mark), options, |options| &mut options.decimal_mark)
}

fn about_zone(zone: &DoubtfulZone, options: &ReadOptions) -> Question {
    let text = format!("Which zone is {}? Read as {}.", zone.name, zone.places[0]);
    let choices = zone.places.iter().map(|&place| (place.to_string(), place));
    question(text, "--timezone ZONE", (choices, zone.places[0].into()), options, |options| {
        &mut options.timezone
    })
}

pub fn about_cells(draft: &mut Draft, Context { options, .. }: &Context, receipt: &mut Receipt) {
    receipt
        .questions
        .extend(draft.settle_date_order().map(|order| about_date_order(order, options)));
    draft.settle_marks();
    receipt.questions.extend(draft.open_mark.take().map(|open| about_mark(open, options)));
    draft.settle_year();
    if draft.clock.lacks_date {
        receipt.notes.push("The times lack their year or their date, so 2000 stands in; --start-date sets the first day.".into());
    }
    let is_told = options.timezone.is_some() || !options.file_timezone.is_empty();
    receipt.questions.extend(
        draft.clock.doubtful_zone.filter(|_| !is_told).map(|zone| about_zone(zone, options)),
    );
    if draft.clock.assumed_utc() && options.timezone.is_none() {
        receipt.notes.push(Receipt::NO_ZONE.into());
    }
}

pub fn about_unit(
    column: &str,
    median: f64,
    guess: DurationUnit,
    options: &ReadOptions,
) -> Question {
    let units = [DurationUnit::S, DurationUnit::Ms, DurationUnit::Us, DurationUnit::Ns];
    let units =
        units.into_iter().chain(column.to_lowercase().contains("min").then_some(DurationUnit::Min));
    // No request takes less than a tenth of a microsecond, and none days.
    let is_possible =
        |unit: &DurationUnit| median == 0.0 || (1e-4..1e8).contains(&unit.to_millis(median));
    let choices = units.filter(|unit| *unit == guess || is_possible(unit)).map(|unit| {
        (unit, format!("{} (median {})", unit.in_words(), words::duration(unit.to_millis(median))))
    });
    let text = format!("What is the unit of {column}? Read as {}.", guess.in_words());
    let flag = match guess {
        DurationUnit::Min => "--duration-unit min|s|ms|us|ns",
        _ => "--duration-unit s|ms|us|ns",
    };
    question(text, flag, (choices, guess), options, |options| &mut options.duration_unit)
}

pub fn about_total(names: Vec<String>, chosen: String, options: &ReadOptions) -> Question {
    let text = format!("Which column is the whole request's duration? Took {chosen}.");
    let choices = names.into_iter().map(|name| (name.clone(), name));
    question(text, "--duration-column COLUMN", (choices, chosen), options, |options| {
        &mut options.duration_column
    })
}
