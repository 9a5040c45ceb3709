use fcm_data::Result;
use fcm_ml::forecast::{ForecastModel, ForecastShape, Forecaster, Past};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Continues the straight line from an earlier row to the last.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Drift {
    /// Over how many steps the slope is measured.
    #[schemars(range(min = 1, max = 1000))]
    pub span: usize,
}

/// What [`Drift`] learns: each column's change in one step.
#[derive(Debug, Serialize, Deserialize)]
pub struct Slopes(Vec<f64>);

impl Forecaster for Drift {
    type Model = Slopes;

    fn look_back(&self) -> usize {
        1
    }

    fn least_rows(&self, _horizon: usize) -> usize {
        self.span + 1
    }

    fn fit(&self, past: Past<'_>, _horizon: usize) -> Result<Slopes> {
        let latest = past.tail(self.span + 1);
        let slope = |column| (latest.last(column) - latest.at(0, column)) / self.span as f64;
        Ok(Slopes((0..past.width()).map(slope).collect()))
    }
}

impl ForecastModel for Slopes {
    fn shape(&self) -> Option<ForecastShape> {
        Some(ForecastShape::new(self.0.len(), 1))
    }

    fn next(&self, window: Past<'_>, next: &mut [f64]) {
        for (column, slope) in self.0.iter().enumerate() {
            next[column] = window.last(column) + slope;
        }
    }
}
