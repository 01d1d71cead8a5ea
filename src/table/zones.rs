//! Time zones by the names that people and programs give them.

use jiff::tz::{Offset, TimeZone};
use std::sync::LazyLock;

/// Minutes ahead of UTC, each with the abbreviations that have that one meaning in logs.
const ZONES: [(i32, &str); 23] = [
    (-600, "hst"),
    (-540, "akst"),
    (-480, "pst akdt"),
    (-420, "mst pdt"),
    (-360, "mdt"),
    (-300, "est cdt"),
    (-240, "edt"),
    (-180, "brt art adt"),
    (0, "z utc gmt ut wet"),
    (60, "west cet bst wat"),
    (120, "cest eet sast cat"),
    (180, "eest msk eat trt idt"),
    (300, "pkt"),
    (345, "npt"),
    (420, "wib ict"),
    (480, "sgt hkt awst wita pht myt"),
    (540, "jst kst wit"),
    (570, "acst"),
    (600, "aest"),
    (630, "acdt"),
    (660, "aedt"),
    (720, "nzst"),
    (780, "nzdt"),
];

/// An abbreviation that several zones share.
#[derive(Debug, PartialEq)]
pub struct DoubtfulZone {
    pub name: &'static str,
    /// The likeliest first.
    pub places: &'static [&'static str],
    /// Seconds ahead of UTC in the first.
    pub offset: i32,
}

pub static DOUBTFUL_ZONES: [DoubtfulZone; 2] = [
    DoubtfulZone { name: "CST", places: &["America/Chicago", "Asia/Shanghai"], offset: -6 * 3600 },
    DoubtfulZone {
        name: "IST",
        places: &["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"],
        offset: 19_800,
    },
];

/// Seconds ahead of UTC, for a name such as `CEST`.
pub fn abbreviation_offset(name: &str) -> Option<i32> {
    /// In one word, so that each of a file's lines can afford the search.
    fn packed(name: &str) -> Option<u32> {
        let bytes = name.bytes().map(|byte| u32::from(byte.to_ascii_lowercase()));
        (name.len() <= 4).then(|| bytes.fold(0, |word, byte| word << 8 | byte))
    }
    static KNOWN: LazyLock<Vec<(Option<u32>, i32)>> = LazyLock::new(|| {
        let each = |&(minutes, names): &(i32, &'static str)| {
            names.split(' ').map(move |name| (packed(name), minutes))
        };
        ZONES.iter().flat_map(each).collect()
    });
    let wanted = Some(packed(name)?);
    KNOWN.iter().find(|(known, _)| *known == wanted).map(|(_, minutes)| minutes * 60)
}

/// A zone by its name (`Europe/Berlin`), its abbreviation (`CEST`) or its offset (`+02:00`, `UTC+2`).
pub fn zone_named(name: &str) -> Option<TimeZone> {
    let name = name.trim();
    let offset = || {
        let signed = name.trim_start_matches(['U', 'T', 'C', 'G', 'M']).trim_start();
        let (sign, figures) = signed.split_at_checked(1).filter(|(sign, _)| "+-".contains(sign))?;
        let (hours, minutes) =
            figures.split_once(':').or(figures.split_at_checked(2)).unwrap_or((figures, ""));
        let minutes: u8 = if minutes.is_empty() { 0 } else { minutes.parse().ok()? };
        let whole = i32::from(hours.parse::<u8>().ok()?) * 60 + i32::from(minutes);
        (minutes < 60 && whole <= 18 * 60).then_some(whole * if sign == "-" { -60 } else { 60 })
    };
    TimeZone::get(name).ok().or_else(|| {
        let seconds = abbreviation_offset(name).or_else(offset)?;
        Some(TimeZone::fixed(Offset::from_seconds(seconds).ok()?))
    })
}
