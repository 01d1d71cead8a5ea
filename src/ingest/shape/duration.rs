//! Which timer is the whole request's, and in what unit each is written.

use super::columns::{Kept, Typed};
use super::questions;
use crate::ingest::names::{self, Name};
use crate::ingest::sink::Hint;
use crate::ingest::{DurationUnit, ReadOptions, Receipt};
use crate::stats::order::median;
use crate::table::{Chunked, Timestamp, Values};

const VALUES_SEEN: usize = 2000;

/// A timer's unit, and whether that is a guess.
#[derive(Clone, Copy)]
pub struct Reading {
    pub unit: DurationUnit,
    pub guessed: bool,
}

pub struct Timers {
    /// The place of the total among the columns.
    pub total: Option<usize>,
    /// For each column that is a timer, how to read it.
    pub readings: Vec<Option<Reading>>,
}

fn sample(numbers: &Chunked<f64>) -> impl Iterator<Item = f64> + Clone {
    (0..numbers.len()).step_by(numbers.len() / VALUES_SEEN + 1).map(|row| numbers.get(row))
}

fn typical(column: &Kept) -> f64 {
    let mut positive: Vec<f64> =
        column.numbers().into_iter().flat_map(sample).filter(|&value| value > 0.0).collect();
    median(&mut positive).unwrap_or(0.0)
}

fn score(column: &Kept, options: &ReadOptions) -> u8 {
    let by_name = Name::new(&column.name).duration_score();
    match column.hint {
        _ if column.numbers().is_none() => 0,
        _ if options.duration_column.iter().any(|name| names::same(name, &column.name)) => 9,
        Hint::Total(_) | Hint::LikelyTotal(_) => 8,
        Hint::Timer(_) => 1,
        Hint::Bytes | Hint::Number => u8::from(column.time_unit.is_some()),
        _ if column.unit.is_some() || super::series::is_row_count(column) => 0,
        _ if by_name == 0 && column.time_unit.is_some() => 2,
        _ => by_name,
    }
}

/// The unit that puts the typical request between a millisecond and a few seconds. Seconds are
/// written with fractions; the smaller units seldom are.
fn guess(column: &Kept) -> DurationUnit {
    let has_fractions =
        column.numbers().into_iter().flat_map(sample).any(|value| value.fract() > 0.0);
    match (column.hint, typical(column)) {
        (Hint::LikelyTotal(unit), _) => unit,
        (_, ..3.0) if has_fractions => DurationUnit::S,
        (_, ..5e3) => DurationUnit::Ms,
        (_, ..1e6) => DurationUnit::Us,
        _ => DurationUnit::Ns,
    }
}

/// Whether a format's usual unit would make the typical request last over a day. A setting can change it.
fn is_absurd(column: &Kept, unit: DurationUnit) -> bool {
    column.hint == Hint::Total(Some(DurationUnit::S))
        && unit.to_millis(typical(column)) > Timestamp::DAY as f64
}

/// The unit in which a timer agrees with the time between each row's start and its end.
fn shown_by_ends(column: &Kept, lengths: &Chunked<f64>) -> Option<DurationUnit> {
    let pairs = sample(lengths)
        .zip(sample(column.numbers()?))
        .filter(|(length, value)| !(length + value).is_nan());
    let (millis, written) = pairs.fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
    [DurationUnit::Ns, DurationUnit::Us, DurationUnit::Ms, DurationUnit::S]
        .into_iter()
        .find(|unit| (0.5..2.0).contains(&(unit.to_millis(written) / millis)))
}

/// The unit that nginx and Apache give these names.
fn by_convention(column: &Kept) -> Option<DurationUnit> {
    let is_nginx = Name::new(&column.name).is("requesttime reqtime apptime rt urt uct uht upstreamresponsetime upstreamconnecttime upstreamheadertime");
    let values = column.numbers().into_iter().flat_map(sample).filter(|value| !value.is_nan());
    let has_millis =
        values.clone().any(|value| (value * 100.0 - (value * 100.0).round()).abs() > 0.05);
    (is_nginx && has_millis && typical(column) < 60.0).then_some(DurationUnit::S)
}

/// A timer that is nearly always empty is not the total, whatever its name, beside one that is not.
fn demote_sparse(scores: &mut [u8], columns: &[Kept]) {
    let filled = |at: usize| {
        let numbers = columns[at].numbers().filter(|_| scores[at] > 0);
        numbers.into_iter().flat_map(sample).filter(|value| !value.is_nan()).count()
    };
    let counts: Vec<usize> = (0..columns.len()).map(filled).collect();
    let most = counts.iter().copied().max().unwrap_or(0);
    for (score, count) in scores.iter_mut().zip(counts) {
        if count * 10 < most && (1..8).contains(score) {
            *score = 0;
        }
    }
}

/// Where a column beside a timer gives each row's unit, puts the timer into milliseconds.
pub fn apply_unit_column(typed: &mut Typed, receipt: &mut Receipt) {
    let units_in = |column: &Kept| -> Option<Vec<DurationUnit>> {
        let text = column.text().filter(|_| Name::new(&column.name).names_units())?;
        text.dictionary
            .iter()
            .skip(1)
            .map(|unit| DurationUnit::named(&unit.to_lowercase()))
            .collect()
    };
    let is_timer = |column: &Kept| {
        column.numbers().is_some()
            && column.time_unit.is_none()
            && Name::new(&column.name).duration_score() > 0
    };
    let found = typed.columns.iter().enumerate().find_map(|(at, column)| {
        let mut beside = [at.wrapping_sub(1), at + 1].into_iter();
        Some((
            at,
            units_in(column)?,
            beside.find(|&at| typed.columns.get(at).is_some_and(is_timer))?,
        ))
    });
    let Some((at, units, timer)) = found else { return };
    let (Some(text), Some(amounts)) = (typed.columns[at].text(), typed.columns[timer].numbers())
    else {
        return;
    };
    let millis = amounts.iter().enumerate().map(|(row, amount)| {
        let unit = (text.codes.get(row) as usize).checked_sub(1);
        unit.map_or(f64::NAN, |unit| units[unit].to_millis(amount))
    });
    typed.columns[timer].values = Values::Numbers(millis.collect());
    typed.columns[timer].time_unit = Some(DurationUnit::Ms);
    let reason = format!("the unit of {}", typed.columns[timer].name);
    typed.columns.remove(at).ignore(&reason, receipt);
}

pub fn timers(typed: &mut Typed, options: &ReadOptions, receipt: &mut Receipt) -> Timers {
    let by_user = |column: &Kept| {
        DurationUnit::named(&names::assigned(&options.unit, &column.name)?.to_lowercase())
    };
    for column in &mut typed.columns {
        if let Some(unit) = by_user(column) {
            (column.time_unit, column.unit) = (Some(unit), None);
        }
    }
    let mut scores: Vec<u8> = typed.columns.iter().map(|column| score(column, options)).collect();
    demote_sparse(&mut scores, &typed.columns);
    if scores.iter().all(|&score| score < 2)
        && let Some(lengths) = typed.lengths.take()
    {
        let column = Kept::new("time to end", Hint::Total(None), Values::Numbers(lengths));
        typed.columns.push(Kept { time_unit: Some(DurationUnit::Ms), ..column });
        scores.push(8);
    }
    let columns = &typed.columns;
    let stated = |column: &Kept| {
        column
            .time_unit
            .filter(|&unit| !is_absurd(column, unit))
            .or_else(|| shown_by_ends(column, typed.lengths.as_ref()?))
            .or_else(|| by_convention(column))
    };
    let best = scores.iter().copied().max().filter(|&best| best > 0);
    let mut rivals: Vec<usize> =
        (0..columns.len()).filter(|&at| Some(scores[at]) == best).collect();
    // The whole is no shorter than its parts.
    let rank = |at: usize| {
        (
            stated(&columns[at]).is_some(),
            stated(&columns[at]).unwrap_or(DurationUnit::Ms).to_millis(typical(&columns[at])),
        )
    };
    let total = rivals
        .iter()
        .copied()
        .reduce(|best, other| if rank(other) > rank(best) { other } else { best });
    let Some(total) = total else { return Timers { total, readings: vec![None; columns.len()] } };
    // Where nothing names the total, the other numbers that nothing names could be it.
    if best == Some(8) && matches!(columns[total].hint, Hint::LikelyTotal(_)) {
        rivals.extend((0..columns.len()).filter(|&at| columns[at].hint == Hint::Number));
    }
    if rivals.len() > 1 {
        let names = rivals.iter().map(|&at| columns[at].name.clone()).collect();
        receipt.questions.push(questions::about_total(names, columns[total].name.clone(), options));
    }
    let known =
        by_user(&columns[total]).or(options.duration_unit).or_else(|| stated(&columns[total]));
    let whole =
        Reading { unit: known.unwrap_or_else(|| guess(&columns[total])), guessed: known.is_none() };
    if whole.guessed {
        receipt.questions.push(questions::about_unit(
            &columns[total].name,
            typical(&columns[total]),
            whole.unit,
            options,
        ));
    }
    // A part that says nothing is likely to be written like a whole that says nothing.
    let reading = |column: &Kept| match stated(column) {
        Some(unit) => Reading { unit, guessed: false },
        None if columns[total].time_unit.is_none() => whole,
        None => Reading { unit: guess(column), guessed: true },
    };
    let readings = (0..columns.len()).map(|at| {
        if at == total { Some(whole) } else { (scores[at] > 0).then(|| reading(&columns[at])) }
    });
    Timers { total: Some(total), readings: readings.collect() }
}
