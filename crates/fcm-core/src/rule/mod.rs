//! Reasoning rules, which say how one state leads to the next.

mod lowering;

use std::fmt::Debug;
use std::sync::Arc;

pub use lowering::Lowering;

use crate::activation::BoundActivation;
use crate::{Error, Matrix, Named, Result};

/// The names of the built-in rules.
pub const NAMES: [&str; 4] = ["classic", "extended", "rescaled", "quasi"];

/// A reasoning rule.
pub trait Rule: Debug + Send + Sync {
    /// The name and parameters under which it is saved and reported.
    fn named(&self) -> Named;

    /// The rule's step for a map with these weights, one matrix for each lag.
    fn form(&self, lags: Vec<Matrix>) -> Result<Form>;

    /// Refuses parameters that make no sense. It is called before any run.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// What a rule makes of a map's weights.
#[derive(Clone, Debug)]
pub enum Form {
    /// The step `a' = phi * f(sum(a[k] * matrices[k]) + bias) + (1 - phi) * a0`, which runs at full
    /// speed and can be analysed.
    Lowered {
        /// One matrix for each lag.
        matrices: Vec<Matrix>,
        /// One value for each concept. The concepts' own biases are added to it.
        bias: Vec<f64>,
        /// From 0 to 1.
        phi: f64,
    },
    /// Any other step. It runs one state at a time and can only be simulated.
    Custom(Arc<dyn CustomStep>),
}

/// The step of a rule that cannot be lowered.
pub trait CustomStep: Debug + Send + Sync {
    /// Fills `next` with the following state. It must depend on `input` alone. Clamps are imposed
    /// afterwards.
    fn advance(&self, input: &StepInput<'_>, next: &mut [f64]);
}

/// What a [`CustomStep`] can see.
#[derive(Debug)]
pub struct StepInput<'a> {
    /// One state for each lag, end to end, the newest first.
    pub past: &'a [f64],
    /// The run's start state, a⁰.
    pub start: &'a [f64],
    pub(crate) bias: &'a [f64],
    pub(crate) activation: &'a BoundActivation,
}

/// `f(aW)`, with the diagonal as given. Also called Kosko's rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Classic;

/// `f(k1 * aW + k2 * a)`. Also called the modified Kosko rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extended {
    /// The weight of the other concepts; from 0 to 1.
    pub k1: f64,
    /// The weight of the concept's own last value; from 0 to 1.
    pub k2: f64,
}

/// `f((2a - 1)(W + I))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rescaled;

/// `phi * f(aW) + (1 - phi) * a0`, the quasi-nonlinear rule, under which the start keeps a say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quasi {
    /// The share of the nonlinear part; from 0 to 1.
    pub phi: f64,
}

/// The built-in rule with this name and these parameters. Other tools' names are accepted too.
///
/// # Errors
/// If the name or a parameter is unknown, or a parameter is out of range.
pub fn built_in(named: &Named) -> Result<Arc<dyn Rule>> {
    let rule: Arc<dyn Rule> = match named.canonical_name().as_str() {
        "classic" | "kosko" => Arc::new(Classic),
        "extended" | "modified-kosko" | "mkosko" => {
            Arc::new(Extended { k1: named.get_or("k1", 1.0), k2: named.get_or("k2", 1.0) })
        }
        "rescaled" | "rescale" | "rescaled-kosko" => Arc::new(Rescaled),
        "quasi" | "quasi-nonlinear" => {
            Arc::new(Quasi { phi: named.get_or("phi", Quasi::default().phi) })
        }
        _ => return Err(Error::unknown("rule", &named.name, NAMES)),
    };
    named.check_parameters_of(&rule.named())?;
    rule.check()?;
    Ok(rule)
}

impl Form {
    /// The lowered step with these matrices and no bias.
    pub fn unbiased(matrices: Vec<Matrix>, phi: f64) -> Self {
        let bias = vec![0.0; matrices.first().map_or(0, Matrix::size)];
        Self::Lowered { matrices, bias, phi }
    }
}

impl StepInput<'_> {
    /// Adds each concept's bias to a raw state, and applies the activation.
    pub fn activate(&self, raw: &mut [f64]) {
        raw.iter_mut().zip(self.bias).for_each(|(raw, bias)| *raw += bias);
        self.activation.apply_to_state(raw);
    }
}

impl Rule for Classic {
    fn named(&self) -> Named {
        Named::new("classic")
    }

    fn form(&self, lags: Vec<Matrix>) -> Result<Form> {
        Ok(Form::unbiased(lags, 1.0))
    }
}

impl Default for Extended {
    fn default() -> Self {
        Self { k1: 1.0, k2: 1.0 }
    }
}

impl Rule for Extended {
    fn named(&self) -> Named {
        Named::new("extended").with("k1", self.k1).with("k2", self.k2)
    }

    fn form(&self, lags: Vec<Matrix>) -> Result<Form> {
        Ok(Form::unbiased(with_memory(&lags, self.k1, self.k2)?, 1.0))
    }

    fn check(&self) -> Result<()> {
        check_share("k1", self.k1)?;
        check_share("k2", self.k2)
    }
}

impl Rule for Rescaled {
    fn named(&self) -> Named {
        Named::new("rescaled")
    }

    fn form(&self, lags: Vec<Matrix>) -> Result<Form> {
        let matrices = with_memory(&lags, 2.0, 2.0)?;
        let mut bias = vec![0.0; matrices.first().map_or(0, Matrix::size)];
        for (_, to, weight) in matrices.iter().flat_map(Matrix::edges) {
            bias[to] -= weight / 2.0;
        }
        Ok(Form::Lowered { matrices, bias, phi: 1.0 })
    }
}

impl Default for Quasi {
    fn default() -> Self {
        Self { phi: 0.8 }
    }
}

impl Rule for Quasi {
    fn named(&self) -> Named {
        Named::new("quasi").with("phi", self.phi)
    }

    fn form(&self, lags: Vec<Matrix>) -> Result<Form> {
        Ok(Form::unbiased(lags, self.phi))
    }

    fn check(&self) -> Result<()> {
        check_share("phi", self.phi)
    }
}

pub(crate) fn check_share(what: &str, value: f64) -> Result<()> {
    if (0.0..=1.0).contains(&value) {
        Ok(())
    } else {
        Err(Error::invalid(what, value, "from 0 to 1"))
    }
}

/// Scales every lag. A concept remembers its last value only, so only the first lag gets `memory`.
fn with_memory(lags: &[Matrix], scale: f64, memory: f64) -> Result<Vec<Matrix>> {
    let lower = |(lag, weights): (usize, &Matrix)| {
        let scaled = weights.map(|weight| scale * weight)?;
        if lag == 0 { scaled.plus_diagonal(memory) } else { Ok(scaled) }
    };
    lags.iter().enumerate().map(lower).collect()
}
