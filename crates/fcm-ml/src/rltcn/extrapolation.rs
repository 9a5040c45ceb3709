use faer::{Mat, MatRef};
use fcm_data::model::{Dataset, Estimator, Shape};
use fcm_data::{Result, Samples};
use serde::{Deserialize, Serialize};

use super::Rltcn;

/// Continues a regressor in straight lines beyond its training rows, where nothing holds its bends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Extrapolation {
    /// Each feature's least and greatest value in training.
    ranges: Vec<[f64; 2]>,
    /// Those of plain ridge regression, with a row for each feature.
    slopes: Samples,
}

impl Extrapolation {
    pub(super) fn fit(data: &Dataset) -> Result<Self> {
        let line = Rltcn::linear().fit(data)?;
        let slopes = Samples::from_fn(line.outer.len(), line.outer.width(), |feature, output| {
            line.outer.row(feature)[output] / line.states.scaler.columns()[feature][1]
        });
        Ok(Self { ranges: data.features().ranges(), slopes })
    }

    pub(super) fn fits(&self, Shape { features, outputs }: Shape) -> bool {
        self.slopes.shape() == [features, outputs] && self.ranges.len() == features
    }

    /// The scores `within` gives the nearest point inside the ranges, plus the lines from there.
    pub(super) fn scores(
        &self,
        rows: MatRef<'_, f64>,
        within: impl Fn(MatRef<'_, f64>) -> Mat<f64>,
    ) -> Mat<f64> {
        let nearest = Mat::from_fn(rows.nrows(), rows.ncols(), |row, at| {
            rows[(row, at)].max(self.ranges[at][0]).min(self.ranges[at][1])
        });
        let beyond = Mat::from_fn(rows.nrows(), rows.ncols(), |row, at| {
            (rows[(row, at)] - nearest[(row, at)]).clamp(-1e150, 1e150)
        });
        within(nearest.as_ref()) + beyond * self.slopes.view()
    }
}
