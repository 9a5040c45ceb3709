//! Why a task gave no result. No message names a flag: each front end adds its own advice.

use std::fmt;

use crate::note::first_names;
use crate::registry::Kind;

/// The result of a task.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a task gave no result, and which of its arguments is at fault.
#[derive(Debug)]
pub struct Error {
    /// An input, such as `data`, or a field of the request, such as `clamp`.
    pub argument: Option<&'static str>,
    /// What is wrong.
    pub kind: Box<ErrorKind>,
}

/// What is wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum ErrorKind {
    #[error(transparent)]
    Misuse(#[from] Misuse),
    #[error(transparent)]
    Map(#[from] fcm_core::Error),
    #[error(transparent)]
    Data(#[from] fcm_data::Error),
    #[error(transparent)]
    File(#[from] fcm_io::Error),
    #[error(transparent)]
    Learning(#[from] fcm_learn::Error),
    #[error(transparent)]
    Analysis(#[from] fcm_analysis::Error),

    // The registry
    #[error(
        "this needs the {kind} {name:?}, which is not in this program's registry; \
             open it with the program that saved it"
    )]
    NotRegistered { kind: Kind, name: String },
    #[error("the saved {name} cannot be read: {error}")]
    Unreadable { name: String, error: serde_json::Error },

    // Maps and panels
    #[error("{place}: {error}")]
    Within { place: String, error: Box<ErrorKind> },
    #[error("there is no scenario {name:?} among {known:?}")]
    UnknownScenario { name: String, known: Vec<String> },
    #[error("the scenarios {0:?} and {1:?} were stored with different settings")]
    ScenariosDisagree(String, String),
    #[error(transparent)]
    Unlisted(fcm_theory::Unlisted),
    #[error("{concept:?} is given {value}, but this map takes {wanted}")]
    OtherKindOfValue { concept: String, value: fcm_io::ImpreciseValue, wanted: &'static str },
    #[error("there are more than {0} scenarios, which is the limit here")]
    TooManyScenarios(usize),
    #[error("{0:?} and {1:?} imply different settings, as an .mmp file and a table do")]
    MapsDisagree(String, String),
    #[error("there is no map {name:?}; they have names such as {nearest:?}")]
    UnknownMap { name: String, nearest: String },
    #[error("{0:?} is given a weight twice")]
    WeighedTwice(String),
    #[error("these people are in no group: {}", first_names(.0))]
    InNoGroup(Vec<String>),
    #[error("these people have no map: {}", first_names(.0))]
    WithoutMap(Vec<String>),
    #[error("these people are in no group: {}; and these have no map: {}", first_names(.0), first_names(.1))]
    Unmatched(Vec<String>, Vec<String>),
    #[error("{0:?} is in two groups, {1:?} and {2:?}")]
    InTwoGroups(String, String, String),
    #[error(
        "{person:?} is alone in the group {group:?}, which looks like {like:?}; spell them alike, or less alike"
    )]
    MisspeltGroup { person: String, group: String, like: String },
    #[error("there is no group {name:?} among {}", first_names(known))]
    UnknownGroup { name: String, known: Vec<String> },
    #[error("it has none of the maps' concepts")]
    UnrelatedReference,
    #[error("no map stores a named group")]
    NoGroups,
    #[error("this format cannot hold {}, so it would be another model", crate::present::listed(.0))]
    Lossy(Vec<fcm_io::ExportLoss>),

    // Learning maps
    #[error("learning was cancelled")]
    LearningCancelled { best: Box<crate::learn::LearnResult> },
    #[error("{}, so it is unclear whose rows are whose", match &.0[..] {
        [] => "no column names the people".to_owned(),
        columns => format!("each run is named by {}", first_names(columns)),
    })]
    UnclearPerson(Vec<String>),
    #[error("column {0:?} may name the people, so it is unclear whose rows are whose")]
    MayNamePeople(String),
    #[error("some tables name their people and others do not, so a person might be counted twice")]
    PeopleNamedInPart,
    #[error("{0}")]
    BadNumber(String),
    #[error("the scenario {0:?} was stored with other settings than the map's")]
    ScenarioHasOwnSettings(String),

    // Classifiers and regressors
    #[error("a table without a header needs {inputs} columns, or {all} with the target")]
    OtherWidth { inputs: usize, all: usize },
    #[error("there is no row {row} among its {count}")]
    NoSuchRow { row: usize, count: usize },
    #[error("this {0} was saved without held-out errors, which intervals need")]
    NoHeldOutErrors(String),
    #[error("a model of the kind {0} has no map")]
    NoInnerMap(String),
    #[error("as a rule base, {0}")]
    NoRuleBase(<fcm_efs::inference::RuleBase as std::str::FromStr>::Err),
    #[error("the {0} would be another model once it is loaded again, so it was not saved")]
    ReloadsAsAnother(String),

    // Whole series, and the bias map
    #[error("this file holds whole series, whose rows are no separate examples")]
    HoldsSeries,
    #[error("no series has three complete rows in a row, which a map needs")]
    NoLongSeries,
    #[error("column {0:?} never varies, so nothing can go with it")]
    NeverVaries(String),

    // Forecasts
    #[error("the forecast would pass the year 9999")]
    PastYear9999,
    #[error(
        "{early:?} ends {steps} rows before {late:?}, whose last rows could be plans or the latest news"
    )]
    UnclearPlans { early: String, late: String, steps: usize },
    #[error("the known column {column:?} has no value for {time}, which is to be forecast")]
    NoPlan { column: String, time: String },
    #[error(
        "the known column {column:?} has {level:?} for {time} and never before, so its effect is unknown"
    )]
    NewPlan { column: String, level: String, time: String },
    #[error("{column:?} ends {steps} rows before the series does, which is more than it has")]
    LongOver { column: String, steps: usize },

    // Streams and rules
    #[error("no column is left to learn from")]
    NoStreamInputs,
    #[error("{name} cannot be merged: {reason}")]
    Unmergeable { name: String, reason: &'static str },
    #[error(
        "row {line}: the first rows suggested classes, but {column:?} has since had too many different numbers"
    )]
    TargetHasAmounts { column: String, line: usize },
    #[error(
        "row {line}: the first rows suggested numbers, but {column:?} has since had only other text"
    )]
    TargetHasLabels { column: String, line: usize },
    #[error("there are no rows below the header")]
    NoStreamRows,
    #[error("no row could be used")]
    NoUsableRow,
    #[error("no row had an input and a target, so there is no model")]
    NoRowLearned,
    #[error(transparent)]
    OtherStream(#[from] crate::stream::Mismatch),
    #[error("this {name} cannot be saved: {error}")]
    Unsavable { name: String, error: serde_json::Error },
    #[error("{model} weighs its rules in a way that a rule file cannot say")]
    InexactRules { model: String },
    #[error(transparent)]
    Unexportable(#[from] fcm_efs::inference::ExportError),
    #[error("this rule base has no rule, so it predicts nothing")]
    NoRules,
}

/// A request that makes no sense as it stands, whatever its data holds.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Misuse {
    // The registry
    #[error("there is no {kind} {name:?}{}", suggestion(nearest))]
    UnknownModel { kind: &'static str, name: String, nearest: Option<String> },
    #[error("{name} is for {commands}, and this takes a {kind}")]
    OtherKind { name: &'static str, commands: String, kind: &'static str },
    #[error("{model} has no setting {name:?}; {}", match nearest {
        Some((name, allowed)) => format!("the nearest is {name}, which is {allowed}"),
        None if known.is_empty() => "it has none".to_owned(),
        None => format!("it has {}", known.join(", ")),
    })]
    UnknownParam {
        model: String,
        name: String,
        nearest: Option<(String, String)>,
        known: Vec<String>,
    },
    #[error("the setting {0} is given twice")]
    RepeatedParam(String),
    #[error("for {model}, {error}")]
    BadParam { model: String, error: fcm_data::Error },
    #[error("{model} cannot take these settings: {error}")]
    BadSettings { model: String, error: serde_json::Error },
    #[error("the registry already has a {kind} called {name:?}")]
    NameTaken { kind: Kind, name: String },

    // Maps and panels
    #[error(transparent)]
    Reasoning(fcm_core::Error),
    #[error("this shows the run of the weights' centres, which is not fcmconfr's")]
    TrajectoryOfCentres,
    #[error("this varies lambda, which {0} does not have")]
    NoLambda(String),
    #[error("an intuitionistic map has pairs, and no intervals to whiten")]
    PairsAreNotGrey,
    #[error("there is no scenario")]
    NoScenario,
    #[error("the people are not in groups")]
    NoPeopleGroups,
    #[error(
        "amounts need changes that can be 0 or negative, as under exp-norm, and concepts without units"
    )]
    NoAmounts,
    #[error("combinations cannot go with a table or with stored scenarios")]
    CombinationsBesideOthers,
    #[error("learning one map takes two or more, whose weights are no ranges")]
    NothingToLearnFrom,

    // Learning maps
    #[error(transparent)]
    Learner(fcm_learn::Error),
    #[error("this method adjusts an expert's map")]
    NeedsPrior,
    #[error("there is no statement or target to meet")]
    NothingToMeet,
    #[error("there is no map to revise, and no target to name the concepts of a new one")]
    NothingToRevise,
    #[error("it must be {0}")]
    MustBe(&'static str),

    // Classifiers and regressors
    #[error("a target is named twice, or also ignored")]
    TargetInUse,
    #[error("this column is left out anyway, and cannot be a target or ignored")]
    GroupInUse,
    #[error("{0} takes no weights")]
    TakesNoWeights(&'static str),

    #[error("{0} takes only whole weights, as that many copies of each row")]
    TakesWholeWeights(&'static str),

    #[error("{0} is no stream learner, so it cannot learn further rows")]
    CannotLearnOn(String),
    #[error("intervals are for numbers, and this model predicts classes")]
    IntervalOfClasses,
    #[error("it is {0}, and must be from 50 to 99.5 percent")]
    IntervalOutOfRange(f64),
    #[error("it is {0}, and must be a probability from 0 to 1")]
    ThresholdOutOfRange(f64),
    #[error("this needs a classifier with probabilities, which this {0} is not")]
    NoProbabilities(String),
    #[error("name the class that it is for, which is one of {0:?}")]
    ThresholdClass(Vec<String>),
    #[error("there must be from 2 to 1000 folds, and not {0}")]
    FoldCount(usize),
    #[error(
        "the method {0} does not fit weights to targets; take a regression, a gradient or a search"
    )]
    FitsNoTargets(String),
    #[error("{0} cannot be a member; take a single learner that can predict numbers")]
    UnfitMember(&'static str),
    #[error("each of member_settings is NAME=VALUE, and {0:?} is not")]
    MemberSetting(String),
    #[error("tuning has nothing to choose among for {0}")]
    NothingToTune(&'static str),

    // Whole series, and the bias map
    #[error("no column is named that tells each row's series")]
    NoSeriesColumn,
    #[error("the column {0:?} is named twice, or for two uses")]
    TwoUses(String),

    // Forecasts
    #[error("the model's horizon is {0}; fit a new one for another")]
    OtherHorizon(usize),
    #[error("{0} rows are asked for; give from 1 to {most}", most = fcm_ml::forecast::MAX_STEPS)]
    RowsOutOfRange(usize),
    #[error("none of the forecasters that are blended by default has a setting {0:?}")]
    NoCompetitorHas(String),
}

/// Says which argument an error is about.
pub trait About<T> {
    /// Names the argument, unless the error names one already.
    ///
    /// # Errors
    /// The same error, as a task's.
    fn about(self, argument: &'static str) -> Result<T>;
}

impl<T, E: Into<Error>> About<T> for Result<T, E> {
    fn about(self, argument: &'static str) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            Error { argument: error.argument.or(Some(argument)), ..error }
        })
    }
}

impl ErrorKind {
    /// An error at a place within an argument, such as a table's row.
    pub(crate) fn within(place: String, error: impl Into<Self>) -> Self {
        Self::Within { place, error: Box::new(error.into()) }
    }
}

impl Error {
    /// Whether a name was no concept's, in the request or in a table.
    pub fn is_unknown_concept(&self) -> bool {
        match &*self.kind {
            ErrorKind::Map(error) => matches!(error, fcm_core::Error::UnknownConcept { .. }),
            ErrorKind::File(error) => {
                matches!(
                    error.problem(),
                    fcm_io::FileProblem::Map(fcm_core::Error::UnknownConcept { .. })
                )
            }
            _ => false,
        }
    }

    /// Whether the observer stopped the task.
    pub fn is_cancelled(&self) -> bool {
        matches!(
            *self.kind,
            ErrorKind::Data(fcm_data::Error::Cancelled)
                | ErrorKind::Analysis(fcm_analysis::Error::Cancelled)
                | ErrorKind::LearningCancelled { .. }
                | ErrorKind::Learning(
                    fcm_learn::Error::Cancelled { .. }
                        | fcm_learn::Error::Data(fcm_data::Error::Cancelled)
                )
        )
    }
}

impl<K: Into<ErrorKind>> From<K> for Error {
    fn from(kind: K) -> Self {
        Self { argument: None, kind: Box::new(kind.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.argument.iter().try_for_each(|argument| write!(f, "{argument}: "))?;
        self.kind.fmt(f)
    }
}

impl std::error::Error for Error {}

fn suggestion(nearest: &Option<String>) -> String {
    nearest.iter().map(|name| format!("; the nearest is {name}")).collect()
}
