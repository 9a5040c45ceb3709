use fcm_data::{Bounds, TooLarge};

use crate::learner::first_few;
use crate::{ConceptRange, LearnedMap};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why nothing was learned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Map(#[from] fcm_core::Error),

    #[error(transparent)]
    Data(#[from] fcm_data::Error),

    #[error("{run} has too few rows: {rows}, where order {order} needs at least {}", order + 1)]
    ShortRun { run: String, rows: usize, order: usize },

    #[error("the edge from {from:?} to {to:?} cannot be both {first} and {second}")]
    Contradiction { from: String, to: String, first: Bounds, second: Bounds },

    #[error("{concept:?} reaches {value}, far outside the activation's range of {low} to {high}")]
    OutsideRange { concept: String, value: f64, low: f64, high: f64 },

    #[error("there is no range for {}", first_few(.0))]
    NoRange(Vec<String>),

    #[error("{:?} reaches {value}, far outside its range of {} to {}", range.concept, range.low, range.high)]
    OutsideAgreedRange { range: ConceptRange, value: f64 },

    #[error("the map to start from {0}")]
    UnsuitedStart(String),

    #[error("no weights can keep {concept:?} {target}: {why}")]
    ImpossibleTarget { concept: String, target: Bounds, why: String },

    #[cfg(feature = "federation")]
    #[error(transparent)]
    Federation(#[from] crate::federation::Refusal),

    #[error("the expert's concept {concept:?} matches no one column of the data: {cause}")]
    PriorConcept { concept: String, cause: Box<fcm_core::Error> },

    #[error("the activation {0} is not smooth and invertible; choose sigmoid or tanh")]
    NotSmooth(String),

    #[error("the rule {0} is not linear in the weights, so they cannot be learned")]
    NotLinear(String),

    #[error(
        "{0:?} wanders or grows, so its level would mislead, and partitions cannot be learned on changes"
    )]
    WandersInPartitions(String),

    #[error(transparent)]
    TooLarge(#[from] TooLarge),

    #[error("this {what} needs a {name}")]
    NeedsSetting { what: &'static str, name: &'static str },

    #[error("{0}")]
    Unsupported(&'static str),

    #[error("the optimiser failed: {0}")]
    Optimiser(String),

    /// `best` is the best map so far.
    #[error("learning was cancelled")]
    Cancelled { best: Box<LearnedMap> },
}

/// Refuses a setting unless it is finite and `is_allowed`. `allowed` completes "it must be ...".
pub(crate) fn check(what: &str, value: f64, is_allowed: bool, allowed: &str) -> Result<()> {
    match is_allowed && value.is_finite() {
        true => Ok(()),
        false => Err(fcm_core::Error::invalid(what, value, allowed).into()),
    }
}

pub(crate) fn check_size(
    what: &'static str,
    [found, limit]: [usize; 2],
    advice: &'static str,
) -> Result<()> {
    TooLarge::check(what, found, limit)
        .map_err(|error| TooLarge { advice: Some(advice), ..error }.into())
}

pub(crate) fn check_index(index: usize, concepts: usize) -> Result<()> {
    if index < concepts { Ok(()) } else { Err(fcm_core::Error::Index { index, concepts }.into()) }
}
