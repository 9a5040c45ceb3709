use std::sync::Arc;

use crate::activation::BoundActivation;
use crate::error::{check_finite, check_len};
use crate::rule::{CustomStep, Form, check_share};
use crate::{Activation, Error, Map, Matrix, Result, Settings};

/// A map and its settings, lowered to `a' = phi * f(sum(a[k] * M[k]) + b) + (1 - phi) * a0`.
///
/// Simulation, gradients and bounds all start from this one form. It is in activation units.
#[derive(Clone, Debug)]
pub struct Step {
    matrices: Vec<Matrix>,
    bias: Vec<f64>,
    phi: f64,
    pub(crate) activation: BoundActivation,
}

/// The step of any rule, whether it lowers or not.
#[derive(Debug)]
pub(crate) enum AnyStep {
    Lowered(Step),
    Custom { step: Arc<dyn CustomStep>, bias: Vec<f64>, activation: BoundActivation },
}

impl Step {
    /// Lowers a map with crisp weights.
    ///
    /// # Errors
    /// If the weights are not crisp, a setting is out of range, or the rule has no lowered form.
    pub fn new(map: &Map, settings: &Settings) -> Result<Self> {
        match AnyStep::new(map, settings)? {
            AnyStep::Lowered(step) => Ok(step),
            AnyStep::Custom { .. } => Err(Error::NotLowerable(settings.rule.named().name)),
        }
    }

    /// The number of concepts.
    pub fn size(&self) -> usize {
        self.bias.len()
    }

    /// The effective matrix `M[k]` of each lag.
    pub fn matrices(&self) -> &[Matrix] {
        &self.matrices
    }

    /// The rule's bias plus the concepts' own.
    pub fn bias(&self) -> &[f64] {
        &self.bias
    }

    /// The share of the nonlinear part; 1 except under the quasi-nonlinear rule.
    pub fn phi(&self) -> f64 {
        self.phi
    }

    /// One concept's activation. Like indexing, it may panic if there is no such concept.
    pub fn activation(&self, concept: usize) -> &dyn Activation {
        self.activation.of(concept)
    }

    /// Each concept's activation, with its own parameters in place.
    pub fn activations(&self) -> impl ExactSizeIterator<Item = &dyn Activation> {
        (0..self.size()).map(|concept| self.activation.of(concept))
    }
}

impl AnyStep {
    pub(crate) fn new(map: &Map, settings: &Settings) -> Result<Self> {
        settings.check()?;
        let lags = kept_weights(map, settings)?;
        let raw_incoming = incoming_magnitudes(&lags, map.size());
        check_sums(map, &raw_incoming)?;
        let concept_biases = map.concepts().iter().map(|concept| concept.bias);
        let bind = |incoming| BoundActivation::new(&settings.activation, map.concepts(), incoming);
        match settings.rule.form(lags)? {
            Form::Custom(step) => {
                let activation = bind(&raw_incoming)?;
                Ok(Self::Custom { step, bias: concept_biases.collect(), activation })
            }
            Form::Lowered { matrices, mut bias, phi } => {
                if matrices.is_empty() {
                    return Err(Error::Empty("weight matrix"));
                }
                for matrix in &matrices {
                    check_len("rows in the rule's matrix", map.size(), matrix.size())?;
                }
                check_len("values in the rule's bias", map.size(), bias.len())?;
                check_share("phi", phi)?;
                for (bias, concept_bias) in bias.iter_mut().zip(concept_biases) {
                    *bias += concept_bias;
                    check_finite(|| "the lowered bias".into(), *bias)?;
                }
                let incoming = incoming_magnitudes(&matrices, map.size());
                check_sums(map, &incoming)?;
                Ok(Self::Lowered(Step { matrices, bias, phi, activation: bind(&incoming)? }))
            }
        }
    }
}

/// The map's matrices without the edges that the settings leave out.
pub(crate) fn kept_weights(map: &Map, settings: &Settings) -> Result<Vec<Matrix>> {
    let threshold = settings.conventions.weight_threshold;
    let keep = |weight: f64| if weight.abs() > threshold { weight } else { 0.0 };
    map.crisp_lags()?.into_iter().map(|matrix| matrix.map(keep)).collect()
}

pub(crate) fn incoming_magnitudes(matrices: &[Matrix], size: usize) -> Vec<f64> {
    let mut sums = vec![0.0; size];
    matrices.iter().flat_map(Matrix::edges).for_each(|(_, to, weight)| sums[to] += weight.abs());
    sums
}

/// A sum that overflows would turn into NaN, so such a map is refused before it runs.
fn check_sums(map: &Map, incoming: &[f64]) -> Result<()> {
    let overflows = |(concept, sum): &(&crate::Concept, &f64)| *sum + concept.bias.abs() > 1e300;
    match map.concepts().iter().zip(incoming).find(overflows) {
        Some((concept, _)) => Err(Error::Overflow(concept.name.clone())),
        None => Ok(()),
    }
}
