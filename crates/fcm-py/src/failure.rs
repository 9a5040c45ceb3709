//! From a task's errors and notes to Python's exceptions and warnings.

use std::any::Any;

use fcm_cli::embedding::{Use, error_advice, note_advice};
use fcm_io::FileProblem;
use fcm_tasks::{ErrorKind, Note};
use pyo3::prelude::*;

pyo3::import_exception!(fcmkit.errors, InputError);
pyo3::import_exception!(fcmkit.errors, InputTypeError);
pyo3::import_exception!(fcmkit.errors, InternalError);

pub type Result<T> = std::result::Result<T, Failure>;

/// Why a call gave no result.
pub enum Failure {
    Task(fcm_tasks::Error),
    Value(String),
    Type(String),
    Panic(String),
    Python(PyErr),
}

impl Failure {
    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref().copied());
        Self::Panic(text.unwrap_or("no message").into())
    }

    /// For what the command refuses in its own words, which may name flags.
    pub fn of_command(message: String) -> Self {
        Self::Value(with_keywords(&message))
    }

    /// The advice depends on what any table was read for.
    pub fn raised(self, table_use: Use) -> PyErr {
        match self {
            Self::Task(error) => {
                if let ErrorKind::File(file) = &*error.kind
                    && let FileProblem::Io(cause) = file.problem()
                    && cause.raw_os_error().is_some()
                {
                    // Python chooses the subclass by the error's kind.
                    return std::io::Error::new(cause.kind(), file.to_string()).into();
                }
                InputError::new_err((error_in_words(&error, table_use), error.argument))
            }
            Self::Value(message) => InputError::new_err(message),
            Self::Type(message) => InputTypeError::new_err(message),
            Self::Panic(message) => {
                InternalError::new_err(format!("a fault in fcmkit itself: {message}"))
            }
            Self::Python(error) => error,
        }
    }
}

impl<E: Into<fcm_tasks::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Task(error.into())
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.raised(Use::NewRows)
    }
}

pub fn error_in_words(error: &fcm_tasks::Error, table_use: Use) -> String {
    format!("{error}{}", with_keywords(&error_advice(&error.kind, table_use)))
}

pub fn note_in_words(note: &Note) -> String {
    format!("{note}{}", with_keywords(note_advice(&note.kind)))
}

/// Each flag, such as `--max-steps`, as its keyword in backquotes.
fn with_keywords(advice: &str) -> String {
    let mut pieces = advice.split(" --");
    let keyword = |piece: &str| {
        let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(piece.len());
        let name = if &piece[..end] == "lambda" {
            "lambda_".into()
        } else {
            piece[..end].replace('-', "_")
        };
        format!(" `{name}`{}", &piece[end..])
    };
    let all = pieces.next().into_iter().map(String::from).chain(pieces.map(keyword));
    all.collect::<String>()
        .replace("`fcm models`", "fcmkit.models()")
        .replace("`fcm simulate` runs one such map", "`simulate_intuitionistic` runs one such map")
        .replace("`fcm simulate` takes intervals with `grey`", "`simulate_grey` takes intervals")
}
