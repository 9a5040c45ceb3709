//! The values that a forecast may take.

use fcm_data::schema::Range;
use serde::{Deserialize, Serialize};

use super::Past;

/// A forecast may leave the range by its width, and by so many more for each series' length that it
/// lies ahead. A straight line needs one of those.
const WIDTHS_AHEAD: f64 = 4.0;

/// The range of a column so far.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bounds {
    low: f64,
    high: f64,
    rows: usize,
    /// Whether it may not fall below 0.
    pub(super) has_floor: bool,
}

impl Bounds {
    /// For each column. `floors` tells which may not fall below 0.
    pub(super) fn of(past: Past<'_>, floors: &[bool]) -> Vec<Self> {
        let empty = |&has_floor: &bool| Self {
            low: f64::MAX,
            high: f64::MIN,
            rows: past.rows(),
            has_floor,
        };
        let mut all: Vec<_> = floors.iter().map(empty).collect();
        Self::widen(&mut all, past);
        all
    }

    pub(super) fn widen(all: &mut [Self], past: Past<'_>) {
        for (column, bounds) in all.iter_mut().enumerate() {
            bounds.low = past.column(column).fold(bounds.low, f64::min);
            bounds.high = past.column(column).fold(bounds.high, f64::max);
        }
    }

    pub(super) fn blur(&mut self) {
        Range { low: self.low, high: self.high } =
            Range { low: self.low, high: self.high }.blurred();
    }

    /// Brings rows of forecasts, end to end, within reach of their columns' ranges.
    pub(super) fn confine(all: &[Self], forecast: &mut [f64]) {
        for (step, row) in forecast.chunks_mut(all.len().max(1)).enumerate() {
            for (value, Self { low, high, rows, .. }) in row.iter_mut().zip(all) {
                let reach = (high - low) * (1.0 + WIDTHS_AHEAD * (step + 1) as f64 / *rows as f64);
                *value = value.max(low - reach).min(high + reach);
            }
        }
    }

    pub(super) fn floored(self, value: f64) -> f64 {
        if self.has_floor && value <= 0.0 { 0.0 } else { value }
    }
}
