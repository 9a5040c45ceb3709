use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a map, a setting or a scenario was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message, below, explains its fields")]
pub enum Error {
    Shape { what: &'static str, expected: usize, found: usize },
    Invalid { what: String, value: f64, allowed: String },
    Empty(&'static str),
    Index { index: usize, concepts: usize },
    DuplicateEdge { from: usize, to: usize },
    DuplicateId(String),
    UnknownId(String),
    UnorderedWeight { from: String, to: String, parts: Vec<f64> },
    UnknownConcept { name: String, nearest: Option<String> },
    AmbiguousConcept { name: String, labels: Vec<String> },
    StatesArePairs,
    NotGrey(String),
    NotForPairs(String),
    SetTwice { what: &'static str, concept: String },
    UnknownName { what: &'static str, name: String, known: Vec<String> },
    UnknownParameter { owner: String, name: String },
    NotCrisp(&'static str),
    Curved,
    NeedsWeights(String),
    NotLowerable(String),
    Overflow(String),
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

// Written out, since thiserror would be two more crates for those who take only this one.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape { what, expected, found } => {
                write!(f, "expected {expected} {what}, found {found}")
            }
            Self::Invalid { what, value, allowed } => {
                write!(f, "{what} is {value}; it must be {allowed}")
            }
            Self::Empty(what) => write!(f, "a map needs at least one {what}"),
            Self::Index { index, concepts } => {
                write!(f, "there is no concept at index {index} in a map of {concepts}")
            }
            Self::DuplicateEdge { from, to } => {
                write!(f, "the edge from index {from} to index {to} is given twice")
            }
            Self::DuplicateId(id) => write!(f, "two concepts have the id {id:?}"),
            Self::UnknownId(id) => write!(f, "no concept has the id {id:?}"),
            Self::UnorderedWeight { from, to, parts } => write!(
                f,
                "the weight from {from:?} to {to:?} has its parts out of order: {parts:?}"
            ),
            Self::UnknownConcept { name, nearest } => {
                write!(f, "the map has no concept {name:?}{}", suggestion(nearest))
            }
            Self::AmbiguousConcept { name, labels } => {
                write!(f, "{name:?} matches several concepts; use one of {labels:?}")
            }
            Self::StatesArePairs => f.write_str(
                "under the intuitionistic rule a state is a pair of numbers, and this needs one number",
            ),
            Self::NotGrey(name) => write!(
                f,
                "under {name}, the ends of these intervals do not bound the next step; take sigmoid or tanh"
            ),
            Self::NotForPairs(what) => {
                write!(f, "the intuitionistic rule cannot run with {what}")
            }
            Self::SetTwice { what, concept } => {
                write!(f, "{concept:?} is given two {what}s; keep one")
            }
            Self::UnknownName { what, name, known } => {
                write!(f, "unknown {what} {name:?}; choose from {}", known.join(", "))
            }
            Self::UnknownParameter { owner, name } => {
                write!(f, "{owner} has no parameter {name:?}")
            }
            Self::NotCrisp(kind) => {
                write!(f, "the map has {kind} weights, and only crisp weights can be simulated")
            }
            Self::Curved => f.write_str(
                "the map's edges are curves, and this needs a weight for each; such a map can be \
                 simulated, solved, described by itself, and saved as JSON",
            ),
            Self::NeedsWeights(what) => {
                write!(f, "{what} works on weights, and cannot be used with edges that are curves")
            }
            Self::NotLowerable(rule) => write!(
                f,
                "the rule {rule:?} does not lower to the common step, so it can only be simulated"
            ),
            Self::Overflow(concept) => {
                write!(f, "the weights into {concept:?} are too large to add up; scale them down")
            }
            Self::TrajectoryTooLong { values, limit } => write!(
                f,
                "the trajectory has {values} values and the limit is {limit}; take fewer steps"
            ),
        }
    }
}

impl std::error::Error for Error {}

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
