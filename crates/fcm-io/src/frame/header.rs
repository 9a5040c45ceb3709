//! Finds the header of a table of observations, and what its columns hold.

use std::collections::HashSet;

use fcm_core::{name_key, nearest_name};
use fcm_data::{Column, Labels, Row, Table, Values, looks_like_date, looks_like_number};

use super::{ColumnKind, is_missing};
use crate::error::{quoted, quoted_list};
use crate::table::{Sheet, TITLE_ROWS, counts_up, title_note};
use crate::{Error, Result};

/// The rows from which a column's kind is told.
const SAMPLE_ROWS: usize = 200;

#[derive(Debug)]
pub(crate) struct Header {
    pub(crate) names: Vec<String>,
    pub(crate) kinds: Vec<ColumnKind>,
    /// Whether each column had no value in the sample.
    pub(crate) is_blank: Vec<bool>,
    pub(crate) first_row: usize,
    /// If not, the names are the columns' numbers.
    pub(crate) is_present: bool,
}

impl Header {
    pub(crate) fn of(sheet: &Sheet, notes: &mut Vec<String>) -> Result<Self> {
        match &sheet.declared[..] {
            [] => Self::find(&sheet.table, notes),
            kinds => Self::declared(&sheet.table.rows()[0], kinds),
        }
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        let numbered = name.trim().parse::<usize>().ok().and_then(|own| own.checked_sub(1));
        self.named_column(name)
            .or_else(|error| numbered.filter(|&at| at < self.names.len()).ok_or(error))
    }

    pub(crate) fn named_column(&self, name: &str) -> Result<usize> {
        let names = &self.names;
        let loose = || names.iter().position(|own| name_key(own) == name_key(name));
        names.iter().position(|own| own == name.trim()).or_else(loose).ok_or_else(|| {
            let advice = match nearest_name(name, names.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean {}?", quoted(nearest)),
                None => format!("the columns are {}", quoted_list(names)),
            };
            Error::malformed(format!("there is no column {}; {advice}", quoted(name)))
        })
    }

    /// The header of a file that declares its columns, and has their names in its first row.
    fn declared(names: &Row, kinds: &[ColumnKind]) -> Result<Self> {
        let own: Vec<_> = (0..kinds.len()).map(|at| names.text(at).to_owned()).collect();
        check_unique(&own, names)?;
        Ok(Self {
            names: own,
            kinds: kinds.to_vec(),
            is_blank: vec![false; kinds.len()],
            first_row: 1,
            is_present: true,
        })
    }

    fn find(table: &Table, notes: &mut Vec<String>) -> Result<Self> {
        let rows = &table.rows()[..table.rows().len().min(SAMPLE_ROWS)];
        if rows.is_empty() {
            return Err(Error::malformed("the table is empty"));
        }
        let (header, first_row) = locate(rows);
        let body = &rows[first_row.min(rows.len())..];
        let end = |row: &Row| row.filled().next_back().map_or(0, |(column, _)| column + 1);
        let mut ends: Vec<_> = body.iter().map(end).collect();
        ends.sort_unstable();
        let usual_end = ends.get(ends.len() / 2).copied().unwrap_or(0);
        notes.extend(title_note(rows, header.unwrap_or(first_row)));
        let names = match header {
            Some(header) => {
                let mut names: Vec<_> =
                    (0..end(&rows[header])).map(|at| rows[header].text(at).to_owned()).collect();
                // NumPy writes its header as a comment.
                names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).to_owned();
                if names[0] == "#" && usual_end + 1 == names.len() {
                    names.remove(0);
                } else if usual_end == names.len() + 1 && has_row_names(&rows[header], body) {
                    notes.push(
                        "the header is one name short, so the first column holds row names".into(),
                    );
                    names.insert(0, String::new());
                }
                let skipped = rows[header + 1..first_row].iter();
                notes.extend(skipped.map(|row| {
                    format!("row {} holds units or remarks, so it was skipped", row.line())
                }));
                check_unique(&names, &rows[header])?;
                names
            }
            None => {
                notes.push("there is no header, so the columns are named by their numbers".into());
                let width = usual_end.max(ends.get(ends.len() * 9 / 10).copied().unwrap_or(0));
                (1..=width).map(|number| number.to_string()).collect()
            }
        };
        let count = |(at, name): (usize, &String)| match is_dotted_months(name, body, at) {
            true => [0, body.len()],
            false => count(body, at),
        };
        let counts: Vec<_> = names.iter().enumerate().map(count).collect();
        let kind = |&[numbers, texts]: &[usize; 2]| {
            if numbers >= texts { ColumnKind::Numbers } else { ColumnKind::Labels }
        };
        let (kinds, is_blank) = counts.iter().map(|own| (kind(own), *own == [0, 0])).unzip();
        Ok(Self { names, kinds, is_blank, first_row, is_present: header.is_some() })
    }

    /// An empty column for each that is read.
    pub(crate) fn columns(&self) -> Vec<Column> {
        let column = |(position, (name, kind)): (usize, (&String, &ColumnKind))| {
            let values = match kind {
                ColumnKind::Numbers => Values::Numbers(Vec::new()),
                ColumnKind::Labels | ColumnKind::Dates => Values::Labels(Labels::default()),
                ColumnKind::Skipped => return None,
            };
            Some(Column { name: name.clone(), position, values })
        };
        self.names.iter().zip(&self.kinds).enumerate().filter_map(column).collect()
    }
}

/// The header's row, if there is one, and the first row of data.
fn locate(rows: &[Row]) -> (Option<usize>, usize) {
    let (lower, filled) = (&rows[rows.len() / 2..], |at: usize| rows[at].filled().count());
    let width = lower.iter().map(Row::width).max().unwrap_or(0);
    let is_numeric = |&column: &usize| matches!(count(lower, column), [numbers, texts] if numbers >= texts.max(1));
    let numeric: Vec<_> = (0..width).filter(is_numeric).collect();
    let is_dated = |&column: &usize| {
        lower
            .iter()
            .all(|row| !looks_like_number(row.text(column)) && looks_like_date(row.text(column)))
    };
    let dated: Vec<_> = (0..width).filter(is_dated).collect();
    let usual = lower.iter().map(|row| row.filled().count()).max().unwrap_or(0);
    // A title such as "Exported,2024" has a number, but is narrower than the table.
    let is_data = |at: usize| {
        let cells = || numeric.iter().map(|&column| rows[at].text(column));
        let numbers = cells().filter(|text| looks_like_number(text)).count();
        let words = cells().filter(|text| !looks_like_number(text) && !is_missing(text)).count();
        let is_titled =
            rows.get(at + 1..).into_iter().flatten().take(3).any(|row| is_all_words(row, &numeric));
        let is_undated = |&column: &usize| {
            !is_missing(rows[at].text(column))
                && !rows[at].text(column).contains(|c: char| c.is_ascii_digit())
        };
        // Beside a lone column of numbers, a word further down is more likely a slip than the header.
        let is_title = is_titled && (filled(at) < usual || (at == 0 && filled(at) < 3));
        let is_header = dated.iter().any(is_undated) || is_all_words(&rows[at], &numeric);
        numbers > words && !is_title && !is_header
    };
    let top = rows.len().min(TITLE_ROWS);
    let Some(first) = (0..top).find(|&at| is_data(at)) else {
        let header = (0..top).find(|&at| 2 * filled(at) > usual).unwrap_or(0);
        // In a table of words, a first row whose every word comes again below is data.
        let recurs = |(column, text): (usize, &str)| {
            let is_other = |row: &&Row| row.filled().ne(rows[header].filled());
            rows[header + 1..].iter().filter(is_other).any(|row| row.text(column) == text)
        };
        return match rows[header].filled().all(recurs) {
            true => (None, header),
            false => (Some(header), header + 1),
        };
    };
    let numbers = rows[first].filled().map(|(_, text)| text);
    let has_fractions =
        || lower.iter().flat_map(Row::filled).any(|(_, text)| text.contains(['.', ',']));
    if first == 0
        && rows.len() > 1
        && counts_up(numbers)
        && (filled(0) > 3 || filled(0) > 1 && has_fractions())
    {
        return (Some(0), 1);
    }
    // Above the data lie titles, the header, a row of units, and rows whose numbers are all missing.
    let names_most = |&at: &usize| {
        let is_named = |&&column: &&usize| !is_missing(rows[at].text(column));
        let is_dated =
            rows[at].filled().any(|(_, text)| !looks_like_number(text) && looks_like_date(text));
        2 * numeric.iter().filter(is_named).count() >= numeric.len()
            && 2 * filled(at) >= usual
            && !is_dated
    };
    let mut candidates: Vec<_> = (0..first).filter(names_most).collect();
    let Some(last) = candidates.pop() else {
        let is_title = |&at: &usize| {
            filled(at) <= 2
                && (filled(at) < 2 || !rows[at].text(0).is_empty())
                && !rows[at].filled().any(|cell| looks_like_date(cell.1))
        };
        return (None, (0..first).take_while(is_title).count());
    };
    let mut header = last;
    let fits = |row: &Row| row.filled().all(|(column, _)| column < width);
    while candidates.pop().is_some_and(|above| {
        above + 1 == header && fits(&rows[above]) && is_units(&rows[header], &rows[above])
    }) {
        header -= 1;
    }
    // Dashes stand for "no unit", and pandas puts the name of its index on a row of its own.
    let is_filler = |row: &&Row| {
        let is_dashes = row.filled().all(|(_, text)| text.chars().all(|c| "-:".contains(c)));
        is_dashes || (header < last && row.filled().count() == 1 && !looks_like_date(row.text(0)))
    };
    (Some(header), last + 1 + rows[last + 1..first].iter().take_while(is_filler).count())
}

fn is_all_words(row: &Row, numeric: &[usize]) -> bool {
    let is_word = |text: &str| !is_missing(text) && !looks_like_number(text);
    numeric.iter().filter(|&&column| is_word(row.text(column))).count() * 2 > numeric.len()
}

/// Units repeat, stand in brackets, leave cells blank, or are far shorter than the names above.
fn is_units(row: &Row, above: &Row) -> bool {
    let (count, names) = (row.filled().count(), above.filled().count());
    let different: HashSet<_> = row.filled().map(|(_, text)| text).collect();
    let is_marked = |text: &str| text.starts_with(['(', '[']) || text.contains(['/', '%', '°']);
    let is_short = row.filled().all(|(_, text)| text.len() <= 5)
        && row.text_len() < above.text_len()
        && !row.filled().all(|own| own.1.starts_with(char::is_uppercase));
    let is_title = above.filled().any(|(_, text)| looks_like_number(text) || looks_like_date(text));
    !is_title
        && names >= count.max(2)
        && (names > count
            || different.len() < count
            || is_short
            || row.filled().any(|own| is_marked(own.1)))
}

/// R leaves out the heading of its row names, which never repeat.
fn has_row_names(header: &Row, body: &[Row]) -> bool {
    let firsts: HashSet<_> = body.iter().map(|row| row.text(0)).collect();
    let is_name = |text: &&str| !looks_like_number(text) || text.parse::<u64>().is_ok();
    !header.text(0).is_empty() && firsts.len() == body.len() && firsts.iter().all(is_name)
}

/// Only its heading tells a column of 03.2024 or 2024.03 from numbers.
fn is_dotted_months(name: &str, body: &[Row], column: usize) -> bool {
    let numbers = || body.iter().map(|row| row.text(column)).filter(|own| looks_like_number(own));
    ["date", "month", "period"].iter().any(|word| name.eq_ignore_ascii_case(word))
        && numbers().next().is_some()
        && numbers().all(|own| own.contains('.') && own.len() > 5 && looks_like_date(own))
        && numbers().any(|own| own.len() == 7)
}

fn check_unique(names: &[String], header: &Row) -> Result<()> {
    let mut seen = HashSet::new();
    match names.iter().position(|name| !name.is_empty() && !seen.insert(name)) {
        Some(at) => {
            let (name, all) = (quoted(&names[at]), quoted_list(names));
            Err(Error::malformed(format!("two columns are named {name}; rename one of {all}"))
                .within(header.place(at)))
        }
        None => Ok(()),
    }
}

/// How many of a column's cells are numbers, and how many are other text.
fn count(rows: &[Row], column: usize) -> [usize; 2] {
    let cells = || rows.iter().map(|row| row.text(column)).filter(|text| !is_missing(text));
    let numbers = cells().filter(|text| looks_like_number(text)).count();
    [numbers, cells().count() - numbers]
}
