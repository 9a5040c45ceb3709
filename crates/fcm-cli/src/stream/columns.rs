//! Settles which of a table's columns a stream reads, and reads them from each row.

use fcm_data::pipeline::{TaskKind, holds_classes, why_no_number};
use fcm_data::{Column, Frame, Row};
use fcm_efs::stream::{Lagged, Layout, Truth};
use fcm_io::StreamReader;

use crate::args::Inputs;
use crate::console::Console;
use crate::failure::Failure;

/// Fewer first rows than this do not show that a column is empty, or that whole numbers are classes.
const TELLING_ROWS: usize = 10;
const CLOCKS: [&str; 7] = ["time", "timestamp", "datetime", "ts", "unix", "epoch", "date"];

/// Where a layout's columns are in a table, with the last row's values.
pub struct Columns {
    inputs: Vec<usize>,
    targets: Vec<Option<usize>>,
    has_classes: bool,
    values: Vec<f64>,
    truth: Vec<f64>,
}

/// The layout of a new stream, from the flags and the first rows.
pub fn choose(
    reader: &StreamReader,
    targets: &[String],
    args: &Inputs,
    needs_classes: bool,
    console: &Console,
) -> Result<Layout, Failure> {
    let find =
        |names: &[String]| names.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>();
    let (targets, ignored, kept, first) =
        (find(targets)?, find(&args.ignore)?, find(&args.keep)?, reader.preview()?);
    if targets
        .iter()
        .enumerate()
        .any(|(at, own)| ignored.contains(own) || targets[..at].contains(own))
    {
        return Err(Failure::Usage("a target is named twice, or also ignored".into()));
    }
    let others = first
        .columns()
        .iter()
        .filter(|own| !targets.contains(&own.position) && !ignored.contains(&own.position));
    let numbers = others.clone().filter(|own| own.values.numbers().is_some());
    numbers.map(|own| own.position).try_for_each(|column| reader.check_column(column))?;
    let mut judged: Vec<_> =
        others.map(|own| (own, why_unused(&first, own, kept.contains(&own.position)))).collect();
    let has_lags = args.past_only || args.lags.is_some_and(|own| own > 0) || !args.lag.is_empty();
    // A lone counter is what the user means to learn from.
    if let ([(only, why)], false) = (&mut judged[..], has_lags) {
        *why = why_no_number(&first, only, true);
    }
    for (column, why) in judged.iter().filter_map(|own| Some((own.0, own.1?))) {
        let advice = if why.contains("looks like") { "; see --keep" } else { "" };
        console.note(format!(
            "{}: column {:?} {why}, so it was left out{advice}",
            reader.place(),
            column.name
        ));
    }
    let mut wanted: Vec<_> = judged
        .iter()
        .filter(|own| own.1.is_none())
        .map(|own| (own.0.position, usize::from(args.past_only)))
        .collect();
    let lags = args.lags.map_or(usize::from(args.past_only), usize::from);
    wanted.extend(targets.iter().flat_map(|&target| (1..=lags).map(move |lag| (target, lag))));
    for (name, steps) in &args.lag {
        let column = reader.find(name)?;
        wanted.extend(steps.iter().map(|&lag| (column, lag)));
    }
    if wanted.is_empty() {
        return Err(Failure::at(
            reader.place(),
            "no column is left to learn from; to predict the target from its own past, add --lags N",
        ));
    }
    let mut columns: Vec<_> =
        wanted.iter().map(|own| own.0).filter(|own| !targets.contains(own)).collect();
    columns.sort_unstable();
    columns.dedup();
    let index =
        |position| columns.iter().chain(&targets).position(|&own| own == position).unwrap_or(0);
    let mut inputs: Vec<_> =
        wanted.into_iter().map(|(position, lag)| Lagged { column: index(position), lag }).collect();
    inputs.sort_unstable();
    inputs.dedup();
    let kind = args.task.or(needs_classes.then_some(TaskKind::Classification));
    let has_classes = kind.map_or_else(
        || seems_classes(&first, &targets, console),
        |own| own == TaskKind::Classification,
    );
    let names = |all: &[usize]| all.iter().map(|&at| reader.names()[at].clone()).collect();
    Ok(Layout { columns: names(&columns), targets: names(&targets), has_classes, inputs })
}

fn why_unused(first: &Frame, column: &Column, is_kept: bool) -> Option<&'static str> {
    let known = (0..first.rows()).filter(|&row| !column.values.is_missing(row)).count();
    let is_flag = (0..first.rows()).all(|row| {
        column.values.is_missing(row) || StreamReader::flag(&column.values.text(row)).is_some()
    });
    let word = column.name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_clock = CLOCKS.iter().any(|own| own.eq_ignore_ascii_case(word))
        && column
            .values
            .numbers()
            .is_some_and(|all| all.iter().filter(|own| !own.is_nan()).is_sorted());
    match is_kept {
        false if is_clock => Some("looks like a clock"),
        false if 4 * known < first.rows() && first.rows() >= TELLING_ROWS => {
            Some("looks like an empty one")
        }
        _ if is_flag => None,
        _ => why_no_number(first, column, is_kept),
    }
}

fn seems_classes(first: &Frame, targets: &[usize], console: &Console) -> bool {
    let Some(column) = first.columns().iter().find(|own| targets == [own.position]) else {
        return false;
    };
    let Some(numbers) = column.values.numbers() else { return true };
    let rows: Vec<_> = (0..numbers.len()).filter(|&row| !numbers[row].is_nan()).collect();
    // A count or a rounded reading may begin with few values too, so only codes from -1 to 9 are classes.
    let is_coded = !rows.is_empty()
        && holds_classes(&column.values, &rows)
        && rows.iter().all(|&row| (-1.0..10.0).contains(&numbers[row]));
    let is_telling =
        rows.len() >= TELLING_ROWS && rows.iter().any(|&row| numbers[row] != numbers[rows[0]]);
    if is_coded {
        let taken = if is_telling { "classes" } else { "amounts" };
        console.note(format!(
            "the target begins with whole numbers, which were taken as {taken}; see --task"
        ));
    }
    is_coded && is_telling
}

impl Columns {
    /// Finds a layout's columns by name. The targets may be absent, unless `needs_targets`.
    pub fn find(
        layout: &Layout,
        reader: &StreamReader,
        needs_targets: bool,
    ) -> Result<Self, Failure> {
        let target = |(at, name): (usize, &String)| {
            let is_needed = needs_targets
                || layout.inputs.iter().any(|own| own.column == layout.columns.len() + at);
            reader
                .find_named(name)
                .map(Some)
                .or_else(|error| if is_needed { Err(error) } else { Ok(None) })
        };
        Ok(Self {
            inputs: layout
                .columns
                .iter()
                .map(|own| reader.find_named(own))
                .collect::<Result<_, _>>()?,
            targets: layout.targets.iter().enumerate().map(target).collect::<Result<_, _>>()?,
            has_classes: layout.has_classes,
            values: Vec::new(),
            truth: Vec::new(),
        })
    }

    /// A row's values and targets. With any target missing, all count as unknown.
    pub fn read<'a>(
        &'a mut self,
        reader: &StreamReader,
        row: &'a Row,
    ) -> fcm_io::Result<(&'a [f64], Truth<'a>)> {
        self.values.clear();
        self.truth.clear();
        for &column in &self.inputs {
            self.values.push(reader.needed_number(row, column)?);
        }
        if self.has_classes {
            let label = self.targets[0].and_then(|column| StreamReader::label(row, column));
            return Ok((&self.values, label.map_or(Truth::Unknown, Truth::Class)));
        }
        for &column in self.targets.iter().flatten() {
            self.truth.extend(reader.number(row, column)?);
        }
        Ok((
            &self.values,
            if self.truth.len() == self.targets.len() {
                Truth::Values(&self.truth)
            } else {
                Truth::Unknown
            },
        ))
    }
}
