//! Reads time series, with one file for each run or a column that names the runs.

mod clock;
mod history;
mod runs;
mod time_columns;

use std::collections::HashMap;

use clock::Clock;
use fcm_core::name_key;
use fcm_data::{Column, Frame, Place, Series, SeriesRun, Values, looks_like_number};
pub use history::{History, HistoryOptions, read_history};
use time_columns::Kind;

use crate::error::{Within, quoted};
use crate::{ColumnKind, Error, FrameReader, Input, LoadedFrame, Problem, Result};

/// How `fcm simulate --trajectory --format csv` begins.
const TRAJECTORY_HEADINGS: [&str; 4] = ["name", "outcome", "step", "period"];

/// Choices that a file of series cannot make for itself. A column is named by its heading or number.
#[derive(Clone, Debug, Default)]
pub struct SeriesOptions {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The columns that together name each row's run. By default, those with headings such as `run`.
    pub runs: Vec<String>,
    /// Which column orders the rows.
    pub time: TimeColumn,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that are variables, whatever they look like.
    pub keep: Vec<String>,
    /// Whether a missing value or time ends a run, and so does a blank row if there is no time.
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
struct Reading<'a, 'n> {
    frame: &'a Frame,
    options: &'a SeriesOptions,
    named: Named,
    notes: &'n mut Vec<String>,
}

/// The positions of the columns that the options name.
struct Named {
    runs: Vec<usize>,
    time: Option<usize>,
    kept: Vec<usize>,
}

/// Reads one or more files. Their columns are matched by name.
pub fn read_series(
    inputs: impl IntoIterator<Item = Result<Input>>,
    options: &SeriesOptions,
) -> Result<LoadedSeries> {
    let (mut first, mut runs, mut notes) = (None::<(String, Vec<String>)>, Vec::new(), Vec::new());
    for input in inputs {
        let reader = FrameReader::open(input?, options.sheet.as_deref())?;
        let (LoadedFrame { frame, place, notes: mut own }, named) = read_frame(reader, options)?;
        let mut reading = Reading { frame: &frame, options, named, notes: &mut own };
        let (variables, stretches) = reading.arrange().within(&place)?;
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

fn read_frame(mut reader: FrameReader, options: &SeriesOptions) -> Result<(LoadedFrame, Named)> {
    let find =
        |names: &[String]| names.iter().map(|name| reader.find(name)).collect::<Result<Vec<_>>>();
    let time =
        if let TimeColumn::Named(name) = &options.time { Some(reader.find(name)?) } else { None };
    let named = Named { runs: find(&options.runs)?, time, kept: find(&options.keep)? };
    if reader.names().get(..4).is_some_and(|first| first == TRAJECTORY_HEADINGS) {
        [0, 1, 3].into_iter().for_each(|column| reader.set_kind(column, ColumnKind::Skipped));
    }
    for name in &options.ignore {
        reader.set_kind(reader.find(name)?, ColumnKind::Skipped);
    }
    named.runs.iter().for_each(|&column| reader.set_kind(column, ColumnKind::Labels));
    named.kept.iter().for_each(|&column| reader.set_kind(column, ColumnKind::Numbers));
    Ok((reader.read()?, named))
}

impl<'a> Reading<'a, '_> {
    /// The variables, and the rows of each run in order.
    fn arrange(&mut self) -> Result<(Vec<&'a Column>, Vec<Vec<usize>>)> {
        let frame = self.frame;
        let mut columns = self.filled_columns();
        let is_run = |own: &mut &Column| match &self.named.runs[..] {
            [] => !self.named.kept.contains(&own.position) && runs::names_runs(own),
            given => given.contains(&own.position),
        };
        let naming: Vec<_> = columns.extract_if(.., is_run).collect();
        let guessed = naming.iter().filter(|_| self.named.runs.is_empty());
        self.notes
            .extend(guessed.map(|own| format!("column {} names the runs", quoted(&own.name))));
        let runs = runs::grouped(frame, &naming)?;
        let runs = match self.take_clock(&mut columns)? {
            Some(clock) => clock.order(runs, self.options.splits_at_gaps, self.notes)?,
            None => self.in_file_order(runs),
        };
        let variables = self.variables(columns, &runs)?;
        let runs = self.without_gaps(runs, &variables)?;
        Ok((variables, runs))
    }

    fn filled_columns(&mut self) -> Vec<&'a Column> {
        let frame = self.frame;
        let is_filled =
            |column: &&Column| (0..frame.rows()).any(|row| !column.values.is_missing(row));
        let (columns, blank): (Vec<_>, Vec<_>) = frame.columns().iter().partition(is_filled);
        let named = blank.iter().filter(|own| !own.name.is_empty());
        self.notes.extend(
            named.map(|own| format!("column {} is empty, so it was skipped", quoted(&own.name))),
        );
        columns
    }

    fn variables(
        &mut self,
        columns: Vec<&'a Column>,
        runs: &[Vec<usize>],
    ) -> Result<Vec<&'a Column>> {
        let mut variables = Vec::new();
        for column in columns {
            variables.extend(self.is_variable(column, runs)?.then_some(column));
        }
        if variables.is_empty() {
            return Err(Error::malformed("no column holds the numbers of a variable"));
        }
        if let Some(column) = variables.iter().find(|own| own.name.is_empty()) {
            return Err(Error::malformed(format!(
                "column {} has no heading; name it, or remove it",
                column.position + 1
            )));
        }
        Ok(variables)
    }

    /// Takes every date and index out of `columns`.
    fn take_clock(&mut self, columns: &mut Vec<&'a Column>) -> Result<Option<Clock<'a>>> {
        let (mut found, time) = (Vec::new(), &self.options.time);
        columns.retain(|&own| {
            let kind = time_columns::kind(own).filter(|kind| match time {
                _ if self.named.kept.contains(&own.position) => false,
                TimeColumn::Recognised => true,
                TimeColumn::Named(_) => *kind != Kind::Counter,
                TimeColumn::Absent => *kind == Kind::Dates,
            });
            let kind = kind.or((self.named.time == Some(own.position)).then_some(Kind::Time(0)));
            found.extend(kind.map(|kind| (kind, own)));
            kind.is_none()
        });
        let name = |own: &Column| {
            if own.name.is_empty() { (own.position + 1).to_string() } else { quoted(&own.name) }
        };
        self.notes.extend(found.iter().map(|own| {
            format!("column {} is a time or an index, so it is not learned", name(own.1))
        }));
        let clock = match (time, found.iter().find(|own| Some(own.1.position) == self.named.time)) {
            (_, Some(named)) => return Clock::new(self.frame, vec![("", named.1, "")]).map(Some),
            (TimeColumn::Absent, _) => return Ok(None),
            _ => Clock::choose(self.frame, found.clone())?,
        };
        if let Some(column) =
            columns.iter().find(|own| clock.is_none() && time_columns::is_unread_time(own))
        {
            let message = format!(
                "{} cannot be read as a time, so the rows' order is unknown",
                quoted(&column.values.text(0))
            );
            return Err(
                Error::from(Problem::UnclearColumn(message)).within(place(self.frame, 0, column))
            );
        }
        self.notes.extend(
            (clock.is_none() && !found.is_empty())
                .then(|| "the first row was taken as the oldest".into()),
        );
        Ok(clock)
    }

    fn in_file_order(&mut self, runs: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        let (runs, lines) = (runs::in_blocks(runs), self.frame.lines());
        let is_parted = |a: usize, b: usize| a + 1 == b && lines[b] > lines[a] + 1;
        if self.options.splits_at_gaps {
            return runs
                .iter()
                .flat_map(|rows| rows.chunk_by(|&a, &b| !is_parted(a, b)))
                .map(<[usize]>::to_vec)
                .collect();
        }
        let blank =
            runs.iter().flat_map(|rows| rows.windows(2)).find(|pair| is_parted(pair[0], pair[1]));
        self.notes.extend(blank.map(|pair| {
            format!("blank rows such as {} were skipped, and end no run", lines[pair[0]] + 1)
        }));
        runs
    }

    fn is_variable(&mut self, column: &Column, runs: &[Vec<usize>]) -> Result<bool> {
        let name = quoted(&column.name);
        let may_name = !runs.is_empty() && !self.named.kept.contains(&column.position);
        match may_name.then(|| runs::count_if_names(column)).flatten() {
            Some(count) if runs.len() == 1 => {
                Err(Problem::UnclearRuns(format!("column {name} may name {count} runs")).into())
            }
            Some(count) if runs.len() == count => {
                self.notes.push(format!("column {name} names the runs"));
                Ok(false)
            }
            _ => self.skip_text(column).map(|()| column.values.numbers().is_some()),
        }
    }

    /// Remarks are skipped. Text that looks like data is refused.
    fn skip_text(&mut self, column: &Column) -> Result<()> {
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
