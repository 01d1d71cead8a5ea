use crate::{lines, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use undertone::ingest::DecimalMark::{Comma, Point};
use undertone::ingest::cells::{CellUnit, TimeReader, quantity};
use undertone::table::zone_named;

fn times(mut reader: TimeReader, cells: &[&str]) -> Vec<String> {
    cells
        .iter()
        .map(|cell| reader.read(cell.as_bytes()).map_or("none".into(), |time| time.to_string()))
        .collect()
}

#[test]
fn one_instant_in_many_spellings() {
    for cell in [
        "2026-03-18T14:05:09Z",
        "2026-03-18 15:05:09+01:00",
        "2026/03/18 14:05:09",
        "18.03.2026 14:05:09",
        "3/18/26 2:05:09 PM",
        "18/Mar/2026:09:05:09 -0500",
        "Wed Mar 18 14:05:09 2026",
        "March 18th, 2026 at 2:05:09 pm",
        "18-MAR-2026 14:05:09",
        "18. März 2026 15:05:09 CET",
        "20260318T140509Z",
        "20260318140509",
        "260318 14:05:09",
        "2026-03-18 14:05:09 +0000 UTC m=+0.3",
        "1773842709",
        "1773842709000",
        "1773842709000000000",
    ] {
        assert_eq!(times(TimeReader::default(), &[cell]), ["2026-03-18T14:05:09Z"], "{cell}");
    }
    assert_eq!(
        times(TimeReader::default(), &["2026-02-30", "25:00", "10.0.0.1", "12", "GET"]),
        ["none"; 5]
    );
}

#[test]
fn times_roll_over_midnight_the_new_year_and_the_end_of_summer_time() {
    let from_march = TimeReader::new(zone_named("UTC").unwrap(), None, "2026-03-18".parse().ok());
    assert_eq!(times(from_march.clone(), &["23:59:59", "00:00:01"])[1], "2026-03-19T00:00:01Z");
    assert_eq!(
        times(from_march, &["Dec 31 23:59:59", "Jan  1 00:00:01"])[1],
        "2027-01-01T00:00:01Z"
    );
    let berlin = TimeReader::new(zone_named("Europe/Berlin").unwrap(), None, None);
    let night = times(
        berlin,
        &["2026-10-25 02:10", "2026-10-25 02:50", "2026-10-25 02:10", "2026-10-25 02:50"],
    );
    let clocks: Vec<&str> = night.iter().map(|time| &time[11..16]).collect();
    assert_eq!(clocks, ["00:10", "00:50", "01:10", "01:50"]);
}

#[test]
fn a_time_of_the_same_day_as_the_last_is_read_as_it_is_alone() {
    let clocks =
        ["11:59:59", "12:00:00.5", "01:30:00", "24:00:00", "09:61:00", "9:05:00", "10:05:00"];
    for (before, after) in
        [("2026-03-18T", "Z"), ("03/18/2026 ", " PM"), ("18/Mar/2026:", " +0100")]
    {
        let cells = clocks.map(|clock| format!("{before}{clock}{after}"));
        let cells = cells.each_ref().map(String::as_str);
        let alone = cells.map(|cell| times(TimeReader::default(), &[cell])).concat();
        assert_eq!(times(TimeReader::default(), &cells), alone);
    }
}

#[test]
fn zones_are_named_in_every_usual_way() {
    let offset =
        |name| Some(zone_named(name)?.to_offset(jiff::Timestamp::UNIX_EPOCH).seconds() / 60);
    let names = ["Asia/Tokyo", "CEST", "+05:30", "-0800", "UTC+2", "GMT-03:00", "+25", "Mars", ""];
    let minutes = [540, 120, 330, -480, 120, -180].map(Some).into_iter().chain([None; 3]);
    assert!(names.into_iter().map(offset).eq(minutes));
}

#[test]
fn numbers_with_marks_signs_and_units() {
    for (cell, mark, value, unit) in [
        ("1,234", Point, 1234.0, CellUnit::None),
        ("1,234", Comma, 1.234, CellUnit::None),
        ("1.234,5", Point, 1234.5, CellUnit::None),
        ("1 234 567", Point, 1_234_567.0, CellUnit::None),
        ("($12.50)", Point, -12.5, CellUnit::None),
        ("1.5 KiB", Point, 1536.0, CellUnit::Named("B")),
        ("1.71K req/s", Point, 1710.0, CellUnit::Named("req/s")),
        ("250µs", Point, 0.25, CellUnit::Millis),
        ("1m30.5s", Point, 90_500.0, CellUnit::Millis),
        ("PT0.2S", Point, 200.0, CellUnit::Millis),
        ("P1DT2M", Point, 86_520_000.0, CellUnit::Millis),
        ("0:00:01.5", Point, 1500.0, CellUnit::Millis),
    ] {
        let found = quantity(cell.as_bytes(), mark).unwrap();
        assert_eq!((found.value, found.unit), (value, unit), "{cell}");
    }
    for cell in [
        "192.168.100.200",
        "1.2.3",
        "1e999",
        "web-1",
        "2026-03-18",
        "PT",
        "PUT",
        "PT1X",
        "00000000:00:04.0",
    ] {
        assert_eq!(quantity(cell.as_bytes(), Point), None, "{cell}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn decimals_are_read_as_the_standard_library_reads_them(cells in prop::collection::vec("-?[1-9][0-9]{0,8}(\\.[0-9]{0,8})?|0?\\.[0-9]{1,8}", 50)) {
        let dataset = read(lines("a,b", cells.len(), |row| format!("{},0.5", cells[row])));
        let wanted: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
        prop_assert_eq!(&dataset.series[0].values, &wanted);
    }
}

#[test]
fn a_zone_is_honoured_wherever_it_is_written() {
    for (heading, time, asks) in [
        ("time", "2026-07-17 12:50:00 BST", false),
        ("time", "2026-07-17 18:50:00 WIB", false),
        ("time", "2026-07-17 17:20:00 IST", true),
        ("time", "2026-07-17 17:20:00 UTC+5:30", false),
        ("time", "2026-07-17 13:50:00 Europe/Berlin", false),
        ("Time (UTC+09:00)", "2026-07-17 20:50:00", false),
        ("time", "2026-07-17 11:50-11:51", false),
        ("time", "639198858000000000", false),
    ] {
        let dataset =
            crate::read(format!("{heading},route,duration_ms\n{time},/a,1\n{time},/b,2\n"));
        assert_eq!(
            (&*crate::first_time(&dataset), !dataset.receipt.questions.is_empty()),
            ("2026-07-17T11:50:00Z", asks),
            "{time}"
        );
    }
}

#[test]
fn amounts_of_pandas_docker_and_kubectl_are_numbers() {
    let row =
        |minute| format!("2026-03-17 10:0{minute}:00,0 days 00:00:01.5,2MiB / 7.6GiB,1127m\n");
    let series =
        crate::read(format!("time,cpu time,memory,cpu\n{}", (0..5).map(row).collect::<String>()))
            .series;
    assert_eq!(
        series.iter().map(|series| series.values[0]).collect::<Vec<_>>(),
        [1500.0, 2_097_152.0, 1127.0]
    );
}
