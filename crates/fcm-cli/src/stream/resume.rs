//! Goes on from a saved stream.

use fcm_data::pipeline::TaskKind;
use fcm_data::resume::{Conflict, Overlap};
use fcm_data::schema::Inferred;
use fcm_efs::stream::Stream;
use fcm_io::StreamReader;

use super::columns::{Columns, Record};
use super::setup;
use crate::args;
use crate::console::Console;
use crate::failure::Failure;
use crate::table_advice::Use;

/// Flags may be given again, as by a script that restarts, but must not ask for another model.
pub fn check(
    stream: &Stream,
    args: &args::Stream,
    reader: &StreamReader,
    console: &Console,
) -> Result<Option<Inferred>, Failure> {
    let (layout, kind, flags) = (stream.layout(), stream.model().learner().name(), &args.inputs);
    let refuse = |what: String| {
        Err(Failure::Input(format!(
            "the saved model {what}; to change that, begin without --resume"
        )))
    };
    let saved_targets =
        layout.targets.iter().map(|name| reader.find_named(name)).collect::<Result<Vec<_>, _>>();
    for name in &args.target {
        let position = reader.find(name)?;
        if !saved_targets.as_ref().is_ok_and(|targets| targets.contains(&position)) {
            return refuse(format!(
                "predicts {:?}, not {:?}",
                layout.targets.join(", "),
                reader.names()[position]
            ));
        }
    }
    if let Some(other) = args.model.filter(|model| model.name() != kind) {
        return refuse(format!("is {kind}, not {}", other.name()));
    }
    let task = if layout.has_classes { TaskKind::Classification } else { TaskKind::Regression };
    // What the new rows would have shown on their own does not bind the model.
    let table = setup::infer(reader, &layout.targets, flags, Some(task)).ok();
    let asked =
        table.as_ref().and_then(|table| setup::choose(table, reader, &layout.targets, flags).ok());
    let (saved, asked) =
        (layout.input_names(), asked.map(|choice| choice.layout.input_names()).unwrap_or_default());
    let lacks = |all: &[String], name: &str| {
        !all.iter().any(|other| fcm_core::name_key(other) == fcm_core::name_key(name))
    };
    let is_lagged = |name: &&String| name.contains("[t-");
    if let Some(table) = &table {
        setup::time(table, reader, flags, saved.iter().any(|name| is_lagged(&name)))?;
    }
    let has_lags = flags.lags.is_some() || flags.past_only || !flags.lag.is_empty();
    let has_other_lags = || {
        saved.iter().filter(is_lagged).any(|name| lacks(&asked, name))
            || asked.iter().filter(is_lagged).any(|name| lacks(&saved, name))
    };
    if flags.task.is_some_and(|asked| asked != task)
        || (has_lags && !asked.is_empty() && has_other_lags())
    {
        return refuse(format!(
            "predicts {} from {}",
            if layout.has_classes { "classes" } else { "numbers" },
            saved.join(", ")
        ));
    }
    for name in asked.iter().filter(|name| !is_lagged(name) && lacks(&layout.columns, name)) {
        console.note(format!("the saved model does not read the column {name:?}"));
    }
    args.flags.note_unused("--resume, as the model keeps its settings", console);
    Ok(table)
}

/// Compares the first rows with those that the model has learned, so that a conflict among them shows
/// before anything is printed.
pub fn overlap(
    stream: &Stream,
    columns: &Columns,
    reader: &StreamReader,
    args: &args::Stream,
) -> Result<Overlap, Failure> {
    let mut record = Record::default();
    let entry = |row: &fcm_data::Row| {
        columns.read(row, reader.decimal(), &mut record).ok()?;
        Some((row.line(), columns.entry(&record)?))
    };
    let (lines, entries): (Vec<_>, Vec<_>) = reader
        .first_rows()
        .filter(|_| !stream.source().ledger.is_empty())
        .filter_map(entry)
        .unzip();
    let compare = || {
        let first = lines.first().copied().unwrap_or(1);
        let overlap = stream.source().ledger.overlap(&entries, first, args.resuming.known_rows)?;
        let mut trial = overlap.clone();
        entries
            .iter()
            .zip(&lines)
            .try_for_each(|(&entry, &line)| trial.is_known(entry, line).map(drop))?;
        Ok(overlap)
    };
    compare().map_err(|conflict| failure(reader, conflict))
}

pub fn failure(reader: &StreamReader, conflict: Conflict) -> Failure {
    Use::Stream.failure(reader.place(), &Box::new(conflict).into())
}
