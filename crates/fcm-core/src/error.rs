/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a map, a setting or a scenario was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error("expected {expected} {what}, found {found}")]
    Shape { what: &'static str, expected: usize, found: usize },

    #[error("{what} is {value}; it must be {allowed}")]
    Invalid { what: String, value: f64, allowed: String },

    #[error("a map needs at least one {0}")]
    Empty(&'static str),

    #[error("there is no concept at index {index} in a map of {concepts}")]
    Index { index: usize, concepts: usize },

    #[error("the edge from index {from} to index {to} is given twice")]
    DuplicateEdge { from: usize, to: usize },

    #[error("two concepts have the id {0:?}")]
    DuplicateId(String),

    #[error("no concept has the id {0:?}")]
    UnknownId(String),

    #[error("the weight from {from:?} to {to:?} has its parts out of order: {parts:?}")]
    UnorderedWeight { from: String, to: String, parts: Vec<f64> },

    #[error("the map has no concept {name:?}{}", suggestion(nearest))]
    UnknownConcept { name: String, nearest: Option<String> },

    #[error("{name:?} matches several concepts; use one of {labels:?}")]
    AmbiguousConcept { name: String, labels: Vec<String> },

    #[error("{concept:?} is given two {what}s; keep one")]
    SetTwice { what: &'static str, concept: String },

    #[error("unknown {what} {name:?}; choose from {}", known.join(", "))]
    UnknownName { what: &'static str, name: String, known: Vec<String> },

    #[error("{owner} has no parameter {name:?}")]
    UnknownParameter { owner: String, name: String },

    #[error("the map has {0} weights, and only crisp weights can be simulated")]
    NotCrisp(&'static str),

    #[error("the rule {0:?} does not lower to the common step, so it can only be simulated")]
    NotLowerable(String),

    #[error("the weights into {0:?} are too large to add up; scale them down")]
    Overflow(String),

    #[error("the trajectory has {values} values and the limit is {limit}; take fewer steps")]
    TrajectoryTooLong { values: usize, limit: usize },
}

impl Error {
    /// A number that lies outside what is `allowed`, which completes "it must be ...".
    pub fn invalid(what: impl Into<String>, value: f64, allowed: impl Into<String>) -> Self {
        Self::Invalid { what: what.into(), value, allowed: allowed.into() }
    }

    pub(crate) fn unknown<S: ToString>(
        what: &'static str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known = known.into_iter().map(|name| name.to_string()).collect();
        Self::UnknownName { what, name: name.to_owned(), known }
    }
}

pub(crate) fn check_len(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

pub(crate) fn check_index(index: usize, concepts: usize) -> Result<()> {
    if index < concepts { Ok(()) } else { Err(Error::Index { index, concepts }) }
}

pub(crate) fn check_finite(what: impl FnOnce() -> String, value: f64) -> Result<()> {
    if value.is_finite() { Ok(()) } else { Err(Error::invalid(what(), value, "a finite number")) }
}

pub(crate) fn check_positive(what: &str, value: f64) -> Result<()> {
    if value.is_finite() && value > 0.0 {
        Ok(())
    } else {
        Err(Error::invalid(what, value, "a finite number above 0"))
    }
}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}
