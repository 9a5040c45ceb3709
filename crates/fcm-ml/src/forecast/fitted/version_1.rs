//! A forecaster of format version 1 may have been saved while it kept a jump from its model.

use fcm_data::Samples;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct HiddenJump {
    hidden: Option<Jump>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Jump {
    size: f64,
    /// For how many rows it has lasted.
    rows: usize,
}

impl HiddenJump {
    /// Adds each column's lasting jump to its rows, so many times.
    pub(super) fn add(jumps: &[Self], rows: &mut Samples, times: f64) {
        let lasting = jumps
            .iter()
            .map(|jump| jump.hidden.filter(|jump| jump.rows > 1).map_or(0.0, |jump| jump.size));
        rows.values_mut()
            .iter_mut()
            .zip(lasting.cycle())
            .for_each(|(value, size)| *value += times * size);
    }

    /// What it adds to either side of the interval.
    pub(super) fn widening(self) -> f64 {
        self.hidden.filter(|jump| jump.rows <= 3).map_or(0.0, |jump| jump.size.abs())
    }

    /// After further rows, which judge a single odd one anew.
    pub(super) fn after(self, rows: usize) -> Self {
        let lasting = self.hidden.filter(|jump| jump.rows > 1);
        Self { hidden: lasting.map(|jump| Jump { rows: jump.rows.saturating_add(rows), ..jump }) }
    }
}
