//! Goes on from a saved stream.

use fcm_core::name_key;
use fcm_data::Row;
use fcm_data::pipeline::TaskKind;
use fcm_data::resume::{Conflict, KnownRows, Overlap};
use fcm_efs::stream::{ColumnKind, Layout, Stream};
use fcm_io::StreamReader;

use super::columns::Columns;
use super::record::Record;
use super::tally::Tally;
use super::{Checkpoint, Session, StreamRequest};
use crate::registry::Kind;
use crate::{Context, Error, NoteKind, Result};

/// How a saved model differs from the one that a request asks for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Mismatch {
    #[error("the saved model predicts {:?}, not {asked:?}", saved.join(", "))]
    Target { saved: Vec<String>, asked: String },
    #[error("the saved model is {saved}, not {asked}")]
    Model { saved: String, asked: String },
    #[error("the saved model predicts {} from {}", if *has_classes { "classes" } else { "numbers" }, inputs.join(", "))]
    Inputs { has_classes: bool, inputs: Vec<String> },
}

impl StreamRequest {
    /// A session that goes on from a saved model, which keeps its settings. The request may be the one that it was
    /// started with, as from a script that restarts.
    ///
    /// # Errors
    /// A [`Mismatch`] if the request asks for another model; also if a column is missing, or the first rows conflict
    /// with those that were learned.
    pub fn resume(
        &self,
        saved: Checkpoint,
        table: &StreamReader,
        context: &mut Context<'_>,
    ) -> Result<Session> {
        let layout = saved.stream.layout();
        self.check_targets(layout, table)?;
        if let Some(asked) = &self.model {
            let asked = context.registry().find(Kind::Stream, asked)?.name();
            if asked != saved.name {
                return Err(Mismatch::Model { saved: saved.name, asked: asked.into() }.into());
            }
        }
        let task = if layout.has_classes { TaskKind::Classification } else { TaskKind::Regression };
        // What the new rows would have shown on their own does not bind the model.
        let inferred = self.infer(table, &layout.targets, Some(task)).ok();
        let mut asked = None;
        if let Some(inferred) = &inferred {
            self.time(table, inferred, layout)?;
            let choice = self.choose_inputs(table, inferred, &layout.targets);
            asked = choice.ok().map(|choice| choice.layout);
        }
        let names_lags = self.lags.is_some() || self.past_only || !self.column_lags.is_empty();
        let has_other_lags =
            asked.as_ref().is_some_and(|asked| lag_keys(asked) != lag_keys(layout));
        if self.task.is_some_and(|asked| asked != task) || (names_lags && has_other_lags) {
            let (has_classes, inputs) = (layout.has_classes, layout.input_names());
            return Err(Mismatch::Inputs { has_classes, inputs }.into());
        }
        let is_empty = |asked: &Layout, name: &String| {
            asked
                .columns
                .iter()
                .zip(&asked.kinds)
                .any(|(own, &kind)| own == name && kind == ColumnKind::Unseen)
        };
        for column in asked
            .iter()
            .flat_map(|asked| input_names(asked, false).filter(|name| !is_empty(asked, name)))
        {
            if layout.columns.iter().all(|read| name_key(read) != name_key(&column)) {
                context.note(NoteKind::ColumnNotInStream(column));
            }
        }
        context
            .notes_about("params", self.params.keys().cloned().map(NoteKind::StreamKeepsSetting));
        context
            .notes_about("saved", saved.stream.lacks_rows().then_some(NoteKind::StreamWithoutRows));
        Session::new(self, saved, table, inferred)
    }

    fn check_targets(&self, layout: &Layout, table: &StreamReader) -> Result<()> {
        let saved: fcm_io::Result<Vec<_>> =
            layout.targets.iter().map(|name| table.find_named(name)).collect();
        for name in &self.targets {
            let position = table.find(name)?;
            if !saved.as_ref().is_ok_and(|saved| saved.contains(&position)) {
                let asked = table.names()[position].clone();
                return Err(Mismatch::Target { saved: layout.targets.clone(), asked }.into());
            }
        }
        Ok(())
    }
}

/// Compares the first rows with those that the model has learned, so that a conflict among them shows
/// before any result.
pub(super) fn overlap(
    stream: &Stream,
    columns: &Columns,
    table: &StreamReader,
    known_rows: Option<KnownRows>,
) -> Result<Overlap, Conflict> {
    let (ledger, mut record) = (&stream.source().ledger, Record::default());
    let entry = |row: &Row| {
        columns.read(row, table.decimal(), stream, &mut record, &mut Tally::default()).ok()?;
        Some((row.line(), columns.entry(&record)?))
    };
    let (lines, entries): (Vec<_>, Vec<_>) =
        table.first_rows().filter(|_| !ledger.is_empty()).filter_map(entry).unzip();
    let overlap = ledger.overlap(&entries, lines.first().copied().unwrap_or(1), known_rows)?;
    let mut trial = overlap.clone();
    for (entry, line) in entries.into_iter().zip(lines) {
        trial.is_known(entry, line)?;
    }
    Ok(overlap)
}

pub(super) fn in_data(conflict: Conflict) -> Error {
    Error { argument: Some("data"), ..fcm_data::Error::from(Box::new(conflict)).into() }
}

fn input_names(layout: &Layout, is_lagged: bool) -> impl Iterator<Item = String> {
    let names = layout.input_names().into_iter().zip(&layout.inputs);
    names.filter(move |(_, input)| (input.lag > 0) == is_lagged).map(|(name, _)| name)
}

fn lag_keys(layout: &Layout) -> std::collections::BTreeSet<String> {
    input_names(layout, true).map(|name| name_key(&name)).collect()
}
