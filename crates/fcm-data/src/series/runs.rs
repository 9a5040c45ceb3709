//! Tells which rows belong to one run.

use std::collections::HashMap;

use crate::schema::fold_label;
use crate::schema::roles::{are_whole, first_word};
use crate::statistics::correlation;
use crate::{Column, Fault, Frame, Result, Values, looks_like_date};

const RUN_HEADINGS: [&str; 16] = [
    "run",
    "series",
    "sequence",
    "replicate",
    "experiment",
    "trial",
    "scenario",
    "subject",
    "session",
    "participant",
    "patient",
    "site",
    "plot",
    "batch",
    "group",
    "id",
];
const MOST_JUDGED_VARIABLES: usize = 12;

/// Whether the heading says so, and the values come in groups. Without a time, numbers that come in no
/// pattern are a variable.
pub(super) fn names_runs(column: &Column, has_time: bool) -> bool {
    let heading = fold_label(&column.name).replace(['_', '-', '.'], " ");
    let rest = heading.split_once(' ').map_or("", |(_, rest)| rest);
    if !RUN_HEADINGS.contains(&first_word(&column.name).as_str())
        || !["", "id", "no", "number", "name"].contains(&rest.trim())
    {
        return false;
    }
    let labels = column.values.as_labels();
    let is_patterned = || {
        labels.codes().chunk_by(|a, b| a == b).all(|block| block.len() > 1)
            || takes_turns(labels.codes()).is_some()
    };
    column.values.numbers().is_none_or(|numbers| are_whole(numbers) && (has_time || is_patterned()))
        && 2 * labels.levels().len() <= labels.codes().len()
}

/// The rows that agree in all these columns, in the order in which each group first appears.
pub(super) fn grouped(frame: &Frame, columns: &[usize]) -> Result<Vec<Vec<usize>>> {
    let columns: Vec<_> = columns.iter().map(|&index| &frame.columns()[index]).collect();
    let (mut runs, mut indices) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for row in 0..frame.rows() {
        if let Some(column) = columns.iter().find(|column| column.values.is_missing(row)) {
            return Err(frame.error_at(column, row, Fault::NoRun));
        }
        let key: Vec<_> = columns.iter().map(|column| column.values.text(row)).collect();
        let index = *indices.entry(key).or_insert(runs.len());
        runs.resize_with(runs.len().max(index + 1), Vec::new);
        runs[index].push(row);
    }
    Ok(runs)
}

/// With no time to go by, a name that comes back after other runs begins a new one, as replicate 1 of a
/// second treatment does. Runs that take turns row by row stay whole.
pub(super) fn in_blocks(runs: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let mut blocks: Vec<_> =
        runs.iter().flat_map(|rows| rows.chunk_by(|a, b| a + 1 == *b)).collect();
    blocks.sort();
    if blocks.iter().all(|block| block.len() > 1) {
        blocks.into_iter().map(<[usize]>::to_vec).collect()
    } else {
        runs
    }
}

/// How many runs a column would name, if each of its values fills one block of rows. Numbers must count
/// up by one, and a switch from 0 to 1 is a variable.
pub(super) fn count_in_blocks(column: &Column) -> Option<usize> {
    if let Some(numbers) = column.values.numbers() {
        let counts_up =
            numbers.windows(2).all(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1.0);
        if !counts_up
            || !(numbers[0] == 1.0 || (numbers[0] == 0.0 && numbers[numbers.len() - 1] > 1.0))
        {
            return None;
        }
    }
    let labels = column.values.as_labels();
    let blocks: Vec<_> = labels.codes().chunk_by(|a, b| a == b).collect();
    let is_grouped = blocks.len() == labels.levels().len()
        && blocks.iter().all(|block| block.len() > 2 && block[0].is_some());
    (is_grouped && blocks.len() > 1).then_some(blocks.len())
}

/// How many runs a column of text would name, if its values take turns and are no days or months.
pub(super) fn count_in_turns(column: &Column) -> Option<usize> {
    let Values::Labels(labels) = &column.values else { return None };
    let is_calendar = |name: &String| {
        looks_like_date(&format!("{name} 2000")) || looks_like_date(&format!("{name} 2000-01-01"))
    };
    takes_turns(labels.codes()).filter(|_| !labels.levels().iter().all(is_calendar))
}

fn takes_turns(codes: &[Option<u32>]) -> Option<usize> {
    let count = codes.iter().max().copied()?? as usize + 1;
    let is_in_turn = |(row, code): (usize, &Option<u32>)| *code == Some((row % count) as u32);
    (count > 1 && codes.len() >= 3 * count && codes.iter().enumerate().all(is_in_turn))
        .then_some(count)
}

/// Whether rows depend on the one `count` rows before and hardly on their neighbour, as those of
/// separate runs do, and not those of one series that goes from day to night.
pub(super) fn are_separate(variables: &[&[f64]], count: usize) -> bool {
    let centred = |values: &&[f64]| {
        let mean = |turn: usize| {
            let values = values.iter().skip(turn).step_by(count);
            values.clone().sum::<f64>() / values.count() as f64
        };
        let means: Vec<_> = (0..count).map(mean).collect();
        values.iter().enumerate().map(|(row, value)| value - means[row % count]).collect::<Vec<_>>()
    };
    let variables: Vec<_> = variables.iter().take(MOST_JUDGED_VARIABLES).map(centred).collect();
    let dependence = |lag: usize| {
        let pairs =
            variables.iter().flat_map(|cause| variables.iter().map(move |effect| (cause, effect)));
        pairs
            .map(|(cause, effect)| {
                correlation(cause.iter().copied(), effect[lag..].iter().copied()).r.abs()
            })
            .fold(0.0, f64::max)
    };
    let in_turn = dependence(count);
    in_turn > 0.5 && in_turn > 2.0 * dependence(1)
}
