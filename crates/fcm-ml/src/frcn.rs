use faer::Mat;
use fcm_core::Named;
use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::network::{InnerMap, Network, concepts};
use crate::rough::{MOST_ROWS, distance};
use crate::support::{by_rows, check_size, unit_scaler};

const REGIONS: [&str; 4] = ["positive", "negative", "boundary", "decision"];

/// The fuzzy-rough cognitive network. It is built from descriptions alone, and may differ from its
/// authors' program.
///
/// Similarity is 1 less the mean absolute difference of features that are scaled from 0 to 1, with
/// Łukasiewicz's operators. A training row is then in its class's positive region as far as the nearest
/// row of another class is away. Each class has a concept for its positive, negative and boundary
/// regions, which start at how far the query is included in them, and one that decides.
///
/// The positive concepts start relative to the most active one: on the raw scale the sigmoid would lose
/// their differences. The model keeps its training rows, of which there may be 50,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Frcn {
    /// The map's steps; 3 by default. With many classes, more let the positive concepts fade to one level.
    #[schemars(range(min = 1, max = 1000))]
    pub steps: usize,
}

/// A fitted [`Frcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrcnModel {
    scaler: Scaler,
    rows: Samples,
    labels: Vec<usize>,
    /// Each row's distance to the nearest row of each class, which is 0 for its own.
    distances: Samples,
    network: Network,
}

impl Default for Frcn {
    fn default() -> Self {
        Self { steps: 3 }
    }
}

impl Estimator for Frcn {
    type Model = FrcnModel;

    fn fit(&self, data: &Dataset) -> Result<FrcnModel> {
        let (labels, classes) = (data.labels_for("frcn")?.to_vec(), data.output_names().len());
        params::check(self)?;
        check_size("rows for frcn", data.rows(), MOST_ROWS)?;
        let scaler = unit_scaler(data.features());
        let rows = scaler.scaled(data.features());
        let distances = by_rows(&rows, classes, |row, nearest| {
            nearest.fill(1.0);
            rows.rows().zip(&labels).for_each(|(other, &class)| {
                nearest[class] = nearest[class].min(distance(row, other))
            });
        });
        let shares_boundary = |a: usize, b: usize| {
            distances.rows().zip(&labels).any(|(nearest, &label)| {
                regions(nearest, label, a)[2] + regions(nearest, label, b)[2] > 1.0
            })
        };
        let overlaps: Vec<_> = (0..classes * classes)
            .into_par_iter()
            .map(|at| shares_boundary(at / classes, at % classes))
            .collect();
        let weight = |from: usize, to: usize| match (from % 4, to % 4, from / 4 == to / 4) {
            (0, 0 | 3, true) | (1, 1, true) | (2, 2, true) => 1.0,
            (0, 0 | 3, false) | (1, 3, true) => -1.0,
            (2, 3, is_same_class) if is_same_class || overlaps[from / 4 * classes + to / 4] => 0.5,
            _ => 0.0,
        };
        let weights = Samples::from_fn(4 * classes, 4 * classes, weight);
        let network =
            Network::new(weights, Named::new("sigmoid").with("lambda", 5.0), 1.0, self.steps);
        Ok(FrcnModel { scaler, rows, labels, distances, network })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.steps, 1, 2].map(|steps| Self { steps }).into()
    }
}

impl FrcnModel {
    /// The map of the regions. Its concepts are not features, so it takes no row.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let regions_of = |class| REGIONS.map(|region| format!("{class}: {region}"));
        let regions: Vec<_> = names.classes.iter().flat_map(regions_of).collect();
        self.network.export(concepts(&regions, &[]))
    }
}

impl Predictor for FrcnModel {
    fn shape(&self) -> Option<Shape> {
        let ([rows, outputs], features) = (self.distances.shape(), self.scaler.width());
        let is_consistent = self.rows.shape() == [rows, features]
            && self.labels.len() == rows
            && self.labels.iter().all(|&label| label < outputs)
            && self.network.size()? == 4 * outputs
            && self.network.steps > 0;
        is_consistent.then_some(Shape { features, outputs })
    }

    fn holds_rows(&self) -> bool {
        true
    }

    /// The deciding concepts' last raw inputs, which rank them as their activations do.
    fn scores(&self, features: &Samples) -> Samples {
        let classes = self.distances.width();
        let members = self.distances.rows().zip(&self.labels);
        let members: Vec<_> = members
            .flat_map(|(nearest, &label)| {
                (0..classes).flat_map(move |at| regions(nearest, label, at))
            })
            .collect();
        let sizes = Samples::from_fn(self.rows.len(), 3 * classes, |row, at| {
            members[row * 3 * classes + at]
        })
        .means();
        by_rows(&self.scaler.scaled(features), classes, |query, scores| {
            let (mut sums, mut nearest) = (vec![0.0; 3 * classes], (f64::INFINITY, 0));
            for ((row, members), &label) in
                self.rows.rows().zip(members.chunks(3 * classes)).zip(&self.labels)
            {
                let apart = distance(query, row);
                sums.iter_mut()
                    .zip(members)
                    .for_each(|(sum, member)| *sum += (member - apart).max(0.0));
                nearest = if apart < nearest.0 { (apart, label) } else { nearest };
            }
            sums.iter_mut()
                .zip(&sizes)
                .for_each(|(sum, size)| *sum /= (size * self.rows.len() as f64).max(1e-300));
            // A query in no positive region goes with its nearest row.
            let most = sums.iter().step_by(3).copied().fold(0.0, f64::max);
            let start = Mat::from_fn(1, 4 * classes, |_, at| match (at / 4, at % 4) {
                (class, 0) if most > 0.0 => sums[3 * class] / most,
                (class, 0) => f64::from(class == nearest.1),
                (_, 3) => 0.0,
                (class, region) => sums[3 * class + region],
            });
            let mut raw = start.clone();
            self.network.raw(
                self.network.advance(start.as_ref(), self.network.steps - 1).as_ref(),
                raw.as_mut(),
            );
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score = raw[(0, 4 * class + 3)]);
        })
    }
}

/// A training row's membership in a class's positive, negative and boundary regions.
fn regions(distances: &[f64], label: usize, class: usize) -> [f64; 3] {
    let others =
        distances.iter().enumerate().filter(|&(other, _)| other != class).map(|(_, &apart)| apart);
    let lower = if label == class { others.fold(1.0, f64::min) } else { 0.0 };
    [lower, distances[class], 1.0 - distances[class] - lower]
}
