//! Every learner as one type, to choose at run time and to save.

use fcm_data::Random;
use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use serde::{Deserialize, Serialize};

use crate::evolving::{EvolvingModel, System};
use crate::inference::RuleBase;
use crate::learners::{
    Almmo, Almmo0, Almmo0Model, AlmmoModel, Density, Fixed, Layered, LayeredModel, Linear,
    LinearModel, Offline, Refitted, Safl, SaflModel, Sofis, SofisModel,
};
use crate::online::{check, require};
use crate::{Online, Prediction, Rescaling, Result, Samples, Scaled};

/// The rows that prime SOFIS when all are at hand.
const PRIMING_ROWS: usize = 3000;

/// The settings of any learner. As an [`Estimator`] it takes its scale from the training rows, and learns
/// each once: in their order if they are ordered, and otherwise shuffled.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the type that it is named after")]
pub enum Method {
    Layered(Layered),
    Linear(Linear),
    Almmo(Almmo),
    Almmo0(Almmo0),
    Sofis(Sofis),
    Safl(Safl),
    Evolving(System),
    Offline(Offline),
}

/// What any [`Method`] learns, in scaled units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant holds the model that it is named after")]
pub enum Learner {
    Layered(Box<LayeredModel>),
    Rls(LinearModel),
    Almmo(AlmmoModel),
    Almmo0(Almmo0Model),
    Sofis(SofisModel),
    Safl(SaflModel),
    Evolving(Box<EvolvingModel>),
    Refitted(Refitted),
    Fixed(Fixed),
}

/// What any [`Method`] learns, in the caller's units.
pub type Model = Scaled<Learner>;

impl Default for Method {
    fn default() -> Self {
        Self::Layered(Layered::default())
    }
}

impl Method {
    /// Whether it predicts only classes.
    pub fn needs_classes(&self) -> bool {
        matches!(self, Self::Almmo0(_) | Self::Sofis(_))
            || matches!(self, Self::Evolving(own) if own.has_classes())
    }

    /// A learner that takes its data unscaled, as the papers' experiments do.
    pub fn start(&self, inputs: usize, outputs: usize) -> Result<Learner> {
        match self {
            Self::Layered(own) => own.start(inputs, outputs).map(Box::new).map(Learner::Layered),
            Self::Linear(own) => own.start(inputs, outputs).map(Learner::Rls),
            Self::Almmo(own) => own.start(inputs, outputs).map(Learner::Almmo),
            Self::Almmo0(own) => own.start(inputs, outputs).map(Learner::Almmo0),
            Self::Sofis(own) => own.start(inputs, outputs).map(Learner::Sofis),
            Self::Safl(own) => own.start(inputs, outputs).map(Learner::Safl),
            Self::Evolving(own) => own.start(inputs, outputs).map(Box::new).map(Learner::Evolving),
            Self::Offline(own) => own.start(inputs, outputs).map(Learner::Refitted),
        }
    }

    /// A model that predicts so many numbers, and scales its data itself.
    pub fn regressor(&self, inputs: usize, targets: usize) -> Result<Model> {
        let learner = self.start(inputs, targets)?;
        require(
            !self.needs_classes(),
            &format!("{} predicts classes, and the target holds numbers", learner.name()),
        )?;
        Ok(Scaled::regressor(learner))
    }

    /// A model that tells so many classes apart, and scales its inputs itself.
    pub fn classifier(&self, inputs: usize, classes: usize) -> Result<Model> {
        Ok(Scaled::classifier(self.start(inputs, classes)?))
    }

    /// Its cap on rules, unless it has only one.
    pub fn max_rules_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::Layered(own) => Some(&mut own.max_rules),
            Self::Almmo(own) => Some(&mut own.max_rules),
            Self::Almmo0(own) => Some(&mut own.max_rules),
            Self::Sofis(own) => Some(&mut own.max_rules),
            Self::Safl(own) => Some(&mut own.max_rules),
            Self::Offline(Offline::PsoAlmmo(own)) => Some(&mut own.max_rules),
            #[cfg(feature = "evolutionary")]
            Self::Offline(Offline::Evolutionary(own)) => Some(&mut own.max_rules),
            Self::Evolving(own) => Some(&mut own.max_rules),
            Self::Linear(_) => None,
        }
    }

    /// Its forgetting factor, if it has one.
    pub fn forgetting_mut(&mut self) -> Option<&mut f64> {
        match self {
            Self::Layered(own) => Some(&mut own.forgetting),
            Self::Linear(own) => Some(&mut own.forgetting),
            Self::Almmo(own) => Some(&mut own.forgetting),
            Self::Safl(own) => Some(&mut own.forgetting),
            Self::Evolving(own) if own.can_forget() => Some(&mut own.forgetting),
            _ => None,
        }
    }
}

impl Estimator for Method {
    type Model = Model;

    fn fit(&self, data: &Dataset) -> Result<Model> {
        let (inputs, outputs, mut method) =
            (data.features().width(), data.output_names().len(), self.clone());
        if let Self::Sofis(own) = &mut method {
            own.priming = own.priming.max(PRIMING_ROWS).min(data.rows());
        }
        let model = match data.labels() {
            Some(_) => method.classifier(inputs, outputs)?,
            None => method.regressor(inputs, outputs)?,
        };
        let order = if data.is_ordered() {
            (0..data.rows()).collect()
        } else {
            Random::new(0).permutation(data.rows())
        };
        let rows = data.rows_with_outputs(&order);
        rows.rows().try_for_each(|row| check("values", row.len(), row))?;
        model.train(&rows, |learner, rows| match learner {
            Learner::Refitted(own) => own.fit(rows),
            _ => rows.rows().try_for_each(|row| learner.learn(&row[..inputs], &row[inputs..])),
        })
    }
}

impl Predictor for Model {
    fn shape(&self) -> Option<Shape> {
        let [features, outputs] = self.is_whole().then(|| self.dimensions())?;
        (outputs > 0).then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        let (outputs, mut prediction) = (self.dimensions()[1], Prediction::default());
        Samples::from_fn(features.len(), outputs, |row, at| {
            if at == 0 {
                prediction.reset(outputs);
                self.infer(features.row(row), &mut prediction);
            }
            prediction.values[at]
        })
    }
}

/// Evaluates an expression on the model inside any variant.
macro_rules! on_any {
    ($learner:expr, $own:ident => $body:expr) => {
        match $learner {
            Learner::Layered($own) => $body,
            Learner::Rls($own) => $body,
            Learner::Almmo($own) => $body,
            Learner::Almmo0($own) => $body,
            Learner::Sofis($own) => $body,
            Learner::Safl($own) => $body,
            Learner::Evolving($own) => $body,
            Learner::Refitted($own) => $body,
            Learner::Fixed($own) => $body,
        }
    };
}

impl Learner {
    /// What kind of learner it is, in lower case with hyphens.
    pub fn name(&self) -> &str {
        match self {
            Self::Layered(_) => "layered",
            Self::Rls(_) => "rls",
            Self::Almmo(own) if own.density() == Density::Cauchy => "almmo",
            Self::Almmo(_) => "almmo-gaussian",
            Self::Almmo0(_) => "almmo-0",
            Self::Sofis(_) => "sofis",
            Self::Safl(_) => "safl",
            Self::Evolving(own) => own.name(),
            Self::Refitted(own) => own.name(),
            Self::Fixed(_) => "rules",
        }
    }
}

impl Online for Learner {
    fn dimensions(&self) -> [usize; 2] {
        on_any!(self, own => own.dimensions())
    }

    fn is_whole(&self) -> bool {
        on_any!(self, own => own.is_whole())
    }

    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        on_any!(self, own => own.evolve(inputs, targets));
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        on_any!(self, own => own.adapt(inputs, targets));
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        on_any!(self, own => own.infer(inputs, prediction));
    }

    fn rule_count(&self) -> usize {
        on_any!(self, own => own.rule_count())
    }

    fn rules(&self) -> RuleBase {
        on_any!(self, own => own.rules())
    }

    fn add_output(&mut self) {
        on_any!(self, own => own.add_output());
    }

    fn has_exact_rules(&self) -> bool {
        on_any!(self, own => own.has_exact_rules())
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        on_any!(self, own => own.rescale(change))
    }
}
