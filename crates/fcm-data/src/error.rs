use std::sync::Arc;

/// The result of anything in this crate that can fail, other than reading a cell.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error("expected {expected} {what}, found {found}")]
    Shape { what: &'static str, expected: usize, found: usize },

    #[error("there must be at least one {0}")]
    Empty(&'static str),

    #[error("row {row}, column {column} holds {value}, which is not a finite number")]
    NotFinite { row: usize, column: usize, value: f64 },

    #[error("the numbers are too large or too far apart to compute with; rescale them")]
    Numerical,

    #[error("{place}: {fault}")]
    At { place: crate::Place, fault: Box<crate::Fault> },

    #[error(transparent)]
    Resuming(#[from] Box<crate::resume::Conflict>),

    #[error("there is no column {0:?}")]
    NoColumn(String),

    #[error("every row has the class {0:?}, so there is nothing to tell apart")]
    OneClass(String),

    #[error("{0} learns from one row to the next, and these are not known to be in time order")]
    NotInTimeOrder(&'static str),

    #[error(transparent)]
    TooLarge(#[from] TooLarge),

    #[error("the model's parts do not fit each other; its file is damaged")]
    Damaged,

    #[error("the model gives no number for one of the rows")]
    NoScore,

    #[error("{name} is {value}; it must be {allowed}")]
    Setting { name: String, value: String, allowed: String },

    #[error("the work was cancelled")]
    Cancelled,

    /// A model cannot do what is asked, with these settings or this data.
    #[error("{0}")]
    Unsupported(String),

    /// The error of a map, a learner or a solver that a model is built on.
    #[error(transparent)]
    Cause(Cause),
}

/// Another crate's error, whose type [`downcast_ref`](Self::downcast_ref) recovers. Two are equal if their
/// messages are.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Cause(Arc<dyn std::error::Error + Send + Sync>);

impl Error {
    /// Wraps an error from a model's parts. One of this crate's stays as it is.
    pub fn caused_by(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        error.into().downcast().map_or_else(|other| Self::Cause(Cause(other.into())), |same| *same)
    }
}

impl Cause {
    /// The error, if it has this type.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// A count that is past its limit. Every crate's error holds this one type for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// What was counted.
    pub what: &'static str,
    /// How many there would be; `None` if counting stopped at the limit.
    pub found: Option<usize>,
    /// How many there may be.
    pub limit: usize,
    /// What to do about it.
    pub advice: Option<&'static str>,
}

impl TooLarge {
    /// Compares a count with its limit.
    ///
    /// # Errors
    /// If it is greater.
    #[inline]
    pub fn check(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found > limit {
            Err(Self { what, found: Some(found), limit, advice: None })
        } else {
            Ok(())
        }
    }
}

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { what, found, limit, advice } = self;
        match found {
            Some(found) => write!(f, "there would be {found} {what}, and the limit is {limit}")?,
            None => write!(f, "there are more than {limit} {what}, which is the limit")?,
        }
        advice.iter().try_for_each(|advice| write!(f, "; {advice}"))
    }
}

impl std::error::Error for TooLarge {}

pub(crate) fn check_len(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

/// Checks rows of `width` values that lie end to end.
pub(crate) fn check_rows(values: &[f64], width: usize) -> Result<()> {
    if width == 0 {
        return Err(Error::Empty("column"));
    }
    check_len("values, which make whole rows", values.len().next_multiple_of(width), values.len())?;
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => {
            Err(Error::NotFinite { row: at / width + 1, column: at % width + 1, value: values[at] })
        }
        None => Ok(()),
    }
}
