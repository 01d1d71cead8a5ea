use crate::{first_time, lines, read};
use std::sync::Arc;
use undertone::ingest::Dataset;
use undertone::table::{Samples, Timestamp, Unit, align};

/// File, format, first time, and one series with its values.
const SAMPLES: &[(&str, &str, &str, &str, &[f64])] = &[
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
    (
        "victoriametrics.jsonl",
        "VictoriaMetrics JSON",
        "2026-03-18T09:00:00Z",
        "load1 instance=a",
        &[1.5, 2.5],
    ),
    ("graphite.json", "Graphite JSON", "2026-03-18T09:00:00Z", "web.a.load", &[1.5, 2.5]),
    ("influx.json", "InfluxDB JSON", "2026-03-18T09:00:00Z", "cpu idle host=b", &[40.0, 30.0]),
    ("influx.json", "InfluxDB JSON", "2026-03-18T09:00:00Z", "cpu healthy host=b", &[1.0, 0.0]),
    (
        "influx.json",
        "InfluxDB JSON",
        "2026-03-18T09:00:00Z",
        "mem mean host=a query=2",
        &[50.0, 60.0],
    ),
    ("netdata.json", "Netdata JSON", "2026-03-18T09:00:00Z", "user", &[10.0, 30.0]),
    ("netdata-v3.json", "Netdata JSON", "2026-03-18T09:00:00Z", "user", &[10.0, 30.0]),
    ("datadog-v2.json", "Datadog JSON", "2026-03-18T09:00:00Z", "query 0 host:a", &[100.0, 300.0]),
    ("datadog-v2.json", "Datadog JSON", "2026-03-18T09:00:00Z", "query 1", &[1.0, 2.0, 3.0]),
    (
        "cloudwatch-data.json",
        "CloudWatch JSON",
        "2026-03-18T09:00:00Z",
        "CPUUtilization query=db",
        &[50.0, 70.0],
    ),
    ("graphite.txt", "stamped values", "2026-03-18T09:00:00Z", "web.a.load", &[1.5, -2.5]),
    (
        "graphite.txt",
        "stamped values",
        "2026-03-18T09:00:00Z",
        "disk.used;host=a",
        &[1773824000.0, 1773824001.0],
    ),
    (
        "prometheus.txt",
        "stamped values",
        "2026-03-18T09:00:00Z",
        "queue_length{queue=\"mail out\",host=\"a\"}",
        &[4.0, 12.0],
    ),
    ("prometheus.txt", "stamped values", "2026-03-18T09:00:00Z", "jobs_total", &[100.0, 130.0]),
    ("iostat-stamped.txt", "iostat", "2026-03-18T09:00:00Z", "sda tps", &[2.0, 6.0]),
    ("iostat-stamped.txt", "iostat", "2026-03-18T09:00:00Z", "cpu %user", &[1.0, 21.0]),
    ("dstat.txt", "dstat", "2000-03-18T09:00:00Z", "dsk/total read", &[12288.0, 2097152.0]),
    ("dstat.txt", "dstat", "2000-03-18T09:00:00Z", "system csw", &[12000.0, 13000.0]),
    ("across.csv", "CSV with times across", "2026-03-18T09:00:00Z", "a cpu", &[10.0, 30.0]),
    ("iostat.json", "sysstat JSON", "2026-03-18T09:00:00Z", "disk sda tps", &[2.0, 6.0]),
    ("sadf.json", "sysstat JSON", "2026-03-18T09:00:00Z", "cpu-load all user", &[10.5, 20.5]),
    ("pidstat.txt", "pidstat", "2026-03-18T09:00:00Z", "PID 812 java %usr", &[12.0, 30.5]),
    ("sadf.tsv", "sadf", "2026-03-18T09:00:00Z", "CPU all %user", &[10.5, 20.5]),
    (
        "vmstat-disks.txt",
        "vmstat",
        "2026-03-18T09:00:00Z",
        "sda sectors_read_total",
        &[3000.0, 3100.0],
    ),
    ("vmstat-aix.txt", "vmstat", "2000-01-01T09:00:00Z", "cpu id", &[97.0, 78.0]),
    ("dool.txt", "dstat", "2000-03-18T09:00:00Z", "dsk/total writ", &[60.0, 0.0]),
    (
        "influx.txt",
        "InfluxDB line protocol",
        "2026-03-18T09:00:00Z",
        "cpu,host=a cores",
        &[8.0, 4.0],
    ),
    (
        "influx.txt",
        "InfluxDB line protocol",
        "2026-03-18T09:00:00Z",
        "mem,host=a swapping",
        &[0.0, 1.0],
    ),
    ("grafana.json", "Grafana JSON", "2026-03-18T09:00:00Z", "pod=a", &[1.5, 2.5]),
    (
        "azure.json",
        "Azure Monitor JSON",
        "2026-03-18T09:00:00Z",
        "SuccessE2ELatency maximum api=GetBlob",
        &[21.0, 60.0],
    ),
    ("rrdtool.txt", "rrdtool fetch", "2026-03-18T09:00:00Z", "load", &[1.5, 0.25]),
    ("uptime.txt", "uptime", "2000-01-01T09:00:00Z", "load 1m", &[0.52, 12.25]),
    ("top.txt", "top", "2026-03-18T09:00:00Z", "cpu id", &[100.0, 74.5]),
    ("top.txt", "top", "2026-03-18T09:00:00Z", "mem used", &[1_073_741_824.0, 2_147_483_648.0]),
    ("top-old.txt", "top", "2000-01-01T09:00:00Z", "cpu us", &[1.5, 2.5]),
    ("top-old.txt", "top", "2000-01-01T09:00:00Z", "mem used", &[1.024e9, 2.048e9]),
    ("free.txt", "free", "2026-03-18T09:00:00Z", "mem used", &[536_870_912.0, 1_610_612_736.0]),
];

fn sample(file: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/samples/metrics/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_format_gives_its_series() {
    for &(file, format, first, name, values) in SAMPLES {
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
fn a_sample_repeated_over_many_blocks_gives_the_same_series() {
    let names = |bytes: &[u8]| -> Vec<String> {
        read(bytes).series.into_iter().map(|series| series.name).collect()
    };
    for &(file, ..) in SAMPLES {
        let bytes = sample(file);
        assert_eq!(names(&bytes.repeat(1_600_000 / bytes.len())), names(&bytes), "{file}");
    }
}

#[test]
fn clocks_are_read_in_the_language_and_the_zone_of_the_machine() {
    for text in [
        "Linux 6.1 (a) \t2026년 03월 18일 \t_x86_64_\n08시 59분 00초 CPU %user\n09시 00분 00초 all 5\n",
        "Linux 6.1 (a) \t2026年03月18日 \t_x86_64_\n2026年03月18日 09时00分00秒\navg-cpu: %user %idle\n 5 95\n",
        " r b us sy id CET\n 1 0 5 5 90 2026-03-18 10:00:00\n",
    ] {
        assert_eq!(first_time(&read(text)), "2026-03-18T09:00:00Z", "{text}");
    }
}

#[test]
fn json_that_breaks_off_gives_the_whole_points_before_the_break() {
    let text = String::from_utf8(sample("graphite.json")).unwrap().replace("[9,", "[95,");
    for end in ["[9", "[95, 17738245"] {
        let dataset = read(&text[..text.find(end).unwrap() + end.len()]);
        assert_eq!((&dataset.series[1].values[..], dataset.receipt.skipped), (&[7.0, 8.0][..], 1));
    }
}

#[test]
fn a_damaged_line_among_documents_costs_only_itself() {
    let text = String::from_utf8(sample("victoriametrics.jsonl")).unwrap();
    let dataset = read(text.replace("[7,8]", "[7,oops"));
    assert_eq!(dataset.receipt.series[0].mean, Some(2.0));
    assert_eq!(dataset.receipt.skipped_lines[0].lines, [2]);
}

#[test]
fn long_lines_give_whole_series_across_blocks() {
    fn joined(cell: impl Fn(usize) -> String) -> String {
        (0..4000).map(cell).collect::<Vec<_>>().join(",")
    }
    let millis = |at: usize| 1_773_824_400_000 + 1000 * at as i64;
    let values = |line: usize| joined(|at| (line * 10_000 + at).to_string());
    let document = |line: usize| {
        let (values, times) = (values(line), joined(|at| millis(at).to_string()));
        let values = if line == 30 { "oops" } else { &values };
        format!(
            r#"{{"metric":{{"__name__":"s{line}"}},"values":[{values}],"timestamps":[{times}]}}"#
        )
    };
    let header = format!("name,{}", joined(|at| Timestamp(millis(at)).to_string()));
    let across = read(lines(&header, 40, |line| format!("s{line},{}", values(line))));
    let documents = read(lines(&document(0), 39, |line| document(line + 1)));
    assert_eq!((across.series.len(), documents.series.len()), (40, 39));
    assert_eq!(documents.receipt.skipped_lines[0].lines, [31]);
    for series in across.series.iter().chain(&documents.series) {
        let first = 10_000 * series.name[1..].parse::<u32>().unwrap();
        assert!(series.values.iter().copied().eq((first..first + 4000).map(f64::from)));
        assert_eq!(series.times.as_ref().unwrap()[3999], Timestamp(millis(3999)));
    }
}

#[test]
fn a_series_goes_on_under_a_header_that_has_changed() {
    let tables = [("CPU0 CPU1", "1.00 5.00"), ("CPU0", "2.00"), ("CPU0 CPU1", "3.00 7.00")];
    let table = |at: usize| {
        format!("09:00:0{at} INTR {}\n09:00:0{} sum {}", tables[at].0, at + 1, tables[at].1)
    };
    let series = read(lines("Linux 6.1 (a) \t03/18/26", 3, table)).series;
    let values: Vec<&[f64]> = series.iter().map(|series| &series.values[..]).collect();
    assert_eq!(values, [&[1.0, 2.0, 3.0][..], &[5.0, 7.0]]);
}

#[test]
fn answers_to_two_queries_stay_apart_and_parts_of_one_join() {
    let answer = |first: usize, scale: usize| {
        let point = |at: usize| format!(r#"[{},"{}"]"#, 1_773_824_400 + at, scale * (at + 1));
        let points = [first, first + 1, first + 2].map(point).join(",");
        format!(r#"{{"data":{{"resultType":"matrix","result":[{{"values":[{points}]}}]}}}}"#)
    };
    let (one, later, other) = (answer(0, 1), answer(1, 1), answer(0, 10));
    for (text, wanted) in [
        (format!(r#"{{"cpu":{one},"mem":{other}}}"#), "query=cpu 3, query=mem 3"),
        (format!("[{one},{other}]"), "query=1 3, query=2 3"),
        (format!(r#"{{"page1":{one},"page2":{later}}}"#), "value 4"),
    ] {
        let series = read(text).receipt.series;
        let found: Vec<_> = series.iter().map(|it| format!("{} {}", it.name, it.count)).collect();
        assert_eq!(found.join(", "), wanted);
    }
}

#[test]
fn nmon_may_have_semicolons_and_its_date_only_at_the_top() {
    let dataset = read("AAA;date;18/03/26\nCPU;CPU a;User%\nZZZZ;T0001;09:00:00\nCPU;T0001;2,5\n");
    assert_eq!(
        (first_time(&dataset).as_str(), dataset.series[0].values[0]),
        ("2026-03-18T09:00:00Z", 2.5)
    );
}

#[test]
fn the_numbers_of_influxdbs_tables_are_no_series() {
    let row =
        |row: usize| format!("_result,{},2026-03-18T09:00:0{}Z,1.5,f{}", row % 2, row / 2, row % 2);
    let series = read(lines("result,table,_time,_value,_field", 8, row)).series;
    assert!(series.iter().map(|series| &series.name).eq(["f0", "f1"]));
}

#[test]
fn a_last_line_that_ends_inside_its_time_is_skipped() {
    let text = lines("# DML", 5, |row| format!("cpu idle=9{row} 177382440{row}000000000"));
    let receipt = read(&text[..text.len() - 8]).receipt;
    assert_eq!((receipt.rows, receipt.skipped), (4, 1));
}

#[test]
fn devices_side_by_side_are_named_by_their_titles() {
    let header = "  disk0   disk2   cpu\n KB/t tps  KB/t tps  us id\n";
    let series = read(format!("{header} 21.4 3 10.0 7 5 92\n{header} 21.4 4 10.0 8 5 92\n")).series;
    assert_eq!((series[3].name.as_str(), &series[3].values[..]), ("disk2 tps", &[7.0, 8.0][..]));
}

#[test]
fn a_date_of_eight_digits_goes_with_the_clock_beside_it() {
    let row = |row: usize| format!(" 20260318 09:00:{:02} {} {}", row / 2, row % 2, row % 7);
    let dataset = read(lines("#Date Time gpu pwr\n#YYYYMMDD HH:MM:SS Idx W", 40, row));
    assert_eq!((first_time(&dataset).as_str(), dataset.receipt.rows), ("2026-03-18T09:00:00Z", 20));
    assert_eq!(dataset.series.len(), 2);
}

#[test]
fn a_unit_met_before_gives_what_it_gave_the_first_time() {
    let cells = [("1.5 GiB", "0.057 s"), ("512 MiB", "250µs"), ("3 K", "1 min"), (" 12", " 1.5")];
    let row =
        |row: usize| format!("{},{},{}", 1_773_824_400 + row, cells[row % 4].0, cells[row % 4].1);
    let series = read(lines("time,heap,gc avg", 12, row)).series;
    assert_eq!(series[0].values, [1_610_612_736.0, 536_870_912.0, 3000.0, 12.0].repeat(3));
    assert_eq!(series[1].values, [57.0, 0.25, 60_000.0, 1.5].repeat(3));
}

#[test]
fn datadog_gives_its_units() {
    let series = read(sample("datadog-v2.json")).series;
    let sent = series.iter().find(|series| series.name == "query 0 host:a").unwrap();
    assert_eq!(sent.unit, Unit::Named("B/s".into()));
}

#[test]
fn iostat_is_read_behind_any_stamp() {
    let text = String::from_utf8(sample("iostat-stamped.txt")).unwrap();
    for stamp in ["2026-03-18T09:00:0#Z", "Mar 18 09:00:0#", "[09:00:0#]", "03/18/2026 09:00:0# AM"]
    {
        let restamped = ["0", "5"].iter().fold(text.clone(), |text, second| {
            text.replace(&format!("2026-03-18 09:00:0{second}"), &stamp.replace('#', second))
        });
        let dataset = read(restamped);
        assert_eq!(first_time(&dataset), "2026-03-18T09:00:00Z", "{stamp}");
        assert_eq!((dataset.receipt.rows, dataset.receipt.skipped), (2, 0), "{stamp}");
        assert_eq!(dataset.receipt.series, read(&text).receipt.series, "{stamp}");
    }
}

#[test]
fn sizes_for_humans_are_read_in_their_columns_own_unit() {
    let text =
        "Linux 6.1 (web) \t2026-03-18 \t_x86_64_\t(2 CPU)\n\n09:00:00 kbmemfree kbdirty %memused
09:10:00 1.5G 512.0B 40.0%\n09:20:00 12,5M 8.0k 41.0%\n";
    let series = read(text).series;
    assert_eq!([&series[0].values[..], &series[1].values], [[1_572_864.0, 12_800.0], [0.5, 8.0]]);
}

#[test]
fn runs_of_vmstat_take_the_time_above_them_and_lose_their_averages_since_boot() {
    let run = |minute: u32| {
        format!(
            "zzz ***Wed Mar 18 09:0{minute}:00 UTC 2026\n r  b swpd free us sy id wa\n 1 0 0 900 1 1 98 0\n 2 0 0 800 {minute} 1 7{minute} 0\n"
        )
    };
    let dataset = read((1..4).map(run).collect::<String>());
    assert_eq!(first_time(&dataset), "2026-03-18T09:01:00Z");
    let grid = &align(dataset.series)[0];
    assert_eq!(
        shown(&grid.series[grid.position("cpu id").unwrap()].values),
        shown(&[71.0, 72.0, 73.0])
    );
}

#[test]
fn words_for_true_and_false_are_one_and_zero() {
    let is_set = |row: usize| row % 5 != 3;
    let time = |row: usize| 1_773_824_400 + row * 60;
    for words in [["false", "true"], ["No", "Yes"], ["OFF", "ON"], ["down", "up"]] {
        let word = |row| words[usize::from(is_set(row))];
        for (text, name) in [
            (
                lines("time,cpu,state", 40, |row| format!("{},{row}.5,{}", time(row), word(row))),
                "state",
            ),
            (lines("time,link", 40, |row| format!("{},{}", time(row), word(row))), "link"),
            (
                lines("time,host,status", 40, |row| {
                    format!("{0},a,{1}\n{0},b,{2}", time(row), word(row), words[1])
                }),
                "a status",
            ),
            (
                lines("time,metric,value", 40, |row| {
                    format!("{0},cpu,{row}.5\n{0},link,{1}", time(row), word(row))
                }),
                "link",
            ),
        ] {
            let dataset = read(&text);
            let series = dataset.series.iter().find(|series| series.name == name);
            let values = &series.unwrap_or_else(|| panic!("{text}{:?}", dataset.receipt)).values;
            assert!(values.iter().copied().eq((0..40).map(|row| f64::from(is_set(row)))), "{text}");
        }
    }
    let traffic =
        lines("time,direction,rate", 40, |row| format!("{0},up,1\n{0},down,2", time(row)));
    let names: Vec<String> = read(traffic).series.into_iter().map(|series| series.name).collect();
    assert_eq!(names, ["up rate", "down rate"]);
}

#[test]
fn a_file_cut_anywhere_gives_a_result_or_an_error() {
    for &(file, ..) in SAMPLES {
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

#[test]
fn what_leaks_is_no_counter() {
    let rising = crate::lines("time,open_fds,rx_packets", 30, |row| {
        format!("{},{},{}", 1_773_788_400 + 60 * row, 9 + 2 * row, 60 * row)
    });
    let grid = &align(read(rising).series)[0];
    assert_eq!([grid.series[0].values[29], grid.series[1].values[29]], [67.0, 1.0]);
}

#[test]
fn a_loop_may_write_its_date_in_any_usual_way() {
    const UPTIME: &str = "09:00:00 up 3 days,  2:01,  1 user,  load average: 1.50, 0.40, 0.30";
    for text in [
        format!("2026-03-18 09:00:00 - {UPTIME}\n"),
        format!("=== Wed Mar 18 09:00:00 UTC 2026 ===\n {UPTIME}\n"),
        "Processes: 4 total, 9 threads\n2026/03/18 09:00:00\nLoad Avg: 1.50, 0.40, 0.30\n".into(),
        "2026-03-18 09:00:00 total used free\n2026-03-18 09:00:00 Mem: 1.5 1 0.5\n".into(),
    ] {
        let dataset = read(&text);
        assert_eq!(first_time(&dataset), "2026-03-18T09:00:00Z", "{text}");
        assert_eq!(dataset.series[0].values[..], [1.5], "{text}");
    }
}

const TOP: &str = "top - 09:00:00 up 1 min,  1 user,  load average: 1.50, 0.40, 0.30";

fn named<'a>(dataset: &'a Dataset, name: &str) -> &'a Samples {
    let found = dataset.series.iter().find(|series| series.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {:?}", dataset.receipt))
}

#[test]
fn every_series_of_a_loop_has_its_date() {
    let run = |clock: &str| {
        let top = TOP.replace("09:00:00", &format!("{clock}:01"));
        format!(" {}\n{top}\n%Cpu(s): 7.0 us\n", TOP[6..].replace("09:00", clock))
    };
    for dates in [
        ["Wed Mar 18 23:59:00 UTC 2026", "Thu Mar 19 00:00:00 UTC 2026"],
        ["Wed Mar 18 23:59:00 UTC 2026", ""],
        ["Do 19. Mär 00:59:00 CET 2026", "Do 19. Mär 01:00:00 CET 2026"],
        ["mié 18 mar 2026 23:59:00 UTC", "jue 19 mar 2026 00:00:00 UTC"],
        ["1773878340", "1773878400"],
        ["1773878340", ""],
        ["2026-03-18", "2026-03-19"],
    ] {
        let dataset = read([dates[0], &run("23:59"), dates[1], &run("00:00")].join("\n"));
        for name in ["load 1m", "cpu us"] {
            let times = named(&dataset, name).times.as_ref().unwrap();
            let minutes = times.iter().map(|time| (time.0 - 1_773_878_340_000) / 60_000);
            assert!(minutes.eq([0, 1]), "{dates:?}: {name} at {times:?}");
        }
    }
}

#[test]
fn runs_of_free_under_one_date_are_read_by_row() {
    let run = |_| "  total used free\nMem: 9 4 5\n".into();
    let dataset = read(lines("Wed Mar 18 09:00:00 UTC 2026", 5, run));
    let used = named(&dataset, "mem used");
    assert_eq!((&used.values[..], &used.times), (&[4.0; 5][..], &None));
    assert!(dataset.receipt.notes.iter().any(|note| note.contains("by row")));
}

#[test]
fn top_and_free_are_read_in_their_other_layouts() {
    let wide = format!(
        "{TOP}\n%Cpu0  :  1.0 us, 99.0 id   %Cpu1  :  2.0 us, 98.0 id\n\
         MiB Mem : 1031790.+total,  3.0 free    MiB Swap:  4.0 total,  0.0 used.  5.0 avail Mem\n"
    );
    let cut = format!("{TOP}\nKiB Mem : 20000000+total, 15000000+free, 50000000 used\n");
    let busybox =
        "Mem: 9K used, 1K free\nCPU:  10% usr   5% sys\nLoad average: 1.5 1 0.5 2/30 45\n";
    let german = "  gesamt benutzt frei gemns. Puffer/Cache verfügbar\nSpeicher: 9 4 3 0 2 5\n";
    const MEBI: f64 = 1_048_576.0;
    for (text, name, value) in [
        (&wide[..], "cpu0 id", 99.0),
        (&wide, "cpu1 us", 2.0),
        (&wide, "mem total", 1_031_790.0 * MEBI),
        (&wide, "swap total", 4.0 * MEBI),
        (&wide, "mem available", 5.0 * MEBI),
        (&cut, "mem free", 150_000_000.0 * 1024.0),
        (busybox, "mem used", 9216.0),
        (busybox, "cpu sys", 5.0),
        (busybox, "load 15m", 0.5),
        (german, "mem available", 5.0),
    ] {
        assert_eq!(named(&read(text), name).values[..], [value], "{name} in {text}");
    }
}

#[test]
fn a_bad_line_before_or_among_documents_costs_only_itself() {
    let document = |name: &str| {
        let points = r#""values":[1,3],"timestamps":[1773824400000,1773824460000]"#;
        format!(r#"{{"metric":{{"__name__":"{name}"}},{points}}}"#)
    };
    let (a, b, other) = (document("a"), document("b"), document("c"));
    let progress = "  % Total    % Received";
    let ends = (1..other.len()).map(|at| &other[at..]);
    let starts = (1..other.find("1773").unwrap()).map(|at| &other[..at]);
    for bad in ends.chain(starts).chain([progress]) {
        for (lines, number) in [([bad, &a, &b], 1), ([&a, bad, &b], 2), ([&a, &b, bad], 3)] {
            let receipt = read(lines.join("\n")).receipt;
            let means: Vec<_> = receipt.series.iter().map(|series| series.mean).collect();
            assert_eq!(means, [Some(2.0); 2], "{lines:?}");
            assert_eq!((receipt.skipped, receipt.skipped_lines[0].lines[0]), (1, number));
        }
    }
    assert_eq!(read(format!("{progress}\n\r  0  0 --:--:--  0{a}\n{b}\n")).series.len(), 2);
    let listed = read(format!("{{\"data\":[\n{a},\n{b}\n]}}\n"));
    assert_eq!((listed.series.len(), listed.receipt.skipped), (2, 0));
}

#[test]
fn a_figure_that_top_has_cut_by_unknown_digits_is_missing() {
    let text = format!("{TOP}\nKiB Mem : 10567890+total, 96678900+free, 90000000 used\n");
    let Dataset { series, receipt, .. } = read(text);
    assert!(receipt.notes.iter().any(|note| note.contains("10567890+")), "{receipt:?}");
    assert_eq!(series.last().unwrap().values[..], [90_000_000.0 * 1024.0]);
}

#[test]
fn a_stamped_line_of_frees_is_not_taken_for_a_process() {
    let run = |at: usize| {
        let time = 1_773_824_400 + 60 * at;
        format!(
            "{time} total used free shared buffers cache available\n{time} Mem: 90 {at} 3 4 5 6 7"
        )
    };
    let series = read(lines("", 3, run)).series;
    assert_eq!(
        (series[1].name.as_str(), &series[1].values[..]),
        ("mem used", &[0.0, 1.0, 2.0][..])
    );
}
