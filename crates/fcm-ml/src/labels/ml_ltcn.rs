use faer::{Mat, MatRef};
use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, part, unwatched};
use fcm_data::{Bounds, Error, Random, Result, Samples, Scaler, params};
use fcm_learn::gradient::LossFunction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::{Layer, Squashing, Steps, Trace};
use super::validation::{Wanted, has_labels, recentre, sample};
use crate::network::MAX_STEPS;
use crate::support::{by_blocks, minimise, scaled};

const MOST_ROWS: usize = 20_000;
/// Features are cut off at so many standard deviations.
const FAR: f64 = 4.0;

/// The multi-label long-term cognitive network, in three blocks that are trained together by backpropagation.
///
/// 1. A tanh layer turns the standardised features into the start `h⁰` of a small map.
/// 2. The map takes the steps `h = phi * tanh(hW + c) + (1 - phi) * h⁰`. The last term keeps the row's signal alive.
/// 3. A linear layer gives each label's margin `s`, whose grade is `(s + 1) / 2`.
///
/// It minimises the mean of the squared hinge `max(0, 1 - ys)²` for `y = ±1`, plus a penalty on the squared
/// weights. It is built from a description alone. The first block has one layer, the descent is L-BFGS on at most
/// 20,000 rows, and the sizes and the choice of the cut are ours. Classes are learned as one label each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MlLtcn {
    /// The map's concepts; 32 by default.
    #[schemars(range(min = 1, max = 500))]
    pub hidden: usize,
    /// The map's steps; 3 by default.
    #[schemars(range(min = 0, max = 50))]
    pub steps: usize,
    /// The share of each step that is the map's, beside the start's; 0.8 by default.
    #[schemars(range(min = 0, max = 1))]
    pub phi: f64,
    /// The factor on the squared weights. By default validation chooses it.
    #[schemars(range(min = 0, max = 1e6))]
    #[serde(serialize_with = "params::optional_number")]
    pub penalty: Option<f64>,
    /// The grade from which a label is given. By default, held-out rows get as many labels as they have.
    #[schemars(range(min = 0.01, max = 0.99))]
    #[serde(serialize_with = "params::optional_number")]
    pub cut: Option<f64>,
    /// The steps of L-BFGS; 100 by default.
    #[schemars(range(min = 1, max = 100_000))]
    pub iterations: usize,
    /// Seeds the first weights.
    pub seed: u64,
}

/// A fitted [`MlLtcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MlLtcnModel {
    scaler: Scaler,
    blocks: Blocks,
    /// Block after block: the weights row by row, and then the biases.
    parameters: Vec<f64>,
    penalty: f64,
    /// Classes have none.
    cut: Option<f64>,
}

/// The network without its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Blocks {
    features: usize,
    hidden: usize,
    labels: usize,
    steps: usize,
    phi: f64,
}

struct SquaredHinge {
    blocks: Blocks,
    features: Mat<f64>,
    /// 1 for yes, and -1 for no.
    signs: Mat<f64>,
    penalty: f64,
}

impl Default for MlLtcn {
    fn default() -> Self {
        let seed = fcm_core::DEFAULT_SEED;
        Self { hidden: 32, steps: 3, phi: 0.8, penalty: None, cut: None, iterations: 100, seed }
    }
}

impl Estimator for MlLtcn {
    type Model = MlLtcnModel;

    /// Each weight starts at the next random number.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<MlLtcnModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<MlLtcnModel> {
        if data.labels().is_none() && !has_labels(data) {
            let message = "ml-ltcn predicts classes or yes/no labels, and the target holds numbers";
            return Err(Error::Unsupported(message.into()));
        }
        params::check(self)?;
        let (truths, rows) = (data.outputs(), sample(data.rows(), MOST_ROWS));
        let fit = |rows: &[usize], penalty: f64, watch: Watch<'_>| {
            self.descend(&data.features().pick(rows), &truths.pick(rows), penalty, watch)
        };
        let wanted = Wanted { penalty: self.penalty, greatest_penalty: 0.1, cut: self.cut };
        let splits = wanted.splits(data);
        let grade = |fold: usize, penalty, watch: Watch<'_>| {
            let (training, held_out) = &splits[fold];
            Ok(fit(training, penalty, watch)?.scores(&data.features().pick(held_out)))
        };
        let settled = wanted.settle(
            (data, &truths),
            (&splits, rows.len()),
            &grade,
            &mut part(watch, 0.0..0.8),
        )?;
        let model = fit(&rows, settled.penalty, &mut part(watch, 0.8..1.0))?;
        Ok(MlLtcnModel { cut: settled.cut, ..model })
    }

    fn candidates(&self) -> Vec<Self> {
        let sizes = [self.hidden, self.hidden.div_ceil(4), (2 * self.hidden).min(500)];
        sizes.map(|hidden| Self { hidden, ..*self }).into()
    }
}

impl MlLtcn {
    fn descend(
        &self,
        features: &Samples,
        truths: &Samples,
        penalty: f64,
        watch: Watch<'_>,
    ) -> Result<MlLtcnModel> {
        let Self { hidden, steps, phi, .. } = *self;
        let blocks =
            Blocks { features: features.width(), hidden, labels: truths.width(), steps, phi };
        let (mut random, mut first) = (Random::new(self.seed), Vec::new());
        for [inputs, outputs] in blocks.shapes() {
            first.extend((0..inputs * outputs).map(|_| random.normal() / (inputs as f64).sqrt()));
            first.resize(first.len() + outputs, 0.0);
        }
        let scaler = Scaler::resistant(features, 1.0).within([-FAR, FAR]);
        let signs =
            Mat::from_fn(truths.len(), truths.width(), |row, at| 2.0 * truths.row(row)[at] - 1.0);
        let mut loss =
            SquaredHinge { blocks, features: scaled(&scaler, features.view()), signs, penalty };
        let bounds = vec![Bounds::FREE; first.len()];
        let parameters = minimise(&mut loss, &first, &bounds, self.iterations, watch)?;
        Ok(MlLtcnModel { scaler, blocks, parameters, penalty, cut: None })
    }
}

impl MlLtcnModel {
    /// The penalty that it was fitted with.
    pub fn penalty(&self) -> f64 {
        self.penalty
    }
}

impl Predictor for MlLtcnModel {
    fn shape(&self) -> Option<Shape> {
        let Blocks { features, hidden, labels, steps, .. } = self.blocks;
        let is_sound = features == self.scaler.width()
            && [hidden, labels].iter().all(|size| (1..=self.parameters.len()).contains(size))
            && steps <= MAX_STEPS
            && self.blocks.lengths().iter().sum::<usize>() == self.parameters.len();
        is_sound.then_some(Shape { features, outputs: labels })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let mut grades = by_blocks(features, self.blocks.labels, |rows| {
            self.blocks.run(&self.parameters, scaled(&self.scaler, rows).as_ref()).1
        });
        grades.values_mut().iter_mut().for_each(|margin| *margin = margin.midpoint(1.0));
        recentre(&mut grades, self.cut);
        grades
    }
}

impl Blocks {
    /// Each block's numbers of inputs and outputs.
    fn shapes(self) -> [[usize; 2]; 3] {
        [[self.features, self.hidden], [self.hidden, self.hidden], [self.hidden, self.labels]]
    }

    fn lengths(self) -> [usize; 3] {
        self.shapes().map(|[inputs, outputs]| (inputs + 1) * outputs)
    }

    fn layers(self, parameters: &[f64]) -> (Layer<'_>, Steps<'_>, Layer<'_>) {
        let (encoder, rest) = parameters.split_at(self.lengths()[0]);
        let (map, readout) = rest.split_at(self.lengths()[1]);
        let steps = Steps {
            layer: Layer::new(map, self.hidden),
            function: Squashing::Tanh,
            phis: vec![self.phi; self.hidden],
            count: self.steps,
        };
        (Layer::new(encoder, self.hidden), steps, Layer::new(readout, self.labels))
    }

    /// The map's run, and the margins.
    fn run(self, parameters: &[f64], features: MatRef<'_, f64>) -> (Trace, Mat<f64>) {
        let (encoder, steps, readout) = self.layers(parameters);
        let trace = steps.run(Squashing::Tanh.apply(encoder.raw(features)));
        let margins = readout.raw(trace.last().as_ref());
        (trace, margins)
    }
}

impl LossFunction for SquaredHinge {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        let (encoder, steps, readout) = self.blocks.layers(point);
        let (by_encoder, rest) = gradient.split_at_mut(self.blocks.lengths()[0]);
        let (by_map, by_readout) = rest.split_at_mut(self.blocks.lengths()[1]);
        let (rows, mut loss) = (self.signs.nrows(), 0.0);
        let answers = (rows * self.signs.ncols()) as f64;
        for first in (0..rows).step_by(crate::support::BLOCK) {
            let count = (rows - first).min(crate::support::BLOCK);
            let features = self.features.subrows(first, count);
            let (trace, mut slopes) = self.blocks.run(point, features);
            for at in 0..slopes.ncols() {
                let signs = &self.signs.col_as_slice(at)[first..];
                for (margin, sign) in slopes.col_as_slice_mut(at).iter_mut().zip(signs) {
                    let shortfall = (1.0 - sign * *margin).max(0.0);
                    loss += shortfall * shortfall / answers;
                    *margin = -2.0 * sign * shortfall / answers;
                }
            }
            Layer::add_gradient(trace.last().as_ref(), &slopes, by_readout);
            let mut slopes = steps.backward(&trace, readout.backward(&slopes), by_map);
            Squashing::Tanh.backward(trace.start(), &mut slopes);
            Layer::add_gradient(features, &slopes, by_encoder);
        }
        loss + encoder.penalise(self.penalty, by_encoder)
            + steps.layer.penalise(self.penalty, by_map)
            + readout.penalise(self.penalty, by_readout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_exact() {
        let blocks = Blocks { features: 3, hidden: 4, labels: 2, steps: 3, phi: 0.8 };
        // More rows than one block holds.
        let features = Mat::from_fn(520, 3, |i, j| ((7 * i + 3 * j) as f64).sin());
        let signs = Mat::from_fn(520, 2, |i, j| ((5 * i + j) as f64).cos().signum());
        let mut loss = SquaredHinge { blocks, features, signs, penalty: 0.1 };
        crate::support::assert_gradient(&mut loss, (0..46).map(|at| f64::from(at).cos()).collect());
    }

    #[test]
    fn the_start_keeps_a_signal_that_the_map_alone_would_lose() {
        let gap = |phi: f64| {
            let blocks = Blocks { features: 1, hidden: 1, labels: 1, steps: 50, phi };
            let rows = Mat::from_fn(2, 1, |row, _| [1.0, -1.0][row]);
            // The map has no edge, so it forgets at once.
            let margins = blocks.run(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0], rows.as_ref()).1;
            margins[(0, 0)] - margins[(1, 0)]
        };
        assert_eq!(gap(1.0), 0.0);
        assert!((gap(0.8) - 0.4 * 1_f64.tanh()).abs() < 1e-12);
    }

    #[test]
    fn a_row_beyond_its_margin_costs_nothing() {
        let blocks = Blocks { features: 1, hidden: 1, labels: 2, steps: 0, phi: 0.8 };
        let (features, signs) = (Mat::zeros(1, 1), Mat::from_fn(1, 2, |_, _| 1.0));
        let mut loss = SquaredHinge { blocks, features, signs, penalty: 0.0 };
        let mut gradient = [0.0; 8];
        let value = loss.evaluate(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 0.5], &mut gradient);
        assert_eq!((value, gradient[6], gradient[7]), (0.125, 0.0, -0.5));
    }
}
