//! The keys of a log whose fields are named, and what each name says.

use super::column::{Column, Kind, request_parts, seconds_and_nanos};
use super::dialects;
use super::timers::has_unit;
use super::vocabulary::bare;
use crate::ingest::DurationUnit::S;
use crate::ingest::cells::{bound, number, spelled};
use crate::ingest::names::Name;
use crate::ingest::sink::{Hint, Sheet};
use bstr::ByteSlice;
use foldhash::HashMap;

/// More keys than this are data, such as ids, and not the names of fields.
pub const MOST_KEYS: usize = 5000;

/// What a record is known to have, by its keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    pub duration: bool,
    pub status: bool,
    pub target: bool,
    pub message: bool,
    pub time: bool,
    /// A bit for each key by which a dialect is known.
    pub marks: u64,
}

impl std::ops::BitOrAssign for Signs {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.duration |= other.duration;
        self.status |= other.status;
        self.target |= other.target;
        self.message |= other.message;
        self.time |= other.time;
        self.marks |= other.marks;
    }
}

pub struct Key {
    parent: Option<usize>,
    name: Vec<u8>,
    /// With its parents' names: `request.uri`.
    pub path: String,
    /// A body or a header, which is never read.
    pub is_private: bool,
    pub marks: u64,
    /// With a value and without, each judged by the first such.
    signs: [Option<Signs>; 2],
    /// The key that came after it last time.
    next: usize,
}

#[derive(Default)]
pub struct Keys {
    all: Vec<Key>,
    by_path: HashMap<Vec<u8>, usize>,
    path: Vec<u8>,
    first: usize,
    previous: Option<usize>,
    pub overflowed: bool,
}

impl std::ops::Index<usize> for Keys {
    type Output = Key;

    fn index(&self, key: usize) -> &Key {
        &self.all[key]
    }
}

impl Keys {
    /// Starts a record.
    #[inline]
    pub fn restart(&mut self) {
        self.previous = None;
    }

    /// Keys mostly come in the same order, so the one that came next before is tried first.
    #[inline]
    pub fn find(&mut self, parent: Option<usize>, name: &[u8]) -> Option<usize> {
        let expected = self.previous.map_or(self.first, |previous| self.all[previous].next);
        let is_expected = |key: &Key| key.parent == parent && key.name == name;
        let found = match self.all.get(expected).is_some_and(is_expected) {
            true => expected,
            false => self.look_up(parent, name)?,
        };
        self.previous = Some(found);
        Some(found)
    }

    fn look_up(&mut self, parent: Option<usize>, name: &[u8]) -> Option<usize> {
        self.path.clear();
        if let Some(parent) = parent {
            self.path.extend_from_slice(self.all[parent].path.as_bytes());
            self.path.push(b'.');
        }
        self.path.extend_from_slice(name);
        let found = match self.by_path.get(&self.path) {
            Some(&known) => known,
            None if self.all.len() == MOST_KEYS || self.path.len() > 200 => {
                self.overflowed = true;
                return None;
            }
            None => {
                let path = self.path.to_str_lossy().into_owned();
                let (is_private, marks) = (is_private(&path), dialects::marks(&path));
                self.all.push(Key {
                    parent,
                    name: name.into(),
                    path,
                    is_private,
                    marks,
                    signs: [None; 2],
                    next: 0,
                });
                self.by_path.insert(self.path.clone(), self.all.len() - 1);
                self.all.len() - 1
            }
        };
        *self.previous.map_or(&mut self.first, |previous| &mut self.all[previous].next) = found;
        Some(found)
    }

    #[inline]
    pub fn signs(&mut self, key: usize, value: &[u8]) -> Signs {
        let (key, which) = (&mut self.all[key], usize::from(matches!(value, b"" | b"-")));
        key.signs[which].unwrap_or_else(|| {
            let signs = key.signs_by(value);
            *key.signs[which].insert(signs)
        })
    }
}

/// Of headers, only those that describe the request are read.
fn is_private(path: &str) -> bool {
    const BODIES: [&str; 11] = [
        "body",
        "requestbody",
        "reqbody",
        "responsebody",
        "respbody",
        "resbody",
        "postdata",
        "params",
        "cookies",
        "querystring",
        "args",
    ];
    const HEADERS: [&str; 6] =
        ["useragent", "host", "contenttype", "xcache", "xforwardedfor", "cfcachestatus"];
    let mut names = path.rsplit('.').map(|name| bare(name.as_bytes()));
    let (name, parent) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    BODIES.contains(&name.as_str())
        || path.ends_with("content.text")
        || ((parent.ends_with("headers") || parent == "header")
            && !HEADERS.contains(&name.as_str()))
}

fn is_time(value: &[u8]) -> bool {
    spelled(value).is_some_and(|time| time.date.is_some() && time.clock.is_some())
}

impl Key {
    #[cold]
    fn signs_by(&self, value: &[u8]) -> Signs {
        let name = bare(&self.name);
        let is_one_of = |names: &str| names.split(' ').any(|known| name.ends_with(known));
        let is_epoch = number(value).is_some_and(|count| count > 1e9);
        let time =
            is_time(value) || (is_epoch && (name == "ts" || is_one_of("time timestamp msec")));
        let value = bound(value).unwrap_or(value);
        let is_amount =
            !time && matches!(value, [] | [b'0'..=b'9' | b'-', ..] | [b'P', b'T', b'0'..=b'9', ..]);
        Signs {
            duration: is_amount && (Name::new(&self.path).duration_score() > 0 || has_unit(value)),
            status: is_amount && is_one_of("status code"),
            target: is_one_of("method path url uri route request req endpoint verb"),
            message: self.parent.is_none()
                && is_one_of("msg message level lvl severity event log textpayload"),
            time,
            marks: self.marks,
        }
    }

    /// What the key holds, in a log of no known dialect.
    pub fn kind(&self, value: &[u8]) -> Kind {
        let name = bare(&self.name);
        let is_upstream = name.starts_with("up") && name.len() > 4;
        match name.as_str() {
            _ if self.is_private => Kind::Skip,
            _ if value.ends_with(b"}") && seconds_and_nanos(value).is_some() => {
                let is_whole = Name::new(&self.path).duration_score() > 1;
                Kind::SecondsAndNanos(if is_whole {
                    Hint::Total(Some(S))
                } else {
                    Hint::Timer(Some(S))
                })
            }
            "request" | "req" | "requestline" if request_parts(value).is_some() => Kind::Request,
            "urt" | "uct" | "uht" => Kind::EachTry(Hint::Timer(Some(S))),
            "responsetime" | "apptime" | "restime" => Kind::EachTry(Hint::Guess),
            _ if is_upstream && name.ends_with("time") => Kind::EachTry(Hint::Guess),
            _ if is_upstream && (name.ends_with("addr") || name.ends_with("status")) => {
                Kind::LastTry(Hint::Guess)
            }
            _ => Kind::GUESS,
        }
    }

    /// Its name and kind in an access log, whose time is not one of the pairs.
    pub fn beside_request(&self, value: &[u8]) -> (String, Kind) {
        match self.path.as_str() {
            "time" if is_time(value) => (String::new(), Kind::Skip),
            "time" if value.contains(&b'.') => {
                ("duration".into(), Kind::Plain(Hint::LikelyTotal(S)))
            }
            "time" => ("duration".into(), Kind::Plain(Hint::Total(None))),
            "rt" if value.contains(&b'.') => (self.path.clone(), Kind::total(S)),
            // What nginx's own examples call the upstream's address, status and length.
            "ua" if value.first().is_some_and(u8::is_ascii_digit) => {
                (self.path.clone(), Kind::UPSTREAM)
            }
            _ => (self.path.clone(), self.kind(value)),
        }
    }
}

/// The columns that keys have in one sheet.
#[derive(Default)]
pub struct Binding(Vec<Option<Column>>);

impl Binding {
    #[inline]
    pub fn column(
        &mut self,
        key: usize,
        sheet: &mut Sheet,
        describe: impl FnOnce() -> (String, Kind),
    ) -> Column {
        if self.0.len() <= key {
            self.0.resize(key + 1, None);
        }
        *self.0[key].get_or_insert_with(|| {
            let (name, kind) = describe();
            kind.declare(&name, sheet)
        })
    }
}
