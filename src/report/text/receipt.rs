//! How each file was read.

use crate::finding::words;
use crate::ingest::{ColumnReceipt, ColumnType, Receipt, SeriesReceipt, SkippedLines, TableKind};
use crate::table::Role;

/// Longer lists are cut short; the JSON has them whole.
const MOST_LISTED: usize = 40;
const WIDEST_NAME: usize = 60;

pub fn receipts(receipts: &[Receipt]) -> String {
    receipts.iter().map(receipt).collect::<Vec<_>>().join("\n\n")
}

fn receipt(receipt: &Receipt) -> String {
    let mut lines =
        vec![format!("{}: {}, {}", words::list(&receipt.files, 3), receipt.format, size(receipt))];
    lines.extend(
        receipt
            .first_time
            .zip(receipt.last_time)
            .map(|(first, last)| format!("From {first} to {last}.")),
    );
    if receipt.kind == TableKind::Metrics {
        lines.extend(aligned(receipt.series.iter().map(series)));
        let ignored: Vec<_> =
            receipt.columns.iter().filter(|column| column.role == Role::Ignored).collect();
        lines.extend(aligned(ignored.into_iter().map(column)));
    } else {
        lines.push(duration(receipt));
        lines.extend(aligned(receipt.columns.iter().map(column)));
    }
    lines.extend(receipt.skipped_lines.iter().take(MOST_LISTED).map(skipped));
    lines.extend(receipt.notes.iter().cloned());
    lines.join("\n")
}

pub fn size(receipt: &Receipt) -> String {
    let rows = receipt.rows as f64;
    match (receipt.kind, receipt.stands_for) {
        (TableKind::Metrics, _) => format!(
            "{} of {}",
            words::counted(rows, "sample"),
            words::counted(receipt.series.len() as f64, "series")
        ),
        (_, Some(requests)) => format!(
            "{} that stand for {}",
            words::counted(rows, "row"),
            words::counted(requests, "request")
        ),
        (_, None) => words::counted(rows, "request"),
    }
}

fn duration(receipt: &Receipt) -> String {
    let Some(duration) = &receipt.duration else {
        return "No duration was found; --duration-column names one.".into();
    };
    format!(
        "The duration is {}, in {}{}: {}, with a mean of {}.",
        duration.column,
        duration.unit.in_words(),
        if duration.guessed { " (a guess)" } else { "" },
        words::counted(duration.count as f64, "value"),
        words::duration(duration.sum_ms / duration.count.max(1) as f64)
    )
}

fn series(series: &SeriesReceipt) -> (&str, String) {
    let mean = series.mean.map(|mean| format!(", mean {}", words::amount(mean, &series.unit)));
    (&series.name, words::counted(series.count as f64, "value") + &mean.unwrap_or_default())
}

fn column(column: &ColumnReceipt) -> (&str, String) {
    let role = match (column.role, column.holds) {
        (Role::Time, _) => "time",
        (Role::Measure, _) => "measure",
        (Role::Dimension, _) => "dimension",
        (Role::Ignored, ColumnType::Empty) => "empty",
        (Role::Ignored, _) => "ignored",
    };
    let detail = column
        .reason
        .as_ref()
        .or(column.unit.as_ref())
        .filter(|_| column.holds != ColumnType::Empty);
    (&column.name, detail.map_or(role.into(), |detail| format!("{role} ({detail})")))
}

fn aligned<'a>(items: impl ExactSizeIterator<Item = (&'a str, String)>) -> Vec<String> {
    let more = items.len().saturating_sub(MOST_LISTED);
    let items: Vec<_> = items
        .take(MOST_LISTED)
        .map(|(name, text)| (words::shortened(name, WIDEST_NAME), text))
        .collect();
    let width = items.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = items.iter().map(|(name, text)| format!("  {name:width$}  {text}"));
    lines.chain((more > 0).then(|| format!("  and {} more", words::count(more as f64)))).collect()
}

fn skipped(SkippedLines { file, reason, count, lines, sample }: &SkippedLines) -> String {
    let first = lines.first().copied().unwrap_or(0);
    format!(
        "Skipped {} ({reason}), the first at {file}:{first}: {sample}",
        words::counted(*count as f64, "line")
    )
}

/// What was lost or assumed in reading, which every result should come with.
pub fn caveats(receipt: &Receipt) -> Vec<String> {
    let files = words::list(&receipt.files, 2);
    let skipped = receipt.skipped_lines.iter().max_by_key(|skipped| skipped.count).map(|most| {
        format!(
            "{} skipped (most often: {}).",
            words::counted(receipt.skipped as f64, "line"),
            most.reason
        )
    });
    let named = |text: String| {
        if receipt.files.iter().any(|file| text.starts_with(file)) {
            text
        } else {
            format!("{files}: {text}")
        }
    };
    // Most files name no zone, and every result says which one it uses.
    summary(receipt)
        .into_iter()
        .chain(receipt.notes.iter().filter(|note| *note != Receipt::NO_ZONE).cloned())
        .chain(skipped)
        .map(named)
        .collect()
}

/// What a summary is, and what it could miss.
fn summary(receipt: &Receipt) -> Option<String> {
    let (seen, all) = (receipt.rows as f64, receipt.stands_for?);
    // The uniform half of the sample must hold some thirty rows of a subset for it to be tested.
    let smallest = words::number(60.0 * all / seen);
    Some(format!(
        "This is a summary: {} stand for about {} requests. Counts and times are estimates, and a mildly slow subset of under some {smallest} requests could be missed.",
        words::counted(seen, "row"),
        words::number(all)
    ))
}
