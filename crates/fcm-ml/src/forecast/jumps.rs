//! Keeps a jump without precedent from the model. Among the latest rows a regression would fit it
//! exactly, and then multiply it at every step.

use serde::{Deserialize, Serialize};

/// A jump has no precedent if it is so many times the largest before it.
const UNHEARD_OF: f64 = 3.0;
/// For so many rows it is in doubt whether the new level lasts.
const ROWS_IN_DOUBT: usize = 3;

/// Follows one column, row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Jumps {
    last: f64,
    largest: f64,
    /// The jump that is being kept from the model, and the rows for which it has lasted.
    hidden: Option<(f64, usize)>,
}

impl Jumps {
    /// After values that are all taken as they are.
    pub(super) fn after(values: impl Iterator<Item = f64> + Clone) -> Self {
        let jumps = values.clone().zip(values.clone().skip(1)).map(|(a, b)| (b - a).abs());
        Self {
            largest: jumps.fold(0.0, f64::max),
            last: values.last().unwrap_or(0.0),
            hidden: None,
        }
    }

    /// The next value, as the model is to see it.
    pub(super) fn calm(&mut self, value: f64) -> f64 {
        let (jump, limit) = (value - self.last, UNHEARD_OF * self.largest);
        self.hidden = match self.hidden {
            None if jump.abs() > limit && limit > 0.0 => Some((jump, 1)),
            Some((size, _))
                if (jump + size).abs() < jump.abs().min(limit) && 2.0 * jump.abs() > size.abs() =>
            {
                None
            }
            Some((size, rows)) if jump.abs() <= limit => Some((size, rows.saturating_add(1))),
            // After a second such jump, they are no longer unheard of.
            _ => {
                self.largest = self.largest.max(jump.abs());
                None
            }
        };
        self.last = value;
        value - self.hidden.map_or(0.0, |own| own.0)
    }

    /// What to add to the model's forecast. One row is taken as a spike, and two as a new level.
    pub(super) fn shift(&self) -> f64 {
        self.hidden.filter(|own| own.1 > 1).map_or(0.0, |own| own.0)
    }

    /// What to add to the interval's half width, so that it holds both readings.
    pub(super) fn doubt(&self) -> f64 {
        self.hidden.filter(|own| own.1 <= ROWS_IN_DOUBT).map_or(0.0, |own| own.0.abs())
    }
}
