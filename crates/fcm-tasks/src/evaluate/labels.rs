//! Scores a model that gives each row several labels.

use fcm_data::numeric::{LabelCounts, LabelScores};
use fcm_data::pipeline::{Evaluation, HeldOutRow, LABEL_THRESHOLD};
use fcm_plot::{ResultTable, Style, cells};
use serde::Serialize;

use super::{Metrics, ModelScore};

/// How well the chosen model gave one label. A share of no rows is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelScore {
    /// The target column.
    pub label: String,
    /// The held-out rows that have it.
    pub rows: usize,
    /// The share of the rows that were given it which have it.
    pub precision: Option<f64>,
    /// The share of the rows that have it which were given it.
    pub recall: Option<f64>,
    /// The harmonic mean of those two.
    pub f1: Option<f64>,
}

/// Over all labels together.
pub(super) fn model_score(model: &str, labels: &[String], found: &Evaluation) -> ModelScore {
    let all = counted(&found.rows, labels.len());
    let folds = found.rows.chunk_by(|a, b| a.fold == b.fold).take(found.folds.len());
    let by_fold: Vec<_> = folds.map(|rows| counted(rows, labels.len()).micro_f1()).collect();
    let end =
        |pick: fn(f64, f64) -> f64| by_fold.iter().copied().filter(|f1| !f1.is_nan()).reduce(pick);
    ModelScore {
        model: model.into(),
        target: labels.join(", "),
        metrics: Metrics::Labels {
            micro_f1: all.micro_f1(),
            macro_f1: all.macro_f1(),
            hamming_loss: all.hamming_loss(),
            exact_match: all.exact_match(),
        },
        by_fold: end(f64::min).zip(end(f64::max)).map(Into::into),
    }
}

pub(super) fn by_label(labels: &[String], found: &Evaluation) -> Vec<LabelScore> {
    let known = |share: f64| (!share.is_nan()).then_some(share);
    let score = |(label, counts): (&String, &LabelCounts)| LabelScore {
        label: label.clone(),
        rows: counts.true_positives + counts.false_negatives,
        precision: known(counts.precision()),
        recall: known(counts.recall()),
        f1: known(counts.f1()),
    };
    labels.iter().zip(counted(&found.rows, labels.len()).by_label()).map(score).collect()
}

pub(super) fn hamming_loss(row: &HeldOutRow) -> f64 {
    counted(std::slice::from_ref(row), row.truth.len()).hamming_loss()
}

pub(super) fn table(scores: &[LabelScore]) -> ResultTable {
    let row = |score: &LabelScore| {
        cells![&score.label, score.rows, score.precision, score.recall, score.f1]
    };
    let share = Style::Fixed(3);
    ResultTable::from_rows(["Label", "Rows", "Precision", "Recall", "F1"], scores.iter().map(row))
        .styled([Style::Label, Style::Plain, share, share, share])
}

fn counted(rows: &[HeldOutRow], labels: usize) -> LabelScores {
    let mut scores = LabelScores::new(labels);
    for HeldOutRow { truth, predicted, .. } in rows {
        let is_yes = |&score: &f64| score >= LABEL_THRESHOLD;
        scores.add(truth.iter().map(is_yes).zip(predicted.iter().map(is_yes)));
    }
    scores
}
