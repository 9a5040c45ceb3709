//! Support vector machines on standardised features, for classes or for numbers.

mod dual;
mod gaussian;
mod kernel;

use faer::Mat;
use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape, Targets};
use fcm_data::numeric::product;
use fcm_data::observer::{Watch, map_watched, report, step, unwatched};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::{add_to_columns, by_blocks, check_size, leave_vectors, scaled};

/// Errors within this many standard deviations of a numeric target cost nothing.
const TUBE: f64 = 0.1;

/// An SVM with the hinge loss, or for numbers the ε-insensitive one. Classes meet in pairs, and a
/// class's score is the sum of its margins, each cut off at ±1 if there are more than two.
///
/// A linear one is solved by dual coordinate descent, whose memory grows only with the rows. A Gaussian one
/// keeps at most 200 MB of its kernel, and takes up to 100,000 rows in one machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Svm {
    /// The cost C of each unit of loss; 1 by default.
    #[schemars(range(min = 1e-9, max = 1e9))]
    pub cost: f64,
    /// The narrowness of a Gaussian kernel, `exp(-gamma * mean squared difference)`; 1 is usual. With
    /// none, the machine is linear.
    #[schemars(range(min = 1e-9, max = 1e9))]
    #[serde(serialize_with = "params::optional_number")]
    pub gamma: Option<f64>,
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
        Self { cost: 1.0, gamma: None }
    }
}

impl Svm {
    pub(crate) fn with_other_costs(self) -> [Self; 3] {
        [1.0, 0.1, 10.0].map(|by| Self { cost: by * self.cost, ..self })
    }
}

impl Estimator for Svm {
    type Model = SvmModel;

    /// A kernel's solver stops at a tolerance, so even rounding moves it.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: self.gamma.is_some(), ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<SvmModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<SvmModel> {
        params::check(self)?;
        report(watch, 0.0)?;
        let features = Scaler::standard(data.features(), 1.0);
        let rows = features.scaled(data.features());
        let outputs = match data.targets() {
            Targets::Classes { names, .. } => Outputs::Classes(
                check_size("classes for an SVM", names.len(), 100).map(|()| names.len())?,
            ),
            Targets::Values(values) => Outputs::Values(Scaler::standard(values, 1.0)),
        };
        let machines = (0..outputs.machines()).map(|at| Machine::new(data, &outputs, at));
        let Some(gamma) = self.gamma else {
            let solve = |at| dual::solve(&rows, &Machine::new(data, &outputs, at), self.cost);
            let (found, biases): (Vec<_>, _) =
                map_watched(outputs.machines(), solve, watch)?.into_iter().unzip();
            let weights =
                Samples::from_fn(rows.width(), found.len(), |feature, at| found[at][feature]);
            return Ok(SvmModel { features, outputs, kernel: None, weights, biases });
        };
        let (factor, mut found, mut biases) = (gamma / rows.width() as f64, Vec::new(), Vec::new());
        for (at, machine) in machines.enumerate() {
            let watch = &mut step(watch, at, outputs.machines());
            let (alphas, bias) = gaussian::solve(&rows, &machine, self.cost, factor, watch)?;
            let supports = machine.rows.iter().zip(alphas).filter(|&(_, alpha)| alpha != 0.0);
            found.extend(supports.map(|(&row, alpha)| (row, at, alpha)));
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
        report(watch, 1.0)?;
        let kernel = Some((rows.pick(&used), factor));
        Ok(SvmModel { features, outputs, kernel, weights, biases })
    }

    fn candidates(&self) -> Vec<Self> {
        let with_width =
            |gamma: f64, by: f64| Self { cost: 10.0 * self.cost, gamma: Some(by * gamma) };
        let widths =
            self.gamma.into_iter().flat_map(|gamma| [0.3, 3.0].map(|by| with_width(gamma, by)));
        self.with_other_costs().into_iter().chain(widths).collect()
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

    /// The least and the greatest signed coefficient of one of its rows.
    fn bounds(&self, at: usize, cost: f64) -> [f64; 2] {
        let signed = self.wanted[at] * cost;
        if self.is_regression { [-cost, cost] } else { [signed.min(0.0), signed.max(0.0)] }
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

    fn holds_rows(&self) -> bool {
        self.kernel.is_some()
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
        let most = if classes > 2 { 1.0 } else { f64::INFINITY };
        let mut scores = Samples::from_fn(features.len(), classes, |_, _| 0.0);
        for (scores, margins) in scores.rows_mut().zip(margins.rows()) {
            for ([low, high], margin) in pairs(classes).zip(margins) {
                scores[high] += margin.clamp(-most, most);
                scores[low] -= margin.clamp(-most, most);
            }
        }
        scores
    }
}
