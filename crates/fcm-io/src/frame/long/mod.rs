//! Reads a long text table of series piece by piece, in memory that does not grow with its rows.
//!
//! The first rows are read as any table is, and say what the columns are. This quicker reader must then find the very
//! same runs in them. It judges nothing itself: at anything unusual it stops, and the table must be read whole.

mod cells;
mod runs;

use cells::{Parser, Role};
use fcm_data::schema::{Field, Missing, Notation, Schema, Spelling};
use fcm_data::series::{Arranged, arrange, clock_times};
use fcm_data::{Column, Decimal, Frame};
use runs::Cutter;

use super::series::{PIECE_CELLS, open};
use crate::{Input, LoadedFrame, SeriesOptions};

/// A file of so many bytes is worth reading in pieces.
const LONG_BYTES: u64 = 4 << 20;

/// A table whose runs each stand together, oldest first, in even steps and without gaps.
#[derive(Debug)]
pub struct LongSeries {
    /// The file, as messages name it.
    pub place: String,
    /// The runs of its first rows, with the columns and the notes that those show.
    pub first_rows: Arranged,
    parser: Parser,
    cutter: Cutter,
    /// Of the columns of time, unless that is one plain number.
    clock: Schema,
    spelling: Spelling,
    /// The values of the first rows, and the rows among them that begin a run.
    expected: (Vec<f64>, Vec<usize>),
    rows: usize,
}

/// Some neighbouring rows.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// The variables, row by row.
    pub values: &'a [f64],
    /// Each row that begins a run, and whether that is of another person than the run before.
    pub starts: &'a [(usize, bool)],
    /// How much of the file has been read, or 0 if its size is unknown.
    pub done: f64,
}

/// Why a table cannot be read piece by piece.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Irregular(String);

impl LongSeries {
    /// Whether an input is a long text file, which can be opened again.
    pub fn suits(input: &mut Input, options: &SeriesOptions) -> bool {
        input.size.is_some_and(|size| size >= LONG_BYTES)
            && options.table.selection.is_whole()
            && input.is_delimited().unwrap_or(false)
    }

    /// Takes the same file twice. A run must have at least `least_rows`.
    ///
    /// # Errors
    /// If its first rows cannot be read, or show that it is not of this kind.
    pub fn open(
        [first, mut again]: [Input; 2],
        options: &SeriesOptions,
        least_rows: usize,
    ) -> Result<Self, Irregular> {
        let (mut reader, hints) = open(first, options).map_err(Irregular::of)?;
        let (width, separator) = (reader.names().len(), reader.rows.separator());
        let separator = separator.ok_or(Irregular::of("its columns are aligned by spaces"))?;
        let piece = reader.read_piece(PIECE_CELLS / width).map_err(Irregular::of)?;
        let LoadedFrame { frame, place, notes, .. } =
            piece.ok_or(Irregular::of("it has no rows"))?;
        let mut first_rows = arrange(&frame, &hints).map_err(Irregular::of)?;
        // Those count the first rows alone.
        first_rows.notes.retain(|note| !matches!(note, fcm_data::Note::TimeRestarts { .. }));
        first_rows.notes.splice(..0, notes);

        let mut clock = first_rows.schema.only(first_rows.time_columns.iter().map(String::as_str));
        let times = clock_times(&clock, &frame, &hints.spelling).map_err(Irregular::of)?;
        let is_plain = matches!(&clock.fields[..], [Field { notation: Notation::Number(_), .. }]);
        let mut roles = vec![Role::Skipped; width];
        for (column, field) in frame.columns().iter().zip(&first_rows.schema.fields) {
            roles[column.position] = role(column, field, &first_rows, is_plain, separator)?;
        }
        clock.fields.retain(|_| !is_plain);
        let starts = first_rows
            .stretches
            .iter()
            .map(|run| frame.lines().partition_point(|&line| line < run.first_line));
        let values = first_rows.stretches.iter().flat_map(|run| &run.values).copied().collect();
        let expected: (_, Vec<_>) = (values, starts.collect());
        again.unpack().map_err(Irregular::of)?;
        Ok(Self {
            cutter: Cutter::new(&times, &expected.1, least_rows)?,
            parser: Parser::new(
                again,
                separator,
                roles,
                frame.lines()[0],
                !options.splits_at_gaps,
            )?,
            spelling: hints.spelling,
            rows: 0,
            place,
            first_rows,
            clock,
            expected,
        })
    }

    /// Says which of the [run columns](Arranged::run_columns) names the person. By default all do together.
    pub fn name_people_by(&mut self, run_column: usize) {
        self.parser.person_column = Some(run_column);
    }

    /// The next rows, or `None` at the end.
    ///
    /// # Errors
    /// At the first row that is out of order, has a gap, or needs any other judgement.
    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>, Irregular> {
        if !self.parser.read_piece()? {
            return self.cutter.end_run(self.parser.line).map(|()| None);
        }
        if !self.clock.is_empty() {
            let columns = std::mem::take(&mut self.parser.time_cells);
            let frame =
                Frame::from_file(columns, self.parser.lines.clone(), 0).map_err(Irregular::of)?;
            self.parser.times =
                clock_times(&self.clock, &frame, &self.spelling).map_err(Irregular::of)?;
        }
        let (Parser { values, lines, .. }, (first_values, first_starts)) =
            (&self.parser, &self.expected);
        let (starts, width) = (self.cutter.cut(&self.parser)?, self.first_rows.names.len());
        let known = self.rows..(first_values.len() / width).min(self.rows + lines.len());
        let own_starts =
            starts.iter().map(|(row, _)| self.rows + row).filter(|row| known.contains(row));
        if !known.is_empty()
            && (values[..known.len() * width]
                != first_values[known.start * width..known.end * width]
                || own_starts.ne(first_starts.iter().copied().filter(|row| known.contains(row))))
        {
            return Err(Irregular::of(
                "its first rows are out of order, have gaps, or are no plain numbers",
            ));
        }
        self.rows += lines.len();
        Ok(Some(Piece { values, starts, done: self.parser.done() }))
    }
}

impl Irregular {
    fn of(why: impl ToString) -> Self {
        Self(why.to_string())
    }

    fn at(line: usize, why: &str) -> Self {
        Self(format!("row {line} {why}"))
    }
}

fn role(
    column: &Column,
    field: &Field,
    first_rows: &Arranged,
    is_time_plain: bool,
    separator: u8,
) -> Result<Role, Irregular> {
    let is_time = first_rows.time_columns.contains(&column.name);
    let is_variable = first_rows.names.contains(&column.name);
    if let Some(place) = first_rows.run_columns.iter().position(|name| *name == column.name) {
        return Ok(Role::Name(place));
    } else if is_time && !is_time_plain {
        return Ok(Role::Time(column.name.clone()));
    } else if !is_time && !is_variable {
        // One that has not changed yet might turn out to name runs.
        return Ok(if column.values.as_labels().levels().len() > 1 {
            Role::Skipped
        } else {
            Role::Constant(None)
        });
    }
    match (&field.notation, field.range) {
        (Notation::Number(format), Some(usual))
            if format.unit.is_empty() && field.missing == Missing::default() =>
        {
            let is_open = format.decimal == Decimal::Unknown && separator == b';';
            Ok(Role::Number {
                is_time,
                decimal: if is_open { Decimal::Mixed } else { format.decimal },
                usual,
            })
        }
        _ => Err(Irregular(format!("{:?} has a unit, or marks for missing values", column.name))),
    }
}
