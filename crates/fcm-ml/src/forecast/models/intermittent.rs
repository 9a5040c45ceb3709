use fcm_data::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forecast::{ForecastModel, ForecastShape, Forecaster, Past, SearchSpace};

/// The rows that a forecast reads.
const REACH: usize = 400;

/// The method of Teunter, Syntetos and Babai, for demand that is often 0. It smooths the chance of any
/// demand in every row, and its size in the rows that have some. The forecast is their product, a mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Intermittent {
    /// The weight of the latest row. Validation chooses it, unless it is given.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
}

/// A fitted [`Intermittent`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IntermittentModel {
    rate: f64,
    columns: usize,
}

impl Default for Intermittent {
    fn default() -> Self {
        Self { rate: 0.1 }
    }
}

impl Forecaster for Intermittent {
    type Model = IntermittentModel;

    fn look_back(&self) -> usize {
        1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<IntermittentModel> {
        Ok(IntermittentModel { rate: self.rate, columns: past.width() })
    }

    fn candidates(&self, space: &SearchSpace) -> Vec<Self> {
        let rates: &[f64] =
            if space.is_alone || space.is_intermittent { &[0.1, 0.02] } else { &[] };
        rates.iter().map(|&rate| Self { rate }).collect()
    }

    fn details(&self) -> String {
        format!("rate {}", self.rate)
    }
}

impl ForecastModel for IntermittentModel {
    fn shape(&self) -> Option<ForecastShape> {
        (0.0..=1.0).contains(&self.rate).then_some(ForecastShape::new(self.columns, 1))
    }

    fn reach(&self) -> usize {
        REACH
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, next) in next.iter_mut().enumerate() {
            let seen = window.seen(column).filter(|value| !value.is_nan());
            let chance = self.smoothed(seen.clone().map(|value| f64::from(value != 0.0)));
            *next = chance * self.smoothed(seen.filter(|&value| value != 0.0));
        }
    }

    fn forecast(&self, windows: &[Past<'_>], steps: usize) -> fcm_data::Samples {
        let mut forecasts = fcm_data::Samples::zeros(windows.len(), steps * self.columns);
        for (forecast, &window) in forecasts.rows_mut().zip(windows) {
            let (first, later) = forecast.split_at_mut(self.columns);
            self.next(window, first);
            later.chunks_mut(self.columns).for_each(|row| row.copy_from_slice(first));
        }
        forecasts
    }
}

impl IntermittentModel {
    /// The first values count as in a plain mean, so that none of them is the start.
    fn smoothed(&self, values: impl Iterator<Item = f64>) -> f64 {
        values.zip(1..).fold(0.0, |level, (value, count)| {
            level + self.rate.max(f64::from(count).recip()) * (value - level)
        })
    }
}

#[cfg(test)]
mod tests {
    use fcm_data::Samples;

    use super::*;

    #[test]
    fn it_matches_a_hand_calculation() {
        // The chance goes 1, 0.5, 0.25, 0.625, and the size 4, 3.
        let (series, mut next) = (Samples::new(1, vec![4.0, 0.0, 0.0, 2.0]).unwrap(), [0.0]);
        IntermittentModel { rate: 0.5, columns: 1 }.next(Past::of(&series), &mut next);
        assert_eq!(next, [0.625 * 3.0]);
    }
}
