//! Criteria on the sample's error and the earlier ones, for adding, discarding and reserving.

use serde::{Deserialize, Serialize};

use super::{Criterion, SavedCriterion, Situation};

/// The self-regulated threshold for learning stays below this share of the usual error.
const MOST_LEARNING_ERROR: f64 = 0.25;

/// The built-in criteria on errors, beyond [`Error`](super::OnSample::Error).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnError {
    /// The system's error is more than this, in the targets' units.
    AbsoluteError(f64),
    /// The error passes a threshold that begins at this, and follows the errors of the samples that made rules.
    AddingError(f64),
    /// The error passes a threshold that begins at this, and follows the errors of the other samples that were
    /// learned, up to a quarter of the usual error.
    LearningError(f64),
    /// The error raises the mean plus the variance of the errors' sizes.
    RisingError,
    /// The error, times the share of the firing that a rule at the sample would take, is more than this.
    ErrorShare(f64),
    /// Every rule's own error is more than so many usual ones.
    Outlier(f64),
    /// The rule's [misfit](Situation::misfit) is more than the square of this for each input and the targets.
    Misfit(f64),
    /// Without the rule, the error on this sample would be below so many usual ones.
    Redundant(f64),
    /// At least so many samples just before this one were discarded.
    Discarded(usize),
}

impl Criterion for OnError {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (sample, error, usual) = ([now.inputs, now.targets], now.error(), now.usual_error);
        match *self {
            Self::AbsoluteError(least) => error > least,
            Self::AddingError(first) => error > now.history.adding.threshold(first),
            Self::LearningError(first) => {
                error > now.history.learning.threshold(first).min(MOST_LEARNING_ERROR * usual)
            }
            Self::RisingError => now.history.would_rise(error, now.number),
            Self::ErrorShare(least) => {
                error > least * (1.0 + now.logs.iter().map(|log| log.exp()).sum::<f64>())
            }
            Self::Outlier(least) => {
                now.rules.iter().all(|other| other.surprise(sample, usual * usual) > least * least)
            }
            Self::Misfit(least) => now.misfit(rule) > least * least * (now.inputs.len() + 1) as f64,
            Self::Redundant(most) => {
                now.rules[rule].absence(sample, now.residuals, now.share(rule)).0.sqrt()
                    < most * usual
            }
            Self::Discarded(count) => now.history.discarded >= count,
        }
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Error(*self))
    }
}
