use std::sync::Arc;

use super::Activation;
use crate::error::{check_finite, check_positive};
use crate::{Named, Parameters, Result, simd};

/// `1 / (1 + exp(-lambda * (x - offset)))`, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigmoid {
    /// The steepness; above 0.
    pub lambda: f64,
    /// The raw input that gives 0.5.
    pub offset: f64,
}

/// `tanh(lambda * (x - offset))`, from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tanh {
    /// The steepness; above 0.
    pub lambda: f64,
    /// The raw input that gives 0.
    pub offset: f64,
}

impl Sigmoid {
    /// A sigmoid without offset.
    pub fn new(lambda: f64) -> Self {
        Self { lambda, offset: 0.0 }
    }

    fn slope(&self, raw: f64) -> f64 {
        self.lambda * logistic_slope(self.lambda * (raw - self.offset))
    }
}

impl Tanh {
    /// A hyperbolic tangent without offset.
    pub fn new(lambda: f64) -> Self {
        Self { lambda, offset: 0.0 }
    }

    fn slope(&self, raw: f64) -> f64 {
        self.lambda * (4.0 * logistic_slope(2.0 * (self.lambda * (raw - self.offset))))
    }
}

impl Activation for Sigmoid {
    fn named(&self) -> Named {
        Named::new("sigmoid").with("lambda", self.lambda).with("offset", self.offset)
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn apply(&self, values: &mut [f64]) {
        simd::sigmoid(values, self.lambda, self.offset);
    }

    fn check(&self) -> Result<()> {
        check_shape(self.lambda, self.offset)
    }

    fn for_concept(&self, overrides: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        let (lambda, offset) = overridden_shape(overrides, self.lambda, self.offset)?;
        Some(Arc::new(Self { lambda, offset }))
    }

    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|value| *value = self.slope(*value));
        Some(())
    }

    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        simd::logit(values, self.lambda, self.offset);
        Some(())
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        Some(bell_range(|raw| self.slope(raw), self.offset, low, high))
    }
}

impl Activation for Tanh {
    fn named(&self) -> Named {
        Named::new("tanh").with("lambda", self.lambda).with("offset", self.offset)
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn apply(&self, values: &mut [f64]) {
        simd::tanh(values, self.lambda, self.offset);
    }

    fn check(&self) -> Result<()> {
        check_shape(self.lambda, self.offset)
    }

    fn for_concept(&self, overrides: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        let (lambda, offset) = overridden_shape(overrides, self.lambda, self.offset)?;
        Some(Arc::new(Self { lambda, offset }))
    }

    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|value| *value = self.slope(*value));
        Some(())
    }

    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|a| *a = a.atanh() / self.lambda + self.offset);
        Some(())
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        Some(bell_range(|raw| self.slope(raw), self.offset, low, high))
    }
}

pub(super) fn check_shape(lambda: f64, offset: f64) -> Result<()> {
    check_positive("lambda", lambda)?;
    check_finite(|| "offset".into(), offset)
}

fn overridden_shape(overrides: &Parameters, lambda: f64, offset: f64) -> Option<(f64, f64)> {
    match (overrides.get("lambda"), overrides.get("offset")) {
        (None, None) => None,
        (own_lambda, own_offset) => {
            Some((*own_lambda.unwrap_or(&lambda), *own_offset.unwrap_or(&offset)))
        }
    }
}

/// Written with a decaying exponential, which keeps its precision in both tails.
fn logistic_slope(x: f64) -> f64 {
    let decay = (-x.abs()).exp();
    decay / ((1.0 + decay) * (1.0 + decay))
}

/// The range over `low..=high` of a function that falls away on both sides of `peak`.
pub(super) fn bell_range(bell: impl Fn(f64) -> f64, peak: f64, low: f64, high: f64) -> (f64, f64) {
    (bell(low).min(bell(high)), bell(peak.max(low).min(high)))
}
