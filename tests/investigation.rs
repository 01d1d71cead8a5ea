//! From files to findings, through the engine that the page and the command line share.
#![cfg(not(target_arch = "wasm32"))]

use serde_json::json;
use std::io::Cursor;
use undertone::engine::{Disclosure, Engine, Export, Stage};
use undertone::finding::Kind;
use undertone::ingest::{Intake, ReadOptions};
use undertone::report::place::{Place, RowQuery};
use undertone::stories::Story;
use undertone::table::Scope;

fn engine(files: &[&str]) -> Engine {
    let mut intake = Intake::new(&ReadOptions::default()).unwrap();
    for (index, text) in files.iter().enumerate() {
        intake.read(&format!("file{index}"), Cursor::new(text), &mut |_| ()).unwrap();
    }
    Engine::new(intake.finish().unwrap())
}

fn texts(story: Story) -> Vec<String> {
    story.files().into_iter().map(|file| file.text).collect()
}

fn filtered(engine: &mut Engine, typed: &str) {
    let filter = engine.narrow(Default::default(), typed).unwrap();
    engine.select(Scope { filter, ..Scope::default() }).unwrap();
}

/// The bad deploy's metrics, as a clock that is `hours` ahead would have stamped them.
fn ahead(metrics: &str, hours: u32) -> String {
    let line = |line: &str| match line.get(11..13).and_then(|hour| hour.parse::<u32>().ok()) {
        Some(hour) => format!("{}{}{}\n", &line[..11], hour + hours, &line[13..]),
        None => format!("{line}\n"),
    };
    metrics.lines().map(line).collect()
}

#[test]
fn taking_a_filter_off_finds_the_first_answers_ready() {
    let mut engine = engine(&[&texts(Story::BadDeploy)[0]]);
    let findings = |engine: &Engine| json!(engine.analyze().findings);
    let first = findings(&engine);
    for typed in ["host!=web-3", "host=web-1"] {
        filtered(&mut engine, typed);
        assert!(engine.preview(Stage::Timeline).is_some() && findings(&engine) != first);
    }
    engine.select(Scope::default()).unwrap();
    assert!(engine.preview(Stage::Timeline).is_none() && findings(&engine) == first);
    filtered(&mut engine, "host=web-1");
    engine.select(Scope { zone: Some("+02:00".into()), ..Scope::default() }).unwrap();
    assert!(engine.analyze().findings[0].text.starts_with("Since 16:02"));
}

#[test]
fn an_answer_does_not_depend_on_the_filters_before_it() {
    let files = texts(Story::BadDeploy);
    let opened = || engine(&[&files[0], &ahead(&files[1], 1)]);
    let reader = opened();
    let answer = |engine: &mut Engine, typed: &str, zone: Option<&str>| {
        let filter = reader.narrow(Default::default(), typed).unwrap();
        engine.select(Scope { filter, zone: zone.map(String::from), shift_hours: 0 }).unwrap();
        json!([engine.page(Place::default()), engine.page(Place::Rows(RowQuery::default()))])
    };
    let mut used = opened();
    for (typed, zone) in [
        ("", None),
        ("host!=web-1", None),
        ("host!=web-1 time>12:30", None),
        ("host!=web-1 time>12:30 host=web-3", None),
        ("host!=web-1 time>12:30", None),
        ("host!=web-1", None),
        ("host!=web-1 time>12:10 time<15:30", None),
        ("host!=web-1 time<15:50", None),
        ("host!=web-1 time<15:50 status!=500", Some("+02:00")),
        ("host!=web-2", None),
        ("host!=web-2 status!=500", None),
        ("status!=500", None),
        ("host!=web-3", None),
        ("host=web-3", None),
        ("host=web-1", None),
        ("duration>1000s", None),
        ("", None),
        ("status!=500", None),
        ("", None),
    ] {
        assert!(answer(&mut used, typed, zone) == answer(&mut opened(), typed, zone), "{typed}");
    }
}

#[test]
fn a_slowdown_and_its_metric_are_one_finding_with_no_bystander() {
    let files = texts(Story::BadDeploy);
    let analysis = engine(&[&files[0], &files[1]]).analyze();
    let kinds: Vec<Kind> = analysis.findings.iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds[..3], [Kind::Slowdown, Kind::Inherent, Kind::Modes]);
    let first = &analysis.findings[0].text;
    assert!(
        first.starts_with("Since 14:02, /api/checkout on web-3")
            && first.contains("web-3 iowait % rose"),
        "{first}"
    );
    assert!(!first.contains("cpu") && !first.contains("memory"), "{first}");
    assert!(analysis.warnings.is_empty());
}

#[test]
fn clocks_that_are_hours_apart_are_noticed() {
    let files = texts(Story::BadDeploy);
    for (hours, problem) in [(1, "different clocks"), (7, "do not overlap")] {
        let mut engine = engine(&[&files[0], &ahead(&files[1], hours)]);
        let warning = engine.analyze().warnings.concat();
        assert!(
            warning.contains(problem) && warning.contains(&format!("{hours} h earlier")),
            "{warning}"
        );
        filtered(&mut engine, "host=web-3 time>13:00");
        assert_eq!(engine.analyze().warnings.concat(), warning);
        engine.select(Scope { shift_hours: -(hours as i32), ..Scope::default() }).unwrap();
        let analysis = engine.analyze();
        assert!(analysis.warnings.is_empty() && analysis.findings[0].text.contains("iowait"));
    }
}

#[test]
fn a_filter_that_keeps_only_metrics_says_so() {
    let files = texts(Story::BadDeploy);
    let mut engine = engine(&[&files[0], &files[1]]);
    filtered(&mut engine, "duration>1000s");
    assert!(engine.analyze().warnings[0].starts_with("No request passes the filters"));
}

#[test]
fn a_term_has_one_chip_and_a_time_its_seconds() {
    let mut engine = engine(&[&texts(Story::BadDeploy)[0]]);
    filtered(&mut engine, "host=web-1 host=web-1 time>14:00:30");
    let chips = engine.chips();
    assert_eq!(
        chips.iter().map(|chip| &chip.label).collect::<Vec<_>>(),
        ["host = web-1", "from 14:00:30"]
    );
    assert!(chips[0].without.filter.terms.is_empty());
}

#[test]
fn the_hour_is_that_of_the_zone_shown() {
    let mut engine =
        engine(&["time,route,duration_ms\n2026-03-02T14:10:00Z,/a,5\n2026-03-02T15:10:00Z,/b,7\n"]);
    for (zone, hour) in [("Asia/Tokyo", "23"), ("UTC", "14")] {
        engine.select(Scope { zone: Some(zone.into()), ..Scope::default() }).unwrap();
        let table = engine.table(None).unwrap();
        assert_eq!(table.column("time.hour").unwrap().text().unwrap().get(0), hour);
    }
}

#[test]
fn a_typed_amount_is_put_into_its_columns_unit() {
    let mut engine =
        engine(&["route,size (KB),power (kW),duration_ms\n/a,900,0.5,5\n/b,1500,2,7\n"]);
    for (typed, said) in [
        ("size (KB)>1MB", "size (KB) > 1,000 KB"),
        ("size (KB)<2kb", "size (KB) < 2 KB"),
        ("size (KB)<500k", "size (KB) < 500 KB"),
        ("power (kW)>800W", "power (kW) > 0.8 kW"),
        ("route!~a route!=\"\"", "route does not contain a"),
    ] {
        filtered(&mut engine, typed);
        assert_eq!(engine.chips()[0].label, said);
    }
    for (typed, cause) in [
        ("power (kW)>2MB", "not in the unit"),
        ("route=/a or route=/b", "either"),
        ("route!~/a*", "pattern"),
    ] {
        assert!(engine.narrow(Default::default(), typed).unwrap_err().0.contains(cause), "{typed}");
    }
}

#[test]
fn series_that_are_too_short_are_not_called_quiet() {
    let engine = engine(&[
        "time,cpu\n2026-03-02T14:00:00Z,5\n2026-03-02T14:01:00Z,7\n2026-03-02T14:02:00Z,6\n",
    ]);
    assert!(json!(engine.page(Place::default())).to_string().contains("Nothing could be searched"));
}

#[test]
fn typed_filters_keep_the_rows_that_they_name() {
    let mut engine = engine(&["time,route,Host,status,bytes,duration_ms
2026-03-02T23:00:00Z,/a,web-1,200,10,5
2026-03-02T23:30:00Z,/api/b,web 2,500,1000,1000
2026-03-03T00:30:00Z,/API/c,web-3,404,2000000,1500
"]);
    for (typed, routes) in [
        ("host = WEB-1", "/a"),
        ("Host=\"web 2\"", "/api/b"),
        ("status=200, 404", "/a /API/c"),
        ("status>=400 and route!=/api/b", "/API/c"),
        ("status=5xx latency>0", "/api/b"),
        ("route~api", "/api/b /API/c"),
        ("route!~api", "/a"),
        ("duration_ms>1s", "/API/c"),
        ("duration_ms<=1 s bytes>10", "/api/b"),
        ("bytes>1MB", "/API/c"),
        ("time>0:10", "/API/c"),
        ("time<2026-03-02 23:30", "/a"),
        ("time<=23:30", "/a /api/b"),
        ("time>23:15 time>22:00 time<2026-03-03 0:15 time<2026-03-04", "/api/b"),
        ("status=4xx,5xx", "/api/b /API/c"),
        ("bytes=10,1000", "/a /api/b"),
        ("bytes=2,000,000", "/API/c"),
        ("bytes>1mb", "/API/c"),
        ("bytes<1g bytes≥1k", "/api/b /API/c"),
        ("duration<1M && duration>1 Second", "/API/c"),
        ("host=\"web 2\",'web-3', status ≠ 404", "/api/b"),
        ("route!~pi/b,/c", "/a"),
        ("route~api,status=404", "/API/c"),
        ("time<=2026-03-02", "/a /api/b"),
    ] {
        filtered(&mut engine, typed);
        let window = engine.rows(&RowQuery::default(), 0, 9).unwrap();
        let column = window.headings.iter().position(|heading| heading == "route").unwrap();
        assert_eq!(
            window.rows.iter().map(|row| &*row[column].text).collect::<Vec<_>>().join(" "),
            routes,
            "{typed}"
        );
    }
    for (typed, cause) in [
        ("hots=web-1", "no column named hots"),
        ("host=web-9", "No row has"),
        ("bytes>many", "not a number"),
        ("web-1", "not a filter"),
        ("bytes~12", "holds numbers"),
        ("duration>1MB", "not a duration"),
    ] {
        assert!(engine.narrow(Default::default(), typed).unwrap_err().0.contains(cause), "{typed}");
    }
}

#[test]
fn a_connections_lifetime_is_in_no_chart_and_no_list_of_slow_rows() {
    let row = |at: u32| {
        let (route, ms) = if at.is_multiple_of(5) { ("/slow", 900) } else { ("/quick", 20) };
        let (status, ms) = if at.is_multiple_of(3) { (101, 3_600_000) } else { (200, ms + at % 7) };
        format!("2026-03-02T10:{:02}:{:02}Z,{route},{status},{ms}\n", at / 60, at % 60)
    };
    let engine = engine(&[&format!(
        "time,route,status,duration_ms\n{}",
        (0..3000).map(row).collect::<String>()
    )]);
    let grid = engine.grid(None).unwrap();
    let p95 = &grid.series[grid.position("p95 latency").unwrap()].values;
    assert!(p95.iter().all(|&ms| ms < 1000.0));
    for view in ["subsets", "modes"] {
        let page = json!(engine.page(serde_json::from_value(json!({ "view": view })).unwrap()))
            .to_string();
        assert!(page.contains(r#""count":400"#) && !page.contains("3600000"), "{view}");
    }
}

#[test]
fn exports_reveal_no_more_than_was_asked() {
    let row = |at: u32| {
        let (user, slower) =
            if at.is_multiple_of(7) { ("carol".into(), 9) } else { (format!("u{}", at % 20), 1) };
        format!(
            "/find?token=secret{},{user},192.0.2.{},{}\n",
            at % 3,
            at % 11,
            slower * (40 + at * 13 % 29)
        )
    };
    let mut engine = engine(&[&format!(
        "url,user,client_ip,duration_ms\n{}",
        (0..3000).map(row).collect::<String>()
    )]);
    filtered(&mut engine, "user!=u13 client_ip!=192.0.2.3");
    for form in [Export::Report, Export::Markdown, Export::Json] {
        let plain =
            engine.export(&form(Disclosure { with_rows: true, ..Disclosure::default() })).unwrap();
        assert!(plain.contains("carol") && !plain.contains("secret"));
        let hidden = engine
            .export(&form(Disclosure { aliases: true, with_rows: true, ..Disclosure::default() }))
            .unwrap();
        assert!(
            hidden.contains("user-")
                && !["carol", "u13", "192.0.2", "secret"].iter().any(|text| hidden.contains(text))
        );
    }
}

#[test]
fn aliases_change_no_finding() {
    let row = |at: u32| {
        format!(
            "/a,192.0.2.{},{}\n",
            at % 3,
            (100 + at * 13 % 29) * if at % 3 == 1 { 16 } else { 10 }
        )
    };
    let engine = engine(&[&format!(
        "route,client_ip,duration_ms\n{}",
        (0..3000).map(row).collect::<String>()
    )]);
    let aliased = engine.disclosed(Disclosure { aliases: true, ..Disclosure::default() }).unwrap();
    let kinds = |engine: &Engine| {
        engine.analyze().findings.iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&aliased), kinds(&engine));
}

#[test]
fn a_log_too_short_for_its_metrics_is_said_to_be() {
    let files = texts(Story::BadDeploy);
    let minute: String =
        files[0].split_inclusive('\n').filter(|line| line.contains(":13:05:")).collect();
    assert!(engine(&[&minute, &files[1]]).analyze().warnings.concat().contains("too few to tell"));
}

#[test]
fn every_view_answers_for_any_data() {
    let files = [
        "duration_ms\n5\n",
        "time,a\n2026-03-02T10:00:00Z,1\n",
        "a,b\n1,0\n1,0\n1,0\n",
        "time,route,status\n2026-03-02T10:00:00Z,/a,500\n2026-03-02T10:00:00Z,/a,500\n",
        "time,route,duration_ms\n2026-03-02T10:00:00Z,/a,0\n1970-01-02T00:00:00Z,/b,\n",
        "time,a,b\n2026-03-02T10:00:00Z,-1e300,\n2026-03-02T10:00:01Z,1e300,3\n",
    ];
    let brush = |across| json!({ "view": "findings", "brush": { "across": across, "values": [0, 1], "measure": "duration_ms" } });
    let views =
        ["findings", "subsets", "modes", "correlation", "forecast", "compare", "rows", "files"];
    let settings = |view| {
        [
            json!({ "view": view }),
            json!({ "view": view, "method": "paper", "at": [9, -1], "item": 99, "steps": 0, "window": 1, "search": "zz" }),
        ]
    };
    let places: Vec<_> = views
        .into_iter()
        .flat_map(settings)
        .chain([brush([0.0, 1e15]), brush([-5.0, -4.0])])
        .collect();
    for chosen in files.iter().map(std::slice::from_ref).chain([&files[..]]) {
        let engine = engine(chosen);
        for place in &places {
            let page = engine.page(serde_json::from_value(place.clone()).unwrap());
            let shown = undertone::report::html::report("", &page.blocks);
            assert!(!page.blocks.is_empty() && !shown.contains("NaN"), "{chosen:?} {place}");
        }
        assert!(engine.export(&Export::Report(Disclosure::default())).unwrap().contains("</html>"));
    }
}
