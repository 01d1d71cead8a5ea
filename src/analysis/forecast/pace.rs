//! The pace at the end of a run of block levels, and whether it is steady.

use crate::stats::{distributions::student_p_value, line::PairSums, moments::Moments, order};

pub const FEWEST_BLOCKS: usize = 5;
/// A random walk passes for steady growth, or for a change of pace, this rarely in each stretch tried.
const BY_CHANCE: f64 = 0.001;
/// And for a curve this rarely.
const CURVED_BY_CHANCE: f64 = 0.01;
/// A step this many times the usual one, the other way, starts the growth afresh.
const RESET: f64 = 2.0;
/// So does one this many times as large, the same way.
const LEAP: f64 = 10.0;
/// Under this share of its earlier pace, a growth has stopped.
pub const STOPPED: f64 = 0.4;
/// A pace that has been changing is at least this doubtful.
const DOUBT_OF_A_CURVE: f64 = 0.2;

pub struct Pace {
    /// The change in a block, at the end of the last.
    pub step: f64,
    /// The share by which that could well be off.
    pub doubt: f64,
    /// The rate at which the step shrinks in a block; zero unless the series is levelling off.
    pub fading: f64,
    /// How many of the last blocks it was seen in.
    pub blocks: usize,
    pub p_value: f64,
}

impl Pace {
    /// The steps are explained by one pace, by two in turn, or by one in proportion to the level,
    /// which is an exponential growth or an approach to a ceiling.
    pub fn of(levels: &[f64]) -> Option<Self> {
        let levels = since_last_reset(levels);
        let last = *levels.last().filter(|last| last.is_finite())?;
        let all = steps(levels);
        if all.count + 1.0 < FEWEST_BLOCKS as f64 {
            return None;
        }
        let by_level =
            levels.windows(2).map(|two| ((two[0] + two[1]) / 2.0 - last, two[1] - two[0]));
        let curve = PairSums::of(by_level);
        let left_by_curve = curve.count * curve.scatter();
        let chance = |left: f64| {
            let (gain, freedom) = ((spread(all) - left).max(0.0), all.count - 2.0);
            student_p_value((freedom * gain / left.max(1e-6 * all.squares)).sqrt(), freedom)
        };
        let (left_by_two, change) = (1..levels.len() - 1)
            .map(|at| (spread(steps(&levels[..=at])) + spread(steps(&levels[at..])), at))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let step = all.mean()?;
        let differs = |pace: f64| (pace / step - 1.0).abs() > DOUBT_OF_A_CURVE;
        if left_by_two < left_by_curve
            && chance(left_by_two) < BY_CHANCE
            && differs(steps(&levels[change..]).mean()?)
        {
            return Self::of(&levels[change..]);
        }
        let error = (all.variance()? / all.count).sqrt();
        let p_value = student_p_value(step / error.max(1e-9 * step.abs()), all.count - 1.0);
        let at_end = curve.line()(0.0) * (curve.slope() / 2.0).exp();
        let (step, doubt, fading) = if chance(left_by_curve) < CURVED_BY_CHANCE && differs(at_end) {
            let doubt = (2.0 * error / step.abs()).min(2.0 * curve.scatter().sqrt() / at_end.abs());
            (at_end, doubt.max(DOUBT_OF_A_CURVE), (-curve.slope()).max(0.0))
        } else {
            let recent = slope_of_last(levels, levels.len().div_ceil(2));
            if recent / step < STOPPED {
                return None;
            }
            let pace = (step + recent) / 2.0;
            (pace, (2.0 * error).max((recent - step).abs()) / pace.abs(), 0.0)
        };
        let goes_on = p_value <= BY_CHANCE && slope_of_last(levels, 3) / step >= STOPPED / 2.0;
        // Its steps are uneven, but any shorter stretch of it would pass for a straight line.
        let levels_off = fading > 0.0 && chance(left_by_curve) < BY_CHANCE;
        let (doubt, blocks) = (doubt.clamp(0.05, 0.75), levels.len());
        let pace = Self { step, doubt, fading, blocks, p_value };
        (step * all.sum > 0.0 && (goes_on || levels_off)).then_some(pace)
    }
}

fn steps(levels: &[f64]) -> Moments {
    Moments::of(levels.windows(2).map(|two| two[1] - two[0]))
}

/// The sum of squared distances from the mean.
fn spread(steps: Moments) -> f64 {
    steps.variance().map_or(0.0, |variance| variance * (steps.count - 1.0))
}

fn slope_of_last(levels: &[f64], blocks: usize) -> f64 {
    let (last, from_last) = (levels[levels.len() - 1], levels.iter().rev().take(blocks));
    PairSums::of(from_last.enumerate().map(|(back, level)| (-(back as f64), level - last))).slope()
}

/// The levels after the last clean-up, restart or leap.
fn since_last_reset(levels: &[f64]) -> &[f64] {
    let steps: Vec<f64> = levels.windows(2).map(|two| two[1] - two[0]).collect();
    let usual = order::median(&mut order::present(steps.iter().copied())).unwrap_or(0.0);
    let resets = |step: &f64| step / usual < -RESET || step / usual > LEAP;
    &levels[steps.iter().rposition(resets).map_or(0, |at| at + 1)..]
}
