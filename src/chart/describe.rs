//! A chart in words.

use super::ticks::say;
use super::{Chart, Layer, Shape};

/// The extremes of each named layer, and where they lie.
pub fn describe(chart: &Chart) -> String {
    let extremes = |xs: &[f64], ys: &[f64]| {
        let points = || xs.iter().zip(ys).filter(|(_, y)| y.is_finite());
        let (low, high) = (
            points().min_by(|a, b| a.1.total_cmp(b.1))?,
            points().max_by(|a, b| a.1.total_cmp(b.1))?,
        );
        Some(format!(
            "from {} to {}, highest at {}",
            say(&chart.y, *low.1),
            say(&chart.y, *high.1),
            say(&chart.x, *high.0)
        ))
    };
    let sentence = |Layer { name, shape, .. }: &Layer| {
        let told = match shape {
            Shape::Line { x, y } | Shape::Dots { x, y } | Shape::Bars { edges: x, heights: y } => {
                extremes(x, y)?
            }
            Shape::Cells { x_edges, y_edges, values, .. } => {
                let fullest = (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b]))?;
                let (column, row) = (fullest / (y_edges.len() - 1), fullest % (y_edges.len() - 1));
                format!(
                    "strongest at {} and {}",
                    say(&chart.x, x_edges[column]),
                    say(&chart.y, y_edges[row])
                )
            }
            Shape::Mark { x } | Shape::Label { x, .. } => format!("at {}", say(&chart.x, *x)),
            Shape::Span { from, to } => {
                format!("from {} to {}", say(&chart.x, *from), say(&chart.x, *to))
            }
            Shape::Level { .. } | Shape::Band { .. } => return None,
        };
        (!name.is_empty()).then(|| format!("{name}: {told}."))
    };
    chart.layers.iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}
