//! How a column becomes concepts, and those a value again.

use std::fmt::Debug;

use faer::Mat;
use fcm_data::Result;
use fcm_data::numeric::{gram, product, solve_ridge};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::forecast::SearchSpace;

/// How an [`Hfcm`](super::Hfcm) turns one column into concepts, and back.
pub trait Decomposition:
    Copy + Debug + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    /// The concepts of one column.
    fn count(self) -> usize;

    /// Each concept along a window.
    fn split(self, window: Vec<f64>, learned: &[f64]) -> Vec<Vec<f64>>;

    /// The decompositions that validation chooses among, and the usual orders for them.
    fn candidates(space: &SearchSpace) -> (Vec<Self>, &'static [usize]);

    /// The rows that a window needs before the first whose concepts hold.
    fn lead_in(self) -> usize {
        0
    }

    /// What it learns from a column's training `rows`, or from the `values` that its windows show.
    ///
    /// # Errors
    /// If they do not suit it.
    fn learn(self, _rows: &[f64], _values: &[f64]) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    /// How many numbers that is.
    fn learned_count(self) -> usize {
        0
    }

    /// The value that these concepts stand for.
    fn join(self, concepts: &[f64], _learned: &[f64]) -> f64 {
        concepts.iter().sum()
    }
}

/// No decomposition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Undivided {
    /// The concepts are the columns.
    Columns,
}

impl Decomposition for Undivided {
    fn count(self) -> usize {
        1
    }

    fn split(self, window: Vec<f64>, _learned: &[f64]) -> Vec<Vec<f64>> {
        vec![window]
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self::Columns], &[1, 2, 3, 5, 8])
    }
}

/// The least and greatest of some values. They differ.
pub(super) fn range(values: &[f64]) -> [f64; 2] {
    let low = values.iter().copied().fold(f64::MAX, f64::min);
    let high = values.iter().copied().fold(f64::MIN, f64::max);
    if low < high { [low, high] } else { [low - low.abs().max(1.0), low + low.abs().max(1.0)] }
}

/// A weight for each concept and then an intercept, by which ridge regression recovers values from their concepts.
pub(super) fn read_out(concepts: &[Vec<f64>], values: &[f64]) -> Result<Vec<f64>> {
    let cell = |row: usize, at: usize| concepts.get(at).map_or(1.0, |concept| concept[row]);
    let inputs = Mat::from_fn(values.len(), concepts.len() + 1, cell);
    let cross =
        product(inputs.transpose(), Mat::from_fn(values.len(), 1, |row, _| values[row]).as_ref());
    let penalty = 1e-7 * values.len() as f64;
    Ok(solve_ridge(gram(inputs.as_ref()).as_ref(), cross.as_ref(), penalty, concepts.len())?
        .col_as_slice(0)
        .to_vec())
}

/// The value of some concepts, by their [`read_out`].
pub(super) fn read(concepts: &[f64], read_out: &[f64]) -> f64 {
    concepts.iter().chain(&[1.0]).zip(read_out).map(|(concept, weight)| concept * weight).sum()
}
