//! Turns a row's cells into a model's inputs. An input comes into being when its level or its column is first seen.

use fcm_data::numeric::update_moments;
use fcm_data::schema::{Case, loose_key};
use serde::{Deserialize, Serialize};

use super::layout::{ColumnKind, Layout, Past};
use crate::inference::{Indicator, Variable};
use crate::vector::pool_moments;

/// So many levels of a column get an input at first sight. Later ones must come twice, which IDs never do.
const FREE_LEVELS: usize = 8;
/// The most levels of a column that get an input.
pub const MAX_LEVELS: usize = 100;
/// No level is added to a model that has so many inputs.
const MOST_INPUTS: usize = 400;
/// The labels without an input that are remembered, to know them when they come again.
const MOST_WAITING: usize = 300;
/// A level with fewer rows may be a person's name.
const LEAST_PUBLIC_ROWS: u64 = 3;
/// The index that stands for a level without an input.
const OTHER: f64 = -1.0;

/// One cell of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// NaN is missing.
    Number(f64),
    /// A category's level, which may be new.
    Label(&'a str),
    /// In a category, this is a level too.
    Missing,
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Missing } else { Self::Number(number) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Encoder {
    columns: Vec<Column>,
    /// One for each input of the model.
    slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Column {
    Unseen,
    Numbers(Filler),
    Category(Levels),
}

/// One of the layout's inputs or, of a category, whether that is one level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Slot {
    input: usize,
    level: Option<usize>,
}

/// Stands in for a missing number: the last one, fading to the mean as fast as the column usually changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Filler {
    count: f64,
    mean: f64,
    squares: f64,
    /// Of the steps from one value to the next.
    step_squares: f64,
    last: Option<f64>,
    /// What is left of the last value's distance from the mean.
    fading: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Levels {
    levels: Vec<Level>,
    /// The keys of labels that have come once, the oldest first.
    waiting: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Level {
    /// As it was first spelt, and its key. `None` once it has been withheld.
    names: Option<[String; 2]>,
    rows: u64,
}

impl Encoder {
    /// A category begins with the input of its first level, whichever that will be.
    pub(super) fn new(layout: &Layout) -> Self {
        let column = |at: usize| match layout.kinds.get(at).copied().unwrap_or_default() {
            ColumnKind::Numbers => Column::Numbers(Filler::default()),
            ColumnKind::Category => Column::Category(Levels::default()),
            ColumnKind::Unseen => Column::Unseen,
        };
        let columns: Vec<_> = (0..layout.columns.len()).map(column).collect();
        let slot = |input: usize| match columns.get(layout.inputs[input].column) {
            Some(Column::Unseen) => None,
            Some(Column::Category(_)) => Some(Slot { input, level: Some(0) }),
            _ => Some(Slot { input, level: None }),
        };
        Self { slots: (0..layout.inputs.len()).filter_map(slot).collect(), columns }
    }

    /// For a stream that was saved without one, and whose inputs have these means.
    pub(super) fn with_means(layout: &Layout, means: impl Iterator<Item = f64>) -> Self {
        let mut encoder = Self::new(layout);
        for (input, mean) in layout.inputs.iter().zip(means) {
            if let Some(Column::Numbers(filler)) = encoder.columns.get_mut(input.column) {
                *filler = Filler { count: 1.0, mean, ..Filler::default() };
            }
        }
        encoder
    }

    pub(super) fn add_column(&mut self) {
        self.columns.push(Column::Unseen);
    }

    pub(super) fn width(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn fits(&self, layout: &Layout) -> bool {
        self.columns.len() == layout.columns.len()
            && self.slots.iter().all(|slot| slot.input < layout.inputs.len())
    }

    pub(super) fn can_grow(&self) -> bool {
        self.columns.iter().any(|column| !matches!(column, Column::Numbers(_)))
    }

    /// The inputs that are 0 or 1 for a level.
    pub(super) fn indicators(&self) -> Vec<usize> {
        (0..self.slots.len()).filter(|&at| self.slots[at].level.is_some()).collect()
    }

    pub(super) fn kind(&self, column: usize) -> ColumnKind {
        match self.columns.get(column) {
            Some(Column::Unseen) => ColumnKind::Unseen,
            Some(Column::Category(_)) => ColumnKind::Category,
            _ => ColumnKind::Numbers,
        }
    }

    /// Takes in what is new in one column's cell. For each input that this adds, it gives the value that
    /// earlier rows count as, or `None` for a level.
    pub(super) fn admit(
        &mut self,
        layout: &Layout,
        at: usize,
        value: Value<'_>,
        case: Case,
    ) -> Vec<Option<f64>> {
        let (column, has_room) = (&mut self.columns[at], self.slots.len() < MOST_INPUTS);
        let inputs = || (0..layout.inputs.len()).filter(|&input| layout.inputs[input].column == at);
        let is_unseen = *column == Column::Unseen;
        if is_unseen && matches!(value, Value::Label(_)) {
            *column = Column::Category(Levels::default());
        }
        let (level, earlier) = match (&mut *column, value) {
            (Column::Unseen, Value::Number(number))
                if self.slots.len() + inputs().count() <= crate::MAX_INPUTS =>
            {
                *column = Column::Numbers(Filler::default());
                (None, Some(number))
            }
            (Column::Category(levels), _) => match levels.admit(value.label(), case, has_room) {
                Some(level)
                    if !self.slots.iter().any(|slot| {
                        slot.level == Some(level) && layout.inputs[slot.input].column == at
                    }) =>
                {
                    (Some(level), None)
                }
                _ => return Vec::new(),
            },
            _ => return Vec::new(),
        };
        self.slots.extend(inputs().map(|input| Slot { input, level }));
        inputs().map(|_| earlier).collect()
    }

    /// A cell as a number or a level's index. `None` if its column has numbers, and has not shown one.
    /// Where rows follow each other, a missing number leans on the last.
    pub(super) fn number(
        &self,
        at: usize,
        value: Value<'_>,
        case: Case,
        follows: bool,
    ) -> Option<f64> {
        match (&self.columns[at], value) {
            (Column::Category(levels), _) => {
                Some(levels.find(value.label(), case).map_or(OTHER, |level| level as f64))
            }
            (Column::Unseen, _) => Some(OTHER),
            (_, Value::Number(number)) => Some(number),
            (Column::Numbers(filler), _) => filler.value(follows),
        }
    }

    /// Counts a row whose values are to be trusted.
    pub(super) fn record(&mut self, at: usize, value: Value<'_>, number: f64) {
        match (&mut self.columns[at], value) {
            (Column::Numbers(filler), Value::Number(_)) => filler.add(number),
            (Column::Numbers(filler), _) => filler.fading *= filler.persistence(),
            (Column::Category(Levels { levels, .. }), _) if number >= 0.0 => {
                levels[number as usize].rows = levels[number as usize].rows.saturating_add(1);
            }
            _ => {}
        }
    }

    /// Returns `false` if too few rows have passed.
    pub(super) fn fill(
        &self,
        layout: &Layout,
        past: &Past,
        numbers: &[f64],
        inputs: &mut Vec<f64>,
    ) -> bool {
        let value = |slot: &Slot| {
            let number = past.value(layout.inputs[slot.input], numbers)?;
            Some(slot.level.map_or(number, |level| f64::from(number == level as f64)))
        };
        inputs.clear();
        inputs.extend(self.slots.iter().map_while(value));
        inputs.len() == self.slots.len()
    }

    /// The column of one of the model's inputs, among the layout's columns and targets.
    pub(super) fn column_of(&self, layout: &Layout, input: usize) -> usize {
        layout.inputs[self.slots[input].input].column
    }

    /// Gives a rule base's inputs their names, and tells them how to read a table.
    pub(super) fn describe(&self, layout: &Layout, variables: &mut [Variable]) {
        let names = layout.input_names();
        for (variable, slot) in variables.iter_mut().zip(&self.slots) {
            let name = &names[slot.input];
            variable.name.clone_from(name);
            match (self.columns.get(layout.inputs[slot.input].column), slot.level) {
                (Some(Column::Category(Levels { levels, .. })), Some(index)) => {
                    let known = levels.get(index).and_then(|level| level.names.as_ref());
                    let level = known.map_or_else(
                        || format!("(rare level {})", index + 1),
                        |names| names[0].clone(),
                    );
                    variable.name = format!("{name}={level}");
                    variable.indicator = Some(Indicator { column: name.clone(), level });
                    (variable.range, variable.is_clamped) = (None, false);
                    if variable
                        .terms
                        .iter()
                        .all(|term| matches!(term.1, crate::inference::FuzzySet::Sigmoid(_)))
                    {
                        variable.name_terms_by_place();
                    }
                }
                (Some(Column::Numbers(filler)), _) => variable.blank_value = filler.value(false),
                _ => {}
            }
        }
    }

    pub(super) fn withholds_levels(&self) -> bool {
        self.columns.iter().any(|column| {
            matches!(column, Column::Category(all) if all.levels.iter().any(|level| level.names.is_none()))
        })
    }

    /// Counts the rows of another that has the same inputs, and these indices for the columns.
    pub(super) fn pool(&mut self, other: &Self, columns: &[usize]) {
        for pair in self.columns.iter_mut().zip(columns.iter().map(|&at| &other.columns[at])) {
            match pair {
                (Column::Numbers(sum), Column::Numbers(part)) => {
                    let moments = [part.count, part.mean, part.squares];
                    pool_moments(moments, &mut sum.count, &mut sum.mean, &mut sum.squares);
                    sum.step_squares += part.step_squares;
                }
                (Column::Category(sum), Column::Category(part)) => {
                    for sum in &mut sum.levels {
                        let same = part.levels.iter().find(|level| level.names == sum.names);
                        sum.rows = sum.rows.saturating_add(same.map_or(0, |level| level.rows));
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn forget_rows(&mut self) {
        for column in &mut self.columns {
            match column {
                Column::Unseen => {}
                Column::Numbers(filler) => (filler.last, filler.fading) = (None, 0.0),
                Column::Category(Levels { levels, waiting }) => {
                    waiting.clear();
                    levels
                        .iter_mut()
                        .filter(|level| level.rows < LEAST_PUBLIC_ROWS)
                        .for_each(|level| level.names = None);
                }
            }
        }
    }
}

impl<'a> Value<'a> {
    fn label(self) -> &'a str {
        if let Self::Label(label) = self { label } else { "" }
    }
}

impl Filler {
    fn add(&mut self, number: f64) {
        update_moments(number, &mut self.count, &mut self.mean, &mut self.squares);
        self.step_squares += self.last.map_or(0.0, |last| (number - last).powi(2));
        (self.last, self.fading) = (Some(number), 1.0);
    }

    /// The correlation of one value with the next.
    fn persistence(&self) -> f64 {
        if self.squares > 0.0 {
            (1.0 - 0.5 * self.step_squares / self.squares).max(0.0)
        } else {
            0.0
        }
    }

    fn value(&self, follows: bool) -> Option<f64> {
        let lead = self.last.filter(|_| follows).map_or(0.0, |last| last - self.mean);
        (self.count > 0.0).then(|| self.mean + self.fading * self.persistence() * lead)
    }
}

impl Levels {
    fn find(&self, label: &str, case: Case) -> Option<usize> {
        let position = |which: usize, wanted: &str| {
            self.levels
                .iter()
                .position(|level| level.names.as_ref().is_some_and(|names| names[which] == wanted))
        };
        position(0, label).or_else(|| position(1, &key(label, case)))
    }

    /// The index of a level that is new, and gets an input.
    fn admit(&mut self, label: &str, case: Case, has_room: bool) -> Option<usize> {
        if !(has_room || self.levels.is_empty())
            || self.levels.len() >= MAX_LEVELS
            || self.find(label, case).is_some()
        {
            return None;
        }
        let key = key(label, case);
        let seen =
            self.waiting.iter().position(|other| *other == key).map(|at| self.waiting.remove(at));
        if seen.is_none() && self.levels.len() >= FREE_LEVELS {
            self.waiting.drain(..(self.waiting.len() + 1).saturating_sub(MOST_WAITING));
            self.waiting.push(key);
            return None;
        }
        self.levels
            .push(Level { names: Some([label.into(), key]), rows: u64::from(seen.is_some()) });
        Some(self.levels.len() - 1)
    }
}

fn key(label: &str, case: Case) -> String {
    if case == Case::Ignore { loose_key(label) } else { case.key(label) }
}
