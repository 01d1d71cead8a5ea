//! When a mode appears or grows.

use super::ModeGrowth;
use crate::analysis::workload::episode::Course;
use crate::analysis::workload::measure::Measure;
use crate::analysis::workload::search::{LEAST_STEADY_Z, SHORTEST_EPISODE};
use crate::analysis::workload::tally::{Effect, Tally};
use crate::table::Timestamp;

const LEAST_Z: f64 = 6.0;
const LEAST_GROWTH: f64 = 2.0;

pub fn growths(measure: &Measure, mode_of_row: &[u8], modes: usize) -> Vec<Option<ModeGrowth>> {
    let table = measure.table;
    if modes < 2 || table.times.is_none() {
        return vec![None; modes];
    }
    crate::parallel::map(0..modes, |mode| {
        // Only ratios between stretches matter, so any chance will do.
        let course = Course::new(table.rows, |rows| {
            let (mut all, mut own, mut noise) = (0.0, 0.0, 0.0);
            for row in rows.filter(|&row| measure.takes_part(row)) {
                let (weight, inside) =
                    (table.weight(row), f64::from(mode_of_row[row] as usize == mode));
                (all, own, noise) =
                    (all + weight, own + inside * weight, noise + inside * weight * weight);
            }
            Tally { weight: all, noise, sum: own, extra: all }
        });
        let episode = course
            .episode(Effect::Rate)
            .filter(|episode| episode.z >= LEAST_Z && episode.steady_z >= LEAST_STEADY_Z)?;
        let (rows, share) =
            (episode.positions, |tally: Tally| (tally.sum / tally.weight).clamp(0.0, 1.0));
        let (first, last): (Timestamp, Timestamp) =
            table.time_at(rows.start).zip(table.time_at(rows.end - 1))?;
        let growth = ModeGrowth {
            onset: (rows.start > 0).then_some(first),
            end: (rows.end < table.rows).then_some(last),
            share_during: share(episode.inside),
            share_otherwise: share(course.total() - episode.inside),
        };
        (last.0 - first.0 >= SHORTEST_EPISODE
            && growth.share_during >= LEAST_GROWTH * growth.share_otherwise)
            .then_some(growth)
    })
}
