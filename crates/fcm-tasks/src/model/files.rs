//! A stream or a forecaster as two files: one to pass on, and one with the rows that only resuming needs.

use std::path::Path;

use fcm_io::Input;
use fcm_io::native::Document;

use crate::{Context, NoteKind};

/// The files of a stream or a forecaster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedFiles {
    /// It holds no row, unless the model is made of rows.
    pub model: Vec<u8>,
    /// The same with its rows. It opens as the model does, and knows which model's it is.
    pub rows: Vec<u8>,
}

impl SavedFiles {
    pub(crate) fn new(model: Vec<u8>, whole: Vec<u8>) -> fcm_io::Result<Self> {
        let rows = fcm_io::native::as_rows_of(&model, whole)?;
        Ok(Self { model, rows })
    }

    /// The file beside a saved stream or forecaster that has its rows, if there is one.
    pub fn rows_beside(
        path: &Path,
        model: &Document,
        context: &mut Context<'_>,
    ) -> Option<Document> {
        let present = fcm_io::rows_paths(path).into_iter().filter(|rows| rows.is_file());
        let opened = present.filter_map(|rows| {
            let opened = Input::open(&rows).and_then(Document::open);
            opened.map_err(|error| context.note(NoteKind::UnreadableRows(error.to_string()))).ok()
        });
        Self::rows_of(model, opened.collect(), context)
    }

    /// The first of these files that has this model's rows. One that is another model's gets a note.
    pub fn rows_of(
        model: &Document,
        candidates: Vec<Document>,
        context: &mut Context<'_>,
    ) -> Option<Document> {
        let other = candidates.first().map(|first| NoteKind::RowsOfAnother(first.name().into()));
        let found = candidates.into_iter().find(|rows| rows.has_rows_of(model));
        other.filter(|_| found.is_none()).into_iter().for_each(|note| context.note(note));
        found
    }
}
