use std::io;

/// Why a command gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The arguments make no sense, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Input(String),
    /// Some of the input gave a result, and some did not.
    #[error("{0}")]
    Partial(String),
    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) | Self::Output(_) => 1,
            Self::Usage(_) => 2,
            Self::Partial(_) => 3,
        }
    }

    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Bad input at a place, such as a file or a flag.
    pub fn at(place: impl std::fmt::Display, error: impl std::fmt::Display) -> Self {
        Self::Input(format!("{place}: {error}"))
    }
}

impl From<fcm_io::Error> for Failure {
    fn from(error: fcm_io::Error) -> Self {
        Self::Input(format!("{error}{}", crate::advice::for_file(error.problem())))
    }
}
