//! Fewer points with the same outline.

/// Enough for a tenfold zoom at full detail on a wide screen.
const MOST_POINTS: usize = 12_000;

/// The lowest and the highest point of each stretch, in order. A stretch with no value stays a gap.
pub fn outline(values: &[f64], x_at: impl Fn(usize) -> f64) -> (Vec<f64>, Vec<f64>) {
    let kept: Vec<usize> = match values.len().div_ceil(MOST_POINTS / 2) {
        ..=2 => (0..values.len()).collect(),
        stretch => {
            let stretches = values.chunks(stretch).zip((0..).step_by(stretch));
            stretches.flat_map(|(values, first)| extremes(values).map(|at| first + at)).collect()
        }
    };
    kept.into_iter().map(|at| (x_at(at), values[at])).unzip()
}

#[inline(never)]
fn extremes(values: &[f64]) -> [usize; 2] {
    let (mut low, mut high) = ((f64::INFINITY, 0), (f64::NEG_INFINITY, 0));
    for (at, &value) in values.iter().enumerate() {
        low = if value < low.0 { (value, at) } else { low };
        high = if value > high.0 { (value, at) } else { high };
    }
    [low.1.min(high.1), low.1.max(high.1)]
}

/// The same, of points that are no series.
pub fn of_points(points: impl IntoIterator<Item = (f64, f64)>) -> (Vec<f64>, Vec<f64>) {
    let (x, y): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
    outline(&y, |at| x[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_and_a_gap_survive() {
        let value = |i| match i {
            54_321 => 99.0,
            70_000..71_000 => f64::NAN,
            _ => 1.0,
        };
        let (x, y) = of_points((0..100_000).map(|i| (f64::from(i), value(i))));
        assert!(x.len() <= MOST_POINTS && x.is_sorted());
        assert!(y.contains(&99.0) && y.iter().any(|y| y.is_nan()));
    }
}
