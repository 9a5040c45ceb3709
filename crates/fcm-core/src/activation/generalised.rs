use std::sync::Arc;

use super::Activation;
use super::smooth::{bell_range, check_shape};
use crate::error::check_positive;
use crate::{Error, Named, Parameters, Result};

/// `lower + (1 - lower) * sigmoid(x)^(1 / skew)`, the activation of long-term cognitive networks.
///
/// The published form has one more parameter, q, which only shifts the offset by `ln(q) / lambda`.
/// Its bounds for each concept are a concept's scaling here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeneralisedSigmoid {
    /// The sigmoid's steepness; above 0.
    pub lambda: f64,
    /// The sigmoid's offset.
    pub offset: f64,
    /// Above 0. At 1 the curve is symmetric; above, it leaves its lower end slowly.
    pub skew: f64,
    /// The least value, from -1 to 0. All concepts share it.
    pub lower: f64,
}

impl GeneralisedSigmoid {
    /// The derivatives at `raw`: by the raw input, and by the skew.
    pub fn slopes(&self, raw: f64) -> [f64; 2] {
        let x = self.lambda * (raw - self.offset);
        let (depth, height) = (softplus(-x), self.height(x));
        let by_raw = height * self.lambda / self.skew * (-softplus(x)).exp();
        if height == 0.0 { [0.0; 2] } else { [by_raw, height * depth / (self.skew * self.skew)] }
    }

    fn height(&self, x: f64) -> f64 {
        (1.0 - self.lower) * (-softplus(-x) / self.skew).exp()
    }
}

impl Activation for GeneralisedSigmoid {
    fn named(&self) -> Named {
        let shape = Named::new("generalised-sigmoid").with("lambda", self.lambda);
        shape.with("offset", self.offset).with("skew", self.skew).with("lower", self.lower)
    }

    fn range(&self) -> (f64, f64) {
        (self.lower, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn apply(&self, values: &mut [f64]) {
        for value in values {
            *value = (self.lower + self.height(self.lambda * (*value - self.offset))).min(1.0);
        }
    }

    fn check(&self) -> Result<()> {
        check_shape(self.lambda, self.offset)?;
        check_positive("skew", self.skew)?;
        match (-1.0..=0.0).contains(&self.lower) {
            true => Ok(()),
            false => Err(Error::invalid("lower", self.lower, "from -1 to 0")),
        }
    }

    fn for_concept(&self, own: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        let get = |name: &str, shared: f64| own.get(name).copied().unwrap_or(shared);
        let (lambda, offset) = (get("lambda", self.lambda), get("offset", self.offset));
        let shaped = Self { lambda, offset, skew: get("skew", self.skew), ..*self };
        (shaped != *self).then(|| Arc::new(shaped) as _)
    }

    fn derivative(&self, values: &mut [f64]) -> Option<()> {
        values.iter_mut().for_each(|value| *value = self.slopes(*value)[0]);
        Some(())
    }

    fn inverse(&self, values: &mut [f64]) -> Option<()> {
        for value in values {
            let depth = -self.skew * ((*value - self.lower) / (1.0 - self.lower)).ln();
            *value = self.offset - depth.exp_m1().ln() / self.lambda;
        }
        Some(())
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        let peak = self.offset - self.skew.ln() / self.lambda;
        Some(bell_range(|raw| self.slopes(raw)[0], peak, low, high))
    }
}

/// `ln(1 + exp(x))`, without overflow.
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}
