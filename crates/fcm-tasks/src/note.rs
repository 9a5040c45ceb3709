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

    // Many sites, and revisions
    #[error("a long table is read whole, and so takes more memory: {0}")]
    ReadWhole(fcm_io::Irregular),
    #[error("values that lie outside their ranges were clipped: {0}")]
    Clipped(usize),
    #[error("at this site {0}; the total hides them only if the other sites' rows vary as much")]
    ExposedInTotal(fcm_learn::federation::Refusal),
    #[error("the statements and targets that it has met before still count: {0}")]
    KeptFromEarlier(usize),
    #[error("{0} begins from no map, so those to start from have no effect")]
    IdleStarts(&'static str),

    // Maps and panels
    #[error("{name} has no effect under the {rule} rule with {activation}")]
    UnusedParameter { name: &'static str, rule: String, activation: String },
    #[error("{place}: {note}")]
    ScenarioTable { place: String, note: String },
    #[error("the stored scenario {0:?} clamps nothing, so it was skipped")]
    EmptyScenario(String),
    #[error("the stored scenario {0:?} has other settings, so it was skipped")]
    OtherSettings(String),
    #[error("{0}, so the attractors are those of sampled starts")]
    Sampled(fcm_theory::Unlisted),
    #[error("only the baseline runs")]
    OnlyBaseline,
    #[error(
        "the default start is an unstable fixed point, so runs began a small nudge away from it"
    )]
    Nudged,
    #[error(
        "a clamp is a level, not a change: {level} lowers {concept:?} from its baseline of {baseline:.2}"
    )]
    ClampLowers { concept: String, level: f64, baseline: f64 },
    #[error("{concept:?} is clamped at {level}, below anything that {activation} can give")]
    ClampOutOfRange { concept: String, level: f64, activation: String },
    #[error("{concept:?} is clamped at {level}, and its curves were learned from {} to {}; beyond that they are a guess",
        fcm_plot::numbers::significant(*low), fcm_plot::numbers::significant(*high))]
    ClampBeyondData { concept: String, level: f64, low: f64, high: f64 },
    #[error("{undecided} of {} did not settle, so the last state is no equilibrium",
        fcm_plot::numbers::counted(*runs, "run"))]
    Unsettled { undecided: usize, runs: usize },
    #[error("this map provably forgets its start, so start values do not change where a run ends")]
    StartForgotten,
    #[error("these names look alike, and stay separate concepts unless synonyms merge them: {}",
        first_few(.0.iter().map(|[first, second]| format!("{first:?} and {second:?}"))))]
    NamesAlike(Vec<[String; 2]>),
    #[error("{0:?} and {1:?} look alike, and are separate concepts")]
    ConceptsAlike(String, String),
    #[error("these names are to be merged, but no map has them: {}", first_names(.0))]
    UnknownSynonyms(Vec<String>),
    #[error("these maps have no edges, and count all the same: {}", first_names(.0))]
    EmptyMaps(Vec<String>),
    #[error("edges within a merged concept became a part of its self-loop: {0}")]
    InnerEdges(usize),
    #[error("these concepts have no edge in the combined map, and were dropped: {}", first_names(.0))]
    DroppedConcepts(Vec<String>),
    #[error("the choice for absent edges can change results severalfold. The other is {other}")]
    AbsentEdges { other: fcm_analysis::Pooling },
    #[error("one map shows no disagreement, so its weights were varied by ±0.1")]
    WeightsVaried,
    #[error("a weight that is a range is drawn within it, evenly or by a triangle")]
    RangesKeepTheirWidth,
    #[error("{0}")]
    FewMaps(String),
    #[error("{0:?} has no causes, so these settings hold it, and the impact does not move it")]
    ImpactOnHeld(String),
    #[error("the report has no scenario")]
    ReportWithoutScenario,

    // Learning maps
    #[error("{0}")]
    Fit(fcm_learn::Remark),
    #[error("the prior has no {0:?}, so it says nothing of its edges")]
    NotInPrior(String),
    #[error(
        "{column:?} is {value} in step {step} of {run}, far outside all its other values; if that is a slip, it hides edges"
    )]
    LoneValue { column: String, value: f64, step: usize, run: String },
    #[error("too short to learn from, and left out: {}", fcm_plot::numbers::counted(*.0, "run"))]
    ShortRuns(usize),

    // Classifiers and regressors
    #[error("tuning chose {}", .0.join(", "))]
    TuningChose(Vec<String>),
    #[error("a saved {0} holds training rows, so share its file as you would the table")]
    HoldsRows(String),
    #[error("what rises or falls is the probability of {0:?}")]
    MonotoneClass(String),
    #[error("a rule file knows no codes for missing values, such as those of the column {0:?}")]
    CodesNotExported(String),
    #[error("the threshold is for the class {0:?}")]
    ThresholdClass(String),
    #[error("the baseline {0} was left out: {1}")]
    BaselineLeftOut(&'static str, fcm_data::TooLarge),
    #[error("this model counts from its own training rows, so a background has no effect")]
    BackgroundUnused,
    #[error("contributions count from one average row, which may be like no real one")]
    AverageBackground,
    #[error("lines without a record get no prediction, such as {line}")]
    NoRecord { line: usize },
    #[error("these are the first rows")]
    FirstRows,
    #[error(
        "the rules have inputs such as {0:?}, which the model makes from your columns; \
         to run the rule file, a table needs them as columns"
    )]
    DerivedInput(String),

    // Filling in blanks
    #[error("no number is missing, so the table is as it was")]
    NothingToFill,
    #[error("rows without any value stay empty, such as {line}")]
    EmptyRowsStay { line: usize },
    #[error("column {column:?} {}, so its blanks stay: {blanks}", role.in_words())]
    BlanksLeft { column: String, role: fcm_data::schema::Role, blanks: usize },

    // Whole series
    #[error("series without three complete rows in a row have no map, and were passed over: {}", first_names(.0))]
    ShortSeries(Vec<String>),
    #[error("series without a class were left out: {}", first_names(.0))]
    SeriesWithoutClass(Vec<String>),
    #[error("the series fall into fewer clusters than that: {0}")]
    FewerClusters(usize),

    // Forecasts
    #[error(
        "the last values of {0:?} are unlike those before; its interval holds both the old and the new level"
    )]
    DoubtfulEnd(String),
    #[error("outliers of {column:?} were not learned: {count}, first at {time}")]
    Outliers { column: String, count: usize, time: String },
    #[error("{column:?} has had a new level since {time}, to which its earlier values were moved")]
    NewLevel { column: String, time: String },
    #[error("{column:?} ends early, so it is forecast from {time}")]
    EndsEarly { column: String, time: String },
    #[error("the known column {column:?} has never varied, so its value for {time} has no effect")]
    PlanWithoutEffect { column: String, time: String },
    #[error(
        "the known column {column:?} has {value} for {time}, far outside its earlier {low} to {high}"
    )]
    FarPlan { column: String, value: f64, time: String, low: f64, high: f64 },
    #[error("series {series:?}{}: {note}", if *.others > 0 { format!(" (and {others} more)") } else { String::new() })]
    InSeries { series: String, others: usize, note: Box<NoteKind> },

    // Streams and rules
    #[error("{0}; the row was not used")]
    RowNotUsed(crate::stream::RowFault),
    #[error("{0}; the row gets no prediction")]
    RowNotPredicted(crate::stream::RowFault),
    #[error("row {line} sums up other rows; the row was not used")]
    SummaryRowNotUsed { line: usize },
    #[error("row {line}: {column:?} lies far outside its range, so the row was not learned")]
    Glitch { line: usize, column: String },
    #[error("row {line}: no rule fired")]
    NoRuleFired { line: usize },
    #[error("row {line}: no rule fired, so the answer is the one that is set for that")]
    Fallback { line: usize },
    #[error("row {line}: {column:?} is missing, so its usual value stands in")]
    MissingInput { line: usize, column: String },
    #[error("{0}; it counts as missing")]
    CellAsMissing(fcm_data::Error),
    #[error("{note} (and {})", fcm_plot::numbers::counted(*more as usize, "more such row"))]
    Repeated { note: Box<NoteKind>, more: u64 },
    #[error("a class that was given a weight has not come: {0}")]
    ClassNeverCame(fcm_data::Error),
    #[error("{0} has another model's rows, so it was not used")]
    RowsOfAnother(String),

    #[error("{0}; it was not used")]
    UnreadableRows(String),
    #[error(
        "row {line}: {column:?} is not of the kind that its first cells suggested, so the rows so far were learned again"
    )]
    BeganAgain { column: String, line: usize },
    #[error(
        "the model has no file of its own rows beside it, so it goes on without its recent rows"
    )]
    StreamWithoutRows,
    #[error("the {0} file answers otherwise where {1}")]
    ExportLoss(fcm_efs::inference::RuleFormat, fcm_efs::inference::RuleLoss),
    #[error("rows that could not be used: {unusable} of {given}")]
    UnusableRows { unusable: u64, given: u64 },
    #[error("the saved model does not read the column {0:?}")]
    ColumnNotInStream(String),
    #[error("{0} has no effect, as the saved model keeps its settings")]
    StreamKeepsSetting(String),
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

pub(crate) fn first_names(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("{name:?}")))
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > 30).then(|| "...".to_owned());
    items.take(30).chain(more).collect::<Vec<_>>().join("; ")
}
