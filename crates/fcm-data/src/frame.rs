use std::collections::HashMap;

use crate::Result;
use crate::error::check_len;

/// Named columns of numbers or labels, all of one length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    columns: Vec<Column>,
    lines: Vec<usize>,
    /// How many columns its file has, read or not.
    file_width: usize,
}

/// One column of a [`Frame`].
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its heading, which may be empty. In a file without a header, its number from 1.
    pub name: String,
    /// Its place in the file, from 0.
    pub position: usize,
    /// What it holds.
    pub values: Values,
}

/// What a [`Column`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN stands for a missing value.
    Numbers(Vec<f64>),
    /// Text.
    Labels(Labels),
}

/// Texts that often repeat, each stored once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    levels: Vec<String>,
    codes: Vec<Option<u32>>,
    lookup: HashMap<String, u32>,
}

impl Frame {
    /// A frame whose rows come from these lines of a file with `file_width` columns.
    pub fn from_file(columns: Vec<Column>, lines: Vec<usize>, file_width: usize) -> Result<Self> {
        let check =
            |column: &Column| check_len("values in each column", lines.len(), column.values.len());
        columns.iter().try_for_each(check)?;
        Ok(Self { columns, lines, file_width })
    }

    /// A frame of named columns.
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = (S, Values)>) -> Result<Self> {
        let column = |(position, (name, values)): (_, (S, _))| Column {
            name: name.into(),
            position,
            values,
        };
        let columns: Vec<_> = columns.into_iter().enumerate().map(column).collect();
        let rows = columns.first().map_or(0, |first| first.values.len());
        let width = columns.len();
        Self::from_file(columns, (1..=rows).collect(), width)
    }

    /// The columns, from the left.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The heading at each place in the file. That of a column which was not read is empty.
    pub fn headings(&self) -> Vec<String> {
        let mut headings = vec![String::new(); self.file_width];
        for column in self.columns.iter().filter(|own| own.position < self.file_width) {
            headings[column.position].clone_from(&column.name);
        }
        headings
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line that each row comes from, for messages.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }
}

impl Values {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(labels) => labels.codes.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Labels(labels) => labels.codes[row].is_none(),
        }
    }

    /// A row's value as text, which is empty if it is missing.
    pub fn text(&self, row: usize) -> String {
        match self {
            _ if self.is_missing(row) => String::new(),
            Self::Numbers(numbers) => numbers[row].to_string(),
            Self::Labels(labels) => labels.get(row).unwrap_or_default().to_owned(),
        }
    }

    /// The numbers, unless it holds labels.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }
}

impl Labels {
    /// Adds a row, which may have no value.
    pub fn push(&mut self, label: Option<&str>) {
        let code = label.map(|label| {
            self.lookup.get(label).copied().unwrap_or_else(|| {
                self.lookup.insert(label.to_owned(), self.levels.len() as u32);
                self.levels.push(label.to_owned());
                self.levels.len() as u32 - 1
            })
        });
        self.codes.push(code);
    }

    /// The different texts, in the order in which they first appear.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's index among the [`levels`](Self::levels).
    pub fn codes(&self) -> &[Option<u32>] {
        &self.codes
    }

    /// One row's text.
    pub fn get(&self, row: usize) -> Option<&str> {
        Some(&self.levels[self.codes[row]? as usize])
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut labels = Self::default();
        texts.into_iter().for_each(|text| labels.push(Some(text.as_ref())));
        labels
    }
}
