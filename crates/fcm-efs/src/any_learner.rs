//! A learner of any type, behind one.

use std::any::Any;

use serde::{Serialize, Serializer};

use crate::inference::RuleBase;
use crate::{Dimensions, Online, Prediction, Rescaling};

/// What a [`Method`](crate::Method) learns, in scaled units. It is saved as the learner inside it.
#[derive(Debug)]
pub struct AnyLearner {
    learner: Box<dyn ErasedLearner>,
    /// Kept here, since each row asks for them several times.
    dimensions: Dimensions,
}

trait ErasedLearner: Any + Online + erased_serde::Serialize {
    fn boxed_clone(&self) -> Box<dyn ErasedLearner>;
}

impl<L: Online + Clone + Serialize + 'static> ErasedLearner for L {
    fn boxed_clone(&self) -> Box<dyn ErasedLearner> {
        Box::new(self.clone())
    }
}

impl AnyLearner {
    pub(crate) fn new(learner: impl Online + Clone + Serialize + 'static) -> Self {
        Self { dimensions: learner.dimensions(), learner: Box::new(learner) }
    }

    pub(crate) fn downcast<L: 'static>(&self) -> Option<&L> {
        (&*self.learner as &dyn Any).downcast_ref()
    }

    /// The caller must leave its dimensions as they are.
    pub(crate) fn downcast_mut<L: 'static>(&mut self) -> Option<&mut L> {
        (&mut *self.learner as &mut dyn Any).downcast_mut()
    }
}

impl Clone for AnyLearner {
    fn clone(&self) -> Self {
        Self { learner: self.learner.boxed_clone(), ..*self }
    }
}

impl Serialize for AnyLearner {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.learner, out)
    }
}

impl Online for AnyLearner {
    #[inline]
    fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    fn max_range(&self) -> Option<f64> {
        self.learner.max_range()
    }

    fn is_consistent(&self) -> bool {
        self.learner.is_consistent()
    }

    #[inline]
    fn evolve(&mut self, inputs: &[f64], targets: &[f64]) {
        self.learner.evolve(inputs, targets);
    }

    #[inline]
    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        self.learner.adapt(inputs, targets);
    }

    #[inline]
    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        self.learner.infer(inputs, prediction);
    }

    fn rule_count(&self) -> usize {
        self.learner.rule_count()
    }

    fn rules(&self) -> RuleBase {
        self.learner.rules()
    }

    fn add_output(&mut self) {
        self.learner.add_output();
        self.dimensions = self.learner.dimensions();
    }

    fn has_probabilities(&self) -> bool {
        self.learner.has_probabilities()
    }

    fn class_weight(&self, class: usize) -> f64 {
        self.learner.class_weight(class)
    }

    fn name_classes(&mut self, names: &[String]) -> crate::Result<()> {
        self.learner.name_classes(names)
    }

    fn add_input(&mut self) -> bool {
        let is_added = self.learner.add_input();
        self.dimensions = self.learner.dimensions();
        is_added
    }

    fn takes_unknown_targets(&self) -> bool {
        self.learner.takes_unknown_targets()
    }

    fn forget_rows(&mut self) {
        self.learner.forget_rows();
    }

    fn holds_rows(&self) -> bool {
        self.learner.holds_rows()
    }

    fn has_exact_rules(&self) -> bool {
        self.learner.has_exact_rules()
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        self.learner.rescale(change)
    }
}
