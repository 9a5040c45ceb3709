//! What an evaluation found.

use fcm_data::pipeline::{Evaluation, Tally, Task};
use fcm_plot::{Bar, BarChart, Caption, Cell, Panel, ResultTable, cells};
use serde::Serialize;

use super::{CalibrationBin, Comparison, LabelScore, chances, labels};
use crate::fit::TrainingTable;
use crate::present::title;

const MOST_PANELS: usize = 9;

/// The scores of a model and its baselines.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scoreboard {
    /// The table that they were fitted to.
    #[serde(flatten)]
    pub training: TrainingTable,
    /// How rows were held out.
    pub split: Split,
    /// The number of folds, or 0 with a test table.
    #[serde(skip)]
    pub folds: usize,
    /// Target by target: the chosen model first, and the trivial one last. Labels are scored all together.
    pub scores: Vec<ModelScore>,
    /// For each target, the chosen model against the best baseline.
    pub comparisons: Vec<Comparison>,
    /// The classes, with any that only the test table has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// For each true class, how often the chosen model took it for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub confusion: Vec<Vec<usize>>,
    /// How often the chosen model's probabilities came true, if it has those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<CalibrationBin>,
    /// How well the chosen model gave each label, if the targets are those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_label: Vec<LabelScore>,
}

/// How rows were held out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Each class's rows were dealt to the folds in turn.
    Stratified,
    /// Each fold is a block of neighbours.
    Blocked,
    /// Each subject's rows are in one fold.
    Grouped,
    /// They are another table's.
    Test,
}

/// One model's scores on one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ModelScore {
    /// The model's name, or `majority` or `mean` for the trivial baseline.
    pub model: String,
    /// The target column, or a list of the labels.
    pub target: String,
    /// Over all held-out rows together.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The least and the greatest accuracy, RMSE or micro F1 of any fold.
    pub by_fold: Option<[f64; 2]>,
}

/// How well predictions matched the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the fields are the metrics' usual names")]
pub enum Metrics {
    /// `f1` and `auc` are means over the classes. `auc` is NaN if only one occurs, and `log_loss` if the model
    /// has no probabilities.
    Classes { accuracy: f64, kappa: f64, f1: f64, balanced_accuracy: f64, auc: f64, log_loss: f64 },
    /// `r2` is NaN if the true values do not vary.
    Values { rmse: f64, mae: f64, r2: f64 },
    /// The two F1s are NaN if no label occurs or was given.
    Labels { micro_f1: f64, macro_f1: f64, hamming_loss: f64, exact_match: f64 },
}

/// One of the [`Metrics`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// Its name in CSV and JSON.
    pub key: &'static str,
    /// Its name for people.
    pub heading: &'static str,
    /// Its value, unless it has none.
    pub value: Option<f64>,
}

impl Scoreboard {
    pub(crate) fn new(
        training: TrainingTable,
        split: Split,
        models: &[String],
        found: &[Evaluation],
    ) -> Self {
        let targets = &training.targets;
        let (mut scores, mut comparisons, mut by_label) = (Vec::new(), Vec::new(), Vec::new());
        if training.has_labels {
            let each = models.iter().zip(found);
            scores.extend(each.map(|(model, found)| labels::model_score(model, targets, found)));
            comparisons.extend(Comparison::of_labels(models, found, &scores[0].target));
            by_label = labels::by_label(targets, &found[0]);
        } else {
            for (at, target) in targets.iter().enumerate() {
                let each = models.iter().zip(found);
                scores.extend(each.map(|(model, found)| ModelScore::of(model, found, at, target)));
                comparisons.extend(Comparison::all(models, found, at, target));
            }
        }
        let (classes, confusion) = match &found[0].overall {
            Tally::Classes { names, confusion } => {
                let row =
                    |truth| (0..names.len()).map(|said| confusion.count(truth, said)).collect();
                (names.clone(), (0..names.len()).map(row).collect())
            }
            Tally::Values(_) => Default::default(),
        };
        let (folds, calibration) = (found[0].folds.len(), chances::calibration(&found[0]));
        Self {
            training,
            split,
            folds,
            scores,
            comparisons,
            classes,
            confusion,
            calibration,
            by_label,
        }
    }

    /// Such as `5 stratified folds`. `test` names the test table, if there was one.
    pub(crate) fn tested_on(&self, test: &str) -> String {
        match self.split {
            Split::Test if self.training.are_series => format!("the series of {test}"),
            Split::Test => format!("the rows of {test}"),
            split => format!("{} {} folds", self.folds, format!("{split:?}").to_lowercase()),
        }
    }

    /// A row for each target and model.
    pub fn table(&self) -> ResultTable {
        let keys = self
            .scores
            .iter()
            .take(1)
            .flat_map(|score| score.metrics.each())
            .map(|metric| metric.key);
        let row = |score: &ModelScore| {
            let values = score.metrics.each().into_iter().map(|metric| Cell::from(metric.value));
            cells![&score.model, &score.target].into_iter().chain(values)
        };
        ResultTable::from_rows(
            ["model", "target"].into_iter().chain(keys),
            self.scores.iter().map(row),
        )
    }

    /// As an SVG document: the [`chart`](Self::chart), above any calibration.
    pub fn figure(&self, source: &str, test: &str) -> String {
        let bars = self.chart(source, test);
        self.calibration_chart(source)
            .map_or_else(|| bars.to_svg(), |calibration| bars.above(&calibration))
    }

    /// A bar for each model. Targets have different units, so several are compared by R². `source` and
    /// `test` name the tables.
    pub fn chart(&self, source: &str, test: &str) -> BarChart {
        let targets = if self.training.has_labels { 1 } else { self.training.targets.len() };
        let (has_ranges, models) = (targets == 1 && self.folds > 0, self.scores.len() / targets);
        let drawn = |score: &ModelScore| score.metrics.each()[if targets == 1 { 0 } else { 2 }];
        let bar = |score: &ModelScore| {
            let value = drawn(score).value.unwrap_or(f64::NAN);
            let range = score.by_fold.filter(|_| has_ranges);
            range.map_or(Bar::Value(value), |[low, high]| Bar::Ranged { value, low, high })
        };
        let panel = |scores: &[ModelScore]| {
            Panel::new(
                &scores[0].target,
                drawn(&scores[0]).heading,
                scores.iter().map(bar).collect(),
            )
        };
        let mut notes = vec![format!("Tested on {}.", self.tested_on(test))];
        notes.extend(has_ranges.then(|| "Each line runs from the worst fold to the best.".into()));
        BarChart {
            caption: Caption { title: title("Scores", source), notes },
            labels: self.scores[..models].iter().map(|score| score.model.clone()).collect(),
            panels: self.scores.chunks(models).take(MOST_PANELS).map(panel).collect(),
        }
    }
}

impl ModelScore {
    fn of(model: &str, found: &Evaluation, at: usize, target: &str) -> Self {
        let leading = found.folds.iter().map(|fold| match fold {
            Tally::Classes { confusion, .. } => confusion.accuracy(),
            Tally::Values(errors) => errors[at].rmse(),
        });
        let range = leading.clone().reduce(f64::min).zip(leading.reduce(f64::max));
        let (metrics, by_fold) = (Metrics::of(found, at), range.map(Into::into));
        Self { model: model.into(), target: target.into(), metrics, by_fold }
    }
}

impl Split {
    pub(super) fn of(task: &Task) -> Self {
        match task.is_ordered() {
            _ if task.is_grouped() => Self::Grouped,
            true => Self::Blocked,
            false => Self::Stratified,
        }
    }
}

impl Metrics {
    fn of(found: &Evaluation, target: usize) -> Self {
        match &found.overall {
            Tally::Classes { confusion, .. } => Self::Classes {
                accuracy: confusion.accuracy(),
                kappa: confusion.kappa(),
                f1: confusion.macro_f1(),
                balanced_accuracy: confusion.balanced_accuracy(),
                auc: chances::auc(found).unwrap_or(f64::NAN),
                log_loss: chances::log_loss(found).unwrap_or(f64::NAN),
            },
            Tally::Values(errors) => {
                let errors = errors[target];
                Self::Values {
                    rmse: errors.rmse(),
                    mae: errors.mae(),
                    r2: errors.r_squared().unwrap_or(f64::NAN),
                }
            }
        }
    }

    /// All, with their names.
    pub fn each(self) -> Vec<Metric> {
        let all = match self {
            Self::Classes { accuracy, kappa, f1, balanced_accuracy, auc, log_loss } => vec![
                ("accuracy", "Accuracy", accuracy),
                ("kappa", "Kappa", kappa),
                ("f1", "Macro F1", f1),
                ("balanced_accuracy", "Balanced", balanced_accuracy),
                ("auc", "AUC", auc),
                ("log_loss", "Log-loss", log_loss),
            ],
            Self::Values { rmse, mae, r2 } => {
                vec![("rmse", "RMSE", rmse), ("mae", "MAE", mae), ("r2", "R²", r2)]
            }
            Self::Labels { micro_f1, macro_f1, hamming_loss, exact_match } => vec![
                ("micro_f1", "Micro F1", micro_f1),
                ("macro_f1", "Macro F1", macro_f1),
                ("hamming_loss", "Hamming loss", hamming_loss),
                ("exact_match", "Exact match", exact_match),
            ],
        };
        all.into_iter()
            .map(|(key, heading, value)| Metric {
                key,
                heading,
                value: (!value.is_nan()).then_some(value),
            })
            .collect()
    }
}
