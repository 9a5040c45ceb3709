use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, part, report, unwatched};
use fcm_data::statistics::median;
use fcm_data::{Result, Samples, Scaler, params, spread_indices};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_ROWS, distance, reduct, share_out};
use crate::support::{by_rows, check_size, unit_scaler};

/// The radius is measured around so many rows.
const PROBES: usize = 2000;
/// The weight of a boundary region's edge to its decision, where a positive region's is 1.
const BOUNDARY: f64 = 0.5;

/// The crisp rough cognitive network, built from a description, with the distance of [`Frcn`](crate::Frcn).
///
/// Neighbours are the rows within one radius. A row is in a class's positive region if all its neighbours
/// have that class, and in its boundary if only some do. A class scores the query's positive neighbours
/// and half its boundary ones, which is one step from the regions to the decisions; no map is iterated.
/// A tie goes to the class that more of the neighbours have, and a query without neighbours goes with its
/// nearest row. The model keeps its training rows, of which there may be 50,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rcn {
    /// The radius is the median distance to the k-th nearest row; 10 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub k: usize,
    /// Whether it first takes features greedily, while more of up to 1,000 rows become positive.
    pub selects_features: bool,
}

/// A fitted [`Rcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RcnModel {
    scaler: Scaler,
    selected: Vec<usize>,
    /// With the selected features only.
    rows: Samples,
    labels: Vec<usize>,
    radius: f64,
    /// What each row adds to each class's score.
    votes: Samples,
}

impl Default for Rcn {
    fn default() -> Self {
        Self { k: 10, selects_features: false }
    }
}

impl Estimator for Rcn {
    type Model = RcnModel;

    /// Of equally good features, the first is selected.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: self.selects_features, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<RcnModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<RcnModel> {
        let labels = data.labels_for("rcn")?.to_vec();
        params::check(self)?;
        check_size("rows for rcn", data.rows(), MOST_ROWS)?;
        let scaler = unit_scaler(data.features());
        let selected = match self.selects_features {
            true => {
                let rows = scaler.scaled(data.features());
                reduct::select(&rows, &labels, self.k, &mut part(watch, 0.0..0.5))?
            }
            false => (0..scaler.width()).collect(),
        };
        let rows = scaled_features(&scaler, &selected, data.features());
        let radius = radius(rows.len(), PROBES, self.k, |probe| {
            rows.rows().map(|row| distance(rows.row(probe), row)).collect()
        });
        report(watch, 0.5)?;
        let votes = by_rows(&rows, data.output_names().len(), |row, votes| {
            neighbours(row, &rows, radius).for_each(|other| votes[labels[other]] = 1.0);
            if votes.iter().sum::<f64>() > 1.0 {
                votes.iter_mut().for_each(|vote| *vote *= BOUNDARY);
            }
        });
        report(watch, 1.0)?;
        Ok(RcnModel { scaler, selected, rows, labels, radius, votes })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.k, 3, 30].map(|k| Self { k, ..*self }).into()
    }
}

impl RcnModel {
    /// The features that it looks at, in the order of their selection.
    pub fn selected(&self) -> &[usize] {
        &self.selected
    }
}

impl Predictor for RcnModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.votes.width());
        let is_consistent = self.rows.shape() == [self.labels.len(), self.selected.len()]
            && self.votes.len() == self.labels.len()
            && self.selected.iter().all(|&feature| feature < features)
            && self.labels.iter().all(|&label| label < outputs);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn holds_rows(&self) -> bool {
        true
    }

    /// Each class's share of the votes.
    fn scores(&self, features: &Samples) -> Samples {
        // All rows together have less of this than one vote, so it only settles ties.
        let own_class = BOUNDARY / (self.rows.len() + 1) as f64;
        let queries = scaled_features(&self.scaler, &self.selected, features);
        by_rows(&queries, self.votes.width(), |query, scores| {
            let mut counts = vec![0.0; scores.len()];
            for row in neighbours(query, &self.rows, self.radius) {
                scores.iter_mut().zip(self.votes.row(row)).for_each(|(sum, vote)| *sum += vote);
                counts[self.labels[row]] += 1.0;
            }
            scores.iter_mut().zip(counts).for_each(|(sum, count)| *sum += own_class * count);
            share_out(scores, query, &self.rows, &self.labels);
        })
    }
}

/// The median distance to the k-th nearest row, around so many evenly spread probes. `distances` gives
/// those from one row to all, itself included.
pub(super) fn radius(
    rows: usize,
    probes: usize,
    k: usize,
    distances: impl Fn(usize) -> Vec<f64> + Sync,
) -> f64 {
    let reach = |probe| *distances(probe).select_nth_unstable_by(k.min(rows - 1), f64::total_cmp).1;
    let reaches: Vec<_> = spread_indices(rows, probes).into_par_iter().map(reach).collect();
    // On a grid many rows lie just at the radius, and rounding must not part them.
    median(reaches.into_iter()).unwrap_or(0.0) + 1e-12
}

fn neighbours(query: &[f64], rows: &Samples, radius: f64) -> impl Iterator<Item = usize> {
    (0..rows.len()).filter(move |&row| distance(query, rows.row(row)) <= radius)
}

fn scaled_features(scaler: &Scaler, selected: &[usize], features: &Samples) -> Samples {
    Samples::from_fn(features.len(), selected.len(), |row, at| {
        scaler.scale(selected[at], features.row(row)[selected[at]])
    })
}
