//! One run's values in rows that hold many runs side by side.

use crate::simd::GROUP;

pub(super) fn read_lane(rows: &[f64], width: usize, lane: usize, state: &mut [f64]) {
    state.iter_mut().enumerate().for_each(|(row, value)| *value = rows[row * width + lane]);
}

pub(super) fn write_lane(rows: &mut [f64], width: usize, lane: usize, state: &[f64]) {
    state.iter().enumerate().for_each(|(row, &value)| rows[row * width + lane] = value);
}

/// Packs the `kept` lanes into narrower rows, in place: no value moves to a later position.
pub(super) fn narrow(rows: &mut [f64], width: usize, kept: &[usize]) {
    let narrow_width = kept.len().next_multiple_of(GROUP);
    for row in 0..rows.len() / width {
        let (from, to) = (row * width, row * narrow_width);
        kept.iter().enumerate().for_each(|(lane, &old)| rows[to + lane] = rows[from + old]);
        rows[to + kept.len()..to + narrow_width].fill(0.0);
    }
}
