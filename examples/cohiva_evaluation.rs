//! Repeats the evaluation of the CoHiVa paper (section 4) for every index, as Markdown tables.
//!
//!     cargo run --release --example cohiva_evaluation [TRIALS]

use rayon::prelude::*;
use undertone::analysis::correlation::Index;
use undertone::stats::{made::Maker, moments::Moments};

/// One day of five-minute samples.
const SAMPLES: usize = 288;
const PAPERS_TRIALS: u64 = 1000;
const NOISES: [f64; 11] = [0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5];
const MIXED_NOISES: [f64; 4] = [0.01, 0.1, 0.3, 0.5];
const INDEXES: [(&str, Index); 8] = [
    ("trend", Index::Trend),
    ("cohiva", Index::Cohiva),
    ("loco", Index::Loco),
    ("pearson", Index::Pearson),
    ("spearman", Index::Spearman),
    ("kendall", Index::Kendall),
    ("ewma-weak", Index::EwmaWeak),
    ("ewma", Index::Ewma),
];

/// Makes the second series' hidden trend from the first's.
type Scenario = fn(&[f64], &mut Maker) -> Vec<f64>;

const LINEAR: Scenario = |trend, _| trend.to_vec();
const SCENARIOS: [(&str, Scenario); 3] = [
    ("Linear", LINEAR),
    ("Non-linear", |trend, _| trend.iter().map(|x| (3.0 * x).exp_m1() / 3_f64.exp_m1()).collect()),
    ("Unrelated", |trend, maker| maker.waves(trend.len())),
];

/// The mean size of an index, and its coefficient of variation.
fn measure(index: Index, scenario: Scenario, noises: (f64, f64), trials: u64) -> [f64; 2] {
    let trial = |seed| {
        let mut maker = Maker::new(seed);
        let first = maker.waves(SAMPLES);
        let second = scenario(&first, &mut maker);
        let (a, b) = (maker.noisy(&first, noises.0), maker.noisy(&second, noises.1));
        index.between(&a, &b).map_or(0.0, f64::abs)
    };
    let sizes = Moments::of((0..trials).into_par_iter().map(trial).collect::<Vec<_>>());
    let mean = sizes.mean().unwrap_or(0.0);
    [mean, sizes.variance().unwrap_or(0.0).sqrt() / mean]
}

fn print_tables(title: &str, scenario: Scenario, noises: &[(f64, f64)], trials: u64) {
    let row = |index| noises.iter().map(|&pair| measure(index, scenario, pair, trials)).collect();
    let rows: [Vec<[f64; 2]>; 8] = INDEXES.map(|(_, index)| row(index));
    let label =
        |&(a, b): &(f64, f64)| if a == b { format!(" {a} |") } else { format!(" {a}, {b} |") };
    for (figure, name) in ["mean", "coefficient of variation"].into_iter().enumerate() {
        println!("### {title}: {name}\n\n| σ |{}", noises.iter().map(label).collect::<String>());
        println!("|---|{}", "---|".repeat(noises.len()));
        for ((index, _), row) in INDEXES.iter().zip(&rows) {
            let cells: String = row.iter().map(|cell| format!(" {:.3} |", cell[figure])).collect();
            println!("| {index} |{cells}");
        }
        println!();
    }
}

fn main() -> Result<(), std::num::ParseIntError> {
    let trials = std::env::args().nth(1).map_or(Ok(PAPERS_TRIALS), |text| text.parse())?;
    for (title, scenario) in SCENARIOS {
        print_tables(title, scenario, &NOISES.map(|noise| (noise, noise)), trials);
    }
    let louder = |a: f64| MIXED_NOISES.into_iter().filter(move |&b| b > a).map(move |b| (a, b));
    let mixed: Vec<_> = MIXED_NOISES.into_iter().flat_map(louder).collect();
    print_tables("Linear, mixed noise", LINEAR, &mixed, trials);
    Ok(())
}
