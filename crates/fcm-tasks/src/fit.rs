//! Fits a classifier or regressor to a table.
//!
//! ```
//! use fcm_io::{FrameReader, Input};
//! use fcm_tasks::{Context, fit::FitRequest};
//!
//! let table = Input::from_bytes("fish.csv", "Length,Kind\n3.5,fry\n41,adult\n2.5,fry\n38,adult\n");
//! let mut request = FitRequest { target: vec!["Kind".into()], model: "tree".into(), ..Default::default() };
//! request.params.insert("leaves".into(), 2.into());
//! let fitted = request.run(FrameReader::open(table, None)?, &mut Context::default())?;
//! assert_eq!(fitted.summary.columns, ["Length"]);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;

use fcm_data::model::{Estimator, Predictor, Targets};
use fcm_data::observer::part;
use fcm_data::params::{Params, as_typed};
use fcm_data::pipeline::{Pipeline, Task, TaskKind, TaskOptions, cross_validate_watched};
use fcm_data::schema::{ColumnChoice, Role, Spelling};
use fcm_data::{Frame, Note};
use fcm_efs::learners::Sasyno;
use fcm_io::ColumnKind;
use fcm_plot::numbers::counted;
use serde::{Deserialize, Serialize};

use crate::model::targets_in_words;
use crate::registry::{AnyEstimator, Kind};
use crate::{About, Context, Misuse, Model, ModelSummary, NoteKind, Registry, Result, TableSource};

/// The model that is fitted unless another is named.
pub const DEFAULT_MODEL: &str = "boosted-rules";
/// The folds on which a model without held-out errors of its own is given those.
const INTERVAL_FOLDS: usize = 8;

/// What to predict from a table, and by which model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FitRequest {
    /// The column of classes, or the columns of numbers or of yes/no labels, to predict.
    pub target: Vec<String>,
    /// The model's name in the registry.
    pub model: String,
    /// Its settings that differ from the defaults.
    pub params: Params,
    /// Whether to choose among several settings, by validation within the training rows.
    pub tune: bool,
    /// Whether made-up rows (SASYNO) bring each class of the training rows up to the size of the largest.
    pub oversample: bool,
    /// Seeds the model, and shuffles stratified folds.
    pub seed: Option<u64>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use, though they look like IDs.
    pub keep: Vec<String>,
    /// Columns whose numbers are categories.
    pub categorical: Vec<String>,
    /// By default, text is classes, and so are a few whole numbers that are not counts.
    pub task: Option<TaskKind>,
    /// The column that names subjects, whose rows are held out together.
    pub group: ColumnChoice,
    /// The column that holds each row's weight, for a model that takes those.
    pub weight: Option<String>,
    /// Whether any other model takes whole weights too, as that many copies of each row. Only a frame has them.
    pub repeats_rows: bool,
    /// Whether to cross-validate a regressor that does not do so itself, so that it can give intervals.
    pub intervals: bool,
    /// Whether rows are held out in blocks. By default they are if neighbours are alike.
    pub blocked: Option<bool>,
    /// How the table is written.
    pub spelling: Spelling,
}

/// A model, and what it was fitted to.
#[derive(Debug, Serialize)]
pub struct Fitted {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// What it predicts, and from what.
    #[serde(flatten)]
    pub summary: ModelSummary,
    /// The table.
    #[serde(flatten)]
    pub training: TrainingTable,
}

/// What a table was taken to hold. It displays as `300 rows, 5 columns to predict Bloom (2 classes)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrainingTable {
    /// Each column's role, by its name.
    pub roles: BTreeMap<String, Role>,
    /// The number of rows that have every target.
    #[serde(skip)]
    pub rows: usize,
    /// Whether those are whole series.
    #[serde(skip)]
    pub are_series: bool,
    /// The number of columns that give features.
    #[serde(skip)]
    pub inputs: usize,
    /// The target columns.
    #[serde(skip)]
    pub targets: Vec<String>,
    /// The number of classes, unless the targets are numbers.
    #[serde(skip)]
    pub classes: Option<usize>,
    /// Whether the targets are yes/no labels.
    #[serde(skip)]
    pub has_labels: bool,
}

impl FitRequest {
    /// Fits the model to every row that has the targets.
    ///
    /// # Errors
    /// A [`Misuse`] for an unknown model or setting. Otherwise if a column is missing or unclear, or the
    /// model cannot take the data.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Fitted> {
        let (model, training) = self.fit(data.into(), false, context)?;
        Ok(Fitted { summary: model.summary(), model, training })
    }

    /// As [`run`](Self::run), for a caller that may never ask for the columns' relevance, as in a search of settings. The
    /// model measures that when it is first summarised, explained or saved.
    ///
    /// # Errors
    /// As there.
    pub fn run_lazily<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Model> {
        Ok(self.fit(data.into(), true, context)?.0)
    }

    fn fit(
        &self,
        data: TableSource<'_>,
        is_lazy: bool,
        context: &mut Context<'_>,
    ) -> Result<(Model, TrainingTable)> {
        if let Some((request, repeated)) = self.with_rows_repeated(&data, context.registry())? {
            return request.fit((&repeated).into(), is_lazy, context);
        }
        let estimator = self.estimator(context.registry())?;
        let task = self.read(data, context)?;
        let has_classes = matches!(task.targets(), Targets::Classes { .. });
        if self.intervals && (has_classes || task.answers().is_some()) {
            return Err(Misuse::IntervalOfClasses).about("intervals");
        }
        let stretch = if self.intervals { 1.0 / INTERVAL_FOLDS as f64 } else { 1.0 };
        let fit = if is_lazy { Pipeline::fit_lazily } else { Pipeline::fit_watched };
        let mut pipeline =
            fit(&task, &estimator, &mut part(context.watch(), 0.0..stretch)).about("data")?;
        if self.intervals && pipeline.held_out_errors().is_none() {
            let (folds, watch) =
                (task.folds(INTERVAL_FOLDS, self.seed), &mut part(context.watch(), stretch..1.0));
            pipeline.keep_errors(
                &cross_validate_watched(&task, &folds, &estimator, watch).about("data")?,
            );
        }
        context.notes_about("data", pipeline.notes());
        let lists = ["rising", "falling"].map(|name| estimator.params().get(name)?.as_array());
        if let (Some([_, second]), true) =
            (pipeline.classes(), lists.into_iter().flatten().any(|list| !list.is_empty()))
        {
            context.note(NoteKind::MonotoneClass(second.clone()));
        }
        if pipeline.model().holds_rows() {
            context.note(NoteKind::HoldsRows(estimator.name().into()));
        }
        let model = Model { pipeline };
        let settings = model.params().into_iter().flatten();
        let chosen = settings.filter(|&(name, value)| estimator.params().get(name) != Some(value));
        let chosen: Vec<_> =
            chosen.map(|(name, value)| format!("{name}={}", as_typed(value))).collect();
        if !chosen.is_empty() {
            context.note(NoteKind::TuningChose(chosen));
        }
        Ok((model, TrainingTable::of(&task)))
    }

    /// The request without its weights, and the frame that stands for them, where the model needs that.
    fn with_rows_repeated(
        &self,
        data: &TableSource<'_>,
        registry: &Registry,
    ) -> Result<Option<(Self, Frame)>> {
        let (true, Some(column), TableSource::Frame(frame)) =
            (self.repeats_rows, &self.weight, data)
        else {
            return Ok(None);
        };
        let unweighted = Self { weight: None, ..self.clone() };
        let estimator = unweighted.estimator(registry)?;
        if estimator.intake().takes_weights {
            return Ok(None);
        }
        let task = self.read(TableSource::Frame(frame), &mut Context::new(registry))?;
        let repeated = task.repeating_rows(frame).about("weight")?;
        let repeated =
            repeated.ok_or(Misuse::TakesWholeWeights(estimator.name())).about("weight")?;
        let ignore = [&self.ignore[..], std::slice::from_ref(column)].concat();
        Ok(Some((Self { ignore, ..unweighted }, repeated)))
    }

    pub(crate) fn estimator<'a>(&self, registry: &'a Registry) -> Result<AnyEstimator<'a>> {
        let params = registry.find(Kind::Fit, &self.model)?.seeded(&self.params, self.seed);
        let mut estimator = registry.estimator(&self.model, &params)?;
        if self.oversample {
            estimator = estimator.oversampled(Sasyno { seed: self.seed.unwrap_or_default() });
        }
        if self.weight.is_some() && !estimator.intake().takes_weights {
            return Err(Misuse::TakesNoWeights(estimator.name())).about("weight");
        }
        if self.tune { estimator.tuned().about("tune") } else { Ok(estimator) }
    }

    /// Works out what each column is.
    pub(crate) fn read(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<Task> {
        if data.series_column().is_some() {
            return Err(crate::ErrorKind::HoldsSeries).about("data");
        }
        let mut options = self.options(&data)?;
        let task = match data {
            TableSource::Frame(frame) => Task::new(frame, &options),
            TableSource::Reader(mut reader) => {
                // The reader does both as it reads, which keeps leading zeros and saves memory.
                reader.declare(&self.categorical, ColumnKind::Labels)?;
                reader.declare(&self.ignore, ColumnKind::Skipped)?;
                options.keep.append(&mut options.categorical);
                options.ignore.clear();
                options.spelling = reader.named_in(&self.spelling)?;
                let loaded = reader.read_cells()?;
                context.notes_about("data", loaded.notes);
                Task::new(&loaded.frame, &options)
            }
        };
        let task = task.about("data")?;
        let estimator = self.estimator(context.registry());
        let takes_unlabelled = estimator.is_ok_and(|model| model.intake().takes_unlabelled);
        let note = |note: &Note| match *note {
            Note::NoTarget { count, .. } if takes_unlabelled => Note::Unlabelled { count },
            _ => note.clone(),
        };
        context.notes_about("data", task.notes().iter().map(note));
        Ok(task)
    }

    /// With every column under its heading.
    fn options(&self, data: &TableSource<'_>) -> Result<TaskOptions> {
        let headings = |columns: &[String]| data.headings(columns);
        let (targets, ignore) = (headings(&self.target)?, headings(&self.ignore)?);
        let (mut keep, mut categorical) = (headings(&self.keep)?, headings(&self.categorical)?);
        keep.retain(|name| !ignore.contains(name));
        categorical.retain(|name| !ignore.contains(name));
        let is_taken =
            |name: &String, targets: &[String]| ignore.contains(name) || targets.contains(name);
        if (0..targets.len()).any(|at| is_taken(&targets[at], &targets[..at])) {
            return Err(Misuse::TargetInUse.into());
        }
        let mut group = self.group.clone();
        if let ColumnChoice::Named(column) = &mut group {
            *column = data.heading(column)?;
            if is_taken(column, &targets) {
                return Err(Misuse::GroupInUse).about("group");
            }
        }
        let weight = self.weight.as_ref().map(|column| data.heading(column)).transpose()?;
        if weight
            .as_ref()
            .is_some_and(|column| is_taken(column, &targets) || categorical.contains(column))
        {
            return Err(Misuse::GroupInUse).about("weight");
        }
        let (kind, is_ordered, spelling) = (self.task, self.blocked, self.spelling.clone());
        Ok(TaskOptions {
            targets,
            kind,
            keep,
            ignore,
            categorical,
            is_ordered,
            group,
            weight,
            spelling,
        })
    }
}

impl Default for FitRequest {
    fn default() -> Self {
        let (target, params, tune, seed, task, group, blocked, spelling) = Default::default();
        let (model, [ignore, keep, categorical]) = (DEFAULT_MODEL.into(), Default::default());
        Self {
            target,
            model,
            params,
            tune,
            oversample: false,
            seed,
            ignore,
            keep,
            categorical,
            task,
            group,
            weight: None,
            repeats_rows: false,
            intervals: false,
            blocked,
            spelling,
        }
    }
}

impl TrainingTable {
    pub(crate) fn of(task: &Task) -> Self {
        Self {
            roles: task.schema().roles(),
            rows: task.rows().len(),
            are_series: false,
            inputs: task.columns(),
            targets: task.target_names().to_vec(),
            classes: match task.targets() {
                Targets::Classes { names, .. } => Some(names.len()),
                Targets::Values(_) => None,
            },
            has_labels: task.answers().is_some(),
        }
    }
}

impl fmt::Display for TrainingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, columns) = (counted(self.rows, "row"), counted(self.inputs, "column"));
        let rows = if self.are_series { format!("{} series", self.rows) } else { rows };
        let targets = targets_in_words(&self.targets, self.classes, self.has_labels);
        write!(f, "{rows}, {columns} to predict {targets}")
    }
}
