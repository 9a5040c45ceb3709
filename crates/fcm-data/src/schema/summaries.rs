//! Finds the rows that are no records: totals, other statistics of the table, and footers.

use super::Totals;
use super::column::Typed;
use super::statistic::Statistic;
use super::totals::{Mark, RunningTotals, rounding};
use crate::{Fault, Frame, Note, Result, Values};

/// The most rows of statistics and remarks below a table.
const MOST_TRAILING: usize = 20;
const MOST_JUDGED_COLUMNS: usize = 12;
/// A row without a title passes for the means only among the last few, and if so many digits agree.
const MOST_UNTITLED: usize = 6;
const DIGITS_OF_MEANS: f64 = 3.5;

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
                self.mark_statistics(&rows, totals, &mut is_summary)?;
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
                self.has_unread_cell[row] && (reads_as_remark || self.title(row).is_some())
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
                    Statistic::titled(labels.get(row)?)
                        .filter(|_| labels.first_row(code as usize) == row)
                }
                _ => typed
                    .unread_rows
                    .binary_search(&row)
                    .ok()
                    .and_then(|_| Statistic::titled(&source.values.text(row))),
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
            let is_title: Vec<_> = labels
                .levels()
                .iter()
                .map(|level| Statistic::titled(level) == Some(Statistic::Sum))
                .collect();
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

    /// A total may stand below its rows, above them or, after sorting, among them.
    fn mark_totals(&self, rows: &[usize], is_summary: &mut [bool]) {
        let mut rows = rows.to_vec();
        for _ in 0..2 {
            self.totals_among(&rows, Mark::Apart)
                .into_iter()
                .for_each(|row| is_summary[row] = true);
            rows.retain(|&row| !is_summary[row]);
            rows.reverse();
        }
        let size = |row: usize| {
            self.numbers
                .iter()
                .map(|column| column[row].abs())
                .filter(|size| !size.is_nan())
                .sum::<f64>()
        };
        if let Some(largest) =
            (0..rows.len()).max_by(|&a, &b| size(rows[a]).total_cmp(&size(rows[b])))
        {
            rows[largest..].rotate_left(1);
            let last = rows[rows.len() - 1];
            is_summary[last] = self.totals_among(&rows, Mark::None).last() == Some(&last);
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

    /// Means and the like stand in a block at the end, where each row has a label of its own.
    fn mark_statistics(
        &self,
        rows: &[usize],
        totals: Option<Totals>,
        is_summary: &mut [bool],
    ) -> Result<()> {
        let rows: Vec<_> = rows.iter().copied().filter(|&row| !is_summary[row]).collect();
        let stands_apart =
            |&at: &usize| self.has_unread_cell[rows[at]] || self.has_lone_label(rows[at]);
        let earliest = (3..rows.len())
            .rev()
            .take(MOST_TRAILING)
            .take_while(stands_apart)
            .last()
            .unwrap_or(rows.len());
        let begins_block = |&at: &usize| {
            let (row, records) = (rows[at], &rows[..at]);
            match self.title(row) {
                Some(statistic) => {
                    self.is(row, statistic, records) || self.could_be(row, statistic, records)
                }
                None => {
                    self.is_certain(row, records, false)
                        || (at + MOST_UNTITLED >= rows.len() && self.has_means(row, records))
                }
            }
        };
        let (records, block) =
            rows.split_at((earliest..rows.len()).find(begins_block).unwrap_or(rows.len()));
        for (at, &row) in block.iter().enumerate() {
            // A titled row that cannot be read is no record, whatever it sums up.
            let is_no_record = self.has_unread_cell[row] && (at > 0 || self.title(row).is_some());
            is_summary[row] = is_no_record
                || totals == Some(Totals::Skip)
                || self.is_certain(row, records, at > 0);
            if let Some(column) = self.first_filled(row).filter(|_| !is_summary[row]) {
                return Err(self.source.error_at(column, row, Fault::UnclearSummary));
            }
        }
        Ok(())
    }

    /// Whether a row has a statistic of the records, and something else sets it apart from them too.
    fn is_certain(&self, row: usize, records: &[usize], follows_one: bool) -> bool {
        (follows_one || self.has_unread_cell[row] || self.title(row).is_some())
            && Statistic::ALL.into_iter().any(|statistic| self.is(row, statistic, records))
    }

    /// Whether all of a row's numbers are the records' means, to more digits than chance gives.
    fn has_means(&self, row: usize, records: &[usize]) -> bool {
        let digits = |column: &&[f64]| {
            let (values, rounding) = (known(column, records), rounding(column[row]));
            ((Statistic::Mean.of(&values) - column[row]).abs() <= rounding)
                .then(|| (Statistic::Deviation.of(&values) / rounding).log10().max(0.0))
        };
        let filled = self.numbers.iter().filter(|column| !column[row].is_nan());
        filled.map(digits).sum::<Option<f64>>().is_some_and(|digits| digits >= DIGITS_OF_MEANS)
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

    /// Whether most of a row's numbers are this statistic of the records, as they are rounded.
    fn is(&self, row: usize, statistic: Statistic, records: &[usize]) -> bool {
        let filled = || self.numbers.iter().filter(|column| !column[row].is_nan());
        let agrees = |column: &&&[f64]| {
            (statistic.of(&known(column, records)) - column[row]).abs() <= rounding(column[row])
        };
        2 * filled().filter(agrees).count() > filled().count()
    }
}

fn known(column: &[f64], rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| column[row]).filter(|value| !value.is_nan()).collect()
}
