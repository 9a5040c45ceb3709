//! From a table's raw columns to predictions: text labels, categories, dates and missing values.
//!
//! A [`Task`] settles what each column is. A [`Pipeline`] learns everything else from the rows that it
//! is given, so nothing leaks from those that test it.

mod encoder;
mod evaluation;
mod targets;
mod task;

use std::borrow::Cow;
use std::ops::Range;

use encoder::Encoder;
pub use evaluation::{Evaluation, Tally, cross_validate, cross_validate_watched};
use serde::{Deserialize, Serialize};
pub use task::{Task, TaskKind, TaskOptions};

use crate::model::{self, Dataset, Estimator, ModelNames, Predictor, Shape, Targets};
use crate::observer::{Watch, unwatched};
use crate::schema::{Case, Field, Notation, Schema, Spelling, Totals};
use crate::{Error, Frame, Note, Result, Samples, Scaler, spread_indices};

/// The most features, once categories and dates are spelt out.
pub const MAX_FEATURES: usize = 2000;
/// The most rows times features.
pub const MAX_VALUES: usize = 200_000_000;
/// The rows on which relevance is measured.
const RELEVANCE_ROWS: usize = 256;

/// A fitted model, with how it reads a table. It keeps no rows, unless the model does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pipeline<M> {
    columns: Vec<Encoder>,
    /// Of those columns and the targets. Format version 1 has none.
    #[serde(default, skip_serializing_if = "Schema::is_empty")]
    schema: Schema,
    /// The training table's headings by position, for a table that has none. Unread ones are empty.
    source_columns: Vec<String>,
    targets: Vec<String>,
    /// Empty for a regressor.
    classes: Vec<String>,
    /// The mean of the training rows' features, from which contributions count.
    reference: Vec<f64>,
    /// Each column's share, or empty if that was not measured.
    relevance: Vec<f64>,
    model: M,
}

/// A table's rows as a model's features.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// A row for each.
    pub features: Samples,
    /// The records, with the model's columns read.
    pub frame: Frame,
    /// How missing, unseen and far values were treated, for the user to see.
    pub notes: Vec<Note>,
}

impl<M: Predictor> Pipeline<M> {
    /// Fits to all of a task's rows, and measures each column's relevance.
    ///
    /// # Errors
    /// Those of the estimator, and [`Error::TooLarge`] beyond [`MAX_FEATURES`] or [`MAX_VALUES`].
    pub fn fit(task: &Task, estimator: &impl Estimator<Model = M>) -> Result<Self> {
        Self::fit_watched(task, estimator, unwatched())
    }

    /// As [`fit`](Self::fit), with an observer.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    pub fn fit_watched(
        task: &Task,
        estimator: &impl Estimator<Model = M>,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let every_row: Vec<_> = (0..task.rows().len()).collect();
        let (mut pipeline, data) = Self::fit_rows(task, &every_row, estimator, watch)?;
        let rows = data.features().pick(&spread_indices(data.rows(), RELEVANCE_ROWS));
        let units = match data.targets() {
            Targets::Values(values) => {
                Scaler::standard(values, 1.0).columns().iter().map(|&[_, factor]| factor).collect()
            }
            Targets::Classes { .. } => vec![1.0],
        };
        pipeline.relevance = model::relevance(&pipeline.model, &pipeline.groups(), &rows, &units)?;
        Ok(pipeline)
    }

    /// As [`fit_watched`](Self::fit_watched), without the relevance.
    ///
    /// # Errors
    /// As there.
    pub fn fit_quickly(
        task: &Task,
        estimator: &impl Estimator<Model = M>,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let every_row: Vec<_> = (0..task.rows().len()).collect();
        Ok(Self::fit_rows(task, &every_row, estimator, watch)?.0)
    }

    /// `picked` counts among the task's rows.
    fn fit_rows(
        task: &Task,
        picked: &[usize],
        estimator: &impl Estimator<Model = M>,
        watch: Watch<'_>,
    ) -> Result<(Self, Dataset)> {
        let rows: Vec<_> = picked.iter().map(|&at| task.rows()[at]).collect();
        let columns: Vec<_> =
            task.inputs().map(|(column, field)| Encoder::fit(column, field, &rows)).collect();
        let names: Vec<_> = columns.iter().flat_map(Encoder::feature_names).collect();
        let schema = task.schema().only(
            columns.iter().map(Encoder::name).chain(task.target_names().iter().map(String::as_str)),
        );
        let (features, _) = encoder::encode(&columns, &schema, task.frame(), &rows)?;
        let groups = task.groups().map(|groups| picked.iter().map(|&at| groups[at]).collect());
        let data = Dataset::new(features, task.targets().pick(picked))?
            .ordered(task.is_ordered())
            .grouped(groups)?;
        let data = data.named(names, task.target_names().to_vec())?;
        let pipeline = Self {
            model: estimator.fit_watched(&data, watch)?,
            source_columns: task.frame().headings(),
            targets: task.target_names().to_vec(),
            classes: data.names().classes,
            reference: data.features().means(),
            relevance: Vec::new(),
            columns,
            schema,
        };
        Ok((pipeline, data))
    }

    /// Refuses a pipeline whose parts do not fit each other. Call it on one that was loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn check(&self) -> Result<()> {
        let width = self.columns.iter().map(Encoder::width).sum();
        let shape = Shape { features: width, outputs: self.output_names().len() };
        let is_consistent = self.model.shape() == Some(shape)
            && self.reference.len() == width
            && (self.schema.is_empty()
                || self.schema.fields.len() == self.columns.len() + self.targets.len())
            && (self.targets.len() == 1 || self.classes.is_empty())
            && [0, self.columns.len()].contains(&self.relevance.len());
        if is_consistent { Ok(()) } else { Err(Error::Damaged) }
    }

    /// The scores of the average training row.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn base_scores(&self) -> Result<Vec<f64>> {
        Ok(self.model.predict(&Samples::from_rows(&[&self.reference])?)?.row(0).to_vec())
    }

    /// What each column adds to the [`base_scores`](Self::base_scores) for one encoded row.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of features.
    pub fn contributions(&self, features: &[f64]) -> Result<Samples> {
        model::contributions(&self.model, &self.groups(), &self.reference, features)
    }
}

impl<M> Pipeline<M> {
    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The same pipeline around another model, such as a wrapper.
    pub fn with_model<N>(&self, model: N) -> Pipeline<N> {
        Pipeline {
            columns: self.columns.clone(),
            schema: self.schema.clone(),
            source_columns: self.source_columns.clone(),
            targets: self.targets.clone(),
            classes: self.classes.clone(),
            reference: self.reference.clone(),
            relevance: self.relevance.clone(),
            model,
        }
    }

    /// The columns that it reads, each with whether it holds numbers.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, bool)> {
        self.columns.iter().map(|column| (column.name(), column.is_numeric()))
    }

    /// The training table's headings by position. Those of columns that were not read are empty.
    pub fn source_columns(&self) -> &[String] {
        &self.source_columns
    }

    /// The names of the model's features.
    pub fn feature_names(&self) -> Vec<String> {
        self.columns.iter().flat_map(Encoder::feature_names).collect()
    }

    /// The names of the features, the classes and the targets.
    pub fn names(&self) -> ModelNames {
        let (classes, targets) = (self.classes.clone(), self.targets.clone());
        ModelNames { features: self.feature_names(), classes, targets }
    }

    /// The target columns' names.
    pub fn target_names(&self) -> &[String] {
        &self.targets
    }

    /// The classes' names, unless it is a regressor.
    pub fn classes(&self) -> Option<&[String]> {
        (!self.classes.is_empty()).then_some(&self.classes)
    }

    /// The name of each class, or of each target.
    pub fn output_names(&self) -> &[String] {
        self.classes().unwrap_or(&self.targets)
    }

    /// Each column's share in moving the scores, by [`model::relevance`] on training rows.
    pub fn relevance(&self) -> &[f64] {
        &self.relevance
    }

    /// The mean of the training rows' features.
    pub fn average_row(&self) -> &[f64] {
        &self.reference
    }

    /// How it reads its columns, and then its targets.
    pub fn schema(&self) -> Cow<'_, Schema> {
        if !self.schema.is_empty() {
            return Cow::Borrowed(&self.schema);
        }
        let target = |name: &String| match self.classes() {
            Some(_) => Field::new(name, Notation::Label(Case::Ignore)),
            None => Field::numbers(name),
        };
        let fields =
            self.columns.iter().map(Encoder::plain_field).chain(self.targets.iter().map(target));
        Cow::Owned(Schema { fields: fields.collect() })
    }

    /// The features of every record of a table, whose columns are matched by name.
    ///
    /// # Errors
    /// [`Error::NoColumn`], or [`Error::At`] for a cell that cannot be read as in training.
    pub fn encode(&self, frame: &Frame) -> Result<Encoded> {
        self.encode_spelt(frame, &Spelling::default())
    }

    /// As [`encode`](Self::encode), for a table of which more is known.
    ///
    /// # Errors
    /// As [`encode`](Self::encode).
    pub fn encode_spelt(&self, frame: &Frame, spelling: &Spelling) -> Result<Encoded> {
        let schema = self.schema().only(self.columns.iter().map(Encoder::name));
        let spelling =
            Spelling { totals: spelling.totals.or(Some(Totals::KeepInPlace)), ..spelling.clone() };
        let crate::schema::Reading { frame, mut notes } = schema.read(frame, &spelling)?;
        let rows: Vec<_> = (0..frame.rows()).collect();
        let (features, replacements) = encoder::encode(&self.columns, &schema, &frame, &rows)?;
        notes.extend(replacements.into_iter().chain(schema.far_values(&frame)));
        Ok(Encoded { features, frame, notes })
    }

    fn groups(&self) -> Vec<Range<usize>> {
        let next = |end: &mut usize, column: &Encoder| {
            Some(std::mem::replace(end, *end + column.width())..*end)
        };
        self.columns.iter().scan(0, next).collect()
    }
}
