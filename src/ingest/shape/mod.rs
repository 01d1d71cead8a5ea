//! What the drafts mean: requests or metrics, the duration, the derived columns and the series.

mod clients;
mod columns;
mod derive;
mod duration;
mod groups;
mod kind;
mod order;
mod questions;
mod requests;
mod sections;
mod series;
mod units;

pub use requests::marks_failure;

use super::draft::{Draft, FileRecord, Store};
use super::{Dataset, ReadError, ReadOptions, Receipt, TableKind, names};
use crate::table::make_unique;
use jiff::tz::TimeZone;

/// What is the same for every draft.
struct Context<'a> {
    options: &'a ReadOptions,
    zone: &'a TimeZone,
    files: &'a [FileRecord],
}

pub fn datasets(mut store: Store) -> Result<Vec<Dataset>, ReadError> {
    let mut drafts = std::mem::take(&mut store.drafts);
    drafts.retain(|draft| draft.rows > 0);
    check_named_columns(&store.options, &drafts)?;
    let context = Context { options: &store.options, zone: &store.zone, files: &store.files };
    let mut reported = vec![false; store.files.len()];
    let mut datasets: Vec<Dataset> = Vec::new();
    for draft in drafts {
        let files: Vec<usize> = draft.files.iter().map(|&(file, _)| file).collect();
        let (mut dataset, names_are_whole) = dataset(draft, &context);
        dataset.receipt.notes.extend(likely_copy(&files, &store.files));
        for file in files {
            let (record, receipt) = (&store.files[file], &mut dataset.receipt);
            receipt.files.push(record.name.clone());
            if !std::mem::replace(&mut reported[file], true) {
                receipt.skipped_lines.extend_from_slice(&record.skipped);
                receipt.notes.extend_from_slice(&record.notes);
            }
        }
        match datasets.iter_mut().find(|known| sections::belong_together(known, &dataset)) {
            Some(known) => sections::add(known, dataset, names_are_whole),
            None => datasets.push(dataset),
        }
    }
    for dataset in &mut datasets {
        make_unique(dataset.series.iter_mut().map(|series| &mut series.name));
        dataset.receipt.skipped =
            dataset.receipt.skipped_lines.iter().map(|lines| lines.count).sum();
        series::describe(dataset);
    }
    datasets.sort_by_cached_key(|dataset| -(dataset.receipt.rows as i64));
    let first =
        datasets.first_mut().ok_or_else(|| ReadError::Option("no file gave any records".into()))?;
    first.receipt.notes.extend(store.left_out.iter().map(|error| format!("Left out {error}.")));
    Ok(datasets)
}

/// Unpacking a rotated log often leaves the packed one beside it.
fn likely_copy(joined: &[usize], files: &[FileRecord]) -> Option<String> {
    let mut seen = foldhash::HashMap::default();
    joined.iter().map(|&file| &files[file]).find_map(|FileRecord { name, records, .. }| {
        let first = seen.insert((name.trim_end_matches(".gz").trim_end_matches(".zst"), records), name)?;
        (first != name).then(|| format!("{name} has as many records as {first}. If it is a copy, leave it out: both are counted."))
    })
}

fn check_named_columns(options: &ReadOptions, drafts: &[Draft]) -> Result<(), ReadError> {
    let known: Vec<&str> =
        drafts.iter().flat_map(|draft| &draft.columns).map(|column| column.name.as_str()).collect();
    let lists = [
        options.time_column.as_slice(),
        options.duration_column.as_slice(),
        &options.as_measure,
        &options.as_dimension,
        &options.ignore,
    ];
    let with_units = options.unit.iter().filter_map(|pair| Some(pair.rsplit_once('=')?.0));
    let mut named = lists.into_iter().flatten().map(String::as_str).chain(with_units);
    match named
        .find(|name| !known.is_empty() && !known.iter().any(|known| names::same(known, name)))
    {
        Some(name) => Err(ReadError::Option(format!(
            "no column is named \"{name}\"; there are {}",
            crate::finding::words::list(&known, 30)
        ))),
        None => Ok(()),
    }
}

/// The dataset, and whether its format has said all that tells its series apart.
fn dataset(mut draft: Draft, context: &Context) -> (Dataset, bool) {
    let mut receipt = Receipt { format: draft.format.clone(), ..Receipt::default() };
    questions::about_cells(&mut draft, context, &mut receipt);
    let mut typed = columns::Typed::new(draft, context, &mut receipt);
    let has_declared_keys = kind::has_declared_keys(&typed, context.options);
    if !has_declared_keys {
        typed.sort();
    }
    clients::recognise(&mut typed.columns);
    let keys = kind::series_keys(&typed, context.options);
    let (rows, series) = match keys {
        Some(keys) => {
            receipt.kind = TableKind::Metrics;
            let measures = series::measures(&mut typed, &keys, context, &mut receipt);
            units::take_from_column(&mut typed, &keys, &measures, &mut receipt);
            let keeps_rows = kind::has_describable_rows(&typed, &keys);
            let series = series::pivot(&mut typed, &keys, &measures, keeps_rows, &mut receipt);
            (keeps_rows.then(|| requests::table(typed, context, &mut Receipt::default())), series)
        }
        None => {
            units::share(&mut typed, &mut receipt);
            let series = series::by_row(&typed);
            (Some(requests::table(typed, context, &mut receipt)), series)
        }
    };
    (Dataset { receipt, rows, series }, has_declared_keys)
}
