use std::collections::HashMap;

use super::find;
use super::roles::{IS_ID, Role, role, subjects};
use super::targets::{labelled_rows, targets};
use crate::model::{Folds, Targets};
use crate::{Column, Error, Frame, Result};

/// What to predict from a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaskOptions {
    /// The target columns' names. Every other column may be a feature.
    pub targets: Vec<String>,
    /// By default, text and a few whole numbers are classes.
    pub kind: Option<TaskKind>,
    /// Columns to use even if they look like IDs.
    pub keep: Vec<String>,
    /// Whether neighbouring rows are alike. By default they are if they follow their dates, or if most
    /// features hardly change from one row to the next.
    pub is_ordered: Option<bool>,
}

/// What kind of thing a target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    /// One of several classes.
    Classification,
    /// Numbers.
    Regression,
}

/// A table with its targets and the roles of its other columns.
#[derive(Clone, Debug)]
pub struct Task<'a> {
    frame: &'a Frame,
    /// The rows that have every target.
    rows: Vec<usize>,
    roles: Vec<(usize, Role)>,
    targets: Targets,
    target_names: Vec<String>,
    is_ordered: bool,
    /// For each of the rows, its subject's number, if an ID repeats.
    groups: Option<Vec<usize>>,
    notes: Vec<String>,
}

impl<'a> Task<'a> {
    /// Works out what each column is.
    pub fn new(frame: &'a Frame, options: &TaskOptions) -> Result<Self> {
        let found = |names: &[String]| {
            names.iter().map(|name| find(frame, name)).collect::<Result<Vec<_>>>()
        };
        let (wanted, kept, mut notes) =
            (found(&options.targets)?, found(&options.keep)?, Vec::new());
        let columns: Vec<_> = wanted.iter().map(|&at| &frame.columns()[at]).collect();
        let rows = labelled_rows(frame, &columns, &mut notes)?;
        let targets = targets(frame, &columns, &rows, options.kind, &mut notes)?;

        let (mut roles, mut skipped) = (Vec::new(), Vec::new());
        for (at, column) in
            frame.columns().iter().enumerate().filter(|(at, _)| !wanted.contains(at))
        {
            match role(frame, column, kept.contains(&at))? {
                Ok(role) => roles.push((at, role)),
                Err(why) => skipped.push((at, why)),
            }
        }
        // A lone counter, such as a dose or a year, is what the user means to learn from.
        let is_counter = |own: &(usize, _)| {
            frame.columns()[own.0].values.numbers().is_some()
                && own.1 == IS_ID
                && subjects(&frame.columns()[own.0]).is_none()
        };
        if let Some(last) = skipped.iter().rposition(is_counter).filter(|_| roles.is_empty()) {
            roles.push((skipped.remove(last).0, Role::Number));
        }
        let name = |at: usize| match &frame.columns()[at] {
            own if own.name.is_empty() => (own.position + 1).to_string(),
            own => format!("{:?}", own.name),
        };
        let left_out: Vec<_> = skipped
            .iter()
            .map(|&(at, why)| format!("column {} {why}, so it was left out", name(at)))
            .collect();
        if roles.is_empty() {
            return Err(Error::Unsupported(
                ["no column is left to learn from".into()]
                    .into_iter()
                    .chain(left_out)
                    .collect::<Vec<String>>()
                    .join("; "),
            ));
        }
        notes.extend(left_out);
        notes.extend(roles.iter().filter_map(|&(at, role)| {
            let missing =
                rows.iter().filter(|&&row| frame.columns()[at].values.is_missing(row)).count();
            match role {
                Role::Number if missing > 0 => Some(format!(
                    "column {} is missing in {missing} of the rows, which get its median and a flag",
                    name(at)
                )),
                Role::Number => None,
                Role::Category => Some(format!("column {} holds categories", name(at))),
                Role::Date { .. } => Some(format!(
                    "column {} holds dates, which give the weekend and, where they vary enough, time of day and season",
                    name(at)
                )),
            }
        }));
        let target_names = columns.iter().map(|own| own.name.clone()).collect();
        let groups = skipped.iter().find_map(|own| groups(&frame.columns()[own.0], &rows));
        let mut own =
            Self { frame, rows, roles, targets, target_names, is_ordered: false, groups, notes };
        own.groups.take_if(|_| options.is_ordered.is_some());
        own.is_ordered =
            options.is_ordered.unwrap_or_else(|| own.groups.is_none() && own.seems_ordered());
        let note =
            "the rows are in order of time or change slowly, so validation uses blocks of rows";
        own.notes.extend((own.is_ordered && options.is_ordered.is_none()).then(|| note.into()));
        Ok(own)
    }

    /// The table.
    pub fn frame(&self) -> &'a Frame {
        self.frame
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

    /// The number of columns that give features.
    pub fn columns(&self) -> usize {
        self.roles.len()
    }

    /// Whether neighbouring rows are alike.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// What was left out or assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether subjects have several rows each, as a repeating ID shows.
    pub fn is_grouped(&self) -> bool {
        self.groups.is_some()
    }

    /// Folds of whole subjects if the rows are grouped, blocked ones if they are ordered, and otherwise
    /// stratified ones, which a seed shuffles.
    pub fn folds(&self, count: usize, seed: Option<u64>) -> Folds {
        match &self.groups {
            Some(groups) => Folds::new(groups.iter().map(|own| own % count.max(2)).collect()),
            None if self.is_ordered => Folds::blocked(&self.targets, count),
            None => Folds::stratified(&self.targets, count, seed),
        }
    }

    pub(super) fn roles(&self) -> impl Iterator<Item = (&'a Column, Role)> {
        self.roles.iter().map(|&(at, role)| (&self.frame.columns()[at], role))
    }

    fn seems_ordered(&self) -> bool {
        let labels = if let Targets::Classes { labels, .. } = &self.targets {
            Some(&labels[..])
        } else {
            None
        };
        let numbers = self
            .roles()
            .filter(|own| own.1 == Role::Number)
            .filter_map(|own| own.0.values.numbers());
        let smooth: Vec<_> = numbers.filter_map(|own| is_smooth(own, &self.rows, labels)).collect();
        let count = smooth.iter().filter(|&&own| own).count();
        self.roles.iter().any(|own| own.1 == Role::Date { is_sorted: true })
            || (count > 1 && 2 * count > smooth.len())
    }
}

/// Each row's subject, if at least a tenth of the rows repeat one. A row without an ID is its own.
fn groups(column: &Column, rows: &[usize]) -> Option<Vec<usize>> {
    let (codes, mut numbers) = (subjects(column)?, HashMap::new());
    let number = |&row: &usize| {
        let next = numbers.len();
        *numbers.entry(codes[row].ok_or(row)).or_insert(next)
    };
    let groups = rows.iter().map(number).collect();
    (10 * numbers.len() <= 9 * rows.len()).then_some(groups)
}

/// Whether neighbours differ by far less than other rows of their class. `None` if it is constant.
fn is_smooth(numbers: &[f64], rows: &[usize], labels: Option<&[usize]>) -> Option<bool> {
    let mut by_class: HashMap<usize, Vec<f64>> = HashMap::new();
    for (at, &row) in rows.iter().enumerate().take(20_000).filter(|own| !numbers[*own.1].is_nan()) {
        by_class.entry(labels.map_or(0, |own| own[at])).or_default().push(numbers[row]);
    }
    let (mut near, mut any) = (0.0, 0.0);
    for values in by_class.values() {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        near += values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>();
        any += 2.0 * values.iter().map(|own| (own - mean).powi(2)).sum::<f64>();
    }
    (any > 0.0).then_some(near < 0.1 * any)
}
