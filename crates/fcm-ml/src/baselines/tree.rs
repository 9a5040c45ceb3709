use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::by_rows;

/// A decision tree that always splits the leaf that gains most, by Gini's index or by squared error.
///
/// linfa-trees cannot limit the leaves, and settles ties in hash order, so that two fits can differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    /// The most leaves; 101 by default, as in the SVM-FCM paper's baseline.
    #[schemars(range(min = 1, max = 100_000))]
    pub leaves: usize,
}

/// A fitted [`Tree`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeModel {
    features: usize,
    /// For each node, unless it is a leaf: the feature, its threshold, and the lower of its two children.
    splits: Vec<Option<(usize, f64, usize)>>,
    /// Each node's mean outputs.
    means: Samples,
}

struct Leaf {
    node: usize,
    rows: Vec<usize>,
    best: Split,
}

#[derive(Clone, Copy, Default)]
struct Split {
    gain: f64,
    feature: usize,
    threshold: f64,
}

impl Default for Tree {
    fn default() -> Self {
        Self { leaves: 101 }
    }
}

impl Estimator for Tree {
    type Model = TreeModel;

    /// Of equally good splits, the first feature's wins.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<TreeModel> {
        params::check(self)?;
        // Gini's index is the squared error of the classes' indicators.
        let (features, outputs) = (data.features(), data.outputs());
        let judged = if data.labels().is_some() {
            outputs.clone()
        } else {
            Scaler::standard(&outputs, 1.0).scaled(&outputs)
        };
        let (mut splits, mut means, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let mut fresh = vec![(0..data.rows()).collect::<Vec<_>>()];
        loop {
            for rows in fresh.drain(..) {
                let each = (0..features.width())
                    .into_par_iter()
                    .map(|at| best_split(features, &judged, &rows, at));
                let best = each
                    .collect::<Vec<_>>()
                    .into_iter()
                    .min_by(|a, b| b.gain.total_cmp(&a.gain))
                    .unwrap_or_default();
                means.extend(outputs.pick(&rows).means());
                leaves.push(Leaf { node: splits.len(), rows, best });
                splits.push(None);
            }
            let next = (0..leaves.len())
                .min_by(|&a, &b| leaves[b].best.gain.total_cmp(&leaves[a].best.gain))
                .unwrap_or(0);
            if leaves.len() >= self.leaves || leaves[next].best.gain <= 1e-9 {
                return Ok(TreeModel {
                    features: features.width(),
                    splits,
                    means: Samples::new(outputs.width(), means)?,
                });
            }
            let Leaf { node, rows, best: Split { feature, threshold, .. } } =
                leaves.swap_remove(next);
            splits[node] = Some((feature, threshold, splits.len()));
            fresh.extend(<[_; 2]>::from(
                rows.iter().partition(|&&row| features.row(row)[feature] <= threshold),
            ));
        }
    }

    fn candidates(&self) -> Vec<Self> {
        [self.leaves, 4, 20, 400].map(|leaves| Self { leaves }).into()
    }
}

fn best_split(features: &Samples, outputs: &Samples, rows: &[usize], feature: usize) -> Split {
    let mut sorted: Vec<_> = rows.iter().map(|&row| (features.row(row)[feature], row)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut total, mut left, count) =
        (vec![0.0; outputs.width()], vec![0.0; outputs.width()], rows.len() as f64);
    let add = |sums: &mut [f64], row: usize| {
        sums.iter_mut().zip(outputs.row(row)).for_each(|(sum, output)| *sum += output)
    };
    rows.iter().for_each(|&row| add(&mut total, row));
    let mut best = Split { feature, ..Split::default() };
    for (at, pair) in sorted.windows(2).enumerate() {
        add(&mut left, pair[0].1);
        let (below, middle) = ((at + 1) as f64, pair[0].0.midpoint(pair[1].0));
        if middle < pair[1].0 {
            let excess =
                left.iter().zip(&total).map(|(left, total)| (left - total * below / count).powi(2));
            let gain = excess.sum::<f64>() * count / (below * (count - below));
            best = if gain > best.gain { Split { gain, feature, threshold: middle } } else { best };
        }
    }
    best
}

impl Predictor for TreeModel {
    fn shape(&self) -> Option<Shape> {
        let is_sound = |(node, split): (usize, &Option<(usize, f64, usize)>)| {
            split.is_none_or(|(feature, _, child)| {
                feature < self.features && node < child && child < self.splits.len() - 1
            })
        };
        let is_consistent = !self.splits.is_empty()
            && self.splits.len() == self.means.len()
            && self.splits.iter().enumerate().all(is_sound);
        is_consistent.then_some(Shape { features: self.features, outputs: self.means.width() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        by_rows(features, self.means.width(), |row, scores| {
            let mut node = 0;
            while let Some((feature, threshold, child)) = self.splits[node] {
                node = child + usize::from(row[feature] > threshold);
            }
            scores.copy_from_slice(self.means.row(node));
        })
    }
}
