use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::labels::{Answers, answers_in_words};
use super::targets::{answers, labelled_rows, targets, weights};
use crate::model::{Folds, Targets};
use crate::schema::roles::{are_whole, is_unnamed};
use crate::schema::{ColumnChoice, Field, Hints, Inferred, Role, Schema, Spelling, Together};
use crate::{Column, Error, Frame, Note, Result, TooLarge, Values};

/// What to predict from a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaskOptions {
    /// The target columns' names. Every other column may be a feature.
    pub targets: Vec<String>,
    /// By default, text is classes, and so are a few whole numbers that are not counts. Several targets
    /// are labels if each is yes or no, and otherwise numbers.
    pub kind: Option<TaskKind>,
    /// Columns to use even if they look like IDs.
    pub keep: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns whose numbers are categories.
    pub categorical: Vec<String>,
    /// Whether neighbouring rows are alike. By default they are if they follow their dates, or if most
    /// features hardly change from one row to the next.
    pub is_ordered: Option<bool>,
    /// The column that names subjects, whose rows are held out together.
    pub group: ColumnChoice,
    /// The column that holds each row's weight. It is no input.
    pub weight: Option<String>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// What kind of thing a target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskKind {
    /// One of several classes or, with several targets, yes or no for each.
    Classification,
    /// Numbers.
    Regression,
}

/// A table with its targets and the roles of its other columns.
#[derive(Clone, Debug)]
pub struct Task {
    table: Inferred,
    /// The rows that have every target.
    rows: Vec<usize>,
    inputs: Vec<usize>,
    targets: Targets,
    target_names: Vec<String>,
    /// Empty unless the targets are labels.
    answers: Vec<Answers>,
    weights: Option<Vec<f64>>,
    is_ordered: bool,
    notes: Vec<Note>,
}

impl Task {
    /// Works out what each column is.
    ///
    /// ```
    /// use fcm_data::pipeline::{Task, TaskOptions};
    /// use fcm_data::{Frame, Values};
    ///
    /// let length = Values::Numbers(vec![3.5, 41.0, 2.5, 38.0]);
    /// let kind = Values::Labels(["fry", "adult", "fry", "adult"].into_iter().collect());
    /// let frame = Frame::new([("Length", length), ("Kind", kind)])?;
    /// let task = Task::new(&frame, &TaskOptions { targets: vec!["Kind".into()], ..Default::default() })?;
    /// assert_eq!((task.rows().len(), task.columns()), (4, 1));
    /// # Ok::<(), fcm_data::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoColumn`], [`Error::At`] for a cell that is faulty or unclear, or if no row, no input or
    /// only one class is left.
    pub fn new(frame: &Frame, options: &TaskOptions) -> Result<Self> {
        let is_in_words = |name: &String| frame.column(name).is_ok_and(answers_in_words);
        let has_words = options.targets.len() > 1 && options.targets.iter().any(is_in_words);
        let hints = Hints {
            spelling: options.spelling.clone(),
            targets: options.targets.clone(),
            task: options.kind.or(has_words.then_some(TaskKind::Classification)),
            keep: [&options.keep[..], &options.categorical, options.weight.as_slice()].concat(),
            group: options.group.clone(),
            is_beginning: false,
            is_series: false,
        };
        let table =
            Schema::infer(&*frame.declaring(&options.ignore, &options.categorical)?, &hints)?;
        let (frame, mut inputs, mut notes) =
            (&table.frame, table.inputs().collect::<Vec<_>>(), table.notes.clone());
        // A column of slips alone seems empty.
        let empty = (0..frame.columns().len())
            .filter(|&index| table.schema.fields[index].role == Role::Empty);
        for index in table.targets.iter().chain(&inputs).copied().chain(empty) {
            notes.extend_from_slice(table.check(index)?);
        }
        let columns: Vec<_> = table.targets.iter().map(|&index| &frame.columns()[index]).collect();
        let rows = labelled_rows(frame, &columns, &mut notes)?;
        let answers = answers(frame, &columns, hints.task)?;
        let kind = if answers.is_empty() { table.task } else { Some(TaskKind::Classification) };
        let is_guessed = hints.task.is_none() && !answers.is_empty();
        notes.extend(is_guessed.then_some(Note::TargetsTakenAsLabels));
        let targets = targets(frame, &columns, &rows, kind.unwrap_or(TaskKind::Regression))?;
        let target_names = columns.iter().map(|column| column.name.clone()).collect();
        let weighing = options.weight.as_ref().map(|name| frame.find(name)).transpose()?;
        inputs.retain(|&index| Some(index) != weighing);
        let weights =
            weighing.map(|index| weights(frame, &frame.columns()[index], &rows)).transpose()?;
        let mut task = Self {
            table,
            rows,
            inputs,
            targets,
            target_names,
            answers,
            weights,
            is_ordered: false,
            notes,
        };
        task.note_columns()?;
        task.choose_split(options.is_ordered, &options.group)?;
        Ok(task)
    }

    fn note_columns(&mut self) -> Result<()> {
        let is_left_out = |(_, field): &(&Column, &Field)| {
            !field.role.is_informative() && (field.role != Role::Empty || !is_unnamed(&field.name))
        };
        let left_out =
            self.table.frame.columns().iter().zip(&self.table.schema.fields).filter(is_left_out);
        let left_out: Vec<_> = left_out
            .map(|(column, field)| Note::LeftOut { column: column.title(), role: field.role })
            .collect();
        if self.inputs.is_empty() {
            let reasons: String = left_out.iter().map(|note| format!("; {note}")).collect();
            return Err(Error::Unsupported(format!("no column is left to learn from{reasons}")));
        }
        let treatment = |(column, _): (&Column, &Field)| {
            let count = self.rows.iter().filter(|&&row| column.values.is_missing(row)).count();
            match column.values {
                Values::Numbers(_) => {
                    (count > 0).then(|| Note::Blanks { column: column.title(), count })
                }
                Values::Dates(_) => Some(Note::DateParts { column: column.title() }),
                _ => Some(Note::Categories { column: column.title() }),
            }
        };
        let treatments: Vec<_> = self.inputs().filter_map(treatment).collect();
        self.notes.extend(left_out.into_iter().chain(treatments));
        Ok(())
    }

    /// Subjects that are merely alike, such as shops, give way to time.
    fn choose_split(&mut self, is_ordered: Option<bool>, group: &ColumnChoice) -> Result<()> {
        let is_named = matches!(group, ColumnChoice::Named(_));
        let gives_way = match &self.table.together {
            Together::Subjects { .. } if is_named => false,
            Together::Subjects { column, .. } => {
                is_ordered.is_some() || (self.inputs.contains(column) && self.follows_dates())
            }
            Together::Unclear(error) if is_ordered.is_none() => return Err(error.clone()),
            Together::Unclear(_) => true,
            Together::None | Together::Copies(_) => false,
        };
        if gives_way {
            self.table.together = Together::None;
        }
        self.is_ordered = !self.is_grouped()
            && is_ordered.unwrap_or_else(|| self.follows_dates() || self.changes_slowly());
        self.notes.extend((self.is_ordered && is_ordered.is_none()).then_some(Note::Blocked));
        let count = self.groups().and_then(|groups| groups.iter().max()).map_or(0, |last| last + 1);
        self.notes.extend(match &self.table.together {
            Together::Subjects { column, .. } => {
                Some(Note::Subjects { column: self.frame().columns()[*column].title(), count })
            }
            Together::Copies(_) if count < self.rows.len() => {
                Some(Note::RepeatedRows { count: self.rows.len() - count })
            }
            _ => None,
        });
        Ok(())
    }

    /// The table's records, with every cell read.
    pub fn frame(&self) -> &Frame {
        &self.table.frame
    }

    /// What each of the table's columns is.
    pub fn schema(&self) -> &Schema {
        &self.table.schema
    }

    /// The table's rows that have every target.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The targets of those rows.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The target columns' names.
    pub fn target_names(&self) -> &[String] {
        &self.target_names
    }

    /// How each target says no and yes, if they are labels. The [`targets`](Self::targets) are then 0 and 1.
    pub fn answers(&self) -> Option<&[Answers]> {
        (!self.answers.is_empty()).then_some(&self.answers)
    }

    /// The weights of those rows, if a column holds them.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The table that the task was made of, with each row as often as its weight says, for a model that takes no
    /// weights. `None` unless all of them are whole numbers.
    ///
    /// # Errors
    /// [`Error::TooLarge`] beyond [`MAX_VALUES`](super::MAX_VALUES).
    pub fn repeating_rows(&self, source: &Frame) -> Result<Option<Frame>> {
        let Some(weights) = self.weights().filter(|weights| are_whole(weights)) else {
            return Ok(None);
        };
        let values = weights.iter().sum::<f64>() * source.columns().len() as f64;
        TooLarge::check("values in the repeated rows", values as usize, super::MAX_VALUES)?;
        let in_source: Vec<_> = self.frame().rows_in(source).collect();
        let copies = |(&row, &weight): (&usize, &f64)| vec![in_source[row]; weight as usize];
        Ok(Some(source.pick(&self.rows.iter().zip(weights).flat_map(copies).collect::<Vec<_>>())))
    }

    /// The number of columns that give features.
    pub fn columns(&self) -> usize {
        self.inputs.len()
    }

    /// Whether neighbouring rows are alike.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// What was left out or assumed, for the user to see.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Whether subjects have several rows each.
    pub fn is_grouped(&self) -> bool {
        matches!(self.table.together, Together::Subjects { .. })
    }

    /// Blocked folds if the rows are ordered, and otherwise stratified ones, which a seed shuffles. A subject's
    /// rows, and a row's copies, are in the fold of the first.
    pub fn folds(&self, count: usize, seed: Option<u64>) -> Folds {
        Folds::of_groups(&self.targets, self.groups(), |targets| match self.is_ordered {
            true => Folds::blocked(targets, count),
            false => Folds::stratified(targets, count, seed),
        })
    }

    /// For each of the rows, the number of those with which it must be held out.
    pub(super) fn groups(&self) -> Option<&[usize]> {
        match &self.table.together {
            Together::Subjects { groups, .. } | Together::Copies(groups) => Some(groups),
            Together::None | Together::Unclear(_) => None,
        }
    }

    /// The table's rows that lack a target.
    pub(super) fn unlabelled_rows(&self) -> Vec<usize> {
        (0..self.frame().rows()).filter(|row| self.rows.binary_search(row).is_err()).collect()
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = (&Column, &Field)> {
        self.inputs
            .iter()
            .map(|&index| (&self.frame().columns()[index], &self.schema().fields[index]))
    }

    /// Whether some dates fall from row to row, and none rise. Those that are no input count too.
    pub(super) fn is_newest_first(&self) -> bool {
        let dates = self.frame().columns().iter().filter_map(|column| column.values.dates());
        dates.filter_map(direction).max() == Some(Direction::Falling)
    }

    fn follows_dates(&self) -> bool {
        let mut dates = self.inputs().filter_map(|(column, _)| column.values.dates());
        dates.any(|dates| direction(dates).is_some())
    }

    fn changes_slowly(&self) -> bool {
        let labels = if let Targets::Classes { labels, .. } = &self.targets {
            Some(&labels[..])
        } else {
            None
        };
        let measured = self.inputs().filter(|(_, field)| field.role != Role::Counter);
        let numbers = measured.filter_map(|(column, _)| column.values.numbers());
        let smooth: Vec<_> =
            numbers.filter_map(|numbers| is_smooth(numbers, &self.rows, labels)).collect();
        let count = smooth.iter().filter(|&&is_smooth| is_smooth).count();
        count > 1 && 2 * count > smooth.len()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Falling,
    Rising,
}

/// `None` if the known values are constant, or are not sorted.
fn direction<T: PartialOrd>(values: &[Option<T>]) -> Option<Direction> {
    let known = || values.iter().flatten();
    match (known().is_sorted(), known().rev().is_sorted()) {
        (true, false) => Some(Direction::Rising),
        (false, true) => Some(Direction::Falling),
        _ => None,
    }
}

/// Whether neighbours differ by far less than other rows of their class. `None` if it is constant.
fn is_smooth(numbers: &[f64], rows: &[usize], labels: Option<&[usize]>) -> Option<bool> {
    let mut by_class: HashMap<usize, Vec<f64>> = HashMap::new();
    for (at, &row) in
        rows.iter().enumerate().take(20_000).filter(|(_, row)| !numbers[**row].is_nan())
    {
        by_class.entry(labels.map_or(0, |labels| labels[at])).or_default().push(numbers[row]);
    }
    let (mut near, mut any) = (0.0, 0.0);
    for values in by_class.values() {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        near += values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>();
        any += 2.0 * values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
    }
    (any > 0.0).then_some(near < 0.1 * any)
}
