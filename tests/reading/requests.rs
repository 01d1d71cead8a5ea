use crate::{first_time, lines, numbers, read, read_all, read_with, texts};
use undertone::ingest::{DurationUnit, ReadOptions};
use undertone::table::{Condition, Meaning, Role, Unit};

#[test]
fn dimensions_are_derived_and_hold_no_ids_or_secrets() {
    let table = read(
        "time,url,status,client_ip,user_agent,query,cookie,duration_ms
2026-03-18T23:00:00Z,https://a.example/user/17/photo.png?key=secret,200,10.1.2.3,Mozilla/5.0 Chrome/120 Safari/537,\"select * from t where id in (1, 2) and n = 'x'\",s=secret,5
2026-03-19T01:00:00Z,https://b.example/user/3f2a9c1e-77aa-4b1c-9d3e-0123456789ab,503,10.1.2.9,Mozilla/5.0 (compatible; Googlebot/2.1),select * from t where id in (3) and n = 'it''s',s=secret,9
2026-03-18T23:30:00Z,https://a.example/@@view/v2,404,10.9.9.9,curl/8.1,update t2 set a = -1.5,s=secret,7
",
    ).rows.unwrap();
    assert_eq!(numbers(&table, "duration_ms"), [5.0, 7.0, 9.0]);
    assert_eq!(texts(&table, "url.route"), ["/user/{id}/photo.png", "/@@view/v2", "/user/{id}"]);
    assert_eq!(texts(&table, "url.host"), ["a.example", "a.example", "b.example"]);
    assert_eq!(texts(&table, "client_ip.subnet"), ["10.1.2.0/24", "10.9.9.0/24", "10.1.2.0/24"]);
    assert_eq!(texts(&table, "user_agent.family"), ["Chrome", "curl", "Googlebot"]);
    let select = "select * from t where id in (?) and n = ?";
    assert_eq!(texts(&table, "query.shape"), [select, "update t2 set a = ?", select]);
    assert_eq!(texts(&table, "time.weekday"), ["Wednesday", "Wednesday", "Thursday"]);
    assert_eq!(table.failure, Some(Condition::is("status", "503")));
    assert_eq!(table.column("url.route").unwrap().meaning, Meaning::Kind);
    assert_eq!(["url", "query"].map(|name| table.column(name).unwrap().role), [Role::Ignored; 2]);
    assert!(!format!("{table:?}").contains("secret"));
}

#[test]
fn a_unit_that_the_file_does_not_tell_is_asked() {
    let text = "route,db_time,duration\n/a,0.01,0.057\n/b,0.02,0.25\n";
    let dataset = read(text);
    let table = dataset.rows.unwrap();
    assert_eq!(numbers(&table, "duration"), [57.0, 250.0]);
    assert_eq!(table.duration_column().unwrap().unit, Unit::GuessedMillis);
    assert_eq!(table.column("db_time").unwrap().meaning, Meaning::Timer);
    let answered = read_with(text, &dataset.receipt.questions[0].answers[1].options);
    assert_eq!(numbers(&answered.rows.unwrap(), "duration"), [0.057, 0.25]);
    assert_eq!(answered.receipt.questions, []);
}

#[test]
fn the_ends_of_spans_show_the_unit() {
    let text = lines(
        "TraceID,SpanID,OperationName,StartTimeUnixNano,EndTimeUnixNano,Duration",
        9,
        |row| format!("t{row},s{row},get,177382440{row}000000000,177382440{row}020000000,20000"),
    );
    let duration = read(text).receipt.duration.unwrap();
    assert_eq!(
        (duration.unit, duration.guessed, duration.sum_ms),
        (DurationUnit::Us, false, 180.0)
    );
}

#[test]
fn load_tests_have_their_own_totals_and_failures() {
    let jmeter = read(
        "timeStamp,elapsed,label,responseCode,success,Latency\n1773824400000,30,home,200,true,10\n1773824400100,50,cart,200,false,20\n",
    );
    assert_eq!(jmeter.receipt.duration.unwrap().sum_ms, 80.0);
    assert_eq!(jmeter.rows.unwrap().failure, Some(Condition::is("success", "false")));
    let k6 = read("metric_name,timestamp,metric_value,url\nhttp_reqs,1773824400,1,/a\nhttp_req_duration,1773824400,12.5,/a\nvus,1773824400,9,\n").receipt;
    assert_eq!((k6.rows, k6.duration.unwrap().sum_ms), (1, 12.5));
}

#[test]
fn unique_ids_are_given_up_and_unique_urls_folded() {
    let dataset =
        read(lines("path,ticket,duration_ms", 130_000, |row| format!("/item/{row},t{row},1")));
    let table = dataset.rows.unwrap();
    assert!(table.column("ticket").is_none());
    assert_eq!(table.column("path").unwrap().text().unwrap().dictionary.size(), 2);
    assert_eq!(texts(&table, "path")[0], "/item/{id}");
}

#[test]
fn files_join_in_time_order_each_in_its_zone() {
    let log = |clock: &str| {
        format!("time,route,duration_ms\n2026-03-18 {clock}:00,/a,1\n2026-03-18 {clock}:01,/b,2\n")
    };
    let (late, early, east) = (log("10:00"), log("09:00"), log("17:00"));
    let files = [
        ("logs/a/web.csv", late.as_bytes()),
        ("logs/a/web.csv.1", early.as_bytes()),
        ("logs/b/web.csv", east.as_bytes()),
    ];
    let options = ReadOptions { file_timezone: vec!["b=+09:00".into()], ..ReadOptions::default() };
    let dataset = read_all(&files, &options).unwrap().remove(0);
    assert_eq!(first_time(&dataset), "2026-03-18T08:00:00Z");
    assert_eq!(
        texts(&dataset.rows.unwrap(), "file")[1..4],
        ["b/web.csv", "a/web.csv", "a/web.csv"]
    );
}

#[test]
fn columns_can_be_overridden_and_a_wrong_name_is_an_error() {
    let text = "route,size,port,wall\n/a,1,80,1500\n/b,2,443,2500\n";
    let mut options = ReadOptions {
        duration_column: Some("wall".into()),
        unit: vec!["wall=us".into()],
        as_dimension: vec!["size".into()],
        as_measure: vec!["port".into()],
        ignore: vec!["route".into()],
        ..ReadOptions::default()
    };
    let table = read_with(text, &options).rows.unwrap();
    assert_eq!(
        (texts(&table, "size"), numbers(&table, "port"), numbers(&table, "wall")),
        (vec!["1", "2"], vec![80.0, 443.0], vec![1.5, 2.5])
    );
    assert!(table.column("route").is_none());
    options.ignore = vec!["rout".into()];
    assert!(
        read_all(&[("file", text.as_bytes())], &options)
            .unwrap_err()
            .to_string()
            .contains("no column is named \"rout\"")
    );
}

#[test]
fn the_root_is_a_first_segment_of_its_own() {
    let table = read("url,duration_ms\n/,1\n/a/x,2\n/a/y,3\n").rows.unwrap();
    assert_eq!(texts(&table, "url.segment1"), ["/", "a", "a"]);
}

#[test]
fn a_unit_that_no_request_could_have_is_not_offered() {
    let questions = read("route,duration\n/a,0.004\n/b,0.005\n").receipt.questions;
    let units = questions[0].answers.iter().filter_map(|answer| answer.label.split(' ').next());
    assert!(units.eq(["seconds", "milliseconds"]));
}

#[test]
fn the_time_from_start_to_end_keeps_its_microseconds() {
    let text = lines("start,end,route", 20, |row| {
        let second = format!("2026-03-18T09:00:{:02}", row * row % 59);
        format!("{second}.000900Z,{second}.001300Z,/r{}", row % 3)
    });
    assert_eq!(numbers(&read(text).rows.unwrap(), "time to end"), [0.4; 20]);
}

#[test]
fn a_list_of_records_may_follow_what_curl_prints() {
    for before in
        ["  % Total  % Received\n  Dload\n\r100  0 --:--:--", "HTTP/2 200\r\nage: 0\r\n\r\n"]
    {
        let records = r#"[{"url":"/a","duration_ms":4},{"url":"/b","duration_ms":5}]"#;
        let receipt = read(format!("{before}{records}\n")).receipt;
        assert_eq!((receipt.rows, receipt.duration.unwrap().sum_ms), (2, 9.0));
    }
}

#[test]
fn a_unit_given_to_the_duration_leaves_it_the_duration() {
    let text = "route,duration_ms,queue\n/a,1000,1\n/b,3000,2\n";
    for (unit, sum_ms) in [("us", 4.0), ("ms", 4000.0), ("S", 4e6)] {
        let unit = vec![format!("duration_ms={unit}")];
        let dataset = read_with(text, &ReadOptions { unit, ..ReadOptions::default() });
        let duration = dataset.receipt.duration.unwrap();
        assert_eq!((&*duration.column, duration.sum_ms), ("duration_ms", sum_ms));
    }
}

#[test]
fn a_bound_can_stand_before_its_unit() {
    let dataset = read(lines("route,duration", 40, |row| {
        format!("/a,{}", if row == 7 { "1+ s" } else { "10 ms" })
    }));
    assert_eq!(dataset.receipt.duration.unwrap().sum_ms, 1390.0);
}
