use std::sync::Arc;

use super::Activation;
use super::discrete::TIE;
use crate::{Error, Named, Parameters, Result};

/// Adding this and taking it away rounds to a whole number. Unlike `round`, that needs no call, and vectorises.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// The nearest of k even levels from `lower` to 1. An input halfway between two goes to the lower one.
///
/// ```
/// use fcm_core::{Activation, activation::KValued};
///
/// let mut values = [-2.0, 0.25, 0.26, 0.8];
/// KValued::new(3).apply(&mut values);
/// assert_eq!(values, [0.0, 0.0, 0.5, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KValued {
    /// k, a whole number from 2 to 1,000.
    pub levels: f64,
    /// The lowest level; from -1 to 0.
    pub lower: f64,
}

impl KValued {
    /// So many levels from 0 to 1.
    pub fn new(levels: u32) -> Self {
        Self { levels: levels.into(), lower: 0.0 }
    }

    pub(super) fn overridden(self, parameters: &Parameters) -> Self {
        let given = |name, otherwise| parameters.get(name).copied().unwrap_or(otherwise);
        Self { levels: given("levels", self.levels), lower: given("lower", self.lower) }
    }
}

impl Default for KValued {
    fn default() -> Self {
        Self::new(3)
    }
}

impl Activation for KValued {
    fn named(&self) -> Named {
        Named::new("k-valued").with("levels", self.levels).with("lower", self.lower)
    }

    fn range(&self) -> (f64, f64) {
        (self.lower, 1.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn levels(&self) -> Option<usize> {
        Some(self.levels as usize)
    }

    fn apply(&self, values: &mut [f64]) {
        let (lower, gaps) = (self.lower, self.levels - 1.0);
        let gaps_per_unit = gaps / (1.0 - lower);
        for value in values {
            let position = ((*value - lower - TIE) * gaps_per_unit).max(0.0).min(gaps);
            let level = (position + ROUNDER) - ROUNDER;
            // Dividing last gives 0.3 where adding steps of 0.1 would not.
            *value = (level + lower * (gaps - level)) / gaps;
        }
    }

    fn check(&self) -> Result<()> {
        if self.levels.fract() != 0.0 || !(2.0..=1000.0).contains(&self.levels) {
            return Err(Error::invalid("levels", self.levels, "a whole number from 2 to 1000"));
        }
        if !(-1.0..=0.0).contains(&self.lower) {
            return Err(Error::invalid("lower", self.lower, "from -1 to 0"));
        }
        Ok(())
    }

    fn for_concept(&self, overrides: &Parameters, _: f64) -> Option<Arc<dyn Activation>> {
        let fitted = self.overridden(overrides);
        (fitted != *self).then(|| Arc::new(fitted) as _)
    }
}
