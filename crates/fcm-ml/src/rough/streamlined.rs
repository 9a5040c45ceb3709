use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_ROWS, distance, share_out};
use crate::support::{by_rows, check_size, unit_scaler};

/// The [fuzzy-rough network](crate::Frcn) cut down to its positive regions, built from a description.
///
/// Concepción and others proved that the map's steps never change the order of the positive concepts, and
/// that the negative ones decide nothing. So this runs no map: a class scores how far its positive region
/// is included in what is similar to the query. A query in no positive region goes with its nearest row.
/// The paper's second model is not built. The model keeps its training rows, of which there may be 50,000.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StreamlinedFrcn;

/// A fitted [`StreamlinedFrcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StreamlinedFrcnModel {
    scaler: Scaler,
    rows: Samples,
    labels: Vec<usize>,
    /// Each row's membership in its class's positive region: its distance to the nearest row of another.
    memberships: Vec<f64>,
    /// The sum of those for each class.
    sizes: Vec<f64>,
}

impl Estimator for StreamlinedFrcn {
    type Model = StreamlinedFrcnModel;

    fn fit(&self, data: &Dataset) -> Result<StreamlinedFrcnModel> {
        let labels = data.labels_for("streamlined-frcn")?.to_vec();
        check_size("rows for streamlined-frcn", data.rows(), MOST_ROWS)?;
        let scaler = unit_scaler(data.features());
        let rows = scaler.scaled(data.features());
        let membership = |row: usize| {
            let others = rows.rows().zip(&labels).filter(|&(_, &label)| label != labels[row]);
            others.map(|(other, _)| distance(rows.row(row), other)).fold(1.0, f64::min)
        };
        let memberships: Vec<_> = (0..rows.len()).into_par_iter().map(membership).collect();
        let mut sizes = vec![0.0; data.output_names().len()];
        labels.iter().zip(&memberships).for_each(|(&label, member)| sizes[label] += member);
        Ok(StreamlinedFrcnModel { scaler, rows, labels, memberships, sizes })
    }

    fn candidates(&self) -> Vec<Self> {
        vec![Self]
    }
}

impl Predictor for StreamlinedFrcnModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.sizes.len());
        let is_consistent = self.rows.shape() == [self.labels.len(), features]
            && self.memberships.len() == self.labels.len()
            && outputs > 0
            && self.labels.iter().all(|&label| label < outputs);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn holds_rows(&self) -> bool {
        true
    }

    /// Each class's share of the inclusions.
    fn scores(&self, features: &Samples) -> Samples {
        by_rows(&self.scaler.scaled(features), self.sizes.len(), |query, scores| {
            for ((row, member), &label) in self.rows.rows().zip(&self.memberships).zip(&self.labels)
            {
                scores[label] += (member - distance(query, row)).max(0.0);
            }
            scores.iter_mut().zip(&self.sizes).for_each(|(sum, size)| *sum /= size.max(1e-300));
            share_out(scores, query, &self.rows, &self.labels);
        })
    }
}
