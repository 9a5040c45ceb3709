use fcm_data::observer::Watch;

/// The most concepts of a map that is analysed, or of all maps together.
pub const MAX_CONCEPTS: usize = 2000;
/// The most maps in a panel.
pub const MAX_MAPS: usize = 1000;
/// The most groups of people.
pub const MAX_GROUPS: usize = 50;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an analysis was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Map(#[from] fcm_core::Error),

    #[error(transparent)]
    TooLarge(#[from] fcm_data::TooLarge),

    #[error("{0:?} has lags, biases or units of its own, so it cannot be combined or merged")]
    NotPlain(String),

    #[error("{name:?} is merged into both {first:?} and {second:?}; keep one of them")]
    TwoGroups { name: String, first: String, second: String },

    #[error("{0:?} is to be an opposite, but is merged into no other concept")]
    NotMerged(String),

    #[error(
        "the report would give away the maps of the group {0:?}, which has fewer than three people"
    )]
    SmallGroup(String),

    /// `answer` counts from 0 among the survey's answers.
    #[error("{term:?} is not a term; choose from {known}")]
    UnknownTerm { answer: usize, term: String, known: String },

    #[error("the work was cancelled")]
    Cancelled,

    /// The settings make no sense, or do not suit the maps.
    #[error("{0}")]
    Unsupported(&'static str),
}

pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    Ok(fcm_data::TooLarge::check(what, found, limit)?)
}

pub(crate) fn require(holds: bool, message: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Unsupported(message)) }
}

pub(crate) fn check_concept(index: usize, concepts: usize) -> Result<()> {
    if index < concepts { Ok(()) } else { Err(fcm_core::Error::Index { index, concepts }.into()) }
}

/// Reports that this share of the work is done.
pub(crate) fn report(watch: Watch<'_>, done: f64) -> Result<()> {
    fcm_data::observer::report(watch, done).map_err(|_| Error::Cancelled)
}
