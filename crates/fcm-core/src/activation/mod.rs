//! Activation functions, which turn a concept's raw input into its next value.

mod bound;
mod discrete;
mod generalised;
mod k_valued;
mod normalised;
mod smooth;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use bound::BoundActivation;
pub use discrete::{Bivalent, Threshold, Trivalent};
pub use generalised::GeneralisedSigmoid;
pub use k_valued::KValued;
pub use normalised::{ExpNorm, UnitNorm};
pub use smooth::{Sigmoid, Tanh};

use crate::{Error, Named, Parameters, Result};

/// The names of the built-in activations.
pub const NAMES: [&str; 9] = [
    "sigmoid",
    "tanh",
    "bivalent",
    "step",
    "trivalent",
    "k-valued",
    "unit-norm",
    "exp-norm",
    "generalised-sigmoid",
];

/// An activation function. The first three methods are enough to simulate with it.
pub trait Activation: Debug + Send + Sync {
    /// The name and parameters under which it is saved and reported.
    fn named(&self) -> Named;

    /// The least and greatest value that it returns.
    fn range(&self) -> (f64, f64);

    /// Replaces raw inputs by activations. The values are unrelated to each other, unless
    /// [`couples_concepts`](Self::couples_concepts) is true: then they are one whole state.
    fn apply(&self, values: &mut [f64]);

    /// Whether a concept's activation depends on the other concepts' raw inputs.
    fn couples_concepts(&self) -> bool {
        false
    }

    /// Whether a larger input never gives a smaller value, which bounds on states rely on.
    fn is_monotone(&self) -> bool {
        false
    }

    /// How many values it returns, if those are few and evenly spaced from one end of its range to
    /// the other. A map then has finitely many states.
    fn levels(&self) -> Option<usize> {
        None
    }

    /// Refuses parameters that make no sense. It is called before any run.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The function for one concept, if it differs from this one. `own` holds the concept's own
    /// parameters, and `incoming` is the sum of the magnitudes of its lowered incoming weights.
    fn for_concept(&self, overrides: &Parameters, incoming: f64) -> Option<Arc<dyn Activation>> {
        let _ = (overrides, incoming);
        None
    }

    /// Replaces raw inputs by the slope there. `None` if there is no derivative.
    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        let _ = values;
        None
    }

    /// Replaces activations by the raw inputs that give them. `None` if there is no inverse.
    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        let _ = values;
        None
    }

    /// The least and greatest slope for raw inputs from `low` to `high`, which may be infinite.
    /// `None` if the slope is unknown or unbounded.
    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        let _ = (low, high);
        None
    }
}

/// The built-in activation with this name and these parameters.
///
/// # Errors
/// If the name or a parameter is unknown, or a parameter is out of range.
pub fn built_in(named: &Named) -> Result<Arc<dyn Activation>> {
    let (lambda, offset) = (named.get_or("lambda", 1.0), named.get_or("offset", 0.0));
    let activation: Arc<dyn Activation> = match named.canonical_name().as_str() {
        "sigmoid" => Arc::new(Sigmoid { lambda, offset }),
        "tanh" => Arc::new(Tanh { lambda, offset }),
        "bivalent" => Arc::new(Bivalent),
        "step" => Arc::new(Threshold { threshold: named.get_or("threshold", 0.5) }),
        "trivalent" => Arc::new(Trivalent),
        "k-valued" => Arc::new(KValued::default().overridden(&named.parameters)),
        "unit-norm" => Arc::new(UnitNorm),
        "exp-norm" => Arc::new(ExpNorm::new(named.get_or("beta", 1.0))),
        "generalised-sigmoid" | "generalized-sigmoid" => {
            let (skew, lower) = (named.get_or("skew", 1.0), named.get_or("lower", 0.0));
            Arc::new(GeneralisedSigmoid { lambda, offset, skew, lower })
        }
        _ => return Err(Error::unknown("activation", &named.name, NAMES)),
    };
    named.check_parameters_of(&activation.named())?;
    activation.check()?;
    Ok(activation)
}
