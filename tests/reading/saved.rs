//! Tables that look ordinary, and would give wrong numbers if they were read in the ordinary way.

use crate::{first_time, lines, numbers, read, read_all, texts};
use undertone::ingest::{Dataset, ReadOptions};

#[test]
fn rows_follow_the_header_above_them() {
    let part = |header: &str, first: usize| {
        lines(header, 30, |row| {
            let cell = |name| match name {
                "time" => (1_773_824_400 + (first + row) * 60).to_string(),
                "cpu" => "5".into(),
                _ => "900".into(),
            };
            header.split(',').map(cell).collect::<Vec<_>>().join(",")
        })
    };
    let all = "time,cpu,mem";
    for (one, other, with_mem) in [
        (all, "time,mem,cpu", 60),
        (all, "mem,cpu,time", 60),
        ("time,cpu", "time,mem,cpu", 30),
        (all, "time,cpu", 30),
    ] {
        let series = read(part(one, 0) + &part(other, 30)).receipt.series;
        let found: Vec<_> =
            series.iter().map(|series| (&*series.name, series.count, series.mean)).collect();
        assert_eq!(found, [("cpu", 60, Some(5.0)), ("mem", with_mem, Some(900.0))], "{other}");
    }
}

#[test]
fn a_time_in_parts_or_without_marks_is_one_time() {
    for (header, time) in [
        ("Date,Time", "2026-03-18 00:00:00,21:0#:00"),
        ("year,month,day,hour,minute", "2026,3,18,21,#"),
        ("time", "20260318210#"),
        ("time", "18/03/2026 9:0#:00 p. m."),
        ("time", "2026年03月18日 21时0#分00秒"),
    ] {
        let row = |row: usize| format!("{},{row}.5", time.replace('#', &row.to_string()));
        let dataset = read(lines(&format!("{header},cpu"), 10, row));
        assert_eq!(first_time(&dataset), "2026-03-18T21:00:00Z", "{time}");
        assert_eq!((dataset.receipt.rows, dataset.series.len()), (10, 1), "{time}");
    }
}

#[test]
fn the_duration_is_found_with_its_unit() {
    for text in [
        "url,duration,unit\n/a,200,ms\n/b,1.5,s\n",
        "URL;Длительность, мс\n/a;200\n/b;1500\n",
        "URL;Tiempo de respuesta (seg)\n/a;0,2\n/b;1,5\n",
        "url,duration_ms\r/a,200\r/b,1500\r\n",
        "10.0.0.1, -, 03/18/2026, 9:00:00, W3SVC1, WEB, 10.0.0.9, 200, 35, 155, 200, 0, GET, /a, -,\n\
         10.0.0.2, -, 03/18/2026, 9:00:02, W3SVC1, WEB, 10.0.0.9, 1500, 70, 124, 200, 0, GET, /b, -,\n",
        "2026-03-18 10:00:00.600 CET [12] u@d LOG:  duration: 200.000 ms  statement: select 0\n\
         2026-03-18 10:00:02.679 CET [12] u@d LOG:  duration: 1500.000 ms  statement: select 1\n",
    ] {
        let duration = read(text).receipt.duration.unwrap_or_else(|| panic!("{text}"));
        assert_eq!((duration.sum_ms, duration.guessed), (1700.0, false), "{text}");
    }
}

#[test]
fn a_backslash_may_escape_a_quote_or_end_a_path() {
    let text = [r#"note,duration_ms"#, r#""a \"b\", c",1"#, r#""C:\logs\",2"#, r#""\""x",3"#];
    let table = read(text.join("\n")).rows.unwrap();
    assert_eq!(texts(&table, "note"), [r#"a "b", c"#, r"C:\logs\", r#"\"x"#]);
}

fn span(files: &[(&str, String)], options: &ReadOptions) -> (String, String, Dataset) {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    let dataset = read_all(&files, options).unwrap().remove(0);
    (first_time(&dataset), dataset.receipt.last_time.unwrap().to_string(), dataset)
}

#[test]
fn one_of_sars_banners_shows_the_order_of_day_and_month_in_all() {
    let day = |day| {
        let header = format!("Linux 6.1 (a) \t{day}/03/26 \t_x86_64_\n00:00:00 CPU %user %idle");
        lines(&header, 12, |hour| format!("{hour:02}:10:00 all {hour}.00 1.00"))
    };
    let daily = [("sar11", day(11)), ("sar12", day(12)), ("sar13", day(13))];
    for files in [&daily[..], &[("all", day(11) + &day(12) + &day(13))]] {
        let (first, last, dataset) = span(files, &ReadOptions::default());
        assert_eq!((&*first, &*last), ("2026-03-11T00:10:00Z", "2026-03-13T11:10:00Z"));
        assert_eq!((dataset.series.len(), dataset.receipt.questions.len()), (2, 0));
    }
}

#[test]
fn rotated_logs_without_a_year_roll_over_the_new_year() {
    let hour =
        |start| lines("", 9, |row| format!("{start}:0{row}:00 a app[1]: GET /a took {row}ms"));
    let files = [("syslog", hour("Jan  1 00")), ("syslog.1", hour("Dec 31 23"))];
    let options = ReadOptions { start_date: Some("2026-12-31".into()), ..ReadOptions::default() };
    let (first, last, _) = span(&files, &options);
    assert_eq!((&*first, &*last), ("2026-12-31T23:00:00Z", "2027-01-01T00:08:00Z"));
}

#[test]
fn a_bound_counts_as_its_value_and_the_receipt_says_so() {
    for (cells, sum) in [
        (["<1", "4", ">1000", "5"], 1010.0),
        (["< 1 ms", "<1ms", "≤ 1 ms", "2 s"], 2003.0),
        (["7", "8", "9", ">=30"], 54.0),
        (["≤1", "≤1", "5", "1000+"], 1007.0),
        (["≤1", "≤1", "5", "timeout"], 7.0),
    ] {
        let text = lines("route,duration_ms", 40, |row| format!("/a,{}", cells[row % 4]));
        let receipt = read(text).receipt;
        assert_eq!((receipt.rows, receipt.duration.unwrap().sum_ms), (40, 10.0 * sum));
        assert!(receipt.notes.iter().any(|note| note.contains("only a bound")), "{cells:?}");
    }
}

#[test]
fn bounds_that_name_ranges_stay_names() {
    let sizes = ["<1MB", "<10MB", ">=10MB"];
    let text = lines("size,duration_ms", 30, |row| format!("{},{}", sizes[row % 3], row * 7 % 11));
    assert_eq!(texts(&read(text).rows.unwrap(), "size")[..3], sizes);
    let histogram = read(lines("route,<10ms,<50ms", 9, |row| format!("/r{row},{},7", row % 2)));
    assert_eq!(histogram.receipt.columns[1].name, "<10ms");
}

#[test]
fn min_is_minutes_unless_it_is_a_minimum() {
    let unit = |header: &str| {
        let receipt = read(lines(header, 9, |row| format!("/a,{}.5,7", row * 7 % 5))).receipt;
        receipt.columns[1].unit.clone().unwrap_or_default()
    };
    assert_eq!(unit("route,Duration (min),rows"), "min");
    assert_eq!(unit("route,duration_min,rows"), "min?");
    assert!(!unit("route,Duration (min),Duration (max)").contains("min"));
    assert!(!unit("route,Latency (min),rows").contains("min"));
}

#[test]
fn a_number_whose_unit_changes_with_its_size_has_no_thousands() {
    for (cells, larger) in [
        (["963", "1.188K"], 1188.0),
        (["963 ms", "1,188 s"], 1188.0),
        (["963 K", "1.188 K"], 1_188_000.0),
    ] {
        let text = lines("route;duration_ms", 9, |row| format!("/a;{}", cells[row % 2]));
        assert_eq!(numbers(&read(text).rows.unwrap(), "duration_ms")[1], larger, "{cells:?}");
    }
}

#[test]
fn microsofts_json_dates_are_times() {
    for cell in ["/Date(1773824400123)/", "/Date(1773824400123-0500)/", r"\/Date(1773824400123)\/"]
    {
        let table = format!("time,route,duration_ms\n{cell},/a,5\n{cell},/b,6\n");
        let record = format!("{{\"at\":\"{cell}\",\"path\":\"/a\",\"duration_ms\":5}}\n");
        for text in [table, record.repeat(2)] {
            assert_eq!(first_time(&read(&text)), "2026-03-18T09:00:00.123Z", "{text}");
        }
    }
}

#[test]
fn kubernetes_cores_come_in_one_unit() {
    let cells = ["1478000000n", "250m", "1500u", "0"];
    let dataset = read(lines("time,cpu", 4, |row| format!("2026-03-18 09:0{row},{}", cells[row])));
    assert_eq!(dataset.series[0].values[..], [1478.0, 250.0, 1.5, 0.0]);
}

#[test]
fn the_nanoseconds_beside_zabbixs_clock_are_no_series() {
    let row = |row| format!("{},{}.5,{}", 1_773_824_400 + 60 * row, row % 3, row * 7919);
    assert_eq!(read(lines("clock,value,ns", 9, row)).series.len(), 1);
}

fn series_of(text: &str) -> Vec<String> {
    let series = read(text).series.into_iter();
    series.map(|one| format!("{} {:?} {:?}", one.name, one.unit, one.values)).collect()
}

#[test]
fn times_across_the_top_are_read_as_people_lay_them_out() {
    let times = "2026-03-18 09:00,2026-03-18 09:01,2026-03-18 09:02";
    let clean = series_of(&format!("host,metric,{times}\na,cpu,1,2,3\na,mem,4,5,6\n"));
    assert_eq!(clean, ["a cpu Plain [1.0, 2.0, 3.0]", "a mem Plain [4.0, 5.0, 6.0]"]);
    for text in [
        format!(
            "Report,,,,\nExported,2026-03-19\n\nhost,metric,{times}\na,cpu,1,2,3\n,mem,4,5,6\n"
        ),
        format!(
            "host,metric,{times},Sum,Note\na,cpu,1,2,3,6,ok\na,mem,4,5,6,15,\nTotal,,5,7,9,21,\n"
        ),
        format!("sep=,\nhost,metric,{times}\na,cpu,1,2,3\nhost,metric,{times}\na,mem,4,5,6\n"),
        format!("a\nmetric,{times}\ncpu,1,2,3\n\na\nmetric,{times}\nmem,4,5,6\n"),
        "host,metric,1773824400,1773824460,1773824520\na,cpu,1,2,3\na,mem,4,5,6\n".into(),
    ] {
        assert_eq!(series_of(&text), clean, "{text}");
    }
    let later = times.replace("09:", "10:");
    assert_eq!(
        series_of(&format!("x,{times}\na,1,2,3\na,4,5,6\ntotal,9,9,9\nx,{later}\na,7,8,9\n")),
        [
            "a Plain [1.0, 2.0, 3.0, 7.0, 8.0, 9.0]",
            "a (2) Plain [4.0, 5.0, 6.0]",
            "total Plain [9.0, 9.0, 9.0]"
        ]
    );
}

#[test]
fn series_in_one_column_keep_their_own_units() {
    let long = |header: &str, rows: [[&str; 3]; 3]| {
        lines(header, 9, |row| format!("2026-03-18 09:0{}:00,{}", row / 3, rows[row % 3][row / 3]))
    };
    let times = "2026-03-18 09:00,2026-03-18 09:01,2026-03-18 09:02";
    for text in [
        long(
            "time,metric,value",
            [["cpu,1%", "cpu,2%", "cpu,0"], ["wait,9 ms", "wait,1.5 s", "wait,7ms"], ["hits,5"; 3]],
        ),
        long(
            "time,metric,value,Unit",
            [
                ["cpu,1,Percent", "cpu,2,%", "cpu,0,"],
                ["wait,9,Milliseconds", "wait,1.5,s", "wait,7,ms"],
                ["hits,5,Count"; 3],
            ],
        ),
        format!("metric,{times}\ncpu,1%,2%,0\nwait,9 ms,1.5 s,7 ms\nhits,5,5,5\n"),
        format!("metric,unit,{times}\ncpu,%,1,2,0\nwait,ms,9,1500,7\nhits,,5,5,5\n"),
    ] {
        assert_eq!(
            series_of(&text),
            [
                "cpu Percent [1.0, 2.0, 0.0]",
                "wait Millis [9.0, 1500.0, 7.0]",
                "hits Plain [5.0, 5.0, 5.0]"
            ],
            "{text}"
        );
    }
    assert_eq!(
        series_of(&format!("x,{times}\nwait (ms),1,2,3\n")),
        ["wait (ms) Millis [1.0, 2.0, 3.0]"]
    );
}

#[test]
fn a_pivot_tables_labels_hold_for_the_rows_below() {
    let row = |row: usize| {
        format!("{},2026-03-18 09:0{}:00,{row}", ["a", "", "", "b", "", ""][row], row % 3)
    };
    assert_eq!(
        series_of(&lines("host,time,cpu", 6, row)),
        ["a cpu Plain [0.0, 1.0, 2.0]", "b cpu Plain [3.0, 4.0, 5.0]"]
    );
}

#[test]
fn a_label_beside_times_across_the_top_can_have_line_breaks() {
    let dataset = read(
        "name,2026-03-18,2026-03-19,2026-03-20\n\"web-1\ncpu\",1,2,3\n\"web-2\n\"\"b\"\"\ncpu\",4,5,7\n\"cut",
    );
    let names: Vec<&str> = dataset.series.iter().map(|series| &*series.name).collect();
    assert_eq!((names, dataset.receipt.skipped), (vec!["web-1 cpu", "web-2 \"b\" cpu"], 1));
}

#[test]
fn a_stray_quote_beside_times_across_the_top_costs_only_its_line() {
    let dataset = read("name,2026-03-18,2026-03-19,2026-03-20\na,1,2,3\n\"Web\nb,4,5,7\nc,1,5,2\n");
    let names: Vec<&str> = dataset.series.iter().map(|series| &*series.name).collect();
    assert_eq!((names, dataset.receipt.skipped), (vec!["a", "b", "c"], 1));
}
