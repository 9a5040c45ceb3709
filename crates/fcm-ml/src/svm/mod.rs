//! Support vector machines on standardised features, for classes or for numbers.

mod dual;

use faer::Mat;
use fcm_data::model::{Dataset, Estimator, Predictor, Shape, Targets};
use fcm_data::numeric::product;
use fcm_data::{Result, Samples, Scaler};
use linfa::traits::Fit;
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{
    add_to_columns, by_blocks, check_range, check_size, leave_vectors, refused, scaled,
};

/// linfa-svm holds the whole kernel matrix, which is 800 MB at this size.
const MOST_KERNEL_ROWS: usize = 10_000;
/// Errors within this many standard deviations of a numeric target cost nothing.
const TUBE: f64 = 0.1;

/// An SVM with the hinge loss, or for numbers the ε-insensitive one. Classes meet in pairs, and a
/// class's score is the sum of its margins, each cut off at ±1 if there are more than two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Svm {
    /// The cost of each unit of loss; 1 by default.
    pub c: f64,
    /// Linear by default.
    pub kernel: Kernel,
}

/// How an SVM compares rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// By our own dual coordinate descent, whose memory grows only with the rows.
    Linear,
    /// `exp(-gamma * mean squared difference)`, by linfa-svm, for up to 10,000 rows in one machine.
    Gaussian {
        /// 1 is usual.
        gamma: f64,
    },
}

/// A fitted [`Svm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SvmModel {
    features: Scaler,
    outputs: Outputs,
    /// The support vectors, and the factor on their squared distances. `None` if it is linear.
    kernel: Option<(Samples, f64)>,
    /// A row for each feature or support vector, and a column for each machine.
    weights: Samples,
    biases: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Outputs {
    Classes(usize),
    Values(Scaler),
}

/// One machine's problem: some rows, each with a sign or a standardised value.
struct Machine {
    rows: Vec<usize>,
    wanted: Vec<f64>,
    is_regression: bool,
}

impl Default for Svm {
    fn default() -> Self {
        Self { c: 1.0, kernel: Kernel::Linear }
    }
}

impl Estimator for Svm {
    type Model = SvmModel;

    fn fit(&self, data: &Dataset) -> Result<SvmModel> {
        check_range("C", self.c, [1e-9, 1e9])?;
        let features = Scaler::standard(data.features(), 1.0);
        let rows = features.scaled(data.features());
        let outputs = match data.targets() {
            Targets::Classes { names, .. } => Outputs::Classes(
                check_size("classes for an SVM", names.len(), 100).map(|()| names.len())?,
            ),
            Targets::Values(values) => Outputs::Values(Scaler::standard(values, 1.0)),
        };
        let machines = (0..outputs.machines()).map(|at| Machine::new(data, &outputs, at));
        let Kernel::Gaussian { gamma } = self.kernel else {
            let each = (0..outputs.machines())
                .into_par_iter()
                .map(|at| dual::solve(&rows, &Machine::new(data, &outputs, at), self.c));
            let (found, biases): (Vec<_>, _) = each.unzip();
            let weights =
                Samples::from_fn(rows.width(), found.len(), |feature, at| found[at][feature]);
            return Ok(SvmModel { features, outputs, kernel: None, weights, biases });
        };
        check_range("gamma", gamma, [1e-9, 1e9])?;
        let (factor, mut found, mut biases) = (gamma / rows.width() as f64, Vec::new(), Vec::new());
        for (at, machine) in machines.enumerate() {
            let (alphas, bias) = machine.by_linfa(&rows, self.c, factor)?;
            found.extend(
                machine
                    .rows
                    .iter()
                    .zip(alphas)
                    .filter(|&(_, alpha)| alpha != 0.0)
                    .map(|(&row, alpha)| (row, at, alpha)),
            );
            biases.push(bias);
        }
        let mut used: Vec<_> = found.iter().map(|&(row, ..)| row).chain([0]).collect();
        used.sort_unstable();
        used.dedup();
        let mut weights = Samples::from_fn(used.len(), biases.len(), |_, _| 0.0);
        for (row, at, alpha) in found {
            weights.values_mut()
                [used.partition_point(|&earlier| earlier < row) * biases.len() + at] = alpha;
        }
        Ok(SvmModel {
            features,
            outputs,
            kernel: Some((rows.pick(&used), factor)),
            weights,
            biases,
        })
    }
}

impl Outputs {
    fn machines(&self) -> usize {
        match self {
            Self::Classes(count) => count.saturating_mul(count.saturating_sub(1)) / 2,
            Self::Values(scaler) => scaler.width(),
        }
    }

    fn count(&self) -> usize {
        if let Self::Classes(count) = self { *count } else { self.machines() }
    }
}

/// Each machine's `[negative, positive]` class.
fn pairs(classes: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..classes).flat_map(|high| (0..high).map(move |low| [low, high]))
}

impl Machine {
    fn new(data: &Dataset, outputs: &Outputs, at: usize) -> Self {
        let wanted = |row: usize| match outputs {
            Outputs::Values(scaler) => Some(scaler.scale(at, data.output(row, at))),
            Outputs::Classes(_) => None,
        };
        let pair = pairs(data.output_names().len()).nth(at).unwrap_or_default();
        let sign = |row: usize| {
            Some(data.output(row, pair[1]) - data.output(row, pair[0])).filter(|&sign| sign != 0.0)
        };
        let (rows, wanted) = (0..data.rows())
            .filter_map(|row| Some((row, wanted(row).or_else(|| sign(row))?)))
            .unzip();
        Self { rows, wanted, is_regression: data.labels().is_none() }
    }

    /// Each row's signed coefficient, and the bias.
    fn by_linfa(&self, all: &Samples, c: f64, factor: f64) -> Result<(Vec<f64>, f64)> {
        check_size("rows for a kernel SVM", self.rows.len(), MOST_KERNEL_ROWS)?;
        let records = Array2::from_shape_fn((self.rows.len(), all.width()), |(row, at)| {
            all.row(self.rows[row])[at]
        });
        // Its Gaussian parameter is the divisor, and its shrinking panics, so that stays off.
        let (alpha, rho) = if self.is_regression {
            let settings = linfa_svm::Svm::<f64, f64>::params()
                .c_svr(c, Some(TUBE))
                .eps(1e-3)
                .gaussian_kernel(factor.recip());
            let fitted = settings
                .fit(&linfa::Dataset::new(records, Array1::from(self.wanted.clone())))
                .map_err(refused)?;
            (fitted.alpha, fitted.rho)
        } else {
            let settings = linfa_svm::Svm::<f64, bool>::params()
                .pos_neg_weights(c, c)
                .eps(1e-3)
                .gaussian_kernel(factor.recip());
            let signs: Array1<_> = self.wanted.iter().map(|&sign| sign > 0.0).collect();
            let fitted = settings.fit(&linfa::Dataset::new(records, signs)).map_err(refused)?;
            (fitted.alpha, fitted.rho)
        };
        Ok((alpha, if rho.is_finite() { -rho } else { 0.0 }))
    }
}

impl SvmModel {
    /// A linear machine's weights on the standardised features, with a column for each pair of classes
    /// or each target, and their biases.
    pub fn linear_weights(&self) -> Option<(&Samples, &[f64])> {
        self.kernel.is_none().then_some((&self.weights, &self.biases))
    }
}

impl Predictor for SvmModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.features.width();
        let [inputs, kernel_width] =
            self.kernel.as_ref().map_or([features; 2], |(vectors, _)| vectors.shape());
        let is_consistent = self.weights.shape() == [inputs, self.outputs.machines()]
            && self.biases.len() == self.weights.width()
            && kernel_width == features;
        is_consistent.then_some(Shape { features, outputs: self.outputs.count() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let margins = by_blocks(features, self.biases.len(), |rows| {
            let mut inputs = scaled(&self.features, rows);
            if let Some((vectors, factor)) = &self.kernel {
                let (products, sizes): (_, Vec<_>) = (
                    product(inputs.as_ref(), vectors.view().transpose()),
                    inputs.row_iter().map(|row| row.squared_norm_l2()).collect(),
                );
                let others: Vec<_> =
                    vectors.view().row_iter().map(|vector| vector.squared_norm_l2()).collect();
                leave_vectors();
                inputs = Mat::from_fn(sizes.len(), others.len(), |i, j| {
                    (-factor * (sizes[i] + others[j] - 2.0 * products[(i, j)]).max(0.0)).exp()
                });
            }
            let mut margins = product(inputs.as_ref(), self.weights.view());
            add_to_columns(&mut margins, &self.biases);
            margins
        });
        let classes = match &self.outputs {
            Outputs::Values(scaler) => return scaler.unscaled(margins),
            Outputs::Classes(count) => *count,
        };
        let (most, mut scores) = (
            if classes > 2 { 1.0 } else { f64::INFINITY },
            Samples::from_fn(features.len(), classes, |_, _| 0.0),
        );
        for (scores, margins) in scores.rows_mut().zip(margins.rows()) {
            for ([low, high], margin) in pairs(classes).zip(margins) {
                scores[high] += margin.clamp(-most, most);
                scores[low] -= margin.clamp(-most, most);
            }
        }
        scores
    }
}
