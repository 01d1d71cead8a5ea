//! Units as files spell them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum DurationUnit {
    Ns,
    Us,
    Ms,
    S,
    Min,
    H,
}

impl DurationUnit {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "ns" | "nsec" | "nsecs" | "nano" | "nanos" | "nanosec" | "nanoseconds" => Self::Ns,
            "us" | "µs" | "μs" | "usec" | "usecs" | "micro" | "micros" | "microsec"
            | "microsecs" | "microseconds" => Self::Us,
            "ms" | "msec" | "msecs" | "milli" | "millis" | "millisec" | "millisecs"
            | "millisecond" | "milliseconds" | "millisekunden" | "milisegundos" | "мс" | "毫秒"
            | "ミリ秒" => Self::Ms,
            "s" | "sec" | "secs" | "second" | "seconds" | "sek" | "sekunden" | "seg"
            | "segundos" | "secondes" | "сек" | "秒" => Self::S,
            "min" | "mins" | "minute" | "minutes" => Self::Min,
            "h" | "hr" | "hour" | "hours" => Self::H,
            _ => return None,
        })
    }

    /// Milliseconds in one of this unit.
    pub fn millis(self) -> f64 {
        [1e-6, 1e-3, 1.0, 1e3, 6e4, 36e5][self as usize]
    }

    /// `amount` of this unit in milliseconds. Rounded to a picosecond, so that 0.057 s is 57 ms.
    #[inline]
    pub fn to_millis(self, amount: f64) -> f64 {
        match self {
            Self::Ns => amount / 1e6,
            Self::Us => amount / 1e3,
            Self::Ms => amount,
            _ => (amount * self.millis() * 1e9).round_ties_even() / 1e9,
        }
    }

    pub fn symbol(self) -> &'static str {
        ["ns", "us", "ms", "s", "min", "h"][self as usize]
    }

    pub fn in_words(self) -> &'static str {
        ["nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours"]
            [self as usize]
    }
}

/// The unit of a cell, once its prefix has gone into the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellUnit<'a> {
    None,
    Millis,
    Named(&'a str),
}

/// Units whose first letter could be taken for a prefix are safe, because only these take one.
const PREFIXED: [&str; 20] = [
    "B", "B/s", "b", "b/s", "Bps", "bps", "bit", "bit/s", "W", "Wh", "V", "A", "VA", "J", "Hz",
    "p/s", "pps", "H/s", "Ω", "ops",
];

const PREFIXES: [(&str, f64); 14] = [
    ("Ki", 1024.0),
    ("Mi", 1_048_576.0),
    ("Gi", 1_073_741_824.0),
    ("Ti", 1_099_511_627_776.0),
    ("Mil", 1e6),
    ("Bil", 1e9),
    ("k", 1e3),
    ("K", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("m", 1e-3),
    ("µ", 1e-6),
    ("μ", 1e-6),
];

/// A unit that is written out, as CloudWatch and Azure do, in short. `None` for a mere count.
pub(in crate::ingest) fn unit_symbol(unit: &str) -> Option<String> {
    let word = unit.to_lowercase().replace("persecond", "/s").replace("/second", "/s");
    let symbol = match word.as_str() {
        "" | "none" | "count" | "unspecified" => return None,
        "percent" => "%",
        "bytes" => "B",
        "bytes/s" => "B/s",
        "bits/s" => "bit/s",
        "count/s" => "/s",
        word => DurationUnit::named(word).map_or(unit, |unit| unit.symbol()),
    };
    Some(symbol.into())
}

/// Whether a cell could well be a unit by itself, as in a row of them under a header.
pub(in crate::ingest) fn is_unit(text: &str) -> bool {
    const UNITS: &str =
        "% b kb mb gb kib mib gib byte bytes count w v a °c rpm percent utc unit units - #";
    let text = text.to_lowercase();
    text.starts_with(['(', '['])
        || text.contains('/')
        || UNITS.split(' ').any(|unit| unit == text)
        || DurationUnit::named(&text).is_some()
}

/// How many of the unit `to` are in one `from`, where they differ by no more than a prefix.
pub(crate) fn conversion(from: &str, to: &str) -> Option<f64> {
    let readings = |unit| {
        let prefixes = [("", 1.0)].into_iter().chain(PREFIXES);
        prefixes.filter_map(move |(prefix, scale)| Some((str::strip_prefix(unit, prefix)?, scale)))
    };
    readings(from)
        .find_map(|(base, scale)| Some(scale / readings(to).find(|(other, _)| *other == base)?.1))
}

/// What a number is multiplied by, and its unit then: `GiB` gives 2³⁰ and `B`, `K req/s` 1000 and
/// `req/s`. Text that is too long or too odd for a unit gives nothing.
pub(in crate::ingest) fn scale_and_unit(suffix: &str) -> Option<(f64, CellUnit<'_>)> {
    for (prefix, scale) in PREFIXES {
        match suffix.strip_prefix(prefix) {
            Some("") if prefix.ends_with('i') => return Some((scale, CellUnit::Named("B"))),
            Some("") if scale > 1.0 => return Some((scale, CellUnit::None)),
            Some(unit) if PREFIXED.contains(&unit) || (scale > 1.0 && unit.starts_with(' ')) => {
                return Some((scale, CellUnit::Named(unit.trim_start())));
            }
            _ => {}
        }
    }
    // Kubernetes writes a container's cores in thousandths, millionths or billionths by turns.
    if let "u" | "n" = suffix {
        return Some((if suffix == "u" { 1e-3 } else { 1e-6 }, CellUnit::Named("m")));
    }
    let is_word = suffix.chars().all(|c| c.is_alphabetic() || "%°/€£$²³".contains(c));
    (is_word && suffix.len() <= 12 && !suffix.starts_with('/'))
        .then_some((1.0, CellUnit::Named(suffix)))
}
