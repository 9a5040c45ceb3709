//! The recurrence-aware long-term cognitive network, after the FCM survey's Eqs. 23 to 26.
//!
//! A map of the features takes a few quasi-nonlinear steps from each row. A linear read-out of all its
//! states gives the scores.

mod calibration;
mod extrapolation;
mod readout;
mod states;

use calibration::Calibration;
use extrapolation::Extrapolation;
use faer::{Mat, MatRef};
use fcm_core::{Named, activation};
use fcm_data::model::{Chosen, Dataset, Estimator, HeldOutErrors, ModelNames, Predictor, Shape};
use fcm_data::numeric::product;
use fcm_data::observer::{Watch, report};
use fcm_data::{Error, Result, Samples, Scaler, params};
use fcm_learn::optimise::Random;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use states::States;

use crate::inner::{self, Inner};
use crate::network::{InnerMap, MAX_STEPS, Network, concepts};
use crate::support::{add_to_columns, by_blocks, check_range, check_size, refused};

/// For classes, standardised features are cut off here.
const CUT_OFF: f64 = 4.0;
/// The standard deviation of a feature concept's first raw input, and how far their biases spread.
const INNER_GAIN: f64 = 0.7;
const INNER_OFFSET: f64 = 0.7;
/// Every edge is raised by this, so that features without any correlation, as on a grid, still bend.
const LEAST_EDGE: f64 = 1e-4;
/// A hidden concept has up to this many causes, and its middle lies within so many deviations.
const HIDDEN_CAUSES: usize = 4;
const HIDDEN_REACH: f64 = 1.5;
const MAX_STATES: usize = 6000;

/// The settings of an RLTCN, for classes or for one or more numbers.
///
/// | Setting | Default | [`package`](Self::package) |
/// |---|---|---|
/// | `inner` | Eq. 23, rescaled, with fixed biases | pairwise slopes |
/// | `activation` | tanh | sigmoid |
/// | `phi` | 0.8 | 0.8 |
/// | `steps` | 300 over the number of features, from 5 to 20; fewer beyond 300 features | 20 |
/// | `standardises` | yes | no |
/// | `readout` | validated ridge | ridge of 1e-4 |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rltcn {
    /// The weights between the features.
    pub inner: Inner,
    /// Any built-in activation that treats each concept alone.
    #[serde(with = "crate::activation_name")]
    #[schemars(with = "String")]
    pub activation: Named,
    /// The share of each step that does not come from the row.
    #[schemars(range(min = 0, max = 1))]
    pub phi: f64,
    /// The steps of the inner map. With none, they follow from the number of features.
    #[schemars(range(min = 0, max = MAX_STEPS))]
    pub steps: Option<usize>,
    /// Our addition: concepts that each respond to a few features at the first step, through seeded
    /// weights. They give the read-out interactions that a small map cannot form, and are no part of it.
    #[schemars(range(max = MAX_STATES))]
    pub hidden: usize,
    /// The standard deviation of the hidden concepts' raw inputs. More makes sharper bends; 1.5 by default.
    #[schemars(range(min = 0, max = 100))]
    pub sharpness: f64,
    /// Whether features are standardised. For classes they are also cut off at four deviations.
    pub standardises: bool,
    /// The ridge penalty of the read-out. Only a validated one gives probabilities.
    #[serde(rename = "penalty")]
    pub readout: Readout,
    /// Seeds the hidden concepts.
    pub seed: u64,
}

/// How an RLTCN's outer weights are fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Readout {
    /// Ridge on standardised states, with the penalty that is best by leave-one-out or, for ordered
    /// rows, by blocks. Only this one gives probabilities.
    Validated,
    /// Eq. 26. It holds all states in memory, and its weights can be huge.
    Pseudoinverse,
    /// Minimises the sum of squared errors plus this times the squared weights.
    #[serde(untagged)]
    Ridge(#[schemars(range(min = 1e-12, max = 1e12))] f64),
}

/// A fitted [`Rltcn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RltcnModel {
    states: States,
    /// A row for each state, and a column for each output.
    outer: Samples,
    intercepts: Vec<f64>,
    calibration: Option<Calibration>,
    extrapolation: Option<Extrapolation>,
    /// For each target that is a number, from the validation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    errors: Vec<HeldOutErrors>,
}

impl Default for Rltcn {
    fn default() -> Self {
        Self {
            inner: Inner::Estimated,
            activation: Named::new("tanh"),
            phi: 0.8,
            steps: None,
            hidden: 0,
            sharpness: 1.5,
            standardises: true,
            readout: Readout::Validated,
            seed: fcm_core::DEFAULT_SEED,
        }
    }
}

impl Rltcn {
    /// The model of the Python package `ltcn` 0.1.0. Like it, this expects features from 0 to 1.
    pub fn package() -> Self {
        Self {
            inner: Inner::Pairwise,
            activation: Named::new("sigmoid"),
            steps: Some(20),
            standardises: false,
            readout: Readout::Ridge(1e-4),
            ..Self::default()
        }
    }

    /// Plain ridge regression of the outputs on the features.
    pub fn linear() -> Self {
        Self { steps: Some(0), ..Self::default() }
    }

    /// The model, and its merit in validation.
    fn fit_and_score(&self, data: &Dataset) -> Result<(RltcnModel, f64)> {
        let states = self.states(data)?;
        let found = readout::fit(&states, data, self.readout)?;
        let validated = found.validated.as_ref().zip(data.labels());
        let calibration = validated.map(|((rows, scores), labels)| {
            Calibration::fit(scores, rows.iter().map(|&row| labels[row]))
        });
        let (outer, intercepts) = (Samples::from_view(found.weights.as_ref()), found.intercepts);
        let bends = states.len() > data.features().width();
        let extrapolation =
            (bends && data.labels().is_none() && self.readout == Readout::Validated)
                .then(|| Extrapolation::fit(data))
                .transpose()?;
        let calibration = calibration.transpose()?;
        let errors = found.validated.iter().filter(|_| data.labels().is_none()).flat_map(
            |(rows, scores)| {
                let pairs =
                    |at| rows.iter().map(move |&row| data.output(row, at)).zip(scores.column(at));
                (0..scores.width()).map(move |at| HeldOutErrors::of(pairs(at).collect()))
            },
        );
        let errors = errors.collect();
        Ok((
            RltcnModel { states, outer, intercepts, calibration, extrapolation, errors },
            found.merit,
        ))
    }

    fn states(&self, data: &Dataset) -> Result<States> {
        let (features, width) = (data.features(), data.features().width());
        let steps = self.steps.unwrap_or((300 / width).clamp(5, 20).min(1500 / width).max(1));
        params::check(self)?;
        check_range("the number of steps", steps as f64, [0.0, MAX_STEPS as f64])?;
        let states = (width * (steps + 1)).saturating_add(self.hidden);
        check_size("states in a row", states, MAX_STATES)?;
        let function = activation::built_in(&self.activation).map_err(refused)?;
        let scaler = match (self.standardises, data.labels()) {
            (true, Some(_)) => Scaler::resistant(features, 1.0).within([-CUT_OFF, CUT_OFF]),
            (true, None) => Scaler::standard(features, 1.0),
            (false, _) => Scaler::identity(width),
        };
        let covariance = inner::covariance(features, &scaler);
        // Whatever is dealt out to the features goes by this order, so that theirs does not matter.
        let order = data.order_by_values();
        let (weights, biases) =
            self.inner_weights_and_biases(&covariance, data.feature_names(), &order)?;
        let weights = Samples::from_view(weights.as_ref());
        let network =
            Network { weights, biases, activation: function.named(), phi: self.phi, steps };
        network.size().ok_or_else(|| {
            Error::Unsupported("the activation must treat each concept alone".into())
        })?;
        let means: Vec<_> =
            features.means().iter().enumerate().map(|(at, &mean)| scaler.scale(at, mean)).collect();
        let hidden = (self.hidden > 0).then(|| self.hidden_layer(&covariance, &means, &order));
        Ok(States { scaler, network, hidden })
    }

    fn inner_weights_and_biases(
        &self,
        covariance: &Mat<f64>,
        features: &[String],
        order: &[usize],
    ) -> Result<(Mat<f64>, Vec<f64>)> {
        let width = features.len();
        match &self.inner {
            Inner::Expert(map) => Ok((inner::expert(map, features)?, vec![0.0; width])),
            Inner::Pairwise => {
                let slopes = inner::pairwise(covariance);
                let norm = slopes.norm_l2().max(f64::MIN_POSITIVE);
                Ok((slopes * faer::Scale(norm.recip()), vec![0.0; width]))
            }
            Inner::Estimated => {
                let mut weights = inner::regressions(covariance, 1.0)?;
                for (from, to) in (0..width).flat_map(|to| (0..width).map(move |from| (from, to))) {
                    let varies = covariance[(from, from)] > 1e-24;
                    weights[(from, to)] +=
                        if varies && (from != to || width == 1) { LEAST_EDGE } else { 0.0 };
                }
                inner::set_spreads(&mut weights, covariance, INNER_GAIN, 1e-12);
                let mut biases = vec![0.0; width];
                for (rank, &at) in order.iter().enumerate() {
                    biases[at] =
                        INNER_OFFSET * (2.0 * rank as f64 / (width - 1).max(1) as f64 - 1.0);
                }
                Ok((weights, biases))
            }
        }
    }

    /// A column of weights for each hidden concept, with its bias in a last row.
    fn hidden_layer(&self, covariance: &Mat<f64>, means: &[f64], order: &[usize]) -> Samples {
        let (mut random, width) = (Random::new(self.seed), means.len());
        let varying: Vec<_> =
            order.iter().copied().filter(|&at| covariance[(at, at)] > 1e-24).collect();
        let mut weights = Mat::zeros(width, self.hidden);
        for concept in (0..self.hidden).filter(|_| !varying.is_empty()) {
            // Each feature leads in turn, so that none is passed over by chance.
            weights[(varying[concept % varying.len()], concept)] = random.normal();
            for _ in 0..random.below(HIDDEN_CAUSES) {
                weights[(varying[random.below(varying.len())], concept)] = random.normal();
            }
        }
        inner::set_spreads(&mut weights, covariance, self.sharpness, 0.03);
        Samples::from_fn(width + 1, self.hidden, |row, concept| match row < width {
            true => weights[(row, concept)],
            false => {
                let usual: f64 =
                    weights.col_as_slice(concept).iter().zip(means).map(|(a, b)| a * b).sum();
                self.sharpness * HIDDEN_REACH * random.signed() - usual
            }
        })
    }
}

impl Estimator for Rltcn {
    type Model = RltcnModel;

    fn fit(&self, data: &Dataset) -> Result<RltcnModel> {
        Ok(self.fit_and_score(data)?.0)
    }

    /// These settings beside other shares of the row in each step or, with hidden concepts, beside none, and
    /// more, softer or sharper ones.
    fn candidates(&self) -> Vec<Self> {
        let given = Self { readout: Readout::Validated, ..self.clone() };
        let with_phi = |phi| Self { phi, ..given.clone() };
        let with_hidden = |(hidden, sharpness)| Self { hidden, sharpness, ..given.clone() };
        let others = match (self.hidden, self.steps) {
            (0, Some(0)) => Vec::new(),
            (0, _) => [0.5, 0.65, 0.95].map(with_phi).into(),
            _ => [(0, 1.0), (300, 0.6), (1000, 1.0), (1000, 2.5)].map(with_hidden).into(),
        };
        [vec![given], others].concat()
    }

    /// Each read-out validates itself, so no folds are needed.
    fn tune(&self, data: &Dataset, watch: Watch<'_>) -> Result<Chosen<Self>> {
        let (candidates, mut fitted) = (self.candidates(), Vec::new());
        for settings in &candidates {
            report(watch, fitted.len() as f64 / candidates.len() as f64)?;
            fitted.push(settings.fit_and_score(data)?);
        }
        let ranked = fitted.into_iter().zip(candidates);
        let best = ranked.min_by(|((_, a), _), ((_, b), _)| b.total_cmp(a));
        let ((model, _), settings) = best.ok_or(Error::Empty("setting to tune"))?;
        Ok(Chosen { settings, model })
    }
}

impl RltcnModel {
    /// The weights between the features, with a row for each cause.
    pub fn inner_weights(&self) -> &Samples {
        &self.states.network.weights
    }

    /// The read-out's weights, with a row for each of the [`states`](Self::states), and its intercepts.
    pub fn outer_weights(&self) -> (&Samples, &[f64]) {
        (&self.outer, &self.intercepts)
    }

    /// Eq. 25 for each row: the features' states at steps 0 to T, and then the hidden concepts'.
    ///
    /// # Errors
    /// As [`Predictor::predict`].
    pub fn states(&self, features: &Samples) -> Result<Samples> {
        self.predict(&features.pick(&[]))?;
        Ok(by_blocks(features, self.outer.len(), |rows| self.states.of(rows, 0)))
    }

    /// The published relevance of each feature: the magnitudes of its outgoing inner weights and of its
    /// states' outer weights. It says little where states repeat each other;
    /// [`fcm_data::model::relevance`] measures what the model does.
    pub fn weight_relevance(&self) -> Vec<f64> {
        let (network, size) = (&self.states.network, |row: &[f64]| {
            row.iter().map(|weight| weight.abs()).sum::<f64>()
        });
        let width = network.biases.len();
        let outer = |at: usize| {
            (0..=network.steps).map(|step| size(self.outer.row(step * width + at))).sum::<f64>()
        };
        (0..width).map(|at| size(network.weights.row(at)) + outer(at)).collect()
    }

    /// The map of the features, without the hidden concepts.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let mut inner =
            self.states.network.export(concepts(&names.features, &[&self.states.scaler]))?;
        inner.settings.conventions.reach = Some(CUT_OFF);
        Ok(inner)
    }
}

impl Predictor for RltcnModel {
    fn shape(&self) -> Option<Shape> {
        let shape = Shape { features: self.states.scaler.width(), outputs: self.intercepts.len() };
        let is_consistent = self.outer.shape() == [self.states.count()?, shape.outputs]
            && self.extrapolation.iter().all(|extrapolation| extrapolation.fits(shape));
        is_consistent.then_some(shape)
    }

    fn scores(&self, features: &Samples) -> Samples {
        let read_out = |rows: MatRef<'_, f64>| {
            let mut scores = product(self.states.of(rows, 0).as_ref(), self.outer.view());
            add_to_columns(&mut scores, &self.intercepts);
            scores
        };
        by_blocks(features, self.intercepts.len(), |rows| match &self.extrapolation {
            Some(extrapolation) => extrapolation.scores(rows, read_out),
            None => read_out(rows),
        })
    }

    fn held_out_errors(&self) -> Option<&[HeldOutErrors]> {
        (!self.errors.is_empty()).then_some(&self.errors)
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        self.calibration.inspect(|calibration| calibration.apply(scores)).is_some()
    }
}
