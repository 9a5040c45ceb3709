//! The map of the SVM-FCM hybrid (ICEIS 2017), which also predicts alone.

use faer::Mat;
use fcm_core::activation::Sigmoid;
use fcm_core::rule::Rescaled;
use fcm_core::{Batch, Concept, Engine, Map, Matrix, Settings};
use fcm_data::model::{Dataset, Estimator, ModelNames, Predictor, Shape};
use fcm_data::statistics::{Correlation, correlation};
use fcm_data::{Result, Samples, Scaler, argmax, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::network::{InnerMap, concepts};
use crate::support::{by_blocks, check_range, refused};
use crate::{inner, thresholds};

const STEPS: usize = 50;

/// A map from correlations. Features are scaled from 0 to 1 and held, outputs start at 0.5, and the
/// rescaled rule (the paper's Eq. 19) takes 50 steps. Two classes have one output, which a threshold
/// splits. Otherwise each class or target has one, with a linear calibration.
///
/// It is built from the paper's description, whose equations are partly reconstructed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CorrelationMap {
    /// Which edges it has.
    pub edges: Edges,
    /// The p-value below which a correlation counts; 0.05 by default.
    #[schemars(range(min = 0, max = 1))]
    pub significance: f64,
}

/// The edges of a [`CorrelationMap`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Edges {
    /// From each feature to each output that it is significantly correlated with, weighted by Pearson's r.
    #[default]
    Significant,
    /// Only the strongest of those, as many as fit the training rows best.
    Strongest,
    /// An expert's map of features and outputs, matched by name. A single output has the target's name.
    /// Features without an incoming edge are held, and the others only start at the row's values.
    Expert(#[schemars(with = "serde_json::Value")] Map),
}

/// A fitted [`CorrelationMap`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CorrelationModel {
    scaler: Scaler,
    /// Among the features and then the outputs.
    weights: Samples,
    /// For each score: its output, and the `[slope, intercept]` on that.
    lines: Vec<(usize, [f64; 2])>,
}

impl Default for CorrelationMap {
    fn default() -> Self {
        Self { edges: Edges::default(), significance: 0.05 }
    }
}

impl Estimator for CorrelationMap {
    type Model = CorrelationModel;

    fn fit(&self, data: &Dataset) -> Result<CorrelationModel> {
        Ok(self.fit_with_latents(data)?.0)
    }

    fn candidates(&self) -> Vec<Self> {
        let strongest = Self { edges: Edges::Strongest, ..*self };
        [self.clone()]
            .into_iter()
            .chain((self.edges == Edges::Significant).then_some(strongest))
            .collect()
    }
}

impl CorrelationMap {
    pub(crate) fn fit_with_latents(&self, data: &Dataset) -> Result<(CorrelationModel, Samples)> {
        params::check(self)?;
        let (features, width) = (data.features(), data.features().width());
        let scaler = Scaler::min_max(features, [0.0, 1.0]).within([0.0, 1.0]);
        let is_binary = data.labels().is_some() && data.output_names().len() == 2;
        let names = if is_binary { data.target_names() } else { data.output_names() };
        let size = width + names.len();
        let fitted = |weights: Samples| {
            let mut model = CorrelationModel { scaler: scaler.clone(), weights, lines: Vec::new() };
            let latents = model.run(features);
            let merit = model.calibrate(data, &latents, is_binary);
            (model, latents, merit)
        };
        if let Edges::Expert(map) = &self.edges {
            let weights = inner::expert(map, &[data.feature_names(), names].concat())?;
            check_range("the largest weight", weights.norm_max(), [0.0, 1e100])?;
            let (model, latents, _) = fitted(Samples::from_view(weights.as_ref()));
            return Ok((model, latents));
        }
        let significant = |feature: usize, output: usize| {
            let outputs =
                (0..data.rows()).map(|row| data.output(row, output + usize::from(is_binary)));
            let Correlation { r, p } = correlation(features.column(feature), outputs);
            if p < self.significance { r } else { 0.0 }
        };
        let all = Samples::from_fn(width, names.len(), significant);
        let strongest = |count: usize| {
            let rank = |from: usize, to: usize| {
                all.column(to).filter(|r| r.abs() > all.row(from)[to].abs()).count()
            };
            let is_kept = |from: usize, to: usize| {
                from < width && to >= width && (count == width || rank(from, to - width) < count)
            };
            fitted(Samples::from_fn(size, size, |from, to| {
                if is_kept(from, to) { all.row(from)[to - width] } else { 0.0 }
            }))
        };
        let fewer = (1..width.min(30)).filter(|_| self.edges == Edges::Strongest);
        let best = fewer.chain([width]).map(strongest).min_by(|a, b| b.2.total_cmp(&a.2));
        best.map(|(model, latents, _)| (model, latents)).ok_or(fcm_data::Error::Empty("feature"))
    }
}

impl CorrelationModel {
    /// The weights among the features and then the outputs, with a row for each cause.
    pub fn weights(&self) -> &Samples {
        &self.weights
    }

    /// The output above which a row is of the second class, if there are two.
    pub fn threshold(&self) -> Option<f64> {
        if let [(0, _), (0, [_, intercept])] = self.lines[..] { Some(-intercept) } else { None }
    }

    /// The outputs' last states, which the paper calls the latent variable.
    ///
    /// # Errors
    /// As [`Predictor::predict`].
    pub fn latents(&self, features: &Samples) -> Result<Samples> {
        self.predict(&features.pick(&[]))?;
        Ok(self.run(features))
    }

    /// The map of the features and then the outputs. A single output is named after the target.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let outputs = if self.threshold().is_some() { &names.targets } else { names.outputs() };
        let (map, mut settings) =
            self.map(concepts(names.features.iter().chain(outputs), &[&self.scaler]))?;
        settings.conventions.hold_sources = true;
        Ok(InnerMap { map, settings, clamps_features: false, steps: STEPS })
    }

    fn map(&self, concepts: Vec<Concept>) -> Result<(Map, Settings)> {
        let matrix =
            Matrix::dense(self.weights.len(), self.weights.values().to_vec()).map_err(refused)?;
        Ok((
            Map::new(concepts, vec![matrix.into()]).map_err(refused)?,
            Settings::new(Rescaled, Sigmoid::new(1.0)),
        ))
    }

    fn engine(&self) -> Result<Engine> {
        let (map, settings) = self.map(Concept::numbered(vec![""; self.weights.len()]))?;
        Engine::new(&map, &settings).map_err(refused)
    }

    pub(crate) fn run(&self, features: &Samples) -> Samples {
        let (engine, width, size) = (self.engine(), self.scaler.width(), self.weights.len());
        let engine = engine.expect("the map was checked with the shape");
        let held: Vec<_> =
            (0..width).filter(|&at| self.weights.column(at).all(|weight| weight == 0.0)).collect();
        by_blocks(features, size - width, |rows| {
            let (mut batch, mut start, mut clamps) =
                (Batch::new(size), vec![0.5; size], Vec::new());
            let states = rows.row_iter().try_for_each(|row| {
                row.iter()
                    .enumerate()
                    .for_each(|(at, &value)| start[at] = self.scaler.scale(at, value));
                clamps.clear();
                clamps.extend(held.iter().map(|&at| (at, start[at])));
                batch.push(&start, &clamps)
            });
            let states = states
                .and_then(|()| engine.advance(&batch, STEPS))
                .expect("scaled features are finite");
            Mat::from_fn(rows.nrows(), size - width, |row, output| {
                states[row * size + width + output]
            })
        })
    }

    /// Fits the lines. Returns the rows that are then right, or less than 0 the targets' unexplained share.
    fn calibrate(&mut self, data: &Dataset, latents: &Samples, is_binary: bool) -> f64 {
        let (means, mut unexplained) = (latents.means(), 0.0);
        let line = |at: usize| {
            let outputs = (0..data.rows()).map(|row| data.output(row, at));
            let r = correlation(latents.column(at), outputs.clone()).r;
            let mean = outputs.clone().sum::<f64>() / data.rows() as f64;
            let moments = latents
                .column(at)
                .zip(outputs)
                .map(|(x, y)| [(x - means[at]) * (y - mean), (x - means[at]).powi(2)]);
            let [cross, square] =
                moments.fold([0.0; 2], |sum, terms| [sum[0] + terms[0], sum[1] + terms[1]]);
            let slope = if r == 0.0 { 0.0 } else { cross / square };
            unexplained += 1.0 - r * r;
            (at, [slope, mean - slope * means[at]])
        };
        self.lines = match data.labels().filter(|_| is_binary) {
            Some(labels) => {
                let threshold =
                    thresholds::search(latents.column(0).zip(labels.iter().copied()).collect(), 2)
                        [0];
                vec![(0, [-1.0, threshold]), (0, [1.0, -threshold])]
            }
            None => (0..latents.width()).map(line).collect(),
        };
        let right = |labels: &[usize]| {
            self.on_lines(latents)
                .rows()
                .zip(labels)
                .filter(|&(scores, &label)| argmax(scores) == label)
                .count()
        };
        data.labels().map_or(-unexplained, |labels| right(labels) as f64)
    }

    fn on_lines(&self, latents: &Samples) -> Samples {
        Samples::from_fn(latents.len(), self.lines.len(), |row, at| {
            let (output, [slope, intercept]) = self.lines[at];
            slope * latents.row(row)[output] + intercept
        })
    }
}

impl Predictor for CorrelationModel {
    fn shape(&self) -> Option<Shape> {
        let features = self.scaler.width();
        let latents = self.weights.len().checked_sub(features)?;
        let is_consistent = !self.lines.is_empty()
            && self.lines.iter().all(|&(latent, _)| latent < latents)
            && self.engine().is_ok();
        is_consistent.then_some(Shape { features, outputs: self.lines.len() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        self.on_lines(&self.run(features))
    }
}
