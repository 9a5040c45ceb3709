//! Reads time series, with one file for each run or a column that names the runs.

mod clock;

use std::collections::HashMap;

use clock::{Clock, first_word};
use fcm_core::name_key;
use fcm_data::{Column, Frame, Place, Series, SeriesRun, Values, looks_like_number};

use crate::error::{Within, quoted};
use crate::{ColumnKind, Error, FrameReader, Input, LoadedFrame, Problem, Result};

const RUN_HEADINGS: [&str; 9] =
    ["run", "series", "sequence", "replicate", "experiment", "trial", "scenario", "subject", "id"];
/// How `fcm simulate --trajectory --format csv` begins.
const TRAJECTORY_HEADINGS: [&str; 4] = ["name", "outcome", "step", "period"];

/// Choices that a file of series cannot make for itself. A column is named by its heading or number.
#[derive(Clone, Debug, Default)]
pub struct SeriesOptions {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The column that names each row's run. By default, one with a heading such as `run`.
    pub run: Option<String>,
    /// Which column orders the rows.
    pub time: TimeColumn,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Whether a missing value or time ends a run. By default it is refused.
    pub splits_at_gaps: bool,
}

/// Which column orders the rows of a series.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TimeColumn {
    /// Dates, a counter, or numbers under a heading such as `time`.
    #[default]
    Recognised,
    /// This one.
    Named(String),
    /// None: the rows are equal steps as they stand, and every column of numbers is a variable.
    Absent,
}

/// A series that has been read.
#[derive(Clone, Debug)]
pub struct LoadedSeries {
    /// The variables, in the first file's order.
    pub series: Series,
    /// Whatever the reader skipped or assumed, for the user to see. Each names its file.
    pub notes: Vec<String>,
}

/// One file's rows, sorted into runs.
struct Reading<'a> {
    frame: &'a Frame,
    options: &'a SeriesOptions,
    notes: &'a mut Vec<String>,
}

/// Reads one or more files. Their columns are matched by name.
pub fn read_series(
    inputs: impl IntoIterator<Item = Result<Input>>,
    options: &SeriesOptions,
) -> Result<LoadedSeries> {
    let (mut first, mut runs, mut notes) = (None::<(String, Vec<String>)>, Vec::new(), Vec::new());
    for input in inputs {
        let (LoadedFrame { frame, place, notes: mut own }, [run, time]) =
            read_frame(input?, options)?;
        let mut reading = Reading { frame: &frame, options, notes: &mut own };
        let (variables, stretches) = reading.arrange(run, time).within(&place)?;
        let names: Vec<_> = variables.iter().map(|own| own.name.clone()).collect();
        let (source, wanted) = first.get_or_insert_with(|| (place.clone(), names));
        let variables = aligned(&variables, wanted, source).within(&place)?;
        for rows in &stretches {
            let (from, to) = (frame.lines()[rows[0]], frame.lines()[rows[rows.len() - 1]]);
            let name = if stretches.len() == 1 {
                place.clone()
            } else {
                format!("{place}: the run in rows {from} to {to}")
            };
            runs.push(SeriesRun { name, values: row_by_row(&variables, rows) });
        }
        notes.extend(own.iter().map(|note| format!("{place}: {note}")));
    }
    Ok(LoadedSeries { series: Series::new(first.unwrap_or_default().1, runs)?, notes })
}

/// The frame, with the positions of the run column and the time column if those were asked for.
fn read_frame(input: Input, options: &SeriesOptions) -> Result<(LoadedFrame, [Option<usize>; 2])> {
    let mut reader = FrameReader::open(input, options.sheet.as_deref())?;
    let run = options.run.as_deref().map(|name| reader.find(name)).transpose()?;
    let time =
        if let TimeColumn::Named(name) = &options.time { Some(reader.find(name)?) } else { None };
    if reader.names().get(..4).is_some_and(|first| first == TRAJECTORY_HEADINGS) {
        [0, 1, 3].into_iter().for_each(|column| reader.set_kind(column, ColumnKind::Skipped));
    }
    for name in &options.ignore {
        reader.set_kind(reader.find(name)?, ColumnKind::Skipped);
    }
    run.into_iter().for_each(|column| reader.set_kind(column, ColumnKind::Labels));
    Ok((reader.read()?, [run, time]))
}

impl<'a> Reading<'a> {
    /// The variables, and the rows of each run in order.
    fn arrange(
        &mut self,
        run: Option<usize>,
        time: Option<usize>,
    ) -> Result<(Vec<&'a Column>, Vec<Vec<usize>>)> {
        let frame = self.frame;
        let is_filled =
            |column: &&Column| (0..frame.rows()).any(|row| !column.values.is_missing(row));
        let (mut columns, blank): (Vec<_>, Vec<_>) = frame.columns().iter().partition(is_filled);
        let named = blank.iter().filter(|own| !own.name.is_empty());
        self.notes.extend(
            named.map(|own| format!("column {} is empty, so it was skipped", quoted(&own.name))),
        );

        let is_run = |own: &&Column| run.map_or_else(|| names_runs(own), |run| own.position == run);
        let run_column = columns.iter().position(is_run).map(|at| columns.remove(at));
        let mut runs = match run_column {
            Some(column) => self.grouped(column, run.is_none())?,
            None => vec![(0..frame.rows()).collect()],
        };
        let clock = Clock::take(&mut columns, frame, time, &self.options.time, self.notes)?;
        if let Some(clock) = &clock {
            runs = clock.order(runs, self.options.splits_at_gaps, self.notes)?;
        } else if runs.len() == 1 {
            let lines = frame.lines().windows(2).find(|pair| pair[1] > pair[0] + 1);
            self.notes.extend(lines.map(|pair| {
                format!("blank rows such as {} were skipped; if they part runs, add a column that names those", pair[0] + 1)
            }));
        }
        let (variables, texts): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|own| own.values.numbers().is_some());
        texts.iter().try_for_each(|column| self.skip_text(column, runs.len()))?;
        if variables.is_empty() {
            return Err(Error::malformed("no column holds the numbers of a variable"));
        }
        if let Some(column) = variables.iter().find(|own| own.name.is_empty()) {
            return Err(Error::malformed(format!(
                "column {} has no heading; name it, or remove it",
                column.position + 1
            )));
        }
        let runs = self.without_gaps(runs, &variables)?;
        Ok((variables, runs))
    }

    fn grouped(&mut self, column: &Column, is_guessed: bool) -> Result<Vec<Vec<usize>>> {
        let (mut runs, mut indices) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for row in 0..self.frame.rows() {
            if column.values.is_missing(row) {
                return Err(Error::malformed("this row names no run; fill it in")
                    .within(place(self.frame, row, column)));
            }
            let index = *indices.entry(name_key(&column.values.text(row))).or_insert(runs.len());
            runs.resize_with(runs.len().max(index + 1), Vec::new);
            runs[index].push(row);
        }
        self.notes.extend(
            is_guessed
                .then(|| format!("column {} names {} runs", quoted(&column.name), runs.len())),
        );
        Ok(runs)
    }

    /// Remarks are skipped. Text that looks like data, or like the names of runs, is refused.
    fn skip_text(&mut self, column: &Column, runs: usize) -> Result<()> {
        let Values::Labels(labels) = &column.values else { return Ok(()) };
        let (name, levels, codes) = (quoted(&column.name), labels.levels(), labels.codes());
        let is_numeric = |text: &str| {
            text.trim_start_matches(['$', '€', '£', '<', '>', '~', '-', '(', ' '])
                .starts_with(|c: char| c.is_ascii_digit())
        };
        let is_odd = |row: &usize| {
            labels.get(*row).is_some_and(|own| is_numeric(own) && !looks_like_number(own))
        };
        let odd = (0..codes.len())
            .find(is_odd)
            .filter(|_| 2 * levels.iter().filter(|own| is_numeric(own)).count() > levels.len());
        if let Some(row) = odd {
            let message =
                format!("{} is neither a number nor a date", quoted(&column.values.text(row)));
            return Err(
                Error::from(Problem::UnclearColumn(message)).within(place(self.frame, row, column))
            );
        }
        let blocks = || codes.chunk_by(|a, b| a == b);
        if runs == 1
            && levels.len() > 1
            && blocks().count() == levels.len()
            && blocks().all(|own| own.len() > 2)
        {
            return Err(Problem::UnclearRuns(format!(
                "column {name} may name {} runs",
                levels.len()
            ))
            .into());
        }
        self.notes.push(format!("column {name} holds text, so it was skipped"));
        Ok(())
    }

    fn without_gaps(
        &mut self,
        runs: Vec<Vec<usize>>,
        variables: &[&Column],
    ) -> Result<Vec<Vec<usize>>> {
        let mut is_gap = vec![false; self.frame.rows()];
        for column in variables {
            is_gap
                .iter_mut()
                .enumerate()
                .for_each(|(row, own)| *own |= column.values.is_missing(row));
        }
        let Some(row) = is_gap.iter().position(|&own| own) else { return Ok(runs) };
        if let Some(column) =
            variables.iter().find(|own| own.values.is_missing(row) && !self.options.splits_at_gaps)
        {
            let message = format!("{} has no value here", quoted(&column.name));
            return Err(Error::from(Problem::Gap(message)).within(place(self.frame, row, column)));
        }
        let count = is_gap.iter().filter(|&&own| own).count();
        self.notes.push(format!(
            "rows with a missing value were left out, and ended their runs: {count} of {}",
            is_gap.len()
        ));
        let stretches = runs.iter().flat_map(|rows| rows.split(|&row| is_gap[row]));
        Ok(stretches.filter(|rows| !rows.is_empty()).map(<[usize]>::to_vec).collect())
    }
}

/// Whether the heading says so, and the values come in groups.
fn names_runs(column: &Column) -> bool {
    let (heading, rows) =
        (name_key(&column.name).replace(['_', '-', '.'], " "), column.values.len());
    let rest = heading.split_once(' ').map_or("", |(_, rest)| rest);
    let is_label = |numbers: &[f64]| numbers.iter().all(|own| own.fract() == 0.0);
    let different =
        || (0..rows).map(|row| column.values.text(row)).collect::<std::collections::HashSet<_>>();
    RUN_HEADINGS.contains(&first_word(&column.name).as_str())
        && ["", "id", "no", "number", "name"].contains(&rest.trim())
        && column.values.numbers().is_none_or(is_label)
        && 2 * different().len() <= rows
}

fn aligned<'a>(
    variables: &[&'a Column],
    wanted: &[String],
    source: &str,
) -> Result<Vec<&'a [f64]>> {
    let exact: HashMap<_, _> = variables.iter().map(|own| (own.name.as_str(), *own)).collect();
    let loose: HashMap<_, _> = variables.iter().map(|own| (name_key(&own.name), *own)).collect();
    let mut found = Vec::new();
    for name in wanted {
        let column =
            exact.get(name.as_str()).or_else(|| loose.get(&name_key(name))).ok_or_else(|| {
                Error::malformed(format!(
                    "there is no variable {}, which {source} has; all runs need the same",
                    quoted(name)
                ))
            })?;
        found.push(*column);
    }
    if let Some(extra) =
        variables.iter().find(|own| !found.iter().any(|other| other.position == own.position))
    {
        let message = format!(
            "the variable {} is not in {source}; all runs need the same",
            quoted(&extra.name)
        );
        return Err(Error::malformed(message));
    }
    Ok(found.iter().filter_map(|own| own.values.numbers()).collect())
}

fn row_by_row(variables: &[&[f64]], rows: &[usize]) -> Vec<f64> {
    rows.iter().flat_map(|&row| variables.iter().map(move |column| column[row])).collect()
}

fn place(frame: &Frame, row: usize, column: &Column) -> Place {
    Place { row: frame.lines()[row], column: column.position + 1 }
}
