//! Moves a sink's records into drafts, joining files of one shape.

use super::batch::{Batch, PADDING};
use super::clock::ClockFields;
use super::room::FEWEST_ROWS;
use super::{Cells, Draft, DraftColumn, FileRecord};
use crate::ingest::cells::TimeReader;
use crate::ingest::sink::{Hint, MAX_FIELDS, Sheet, Sink, Span};
use crate::ingest::{ReadError, ReadOptions, TableKind, names};
use crate::parallel;
use crate::table::{Chunked, Timestamp, zone_named};
use jiff::{civil::Date, tz::TimeZone};

/// The most columns kept for requests. Records with keys of their own would add them for ever.
const MOST_REQUEST_COLUMNS: usize = 300;
/// With this many columns, typing takes so much longer than parsing that it is worth sharing out.
const WIDE: usize = 32;
/// A sheet with no more rows, beside a real table, holds remarks.
const MOST_REMARK_ROWS: usize = 2;

/// Takes the records of a block, and empties the sink.
pub type Hand<'a> = parallel::Hand<'a, Sink, ReadError>;

/// Where one sheet of the current file goes.
struct Route {
    draft: usize,
    clock: Option<ClockFields>,
    /// The column of each field.
    columns: Vec<usize>,
}

pub struct Store {
    pub options: ReadOptions,
    pub zone: TimeZone,
    start_date: Option<Date>,
    pub drafts: Vec<Draft>,
    pub files: Vec<FileRecord>,
    /// Why members of archives were left out.
    pub left_out: Vec<ReadError>,
    routes: Vec<Option<Route>>,
}

fn zone(name: &str) -> Result<TimeZone, ReadError> {
    zone_named(name).ok_or_else(|| {
        ReadError::Option(format!(
            "\"{name}\" is not a time zone; write it like Europe/Berlin or +02:00"
        ))
    })
}

impl Store {
    pub fn new(options: &ReadOptions) -> Result<Self, ReadError> {
        if let Some(bare) =
            options.file_timezone.iter().chain(&options.unit).find(|pair| !pair.contains('='))
        {
            return Err(ReadError::Option(format!(
                "\"{bare}\" should be a name, an equals sign and a value"
            )));
        }
        for (_, name) in options.file_timezone.iter().filter_map(|pair| pair.rsplit_once('=')) {
            zone(name)?;
        }
        if options.max_rows.is_some_and(|rows| rows < FEWEST_ROWS) {
            let cause =
                format!("--max-rows must be at least {FEWEST_ROWS}; fewer rows support no finding");
            return Err(ReadError::Option(cause));
        }
        let date = |text: &String| {
            text.parse().map_err(|_| {
                ReadError::Option(format!("\"{text}\" is not a date; write it like 2026-03-18"))
            })
        };
        Ok(Self {
            options: options.clone(),
            zone: zone(options.timezone.as_deref().unwrap_or("UTC"))?,
            start_date: options.start_date.as_ref().map(date).transpose()?,
            drafts: Vec::new(),
            files: Vec::new(),
            left_out: Vec::new(),
            routes: Vec::new(),
        })
    }

    pub fn begin(&mut self, name: &str) {
        self.files.push(FileRecord::new(name));
        self.routes.clear();
    }

    /// The file that is being read.
    pub fn file(&mut self) -> &mut FileRecord {
        let last = self.files.len() - 1;
        &mut self.files[last]
    }

    /// An archive's result from its members': one that cannot be read costs only itself.
    pub fn gather(
        &mut self,
        archive: &str,
        results: Vec<Result<(), ReadError>>,
    ) -> Result<(), ReadError> {
        if !results.iter().any(Result::is_ok) {
            return results
                .into_iter()
                .next()
                .unwrap_or(Err(ReadError::in_file(archive, "it holds no data")));
        }
        self.left_out.extend(results.into_iter().filter_map(Result::err));
        Ok(())
    }

    /// Leaves out the remarks among a workbook's sheets, which are the files from `first` on: a
    /// date on a cover sheet makes a table of a row or two.
    pub fn leave_out_remarks(&mut self, first: usize) {
        let most = self.files[first..].iter().map(|sheet| sheet.records).max().unwrap_or(0);
        self.drafts.retain(|draft| {
            let [(file, rows @ ..=MOST_REMARK_ROWS)] = draft.files[..] else { return true };
            let is_remark = file >= first && most >= 5 * rows as u64;
            let cause = || ReadError::in_file(&self.files[file].name, "too few rows for a table");
            self.left_out.extend(is_remark.then(cause));
            !is_remark
        });
    }

    /// Types the blocks that `parse` hands over, while it goes on to the next.
    pub fn fill(
        &mut self,
        parse: impl FnOnce(Hand) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        parallel::relay(parse, |sink| self.absorb(sink)).inspect_err(|_| self.abandon_file())
    }

    /// The same for a piece of a file, which is too little work to share.
    pub fn fill_in_turn(
        &mut self,
        parse: impl FnOnce(Hand) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        parse(&mut |sink| self.absorb(sink)).inspect_err(|_| self.abandon_file())
    }

    /// Types the records in the sink's sheets, and empties them.
    fn absorb(&mut self, sink: &mut Sink) -> Result<(), ReadError> {
        self.routes.resize_with(sink.sheets.len(), || None);
        let mut sheets = std::mem::take(&mut sink.sheets);
        for (at, sheet) in
            sheets.iter_mut().enumerate().filter(|(_, sheet)| !sheet.lines.is_empty())
        {
            sheet.discard();
            sheet.text.extend_from_slice(&PADDING);
            let mut route = self.routes[at].take().unwrap_or_else(|| self.route(sheet));
            self.append(sheet, &mut route, sink);
            let room = self.drafts[route.draft].make_room(&self.options);
            room.map_err(|cause| ReadError::in_file(sink.file(), cause))?;
            self.routes[at] = Some(route);
            sheet.clear();
            if sheet.has_too_many_fields {
                sink.note(format!("Only the first {MAX_FIELDS} columns were read."));
            }
        }
        sink.sheets = sheets;
        self.file().account(sink)
    }

    /// Takes back the rows of the current file, which has proved unusable.
    fn abandon_file(&mut self) {
        let current = self.files.len() - 1;
        for draft in &mut self.drafts {
            if draft.files.pop_if(|(file, _)| *file == current).is_some() {
                let rows = draft.files.last().map_or(0, |&(_, end)| end);
                draft.records -= (draft.rows - rows) as u64;
                draft.keep(&(0..rows as u32).collect::<Vec<_>>());
            }
        }
        self.drafts.retain(|draft| !draft.files.is_empty());
    }

    fn route(&mut self, sheet: &Sheet) -> Route {
        let (clock, file) = (ClockFields::find(sheet, &self.options), self.files.len() - 1);
        let fits = |draft: &Draft| {
            let shared =
                sheet.fields.iter().filter(|field| draft.by_name.contains_key(&field.name)).count();
            let (fewer, more) = (
                sheet.fields.len().min(draft.columns.len()),
                sheet.fields.len().max(draft.columns.len()),
            );
            let is_alike = if sheet.kind == Some(TableKind::Requests) {
                shared * 10 >= fewer * 7
            } else {
                shared == more
            };
            let clashes = sheet.fields.iter().any(|field| {
                let known = draft.by_name.get(&field.name);
                known.is_some_and(|&at| draft.columns[at].hint.clashes_with(field.hint))
            });
            is_alike
                && !clashes
                && draft.unit == sheet.unit
                && (&draft.format, draft.kind, draft.times.is_some())
                    == (&sheet.format, sheet.kind, clock.is_some())
        };
        let place = self.drafts.iter().position(fits).unwrap_or_else(|| {
            let times = clock.map(|_| Chunked::default());
            self.drafts.push(Draft {
                format: sheet.format.clone(),
                kind: sheet.kind,
                unit: sheet.unit.clone(),
                times,
                ..Draft::default()
            });
            self.drafts.len() - 1
        });
        let reader = self.time_reader(sheet, clock);
        let draft = &mut self.drafts[place];
        draft.starts_since_boot |= sheet.starts_since_boot;
        if draft.files.last().is_none_or(|&(last, _)| last != file) {
            draft.settle_marks();
            draft.files.push((file, draft.rows));
            draft.clock = reader.following(&draft.clock);
        }
        Route { draft: place, clock, columns: Vec::new() }
    }

    fn time_reader(&self, sheet: &Sheet, clock: Option<ClockFields>) -> TimeReader {
        let FileRecord { name: path, counts_days_from_1904, .. } =
            &self.files[self.files.len() - 1];
        let own = std::iter::once(path.as_str())
            .chain(path.rsplit(['/', '\\']))
            .find_map(|name| names::assigned(&self.options.file_timezone, name));
        // As in `Time (UTC+09:00)`.
        let in_heading = || {
            zone_named(
                sheet.fields[clock?.time].name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1,
            )
        };
        let zone = own
            .and_then(zone_named)
            .or(sheet.zone.clone())
            .or_else(in_heading)
            .unwrap_or(self.zone.clone());
        let mut reader = TimeReader::new(
            zone,
            self.options.date_order.or(sheet.date_order),
            self.start_date.or(sheet.start_date),
        );
        reader.counts_days_from_1904 = *counts_days_from_1904;
        reader
    }

    fn append(&mut self, sheet: &mut Sheet, route: &mut Route, sink: &mut Sink) {
        let (draft, options) = (&mut self.drafts[route.draft], &self.options);
        let new_fields = route.columns.len()..sheet.fields.len();
        route.columns.extend(
            new_fields.clone().map(|field| draft.column_for(sheet, field, route.clock, options)),
        );
        if let Some(clock) = route.clock {
            draft.append_times(sheet, clock, sink);
        }
        for (field, mark) in new_fields.clone().zip(Draft::marks(sheet, new_fields, options)) {
            draft.columns[route.columns[field]].set_mark(mark);
        }
        let mut fields = vec![None; draft.columns.len()];
        route.columns.iter().enumerate().for_each(|(field, &column)| fields[column] = Some(field));
        let columns = draft.columns.iter_mut().zip(fields);
        let batches =
            columns.filter_map(|(column, field)| Some((column, Batch::of(sheet, field?))));
        let times = route.clock.map(|clock| Batch::of(sheet, clock.time));
        let work = |(column, batch): (&mut DraftColumn, Batch)| {
            if let Cells::Empty = column.cells {
                column.settle(batch, &draft.clock, options);
            }
            column.append(batch, times, draft.rows, options);
        };
        if sheet.fields.len() >= WIDE {
            parallel::map(batches, work);
        } else {
            batches.for_each(work)
        }
        draft.guessed_order = draft.guessed_order.or(sheet.guessed_order);
        draft.shown_order = draft.shown_order.or(sheet.shown_order);
        let shifts = sheet.day_first_shifts.iter().map(|&(row, days)| (draft.rows + row, days));
        draft.day_first_shifts.extend(shifts);
        let added = sheet.lines.len();
        draft.rows += added;
        draft.records += added as u64;
        draft.files.iter_mut().rev().take(1).for_each(|(_, end)| *end = draft.rows);
        self.file().records += added as u64;
    }
}

impl Draft {
    fn column_for(
        &mut self,
        sheet: &Sheet,
        field: usize,
        clock: Option<ClockFields>,
        options: &ReadOptions,
    ) -> usize {
        let name = &sheet.fields[field].name;
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            let mut column = DraftColumn::new(name, sheet.fields[field].hint, options);
            column.is_named_by_file =
                !name.strip_prefix("column ").is_some_and(|rest| rest.parse() == Ok(field + 1));
            column.unit.clone_from(&sheet.unit);
            let is_crowded = self.kind == Some(TableKind::Requests)
                && self.columns.len() >= MOST_REQUEST_COLUMNS;
            if clock.is_some_and(|clock| clock.includes(field)) {
                column.cells = Cells::Clock;
            } else if is_crowded && !matches!(column.hint, Hint::Total(_)) {
                column.cells = Cells::Dropped("too many columns");
            }
            self.columns.push(column);
            self.columns.len() - 1
        })
    }

    /// Appends the sheet's times, and takes the rows that have none out of it.
    fn append_times(&mut self, sheet: &mut Sheet, clock: ClockFields, sink: &mut Sink) {
        let mut times: Vec<Timestamp> = Vec::with_capacity(sheet.lines.len());
        let before = self.clock.clone();
        let mut timeless = clock.read(sheet, &mut self.clock, &mut times);
        if self.clock.must_swap_earlier {
            self.swap_day_and_month();
            self.clock = before.following(&self.clock);
            times.clear();
            timeless = clock.read(sheet, &mut self.clock, &mut times);
        }
        if timeless.last() != Some(&(sheet.lines.len() - 1))
            && clock.ends_cut_off(sheet, sink.unended_line)
        {
            times.pop();
            timeless.push(sheet.lines.len() - 1);
        }
        if self.clock.order.is_some() {
            self.first_open_date.get_or_insert(self.rows);
        }
        self.times.get_or_insert_default().extend_from_slice(&times);
        if timeless.is_empty() {
            return;
        }
        let reason = format!("no time in column {}", sheet.fields[clock.time].name);
        for &row in &timeless {
            sink.skip(sheet.lines[row], &reason, Batch::of(sheet, clock.time).row(row));
        }
        remove(&mut sheet.lines, &timeless);
        sheet.fields.iter_mut().for_each(|field| remove::<Span>(&mut field.spans, &timeless));
    }
}

/// Takes out the items at `places`, which are in order.
fn remove<T>(items: &mut Vec<T>, places: &[usize]) {
    let (mut places, mut all) = (places.iter().copied().peekable(), 0..);
    items.retain(|_| all.next().and_then(|place| places.next_if_eq(&place)).is_none());
}
