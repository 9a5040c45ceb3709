use std::sync::Arc;

use super::Activation;
use crate::error::check_finite;
use crate::{Named, Parameters, Result};

/// A raw input this near to a threshold counts as on it. Otherwise rounding, and so the order of
/// the concepts, would decide what 0.1 + 0.2 - 0.3 gives.
pub(super) const TIE: f64 = 1e-12;

/// 1 for a positive input, otherwise 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bivalent;

/// The `step` activation: 1 for an input above the threshold, otherwise 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// The greatest input that gives 0.
    pub threshold: f64,
}

/// The sign of the input: -1, 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trivalent;

impl Activation for Bivalent {
    fn named(&self) -> Named {
        Named::new("bivalent")
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn levels(&self) -> Option<usize> {
        Some(2)
    }

    fn apply(&self, values: &mut [f64]) {
        Threshold { threshold: 0.0 }.apply(values);
    }
}

impl Activation for Threshold {
    fn named(&self) -> Named {
        Named::new("step").with("threshold", self.threshold)
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn levels(&self) -> Option<usize> {
        Some(2)
    }

    fn apply(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = f64::from(*value > self.threshold + TIE));
    }

    fn check(&self) -> Result<()> {
        check_finite(|| "threshold".into(), self.threshold)
    }

    fn for_concept(&self, overrides: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        Some(Arc::new(Self { threshold: *overrides.get("threshold")? }))
    }
}

impl Activation for Trivalent {
    fn named(&self) -> Named {
        Named::new("trivalent")
    }

    fn range(&self) -> (f64, f64) {
        (-1.0, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn levels(&self) -> Option<usize> {
        Some(3)
    }

    fn apply(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|x| *x = f64::from(*x > TIE) - f64::from(*x < -TIE));
    }
}
