use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Random, Result, Samples, params};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TreeModel;
use super::growth::{Grower, Growth};
use crate::support::{by_rows, check_size};

/// A tree has about one node for each row, and each node has a mean for each output.
const MOST_VALUES: usize = 50_000_000;

/// A random forest: the mean of fully grown [trees](super::Tree), each on a bootstrap sample of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Forest {
    /// The number of trees; 40 by default, as in the fuzzy systems review's baseline.
    #[schemars(range(min = 1, max = 10_000))]
    pub trees: usize,
    /// How many random features a split chooses from. By default all for numbers, and the square root of
    /// their number for classes.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub features: Option<usize>,
    /// Seeds the samples and the features.
    pub seed: u64,
}

/// A fitted [`Forest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForestModel {
    trees: Vec<TreeModel>,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 40, features: None, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Estimator for Forest {
    type Model = ForestModel;

    /// The features are drawn by their places.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<ForestModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<ForestModel> {
        params::check(self)?;
        let (rows, width) = (data.rows(), data.features().width());
        let values = rows.saturating_mul(self.trees).saturating_mul(data.output_names().len());
        check_size("rows times trees times classes or targets", values, MOST_VALUES)?;
        let usual = if data.labels().is_some() { width.isqrt() } else { width };
        let (grower, features) = (Grower::new(data), self.features.unwrap_or(usual).min(width));
        let grow = |tree: usize| {
            let (mut random, mut copies) = (Random::branch(self.seed, tree as u64), vec![0; rows]);
            (0..rows).for_each(|_| copies[random.below(rows)] += 1);
            grower.grow(&copies, Growth::Full { features, random: &mut random })
        };
        let mut trees = Vec::new();
        while trees.len() < self.trees {
            let end = self.trees.min(trees.len() + 4 * rayon::current_num_threads());
            trees.extend((trees.len()..end).into_par_iter().map(grow).collect::<Result<Vec<_>>>()?);
            report(watch, end as f64 / self.trees as f64)?;
        }
        Ok(ForestModel { trees })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.features, Some(1), Some(4), Some(16)]
            .map(|features| Self { features, ..*self })
            .into()
    }
}

impl Predictor for ForestModel {
    fn shape(&self) -> Option<Shape> {
        let shape = self.trees.first()?.shape()?;
        self.trees[1..].iter().all(|tree| tree.shape() == Some(shape)).then_some(shape)
    }

    /// Most leaves hold one row's targets, and the splits above them close in on its features.
    fn holds_rows(&self) -> bool {
        true
    }

    fn scores(&self, features: &Samples) -> Samples {
        by_rows(features, self.trees[0].means.width(), |row, scores| {
            for tree in &self.trees {
                scores.iter_mut().zip(tree.leaf_means(row)).for_each(|(sum, mean)| *sum += mean);
            }
            scores.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
        })
    }

    fn to_probabilities(&self, _: &mut [f64]) -> bool {
        true
    }
}
