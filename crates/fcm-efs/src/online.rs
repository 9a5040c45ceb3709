//! The one interface of every learner.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::inference::RuleBase;
use crate::{Error, Rescaling, Result};

/// The most inputs of a learner.
pub const MAX_INPUTS: usize = 1000;
/// The most targets or classes.
pub const MAX_OUTPUTS: usize = 500;
/// The greatest size of a value. Products of such values stay finite.
pub const MAX_VALUE: f64 = 1e100;
/// The numbers that all of a model's covariances may hold.
const MOST_NUMBERS: usize = 4_000_000;

/// A fuzzy system that learns from one sample at a time.
///
/// As in the review's Figure 2, a sample first [evolves](Self::evolve) the structure, and then
/// [adapts](Self::adapt) the consequents. A classifier has an output for each class, whose target is 1 for
/// the sample's class and 0 for the others. Callers use [`learn`](Self::learn) and
/// [`predict`](Self::predict), which check the sample; the other steps may panic on a wrong one.
pub trait Online: Debug + Send + Sync {
    /// Its numbers of inputs and of outputs.
    fn dimensions(&self) -> Dimensions;

    /// Whether its parts fit each other. Ask this of a model that was loaded.
    fn is_consistent(&self) -> bool;

    /// Adds, moves, merges, prunes or splits rules.
    fn evolve(&mut self, inputs: &[f64], targets: &[f64]);

    /// Updates the consequents. It follows [`evolve`](Self::evolve) on the same sample.
    fn adapt(&mut self, inputs: &[f64], targets: &[f64]);

    /// Adds to a prediction whose values are 0, and which has no weights yet.
    fn infer(&self, inputs: &[f64], prediction: &mut Prediction);

    /// The number of rules.
    fn rule_count(&self) -> usize;

    /// The rules, with variables named `x1`, `y1` and so on.
    fn rules(&self) -> RuleBase;

    /// Makes room for a class that was not known before.
    fn add_output(&mut self);

    /// Makes room for a last input, which has been 0 in every sample so far. Returns `false`, unchanged, if it
    /// cannot; a stream then lets it begin again on its last rows.
    fn add_input(&mut self) -> bool {
        false
    }

    /// Whether [`evolve`](Self::evolve) and [`adapt`](Self::adapt) take NaN for one of several targets that is
    /// unknown. If not, a stream gives it its own prediction for that one.
    fn takes_unknown_targets(&self) -> bool {
        false
    }

    /// Whether the softmax of its scores gives the classes' probabilities.
    fn has_probabilities(&self) -> bool {
        false
    }

    /// The factor by which its probabilities favour a class.
    fn class_weight(&self, class: usize) -> f64 {
        let _ = class;
        1.0
    }

    /// Tells it what its classes are called, for settings that name them.
    ///
    /// # Errors
    /// If a setting names none of them. The others have been heeded.
    fn name_classes(&mut self, names: &[String]) -> Result<()> {
        let _ = names;
        Ok(())
    }

    /// Drops the samples that it keeps only to learn from them later. It predicts as before.
    fn forget_rows(&mut self) {}

    /// Whether running its [`rules`](Self::rules) gives its predictions. If not, their consequents are
    /// still exact, but their premises only outline how the model weighs them.
    fn has_exact_rules(&self) -> bool {
        false
    }

    /// Whether a sample can be read from it. Any rule that is centred on one, or began as one, gives it away.
    fn holds_rows(&self) -> bool {
        true
    }

    /// The most units that a column's range should span, for a learner whose thresholds are shares of the range.
    /// [`Scaled`](crate::Scaled) then takes a greater unit than the deviation where it must.
    fn max_range(&self) -> Option<f64> {
        None
    }

    /// Carries what it has learned over to new units. Returns `false`, unchanged, if it cannot.
    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        let _ = change;
        false
    }

    /// Learns one sample. One that is refused leaves the model as it was. Nothing is allocated unless
    /// the rules change or are reviewed.
    ///
    /// # Errors
    /// If the sample has the wrong size, or a value that is not finite or is above [`MAX_VALUE`].
    #[inline]
    fn learn(&mut self, inputs: &[f64], targets: &[f64]) -> Result<()> {
        let Dimensions { inputs: width, outputs } = self.dimensions();
        check("inputs", width, inputs)?;
        check("targets", outputs, targets)?;
        self.evolve(inputs, targets);
        self.adapt(inputs, targets);
        Ok(())
    }

    /// The value of each output, or `None` if no rule fired. Reusing `prediction` saves allocating.
    ///
    /// # Errors
    /// As [`learn`](Self::learn).
    #[inline]
    fn predict<'a>(
        &self,
        inputs: &[f64],
        prediction: &'a mut Prediction,
    ) -> Result<Option<&'a [f64]>> {
        let Dimensions { inputs: width, outputs } = self.dimensions();
        check("inputs", width, inputs)?;
        prediction.reset(outputs);
        self.infer(inputs, prediction);
        let has_fired = prediction.weights.iter().any(|&weight| weight > 0.0);
        let is_finite = prediction.values.iter().all(|value| value.is_finite());
        Ok((has_fired && is_finite).then_some(&prediction.values))
    }
}

/// A model's numbers of inputs and of outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dimensions {
    /// The values that it predicts from.
    pub inputs: usize,
    /// Its targets, or its classes.
    pub outputs: usize,
}

impl Dimensions {
    /// So many inputs and outputs.
    pub fn new(inputs: usize, outputs: usize) -> Self {
        Self { inputs, outputs }
    }

    pub(crate) fn total(self) -> usize {
        self.inputs + self.outputs
    }

    pub(crate) fn check(self) -> Result<()> {
        fcm_data::TooLarge::check("inputs", self.inputs, MAX_INPUTS)?;
        fcm_data::TooLarge::check("outputs", self.outputs, MAX_OUTPUTS)?;
        if self.inputs == 0 { Err(Error::Empty("input")) } else { Ok(()) }
    }
}

/// A model's answer, and each rule's part in it.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// A value for each target, or a score for each class.
    pub values: Vec<f64>,
    /// The weight of each rule's consequents in the values.
    pub weights: Vec<f64>,
    pub(crate) scaled: Vec<f64>,
    pub(crate) scratch: Vec<f64>,
    /// For the members of an ensemble.
    pub(crate) member: Option<Box<Self>>,
}

impl Prediction {
    #[inline]
    pub(crate) fn reset(&mut self, outputs: usize) {
        self.values.clear();
        self.values.resize(outputs, 0.0);
        self.weights.clear();
    }
}

#[inline]
pub(crate) fn check(what: &'static str, expected: usize, values: &[f64]) -> Result<()> {
    if values.len() != expected {
        return Err(Error::Shape { what, expected, found: values.len() });
    }
    match values.iter().position(|value| value.is_nan() || value.abs() > MAX_VALUE) {
        None => Ok(()),
        Some(at) if values[at].is_finite() => Err(Error::Numerical),
        Some(at) => Err(Error::NotFinite { row: 1, column: at + 1, value: values[at] }),
    }
}

pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Unsupported(message.into())) }
}

/// A cap on rules that each have a covariance, lowered where the inputs are too many for it.
pub(crate) fn affordable(max_rules: usize, inputs: usize) -> usize {
    max_rules.min(MOST_NUMBERS / (inputs + 1).pow(2)).max(1)
}
