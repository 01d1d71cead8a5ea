use crate::{first_time, read};
use std::sync::Arc;
use undertone::table::{Samples, Timestamp, Unit, align};

/// File, format, first time, and one series with its values.
const SAMPLES: [(&str, &str, &str, &str, &[f64]); 16] = [
    ("sar.txt", "sar", "2026-03-18T23:59:00Z", "CPU 0 %user", &[20.0, 40.0]),
    ("sar.txt", "sar", "2026-03-18T23:59:00Z", "kbmemfree", &[1000.0, 3000.0]),
    ("iostat.txt", "iostat", "2026-03-18T09:00:00Z", "sda tps", &[2.0, 6.0]),
    ("iostat.txt", "iostat", "2026-03-18T09:00:00Z", "a-device-with-a-long-name tps", &[4.0]),
    ("vmstat.txt", "vmstat", "2026-03-18T09:00:00Z", "cpu id", &[98.0, 70.0]),
    ("sadf.csv", "sadf", "2026-03-18T09:00:00Z", "CPU all %user", &[10.5, 20.5]),
    ("sorted.nmon", "nmon", "2026-03-18T09:00:00Z", "CPU_ALL User%", &[10.0, 30.0]),
    ("influx.csv", "InfluxDB CSV", "2026-03-18T09:00:00Z", "load b", &[5.0, 9.0]),
    ("dstat.csv", "dstat CSV", "2025-12-31T22:59:59Z", "dsk/total read", &[0.0, 2050.0, 0.0]),
    (
        "perfmon.csv",
        "Windows perfmon",
        "2026-04-03T16:00:00Z",
        r"\\WEB\Processor(0,1)\% Processor Time",
        &[25.0, 35.0],
    ),
    ("grafana.csv", "CSV", "2026-03-18T09:00:00Z", "rate", &[1.5, 0.5]),
    (
        "nvidia-smi.csv",
        "nvidia-smi CSV",
        "2026-03-18T09:00:00.100Z",
        "index 1 utilization.gpu [%]",
        &[50.0, 60.0, 70.0],
    ),
    ("meminfo.txt", "stamped values", "2026-03-18T09:00:00.500Z", "MemFree", &[100.0, 300.0]),
    ("prometheus.json", "Prometheus JSON", "2026-03-18T09:00:00Z", "up pod=a", &[1.0, 0.0]),
    (
        "cloudwatch.json",
        "CloudWatch JSON",
        "2026-03-18T09:00:00Z",
        "CPUUtilization Average",
        &[10.0, 30.0],
    ),
    ("datadog.json", "Datadog JSON", "2026-03-18T09:00:00Z", "system.load.1", &[1.0, 2.0]),
];

fn sample(file: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/samples/metrics/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_format_gives_its_series() {
    for (file, format, first, name, values) in SAMPLES {
        let dataset = read(sample(file));
        assert_eq!(
            (dataset.receipt.format.as_str(), first_time(&dataset).as_str()),
            (format, first),
            "{file}"
        );
        let series = dataset.series.iter().find(|series| series.name == name);
        let series = series.unwrap_or_else(|| panic!("{file}: {:?}", dataset.receipt.series));
        assert!(
            series.values.iter().filter(|value| !value.is_nan()).eq(values),
            "{file}: {series:?}"
        );
        assert!(
            dataset.receipt.last_time.unwrap().0 - dataset.receipt.first_time.unwrap().0
                <= 5 * Timestamp::MINUTE,
            "{file}"
        );
    }
}

#[test]
fn a_file_cut_anywhere_gives_a_result_or_an_error() {
    for (file, ..) in SAMPLES {
        let bytes = sample(file);
        for length in 0..bytes.len() {
            if let Err(error) = crate::read_all(&[(file, &bytes[..length])], &Default::default()) {
                assert!(error.to_string().starts_with(file), "{error}");
            }
        }
    }
}

fn samples(
    name: &str,
    seconds: impl IntoIterator<Item = i64>,
    values: impl IntoIterator<Item = f64>,
) -> Samples {
    let times: Arc<[Timestamp]> =
        seconds.into_iter().map(|second| Timestamp(second * 1000)).collect();
    Samples {
        name: name.into(),
        times: Some(times),
        values: values.into_iter().collect(),
        ..Samples::default()
    }
}

fn shown(values: &[f64]) -> String {
    format!("{values:?}").replace("NaN", "-").replace(".0", "")
}

#[test]
fn counters_become_rates_across_resets_and_gauges_stay() {
    let counts = [0.0, 10.0, 30.0, 60.0, 100.0, 5.0, 25.0];
    let seconds = || (0..7).map(|step| step * 10);
    let grid =
        align(vec![samples("hits_total", seconds(), counts), samples("heap", seconds(), counts)])
            .remove(0);
    assert_eq!(shown(&grid.series[0].values), "[-, 1, 2, 3, 4, -, 2]");
    assert_eq!(grid.series[0].unit, Unit::Named("/s".into()));
    assert_eq!(grid.series[1].values, counts);
    let leak = align(vec![samples("memory used", 0..50, (0..50).map(f64::from))]).remove(0);
    assert_eq!(leak.series[0].values[49], 49.0);
}

#[test]
fn steps_are_joined_and_gaps_stay_gaps() {
    let fine = samples("load", (0..16).map(|step| step * 5), [2.0; 16]);
    let coarse = (0..14).filter(|&step| step != 3).map(|step| step * 10);
    let since_boot = Samples { starts_since_boot: true, ..samples("load", coarse, [1.0; 13]) };
    let grids = align(vec![fine, since_boot, samples("next week", [600_000, 600_010], [1.0, 2.0])]);
    assert_eq!(
        (grids.len(), grids[0].step, grids[0].series[1].name.as_str()),
        (2, 10_000, "load (2)")
    );
    assert_eq!(shown(&grids[0].series[1].values[..5]), "[-, 1, 1, -, 1]");
}

#[test]
fn one_stray_time_does_not_make_a_huge_grid() {
    let grids = align(vec![samples(
        "load",
        (0..100).chain([1_700_000_000]),
        (0..101).map(|row| f64::from(row % 7)),
    )]);
    assert_eq!((grids[0].step, grids[0].samples()), (1000, 100));
}
