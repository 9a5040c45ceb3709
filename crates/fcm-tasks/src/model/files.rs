//! A stream or a forecaster as two files: one to pass on, and one with the rows that only resuming needs.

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
