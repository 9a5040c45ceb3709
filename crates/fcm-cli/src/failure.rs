use std::io;
use std::process::ExitCode;

use fcm_io::FileProblem;

/// Why a command gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The arguments make no sense, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Input(String),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }

    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Bad input at a place, such as a file or a flag.
    pub fn at(place: impl std::fmt::Display, error: impl std::fmt::Display) -> Self {
        Self::Input(format!("{place}: {error}"))
    }
}

impl From<fcm_core::Error> for Failure {
    fn from(error: fcm_core::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<fcm_io::Error> for Failure {
    fn from(error: fcm_io::Error) -> Self {
        let advice = file_advice(error.problem());
        Self::Input(format!("{error}{advice}"))
    }
}

impl From<fcm_data::Error> for Failure {
    fn from(error: fcm_data::Error) -> Self {
        Self::Input(error.to_string())
    }
}

/// The csv crate's own conversion hides the kind, by which a closed pipe is known.
pub fn csv_to_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}

pub fn file_advice(problem: &FileProblem) -> String {
    let advice = match problem {
        FileProblem::Doubt(doubt) => &format!("; {}", crate::doubts::advice(doubt)),
        FileProblem::WeightOutOfRange(_) => {
            "; correct it, rescale with --weight-scale N (or max), or accept it with --any-weights"
        }
        FileProblem::FaultyCell(_) => ", or leave it out with --range",
        FileProblem::NoHeader(_) => {
            "; name that row with --header ROW, or give the column's number"
        }
        FileProblem::Encoding => {
            "; name its encoding, as with --encoding windows-1252, \
                 or save it as UTF-8 (\"CSV UTF-8\" in Excel)"
        }
        _ => "",
    };
    advice.to_owned()
}
