//! Finds the total duration among the numbers of an access log that nothing names.

use super::column::{Kind, outer_parts};
use super::layout::Values;
use crate::ingest::DecimalMark;
use crate::ingest::DurationUnit::{self, Ms, S, Us};
use crate::ingest::cells::{CellUnit, number, plain_figure, quantity};
use crate::ingest::sink::Hint;
use crate::stats::ranking::ascending;
use bstr::ByteSlice;

/// The headers of a response, by which Apache's `%O` exceeds the size of its body.
const HEADER_BYTES: std::ops::Range<f64> = 80.0..6000.0;
const PORTS: [f64; 6] = [80.0, 443.0, 8000.0, 8080.0, 8443.0, 3000.0];

#[derive(Clone, Copy, Debug)]
pub struct Total {
    pub at: usize,
    pub kind: Kind,
    pub unit: DurationUnit,
    /// Written in whole numbers.
    pub is_whole: bool,
}

pub fn has_unit(cell: &[u8]) -> bool {
    let is_usual = || {
        let (figure, suffix) = plain_figure(cell, b'.');
        matches!(suffix, b"ms" | b"s" | b"us")
            && figure.iter().filter(|&&byte| byte == b'.').count() < 2
    };
    let is_any =
        || quantity(cell, DecimalMark::Point).is_some_and(|it| it.unit == CellUnit::Millis);
    let may_be = matches!(
        cell,
        [b'0'..=b'9', .., b's']
            | [b'P', b'T', ..]
            | [b'0'..=b'9', .., b's', b'e', b'c']
            | [b'0'..=b'9', .., b'm', b'i', b'n']
    );
    may_be && (is_usual() || is_any())
}

fn is_whole(cell: &[u8]) -> bool {
    (1..=11).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit)
}

/// A number with a fraction, or a list of them, and too small to be a time.
fn is_decimal(cell: &[u8]) -> bool {
    let first = cell.split(|byte| b", ".contains(byte)).next().unwrap_or_default();
    first.contains(&b'.') && number(first).is_some_and(|amount| amount < 1e8)
}

/// The amount in each line, in milliseconds where the cell names a unit.
fn amounts(values: &Values) -> Vec<Option<f64>> {
    let amount = |cell: &&[u8]| {
        number(cell).or_else(|| {
            quantity(cell, DecimalMark::Point).filter(|_| has_unit(cell)).map(|it| it.value)
        })
    };
    values.0.iter().map(amount).collect()
}

/// The amounts in the lines that have both.
fn side_by_side(one: &Values, other: &Values) -> Vec<(f64, f64)> {
    amounts(one).into_iter().zip(amounts(other)).filter_map(|(one, other)| one.zip(other)).collect()
}

fn sorted(values: &Values) -> Vec<f64> {
    let mut amounts: Vec<_> = amounts(values).into_iter().flatten().collect();
    ascending(&mut amounts, |amount| *amount);
    amounts
}

/// The `open` fields whose whole numbers are no size, status, port or serial number.
pub fn candidates(
    columns: &[Values],
    open: &[usize],
    bytes: Option<usize>,
    status: Option<usize>,
) -> Vec<usize> {
    let wholes = open.iter().copied().filter(|&at| columns[at].mostly(is_whole));
    let sent = (wholes.clone())
        .find(|&at| bytes.is_some_and(|size| is_size_with_headers(&columns[at], &columns[size])));
    let repeats = |at: usize, other: Option<usize>| {
        let both = other.map_or_else(Vec::new, |other| side_by_side(&columns[at], &columns[other]));
        2 * both.iter().filter(|(one, other)| one == other && *one > 0.0).count() > both.len()
    };
    // `%I` comes just before `%O`.
    let is_size = |at| sent.is_some_and(|sent| at == sent || at + 1 == sent) || repeats(at, bytes);
    wholes.filter(|&at| !is_size(at) && !repeats(at, status) && !is_label(&columns[at])).collect()
}

/// `open` lists the fields that have no name yet, and the `candidates` are among them.
pub fn total(columns: &[Values], open: &[usize], candidates: &[usize]) -> Option<Total> {
    let having = |test: fn(&[u8]) -> bool| -> Vec<usize> {
        open.iter().copied().filter(|&at| columns[at].mostly(test)).collect()
    };
    if let Some(at) = longest(columns, &having(has_unit)) {
        return Some(Total { at, kind: Kind::total(Ms), unit: Ms, is_whole: false });
    }
    let wholes = having(is_whole);
    let proven = open.iter().find_map(|&at| joined_by_slashes(at, &columns[at]));
    if let Some(total) = proven.or_else(|| beside_its_seconds(columns, &wholes)) {
        return Some(total);
    }
    let likely = |at, unit, is_whole| Total {
        at,
        kind: Kind::Plain(Hint::LikelyTotal(unit)),
        unit,
        is_whole,
    };
    // nginx writes three decimals for a timer, and two for a compression ratio.
    let (ratios, decimals): (Vec<_>, Vec<_>) = having(is_decimal)
        .into_iter()
        .filter(|&at| !is_label(&columns[at]))
        .partition(|&at| columns[at].mostly(|cell| cell.len() > 3 && cell[cell.len() - 3] == b'.'));
    if let Some(at) = longest(columns, &decimals).or_else(|| longest(columns, &ratios)) {
        // Varnish writes the whole in microseconds, and the time to the first byte in seconds.
        let is_fine = columns[at].mostly(|cell| cell.len() > 7 && cell[cell.len() - 7] == b'.');
        let holds_it = |&&whole: &&usize| is_fine && holds(&columns[whole], &columns[at], 1e6);
        if let Some(&whole) = candidates.iter().find(holds_it) {
            return Some(likely(whole, Us, true));
        }
        let amounts = sorted(&columns[at]);
        let is_large =
            amounts.get(amounts.len() / 4).is_some_and(|&low| low >= 3.0) && amounts.len() > 2;
        return Some(likely(at, if is_large { Ms } else { S }, false));
    }
    let at = likeliest(columns, candidates)?;
    // No server answers within 60 µs, and few take that many milliseconds for their fastest tenth.
    let amounts = sorted(&columns[at]);
    let (fast, usual) = (amounts[amounts.len() / 10], amounts[amounts.len() / 2]);
    let unit =
        if fast >= 60.0 && (usual >= 1000.0 || fast < usual && usual >= 150.0) { Us } else { Ms };
    Some(likely(at, unit, true))
}

/// How much some numbers vary. Durations take many values, far apart; a process, a port or a count
/// of requests takes few, or close ones.
fn variety(values: &Values) -> f64 {
    let mut amounts = sorted(values);
    let tenth = amounts.len() / 10;
    let width = (amounts[amounts.len() - 1 - tenth] + 1.0) / (amounts[tenth] + 1.0);
    amounts.dedup();
    amounts.len() as f64 * width.ln()
}

/// Whether one timer is never less than another times `scale`, and mostly not much more.
fn holds(whole: &Values, part: &Values, scale: f64) -> bool {
    const NOT_MUCH: f64 = 5.0;
    let both = side_by_side(whole, part);
    let close = both.iter().filter(|(whole, part)| *whole <= NOT_MUCH * (part * scale + 1.0));
    2 * close.count() > both.len() && both.iter().all(|(whole, part)| whole + 1.0 > part * scale)
}

/// The candidate that varies most, unless another that varies much holds it.
fn likeliest(columns: &[Values], candidates: &[usize]) -> Option<usize> {
    let variety = |at: usize| variety(&columns[at]);
    let best = candidates.iter().copied().max_by(|&a, &b| variety(a).total_cmp(&variety(b)))?;
    let varied = candidates.iter().copied().filter(|&at| 2.0 * variety(at) > variety(best));
    Some(
        varied.fold(
            best,
            |best, at| if holds(&columns[at], &columns[best], 1.0) { at } else { best },
        ),
    )
}

/// Of several timers the first, unless a later one holds it: it is there as often and never less.
fn longest(columns: &[Values], timers: &[usize]) -> Option<usize> {
    timers.iter().copied().reduce(|best, next| {
        let present = |at: usize| amounts(&columns[at]).iter().flatten().count();
        let both = side_by_side(&columns[best], &columns[next]);
        let (less, more) = both.iter().fold((0, 0), |(less, more), (best, next)| {
            (less + usize::from(next < best), more + usize::from(next > best))
        });
        let holds_it =
            present(next) > present(best) || (present(next) == present(best) && more > 3 * less);
        if holds_it { next } else { best }
    })
}

/// HAProxy's timers, Apache's `%T/%D`, and nginx's `$request_time/$upstream_response_time`.
fn joined_by_slashes(at: usize, values: &Values) -> Option<Total> {
    let parts = |cell: &[u8]| -> Vec<f64> {
        let parts = cell.trim_with(|c| c == '*').split_str("/").map(number);
        parts.collect::<Option<_>>().unwrap_or_default()
    };
    let unit = if values.mostly(|cell| parts(cell).len() == 5) {
        Ms
    } else if values
        .mostly(|cell| matches!(parts(cell)[..], [s, us] if us > 0.0 && s == (us / 1e6).floor()))
    {
        Us
    } else {
        let ends =
            [0, 1].map(|end| Values(values.0.iter().map(|it| outer_parts(it)[end]).collect()));
        (values.mostly(|cell| cell.contains(&b'/'))
            && ends.iter().all(|end| end.mostly(is_decimal)))
        .then_some(())?;
        let kind =
            [Kind::FirstPart, Kind::LastPart][longest(&ends, &[0, 1])?](Hint::LikelyTotal(S));
        return Some(Total { at, kind, unit: S, is_whole: false });
    };
    Some(Total { at, kind: Kind::LastPart(Hint::Total(Some(unit))), unit, is_whole: true })
}

/// A duration that is also written in whole seconds, which proves its unit.
fn beside_its_seconds(columns: &[Values], wholes: &[usize]) -> Option<Total> {
    let pairs = wholes.iter().flat_map(|&fine| wholes.iter().map(move |&coarse| (fine, coarse)));
    pairs.filter(|(fine, coarse)| fine.abs_diff(*coarse) <= 2).find_map(|(at, coarse)| {
        let both = side_by_side(&columns[at], &columns[coarse]);
        let unit = [Us, Ms].into_iter().find(|unit| {
            both.iter().all(|&(fine, seconds)| (unit.to_millis(fine) / 1e3).floor() == seconds)
        })?;
        let hint = if both.iter().any(|&(_, seconds)| seconds > 0.0) {
            Hint::Total(Some(unit))
        } else if both.iter().all(|&(fine, _)| fine >= 60.0) && !is_label(&columns[at]) {
            Hint::LikelyTotal(Us)
        } else {
            return None;
        };
        Some(Total { at, kind: Kind::Plain(hint), unit, is_whole: true })
    })
}

/// Headers vary little, so the two sizes differ by much the same in every line.
fn is_size_with_headers(values: &Values, sizes: &Values) -> bool {
    let both = side_by_side(values, sizes);
    let close = both.iter().filter(|(sent, size)| HEADER_BYTES.contains(&(sent - size))).count();
    let spread = |of: fn(&(f64, f64)) -> f64| {
        both.iter().map(of).fold(f64::MIN, f64::max) - both.iter().map(of).fold(f64::MAX, f64::min)
    };
    // Among small sizes, a duration in microseconds could be as close by chance.
    let is_telling =
        spread(|pair| pair.1) > HEADER_BYTES.end.min(2.0 * spread(|pair| pair.0 - pair.1));
    close > 0 && is_telling && 10 * close >= 9 * both.len()
}

/// A port, a process, a version or a serial number.
fn is_label(values: &Values) -> bool {
    const ENOUGH: usize = 10;
    let written: Vec<_> = amounts(values).into_iter().flatten().collect();
    let mut distinct = sorted(values);
    distinct.dedup();
    let rises =
        written.windows(2).filter(|pair| pair[1] > pair[0] && pair[1] - pair[0] < 20.0).count();
    distinct.iter().all(|port| PORTS.contains(port))
        || (written.len() >= ENOUGH
            && ((distinct.len() == 1 && distinct[0] > 0.0) || 10 * rises >= 8 * written.len()))
}

/// The kind of a field that times a part of the request.
pub fn part(values: &Values, total: Option<Total>) -> Option<Kind> {
    if values.mostly(has_unit) {
        return Some(Kind::timer(Ms));
    }
    let unit = total.filter(|total| !total.is_whole).map(|total| total.unit);
    values.mostly(is_decimal).then_some(Kind::EachTry(Hint::Timer(unit)))
}
