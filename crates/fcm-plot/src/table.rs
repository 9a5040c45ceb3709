//! The one table of results, behind text, CSV, JSON and pages.

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::numbers::{fixed, fixed_in_word, significant};

/// Named columns of one length. It serialises as a list of rows, each with its columns' names as keys.
///
/// ```
/// use fcm_plot::{ResultColumn, ResultTable, Style};
///
/// let table = ResultTable::new([
///     ResultColumn::new("concept", ["Fish", "Algae"]),
///     ResultColumn::new("change", [0.125, -0.05]).styled(Style::Signed(2)),
/// ]);
/// assert_eq!(table.columns[1].text(0), "+0.13");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultTable {
    /// From the left.
    pub columns: Vec<ResultColumn>,
}

/// One column of a [`ResultTable`].
#[derive(Clone, Debug, PartialEq)]
pub struct ResultColumn {
    /// Its heading.
    pub name: String,
    /// From the top.
    pub cells: Vec<Cell>,
    /// How people are shown its numbers. Programs get every digit.
    pub style: Style,
}

/// One value of a [`ResultTable`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each holds what it is named after")]
pub enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Count(u64),
    Flag(bool),
}

/// How people are shown a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As it is, and to the left if it holds text.
    Plain,
    /// As it is, and to the left.
    Label,
    /// To the right, as for numbers that are text already.
    Figures,
    /// With so many decimals.
    Fixed(u32),
    /// With so many decimals, and a plus sign.
    Signed(u32),
    /// A share as a percentage with so many decimals.
    Percent(u32),
    /// With three significant digits.
    Significant,
}

impl ResultTable {
    /// A table of these columns.
    pub fn new(columns: impl IntoIterator<Item = ResultColumn>) -> Self {
        Self { columns: columns.into_iter().collect() }
    }

    /// A table of these rows. Write each with [`cells!`](crate::cells).
    pub fn from_rows<S: Into<String>, R: IntoIterator<Item = Cell>>(
        headings: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let empty = |name| ResultColumn::new(name, Vec::<Cell>::new());
        let mut table = Self::new(headings.into_iter().map(empty));
        for row in rows {
            table.columns.iter_mut().zip(row).for_each(|(column, cell)| column.cells.push(cell));
        }
        table
    }

    /// Gives the columns these styles, from the left.
    #[must_use]
    pub fn styled(mut self, styles: impl IntoIterator<Item = Style>) -> Self {
        self.columns.iter_mut().zip(styles).for_each(|(column, style)| column.style = style);
        self
    }

    /// Gives the columns these headings, from the left.
    #[must_use]
    pub fn headed<'a>(mut self, headings: impl IntoIterator<Item = &'a str>) -> Self {
        self.columns.iter_mut().zip(headings).for_each(|(column, name)| column.name = name.into());
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.iter().map(|column| column.cells.len()).max().unwrap_or(0)
    }

    /// The column with this heading.
    pub fn column(&self, name: &str) -> Option<&ResultColumn> {
        self.columns.iter().find(|column| column.name == name)
    }
}

impl ResultColumn {
    /// A column in the plain style.
    pub fn new<T: Into<Cell>>(name: impl Into<String>, cells: impl IntoIterator<Item = T>) -> Self {
        let cells = cells.into_iter().map(Into::into).collect();
        Self { name: name.into(), cells, style: Style::Plain }
    }

    /// The same in another style.
    #[must_use]
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// A row's cell. Past the end it is empty.
    #[inline]
    pub fn cell(&self, row: usize) -> &Cell {
        self.cells.get(row).unwrap_or(&Cell::Empty)
    }

    /// A row's cell as people are shown it.
    pub fn text(&self, row: usize) -> String {
        match (self.cell(row), self.style) {
            (Cell::Empty, _) => String::new(),
            (Cell::Text(text), _) => text.clone(),
            (Cell::Count(count), _) => count.to_string(),
            (Cell::Flag(flag), _) => flag.to_string(),
            (&Cell::Number(number), Style::Fixed(decimals)) => fixed(number, decimals, ""),
            (&Cell::Number(number), Style::Signed(decimals)) => fixed(number, decimals, "+"),
            (&Cell::Number(share), Style::Percent(decimals)) => {
                fixed(100.0 * share, decimals, "") + "%"
            }
            (&Cell::Number(number), Style::Significant) => significant(number),
            (Cell::Number(number), _) => number.to_string(),
        }
    }

    /// The same by [`fixed_in_word`], if it is such a number.
    #[inline]
    pub fn word(&self, row: usize) -> Option<([u8; 8], usize)> {
        let (Style::Fixed(decimals) | Style::Signed(decimals)) = self.style else { return None };
        let &Cell::Number(number) = self.cell(row) else { return None };
        fixed_in_word(number, decimals, matches!(self.style, Style::Signed(_)))
    }

    /// Whether it is aligned to the left.
    pub fn is_text(&self) -> bool {
        let has_text = || self.cells.iter().any(|cell| matches!(cell, Cell::Text(_)));
        self.style == Style::Label || (self.style == Style::Plain && has_text())
    }
}

impl Serialize for ResultTable {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        struct Record<'a>(&'a [ResultColumn], usize);
        impl Serialize for Record<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                let (Self(columns, row), mut record) = (self, out.serialize_map(None)?);
                for column in *columns {
                    record.serialize_entry(&column.name, column.cell(*row))?;
                }
                record.end()
            }
        }
        let mut list = out.serialize_seq(Some(self.rows()))?;
        (0..self.rows()).try_for_each(|row| list.serialize_element(&Record(&self.columns, row)))?;
        list.end()
    }
}

/// A row of values of any types that make a [`Cell`].
#[macro_export]
macro_rules! cells {
    ($($value:expr),* $(,)?) => { ::std::vec![$($crate::Cell::from($value)),*] };
}

macro_rules! cell_from {
    ($($type:ty => $make:expr),* $(,)?) => {
        $(impl From<$type> for Cell {
            #[inline]
            fn from(value: $type) -> Self {
                ($make)(value)
            }
        })*
    };
}

cell_from! {
    f64 => Cell::Number,
    &f64 => |number: &f64| Cell::Number(*number),
    u64 => Cell::Count,
    usize => |count| Cell::Count(count as u64),
    bool => Cell::Flag,
    String => Cell::Text,
    &String => |text: &String| Cell::Text(text.clone()),
    &str => |text: &str| Cell::Text(text.into()),
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
