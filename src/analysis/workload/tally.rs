//! Sums over some rows, and the evidence that they give.

use std::ops::{Add, AddAssign, Sub};

/// The share of its like that counts as a row's tail.
pub const TAIL: f64 = 0.01;
/// A mean score nearer zero than this is no effect, however many rows show it.
const LEAST_SHIFT: f64 = 0.1;
const LEAST_TAIL_LIFT: f64 = 2.5;
const LEAST_RATE_LIFT: f64 = 1.2;
const FEWEST_EVENTS: f64 = 5.0;

/// A way to differ from one's like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Higher,
    Lower,
    /// More rows among the highest 1%.
    Tail,
    /// More events, such as failures.
    Rate,
}

impl Effect {
    pub fn opposite(self) -> Option<Self> {
        match self {
            Self::Higher => Some(Self::Lower),
            Self::Lower => Some(Self::Higher),
            Self::Tail | Self::Rate => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub weight: f64,
    /// The variance of `sum`, from the rows that were really seen.
    pub noise: f64,
    /// The rows' normal scores among their like, or their events.
    pub sum: f64,
    /// The rows in their like's tail, or the events that their like would have had.
    pub extra: f64,
}

impl Tally {
    /// One row, whose event had the given chance.
    pub fn of_event(happened: bool, chance: f64) -> Self {
        let sum = f64::from(happened);
        Self { weight: 1.0, noise: sum, sum, extra: chance }
    }

    /// The same in a summary, where the number of rows without the event is an estimate too.
    pub fn of_sampled_event(happened: bool, chance: f64) -> Self {
        Self { noise: (f64::from(happened) - chance).powi(2), ..Self::of_event(happened, chance) }
    }

    /// One row's tally, where the row stands for `weight` of them.
    #[inline]
    pub fn weighted(self, weight: f64) -> Self {
        Self {
            weight: self.weight * weight,
            noise: self.noise * weight * weight,
            sum: self.sum * weight,
            extra: self.extra * weight,
        }
    }

    /// What the effect looks at, and what to divide that by for its level.
    #[inline(always)]
    pub fn signal(self, effect: Effect) -> (f64, f64) {
        match effect {
            Effect::Higher => (self.sum, self.weight),
            Effect::Lower => (-self.sum, self.weight),
            Effect::Tail => (self.extra, TAIL * self.weight),
            Effect::Rate => (self.sum, self.extra),
        }
    }

    /// How many events of a summary count as one that was seen.
    fn dispersion(self, effect: Effect) -> f64 {
        let events = if effect == Effect::Rate { self.sum } else { self.weight };
        if events > 0.0 { (self.noise / events).max(1.0) } else { 1.0 }
    }

    /// The z of the effect against the rows' like; 0 where it is too slight to matter.
    #[inline(always)]
    pub fn strength(self, effect: Effect) -> f64 {
        let (signal, base) = self.signal(effect);
        let least = match effect {
            Effect::Higher | Effect::Lower => LEAST_SHIFT,
            Effect::Tail => LEAST_TAIL_LIFT,
            Effect::Rate => LEAST_RATE_LIFT,
        };
        match effect {
            _ if base <= 0.0 || signal < least * base => 0.0,
            Effect::Higher | Effect::Lower => signal / self.noise.sqrt(),
            _ if signal < FEWEST_EVENTS => 0.0,
            _ => self.strength_of_events(effect),
        }
    }

    #[inline(never)]
    fn strength_of_events(self, effect: Effect) -> f64 {
        let ((events, expected), dispersion) = (self.signal(effect), self.dispersion(effect));
        if events < FEWEST_EVENTS * dispersion {
            return 0.0;
        }
        binomial_z(events, self.weight, expected / self.weight) / dispersion.sqrt()
    }

    /// The z by which these rows show more of the effect than the `others`; 0 if they show less.
    pub fn beyond(self, others: Self, effect: Effect) -> f64 {
        let ((mine, my_base), (theirs, their_base)) = (self.signal(effect), others.signal(effect));
        if self.weight < 0.5 || others.weight < 0.5 || mine * their_base <= theirs * my_base {
            return 0.0;
        }
        match effect {
            Effect::Higher | Effect::Lower => {
                let variance = self.noise / my_base.powi(2) + others.noise / their_base.powi(2);
                (mine / my_base - theirs / their_base) / variance.max(1e-12).sqrt()
            }
            Effect::Tail | Effect::Rate => {
                let dispersion = self.dispersion(effect).max(others.dispersion(effect));
                binomial_z(mine, mine + theirs, my_base / (my_base + their_base))
                    / dispersion.sqrt()
            }
        }
    }
}

/// The root of the likelihood-ratio statistic for `hits` in `trials` at the given chance.
fn binomial_z(hits: f64, trials: f64, chance: f64) -> f64 {
    let part = |seen: f64, share: f64| {
        if seen > 0.0 { seen * (seen / (trials * share.max(1e-12))).ln() } else { 0.0 }
    };
    (2.0 * (part(hits, chance) + part(trials - hits, 1.0 - chance))).max(0.0).sqrt()
}

impl Add for Tally {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            weight: self.weight + other.weight,
            noise: self.noise + other.noise,
            sum: self.sum + other.sum,
            extra: self.extra + other.extra,
        }
    }
}

impl Sub for Tally {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            weight: self.weight - other.weight,
            noise: self.noise - other.noise,
            sum: self.sum - other.sum,
            extra: self.extra - other.extra,
        }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_add_no_evidence() {
        let rows =
            |tally: Tally, count: usize| (0..count).fold(Tally::default(), |sum, _| sum + tally);
        let slow = Tally { weight: 1.0, noise: 1.0, sum: 0.5, extra: 0.0 };
        assert_eq!(rows(slow, 100).strength(Effect::Higher), 5.0);
        assert_eq!(rows(slow.weighted(40.0), 100).strength(Effect::Higher), 5.0);
        assert_eq!(rows(slow, 100).strength(Effect::Lower), 0.0);
    }
}
