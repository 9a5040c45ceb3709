//! Makes the series in equal steps that a forecast needs, from a table of one or of many.

mod inputs;
mod local_day;
mod ordering;
mod reader;
mod rows;
mod steps;

pub use inputs::KnownColumn;
pub use reader::HistoryReader;
use rows::Rows;

use super::Timeline;
use crate::resume::{KnownRows, Ledger};
use crate::schema::{ColumnChoice, Schema, Spelling};
use crate::{Error, Frame, Note, Result, Samples};

/// The heading of the column that names each row's series, in the long form that needs no hint.
pub const SERIES_HEADING: &str = "unique_id";

/// Choices that a table cannot make for itself. Columns go by name.
#[derive(Clone, Debug, Default)]
pub struct HistoryHints {
    /// How it is written.
    pub spelling: Spelling,
    /// Which column orders the rows. With none, they are equal steps as they stand.
    pub time: ColumnChoice,
    /// The variables, in this order. By default, every column of numbers.
    pub columns: Vec<String>,
    /// The columns that together name each row's series. By default [`SERIES_HEADING`], if there is one.
    pub series: Vec<String>,
    /// The columns whose future is given, in rows after the variables end. `None` leaves open whether there are any.
    pub known: Option<Vec<String>>,
    /// Whether an absent time or a missing value means 0.
    pub is_missing_zero: bool,
    /// A table that this one continues. It settles the choices above, and its rows are left out.
    pub after: Option<Learned>,
    /// What becomes of those rows, where that is unclear.
    pub known_rows: Option<KnownRows>,
}

/// What a model remembers of the table that it has learned.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    /// How its time and its variables are written. It may be empty.
    pub schema: Schema,
    /// The columns that name each row's series.
    pub series: Vec<String>,
    /// The columns whose future is given.
    pub known: Vec<KnownColumn>,
    /// Whether an absent time or a missing value means 0.
    pub is_missing_zero: bool,
    /// Its histories.
    pub parts: Vec<LearnedPart>,
}

/// What a model remembers of one [`History`].
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedPart {
    /// What the columns that name its series hold.
    pub key: Vec<String>,
    /// Its variables.
    pub names: Vec<String>,
    /// Where it ends.
    pub timeline: Timeline,
    /// Its rows. It may be empty.
    pub ledger: Ledger,
    /// Whether the model has forgotten its recent rows, so that it needs all that a table has.
    pub lacks_rows: bool,
}

/// Those variables of a series that begin at about one time and end at one, in equal steps, oldest first.
#[derive(Clone, Debug)]
pub struct History {
    /// Its names, and what a model must remember to go on later.
    pub learned: LearnedPart,
    /// A row for each step, with NaN for a missing value.
    pub values: Samples,
    /// The known inputs in those steps and then in later ones, with a column of 0 and 1 for each category.
    pub known: Option<Samples>,
    /// By how many steps it ends before the series does.
    pub steps_behind: usize,
}

/// One series of a table.
#[derive(Clone, Debug)]
pub struct SeriesHistory {
    /// Its variables. They are one part, unless they begin or end at different times.
    pub parts: Vec<History>,
    /// What was missing, left out or assumed.
    pub notes: Vec<Note>,
}

/// A table's series. It holds the rows tightly, and puts one series in order when asked.
#[derive(Clone, Debug)]
pub struct Histories {
    /// The variables.
    pub names: Vec<String>,
    /// What each of the table's columns is.
    pub schema: Schema,
    /// What was left out or assumed of the whole table.
    pub notes: Vec<Note>,
    /// What a model must remember of the table, with the parts that it knew before.
    pub learned: Learned,
    /// Whether nothing says that the variables which end last are to be forecast, and not known.
    pub may_have_plans: bool,
    known_rows: Option<KnownRows>,
    rows: Rows,
}

/// Reads a whole frame. A [`HistoryReader`] takes a long one in pieces.
///
/// # Errors
/// If the time, the series or the variables are in doubt, or a lone series has a cell that cannot be read.
pub fn histories(frame: &Frame, hints: &HistoryHints) -> Result<Histories> {
    Ok(HistoryReader::new(frame, hints)?.finish())
}

impl Histories {
    /// How many series there are. It is 1 unless columns name them.
    pub fn count(&self) -> usize {
        self.rows.series.len()
    }

    /// What the columns that name the series hold for one of them. They are in the table's order.
    pub fn key(&self, series: usize) -> &[String] {
        &self.rows.series[series].key
    }

    /// The heading of the times, unless the rows are merely counted.
    pub fn time_name(&self) -> Option<&str> {
        self.rows.clock.as_ref().map(|clock| clock.name.as_str())
    }

    /// Where one series' parts are among those that were [learned](Self::learned) before.
    pub fn earlier_parts(&self, series: usize) -> &[usize] {
        &self.rows.series[series].parts
    }

    /// The only history of a table that has one.
    ///
    /// # Errors
    /// Those of [`series`](Self::series), or if there are several.
    pub fn only(&self) -> Result<History> {
        let mut parts = self.series(0)?.parts;
        let found = self.count().max(parts.len());
        parts.pop().filter(|_| found == 1).ok_or(Error::Shape {
            what: "series",
            expected: 1,
            found,
        })
    }
}
