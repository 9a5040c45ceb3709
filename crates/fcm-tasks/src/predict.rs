//! Applies a fitted [`Model`] to new rows. See there for an example.

use fcm_data::model::Predictor;
use fcm_data::schema::Spelling;
use fcm_data::{Column, Samples, argmax};
use fcm_plot::{Cell, ResultColumn, ResultTable, Style};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::model::Also;
use crate::{Context, Model, NoteKind, Result, TableSource};

/// How to read the new rows, and what to pass through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictRequest {
    /// Columns to copy into the result, such as an ID.
    pub copy: Vec<String>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// What a model says of each row. It serialises as its [`table`](Self::table), under the key `rows`.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// The target columns.
    pub targets: Vec<String>,
    /// Empty for a regressor.
    pub classes: Vec<String>,
    /// For each row, a score for each class, or each target's predicted value.
    pub scores: Samples,
    /// For each row, each class's probability, if the model has those.
    pub probabilities: Option<Samples>,
    copied: Vec<ResultColumn>,
    /// For each record without any value, the number of rows above it.
    blanks: Vec<usize>,
}

impl PredictRequest {
    /// Predicts every record. Columns are matched by name or, without a header, by position.
    ///
    /// # Errors
    /// If one of the model's columns is missing, or a cell cannot be read as in training.
    pub fn run<'a>(
        &self,
        model: &Model,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Predictions> {
        self.predict(model, data.into(), context)
    }

    fn predict(
        &self,
        model: &Model,
        data: TableSource<'_>,
        context: &mut Context<'_>,
    ) -> Result<Predictions> {
        let pipeline = model.pipeline();
        let copied =
            self.copy.iter().map(|name| data.position(name)).collect::<Result<Vec<_>>>()?;
        let rows =
            data.new_rows(pipeline, Also::Copies(&copied), &self.spelling, "data", context)?;
        let encoded = rows.encode(pipeline, context)?;
        let (columns, lines) = (encoded.frame.columns(), encoded.frame.lines());
        let gap = lines.windows(2).find(|pair| pair[1] > pair[0] + 1);
        context.notes_about("data", gap.map(|pair| NoteKind::NoRecord { line: pair[1] - 1 }));

        let scores = pipeline.model().predict(&encoded.features)?;
        let probabilities = pipeline.classes().and_then(|_| {
            let mut shares = scores.clone();
            let are_known = shares.rows_mut().all(|row| pipeline.model().to_probabilities(row));
            are_known.then_some(shares)
        });
        let at_position =
            |&position: &usize| columns.iter().find(|column| column.position == position);
        let rows_above = |blank: &usize| lines.partition_point(|line| line <= blank);
        Ok(Predictions {
            targets: pipeline.target_names().to_vec(),
            classes: pipeline.classes().unwrap_or_default().to_vec(),
            scores,
            probabilities,
            copied: copied.iter().filter_map(at_position).map(copy).collect(),
            blanks: rows.blank_records.iter().map(rows_above).collect(),
        })
    }
}

impl Predictions {
    /// Each row's class. A regressor has none; its values are the [`scores`](Self::scores).
    pub fn labels(&self) -> Vec<String> {
        self.scores.rows().filter_map(|scores| self.classes.get(argmax(scores)).cloned()).collect()
    }

    /// The copied columns, the predictions and any probabilities. A record without any value gets an empty
    /// row, so that the others keep their places.
    pub fn table(&self) -> ResultTable {
        let numbers = |name: String, all: &Samples, at: usize| {
            ResultColumn::new(name, all.column(at).map(number))
        };
        let mut columns = self.copied.clone();
        if self.classes.is_empty() {
            for (at, target) in self.targets.iter().enumerate() {
                let name = if self.targets.len() == 1 {
                    "prediction".into()
                } else {
                    format!("prediction {target}")
                };
                columns.push(numbers(name, &self.scores, at).styled(Style::Significant));
            }
        } else {
            columns.push(ResultColumn::new("prediction", self.labels()).styled(Style::Significant));
        }
        if let Some(shares) = &self.probabilities {
            let of_class = |(at, class)| {
                numbers(format!("probability {class}"), shares, at).styled(Style::Fixed(3))
            };
            columns.extend(self.classes.iter().enumerate().map(of_class));
        }
        for column in columns.iter_mut().filter(|_| !self.blanks.is_empty()) {
            let blanks = self.blanks.iter().map(|&row| (row, Cell::Empty));
            let mut cells: Vec<_> = blanks.chain(column.cells.drain(..).enumerate()).collect();
            cells.sort_by_key(|&(row, _)| row);
            column.cells.extend(cells.into_iter().map(|(_, cell)| cell));
        }
        ResultTable::new(columns)
    }
}

impl Serialize for Predictions {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Predictions", 1)?;
        fields.serialize_field("rows", &self.table())?;
        fields.end()
    }
}

fn copy(Column { name, values, .. }: &Column) -> ResultColumn {
    let cell =
        |row| values.numbers().map_or_else(|| values.text(row).into(), |all| number(all[row]));
    ResultColumn::new(name, (0..values.len()).map(cell)).styled(Style::Label)
}

fn number(value: f64) -> Cell {
    value.is_finite().then_some(value).into()
}

/// A table of predictions as people are shown it: classes stand to the left, and a missing one is spelt out.
pub fn for_people(mut table: ResultTable) -> ResultTable {
    for column in table.columns.iter_mut().filter(|column| column.style == Style::Significant) {
        if column.cells.iter().any(|cell| matches!(cell, Cell::Text(_))) {
            column.style = Style::Label;
        }
        column
            .cells
            .iter_mut()
            .filter(|cell| **cell == Cell::Empty)
            .for_each(|cell| *cell = "none".into());
    }
    table
}
