//! Reads the target columns as classes or numbers.

use std::collections::HashMap;

use super::TaskKind;
use super::reading::{as_labels, cell_error, key};
use crate::model::Targets;
use crate::{Column, Error, Frame, Result, Samples, Values};

const MOST_CLASSES: usize = 500;
/// Whole numbers with at most this many values, each in five rows on average, are classes.
const MOST_NUMBERED_CLASSES: usize = 30;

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

pub(super) fn targets(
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

/// Whether these rows of a target are text, or a few whole numbers.
pub fn holds_classes(values: &Values, rows: &[usize]) -> bool {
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
