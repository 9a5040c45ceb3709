//! Reads files of time series. `fcm_data::series` tells their time, their runs and their variables.

use std::collections::HashMap;

use fcm_core::name_key;
use fcm_data::resume::KnownRows;
use fcm_data::schema::{Schema, Spelling};
use fcm_data::series::{
    self, Arranged, Histories, HistoryHints, HistoryReader, Learned, SERIES_HEADING, SeriesHints,
};
use fcm_data::{Frame, Note, Series, SeriesRun, TimeStep, Timeline};

pub use fcm_data::schema::ColumnChoice as TimeColumn;

use crate::error::{Within, quoted};
use crate::{ColumnKind, Error, FrameReader, Input, LoadedFrame, Result, TableOptions, limits};

/// How `fcm simulate --trajectory --format csv` begins.
const TRAJECTORY_HEADINGS: [&str; 4] = ["name", "outcome", "step", "period"];
/// A long file is held as text only so many cells at a time.
pub(super) const PIECE_CELLS: usize = 600_000;

/// Choices that a file of series cannot make for itself. A column is named by its heading or number.
#[derive(Clone, Debug, Default)]
pub struct SeriesOptions {
    /// Where the table lies in its file.
    pub table: TableOptions,
    /// How it is written.
    pub spelling: Spelling,
    /// The columns that together name each row's run. By default, those with headings such as `run`.
    pub runs: Vec<String>,
    /// Which column orders the rows.
    pub time: TimeColumn,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that are variables, whatever they look like.
    pub keep: Vec<String>,
    /// Headings that are kept so too, where a table has them.
    pub concepts: Vec<String>,
    /// Whether a missing value or time ends a run, and so does a blank row if there is no time.
    pub splits_at_gaps: bool,
}

/// A series that has been read.
#[derive(Clone, Debug)]
pub struct LoadedSeries {
    /// The variables, in the first file's order.
    pub series: Series,
    /// What each column of the first file is.
    pub schema: Schema,
    /// Whatever was skipped or assumed, each with the file that it concerns.
    pub notes: Vec<(String, Note)>,
}

/// Choices that the file of a forecast cannot make for itself. A column is named by its heading or number.
#[derive(Clone, Debug, Default)]
pub struct HistoryOptions {
    /// Where the table lies in its file.
    pub table: TableOptions,
    /// How it is written.
    pub spelling: Spelling,
    /// Which column orders the rows.
    pub time: TimeColumn,
    /// The variables, in this order. By default, every column of numbers.
    pub columns: Vec<String>,
    /// The columns that together name each row's series. By default `unique_id`, if there is one.
    pub series: Vec<String>,
    /// The columns whose future is given. `None` leaves open whether there are any.
    pub known: Option<Vec<String>>,
    /// Whether an absent time or a missing value means 0.
    pub is_missing_zero: bool,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// A table that this one continues. It settles the columns, and its rows are left out.
    pub after: Option<Learned>,
    /// What becomes of those rows, where that is unclear.
    pub known_rows: Option<KnownRows>,
}

/// The series for a forecast that have been read.
#[derive(Clone, Debug)]
pub struct LoadedHistory {
    /// The series, with notes of whatever was skipped or assumed.
    pub histories: Histories,
    /// The file and sheet, as messages name them.
    pub place: String,
}

/// Reads one or more files. Their columns are matched by name.
///
/// # Errors
/// If a file cannot be read as a table, or the files do not make a series of the same columns.
pub fn read_series(
    inputs: impl IntoIterator<Item = Result<Input>>,
    options: &SeriesOptions,
) -> Result<LoadedSeries> {
    let (mut first, mut runs, mut notes) = (None, Vec::new(), Vec::new());
    for input in inputs {
        let (place, arranged) = read_runs(input?, options)?;
        let (source, names, _) = first.get_or_insert_with(|| {
            (place.clone(), arranged.names.clone(), arranged.schema.clone())
        });
        let order = aligned(&arranged.names, names, source).within(&place)?;
        let is_alone = arranged.stretches.len() == 1;
        for series::Stretch { mut values, first_line, last_line, .. } in arranged.stretches {
            let name = match is_alone {
                true => place.clone(),
                false => format!("{place}: the run in rows {first_line} to {last_line}"),
            };
            if order.iter().copied().ne(0..order.len()) {
                let rows = values.chunks(order.len());
                values = rows.flat_map(|row| order.iter().map(|&at| row[at])).collect();
            }
            runs.push(SeriesRun { name, values });
        }
        notes.extend(arranged.notes.into_iter().map(|note| (place.clone(), note)));
    }
    let (_, names, schema) = first.unwrap_or_default();
    Ok(LoadedSeries { series: Series::new(names, runs)?, schema, notes })
}

/// Reads one file, and gives what messages call it.
///
/// # Errors
/// If it cannot be read as a table of series.
pub fn read_runs(input: Input, options: &SeriesOptions) -> Result<(String, Arranged)> {
    if let Some(frame) = typed_frame(&input, &options.table) {
        let SeriesOptions { spelling, runs, time, mut keep, splits_at_gaps, .. } = options.clone();
        let frame = frame.declaring(&options.ignore, &runs).within(&input.name)?;
        keep.extend(options.concepts.iter().filter(|name| frame.find(name).is_ok()).cloned());
        let hints = SeriesHints { spelling, runs, time, keep, splits_at_gaps };
        return Ok((input.name.clone(), series::arrange(&frame, &hints).within(&input.name)?));
    }
    let (reader, hints) = open(input, options)?;
    let LoadedFrame { frame, place, notes, .. } = reader.read_cells()?;
    let mut arranged = series::arrange(&frame, &hints).within(&place)?;
    arranged.notes.splice(..0, notes);
    Ok((place, arranged))
}

/// The table, with its columns declared as the options say.
pub(super) fn open(input: Input, options: &SeriesOptions) -> Result<(FrameReader, SeriesHints)> {
    let mut reader = open_table(input, &options.table, &options.ignore)?;
    let (spelling, time) =
        (reader.named_in(&options.spelling)?, reader.named_choice(&options.time)?);
    let runs = reader.declare(&options.runs, ColumnKind::Labels)?;
    let is_free = |name: &&String| {
        let kind = reader.find_named(name).map(|column| reader.header.kinds[column]);
        kind.is_ok_and(|kind| !matches!(kind, Some(ColumnKind::Skipped | ColumnKind::Labels)))
    };
    let keep: Vec<_> =
        options.keep.iter().chain(options.concepts.iter().filter(is_free)).cloned().collect();
    let keep = reader.declare(&keep, ColumnKind::Numbers)?;
    Ok((reader, SeriesHints { spelling, runs, time, keep, splits_at_gaps: options.splits_at_gaps }))
}

/// Reads the series that a forecast needs: one, or many in long form.
///
/// # Errors
/// If the file cannot be read as a table, or it is unclear what its columns are.
pub fn read_history(input: Input, options: &HistoryOptions) -> Result<LoadedHistory> {
    if let Some(frame) = typed_frame(&input, &options.table) {
        let histories = histories_in(frame, options.clone()).within(&input.name)?;
        return Ok(LoadedHistory { histories, place: input.name });
    }
    let mut reader = open_table(input, &options.table, &options.ignore)?;
    let hints = hints(&mut reader, options)?;
    let usual = reader
        .find_named(SERIES_HEADING)
        .ok()
        .filter(|&column| reader.header.kinds[column] != Some(ColumnKind::Skipped));
    usual.iter().for_each(|&column| reader.set_kind(column, ColumnKind::Labels));
    // One series is read at once, so that all its rows have a say in how they are read.
    let is_long = usual.is_some() || !hints.series.is_empty();
    let most = if is_long { PIECE_CELLS / reader.names().len() } else { usize::MAX };
    let place = reader.place().to_owned();
    let no_rows = || Error::malformed("there are no rows below the header").within(&place);
    let LoadedFrame { frame, mut notes, .. } = reader.read_piece(most)?.ok_or_else(no_rows)?;
    let mut all = HistoryReader::new(&frame, &hints).within(&place)?;
    let mut values = frame.rows() * frame.columns().len();
    drop(frame);
    while let Some(piece) = reader.read_piece(most)? {
        values += piece.frame.rows() * piece.frame.columns().len();
        limits::check("values in the table", values, limits::FRAME_VALUES).within(&place)?;
        all.push(&piece.frame).within(&place)?;
        notes.extend(piece.notes);
    }
    let mut histories = all.finish();
    histories.notes.splice(..0, notes);
    Ok(LoadedHistory { histories, place })
}

/// A data frame that is read as it stands, and not by way of text.
fn typed_frame<'a>(input: &'a Input, table: &TableOptions) -> Option<&'a Frame> {
    input.frame.as_deref().filter(|_| *table == TableOptions::default())
}

fn histories_in(frame: &Frame, options: HistoryOptions) -> fcm_data::Result<Histories> {
    let HistoryOptions {
        spelling,
        time,
        columns,
        series,
        known,
        is_missing_zero,
        after,
        known_rows,
        ignore,
        ..
    } = options;
    let mut keys = after.as_ref().map_or(&series, |after| &after.series).clone();
    keys.extend(frame.find(SERIES_HEADING).ok().map(|_| SERIES_HEADING.into()));
    let hints =
        HistoryHints { spelling, time, columns, series, known, is_missing_zero, after, known_rows };
    series::histories(&*frame.declaring(&ignore, &keys)?, &hints)
}

fn hints(reader: &mut FrameReader, options: &HistoryOptions) -> Result<HistoryHints> {
    let (mut columns, mut series) = (options.columns.clone(), options.series.clone());
    if let Some(after) = &options.after {
        (columns, series) = (after.variables(), after.series.clone());
        // Times that a model counts as plain numbers, such as 201852, do not turn into dates.
        if let Some(Timeline { name: Some(name), calendar, .. }) =
            after.parts.first().map(|part| &part.timeline)
            && let (TimeStep::Number(_), Ok(column)) = (calendar.step(), reader.find_named(name))
        {
            reader.set_kind(column, ColumnKind::Numbers);
        }
    }
    Ok(HistoryHints {
        spelling: reader.named_in(&options.spelling)?,
        time: reader.named_choice(&options.time)?,
        columns: reader.declare(&columns, ColumnKind::Numbers)?,
        series: reader.declare(&series, ColumnKind::Labels)?,
        known: options.known.as_ref().map(|known| reader.headings(known)).transpose()?,
        is_missing_zero: options.is_missing_zero,
        after: options.after.clone(),
        known_rows: options.known_rows,
    })
}

fn open_table(input: Input, table: &TableOptions, ignore: &[String]) -> Result<FrameReader> {
    let mut reader = FrameReader::open_with(input, table)?;
    if reader.names().get(..4).is_some_and(|first| first == TRAJECTORY_HEADINGS) {
        [0, 1, 3].into_iter().for_each(|column| reader.set_kind(column, ColumnKind::Skipped));
    }
    reader.declare(ignore, ColumnKind::Skipped)?;
    Ok(reader)
}

/// Where each `wanted` variable, which `source` has, is among `names`.
fn aligned(names: &[String], wanted: &[String], source: &str) -> Result<Vec<usize>> {
    let exact: HashMap<_, _> = names.iter().zip(0..).collect();
    let loose: HashMap<_, _> = names.iter().map(|name| name_key(name)).zip(0..).collect();
    let find = |name: &String| {
        exact.get(name).or_else(|| loose.get(&name_key(name))).copied().ok_or_else(|| {
            let name = quoted(name);
            Error::malformed(format!(
                "there is no variable {name}, which {source} has; all runs need the same"
            ))
        })
    };
    let found = wanted.iter().map(find).collect::<Result<Vec<usize>>>()?;
    match (0..names.len()).find(|index| !found.contains(index)) {
        Some(extra) => {
            let name = quoted(&names[extra]);
            Err(Error::malformed(format!(
                "the variable {name} is not in {source}; all runs need the same"
            )))
        }
        None => Ok(found),
    }
}
