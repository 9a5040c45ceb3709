//! The usual baseline, which compares series step by step.

use fcm_data::model::Shape;
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Error, Result, Samples};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    LEAST_STEPS, MOST_CLASSES, SeriesEstimator, SeriesPredictor, WholeSeries, are_labelled,
    by_least_cost, check_series, class_count, row_for_each, width_of,
};
use crate::c_means::squared_distance;

/// The class of the training series at the least Euclidean distance, in the variables' own units.
///
/// Series are stretched to the training series' median length by linear interpolation, and gaps are closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NearestSeries {}

/// A fitted [`NearestSeries`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NearestSeriesModel {
    examples: Samples,
    labels: Vec<usize>,
    classes: usize,
    width: usize,
}

impl SeriesEstimator for NearestSeries {
    type Model = NearestSeriesModel;

    fn fit_watched(
        &self,
        all: &[WholeSeries],
        labels: &[usize],
        watch: Watch<'_>,
    ) -> Result<Self::Model> {
        report(watch, 0.0)?;
        let (classes, width) = (class_count(all, labels)?, width_of(all)?);
        Ok(NearestSeriesModel {
            examples: side_by_side(all)?,
            labels: labels.into(),
            classes,
            width,
        })
    }
}

impl SeriesPredictor for NearestSeriesModel {
    fn shape(&self) -> Option<Shape> {
        let length = self.examples.width().checked_div(self.width)?;
        let fits = length >= LEAST_STEPS
            && length * self.width == self.examples.width()
            && self.classes <= MOST_CLASSES
            && are_labelled(&self.examples, &self.labels, self.classes);
        fits.then_some(Shape { features: self.width, outputs: self.classes })
    }

    /// Minus the squared distance to each class's nearest example.
    fn scores(&self, all: &[WholeSeries], watch: Watch<'_>) -> Result<Samples> {
        check_series(all, self.shape().ok_or(Error::Damaged)?.features)?;
        row_for_each(all, self.classes, watch, |series| {
            let own = resampled(series, self.examples.width() / self.width);
            let distance = |example| squared_distance(&own, self.examples.row(example));
            Ok(by_least_cost(&self.labels, self.classes, distance))
        })
    }

    fn holds_rows(&self) -> bool {
        true
    }
}

/// A row for each series, with its steps end to end at the median length.
pub(super) fn side_by_side(all: &[WholeSeries]) -> Result<Samples> {
    let width = width_of(all)?;
    check_series(all, width)?;
    let mut lengths: Vec<_> = all.iter().map(WholeSeries::length).collect();
    let length = *lengths.select_nth_unstable(all.len() / 2).1;
    row_for_each(all, length * width, unwatched(), |series| Ok(resampled(series, length)))
}

/// Both lengths are at least 3.
fn resampled(series: &WholeSeries, length: usize) -> Vec<f64> {
    let rows: Vec<_> = series.rows().collect();
    let at = |step: usize| {
        let place = (step * (rows.len() - 1)) as f64 / (length - 1) as f64;
        let earlier = (place as usize).min(rows.len() - 2);
        let share = place - earlier as f64;
        rows[earlier].iter().zip(rows[earlier + 1]).map(move |(a, b)| a * (1.0 - share) + b * share)
    };
    (0..length).flat_map(at).collect()
}
