//! Made-up files that each tell one story, for trying the product without data of one's own.

use crate::table::Timestamp;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// Monday 2 March 2026, at midnight.
const START: i64 = 1_772_409_600_000;
const HOSTS: [&str; 4] = ["web-1", "web-2", "web-3", "web-4"];

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Story {
    /// From 14:02, /api/checkout is eight times slower on web-3, whose disk is busy
    BadDeploy,
    /// On the sixth day the balancer stops sending requests to web-2
    StarvedServer,
    /// A disk gains a point and a half a day
    FillingDisk,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MadeFile {
    pub name: &'static str,
    pub text: String,
}

impl Story {
    pub fn files(self) -> Vec<MadeFile> {
        let random = &mut Random::seed_from_u64(1);
        let files = match self {
            Self::BadDeploy => {
                vec![("access.log", deploy_log(random)), ("hosts.csv", deploy_metrics(random))]
            }
            Self::StarvedServer => vec![("cluster.csv", starved_metrics(random))],
            Self::FillingDisk => vec![("database.csv", disk_metrics(random))],
        };
        files.into_iter().map(|(name, text)| MadeFile { name, text }).collect()
    }
}

fn noise(random: &mut Random, size: f64) -> f64 {
    size * random.sample::<f64, _>(StandardNormal)
}

/// A slow wander around zero, of about this size.
fn wander(random: &mut Random, samples: usize, size: f64) -> Vec<f64> {
    const MEMORY: f64 = 0.95;
    let step = |level: &mut f64, _| {
        *level = MEMORY * *level + noise(random, size * (1.0 - MEMORY * MEMORY).sqrt());
        Some(*level)
    };
    (0..samples).scan(0.0, step).collect()
}

/// Demand from about 0.15 at night to 0.85 in the afternoon.
fn daily_load(random: &mut Random, samples: usize, per_day: usize) -> Vec<f64> {
    let cycle = |sample: usize| 0.5 - 0.3 * (TAU * (sample as f64 / per_day as f64 - 0.12)).cos();
    wander(random, samples, 0.07)
        .into_iter()
        .enumerate()
        .map(|(sample, extra)| (cycle(sample) + extra).max(0.02))
        .collect()
}

/// A series that follows `level` under noise, and never goes below zero.
fn measured(
    random: &mut Random,
    name: impl Into<String>,
    level: impl Iterator<Item = f64>,
    size: f64,
) -> (String, Vec<f64>) {
    (name.into(), level.map(|level| (level + noise(random, size)).abs()).collect())
}

fn csv(start: i64, step: i64, series: &[(String, Vec<f64>)]) -> String {
    let names: String = series.iter().map(|(name, _)| format!(",{name}")).collect();
    let line = |sample: usize| {
        let cells: String =
            series.iter().map(|(_, values)| format!(",{:.2}", values[sample])).collect();
        format!("{}{cells}\n", Timestamp(start + sample as i64 * step))
    };
    format!("time{names}\n{}", (0..series[0].1.len()).map(line).collect::<String>())
}

const DEPLOY_START: i64 = START + 12 * Timestamp::HOUR;
const DEPLOY_MINUTES: usize = 240;
const DEPLOY_MINUTE: usize = 122;

/// Requests a minute, rising and falling through the afternoon.
fn deploy_demand(minute: usize) -> f64 {
    190.0 + 45.0 * (minute as f64 / 23.0).sin() + 25.0 * (minute as f64 / 7.0).cos()
}

fn deploy_log(random: &mut Random) -> String {
    // Method, path, share of requests and median milliseconds.
    const ROUTES: [(&str, &str, f64, f64); 7] = [
        ("GET", "/assets/app.js", 22.0, 3.0),
        ("GET", "/", 12.0, 70.0),
        ("GET", "/api/items/", 26.0, 85.0),
        ("GET", "/api/search", 14.0, 150.0),
        ("POST", "/api/cart", 12.0, 95.0),
        ("POST", "/api/checkout", 12.0, 120.0),
        ("GET", "/api/reports/export", 0.8, 3600.0),
    ];
    const AGENTS: [&str; 3] = [
        "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/128.0",
        "Mozilla/5.0 (Windows NT 10.0) Chrome/126.0 Safari/537.36",
        "shop-app/4.2",
    ];
    let mut log = String::new();
    for minute in 0..DEPLOY_MINUTES {
        let requests = (deploy_demand(minute) + noise(random, 14.0)) as i64;
        for request in 0..requests {
            let time = Timestamp(
                DEPLOY_START
                    + minute as i64 * Timestamp::MINUTE
                    + request * Timestamp::MINUTE / requests,
            );
            let &(method, path, _, median) =
                ROUTES.choose_weighted(random, |route| route.2).unwrap_or(&ROUTES[0]);
            let (host, client) =
                (HOSTS[random.random_range(0..HOSTS.len())], random.random_range(1..250));
            let slowed = minute >= DEPLOY_MINUTE && host == "web-3" && path == "/api/checkout";
            let seconds =
                median / 1000.0 * noise(random, 0.35).exp() * if slowed { 8.0 } else { 1.0 };
            let id = if path.ends_with("items/") {
                random.random_range(1..9000).to_string()
            } else {
                String::new()
            };
            let status = if random.random_bool(0.004) { 500 } else { 200 };
            log += &format!(
                "198.51.100.{client} - - [{}] \"{method} {path}{id} HTTP/1.1\" {status} {} \"-\" \"{}\" rt={seconds:.3} host={host}\n",
                time.instant().strftime("%d/%b/%Y:%H:%M:%S +0000"),
                random.random_range(400..9000),
                AGENTS[client % AGENTS.len()],
            );
        }
    }
    log
}

fn deploy_metrics(random: &mut Random) -> String {
    let minutes = || 0..DEPLOY_MINUTES;
    let mut series = Vec::new();
    for host in HOSTS {
        let iowait = |minute| if host == "web-3" && minute >= DEPLOY_MINUTE { 19.0 } else { 3.0 };
        let memory = wander(random, DEPLOY_MINUTES, 0.5).into_iter().map(|extra| 58.0 + extra);
        series.push(measured(
            random,
            format!("{host} cpu %"),
            minutes().map(|minute| deploy_demand(minute) / 5.0),
            5.0,
        ));
        series.push(measured(random, format!("{host} iowait %"), minutes().map(iowait), 1.5));
        series.push(measured(random, format!("{host} memory %"), memory, 0.8));
    }
    csv(DEPLOY_START, Timestamp::MINUTE, &series)
}

fn starved_metrics(random: &mut Random) -> String {
    const PER_DAY: usize = 288;
    const STARVED_FROM: usize = 5 * PER_DAY + 110;
    let load = daily_load(random, 8 * PER_DAY, PER_DAY);
    let scaled = |top: f64| load.iter().map(move |load| top * load);
    let mut series = vec![measured(random, "balancer requests/s", scaled(900.0), 60.0)];
    for host in HOSTS {
        let busy = |(sample, busy)| {
            if host == "web-2" && sample >= STARVED_FROM { 6.0 } else { 6.0 + busy }
        };
        series.push(measured(
            random,
            format!("{host} cpu %"),
            scaled(62.0).enumerate().map(busy),
            9.0,
        ));
    }
    series.push(measured(random, "database queries/s", scaled(4000.0), 500.0));
    let cache = wander(random, load.len(), 1.0).into_iter().map(|extra| 91.0 + extra);
    series.push(measured(random, "cache hits %", cache, 1.0));
    csv(START, 5 * Timestamp::MINUTE, &series)
}

fn disk_metrics(random: &mut Random) -> String {
    const PER_DAY: usize = 96;
    let load = daily_load(random, 21 * PER_DAY, PER_DAY);
    let written = |used: &mut f64, load: &f64| {
        *used += 3.0 * load / PER_DAY as f64;
        Some(*used)
    };
    let series = [
        measured(random, "disk used %", load.iter().scan(43.0, written), 0.15),
        measured(random, "disk writes/s", load.iter().map(|load| 600.0 * load), 70.0),
        measured(random, "cpu %", load.iter().map(|load| 8.0 + 55.0 * load), 7.0),
        measured(random, "connections", load.iter().map(|load| 20.0 + 140.0 * load), 12.0),
    ];
    csv(START, 15 * Timestamp::MINUTE, &series)
}
