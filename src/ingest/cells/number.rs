//! Numbers as programs, people and spreadsheets write them.

use super::unit::{CellUnit, DurationUnit, scale_and_unit};
use crate::ingest::DecimalMark;

/// Starts a cell that holds a number's own bytes. No UTF-8 text has it.
const PACKED: u8 = 0xff;

#[inline]
pub(in crate::ingest) fn pack_number(number: f64) -> [u8; 9] {
    let mut cell = [PACKED; 9];
    cell[1..].copy_from_slice(&number.to_le_bytes());
    cell
}

#[inline]
pub(in crate::ingest) fn unpack_number(cell: &[u8]) -> Option<f64> {
    Some(f64::from_le_bytes(cell.strip_prefix(&[PACKED])?.try_into().ok()?))
}

/// Whether a cell is one of the usual ways to say that there is no number.
pub fn is_missing(cell: &[u8]) -> bool {
    const WORDS: [&str; 22] = [
        "",
        "-",
        "--",
        "–",
        "—",
        "?",
        ".",
        "null",
        "nan",
        "-nan",
        "na",
        "n/a",
        "[n/a]",
        "none",
        "nil",
        "undefined",
        "\\n",
        "<na>",
        "inf",
        "+inf",
        "-inf",
        "infinity",
    ];
    let cell = cell.trim_ascii();
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
        || cell == b"[Not Supported]"
        || (cell.starts_with(b"#")
            && (cell.ends_with(b"!") || cell == b"#N/A" || cell == b"#NAME?"))
}

/// The largest magnitude read: beyond it, sums of squares would overflow.
pub(in crate::ingest) const LARGEST: f64 = 1e100;

/// A plain number, as a program writes it.
#[inline]
pub fn number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|number: &f64| number.abs() < LARGEST)
}

/// 1 or 0 for a word that says so.
pub fn flag(cell: &[u8]) -> Option<f64> {
    let is = |words: [&str; 4]| {
        words.iter().any(|word| cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
    };
    let is_set = is(["true", "yes", "on", "up"]);
    (is_set || is(["false", "no", "off", "down"])).then_some(is_set.into())
}

/// The amount in a cell that gives only a bound: `<1`, `< 1 ms`, `>=1000`, `1000+`.
pub fn bound(cell: &[u8]) -> Option<&[u8]> {
    let signs = ["<=", ">=", "<", ">", "≤", "≥"];
    let cell = cell.trim_ascii();
    let amount = signs.iter().find_map(|sign| cell.strip_prefix(sign.as_bytes()));
    let amount = amount.or(cell.strip_suffix(b"+"))?;
    quantity(amount, DecimalMark::Point).map(|_| amount.trim_ascii())
}

/// The digits of a whole number, which pandas writes as `200.0` where a column has gaps.
pub fn whole(cell: &[u8]) -> Option<&[u8]> {
    Some(cell.strip_suffix(b".0").unwrap_or(cell))
        .filter(|digits| digits.iter().all(u8::is_ascii_digit))
}

/// A decimal of 1 to 8 bytes, the first `length` of `word`, read without a loop: the mark is
/// squeezed out, and the digits are summed in pairs (Lemire 2021, "Number parsing at a gigabyte
/// per second", section 6).
#[inline(always)]
pub(in crate::ingest) fn short_decimal(word: u64, length: usize, mark: u8) -> Option<f64> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    const TENS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    // The last byte of the cell is now the top one, and the bytes before the cell are zero digits.
    let digits = (word ^ (EACH * 0x30)) << (64 - 8 * length);
    let others = digits ^ (EACH * u64::from(mark ^ 0x30));
    let marks = others.wrapping_sub(EACH) & !others & (EACH * 0x80);
    let at = marks.trailing_zeros() as usize / 8;
    let (digits, decimals) = if marks == 0 {
        (digits, 0)
    } else {
        let before = (1u64 << (8 * at)) - 1;
        (((digits & before) << 8) | (digits & (!before << 8)), 7 - at)
    };
    if (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80) != 0
        || (length == 1 && marks != 0)
    {
        return None;
    }
    let pairs = (digits.wrapping_mul(2561) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(6_553_601) >> 16) & 0x0000_ffff_0000_ffff;
    let whole = fours.wrapping_mul(42_949_672_960_001) >> 32;
    Some(f64::from(whole as i32) / TENS[decimals & 7])
}

/// The digits and decimal marks that a cell starts with, and the rest of it without blanks in front.
#[inline]
pub(in crate::ingest) fn plain_figure(cell: &[u8], mark: u8) -> (&[u8], &[u8]) {
    let length = cell.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == mark).count();
    (&cell[..length], cell[length..].trim_ascii_start())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity<'a> {
    pub value: f64,
    pub unit: CellUnit<'a>,
}

/// A number with whatever surrounds it: `1.234,5`, `(12)`, `1.27 GiB`, `1m30s`, `0:01.5`, `PT2S`.
/// Durations come back in milliseconds. `mark` settles only what the cell leaves open (`1,234`).
pub fn quantity(cell: &[u8], mark: DecimalMark) -> Option<Quantity<'_>> {
    if let Some(value) = unpack_number(cell) {
        return (value.abs() < LARGEST).then_some(Quantity { value, unit: CellUnit::None });
    }
    let (sign, text) = unsigned(std::str::from_utf8(cell).ok()?);
    if let Some(period) = text.strip_prefix('P') {
        let value = sign * iso_duration(period).filter(|&millis| millis < LARGEST)?;
        return Some(Quantity { value, unit: CellUnit::Millis });
    }
    // `docker stats` writes what is used, and then the limit.
    let (figure, suffix) =
        split_figure(text.split_once("B / ").map_or(text, |(used, _)| &text[..=used.len()]));
    // A PCI address such as 0000:00:04.0 is no clock.
    let value = figure_value(figure, mark)
        .filter(|_| !(figure.len() > 3 && figure.starts_with('0') && suffix.starts_with(':')))?;
    let (value, unit) = if suffix.is_empty() {
        (value, CellUnit::None)
    } else if let Some(millis) = duration(value, suffix, mark) {
        (millis, CellUnit::Millis)
    } else {
        scale_and_unit(suffix).map(|(scale, unit)| (value * scale, unit))?
    };
    (value < LARGEST).then_some(Quantity { value: sign * value, unit })
}

/// The decimal mark that a number shows beyond doubt; `Some(None)` for one like `1,234`, and
/// nothing for a cell without marks.
pub(in crate::ingest) fn mark_shown(cell: &[u8]) -> Option<Option<DecimalMark>> {
    quantity(cell, DecimalMark::Point)?;
    let figure = split_figure(unsigned(std::str::from_utf8(cell).ok()?).1).0;
    figure.contains(['.', ',']).then(|| certain_mark(figure))
}

/// What the text after a cell's figure multiplies it by: 1000 for `K` and for `s`, 1 for `ms`.
pub(in crate::ingest) fn suffix_scale(cell: &[u8]) -> Option<f64> {
    let suffix = split_figure(unsigned(std::str::from_utf8(cell).ok()?).1).1;
    Some(quantity(format!("1{suffix}").as_bytes(), DecimalMark::Point)?.value)
}

/// The sign, and the text without it, a currency or a spreadsheet's leading apostrophe.
fn unsigned(text: &str) -> (f64, &str) {
    const NOISE: [char; 6] = ['\'', '$', '€', '£', '+', ' '];
    let text = text.trim().trim_start_matches(NOISE);
    let negative = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'))
        .or_else(|| text.strip_suffix('-'));
    negative.map_or((1.0, text), |text| (-1.0, text.trim_start_matches(NOISE)))
}

fn is_group_gap(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
}

/// The digits with their marks and exponent, and what follows them.
fn split_figure(text: &str) -> (&str, &str) {
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let mut previous = ' ';
    let end = text.char_indices().find(|&(at, c)| {
        let next = at + c.len_utf8();
        let belongs = match c {
            '0'..='9' | '.' | ',' => true,
            'e' | 'E' => {
                digit_at(next) || (text[next..].starts_with(['+', '-']) && digit_at(next + 1))
            }
            '+' | '-' => matches!(previous, 'e' | 'E'),
            _ => is_group_gap(c) && (next..next + 3).all(digit_at) && !digit_at(next + 3),
        };
        previous = c;
        !belongs
    });
    let (figure, suffix) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    (figure, suffix.trim_start())
}

fn certain_mark(figure: &str) -> Option<DecimalMark> {
    let last = figure.rfind(['.', ','])?;
    let (before, after) = (&figure[..last], &figure[last + 1..]);
    let (symbol, this, other) = match figure.as_bytes()[last] {
        b'.' => ('.', DecimalMark::Point, DecimalMark::Comma),
        _ => (',', DecimalMark::Comma, DecimalMark::Point),
    };
    let could_be_thousands = after.len() == 3
        && (1..=3).contains(&before.len())
        && !before.starts_with('0')
        && before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    if before.contains(symbol) { Some(other) } else { (!could_be_thousands).then_some(this) }
}

fn figure_value(figure: &str, mark: DecimalMark) -> Option<f64> {
    if mark == DecimalMark::Point
        && let Some(plain) = number(figure.as_bytes())
    {
        return Some(plain);
    }
    let (decimal, thousands) = match certain_mark(figure).unwrap_or(mark) {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (whole, fraction) = figure.split_once(decimal).unwrap_or((figure, ""));
    let groups: Vec<&str> = whole.split(|c| c == thousands || is_group_gap(c)).collect();
    // India groups in twos before the last three. Four groups with points are an address.
    let well_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && last.len() == 3
                && middle
                    .iter()
                    .all(|group| group.len() == 3 || (group.len() == 2 && thousands == ','))
                && (middle.len() != 2 || thousands == ',' || mark == DecimalMark::Comma)
        }
        _ => true,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    well_grouped.then(|| number([&groups.concat(), point, fraction].concat().as_bytes()))?
}

/// Milliseconds in `first` and what follows it: `ms`, `m30.5s` or `:00:01.5`.
fn duration(first: f64, suffix: &str, mark: DecimalMark) -> Option<f64> {
    if let Some(unit) = DurationUnit::named(suffix) {
        return Some(unit.to_millis(first));
    }
    if let Some(millis) = long_unit(suffix).filter(|_| suffix.len() > 1) {
        return Some(first * millis);
    }
    if let Some(clock) = suffix.strip_prefix(':') {
        let sixtieths = |part: &str| {
            let has_two_digits = part.bytes().take_while(u8::is_ascii_digit).count() == 2;
            number(part.replace(',', ".").as_bytes())
                .filter(|&value| has_two_digits && value < 60.0)
        };
        let seconds =
            clock.split(':').try_fold(first, |sum, part| Some(sum * 60.0 + sixtieths(part)?));
        return seconds
            .filter(|_| clock.len() < 20)
            .map(|seconds| DurationUnit::S.to_millis(seconds));
    }
    let (word, rest) = suffix.split_at(suffix.find(|c: char| c.is_ascii_digit())?);
    let word = word.trim_end_matches([' ', ',']);
    let unit = long_unit(word)
        .or_else(|| Some(DurationUnit::named(word)?.millis()))
        .filter(|_| suffix.len() < 40)?;
    let (figure, suffix) = split_figure(rest);
    let next = figure_value(figure, mark)?;
    let rest = match suffix {
        "m" => DurationUnit::Min.to_millis(next),
        _ => duration(next, suffix, mark)?,
    };
    Some(DurationUnit::S.to_millis(first * unit / 1e3) + rest)
}

/// The milliseconds in a unit that no column is held in, or whose letter alone could mean another.
fn long_unit(word: &str) -> Option<f64> {
    let minutes = match word {
        "m" => 1.0,
        "d" | "day" | "days" => 1440.0,
        "week" | "weeks" => 10_080.0,
        _ => return None,
    };
    Some(DurationUnit::Min.to_millis(minutes))
}

/// Milliseconds in what follows the `P` of an ISO 8601 duration: `T0.2S`, `1DT2H`.
fn iso_duration(period: &str) -> Option<f64> {
    let amount = |figure: &str| number(figure.replace(',', ".").as_bytes());
    let (days, mut clock) = period.split_once('T').filter(|(_, clock)| !clock.is_empty())?;
    let days = if days.is_empty() { 0.0 } else { amount(days.strip_suffix('D')?)? };
    let mut millis = DurationUnit::H.to_millis(24.0 * days);
    for (letter, unit) in [('H', DurationUnit::H), ('M', DurationUnit::Min), ('S', DurationUnit::S)]
    {
        if let Some((figure, rest)) = clock.split_once(letter) {
            (millis, clock) = (millis + unit.to_millis(amount(figure)?), rest);
        }
    }
    clock.is_empty().then_some(millis)
}
