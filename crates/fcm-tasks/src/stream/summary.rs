//! A stream's scores so far.

use std::collections::BTreeMap;
use std::fmt;

use fcm_data::numeric::Errors;
use fcm_data::schema::Role;
use fcm_efs::Online;
use fcm_efs::stream::{Comparison, Layout};
use fcm_plot::numbers::{counted, significant};
use fcm_plot::{ResultColumn, ResultTable, Style};
use serde::Serialize;

use super::Checkpoint;

/// How a stream's model has done beside its baselines.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StreamSummary {
    /// The names of the model and of the baselines.
    pub models: Comparison<String>,
    /// The targets.
    pub targets: Vec<String>,
    /// What the scores are.
    pub measure: StreamMeasure,
    /// For each target. They are NaN until a row has been scored.
    pub scores: Vec<Comparison<f64>>,
    /// The rows that the model has learned, in this session and before.
    pub learned: u64,
    /// The rows that the scores count.
    pub scored: u64,
    /// What each column was taken for.
    pub roles: BTreeMap<String, Role>,
    /// The rows of this session that could not be used.
    pub unusable: u64,
    /// The number of rules.
    pub rules: usize,
}

/// How a stream's predictions are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StreamMeasure {
    /// The share of classes that were right.
    Accuracy,
    /// The root mean squared error.
    Rmse,
}

impl StreamSummary {
    pub(super) fn new(
        checkpoint: &Checkpoint,
        roles: BTreeMap<String, Role>,
        unusable: u64,
    ) -> Self {
        let (stream, model) = (&checkpoint.stream, checkpoint.name.clone());
        let measure = StreamMeasure::of(stream.layout());
        Self {
            models: Comparison { model, last_value: "last value".into(), rls: "plain RLS".into() },
            targets: stream.layout().targets.clone(),
            scores: stream
                .errors()
                .iter()
                .map(|errors| errors.map(|errors| measure.score(errors)))
                .collect(),
            learned: stream.learned(),
            scored: stream.scored(),
            rules: stream.model().rule_count(),
            measure,
            roles,
            unusable,
        }
    }

    /// The rows and the rules, in a sentence.
    pub fn headline(&self) -> String {
        let (rows, rules) = (counted(self.learned as usize, "row"), counted(self.rules, "rule"));
        format!("{} has learned {rows}, and has {rules}", self.models.model)
    }

    /// A sentence for each target, once a row has been scored.
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.targets.iter().zip(&self.scores).filter(|_| self.scored > 0).map(|(target, scores)| {
            let Comparison { model, last_value, rls } = scores.map(|&score| significant(score));
            format!(
                "{} on {target}: {model}; the last value has {last_value}, and plain RLS {rls}",
                self.measure
            )
        })
    }

    /// A row for the model and for each baseline.
    pub fn table(&self) -> ResultTable {
        let scores = self.targets.iter().zip(&self.scores).map(|(target, scores)| {
            ResultColumn::new(format!("{} on {target}", self.measure), scores.each())
                .styled(Style::Significant)
        });
        ResultTable::new([ResultColumn::new("Model", self.models.each())].into_iter().chain(scores))
    }
}

impl StreamMeasure {
    pub(super) fn of(layout: &Layout) -> Self {
        if layout.has_classes { Self::Accuracy } else { Self::Rmse }
    }

    pub(super) fn score(self, errors: &Errors) -> f64 {
        if self == Self::Accuracy { 1.0 - errors.mae() } else { errors.rmse() }
    }
}

impl fmt::Display for StreamMeasure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Accuracy { "Accuracy" } else { "RMSE" })
    }
}
