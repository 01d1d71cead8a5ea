//! `rrdtool fetch`: the names of the data sources, and then their values after a time and a colon.

use super::section::{Sections, When};
use super::words::{Cutter, Words};
use super::{LineFormat, Unread, by_line, first_lines};
use crate::ingest::cells::{is_missing, whole};
use crate::ingest::format::{Head, Recognized};
use crate::ingest::sink::{Hint, Sink};

fn time(words: Words<'_>) -> Option<&str> {
    words
        .get(0)
        .strip_suffix(':')
        .filter(|time| time.len() >= 9 && whole(time.as_bytes()).is_some())
}

pub fn recognize(head: &Head) -> Recognized {
    let (mut lines, mut cutter) = (first_lines(head, 2), Cutter::default());
    let width = cutter.words(lines.next()?).len();
    let row = cutter.words(lines.next()?);
    let is_value =
        |word: &str| word.contains("e+") || word.contains("e-") || is_missing(word.as_bytes());
    let fits = time(row).is_some() && row.len() == width + 1 && row.skip(1).iter().all(is_value);
    fits.then(|| by_line(Fetched(Sections::new("rrdtool fetch"))))
}

struct Fetched(Sections);

impl LineFormat for Fetched {
    fn line(
        &mut self,
        number: u64,
        text: &str,
        cutter: &mut Cutter,
        sink: &mut Sink,
    ) -> Result<(), Unread> {
        let words = cutter.words(text);
        if let Some(time) = time(words) {
            return self.0.current()?.row(number, When::Written(time), words.skip(1), sink);
        }
        // Names are set to the right, above their values.
        if self.0.place().is_some() && !text.starts_with(' ') {
            return Err(Unread::Faulty("not a time and values"));
        }
        let columns = || words.iter().map(|name| (name.into(), Hint::Number)).collect();
        self.0.enter(&words.joined(), sink, columns).map(|_| ())
    }
}
