//! Keeps a jump without precedent from the model. Among the latest rows a regression would fit it
//! exactly, and then multiply it at every step.

use serde::{Deserialize, Serialize};

use super::Past;

/// A jump has no precedent if it is so many times the largest before it.
const UNPRECEDENTED: f64 = 3.0;
/// For so many rows it is uncertain whether the new level lasts.
const UNCERTAIN_ROWS: usize = 3;

/// Follows one column, row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JumpFilter {
    last: f64,
    largest: f64,
    /// The jump that is being kept from the model.
    hidden: Option<Jump>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Jump {
    size: f64,
    /// For how many rows it has lasted.
    rows: usize,
}

impl JumpFilter {
    /// After rows that are all taken as they are.
    pub(super) fn after(past: Past<'_>, column: usize) -> Self {
        let largest = past.differences(column).map(f64::abs).fold(0.0, f64::max);
        Self { largest, last: past.last(column), hidden: None }
    }

    /// The next value, as the model is to see it.
    pub(super) fn pass(&mut self, value: f64) -> f64 {
        let (step, limit) = (value - self.last, UNPRECEDENTED * self.largest);
        let undoes = |size: f64| {
            (step + size).abs() < step.abs().min(limit) && 2.0 * step.abs() > size.abs()
        };
        self.hidden = match self.hidden {
            None if step.abs() > limit && limit > 0.0 => Some(Jump { size: step, rows: 1 }),
            Some(jump) if undoes(jump.size) => None,
            Some(jump) if step.abs() <= limit => {
                Some(Jump { rows: jump.rows.saturating_add(1), ..jump })
            }
            // A second such jump has a precedent.
            _ => {
                self.largest = self.largest.max(step.abs());
                None
            }
        };
        self.last = value;
        value - self.hidden.map_or(0.0, |jump| jump.size)
    }

    /// What to add to the model's forecast. One row is taken as a spike, and two as a new level.
    pub(super) fn shift(&self) -> f64 {
        self.hidden.filter(|jump| jump.rows > 1).map_or(0.0, |jump| jump.size)
    }

    /// What to add to the interval's half width, so that it holds both readings.
    pub(super) fn widening(&self) -> f64 {
        self.hidden.filter(|jump| jump.rows <= UNCERTAIN_ROWS).map_or(0.0, |jump| jump.size.abs())
    }
}
