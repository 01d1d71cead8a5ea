use crate::{first_time, lines, read, read_all, refusal};
use std::io::{Cursor, Write};
use undertone::ingest::{Intake, ReadOptions, is_packed};

fn log(rows: usize) -> Vec<u8> {
    lines("route,duration_ms", rows, |row| format!("/r{},{}", row % 3, row * 7919 % 1000))
        .into_bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn every_packing_gives_the_plain_files_rows() {
    let plain = log(500);
    let (start, end) = plain.split_at(1001);
    let in_tar = tar(&[("a.csv.gz", &gzip(&plain))]);
    for packed in [
        [gzip(start), gzip(end)].concat(),
        [zstd(start), zstd(end)].concat(),
        gzip(&in_tar),
        gzip(&zip(&[("a.csv", &plain)])),
        zip(&[("a.tar", &in_tar)]),
    ] {
        assert!(is_packed(&packed) && !is_packed(&plain));
        assert_eq!(read(packed).receipt.duration, read(&plain).receipt.duration);
    }
}

#[test]
fn damage_costs_only_the_part_that_has_it() {
    let receipt =
        read(zip(&[("README", b"Our logs."), ("a.csv", &log(10)), ("b.csv", &log(20))])).receipt;
    assert_eq!(receipt.rows, 30);
    assert!(receipt.notes.iter().any(|note| note.starts_with("Left out file/README")));
    let packed = gzip(&log(200_000));
    let receipt = read(&packed[..packed.len() / 2]).receipt;
    assert!(
        receipt.rows > 50_000 && receipt.notes.iter().any(|note| note.contains("cut off")),
        "{receipt:?}"
    );
    assert!(refusal((0..7).fold(log(5), |bytes, _| gzip(&bytes))).contains("packed more than"));
}

#[test]
fn a_refused_file_leaves_no_rows_behind() {
    let mut intake = Intake::new(&ReadOptions::default()).unwrap();
    intake.read_stream("good", &log(10)[..], &mut |_| {}).unwrap();
    let bad = [log(300), b"no\n".repeat(400)].concat();
    assert!(
        intake
            .read_stream("bad", &bad[..], &mut |_| {})
            .unwrap_err()
            .to_string()
            .contains("too few cells")
    );
    assert_eq!(intake.finish().unwrap()[0].receipt.duration, read(log(10)).receipt.duration);
}

/// Style 1 is a time, 2 a percentage, and 3 a number with a percent sign after it.
fn workbook(sheet: &str) -> Vec<u8> {
    workbook_with("", sheet, "<worksheet><sheetData/></worksheet>")
}

fn workbook_with(settings: &str, sheet: &str, second: &str) -> Vec<u8> {
    let sheets = r#"<sheet name="One" sheetId="1" r:id="sheet1"/><sheet name="Two" sheetId="2" r:id="sheet2"/>"#;
    let link = |id: &str, kind: &str, target: &str| {
        format!(
            r#"<Relationship Id="{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let listed = |links: String| format!("<Relationships>{links}</Relationships>");
    let parts =
        ["sheet1", "sheet2"].map(|id| link(id, "worksheet", &format!("worksheets/{id}.xml")));
    zip(&[
        ("_rels/.rels", listed(link("r1", "officeDocument", "xl/workbook.xml")).as_bytes()),
        ("xl/workbook.xml", format!("<workbook>{settings}<sheets>{sheets}</sheets></workbook>").as_bytes()),
        ("xl/_rels/workbook.xml.rels", listed(parts.concat()).as_bytes()),
        ("xl/worksheets/sheet2.xml", second.as_bytes()),
        (
            "xl/styles.xml",
            br#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0\%"/></numFmts>
                <cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="10"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
        ),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ])
}

#[test]
fn a_workbook_is_read_below_its_title() {
    let word = |place: &str, text: &str| {
        format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#)
    };
    let sample = |row: u32, days: f64| {
        format!(
            r#"<row r="{row}"><c r="B{row}" s="1"><v>{days}</v></c><c r="C{row}"><v>{row}.125</v></c></row>"#
        )
    };
    let sheet = format!(
        r#"<worksheet><sheetData><row r="1">{}</row><row r="3">{}{}</row>{}{}</sheetData></worksheet>"#,
        word("B1", "Load, by hour"),
        word("B3", "When"),
        word("C3", "Load"),
        sample(4, 46099.375),
        sample(5, 46099.5)
    );
    let dataset = read(workbook(&sheet));
    assert_eq!(first_time(&dataset), "2026-03-18T09:00:00Z");
    assert_eq!(
        (dataset.series[0].name.as_str(), &dataset.series[0].values[..]),
        ("Load", &[4.125, 5.125][..])
    );
}

#[test]
fn a_zip_archive_that_breaks_off_gives_the_rows_before_the_break() {
    let packed = zip(&[("a.csv", &log(10)), ("b.csv", &log(200_000))]);
    let receipt = read(&packed[..packed.len() / 2]).receipt;
    assert!((50_000..150_000).contains(&receipt.rows) && receipt.files.len() == 2, "{receipt:?}");
    assert!(receipt.notes.iter().any(|note| note.contains("cut off")));
    assert!(refusal(&packed[..20]).contains("cut off"));
}

#[test]
fn a_workbooks_percentages_are_read_as_they_are_shown() {
    let row =
        r#"<row><c s="2"><v>0.417</v></c><c s="3"><v>41.7</v></c><c s="2"><v>1</v></c></row>"#;
    let sheet = format!("<worksheet><sheetData>{}</sheetData></worksheet>", row.repeat(3));
    let series = read(workbook(&sheet)).series;
    assert!(series.iter().all(|series| series.unit == undertone::table::Unit::Percent));
    assert!(series.iter().map(|series| series.values[0]).eq([41.7, 41.7, 100.0]));
}

#[test]
fn a_zip_member_that_cannot_be_unpacked_says_why() {
    // The flags and the method lie at these places in a member's header, and two later in the index.
    for (place, value, cause) in [(6, 1, "password"), (8, 12, "bzip2"), (8, 9, "Deflate64")] {
        let mut packed = zip(&[("a.csv", &log(10))]);
        let index = packed.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
        (packed[place], packed[index + place + 2]) = (value, value);
        let message = refusal(packed);
        assert!(message.contains(cause) && message.ends_with("unpack it first"), "{message}");
        assert!(message.contains("file/a.csv"), "{message}");
    }
}

/// A sheet of times, in the first of each row's styles, and shares, in the second.
fn shares(heading: &str, styles: &[[u8; 2]]) -> String {
    let word = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let mut rows = format!("<row>{}{}</row>", word("time"), word(heading));
    for (day, [time, share]) in (44_637..).zip(styles) {
        rows +=
            &format!(r#"<row><c s="{time}"><v>{day}</v></c><c s="{share}"><v>0.4</v></c></row>"#);
    }
    format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
}

#[test]
fn day_numbers_count_from_the_workbooks_own_start() {
    for style in [0, 1] {
        let sheet = shares("load", &[[style, 0]; 5]);
        let dataset = read(workbook_with(r#"<workbookPr date1904="1"/>"#, &sheet, &sheet));
        assert_eq!(first_time(&dataset), "2026-03-18T00:00:00Z");
        assert_eq!(first_time(&read(workbook(&sheet))), "2022-03-17T00:00:00Z");
    }
}

#[test]
fn a_sheet_of_remarks_is_no_table() {
    let book = workbook_with("", &shares("revision", &[[1, 0]]), &shares("load", &[[1, 0]; 9]));
    let datasets = read_all(&[("book", &book)], &ReadOptions::default()).unwrap();
    assert_eq!((datasets.len(), datasets[0].receipt.rows), (1, 9));
    assert!(datasets[0].receipt.notes.iter().any(|note| note.starts_with("Left out book/One")));
}

#[test]
fn a_column_that_is_partly_formatted_as_percent_is_pointed_out() {
    let is_noted = |styles: &[[u8; 2]]| {
        let notes = read(workbook(&shares("cpu", styles))).receipt.notes;
        notes.iter().any(|note| note.contains("cpu is only partly") && note.contains("row 4"))
    };
    assert!(is_noted(&[[1, 2], [1, 2], [1, 0]]) && !is_noted(&[[1, 2]; 3]));
}
