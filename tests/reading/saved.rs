//! Tables that look ordinary, and would give wrong numbers if they were read in the ordinary way.

use crate::{first_time, lines, read, read_all, texts};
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
