//! Tells which rows belong to one run.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;
use fcm_data::{Column, Frame};

use super::place;
use super::time_columns::first_word;
use crate::{Error, Result};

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

/// Whether the heading says so, and the values come in groups.
pub(super) fn names_runs(column: &Column) -> bool {
    let (heading, rows) =
        (name_key(&column.name).replace(['_', '-', '.'], " "), column.values.len());
    let rest = heading.split_once(' ').map_or("", |(_, rest)| rest);
    let different = || (0..rows).map(|row| column.values.text(row)).collect::<HashSet<_>>();
    RUN_HEADINGS.contains(&first_word(&column.name).as_str())
        && ["", "id", "no", "number", "name"].contains(&rest.trim())
        && column.values.numbers().is_none_or(|all| all.iter().all(|own| own.fract() == 0.0))
        && 2 * different().len() <= rows
}

/// The rows that agree in all these columns, in the order in which each group first appears.
pub(super) fn grouped(frame: &Frame, columns: &[&Column]) -> Result<Vec<Vec<usize>>> {
    let (mut runs, mut indices) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for row in 0..frame.rows() {
        if let Some(column) = columns.iter().find(|own| own.values.is_missing(row)) {
            return Err(Error::malformed("this row names no run; fill it in")
                .within(place(frame, row, column)));
        }
        let key: Vec<_> = columns.iter().map(|own| name_key(&own.values.text(row))).collect();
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
    if blocks.iter().all(|own| own.len() > 1) {
        blocks.into_iter().map(<[usize]>::to_vec).collect()
    } else {
        runs
    }
}

/// How many runs a column would name, if each of its values fills one block of rows. Numbers must count
/// up by one, and a switch from 0 to 1 is a variable.
pub(super) fn count_if_names(column: &Column) -> Option<usize> {
    if let Some(numbers) = column.values.numbers() {
        let counts_up =
            numbers.windows(2).all(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1.0);
        if !counts_up
            || !(numbers[0] == 1.0 || (numbers[0] == 0.0 && numbers[numbers.len() - 1] > 1.0))
        {
            return None;
        }
    }
    let texts: Vec<_> = (0..column.values.len()).map(|row| column.values.text(row)).collect();
    let (blocks, different): (Vec<_>, HashSet<_>) =
        (texts.chunk_by(|a, b| a == b).collect(), texts.iter().collect());
    let is_grouped = blocks.len() == different.len()
        && blocks.iter().all(|own| own.len() > 2 && !own[0].is_empty());
    (is_grouped && blocks.len() > 1).then_some(blocks.len())
}
