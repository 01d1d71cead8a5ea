//! Fewer points with the same outline.

/// Enough for a tenfold zoom at full detail on a wide screen.
const MOST_POINTS: usize = 12_000;

/// The lowest and the highest point of each stretch, in order. A stretch with no value stays a gap.
pub fn extremes(points: Vec<(f64, f64)>) -> (Vec<f64>, Vec<f64>) {
    if points.len() <= MOST_POINTS {
        return points.into_iter().unzip();
    }
    let ends = |stretch: &[(f64, f64)]| {
        let present = || stretch.iter().copied().filter(|point| !point.1.is_nan());
        let low = present().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(stretch[0]);
        let high = present().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(stretch[0]);
        if low.0 <= high.0 { [low, high] } else { [high, low] }
    };
    points.chunks(points.len().div_ceil(MOST_POINTS / 2)).flat_map(ends).unzip()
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
        let (x, y) = extremes((0..100_000).map(|i| (f64::from(i), value(i))).collect());
        assert!(x.len() <= MOST_POINTS && x.is_sorted());
        assert!(y.contains(&99.0) && y.iter().any(|y| y.is_nan()));
    }
}
