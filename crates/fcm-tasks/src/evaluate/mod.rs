//! Scores a classifier or regressor beside baselines, on rows that it was not fitted to.
//!
//! ```
//! use fcm_data::{Frame, Values};
//! use fcm_tasks::{Context, evaluate::EvaluateRequest};
//!
//! let x: Vec<_> = (0..40).map(|row| f64::from(row * row).sin()).collect();
//! let sign = x.iter().map(|&x| if x > 0.0 { "plus" } else { "minus" }).collect();
//! let frame = Frame::new([("x", Values::Numbers(x)), ("sign", Values::Labels(sign))])?;
//!
//! let mut request = EvaluateRequest::default();
//! request.training.target.push("sign".into());
//! let found = request.run(&frame, &mut Context::default())?;
//! assert_eq!(found.scores.last().unwrap().model, "majority");
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod chances;
mod comparison;
mod labels;
mod scores;
mod tables;

pub use chances::CalibrationBin;
pub use comparison::{Comparison, PairedTest};
use std::ops::Range;

use fcm_data::observer::{part, unwatched};
use fcm_data::params::Params;
use fcm_data::pipeline::{Evaluation, Pipeline, Task, cross_validate_watched};
pub use labels::LabelScore;
pub use scores::{Metric, Metrics, ModelScore, Scoreboard, Split};
use serde::{Deserialize, Serialize};

use crate::fit::{FitRequest, TrainingTable};
use crate::model::Also;
use crate::registry::{AnyEstimator, Kind};
use crate::{About, Context, Misuse, NoteKind, Registry, Result, TableSource};

/// The number of folds, unless another is given.
pub const DEFAULT_FOLDS: usize = 5;
/// Above these, the slower baselines are left out.
const FEW_ROWS: usize = 20_000;
const FEW_CLASSES: usize = 30;
const TRIVIAL: &str = "trivial";

/// A model, and how to test it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EvaluateRequest {
    /// The model, and what it predicts.
    pub training: FitRequest,
    /// The number of folds, from 2 to 1,000.
    pub folds: Option<usize>,
    /// The models to set beside it and the trivial one. By default they are `lda` or `linear` and, up to
    /// 20,000 rows, also `linear-svm`, `knn` and `tree`.
    pub baselines: Vec<String>,
}

impl EvaluateRequest {
    /// Tests by cross-validation.
    ///
    /// # Errors
    /// As [`FitRequest::run`], or if there are too few rows for the folds.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Scoreboard> {
        self.evaluate(data.into(), None, context)
    }

    /// Fits to all of `data`, and tests on another table.
    ///
    /// # Errors
    /// As [`FitRequest::run`], or if the test table lacks a column or cannot be read as the other.
    pub fn run_with_test<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        test: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<Scoreboard> {
        self.evaluate(data.into(), Some(test.into()), context)
    }

    fn evaluate(
        &self,
        data: TableSource<'_>,
        test: Option<TableSource<'_>>,
        context: &mut Context<'_>,
    ) -> Result<Scoreboard> {
        let chosen = self.training.estimator(context.registry())?;
        let task = self.training.read(data, context)?;
        let table = TrainingTable::of(&task);
        let mut models = self.baselines(&table, context.registry())?;
        models.retain(|baseline| self.training.oversample || baseline.name() != chosen.name());
        models.insert(0, chosen);
        let (split, found) = match test {
            Some(test) => (Split::Test, self.on_test_table(&task, test, &models, context)?),
            None => (Split::of(&task), self.on_folds(&task, &models, context)?),
        };
        let tested =
            models.into_iter().zip(found).filter_map(|(model, found)| Some((model, found?)));
        let (models, found): (Vec<_>, Vec<_>) = tested.unzip();
        context.notes_about(
            if split == Split::Test { "test" } else { "data" },
            found[0].notes.iter().cloned(),
        );
        let label = |(at, model): (usize, &AnyEstimator<'_>)| match (at, model.name()) {
            (0, name) if self.training.oversample && self.training.tune => {
                format!("{name} (oversampled, tuned)")
            }
            (0, name) if self.training.oversample => format!("{name} (oversampled)"),
            (0, name) if self.training.tune => format!("{name} (tuned)"),
            (1.., TRIVIAL) if table.classes.is_some() || table.has_labels => "majority".to_owned(),
            (1.., TRIVIAL) => "mean".to_owned(),
            (_, name) => name.to_owned(),
        };
        let labels: Vec<_> = models.iter().enumerate().map(label).collect();
        Ok(Scoreboard::new(table, split, &labels, &found))
    }

    /// The trivial one comes last.
    fn baselines<'a>(
        &self,
        table: &TrainingTable,
        registry: &'a Registry,
    ) -> Result<Vec<AnyEstimator<'a>>> {
        let mut names: Vec<_> = self.baselines.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.push(if table.classes.is_some() { "lda" } else { "linear" });
            if table.rows <= FEW_ROWS && table.classes.is_none_or(|count| count <= FEW_CLASSES) {
                names.extend(["linear-svm", "knn", "tree"]);
            }
            names.retain(|name| registry.find(Kind::Fit, name).is_ok());
        }
        let plain = |name| registry.estimator(name, &Params::new()).about("baseline");
        let mut baselines = names.into_iter().map(plain).collect::<Result<Vec<_>>>()?;
        baselines.retain(|baseline| baseline.name() != TRIVIAL);
        baselines.push(plain(TRIVIAL)?.ignoring_features());
        Ok(baselines)
    }

    /// `None` for a baseline that was not asked for, where the table is too large for it.
    fn unless_too_large<T>(
        &self,
        at: usize,
        model: &AnyEstimator<'_>,
        found: fcm_data::Result<T>,
        context: &mut Context<'_>,
    ) -> Result<Option<T>> {
        match found {
            Err(fcm_data::Error::TooLarge(limit)) if at > 0 && self.baselines.is_empty() => {
                context.note(NoteKind::BaselineLeftOut(model.name(), limit));
                Ok(None)
            }
            found => found.map(Some).about("data"),
        }
    }

    /// A model's part of the progress. The trivial one, which is last, takes no time, and the usual baselines little.
    fn stretch(&self, at: usize, models: usize) -> Range<f64> {
        let baselines = models.saturating_sub(2) as f64;
        let weight = if self.baselines.is_empty() { 0.05 } else { 1.0 };
        let before = |at: usize| {
            (at.min(1) as f64 + weight * at.saturating_sub(1) as f64) / (1.0 + weight * baselines)
        };
        before(at).min(1.0)..before(at + 1).min(1.0)
    }

    fn on_folds(
        &self,
        task: &Task,
        models: &[AnyEstimator<'_>],
        context: &mut Context<'_>,
    ) -> Result<Vec<Option<Evaluation>>> {
        let folds = task.folds(fold_count(self.folds)?, self.training.seed);
        let validate = |(at, model)| {
            let found = cross_validate_watched(
                task,
                &folds,
                model,
                &mut part(context.watch(), self.stretch(at, models.len())),
            );
            self.unless_too_large(at, model, found, context)
        };
        models.iter().enumerate().map(validate).collect()
    }

    fn on_test_table(
        &self,
        task: &Task,
        test: TableSource<'_>,
        models: &[AnyEstimator<'_>],
        context: &mut Context<'_>,
    ) -> Result<Vec<Option<Evaluation>>> {
        // The trivial model tells which columns to read, so a faulty table is found before any long fit.
        let trivial = context.registry().estimator(TRIVIAL, &Params::new())?.ignoring_features();
        let trivial = Pipeline::fit_quickly(task, &trivial, unwatched()).about("data")?;
        let rows =
            test.new_rows(&trivial, Also::Targets, &self.training.spelling, "test", context)?;
        let evaluate = |(at, model)| {
            let fitted = Pipeline::fit_quickly(
                task,
                model,
                &mut part(context.watch(), self.stretch(at, models.len())),
            );
            let pipeline = self.unless_too_large(at, model, fitted, context)?;
            pipeline
                .map(|pipeline| pipeline.evaluate_spelt(&rows.frame, &rows.spelling))
                .transpose()
                .about("test")
        };
        models.iter().enumerate().map(evaluate).collect()
    }
}

pub(crate) fn fold_count(given: Option<usize>) -> Result<usize> {
    match given.unwrap_or(DEFAULT_FOLDS) {
        count @ 2..=1000 => Ok(count),
        count => Err(Misuse::FoldCount(count)).about("folds"),
    }
}
