//! Made logs, into which the tests plant their causes.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use undertone::analysis::modes::{Modes, modes};
use undertone::analysis::subsets::{Direction, Subset, Subsets, subsets};
use undertone::analysis::workload::WorkloadOptions;
use undertone::table::{
    Clock, Column, Condition, Meaning, Table, Test, Text, Timestamp, Unit, Where,
};

pub const START: i64 = 20_000 * Timestamp::DAY;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn share(&mut self) -> f64 {
        self.0.random()
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.share() < chance
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn around(&mut self, median: f64, spread: f64) -> f64 {
        median * (spread * self.normal()).exp()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// Low numbers are far commoner than high ones.
    pub fn popular(&mut self, count: usize) -> usize {
        (count as f64 + 1.0).powf(self.share()) as usize - 1
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    /// From 0 to 24.
    pub hour: f64,
    pub route: usize,
    pub host: usize,
    pub region: usize,
    pub version: usize,
    pub user: usize,
    pub status: usize,
    pub bytes: f64,
    pub ms: f64,
}

impl Request {
    pub fn slow(&mut self, when: bool, factor: f64) {
        self.ms *= if when { factor } else { 1.0 };
    }
}

/// A healthy day of 20 routes on 8 hosts, with `plant` applied to each request.
pub fn requests(
    seed: u64,
    rows: usize,
    mut plant: impl FnMut(&mut Request, &mut Dice),
) -> Vec<Request> {
    let mut dice = Dice::new(seed);
    let request = |row: usize| {
        let route = dice.popular(20);
        let mut request = Request {
            hour: 24.0 * row as f64 / rows as f64,
            route,
            host: dice.below(8),
            region: dice.below(4),
            version: dice.below(5),
            user: dice.popular(1000),
            status: if dice.chance(0.005) { 500 } else { 200 },
            bytes: dice.around(20_000.0, 1.5).round(),
            ms: dice.around(30.0 + 12.0 * (route * 3 % 7) as f64, 0.5),
        };
        plant(&mut request, &mut dice);
        request
    };
    (0..rows).map(request).collect()
}

pub fn dimension(
    name: &str,
    meaning: Meaning,
    prefix: &str,
    numbers: impl Iterator<Item = usize> + Clone,
) -> Column {
    let names: Text = (0..=numbers.clone().max().unwrap_or(0))
        .map(|number| format!("{prefix}{number}"))
        .collect();
    let codes = numbers.map(|number| number as u32 + 1).collect();
    Column::dimension(name, meaning, Text { codes, dictionary: names.dictionary })
}

pub fn table(requests: &[Request]) -> Table {
    let text = |name, meaning, prefix, read: fn(&Request) -> usize| {
        dimension(name, meaning, prefix, requests.iter().map(read))
    };
    Table {
        rows: requests.len(),
        times: Some(requests.iter().map(|request| at(request.hour)).collect()),
        columns: vec![
            text("route", Meaning::Kind, "/r", |request| request.route),
            text("host", Meaning::Server, "web-", |request| request.host),
            text("region", Meaning::Other, "zone", |request| request.region),
            text("version", Meaning::Other, "v", |request| request.version),
            text("user", Meaning::Person, "u", |request| request.user),
            text("status", Meaning::Outcome, "", |request| request.status),
            Column::measure(
                "bytes",
                Unit::Bytes,
                requests.iter().map(|request| request.bytes).collect(),
            ),
            Column::measure(
                "ms",
                Unit::Millis,
                requests.iter().map(|request| request.ms).collect(),
            ),
        ],
        duration: Some("ms".into()),
        failure: Some(Condition {
            column: "status".into(),
            test: Test::Range { from: Some(500.0), to: Some(600.0) },
        }),
        weights: None,
    }
}

pub fn log(seed: u64, plant: impl FnMut(&mut Request, &mut Dice)) -> Table {
    table(&requests(seed, 60_000, plant))
}

pub fn at(hour: f64) -> Timestamp {
    Timestamp(START + (hour * Timestamp::HOUR as f64) as i64)
}

#[track_caller]
pub fn assert_near(time: Option<Timestamp>, hour: f64, minutes: i64) {
    assert!(
        time.is_some_and(|time| (time.0 - at(hour).0).abs() <= minutes * Timestamp::MINUTE),
        "{time:?} is not near {}",
        at(hour)
    );
}

#[track_caller]
pub fn assert_close(value: f64, wanted: f64, share: f64) {
    assert!((value / wanted - 1.0).abs() <= share, "{value} is not within {share} of {wanted}");
}

pub fn modes_of(table: &Table) -> Modes {
    modes(table, &WorkloadOptions::default(), &Clock::new(jiff::tz::TimeZone::UTC, table.span()))
        .unwrap()
}

pub fn subsets_of(table: &Table) -> Subsets {
    subsets(table, &WorkloadOptions::default(), &Clock::new(jiff::tz::TimeZone::UTC, table.span()))
        .unwrap()
}

/// `route=/r1 host=web-2,web-3`; a range gives only its column.
pub fn name(conditions: &Where) -> String {
    let parts = conditions
        .0
        .iter()
        .map(|condition| format!("{}={}", condition.column, condition.test.texts().join(",")));
    parts.collect::<Vec<_>>().join(" ")
}

pub fn names<'a>(subsets: impl IntoIterator<Item = &'a Subset>) -> Vec<String> {
    subsets.into_iter().map(|subset| name(&subset.selection.conditions)).collect()
}

/// Everything that is set against its like, high or low.
pub fn causes(result: &Subsets) -> Vec<String> {
    names(result.subsets.iter().filter(|subset| !subset.inherent))
}

pub fn slow_kinds(result: &Subsets) -> Vec<String> {
    names(
        result
            .subsets
            .iter()
            .filter(|subset| subset.inherent && subset.direction == Direction::High),
    )
}

pub fn bad_deploy(request: &mut Request, _: &mut Dice) {
    request.slow(request.route == 1 && request.host == 3 && request.hour >= 14.0, 8.0);
}
