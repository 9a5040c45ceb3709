//! A filled table, and how far to trust it.

use std::fmt;

use fcm_data::{Frame, Place};
use fcm_ml::stcn::{HeldOut, Weights};
use fcm_plot::numbers::{counted, significant};
use fcm_plot::{Bar, BarChart, Block, Caption, Cell, Panel, ResultTable, Style, cells};
use serde::Serialize;

use crate::present::title;

const MOST_BARS: usize = 40;
const METHOD: &str = "Known cells were hidden in five folds, and then estimated.";

/// The numbers that were filled in, and the errors to expect of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FillResult {
    /// The table's rows.
    pub rows: usize,
    /// The network's weights.
    pub weights: Weights,
    /// Its steps.
    pub steps: usize,
    /// Each column of numbers that took part.
    pub columns: Vec<FilledColumn>,
    /// Row after row.
    pub cells: Vec<FilledCell>,
    #[serde(skip)]
    pub(super) source: Frame,
}

/// How well a column's known cells came back when they were hidden. With under ten, it has no errors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FilledColumn {
    /// Its heading.
    pub column: String,
    /// The cells that were filled.
    pub blanks: usize,
    /// The network's root mean squared error on held-out rows, in the column's units.
    pub rmse: Option<f64>,
    /// That of the column's mean.
    pub mean_rmse: Option<f64>,
    /// What its blanks get.
    pub filled_by: FilledBy,
}

/// Where a column's estimates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FilledBy {
    /// The network, which beat the mean by a standard error.
    Stcn,
    /// The mean of its known cells.
    Mean,
}

/// One blank, and its estimate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FilledCell {
    /// Counted from 1 below the header, without empty rows.
    pub row: usize,
    /// Its column's heading.
    pub column: String,
    /// Rounded to the second digit of its column's error. A percentage is a fraction.
    pub value: f64,
    /// The same, as its column writes numbers.
    #[serde(skip)]
    pub text: String,
    /// Where it is in its file.
    #[serde(skip)]
    pub place: Place,
    /// Its column's, among the source's.
    #[serde(skip)]
    pub(super) index: usize,
}

impl FillResult {
    /// A row for each of the table's. Cells that were text stay text.
    pub fn table(&self) -> ResultTable {
        let sources = self.source.columns();
        let mut table = ResultTable::new(sources.iter().map(crate::predict::copy));
        for cell in &self.cells {
            table.columns[cell.index].cells[cell.row - 1] =
                match sources[cell.index].values.numbers() {
                    Some(_) => Cell::Number(cell.value),
                    None => Cell::from(&cell.text),
                };
        }
        table
    }

    /// For people: the errors of the columns that had blanks, or else of all. `source` names the table.
    pub fn blocks(&self, source: &str) -> Vec<Block> {
        let row = |column: &FilledColumn| {
            let FilledColumn { column, blanks, rmse, mean_rmse, filled_by } = column;
            cells![column, *blanks, *rmse, *mean_rmse, filled_by.to_string()]
        };
        let headings = ["Column", "Blanks", "RMSE", "RMSE of the mean", "Filled by"];
        let styles = [Style::Label, Style::Plain, Style::Significant, Style::Significant];
        let (rows, blanks) = (counted(self.rows, "row"), counted(self.cells.len(), "blank"));
        vec![
            Block::Text(format!("{source}: {rows}, {blanks} filled")),
            Block::Text(format!(
                "Model: stcn, with {} weights and {}",
                self.weights,
                counted(self.steps, "step")
            )),
            Block::Text(METHOD.into()),
            Block::Table(ResultTable::from_rows(headings, self.shown().map(row)).styled(styles)),
        ]
    }

    /// A bar for each of those columns, with the network's error as a percentage of the mean's.
    pub fn chart(&self, source: &str) -> BarChart {
        let bar = |column: &FilledColumn| {
            let percent = 100.0 * column.rmse? / column.mean_rmse.filter(|&error| error > 0.0)?;
            Some((column.column.clone(), Bar::Value(percent)))
        };
        let mut bars: Vec<_> = self.shown().filter_map(bar).collect();
        let mut notes =
            vec![METHOD.into(), "At 100, the network is no better than the column's mean.".into()];
        notes.extend(
            (bars.len() > MOST_BARS).then(|| format!("The first {MOST_BARS} columns are drawn.")),
        );
        bars.truncate(MOST_BARS);
        let (labels, bars) = bars.into_iter().unzip();
        BarChart {
            caption: Caption { title: title("Errors of filling", source), notes },
            labels,
            panels: vec![Panel::new("", "RMSE, in percent of the mean's", bars)],
        }
    }

    fn shown(&self) -> impl Iterator<Item = &FilledColumn> {
        self.columns.iter().filter(|column| column.blanks > 0 || self.cells.is_empty())
    }
}

impl FilledColumn {
    pub(super) fn new(column: &str, blanks: usize, held_out: HeldOut) -> Self {
        let HeldOut { rmse, mean_rmse, is_measured, beats_mean } = held_out;
        Self {
            column: column.into(),
            blanks,
            rmse: is_measured.then_some(rmse),
            mean_rmse: is_measured.then_some(mean_rmse),
            filled_by: if beats_mean { FilledBy::Stcn } else { FilledBy::Mean },
        }
    }
}

/// Such as `"Depth": 3 blanks filled by stcn; held-out RMSE 0.412 by stcn, and 1.93 by the mean`.
impl fmt::Display for FilledColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?}: {} filled by {}; ",
            self.column,
            counted(self.blanks, "blank"),
            self.filled_by
        )?;
        match self.rmse.map(significant).zip(self.mean_rmse.map(significant)) {
            Some((network, mean)) => {
                write!(f, "held-out RMSE {network} by stcn, and {mean} by the mean")
            }
            None => write!(f, "too few of its cells are known to measure the error"),
        }
    }
}

impl fmt::Display for FilledBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
