use crate::NumberError;

/// What is wrong at one place in a table, or why it has two readings there.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Fault {
    #[error("{found:?} {problem}")]
    Number { found: String, problem: NumberError },

    #[error("{found:?} could have a decimal mark or a thousands separator")]
    UnclearDecimal { found: String },

    #[error("{found:?} has {}, and the column's other numbers have {}", unit_in_words(.unit), unit_in_words(.expected))]
    OtherUnit { found: String, unit: String, expected: String },

    #[error(
        "{found:?} could be a measurement or a code for a missing one, as the other values lie from {low} to {high}"
    )]
    UnclearCode { found: String, low: f64, high: f64 },

    #[error("{found:?} and {other:?} could be one label or two")]
    UnclearCase { found: String, other: String },

    #[error("{found:?} and {other:?} could be one number or two labels")]
    UnclearLabels { found: String, other: String },

    #[error(
        "{found:?} is neither yes nor no; several targets must all be numbers, or all be labels such as yes/no, true/false or 1/0"
    )]
    NeitherYesNorNo { found: String },

    #[error("{found:?} is not a date like the others; write one such as 2024-12-31")]
    NotADate { found: String },

    #[error("{found:?} could be day-first or month-first")]
    UnclearDates { found: String },

    #[error("{found:?} could be a day without its year, or a month of a year")]
    UnclearYear { found: String },

    #[error("this row could be a record or a summary of the others")]
    UnclearSummary,

    #[error(
        "the rows of each of the {count} values of {column:?} are much alike, so it could name subjects or be a category"
    )]
    UnclearSubjects { column: String, count: usize },

    #[error(
        "the rows are sorted by their class and by {column:?}, so it could number them or be what decides"
    )]
    UnclearCounter { column: String },

    #[error(
        "{column:?} counts the rows in another order than the file has them, so it could be the time or a variable"
    )]
    UnclearOrder { column: String },

    #[error(
        "the time falls from {from:?} to {to:?}, so the past would be predicted from the future"
    )]
    FallingTime { from: String, to: String },

    #[error("{found:?} cannot be read as a time, so the rows' order is unknown")]
    UnreadTime { found: String },

    #[error("{found:?} is neither a number nor a date")]
    UnreadValue { found: String },

    #[error("{found:?} is none of the input's levels")]
    UnknownLevel { found: String },

    #[error("{found:?} is no weight; each row needs a number from 0 on")]
    NoWeight { found: String },

    #[error("this row has no time; fill it in, or remove the row")]
    NoTime,

    #[error("this row names no run; fill it in")]
    NoRun,

    #[error("this row names no series; fill it in")]
    NoSeries,

    #[error(
        "this series came before, and other series between, so it could go on here or be another"
    )]
    SeriesComesBack,

    #[error("this series has {found:?} here and {other:?} in row {line}, and can have only one")]
    ChangesInSeries { found: String, other: String, line: usize },

    #[error("column {column:?} may name {count} runs")]
    UnclearRuns { column: String, count: usize },

    #[error("the time {time:?} is also in row {line}{}", if *.differs { ", with other values" } else { "" })]
    RepeatedTime { time: String, line: usize, differs: bool },

    #[error("the step to {to:?} from {from:?} is unlike the others")]
    UnevenTime { from: String, to: String },

    #[error("too many rows are missing, such as from {from:?} to {to:?}")]
    ManyMissingRows { from: String, to: String },

    #[error("{column:?} has no value here")]
    Gap { column: String },

    #[error("{column:?} lacks {missing} of {rows} values, which is too many")]
    ManyGaps { column: String, missing: usize, rows: usize },

    #[error("the new rows begin at {found:?}, and the model needs {needed} next")]
    NotNext { found: String, needed: String },

    #[error(
        "the model has learned up to this row's time, and not with these values, so the row is corrected, late or from another series"
    )]
    ChangedRow,

    #[error(
        "the model has learned {count} rows like those that begin here, and they have no time, so they could be the same rows or new ones"
    )]
    KnownRows { count: usize },
}

fn unit_in_words(unit: &str) -> String {
    if unit.is_empty() { "no unit".into() } else { format!("the unit {unit:?}") }
}
