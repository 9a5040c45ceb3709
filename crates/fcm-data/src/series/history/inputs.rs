//! Columns whose future is known.

use serde::{Deserialize, Serialize};

use crate::schema::Case;
use crate::{Column, Fault, Frame, Result, TooLarge, Values};

const MOST_LEVELS: usize = 100;
/// What stands for a blank category, which is none of the levels.
const BLANK: f64 = -1.0;

/// A column whose future is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownColumn {
    /// Its heading.
    pub name: String,
    /// Its categories, unless it holds numbers.
    pub levels: Option<Vec<String>>,
}

impl KnownColumn {
    pub(super) fn new(column: &Column) -> Self {
        // One number among many blanks is a tick in a box.
        let is_ticked = |numbers: &[f64]| {
            let given: Vec<_> = numbers.iter().filter(|number| !number.is_nan()).collect();
            given.windows(2).all(|pair| pair[0] == pair[1])
                && (1..=3 * numbers.len() / 4).contains(&given.len())
        };
        Self {
            name: column.title(),
            levels: column.values.numbers().is_none_or(is_ticked).then(Vec::new),
        }
    }

    /// Each row's number, or the place of its level. New levels are added unless it `is_settled`.
    pub(super) fn read(
        &mut self,
        frame: &Frame,
        column: &Column,
        is_settled: bool,
    ) -> Result<Vec<f64>> {
        let refusal = |row, fault: fn(String) -> Fault| {
            frame.error_at(column, row, fault(column.excerpt(row)))
        };
        let levels = match (&mut self.levels, &column.values) {
            (None, Values::Numbers(numbers)) => return Ok(numbers.clone()),
            (None, _) | (_, Values::Dates(_)) => {
                return Err(refusal(0, |found| Fault::UnreadValue { found }));
            }
            (Some(levels), _) => levels,
        };
        let (labels, mut places) = (column.values.as_labels(), Vec::new());
        for (at, label) in labels.levels().iter().enumerate() {
            let place =
                levels.iter().position(|level| Case::Ignore.key(level) == Case::Ignore.key(label));
            if place.is_none() && is_settled {
                return Err(refusal(labels.first_row(at), |found| Fault::UnknownLevel { found }));
            }
            places.push(place.unwrap_or(levels.len()) as f64);
            levels.extend(place.is_none().then(|| label.clone()));
            TooLarge::check("categories in a known column", levels.len(), MOST_LEVELS)?;
        }
        Ok(labels
            .codes()
            .iter()
            .map(|code| code.map_or(BLANK, |code| places[code as usize]))
            .collect())
    }

    /// How many inputs it makes.
    pub fn width(&self) -> usize {
        self.levels.as_ref().map_or(1, Vec::len)
    }

    /// The inputs for one of the values that [`read`](Self::read) gives, or for NaN.
    pub(super) fn inputs(&self, value: f64) -> impl Iterator<Item = f64> {
        let is_number = self.levels.is_none() || value.is_nan();
        (0..self.width())
            .map(move |level| if is_number { value } else { f64::from(level as f64 == value) })
    }
}
