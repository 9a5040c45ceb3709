use serde::{Deserialize, Serialize};

use super::Case;
use crate::pipeline::TaskKind;
use crate::{DateOrder, Decimal};

/// How a table is written, where the user knows. Each field overrides one guess.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spelling {
    /// The mark that settles numbers such as `1,234`.
    pub decimal: Option<Decimal>,
    /// The order that settles dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// Whether labels that differ in letter case are one.
    pub case: Option<Case>,
    /// Further texts or numbers that stand for a missing value.
    pub missing: Vec<String>,
    /// Labels and numbers that are values, though they look like marks for a missing one.
    pub not_missing: Vec<String>,
    /// The unit of the numbers that are written without one, in some columns.
    pub units: Vec<PlainUnit>,
    /// What becomes of rows that look like totals or other summaries.
    pub totals: Option<Totals>,
}

/// The unit of a column's plain numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainUnit {
    /// The column's name.
    pub column: String,
    /// Such as `%` or `kg`. If it is empty, 0.2 beside `20%` is the same amount.
    pub unit: String,
}

/// What becomes of a row that looks like a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Totals {
    /// It is a record.
    Keep,
    /// It is left out.
    Skip,
    /// It is a record, unless it is the last and holds sums beyond doubt. The others keep their places.
    KeepInPlace,
}

/// Which column has some role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnChoice {
    /// The one that the values show, if any.
    #[default]
    Recognised,
    /// This one.
    Named(String),
    /// None.
    Absent,
}

/// What is known of a table before its schema is inferred. Columns go by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// How it is written.
    pub spelling: Spelling,
    /// The columns to predict.
    pub targets: Vec<String>,
    /// What the targets are.
    pub task: Option<TaskKind>,
    /// Columns that are numbers, categories or dates, though they look like something else.
    pub keep: Vec<String>,
    /// The column that names subjects.
    pub group: ColumnChoice,
    /// Whether these are only the first rows of a stream.
    pub is_beginning: bool,
    /// Whether the rows are steps in time, so that texts such as `2023/24` are years and no categories.
    pub is_series: bool,
}

impl Spelling {
    pub(super) fn plain_unit(&self, column: &str) -> Option<&str> {
        let key = super::fold_label(column);
        let found = self.units.iter().find(|given| super::fold_label(&given.column) == key);
        found.map(|given| given.unit.as_str())
    }
}
