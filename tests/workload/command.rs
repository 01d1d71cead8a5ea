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

#[test]
fn a_host_whose_port_keeps_changing_is_a_client() {
    let folder = tempfile::tempdir().unwrap();
    let said = |port: fn(usize) -> usize| {
        let made = requests(4, 3000, |request, _| request.slow(request.region == 1, 5.0));
        let lines =
            made.iter().enumerate().map(|(row, Request { hour, region, route, ms, .. })| {
                format!("{},192.0.2.{region},{},/r{route},{ms:.1}\n", at(*hour), port(row))
            });
        let path = folder.path().join("made.csv");
        let text = format!("time,host,port,route,duration_ms\n{}", lines.collect::<String>());
        std::fs::write(&path, text).unwrap();
        let output = cargo_bin_cmd!("undertone").arg("subsets").arg(path).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(said(|row| 40_000 + row / 5).contains("Requests with host = 192.0.2.1 take"));
    assert!(said(|row| 8080 + row % 2).contains("Requests on 192.0.2.1 take"));
}
