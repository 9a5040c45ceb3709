use std::sync::Arc;

use super::Activation;
use crate::error::check_positive;
use crate::{Named, Parameters, Result};

/// Divides the whole raw state by its Euclidean length; the zero state stays zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitNorm;

/// `sign(x) * (|x| / s)^beta`, where `s` is the sum of the magnitudes of the concept's lowered
/// incoming weights. A concept without any gets 0. A bias can push `|x|` past `s`; the result then
/// stays at -1 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpNorm {
    beta: f64,
    incoming: f64,
}

impl Activation for UnitNorm {
    fn named(&self) -> Named {
        Named::new("unit-norm")
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn apply(&self, values: &mut [f64]) {
        // Dividing by the largest value first keeps the squares from overflowing or vanishing.
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        if largest > 0.0 {
            values.iter_mut().for_each(|value| *value /= largest);
            let length = values.iter().map(|value| value * value).sum::<f64>().sqrt();
            values.iter_mut().for_each(|value| *value /= length);
        }
    }

    fn couples_concepts(&self) -> bool {
        true
    }
}

impl ExpNorm {
    /// The activation with exponent `beta`, which is above 0. At 1 it is linear.
    pub fn new(beta: f64) -> Self {
        Self { beta, incoming: 1.0 }
    }
}

impl Activation for ExpNorm {
    fn named(&self) -> Named {
        Named::new("exp-norm").with("beta", self.beta)
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn apply(&self, values: &mut [f64]) {
        if self.incoming == 0.0 {
            return values.fill(0.0);
        }
        for value in values {
            *value = (value.abs() / self.incoming).min(1.0).powf(self.beta).copysign(*value);
        }
    }

    fn check(&self) -> Result<()> {
        check_positive("beta", self.beta)
    }

    fn for_concept(&self, overrides: &Parameters, incoming: f64) -> Option<Arc<dyn Activation>> {
        Some(Arc::new(Self { beta: *overrides.get("beta").unwrap_or(&self.beta), incoming }))
    }

    fn slope_range(&self, low: f64, high: f64) -> Option<(f64, f64)> {
        let (nearest, furthest) = (0_f64.max(low).min(high).abs(), low.abs().max(high.abs()));
        if nearest >= self.incoming {
            return Some((0.0, 0.0));
        }
        let slope =
            |x: f64| self.beta / self.incoming * (x / self.incoming).min(1.0).powf(self.beta - 1.0);
        let [near, far] = [nearest, furthest].map(slope);
        let least = if furthest > self.incoming { 0.0 } else { near.min(far) };
        near.is_finite().then_some((least, near.max(far)))
    }
}
