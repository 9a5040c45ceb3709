//! What a blend's next values depend on.

use fcm_data::{Result, Samples};
use serde::Serialize;

use super::FittedForecaster;
use crate::forecast::Past;

/// The step of a central difference, in standard deviations.
const NUDGE: f64 = 1e-3;
/// Smoothing reads far back, so it is followed for a season and so many rows more.
const FURTHER_LAGS: usize = 4;

/// How one past value moves the next value of a column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LagInfluence<Column = usize> {
    /// The column that acts.
    pub cause: Column,
    /// How many rows back; 1 is the last.
    pub lag: usize,
    /// The column that is forecast.
    pub effect: Column,
    /// The slope at the latest rows, in standard deviations of each.
    pub slope: f64,
}

impl FittedForecaster {
    /// Which column and lag drives which, strongest first. Those without effect are left out.
    ///
    /// # Errors
    /// If the models do not fit the recent rows.
    pub fn influences(&self) -> Result<Vec<LagInfluence>> {
        self.check()?;
        let (state, columns) = (&self.state, self.columns());
        let window = match state.forgotten {
            Some(_) => {
                Samples::from_fn(self.rows_read(), columns, |_, column| state.recent.row(0)[column])
            }
            None => Past::of(&state.recent).tail(self.rows_read()).to_samples(),
        };
        let smoothed = state.screen.season.unwrap_or(1) + FURTHER_LAGS;
        let lags =
            self.models().map(|model| model.reach().min(smoothed).max(model.shape.look_back));
        let (rows, mut influences) = (window.len(), Vec::new());
        let lags = 1..=lags.max().unwrap_or(1).min(rows);
        for (lag, cause) in lags.flat_map(|lag| (0..columns).map(move |cause| (lag, cause))) {
            let [below, above] = [-NUDGE, NUDGE].map(|nudge| {
                let mut nudged = window.clone();
                nudged.row_mut(rows - lag)[cause] += nudge * state.deviations[cause];
                self.blend(Past::of(&nudged), &[], &[rows], 1)
            });
            for (effect, (below, above)) in below?.row(0).iter().zip(above?.row(0)).enumerate() {
                let slope = (above - below) / (2.0 * NUDGE) / state.deviations[effect];
                let influence = LagInfluence { cause, lag, effect, slope };
                influences.extend((slope.abs() > 1e-6).then_some(influence));
            }
        }
        influences.sort_by(|a, b| b.slope.abs().total_cmp(&a.slope.abs()));
        Ok(influences)
    }
}
