use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`FileProblem`], and where it is.
#[derive(Debug)]
pub struct Error {
    /// From the innermost outwards, such as a cell, its sheet and its file.
    places: Vec<String>,
    problem: Box<FileProblem>,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileProblem {
    /// The system could not read or write it.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// It is past one of the [`limits`](crate::limits).
    #[error(transparent)]
    TooLarge(#[from] fcm_data::TooLarge),

    /// It is not in an encoding that can be read.
    #[error("the text is not UTF-8")]
    Encoding,

    /// It is in a format that is known, but not read.
    #[error("this is {format}, which is not read; {remedy}")]
    Unsupported {
        /// Such as "an SPSS file".
        format: &'static str,
        /// What to do about it.
        remedy: &'static str,
    },

    /// It is in a format that this program was built without.
    #[error(
        "{format} needs a feature of fcm-io that is off; use CSV, or build with --features {feature}"
    )]
    NeedsFeature {
        /// Such as "a workbook".
        format: &'static str,
        /// The Cargo feature that reads or writes it.
        feature: &'static str,
    },

    /// It does not have the form that it should.
    #[error("{0}")]
    Malformed(String),

    /// A cell does not hold a number.
    #[error(transparent)]
    Cell(#[from] fcm_data::CellError),

    /// A workbook's cell cannot be trusted.
    #[error(transparent)]
    FaultyCell(#[from] CellFault),

    /// It describes an impossible map or scenario.
    #[error(transparent)]
    Map(#[from] fcm_core::Error),

    /// Its data cannot be used.
    #[error(transparent)]
    Data(#[from] fcm_data::Error),

    /// A column is asked for by this name, and the table names none.
    #[error("there is no column {0:?}, as no row was taken for a header")]
    NoHeader(String),

    /// A weight lies outside [-1, 1]. See [`WeightRange`](crate::WeightRange).
    #[error("the weight {0} is outside [-1, 1], so it is a typing slip or on another scale")]
    WeightOutOfRange(f64),

    /// A scenario's cell holds an [interval or a pair](crate::ImpreciseValue), where a number is wanted.
    #[error("{0:?} is an interval or a pair, and this needs one number")]
    TwoNumbers(String),

    /// It is a map or a survey that can be read in two ways.
    #[error(transparent)]
    Doubt(#[from] crate::Doubt),

    /// It was written by a later release.
    #[error("the file has format version {found}, and this release reads up to {known}; upgrade")]
    NewerVersion {
        /// The file's version.
        found: u64,
        /// The latest version that this release knows.
        known: u64,
    },

    /// Writing it would destroy an input.
    #[error("this is also an input; choose another name for the output")]
    OutputIsInput,
}

/// Why a workbook's cell cannot be taken for what it shows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellFault {
    /// It holds an error, such as `#REF!`.
    #[error("the cell holds the error {0}; correct or clear it")]
    Error(String),
    /// A library wrote its formula, and no spreadsheet program has computed it.
    #[error(
        "the formula has no saved result; recalculate the workbook in a spreadsheet program, and save it"
    )]
    Uncomputed,
    /// Its number stands where several are expected.
    #[error(
        "this number is merged over several cells, so it could hold for one or for each; unmerge them, and fill in each"
    )]
    MergedNumber,
}

impl Error {
    /// What is wrong.
    pub fn problem(&self) -> &FileProblem {
        &self.problem
    }

    /// The same error inside a larger place, such as a sheet or a file.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.places.push(place.to_string());
        self
    }

    pub(crate) fn malformed(message: impl fmt::Display) -> Self {
        FileProblem::Malformed(message.to_string()).into()
    }
}

impl<P: Into<FileProblem>> From<P> for Error {
    fn from(problem: P) -> Self {
        Self { places: Vec::new(), problem: Box::new(problem.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.places.iter().rev().try_for_each(|place| write!(f, "{place}: "))?;
        self.problem.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Adds a place to a result's error.
pub(crate) trait Within<T> {
    fn within(self, place: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Error>> Within<T> for Result<T, E> {
    fn within(self, place: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().within(place))
    }
}

/// A user's text in quotes, cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A user's text, cut to a length that suits a message.
pub(crate) fn shortened(text: &str) -> String {
    text.chars().take(100).collect()
}

/// Up to twenty texts in quotes.
pub(crate) fn quoted_list<S: AsRef<str>>(texts: &[S]) -> String {
    let shown: Vec<_> = texts.iter().take(20).map(|text| quoted(text.as_ref())).collect();
    shown.join(", ") + if texts.len() > shown.len() { ", ..." } else { "" }
}
