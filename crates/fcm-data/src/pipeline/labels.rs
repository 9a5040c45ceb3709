//! Several yes/no targets, each of which is a label that a row has or lacks.
//!
//! A model gets them as the numbers 1 and 0, so every regressor can learn them.

use serde::{Deserialize, Serialize};

use crate::{Column, Error, Fault, Frame, Result, Samples};

/// A row is said to have a label from this score on.
pub const LABEL_THRESHOLD: f64 = 0.5;

/// Each way to say no, with its yes.
const PAIRS: [[&str; 2]; 6] =
    [["0", "1"], ["-1", "1"], ["no", "yes"], ["false", "true"], ["n", "y"], ["f", "t"]];
/// So many of a column's first cells show whether it answers in words.
const TELLING_ROWS: usize = 1000;

/// How a label's column writes its two answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    /// For a row that lacks the label.
    pub no: String,
    /// For one that has it.
    pub yes: String,
}

impl Answers {
    /// As the column spells them. One that it never gives is the other's usual partner.
    pub(super) fn of(frame: &Frame, column: &Column) -> Result<Self> {
        let (mut found, mut has_blanks) = ([None, None], false);
        let texts = column.values.as_labels();
        let meanings: Vec<_> = texts.levels().iter().map(|text| meaning(text)).collect();
        for (row, code) in texts.codes().iter().enumerate() {
            let Some(level) = code.map(|code| code as usize) else {
                has_blanks = true;
                continue;
            };
            let (is_yes, pair) = meanings[level].ok_or_else(|| unanswered(frame, column, row))?;
            let (_, first_pair) = *found[usize::from(is_yes)].get_or_insert((level, pair));
            // With -1, 0 and 1, the 0 may mean "unknown".
            if !is_yes && first_pair.min(pair) == 0 && first_pair.max(pair) == 1 {
                return Err(unanswered(frame, column, row));
            }
        }
        if found[0].is_none() && has_blanks {
            return Err(Error::Unsupported(format!(
                "the label {:?} has blanks and never a no; a blank means unknown, so write each no",
                column.title()
            )));
        }
        let pair = found.iter().flatten().next().map_or(0, |&(_, pair)| pair);
        let [no, yes] = [0, 1].map(|at| {
            found[at].map_or(PAIRS[pair][at], |(level, _)| &texts.levels()[level]).to_owned()
        });
        Ok(Self { no, yes })
    }
}

/// Whether a column that has not been read yet says yes or no in words, and so cannot be numbers.
pub(super) fn answers_in_words(column: &Column) -> bool {
    let texts = (0..column.values.len().min(TELLING_ROWS)).map(|row| column.values.text(row));
    column.values.numbers().is_none()
        && texts.filter_map(|text| meaning(&text)).any(|(_, pair)| pair > 1)
}

/// 1 for each yes in these rows, and 0 for each no.
pub(super) fn indicators(frame: &Frame, columns: &[&Column], rows: &[usize]) -> Result<Samples> {
    let mut all = Samples::zeros(rows.len(), columns.len());
    for (at, column) in columns.iter().enumerate() {
        let texts = column.values.as_labels();
        let meanings: Vec<_> = texts.levels().iter().map(|text| meaning(text)).collect();
        for (&row, indicators) in rows.iter().zip(all.rows_mut()) {
            let meant = texts.codes()[row].and_then(|level| meanings[level as usize]);
            indicators[at] = f64::from(meant.ok_or_else(|| unanswered(frame, column, row))?.0);
        }
    }
    Ok(all)
}

/// Whether a text says yes, and the first of the [`PAIRS`] that has it.
fn meaning(text: &str) -> Option<(bool, usize)> {
    let number = text.parse::<f64>().ok();
    let is_same = |answer: &&str| {
        answer.eq_ignore_ascii_case(text) || (number.is_some() && answer.parse().ok() == number)
    };
    let mut pairs = PAIRS.iter().enumerate();
    pairs.find_map(|(pair, answers)| Some((answers.iter().position(is_same)? == 1, pair)))
}

fn unanswered(frame: &Frame, column: &Column, row: usize) -> Error {
    frame.error_at(column, row, Fault::NeitherYesNorNo { found: column.excerpt(row) })
}
