//! Every pair of series at a glance.

use crate::analysis::correlation::Overview;
use crate::chart::{Axis, Chart, Ink, Shape};
use crate::report::figure::{Figure, Interaction};
use crate::report::page::{Block, Control, Link};
use crate::report::place::{CorrelationPlace, Place};
use crate::table::Grid;

/// With more series than this on a side, a cell of the matrix is the mean of a block of them.
const MOST_CELLS: usize = 100;
/// A click on such a block opens this many series around it, few enough to name each.
const CLOSE_UP: usize = 20;

/// The part of the matrix that is on show, with the same series along both sides.
pub struct Matrix<'a> {
    grid: &'a Grid,
    overview: &'a Overview,
    series: Vec<usize>,
}

impl<'a> Matrix<'a> {
    fn new(grid: &'a Grid, overview: &'a Overview, place: &CorrelationPlace) -> Self {
        let wanted = place.search.as_deref().unwrap_or("").to_lowercase();
        let matches =
            |position: &usize| grid.series[*position].name.to_lowercase().contains(&wanted);
        let mut series: Vec<usize> = overview.order.iter().copied().filter(matches).collect();
        if let [only] = series[..] {
            series.extend(
                overview
                    .moves_with(grid, only, CLOSE_UP / 2)
                    .iter()
                    .filter_map(|relation| grid.position(&relation.b)),
            );
        }
        if let Some(firsts) =
            place.part.filter(|firsts| firsts.iter().all(|&first| first < series.len()))
        {
            let near =
                |at: &usize| firsts.iter().any(|&first| (first..first + CLOSE_UP / 2).contains(at));
            series = (0..series.len()).filter(near).map(|at| series[at]).collect();
        }
        Self { grid, overview, series }
    }

    /// Turns a click into the pair under it, and into a close-up where the cells are too small to name.
    pub fn clicked(grid: &'a Grid, overview: &'a Overview, place: &mut CorrelationPlace) -> Self {
        let shown = Self::new(grid, overview, place);
        let name = |position: usize| Some(grid.series[position].name.clone());
        let Some((x, y)) = place.at.take().filter(|_| !shown.series.is_empty()) else {
            // A search that leaves out the series on show moves to the first that it finds.
            let is_chosen = |position: &usize| name(*position) == place.a;
            if let Some(&first) = shown
                .series
                .first()
                .filter(|_| place.search.is_some() && !shown.series.iter().any(is_chosen))
            {
                (place.a, place.b) = (name(first), None);
            }
            return shown;
        };
        let [column, row] =
            [x, y].map(|at| (at as usize * shown.block()).min(shown.series.len() - 1));
        (place.a, place.b) = (name(shown.series[row]), name(shown.series[column]));
        if shown.series.len() > 2 * CLOSE_UP {
            place.part = Some([column, row]);
        }
        Self::new(grid, overview, place)
    }

    fn block(&self) -> usize {
        self.series.len().div_ceil(MOST_CELLS).max(1)
    }

    fn chart(&self) -> Chart {
        let name = |block: &[usize]| {
            let first = &self.grid.series[block[0]].name;
            if block.len() == 1 { first.clone() } else { format!("{first}…") }
        };
        let axis = |side: &[usize]| Axis::names(side.chunks(self.block()).map(name).collect());
        let edges = |side: &[usize]| {
            (0..=side.len().div_ceil(self.block())).map(|edge| edge as f64).collect()
        };
        let cells = Shape::Cells {
            x_edges: edges(&self.series),
            y_edges: edges(&self.series),
            values: self.overview.block_means(&self.series, self.block()),
            signed: true,
        };
        Chart::new(axis(&self.series), axis(&self.series)).with("index", Ink::MAIN, cells)
    }

    pub fn blocks(&self, place: &CorrelationPlace) -> Vec<Block> {
        let mut blocks = Vec::new();
        if self.overview.order.len() > CLOSE_UP / 2 {
            blocks.push(Block::Controls(vec![Control::text(
                "search",
                "Find series",
                place.search.clone(),
                "part of a name",
            )]));
        }
        if self.series.len() < 2 {
            let why = if place.search.is_some() {
                "No series has that in its name."
            } else {
                "No two series vary enough, for long enough, to be compared."
            };
            blocks.push(Block::Note(why.into()));
            return blocks;
        }
        let height = (28.0 * self.series.len() as f64 + 30.0).min(330.0);
        blocks.push(
            Figure::new("matrix", "Every pair", height, self.chart()).on(Interaction::Pick).into(),
        );
        let click = match self.block() {
            1 => "In the page, a click on a cell opens its pair.".into(),
            block => {
                format!(
                    "Each cell stands for {block} series by {block}; in the page, a click on one looks closer."
                )
            }
        };
        blocks.push(Block::Note(format!("Blue pairs move together and orange ones oppositely; the stronger the colour, the more closely. {click}")));
        if place.part.is_some() {
            blocks.push(Block::Links(vec![Link::to(
                "Show the whole matrix",
                Place::Correlation(CorrelationPlace { part: None, ..place.clone() }),
            )]));
        }
        blocks
    }
}
