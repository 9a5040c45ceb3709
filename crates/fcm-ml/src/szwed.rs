use faer::{Mat, MatRef};
use fcm_core::Named;
use fcm_data::model::{Dataset, Estimator, Intake, ModelNames, Predictor, Shape};
use fcm_data::numeric::product;
use fcm_data::observer::{Watch, unwatched};
use fcm_data::{Bounds, Result, Samples, Scaler, params, spread_indices};
use fcm_learn::gradient::LossFunction;
use fcm_learn::optimise::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::network::{InnerMap, Network, concepts};
use crate::support::{by_blocks, check_size, leave_vectors, minimise, softmax, start};

const SPREAD: f64 = 0.25;
const MOST_ROWS: usize = 20_000;

/// Szwed's classifier: one fully connected map of features and classes, trained by backpropagation
/// through a few steps. It is built from a description alone, with three changes. It uses tanh, which
/// is his sigmoid in other units. The classes' last raw inputs are the logits, since activations would
/// cap the probabilities. And it descends by L-BFGS, on at most 20,000 evenly spread rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Szwed {
    /// The map's steps; 3 by default.
    #[schemars(range(min = 1, max = 50))]
    pub steps: usize,
    /// The factor on the squared weights, beside the sum of the rows' cross-entropies; 0.1 by default.
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: f64,
    /// The steps of L-BFGS; 150 by default.
    pub iterations: usize,
    /// Seeds the first weights.
    pub seed: u64,
}

/// A fitted [`Szwed`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SzwedModel {
    scaler: Scaler,
    network: Network,
}

/// The loss of the weights, row by row, followed by the biases.
struct CrossEntropy {
    network: Network,
    start: Mat<f64>,
    labels: Vec<usize>,
    classes: usize,
    penalty: f64,
}

impl Default for Szwed {
    fn default() -> Self {
        Self { steps: 3, penalty: 0.1, iterations: 150, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Estimator for Szwed {
    type Model = SzwedModel;

    /// Each weight starts at the next random number.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<SzwedModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<SzwedModel> {
        let (labels, classes) = (data.labels_for("szwed")?, data.output_names().len());
        params::check(self)?;
        let scaler = Scaler::standard(data.features(), SPREAD).within([-1.0, 1.0]);
        let rows = spread_indices(data.rows(), MOST_ROWS);
        let size = scaler.width() + classes;
        check_size("concepts in the map", size, 500)?;
        let (mut random, noise) = (Random::new(self.seed), 0.5 / (size as f64).sqrt());
        let weights = Samples::from_fn(size, size, |from, to| {
            f64::from(from == to) + noise * random.normal()
        });
        let first = [weights.values(), &vec![0.0; size]].concat();
        let network = Network::new(weights, Named::new("tanh"), 1.0, self.steps);
        let start = start(&scaler, data.features().pick(&rows).view(), size, 0.0);
        let labels = rows.iter().map(|&row| labels[row]).collect();
        let mut loss = CrossEntropy { network, start, labels, classes, penalty: self.penalty };
        let best =
            minimise(&mut loss, &first, &vec![Bounds::FREE; first.len()], self.iterations, watch)?;
        loss.load(&best);
        Ok(SzwedModel { scaler, network: loss.network })
    }

    fn candidates(&self) -> Vec<Self> {
        [1.0, 0.1, 10.0].map(|by| Self { penalty: by * self.penalty, ..*self }).into()
    }
}

impl SzwedModel {
    /// The map's whole state one step before the last. Classes lie further apart there than in the
    /// features, so it suits another classifier.
    ///
    /// # Errors
    /// As [`Predictor::predict`].
    pub fn transform(&self, features: &Samples) -> Result<Samples> {
        self.predict(&features.pick(&[]))?;
        Ok(by_blocks(features, self.network.biases.len(), |rows| self.before_last(rows)))
    }

    /// The map of the features and then the classes. The most active class at the last step wins.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        self.network.export(concepts(names.features.iter().chain(&names.classes), &[&self.scaler]))
    }

    fn before_last(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        self.network.advance(
            start(&self.scaler, rows, self.network.biases.len(), 0.0).as_ref(),
            self.network.steps - 1,
        )
    }
}

impl Predictor for SzwedModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        let outputs = self.network.size()?.checked_sub(features)?;
        (outputs > 1 && self.network.steps > 0).then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (width, classes) =
            (self.scaler.width(), self.network.biases.len() - self.scaler.width());
        by_blocks(features, classes, |rows| {
            let mut raw = Mat::zeros(rows.nrows(), width + classes);
            self.network.raw(self.before_last(rows).as_ref(), raw.as_mut());
            raw.subcols(width, classes).to_owned()
        })
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        softmax(scores);
        true
    }
}

impl CrossEntropy {
    fn load(&mut self, point: &[f64]) {
        let (weights, biases) = point.split_at(point.len() - self.network.biases.len());
        self.network.weights.values_mut().copy_from_slice(weights);
        self.network.biases.copy_from_slice(biases);
    }
}

impl LossFunction for CrossEntropy {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.load(point);
        let (network, (rows, size)) = (&self.network, self.start.shape());
        let mut states = vec![self.start.clone()];
        (1..network.steps)
            .for_each(|step| states.push(network.advance(states[step - 1].as_ref(), 1)));
        let mut deltas = Mat::zeros(rows, size);
        network.raw(states[network.steps - 1].as_ref(), deltas.as_mut());
        let (first_class, mut loss, mut shares) =
            (size - self.classes, 0.0, vec![0.0; self.classes]);
        deltas.subcols_mut(0, first_class).fill(0.0);
        leave_vectors();
        for (row, &label) in self.labels.iter().enumerate() {
            shares
                .iter_mut()
                .enumerate()
                .for_each(|(at, share)| *share = deltas[(row, first_class + at)]);
            softmax(&mut shares);
            loss -= shares[label].max(f64::MIN_POSITIVE).ln();
            shares[label] -= 1.0;
            shares
                .iter()
                .enumerate()
                .for_each(|(at, &share)| deltas[(row, first_class + at)] = share);
        }
        let weights = network.weights.view();
        let (mut by_weight, mut by_bias) =
            (weights * faer::Scale(2.0 * self.penalty), vec![0.0; size]);
        for (step, state) in states.iter().enumerate().rev() {
            by_weight += product(state.transpose(), deltas.as_ref());
            by_bias
                .iter_mut()
                .zip(deltas.col_iter())
                .for_each(|(sum, column)| *sum += column.sum());
            if step > 0 {
                deltas = product(deltas.as_ref(), weights.transpose());
                faer::zip!(&mut deltas, state)
                    .for_each(|faer::unzip!(delta, active)| *delta *= 1.0 - active * active);
            }
        }
        let all = (0..size * size).map(|at| by_weight[(at / size, at % size)]).chain(by_bias);
        gradient.iter_mut().zip(all).for_each(|(slope, sum)| *slope = sum / rows as f64);
        (loss + self.penalty * weights.squared_norm_l2()) / rows as f64
    }
}

#[test]
fn the_gradient_is_exact() {
    let network = Network::new(Samples::from_fn(5, 5, |_, _| 0.0), Named::new("tanh"), 1.0, 3);
    let start = Mat::from_fn(4, 5, |i, j| ((7 * i + 3 * j) as f64).sin());
    let mut loss =
        CrossEntropy { network, start, labels: vec![0, 2, 1, 2], classes: 3, penalty: 0.1 };
    crate::support::assert_gradient(&mut loss, (0..30).map(|at| f64::from(at).cos()).collect());
}
