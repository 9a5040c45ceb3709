use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::{Result, Samples, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::growth::{Grower, Growth};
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
    pub(super) features: usize,
    /// For each node, unless it is a leaf: the feature, its threshold, and the lower of its two children.
    pub(super) splits: Vec<Option<(usize, f64, usize)>>,
    /// Each node's mean outputs.
    pub(super) means: Samples,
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
        Grower::new(data).grow(&vec![1; data.rows()], Growth::BestFirst { leaves: self.leaves })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.leaves, 4, 20, 400].map(|leaves| Self { leaves }).into()
    }
}

impl TreeModel {
    /// The mean outputs of a row's leaf.
    pub(super) fn leaf_means(&self, row: &[f64]) -> &[f64] {
        let mut node = 0;
        while let Some((feature, threshold, child)) = self.splits[node] {
            node = child + usize::from(row[feature] > threshold);
        }
        self.means.row(node)
    }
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
            scores.copy_from_slice(self.leaf_means(row))
        })
    }
}
