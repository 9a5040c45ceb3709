use std::fmt;

use crate::Place;
use crate::schema::Role;

/// Something that was assumed, left out or mended, for the user to see. Lines count from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Note {
    OnlyThisSheet,
    Titles { line: usize },
    NoHeader,
    RowNames,
    UnderHeader { line: usize },
    Footer { line: usize, text: String },
    Summary { line: usize },

    MissingCode { column: String, code: f64, count: usize },
    MergedLabel { column: String, spelling: String, label: String },
    Percentages { column: String },
    FarOutside { place: Place, value: f64, low: f64, high: f64, count: usize },
    FarDate { place: Place, found: String, count: usize },

    LeftOut { column: String, role: Role },
    NoTarget { count: usize, line: usize },
    Unlabelled { count: usize },
    TargetTakenAsClasses { count: usize },
    TargetTakenAsAmounts,
    TargetsTakenAsLabels,
    Categories { column: String },
    DateParts { column: String },
    Blanks { column: String, count: usize },
    RareLevels { column: String, kept: usize, share: f64 },
    Subjects { column: String, count: usize },
    RepeatedRows { count: usize },
    Blocked,
    Unknown { column: String, count: usize, found: String, line: usize },
    UnseenClass { name: String },

    NamesRuns { column: String },
    TimeRestarts { runs: usize },
    NoVariable { column: String },
    SameInSeries { column: String },
    FileOrder,
    Sorted { column: String },
    OpenTimes { count: usize, cycle: &'static str },
    ClosedRows { count: usize, line: usize },
    ClockChange { time: String },
    GapsInTime,
    BlankRows { line: usize },
    RowsWithGaps { count: usize, rows: usize },
    DroppedRepeats { count: usize },
    Trimmed { count: usize },
    MissingValues { column: String, count: usize, time: String },
    KnownRows { count: usize },
}

impl fmt::Display for Note {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnlyThisSheet => write!(f, "only this sheet was read"),
            Self::Titles { line } =>
                write!(f, "the table begins in row {line}; the rows above it were skipped"),
            Self::NoHeader =>
                write!(f, "there is no header, so the columns are named by their numbers"),
            Self::RowNames =>
                write!(f, "the header is one name short, so the first column holds row names"),
            Self::UnderHeader { line } =>
                write!(f, "row {line} holds units or remarks, so it was skipped"),
            Self::Footer { line, text } =>
                write!(f, "row {line}, {text:?}, is a footer, so it was skipped"),
            Self::Summary { line } => write!(f, "row {line} sums up other rows, so it was skipped"),

            Self::MissingCode { column, code, count } =>
                write!(f, "in column {column:?}, {code} was read as a missing value: {count}"),
            Self::MergedLabel { column, spelling, label } =>
                write!(f, "in column {column:?}, {spelling:?} was read as {label:?}"),
            Self::Percentages { column } =>
                write!(f, "in column {column:?}, numbers with and without % were read alike"),
            Self::FarOutside { place, value, low, high, count } => write!(f,
                "{place}: {value} lies far outside the training range, {low} to {high}, so its \
                 prediction is unreliable; such values in this column: {count}"),
            Self::FarDate { place, found, count } => write!(f,
                "{place}: {found:?} lies far outside the training dates, so its prediction is \
                 unreliable; such dates in this column: {count}"),

            Self::LeftOut { column, role } =>
                write!(f, "column {column:?} {}, so it was left out", role.in_words()),
            Self::NoTarget { count, line } =>
                write!(f, "rows without a target were left out: {count}, from row {line} on"),
            Self::Unlabelled { count } =>
                write!(f, "rows without a target are learned as unlabelled, and never scored: {count}"),
            Self::TargetTakenAsClasses { count } =>
                write!(f, "the target's {count} whole numbers were taken as classes"),
            Self::TargetTakenAsAmounts =>
                write!(f, "the target's few whole numbers were taken as amounts"),
            Self::TargetsTakenAsLabels =>
                write!(f, "the targets' numbers were taken as yes and no"),
            Self::Categories { column } => write!(f, "column {column:?} holds categories"),
            Self::DateParts { column } => write!(f,
                "column {column:?} holds dates, which give the trend, the weekday and, where they \
                 vary enough, time of day and season"),
            Self::Blanks { column, count } =>
                write!(f, "column {column:?} is missing in {count} of the rows"),
            Self::RareLevels { column, kept, share } => write!(f,
                "this model tells only the {kept} most common categories of {column:?} apart; the \
                 others, in {:.1}% of the rows, count as average", 100.0 * share),
            Self::Subjects { column, count } => write!(f,
                "column {column:?} names {count} subjects, whose rows are held out together"),
            Self::RepeatedRows { count } =>
                write!(f, "rows that repeat an earlier one are held out with it: {count}"),
            Self::Blocked => write!(f,
                "the rows are in order of time or change slowly, so validation uses blocks of rows"),
            Self::Unknown { column, count, found, line } => write!(f,
                "column {column:?} has unseen, rare or missing values, which count as average: \
                 {count}, such as {found:?} in row {line}"),
            Self::UnseenClass { name } => write!(f, "the class {name:?} was not in the training rows"),

            Self::NamesRuns { column } => write!(f, "column {column:?} names the runs"),
            Self::TimeRestarts { runs } => write!(f, "the time begins again, so there are {runs} runs"),
            Self::NoVariable { column } =>
                write!(f, "column {column:?} is a time or an index, so it is not learned"),
            Self::SameInSeries { column } =>
                write!(f, "column {column:?} never changes within a series, so it was left out"),
            Self::FileOrder => write!(f, "there is no time, so the rows are equal steps, oldest first"),
            Self::Sorted { column } => write!(f, "the rows were put in order of {column:?}"),
            Self::OpenTimes { count, cycle } =>
                write!(f, "the series has {count} steps a {cycle}, and is closed at other times"),
            Self::ClosedRows { count, line } => write!(f,
                "rows at times that the calendar has as closed were left out: {count}, from row {line} on"),
            Self::ClockChange { time } => write!(f, "the clocks changed at {time}, so the steps are even"),
            Self::GapsInTime => write!(f, "each gap in time ended a run"),
            Self::BlankRows { line } => write!(f, "blank rows such as {line} were skipped, and end no run"),
            Self::RowsWithGaps { count, rows } => write!(f,
                "rows with a missing value were left out, and ended their runs: {count} of {rows}"),
            Self::DroppedRepeats { count } => write!(f, "repeated rows were dropped: {count}"),
            Self::Trimmed { count } =>
                write!(f, "rows without values at the start or end were dropped: {count}"),
            Self::MissingValues { column, count, time } => write!(f,
                "missing values of {column:?} keep their place, and are not learned: {count}, first at {time}"),
            Self::KnownRows { count } =>
                write!(f, "rows up to the model's last one were not learned again: {count}"),
        }
    }
}
