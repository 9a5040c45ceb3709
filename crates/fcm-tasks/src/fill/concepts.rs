//! Which of a table's columns the network gets.

use fcm_data::schema::{Inferred, Role};
use fcm_data::{Error, Result, Samples, Values};
use fcm_ml::stcn::MAX_COLUMNS;

use crate::{Context, NoteKind};

/// A column with more categories tells nothing here.
const MOST_LEVELS: usize = 20;

/// The columns of numbers, followed by an indicator for each category of the others.
pub(super) struct Concepts {
    /// The indices of the former.
    pub(super) numeric: Vec<usize>,
    pub(super) values: Samples,
}

impl Concepts {
    pub(super) fn of(table: &Inferred, kept: &[String], context: &mut Context<'_>) -> Result<Self> {
        let (mut numeric, mut numbers, mut indicators) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (column, field)) in
            table.frame.columns().iter().zip(&table.schema.fields).enumerate()
        {
            let blanks =
                (0..table.frame.rows()).filter(|&row| column.values.is_missing(row)).count();
            let is_amount = match field.role {
                Role::Number | Role::Counter => true,
                // A made-up year would pass for a record of one.
                Role::Time => blanks == 0 || kept.contains(&column.name),
                _ => false,
            };
            match &column.values {
                Values::Numbers(values) if is_amount => {
                    context.notes_about("data", table.check(index)?.iter().cloned());
                    numeric.push(index);
                    numbers.push(values);
                    continue;
                }
                Values::Labels(labels) if field.role == Role::Category => {
                    let levels = labels.levels().len();
                    let used = if (2..=MOST_LEVELS).contains(&levels) { levels as u32 } else { 0 };
                    indicators.extend((0..used).map(|level| (labels.codes(), level)));
                }
                // A column of slips alone seems empty.
                _ if field.role == Role::Empty => _ = table.check(index)?,
                _ => {}
            }
            let left =
                NoteKind::BlanksLeft { column: column.name.clone(), role: field.role, blanks };
            context.notes_about("data", (blanks > 0).then_some(left));
        }
        if numeric.is_empty() {
            return Err(Error::Empty("column of numbers to fill"));
        }
        indicators.truncate(MAX_COLUMNS.saturating_sub(numeric.len()));
        fcm_data::TooLarge::check("columns of numbers", numeric.len(), MAX_COLUMNS)?;
        let (rows, width) = (table.frame.rows(), numeric.len() + indicators.len());
        let cell = |row: usize, at: usize| match at.checked_sub(numbers.len()) {
            None => numbers[at][row],
            Some(at) => f64::from(indicators[at].0[row] == Some(indicators[at].1)),
        };
        Ok(Self { values: Samples::from_fn(rows, width, cell), numeric })
    }
}
