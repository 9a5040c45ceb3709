//! Where a column's ramps may begin and end.

/// So many rows make a value common.
const COMMON: usize = 5;

/// At most `most` rising values that span `sorted`, most of them at its quantiles. A value that few rows have
/// gives way to a rounder one beside it, which reads better and is no row's own.
pub(super) fn choose(sorted: &[f64], most: usize) -> Vec<f64> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    // Quantiles alone would pass over the tail of a column that is mostly one value.
    let mut picked = distinct.clone();
    if distinct.len() > most {
        picked = evenly(sorted, most - most / 4).collect();
        picked.dedup();
        picked.extend(evenly(&distinct, most - picked.len()));
        picked.sort_by(f64::total_cmp);
        picked.dedup();
    }
    let usual_gap = picked
        .last()
        .zip(picked.first())
        .map_or(0.0, |(last, first)| (last - first) / picked.len() as f64);
    let knot = |(at, &value): (usize, &f64)| {
        let rows = sorted.partition_point(|&x| x <= value) - sorted.partition_point(|&x| x < value);
        let below = at.checked_sub(1).map(|at| value - picked[at]);
        let above = picked.get(at + 1).map(|next| next - value);
        match (below, above) {
            _ if rows >= COMMON => value,
            (Some(below), Some(above)) => roundest(value - below / 3.0, value + above / 3.0),
            (None, Some(gap)) => roundest(value - gap.min(usual_gap) / 8.0, value),
            (Some(gap), None) => roundest(value, value + gap.min(usual_gap) / 8.0),
            (None, None) => value,
        }
    };
    picked.iter().enumerate().map(knot).collect()
}

/// So many of the values, with the first and the last.
fn evenly(values: &[f64], count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |at| values[at * (values.len() - 1) / (count - 1).max(1)])
}

/// A number from `low` to `high` with as few digits as may be.
fn roundest(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if low <= 0.0 && high >= 0.0 {
        return 0.0;
    }
    let leading = middle.abs().log10().floor() as i32;
    let rounded = |digits: i32| match digits - leading {
        places @ 0.. => (middle * 10_f64.powi(places)).round() / 10_f64.powi(places),
        places => (middle / 10_f64.powi(-places)).round() * 10_f64.powi(-places),
    };
    (0..16).map(rounded).find(|value| (low..=high).contains(value)).unwrap_or(middle)
}
