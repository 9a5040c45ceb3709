//! Finds the header of a table of observations, and the row in which its records begin.

use std::collections::HashSet;

use fcm_data::schema::{is_missing_mark, looks_like_amount};
use fcm_data::{Row, looks_like_date, looks_like_number};

use super::HeaderRow;
use crate::table::{TITLE_ROWS, counts_up};
use crate::{Error, Result};

/// Both are indices among the table's rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) header: Option<usize>,
    pub(super) first_row: usize,
}

/// A table's first rows, and what the lower half of them shows of the records.
struct Sample<'a> {
    rows: &'a [Row],
    width: usize,
    /// The most cells that a record fills.
    usual: usize,
    numeric: Vec<usize>,
    /// Those of the numeric columns that have a unit. Elsewhere `10cm` is a name.
    with_units: HashSet<usize>,
    dated: Vec<usize>,
}

pub(super) fn locate(rows: &[Row], choice: HeaderRow) -> Result<Layout> {
    let sample = Sample::new(rows);
    match choice {
        HeaderRow::Absent => Ok(Layout { header: None, first_row: 0 }),
        HeaderRow::Recognised => Ok(sample.locate()),
        HeaderRow::Line(line) => {
            let header = rows.iter().position(|row| row.line() == line).ok_or_else(|| {
                Error::malformed(format!("row {line} is empty or too far down to be the header"))
            })?;
            let below =
                rows[header + 1..].iter().take(3).take_while(|row| sample.is_all_words(row));
            Ok(Layout { header: Some(header), first_row: header + 1 + below.count() })
        }
    }
}

/// Whether no more of a column's cells are text than are amounts.
pub(super) fn holds_numbers(rows: &[Row], column: usize) -> bool {
    let cells = || rows.iter().map(|row| row.text(column)).filter(|text| !is_missing_mark(text));
    let numbers = cells().filter(|text| looks_like_amount(text)).count();
    numbers > 0 && 2 * numbers >= cells().count()
}

pub(super) fn repeats_a_name(row: &Row) -> bool {
    let mut seen = HashSet::new();
    !row.filled().all(|(_, text)| seen.insert(text))
}

impl<'a> Sample<'a> {
    fn new(rows: &'a [Row]) -> Self {
        let lower = &rows[rows.len() / 2..];
        let width = lower.iter().map(Row::width).max().unwrap_or(0);
        let numeric: Vec<_> = (0..width).filter(|&column| holds_numbers(lower, column)).collect();
        let has_unit = |&column: &usize| {
            lower
                .iter()
                .map(|row| row.text(column))
                .any(|text| !looks_like_number(text) && looks_like_amount(text))
        };
        Self {
            rows,
            width,
            usual: lower.iter().map(|row| row.filled().count()).max().unwrap_or(0),
            with_units: numeric.iter().copied().filter(has_unit).collect(),
            numeric,
            dated: (0..width)
                .filter(|&column| lower.iter().all(|row| is_date(row.text(column))))
                .collect(),
        }
    }

    fn locate(&self) -> Layout {
        match (0..self.rows.len().min(TITLE_ROWS)).find(|&at| self.is_record(at)) {
            None => self.among_words(),
            Some(0) if self.numbers_its_columns() || self.has_years_as_names() => {
                Layout { header: Some(0), first_row: 1 }
            }
            Some(first) => self.above(first),
        }
    }

    fn filled(&self, at: usize) -> usize {
        self.rows[at].filled().count()
    }

    fn is_number(&self, row: &Row, column: usize) -> bool {
        let text = row.text(column);
        looks_like_number(text) || (self.with_units.contains(&column) && looks_like_amount(text))
    }

    /// How many of the numeric columns have text in this row.
    fn words(&self, row: &Row) -> usize {
        self.numeric
            .iter()
            .filter(|&&column| !is_missing_mark(row.text(column)) && !self.is_number(row, column))
            .count()
    }

    fn is_all_words(&self, row: &Row) -> bool {
        2 * self.words(row) > self.numeric.len()
    }

    fn is_record(&self, at: usize) -> bool {
        let row = &self.rows[at];
        let numbers = self.numeric.iter().filter(|&&column| self.is_number(row, column)).count();
        // A title such as "Exported,2024" has a number, but is narrower than the table. Beside a lone
        // column of numbers, a word further down is more likely a slip than the header.
        let has_header_below = self.rows[at + 1..].iter().take(3).any(|row| self.is_all_words(row));
        let is_title =
            has_header_below && (self.filled(at) < self.usual || (at == 0 && self.filled(at) < 3));
        let is_undated = |&column: &usize| {
            !is_missing_mark(row.text(column))
                && !row.text(column).contains(|c: char| c.is_ascii_digit())
        };
        // As many slips as numbers still make a record, right below a full row of names.
        let is_below_names = at.checked_sub(1).is_some_and(|above| {
            self.words(&self.rows[above]) == self.numeric.len()
                && self.filled(above) >= self.filled(at)
        });
        numbers + usize::from(numbers > 0 && is_below_names) > self.words(row)
            && !is_title
            && !self.dated.iter().any(is_undated)
            && !self.is_all_words(row)
    }

    /// In a table without numbers, a first row whose every word comes again below is a record.
    fn among_words(&self) -> Layout {
        let rows = self.rows;
        let header = (0..rows.len().min(TITLE_ROWS))
            .find(|&at| 2 * self.filled(at) > self.usual)
            .unwrap_or(0);
        let recurs = |(column, text): (usize, &str)| {
            let is_other = |row: &&Row| row.filled().ne(rows[header].filled());
            rows[header + 1..].iter().filter(is_other).any(|row| row.text(column) == text)
        };
        if rows[header].filled().all(recurs) {
            return Layout { header: None, first_row: header };
        }
        let export_keys = rows[header + 1..].iter().take(2).position(is_export_keys);
        Layout { header: Some(header), first_row: header + 1 + export_keys.map_or(0, |at| at + 1) }
    }

    /// Whether the first row is 0, 1, 2, as pandas heads a frame without names.
    fn numbers_its_columns(&self) -> bool {
        let lower = &self.rows[self.rows.len() / 2..];
        let has_fractions =
            || lower.iter().flat_map(Row::filled).any(|(_, text)| text.contains(['.', ',']));
        self.rows.len() > 1
            && counts_up(self.rows[0].filled().map(|(_, text)| text))
            && (self.filled(0) > 3 || self.filled(0) > 1 && has_fractions())
    }

    /// Whether the first row's numbers are rising years, above values that are none.
    fn has_years_as_names(&self) -> bool {
        let year = |text: &str| text.parse::<u16>().ok().filter(|year| (1900..2100).contains(year));
        let headed: Vec<_> =
            self.rows[0].filled().filter(|(_, text)| looks_like_number(text)).collect();
        let years_below = |column: usize| {
            self.rows[1..].iter().filter(|row| year(row.text(column)).is_some()).count()
        };
        (headed.len() > 1 || self.words(&self.rows[0]) > 0)
            && headed.iter().all(|&(column, text)| {
                year(text).is_some() && 2 * years_below(column) + 1 < self.rows.len()
            })
            && headed.is_sorted_by(|a, b| a.1 < b.1)
    }

    /// Whether a row has a label like those of the records below, such as `S1` above `S2`.
    fn has_a_records_label(&self, at: usize, first: usize) -> bool {
        let stem = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "0");
        let mut labels = self.rows[at]
            .filled()
            .filter(|(column, text)| !self.numeric.contains(column) && !is_missing_mark(text));
        labels.any(|(column, text)| {
            self.rows[first..]
                .iter()
                .any(|row| stem(row.text(column)) == stem(text) && !self.is_all_words(row))
        })
    }

    /// Above the first record with numbers lie titles, the header, rows that describe its columns, and
    /// records whose numbers are all missing.
    fn above(&self, first: usize) -> Layout {
        let rows = self.rows;
        let names_most = |&at: &usize| {
            let named = self
                .numeric
                .iter()
                .filter(|&&column| !is_missing_mark(rows[at].text(column)))
                .count();
            2 * named >= self.numeric.len()
                && 2 * self.filled(at) >= self.usual
                && !rows[at].filled().any(|(_, text)| is_date(text))
        };
        let mut candidates: Vec<_> = (0..first).filter(names_most).collect();
        while candidates.len() > 1
            && candidates.pop_if(|at| self.has_a_records_label(*at, first)).is_some()
        {}
        let Some(last) = candidates.pop() else {
            let is_title = |&at: &usize| {
                (self.filled(at) < 2 || (self.filled(at) == 2 && !rows[at].text(0).is_empty()))
                    && !rows[at].filled().any(|(_, text)| looks_like_date(text))
            };
            return Layout { header: None, first_row: (0..first).take_while(is_title).count() };
        };
        let has_two_levels =
            last > 0 && (repeats_a_name(&rows[last - 1]) || repeats_a_name(&rows[last]));
        let is_survey = is_export_keys(&rows[last]);
        let mut header = last;
        while candidates.pop().is_some_and(|above| {
            let is_described =
                (is_survey && last - above <= 2) || describes(&rows[header], &rows[above]);
            above + 1 == header
                && rows[above].filled().all(|(column, _)| column < self.width)
                && is_described
        }) {
            header -= 1;
        }
        // Dashes stand for "no unit", and pandas puts the name of its index on a row of its own.
        let is_filler = |row: &&Row| {
            let is_dashes = row.filled().all(|(_, text)| text.chars().all(|c| "-:".contains(c)));
            let is_index_name = row.filled().count() == 1 && !looks_like_date(row.text(0));
            is_dashes || ((header < last || has_two_levels) && is_index_name)
        };
        Layout {
            header: Some(header),
            first_row: last + 1 + rows[last + 1..first].iter().take_while(is_filler).count(),
        }
    }
}

fn is_date(text: &str) -> bool {
    !looks_like_number(text) && looks_like_date(text)
}

/// Survey programs put a row such as `{"ImportId":"QID1"}` under the names and the questions.
fn is_export_keys(row: &Row) -> bool {
    row.filled().all(|(_, text)| text.starts_with('{') && text.ends_with('}'))
}

/// Whether a row holds the units or the questions of the names above it. Units repeat, stand in
/// brackets, leave cells blank or are far shorter, and questions are far longer.
fn describes(row: &Row, above: &Row) -> bool {
    let (count, names) = (row.filled().count(), above.filled().count());
    let is_marked = |text: &str| text.starts_with(['(', '[']) || text.contains(['/', '%', '°']);
    let is_short = row.filled().all(|(_, text)| text.len() <= 5)
        && (row.text_len() < above.text_len() || above.filled().all(|(_, name)| name.len() <= 2))
        && !row.filled().all(|(_, text)| text.starts_with(char::is_uppercase));
    let are_questions = row.text_len() > 3 * above.text_len()
        && !above.filled().any(|(_, text)| text.contains(' '))
        && 2 * row.filled().filter(|(_, text)| text.contains(' ')).count() > count;
    let is_title = above.filled().any(|(_, text)| looks_like_number(text) || looks_like_date(text));
    !is_title
        && !repeats_a_name(above)
        && names >= count.max(2)
        && (names > count
            || repeats_a_name(row)
            || is_short
            || are_questions
            || row.filled().any(|(_, text)| is_marked(text)))
}
