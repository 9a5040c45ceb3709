//! Tells the classes of new series.

use fcm_data::argmax;
use fcm_data::schema::{ColumnChoice, Spelling};
use fcm_plot::{ResultColumn, ResultTable, Style};
use serde::{Deserialize, Serialize};

use super::WholeSeriesModel;
use super::reading::{SeriesTable, key_columns};
use crate::{About, Context, Result, TableSource};

/// How to read the new series, where that differs from the training table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeriesPredictRequest {
    /// The columns that name the series. If the list is empty, the whole table is one.
    pub series: Option<Vec<String>>,
    /// Which column orders the rows. Unless one or none is chosen, it is the training table's.
    pub time: ColumnChoice,
    /// How the table is written.
    pub spelling: Spelling,
}

/// What a model says of each series, in the order of their first rows.
#[derive(Clone, Debug, PartialEq)]
pub struct SeriesPredictions {
    /// The columns that name the series.
    pub key_columns: Vec<String>,
    /// Each series' cells in those.
    pub keys: Vec<Vec<String>>,
    /// Each series' class, unless it is too short.
    pub predictions: Vec<Option<String>>,
}

impl SeriesPredictRequest {
    /// Predicts every series. Columns are matched by name.
    ///
    /// # Errors
    /// If one of the model's columns is missing, a cell cannot be read as in training, or every series is too short.
    pub fn run<'a>(
        &self,
        model: &WholeSeriesModel,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<SeriesPredictions> {
        self.predict(model, data.into(), context)
    }

    fn predict(
        &self,
        model: &WholeSeriesModel,
        data: TableSource<'_>,
        context: &mut Context<'_>,
    ) -> Result<SeriesPredictions> {
        let mut hints = model.layout.hints(&data, &self.spelling);
        hints.series = self.series.clone().unwrap_or(hints.series);
        if self.time != ColumnChoice::Recognised {
            hints.time = self.time.clone();
        }
        let mut table = SeriesTable::read(data, hints, &[], "data", context)?;
        let keys = table.keys();
        let places = table.drop_short(context)?;
        let scores = model.model.state.scores(&table.series, context.watch()).about("data")?;
        let mut predictions = vec![None; keys.len()];
        for (place, scores) in places.into_iter().zip(scores.rows()) {
            predictions[place] = model.classes().get(argmax(scores)).cloned();
        }
        Ok(SeriesPredictions { key_columns: table.key_columns, keys, predictions })
    }
}

impl SeriesPredictions {
    /// A row for each series, with its name and its `prediction`.
    pub fn table(&self) -> ResultTable {
        let mut columns = key_columns(&self.key_columns, self.keys.iter());
        let classes = self.predictions.iter().map(Option::as_ref);
        columns.push(ResultColumn::new("prediction", classes).styled(Style::Significant));
        ResultTable::new(columns)
    }
}
