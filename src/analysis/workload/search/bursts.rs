//! Logs that are idle for most of their time, such as a day of load tests. The rows of a burst share
//! its load, so a difference between bursts has only as much evidence as there are bursts.

use crate::analysis::workload::kinds::FEWEST_ROWS;
use crate::analysis::workload::spread_rows;
use crate::stats::moments::Moments;
use crate::stats::order::{median, quantile};
use crate::table::{Table, Timestamp};

/// A pause ends a burst if it lasts this long, and this many times as long as nine in ten pauses.
const SHORTEST_PAUSE: i64 = 30 * Timestamp::SECOND;
const USUAL_PAUSES: f64 = 20.0;
const SAMPLED_PAUSES: usize = 2000;
/// This many rows are passed over together if they take less time than such a pause.
const STRIDE: usize = 128;
/// It takes this many bursts to see how much bursts differ.
const FEWEST_BURSTS: usize = 3;
/// Many subsets are tried, so the limit is high.
const LEAST_Z: f64 = 4.0;
/// A normal variable's standard deviation over its mean absolute deviation.
const DEVIATIONS_PER_MEAN_DISTANCE: f64 = 1.2533;

/// A row, and how far it lies from the usual level of its like, in log units.
pub type Residual = (usize, f64);

pub struct Bursts {
    /// The first row of each burst but the first.
    starts: Vec<usize>,
}

impl Bursts {
    /// `None` for a log that is busy for most of its time.
    pub fn of(table: &Table) -> Option<Self> {
        let (times, (first, last)) = (table.times.as_ref()?, table.span()?);
        let sampled = spread_rows(table.rows - 1, SAMPLED_PAUSES)
            .map(|row| (times.get(row + 1).0 - times.get(row).0) as f64);
        let usual = quantile(&mut sampled.collect::<Vec<_>>(), 0.9)?;
        let shortest = SHORTEST_PAUSE.max((USUAL_PAUSES * usual) as i64);
        let between = |from: usize, to: usize| times.get(to).0 - times.get(from).0;
        let (mut starts, mut idle) = (Vec::new(), 0);
        for from in (0..table.rows).step_by(STRIDE) {
            let to = (from + STRIDE).min(table.rows - 1);
            if between(from, to) >= shortest {
                for row in (from + 1..=to).filter(|&row| between(row - 1, row) >= shortest) {
                    starts.push(row);
                    idle += between(row - 1, row);
                }
            }
        }
        (idle > (last.0 - first.0) / 2).then_some(Self { starts })
    }

    fn split<'r>(&self, rows: &'r [Residual]) -> impl Iterator<Item = &'r [Residual]> {
        let burst = |row: usize| self.starts.partition_point(|&start| start <= row);
        rows.chunk_by(move |a, b| burst(a.0) == burst(b.0))
    }

    /// Whether `own` lies above `like` for a better reason than the bursts that it fell in. Both are
    /// in row order, and `effect` is the difference that is claimed.
    pub fn bear_out(&self, own: &[Residual], like: &[Residual], effect: f64) -> bool {
        let mut side_by_side = Moments::default();
        for burst in self.split(own) {
            let until = |end: usize| like.partition_point(|(row, _)| *row < end);
            let meanwhile = &like[until(burst[0].0)..until(burst[burst.len() - 1].0)];
            if meanwhile.len() >= FEWEST_ROWS as usize {
                side_by_side.add(mean(burst) - mean(meanwhile), burst.len() as f64);
            }
        }
        if side_by_side.count > own.len() as f64 / 2.0 {
            return side_by_side.mean().is_some_and(|difference| difference >= effect / 2.0);
        }
        let (Some(own), Some(like)) = (self.side(own), self.side(like)) else { return true };
        // The rows may have been chosen for being alike, so they are taken to vary no less than their like.
        let of_own = own.deviation.unwrap_or(0.0).max(like.deviation.unwrap_or(0.0));
        let of_like = like.deviation.unwrap_or(of_own);
        let variance = of_own.powi(2) / own.bursts + of_like.powi(2) / like.bursts;
        // Student's t for that z, to first order (Fisher 1925): a few bursts may agree by chance.
        let freedom = (own.bursts + like.bursts - 2.0).max(1.0);
        let least_t = LEAST_Z * (1.0 + (LEAST_Z * LEAST_Z + 1.0) / (4.0 * freedom));
        own.level - like.level >= least_t * variance.sqrt()
    }

    fn side(&self, rows: &[Residual]) -> Option<Side> {
        let bursts: Vec<_> = self.split(rows).collect();
        // A small burst counts for little, and no burst for so much that it is the median by itself.
        let weight = |burst: &[Residual]| burst.len().min(rows.len().div_ceil(4));
        let mut levels: Vec<f64> = bursts
            .iter()
            .flat_map(|burst| std::iter::repeat_n(mean(burst), weight(burst)))
            .collect();
        let level = median(&mut levels)?;
        let distance = Moments::of(levels.iter().map(|other| (other - level).abs())).mean()?;
        let squares: f64 = bursts.iter().map(|burst| (burst.len() as f64).powi(2)).sum();
        Some(Side {
            level,
            deviation: (bursts.len() >= FEWEST_BURSTS)
                .then_some(DEVIATIONS_PER_MEAN_DISTANCE * distance),
            bursts: (rows.len() as f64).powi(2) / squares,
        })
    }
}

/// Some rows, with each burst as one observation.
struct Side {
    level: f64,
    deviation: Option<f64>,
    /// As many bursts of equal size would tell as much.
    bursts: f64,
}

fn mean(rows: &[Residual]) -> f64 {
    rows.iter().map(|(_, residual)| residual).sum::<f64>() / rows.len() as f64
}
