//! What a bank remembers of its errors and decisions, for criteria whose thresholds move.

use serde::{Deserialize, Serialize};

/// The usual error is a mean over about so many samples.
pub(super) const ERROR_MEMORY: f64 = 500.0;
/// The weight of a sample in the recent error.
const RECENT_RATE: f64 = 0.03;
/// The weight of a sample in a self-regulated threshold.
const REGULATION_RATE: f64 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct History {
    /// The mean squared error of the last 30 samples or so.
    pub(super) recent: f64,
    /// The mean and variance of the error's size.
    mean: f64,
    variance: f64,
    /// The errors of the samples that made a rule, and of the others that were learned.
    pub(super) adding: Regulated,
    pub(super) learning: Regulated,
    /// The samples in a row that have asked for a rule, and those that were discarded.
    pub(super) asked: usize,
    pub(super) discarded: usize,
}

/// A running mean, less its first value, which is a criterion's setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Regulated {
    weight: f64,
    sum: f64,
}

impl History {
    /// Counts the error of the sample with this number.
    pub(super) fn observe(&mut self, error: f64, number: f64) {
        let (share, offset) = (number.min(ERROR_MEMORY).recip(), error - self.mean);
        self.recent += RECENT_RATE * (error * error - self.recent);
        self.mean += share * offset;
        self.variance = (1.0 - share) * (self.variance + share * offset * offset);
    }

    /// Whether this error would raise the errors' mean plus their variance.
    pub(super) fn would_rise(&self, error: f64, number: f64) -> bool {
        let mut next = *self;
        next.observe(error, number);
        next.mean + next.variance > self.mean + self.variance
    }

    /// Takes in another's errors, which have this share. No run of samples goes on.
    pub(super) fn pool(&mut self, other: &Self, share: f64) {
        let mix = |value: &mut f64, other: f64| *value += share * (other - *value);
        mix(&mut self.recent, other.recent);
        mix(&mut self.variance, other.variance + (1.0 - share) * (other.mean - self.mean).powi(2));
        mix(&mut self.mean, other.mean);
        for (mean, other) in
            [(&mut self.adding, other.adding), (&mut self.learning, other.learning)]
        {
            mix(&mut mean.weight, other.weight);
            mix(&mut mean.sum, other.sum);
        }
        (self.asked, self.discarded) = (0, 0);
    }

    /// For errors whose squares change by this factor.
    pub(super) fn rescale(&mut self, factor: f64) {
        (self.recent, self.variance) = (self.recent * factor, self.variance * factor);
        for size in [&mut self.mean, &mut self.adding.sum, &mut self.learning.sum] {
            *size *= factor.sqrt();
        }
    }
}

impl Regulated {
    pub(super) fn observe(&mut self, error: f64) {
        self.weight += REGULATION_RATE * (1.0 - self.weight);
        self.sum += REGULATION_RATE * (error - self.sum);
    }

    pub(super) fn threshold(&self, first: f64) -> f64 {
        (1.0 - self.weight) * first + self.sum
    }
}
