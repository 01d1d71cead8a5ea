//! The analyses of series, on made series whose truth is known.
#![cfg(not(target_arch = "wasm32"))]

mod acf;
mod breaks;
mod correlation;
mod forecast;
mod groups;
mod incidents;
mod limits;
mod robustness;
mod shifts;

use std::f64::consts::TAU;
use undertone::analysis::correlation::*;
use undertone::analysis::incidents::{IncidentOptions, Incidents, incidents};
use undertone::stats::made::Maker;
use undertone::table::{Clock, Grid, Series, Timestamp, Unit};

const DAY: usize = 288;

/// Five-minute samples named s0, s1 and so on.
fn grid(columns: impl IntoIterator<Item = Vec<f64>>) -> Grid {
    let series = |(at, values)| Series { name: format!("s{at}"), unit: Unit::Plain, values };
    let series = columns.into_iter().enumerate().map(series).collect();
    Grid { start: Some(Timestamp(0)), step: 5 * Timestamp::MINUTE, series }
}

fn overview(grid: &Grid) -> Overview {
    Overview::new(grid, &Clock::default())
}

fn pair(a: Vec<f64>, b: Vec<f64>) -> Pair {
    let grid = grid([a, b]);
    overview(&grid).pair(&grid, 0, 1, &PairOptions::default(), &Clock::default())
}

fn alarms(grid: &Grid) -> Incidents {
    incidents(grid, &IncidentOptions::default(), &Clock::default())
}

fn by_sample(length: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..length).map(value).collect()
}

fn daily(t: usize) -> f64 {
    (TAU * t as f64 / DAY as f64).sin()
}

/// A day's rhythm with ups and downs of its own.
fn load(maker: &mut Maker, length: usize) -> Vec<f64> {
    let drift = maker.drifting(length, 0.97, 0.1);
    by_sample(length, |t| 0.5 + 0.35 * daily(t) + drift[t])
}

/// A daily cycle from a Thursday on, at 40% from 03:10 on Saturdays to that time on Mondays.
fn working_weeks(days: usize) -> Vec<f64> {
    let is_free = |t: usize| (2 * DAY + 38..4 * DAY + 38).contains(&(t % (7 * DAY)));
    by_sample(days * DAY, |t| (100.0 + 60.0 * daily(t)) * if is_free(t) { 0.4 } else { 1.0 })
}

/// In how many of the seeded trials something holds.
fn count(trials: u64, holds: impl Fn(&mut Maker) -> bool) -> usize {
    (0..trials).filter(|&seed| holds(&mut Maker::new(seed))).count()
}
