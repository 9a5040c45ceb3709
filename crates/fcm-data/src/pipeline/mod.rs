//! From a table's raw columns to predictions: text labels, categories, dates and missing values.
//!
//! A [`Task`] settles what each column is. A [`Pipeline`] learns everything else from the rows that it
//! is given, so nothing leaks from those that test it.

mod date_part;
mod encoder;
mod evaluation;
mod explanation;
mod labels;
mod prediction;
mod profile;
mod reading;
mod relevance;
pub(crate) mod targets;
mod task;

use std::borrow::Cow;

pub use date_part::DatePart;
use encoder::Encoder;
pub use encoder::Feature;
pub use evaluation::{
    Evaluation, HeldOutRow, Tally, class_indices, cross_validate, cross_validate_watched,
};
pub use explanation::Background;
pub use labels::{Answers, LABEL_THRESHOLD};
pub use prediction::Predicted;
use profile::Profile;
use rayon::prelude::*;
pub use reading::{Encoded, Records};
use serde::{Deserialize, Serialize};
pub use task::{Task, TaskKind, TaskOptions};

use crate::model::{Dataset, Estimator, HeldOutErrors, Intake, ModelNames, Predictor, Shape};
use crate::observer::{Watch, part, report, unwatched};
use crate::schema::{Case, FAR, Field, Notation, Range, Schema};
use crate::{Error, Note, Result, TooLarge, spread_indices};

/// The most features, once categories and dates are spelt out.
pub const MAX_FEATURES: usize = 2000;
/// The most for a model that takes them raw.
pub const MAX_RAW_FEATURES: usize = 50_000;
/// The most rows times features.
pub const MAX_VALUES: usize = 200_000_000;
/// The columns' usual values are taken from so many rows.
const PROFILED_ROWS: usize = 2000;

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
    /// For each target, if they are labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    answers: Vec<Answers>,
    /// The mean of the training rows' features. A category's is its first level.
    reference: Vec<f64>,
    /// Whether the model takes categories and blanks as they are.
    #[serde(default)]
    is_raw: bool,
    /// For each of the model's features, its index in the columns' order. Empty if that is the model's too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    order: Vec<usize>,
    /// The ends within which each feature is kept. Format version 1 has neither these nor the next three.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    limits: Vec<[f64; 2]>,
    /// For each column.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    profiles: Vec<Profile>,
    /// Of each class among the training rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    class_shares: Vec<f64>,
    /// For each target, if they were measured for a model that has none of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    errors: Vec<HeldOutErrors>,
    relevance: relevance::Relevance,
    model: M,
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
        let mut pipeline = Self::fit_lazily(task, estimator, &mut part(watch, 0.0..0.9))?;
        pipeline.settle_relevance(&mut part(watch, 0.9..1.0))?;
        report(watch, 1.0).map(|()| pipeline)
    }

    /// As [`fit_watched`](Self::fit_watched), but the [`relevance`](Self::relevance) is measured when it is first asked
    /// for, and is saved only from then on. A few hundred rows stay in memory for that, and are never saved.
    ///
    /// # Errors
    /// As there.
    pub fn fit_lazily(
        task: &Task,
        estimator: &impl Estimator<Model = M>,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let every_row: Vec<_> = (0..task.rows().len()).collect();
        let (mut pipeline, data) = Self::fit_rows(task, &every_row, estimator, watch)?;
        pipeline.keep_sample(&data);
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
        let (intake, mut picked) = (estimator.intake(), picked.to_vec());
        if intake.needs_time_order && task.is_newest_first() {
            picked.reverse();
        }
        let (layout, data) = Pipeline::prepare(task, &picked, intake)?;
        let model = estimator.fit_watched(&data, watch)?;
        Ok((layout.with_model(model), data))
    }

    /// Refuses a pipeline whose parts do not fit each other. Call it on one that was loaded.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn check(&self) -> Result<()> {
        let width = self.width();
        let shape = Shape { features: width, outputs: self.output_names().len() };
        let mut order = self.order.clone();
        order.sort_unstable();
        let is_consistent = self.model.shape() == Some(shape)
            && self.reference.len() == width
            && (order.is_empty() || order.into_iter().eq(0..width))
            && [0, width].contains(&self.limits.len())
            && [0, self.columns.len()].contains(&self.profiles.len())
            && self.profiles.iter().all(|profile| profile.fits(&self.columns))
            && [0, self.classes.len()].contains(&self.class_shares.len())
            && (self.schema.is_empty()
                || self.schema.fields.len() == self.columns.len() + self.targets.len())
            && (self.targets.len() == 1 || self.classes.is_empty())
            && (self.answers.is_empty()
                || (self.answers.len() == self.targets.len() && self.classes.is_empty()))
            && [0, self.columns.len()].contains(&self.relevance.shares().len());
        if is_consistent { Ok(()) } else { Err(Error::Damaged) }
    }
}

impl Pipeline<()> {
    /// Learns how to read the columns from some of a task's rows, and gives those rows' features.
    fn prepare(task: &Task, picked: &[usize], intake: Intake) -> Result<(Self, Dataset)> {
        let rows: Vec<_> = picked.iter().map(|&at| task.rows()[at]).collect();
        let inputs: Vec<_> = task.inputs().collect();
        let columns: Vec<_> = inputs
            .par_iter()
            .map(|(column, field)| Encoder::fit(column, field, &rows, intake.is_raw))
            .collect();
        let read =
            columns.iter().map(Encoder::name).chain(task.target_names().iter().map(String::as_str));
        let mut schema = task.schema().only(read);
        // Notes go by these ranges, so they must be the ones that far values are held to.
        schema.fields.par_iter_mut().zip(&inputs).for_each(|(field, (column, _))| {
            if let Some(numbers) = column.values.numbers().filter(|_| field.range.is_some()) {
                field.range = Range::of(&rows.iter().map(|&row| numbers[row]).collect::<Vec<_>>());
            }
        });
        let mut pipeline = Self {
            schema,
            columns,
            source_columns: task.frame().headings(),
            targets: task.target_names().to_vec(),
            classes: Vec::new(),
            answers: task.answers().unwrap_or_default().to_vec(),
            reference: Vec::new(),
            is_raw: intake.is_raw,
            order: Vec::new(),
            limits: Vec::new(),
            profiles: Vec::new(),
            class_shares: Vec::new(),
            errors: Vec::new(),
            relevance: Default::default(),
            model: (),
        };
        TooLarge::check(
            "features",
            pipeline.width(),
            if intake.is_raw { MAX_RAW_FEATURES } else { MAX_FEATURES },
        )?;
        TooLarge::check("values", pipeline.width() * rows.len(), MAX_VALUES)?;
        let profiled: Vec<_> =
            spread_indices(rows.len(), PROFILED_ROWS).into_iter().map(|at| rows[at]).collect();
        pipeline.profiles =
            profile::fit(&pipeline.columns, &pipeline.cells(task.frame(), &profiled)?);

        let (values, features) = (pipeline.features_in(task.frame(), &rows)?, pipeline.features());
        let (targets, counts) = (
            task.targets().pick(picked),
            features.iter().map(|feature| feature.levels.as_ref().map(Vec::len)),
        );
        let data = if intake.is_raw {
            Dataset::raw(values, counts.collect(), targets)
        } else {
            Dataset::new(values, targets)
        };
        let mut data = data?
            .ordered(task.is_ordered())
            .grouped(task.groups().map(|groups| picked.iter().map(|&at| groups[at]).collect()))?
            .weighted(
                task.weights()
                    .filter(|_| intake.takes_weights)
                    .map(|weights| picked.iter().map(|&at| weights[at]).collect()),
            )?
            .named(
                features.into_iter().map(|feature| feature.name).collect(),
                task.target_names().to_vec(),
            )?;
        if intake.depends_on_order {
            pipeline.order = data.order_by_values();
            data = data.reordered(&pipeline.order);
        }
        pipeline.summarise(&data);
        if intake.takes_unlabelled {
            let rows = task.unlabelled_rows();
            TooLarge::check("values", pipeline.width() * rows.len(), MAX_VALUES)?;
            data = data.with_unlabelled(Some(pipeline.features_in(task.frame(), &rows)?))?;
        }
        Ok((pipeline, data))
    }

    fn summarise(&mut self, data: &Dataset) {
        let limits = |[low, high]: [f64; 2]| match high - low {
            width @ 0.0.. => [low - FAR * width, high + FAR * width],
            _ => [0.0, 0.0],
        };
        self.limits = data.features().ranges().into_iter().map(limits).collect();
        self.reference = data.features().means();
        for ((mean, limits), count) in self
            .reference
            .iter_mut()
            .zip(&mut self.limits)
            .zip(data.level_counts().unwrap_or_default())
        {
            // A weekday that training lacks must stay itself.
            *limits = count.map_or(*limits, |count| [0.0, count as f64]);
            *mean = if mean.is_nan() || count.is_some() { limits[0] } else { *mean };
        }
        self.classes = data.names().classes;
        self.class_shares = vec![0.0; self.classes.len()];
        data.labels().into_iter().flatten().for_each(|&label| self.class_shares[label] += 1.0);
        self.class_shares.iter_mut().for_each(|share| *share /= data.rows() as f64);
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
            answers: self.answers.clone(),
            reference: self.reference.clone(),
            is_raw: self.is_raw,
            order: self.order.clone(),
            limits: self.limits.clone(),
            profiles: self.profiles.clone(),
            class_shares: self.class_shares.clone(),
            errors: self.errors.clone(),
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
        self.features().into_iter().map(|feature| feature.name).collect()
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

    /// How each target says no and yes, if they are labels. A score from [`LABEL_THRESHOLD`] on is then a yes.
    pub fn answers(&self) -> Option<&[Answers]> {
        (!self.answers.is_empty()).then_some(&self.answers)
    }

    /// Each class's share of the training rows. Empty for a regressor, and in format version 1.
    pub fn class_shares(&self) -> &[f64] {
        &self.class_shares
    }

    /// The name of each class, or of each target.
    pub fn output_names(&self) -> &[String] {
        self.classes().unwrap_or(&self.targets)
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

    /// What the model cannot see of its training table.
    pub fn notes(&self) -> Vec<Note> {
        let note = |column: &Encoder| match column {
            Encoder::Category { name, levels }
                if !self.is_raw && levels.len() == encoder::MOST_INDICATORS =>
            {
                let share = 1.0 - levels.iter().map(|(_, share)| share).sum::<f64>();
                (share > 1e-9).then(|| Note::RareLevels {
                    column: name.clone(),
                    kept: levels.len(),
                    share,
                })
            }
            _ => None,
        };
        self.columns.iter().filter_map(note).collect()
    }
}
