//! Sorts a table's rows into unbroken runs, from which a map can be learned.

use super::calendar::clock_changes::{follow_local_clock, on_local_clock, without_changes};
use super::clock::Clock;
use super::variables::Columns;
use super::{Calendar, runs};
use crate::schema::{ColumnChoice, Hints, Role, Schema, Spelling};
use crate::{Fault, Frame, Note, Result};

/// Choices that a table of series cannot make for itself. Columns go by name.
#[derive(Clone, Debug, Default)]
pub struct SeriesHints {
    /// How it is written.
    pub spelling: Spelling,
    /// The columns that together name each row's run. By default, those with headings such as `run`.
    pub runs: Vec<String>,
    /// Which column orders the rows. With none, they are equal steps as they stand.
    pub time: ColumnChoice,
    /// Columns that are variables, whatever they look like.
    pub keep: Vec<String>,
    /// Whether a missing value or time ends a run, and so does a blank row if there is no time.
    pub splits_at_gaps: bool,
}

/// A table's variables, in runs.
#[derive(Clone, Debug)]
pub struct Arranged {
    /// The variables, from the left.
    pub names: Vec<String>,
    /// The runs.
    pub stretches: Vec<Stretch>,
    /// The columns that name them.
    pub run_columns: Vec<String>,
    /// The columns that tell the time.
    pub time_columns: Vec<String>,
    /// What each of the table's columns is.
    pub schema: Schema,
    /// What was left out or assumed.
    pub notes: Vec<Note>,
}

/// An unbroken run, and where it comes from.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// The line of its oldest row.
    pub first_line: usize,
    /// The line of its newest row.
    pub last_line: usize,
    /// Its cells in the [columns that name the runs](Arranged::run_columns).
    pub name: Vec<String>,
    /// The time of its oldest row, if the table has any.
    pub first_time: Option<f64>,
    /// A row for each step, oldest first, end to end.
    pub values: Vec<f64>,
}

/// Finds a table's runs, its time and its variables.
///
/// ```
/// use fcm_data::{Frame, Values, series};
///
/// let year = Values::Numbers(vec![2023.0, 2021.0, 2022.0]);
/// let frame = Frame::new([("Year", year), ("Fish", Values::Numbers(vec![7.0, 9.0, 4.0]))])?;
/// let arranged = series::arrange(&frame, &Default::default())?;
/// assert_eq!(arranged.names, ["Fish"]);
/// # Ok::<(), fcm_data::Error>(())
/// ```
///
/// # Errors
/// If the order of the rows or their runs is in doubt, or a variable has a cell that is no number.
pub fn arrange(frame: &Frame, hints: &SeriesHints) -> Result<Arranged> {
    let table = Hints {
        spelling: hints.spelling.clone(),
        keep: hints.keep.clone(),
        is_series: true,
        ..Hints::default()
    };
    let (source, table) = (frame, Schema::infer(frame, &table)?);
    let (frame, mut notes) = (&table.frame, table.notes.clone());
    let columns = Columns::new(&table, &hints.keep, &hints.time)?;
    let mut taken = naming_runs(&columns, hints, &mut notes)?;
    let clock = columns.clock(&taken)?;
    clock.iter().try_for_each(|clock| clock.check(&table))?;
    if let (Some((index, count)), None, true) = (columns.turns(), &clock, taken.is_empty()) {
        let numbers: Vec<_> =
            frame.columns().iter().filter_map(|column| column.values.numbers()).collect();
        if !runs::are_separate(&numbers, count) {
            return Err(columns.unclear_runs(index, count));
        }
        notes.push(Note::NamesRuns { column: columns.get(index).title() });
        taken.push(index);
    }
    taken.iter().try_for_each(|&index| table.check(index).map(drop))?;
    let (runs, naming) = (runs::grouped(frame, &taken)?, taken.clone());
    let headings =
        |indices: &[usize]| indices.iter().map(|&index| columns.get(index).name.clone()).collect();
    let (run_columns, time_columns) =
        (headings(&taken), headings(clock.as_ref().map_or(&[], |clock| &clock.columns)));
    let runs = match &clock {
        Some(clock) => {
            notes.extend(
                clock
                    .columns
                    .iter()
                    .map(|&index| Note::NoVariable { column: columns.get(index).title() }),
            );
            taken.extend(&clock.columns);
            by_time(clock, &clock.offsets(source), runs, hints.splits_at_gaps, &mut notes)?
        }
        None => in_file_order(frame, runs, hints.splits_at_gaps, &mut notes),
    };
    let variables = columns.variables(&taken, Some(runs.len()), &mut notes)?;
    columns.check(&variables, &mut notes)?;
    let runs = without_gaps(frame, runs, &variables, hints.splits_at_gaps, &mut notes)?;
    let numbers: Vec<_> =
        variables.iter().filter_map(|&index| columns.get(index).values.numbers()).collect();
    let stretch = |rows: &Vec<usize>| Stretch {
        first_line: frame.lines()[rows[0]],
        last_line: frame.lines()[rows[rows.len() - 1]],
        name: naming.iter().map(|&index| columns.get(index).values.text(rows[0])).collect(),
        first_time: clock.as_ref().map(|clock| clock.times[rows[0]]),
        values: rows
            .iter()
            .flat_map(|&row| numbers.iter().map(move |column| column[row]))
            .collect(),
    };
    let names = variables.iter().map(|&index| columns.get(index).title()).collect();
    Ok(Arranged {
        names,
        stretches: runs.iter().map(stretch).collect(),
        run_columns,
        time_columns,
        schema: table.schema.clone(),
        notes,
    })
}

fn naming_runs(
    columns: &Columns<'_>,
    hints: &SeriesHints,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    if !hints.runs.is_empty() {
        return hints.runs.iter().map(|name| columns.table.frame.find(name)).collect();
    }
    let has_time = columns.free().any(|index| columns.role(index) == Role::Time);
    let naming: Vec<_> =
        columns.free().filter(|&index| runs::names_runs(columns.get(index), has_time)).collect();
    notes
        .extend(naming.iter().map(|&index| Note::NamesRuns { column: columns.get(index).title() }));
    Ok(naming)
}

/// Each run's rows, oldest first. A time that begins again from its first value begins a new run.
fn by_time(
    clock: &Clock<'_>,
    offsets: &[i16],
    runs: Vec<Vec<usize>>,
    splits: bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Vec<usize>>> {
    let given = runs.len();
    let runs: Vec<_> = runs.into_iter().flat_map(|rows| restarted(&clock.times, rows)).collect();
    let (mut stretches, mut is_reordered, mut open_times) = (Vec::new(), false, None);
    for rows in &runs {
        let (sorted, times) = in_even_time(clock, offsets, rows);
        if let Some(at) = times.windows(2).position(|pair| pair[0] == pair[1]) {
            return Err(clock.repeated(sorted[at], sorted[at + 1], false));
        }
        let breaks = Calendar::breaks(&times, clock.are_dates);
        if let Some(&at) = breaks.first().filter(|_| !splits) {
            return Err(clock.uneven(sorted[at - 1], sorted[at]));
        }
        let edges: Vec<_> = [0].into_iter().chain(breaks).chain([sorted.len()]).collect();
        stretches.extend(edges.windows(2).map(|edge| sorted[edge[0]..edge[1]].to_vec()));
        is_reordered |= sorted != *rows;
        open_times =
            open_times.or_else(|| Calendar::learn(&times, clock.are_dates, false).ok()?.0.note());
    }
    notes.extend((runs.len() > given).then_some(Note::TimeRestarts { runs: runs.len() }));
    notes.extend(is_reordered.then(|| Note::Sorted { column: clock.name() }));
    notes.extend(open_times);
    notes.extend((stretches.len() > runs.len()).then_some(Note::GapsInTime));
    Ok(stretches)
}

/// The rows oldest first, with times whose steps no change of the clocks disturbs.
pub(super) fn in_even_time(
    clock: &Clock<'_>,
    offsets: &[i16],
    rows: &[usize],
) -> (Vec<usize>, Vec<f64>) {
    let sorted = clock.sorted(rows);
    let times: Vec<_> = sorted.iter().map(|&row| clock.times[row]).collect();
    let offsets: Vec<_> = sorted.iter().filter_map(|&row| offsets.get(row).copied()).collect();
    let times = match offsets.is_empty() {
        true if clock.are_dates => without_changes(&times),
        false if follow_local_clock(&times, &offsets) => on_local_clock(&times, &offsets),
        _ => times,
    };
    let mut pairs: Vec<_> = sorted.into_iter().zip(times).collect();
    pairs.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    pairs.into_iter().unzip()
}

fn restarted(times: &[f64], rows: Vec<usize>) -> Vec<Vec<usize>> {
    let parts: Vec<_> =
        rows.chunk_by(|_, &next| times[next] != times[rows[0]]).map(<[usize]>::to_vec).collect();
    let goes_on_alike = |part: &Vec<usize>| part.len() > 1 && times[part[1]] == times[rows[1]];
    if parts.iter().all(goes_on_alike) { parts } else { vec![rows] }
}

fn in_file_order(
    frame: &Frame,
    runs: Vec<Vec<usize>>,
    splits: bool,
    notes: &mut Vec<Note>,
) -> Vec<Vec<usize>> {
    let (runs, lines) = (runs::in_blocks(runs), frame.lines());
    let is_parted = |a: usize, b: usize| a + 1 == b && lines[b] > lines[a] + 1;
    if splits {
        return runs
            .iter()
            .flat_map(|rows| rows.chunk_by(|&a, &b| !is_parted(a, b)))
            .map(<[usize]>::to_vec)
            .collect();
    }
    let blank =
        runs.iter().flat_map(|rows| rows.windows(2)).find(|pair| is_parted(pair[0], pair[1]));
    notes.extend(blank.map(|pair| Note::BlankRows { line: lines[pair[0]] + 1 }));
    runs
}

pub(super) fn without_gaps(
    frame: &Frame,
    runs: Vec<Vec<usize>>,
    variables: &[usize],
    splits: bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Vec<usize>>> {
    let has_gaps = |index: &&usize| {
        frame.columns()[**index]
            .values
            .numbers()
            .is_some_and(|numbers| numbers.iter().any(|number| number.is_nan()))
    };
    let variables: Vec<_> = variables.iter().filter(has_gaps).copied().collect();
    let lacking = |row: usize| {
        variables
            .iter()
            .map(|&index| &frame.columns()[index])
            .find(|column| column.values.is_missing(row))
    };
    let gaps: Vec<_> = (0..frame.rows()).filter_map(|row| Some((row, lacking(row)?))).collect();
    match gaps.first() {
        None => return Ok(runs),
        Some(&(row, column)) if !splits => {
            return Err(frame.error_at(column, row, Fault::Gap { column: column.title() }));
        }
        Some(_) => notes.push(Note::RowsWithGaps { count: gaps.len(), rows: frame.rows() }),
    }
    let stretches = runs.iter().flat_map(|rows| rows.split(|&row| lacking(row).is_some()));
    Ok(stretches.filter(|rows| !rows.is_empty()).map(<[usize]>::to_vec).collect())
}
