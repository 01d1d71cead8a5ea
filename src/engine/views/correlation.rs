//! What moves with what: the matrix and the groups, and one pair in detail.

use super::incident::incident_place;
use super::matrix::Matrix;
use super::plots::sample_x;
use crate::analysis::correlation::{
    Index, Overview, Pair, PairOptions, Track, Verdict, trend_in_units,
};
use crate::chart::{Axis, Chart, Ink, Shape, outline};
use crate::engine::sources::Panel;
use crate::engine::{Answer, Engine, Unanswerable};
use crate::finding::words;
use crate::report::figure::{Figure, Interaction};
use crate::report::page::{Block, Control};
use crate::report::place::{CorrelationPlace, Place};
use crate::report::sheet::{Cell, Sheet};
use crate::stats::spikes;
use crate::table::{Grid, Unit};

const PARTNERS_LISTED: usize = 30;
/// A longer name pushes the columns after it out of a side panel.
const LONGEST_NAME: usize = 36;
const MOST_DOTS: usize = 1500;

const INDEXES: [(Index, &str); 8] = [
    (Index::Trend, "Trend"),
    (Index::Cohiva, "CoHiVa (the paper's)"),
    (Index::Loco, "LoCo (high for any smooth pair)"),
    (Index::Pearson, "Pearson"),
    (Index::Spearman, "Spearman"),
    (Index::Kendall, "Kendall"),
    (Index::Ewma, "Pearson, strongly smoothed"),
    (Index::EwmaWeak, "Pearson, weakly smoothed"),
];

pub(super) fn pair_place(a: &str, b: Option<&str>) -> Place {
    Place::Correlation(CorrelationPlace {
        a: Some(a.into()),
        b: b.map(String::from),
        ..CorrelationPlace::default()
    })
}

fn two_digits(index: f64) -> String {
    format!("{:.2}", (index * 100.0).round() / 100.0 + 0.0)
}

fn say_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Twins => "same thing twice",
        Verdict::Related => "related",
        Verdict::DailyCycle => "only the daily cycle",
        Verdict::Growth => "only steady growth",
        Verdict::Unproven => "could be chance",
        Verdict::Unrelated => "unrelated",
        Verdict::Unknown => "cannot tell",
    }
}

impl Engine {
    pub(super) fn correlation_view(&self, place: &mut CorrelationPlace) -> Answer<Vec<Block>> {
        let panel = self.selection.panel_or_main(place.a.as_deref())?;
        let (grid, overview) = (&*panel.grid, panel.overview(self.clock()));
        let matrix = Matrix::clicked(grid, overview, place);
        let position = |name: &Option<String>| grid.position(name.as_deref()?);
        let partners = |a: usize| overview.moves_with(grid, a, PARTNERS_LISTED);
        let companion = || grid.position(self.told().first()?.companions.first()?);
        let chosen = position(&place.a).or_else(companion).and_then(|a| {
            let best = || partners(a).iter().find_map(|relation| grid.position(&relation.b));
            Some((
                a,
                position(&place.b)
                    .filter(|&b| b != a)
                    .or_else(best)
                    .or((0..grid.series.len()).find(|&b| b != a))?,
            ))
        });
        let Some((a, b)) = chosen
            .or_else(|| overview.telling_pair(grid))
            .or((grid.series.len() > 1).then_some((0, 1)))
        else {
            return Err(Unanswerable("there is only one series here. Add a file with another from the same time to see whether they move together".into()));
        };
        place.a = Some(grid.series[a].name.clone());
        let pair = overview.pair(
            grid,
            a,
            b,
            &PairOptions { index: place.index, window: place.window },
            self.clock(),
        );

        let names = || grid.series.iter().map(|series| series.name.as_str());
        let controls = vec![
            Control::name("a", "Series", self.selection.series_names(), &pair.relation.a),
            Control::name(
                "b",
                "with",
                names().filter(|name| *name != pair.relation.a),
                &pair.relation.b,
            ),
            Control::choice("index", "Index", &INDEXES, &place.index),
            Control::number(
                "window",
                "Window, in samples",
                place.window.map(|window| window as f64),
                pair.window,
            ),
        ];
        let mut ranking = Sheet::new(
            format!("What moves with {}", words::shortened(&pair.relation.a, 60)),
            &["Series", "Index", "Verdict"],
        );
        for relation in partners(a) {
            let cells = vec![
                Cell::text(words::shortened(&relation.b, LONGEST_NAME)),
                Cell::number(relation.index, two_digits),
                Cell::text(say_verdict(relation.verdict)),
            ];
            let target = Place::Correlation(CorrelationPlace {
                b: Some(relation.b.clone()),
                ..place.clone()
            });
            ranking.add_linked(cells, target, relation.b == pair.relation.b);
        }
        ranking.shown = 5;

        let mut detail = vec![Block::Controls(controls)];
        // A break says more than the verdict over the whole file, which it drags down.
        match pair.breaks.split_first() {
            None => detail.push(Block::Lead(pair.relation.text.clone())),
            Some((first, later)) => {
                detail.push(Block::Lead(first.text.clone()));
                detail.extend(later.iter().map(|change| Block::Note(change.text.clone())));
                detail.push(Block::Note(format!("Over the whole time: {}", pair.relation.text)));
            }
        }
        detail.extend(self.pair_figures(grid, [a, b], &pair, place.index));
        detail.push(Block::Why(pair.relation.why.clone()));
        let mut lists = vec![Block::Panel(matrix.blocks(place))];
        lists.extend(
            overview_sheets(panel, overview, self)
                .into_iter()
                .chain([ranking])
                .filter_map(Block::sheet_panel),
        );
        Ok(vec![Block::Columns(60, vec![Block::Panel(detail)], lists)])
    }

    fn pair_figures(
        &self,
        grid: &Grid,
        [a, b]: [usize; 2],
        pair: &Pair,
        index: Index,
    ) -> Vec<Block> {
        let trends = [a, b].map(|position| trend_in_units(&grid.series[position].values));
        let with_breaks = |mut chart: Chart, labelled: bool| {
            for change in &pair.breaks {
                let label = if labelled {
                    format!("{:?}", change.kind).to_lowercase()
                } else {
                    String::new()
                };
                chart.add(label, Ink::Accent, Shape::Mark { x: sample_x(grid, change.sample) });
            }
            chart
        };
        let mut blocks: Vec<Block> = Vec::new();
        for (colour, (position, trend)) in [a, b].into_iter().zip(&trends).enumerate() {
            let series = &grid.series[position];
            let [samples, trend] =
                [&series.values, trend].map(|one| outline(one, |t| sample_x(grid, t)));
            let chart = self
                .grid_chart(grid, &series.unit)
                .with("samples", Ink::Pale(colour), Shape::Dots { x: samples.0, y: samples.1 })
                .with("trend", Ink::Series(colour), Shape::Line { x: trend.0, y: trend.1 });
            let chart = with_breaks(chart, false);
            blocks.push(
                Figure::new("series", &series.name, 112.0, chart).on(Interaction::Zoom).into(),
            );
        }

        let line =
            |track: &Track| {
                Shape::line(
                    track.sample.iter().zip(&track.index).map(|(&sample, index)| {
                        (sample_x(grid, sample), index.unwrap_or(f64::NAN))
                    }),
                )
            };
        let mut tracked = self.grid_chart(grid, &Unit::Plain);
        tracked.y.range = Some((-1.0, 1.1));
        if index != Index::Pearson {
            tracked.add(
                "Pearson",
                Ink::Muted,
                line(&Overview::pearson_track(grid, a, b, pair.window)),
            );
        }
        let name = INDEXES.iter().find(|known| known.0 == index).map_or("", |known| known.1);
        let tracked = with_breaks(tracked.with(name, Ink::Series(2), line(&pair.track)), true);
        let [first, second] =
            [a, b].map(|position| words::shortened(&grid.series[position].name, 24));
        let title = format!("Correlation of {first} and {second} (1 in step, −1 opposite)");
        if pair.track.index.iter().any(Option::is_some) {
            blocks
                .push(Figure::new("tracking", title, 150.0, tracked).on(Interaction::Zoom).into());
        }
        blocks.extend(scatter(grid, [a, b], &trends, pair));
        blocks
    }
}

/// One trend against the other, or the samples where either has none.
fn scatter(
    grid: &Grid,
    positions: [usize; 2],
    trends: &[Vec<f64>; 2],
    pair: &Pair,
) -> Option<Block> {
    let series = positions.map(|position| &grid.series[position]);
    let is_level = |trend: &Vec<f64>| matches!(spikes::extent(trend), (low, high) if low >= high);
    let (title, plain, [across, up]) = if trends.iter().any(is_level) {
        ("One series against the other", "samples", series.map(|one| &one.values))
    } else {
        ("One trend against the other", "trend", trends.each_ref())
    };
    let [x, y] = series.map(|one| Axis::linear(&one.unit).titled(words::shortened(&one.name, 60)));
    let mut chart = Chart::new(x, y);
    let cut = pair.breaks.first().map_or(grid.samples(), |change| change.sample);
    let before = if pair.breaks.is_empty() { plain } else { "before the break" };
    for (name, ink, samples) in
        [(before, Ink::MAIN, 0..cut), ("after it", Ink::TROUBLE, cut..grid.samples())]
    {
        let dots = samples.step_by(grid.samples().div_ceil(MOST_DOTS)).map(|t| (across[t], up[t]));
        let (x, y): (Vec<f64>, Vec<f64>) = dots.filter(|(x, y)| (x + y).is_finite()).unzip();
        if !x.is_empty() {
            chart.add(name, ink, Shape::Dots { x, y });
        }
    }
    (!chart.layers.is_empty()).then(|| Figure::new("scatter", title, 240.0, chart).into())
}

fn overview_sheets(panel: &Panel, overview: &Overview, engine: &Engine) -> [Sheet; 5] {
    let mut groups = Sheet::new("Groups", &["Series", "Size", "Index", "Verdict"]);
    for group in &overview.groups {
        let short = |name: &String| words::shortened(name, LONGEST_NAME);
        let names: Vec<String> = group.members.iter().map(short).collect();
        let opposite = match group.opposite.len() {
            0 => String::new(),
            count => format!(", {} the other way", words::count(count as f64)),
        };
        let size = Cell::number(group.members.len() as f64, words::count);
        let cells = vec![
            Cell::text(words::list(&names, 4)),
            size,
            Cell::number(group.index, two_digits),
            Cell::text(format!("{}{opposite}", say_verdict(group.verdict))),
        ];
        groups.add_linked(
            cells,
            pair_place(&group.members[0], group.members.get(1).map(String::as_str)),
            false,
        );
    }
    let mut breaks = Sheet::new("Breaks", &["What changed"]);
    for departure in &overview.breaks {
        let place =
            pair_place(&departure.change.series, departure.partners.first().map(String::as_str));
        breaks.add_linked(vec![Cell::text(&departure.change.text)], place, false);
    }
    let mut incidents = Sheet::new("Incidents and steps", &["What happened"]);
    for incident in &panel.incidents(engine.clock()).incidents {
        incidents.add_linked(
            vec![Cell::text(&incident.text)],
            incident_place(&incident.text),
            false,
        );
    }
    let mut twins =
        Sheet::new("Folded, since they say the same as another", &["Series", "Same as"]);
    overview
        .twins
        .iter()
        .for_each(|twin| twins.add(vec![Cell::text(&twin.name), Cell::text(&twin.of)]));
    let mut left_out = Sheet::new("Left out", &["Series", "Because it"]);
    overview
        .left_out
        .iter()
        .for_each(|one| left_out.add(vec![Cell::text(&one.name), Cell::text(&one.reason)]));
    [groups, breaks, incidents, twins, left_out].map(|sheet| Sheet { shown: 5, ..sheet })
}
