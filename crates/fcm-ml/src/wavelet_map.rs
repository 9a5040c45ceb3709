//! The low-level classifier whose activation is a wavelet.

use faer::Mat;
use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, part, step, unwatched};
use fcm_data::{Bounds, Random, Result, Samples, Scaler, params, spread_indices};
use fcm_learn::gradient::LossFunction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layer::{Layer, cross_entropy};
use crate::support::{by_blocks, leave_vectors, minimise, scaled, softmax};

/// The logits are so many times the outputs, which alone would cap the probabilities.
const SHARPNESS: f64 = 5.0;
const MOST_ROWS: usize = 20_000;
/// A random start is tried on so many rows, for so many steps.
const TRIAL_ROWS: usize = 500;
const TRIAL_STEPS: usize = 25;

/// The wavelet map, built from the FCM survey's description. Held features drive an output for each class
/// through one step of the Mexican hat, (1 − u²)·exp(−u²/2). An output is active only where its raw input
/// u is near 0, so a class is a band, which may lie between parts of another.
///
/// L-BFGS minimises the cross-entropy of five times the outputs, on at most 20,000 rows. The loss has
/// local minima, so it keeps the best of three starts: no weights, least squares, and the best of some
/// short trials from random weights.
///
/// The weights and biases take up the wavelet's dilation and shift. The paper also chooses among activations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaveletMap {
    /// The factor on the squared weights, beside the sum of the rows' cross-entropies; 1 by default.
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: f64,
    /// The steps of L-BFGS from each start; 150 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub iterations: usize,
    /// The short trials from random weights; 20 by default.
    #[schemars(range(min = 1, max = 1000))]
    pub trials: usize,
    /// Seeds those weights.
    pub seed: u64,
}

/// A fitted [`WaveletMap`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaveletMapModel {
    scaler: Scaler,
    layer: Layer,
}

/// The loss of a layer's parameters.
struct CrossEntropy {
    layer: Layer,
    rows: Mat<f64>,
    labels: Vec<usize>,
    penalty: f64,
}

impl Default for WaveletMap {
    fn default() -> Self {
        Self { penalty: 1.0, iterations: 150, trials: 20, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Estimator for WaveletMap {
    type Model = WaveletMapModel;

    /// Each weight of a trial starts at the next random number.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<WaveletMapModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<WaveletMapModel> {
        let labels = data.labels_for("wavelet-map")?;
        params::check(self)?;
        let scaler = Scaler::standard(data.features(), 1.0).within([-4.0, 4.0]);
        let picked = spread_indices(data.rows(), MOST_ROWS);
        let rows = scaled(&scaler, data.features().pick(&picked).view());
        let layer = Layer::ridge(rows.as_ref(), data.outputs().pick(&picked).view(), 1e-3)?;
        // The hat crosses 0 at u = 1, where it is steep. Least squares puts a class's own rows at its peak.
        let [flat, fitted] = [0.0, -1.0].map(|by| layer.clone().rescaled(by, 1.0).parameters());
        let labels = picked.iter().map(|&row| labels[row]).collect();
        let mut loss = CrossEntropy { layer, rows, labels, penalty: self.penalty };
        let (trials, steps) = (self.random_starts(&loss.layer), TRIAL_STEPS.min(self.iterations));
        let tried = loss.on_few_rows().best_from(&trials, steps, &mut part(watch, 0.0..0.2))?;
        let watch = &mut part(watch, 0.2..1.0);
        let best = loss.best_from(&[flat, fitted, tried], self.iterations, watch)?;
        loss.layer.load(&best);
        Ok(WaveletMapModel { scaler, layer: loss.layer })
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|by| Self { penalty: by * self.penalty, ..*self }).into()
    }
}

impl WaveletMap {
    /// Parameters for a layer of this shape. The raw inputs spread about as widely as the hat.
    fn random_starts(&self, layer: &Layer) -> Vec<Vec<f64>> {
        let (mut random, [inputs, outputs]) = (Random::new(self.seed), layer.weights.shape());
        let deviation = (2.0 / inputs as f64).sqrt();
        let start = |_| {
            let weights = Samples::from_fn(inputs, outputs, |_, _| deviation * random.normal());
            Layer { weights, biases: vec![1.0; outputs] }.parameters()
        };
        (0..self.trials).map(start).collect()
    }
}

impl Predictor for WaveletMapModel {
    fn shape(&self) -> Option<Shape> {
        self.layer.shape(self.scaler.width())
    }

    /// The outputs' activations.
    fn scores(&self, features: &Samples) -> Samples {
        by_blocks(features, self.layer.biases.len(), |rows| {
            let raw = self.layer.raw(scaled(&self.scaler, rows).as_ref());
            leave_vectors();
            Mat::from_fn(raw.nrows(), raw.ncols(), |row, class| hat(raw[(row, class)]).0)
        })
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        scores.iter_mut().for_each(|score| *score *= SHARPNESS);
        softmax(scores);
        true
    }
}

impl CrossEntropy {
    fn on_few_rows(&self) -> Self {
        let picked = spread_indices(self.labels.len(), TRIAL_ROWS);
        let cell = |row: usize, at: usize| self.rows[(picked[row], at)];
        Self {
            layer: self.layer.clone(),
            rows: Mat::from_fn(picked.len(), self.rows.ncols(), cell),
            labels: picked.iter().map(|&row| self.labels[row]).collect(),
            penalty: self.penalty,
        }
    }

    /// The parameters of least loss, after so many steps from each start.
    fn best_from(
        &mut self,
        starts: &[Vec<f64>],
        steps: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<f64>> {
        let bounds = vec![Bounds::FREE; self.layer.parameter_count()];
        let (mut least, mut best) = (f64::INFINITY, self.layer.parameters());
        for (at, start) in starts.iter().enumerate() {
            let found = minimise(self, start, &bounds, steps, &mut step(watch, at, starts.len()))?;
            let value = self.evaluate(&found, &mut vec![0.0; found.len()]);
            if value < least {
                (least, best) = (value, found);
            }
        }
        Ok(best)
    }
}

impl LossFunction for CrossEntropy {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.layer.load(point);
        let mut logits = self.layer.raw(self.rows.as_ref());
        let mut slopes = logits.clone();
        leave_vectors();
        faer::zip!(&mut logits, &mut slopes).for_each(|faer::unzip!(logit, slope)| {
            let (value, derivative) = hat(*logit);
            (*logit, *slope) = (SHARPNESS * value, SHARPNESS * derivative);
        });
        let mut loss = cross_entropy(&mut logits, &self.labels);
        faer::zip!(&mut slopes, &logits).for_each(|faer::unzip!(slope, outer)| *slope *= outer);
        Layer::fill_gradient(self.rows.as_ref(), &slopes, gradient);
        for (slope, weight) in gradient.iter_mut().zip(self.layer.weights.values()) {
            loss += self.penalty * weight * weight;
            *slope += 2.0 * self.penalty * weight;
        }
        let rows = self.labels.len() as f64;
        gradient.iter_mut().for_each(|slope| *slope /= rows);
        loss / rows
    }
}

/// The Mexican hat's value and slope.
fn hat(raw: f64) -> (f64, f64) {
    let (square, bell) = (raw * raw, (-raw * raw / 2.0).exp());
    ((1.0 - square) * bell, raw * (square - 3.0) * bell)
}

#[test]
fn the_gradient_is_exact() {
    let layer = Layer { weights: Samples::zeros(4, 3), biases: vec![0.0; 3] };
    let rows = Mat::from_fn(5, 4, |i, j| ((7 * i + 3 * j) as f64).sin());
    let mut loss = CrossEntropy { layer, rows, labels: vec![0, 2, 1, 2, 0], penalty: 0.1 };
    crate::support::assert_gradient(&mut loss, (0..15).map(|at| f64::from(at).cos()).collect());
}
