//! Works on each series of a table, in parallel, and gathers their notes and failures.

use std::mem::discriminant;

use fcm_data::observer::{Watch, report, unwatched};
use fcm_data::series::{Histories, History};
use rayon::prelude::*;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{About, Context, Error, ErrorKind, NoteKind, Result};

/// The series that are worked on between two reports of progress.
const AT_ONCE: usize = 64;

/// A series without a result, among others that have one. It serialises as its `key` and the `error`'s message.
#[derive(Debug)]
pub struct FailedSeries {
    /// What the columns that name it hold.
    pub key: Vec<String>,
    /// Why, with its name.
    pub error: Error,
}

/// `work` gets a series' place and its parts, and `keep` the results in the table's order.
///
/// # Errors
/// That of the first series, if all fail.
pub(super) fn each_series<T: Send>(
    table: &Histories,
    context: &mut Context<'_>,
    work: impl Fn(usize, &[History], &mut Vec<NoteKind>, Watch<'_>) -> Result<T> + Sync,
    mut keep: impl FnMut(T),
) -> Result<Vec<FailedSeries>> {
    context.notes_about("series", table.notes.clone());
    report(context.watch(), 0.0)?;
    let run = |series: usize, watch: Watch<'_>| {
        let mut notes = Vec::new();
        let result = table.series(series).map_err(Error::from).and_then(|history| {
            notes.extend(history.notes.into_iter().map(NoteKind::Table));
            work(series, &history.parts, &mut notes, watch)
        });
        (result.about("series"), notes)
    };
    if table.learned.series.is_empty() {
        let (result, notes) = run(0, context.watch());
        context.notes_about("series", notes);
        return result.map(keep).map(|()| Vec::new());
    }
    let (mut failed, mut gathered) = (Vec::new(), Vec::new());
    for first in (0..table.count()).step_by(AT_ONCE) {
        let batch = first..table.count().min(first + AT_ONCE);
        let results: Vec<_> =
            batch.clone().into_par_iter().map(|series| run(series, unwatched())).collect();
        for (key, (result, notes)) in batch.clone().map(|series| table.key(series)).zip(results) {
            gather(&mut gathered, key, notes);
            match result {
                Ok(result) => keep(result),
                Err(Error { argument, kind }) => {
                    let kind = ErrorKind::within(format!("series {:?}", name(key)), *kind).into();
                    failed
                        .push(FailedSeries { key: key.to_vec(), error: Error { argument, kind } });
                }
            }
        }
        report(context.watch(), batch.end as f64 / table.count() as f64)?;
    }
    context.notes_about("series", gathered);
    if failed.len() == table.count() { Err(failed.swap_remove(0).error) } else { Ok(failed) }
}

fn name(key: &[String]) -> String {
    key.join(", ")
}

/// A column's heading, after its series' name if that has one.
pub(super) fn title(key: &[String], column: &str) -> String {
    if key.is_empty() { column.to_owned() } else { format!("{}: {column}", name(key)) }
}

/// Keeps the first note of each kind, and counts the other series that have one.
fn gather(gathered: &mut Vec<NoteKind>, key: &[String], mut notes: Vec<NoteKind>) {
    let kind = |note: &NoteKind| {
        (
            discriminant(note),
            if let NoteKind::Table(note) = note { Some(discriminant(note)) } else { None },
        )
    };
    for known in gathered.iter_mut() {
        if let NoteKind::InSeries { others, note: first, .. } = known {
            *others +=
                usize::from(notes.extract_if(.., |note| kind(note) == kind(first)).count() > 0);
        }
    }
    while let Some(first) = notes.first().cloned() {
        notes.retain(|note| kind(note) != kind(&first));
        gathered.push(NoteKind::InSeries { series: name(key), others: 0, note: first.into() });
    }
}

impl Serialize for FailedSeries {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("FailedSeries", 2)?;
        fields.serialize_field("error", &self.error.kind.to_string())?;
        fields.serialize_field("key", &self.key)?;
        fields.end()
    }
}
