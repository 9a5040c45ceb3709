//! Finds the rows that are no records: totals, other statistics of the table, and footers.

use super::column::Typed;
use super::totals::{Mark, RunningTotals, rounding};
use super::{Range, Totals};
use crate::{Fault, Frame, Note, Result, Values};

/// The most rows of statistics and remarks below a table.
const MOST_TRAILING: usize = 20;
const MOST_JUDGED_COLUMNS: usize = 12;
const TITLES: [(&str, Statistic); 13] = [
    ("total", Statistic::Sum),
    ("totals", Statistic::Sum),
    ("subtotal", Statistic::Sum),
    ("sum", Statistic::Sum),
    ("mean", Statistic::Mean),
    ("average", Statistic::Mean),
    ("avg", Statistic::Mean),
    ("median", Statistic::Median),
    ("sd", Statistic::Deviation),
    ("std", Statistic::Deviation),
    ("min", Statistic::Least),
    ("max", Statistic::Greatest),
    ("count", Statistic::Count),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Statistic {
    Sum,
    Mean,
    Median,
    Deviation,
    Least,
    Greatest,
    Count,
}

/// A table's cells as they were written and as they were read.
pub(super) struct Rows<'a> {
    source: &'a Frame,
    typed: &'a [Typed],
    /// The columns whose sums are judged.
    numbers: Vec<&'a [f64]>,
    has_unread_cell: Vec<bool>,
}

/// Whether a text reads as a remark, and not as a slip in a cell.
pub fn is_remark(text: &str) -> bool {
    text.contains([' ', ':']) && text.chars().filter(|c| c.is_alphabetic()).count() > 3
        || text.starts_with(['*', '#', '©'])
}

pub(super) fn names_a_total(text: &str) -> bool {
    titled(text) == Some(Statistic::Sum)
}

fn titled(text: &str) -> Option<Statistic> {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|_| text.len() <= 40);
    words
        .find_map(|word| Some(TITLES.iter().find(|(title, _)| title.eq_ignore_ascii_case(word))?.1))
}

impl<'a> Rows<'a> {
    pub(super) fn new(source: &'a Frame, typed: &'a [Typed]) -> Self {
        let mut numeric: Vec<_> =
            typed.iter().filter(|typed| typed.column.values.numbers().is_some()).collect();
        numeric.sort_by_key(|typed| &typed.column.name);
        let numbers = numeric
            .iter()
            .filter_map(|typed| typed.column.values.numbers())
            .take(MOST_JUDGED_COLUMNS);
        let mut has_unread_cell = vec![false; source.rows()];
        typed
            .iter()
            .flat_map(|typed| &typed.unread_rows)
            .for_each(|&row| has_unread_cell[row] = true);
        Self { source, typed, numbers: numbers.collect(), has_unread_cell }
    }

    /// The rows that are no records, each with its note, in order. Where each record must get an
    /// answer, only a row that cannot be read is a footer.
    pub(super) fn non_records(&self, totals: Option<Totals>) -> Result<Vec<(usize, Note)>> {
        let mut is_summary = vec![false; self.source.rows()];
        let end = self.source.rows();
        let is_trailing = |&row: &usize| {
            self.is_footer(row, totals) || self.has_unread_cell[row] || self.title(row).is_some()
        };
        let trailing =
            (1..end).rev().take(MOST_TRAILING).take_while(is_trailing).last().unwrap_or(end);
        let footers: Vec<_> = (trailing..end).filter(|&row| self.is_footer(row, totals)).collect();
        let rows: Vec<_> = (0..end).filter(|row| !footers.contains(row)).collect();
        match (totals, rows.last()) {
            (Some(Totals::Keep), _) | (_, None) => {}
            (Some(Totals::KeepInPlace), Some(&last)) => {
                is_summary[last] = self.totals_among(&rows, Mark::None).last() == Some(&last)
            }
            _ => {
                self.mark_totals(&rows, &mut is_summary);
                self.mark_statistics(&rows, trailing, totals, &mut is_summary)?;
            }
        }
        let note = |row: usize| {
            let line = self.source.lines()[row];
            let footer = || Note::Footer {
                line,
                text: self.first_filled(row).map(|column| column.excerpt(row)).unwrap_or_default(),
            };
            (is_summary[row] || footers.contains(&row))
                .then(|| (row, if is_summary[row] { Note::Summary { line } } else { footer() }))
        };
        Ok((0..end).filter_map(note).collect())
    }

    fn first_filled(&self, row: usize) -> Option<&crate::Column> {
        self.source.columns().iter().find(|column| !column.values.is_missing(row))
    }

    /// Whether a row holds a remark and no value.
    fn is_footer(&self, row: usize, totals: Option<Totals>) -> bool {
        let filled =
            || self.source.columns().iter().filter(|column| !column.values.is_missing(row));
        let has_value = self.typed.iter().any(|typed| match &typed.column.values {
            Values::Labels(labels) => {
                labels.codes()[row].is_some_and(|code| labels.first_row(code as usize) < row)
            }
            Values::Cells(_) => false,
            values => !values.is_missing(row),
        });
        let lines = self.source.lines();
        let is_set_off = row > 0 && lines[row] > lines[row - 1] + 1;
        let reads_as_remark =
            is_set_off || filled().any(|column| is_remark(&column.values.text(row)));
        let is_written = filled().all(|column| matches!(column.values, Values::Cells(_)));
        let is_no_record = match totals {
            Some(Totals::Keep | Totals::KeepInPlace) => {
                self.has_unread_cell[row] && reads_as_remark
            }
            _ => {
                !self.numbers.is_empty()
                    && (reads_as_remark || (self.has_unread_cell[row] && self.typed.len() > 1))
            }
        };
        is_no_record && is_written && !has_value && (1..=2).contains(&filled().count())
    }

    /// The statistic that a row's own label names. A label that other rows have too is a category.
    fn title(&self, row: usize) -> Option<Statistic> {
        self.typed.iter().zip(self.source.columns()).find_map(|(typed, source)| {
            match &typed.column.values {
                Values::Labels(labels) => {
                    let code = labels.codes()[row]?;
                    titled(labels.get(row)?).filter(|_| labels.first_row(code as usize) == row)
                }
                _ => typed
                    .unread_rows
                    .binary_search(&row)
                    .ok()
                    .and_then(|_| titled(&source.values.text(row))),
            }
        })
    }

    fn marks(&self) -> Vec<Mark> {
        let mut marks: Vec<_> = self
            .has_unread_cell
            .iter()
            .map(|&has| if has { Mark::Titled } else { Mark::None })
            .collect();
        for values in self
            .typed
            .iter()
            .map(|typed| &typed.column.values)
            .filter(|values| values.numbers().is_none())
        {
            let blanks: Vec<_> = (0..values.len()).filter(|&row| values.is_missing(row)).collect();
            for &row in blanks.iter().filter(|_| 3 * blanks.len() <= values.len()) {
                marks[row] = marks[row].max(Mark::Apart);
            }
            let Values::Labels(labels) = values else { continue };
            let is_title: Vec<_> =
                labels.levels().iter().map(|level| names_a_total(level)).collect();
            for (mark, code) in marks.iter_mut().zip(labels.codes()) {
                *mark = if code.is_some_and(|code| is_title[code as usize]) {
                    Mark::Titled
                } else {
                    *mark
                };
            }
        }
        marks
    }

    /// A total may stand below its rows or above them.
    fn mark_totals(&self, rows: &[usize], is_summary: &mut [bool]) {
        let mut rows = rows.to_vec();
        for _ in 0..2 {
            self.totals_among(&rows, Mark::Apart)
                .into_iter()
                .for_each(|row| is_summary[row] = true);
            rows.retain(|&row| !is_summary[row]);
            rows.reverse();
        }
    }

    /// Those of the rows that sum up the ones before them. The last has at least `last_mark`.
    fn totals_among(&self, rows: &[usize], last_mark: Mark) -> Vec<usize> {
        let (marks, mut totals, mut numbers) = (self.marks(), RunningTotals::default(), Vec::new());
        let is_total = |row: &usize| {
            numbers.clear();
            numbers.extend(self.numbers.iter().map(|column| column[*row]));
            totals.take(
                &numbers,
                if rows.last() == Some(row) { marks[*row].max(last_mark) } else { marks[*row] },
            )
        };
        rows.iter().copied().filter(is_total).collect()
    }

    /// Means and the like stand from row `trailing` on, or last.
    fn mark_statistics(
        &self,
        rows: &[usize],
        trailing: usize,
        totals: Option<Totals>,
        is_summary: &mut [bool],
    ) -> Result<()> {
        let mut records: Vec<_> = rows.iter().copied().filter(|&row| !is_summary[row]).collect();
        let mut suspects = records.split_off(records.partition_point(|&row| row < trailing));
        suspects.extend(records.pop_if(|row| suspects.is_empty() && self.has_lone_label(*row)));
        if records.len() < 3 {
            return Ok(());
        }
        for row in suspects {
            let title = self.title(row);
            let is_it = |statistic| self.agreeing(row, statistic, &records, f64::INFINITY) > 0;
            let is_certain = match title {
                Some(statistic) => is_it(statistic),
                None => {
                    self.has_unread_cell[row]
                        && TITLES.iter().any(|(_, statistic)| is_it(*statistic))
                }
            };
            let is_likely = match title {
                Some(statistic) => self.could_be(row, statistic, &records),
                None => self.agreeing(row, Statistic::Mean, &records, 0.05) > 1,
            };
            // A titled row that cannot be read is no record, whatever it sums up.
            is_summary[row] = is_certain
                || (is_likely && (self.has_unread_cell[row] || totals == Some(Totals::Skip)));
            if let Some(column) = self.first_filled(row).filter(|_| is_likely && !is_summary[row]) {
                return Err(self.source.error_at(column, row, Fault::UnclearSummary));
            }
        }
        Ok(())
    }

    /// Whether a row could be this statistic of a longer table, of which only some records are left. A
    /// firm called Total is of the others' size.
    fn could_be(&self, row: usize, statistic: Statistic, records: &[usize]) -> bool {
        let fits = |column: &&&[f64]| {
            let values = known(column, records);
            match statistic {
                Statistic::Sum => values.iter().all(|value| 1.5 * value.abs() < column[row].abs()),
                _ => {
                    (column[row] - Statistic::Mean.of(&values)).abs()
                        < 0.3 * Statistic::Deviation.of(&values)
                }
            }
        };
        let filled = || self.numbers.iter().filter(|column| !column[row].is_nan());
        matches!(statistic, Statistic::Sum | Statistic::Mean)
            && (self.has_unread_cell[row] || 2 * filled().filter(fits).count() >= filled().count())
    }

    /// Whether a row has a label that no other has, or lacks one.
    fn has_lone_label(&self, row: usize) -> bool {
        self.typed.iter().any(|typed| match &typed.column.values {
            Values::Labels(labels) => {
                labels.codes()[row].is_none_or(|code| labels.first_row(code as usize) == row)
            }
            _ => false,
        })
    }

    /// In how many columns a row has this statistic of the records, as it is rounded, or 0 unless that is
    /// most of them. Rounding of more than `coarsest` standard deviations proves nothing.
    fn agreeing(
        &self,
        row: usize,
        statistic: Statistic,
        records: &[usize],
        coarsest: f64,
    ) -> usize {
        let filled = || self.numbers.iter().filter(|column| !column[row].is_nan());
        let agrees = |column: &&&[f64]| {
            let values = known(column, records);
            let rounding = rounding(column[row]);
            (statistic.of(&values) - column[row]).abs() <= rounding
                && (coarsest.is_infinite()
                    || rounding < coarsest * Statistic::Deviation.of(&values))
        };
        let count = filled().filter(agrees).count();
        if 2 * count > filled().count() { count } else { 0 }
    }
}

impl Statistic {
    fn of(self, values: &[f64]) -> f64 {
        let (sum, count) = (values.iter().sum::<f64>(), values.len() as f64);
        let end = |pick: fn(Range) -> f64| Range::of(values).map_or(f64::NAN, pick);
        match self {
            Self::Sum => sum,
            Self::Mean => sum / count,
            Self::Median => {
                let lower = crate::statistics::median(values.iter().copied());
                let upper = crate::statistics::median(values.iter().map(|value| -value));
                lower.zip(upper).map_or(f64::NAN, |(lower, upper)| (lower - upper) / 2.0)
            }
            Self::Deviation => {
                (values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>()
                    / (count - 1.0))
                    .sqrt()
            }
            Self::Least => end(|range| range.low),
            Self::Greatest => end(|range| range.high),
            Self::Count => count,
        }
    }
}

fn known(column: &[f64], rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| column[row]).filter(|value| !value.is_nan()).collect()
}
