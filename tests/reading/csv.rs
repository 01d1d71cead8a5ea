use crate::{first_time, lines, numbers, read, read_with, refusal, texts};
use undertone::ingest::{Intake, ReadOptions, TableKind};

const CLEAN: &str = "time,route,bytes,duration_ms
2026-03-18 09:00:00,/a,1200,12.5
2026-03-18 09:00:07,/café,980,1300.25
2026-03-18 09:00:09,/a,25000,7
";

#[test]
fn a_table_saved_in_other_ways_gives_the_same_rows() {
    let german = "Bericht;;;\n\nZeit;route;bytes;duration\n;;;ms\n18.03.2026 09:00:00;/a;1.200;12,5\n;;;\n\
        18.03.2026 09:00:07;/café;980;1.300,25\n18.03.2026 09:00:09;/a;25.000;7\nSumme;;27.180;1.319,75\n";
    let quoted: String =
        CLEAN.lines().map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\""))).collect();
    let utf16: Vec<u8> = format!("\u{feff}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    let in_two_columns = CLEAN.replace("time,", "date,time,").replace("-18 ", "-18,");
    let texts_saved = [
        german.into(),
        quoted,
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', ",\n"),
        in_two_columns,
    ];
    for bytes in texts_saved.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let (dataset, shown) = (read(&bytes), String::from_utf8_lossy(&bytes));
        let table = dataset.rows.as_ref().unwrap();
        assert_eq!(first_time(&dataset), "2026-03-18T09:00:00Z", "{shown}");
        assert_eq!(texts(table, "route"), ["/a", "/café", "/a"], "{shown}");
        assert_eq!(numbers(table, "bytes"), [1200.0, 980.0, 25_000.0], "{shown}");
        assert_eq!(
            numbers(table, table.duration.as_ref().unwrap()),
            [12.5, 1300.25, 7.0],
            "{shown}"
        );
        assert_eq!(dataset.receipt.questions, [], "{shown}");
    }
}

#[test]
fn quoted_cells_keep_their_separators_quotes_and_line_breaks() {
    let text = "note,duration_ms\n\"a, b\",1\n\"say \"\"hi\"\"\",2\n\"two\r\n\r\nlines\",3\n5\" disk,4\n\"\",5\n\"{\"\"k\"\": [1, 2]}\",6";
    let notes = ["a, b", "say \"hi\"", "two\r\n\r\nlines", "5\" disk", "", "{\"k\": [1, 2]}"];
    assert_eq!(texts(&read(text).rows.unwrap(), "note"), notes);
}

#[test]
fn semicolons_in_a_column_are_not_the_separator() {
    let table = read(lines("agent,duration_ms", 40, |row| {
        format!("Mozilla/5.0 (X11; Linux; rv:1) Firefox/{},{row}", row % 2)
    }))
    .rows
    .unwrap();
    assert_eq!(numbers(&table, "duration_ms").len(), 40);
}

#[test]
fn a_bad_line_costs_only_itself_and_is_reported() {
    let text = lines("time,route,duration_ms", 30, |row| match row {
        10 => "1773824410,/a".into(),
        15 => "soon,/a,1".into(),
        20 => "1773824420,\"/a,1".into(),
        _ => format!("17738244{row:02},/{},1", ["a", "b"][row % 2]),
    });
    let receipt = read(text + "17738").receipt;
    let skipped: Vec<_> = receipt
        .skipped_lines
        .iter()
        .map(|lines| (lines.reason.as_str(), &lines.lines[..]))
        .collect();
    assert_eq!(skipped, [("too few cells", &[12, 32][..]), ("no time in column time", &[17])]);
    assert_eq!(receipt.rows, 28);
}

#[test]
fn chunks_cut_anywhere_give_the_same_table() {
    let text = lines("time,note,duration_ms", 20_000, |row| {
        format!("{},\"n{}\nm\",{}", 1_773_824_400_000 + row * row, row % 7, row % 90)
    });
    let whole = read(&text).receipt;
    assert_eq!((whole.rows, whole.skipped), (20_000, 0));
    for size in [7, 4099, 300_000] {
        let mut intake = Intake::new(&ReadOptions::default()).unwrap();
        intake.begin("file");
        text.as_bytes().chunks(size).for_each(|chunk| intake.feed(chunk).unwrap());
        assert_eq!(intake.finish().unwrap()[0].receipt, whole);
    }
}

#[test]
fn a_column_that_changes_type_late_loses_no_value() {
    let text = lines("route,level2,duration_ms", 50_000, |row| {
        format!("/a,{},1", if row < 49_990 { "7" } else { "high" })
    });
    let table = read(text).rows.unwrap();
    assert_eq!(texts(&table, "level2")[49_989..49_991], ["7", "high"]);
}

#[test]
fn the_order_of_day_and_month_is_learnt_late_or_else_asked() {
    let minutes = |days: usize| {
        lines("time,load", days * 1440, |row| {
            format!("{:02}/03/2026 {:02}:{:02},0.50000", 1 + row / 1440, row / 60 % 24, row % 60)
        })
    };
    let settled = read(minutes(14));
    assert_eq!(
        (first_time(&settled).as_str(), settled.receipt.questions.len()),
        ("2026-03-01T00:00:00Z", 0)
    );
    let open = read(minutes(3));
    assert_eq!(first_time(&open), "2026-03-01T00:00:00Z");
    let other = open.receipt.questions[0].answers.iter().find(|answer| !answer.chosen).unwrap();
    let answered = read_with(minutes(3), &other.options);
    assert_eq!(
        (first_time(&answered).as_str(), answered.receipt.questions.len()),
        ("2026-01-03T00:00:00Z", 0)
    );
}

#[test]
fn a_mark_that_could_be_either_is_asked() {
    let dataset = read("a;b\n1,250;2,500\n3,125;4,000\n");
    assert_eq!(dataset.series[0].values, [1.25, 3.125]);
    assert!(dataset.receipt.questions[0].flag.starts_with("--decimal-mark"));
}

#[test]
fn regular_samples_are_metrics_and_the_user_can_say_otherwise() {
    let text = lines("time,host,cpu,latency_ms", 60, |row| {
        format!("{},web-{},{row}.5,3", 1_773_824_400 + row / 2 * 60, row % 2)
    });
    let dataset = read(&text);
    let names: Vec<&str> = dataset.series.iter().map(|series| series.name.as_str()).collect();
    assert_eq!(names, ["web-0 cpu", "web-0 latency_ms", "web-1 cpu", "web-1 latency_ms"]);
    assert_eq!(dataset.rows.unwrap().rows, 60);
    let options = ReadOptions { kind: Some(TableKind::Requests), ..ReadOptions::default() };
    assert_eq!(read_with(&text, &options).receipt.duration.unwrap().sum_ms, 180.0);
}

#[test]
fn what_cannot_be_used_is_refused_with_its_cause() {
    assert!(refusal("").contains("empty"));
    assert!(refusal("time,duration_ms\n").contains("no records"));
    assert!(refusal((0..=255).collect::<Vec<u8>>()).contains("binary"));
    assert!(refusal("<html>\n<p>Sign in</p>\n").contains("HTML"));
    assert!(refusal("Dear all, a word.\nNo figures here, really.\n").contains("no known format"));
    assert!(
        refusal(lines("a,b", 100, |_| "1,2".into()) + &"x".repeat(17 << 20))
            .contains("longer than 16 MB")
    );
}

#[test]
fn blank_lines_in_a_single_column_are_no_rows() {
    assert_eq!(read("sep=,\nlatency_ms\n1\n\n\r\n2\n").receipt.rows, 2);
}

#[test]
fn reading_on_two_threads_gives_what_reading_in_turn_gives() {
    let text = lines("time,route,duration_ms", 120_000, |row| match row % 9001 {
        7000 => "cut".into(),
        8000 => "never,/a,1".into(),
        _ => format!("{},/r{}?q={row},{}", 1_773_824_400 + row * 7919 % 100_003, row % 7, row % 90),
    });
    let mut intake = Intake::new(&ReadOptions::default()).unwrap();
    intake.begin("file");
    intake.feed(text.as_bytes()).unwrap();
    let (in_turn, at_once) = (intake.finish().unwrap().remove(0), read(&text));
    assert_eq!((at_once.receipt.skipped, &at_once.receipt), (26, &in_turn.receipt));
    let (one, other) = (in_turn.rows.unwrap(), at_once.rows.unwrap());
    assert!(one.times.as_ref().unwrap().iter().is_sorted() && one.times == other.times);
    assert_eq!(texts(&one, "route"), texts(&other, "route"));
    assert_eq!(numbers(&one, "duration_ms"), numbers(&other, "duration_ms"));
}

#[test]
fn points_among_whole_numbers_may_set_off_thousands() {
    for (separator, cells, values, is_asked) in [
        ('\t', ["950", "1.200", "2.375"], [950.0, 1200.0, 2375.0], true),
        (',', ["950", "1.200", "2.375"], [950.0, 1.2, 2.375], true),
        ('\t', ["950", "1.125", "2.375"], [950.0, 1.125, 2.375], false),
        ('\t', ["950", "1.200", "0.375"], [950.0, 1.2, 0.375], false),
        // A timeout among seconds.
        ('\t', ["30", "1.200", "2.375"], [30.0, 1.2, 2.375], false),
        (',', ["30", "1.200", "2.375"], [30.0, 1.2, 2.375], false),
        (';', ["0", "1.200", "2.375"], [0.0, 1.2, 2.375], true),
        ('\t', ["3.000", "1.200", "2.375"], [3.0, 1.2, 2.375], false),
    ] {
        let dataset = read(lines(&format!("time{separator}wait"), 30, |row| {
            format!("{}{separator}{}", 1_773_824_400 + row, cells[row % 3])
        }));
        assert_eq!(dataset.series[0].values[..3], values);
        assert_eq!(dataset.receipt.questions.len(), usize::from(is_asked), "{cells:?}");
    }
}

#[test]
fn a_mark_that_shows_late_holds_for_the_cells_before_it() {
    // The first cell fills several blocks; then come the other two.
    for (separator, cells, values, is_asked) in [
        (';', ["14", "1,375", "0,625"], [14.0, 1.375, 0.625], false),
        (';', ["14", "1.375", "0.625"], [14.0, 1.375, 0.625], false),
        (';', ["1.001", "7", "0,5"], [1001.0, 7.0, 0.5], false),
        (';', ["1,200 ms", "7 ms", "0.5 ms"], [1200.0, 7.0, 0.5], false),
        (';', ["", "1,375", "2,500"], [f64::NAN, 1.375, 2.5], true),
        (';', ["14", "2.500", "15"], [14.0, 2500.0, 15.0], true),
        ('\t', ["14", "-1,375", "0,625"], [14.0, -1.375, 0.625], false),
        ('\t', ["14", "1,375", "2.500"], [14.0, 1375.0, 2.5], true),
        ('\t', ["1.200", "7", "12,5"], [1200.0, 7.0, 12.5], false),
        (',', ["14", "2.500", "15"], [14.0, 2.5, 15.0], false),
    ] {
        let text = lines(&format!("time{separator}wait"), 50_002, |row| {
            format!("{}{separator}{}", 1_773_824_400 + row, cells[row.saturating_sub(49_999)])
        });
        let dataset = read(text);
        let last = dataset.series[0].values.last_chunk::<3>().unwrap();
        assert_eq!(format!("{last:?}"), format!("{values:?}"));
        assert_eq!(dataset.receipt.questions.len(), usize::from(is_asked), "{cells:?}");
    }
}

#[test]
fn a_column_in_doubt_follows_one_that_shows_its_mark_late() {
    let cells = |row| if row < 50_000 { "3;4" } else { "1,375;0,5" };
    let dataset =
        read(lines("time;a;b", 50_001, |row| format!("{};{}", 1_773_824_400 + row, cells(row))));
    assert_eq!((dataset.series[0].values[50_000], dataset.receipt.questions.len()), (1.375, 0));
}

#[test]
fn monthly_dates_over_several_years_are_not_days_of_january() {
    for (mark, is_day_first, months) in [('/', true, 30), ('/', true, 5), ('.', false, 30)] {
        let dataset = read(lines("date,load", months, |row| {
            let (year, month) = (2022 + (row + 9) / 12, (row + 9) % 12 + 1);
            let (first, second) = if is_day_first { (1, month) } else { (month, 1) };
            format!("{first:02}{mark}{second:02}{mark}{year},{row}.5")
        }));
        assert_eq!(first_time(&dataset), "2022-10-01T00:00:00Z");
        assert_eq!(dataset.receipt.questions.len(), 1);
    }
}
