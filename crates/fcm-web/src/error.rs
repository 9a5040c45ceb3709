//! Why a message was refused.

use fcm_io::{Doubt, FileProblem};
use fcm_tasks::ErrorKind;
use serde_json::{Value, json};

/// The result of a message.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a message was refused. The document is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// Without its argument, which is a field of a request that the user never sees.
    #[error("{}", .0.kind)]
    Task(#[from] fcm_tasks::Error),
    #[error("this is no message of the editor's: {0}")]
    Message(#[from] serde_json::Error),
    #[error("nothing is open")]
    NothingOpen,
    #[error("the map has no concept yet")]
    NoConcept,
    #[error("a name cannot be empty")]
    EmptyName,
    #[error("there is already a {0} called {1:?}")]
    NameTaken(&'static str, String),
    #[error("there is no {0} number {1}")]
    NoSuch(&'static str, usize),
    #[error("there is no such edge")]
    NoEdge,
    #[error("there is already an edge the other way")]
    ReverseExists,
    #[error("{0:?} is no weight; give one such as 0.5, -0.3, strong, -weak or the range 0.2..0.6")]
    NoWeight(String),
    #[error("the weight {0} is outside [-1, 1]")]
    WeightOutOfRange(f64),
    #[error(
        "the pasted cells reach past the matrix; paste them with their names, or add concepts first"
    )]
    PastMatrix,
    #[error("the pasted cells have no names; copy those too, or paste into a cell of the matrix")]
    NoNames,
    #[error("a range must not begin above its end")]
    EmptyRange,
    #[error("one person's map is only shown here; edit the combined map, or open their file alone")]
    PersonsMap,
    #[error("this needs a scenario that holds a concept")]
    NoScenario,
    #[error("maps cannot be written as {0:?} files")]
    NoFormat(String),
}

macro_rules! from_lower_crates {
    ($($error:ty),*) => {
        $(impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Task(error.into())
            }
        })*
    };
}

from_lower_crates!(fcm_analysis::Error, fcm_core::Error, fcm_io::Error);

impl From<fcm_data::TooLarge> for Error {
    fn from(error: fcm_data::TooLarge) -> Self {
        fcm_io::Error::from(error).into()
    }
}

impl Error {
    pub(crate) fn to_json(&self) -> Value {
        let is_closed = matches!(self, Self::NothingOpen);
        json!({"message": self.to_string(), "is_closed": is_closed, "settled_by": self.settled_by()})
    }

    /// The fields of [`TypedReading`](crate::TypedReading) that could make a file readable.
    fn settled_by(&self) -> &'static [&'static str] {
        let Self::Task(error) = self else { return &[] };
        match &*error.kind {
            ErrorKind::MapsDisagree(..) => &["preset"],
            ErrorKind::File(error) => match error.problem() {
                FileProblem::Doubt(doubt) => settling(doubt),
                FileProblem::WeightOutOfRange(_) => &["weight_scale"],
                FileProblem::FaultyCell(_) => &["range"],
                FileProblem::Encoding => &["encoding"],
                _ => &[],
            },
            _ => &[],
        }
    }
}

fn settling(doubt: &Doubt) -> &'static [&'static str] {
    use Doubt::*;
    match doubt {
        WeightWord(_) | Dash => &["weight_words"],
        SignColumn(_) | SignWord(_) => &["column_roles", "sign_words"],
        Orientation(_) => &["transpose"],
        RowsAbove | Totals(_) => &["range"],
        NoMatrix(_) => &["range", "column_roles"],
        UnreadSheet(_) | HiddenSheet(_) => &["skipped_sheets"],
        OneMapOrSeveral(_) => &["sheet", "column_roles"],
        _ => &["column_roles"],
    }
}
