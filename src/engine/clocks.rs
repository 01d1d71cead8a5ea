//! Notices when a log and its metrics seem to be on clocks that are whole hours apart.

use super::Engine;
use super::selection::overlap;
use crate::finding::Kind;
use crate::stats::moments::Moments;
use crate::table::traffic::Buckets;
use crate::table::{Filter, Grid, Scope, Series, Table, Timestamp};

/// No zone is further from UTC.
const MOST_HOURS: i32 = 14;
/// Files that were exported for one stretch of time begin and end about this close together.
const EDGE_SLACK: i64 = 10 * Timestamp::MINUTE;
/// On a coarser grid, too many unrelated changes fall on a whole hour by chance.
const COARSEST_STEP_FOR_ONSETS: i64 = 2 * Timestamp::MINUTE;
/// Every shift is tried on each series, so only this many are looked at.
const SERIES_TRIED: usize = 64;
/// The z of a correlation that chance does not reach in some thousands of tries.
const CLEAR_Z: f64 = 6.0;

pub struct ClockDoubt {
    pub text: String,
    /// The shift of the metrics that would mend it.
    pub hours: Option<i32>,
}

fn other_hours() -> impl Iterator<Item = i32> {
    (1..=MOST_HOURS).flat_map(|hours| [hours, -hours])
}

fn shifted(time: Timestamp, hours: i32) -> Timestamp {
    Timestamp(time.0 + i64::from(hours) * Timestamp::HOUR)
}

impl Engine {
    pub(super) fn clock_doubt(&self) -> Option<&ClockDoubt> {
        self.selection.clock_doubt.get_or_init(|| self.compare_clocks()).as_ref()
    }

    fn compare_clocks(&self) -> Option<ClockDoubt> {
        // Clocks are a matter of the files, and a filter would hide their edges.
        let scope = &self.selection.scope;
        let grids = self.loaded.grids_in(&Scope { filter: Filter::default(), ..scope.clone() });
        let timed = grids.iter().find(|grid| grid.start.is_some())?;
        let table = &*self.loaded.request_logs().next()?.all_times();
        let grid = grids.iter().find(|grid| overlap(grid, table)).unwrap_or(timed);
        let (log, metrics) = (table.span()?, grid.span()?);
        let same_stretch = |&hours: &i32| {
            [(log.0, metrics.0), (log.1, metrics.1)].iter().all(|(log, metrics)| {
                (log.0 - shifted(*metrics, hours).0).abs() <= EDGE_SLACK.max(grid.step)
            })
        };
        let by_edges = other_hours().find(same_stretch).filter(|_| !same_stretch(&0));
        let by_evidence =
            self.hours_by_traffic(grid, table).or(by_edges).or_else(|| self.hours_by_onset(grid));
        let apart = log.1 < metrics.0 || metrics.1 < log.0;
        let between_middles =
            ((log.0.0 + log.1.0 - metrics.0.0 - metrics.1.0) as f64 / 2.0 / Timestamp::HOUR as f64)
                .round() as i32;
        let by_middles =
            Some(between_middles).filter(|hours| apart && (1..=MOST_HOURS).contains(&hours.abs()));
        let hours = by_evidence.or(by_middles).filter(|&hours| hours != 0);

        let say =
            |(first, last)| format!("{} to {}", self.clock().say(first), self.clock().say(last));
        let problem = match (apart, hours) {
            (true, _) => format!(
                "The log ({}) and the metrics ({}) do not overlap, so they are analysed apart.",
                say(log),
                say(metrics)
            ),
            (false, Some(_)) => "The log and the metrics may be on different clocks.".into(),
            (false, None) => return None,
        };
        let remedy = hours.map_or(String::new(), |hours| {
            format!(
                " They would fit with the metrics {} h {}.",
                hours.abs(),
                if hours > 0 { "later" } else { "earlier" }
            )
        });
        Some(ClockDoubt {
            text: problem + &remedy,
            hours: hours.map(|hours| hours + scope.shift_hours),
        })
    }

    /// The shift at which some metric jumps when the request rate does. Jumps, unlike levels, share no daily cycle.
    fn hours_by_traffic(&self, grid: &Grid, table: &Table) -> Option<i32> {
        let strength = |hours: i32| {
            let buckets =
                Buckets::on(table, shifted(grid.start?, hours), grid.step, grid.samples());
            let requests = buckets.request_rates(table)?;
            grid.series
                .iter()
                .take(SERIES_TRIED)
                .filter_map(|series: &Series| jump_agreement(&requests, &series.values))
                .reduce(f64::max)
        };
        let unshifted = strength(0).unwrap_or(0.0);
        let best = other_hours()
            .filter_map(|hours| Some((hours, strength(hours)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let clearly_better = best.filter(|(_, z)| *z > CLEAR_Z && *z > 2.0 * unshifted);
        clearly_better.map(|(hours, _)| hours).or((unshifted > CLEAR_Z).then_some(0))
    }

    /// The shift at which some metric changes just as the worst slowdown begins.
    fn hours_by_onset(&self, grid: &Grid) -> Option<i32> {
        let slowdown = self
            .told()
            .iter()
            .find(|told| told.finding.kind == Kind::Slowdown && told.finding.start.is_some())?;
        let fits = |&hours: &i32| {
            let mut moved = slowdown.finding.clone();
            (moved.start, moved.end) = (
                moved.start.map(|time| shifted(time, -hours)),
                moved.end.map(|time| shifted(time, -hours)),
            );
            !self.shifts_at_onset(grid, &moved).is_empty()
        };
        let worth_trying =
            grid.step <= COARSEST_STEP_FOR_ONSETS && grid.series.len() <= SERIES_TRIED;
        [0].into_iter().chain(other_hours().filter(|_| worth_trying)).find(fits)
    }
}

/// The z of the agreement in direction between two series' steps. Signs, so that one shared spike proves nothing.
fn jump_agreement(a: &[f64], b: &[f64]) -> Option<f64> {
    let products = a.windows(2).zip(b.windows(2)).map(|(a, b)| (a[1] - a[0]) * (b[1] - b[0]));
    let signs = Moments::of(products.filter(|&product| product != 0.0).map(f64::signum));
    Some(signs.mean()?.abs() * signs.count.sqrt())
}
