use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::online::require;

/// The most rows that an input looks back.
pub const MAX_LAG: usize = 10_000;

/// Which values of a stream's rows are a model's inputs and targets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    /// The columns that it reads, besides the targets.
    pub columns: Vec<String>,
    /// The targets.
    pub targets: Vec<String>,
    /// Whether the one target holds classes.
    pub has_classes: bool,
    /// What the model's inputs are made from.
    pub inputs: Vec<Lagged>,
    /// What each column holds at the start. Those beyond its end hold numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<ColumnKind>,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnKind {
    /// Numbers, of which some may be missing.
    #[default]
    Numbers,
    /// Labels. Each level is an input of 0 or 1.
    Category,
    /// Nothing yet. It becomes an input with its first value, which settles its kind.
    Unseen,
}

/// One input: a column's value some rows ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lagged {
    /// Its index among the columns and then the targets. A class counts as its number, from 0 in the order
    /// of first appearance.
    pub column: usize,
    /// 0 is the row itself, which a target cannot be.
    pub lag: usize,
}

/// The last rows, newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Past(VecDeque<Vec<f64>>);

impl Layout {
    /// Each column is an input, and the targets are numbers.
    pub fn new(columns: Vec<String>, targets: Vec<String>) -> Self {
        let inputs = (0..columns.len()).map(|column| Lagged { column, lag: 0 }).collect();
        Self { columns, targets, has_classes: false, inputs, kinds: Vec::new() }
    }

    /// Each input's name, such as `Flow` or `Flow[t-2]`.
    pub fn input_names(&self) -> Vec<String> {
        let names: Vec<_> = self.columns.iter().chain(&self.targets).collect();
        let name = |input: &Lagged| match (names.get(input.column), input.lag) {
            (None, _) => String::new(),
            (Some(name), 0) => (*name).clone(),
            (Some(name), lag) => format!("{name}[t-{lag}]"),
        };
        self.inputs.iter().map(name).collect()
    }

    /// The rows that must pass before every input has a value.
    pub fn depth(&self) -> usize {
        self.inputs.iter().map(|input| input.lag).max().unwrap_or(0)
    }

    /// Gives its index. The targets come after it.
    pub(super) fn add_column(&mut self, name: String) -> usize {
        let column = self.columns.len();
        self.inputs
            .iter_mut()
            .for_each(|input| input.column += usize::from(input.column >= column));
        self.inputs.push(Lagged { column, lag: 0 });
        self.columns.push(name);
        self.kinds.resize(column, ColumnKind::Numbers);
        self.kinds.push(ColumnKind::Unseen);
        column
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_known = |input: &Lagged| {
            input.column < if input.lag == 0 { self.columns.len() } else { self.width() }
        };
        require(!self.targets.is_empty(), "there must be a target")?;
        require(!self.has_classes || self.targets.len() == 1, "classes need one target column")?;
        require(
            self.inputs.iter().all(is_known),
            "an input is a column, or an earlier value of a target",
        )?;
        require(self.depth() <= MAX_LAG, "a lag is at most 10,000 rows")
    }

    pub(super) fn width(&self) -> usize {
        self.columns.len() + self.targets.len()
    }
}

impl Past {
    pub(super) fn fits(&self, layout: &Layout) -> bool {
        self.0.iter().all(|row| row.len() == layout.width())
    }

    /// An input's value, where the row's own are `columns`. `None` if too few rows have passed.
    pub(super) fn value(&self, input: Lagged, columns: &[f64]) -> Option<f64> {
        match input.lag {
            0 => Some(columns[input.column]),
            lag => self.0.get(lag - 1).map(|row| row[input.column]),
        }
    }

    pub(super) fn add_column(&mut self, column: usize) {
        self.0.iter_mut().for_each(|row| row.insert(column, 0.0));
    }

    /// Gives a column that starts late one value in all rows so far.
    pub(super) fn backfill(&mut self, column: usize, value: f64) {
        self.0.iter_mut().for_each(|row| row[column] = value);
    }

    pub(super) fn push(&mut self, layout: &Layout, values: impl Iterator<Item = f64>) {
        let depth = layout.depth();
        if depth > 0 {
            let mut row =
                (self.0.len() >= depth).then(|| self.0.pop_back()).flatten().unwrap_or_default();
            row.clear();
            row.extend(values);
            self.0.push_front(row);
        }
    }
}
