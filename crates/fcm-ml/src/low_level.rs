use std::sync::Arc;

use fcm_core::Named;
use fcm_data::model::{Dataset, Estimator, Intake, ModelNames, Predictor, Shape};
use fcm_data::observer::{Watch, unwatched};
use fcm_data::{Bounds, Result, Samples, Scaler, Series, spread_indices};
use fcm_learn::regression::Ridge;
use fcm_learn::{Constraints, Learner, Problem, Scale, Setup};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::network::{InnerMap, Network, concepts};
use crate::support::{by_blocks, learning_failed, refused, start, unit_scaler};
use crate::thresholds;

const MOST_ROWS: usize = 50_000;
/// The outputs' targets stay this far from the sigmoid's ends, which have no inverse.
const MARGIN: f64 = 0.1;

/// The classic low-level classifier: held features drive output concepts through one sigmoid step.
///
/// Each row becomes a run of one step, so any learner that needs no more can train it. At most 50,000
/// rows, evenly spread, take part. It is built from the FCM survey's description.
#[derive(Clone, Debug)]
pub struct LowLevel {
    /// How outputs stand for classes.
    pub outputs: Outputs,
    /// Ridge by default.
    pub learner: Arc<dyn Learner>,
    /// Seeds the learner.
    pub seed: u64,
}

/// How a low-level classifier's outputs stand for classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outputs {
    /// Each class has an output, and the most active wins.
    ClassPerOutput,
    /// There is one output, and each class has an interval of it, in the classes' order. That suits two
    /// classes, or ordered ones. The thresholds make the fewest errors in training.
    Thresholds,
}

/// A fitted [`LowLevel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LowLevelModel {
    scaler: Scaler,
    network: Network,
    /// Empty if each class has an output.
    thresholds: Vec<f64>,
}

impl LowLevel {
    /// A classifier that is trained by ridge.
    pub fn new(outputs: Outputs) -> Self {
        Self { outputs, learner: Arc::new(Ridge::default()), seed: fcm_core::DEFAULT_SEED }
    }

    /// Each row as a run of a map of `size` concepts, from its features to its outputs.
    fn one_step_runs(
        &self,
        data: &Dataset,
        labels: &[usize],
        scaler: &Scaler,
        size: usize,
    ) -> Result<Series> {
        let (width, classes) = (scaler.width(), data.output_names().len());
        let run = |row: usize| {
            let mut values = vec![0.5; 2 * size];
            (0..width).for_each(|at| values[at] = scaler.scale(at, data.features().row(row)[at]));
            for (output, value) in values[size + width..].iter_mut().enumerate() {
                let share = if self.outputs == Outputs::Thresholds {
                    labels[row] as f64 / (classes - 1) as f64
                } else {
                    data.output(row, output)
                };
                *value = MARGIN + (1.0 - 2.0 * MARGIN) * share;
            }
            values
        };
        // A learner validates on blocks of runs, so the classes are mixed unless the order matters.
        let mut rows = spread_indices(data.rows(), MOST_ROWS);
        rows.sort_by_key(|row| if data.is_ordered() { 0 } else { row % 5 });

        Series::from_runs((0..size).map(|at| at.to_string()), rows.into_iter().map(run))
    }
}

impl Estimator for LowLevel {
    type Model = LowLevelModel;

    /// A search deals out its random numbers in order.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<LowLevelModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<LowLevelModel> {
        let (labels, classes) =
            (data.labels_for("a low-level classifier")?, data.output_names().len());
        let scaler = unit_scaler(data.features());
        let width = scaler.width();
        let is_single = self.outputs == Outputs::Thresholds;
        let size = width + if is_single { 1 } else { classes };
        let series = self.one_step_runs(data, labels, &scaler, size)?;
        let forbid = |known: Constraints, at: usize| {
            let (from, to) = if at < width { (None, Some(at)) } else { (Some(at), None) };
            known.edges(from, to, Bounds::ZERO)
        };
        let constraints = (0..size).fold(Constraints::default().without_self_loops(), forbid);
        let mut setup = Setup { scale: Scale::None, constraints, ..Setup::default() };
        setup.settings.conventions.seed = self.seed;
        let fit = Problem::new(&series, &setup)
            .and_then(|problem| self.learner.fit_watched(&problem, watch))
            .map_err(learning_failed)?;
        if fit.is_cancelled {
            return Err(fcm_data::Error::Cancelled);
        }
        let map = fit.map;

        let matrix = map.crisp_lags().map_err(refused)?[0];
        let weights = Samples::from_fn(size, size, |from, to| matrix.get(from, to));
        let biases = map.concepts().iter().map(|concept| concept.bias).collect();
        let network =
            Network { weights, biases, activation: Named::new("sigmoid"), phi: 1.0, steps: 1 };
        let mut model = LowLevelModel { scaler, network, thresholds: Vec::new() };
        if is_single {
            let outputs = model.scores(data.features());
            model.thresholds = thresholds::search(
                outputs.column(0).zip(labels.iter().copied()).collect(),
                classes,
            );
        }
        Ok(model)
    }

    fn candidates(&self) -> Vec<Self> {
        vec![self.clone()]
    }
}

impl LowLevelModel {
    /// The thresholds between the classes, or none if each class has an output.
    pub fn thresholds(&self) -> &[f64] {
        &self.thresholds
    }

    /// The map of the features and then the outputs. A single output is named after the target.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let outputs = if self.thresholds.is_empty() { &names.classes } else { &names.targets };
        let inner =
            self.network.export(concepts(names.features.iter().chain(outputs), &[&self.scaler]))?;
        Ok(InnerMap { clamps_features: true, ..inner })
    }
}

impl Predictor for LowLevelModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        match (self.network.size()?.checked_sub(features)?, self.thresholds.len()) {
            (outputs @ 1.., 0) => Some(Shape { features, outputs }),
            (1, cuts) => Some(Shape { features, outputs: cuts + 1 }),
            _ => None,
        }
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (width, size) = (self.scaler.width(), self.network.biases.len());
        let outputs = by_blocks(features, size - width, |rows| {
            let start = start(&self.scaler, rows, size, 0.5);
            self.network.advance(start.as_ref(), 1).subcols(width, size - width).to_owned()
        });
        if self.thresholds.is_empty() {
            return outputs;
        }
        let score = |row: usize, class: usize| {
            thresholds::score(&self.thresholds, outputs.row(row)[0], class)
        };
        Samples::from_fn(features.len(), self.thresholds.len() + 1, score)
    }
}
