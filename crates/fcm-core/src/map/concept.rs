use serde::{Deserialize, Serialize};

use crate::error::{check_finite, check_positive};
use crate::{Parameters, Result};

/// One node of a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Concept {
    /// Unique within the map.
    pub id: String,
    /// May be empty, or shared with another concept.
    pub name: String,
    /// Added to the concept's raw input at each step.
    pub bias: f64,
    /// Activation parameters, such as `lambda`, that replace the shared ones for this concept.
    pub activation: Parameters,
    /// How activations convert to the user's units.
    pub scaling: Scaling,
}

/// The user's value of a concept is `offset + factor * activation`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    /// The user's value at activation 0.
    pub offset: f64,
    /// The user's units for one unit of activation; above 0.
    pub factor: f64,
}

impl Concept {
    /// A concept without bias, scaling or activation parameters of its own.
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), ..Self::default() }
    }

    /// Plain concepts with the ids 1, 2, 3 and so on.
    pub fn numbered<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Vec<Self> {
        (1_usize..).zip(names).map(|(id, name)| Self::new(id.to_string(), name)).collect()
    }

    pub(super) fn check(&self) -> Result<()> {
        let of = |what: &str| format!("the {what} of {:?}", self.name);
        check_finite(|| of("bias"), self.bias)?;
        for (name, &value) in &self.activation {
            check_finite(|| of(name), value)?;
        }
        if !self.scaling.is_identity() {
            check_finite(|| of("scaling offset"), self.scaling.offset)?;
            check_positive(&of("scaling factor"), self.scaling.factor)?;
            let largest = self.scaling.offset.abs() + 2.0 * self.scaling.factor;
            check_finite(|| of("scaled range"), largest)?;
        }
        Ok(())
    }
}

impl Scaling {
    /// Whether the user's units are the activations themselves.
    pub fn is_identity(&self) -> bool {
        *self == Self::default()
    }

    /// An activation in the user's units.
    pub fn to_user(&self, activation: f64) -> f64 {
        self.offset + self.factor * activation
    }

    /// The activation that stands for the user's `value`.
    pub fn to_activation(&self, value: f64) -> f64 {
        (value - self.offset) / self.factor
    }
}

impl Default for Scaling {
    fn default() -> Self {
        Self { offset: 0.0, factor: 1.0 }
    }
}
