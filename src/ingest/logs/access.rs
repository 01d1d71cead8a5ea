//! Access logs in any layout: Apache's and nginx's with whatever fields a site has added, and
//! those of application servers. Each layout is worked out once, from its lines, by `layout`.

use super::anchors::{Anchors, Sample};
use super::clock::TimeFinder;
use super::column::Column;
use super::envelope::{Line, Source};
use super::keys::{Binding, Keys};
use super::layout::name_fields;
use super::lines::{CUT_OFF, LineFormat, Verdict};
use super::timers::Total;
use super::tokens::{Token, Wrap, separated, separator, tokens};
use crate::ingest::TableKind;
use crate::ingest::sink::{FieldId, Hint, Sheet, SheetId, Sink};

/// Past this many layouts in a file, each new one is worked out from its own line alone.
const MOST_LAYOUTS: usize = 64;
/// A layout with fewer lines to go by follows a better known one that ends the same way.
const FEW_LINES: usize = 20;
/// No access log has more fields.
const MOST_FIELDS: usize = 200;

struct Layout {
    anchors: Anchors,
    /// One for each value that stands alone.
    columns: Vec<Column>,
    pairs: usize,
    is_timed: bool,
}

struct Table {
    sheet: SheetId,
    time: Option<FieldId>,
    /// The first unnamed total, whose unit the column keeps.
    total: Option<Total>,
    pairs: Binding,
    source: Source,
}

#[derive(Default)]
pub struct AccessLog {
    layouts: Vec<Layout>,
    /// What stands between the fields, if not blanks.
    separator: Option<u8>,
    values: Vec<Token>,
    pairs: Vec<Token>,
    keys: Keys,
    times: TimeFinder,
    table: Option<Table>,
}

impl AccessLog {
    /// Cuts a line, and tells whether it ends within quotes.
    #[inline]
    fn cut(&mut self, text: &[u8]) -> bool {
        self.values.clear();
        self.pairs.clear();
        let mut wrap = Wrap::Bare;
        let keep = |token: Token| {
            wrap = token.wrap;
            let token = token.labelled(text);
            if token.key.is_empty() { &mut self.values } else { &mut self.pairs }.push(token);
        };
        match self.separator {
            None => tokens(text).take(MOST_FIELDS).for_each(keep),
            Some(separator) => separated(text, separator).take(MOST_FIELDS).for_each(keep),
        }
        wrap == Wrap::Unclosed
    }

    fn sample<'a>(&self, text: &'a [u8]) -> Sample<'a> {
        Sample::new(text, &self.values, &self.pairs)
    }

    fn learn(&mut self, first: &[u8], others: &[Vec<u8>], sink: &mut Sink) {
        self.cut(first);
        let Some(mut anchors) = Anchors::find(&self.sample(first), &mut self.times) else { return };
        let samples = self.lines_like(first, others, &anchors);
        let table = self.table.get_or_insert_with(|| {
            let sheet = sink.open("access log", Some(TableKind::Requests));
            let (time, total, pairs, source) = Default::default();
            Table { sheet, time, total, pairs, source }
        });
        let sheet = sink.sheet(table.sheet);
        if anchors.has_time {
            table.time = Some(sheet.field("time", Hint::Time));
        }
        let tail = anchors.tail();
        let model = (self.layouts.iter().filter(|_| samples.len() < FEW_LINES)).find(|known| {
            known.anchors.tail() == tail
                && known.anchors.is_like(&anchors)
                && known.anchors.ends_alike(first, &self.values)
        });
        let (fields, total) = name_fields(&samples, &anchors);
        anchors.settle(&samples, &fields);

        let own = fields.len() - model.map_or(0, |_| tail);
        let mut columns: Vec<_> =
            fields[..own].iter().map(|(name, kind)| kind.declare(name, sheet)).collect();
        columns.extend(model.iter().flat_map(|model| &model.columns[model.columns.len() - tail..]));
        if let Some(total) = total.filter(|total| total.at < own) {
            columns[total.at] = table.total_column(total, sheet);
        }
        let is_timed = total.is_some()
            || model.is_some_and(|model| model.is_timed)
            || samples[0].names_total();
        self.layouts.truncate(MOST_LAYOUTS);
        self.layouts.push(Layout { anchors, columns, pairs: self.pairs.len(), is_timed });
    }

    #[inline]
    fn layout(&self, text: &[u8]) -> Option<usize> {
        self.layouts.iter().position(|layout| {
            layout.anchors.fit(text, &self.values) && layout.anchors.ends_alike(text, &self.values)
        })
    }

    /// Those of `others` that are laid out like `first`, which has just been cut, after it.
    fn lines_like<'a>(
        &mut self,
        first: &'a [u8],
        others: &'a [Vec<u8>],
        anchors: &Anchors,
    ) -> Vec<Sample<'a>> {
        let (own, mut samples) = (self.values.clone(), vec![self.sample(first)]);
        let is_bare = |token: &Token| token.wrap == Wrap::Bare;
        for text in others {
            let is_whole = !self.cut(text);
            let is_alike = own.iter().zip(&self.values).all(|(one, other)| {
                is_bare(one) == is_bare(other)
                    || text[other.value.clone()] == *b"-"
                    || (is_bare(one) && first[one.value.clone()] == *b"-")
            });
            if is_whole && is_alike && anchors.fit(text, &self.values) {
                samples.push(self.sample(text));
            }
        }
        self.cut(first);
        samples
    }

    /// Hands over the line that has just been cut, in the layout at `at`.
    #[inline]
    fn put(&mut self, at: usize, line: &Line, sink: &mut Sink) -> Verdict {
        let (text, Some(table)) = (line.text, &mut self.table) else { return Verdict::Foreign };
        let (layout, sheet) = (&self.layouts[at], sink.sheet(table.sheet));
        let time = match layout.anchors.time {
            Some(at) => &text[self.values[at].value.clone()],
            None if layout.anchors.has_time => {
                self.times.find(text).map_or(&[][..], |at| &text[at])
            }
            None => line.time,
        };
        if !time.is_empty() {
            let field = *table.time.get_or_insert_with(|| sheet.field("time", Hint::Time));
            sheet.set(field, time);
        }
        self.keys.restart();
        for Token { key, value, .. } in &self.pairs {
            let value = &text[value.clone()];
            if let Some(key) = self.keys.find(None, &text[key.clone()]) {
                let declare = || self.keys[key].beside_request(value);
                table.pairs.column(key, sheet, declare).set(value, sheet);
            }
        }
        for (column, token) in layout.columns.iter().zip(&self.values) {
            let cell = &text[token.value.clone()];
            if cell != b"-" {
                column.set(cell, sheet);
            }
        }
        table.source.commit(line, sheet);
        Verdict::Used
    }

    /// Whether a request has fewer fields than the file's others.
    #[cold]
    fn ends_early(&mut self, text: &[u8]) -> bool {
        let Some(anchors) = Anchors::find(&self.sample(text), &mut self.times) else {
            return false;
        };
        let ends_empty = text.ends_with(b"=") || text.ends_with(b"=\"");
        let fields = anchors.tail() + self.pairs.len() - usize::from(ends_empty);
        match &self.layouts[..] {
            [] => !anchors.is_plain(),
            known => known.iter().all(|known| fields < known.anchors.tail() + known.pairs),
        }
    }

    /// Whether a line without a layout yet has one to be worked out.
    #[cold]
    fn judge(&mut self, line: &Line) -> Verdict {
        let sample = self.sample(line.text);
        match Anchors::find(&sample, &mut self.times) {
            Some(_) if sample.holds_two_requests() => Verdict::Broken("two lines run together"),
            Some(_) => Verdict::New,
            None => Verdict::Foreign,
        }
    }
}

impl Table {
    fn total_column(&mut self, total: Total, sheet: &mut Sheet) -> Column {
        let first = *self.total.get_or_insert(total);
        match total.kind.declare("duration", sheet) {
            Column::Plain(field) if first.is_whole != total.is_whole => {
                Column::Scaled(field, total.unit.millis() / first.unit.millis())
            }
            column => column,
        }
    }
}

impl LineFormat for AccessLog {
    fn read(&mut self, line: &Line, sink: &mut Sink) -> Verdict {
        let text = line.text;
        if self.layouts.is_empty() {
            self.separator = separator(text);
        }
        let is_unclosed = self.cut(text);
        // Where the duration comes last, a line that ends early has lost it.
        let is_timed = || self.layouts.first().is_some_and(|layout| layout.is_timed);
        if is_unclosed && (line.may_be_cut || is_timed()) {
            let is_request = Anchors::find(&self.sample(text), &mut self.times).is_some();
            return if is_request { Verdict::Broken(CUT_OFF) } else { Verdict::Foreign };
        }
        if line.may_be_cut && self.ends_early(text) {
            return Verdict::Broken(CUT_OFF);
        }
        let mut found = self.layout(text);
        if found.is_none() {
            match self.judge(line) {
                Verdict::New if self.layouts.len() >= MOST_LAYOUTS => self.learn(text, &[], sink),
                verdict => return verdict,
            }
            found = self.layout(text);
        }
        found.map_or(Verdict::Foreign, |at| self.put(at, line, sink))
    }
    fn study(&mut self, lines: &[Vec<u8>], sink: &mut Sink) {
        if let [first, others @ ..] = lines {
            self.learn(first, others, sink);
        }
    }

    fn is_lenient(&self) -> bool {
        true
    }

    /// Application servers write their requests among their messages.
    fn is_chatty(&self) -> bool {
        self.layouts.first().is_some_and(|layout| !layout.anchors.is_common_log)
    }
}
