use faer::{Mat, MatRef};
use fcm_core::Activation;
use fcm_core::activation::Tanh;
use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::numeric::product;
use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::{Random, Result, Samples, Scaler, params, spread_indices};
use fcm_learn::gradient::LossFunction;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layer::{Layer, cross_entropy};
use crate::network::columns;
use crate::support::{BLOCK, by_blocks, check_size, scaled, softmax};

const MOST_ROWS: usize = 20_000;
const MOST_WEIGHTS: usize = 1_000_000;
/// With fewer rows, a fifth of them says too little of when to stop.
const LEAST_ROWS_TO_STOP: usize = 50;
/// Training stops after so many epochs without a better loss on the held-out rows.
const PATIENCE: usize = 50;

/// A multilayer perceptron of tanh units, trained by resilient backpropagation on at most 20,000 evenly
/// spread rows. Features and numeric targets are scaled to ±1. The outputs are linear, and have the squared
/// error for numbers and the cross-entropy for classes.
///
/// The sizes are those of the fuzzy systems review's baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mlp {
    /// The units in each hidden layer; 40 by default.
    #[schemars(range(min = 1, max = 1000))]
    pub hidden: usize,
    /// The number of hidden layers; 2 by default.
    #[schemars(range(min = 1, max = 10))]
    pub layers: usize,
    /// The most epochs, each of which sees all rows; 500 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub iterations: usize,
    /// Whether it holds out a fifth of the rows, if there are 50, and keeps the epoch that is best on those.
    pub stops_early: bool,
    /// Seeds the first weights.
    pub seed: u64,
}

/// A fitted [`Mlp`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MlpModel {
    scaler: Scaler,
    layers: Vec<Layer>,
    /// `None` for classes.
    targets: Option<Scaler>,
}

/// The summed loss on some rows, of the layers' parameters end to end.
struct Loss {
    layers: Vec<Layer>,
    blocks: Vec<Block>,
}

struct Block {
    inputs: Mat<f64>,
    targets: BlockTargets,
}

enum BlockTargets {
    Labels(Vec<usize>),
    Values(Mat<f64>),
}

/// Resilient backpropagation: each parameter moves against its slope's sign, by a step of its own.
struct Rprop {
    steps: Vec<f64>,
    last_slopes: Vec<f64>,
}

impl Default for Mlp {
    fn default() -> Self {
        Self {
            hidden: 40,
            layers: 2,
            iterations: 500,
            stops_early: true,
            seed: fcm_core::DEFAULT_SEED,
        }
    }
}

impl Estimator for Mlp {
    type Model = MlpModel;

    /// Each weight starts at the next random number.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<MlpModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<MlpModel> {
        params::check(self)?;
        let outputs = data.outputs();
        let mut model = MlpModel {
            scaler: Scaler::min_max(data.features(), [-1.0, 1.0]),
            layers: self.first_layers(data.features().width(), outputs.width())?,
            targets: data.labels().is_none().then(|| Scaler::min_max(&outputs, [-1.0, 1.0])),
        };
        let folds = data.folds(5);
        let (training, held_out) =
            match self.stops_early && data.rows() >= LEAST_ROWS_TO_STOP && folds.count() > 1 {
                // Of blocks in time, the middle one is the least likely to hold the ends of a range.
                true => folds.split(folds.count() / 2),
                false => ((0..data.rows()).collect(), Vec::new()),
            };
        let [mut loss, mut validation] =
            [training, held_out].map(|rows| Loss::new(&model, data, &outputs, &rows));
        let mut point: Vec<_> = model.layers.iter().flat_map(Layer::parameters).collect();
        let (mut gradient, mut rprop) = (point.clone(), Rprop::new(point.len()));
        let (mut least, mut best_epoch) = (f64::INFINITY, 0);
        for epoch in 0..self.iterations {
            loss.evaluate(&point, &mut gradient);
            rprop.step(&mut point, &gradient);
            // Without held-out rows this is always 0, and the last epoch is kept.
            let value = validation.value(&point);
            if value <= least {
                (least, best_epoch) = (value, epoch);
                load(&mut model.layers, &point);
            } else if epoch >= best_epoch + PATIENCE {
                break;
            }
            report(watch, (epoch + 1) as f64 / self.iterations as f64)?;
        }
        Ok(model)
    }

    fn candidates(&self) -> Vec<Self> {
        let small = Self { hidden: self.hidden.div_ceil(4), ..*self };
        vec![*self, small, Self { layers: 1, ..*self }]
    }
}

impl Mlp {
    fn first_layers(&self, features: usize, outputs: usize) -> Result<Vec<Layer>> {
        let widths = [&[features], &vec![self.hidden; self.layers][..], &[outputs]].concat();
        let weights = widths.windows(2).map(|pair| pair[0] * pair[1]).sum();
        check_size("weights in the perceptron", weights, MOST_WEIGHTS)?;
        let mut random = Random::new(self.seed);
        let layer = |pair: &[usize]| {
            // Glorot and Bengio's range keeps the signals' variance from layer to layer.
            let range = (6.0 / (pair[0] + pair[1]) as f64).sqrt();
            let weights = Samples::from_fn(pair[0], pair[1], |_, _| range * random.signed());
            Layer { weights, biases: vec![0.0; pair[1]] }
        };
        Ok(widths.windows(2).map(layer).collect())
    }
}

impl Predictor for MlpModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        let outputs = self
            .layers
            .iter()
            .try_fold(features, |width, layer| Some(layer.shape(width)?.outputs))?;
        let is_consistent = !self.layers.is_empty()
            && self.targets.as_ref().is_none_or(|targets| targets.width() == outputs);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let width = self.layers.last().map_or(0, |layer| layer.biases.len());
        let outputs = by_blocks(features, width, |rows| {
            forward(&self.layers, scaled(&self.scaler, rows).as_ref()).1
        });
        match &self.targets {
            Some(targets) => targets.unscaled(outputs),
            None => outputs,
        }
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        if self.targets.is_none() {
            softmax(scores);
        }
        self.targets.is_none()
    }
}

impl Loss {
    fn new(model: &MlpModel, data: &Dataset, outputs: &Samples, rows: &[usize]) -> Self {
        let rows: Vec<_> =
            spread_indices(rows.len(), MOST_ROWS).iter().map(|&at| rows[at]).collect();
        let block = |rows: &[usize]| Block {
            inputs: scaled(&model.scaler, data.features().pick(rows).view()),
            targets: match &model.targets {
                Some(scaler) => BlockTargets::Values(scaled(scaler, outputs.pick(rows).view())),
                None => BlockTargets::Labels(
                    rows.iter().map(|&row| fcm_data::argmax(outputs.row(row))).collect(),
                ),
            },
        };
        Self { layers: model.layers.clone(), blocks: rows.chunks(BLOCK).map(block).collect() }
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        load(&mut self.layers, point);
        let loss = |block: &Block| block.loss(&mut forward(&self.layers, block.inputs.as_ref()).1);
        self.blocks.par_iter().map(loss).collect::<Vec<_>>().iter().sum()
    }
}

impl LossFunction for Loss {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        load(&mut self.layers, point);
        let parts: Vec<_> =
            self.blocks.par_iter().map(|block| block.backpropagate(&self.layers)).collect();
        gradient.fill(0.0);
        for (_, slopes) in &parts {
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        parts.iter().map(|(loss, _)| loss).sum()
    }
}

impl Block {
    /// Each output is replaced by the loss's slope.
    fn loss(&self, outputs: &mut Mat<f64>) -> f64 {
        match &self.targets {
            BlockTargets::Labels(labels) => cross_entropy(outputs, labels),
            BlockTargets::Values(values) => {
                *outputs -= values;
                outputs.squared_norm_l2() / 2.0
            }
        }
    }

    /// The loss and its gradient.
    fn backpropagate(&self, layers: &[Layer]) -> (f64, Vec<f64>) {
        let (hidden, mut slopes) = forward(layers, self.inputs.as_ref());
        let loss = self.loss(&mut slopes);
        let mut gradient = vec![0.0; layers.iter().map(Layer::parameter_count).sum()];
        let mut end = gradient.len();
        for (at, layer) in layers.iter().enumerate().rev() {
            let inputs = at.checked_sub(1).map_or(&self.inputs, |before| &hidden[before]);
            let first = end - layer.parameter_count();
            Layer::fill_gradient(inputs.as_ref(), &slopes, &mut gradient[first..end]);
            end = first;
            if at > 0 {
                slopes = product(slopes.as_ref(), layer.weights.view().transpose());
                for (unit, slopes) in columns(slopes.as_mut()).enumerate() {
                    let each = slopes.iter_mut().zip(inputs.col_as_slice(unit));
                    each.for_each(|(slope, active)| *slope *= 1.0 - active * active);
                }
            }
        }
        (loss, gradient)
    }
}

impl Rprop {
    fn new(parameters: usize) -> Self {
        Self { steps: vec![0.07; parameters], last_slopes: vec![0.0; parameters] }
    }

    /// A step grows while its slope keeps its sign. When that flips, it halves, and the parameter rests.
    fn step(&mut self, point: &mut [f64], gradient: &[f64]) {
        let states = self.steps.iter_mut().zip(&mut self.last_slopes);
        for ((value, &slope), (step, last)) in point.iter_mut().zip(gradient).zip(states) {
            if slope * *last < 0.0 {
                (*step, *last) = ((*step / 2.0).max(1e-12), 0.0);
                continue;
            }
            if slope * *last > 0.0 {
                *step = (1.2 * *step).min(50.0);
            }
            if slope != 0.0 {
                *value -= step.copysign(slope);
            }
            *last = slope;
        }
    }
}

/// The hidden layers' activations, and the outputs.
fn forward(layers: &[Layer], inputs: MatRef<'_, f64>) -> (Vec<Mat<f64>>, Mat<f64>) {
    let (mut hidden, mut raw) = (Vec::new(), layers[0].raw(inputs));
    for layer in &layers[1..] {
        columns(raw.as_mut()).for_each(|unit| Tanh::new(1.0).apply(unit));
        let next = layer.raw(raw.as_ref());
        hidden.push(std::mem::replace(&mut raw, next));
    }
    (hidden, raw)
}

fn load(layers: &mut [Layer], mut point: &[f64]) {
    for layer in layers {
        let parameters;
        (parameters, point) = point.split_at(layer.parameter_count());
        layer.load(parameters);
    }
}

#[test]
fn the_gradient_is_exact() {
    let cell = |i: usize, j: usize| ((7 * i + 3 * j) as f64).sin();
    let targets =
        [BlockTargets::Labels(vec![0, 1, 1, 0]), BlockTargets::Values(Mat::from_fn(4, 2, cell))];
    let blocks = targets.map(|targets| Block { inputs: Mat::from_fn(4, 3, cell), targets }).into();
    let layers = Mlp { hidden: 4, ..Mlp::default() }.first_layers(3, 2).unwrap();
    let point = (0..46).map(|at| f64::from(at).cos()).collect();
    crate::support::assert_gradient(&mut Loss { layers, blocks }, point);
}

#[test]
fn a_step_grows_while_the_sign_holds_and_halves_and_rests_when_it_flips() {
    let (mut rprop, mut point) = (Rprop::new(1), [0.0]);
    for (slope, change) in
        [(3.0, -0.07), (1e-9, -0.084), (-5.0, 0.0), (-1.0, 0.042), (-2.0, 0.0504)]
    {
        let before = point[0];
        rprop.step(&mut point, &[slope]);
        assert!((point[0] - before - change).abs() < 1e-12, "{slope}");
    }
}
