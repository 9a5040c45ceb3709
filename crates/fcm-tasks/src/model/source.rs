//! The tables that models are fitted to and applied to.

use std::borrow::Cow;
use std::collections::HashSet;

use fcm_data::Frame;
use fcm_data::pipeline::{Pipeline, Records};
use fcm_data::schema::{Notation, Spelling};
use fcm_io::{ColumnKind, FrameReader, LoadedFrame};

use crate::registry::AnyModel;
use crate::{About, Context, ErrorKind, Result};

/// A table of observations. Tasks take a `&Frame` or a `FrameReader` for one.
#[derive(Debug)]
pub enum TableSource<'a> {
    /// Columns in memory, which go by their names.
    Frame(&'a Frame),
    /// Bytes, of which only the columns in use are read. Those also go by their numbers.
    Reader(Box<FrameReader>),
}

/// The cells of a table that a model is applied to.
pub(crate) struct NewRows<'a> {
    pub(crate) frame: Cow<'a, Frame>,
    /// The lines of records without any value.
    pub(crate) blank_records: Vec<usize>,
    pub(crate) spelling: Spelling,
}

/// What is read besides a model's inputs.
pub(crate) enum Also<'a> {
    Targets,
    /// The columns at these positions, as they are written.
    Copies(&'a [usize]),
}

impl<'a> TableSource<'a> {
    /// The column that names each row's series, if the file's format is one of whole series.
    pub(crate) fn series_column(&self) -> Option<&'static str> {
        if let Self::Reader(reader) = self { reader.series_column() } else { None }
    }

    pub(crate) fn position(&self, column: &str) -> Result<usize> {
        Ok(match self {
            Self::Frame(frame) => frame.columns()[frame.find(column).about("data")?].position,
            Self::Reader(reader) => reader.find(column)?,
        })
    }

    pub(crate) fn heading(&self, column: &str) -> Result<String> {
        Ok(match self {
            Self::Frame(frame) => frame.columns()[frame.find(column).about("data")?].name.clone(),
            Self::Reader(reader) => reader.names()[reader.find(column)?].clone(),
        })
    }

    pub(crate) fn headings(&self, columns: &[String]) -> Result<Vec<String>> {
        columns.iter().map(|column| self.heading(column)).collect()
    }

    /// Reads the columns that a model needs. `argument` is the table's name in notes and errors.
    pub(crate) fn new_rows(
        self,
        pipeline: &Pipeline<AnyModel>,
        also: Also<'_>,
        spelling: &Spelling,
        argument: &'static str,
        context: &mut Context<'_>,
    ) -> Result<NewRows<'a>> {
        let mut reader = match self {
            Self::Reader(reader) => *reader,
            Self::Frame(frame) => {
                let (frame, spelling) = (Cow::Borrowed(frame), spelling.clone());
                return Ok(NewRows { frame, blank_records: Vec::new(), spelling });
            }
        };
        if !reader.has_header() {
            name_by_position(pipeline, &mut reader).about(argument)?;
        }
        declare_columns(pipeline, &mut reader, also)?;
        let spelling = reader.named_in(spelling)?;
        let LoadedFrame { frame, blank_records, notes, .. } = reader.read_cells()?;
        context.notes_about(argument, notes);
        Ok(NewRows { frame: Cow::Owned(frame), blank_records, spelling })
    }
}

impl NewRows<'_> {
    pub(crate) fn records(
        &self,
        pipeline: &Pipeline<AnyModel>,
        argument: &'static str,
        context: &mut Context<'_>,
    ) -> Result<Records> {
        let records = pipeline.read(&self.frame, &self.spelling).about(argument)?;
        context.notes_about(argument, records.notes.iter().cloned());
        Ok(records)
    }
}

impl<'a> From<&'a Frame> for TableSource<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self::Frame(frame)
    }
}

impl From<FrameReader> for TableSource<'_> {
    fn from(reader: FrameReader) -> Self {
        Self::Reader(reader.into())
    }
}

/// A table without a header has the training file's columns in their order, with or without the targets.
fn name_by_position(pipeline: &Pipeline<AnyModel>, reader: &mut FrameReader) -> Result<()> {
    let all = pipeline.source_columns();
    let inputs: Vec<_> =
        all.iter().filter(|name| !pipeline.target_names().contains(name)).cloned().collect();
    let names = [all, &inputs].into_iter().find(|names| names.len() == reader.names().len());
    let names = names.ok_or(ErrorKind::OtherWidth { inputs: inputs.len(), all: all.len() })?;
    names.iter().enumerate().for_each(|(column, name)| reader.rename(column, name));
    Ok(())
}

/// Gives the model's columns its names and kinds, and skips those that nothing needs.
fn declare_columns(
    pipeline: &Pipeline<AnyModel>,
    reader: &mut FrameReader,
    also: Also<'_>,
) -> Result<()> {
    let (targets, copied) = match also {
        Also::Targets => (pipeline.target_names(), &[][..]),
        Also::Copies(copied) => (&[][..], copied),
    };
    let inputs = pipeline.columns().map(|(name, _)| name);
    let wanted: Vec<_> = inputs.chain(targets.iter().map(String::as_str)).collect();
    let found = wanted.iter().map(|name| reader.find_named(name)).collect::<Result<Vec<_>, _>>()?;
    let used: HashSet<_> = found.iter().chain(copied).copied().collect();
    let is_unused = |column: &usize| !used.contains(column);
    for column in (0..reader.names().len()).filter(is_unused) {
        reader.set_kind(column, ColumnKind::Skipped);
    }
    let schema = pipeline.schema();
    // The schema has the inputs and then the targets too.
    for ((column, name), field) in found.into_iter().zip(wanted).zip(&schema.fields) {
        if matches!(field.notation, Notation::Number(_)) {
            reader.set_kind(column, ColumnKind::Numbers);
        }
        reader.rename(column, name);
    }
    Ok(())
}
