//! Tells from a column's cells whether it holds numbers, dates or labels, and how they are written.

use std::collections::HashSet;

use rayon::prelude::*;

use super::column::{Extent, Typed, marked_labels};
use super::dates::{DateFormat, are_dates, are_numeric_dates, could_be_date, could_lack_years};
use super::labels::infer_case;
use super::missing::{Verdict, na_as_label, suspects};
use super::numbers::{NumberFormat, Plain, Survey};
use super::{Case, Hints, Missing, Notation, loose_key, roles};
use crate::pipeline::TaskKind;
use crate::text::fiscal;
use crate::{CellKind, Cells, Column, DateOrder, Decimal, Fault, Frame, Labels, Values};

/// More different values than these are no set of codes.
const FEW_LEVELS: usize = 30;

struct Guesser<'a> {
    frame: &'a Frame,
    source: &'a Column,
    hints: &'a Hints,
    missing: Missing,
    is_target: bool,
}

/// Every column of a frame, read in the notation that its cells show. `targets` are indices.
pub(super) fn type_columns(frame: &Frame, hints: &Hints, targets: &[usize]) -> Vec<Typed> {
    let missing = Missing::default().with(&hints.spelling);
    let (surveys, table) = survey_columns(frame, |_| Some(&missing));
    let each =
        frame.columns().par_iter().zip(surveys).enumerate().map(|(index, (source, survey))| {
            let is_target = targets.contains(&index);
            Guesser { frame, source, hints, missing: missing.clone(), is_target }
                .read(survey, table)
        });
    each.collect()
}

/// A survey of each column of cells that has `missing` marks, and the decimal mark that they show together.
pub(super) fn survey_columns<'a>(
    frame: &Frame,
    missing: impl Fn(usize) -> Option<&'a Missing> + Sync,
) -> (Vec<Option<Survey>>, Decimal) {
    let survey = |(index, column): (usize, &Column)| match &column.values {
        Values::Cells(cells)
            if matches!(cells.kind(), None | Some(CellKind::Numbers | CellKind::Text)) =>
        {
            Some(Survey::of(cells, missing(index)?))
        }
        _ => None,
    };
    let surveys: Vec<_> = frame.columns().par_iter().enumerate().map(survey).collect();
    let numeric =
        surveys.iter().flatten().filter(|survey| survey.amounts >= survey.text_rows.len());
    let shown = numeric.fold(Decimal::Unknown, |shown, survey| shown.and(survey.shown));
    (surveys, if shown == Decimal::Unknown { frame.decimal() } else { shown })
}

/// One column as labels, whatever it looks like.
pub(super) fn type_as_labels(frame: &Frame, source: &Column, hints: &Hints) -> Typed {
    let missing = Missing::default().with(&hints.spelling);
    Guesser { frame, source, hints, missing, is_target: true }.labels()
}

impl Guesser<'_> {
    fn read(self, survey: Option<Survey>, table: Decimal) -> Typed {
        let task = self.hints.task.filter(|_| self.is_target);
        match (&self.source.values, survey) {
            _ if self.has_fiscal_years() => self.dates(),
            (Values::Cells(_), _) if task == Some(TaskKind::Classification) => self.labels(),
            (Values::Cells(cells), Some(survey))
                if task.is_some() || cells.kind() == Some(CellKind::Numbers) =>
            {
                self.numbers(cells, survey, table)
            }
            (Values::Cells(cells), Some(survey)) => self.undeclared(cells, survey, table),
            (Values::Cells(cells), None) if cells.kind() == Some(CellKind::Dates) => self.dates(),
            (Values::Labels(labels), _) if !labels.is_exact() && self.has_date_texts() => {
                self.dates()
            }
            (Values::Cells(_) | Values::Labels(_), _) => self.labels(),
            (Values::Numbers(_), _) if self.has_numeric_dates() => self.dates(),
            (values @ Values::Numbers(_), _) => {
                let notation = Notation::Number(NumberFormat::default());
                self.without_codes(Typed::new(
                    self.source,
                    notation,
                    self.missing.clone(),
                    values.clone(),
                ))
            }
            (values @ Values::Dates(dates), _) => {
                let has_times_only =
                    dates.iter().flatten().all(|time| time.date() == crate::text::date::UNDATED);
                let format = DateFormat { has_times_only, ..DateFormat::default() };
                Typed::new(self.source, Notation::Date(format), self.missing, values.clone())
            }
        }
    }

    fn undeclared(self, cells: &Cells, survey: Survey, table: Decimal) -> Typed {
        let is_numeric = survey.amounts >= survey.text_rows.len();
        let is_plain = is_numeric && !survey.has_mostly_units();
        if if is_plain { self.has_numeric_dates() } else { self.has_date_texts() } {
            return self.dates();
        }
        let is_named_id =
            roles::is_id_heading(&self.source.name) && !(is_plain && survey.text_rows.is_empty());
        let is_graded = (survey.has_several_endings() || survey.could_be_names(cells))
            && self.hints.spelling.plain_unit(&self.source.name).is_none()
            && few_levels(cells).is_some_and(|levels| 3 * levels.len() <= cells.len());
        let are_digits = || cells.iter().all(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let is_coded = (cells.kind() == Some(CellKind::Text) && are_digits())
            || survey.has_countless_endings()
            || (survey.may_merge_cells() && merges_cells(cells, &survey));
        if !is_numeric || is_named_id || is_graded || is_coded {
            return self.labels();
        }
        let versions = versions(cells).filter(|_| !self.hints.keep.contains(&self.source.name));
        let mut typed = self.numbers(cells, survey, table);
        if let Some(row) = versions {
            let found = cells.get(row).to_owned();
            let fault = Fault::UnclearLabels { other: found[..found.len() - 1].to_owned(), found };
            typed.refuse(Extent::Column, self.frame.error_at(self.source, row, fault));
        }
        typed
    }

    fn filled_texts(&self) -> impl Iterator<Item = String> {
        let texts = (0..self.frame.rows()).map(|row| self.source.values.text(row));
        texts.filter(|text| !self.missing.marks_number(text))
    }

    fn has_fiscal_years(&self) -> bool {
        let is_text = match &self.source.values {
            Values::Cells(cells) => matches!(cells.kind(), None | Some(CellKind::Text)),
            values => matches!(values, Values::Labels(_)),
        };
        self.hints.is_series
            && is_text
            && self.filled_texts().next().is_some_and(|text| fiscal::read(&text).is_some())
            && fiscal::are_years(self.filled_texts().collect::<Labels>().levels())
    }

    fn has_date_texts(&self) -> bool {
        !self.is_target && are_dates(self.filled_texts())
    }

    fn has_numeric_dates(&self) -> bool {
        let numbers = || {
            self.filled_texts()
                .filter(|text| text.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        };
        let is_free = !self.is_target
            && (self.hints.is_series || !self.frame.is_typed())
            && !roles::is_id_heading(&self.source.name);
        if !is_free || !numbers().all(|text| could_be_date(&text)) {
            return false;
        }
        let labels: Labels = numbers().collect();
        !labels.levels().is_empty() && are_numeric_dates(&self.source.name, labels.levels())
    }

    fn dates(self) -> Typed {
        let labels = marked_labels(&self.source.values, |text| self.missing.marks_number(text));
        let format = DateFormat::infer(&self.source.name, labels.levels());
        let format = DateFormat {
            order: self.hints.spelling.date_order,
            has_fiscal_years: self.has_fiscal_years(),
            ..format
        };
        let mut typed = Typed::dates(self.frame, self.source, &labels, format, self.missing);
        if format.order != Some(DateOrder::YearFirst) && could_lack_years(labels.levels()) {
            let row = labels.first_row(0);
            let fault = Fault::UnclearYear { found: self.source.excerpt(row) };
            typed.refuse(Extent::Column, self.frame.error_at(self.source, row, fault));
        }
        typed
    }

    fn numbers(&self, cells: &Cells, survey: Survey, table: Decimal) -> Typed {
        let mut format = NumberFormat::infer(&survey, table);
        format.decimal = self.hints.spelling.decimal.unwrap_or(format.decimal);
        if let Some(unit) = self.hints.spelling.plain_unit(&self.source.name) {
            format.plain = Plain::given(unit);
            unit.clone_into(&mut format.unit);
        }
        self.without_codes(Typed::numbers(
            self.frame,
            (self.source, cells),
            survey,
            format,
            self.missing.clone(),
        ))
    }

    fn without_codes(&self, mut typed: Typed) -> Typed {
        typed.blank_codes();
        let numbers = typed.column.values.numbers().unwrap_or_default();
        if self.frame.is_typed() && numbers.iter().any(|number| number.is_nan()) {
            return typed;
        }
        let mut suspects = suspects(numbers);
        suspects.retain(|suspect| self.missing.verdict(suspect.number).is_none());
        // The first rows of a stream do not show how high its values go.
        suspects.retain(|suspect| {
            suspect.number < 0.0 || !self.hints.is_beginning || suspect.count > 2
        });
        // Rows without a target are lost, so there the user decides.
        for suspect in suspects.iter_mut().filter(|suspect| self.is_target && suspect.number > 0.0)
        {
            suspect.verdict =
                if suspect.verdict == Verdict::Code { Verdict::Unclear } else { suspect.verdict };
        }
        let unclear = suspects.iter().find(|suspect| suspect.verdict == Verdict::Unclear);
        if let Some(suspect) =
            unclear.filter(|_| !self.hints.is_beginning && !self.frame.is_typed())
        {
            let row = numbers.iter().position(|&number| number == suspect.number).unwrap_or(0);
            let (low, high) = (suspect.others.low, suspect.others.high);
            let fault = Fault::UnclearCode { found: self.source.excerpt(row), low, high };
            typed.refuse(Extent::Column, self.frame.error_at(self.source, row, fault));
        }
        let codes = suspects.iter().filter(|suspect| suspect.verdict == Verdict::Code);
        typed.field.missing.also.extend(codes.map(|suspect| suspect.number.to_string()));
        typed.blank_codes();
        typed
    }

    fn labels(mut self) -> Typed {
        let all = self.source.values.as_labels();
        let is_marked = self.missing.also.iter().any(|mark| mark.eq_ignore_ascii_case("NA"));
        if matches!(self.source.values, Values::Labels(_)) {
            let marks = all
                .levels()
                .iter()
                .filter(|level| !level.is_empty() && self.missing.marks_label(level));
            self.missing.except.extend(marks.cloned().collect::<Vec<_>>());
            self.missing.also.retain(|mark| !all.levels().contains(mark));
        } else if !is_marked {
            self.missing.except.extend(na_as_label(all.levels()).map(str::to_owned));
        }
        let labels = all.renamed(|level| {
            Some(&*all.levels()[level]).filter(|text| !self.missing.marks_label(text))
        });
        let case = match self.hints.spelling.case {
            _ if labels.is_exact() => {
                Ok(if has_twins(&labels) { Case::Keep } else { Case::Ignore })
            }
            Some(case) => Ok(case),
            None => infer_case(&labels),
        };
        let mut typed =
            Typed::labels(self.source, &labels, case.unwrap_or(Case::Keep), self.missing);
        if let Err(levels) = case {
            let [found, other] = levels.map(|level| labels.levels()[level].clone());
            let row = labels.first_row(levels[0]);
            typed.refuse(
                Extent::Column,
                self.frame.error_at(self.source, row, Fault::UnclearCase { found, other }),
            );
        }
        typed
    }
}

/// Whether two labels differ only in letter case.
fn has_twins(labels: &Labels) -> bool {
    let mut keys = HashSet::new();
    !labels.levels().iter().all(|level| keys.insert(Case::Ignore.key(level)))
}

fn few_levels(cells: &Cells) -> Option<HashSet<&str>> {
    let mut levels = HashSet::new();
    cells.iter().all(|text| !levels.insert(text) || levels.len() <= FEW_LEVELS).then_some(levels)
}

/// Whether cells that differ, such as `01` and `1`, are the same number. Where only some sources pad
/// their numbers, many would be, and they are numbers still.
fn merges_cells(cells: &Cells, survey: &Survey) -> bool {
    let read = cells.iter().zip(&survey.numbers).filter(|(_, number)| !number.is_nan());
    let (texts, numbers): (HashSet<_>, HashSet<_>) =
        read.map(|(text, number)| (text, number.to_bits())).unzip();
    numbers.len() < texts.len()
        && (texts.len() <= FEW_LEVELS || texts.iter().any(|text| text.len() > 15))
}

/// The row of a `1.10` beside `1.1`, if no other number has two spellings, as in versions and chapters.
fn versions(cells: &Cells) -> Option<usize> {
    let levels = few_levels(cells)?;
    let is_tenth = |text: &str| {
        text.ends_with(".10") && !text.starts_with('0') && levels.contains(&text[..text.len() - 1])
    };
    let numbers: HashSet<_> = levels.iter().map(|text| loose_key(text)).collect();
    let tenths = levels.iter().filter(|text| is_tenth(text)).count();
    cells.iter().position(is_tenth).filter(|_| numbers.len() + tenths == levels.len())
}
