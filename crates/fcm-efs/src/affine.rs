//! Changes of units.

use serde::{Deserialize, Serialize};

/// New units for one variable: `new = gain * (old - origin) + image`, with a gain above 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Affine {
    /// A value in the old units. Measuring from it keeps the digits of data with a large offset.
    pub origin: f64,
    /// New units for each old one.
    pub gain: f64,
    /// The origin in the new units.
    pub image: f64,
}

/// New units for all of a model's variables.
#[derive(Clone, Copy, Debug)]
pub struct Rescaling<'a> {
    /// One for each input.
    pub inputs: &'a [Affine],
    /// One for each output.
    pub outputs: &'a [Affine],
}

impl Affine {
    /// No change.
    pub const IDENTITY: Self = Self { origin: 0.0, gain: 1.0, image: 0.0 };

    /// A value in the new units.
    pub fn apply(&self, old: f64) -> f64 {
        self.gain * (old - self.origin) + self.image
    }

    /// The way back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self { origin: self.image, gain: self.gain.recip(), image: self.origin }
    }

    /// From this change's new units to those of another, which starts from the same old ones.
    pub(crate) fn towards(&self, other: &Self) -> Self {
        Self { origin: self.image, gain: other.gain / self.gain, image: other.apply(self.origin) }
    }

    /// How the difference of two values changes.
    pub(crate) fn of_differences(&self) -> Self {
        Self { gain: self.gain, ..Self::IDENTITY }
    }

    /// About how a squared distance changes.
    pub(crate) fn mean_square_gain(changes: &[Self]) -> f64 {
        changes.iter().map(|change| change.gain.powi(2)).sum::<f64>() / changes.len().max(1) as f64
    }

    pub(crate) fn apply_each(changes: &[Self], values: &mut [f64]) {
        values.iter_mut().zip(changes).for_each(|(value, change)| *value = change.apply(*value));
    }

    /// Rewrites an intercept and slopes so that they give the same values from the new inputs.
    pub(crate) fn substitute(inputs: &[Self], coefficients: &mut [f64]) {
        let Some((intercept, slopes)) = coefficients.split_first_mut() else { return };
        for (slope, change) in slopes.iter_mut().zip(inputs) {
            *intercept += *slope * change.inverse().apply(0.0);
            *slope /= change.gain;
        }
    }

    /// Rewrites an intercept and slopes so that they give their value in the new units.
    pub(crate) fn convert(&self, coefficients: &mut [f64]) {
        let Some((intercept, slopes)) = coefficients.split_first_mut() else { return };
        *intercept = self.apply(*intercept);
        slopes.iter_mut().for_each(|slope| *slope *= self.gain);
    }
}
