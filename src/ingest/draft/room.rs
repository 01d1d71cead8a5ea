//! Keeps drafts within memory: requests are sampled, and metrics past the limit are refused.

use super::{Cells, Draft, DraftColumn};
use crate::ingest::names::{self, Name, WEIGHT_COLUMN};
use crate::ingest::sample::{MOST_KINDS, Population};
use crate::ingest::sink::Hint;
use crate::ingest::{ReadOptions, TableKind};

/// The columns of requests may take this much, which leaves a browser's 4 GB room to analyse them.
const REQUEST_MEGABYTES: u32 = 800;
/// A smaller sample would support no finding.
pub const FEWEST_ROWS: u32 = 1000;

impl Draft {
    fn bytes_in_row(&self) -> usize {
        let bytes = |column: &DraftColumn| match &column.cells {
            Cells::Numbers(_) | Cells::Ends(..) => 8,
            Cells::Text(text) if text.interner.size() > 1 << 16 => 4,
            Cells::Text(_) => 2,
            _ => 0,
        };
        8 + self.columns.iter().map(bytes).sum::<usize>()
    }

    fn likely_duration(&self, options: &ReadOptions) -> Option<&DraftColumn> {
        let score = |column: &&DraftColumn| match column.hint {
            _ if options.duration_column.iter().any(|name| names::same(name, &column.name)) => 9,
            Hint::Total(_) | Hint::LikelyTotal(_) => 8,
            _ => Name::new(&column.name).duration_score(),
        };
        let numbers =
            self.columns.iter().filter(|column| matches!(column.cells, Cells::Numbers(_)));
        numbers.max_by_key(score).filter(|column| score(column) > 0)
    }

    /// Halves a table of requests that has reached its limit.
    pub fn make_room(&mut self, options: &ReadOptions) -> Result<(), String> {
        let megabytes = u64::from(options.max_memory.unwrap_or(REQUEST_MEGABYTES).max(1));
        // Metrics cannot be sampled, and their analyses need less room.
        let metric_megabytes = megabytes * 3 / 2;
        let row_bytes = self.bytes_in_row() as u64;
        let rows_in = |megabytes: u64| ((megabytes << 20) / row_bytes).min(u32::MAX.into()) as u32;
        let limit = options.max_rows.unwrap_or(rows_in(megabytes).max(FEWEST_ROWS)) as usize;
        let is_too_large = self.rows > rows_in(metric_megabytes) as usize;
        if self.rows <= limit && !is_too_large {
            return Ok(());
        }
        let has_text = self.columns.iter().any(|column| matches!(column.cells, Cells::Text(_)));
        let seems_requests =
            || self.likely_duration(options).is_some() && (has_text || self.columns.len() < 4);
        let kind = options.kind.or(self.kind);
        let is_requests = kind.map_or_else(seems_requests, |kind| kind == TableKind::Requests);
        if is_requests && self.rows > limit {
            self.pad();
            let (rows, weights) = self.population(options).sample(limit / 2, self.records);
            self.keep(&rows);
            // A summary's own weights are multiplied in at the end.
            self.weights = Some(weights);
        } else if is_too_large && !is_requests {
            return Err(format!(
                "its values take more than {metric_megabytes} MB; export a shorter time, a longer step or fewer series"
            ));
        }
        Ok(())
    }

    fn population(&self, options: &ReadOptions) -> Population<'_> {
        let kinds = self.columns.iter().filter_map(|column| match &column.cells {
            Cells::Text(text) if text.interner.size() <= MOST_KINDS => {
                Some((&text.codes, text.interner.size()))
            }
            _ => None,
        });
        let durations = self.likely_duration(options).and_then(|column| match &column.cells {
            Cells::Numbers(numbers) if column.name != WEIGHT_COLUMN => Some(&numbers.values),
            _ => None,
        });
        Population {
            rows: self.rows,
            kinds: kinds.collect(),
            durations,
            weights: self.weights.as_ref(),
        }
    }

    /// Keeps only `rows`, which are in order.
    pub fn keep(&mut self, rows: &[u32]) {
        self.pad();
        crate::parallel::map(&mut self.columns, |column| column.keep(rows));
        self.times = self.times.take().map(|times| times.take(rows));
        self.weights = self.weights.take().map(|weights| weights.take(rows));
        let shifts = self.day_first_shifts.iter_mut().map(|(row, _)| row);
        for place in
            self.files.iter_mut().map(|(_, end)| end).chain(&mut self.first_open_date).chain(shifts)
        {
            *place = rows.partition_point(|&row| (row as usize) < *place);
        }
        self.rows = rows.len();
    }
}
