use crate::made::*;
use assert_cmd::cargo::cargo_bin_cmd;

/// A made load test in which one route takes `factor` times as long from noon.
fn csv(seed: u64, factor: f64) -> String {
    let made = requests(seed, 6000, |request, _| {
        request.slow(request.route == 1 && request.hour >= 12.0, factor)
    });
    let lines = made
        .iter()
        .map(|request| format!("{},/api/r{},{:.1}\n", at(request.hour), request.route, request.ms));
    format!("time,route,duration_ms\n{}", lines.collect::<String>())
}

#[test]
fn compare_exits_with_three_only_on_a_regression_and_only_if_asked() {
    let folder = tempfile::tempdir().unwrap();
    for (name, seed, factor) in [("before.csv", 1, 1.0), ("same.csv", 2, 1.0), ("slow.csv", 3, 4.0)]
    {
        std::fs::write(folder.path().join(name), csv(seed, factor)).unwrap();
    }
    let run = |call: &str| {
        let output = cargo_bin_cmd!("undertone")
            .current_dir(&folder)
            .args(call.split(' '))
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run("compare before.csv same.csv --fail-on-regression").0, 0);
    assert_eq!(run("compare before.csv slow.csv --fail-on-regression").0, 3);
    assert_eq!(run("compare before.csv slow.csv --fail-on-regression --threshold 5").0, 0);
    let (status, text) = run(&format!("compare slow.csv --at {}", at(12.0)));
    assert!(status == 0 && text.starts_with("Regression: /api/r1 takes"), "{text}");
    assert_eq!(run("compare slow.csv").0, 2);
    assert_eq!(run("compare slow.csv --at 2001-01-01").0, 1);
    assert!(run("subsets slow.csv").1.contains("/api/r1 takes"));
    assert!(run("modes before.csv").1.starts_with("Latency has one mode"));
}
