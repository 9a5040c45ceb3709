//! Merges models that were learned apart, without their rows.

mod banks;

use crate::learners::LinearModel;
use crate::stream::Stream;
use crate::{AnyLearner, Online, OnlineModel};

use super::EvolvingModel;

/// How the rule bases of several sites become one. It takes the models of any [`System`](super::System) whose rules
/// have sets and consequents of their own, and those of plain RLS.
///
/// The models are first carried over to the scale of all their rows. As in eFedG (Ožbot, Ozawa and Škrjanc, 2025), two
/// rules of different models then become one if each is the other's best partner, and the sum of their volumes is at
/// least `overlap` times the volume of their pooled covariance. Beyond the cap on rules, the best partners are merged
/// whatever their overlap.
///
/// Consequents that RLS fitted are pooled by `P⁻¹ = P₁⁻¹ + P₂⁻¹` and `a = P (P₁⁻¹a₁ + P₂⁻¹a₂)`. With equal premises that
/// is least squares on all rows, with each model's slight ridge. Other consequents are averaged by support.
///
/// ```
/// use fcm_efs::evolving::{Merging, System};
/// use fcm_efs::{Method, Online, Prediction};
///
/// let mut sites = Vec::new();
/// for start in [-3.0, 0.0] {
///     let mut model = Method::new(System::default()).regressor(1, 1)?;
///     for x in (0..300).map(|row| start + f64::from(row * 7 % 300) / 100.0) {
///         model.learn(&[x], &[x.abs()])?;
///     }
///     sites.push(model);
/// }
/// let joint = Merging::default().models(&sites)?;
/// for x in [-2.0, 2.0] {
///     assert!((joint.predict(&[x], &mut Prediction::default())?.unwrap()[0] - 2.0).abs() < 0.05);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merging {
    /// Equal premises have 2, and those far apart nearly 0. Above 2, only the cap merges rules.
    pub overlap: f64,
}

/// Why models cannot be merged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unmergeable {
    /// No model was given.
    #[error("there is no model to merge")]
    NoModel,
    /// The model with this index could be merged with no other.
    #[error("model {} cannot be merged: {reason}", model + 1)]
    #[allow(missing_docs, reason = "the variant explains them")]
    Unsuitable { model: usize, reason: &'static str },
    /// The model with this index is unlike the first.
    #[error("model {} does not go with the first: {difference}", model + 1)]
    #[allow(missing_docs, reason = "the variant explains them")]
    Unlike { model: usize, difference: String },
}

/// A learner that can take in another's knowledge.
pub(crate) trait Mergeable: Online + Clone {
    /// Why it can be merged with nothing.
    fn obstacle(&self) -> Option<&'static str>;

    /// Takes in another with the same dimensions and units, or says how that differs.
    fn absorb(&mut self, other: &Self, merging: &Merging) -> Result<(), String>;

    /// Its inputs and outputs become those that had these indices. It must have no obstacle.
    fn reorder(&mut self, inputs: &[usize], outputs: &[usize]);
}

impl Default for Merging {
    fn default() -> Self {
        Self { overlap: 1.5 }
    }
}

impl Merging {
    /// Merges learners that take their data unscaled, and so share its units.
    ///
    /// # Errors
    /// If there is none, one is of a kind that cannot be merged, or their sizes or systems differ.
    pub fn learners(&self, learners: &[AnyLearner]) -> Result<AnyLearner, Unmergeable> {
        self.fold(learners)
    }

    /// Merges models that have each scaled their own data. Their inputs and outputs must mean the same.
    ///
    /// # Errors
    /// As [`learners`](Self::learners), or if one cannot be carried over to another scale.
    pub fn models(&self, models: &[OnlineModel]) -> Result<OnlineModel, Unmergeable> {
        OnlineModel::merged(models, self)
    }

    /// Merges streams, whose inputs and classes are matched by name. The result has no recent rows and no errors yet, and can
    /// learn on.
    ///
    /// # Errors
    /// As [`models`](Self::models), or if their inputs, targets or units differ.
    pub fn streams(&self, streams: &[Stream]) -> Result<Stream, Unmergeable> {
        Stream::merged(streams, self)
    }

    pub(crate) fn fold<L: Mergeable>(&self, learners: &[L]) -> Result<L, Unmergeable> {
        let mut joint = Self::check(learners.iter())?.clone();
        for (model, other) in learners.iter().enumerate().skip(1) {
            let unlike = |difference| Unmergeable::Unlike { model, difference };
            joint.absorb(other, self).map_err(unlike)?;
        }
        Ok(joint)
    }

    /// Gives the first, if all are of a kind that can be merged and have its dimensions.
    pub(crate) fn check<'a, L: Mergeable>(
        learners: impl Iterator<Item = &'a L> + Clone,
    ) -> Result<&'a L, Unmergeable> {
        let first = learners.clone().next().ok_or(Unmergeable::NoModel)?;
        for (model, learner) in learners.enumerate() {
            if let Some(reason) = learner.obstacle() {
                return Err(Unmergeable::Unsuitable { model, reason });
            }
            let [found, wanted] = [learner, first].map(Online::dimensions);
            if found != wanted {
                let difference = format!(
                    "its inputs and outputs number {} and {}, not {} and {}",
                    found.inputs, found.outputs, wanted.inputs, wanted.outputs
                );
                return Err(Unmergeable::Unlike { model, difference });
            }
        }
        Ok(first)
    }
}

impl Mergeable for AnyLearner {
    fn obstacle(&self) -> Option<&'static str> {
        match (self.downcast::<EvolvingModel>(), self.downcast::<LinearModel>()) {
            (Some(model), _) => model.obstacle(),
            (_, Some(model)) => model.obstacle(),
            _ => Some(
                "its learner has no way to pool rules; take one that has, such as flexfis, emg or rls",
            ),
        }
    }

    fn absorb(&mut self, other: &Self, merging: &Merging) -> Result<(), String> {
        fn as_type<L: Mergeable + 'static>(
            joint: &mut AnyLearner,
            other: &AnyLearner,
            merging: &Merging,
        ) -> Option<Result<(), String>> {
            Some(joint.downcast_mut::<L>()?.absorb(other.downcast()?, merging))
        }
        as_type::<EvolvingModel>(self, other, merging)
            .or_else(|| as_type::<LinearModel>(self, other, merging))
            .unwrap_or_else(|| Err("it is another kind of learner".into()))
    }

    fn reorder(&mut self, inputs: &[usize], outputs: &[usize]) {
        if let Some(model) = self.downcast_mut::<EvolvingModel>() {
            model.reorder(inputs, outputs);
        } else if let Some(model) = self.downcast_mut::<LinearModel>() {
            model.reorder(inputs, outputs);
        }
    }
}
