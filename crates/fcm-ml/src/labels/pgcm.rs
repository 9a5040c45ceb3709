use faer::{Mat, MatRef};
use fcm_data::model::{Dataset, Estimator, Intake, Predictor, Shape};
use fcm_data::observer::{Watch, part, step, unwatched};
use fcm_data::{Bounds, Result, Samples, Scaler, params};
use fcm_learn::gradient::LossFunction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prototypes::prototypes;
use super::steps::{Layer, Squashing, Steps, Trace};
use super::validation::{Wanted, has_labels, recentre, sample};
use crate::c_means::FuzzyClusters;
use crate::network::MAX_STEPS;
use crate::support::{BLOCK, by_blocks, check_size, minimise};

const MOST_ROWS: usize = 20_000;
const MOST_CONCEPTS: usize = 1000;
/// Features are cut off at so many standard deviations.
const FAR: f64 = 4.0;
/// Where inputs have causes, this share of each is the map's, and the rest stays the row's membership.
const INPUT_PHI: f64 = 0.5;
/// Amounts keep clear of the sigmoid's ends, which it cannot reach.
const AMOUNTS: [f64; 2] = [0.1, 0.9];

/// The partitive granular cognitive map, for labels that a row may have to a degree.
///
/// Its input concepts are fuzzy c-means prototypes of the standardised features, and start at a row's
/// memberships. Its output concepts are the labels, which start at 0, and whose sigmoid activations are their grades.
///
/// It is built from a description alone. The weights minimise the grades' mean squared error, plus a penalty on
/// their squares, by L-BFGS on at most 20,000 rows, where the paper uses a particle swarm. The three
/// [topologies](Topology), the biases and the choice of the cut are ours. Classes are learned as one label each, and
/// other numbers as grades of their range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pgcm {
    /// The most prototypes; 20 by default. Each needs five rows.
    #[schemars(range(min = 1, max = 500))]
    pub clusters: usize,
    /// How much the clusters overlap; 1.2 by default. At 2, the prototypes of many features coincide.
    #[schemars(range(min = 1.01, max = 5))]
    pub fuzzifier: f64,
    /// Which edges the map has.
    pub topology: Topology,
    /// The map's steps, unless it is direct; 3 by default.
    #[schemars(range(min = 1, max = 50))]
    pub steps: usize,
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
    /// Seeds the first prototypes.
    pub seed: u64,
}

/// Which edges a [`Pgcm`] has. No concept is its own cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Topology {
    /// From each prototype to each label.
    Direct,
    /// Those, and edges among the labels.
    LinkedLabels,
    /// Those, and edges among the prototypes.
    LinkedPrototypes,
}

/// A fitted [`Pgcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PgcmModel {
    scaler: Scaler,
    prototypes: FuzzyClusters,
    wiring: Wiring,
    /// The weights among the prototypes and then the labels, row by row, followed by the biases.
    parameters: Vec<f64>,
    /// From targets to grades.
    grading: Scaler,
    /// Only labels have one.
    cut: Option<f64>,
}

/// The map without its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wiring {
    inputs: usize,
    labels: usize,
    topology: Topology,
    steps: usize,
}

/// Some rows, as the input concepts see them.
struct Granules {
    scaler: Scaler,
    prototypes: FuzzyClusters,
    memberships: Samples,
}

struct SquaredError<'a> {
    wiring: Wiring,
    memberships: &'a Samples,
    truths: &'a Samples,
    penalty: f64,
}

impl Default for Pgcm {
    fn default() -> Self {
        Self {
            clusters: 20,
            fuzzifier: 1.2,
            topology: Topology::Direct,
            steps: 3,
            penalty: None,
            cut: None,
            iterations: 100,
            seed: fcm_core::DEFAULT_SEED,
        }
    }
}

impl Estimator for Pgcm {
    type Model = PgcmModel;

    /// Distances add up in the features' order, and the descent would magnify that rounding.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<PgcmModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<PgcmModel> {
        params::check(self)?;
        let (outputs, rows) = (data.outputs(), sample(data.rows(), MOST_ROWS));
        check_size("concepts in the map", self.clusters + outputs.width(), MOST_CONCEPTS)?;
        let grading = match data.labels().is_some() || has_labels(data) {
            true => Scaler::identity(outputs.width()),
            false => Scaler::min_max(&outputs, AMOUNTS),
        };
        let truths = grading.scaled(&outputs);
        let wanted = Wanted { penalty: self.penalty, greatest_penalty: 1e-3, cut: self.cut };
        let (splits, mut folds) = (wanted.splits(data), Vec::new());
        for (at, (training, _)) in splits.iter().enumerate() {
            let watch = &mut part(watch, 0.0..0.2);
            folds.push(self.granulate(data, training, &mut step(watch, at, splits.len()))?);
        }
        let grade = |fold: usize, penalty, watch: Watch<'_>| {
            let (training, held_out) = &splits[fold];
            let model = self.descend(&folds[fold], &truths.pick(training), penalty, watch)?;
            Ok(model.scores(&data.features().pick(held_out)))
        };
        let settled = wanted.settle(
            (data, &truths),
            (&splits, rows.len()),
            &grade,
            &mut part(watch, 0.2..0.7),
        )?;
        let granules = self.granulate(data, &rows, &mut part(watch, 0.7..0.85))?;
        let watch = &mut part(watch, 0.85..1.0);
        let model = self.descend(&granules, &truths.pick(&rows), settled.penalty, watch)?;
        Ok(PgcmModel { grading, cut: settled.cut, ..model })
    }

    fn candidates(&self) -> Vec<Self> {
        let sizes = [self.clusters.div_ceil(2), (2 * self.clusters).min(500)];
        let topologies = [Topology::Direct, Topology::LinkedLabels, Topology::LinkedPrototypes];
        let others = topologies.into_iter().filter(|&topology| topology != self.topology);
        std::iter::once(*self)
            .chain(sizes.map(|clusters| Self { clusters, ..*self }))
            .chain(others.map(|topology| Self { topology, ..*self }))
            .collect()
    }
}

impl Pgcm {
    fn granulate(&self, data: &Dataset, rows: &[usize], watch: Watch<'_>) -> Result<Granules> {
        let features = data.features().pick(rows);
        let scaler = Scaler::resistant(&features, 1.0).within([-FAR, FAR]);
        let features = scaler.scaled(&features);
        let prototypes = prototypes(&features, self.clusters, self.fuzzifier, self.seed, watch)?;
        Ok(Granules { memberships: prototypes.memberships(&features), scaler, prototypes })
    }

    /// The model's scores are the grades themselves.
    fn descend(
        &self,
        Granules { scaler, prototypes, memberships }: &Granules,
        truths: &Samples,
        penalty: f64,
        watch: Watch<'_>,
    ) -> Result<PgcmModel> {
        let (inputs, labels, topology) = (memberships.width(), truths.width(), self.topology);
        let steps = if topology == Topology::Direct { 1 } else { self.steps };
        let wiring = Wiring { inputs, labels, topology, steps };
        // Without edges, each concept rests at its mean.
        let means = memberships.means().into_iter().chain(truths.means());
        let biases = means.map(|mean| mean.clamp(0.001, 0.999)).map(|it| (it / (1.0 - it)).ln());
        let first: Vec<_> = std::iter::repeat_n(0.0, wiring.size().pow(2)).chain(biases).collect();
        let mut loss = SquaredError { wiring, memberships, truths, penalty };
        let bounds = vec![Bounds::FREE; first.len()];
        let parameters = minimise(&mut loss, &first, &bounds, self.iterations, watch)?;
        let (scaler, prototypes, grading) =
            (scaler.clone(), prototypes.clone(), Scaler::identity(labels));
        Ok(PgcmModel { scaler, prototypes, wiring, parameters, grading, cut: None })
    }
}

impl PgcmModel {
    /// The prototypes, in the features' own units.
    pub fn prototypes(&self) -> Option<Samples> {
        self.shape().map(|_| self.scaler.unscaled(self.prototypes.centres().clone()))
    }

    /// The weights from each concept, in its row, to each. The prototypes come first, and then the labels.
    pub fn weights(&self) -> Option<Samples> {
        let weights = |_| Layer::new(&self.parameters, self.wiring.size()).weights;
        self.shape().map(weights).map(Samples::from_view)
    }
}

impl Predictor for PgcmModel {
    fn shape(&self) -> Option<Shape> {
        let (Wiring { inputs, labels, steps, .. }, features) = (self.wiring, self.scaler.width());
        let is_sound = self.prototypes.is_consistent()
            && self.prototypes.centres().shape() == [inputs, features]
            && labels == self.grading.width()
            && inputs.min(labels) > 0
            && steps <= MAX_STEPS
            && self.parameters.len() == (self.wiring.size() + 1) * self.wiring.size();
        is_sound.then_some(Shape { features, outputs: labels })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let Wiring { inputs, labels, .. } = self.wiring;
        let memberships = self.prototypes.memberships(&self.scaler.scaled(features));
        let mut grades = by_blocks(&memberships, labels, |rows| {
            self.wiring.run(&self.parameters, rows).last().subcols(inputs, labels).to_owned()
        });
        recentre(&mut grades, self.cut);
        self.grading.unscaled(grades)
    }
}

impl Wiring {
    fn size(self) -> usize {
        self.inputs + self.labels
    }

    fn has_edge(self, from: usize, to: usize) -> bool {
        match (from < self.inputs, to < self.inputs) {
            _ if from == to => false,
            (true, false) => true,
            (false, false) => self.topology != Topology::Direct,
            (true, true) => self.topology == Topology::LinkedPrototypes,
            (false, true) => false,
        }
    }

    fn steps(self, parameters: &[f64]) -> Steps<'_> {
        let input_phi = if self.topology == Topology::LinkedPrototypes { INPUT_PHI } else { 0.0 };
        Steps {
            layer: Layer::new(parameters, self.size()),
            function: Squashing::Sigmoid,
            phis: [vec![input_phi; self.inputs], vec![1.0; self.labels]].concat(),
            count: self.steps,
        }
    }

    fn run(self, parameters: &[f64], memberships: MatRef<'_, f64>) -> Trace {
        let mut start = memberships.to_owned();
        start.resize_with(memberships.nrows(), self.size(), |_, _| 0.0);
        self.steps(parameters).run(start)
    }
}

impl LossFunction for SquaredError<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        let (wiring, rows) = (self.wiring, self.truths.len());
        let (steps, answers) = (wiring.steps(point), self.truths.values().len() as f64);
        // A label's error stands beside the weights into it, however many labels there are.
        let mut loss = steps.layer.penalise(self.penalty / wiring.labels as f64, gradient);
        for first in (0..rows).step_by(BLOCK) {
            let count = (rows - first).min(BLOCK);
            let trace = wiring.run(point, self.memberships.view().subrows(first, count));
            let mut slopes = Mat::zeros(count, wiring.size());
            for row in 0..count {
                for (at, truth) in (wiring.inputs..).zip(self.truths.row(first + row)) {
                    let miss = trace.last()[(row, at)] - truth;
                    loss += miss * miss / answers;
                    slopes[(row, at)] = 2.0 * miss / answers;
                }
            }
            steps.backward(&trace, slopes, gradient);
        }
        // Absent edges start at 0, and without a slope they stay there.
        for (from, slopes) in gradient.chunks_mut(wiring.size()).take(wiring.size()).enumerate() {
            let absent =
                slopes.iter_mut().enumerate().filter(|(to, _)| !wiring.has_edge(from, *to));
            absent.for_each(|(_, slope)| *slope = 0.0);
        }
        loss
    }
}

#[test]
fn the_gradient_is_exact_for_each_topology() {
    /// The loss where absent edges stay 0.
    struct Masked<'a>(SquaredError<'a>);

    impl LossFunction for Masked<'_> {
        fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
            let is_free = |at: usize| at >= 25 || self.0.wiring.has_edge(at / 5, at % 5);
            let point: Vec<_> = (0..30).map(|at| f64::from(is_free(at)) * point[at]).collect();
            self.0.evaluate(&point, gradient)
        }
    }

    let wave = |i: usize, j: usize| ((7 * i + 3 * j) as f64).sin().abs();
    let (memberships, truths) = (&Samples::from_fn(520, 3, wave), &Samples::from_fn(520, 2, wave));
    for topology in [Topology::Direct, Topology::LinkedLabels, Topology::LinkedPrototypes] {
        let wiring = Wiring { inputs: 3, labels: 2, topology, steps: 3 };
        let mut loss = Masked(SquaredError { wiring, memberships, truths, penalty: 0.1 });
        crate::support::assert_gradient(&mut loss, (0..30).map(|at| f64::from(at).cos()).collect());
    }
}
