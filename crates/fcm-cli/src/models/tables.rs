//! Reads the tables that models are trained on and applied to.

use fcm_data::Frame;
use fcm_data::pipeline::{Encoded, Pipeline, Task, TaskOptions};
use fcm_data::schema::{ColumnChoice, Notation, Spelling};
use fcm_io::{ColumnKind, FrameReader, LoadedFrame};

use crate::args::{TableFlags, Training, column_choice};
use crate::console::Console;
use crate::failure::Failure;
use crate::models::any::Model;
use crate::table_advice::{Use, note};

/// A table's place, and what is to be predicted from it.
pub(super) fn read_task(args: &Training, console: &Console) -> Result<(String, Task), Failure> {
    let mut reader = FrameReader::open_with(console.open(&args.data)?, &args.table.options())?;
    let (targets, mut keep) = (reader.headings(&args.target)?, reader.headings(&args.keep)?);
    keep.extend(reader.declare(&args.categorical, ColumnKind::Labels)?);
    let ignored = reader.declare(&args.ignore, ColumnKind::Skipped)?;
    keep.retain(|name| !ignored.contains(name));
    if targets
        .iter()
        .enumerate()
        .any(|(at, target)| ignored.contains(target) || targets[..at].contains(target))
    {
        return Err(Failure::Usage("a target is named twice, or also ignored".into()));
    }
    let options = TaskOptions {
        targets,
        kind: args.task,
        keep,
        is_ordered: args.is_blocked,
        group: reader.named_choice(&column_choice(args.group.as_deref()))?,
        spelling: reader.named_in(&args.table.spelling())?,
    };
    if let ColumnChoice::Named(group) = &options.group
        && (ignored.contains(group) || options.targets.contains(group))
    {
        return Err(Failure::Usage(
            "the column of --group is left out anyway, and cannot be a target or ignored".into(),
        ));
    }
    let LoadedFrame { frame, place, notes, .. } = reader.read_cells()?;
    note(&place, &notes, console);
    let task =
        Task::new(&frame, &options).map_err(|error| Use::Training.failure(&place, &error))?;
    note(&place, task.notes(), console);
    Ok((place, task))
}

/// The cells of a table that a model is applied to.
pub(super) struct NewRows {
    pub(super) place: String,
    pub(super) frame: Frame,
    pub(super) blank_records: Vec<usize>,
    pub(super) spelling: Spelling,
}

/// What is read besides a model's inputs.
pub(super) enum Also<'a> {
    Targets,
    /// The columns at these places, as they are written.
    Copies(&'a [usize]),
}

impl NewRows {
    pub(super) fn read(
        pipeline: &Pipeline<Model>,
        mut reader: FrameReader,
        flags: &TableFlags,
        also: Also<'_>,
        console: &Console,
    ) -> Result<Self, Failure> {
        let (targets, copied) = match also {
            Also::Targets => (pipeline.target_names(), &[][..]),
            Also::Copies(copied) => (&[][..], copied),
        };
        if !reader.has_header() {
            name_by_position(pipeline, &mut reader)?;
        }
        let wanted: Vec<_> = pipeline
            .columns()
            .map(|(name, _)| name)
            .chain(targets.iter().map(String::as_str))
            .collect();
        let found =
            wanted.iter().map(|name| reader.find_named(name)).collect::<Result<Vec<_>, _>>()?;
        for column in (0..reader.names().len())
            .filter(|column| !found.contains(column) && !copied.contains(column))
        {
            reader.set_kind(column, ColumnKind::Skipped);
        }
        let schema = pipeline.schema();
        for (&column, name) in found.iter().zip(wanted) {
            if schema.field(name).is_some_and(|field| matches!(field.notation, Notation::Number(_)))
            {
                reader.set_kind(column, ColumnKind::Numbers);
            }
            reader.rename(column, name);
        }
        let spelling = reader.named_in(&flags.spelling())?;
        let LoadedFrame { frame, blank_records, place, notes } = reader.read_cells()?;
        note(&place, &notes, console);
        Ok(Self { place, frame, blank_records, spelling })
    }

    pub(super) fn encode(
        &self,
        pipeline: &Pipeline<Model>,
        console: &Console,
    ) -> Result<Encoded, Failure> {
        let encoded = pipeline
            .encode_spelt(&self.frame, &self.spelling)
            .map_err(|error| Use::NewRows.failure(&self.place, &error))?;
        note(&self.place, &encoded.notes, console);
        Ok(encoded)
    }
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
