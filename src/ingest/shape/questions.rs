//! What the files leave open, each with its one-click answers.

use super::Context;
use crate::finding::words;
use crate::ingest::draft::Draft;
use crate::ingest::{Answer, DateOrder, DecimalMark, DurationUnit, Question, ReadOptions, Receipt};

fn question<T: PartialEq>(
    text: String,
    flag: &str,
    (choices, chosen): (Vec<(T, String)>, T),
    options: &ReadOptions,
    set: impl Fn(&mut ReadOptions, T),
) -> Question {
    let answers = choices.into_iter().map(|(choice, label)| {
        let mut answer = Answer { label, chosen: choice == chosen, options: options.clone() };
        set(&mut answer.options, choice);
        answer
    });
    Question { text, flag: flag.into(), answers: answers.collect() }
}

pub fn about_cells(draft: &mut Draft, Context { options, .. }: &Context, receipt: &mut Receipt) {
    if let Some(order) = draft.settle_date_order() {
        let choices = vec![
            (DateOrder::DayFirst, "day first".into()),
            (DateOrder::MonthFirst, "month first".into()),
        ];
        let taken = if order == DateOrder::DayFirst { "day" } else { "month" };
        let text =
            format!("Do the dates put the day or the month first? Read with the {taken} first.");
        receipt.questions.push(question(
            text,
            "--date-order day-first|month-first",
            (choices, order),
            options,
            |options, order| options.date_order = Some(order),
        ));
    }
    if let Some((cell, mark)) = draft.open_mark.take() {
        let choices = vec![
            (DecimalMark::Point, "decimal point".into()),
            (DecimalMark::Comma, "decimal comma".into()),
        ];
        let read =
            crate::ingest::cells::quantity(cell.as_bytes(), mark).map_or(0.0, |found| found.value);
        let text =
            format!("Does the mark in {cell} set off decimals or thousands? Read as {read}.");
        receipt.questions.push(question(
            text,
            "--decimal-mark point|comma",
            (choices, mark),
            options,
            |options, mark| options.decimal_mark = Some(mark),
        ));
    }
    if draft.clock.lacks_date {
        receipt.notes.push("The times lack their year or their date, so 2000 stands in; --start-date sets the first day.".into());
    }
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
    let choices = units.map(|unit| {
        (unit, format!("{} (median {})", unit.in_words(), words::duration(unit.to_millis(median))))
    });
    let text = format!("What is the unit of {column}? Read as {}.", guess.in_words());
    question(
        text,
        "--duration-unit s|ms|us|ns",
        (choices.into(), guess),
        options,
        |options, unit| options.duration_unit = Some(unit),
    )
}

pub fn about_total(names: Vec<String>, chosen: String, options: &ReadOptions) -> Question {
    let text = format!("Which column is the whole request's duration? Took {chosen}.");
    let choices = names.into_iter().map(|name| (name.clone(), name)).collect();
    question(text, "--duration-column COLUMN", (choices, chosen), options, |options, name| {
        options.duration_column = Some(name)
    })
}
