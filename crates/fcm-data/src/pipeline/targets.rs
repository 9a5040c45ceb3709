//! Reads the target columns as classes, labels or numbers, and the rows' weights.

use super::labels::indicators;
use super::{Answers, TaskKind};
use crate::model::Targets;
use crate::schema::fold_label;
use crate::{Column, Error, Fault, Frame, Note, NumberError, Result, Samples};

const MOST_CLASSES: usize = 500;

pub(super) fn labelled_rows(
    frame: &Frame,
    targets: &[&Column],
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    let has_all = |&row: &usize| targets.iter().all(|target| !target.values.is_missing(row));
    let (rows, others): (Vec<_>, Vec<_>) = (0..frame.rows()).partition(has_all);
    if rows.is_empty() || targets.is_empty() {
        return Err(Error::Empty("row with a target"));
    }
    notes.extend(
        others
            .first()
            .map(|&first| Note::NoTarget { count: others.len(), line: frame.lines()[first] }),
    );
    Ok(rows)
}

pub(super) fn values(frame: &Frame, columns: &[&Column], rows: &[usize]) -> Result<Samples> {
    let numbers = columns.iter().map(|column| {
        let fault =
            || Fault::Number { found: column.excerpt(rows[0]), problem: NumberError::NotANumber };
        column.values.numbers().ok_or_else(|| frame.error_at(column, rows[0], fault()))
    });
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    Ok(Samples::from_fn(rows.len(), numbers.len(), |row, at| numbers[at][rows[row]]))
}

pub(super) fn weights(frame: &Frame, column: &Column, rows: &[usize]) -> Result<Vec<f64>> {
    let weight = |&row: &usize| {
        let weight =
            column.values.numbers().map(|numbers| numbers[row]).filter(|&weight| weight >= 0.0);
        weight.ok_or_else(|| {
            frame.error_at(column, row, Fault::NoWeight { found: column.excerpt(row) })
        })
    };
    rows.iter().map(weight).collect()
}

pub(super) fn targets(
    frame: &Frame,
    columns: &[&Column],
    rows: &[usize],
    kind: TaskKind,
) -> Result<Targets> {
    match (kind, columns) {
        (TaskKind::Regression, _) => Ok(Targets::Values(values(frame, columns, rows)?)),
        (TaskKind::Classification, [column]) => classes(column, rows),
        (TaskKind::Classification, _) => Ok(Targets::Values(indicators(frame, columns, rows)?)),
    }
}

/// Each target's answers if they are labels, and otherwise none. Several classifications must be labels.
pub(super) fn answers(
    frame: &Frame,
    columns: &[&Column],
    kind: Option<TaskKind>,
) -> Result<Vec<Answers>> {
    let answers = || columns.iter().map(|column| Answers::of(frame, column)).collect::<Result<_>>();
    // Amounts are told at a glance, without spelling each of them.
    let may_answer = |column: &&Column| {
        let is_answer = |number: &f64| number.is_nan() || [-1.0, 0.0, 1.0].contains(number);
        column.values.numbers().is_none_or(|numbers| numbers.iter().all(is_answer))
    };
    match kind {
        _ if columns.len() < 2 => Ok(Vec::new()),
        Some(TaskKind::Classification) => answers(),
        None if columns.iter().all(may_answer) => match answers() {
            // A third value, as in -1, 0 and 1.
            Err(Error::At { .. }) => Ok(Vec::new()),
            answers => answers,
        },
        _ => Ok(Vec::new()),
    }
}

/// Numbered classes come first, in their order, and then the others by name.
pub(crate) fn classes(column: &Column, rows: &[usize]) -> Result<Targets> {
    let labels = column.values.as_labels();
    let levels = labels.levels();
    if levels.len() > MOST_CLASSES || (levels.len() > 20 && 2 * levels.len() > rows.len()) {
        let (name, count) = (&column.name, levels.len());
        return Err(Error::Unsupported(format!(
            "the target {name:?} has {count} different values, which is too many for classes"
        )));
    } else if let [only] = levels {
        return Err(Error::OneClass(only.clone()));
    }
    let keys: Vec<_> = levels.iter().map(|level| fold_label(level)).collect();
    let number = |level: usize| keys[level].parse::<f64>().unwrap_or(f64::INFINITY);
    let mut order: Vec<_> = (0..levels.len()).collect();
    order.sort_by(|&a, &b| {
        number(a).total_cmp(&number(b)).then((&keys[a], &levels[a]).cmp(&(&keys[b], &levels[b])))
    });
    let mut classes = vec![0; levels.len()];
    order.iter().enumerate().for_each(|(class, &level)| classes[level] = class);
    Ok(Targets::Classes {
        labels: rows
            .iter()
            .filter_map(|&row| Some(classes[labels.codes()[row]? as usize]))
            .collect(),
        names: order.iter().map(|&level| levels[level].clone()).collect(),
    })
}
