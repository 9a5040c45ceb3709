//! Names the flag that settles a fault in a table of observations, or overrides what a note reports.

use fcm_data::schema::Role;
use fcm_data::{Error, Fault, Note};

/// The commands differ in their flags.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is what a table is read for")]
pub enum Use {
    Training,
    NewRows,
    Stream,
    Learning,
    Forecast,
}

impl Use {
    pub(crate) fn advice(self, error: &Error) -> String {
        let advice = match error {
            Error::At { fault, .. } => self.for_fault(fault),
            Error::Resuming(conflict) => self.for_fault(&conflict.fault),
            Error::NotInTimeOrder(_) => "if they are one series, oldest first, add --split blocked",
            _ => "",
        };
        if advice.is_empty() { String::new() } else { format!("; {advice}") }
    }

    #[rustfmt::skip]
    fn for_fault(self, fault: &Fault) -> &'static str {
        match (fault, self) {
            (Fault::UnclearDecimal { .. }, _) => "choose with --decimal point or --decimal comma",
            (Fault::UnclearDates { .. }, _) => "choose with --date-order",
            (Fault::UnclearYear { .. }, _) =>
                "write the years, leave the column out with --ignore COLUMN, \
                 or take the number as a year with --date-order year-first",
            (Fault::UnclearCase { .. }, _) => "choose with --case ignore or --case keep",
            (Fault::UnclearCode { .. }, _) => "name it with --missing or with --not-missing",
            (Fault::UnclearCounter { .. }, _) => "choose with --ignore COLUMN or --keep COLUMN",
            (Fault::UnclearSummary, _) => "choose with --totals keep or --totals skip",
            (Fault::UnclearSubjects { .. }, _) => "choose with --group COLUMN or --group none",
            (Fault::UnclearLabels { .. }, Self::Training) => "choose with --keep COLUMN or --categorical COLUMN",
            (Fault::UnclearLabels { .. }, Self::Forecast) => "take it as numbers with --column COLUMN, or else --ignore COLUMN",
            (Fault::UnclearLabels { .. }, _) => "take it as numbers with --keep COLUMN, or else --ignore COLUMN",
            (Fault::OtherUnit { unit, expected, .. }, _)
                if unit.is_empty() || (expected.is_empty() && self == Self::NewRows) =>
                "say what the plain numbers are with --unit COLUMN=UNIT or --unit COLUMN=none",
            (Fault::OtherUnit { .. }, Self::Training) =>
                "write them in one unit, or add --categorical COLUMN or --ignore COLUMN",
            (Fault::OtherUnit { .. }, _) => "write them in one unit",
            (Fault::Number { .. } | Fault::NotADate { .. }, Self::Training) =>
                "if it stands for a missing value, add --missing TEXT; \
                 if the column holds categories, --categorical COLUMN; or else --ignore COLUMN",
            (Fault::Number { .. }, Self::Stream | Self::Learning | Self::Forecast) =>
                "if it stands for a missing value, add --missing TEXT, or else --ignore COLUMN",
            (Fault::Number { .. }, _) => "if it stands for a missing value, add --missing TEXT",
            (Fault::UnclearOrder { .. } | Fault::FallingTime { .. }, Self::Stream) =>
                "sort the rows oldest first, or take them as they are with --ignore COLUMN or --keep COLUMN",
            (Fault::UnclearOrder { .. }, _) => "choose with --time COLUMN or --time none",
            (Fault::UnreadTime { .. }, Self::Forecast | Self::Learning) =>
                "correct the column, or take the rows as equal steps, oldest first, with --time none",
            (Fault::UnreadTime { .. } | Fault::UnreadValue { .. }, _) =>
                "correct the column, or leave it out with --ignore COLUMN",
            (Fault::Gap { .. }, Self::Learning) => "fill it in, or end the run there with --split-at-gaps",
            (Fault::Gap { .. } | Fault::ManyGaps { .. }, _) =>
                "fill it in, or leave it out with --ignore COLUMN",
            (Fault::UnevenTime { .. }, Self::Learning) =>
                "add the missing rows, end the run there with --split-at-gaps, \
                 or take the rows as equal steps with --ignore COLUMN",
            (Fault::UnevenTime { .. }, Self::Training | Self::NewRows) =>
                "resample the series, or take the rows as equal steps with --time none",
            (Fault::SeriesComesBack | Fault::ChangesInSeries { .. }, _) =>
                "if several columns name a series together, give --series for each",
            (Fault::RepeatedTime { .. }, Self::Training | Self::NewRows) =>
                "if several columns name a series together, give --series for each; or else choose with --time",
            (Fault::ManyMissingRows { .. }, _) =>
                "if they mean 0, add --missing-as-zero; or correct the times, or take the rows as equal steps with --time none",
            (Fault::UnevenTime { .. }, _) =>
                "correct the times, or take the rows as equal steps with --time none; \
                 if absent times mean 0, add --missing-as-zero",
            (Fault::NoSeries, _) => "if it holds a name such as NA, add --not-missing NA",
            (Fault::UnclearRuns { .. } | Fault::RepeatedTime { .. }, Self::Learning) =>
                "name the column of runs with --run COLUMN, or else --ignore or --keep the column",
            (Fault::UnclearRuns { .. }, _) => "name the column of series with --series COLUMN, or leave it out with --ignore COLUMN",
            (Fault::RepeatedTime { .. }, _) =>
                "if the file has several series, name their column with --series COLUMN; or else add --time none",
            (Fault::ChangedRow, Self::Stream) =>
                "begin again without --resume, or choose with --known-rows skip or --known-rows new",
            (Fault::ChangedRow, _) => "fit again without --resume, or keep the old values with --known-rows skip",
            (Fault::KnownRows { .. }, _) => "choose with --known-rows skip or --known-rows new",
            _ => "",
        }
    }
}

/// A note on the table at `place`, with the flag that overrides it.
pub fn table_note(place: &str, note: &Note) -> String {
    format!("{place}: {note}{}", for_note(note))
}

pub fn for_note(note: &Note) -> &'static str {
    match note {
        Note::TargetTakenAsClasses { .. }
        | Note::TargetTakenAsAmounts
        | Note::TargetsTakenAsLabels => "; see --task",
        Note::LeftOut { role: Role::Id, .. } => "; see --keep",
        Note::SameInSeries { .. } => "; see --keep",
        Note::Subjects { .. } => "; see --group",
        Note::Summary { .. } => "; see --totals",
        Note::MissingCode { .. } => "; see --not-missing",
        Note::MergedLabel { .. } => "; see --case",
        Note::Percentages { .. } => "; see --unit",
        Note::MissingValues { .. } => "; if they mean 0, add --missing-as-zero",
        Note::ClosedRows { .. } => {
            "; if those times have opened, fit without --resume; --time none takes every row as a step"
        }
        _ => "",
    }
}
