use std::collections::HashMap;

use super::find;
use super::reading::{as_labels, cell_error, key};
use super::roles::{Role, role};
use crate::model::{Folds, Targets};
use crate::{Column, Error, Frame, Result, Samples, Values};

const MOST_CLASSES: usize = 500;
/// Whole numbers with at most this many values, each in five rows on average, are classes.
const MOST_NUMBERED_CLASSES: usize = 30;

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
            frame.columns()[own.0].values.numbers().is_some() && own.1 == "looks like an ID"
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
                    "column {} lacks {missing} values, which get its median and a flag",
                    name(at)
                )),
                Role::Number => None,
                Role::Category => Some(format!("column {} holds categories", name(at))),
                Role::Date { .. } => Some(format!(
                    "column {} holds dates, which give the weekend, time of day and season",
                    name(at)
                )),
            }
        }));
        let target_names = columns.iter().map(|own| own.name.clone()).collect();
        let mut own = Self { frame, rows, roles, targets, target_names, is_ordered: false, notes };
        own.is_ordered = options.is_ordered.unwrap_or_else(|| own.seems_ordered());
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

    /// Blocked folds if the rows are ordered, and otherwise stratified ones, which a seed shuffles.
    pub fn folds(&self, count: usize, seed: Option<u64>) -> Folds {
        match self.is_ordered {
            true => Folds::blocked(&self.targets, count),
            false => Folds::stratified(&self.targets, count, seed),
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

pub(super) fn labelled_rows(
    frame: &Frame,
    targets: &[&Column],
    notes: &mut Vec<String>,
) -> Result<Vec<usize>> {
    let has_all = |&row: &usize| targets.iter().all(|own| !own.values.is_missing(row));
    let (rows, others): (Vec<_>, Vec<_>) = (0..frame.rows()).partition(has_all);
    if rows.is_empty() || targets.is_empty() {
        return Err(Error::Empty("row with a target"));
    }
    notes.extend(others.first().map(|&first| {
        format!(
            "rows without a target were left out: {}, from row {} on",
            others.len(),
            frame.lines()[first]
        )
    }));
    Ok(rows)
}

pub(super) fn values(frame: &Frame, columns: &[&Column], rows: &[usize]) -> Result<Samples> {
    let numbers = columns.iter().map(|own| {
        own.values.numbers().ok_or_else(|| {
            cell_error(frame, own, rows[0], "is text, where numbers are to be predicted")
        })
    });
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    Ok(Samples::from_fn(rows.len(), numbers.len(), |row, at| numbers[at][rows[row]]))
}

fn targets(
    frame: &Frame,
    columns: &[&Column],
    rows: &[usize],
    kind: Option<TaskKind>,
    notes: &mut Vec<String>,
) -> Result<Targets> {
    let column = match (columns, kind) {
        ([only], None) if holds_classes(&only.values, rows) => only,
        ([only], Some(TaskKind::Classification)) => only,
        (_, Some(TaskKind::Classification)) => {
            return Err(Error::Unsupported("classes need one target column".into()));
        }
        _ => return Ok(Targets::Values(values(frame, columns, rows)?)),
    };
    let labels = as_labels(&column.values);
    let mut counts = vec![0; labels.levels().len()];
    rows.iter().filter_map(|&row| labels.codes()[row]).for_each(|code| counts[code as usize] += 1);
    // Of the spellings of one class, the most common names it.
    let mut spellings: Vec<_> =
        labels.levels().iter().zip(counts).map(|(own, count)| (key(own), count, own)).collect();
    let number = |text: &str| text.parse::<f64>().unwrap_or(f64::INFINITY);
    spellings.sort_by(|a, b| {
        number(&a.0).total_cmp(&number(&b.0)).then(a.0.cmp(&b.0)).then(b.1.cmp(&a.1))
    });
    let classes: Vec<_> = spellings.chunk_by(|a, b| a.0 == b.0).collect();
    if classes.len() > MOST_CLASSES || (classes.len() > 20 && 2 * classes.len() > rows.len()) {
        let (name, count) = (&column.name, classes.len());
        return Err(Error::Unsupported(format!(
            "the target {name:?} has {count} different values, which is too many for classes"
        )));
    }
    notes.extend(
        classes
            .iter()
            .filter(|own| own.len() > 1)
            .map(|own| format!("the class {:?} was read as {:?}", own[1].2, own[0].2)),
    );
    if kind.is_none() && column.values.numbers().is_some() && classes.len() > 2 {
        notes.push(format!("the target's {} whole numbers were taken as classes", classes.len()));
    }
    let index: HashMap<_, _> = classes
        .iter()
        .enumerate()
        .flat_map(|(at, own)| own.iter().map(move |own| (own.2.as_str(), at)))
        .collect();
    let labels = rows.iter().filter_map(|&row| Some(index[labels.get(row)?])).collect();
    match &classes[..] {
        [only] => Err(Error::OneClass(only[0].2.clone())),
        _ => Ok(Targets::Classes {
            labels,
            names: classes.iter().map(|own| own[0].2.clone()).collect(),
        }),
    }
}

fn holds_classes(values: &Values, rows: &[usize]) -> bool {
    let Some(numbers) = values.numbers() else { return true };
    let mut different = Vec::new();
    for number in rows.iter().map(|&row| numbers[row]) {
        if number.fract() != 0.0 || different.len() > MOST_NUMBERED_CLASSES {
            return false;
        } else if !different.contains(&number) {
            different.push(number);
        }
    }
    different.len() <= MOST_NUMBERED_CLASSES.min(rows.len() / 5).max(2)
}
