//! What a task assumed or left out. No message names a flag: each front end adds its own advice.

use std::fmt;

/// Something that the user should know of a result, and which argument it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// An input, such as `data`, or a field of the request, such as `clamp`.
    pub argument: Option<&'static str>,
    /// What there is to know.
    pub kind: NoteKind,
}

/// What there is to know.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum NoteKind {
    #[error("{0}")]
    Table(fcm_data::Note),
    // Maps and panels
    #[error("{name} has no effect under the {rule} rule with {activation}")]
    UnusedParameter { name: &'static str, rule: String, activation: String },
    // Learning maps

    // Classifiers and regressors

    // Forecasts
    #[error(
        "{0:?} has just jumped as never before; its interval holds both the old and the new level"
    )]
    Jumped(String),
    // Streams and rules
}

impl From<fcm_data::Note> for NoteKind {
    fn from(note: fcm_data::Note) -> Self {
        Self::Table(note)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.argument.iter().try_for_each(|argument| write!(f, "{argument}: "))?;
        self.kind.fmt(f)
    }
}
