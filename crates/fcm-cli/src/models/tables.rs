//! Reads the tables that models are trained on and applied to.

use std::path::Path;

use fcm_data::Frame;
use fcm_data::pipeline::{Pipeline, Task, TaskKind, TaskOptions};
use fcm_io::{ColumnKind, FrameReader, LoadedFrame, Problem};

use crate::args::Training;
use crate::console::Console;
use crate::failure::Failure;
use crate::models::any::Model;

/// A table, and what is to be predicted from it.
pub(super) struct Lesson {
    loaded: LoadedFrame,
    options: TaskOptions,
}

impl Lesson {
    pub(super) fn read(args: &Training, console: &Console) -> Result<Self, Failure> {
        let mut reader = FrameReader::open(console.open(&args.data)?, args.sheet.as_deref())?;
        let find = |names: &[String]| {
            names.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>()
        };
        let [targets, ignored, kept, categorical] =
            [&args.target, &args.ignore, &args.keep, &args.categorical].map(|own| find(own));
        let (targets, ignored, kept, categorical) = (targets?, ignored?, kept?, categorical?);
        if targets
            .iter()
            .enumerate()
            .any(|(at, own)| ignored.contains(own) || targets[..at].contains(own))
        {
            return Err(Failure::Usage("a target is named twice, or also ignored".into()));
        }
        let names =
            |columns: &[usize]| columns.iter().map(|&at| reader.names()[at].clone()).collect();
        let used: Vec<_> =
            kept.iter().chain(&categorical).copied().filter(|own| !ignored.contains(own)).collect();
        let options = TaskOptions {
            targets: names(&targets),
            kind: args.task,
            keep: names(&used),
            is_ordered: args.is_blocked,
        };
        let kind = args.task.map(|own| {
            if own == TaskKind::Regression { ColumnKind::Numbers } else { ColumnKind::Labels }
        });
        kind.into_iter().for_each(|kind| targets.iter().for_each(|&at| reader.set_kind(at, kind)));
        categorical.iter().for_each(|&at| reader.set_kind(at, ColumnKind::Labels));
        ignored.iter().for_each(|&at| reader.set_kind(at, ColumnKind::Skipped));
        let loaded = reader.read().map_err(|error| match error.problem() {
            Problem::Cell(_) => Failure::Input(format!(
                "{error}; if the column holds categories, add --categorical COLUMN, or else --ignore COLUMN"
            )),
            _ => error.into(),
        })?;
        note(&loaded.place, &loaded.notes, console);
        Ok(Self { loaded, options })
    }

    pub(super) fn place(&self) -> &str {
        &self.loaded.place
    }

    pub(super) fn task(&self, console: &Console) -> Result<Task<'_>, Failure> {
        let task = Task::new(&self.loaded.frame, &self.options)
            .map_err(|error| Failure::at(self.place(), error))?;
        let advised = |own: &String| match own {
            _ if own.ends_with("taken as classes") => format!("{own}; see --task"),
            _ if own.contains(" ID") && own.ends_with("left out") => format!("{own}; see --keep"),
            _ => own.clone(),
        };
        note(self.place(), &task.notes().iter().map(advised).collect::<Vec<_>>(), console);
        Ok(task)
    }
}

/// The columns that a model reads, as it read them in training, with its targets or some to copy.
pub(super) fn read_for(
    pipeline: &Pipeline<Model>,
    (path, sheet): (&Path, Option<&str>),
    has_targets: bool,
    console: &Console,
) -> Result<(String, Frame), Failure> {
    read_with(pipeline, FrameReader::open(console.open(path)?, sheet)?, has_targets, &[], console)
}

/// `copied` columns are read too.
pub(super) fn read_with(
    pipeline: &Pipeline<Model>,
    mut reader: FrameReader,
    has_targets: bool,
    copied: &[usize],
    console: &Console,
) -> Result<(String, Frame), Failure> {
    let targets =
        pipeline.target_names().iter().map(|own| (own.as_str(), pipeline.classes().is_none()));
    let wanted: Vec<_> = pipeline.columns().chain(targets.filter(|_| has_targets)).collect();
    if !reader.has_header() {
        name_by_position(pipeline, &mut reader)?;
    }
    let found = wanted.iter().map(|own| reader.find_named(own.0)).collect::<Result<Vec<_>, _>>()?;
    for column in 0..reader.names().len() {
        reader.set_kind(
            column,
            if copied.contains(&column) { ColumnKind::Labels } else { ColumnKind::Skipped },
        );
    }
    for (&column, &(name, is_numeric)) in found.iter().zip(&wanted) {
        reader.set_kind(column, if is_numeric { ColumnKind::Numbers } else { ColumnKind::Labels });
        reader.rename(column, name);
    }
    let LoadedFrame { frame, place, notes } = reader.read()?;
    note(&place, &notes, console);
    Ok((place, frame))
}

/// A table without a header has the training file's columns in their order, with or without the targets.
fn name_by_position(pipeline: &Pipeline<Model>, reader: &mut FrameReader) -> Result<(), Failure> {
    let all = pipeline.source_columns();
    let untargeted: Vec<_> =
        all.iter().filter(|own| !pipeline.target_names().contains(own)).cloned().collect();
    let Some(names) = [all, &untargeted].into_iter().find(|own| own.len() == reader.names().len())
    else {
        let message = format!(
            "a table without a header needs {} columns, or {} with the target",
            untargeted.len(),
            all.len()
        );
        return Err(Failure::at(reader.place(), message));
    };
    names.iter().enumerate().for_each(|(column, name)| reader.rename(column, name));
    Ok(())
}

pub fn note(place: &str, notes: &[String], console: &Console) {
    console.notes(&notes.iter().map(|own| format!("{place}: {own}")).collect::<Vec<_>>());
}
