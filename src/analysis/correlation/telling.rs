//! What is worth telling of a grid: its findings, and the pair and the series to show first.

use super::{Group, Overview, Verdict, portrait::Layer};
use crate::analysis::breaks;
use crate::finding::{Finding, Kind, Subject, words};
use crate::table::Grid;

const MOST_GROUP_FINDINGS: usize = 3;
/// A series that varies by less than this share of its level looks flat in a chart.
const LIVELY: f64 = 0.1;

impl Overview {
    /// The pair of the most important break, else the heart of the first group, else the strongest.
    pub fn telling_pair(&self, grid: &Grid) -> Option<(usize, usize)> {
        let broken = self.breaks.first().map(|one| (&one.change.series, &one.partners[0]));
        let named = broken.or(self.groups.first().map(|one| (&one.members[0], &one.members[1])));
        match named {
            Some((a, b)) => grid.position(a).zip(grid.position(b)),
            None => self.strongest_pairs(1).pop().or((grid.series.len() > 1).then_some((0, 1))),
        }
    }

    /// The series whose trend has the most to show: wide swings, a daily cycle, many turns, few
    /// bursts, and others that move with it.
    pub fn telling_series(&self, grid: &Grid) -> Option<usize> {
        let shows = |row: usize| {
            let Some((traits, blocks)) = self.parts(row) else { return 0.0 };
            let size = blocks.variation().min(LIVELY) * traits.count as f64;
            let turns = traits.independent_samples(traits, Layer::Trend, traits.count).min(12.0);
            let routine = if traits.routine.any() { 2.0 } else { 1.0 };
            let name = &grid.series[self.positions[row]].name;
            let leads = self
                .groups
                .iter()
                .take(MOST_GROUP_FINDINGS)
                .any(|one| one.sure && one.members[0] == *name);
            (if leads { 3.0 } else { 1.0 })
                * f64::from(traits.has_trend)
                * traits.reliability
                * turns
                * routine
                * size
        };
        let best = (0..self.positions.len()).rev().max_by(|&a, &b| shows(a).total_cmp(&shows(b)));
        best.map(|row| self.positions[row]).or((!grid.series.is_empty()).then_some(0))
    }

    /// The breaks, then the largest groups that are related.
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |group: &Group| Finding {
            kind: Kind::Group,
            text: group.text.clone(),
            why: format!(
                "Their trends agree with a mean index of {:.2}, which is more than chance gives \
                 among {} this smooth.",
                group.index,
                words::counted(self.positions.len() as f64, "series"),
            ),
            importance: group.index * group.members.len() as f64 / self.positions.len() as f64,
            start: None,
            end: None,
            subject: match &group.members[..] {
                [a, b] => Subject::Pair { a: a.clone(), b: b.clone() },
                names => Subject::Series { names: names.to_vec() },
            },
        };
        let related =
            self.groups.iter().filter(|group| group.verdict == Verdict::Related && group.sure);
        let mut findings = breaks::findings(&self.breaks);
        findings.extend(related.take(MOST_GROUP_FINDINGS).map(finding));
        findings
    }
}
