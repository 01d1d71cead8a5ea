//! A draft's columns with their final types.

use super::Context;
use crate::finding::words;
use crate::ingest::draft::{Cells, Draft, DraftColumn, NumberCells};
use crate::ingest::names::{self, Name, WEIGHT_COLUMN};
use crate::ingest::sink::Hint;
use crate::ingest::{ColumnReceipt, ColumnType, DurationUnit, Receipt, TableKind};
use crate::table::{Chunked, Role, Text, Timestamp, Values};

/// A column that holds values. Numbers are still as written.
pub struct Kept {
    pub name: String,
    pub hint: Hint,
    pub values: Values,
    pub time_unit: Option<DurationUnit>,
    /// Any other unit, from the user, the cells or the header.
    pub unit: Option<String>,
    /// Each row's own unit, where the rows differ in that.
    pub units: Option<Text>,
    /// The user, or the format, said what it is.
    pub is_fixed: bool,
    /// The place of its line in the receipt, if it is one of the file's own.
    pub listed: Option<usize>,
}

impl Kept {
    pub fn new(name: &str, hint: Hint, values: Values) -> Self {
        Self {
            name: name.into(),
            hint,
            values,
            time_unit: None,
            unit: None,
            units: None,
            is_fixed: false,
            listed: None,
        }
    }

    pub fn text(&self) -> Option<&Text> {
        if let Values::Text(text) = &self.values { Some(text) } else { None }
    }

    pub fn numbers(&self) -> Option<&Chunked<f64>> {
        if let Values::Numbers(numbers) = &self.values { Some(numbers) } else { None }
    }

    pub fn line<'a>(&self, receipt: &'a mut Receipt) -> Option<&'a mut ColumnReceipt> {
        receipt.columns.get_mut(self.listed?)
    }

    pub fn ignore(&self, reason: &str, receipt: &mut Receipt) {
        if let Some(line) = self.line(receipt) {
            (line.role, line.reason) = (Role::Ignored, Some(reason.into()));
        }
    }
}

pub struct Typed {
    pub kind: Option<TableKind>,
    pub rows: usize,
    /// Every record read, of which the rows may be a sample.
    pub records: u64,
    pub times: Option<Chunked<Timestamp>>,
    pub columns: Vec<Kept>,
    /// Milliseconds from each row's time to the end that another column gives.
    pub lengths: Option<Chunked<f64>>,
    pub weights: Option<Chunked<f64>>,
    pub starts_since_boot: bool,
}

impl Typed {
    pub fn new(mut draft: Draft, context: &Context, receipt: &mut Receipt) -> Self {
        draft.pad();
        read_beside_others(&mut draft.columns);
        let file = file_column(&draft, context);
        let Draft { kind, rows, records, times, columns, weights, starts_since_boot, .. } = draft;
        let mut typed = Self {
            kind,
            rows,
            records,
            times,
            columns: Vec::new(),
            lengths: None,
            weights,
            starts_since_boot,
        };
        let is_summary = columns.iter().any(|column| column.name == WEIGHT_COLUMN);
        for mut column in columns {
            if is_summary {
                column.name = crate::ingest::summary::as_it_was(&column.name).into();
            }
            typed.add(column, is_summary, context, receipt);
        }
        super::duration::apply_unit_column(&mut typed, receipt);
        typed.fill_labels_down();
        typed.columns.extend(file);
        typed
    }

    /// A pivot table names a series only on its first row, where the time starts again.
    fn fill_labels_down(&mut self) {
        let Some(times) = &self.times else { return };
        for column in &mut self.columns {
            let Values::Text(Text { codes, .. }) = &mut column.values else { continue };
            let mut named = (1..self.rows).filter(|&row| codes.get(row) != 0);
            let restarts = |row: usize| times.get(row) < times.get(row - 1);
            if codes.get(0) != 0 && named.next().is_some_and(restarts) && named.all(restarts) {
                let fill = |last: &mut u32, row| {
                    *last = Some(codes.get(row)).filter(|&code| code != 0).unwrap_or(*last);
                    Some(*last)
                };
                *codes = (0..self.rows).scan(0, fill).collect();
            }
        }
    }

    fn add(
        &mut self,
        mut column: DraftColumn,
        is_summary: bool,
        context: &Context,
        receipt: &mut Receipt,
    ) {
        if let Cells::Numbers(numbers) = &mut column.cells
            && (self.kind == Some(TableKind::Metrics) || Name::new(&column.name).is_bare_value())
        {
            numbers.read_flags();
        }
        column.reconsider_numbers();
        column.reconsider_text(context.options);
        let mut line = ColumnReceipt {
            name: column.name.clone(),
            original_name: column.is_named_by_file.then(|| column.name.clone()),
            role: Role::Ignored,
            holds: ColumnType::Text,
            unit: None,
            reason: None,
        };
        let kept = |values| Kept {
            is_fixed: column.type_is_fixed,
            listed: Some(receipt.columns.len()),
            ..Kept::new(&column.name, column.hint, values)
        };
        match column.cells {
            Cells::Empty => {
                (line.holds, line.reason) =
                    (ColumnType::Empty, Some(ColumnReceipt::NO_VALUES.into()))
            }
            Cells::Clock => (line.role, line.holds) = (Role::Time, ColumnType::Time),
            Cells::Dropped(reason) => line.reason = Some(reason.into()),
            Cells::Ends(ends, _) => {
                (line.holds, line.reason) = (ColumnType::Time, Some("another time".into()));
                // An end is exact only to the microsecond.
                let length =
                    |(start, end): (Timestamp, f64)| ((end - start.0 as f64) * 1e3).round() / 1e3;
                self.lengths = self
                    .times
                    .as_ref()
                    .map(|times| times.iter().zip(ends.iter()).map(length).collect());
            }
            Cells::Numbers(numbers) if column.name == WEIGHT_COLUMN => {
                (line.holds, line.reason) =
                    (ColumnType::Number, Some("the weight of each row".into()));
                let sampled = self.weights.take();
                let own =
                    numbers.values.iter().map(|weight| if weight > 0.0 { weight } else { 1.0 });
                self.weights = Some(
                    own.enumerate()
                        .map(|(row, weight)| {
                            weight * sampled.as_ref().map_or(1.0, |sampled| sampled.get(row))
                        })
                        .collect(),
                );
            }
            Cells::Numbers(mut numbers) => {
                let units = numbers.mixed_units();
                receipt.notes.extend(stray_note(&column.name, &numbers));
                receipt.notes.extend(bound_note(&column.name, &numbers));
                let by_user =
                    names::assigned(&context.options.unit, &column.name).map(String::from);
                let unit =
                    by_user.or(numbers.unit).or(column.unit).or_else(|| unit_in_name(&column.name));
                line.unit = numbers.time_unit.map(|unit| unit.symbol().into()).or(unit.clone());
                (line.role, line.holds) = (Role::Measure, ColumnType::Number);
                self.columns.push(Kept {
                    time_unit: numbers.time_unit,
                    unit,
                    units,
                    ..kept(Values::Numbers(numbers.values))
                });
            }
            Cells::Text(text) => {
                line.role = Role::Dimension;
                self.columns.push(kept(Values::Text(text.finish(column.hint, is_summary))));
            }
        }
        receipt.columns.push(line);
    }
}

/// Settles the names whose meaning depends on the other columns.
fn read_beside_others(columns: &mut [DraftColumn]) {
    let all: Vec<Name> = columns.iter().map(|column| Name::new(&column.name)).collect();
    let has_statistics = all.iter().any(Name::is_statistic);
    let parts_of_time = names::PARTS_OF_TIME
        .map(|(parts, signs)| all.iter().any(|name| name.is(signs)).then_some(parts));
    for (column, name) in columns.iter_mut().zip(&all) {
        let Cells::Numbers(numbers) = &mut column.cells else { continue };
        let has_unit = numbers.time_unit.is_some() || numbers.unit.is_some();
        if !column.type_is_fixed && parts_of_time.iter().flatten().any(|parts| name.is(parts)) {
            column.cells = Cells::Dropped("a part of the time");
        } else if !has_unit && !has_statistics && name.may_end_in_minutes() {
            if column.name.ends_with([')', ']']) {
                numbers.time_unit = Some(DurationUnit::Min);
            } else if column.hint == Hint::Guess && name.duration_score() > 3 {
                column.hint = Hint::LikelyTotal(DurationUnit::Min);
            }
        }
    }
}

fn bound_note(name: &str, numbers: &NumberCells) -> Option<String> {
    let (count, example) = numbers.bounds.as_ref()?;
    Some(format!(
        "Column {name} has {} with only a bound, such as \"{example}\", which is taken as the value.",
        words::counted(*count as f64, "cell"),
    ))
}

fn stray_note(name: &str, numbers: &NumberCells) -> Option<String> {
    let example = numbers.stray_texts.as_ref()?.iter().nth(numbers.strays.first()?.1 as usize)?;
    let line = Some(numbers.first_stray_line)
        .filter(|&line| line > 0)
        .map(|line| format!(" on line {line}"));
    Some(format!(
        "Column {name} has {} that cannot be read as numbers and count as missing, such as \"{}\"{}.",
        words::counted(numbers.strays.len() as f64, "cell"),
        words::shortened(&String::from_utf8_lossy(example), 30),
        line.unwrap_or_default()
    ))
}

/// The unit in `used [MiB]`, `CPU (%)` or `%idle`.
fn unit_in_name(name: &str) -> Option<String> {
    const UNITS: &str = "% b kb mb gb tb kib mib gib mi gi bytes w kw v a °c rpm mhz hz";
    let is_unit = |unit: &&str| {
        unit.ends_with("/s") || UNITS.split(' ').any(|known| unit.eq_ignore_ascii_case(known))
    };
    let bracketed = name
        .strip_suffix([')', ']'])
        .and_then(|name| Some(name.rsplit_once(['(', '['])?.1))
        .filter(is_unit);
    let is_percentile = name.starts_with(|c: char| c.is_ascii_digit());
    let is_percent = (name.contains('%') && !is_percentile) || Name::new(name).has("pct percent");
    bracketed.or(is_percent.then_some("%")).map(String::from)
}

/// A dimension for the file that each row came from, if they differ in more than their rotation.
fn file_column(draft: &Draft, context: &Context) -> Option<Kept> {
    let paths: Vec<Vec<&str>> = draft
        .files
        .iter()
        .map(|&(file, _)| unrotated(&context.files[file].name).split(['/', '\\']).collect())
        .collect();
    let differs = |depth: &usize| paths.iter().any(|path| path.get(*depth) != paths[0].get(*depth));
    let shared = (0..paths.iter().map(Vec::len).max()?).find(differs)?;
    let (mut text, mut dictionary) = (Text::default(), crate::table::Dictionary::default());
    for (path, &(_, end)) in paths.iter().zip(&draft.files) {
        let code = dictionary.intern(&path[shared..].join("/"));
        (text.codes.len()..end).for_each(|_| text.codes.push(code));
    }
    text.dictionary = dictionary.into();
    let name = if draft.columns.iter().any(|column| column.name == "file") {
        "source file"
    } else {
        "file"
    };
    Some(Kept::new(name, Hint::Text(crate::table::Meaning::Server), Values::Text(text)))
}

/// `access.log` for `access.log.2.gz` and `access.log-20260318`.
fn unrotated(name: &str) -> &str {
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || "-_.".contains(c));
    let has_extension = stem
        .rsplit(['/', '\\'])
        .next()
        .is_some_and(|file| file.contains('.') || file.ends_with("log"));
    if has_extension { stem } else { name }
}
